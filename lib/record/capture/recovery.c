/* Brings a stream back after a reset or an error, or ends it. */
#include <stdio.h>

#include "capture/channel.h"

#define REARM_RETRY_NS (50 * EUSTALL_MS)
/* Long enough for a reset to complete, and for the watching thread to find a lost GPU. */
#define GIVE_UP_NS (1500 * EUSTALL_MS)
/* A hang this soon after a reset is the same incident, seen through another window. */
#define SAME_INCIDENT_NS EUSTALL_SECOND
/* A counter that jumps further has been restarted or misread. */
#define MAX_EVENTS_PER_INCIDENT 1000

void eustall_recovery_add_reset(struct eustall_channel *channel, enum eustall_reset_kind kind,
				uint64_t count, int64_t start_ns)
{
	struct eustall_recovery *recovery = &channel->recovery;
	if (!recovery->reset_is_open || start_ns < recovery->reset_start_ns)
		recovery->reset_start_ns = start_ns;
	recovery->reset_is_open = true;
	recovery->resets[kind] += count;
	eustall_replay_note_reset(&channel->inquiry.replay);
}

static void report_each(struct eustall_channel *channel, uint64_t count,
			const struct eustall_event *event)
{
	for (uint64_t i = 0; i < count && i < MAX_EVENTS_PER_INCIDENT; i++)
		eustall_shared_report(channel->shared, event);
}

void eustall_recovery_close(struct eustall_channel *channel, int64_t end_ns)
{
	struct eustall_recovery *recovery = &channel->recovery;
	if (!recovery->reset_is_open)
		return;
	{
		EUSTALL_HOLD(&channel->shared->lock);
		channel->shared->status.drops++;
	}
	int64_t start_ns = EUSTALL_MIN(recovery->reset_start_ns, end_ns);
	for (size_t kind = 0; kind < EUSTALL_ARRAY_SIZE(recovery->resets); kind++) {
		report_each(channel, recovery->resets[kind],
			    &(struct eustall_event){ EUSTALL_EVENT_RESET, channel->index, start_ns,
						     end_ns, kind });
		recovery->resets[kind] = 0;
	}
	recovery->reset_is_open = false;
	recovery->last_reset_end_ns = end_ns;
}

void eustall_recovery_end(struct eustall_channel *channel, int64_t time_ns, const char *why)
{
	struct eustall_shared_state *shared = channel->shared;
	eustall_channel_disable(channel);
	eustall_stream_close(EUSTALL_TAKE(channel->stream));
	eustall_shared_report(shared,
			      &(struct eustall_event){ EUSTALL_EVENT_STREAM_FAILED, channel->index,
						       time_ns, time_ns, 0, why });
	EUSTALL_HOLD(&shared->lock);
	shared->status.live_streams--;
	eustall_shared_wake_caller(shared);
}

void eustall_recovery_give_up(struct eustall_channel *channel)
{
	if (channel->stream && channel->recovery.troubled_ns != EUSTALL_NEVER)
		eustall_recovery_end(channel, channel->recovery.troubled_ns,
				     channel->recovery.trouble);
}

static void note_trouble(struct eustall_channel *channel, struct eustall_error *error)
{
	struct eustall_recovery *recovery = &channel->recovery;
	if (recovery->troubled_ns == EUSTALL_NEVER)
		recovery->troubled_ns = eustall_shared_clock_ns(channel->shared);
	snprintf(recovery->trouble, sizeof(recovery->trouble), "%s", error->message);
	eustall_error_destroy(error);
}

static void note_arming(struct eustall_channel *channel, struct eustall_error *error)
{
	channel->recovery.needs_rearm = error != NULL;
	channel->recovery.retry_ns = eustall_shared_clock_ns(channel->shared) + REARM_RETRY_NS;
	if (error)
		note_trouble(channel, error);
	else
		eustall_channel_armed(channel);
}

void eustall_recovery_rearm(struct eustall_channel *channel)
{
	note_arming(channel, eustall_stream_rearm(channel->stream));
}

