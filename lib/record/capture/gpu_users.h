/* Follows the processes that use one GPU, because its streams cover all of them. */
#pragma once

#include "capture/shared_state.h"
#include "device/monitor.h"

struct eustall_gpu_user {
	struct eustall_client client;
	bool belongs;
	bool seen;
	bool has_worked;
	/** Its counter at the last look. That of `client` is from the last scan. */
	uint64_t looked_busy_ns;
	/** Activity that is not yet in the trace. The end is 0 if there is none. */
	int64_t busy_from_ns;
	int64_t busy_until_ns;
	uint64_t work_ns;
};

/** What the driver's counters showed of a GPU between two looks. They do not tell GTs apart. */
struct eustall_gpu_work {
	int64_t since_ns;
	int64_t until_ns;
	int64_t busy_ns;
	/** Whether a process that has been seen to work still has the GPU open. */
	bool counters_work;
	bool counters_have_worked;
	/** The last look at which a process of the command had the GPU open, or 0. */
	int64_t run_seen_ns;
};

/** Zero-initialise. */
struct eustall_gpu_users {
	/** Of the last look. */
	struct eustall_gpu_work work;
	bool run_is_present;
	bool run_has_worked;
	EUSTALL_ARRAY(struct eustall_gpu_user) list;
	struct eustall_clients clients;
	bool scanned;
	bool failed;
	int64_t scanned_ns;
	int64_t display_checked_ns;
};

/** Emits OTHER_CLIENT and UNSEEN_DISPLAY events. A failure becomes a notice, as the samples do not
 * depend on it. */
void eustall_gpu_users_scan(struct eustall_gpu_users *users, struct eustall_shared_state *shared,
			    struct eustall_device *device, int64_t now_ns, bool last);
/**
 * Set `work` to that of the known processes since the last look. This is cheap.
 *
 * @param restate Whether to repeat the OWN_CLIENT events, for a new piece.
 */
void eustall_gpu_users_look(struct eustall_gpu_users *users, struct eustall_shared_state *shared,
			    const struct eustall_device *device, int64_t now_ns, bool restate);
void eustall_gpu_users_deinit(struct eustall_gpu_users *users);
