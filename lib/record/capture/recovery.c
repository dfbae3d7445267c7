#include "capture/recovery.h"

#define RESTART_RETRY_NS (50 * EUSTALL_MS)
/* Long enough for a reset to complete, and for the watching thread to find a lost GPU. */
#define GIVE_UP_NS (1500 * EUSTALL_MS)
/* A hang this soon after a reset is the same incident, seen through another window. */
#define SAME_INCIDENT_NS EUSTALL_SECOND
/* A counter that jumps further has been restarted or misread. */
#define MAX_EVENTS_PER_INCIDENT 1000

static void share_silence(struct eustall_channel *channel, struct eustall_event silence)
{
	EUSTALL_HOLD(&channel->shared->lock);
	channel->shared->silences[channel->index] = silence;
}

static void emit_silence(struct eustall_recovery *recovery, int64_t end_ns)
{
	struct eustall_event event =
		eustall_silence_so_far(&recovery->silence, recovery->channel, end_ns);
	if (event.kind)
		eustall_shared_emit(recovery->channel->shared, &event);
}

/* The stream is restarted next, and records from `start_ns` until then may be lost. */
static void open_window(struct eustall_recovery *recovery, int64_t start_ns, int64_t now_ns)
{
	struct eustall_channel *channel = recovery->channel;
	/* The stream may have been dead for longer, and its records after a restart do not tell. */
	if (!recovery->is_open && channel->enabled && channel->troubled_ns == EUSTALL_NEVER &&
	    start_ns > eustall_channel_unproven_from_ns(channel))
		emit_silence(recovery, start_ns);
	if (!recovery->is_open || start_ns < recovery->start_ns)
		recovery->start_ns = start_ns;
	recovery->is_open = channel->needs_restart = true;
	eustall_unwritten_withhold(&channel->unwritten, channel->shared);
	eustall_silence_end(&recovery->silence, channel, now_ns);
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
	eustall_shared_count_drop(channel->shared);
	struct eustall_event event = { EUSTALL_EVENT_RESET, channel->index,
				       EUSTALL_MIN(recovery->start_ns, end_ns), end_ns };
	bool was_reset = false;
	for (; event.value < EUSTALL_ARRAY_SIZE(recovery->resets); event.value++) {
		report_each(channel, recovery->resets[event.value], &event);
		was_reset |= recovery->resets[event.value] > 0;
		recovery->resets[event.value] = 0;
	}
	if (was_reset || recovery->reason == EUSTALL_RESTART_UNWRITTEN)
		recovery->last_reset_end_ns = end_ns;
	if (was_reset)
		return;
	event.kind = EUSTALL_EVENT_RESTART;
	event.value = recovery->reason;
	eustall_shared_report(channel->shared, &event);
}

/* Unless the driver counted it, a reset that is still being recovered from is the same one. */
static void note_found_resets(struct eustall_recovery *recovery, int64_t now_ns)
{
	struct eustall_channel *channel = recovery->channel;
	for (int kind = 0; kind < EUSTALL_RESET_KINDS; kind++) {
		if (!channel->found_resets[kind])
			continue;
		if (kind == EUSTALL_RESET_ENGINE || !recovery->is_open)
			recovery->resets[kind] += channel->found_resets[kind];
		channel->found_resets[kind] = 0;
		open_window(recovery, eustall_channel_reset_from_ns(channel), now_ns);
	}
}

void eustall_recovery_suspend(struct eustall_recovery *recovery, int64_t now_ns)
{
	struct eustall_channel *channel = recovery->channel;
	note_found_resets(recovery, now_ns);
	eustall_silence_update(&recovery->silence, channel);
	if (eustall_channel_is_readable(channel))
		emit_silence(recovery, now_ns);
	if (channel->enabled)
		eustall_silence_end(&recovery->silence, channel, now_ns);
	share_silence(channel, (struct eustall_event){ 0 });
	eustall_channel_disable(channel);
	close_window(recovery, now_ns);
}

void eustall_recovery_end(struct eustall_recovery *recovery, int64_t failed_ns, const char *why,
			  int64_t now_ns)
{
	struct eustall_channel *channel = recovery->channel;
	struct eustall_shared_state *shared = channel->shared;
	eustall_recovery_suspend(recovery, now_ns);
	eustall_stream_close(EUSTALL_TAKE(channel->stream));
	eustall_shared_report(shared,
			      &(struct eustall_event){ EUSTALL_EVENT_STREAM_FAILED, channel->index,
						       failed_ns, failed_ns, 0, why });
	EUSTALL_HOLD(&shared->lock);
	shared->status.live_streams--;
	eustall_shared_wake_caller(shared);
}

void eustall_recovery_give_up(struct eustall_recovery *recovery, int64_t now_ns)
{
	const struct eustall_channel *channel = recovery->channel;
	if (channel->stream && channel->troubled_ns != EUSTALL_NEVER)
		eustall_recovery_end(recovery, channel->troubled_ns, channel->trouble, now_ns);
}

static int64_t arm(struct eustall_recovery *recovery)
{
	struct eustall_channel *channel = recovery->channel;
	struct eustall_error *error = eustall_channel_arm(channel);
	int64_t now_ns = channel->read_by_ns;
	recovery->retry_ns = now_ns + RESTART_RETRY_NS;
	if (error)
		eustall_channel_note_trouble(channel, error, now_ns);
	return now_ns;
}

