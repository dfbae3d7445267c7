/* What the threads of a capture share: the queue, the status, notices and the first error. */
#pragma once

#include "base/clock.h"
#include "capture/capture.h"
#include "capture/queue.h"

#define EUSTALL_MAX_NOTICES 64
/** The end of an event that has only begun. The writing thread completes it. */
#define EUSTALL_STILL_OPEN (-1)

struct eustall_shared_state {
	/* Fixed before the threads start. */
	struct eustall_capture_options options;
	int64_t origin_ns;
	int caller_fd;

	struct eustall_queue queue;
	/** The end of the trace should hardly wait for its code. */
	_Atomic bool is_hurried;

	/** Guards the rest. */
	struct eustall_lock lock;
	struct eustall_capture_status status;
	struct eustall_error *error;
	/** When sampling ended, or EUSTALL_STILL_OPEN. */
	int64_t end_ns;
	/** Pauses and failed exits that the writing thread has not yet dealt with. */
	int awaited_events;
	struct eustall_capture_notice notices[EUSTALL_MAX_NOTICES];
	uint64_t notices_posted;
	uint64_t notices_taken;
};

/** eustall_shared_deinit() is due even if this fails. */
struct eustall_error *eustall_shared_init(struct eustall_shared_state *shared,
					  const struct eustall_capture_options *options);
void eustall_shared_deinit(struct eustall_shared_state *shared);

/** The time in the trace. It stands still once sampling has ended. */
int64_t eustall_shared_time_ns(struct eustall_shared_state *shared);

static inline int64_t eustall_shared_clock_ns(const struct eustall_shared_state *shared)
{
	return eustall_now_ns() - shared->origin_ns;
}

/** Send an event to the trace. If that fails, so does the capture. */
void eustall_shared_emit(struct eustall_shared_state *shared, const struct eustall_event *event);
/** As eustall_shared_emit(), for an event that counts among awaited_events. */
void eustall_shared_emit_awaited(struct eustall_shared_state *shared,
				 const struct eustall_event *event);
/** As eustall_shared_emit(), and tell the user. */
void eustall_shared_report(struct eustall_shared_state *shared, const struct eustall_event *event);

/** Takes the error, which may be NULL. The first one is kept. */
void eustall_shared_fail(struct eustall_shared_state *shared, struct eustall_error *error);
bool eustall_shared_has_failed(struct eustall_shared_state *shared);

void eustall_shared_wake_caller(struct eustall_shared_state *shared);
