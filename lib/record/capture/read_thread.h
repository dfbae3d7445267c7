/* The thread that runs the sampler in real time. It never waits for compression or the disk. */
#pragma once

#include "capture/sampler.h"
#include "capture/watch_thread.h"

struct eustall_read_thread {
	struct eustall_sampler sampler;
	struct eustall_watch_thread *watching;
	struct eustall_thread thread;
	int wake_fd;

	/* Requests. */
	atomic_bool wants_pause;
	atomic_bool wants_stop;
};

/** Open every stream that can be opened. eustall_read_thread_deinit() is due even if this fails. */
struct eustall_error *eustall_read_thread_init(struct eustall_read_thread *reader,
					       struct eustall_shared_state *shared);
void eustall_read_thread_deinit(struct eustall_read_thread *reader);

/**
 * Fix time 0, turn sampling on, and start this thread and the watcher's.
 * When sampling ends, this thread ends the watcher and closes the queue.
 */
struct eustall_error *eustall_read_thread_start(struct eustall_read_thread *reader,
						struct eustall_watch_thread *watching);
void eustall_read_thread_set_paused(struct eustall_read_thread *reader, bool paused);
void eustall_read_thread_stop(struct eustall_read_thread *reader);
