#include "capture/replay.h"

#include "base/clock.h"

#define SHORTEST_RUN 4
#define LONGEST_RUN 16
#define PROBES 256
#define PROBE_SLOTS 2048
#define BASELINE_RECORDS 4096
#define CONCLUSIVE_BLANKS 64
#define LEAST_ECHO 0.1
#define LEAST_STALE 0.4
/* A burst out of idleness must look the same however recently the stream was last read. */
#define LEAST_PACE_SPAN_NS (40 * EUSTALL_MS)
/* For a GT whose clock is unknown. */
#define FASTEST_CLOCK_HZ 38400000

#define ODD_A UINT64_C(0x9e3779b97f4a7c15)
#define ODD_B UINT64_C(0xc2b2ae3d27d4eb4f)

struct eustall_error *eustall_replay_init(struct eustall_replay *replay,
					  const struct eustall_gt *gt, uint32_t rate_cycles)
{
	uint64_t xe_cores = EUSTALL_MAX(eustall_topology_xe_cores(&gt->topology), 1U);
	uint64_t ring_records = EUSTALL_MAX(gt->ring_bytes / EUSTALL_RECORD_BYTES, 1U);
	double clock_hz = gt->reference_clock_hz ? gt->reference_clock_hz : FASTEST_CLOCK_HZ;

	/* Two laps of replay, and the lap that they repeat. */
	uint64_t capacity = BASELINE_RECORDS;
	while (capacity < 3 * xe_cores * ring_records)
		capacity *= 2;
	*replay = (struct eustall_replay){
		.history = malloc(capacity * sizeof(*replay->history)),
		.history_mask = capacity - 1,
		.xe_cores = xe_cores,
		.double_lap_records = 2 * ring_records,
		.ticks_per_ns = clock_hz / rate_cycles * (double)xe_cores / EUSTALL_SECOND,
	};
	return replay->history ? NULL : eustall_error_nomem();
}

void eustall_replay_deinit(struct eustall_replay *replay)
{
	free(replay->history);
}

static struct eustall_replay_read whole_batch(const struct eustall_replay *replay)
{
	struct eustall_replay_read whole = { 0 };
	for (unsigned i = 0; i < replay->batch_reads; i++) {
		whole.count += replay->batch[i].count;
		whole.blank_count += replay->batch[i].blank_count;
		whole.span_ns = EUSTALL_MAX(whole.span_ns, replay->batch[i].span_ns);
	}
	return whole;
}

static double records_per_ns(const struct eustall_replay_read *read)
{
	return (double)read->count / (double)EUSTALL_MAX(read->span_ns, LEAST_PACE_SPAN_NS);
}

static void learn(struct eustall_replay *replay, const struct eustall_replay_read *real)
{
	replay->top_records_per_ns = EUSTALL_MAX(replay->top_records_per_ns, records_per_ns(real));
	replay->last_batch_count = real->count;
	replay->real_batches++;
	replay->blanks_are_ordinary |= real->blank_count >= CONCLUSIVE_BLANKS;
}

static void accept_first(struct eustall_replay *replay)
{
	learn(replay, &replay->batch[0]);
	replay->batch[0] = replay->batch[1];
	replay->batch_reads--;
}

void eustall_replay_begin_read(struct eustall_replay *replay, int64_t span_ns)
{
	if (replay->batch_reads == EUSTALL_REPLAY_READS)
		accept_first(replay);
	replay->batch[replay->batch_reads++] = (struct eustall_replay_read){ .span_ns = span_ns };
}

void eustall_replay_add(struct eustall_replay *replay, const uint8_t *records, size_t count)
{
	uint32_t *history = replay->history;
	uint64_t mask = replay->history_mask;
	uint64_t end = replay->end;
	uint64_t blank_count = 0;
	for (size_t i = 0; i < count; i++, records += EUSTALL_RECORD_BYTES) {
		uint64_t low = eustall_load_le(records, 8);
		uint64_t high = eustall_load_le(records + 8, 8) ^ eustall_load_le(records + 16, 8);
		blank_count += eustall_record_is_blank(records);
		uint64_t hash = low * ODD_A + high * ODD_B;
		history[end++ & mask] = (uint32_t)(hash >> 32) ^ (uint32_t)hash;
	}
	replay->end = end;
	if (end - replay->oldest > mask)
		replay->oldest = end - mask;
	replay->batch[replay->batch_reads - 1].count += count;
	replay->batch[replay->batch_reads - 1].blank_count += blank_count;
}

