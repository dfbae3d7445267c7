/* Syncs the file that is being written, on a thread that holds up neither reads nor writes. */
#pragma once

#include "capture/thread.h"

#define EUSTALL_SYNC_SECONDS 5

struct eustall_syncer {
	struct eustall_thread thread;
	struct eustall_lock lock;
	int fd;
	/** Waits to be synced one last time and closed. */
	int retired_fd;
	bool stopping;
	/** The errno of the first failure, or 0. */
	int os_code;
};

void eustall_syncer_init(struct eustall_syncer *syncer);
struct eustall_error *eustall_syncer_start(struct eustall_syncer *syncer);
/** Take over `fd`, and retire the descriptor before it. */
void eustall_syncer_switch(struct eustall_syncer *syncer, int fd);
int eustall_syncer_os_code(struct eustall_syncer *syncer);
/** Sync and close everything, and end the thread. */
void eustall_syncer_finish(struct eustall_syncer *syncer);
void eustall_syncer_deinit(struct eustall_syncer *syncer);
