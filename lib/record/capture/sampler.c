#include "capture/sampler.h"

#define MAX_SLEEP_NS (100 * EUSTALL_MS)
/* Records reach the driver's sight a period after they were written, later on a busy machine. */
#define TAIL_NS (2 * EUSTALL_DRIVER_PERIOD_NS + 15 * EUSTALL_MS)

#define EUSTALL_FOR_EACH_CHANNEL(channel, sampler)                     \
	for (struct eustall_channel * (channel) = (sampler)->channels; \
	     (channel) < (sampler)->channels + (sampler)->channel_count; (channel)++)

/* One stream's failure only costs that stream. `*first` keeps the first error, for the last. */
static struct eustall_error *drop_channel(struct eustall_sampler *sampler,
					  const struct eustall_channel *channel,
					  struct eustall_error *error, struct eustall_error **first)
{
	if (eustall_error_is_nomem(error))
		return error;
	eustall_recovery_end(&sampler->recoveries[channel->index], 0, error->message, 0);
	if (*first)
		eustall_error_destroy(error);
	else
		*first = error;
	return channel->shared->status.live_streams ? NULL : EUSTALL_TAKE(*first);
}

static void find_siblings(struct eustall_channel *channel)
{
	const struct eustall_capture_options *options = &channel->shared->options;
	channel->siblings = channel;
	for (size_t i = 0; i < options->target_count; i++)
		if (options->targets[i].device == channel->target.device &&
		    !channel->sibling_count++)
			channel->siblings -= channel->index - i;
}

static struct eustall_error *open_channels(struct eustall_sampler *sampler)
{
	struct eustall_error *first EUSTALL_AUTO(eustall_error_destroy) = NULL;
	size_t read_bytes = EUSTALL_RECORD_BYTES;
	sampler->shared->status.live_streams = (uint32_t)sampler->channel_count;
	EUSTALL_FOR_EACH_CHANNEL(channel, sampler) {
		struct eustall_error *error = eustall_channel_open(
			channel, sampler->shared, (uint32_t)(channel - sampler->channels));
		sampler->recoveries[channel->index].channel = channel;
		find_siblings(channel);
		if (error)
			EUSTALL_TRY(drop_channel(sampler, channel, error, &first));
		else
			read_bytes = EUSTALL_MAX(read_bytes,
						 eustall_stream_buffer_bytes(channel->stream));
	}
	sampler->spill = malloc(read_bytes);
	if (!sampler->spill)
		return eustall_error_nomem();
	EUSTALL_FOR_EACH_CHANNEL(channel, sampler)
		channel->spill = sampler->spill;
	return eustall_queue_prepare(&sampler->shared->queue, read_bytes);
}

struct eustall_error *eustall_sampler_init(struct eustall_sampler *sampler,
					   struct eustall_shared_state *shared)
{
	size_t count = shared->options.target_count;
	sampler->shared = shared;
	if (!count || count > EUSTALL_MAX_STREAMS)
		return eustall_error_new("a trace holds 1 to %d streams, not %zu; choose with -d",
					 EUSTALL_MAX_STREAMS, count);
	sampler->channels = calloc(count, sizeof(*sampler->channels));
	sampler->polls = calloc(count + 1, sizeof(*sampler->polls));
	sampler->recoveries = calloc(count, sizeof(*sampler->recoveries));
	if (!sampler->channels || !sampler->polls || !sampler->recoveries)
		return eustall_error_nomem();
	sampler->channel_count = count;
	return open_channels(sampler);
}

void eustall_sampler_deinit(struct eustall_sampler *sampler)
{
	for (size_t i = 0; i < sampler->channel_count; i++)
		eustall_channel_deinit(&sampler->channels[i]);
	free(sampler->channels);
	free(sampler->recoveries);
	free(sampler->polls);
	free(sampler->spill);
}

/* The writing thread pairs the two ends, and divides a pause between pieces. */
static void mark_pause(struct eustall_sampler *sampler, int64_t start_ns, int64_t end_ns)
{
	eustall_shared_emit_awaited(sampler->shared, &(struct eustall_event){ EUSTALL_EVENT_PAUSE,
									      EUSTALL_ALL_STREAMS,
									      start_ns, end_ns });
}

static void enter(struct eustall_sampler *sampler, enum eustall_sampling state)
{
	struct eustall_shared_state *shared = sampler->shared;
	sampler->state = state;
	EUSTALL_HOLD(&shared->lock);
	if (state != EUSTALL_SAMPLING_STOPPED)
		shared->status.paused = state == EUSTALL_SAMPLING_PAUSED;
	eustall_lock_announce(&shared->lock);
}