/* Runs of records sampled from a stretch of the history, to be looked for earlier in it. */
struct search {
	uint64_t from;
	uint64_t to;
	unsigned run_records;
	/** Whether a match within the stretch counts, as long as it is earlier. */
	bool within;
	/** Whether a run that was sampled several times counts once, as a spin loop's then does. */
	bool distinct;
};

struct probe {
	uint64_t hash;
	uint64_t position;
	unsigned copies;
	bool found;
};

static uint64_t hash_run(const struct eustall_replay *replay, uint64_t position, unsigned length)
{
	uint64_t hash = 0;
	for (unsigned i = 0; i < length; i++)
		hash = (hash + replay->history[(position + i) & replay->history_mask]) * ODD_A;
	return hash;
}

static struct probe *find_slot(struct probe *slots, uint64_t hash)
{
	size_t slot = (hash >> 40) % PROBE_SLOTS;
	while (slots[slot].copies && slots[slot].hash != hash)
		slot = (slot + 1) % PROBE_SLOTS;
	return &slots[slot];
}

static double share_seen_before(const struct eustall_replay *replay, struct search search)
{
	search.from = EUSTALL_MAX(search.from, replay->oldest);
	if (search.from + search.run_records > search.to)
		return 0;
	uint64_t starts = search.to - search.from - search.run_records + 1;
	uint64_t probe_count = EUSTALL_MIN(starts, (uint64_t)PROBES);

	struct probe slots[PROBE_SLOTS] = { 0 };
	for (uint64_t i = 0; i < probe_count; i++) {
		/* Even steps could all fall on the same place in each Xe-core's part. */
		uint64_t step = starts / probe_count;
		uint64_t position =
			search.from + i * starts / probe_count + (i * ODD_A >> 32) % step;
		uint64_t hash = hash_run(replay, position, search.run_records);
		struct probe *probe = find_slot(slots, hash);
		*probe = (struct probe){ hash, position, probe->copies + 1 };
	}

	uint64_t found_count = 0;
	uint64_t limit = search.within ? search.to : search.from;
	for (uint64_t position = replay->oldest; position + search.run_records <= limit;
	     position++) {
		struct probe *probe =
			find_slot(slots, hash_run(replay, position, search.run_records));
		if (probe->copies && !probe->found && position < probe->position) {
			probe->found = true;
			found_count += search.distinct ? 1 : probe->copies;
		}
	}
	return (double)found_count / (double)probe_count;
}

/*
 * A ring keeps what one Xe-core gave in one read together, so its replay does too. Runs must fit
 * into that several times, and the longer they are, the less they recur by chance.
 */
static unsigned run_records(const struct eustall_replay *replay, uint64_t start, unsigned least)
{
	uint64_t usual = start / EUSTALL_MAX(replay->xe_cores * replay->real_batches, 1U);
	if (usual < 2 * SHORTEST_RUN)
		return least;
	return (unsigned)EUSTALL_MIN(EUSTALL_MAX(usual / 3, SHORTEST_RUN), LONGEST_RUN);
}

static bool is_stale(const struct eustall_replay *replay, uint64_t start)
{
	struct search search = { start, replay->end, run_records(replay, start, 1) };
	return share_seen_before(replay, search) >= LEAST_STALE;
}

static bool is_echo(const struct eustall_replay *replay, uint64_t start)
{
	unsigned length = run_records(replay, start, SHORTEST_RUN);
	struct search batch = { start, replay->end, length, .distinct = true };
	struct search baseline = { start - EUSTALL_MIN(start, (uint64_t)BASELINE_RECORDS), start,
				   length, .within = true };
	double share = share_seen_before(replay, batch);
	return share >= LEAST_ECHO && share >= LEAST_ECHO + 2 * share_seen_before(replay, baseline);
}

bool eustall_replay_would_be_empty(const struct eustall_replay *replay)
{
	return (replay->end - replay->reset_position) % replay->double_lap_records == 0;
}

static bool is_aligned(const struct eustall_replay *replay)
{
	return eustall_replay_would_be_empty(replay) ||
	       (replay->end - replay->enabled_position) % replay->double_lap_records == 0;
}

static bool is_burst(const struct eustall_replay *replay, const struct eustall_replay_read *read)
{
	return (double)read->count > replay->ticks_per_ns * (double)read->span_ns &&
	       records_per_ns(read) > 2 * replay->top_records_per_ns;
}

