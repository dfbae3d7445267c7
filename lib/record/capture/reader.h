/* The thread that drains the driver. It never waits for compression or the disk. */
#pragma once

#include <poll.h>

#include "capture/channel.h"
#include "capture/watcher.h"

struct eustall_reader {
	struct eustall_board *board;
	struct eustall_channel *channels;
	size_t channel_count;
	struct eustall_watcher *watcher;
	struct eustall_thread thread;
	uint8_t *spill;
	int wake_fd;
	/** One for each channel, and the last for `wake_fd`. */
	struct pollfd *polls;
	bool paused;

	/* Requests. */
	atomic_bool wants_pause;
	atomic_bool wants_stop;
};

/** Open every stream that can be opened. eustall_reader_deinit() is due even if this fails. */
struct eustall_error *eustall_reader_init(struct eustall_reader *reader,
					  struct eustall_board *board);
void eustall_reader_deinit(struct eustall_reader *reader);

/**
 * Fix time 0, turn sampling on, and start this thread and the watcher's.
 * When sampling ends, this thread ends the watcher and closes the queue.
 */
struct eustall_error *eustall_reader_start(struct eustall_reader *reader,
					   struct eustall_watcher *watcher);
void eustall_reader_set_paused(struct eustall_reader *reader, bool paused);
void eustall_reader_stop(struct eustall_reader *reader);
