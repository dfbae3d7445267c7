#include "base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/macros.h"

/* Each thread holds a decoded block, and more than these only wait for the shared tables. */
#define MAX_THREADS 4

size_t eustall_thread_count(void)
{
	cpu_set_t usable;
	if (sched_getaffinity(0, sizeof(usable), &usable) < 0)
		return MAX_THREADS;
	size_t count = (size_t)CPU_COUNT(&usable);
	return EUSTALL_MIN(count, MAX_THREADS);
}

void eustall_run_parallel(size_t count, void *(*work)(void *), void *context)
{
	pthread_t others[MAX_THREADS - 1];
	size_t started = 0;
	while (started + 1 < EUSTALL_MIN(count, MAX_THREADS) &&
	       pthread_create(&others[started], NULL, work, context) == 0)
		started++;
	work(context);
	while (started)
		pthread_join(others[--started], NULL);
}

struct tasks {
	void (*run)(void *context, size_t index);
	void *context;
	size_t count;
	atomic_size_t next;
};

static void *take_tasks(void *context)
{
	struct tasks *tasks = context;
	for (size_t index; (index = tasks->next++) < tasks->count;)
		tasks->run(tasks->context, index);
	return NULL;
}

void eustall_run_tasks(size_t count, void (*task)(void *context, size_t index), void *context)
{
	size_t threads = eustall_thread_count();
	eustall_run_parallel(EUSTALL_MIN(count, threads), take_tasks,
			     &(struct tasks){ task, context, count });
}