/* Between rare reads, a replay need not hold more records than there were ticks. */
static bool may_hide_burst(const struct eustall_replay *replay,
			   const struct eustall_replay_read *read)
{
	double ticks = replay->ticks_per_ns * (double)read->span_ns;
	return 2 * read->count >= replay->double_lap_records &&
	       8 * ticks >= (double)(replay->xe_cores * replay->double_lap_records);
}

static bool is_blank(const struct eustall_replay *replay, const struct eustall_replay_read *read)
{
	return !replay->blanks_are_ordinary &&
	       read->blank_count >= (is_aligned(replay) ? 1 : CONCLUSIVE_BLANKS);
}

bool eustall_replay_shows_signs(const struct eustall_replay *replay)
{
	struct eustall_replay_read batch = whole_batch(replay);
	/* Without blanks, a replay needs earlier records to repeat. */
	bool has_past = batch.count && batch.count < replay->end;
	return is_blank(replay, &batch) ||
	       (has_past &&
		(is_aligned(replay) || is_burst(replay, &batch) || may_hide_burst(replay, &batch)));
}

enum eustall_suspicion eustall_replay_judge(const struct eustall_replay *replay)
{
	struct eustall_replay_read batch = whole_batch(replay);
	if (!eustall_replay_shows_signs(replay))
		return EUSTALL_SUSPICION_NONE;
	if (is_blank(replay, &batch))
		return EUSTALL_SUSPICION_CERTAIN;

	uint64_t start = replay->end - batch.count;
	bool aligned = is_aligned(replay);
	bool burst = is_burst(replay, &batch);
	/* It is workloads, not replays, that are as large as the batch before. */
	bool recurs = batch.count == replay->last_batch_count;
	/*
	 * A ring without blanks took more records to fill than it replays, give or take the unread
	 * ones, unless it was filled before an earlier reset.
	 */
	bool fits = batch.count <= start + start / 4 || replay->reset_position;
	if (!recurs && is_echo(replay, start)) {
		if (!aligned && !burst)
			return EUSTALL_SUSPICION_POSSIBLE;
		return aligned && burst ? EUSTALL_SUSPICION_CERTAIN : EUSTALL_SUSPICION_LIKELY;
	}
	if (!(aligned || burst) || !is_stale(replay, start))
		return EUSTALL_SUSPICION_NONE;
	return aligned && burst && fits && !recurs ? EUSTALL_SUSPICION_LIKELY
						   : EUSTALL_SUSPICION_POSSIBLE;
}

bool eustall_replay_spare_first(struct eustall_replay *replay)
{
	const struct eustall_replay_read *first = &replay->batch[0];
	if (replay->batch_reads < EUSTALL_REPLAY_READS || first->blank_count ||
	    is_burst(replay, first))
		return false;
	uint64_t end = replay->end - replay->batch[1].count;
	uint64_t start = end - first->count;
	struct search search = { start, end, run_records(replay, start, SHORTEST_RUN) };
	if (share_seen_before(replay, search) >= LEAST_ECHO)
		return false;
	accept_first(replay);
	return true;
}

/*
 * Rings that were never full replay their unread records and blanks, and then all that was ever
 * written to them and blanks. With any old record in the first read, the sum would not hold.
 */
bool eustall_replay_first_is_new_or_blank(const struct eustall_replay *replay)
{
	const struct eustall_replay_read *first = &replay->batch[0];
	const struct eustall_replay_read *second = &replay->batch[1];
	if (replay->batch_reads < EUSTALL_REPLAY_READS || !first->blank_count)
		return false;
	uint64_t earlier_count = replay->end - first->count - second->count;
	return second->count - second->blank_count ==
	       earlier_count + first->count - first->blank_count;
}

void eustall_replay_accept(struct eustall_replay *replay)
{
	struct eustall_replay_read batch = whole_batch(replay);
	if (batch.count)
		learn(replay, &batch);
	replay->batch_reads = 0;
}

void eustall_replay_note_reset(struct eustall_replay *replay)
{
	replay->end -= whole_batch(replay).count;
	replay->oldest = EUSTALL_MIN(replay->oldest, replay->end);
	replay->batch_reads = 0;
	replay->reset_position = replay->enabled_position = replay->end;
}

void eustall_replay_note_enable(struct eustall_replay *replay)
{
	replay->enabled_position = replay->end;
}
