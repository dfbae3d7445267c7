#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/** Zero-initialise. */
struct eustall_thread {
	pthread_t id;
	bool running;
};

struct eustall_error *eustall_thread_start(struct eustall_thread *thread, const char *name,
					   void *(*run)(void *), void *argument);
/** Does nothing unless the thread was started and not yet joined. */
void eustall_thread_join(struct eustall_thread *thread);

/** A mutex, and a condition for any change of what it guards. */
struct eustall_lock {
	pthread_mutex_t mutex;
	pthread_cond_t changed;
};

void eustall_lock_init(struct eustall_lock *lock);
void eustall_lock_deinit(struct eustall_lock *lock);
void eustall_lock_wait(struct eustall_lock *lock);
/** Wait for a change until a CLOCK_MONOTONIC time. Returns false once that has passed. */
bool eustall_lock_wait_until(struct eustall_lock *lock, int64_t deadline_ns);
void eustall_lock_announce(struct eustall_lock *lock);

struct eustall_lock *eustall_lock_acquire(struct eustall_lock *lock);
void eustall_lock_release(struct eustall_lock *lock);
EUSTALL_DEFINE_AUTO(struct eustall_lock, eustall_lock_release)

/** Hold a lock until the end of the scope. */
#define EUSTALL_HOLD(lock)                                                                      \
	struct eustall_lock *held_ EUSTALL_AUTO(eustall_lock_release) __attribute__((unused)) = \
		eustall_lock_acquire(lock)