int64_t eustall_recovery_resume(struct eustall_recovery *recovery, int64_t now_ns)
{
	struct eustall_channel *channel = recovery->channel;
	if (!channel->stream)
		return now_ns;
	channel->drained_ns = now_ns;
	now_ns = arm(recovery);
	if (channel->needs_restart) {
		recovery->reason = EUSTALL_RESTART_RESUME_FAILED;
		open_window(recovery, channel->drained_ns, now_ns);
	}
	return now_ns;
}

static struct eustall_incidents take_incidents(struct eustall_channel *channel)
{
	EUSTALL_HOLD(&channel->shared->lock);
	struct eustall_incidents incidents = channel->incidents;
	channel->incidents = (struct eustall_incidents){ 0 };
	channel->has_incidents = false;
	return incidents;
}

static int64_t handle_incidents(struct eustall_recovery *recovery, int64_t now_ns)
{
	struct eustall_channel *channel = recovery->channel;
	struct eustall_incidents seen = take_incidents(channel);
	int64_t start_ns = eustall_worker_saw_until_ns(seen.since_ns);
	report_each(channel, seen.hangs,
		    &(struct eustall_event){ EUSTALL_EVENT_HANG, channel->index, seen.since_ns,
					     now_ns });
	now_ns = eustall_channel_drain(channel, now_ns);
	note_found_resets(recovery, now_ns);

	uint64_t engine_resets =
		eustall_take_growth(&channel->engine_reset_count, seen.engine_reset_count);
	bool counted = engine_resets || seen.full_resets;
	bool handled =
		recovery->is_open || (recovery->last_reset_end_ns &&
				      recovery->last_reset_end_ns > start_ns - SAME_INCIDENT_NS);
	if (counted || (seen.hangs && !handled)) {
		recovery->resets[EUSTALL_RESET_ENGINE] += engine_resets;
		recovery->resets[EUSTALL_RESET_FULL] += seen.full_resets;
		/* The driver ends a hang with a reset. */
		recovery->resets[EUSTALL_RESET_UNSPECIFIED] += !counted;
		/* Unless it fell into a pause, it also took what was unread. */
		int64_t lost_ns = start_ns <= channel->drained_ns
					  ? eustall_channel_reset_from_ns(channel)
					  : start_ns;
		open_window(recovery, EUSTALL_MIN(start_ns, lost_ns), now_ns);
	}
	if (seen.lost) {
		{
			EUSTALL_HOLD(&channel->shared->lock);
			channel->shared->status.lost_streams++;
		}
		eustall_recovery_end(recovery, EUSTALL_MIN(start_ns, channel->troubled_ns),
				     seen.lost, now_ns);
	} else if (!channel->enabled) {
		close_window(recovery, now_ns);
	}
	return now_ns;
}

static void check_silence(struct eustall_recovery *recovery, int64_t now_ns)
{
	struct eustall_channel *channel = recovery->channel;
	eustall_silence_update(&recovery->silence, channel);
	share_silence(channel, eustall_silence_so_far(&recovery->silence, channel, now_ns));
	enum eustall_restart_reason reason = eustall_silence_judge(&recovery->silence, channel);
	if (reason == EUSTALL_RESTART_NONE)
		return;
	/* Work is known only for the whole GPU, so any of its tiles may be the dead one. */
	bool is_of_gpu = reason == EUSTALL_RESTART_BUSY || reason == EUSTALL_RESTART_LAUNCHED;
	struct eustall_recovery *first = recovery - (channel - channel->siblings);
	for (struct eustall_recovery *tile = first; tile < first + channel->sibling_count; tile++) {
		if (!(is_of_gpu || tile == recovery) || !eustall_channel_is_readable(tile->channel))
			continue;
		tile->reason = reason;
		open_window(tile, eustall_channel_unproven_from_ns(tile->channel), now_ns);
	}
}

int64_t eustall_recovery_tend(struct eustall_recovery *recovery, int64_t now_ns)
{
	struct eustall_channel *channel = recovery->channel;
	eustall_channel_send_losses(channel, now_ns);
	note_found_resets(recovery, now_ns);
	/* A read has worked since the restart. */
	if (!channel->needs_restart && channel->drained_ns > channel->armed_ns)
		close_window(recovery, channel->armed_ns);
	if (channel->stream && channel->has_incidents)
		now_ns = handle_incidents(recovery, now_ns);
	if (!channel->stream || !channel->enabled)
		return now_ns;
	if (!channel->needs_restart)
		check_silence(recovery, now_ns);

	if (channel->troubled_ns <= now_ns - GIVE_UP_NS)
		eustall_recovery_give_up(recovery, now_ns);
	else if (channel->needs_restart && now_ns >= recovery->retry_ns)
		now_ns = arm(recovery);
	return now_ns;
}

int64_t eustall_recovery_horizon_ns(const struct eustall_recovery *recovery)
{
	int64_t horizon_ns = eustall_channel_horizon_ns(recovery->channel);
	return recovery->is_open ? EUSTALL_MIN(horizon_ns, recovery->start_ns) : horizon_ns;
}
