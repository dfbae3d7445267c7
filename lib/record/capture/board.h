/* What the threads of a capture share: the queue, the status, notices and the first error. */
#pragma once

#include "base/clock.h"
#include "capture/capture.h"
#include "capture/queue.h"

#define EUSTALL_MAX_NOTICES 64
/** The end of an event that has only begun. The writing thread completes it. */
#define EUSTALL_STILL_OPEN (-1)

struct eustall_board {
	/* Fixed before the threads start. */
	struct eustall_capture_options options;
	int64_t origin_ns;
	int caller_fd;

	struct eustall_queue queue;

	/** Guards the rest. */
	struct eustall_lock lock;
	struct eustall_capture_status status;
	struct eustall_error *error;
	/** When sampling ended, or EUSTALL_STILL_OPEN. */
	int64_t end_ns;
	struct eustall_capture_notice notices[EUSTALL_MAX_NOTICES];
	uint64_t notices_posted;
	uint64_t notices_taken;
};

/** eustall_board_deinit() is due even if this fails. */
struct eustall_error *eustall_board_init(struct eustall_board *board,
					 const struct eustall_capture_options *options);
void eustall_board_deinit(struct eustall_board *board);

/** The time in the trace. It stands still once sampling has ended. */
int64_t eustall_board_time_ns(struct eustall_board *board);

static inline int64_t eustall_board_clock_ns(const struct eustall_board *board)
{
	return eustall_now_ns() - board->origin_ns;
}

/** Send an event to the trace. If that fails, so does the capture. */
void eustall_board_emit(struct eustall_board *board, const struct eustall_event *event);
/** As eustall_board_emit(), and tell the user. */
void eustall_board_report(struct eustall_board *board, const struct eustall_event *event);

/** Takes the error, which may be NULL. The first one is kept. */
void eustall_board_fail(struct eustall_board *board, struct eustall_error *error);
bool eustall_board_has_failed(struct eustall_board *board);

void eustall_board_wake_caller(struct eustall_board *board);
