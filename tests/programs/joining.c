/* Its constructor holds the dynamic linker's lock while a new thread loads $JOINING_MODULE. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

void *use_level_zero(void *path);

__attribute__((constructor)) static void start(void)
{
	pthread_t thread;
	const struct timespec deadline = { .tv_sec = time(NULL) + 20 };
	if (pthread_create(&thread, NULL, use_level_zero, getenv("JOINING_MODULE")) != 0 ||
	    pthread_timedjoin_np(thread, NULL, &deadline) != 0)
		_exit(97);
}
