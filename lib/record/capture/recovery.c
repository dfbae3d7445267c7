#include "capture/recovery.h"

#define RESTART_RETRY_NS (50 * EUSTALL_MS)
/* Long enough for a reset to complete, and for the watching thread to find a lost GPU. */
#define GIVE_UP_NS (1500 * EUSTALL_MS)
/* A hang this soon after a reset is the same incident, seen through another window. */
#define SAME_INCIDENT_NS EUSTALL_SECOND
/* A counter that jumps further has been restarted or misread. */
#define MAX_EVENTS_PER_INCIDENT 1000

/* The stream is restarted next, and records from `start_ns` until then may be lost. */
static void open_window(struct eustall_recovery *recovery, int64_t start_ns)
{
	struct eustall_channel *channel = recovery->channel;
	if (!recovery->is_open || start_ns < recovery->start_ns)
		recovery->start_ns = start_ns;
	recovery->is_open = channel->needs_restart = true;
	eustall_unwritten_withhold(&channel->unwritten, channel->shared);
	eustall_silence_end(&recovery->silence, channel);
}

static void report_each(struct eustall_channel *channel, uint64_t count,
			const struct eustall_event *event)
{
	for (uint64_t i = 0; i < count && i < MAX_EVENTS_PER_INCIDENT; i++)
		eustall_shared_report(channel->shared, event);
}

static void close_window(struct eustall_recovery *recovery, int64_t end_ns)
{
	struct eustall_channel *channel = recovery->channel;
	if (!recovery->is_open)
		return;
	recovery->is_open = false;
	{
		EUSTALL_HOLD(&channel->shared->lock);
		channel->shared->status.drops++;
	}
	struct eustall_event event = { EUSTALL_EVENT_RESET, channel->index,
				       EUSTALL_MIN(recovery->start_ns, end_ns), end_ns };
	bool was_reset = false;
	for (; event.value < EUSTALL_ARRAY_SIZE(recovery->resets); event.value++) {
		report_each(channel, recovery->resets[event.value], &event);
		was_reset |= recovery->resets[event.value] > 0;
		recovery->resets[event.value] = 0;
	}
	if (was_reset) {
		recovery->last_reset_end_ns = end_ns;
		return;
	}
	event.kind = EUSTALL_EVENT_RESTART;
	event.value = recovery->reason;
	eustall_shared_report(channel->shared, &event);
}

/* For a reset that a read reported. One that is still being recovered from is the same. */
static void note_reported_reset(struct eustall_recovery *recovery)
{
	struct eustall_channel *channel = recovery->channel;
	if (!channel->was_reset)
		return;
	channel->was_reset = false;
	recovery->resets[EUSTALL_RESET_UNSPECIFIED] += !recovery->is_open;
	open_window(recovery, eustall_worker_saw_until_ns(channel->drained_ns));
}

void eustall_recovery_suspend(struct eustall_recovery *recovery)
{
	struct eustall_channel *channel = recovery->channel;
	note_reported_reset(recovery);
	eustall_silence_update(&recovery->silence, channel);
	if (channel->enabled)
		eustall_silence_end(&recovery->silence, channel);
	eustall_channel_disable(channel);
	close_window(recovery, eustall_shared_time_ns(channel->shared));
}

void eustall_recovery_end(struct eustall_recovery *recovery, int64_t time_ns, const char *why)
{
	struct eustall_channel *channel = recovery->channel;
	struct eustall_shared_state *shared = channel->shared;
	eustall_recovery_suspend(recovery);
	eustall_stream_close(EUSTALL_TAKE(channel->stream));
	eustall_shared_report(shared,
			      &(struct eustall_event){ EUSTALL_EVENT_STREAM_FAILED, channel->index,
						       time_ns, time_ns, 0, why });
	EUSTALL_HOLD(&shared->lock);
	shared->status.live_streams--;
	eustall_shared_wake_caller(shared);
}

void eustall_recovery_give_up(struct eustall_recovery *recovery)
{
	const struct eustall_channel *channel = recovery->channel;
	if (channel->stream && channel->troubled_ns != EUSTALL_NEVER)
		eustall_recovery_end(recovery, channel->troubled_ns, channel->trouble);
}

static void arm(struct eustall_recovery *recovery)
{
	struct eustall_channel *channel = recovery->channel;
	struct eustall_error *error = channel->needs_restart
					      ? eustall_stream_restart(channel->stream)
					      : eustall_stream_enable(channel->stream);
	if (channel->needs_restart)
		channel->records_since_restart = 0;
	channel->needs_restart = error != NULL;
	recovery->retry_ns = eustall_shared_clock_ns(channel->shared) + RESTART_RETRY_NS;
	if (error)
		eustall_channel_note_trouble(channel, error);
	else
		eustall_channel_armed(channel);
}

