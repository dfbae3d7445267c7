#pragma once

#include <stddef.h>

/** How many threads are worth starting on the processors that this process may use. */
size_t eustall_thread_count(void);

/** Call `task` with each index below `count`, side by side as far as there are processors. */
void eustall_run_tasks(size_t count, void (*task)(void *context, size_t index), void *context);

/**
 * Run `work` on up to `count` threads, the caller's among them, and wait for all. Threads that
 * cannot be started are done without, so `work` must take its tasks from a shared supply.
 */
void eustall_run_parallel(size_t count, void *(*work)(void *), void *context);
