/* Syncs the file that is being written, on a thread that holds up neither reads nor writes. */
#pragma once

#include "capture/thread.h"

#define EUSTALL_SYNC_SECONDS 5

struct eustall_sync_thread {
	struct eustall_thread thread;
	struct eustall_lock lock;
	int fd;
	/** Waits to be synced one last time and closed. */
	int retired_fd;
	bool stopping;
	/** The errno of the first failure, or 0. */
	int os_code;
};

void eustall_sync_thread_init(struct eustall_sync_thread *syncer);
struct eustall_error *eustall_sync_thread_start(struct eustall_sync_thread *syncer);
/** Take over `fd`, and retire the descriptor before it. */
void eustall_sync_thread_switch(struct eustall_sync_thread *syncer, int fd);
int eustall_sync_thread_os_code(struct eustall_sync_thread *syncer);
/** Sync and close everything, and end the thread. */
void eustall_sync_thread_finish(struct eustall_sync_thread *syncer);
void eustall_sync_thread_deinit(struct eustall_sync_thread *syncer);