void eustall_recovery_resume(struct eustall_recovery *recovery)
{
	struct eustall_channel *channel = recovery->channel;
	if (!channel->stream)
		return;
	channel->enabled = true;
	channel->drained_ns = eustall_shared_clock_ns(channel->shared);
	arm(recovery);
	if (channel->needs_restart) {
		recovery->reason = EUSTALL_RESTART_RESUME_FAILED;
		open_window(recovery, channel->drained_ns);
	}
}

static struct eustall_incidents take_incidents(struct eustall_channel *channel)
{
	EUSTALL_HOLD(&channel->shared->lock);
	struct eustall_incidents incidents = channel->incidents;
	channel->incidents = (struct eustall_incidents){ 0 };
	channel->has_incidents = false;
	return incidents;
}

static void handle_incidents(struct eustall_recovery *recovery)
{
	struct eustall_channel *channel = recovery->channel;
	struct eustall_incidents seen = take_incidents(channel);
	int64_t start_ns = eustall_worker_saw_until_ns(seen.since_ns);
	report_each(channel, seen.hangs,
		    &(struct eustall_event){ EUSTALL_EVENT_HANG, channel->index, seen.since_ns,
					     eustall_shared_time_ns(channel->shared) });
	eustall_channel_drain(channel);
	note_reported_reset(recovery);

	bool counted = seen.engine_resets || seen.full_resets;
	bool handled =
		recovery->is_open || (recovery->last_reset_end_ns &&
				      recovery->last_reset_end_ns > start_ns - SAME_INCIDENT_NS);
	if (counted || (seen.hangs && !handled)) {
		recovery->resets[EUSTALL_RESET_ENGINE] += seen.engine_resets;
		recovery->resets[EUSTALL_RESET_FULL] += seen.full_resets;
		/* The driver ends a hang with a reset. */
		recovery->resets[EUSTALL_RESET_UNSPECIFIED] += !counted;
		open_window(recovery, start_ns);
	}
	if (seen.lost) {
		{
			EUSTALL_HOLD(&channel->shared->lock);
			channel->shared->status.lost_streams++;
		}
		eustall_recovery_end(recovery, EUSTALL_MIN(start_ns, channel->troubled_ns),
				     seen.lost);
	} else if (!channel->enabled) {
		close_window(recovery, eustall_shared_time_ns(channel->shared));
	}
}

static void restart_for(struct eustall_recovery *recovery, enum eustall_restart_reason reason)
{
	if (!eustall_channel_is_readable(recovery->channel))
		return;
	recovery->reason = reason;
	open_window(recovery, eustall_channel_unproven_from_ns(recovery->channel));
}

static void check_silence(struct eustall_recovery *recovery)
{
	struct eustall_channel *channel = recovery->channel;
	eustall_silence_update(&recovery->silence, channel);
	enum eustall_restart_reason reason = eustall_silence_judge(&recovery->silence, channel);
	if (reason == EUSTALL_RESTART_BUSY) {
		/* The counters are the whole GPU's, so any of its tiles may be the dead one. */
		struct eustall_recovery *first = recovery - (channel - channel->siblings);
		for (size_t i = 0; i < channel->sibling_count; i++)
			restart_for(&first[i], reason);
	} else if (reason != EUSTALL_RESTART_NONE) {
		restart_for(recovery, reason);
	}
}

void eustall_recovery_tend(struct eustall_recovery *recovery)
{
	struct eustall_channel *channel = recovery->channel;
	eustall_channel_send_losses(channel);
	note_reported_reset(recovery);
	/* A read has worked since the restart. */
	if (!channel->needs_restart && channel->drained_ns > channel->armed_ns)
		close_window(recovery, channel->armed_ns);
	if (channel->stream && channel->has_incidents)
		handle_incidents(recovery);
	if (!channel->stream || !channel->enabled)
		return;
	if (!channel->needs_restart)
		check_silence(recovery);

	int64_t now_ns = eustall_shared_clock_ns(channel->shared);
	if (channel->troubled_ns <= now_ns - GIVE_UP_NS)
		eustall_recovery_give_up(recovery);
	else if (channel->needs_restart && now_ns >= recovery->retry_ns)
		arm(recovery);
}

int64_t eustall_recovery_horizon_ns(const struct eustall_recovery *recovery)
{
	int64_t horizon_ns = eustall_channel_horizon_ns(recovery->channel);
	return recovery->is_open ? EUSTALL_MIN(horizon_ns, recovery->start_ns) : horizon_ns;
}
