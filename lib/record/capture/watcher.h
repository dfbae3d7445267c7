/* Looks at what can block: the GPUs' health, their clocks and their other users. */
#pragma once

#include "capture/channel.h"
#include "capture/gpu_users.h"

/** The time between looks. */
#define EUSTALL_LOOK_NS (200 * EUSTALL_MS)

struct eustall_watched_gt {
	struct eustall_gt_health health;
	int64_t health_ns;
	struct eustall_gt_clock clock;
	/** Only in the first GT of each device. */
	struct eustall_gpu_users users;
};

/** Zero-initialise. */
struct eustall_watcher {
	struct eustall_shared_state *shared;
	struct eustall_channel *channels;
	struct eustall_watched_gt *gts;
	size_t count;
	uint32_t pieces_seen;
	uint64_t scan_count;
	int64_t scanned_ns;
	/** The CPU time of a look with a scan for users. The caller measures it. */
	int64_t scan_cost_ns;
};

/** Take the counters that later ones are compared with. */
struct eustall_error *eustall_watcher_init(struct eustall_watcher *watcher,
					   struct eustall_channel *channels, size_t count);
void eustall_watcher_deinit(struct eustall_watcher *watcher);

/** Returns whether it gave incidents to a channel. */
bool eustall_watcher_look(struct eustall_watcher *watcher, int64_t now_ns, bool last);
