/* What the threads of a capture share: the queue, the status, notices and the first error. */
#pragma once

#include "base/clock.h"
#include "base/limits.h"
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
	/** For each stream, when the command last launched a kernel on its GPU, or 0. */
	_Atomic int64_t launched_ns[EUSTALL_MAX_STREAMS];

	/** Guards the rest. */
	struct eustall_lock lock;
	struct eustall_capture_status status;
	struct eustall_error *error;
	/** When sampling ended, or EUSTALL_STILL_OPEN. */
	int64_t end_ns;
	/** For each stream that is on, the SILENCE with which a piece would end now. */
	struct eustall_event silences[EUSTALL_MAX_STREAMS];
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

/**
 * The time in the trace. It stands still once sampling has ended. Only the threads' loops ask for
 * it: all that they call takes the time as an argument, so that tests can script it.
 */
int64_t eustall_shared_time_ns(struct eustall_shared_state *shared);

/** Send an event to the trace. If that fails, so does the capture. */
void eustall_shared_emit(struct eustall_shared_state *shared, const struct eustall_event *event);
/** As eustall_shared_emit(), for an event that counts among awaited_events. */
void eustall_shared_emit_awaited(struct eustall_shared_state *shared,
				 const struct eustall_event *event);
/** As eustall_shared_emit(), and tell the user. */
void eustall_shared_report(struct eustall_shared_state *shared, const struct eustall_event *event);

void eustall_shared_count_drop(struct eustall_shared_state *shared);

/** Takes the error, which may be NULL. The first one is kept. */
void eustall_shared_fail(struct eustall_shared_state *shared, struct eustall_error *error);
bool eustall_shared_has_failed(struct eustall_shared_state *shared);

void eustall_shared_wake_caller(struct eustall_shared_state *shared);
