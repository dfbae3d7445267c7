#include "capture/channel.h"

#include <stdio.h>

#define IDLE_READ_NS (25 * EUSTALL_MS)
#define MAX_WORKER_DELAY_NS (5 * EUSTALL_SECOND)
#define LOSS_EVENT_SPACING_NS (100 * EUSTALL_MS)
#define FAILED_READ_REST_NS (20 * EUSTALL_MS)
#define MAX_READS_PER_PASS 8
#define LEAST_REPLAY_DIVISOR 8
#define UNUSED_BYTES_NOTICE \
	"A GPU leaves data in the unused bytes of its records. The trace has zeros there; the counts are whole."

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
	channel->engine_reset_count = EUSTALL_UNKNOWN_COUNT;
	channel->interval_ns = EUSTALL_MAX(options->interval_ns, EUSTALL_DRIVER_PERIOD_NS);
	return eustall_stream_open(target->device, target->gt_index, options->rate_cycles,
				   &channel->stream);
}

void eustall_channel_deinit(struct eustall_channel *channel)
{
	eustall_stream_close(EUSTALL_TAKE(channel->stream));
}

static int64_t stream_time_ns(const struct eustall_channel *channel)
{
	return eustall_stream_time_ns(channel->stream) - channel->shared->origin_ns;
}

struct eustall_error *eustall_channel_arm(struct eustall_channel *channel)
{
	struct eustall_error *error = channel->needs_restart
					      ? eustall_stream_restart(channel->stream)
					      : eustall_stream_enable(channel->stream);
	if (channel->needs_restart) {
		channel->records_since_restart = 0;
		/* A replay would have raised it for good. */
		channel->pace = (struct eustall_pace){ 0 };
	}
	channel->needs_restart = error != NULL;
	channel->enabled = channel->idle = true;
	channel->poll_from_ns = channel->read_by_ns = stream_time_ns(channel);
	if (!error)
		channel->armed_ns = channel->drained_ns = channel->read_by_ns;
	return error;
}

bool eustall_channel_is_readable(const struct eustall_channel *channel)
{
	return channel->stream && channel->enabled && !channel->needs_restart;
}

void eustall_channel_note_trouble(struct eustall_channel *channel, struct eustall_error *error,
				  int64_t now_ns)
{
	channel->troubled_ns = EUSTALL_MIN(channel->troubled_ns, now_ns);
	snprintf(channel->trouble, sizeof(channel->trouble), "%s", error->message);
	eustall_error_destroy(error);
}

static int64_t seen_until_ns(const struct eustall_channel *channel, int64_t time_ns)
{
	return EUSTALL_MAX(eustall_worker_saw_until_ns(time_ns), channel->armed_ns);
}

/* The last records can be as old as the read before them, however late they were fetched. */
int64_t eustall_channel_unproven_from_ns(const struct eustall_channel *channel)
{
	return seen_until_ns(channel, channel->last_data_since_ns);
}

/* A late worker looks like an idle GPU, so a silence can hide records, within reason. */
static int64_t within_worker_delay_ns(const struct eustall_channel *channel, int64_t time_ns)
{
	return EUSTALL_MAX(time_ns, channel->drained_ns - MAX_WORKER_DELAY_NS);
}

static int64_t undelivered_from_ns(const struct eustall_channel *channel)
{
	return within_worker_delay_ns(channel, seen_until_ns(channel, channel->last_data_start_ns));
}

int64_t eustall_channel_reset_from_ns(const struct eustall_channel *channel)
{
	return within_worker_delay_ns(channel, eustall_channel_unproven_from_ns(channel));
}

