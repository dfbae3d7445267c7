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

/* The counters do not tell tiles apart, so records of any tile explain their growth. */
static int64_t unexplained_from_ns(const struct eustall_channel *channel)
{
	int64_t from_ns = channel->armed_ns;
	for (size_t i = 0; i < channel->sibling_count; i++)
		if (channel->siblings[i].last_data_ns)
			from_ns = EUSTALL_MAX(from_ns,
					      channel->siblings[i].last_data_ns + COUNTER_LAG_NS);
	return from_ns;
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
	int64_t from_ns = unexplained_from_ns(channel);
	if (from_ns != silence->from_ns)
		silence->busy_ns = silence->noticed_ns = 0;
	silence->from_ns = from_ns;

	struct eustall_gpu_work work = latest_work(channel);
	silence->counters_work = work.counters_work && all_tiles_are_read(channel);
	if (work.until_ns > silence->taken_ns && work.since_ns >= from_ns &&
	    all_tiles_are_read(channel))
		silence->busy_ns += work.busy_ns;
	silence->taken_ns = work.until_ns;
	if (!silence->noticed_ns && silence->busy_ns >= MIN_BUSY_NS)
		silence->noticed_ns = work.until_ns;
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

	/* Real bursts can be too large, so that is a reason only where no counters could tell. */
	bool is_odd = channel->last_aligned_ns == channel->last_data_ns ||
		      (channel->last_excess_ns > channel->last_data_ns - EUSTALL_REPLAY_SPAN_NS &&
		       channel->last_excess_ns &&
		       !(silence->counters_work && channel->sibling_count == 1));
	return channel->last_data_ns > channel->armed_ns && is_odd &&
			       silent_ns >= ODD_READS_PATIENCE_NS
		       ? EUSTALL_RESTART_ODD_READS
		       : EUSTALL_RESTART_NONE;
}

void eustall_silence_end(struct eustall_silence *silence, const struct eustall_channel *channel)
{
	if (silence->noticed_ns) {
		struct eustall_shared_state *shared = channel->shared;
		eustall_shared_emit(
			shared, &(struct eustall_event){ EUSTALL_EVENT_BUSY, channel->index,
							 eustall_channel_unproven_from_ns(channel),
							 eustall_shared_time_ns(shared),
							 (uint64_t)silence->busy_ns });
		silence->vain_restarts++;
		EUSTALL_HOLD(&shared->lock);
		shared->status.busy_without_records = true;
	}
	silence->busy_ns = silence->noticed_ns = 0;
}
