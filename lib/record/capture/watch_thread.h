/* The thread that looks at what can block: the GPUs' health, their clocks and their other users. */
#pragma once

#include "capture/channel.h"
#include "capture/gpu_users.h"

struct eustall_watched_gt {
	struct eustall_gt_health health;
	int64_t health_ns;
	struct eustall_gt_clock clock;
	/** Only in the first GT of each device. */
	struct eustall_gpu_users users;
};

struct eustall_watch_thread {
	struct eustall_shared_state *shared;
	struct eustall_channel *channels;
	struct eustall_watched_gt *gts;
	size_t count;
	int reader_fd;
	struct eustall_thread thread;
	uint32_t pieces_seen;
	int64_t scanned_ns;
	int64_t scan_cost_ns;

	struct eustall_lock lock;
	bool stopping;
};

void eustall_watch_thread_init(struct eustall_watch_thread *watcher,
			       struct eustall_shared_state *shared);
void eustall_watch_thread_deinit(struct eustall_watch_thread *watcher);

/**
 * Take the counters that later ones are compared with.
 *
 * @param reader_fd An eventfd, written when a channel has incidents.
 */
struct eustall_error *eustall_watch_thread_prepare(struct eustall_watch_thread *watcher,
						   struct eustall_channel *channels, size_t count,
						   int reader_fd);
struct eustall_error *eustall_watch_thread_start(struct eustall_watch_thread *watcher);
/** Have it take a last look, and wait for that. */
void eustall_watch_thread_finish(struct eustall_watch_thread *watcher);