static void send_loss(struct eustall_channel *channel, struct eustall_loss *loss)
{
	if (!loss->pending)
		return;
	struct eustall_shared_state *shared = channel->shared;
	if (loss->continues) {
		eustall_shared_emit(shared, &loss->event);
	} else {
		eustall_shared_count_drop(shared);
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

static void keep_read(struct eustall_channel *channel, const struct eustall_read *read,
		      const struct eustall_inspection *inspection)
{
	struct eustall_shared_state *shared = channel->shared;
	struct eustall_entry *entry = eustall_queue_new_read(&shared->queue, channel->index, read);
	if (!entry) {
		eustall_shared_fail(shared, eustall_error_nomem());
		return;
	}
	entry->samples = inspection->samples;
	eustall_unwritten_submit(&channel->unwritten, shared, entry,
				 channel->unwritten.is_on &&
					 (inspection->is_foreign || inspection->has_blanks));
}

/* Only the recorder has seen the whole stream, so it notes what could be a replay of its past. */
static void note_size(struct eustall_channel *channel, struct eustall_delivery read)
{
	uint64_t all_rings = eustall_stream_buffer_bytes(channel->stream) / EUSTALL_RECORD_BYTES;
	bool goes_on = channel->gt->flags & EUSTALL_GT_REPLAYS_AND_GOES_ON;
	/* On i915 any read is in question and not just the last, so it takes more. */
	bool may_replay = (goes_on ? read.record_count >= all_rings / LEAST_REPLAY_DIVISOR
				   : channel->replays) &&
			  read.record_count / 2 <= channel->records_since_open;
	bool is_fast = may_replay && eustall_pace_is_exceeded(&channel->pace, read);
	/* A slow reader hides that. These have the value 1, and only their contents are judged. */
	bool is_largest = may_replay && goes_on && read.record_count / 2 > channel->largest_read;
	if (is_fast || is_largest)
		eustall_shared_emit(channel->shared,
				    &(struct eustall_event){ EUSTALL_EVENT_LARGE_READ,
							     channel->index, read.since_ns,
							     read.time_ns, !is_fast });
	/* No restart follows a replay that i915 did not count, and it must not hide the next. */
	bool stands_out = is_fast && goes_on && channel->interval_ns == EUSTALL_DRIVER_PERIOD_NS &&
			  channel->last_large_ns != channel->last_data_ns;
	if (is_fast)
		channel->last_large_ns = read.time_ns;
	if (stands_out)
		return;
	eustall_pace_add(&channel->pace, read);
	channel->largest_read = EUSTALL_MAX(channel->largest_read, read.record_count);
}

static void note_records(struct eustall_channel *channel, struct eustall_read *read)
{
	note_size(channel,
		  (struct eustall_delivery){ read->since_ns, read->time_ns, read->record_count });
	uint64_t two_laps = 2 * (uint64_t)channel->gt->ring_bytes / EUSTALL_RECORD_BYTES;
	channel->records_since_open += read->record_count;
	channel->records_since_restart += read->record_count;
	read->aligned = channel->replays && (channel->records_since_open % two_laps == 0 ||
					     channel->records_since_restart % two_laps == 0);
	if (read->aligned)
		channel->last_aligned_ns = read->time_ns;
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
				     eustall_error_os(result->os_code, "cannot read the stream"),
				     stream_time_ns(channel));
	if (result->outcome == EUSTALL_STREAM_FAILED)
		return;
	channel->found_resets[EUSTALL_RESET_UNSPECIFIED] = channel->needs_restart = true;
	/* A driver that reports one reset reports them all, whatever its version says. */
	channel->hides_resets = channel->replays = channel->unwritten.is_on = false;
}

static struct eustall_inspection inspect(struct eustall_channel *channel, uint8_t *records,
					 const struct eustall_read *read)
{
	bool was_known = channel->habits.fills_unused_bytes;
	struct eustall_inspection inspection = eustall_inspect_records(
		&channel->habits, channel->gt->layout, records, read->record_count);
	if (channel->habits.fills_unused_bytes && !was_known)
		eustall_shared_emit(channel->shared,
				    &(struct eustall_event){
					    EUSTALL_EVENT_NOTICE, EUSTALL_ALL_STREAMS,
					    read->time_ns, read->time_ns, 0, UNUSED_BYTES_NOTICE });
	return inspection;
}

/*
 * On i915 the first read after an engine reset can hold the rest of each ring, mixed with new
 * records. The stream then goes on, so nothing that follows could tell.
 */
static bool follows_engine_reset(struct eustall_channel *channel,
				 const struct eustall_stream_result *result, uint8_t *room,
				 const struct eustall_read *read,
				 struct eustall_inspection *inspection)
{
	uint64_t *found = channel->found_resets;
	found[EUSTALL_RESET_ENGINE] =
		eustall_take_growth(&channel->engine_reset_count, result->engine_resets);
	if (found[EUSTALL_RESET_ENGINE])
		return true;
	if (room)
		*inspection = inspect(channel, room, read);
	found[EUSTALL_RESET_INFERRED] =
		inspection->is_foreign && channel->gt->flags & EUSTALL_GT_REPLAYS_AND_GOES_ON;
	return found[EUSTALL_RESET_INFERRED];
}

static struct eustall_stream_result read_once(struct eustall_channel *channel)
{
	struct eustall_shared_state *shared = channel->shared;
	uint8_t *room = eustall_queue_room(&shared->queue);
	struct eustall_stream_result result =
		eustall_stream_read(channel->stream, room ? room : channel->spill,
				    eustall_stream_buffer_bytes(channel->stream));
	result.start_ns -= shared->origin_ns;
	struct eustall_read read = { channel->drained_ns, stream_time_ns(channel),
				     (uint32_t)result.record_count, (uint16_t)result.os_code };
	struct eustall_inspection inspection = { 0 };
	if (follows_engine_reset(channel, &result, room, &read, &inspection)) {
		channel->needs_restart = true;
		return (struct eustall_stream_result){ EUSTALL_STREAM_RESET,
						       .start_ns = result.start_ns };
	}

	if (!room && read.record_count)
		add_loss(channel, &channel->backlog, undelivered_from_ns(channel), read.time_ns,
			 (uint64_t)read.record_count * EUSTALL_RECORD_BYTES);
	if (read.record_count) {
		note_records(channel, &read);
		channel->last_data_since_ns = read.since_ns;
		channel->last_data_start_ns = result.start_ns;
	}
	if (room && result.outcome != EUSTALL_STREAM_EMPTY)
		keep_read(channel, &read, &inspection);
	note_outcome(channel, &result);
	/* The buffer takes every ring whole, so any read with records leaves them empty. */
	if (read.record_count || result.outcome == EUSTALL_STREAM_EMPTY)
		channel->drained_ns = result.start_ns;
	return result;
}

struct pass {
	int64_t start_ns;
	int64_t end_ns;
	int64_t since_ns;
	uint64_t record_count;
	bool overflowed;
	enum eustall_stream_outcome last_outcome;
};

static void set_interval(struct eustall_channel *channel, int64_t interval_ns, const char *why,
			 int64_t now_ns)
{
	channel->interval_ns = EUSTALL_MAX(interval_ns, EUSTALL_DRIVER_PERIOD_NS);
	eustall_shared_report(channel->shared,
			      &(struct eustall_event){ EUSTALL_EVENT_INTERVAL, channel->index,
						       now_ns, now_ns,
						       (uint64_t)channel->interval_ns, why });
}

static void adapt_interval(struct eustall_channel *channel, const struct pass *pass)
{
	if (pass->overflowed) {
		set_interval(channel, 0, "records were dropped", pass->end_ns);
		return;
	}
	/* An idle stream is polled, so its first records are at most one period old. */
	int64_t span_ns = channel->idle ? 0 : pass->start_ns - pass->since_ns;
	span_ns = EUSTALL_MAX(span_ns, EUSTALL_DRIVER_PERIOD_NS);
	/* All of the records may have come from one Xe-core. */
	double fill = (double)(pass->record_count * EUSTALL_RECORD_BYTES) / channel->gt->ring_bytes;
	if (fill * (double)channel->interval_ns > 0.5 * (double)span_ns)
		set_interval(channel, (int64_t)(0.25 * (double)span_ns / fill),
			     "a ring was filling up", pass->end_ns);
}

static void schedule(struct eustall_channel *channel, const struct pass *pass)
{
	int64_t now_ns = pass->end_ns;
	bool adapt = channel->shared->options.adapt;
	if (adapt && channel->interval_ns > EUSTALL_DRIVER_PERIOD_NS)
		adapt_interval(channel, pass);
	int64_t gap_ns = !adapt		 ? channel->interval_ns
			 : channel->idle ? 2 * EUSTALL_DRIVER_PERIOD_NS
					 : 2 * channel->gap_ns;
	channel->gap_ns = EUSTALL_MIN(gap_ns, channel->interval_ns);
	channel->idle = !pass->record_count;

	bool eager =
		channel->interval_ns == EUSTALL_DRIVER_PERIOD_NS || channel->unwritten.held_count;
	/* Idle streams are read on a common beat, so that they share a wake-up. */
	int64_t beat_ns = eager ? IDLE_READ_NS : EUSTALL_MAX(channel->interval_ns, IDLE_READ_NS);
	channel->read_by_ns = (now_ns / beat_ns + 1) * beat_ns;
	/* This allows two passes in quick succession, but no spinning on a POLLIN that stays set.
	 */
	channel->poll_from_ns = channel->last_pass_ns + EUSTALL_DRIVER_PERIOD_NS / 2;
	channel->last_pass_ns = pass->start_ns;

	if (pass->last_outcome == EUSTALL_STREAM_FAILED)
		channel->poll_from_ns = channel->read_by_ns = now_ns + FAILED_READ_REST_NS;
	else if (!eager && !channel->idle)
		channel->poll_from_ns = channel->read_by_ns = now_ns + channel->gap_ns;
	else if (pass->last_outcome != EUSTALL_STREAM_EMPTY)
		channel->poll_from_ns = channel->read_by_ns = now_ns + EUSTALL_DRIVER_PERIOD_NS;
}

int64_t eustall_channel_drain(struct eustall_channel *channel, int64_t now_ns)
{
	if (!eustall_channel_is_readable(channel))
		return now_ns;
	struct pass pass = { .since_ns = channel->drained_ns };
	uint64_t max_records =
		2 * eustall_stream_buffer_bytes(channel->stream) / EUSTALL_RECORD_BYTES;
	bool unrelieved = false;
	for (int i = 0; i < MAX_READS_PER_PASS && pass.record_count <= max_records; i++) {
		int64_t undelivered_ns = undelivered_from_ns(channel);
		int64_t seen_ns = eustall_worker_saw_until_ns(channel->drained_ns);
		struct eustall_stream_result result = read_once(channel);
		pass.start_ns = i ? pass.start_ns : result.start_ns;
		pass.end_ns = stream_time_ns(channel);
		bool overflowed = result.outcome == EUSTALL_STREAM_OVERFLOW;
		/* A late worker shows a whole ring at once, which may long have been dropping. */
		bool has_full_ring =
			result.record_count * EUSTALL_RECORD_BYTES >= channel->gt->ring_bytes;
		/* A full ring goes on dropping until the read after the one that reported it. */
		if (overflowed || unrelieved)
			add_loss(channel, &channel->overflow,
				 has_full_ring ? undelivered_ns : seen_ns, pass.end_ns, 0);
		unrelieved = overflowed && !result.record_count;
		pass.overflowed |= overflowed;
		pass.record_count += result.record_count;
		pass.last_outcome = result.outcome;
		if (!overflowed && result.outcome != EUSTALL_STREAM_DATA)
			break;
	}
	schedule(channel, &pass);
	return pass.end_ns;
}

void eustall_channel_send_losses(struct eustall_channel *channel, int64_t now_ns)
{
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
