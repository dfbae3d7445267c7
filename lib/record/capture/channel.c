#include "capture/channel.h"

#include <stdio.h>

#define IDLE_READ_NS (25 * EUSTALL_MS)
#define MAX_WORKER_DELAY_NS (5 * EUSTALL_SECOND)
#define LOSS_EVENT_SPACING_NS (100 * EUSTALL_MS)
#define FAILED_READ_REST_NS (20 * EUSTALL_MS)
#define MAX_READS_PER_PASS 8
/* Few enough to stay in the cache between the two looks at them, and not to overflow a sum. */
#define SLICE_RECORDS 16

struct eustall_error *eustall_channel_open(struct eustall_channel *channel,
					   struct eustall_shared_state *shared, uint32_t index)
{
	const struct eustall_capture_options *options = &shared->options;
	const struct eustall_capture_target *target = &options->targets[index];
	channel->shared = shared;
	channel->index = index;
	channel->target = *target;
	channel->gt = &target->device->gts.items[target->gt_index];
	channel->overflow.event = (struct eustall_event){ EUSTALL_EVENT_OVERFLOW, index, -1, -1 };
	channel->backlog.event = (struct eustall_event){ EUSTALL_EVENT_BACKLOG, index, -1, -1 };
	channel->troubled_ns = EUSTALL_NEVER;
	channel->hides_resets = channel->gt->flags & EUSTALL_GT_HIDES_RESETS;
	channel->replays = channel->unwritten.is_on = channel->gt->flags & EUSTALL_GT_REPLAYS;

	EUSTALL_TRY(eustall_stream_open(target->device, target->gt_index, options->rate_cycles,
					&channel->stream));
	channel->period_ns = eustall_stream_period_ns(channel->stream);
	channel->interval_ns = EUSTALL_MAX(options->interval_ns, channel->period_ns);
	return NULL;
}

void eustall_channel_deinit(struct eustall_channel *channel)
{
	eustall_stream_close(EUSTALL_TAKE(channel->stream));
}

void eustall_channel_armed(struct eustall_channel *channel)
{
	int64_t now_ns = eustall_shared_clock_ns(channel->shared);
	channel->enabled = channel->idle = true;
	channel->armed_ns = channel->drained_ns = now_ns;
	channel->poll_from_ns = channel->read_by_ns = now_ns;
}

bool eustall_channel_is_readable(const struct eustall_channel *channel)
{
	return channel->stream && channel->enabled && !channel->needs_restart;
}

void eustall_channel_note_trouble(struct eustall_channel *channel, struct eustall_error *error)
{
	if (channel->troubled_ns == EUSTALL_NEVER)
		channel->troubled_ns = eustall_shared_clock_ns(channel->shared);
	snprintf(channel->trouble, sizeof(channel->trouble), "%s", error->message);
	eustall_error_destroy(error);
}

int64_t eustall_channel_unproven_from_ns(const struct eustall_channel *channel)
{
	return EUSTALL_MAX(eustall_worker_saw_until_ns(channel->last_data_ns), channel->armed_ns);
}

/*
 * A late worker looks like an idle GPU, until it shows a whole ring at once. The ring has then
 * been filling, and perhaps dropping, since the last records.
 */
static int64_t overflow_start_ns(const struct eustall_channel *channel, int64_t unproven_from_ns,
				 int64_t drained_ns, size_t record_count)
{
	if (record_count * EUSTALL_RECORD_BYTES < channel->gt->ring_bytes)
		return eustall_worker_saw_until_ns(drained_ns);
	return EUSTALL_MAX(unproven_from_ns, drained_ns - MAX_WORKER_DELAY_NS);
}

static void send_loss(struct eustall_channel *channel, struct eustall_loss *loss)
{
	if (!loss->pending)
		return;
	struct eustall_shared_state *shared = channel->shared;
	if (loss->continues) {
		eustall_shared_emit(shared, &loss->event);
	} else {
		{
			EUSTALL_HOLD(&shared->lock);
			shared->status.drops++;
		}
		eustall_shared_report(shared, &loss->event);
	}
	loss->pending = false;
	loss->due_ns = loss->event.end_ns + LOSS_EVENT_SPACING_NS;
}

