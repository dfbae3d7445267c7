#include "capture/capture.h"

#include <sys/eventfd.h>

#include "capture/read_thread.h"
#include "capture/write_thread.h"

/* A blocked output must not hold up the caller for longer. */
#define AWAIT_EXIT_NS (500 * EUSTALL_MS)
/* Counts of launches depend on this wait, so it must outlast a slow disk or a busy machine. */
#define AWAIT_PAUSE_NS (20 * EUSTALL_SECOND)

struct eustall_capture {
	struct eustall_shared_state shared;
	struct eustall_read_thread reader;
	struct eustall_watch_thread watcher;
	struct eustall_write_thread output;
};

struct eustall_error *eustall_capture_open(const struct eustall_capture_options *options,
					   struct eustall_capture **ret)
{
	struct eustall_capture *capture EUSTALL_AUTO(eustall_capture_destroy) =
		calloc(1, sizeof(*capture));
	if (!capture)
		return eustall_error_nomem();
	eustall_watch_thread_init(&capture->watcher);
	EUSTALL_TRY(eustall_shared_init(&capture->shared, options));
	EUSTALL_TRY(eustall_read_thread_init(&capture->reader, &capture->shared));
	*ret = EUSTALL_TAKE(capture);
	return NULL;
}

static struct eustall_error *take_error(struct eustall_shared_state *shared)
{
	EUSTALL_HOLD(&shared->lock);
	return EUSTALL_TAKE(shared->error);
}

struct eustall_error *eustall_capture_create_trace(struct eustall_capture *capture)
{
	return eustall_write_thread_init(&capture->output, &capture->shared);
}

struct eustall_error *eustall_capture_start(struct eustall_capture *capture)
{
	EUSTALL_TRY(eustall_read_thread_start(&capture->reader, &capture->watcher));
	EUSTALL_TRY(eustall_write_thread_start(&capture->output));
	return take_error(&capture->shared);
}

struct eustall_error *eustall_capture_commit(struct eustall_capture *capture)
{
	return eustall_write_thread_commit(&capture->output);
}

int eustall_capture_fd(const struct eustall_capture *capture)
{
	return capture->shared.caller_fd;
}

struct eustall_capture_status eustall_capture_status(struct eustall_capture *capture)
{
	struct eustall_shared_state *shared = &capture->shared;
	eventfd_t wakes;
	eventfd_read(shared->caller_fd, &wakes);
	int64_t elapsed_ns = eustall_shared_time_ns(shared);
	EUSTALL_HOLD(&shared->lock);
	shared->status.elapsed_ns = elapsed_ns;
	return shared->status;
}

bool eustall_capture_next_notice(struct eustall_capture *capture,
				 struct eustall_capture_notice *ret)
{
	struct eustall_shared_state *shared = &capture->shared;
	EUSTALL_HOLD(&shared->lock);
	if (shared->notices_taken == shared->notices_posted)
		return false;
	*ret = shared->notices[shared->notices_taken++ % EUSTALL_MAX_NOTICES];
	return true;
}

static void await_events(struct eustall_shared_state *shared, int64_t wait_ns)
{
	int64_t deadline_ns = eustall_now_ns() + wait_ns;
	EUSTALL_HOLD(&shared->lock);
	while (shared->awaited_events > 0 && !shared->status.finished &&
	       eustall_lock_wait_until(&shared->lock, deadline_ns))
		continue;
}

void eustall_capture_set_paused(struct eustall_capture *capture, bool paused)
{
	eustall_read_thread_set_paused(&capture->reader, paused);
	/* Or the launches that follow would join a sum of those before. */
	await_events(&capture->shared, AWAIT_PAUSE_NS);
}

void eustall_capture_add_deadline(struct eustall_capture *capture)
{
	int64_t now_ns = eustall_shared_time_ns(&capture->shared);
	eustall_shared_emit(&capture->shared,
			    &(struct eustall_event){ EUSTALL_EVENT_DEADLINE, EUSTALL_ALL_STREAMS,
						     now_ns, now_ns });
}

void eustall_capture_add_exit(struct eustall_capture *capture, const char *rank, int status)
{
	struct eustall_shared_state *shared = &capture->shared;
	int64_t now_ns = eustall_shared_time_ns(shared);
	struct eustall_event event = {
		EUSTALL_EVENT_EXIT, EUSTALL_ALL_STREAMS, now_ns, now_ns, (uint64_t)status, rank
	};
	if (status) {
		eustall_shared_emit_awaited(shared, &event);
		await_events(shared, AWAIT_EXIT_NS);
	} else {
		eustall_shared_emit(shared, &event);
	}
}

void eustall_capture_stop(struct eustall_capture *capture)
{
	if (capture->reader.thread.running)
		eustall_read_thread_stop(&capture->reader);
}

void eustall_capture_hurry(struct eustall_capture *capture)
{
	capture->shared.is_hurried = true;
}

struct eustall_error *eustall_capture_finish(struct eustall_capture *capture)
{
	eustall_capture_stop(capture);
	eustall_thread_join(&capture->reader.thread);
	eustall_thread_join(&capture->output.thread);
	return take_error(&capture->shared);
}

void eustall_capture_destroy(struct eustall_capture *capture)
{
	if (!capture)
		return;
	eustall_error_destroy(eustall_capture_finish(capture));
	eustall_write_thread_deinit(&capture->output);
	eustall_watch_thread_deinit(&capture->watcher);
	eustall_read_thread_deinit(&capture->reader);
	eustall_shared_deinit(&capture->shared);
	free(capture);
}
