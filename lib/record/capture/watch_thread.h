/* The thread that runs the watcher, so that the reading thread never waits for sysfs or procfs. */
#pragma once

#include "capture/watcher.h"

struct eustall_watch_thread {
	struct eustall_watcher watcher;
	int reader_fd;
	struct eustall_thread thread;

	struct eustall_lock lock;
	bool stopping;
};

/** The caller initialises `watcher` before the start. */
void eustall_watch_thread_init(struct eustall_watch_thread *watching);
void eustall_watch_thread_deinit(struct eustall_watch_thread *watching);

/** @param reader_fd An eventfd, written when a channel has incidents. */
struct eustall_error *eustall_watch_thread_start(struct eustall_watch_thread *watching,
						 int reader_fd);
/** Have it take a last look, and wait for that. */
void eustall_watch_thread_finish(struct eustall_watch_thread *watching);