static void add_loss(struct eustall_channel *channel, struct eustall_loss *loss, int64_t start_ns,
		     int64_t end_ns, uint64_t size_bytes)
{
	bool touches = start_ns <= loss->event.end_ns;
	if (!touches)
		send_loss(channel, loss);
	if (!loss->pending) {
		loss->pending = true;
		loss->continues = touches;
		loss->event.start_ns = start_ns;
		loss->event.value = 0;
	}
	loss->event.start_ns = EUSTALL_MIN(loss->event.start_ns, start_ns);
	loss->event.end_ns = end_ns;
	loss->event.value += size_bytes;
}

/* The sum of the counts of at most SLICE_RECORDS records, added in four 16-bit lanes. */
static uint64_t count_samples(const struct eustall_layout_info *layout, const uint8_t *records,
			      size_t count)
{
	const uint64_t even_bytes = UINT64_C(0x00ff00ff00ff00ff);
	unsigned shift = layout->ip_bits;
	uint64_t tenth_mask = layout->field_count > 9 ? 0xff : 0;
	uint64_t lanes = 0;
	for (size_t i = 0; i < count; i++, records += EUSTALL_RECORD_BYTES) {
		uint64_t middle = eustall_load_le(records + 8, 8);
		uint64_t first = eustall_load_le(records, 8) >> shift | middle << (64 - shift);
		uint64_t rest = middle >> shift | eustall_load_le(records + 16, 8) << (64 - shift);
		lanes += (first & even_bytes) + (first >> 8 & even_bytes) + (rest & 0xff) +
			 (rest >> 8 & tenth_mask);
	}
	return lanes * UINT64_C(0x0001000100010001) >> 48;
}

static void keep_read(struct eustall_channel *channel, const struct eustall_read *read)
{
	struct eustall_shared_state *shared = channel->shared;
	struct eustall_entry *entry = eustall_queue_new_read(&shared->queue, channel->index, read);
	if (!entry) {
		eustall_shared_fail(shared, eustall_error_nomem());
		return;
	}
	bool looks_unwritten = false;
	for (size_t done = 0; done < read->record_count; done += SLICE_RECORDS) {
		const uint8_t *slice = entry->records + done * EUSTALL_RECORD_BYTES;
		size_t count = EUSTALL_MIN(read->record_count - done, (size_t)SLICE_RECORDS);
		entry->samples +=
			count_samples(&eustall_layouts[channel->gt->layout], slice, count);
		looks_unwritten |=
			channel->unwritten.is_on && eustall_looks_unwritten(slice, count);
	}
	eustall_unwritten_submit(&channel->unwritten, shared, entry, looks_unwritten);
}

static void note_records(struct eustall_channel *channel, struct eustall_read *read)
{
	uint64_t two_laps = 2 * (uint64_t)channel->gt->ring_bytes / EUSTALL_RECORD_BYTES;
	channel->records_since_open += read->record_count;
	channel->records_since_restart += read->record_count;
	read->aligned = channel->replays && (channel->records_since_open % two_laps == 0 ||
					     channel->records_since_restart % two_laps == 0);
	if (read->aligned)
		channel->last_aligned_ns = read->time_ns;
	if (channel->replays &&
	    eustall_read_exceeds_clock(channel->gt, channel->shared->options.rate_cycles,
				       read->record_count, channel->last_data_ns, read->since_ns,
				       read->time_ns))
		channel->last_excess_ns = read->time_ns;
	channel->last_data_ns = read->time_ns;
}

