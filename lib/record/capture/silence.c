#include "capture/silence.h"

/* How far the counters can lag behind the records of the same work, and run ahead of them. */
#define COUNTER_LAG_NS (100 * EUSTALL_MS)
#define COUNTER_LEAD_NS (400 * EUSTALL_MS)
#define MAX_DOUBLINGS 6
/* Less can be the runtime's own housekeeping, which need not run on the execution units. */
#define MIN_BUSY_NS (20 * EUSTALL_MS)
/* A stream that goes on by itself proves its last reads real, so it gets the time to. */
#define ODD_READS_PATIENCE_NS (500 * EUSTALL_MS)

static struct eustall_gpu_work latest_work(const struct eustall_channel *channel)
{
	EUSTALL_HOLD(&channel->shared->lock);
	return channel->work;
}

/* Neither counters nor launches tell tiles apart, so records of any tile explain them. */
static int64_t last_gpu_data_ns(const struct eustall_channel *channel)
{
	int64_t last_ns = 0;
	for (size_t i = 0; i < channel->sibling_count; i++)
		last_ns = EUSTALL_MAX(last_ns, channel->siblings[i].last_data_ns);
	return last_ns;
}

static bool all_tiles_are_read(const struct eustall_channel *channel)
{
	size_t count = 0;
	for (size_t i = 0; i < channel->sibling_count; i++)
		count += channel->siblings[i].stream != NULL;
	return count == channel->target.device->gts.count;
}

void eustall_silence_update(struct eustall_silence *silence, const struct eustall_channel *channel)
{
	if (channel->last_data_ns > channel->armed_ns)
		silence->vain_restarts = 0;
	int64_t data_ns = last_gpu_data_ns(channel);
	int64_t from_ns = EUSTALL_MAX(channel->armed_ns, data_ns ? data_ns + COUNTER_LAG_NS : 0);
	if (from_ns != silence->from_ns)
		silence->busy_ns = silence->noticed_ns = silence->launched_ns = 0;
	silence->from_ns = from_ns;
	/* Or the work could be that of a tile whose records are not seen. */
	if (!all_tiles_are_read(channel)) {
		silence->work = (struct eustall_gpu_work){ 0 };
		return;
	}

	struct eustall_gpu_work work = latest_work(channel);
	/* Counters that stood still while records came vouch for nothing. */
	if (data_ns && !work.counters_have_worked)
		work.run_seen_ns = 0;
	if (work.until_ns > silence->work.until_ns && work.since_ns >= from_ns)
		silence->busy_ns += work.busy_ns;
	silence->work = work;
	if (!silence->noticed_ns && silence->busy_ns >= MIN_BUSY_NS)
		silence->noticed_ns = work.until_ns;

	/* A short kernel can end without a sample, so launches count only for want of counters. */
	int64_t launched_ns = channel->shared->launched_ns[channel->index];
	if (!silence->launched_ns && launched_ns > EUSTALL_MAX(channel->armed_ns, data_ns))
		silence->launched_ns = launched_ns;
	if (silence->launched_ns <= work.run_seen_ns)
		silence->launched_ns = 0;
}

static bool gpu_was_silent_at(const struct eustall_channel *channel, int64_t time_ns)
{
	for (size_t i = 0; i < channel->sibling_count; i++)
		if (channel->siblings[i].drained_ns < time_ns)
			return false;
	return true;
}

enum eustall_restart_reason eustall_silence_judge(const struct eustall_silence *silence,
						  const struct eustall_channel *channel)
{
	int64_t silent_ns = channel->drained_ns - channel->last_data_ns;
	if (channel->unwritten.held_count)
		return silent_ns >= EUSTALL_REPLAY_SPAN_NS ? EUSTALL_RESTART_UNWRITTEN
							   : EUSTALL_RESTART_NONE;
	if (!channel->hides_resets)
		return EUSTALL_RESTART_NONE;

	int64_t patience_ns = COUNTER_LEAD_NS << EUSTALL_MIN(silence->vain_restarts, MAX_DOUBLINGS);
	if (silence->noticed_ns && gpu_was_silent_at(channel, silence->noticed_ns + patience_ns))
		return EUSTALL_RESTART_BUSY;
	if (silence->launched_ns && gpu_was_silent_at(channel, silence->launched_ns + patience_ns))
		return EUSTALL_RESTART_LAUNCHED;

	/* Real bursts can be large too, so that is a reason only where no counters could tell. */
	bool was_large = channel->replays && channel->last_large_ns &&
			 channel->last_large_ns > channel->last_data_ns - EUSTALL_REPLAY_SPAN_NS;
	bool is_odd = channel->last_aligned_ns == channel->last_data_ns ||
		      (was_large && !(silence->work.counters_work && channel->sibling_count == 1));
	return channel->last_data_ns > channel->armed_ns && is_odd &&
			       silent_ns >= ODD_READS_PATIENCE_NS
		       ? EUSTALL_RESTART_ODD_READS
		       : EUSTALL_RESTART_NONE;
}

struct eustall_event eustall_silence_so_far(const struct eustall_silence *silence,
					    const struct eustall_channel *channel, int64_t now_ns)
{
	if (!channel->hides_resets)
		return (struct eustall_event){ 0 };
	/* The counters vouch for an idle GPU, but not for one tile while another works. */
	bool is_watched = channel->shared->options.command_count
				  ? silence->work.run_seen_ns
				  : silence->work.counters_have_worked;
	int64_t start_ns = eustall_channel_unproven_from_ns(channel);
	if (is_watched && !silence->launched_ns && !silence->busy_ns)
		now_ns = EUSTALL_MAX(last_gpu_data_ns(channel), start_ns);
	return (struct eustall_event){ EUSTALL_EVENT_SILENCE, channel->index, start_ns, now_ns };
}

void eustall_silence_end(struct eustall_silence *silence, const struct eustall_channel *channel,
			 int64_t now_ns)
{
	silence->vain_restarts += silence->noticed_ns || silence->launched_ns;
	if (silence->noticed_ns) {
		struct eustall_shared_state *shared = channel->shared;
		eustall_shared_emit(
			shared, &(struct eustall_event){ EUSTALL_EVENT_BUSY, channel->index,
							 eustall_channel_unproven_from_ns(channel),
							 now_ns, (uint64_t)silence->busy_ns });
		EUSTALL_HOLD(&shared->lock);
		shared->status.busy_without_records = true;
	}
	silence->busy_ns = silence->noticed_ns = silence->launched_ns = 0;
}
