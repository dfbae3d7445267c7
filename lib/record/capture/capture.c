#include "capture/capture.h"

#include <sys/eventfd.h>

#include "capture/reader.h"
#include "capture/scribe.h"

struct eustall_capture {
	struct eustall_board board;
	struct eustall_reader reader;
	struct eustall_watcher watcher;
	struct eustall_scribe scribe;
};

struct eustall_error *eustall_capture_open(const struct eustall_capture_options *options,
					   struct eustall_capture **ret)
{
	struct eustall_capture *capture EUSTALL_AUTO(eustall_capture_destroy) =
		calloc(1, sizeof(*capture));
	if (!capture)
		return eustall_error_nomem();
	eustall_watcher_init(&capture->watcher, &capture->board);
	EUSTALL_TRY(eustall_board_init(&capture->board, options));
	EUSTALL_TRY(eustall_reader_init(&capture->reader, &capture->board));
	*ret = EUSTALL_TAKE(capture);
	return NULL;
}

static struct eustall_error *take_error(struct eustall_board *board)
{
	EUSTALL_HOLD(&board->lock);
	return EUSTALL_TAKE(board->error);
}

struct eustall_error *eustall_capture_create_trace(struct eustall_capture *capture)
{
	return eustall_scribe_init(&capture->scribe, &capture->board);
}

struct eustall_error *eustall_capture_start(struct eustall_capture *capture)
{
	EUSTALL_TRY(eustall_reader_start(&capture->reader, &capture->watcher));
	EUSTALL_TRY(eustall_scribe_start(&capture->scribe));
	return take_error(&capture->board);
}

struct eustall_error *eustall_capture_commit(struct eustall_capture *capture)
{
	return eustall_scribe_commit(&capture->scribe);
}

int eustall_capture_fd(const struct eustall_capture *capture)
{
	return capture->board.caller_fd;
}

struct eustall_capture_status eustall_capture_status(struct eustall_capture *capture)
{
	struct eustall_board *board = &capture->board;
	eventfd_t wakes;
	eventfd_read(board->caller_fd, &wakes);
	int64_t elapsed_ns = eustall_board_time_ns(board);
	EUSTALL_HOLD(&board->lock);
	board->status.elapsed_ns = elapsed_ns;
	return board->status;
}

bool eustall_capture_next_notice(struct eustall_capture *capture,
				 struct eustall_capture_notice *ret)
{
	struct eustall_board *board = &capture->board;
	EUSTALL_HOLD(&board->lock);
	if (board->notices_taken == board->notices_posted)
		return false;
	*ret = board->notices[board->notices_taken++ % EUSTALL_MAX_NOTICES];
	return true;
}

void eustall_capture_set_paused(struct eustall_capture *capture, bool paused)
{
	eustall_reader_set_paused(&capture->reader, paused);
}

void eustall_capture_add_exit(struct eustall_capture *capture, int status)
{
	int64_t now_ns = eustall_board_time_ns(&capture->board);
	eustall_board_emit(&capture->board,
			   &(struct eustall_event){ EUSTALL_EVENT_EXIT, EUSTALL_ALL_STREAMS, now_ns,
						    now_ns, (uint64_t)status });
}

void eustall_capture_add_event(struct eustall_capture *capture, struct eustall_event event)
{
	event.start_ns = event.end_ns = eustall_board_time_ns(&capture->board);
	eustall_board_emit(&capture->board, &event);
}

void eustall_capture_stop(struct eustall_capture *capture)
{
	if (capture->reader.thread.running)
		eustall_reader_stop(&capture->reader);
}

struct eustall_error *eustall_capture_finish(struct eustall_capture *capture)
{
	eustall_capture_stop(capture);
	eustall_thread_join(&capture->reader.thread);
	eustall_thread_join(&capture->scribe.thread);
	return take_error(&capture->board);
}

void eustall_capture_destroy(struct eustall_capture *capture)
{
	if (!capture)
		return;
	eustall_error_destroy(eustall_capture_finish(capture));
	eustall_scribe_deinit(&capture->scribe);
	eustall_watcher_deinit(&capture->watcher);
	eustall_reader_deinit(&capture->reader);
	eustall_board_deinit(&capture->board);
	free(capture);
}
