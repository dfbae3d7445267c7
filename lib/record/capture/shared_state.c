#include "capture/shared_state.h"

#include <errno.h>
#include <stdio.h>
#include <sys/eventfd.h>

struct eustall_error *eustall_shared_init(struct eustall_shared_state *shared,
					  const struct eustall_capture_options *options)
{
	shared->options = *options;
	shared->end_ns = EUSTALL_STILL_OPEN;
	eustall_queue_init(&shared->queue);
	eustall_lock_init(&shared->lock);
	shared->caller_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	return shared->caller_fd < 0 ? eustall_error_os(errno, "cannot create an eventfd") : NULL;
}

void eustall_shared_deinit(struct eustall_shared_state *shared)
{
	close_at_scope_end(&shared->caller_fd);
	eustall_error_destroy(shared->error);
	eustall_lock_deinit(&shared->lock);
	eustall_queue_deinit(&shared->queue);
}

int64_t eustall_shared_time_ns(struct eustall_shared_state *shared)
{
	EUSTALL_HOLD(&shared->lock);
	return shared->end_ns == EUSTALL_STILL_OPEN ? eustall_now_ns() - shared->origin_ns
						    : shared->end_ns;
}

void eustall_shared_wake_caller(struct eustall_shared_state *shared)
{
	eventfd_write(shared->caller_fd, 1);
}

void eustall_shared_emit(struct eustall_shared_state *shared, const struct eustall_event *event)
{
	struct eustall_entry *entry = eustall_queue_new_event(&shared->queue, event);
	if (entry)
		eustall_queue_push(&shared->queue, entry);
	else
		eustall_shared_fail(shared, eustall_error_nomem());
}

void eustall_shared_emit_awaited(struct eustall_shared_state *shared,
				 const struct eustall_event *event)
{
	eustall_shared_emit(shared, event);
	EUSTALL_HOLD(&shared->lock);
	shared->awaited_events++;
}

void eustall_shared_report(struct eustall_shared_state *shared, const struct eustall_event *event)
{
	eustall_shared_emit(shared, event);

	EUSTALL_HOLD(&shared->lock);
	/* A caller that lags this far behind has plenty to say, and the trace has the rest. */
	if (shared->notices_posted - shared->notices_taken < EUSTALL_MAX_NOTICES) {
		struct eustall_capture_notice *notice =
			&shared->notices[shared->notices_posted++ % EUSTALL_MAX_NOTICES];
		*notice = (struct eustall_capture_notice){ event->kind, event->stream,
							   event->start_ns, event->value };
		snprintf(notice->text, sizeof(notice->text), "%s", event->text ? event->text : "");
	}
	eustall_shared_wake_caller(shared);
}

void eustall_shared_count_drop(struct eustall_shared_state *shared)
{
	EUSTALL_HOLD(&shared->lock);
	shared->status.drops++;
}

void eustall_shared_fail(struct eustall_shared_state *shared, struct eustall_error *error)
{
	if (!error)
		return;
	EUSTALL_HOLD(&shared->lock);
	if (shared->status.failed)
		eustall_error_destroy(error);
	else
		shared->error = error;
	shared->status.failed = true;
	eustall_shared_wake_caller(shared);
}

bool eustall_shared_has_failed(struct eustall_shared_state *shared)
{
	EUSTALL_HOLD(&shared->lock);
	return shared->status.failed;
}