static void note_outcome(struct eustall_channel *channel,
			 const struct eustall_stream_result *result)
{
	if (result->outcome != EUSTALL_STREAM_RESET && result->outcome != EUSTALL_STREAM_FAILED) {
		channel->troubled_ns = EUSTALL_NEVER;
		return;
	}
	eustall_channel_note_trouble(channel,
				     eustall_error_os(result->os_code, "cannot read the stream"));
	if (result->outcome == EUSTALL_STREAM_FAILED)
		return;
	channel->was_reset = channel->needs_restart = true;
	/* A driver that reports one reset reports them all, whatever its version says. */
	channel->hides_resets = channel->replays = channel->unwritten.is_on = false;
}

static struct eustall_stream_result read_once(struct eustall_channel *channel)
{
	struct eustall_shared_state *shared = channel->shared;
	uint8_t *room = eustall_queue_room(&shared->queue);
	int64_t before_ns = eustall_shared_clock_ns(shared);
	struct eustall_stream_result result =
		eustall_stream_read(channel->stream, room ? room : channel->spill,
				    eustall_stream_buffer_bytes(channel->stream));
	struct eustall_read read = { channel->drained_ns, eustall_shared_clock_ns(shared),
				     (uint32_t)result.record_count, (uint16_t)result.os_code };

	if (!room && read.record_count)
		add_loss(channel, &channel->backlog, eustall_worker_saw_until_ns(read.since_ns),
			 read.time_ns, (uint64_t)read.record_count * EUSTALL_RECORD_BYTES);
	if (read.record_count)
		note_records(channel, &read);
	if (room && result.outcome != EUSTALL_STREAM_EMPTY)
		keep_read(channel, &read);
	note_outcome(channel, &result);
	/* The buffer takes every ring whole, so any read with records leaves them empty. */
	if (read.record_count || result.outcome == EUSTALL_STREAM_EMPTY)
		channel->drained_ns = before_ns;
	return result;
}

struct pass {
	int64_t start_ns;
	int64_t since_ns;
	uint64_t record_count;
	bool overflowed;
	enum eustall_stream_outcome last_outcome;
};

static void set_interval(struct eustall_channel *channel, int64_t interval_ns, const char *why)
{
	int64_t now_ns = eustall_shared_clock_ns(channel->shared);
	channel->interval_ns = EUSTALL_MAX(interval_ns, channel->period_ns);
	eustall_shared_report(channel->shared,
			      &(struct eustall_event){ EUSTALL_EVENT_INTERVAL, channel->index,
						       now_ns, now_ns,
						       (uint64_t)channel->interval_ns, why });
}

static void adapt_interval(struct eustall_channel *channel, const struct pass *pass)
{
	if (pass->overflowed) {
		set_interval(channel, 0, "records were dropped");
		return;
	}
	/* An idle stream is polled, so its first records are at most one period old. */
	int64_t span_ns = channel->idle ? 0 : pass->start_ns - pass->since_ns;
	span_ns = EUSTALL_MAX(span_ns, channel->period_ns);
	/* All of the records may have come from one Xe-core. */
	double fill = (double)(pass->record_count * EUSTALL_RECORD_BYTES) / channel->gt->ring_bytes;
	if (fill * (double)channel->interval_ns > 0.5 * (double)span_ns)
		set_interval(channel, (int64_t)(0.25 * (double)span_ns / fill),
			     "a ring was filling up");
}