void eustall_recovery_resume(struct eustall_channel *channel)
{
	if (!channel->stream)
		return;
	int64_t now_ns = eustall_shared_clock_ns(channel->shared);
	channel->enabled = true;
	channel->drained_ns = now_ns;
	if (channel->recovery.needs_rearm)
		eustall_recovery_rearm(channel);
	else
		note_arming(channel, eustall_stream_enable(channel->stream));
	if (channel->recovery.needs_rearm)
		eustall_recovery_add_reset(channel, EUSTALL_RESET_INFERRED, 1, now_ns);
}

void eustall_recovery_note_read(struct eustall_channel *channel,
				const struct eustall_stream_result *result)
{
	struct eustall_recovery *recovery = &channel->recovery;
	if (result->outcome != EUSTALL_STREAM_RESET && result->outcome != EUSTALL_STREAM_FAILED) {
		recovery->troubled_ns = EUSTALL_NEVER;
		eustall_recovery_close(channel, channel->armed_ns);
		return;
	}
	note_trouble(channel, eustall_error_os(result->os_code, "cannot read the stream"));
	if (result->outcome == EUSTALL_STREAM_FAILED)
		return;
	eustall_inquiry_close(channel, false);
	/* A driver that reports one reset reports them all, and replays nothing. */
	channel->inquiry.may_replay = false;
	channel->inquiry.resets_are_reported = true;
	recovery->needs_rearm = true;
	if (!recovery->reset_is_open)
		eustall_recovery_add_reset(
			channel, EUSTALL_RESET_UNSPECIFIED, 1,
			eustall_channel_unseen_from_ns(channel, channel->drained_ns));
}

static struct eustall_incidents take_incidents(struct eustall_channel *channel)
{
	EUSTALL_HOLD(&channel->shared->lock);
	struct eustall_incidents incidents = channel->incidents;
	channel->incidents = (struct eustall_incidents){ 0 };
	channel->has_incidents = false;
	return incidents;
}

static void handle_incidents(struct eustall_channel *channel)
{
	struct eustall_recovery *recovery = &channel->recovery;
	struct eustall_incidents seen = take_incidents(channel);
	int64_t start_ns = eustall_channel_unseen_from_ns(channel, seen.since_ns);
	report_each(channel, seen.hangs,
		    &(struct eustall_event){ EUSTALL_EVENT_HANG, channel->index, seen.since_ns,
					     eustall_shared_time_ns(channel->shared) });
	eustall_channel_drain(channel);

	bool counted = seen.engine_resets || seen.full_resets;
	bool handled = recovery->reset_is_open ||
		       recovery->last_reset_end_ns > start_ns - SAME_INCIDENT_NS;
	if (counted || (seen.hangs && !handled)) {
		eustall_inquiry_close(channel, true);
		eustall_recovery_add_reset(channel, EUSTALL_RESET_ENGINE, seen.engine_resets,
					   start_ns);
		eustall_recovery_add_reset(channel, EUSTALL_RESET_FULL, seen.full_resets, start_ns);
		/* The driver ends a hang with a reset. */
		eustall_recovery_add_reset(channel, EUSTALL_RESET_UNSPECIFIED, !counted, start_ns);
		recovery->needs_rearm = true;
	}
	if (seen.lost) {
		{
			EUSTALL_HOLD(&channel->shared->lock);
			channel->shared->status.lost_streams++;
		}
		eustall_recovery_end(channel, EUSTALL_MIN(start_ns, recovery->troubled_ns),
				     seen.lost);
	} else if (!channel->enabled) {
		eustall_recovery_close(channel, eustall_shared_time_ns(channel->shared));
	}
}

void eustall_recovery_tend(struct eustall_channel *channel)
{
	struct eustall_recovery *recovery = &channel->recovery;
	if (channel->stream && channel->has_incidents)
		handle_incidents(channel);
	if (!channel->stream || !channel->enabled)
		return;
	int64_t now_ns = eustall_shared_clock_ns(channel->shared);
	if (recovery->troubled_ns <= now_ns - GIVE_UP_NS)
		eustall_recovery_give_up(channel);
	else if (recovery->needs_rearm && now_ns >= recovery->retry_ns)
		eustall_recovery_rearm(channel);
}