struct eustall_error *eustall_sampler_begin(struct eustall_sampler *sampler)
{
	if (sampler->shared->options.start_paused) {
		mark_pause(sampler, 0, EUSTALL_STILL_OPEN);
		enter(sampler, EUSTALL_SAMPLING_PAUSED);
		return NULL;
	}
	struct eustall_error *first EUSTALL_AUTO(eustall_error_destroy) = NULL;
	EUSTALL_FOR_EACH_CHANNEL(channel, sampler) {
		struct eustall_error *error = channel->stream ? eustall_channel_arm(channel) : NULL;
		if (error)
			EUSTALL_TRY(drop_channel(sampler, channel, error, &first));
	}
	return NULL;
}

int64_t eustall_sampler_plan(struct eustall_sampler *sampler, int64_t now_ns,
			     enum eustall_sampling wanted)
{
	int64_t deadline_ns =
		sampler->next_state_ns ?: now_ns + (wanted == sampler->state ? MAX_SLEEP_NS : 0);
	EUSTALL_FOR_EACH_CHANNEL(channel, sampler) {
		struct pollfd *entry = &sampler->polls[channel->index];
		*entry = (struct pollfd){ .fd = -1, .events = POLLIN };
		if (eustall_channel_is_readable(channel)) {
			deadline_ns = EUSTALL_MIN(deadline_ns, channel->read_by_ns);
			if (now_ns >= channel->poll_from_ns)
				entry->fd = eustall_stream_fd(channel->stream);
			else
				deadline_ns = EUSTALL_MIN(deadline_ns, channel->poll_from_ns);
		} else if (channel->stream && channel->enabled) {
			deadline_ns = EUSTALL_MIN(deadline_ns,
						  sampler->recoveries[channel->index].retry_ns);
		}
	}
	return EUSTALL_MAX(deadline_ns, now_ns);
}

static int64_t serve_channels(struct eustall_sampler *sampler, int64_t start_ns)
{
	int64_t now_ns = start_ns, horizon_ns = start_ns;
	bool restarted = false;
	EUSTALL_FOR_EACH_CHANNEL(channel, sampler) {
		struct eustall_recovery *recovery = &sampler->recoveries[channel->index];
		if (sampler->polls[channel->index].revents || start_ns >= channel->read_by_ns)
			now_ns = eustall_channel_drain(channel, now_ns);
		/* A restart can be slow, so the other streams are read between any two. */
		if (!restarted)
			now_ns = eustall_recovery_tend(recovery, now_ns);
		restarted |= channel->armed_ns > start_ns;
		horizon_ns = EUSTALL_MIN(horizon_ns, eustall_recovery_horizon_ns(recovery));
	}
	/* After a failure something may be missing, so the trace must claim no more. */
	if (!eustall_shared_has_failed(sampler->shared))
		eustall_queue_advance(&sampler->shared->queue, horizon_ns);
	return now_ns;
}

static void end_sampling(struct eustall_sampler *sampler, int64_t now_ns)
{
	EUSTALL_FOR_EACH_CHANNEL(channel, sampler)
		now_ns = eustall_channel_drain(channel, now_ns);
	for (size_t i = 0; i < sampler->channel_count; i++)
		eustall_recovery_suspend(&sampler->recoveries[i], now_ns);
	enter(sampler, sampler->next_state);
	sampler->next_state_ns = sampler->next_state = 0;
}

/* A pause lasts from its request until every stream samples again, so it holds all that is missed.
 */
void eustall_sampler_step(struct eustall_sampler *sampler, int64_t now_ns,
			  enum eustall_sampling wanted)
{
	now_ns = serve_channels(sampler, now_ns);
	if (sampler->next_state_ns) {
		if (now_ns >= sampler->next_state_ns)
			end_sampling(sampler, now_ns);
	} else if (sampler->state == EUSTALL_SAMPLING_ON && wanted != EUSTALL_SAMPLING_ON) {
		if (wanted == EUSTALL_SAMPLING_PAUSED)
			mark_pause(sampler, now_ns, EUSTALL_STILL_OPEN);
		/* DISABLE discards what is unread, so the tail is fetched first. */
		sampler->next_state = wanted;
		sampler->next_state_ns = now_ns + TAIL_NS;
	} else if (wanted != sampler->state) {
		for (size_t i = 0; wanted == EUSTALL_SAMPLING_ON && i < sampler->channel_count; i++)
			now_ns = eustall_recovery_resume(&sampler->recoveries[i], now_ns);
		if (wanted == EUSTALL_SAMPLING_ON)
			mark_pause(sampler, now_ns, now_ns);
		enter(sampler, wanted);
	}
}

void eustall_sampler_finish(struct eustall_sampler *sampler, int64_t end_ns)
{
	EUSTALL_FOR_EACH_CHANNEL(channel, sampler) {
		eustall_recovery_tend(&sampler->recoveries[channel->index], end_ns);
		eustall_recovery_give_up(&sampler->recoveries[channel->index], end_ns);
		/* The GT is free for another profiler, however long the rest takes to write. */
		eustall_stream_close(EUSTALL_TAKE(channel->stream));
	}
	eustall_queue_close(&sampler->shared->queue);
}