static void schedule(struct eustall_channel *channel, const struct pass *pass, int64_t now_ns)
{
	bool adapt = channel->shared->options.adapt;
	if (adapt && channel->interval_ns > channel->period_ns)
		adapt_interval(channel, pass);
	int64_t gap_ns = !adapt		 ? channel->interval_ns
			 : channel->idle ? 2 * channel->period_ns
					 : 2 * channel->gap_ns;
	channel->gap_ns = EUSTALL_MIN(gap_ns, channel->interval_ns);
	channel->idle = !pass->record_count;

	bool eager = channel->interval_ns == channel->period_ns || channel->unwritten.held_count;
	/* Idle streams are read on a common beat, so that they share a wake-up. */
	int64_t beat_ns = eager ? IDLE_READ_NS : EUSTALL_MAX(channel->interval_ns, IDLE_READ_NS);
	channel->read_by_ns = (now_ns / beat_ns + 1) * beat_ns;
	/* This allows two passes in quick succession, but no spinning on a POLLIN that stays set.
	 */
	channel->poll_from_ns = channel->last_pass_ns + channel->period_ns / 2;
	channel->last_pass_ns = pass->start_ns;

	if (pass->last_outcome == EUSTALL_STREAM_FAILED)
		channel->poll_from_ns = channel->read_by_ns = now_ns + FAILED_READ_REST_NS;
	else if (!eager && !channel->idle)
		channel->poll_from_ns = channel->read_by_ns = now_ns + channel->gap_ns;
	else if (pass->last_outcome != EUSTALL_STREAM_EMPTY)
		channel->poll_from_ns = channel->read_by_ns = now_ns + channel->period_ns;
}

void eustall_channel_drain(struct eustall_channel *channel)
{
	if (!eustall_channel_is_readable(channel))
		return;
	struct pass pass = { eustall_shared_clock_ns(channel->shared), channel->drained_ns };
	uint64_t max_records =
		2 * eustall_stream_buffer_bytes(channel->stream) / EUSTALL_RECORD_BYTES;
	bool unrelieved = false;
	for (int i = 0; i < MAX_READS_PER_PASS && pass.record_count <= max_records; i++) {
		int64_t unproven_from_ns = eustall_channel_unproven_from_ns(channel);
		int64_t drained_ns = channel->drained_ns;
		struct eustall_stream_result result = read_once(channel);
		bool overflowed = result.outcome == EUSTALL_STREAM_OVERFLOW;
		/* A full ring goes on dropping until the read after the one that reported it. */
		if (overflowed || unrelieved)
			add_loss(channel, &channel->overflow,
				 overflow_start_ns(channel, unproven_from_ns, drained_ns,
						   result.record_count),
				 eustall_shared_clock_ns(channel->shared), 0);
		unrelieved = overflowed && !result.record_count;
		pass.overflowed |= overflowed;
		pass.record_count += result.record_count;
		pass.last_outcome = result.outcome;
		if (!overflowed && result.outcome != EUSTALL_STREAM_DATA)
			break;
	}
	schedule(channel, &pass, eustall_shared_clock_ns(channel->shared));
}

void eustall_channel_send_losses(struct eustall_channel *channel)
{
	int64_t now_ns = eustall_shared_clock_ns(channel->shared);
	if (now_ns >= channel->overflow.due_ns)
		send_loss(channel, &channel->overflow);
	if (now_ns >= channel->backlog.due_ns)
		send_loss(channel, &channel->backlog);
}

void eustall_channel_disable(struct eustall_channel *channel)
{
	eustall_unwritten_withhold(&channel->unwritten, channel->shared);
	send_loss(channel, &channel->overflow);
	send_loss(channel, &channel->backlog);
	if (eustall_channel_is_readable(channel)) {
		struct eustall_error *error = eustall_stream_disable(channel->stream);
		/* Its state is then unknown, which a restart mends should sampling resume. */
		channel->needs_restart = error != NULL;
		eustall_error_destroy(error);
	}
	channel->enabled = false;
}

int64_t eustall_channel_horizon_ns(const struct eustall_channel *channel)
{
	if (!channel->stream || !channel->enabled)
		return EUSTALL_NEVER;
	int64_t horizon_ns = channel->drained_ns;
	if (channel->unwritten.held_count)
		horizon_ns = EUSTALL_MIN(horizon_ns, channel->unwritten.held[0]->read.since_ns);
	if (channel->overflow.pending)
		horizon_ns = EUSTALL_MIN(horizon_ns, channel->overflow.event.start_ns);
	if (channel->backlog.pending)
		horizon_ns = EUSTALL_MIN(horizon_ns, channel->backlog.event.start_ns);
	return horizon_ns;
}
