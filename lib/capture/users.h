/* Follows the processes that use one GPU, because its streams cover all of them. */
#pragma once

#include "capture/board.h"
#include "device/monitor.h"

struct eustall_user {
	struct eustall_client client;
	bool belongs;
	bool seen;
	/** Activity that is not yet in the trace. The end is 0 if there is none. */
	int64_t busy_from_ns;
	int64_t busy_until_ns;
};

/** Zero-initialise. */
struct eustall_users {
	EUSTALL_ARRAY(struct eustall_user) list;
	struct eustall_clients clients;
	bool scanned;
	bool failed;
	int64_t scanned_ns;
	/** The run has the GPU open, but did not use it between the last two scans. */
	bool run_is_idle;
};

/** Emits OTHER_CLIENT events. A failure becomes a notice, as the samples do not depend on it. */
void eustall_users_scan(struct eustall_users *users, struct eustall_board *board,
			struct eustall_device *device, bool last);
void eustall_users_deinit(struct eustall_users *users);
