#include "profile/lateness.h"

/* Code that has samples this shortly before its unload ran to the end, so late ones would show. */
#define RAN_TO_THE_END_NS (20 * EUSTALL_MS)
/* The latest samples that were seen need not be the latest that there were. */
#define MARGIN_NS (5 * EUSTALL_MS)

struct measurement {
	const struct eustall_trace *trace;
	const struct eustall_code_map *map;
	bool has_evidence;
	int64_t lateness_ns;
};

/* A read has what the driver's worker saw since the look that fed the read before it. */
struct eustall_sample_times eustall_sample_times_of(const struct eustall_block *block, size_t index,
						    int64_t lateness_ns)
{
	const struct eustall_block_read *reads = block->reads.items;
	const struct eustall_read *read = &reads[index].read;
	int64_t written_after_ns = read->since_ns - EUSTALL_LATE_SAMPLE_NS;
	while (index > 0 && !reads[index - 1].read.record_count)
		index--;
	const struct eustall_read *before = index > 0 ? &reads[index - 1].read : NULL;
	if (before)
		written_after_ns = before->since_ns;
	/* After a longer silence the GPU was idle, and not the worker late. */
	bool goes_on = (before ? before->time_ns : block->previous_ns) >
		       read->since_ns - EUSTALL_LATE_SAMPLE_NS;
	return (struct eustall_sample_times){ written_after_ns - lateness_ns, read->since_ns,
					      read->time_ns,
					      goes_on ? read->since_ns - written_after_ns : 0 };
}

static bool is_near_unload(const struct measurement *measurement, int64_t since_ns, int64_t time_ns)
{
	return eustall_code_map_has_unload(measurement->map, since_ns - EUSTALL_LATE_SAMPLE_NS,
					   time_ns + RAN_TO_THE_END_NS);
}

static void weigh_read(struct measurement *measurement, struct eustall_block *block,
		       struct eustall_code_query query, struct eustall_sample_times times)
{
	/* Time must not decide here, and code that is about to be loaded would hide late samples.
	 */
	query.times = times;
	query.times.taken_after_ns = INT64_MIN;
	query.times.time_ns += 2 * RAN_TO_THE_END_NS;
	for (struct eustall_ip_sum sum; eustall_block_collect(block, &sum, 1);) {
		struct eustall_code_match match;
		query.address = sum.ip << EUSTALL_IP_SHIFT;
		eustall_code_map_find(measurement->map, &query, &match);
		if (match.candidate_count != 1)
			continue;
		const struct eustall_code_range *code = match.candidates[0];
		if (code->unloaded_ns > times.time_ns + RAN_TO_THE_END_NS ||
		    !eustall_starts_has(code->starts, match.offset))
			continue;
		measurement->has_evidence |=
			code->unloaded_ns + EUSTALL_LATE_SAMPLE_NS <= measurement->trace->end_ns;
		measurement->lateness_ns = EUSTALL_MAX(measurement->lateness_ns,
						       times.taken_after_ns - code->unloaded_ns);
	}
}

static struct eustall_error *weigh_block(struct measurement *measurement,
					 const struct eustall_chunk *chunk,
					 struct eustall_block *block)
{
	bool intact;
	EUSTALL_TRY(eustall_block_fetch(block, measurement->trace, chunk, &intact));
	struct eustall_code_query query =
		eustall_code_query_for(&measurement->trace->run, chunk->subject);
	bool has_skipped = false;
	for (size_t i = 0; intact && i < block->reads.count; i++) {
		const struct eustall_read *read = &block->reads.items[i].read;
		struct eustall_sample_times times = read->record_count
							    ? eustall_sample_times_of(block, i, 0)
							    : (struct eustall_sample_times){ 0 };
		bool is_near = read->record_count &&
			       is_near_unload(measurement, read->since_ns - times.waited_ns,
					      read->time_ns);
		if (is_near && has_skipped)
			eustall_block_discard(block);
		has_skipped = !is_near;
		EUSTALL_TRY(eustall_block_sum(block, read->record_count, NULL));
		if (is_near)
			weigh_read(measurement, block, query, times);
	}
	return NULL;
}

struct eustall_error *eustall_measure_lateness(const struct eustall_trace *trace,
					       const struct eustall_code_map *map, int64_t *ret)
{
	struct measurement measurement = { trace, map };
	struct eustall_block *block EUSTALL_AUTO(eustall_block_destroy) = NULL;
	EUSTALL_TRY(eustall_block_create(eustall_best_loops(), &block));
	for (size_t i = 0; i < trace->blocks.count; i++) {
		const struct eustall_chunk *chunk = &trace->blocks.items[i];
		if (is_near_unload(&measurement, chunk->first_ns - EUSTALL_LATE_SAMPLE_NS,
				   chunk->last_ns))
			EUSTALL_TRY(weigh_block(&measurement, chunk, block));
	}
	int64_t seen_ns = measurement.lateness_ns;
	*ret = measurement.has_evidence ? seen_ns + seen_ns / 4 + MARGIN_NS
					: EUSTALL_LATE_SAMPLE_NS;
	return NULL;
}
