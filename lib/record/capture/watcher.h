/* The thread that looks at what can block: the GPUs' health, their clocks and their other users. */
#pragma once

#include "capture/channel.h"
#include "capture/users.h"

struct eustall_watched_gt {
	struct eustall_gt_health health;
	int64_t health_ns;
	struct eustall_gt_clock clock;
	/** Only in the first GT of each device. */
	struct eustall_users users;
};

struct eustall_watcher {
	struct eustall_board *board;
	struct eustall_channel *channels;
	struct eustall_watched_gt *gts;
	size_t count;
	int reader_fd;
	struct eustall_thread thread;
	uint32_t pieces_seen;
	int64_t next_scan_ns;

	struct eustall_lock lock;
	bool stopping;
};

void eustall_watcher_init(struct eustall_watcher *watcher, struct eustall_board *board);
void eustall_watcher_deinit(struct eustall_watcher *watcher);

/**
 * Take the counters that later ones are compared with.
 *
 * @param reader_fd An eventfd, written when a channel has incidents.
 */
struct eustall_error *eustall_watcher_prepare(struct eustall_watcher *watcher,
					      struct eustall_channel *channels, size_t count,
					      int reader_fd);
struct eustall_error *eustall_watcher_start(struct eustall_watcher *watcher);
/** Have it take a last look, and wait for that. */
void eustall_watcher_finish(struct eustall_watcher *watcher);
