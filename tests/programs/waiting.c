/* Its constructor keeps the dynamic linker's lock, and fails the program if that lasts long. */
#include <fcntl.h>
#include <unistd.h>

__attribute__((constructor)) static void start(void)
{
	close(creat("waiting", 0644));
	sleep(30);
	_exit(97);
}
