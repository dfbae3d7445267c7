#include "capture/thread.h"

#include "base/clock.h"

struct eustall_error *eustall_thread_start(struct eustall_thread *thread, const char *name,
					   void *(*run)(void *), void *argument)
{
	int code = pthread_create(&thread->id, NULL, run, argument);
	if (code)
		return eustall_error_os(code, "cannot start the thread %s", name);
	thread->running = true;
	pthread_setname_np(thread->id, name);
	return NULL;
}

void eustall_thread_join(struct eustall_thread *thread)
{
	if (thread->running)
		pthread_join(thread->id, NULL);
	thread->running = false;
}

void eustall_lock_init(struct eustall_lock *lock)
{
	pthread_condattr_t attributes;
	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&lock->changed, &attributes);
	pthread_condattr_destroy(&attributes);
	pthread_mutex_init(&lock->mutex, NULL);
}

void eustall_lock_deinit(struct eustall_lock *lock)
{
	pthread_cond_destroy(&lock->changed);
	pthread_mutex_destroy(&lock->mutex);
}

void eustall_lock_wait(struct eustall_lock *lock)
{
	pthread_cond_wait(&lock->changed, &lock->mutex);
}

bool eustall_lock_wait_until(struct eustall_lock *lock, int64_t deadline_ns)
{
	struct timespec deadline = { deadline_ns / EUSTALL_SECOND, deadline_ns % EUSTALL_SECOND };
	return pthread_cond_timedwait(&lock->changed, &lock->mutex, &deadline) == 0;
}

void eustall_lock_announce(struct eustall_lock *lock)
{
	pthread_cond_broadcast(&lock->changed);
}

struct eustall_lock *eustall_lock_acquire(struct eustall_lock *lock)
{
	pthread_mutex_lock(&lock->mutex);
	return lock;
}

void eustall_lock_release(struct eustall_lock *lock)
{
	pthread_mutex_unlock(&lock->mutex);
}
