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
};

/** Emits OTHER_CLIENT events. A failure becomes a notice, as the samples do not depend on it. */
void eustall_users_scan(struct eustall_users *users, struct eustall_board *board,
			struct eustall_device *device, bool last);
/** Whether the run has the GPU open, but has not used it since the last call. This is cheap. */
bool eustall_users_run_is_idle(struct eustall_users *users, const struct eustall_device *device);
void eustall_users_deinit(struct eustall_users *users);
