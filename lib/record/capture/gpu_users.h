/* Follows the processes that use one GPU, because its streams cover all of them. */
#pragma once

#include "capture/shared_state.h"
#include "device/monitor.h"

struct eustall_gpu_user {
	struct eustall_client client;
	bool belongs;
	bool seen;
	/** Activity that is not yet in the trace. The end is 0 if there is none. */
	int64_t busy_from_ns;
	int64_t busy_until_ns;
};

/** What the driver's busy counters say of a GPU. They do not tell its GTs apart. */
struct eustall_usage {
	int64_t looked_ns;
	/** Whether a process of the run has the GPU open. */
	bool run_is_present;
	/** Whether every process is visible, although a brief one can be missed. */
	bool all_are_visible;
	/** The latest time span in which any process was seen to work. Both are 0 before that. */
	int64_t work_from_ns;
	int64_t work_until_ns;
};

/** Zero-initialise. */
struct eustall_gpu_users {
	struct eustall_usage usage;
	EUSTALL_ARRAY(struct eustall_gpu_user) list;
	struct eustall_clients clients;
	bool scanned;
	bool failed;
	int64_t scanned_ns;
};

/** Emits OTHER_CLIENT events. A failure becomes a notice, as the samples do not depend on it. */
void eustall_gpu_users_scan(struct eustall_gpu_users *users, struct eustall_shared_state *shared,
			    struct eustall_device *device, bool last);
/** Bring `usage` up to date from the run's known processes. This is cheap. */
void eustall_gpu_users_look(struct eustall_gpu_users *users, struct eustall_shared_state *shared,
			    const struct eustall_device *device);
void eustall_gpu_users_deinit(struct eustall_gpu_users *users);
