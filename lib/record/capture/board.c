#include "capture/board.h"

#include <errno.h>
#include <stdio.h>
#include <sys/eventfd.h>

struct eustall_error *eustall_board_init(struct eustall_board *board,
					 const struct eustall_capture_options *options)
{
	board->options = *options;
	board->end_ns = EUSTALL_STILL_OPEN;
	eustall_queue_init(&board->queue);
	eustall_lock_init(&board->lock);
	board->caller_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return board->caller_fd < 0 ? eustall_error_os(errno, "cannot create an eventfd") : NULL;
}

void eustall_board_deinit(struct eustall_board *board)
{
	close_at_scope_end(&board->caller_fd);
	eustall_error_destroy(board->error);
	eustall_lock_deinit(&board->lock);
	eustall_queue_deinit(&board->queue);
}

int64_t eustall_board_time_ns(struct eustall_board *board)
{
	EUSTALL_HOLD(&board->lock);
	return board->end_ns == EUSTALL_STILL_OPEN ? eustall_board_clock_ns(board) : board->end_ns;
}

void eustall_board_wake_caller(struct eustall_board *board)
{
	eventfd_write(board->caller_fd, 1);
}

void eustall_board_emit(struct eustall_board *board, const struct eustall_event *event)
{
	struct eustall_entry *entry = eustall_queue_new_event(&board->queue, event);
	if (entry)
		eustall_queue_push(&board->queue, entry);
	else
		eustall_board_fail(board, eustall_error_nomem());
}

void eustall_board_report(struct eustall_board *board, const struct eustall_event *event)
{
	eustall_board_emit(board, event);

	EUSTALL_HOLD(&board->lock);
	/* A caller that lags this far behind has plenty to say, and the trace has the rest. */
	if (board->notices_posted - board->notices_taken < EUSTALL_MAX_NOTICES) {
		struct eustall_capture_notice *notice =
			&board->notices[board->notices_posted++ % EUSTALL_MAX_NOTICES];
		*notice = (struct eustall_capture_notice){ event->kind, event->stream,
							   event->start_ns, event->value };
		snprintf(notice->text, sizeof(notice->text), "%s", event->text ? event->text : "");
	}
	eustall_board_wake_caller(board);
}

void eustall_board_fail(struct eustall_board *board, struct eustall_error *error)
{
	if (!error)
		return;
	EUSTALL_HOLD(&board->lock);
	if (board->status.failed)
		eustall_error_destroy(error);
	else
		board->error = error;
	board->status.failed = true;
	eustall_board_wake_caller(board);
}

bool eustall_board_has_failed(struct eustall_board *board)
{
	EUSTALL_HOLD(&board->lock);
	return board->status.failed;
}
