/*
 * Threads take blocks in turn. Consecutive reads that are alike in everything that attribution
 * depends on form a segment, whose records are summed by ip before any ip is looked up.
 */
#include "profile/tally.h"

#include <pthread.h>

#include "base/text.h"
#include "base/threads.h"

#define BATCH_SUMS 32

enum verdict {
	COUNTED,
	OUT_OF_RANGE,
	EXCLUDED,
	REPLAYED,
	/** Counted or not, as the options say. */
	SUSPECT,
};

struct segment {
	enum verdict verdict;
	int64_t slice;
	uint64_t epoch;
	struct eustall_read span;
	uint64_t records;
	struct eustall_xe_core_sums *xe_cores;
};

struct stream_rules {
	struct eustall_windows acquittals;
	struct eustall_windows drops;
	uint32_t device;
};

struct tally {
	struct eustall_profile *profile;
	const struct eustall_profile_options *options;
	struct stream_rules rules[EUSTALL_MAX_STREAMS];

	/* The lock guards what follows, the profile's sums and the trace's gaps. */
	pthread_mutex_t lock;
	size_t next_block;
	struct eustall_intern place_keys;
	struct eustall_error *error;
};

static bool is_code(uint32_t kernel)
{
	return kernel < EUSTALL_AMBIGUOUS_CODE;
}

static struct eustall_place locate(const struct tally *tally, uint32_t stream, uint64_t address,
				   const struct eustall_read *span)
{
	const struct eustall_profile *profile = tally->profile;
	struct eustall_code_query query = { address, tally->rules[stream].device, span->since_ns,
					    span->time_ns };
	struct eustall_code_match match =
		eustall_code_map_find(&profile->recorded_code.map, &query);
	if (match.kernel == EUSTALL_UNKNOWN_CODE) {
		match = eustall_code_map_find(&profile->given_code->map, &query);
		if (is_code(match.kernel))
			match.kernel += profile->recorded_code.kernels.count;
	}
	return (struct eustall_place){ is_code(match.kernel) ? match.offset : address, match.kernel,
				       stream };
}

static struct eustall_error *add_to_slice(struct eustall_slice_sums *sums,
					  struct eustall_slice_key key,
					  const struct eustall_counts *counts)
{
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&sums->keys, &key, sizeof(key), &number));
	if (number == EUSTALL_MAX_ADDRESSES)
		return eustall_error_new(
			"its time slices have more rows than the limit of %s; use a wider --slice",
			eustall_format_count(EUSTALL_MAX_ADDRESSES).text);
	if (number == sums->counts.count)
		return EUSTALL_APPEND(&sums->counts, *counts);
	eustall_counts_add(&sums->counts.items[number], counts);
	return NULL;
}

static struct eustall_error *find_place(struct tally *tally, uint32_t stream,
					const struct segment *segment,
					const struct eustall_ip_sum *sum, uint32_t *ret)
{
	struct eustall_profile *profile = tally->profile;
	uint64_t address = sum->ip << EUSTALL_IP_SHIFT;
	struct eustall_place place = locate(tally, stream, address, &segment->span);
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&tally->place_keys, &place, sizeof(place), &number));
	if (number >= EUSTALL_MAX_ADDRESSES)
		return eustall_error_new(
			"it has more distinct addresses than the limit of %s; were the records imported with the right layout?",
			eustall_format_count(EUSTALL_MAX_ADDRESSES).text);
	if (number == profile->places.count)
		EUSTALL_TRY(EUSTALL_APPEND(&profile->places,
					   (struct eustall_place_sum){ place, (int64_t)address }));
	__builtin_prefetch(&profile->places.items[number], 1);
	__builtin_prefetch(&profile->places.items[number].counts.of[EUSTALL_REASON_COUNT - 1], 1);
	*ret = number;
	return NULL;
}

static struct eustall_error *add_sum(struct tally *tally, uint32_t number, int64_t slice,
				     const struct eustall_ip_sum *sum)
{
	struct eustall_profile *profile = tally->profile;
	struct eustall_place_sum *total = &profile->places.items[number];
	total->address = EUSTALL_MIN(total->address, (int64_t)(sum->ip << EUSTALL_IP_SHIFT));
	eustall_counts_add(&total->counts, &sum->counts);

	struct eustall_slice_key key = { slice, number, total->place.stream };
	if (tally->options->slice_ns)
		EUSTALL_TRY(add_to_slice(&profile->place_slices, key, &sum->counts));
	key.subject = is_code(total->place.kernel) ? total->place.kernel : EUSTALL_UNKNOWN_CODE;
	return profile->slice_ns ? add_to_slice(&profile->timeline, key, &sum->counts) : NULL;
}

/* A batch is looked up before it is added, so that its cache misses overlap. */
static struct eustall_error *add_sums(struct tally *tally, uint32_t stream,
				      const struct segment *segment,
				      const struct eustall_ip_sum *sums, size_t count)
{
	uint32_t numbers[BATCH_SUMS] = { 0 };
	for (size_t first = 0; first < count; first += BATCH_SUMS) {
		size_t size = EUSTALL_MIN(count - first, BATCH_SUMS);
		for (size_t i = 0; i < size; i++)
			EUSTALL_TRY(
				find_place(tally, stream, segment, &sums[first + i], &numbers[i]));
		for (size_t i = 0; i < size; i++)
			EUSTALL_TRY(add_sum(tally, numbers[i], segment->slice, &sums[first + i]));
	}
	return NULL;
}

static bool is_counted(const struct tally *tally, enum verdict verdict)
{
	return verdict == COUNTED || (verdict == SUSPECT && tally->options->count_suspect);
}

static struct eustall_error *add_segment(struct tally *tally, uint32_t stream,
					 const struct segment *segment,
					 const struct eustall_block *block)
{
	struct eustall_stream_profile *totals = &tally->profile->streams[stream];
	if (segment->verdict == EXCLUDED)
		totals->excluded_records += segment->records;
	if (segment->verdict == SUSPECT)
		totals->suspect_records += segment->records;
	if (segment->verdict == REPLAYED) {
		totals->replayed_records += segment->records;
		/* A trace of version 1 that is cut short can lack the event. */
		return EUSTALL_APPEND(&totals->losses.list,
				      (struct eustall_window){ EUSTALL_LOSS_RESET, true,
							       segment->span.since_ns,
							       segment->span.time_ns });
	}
	if (!is_counted(tally, segment->verdict))
		return NULL;

	totals->records += segment->records;
	totals->sizes.samples += block->sizes.samples;
	totals->sizes.squares += block->sizes.squares;
	for (size_t i = 0; segment->xe_cores && i < EUSTALL_MAX_XE_CORES; i++) {
		totals->xe_cores.samples[i] += segment->xe_cores->samples[i];
		totals->xe_cores.overflows[i] += segment->xe_cores->overflows[i];
	}
	return add_sums(tally, stream, segment, block->sums.items, block->sums.count);
}

/* The first failure is kept, and stops all threads. Call with the lock held. */
static void note_error(struct tally *tally, struct eustall_error *error)
{
	if (tally->error)
		eustall_error_destroy(error);
	else
		tally->error = error;
}

static struct eustall_error *end_segment(struct tally *tally, uint32_t stream,
					 const struct segment *segment, struct eustall_block *block)
{
	EUSTALL_TRY(eustall_block_collect(block));
	pthread_mutex_lock(&tally->lock);
	if (!tally->error)
		note_error(tally, add_segment(tally, stream, segment, block));
	pthread_mutex_unlock(&tally->lock);
	block->sizes = (struct eustall_record_sizes){ 0 };
	return NULL;
}

static enum verdict judge(const struct tally *tally, uint32_t stream,
			  const struct eustall_read *read)
{
	const struct eustall_profile_options *options = tally->options;
	const struct stream_rules *rules = &tally->rules[stream];
	if (options->has_time_range &&
	    (read->time_ns < options->start_ns || read->time_ns >= options->end_ns))
		return OUT_OF_RANGE;
	const struct eustall_reset_findings *resets = &tally->profile->streams[stream].resets;
	if (eustall_windows_touch(&resets->replayed, read->time_ns, read->time_ns))
		return REPLAYED;
	/* The recorder of version 1 could be wrong, so the option overrules it too. */
	bool was_marked = read->suspect &&
			  !eustall_windows_touch(&rules->acquittals, read->time_ns, read->time_ns);
	if (was_marked && !options->count_suspect)
		return REPLAYED;
	if (eustall_windows_touch(&rules->drops, read->since_ns, read->time_ns))
		return EXCLUDED;
	return was_marked || eustall_windows_touch(&resets->suspect, read->time_ns, read->time_ns)
		       ? SUSPECT
		       : COUNTED;
}

static struct segment segment_of(const struct tally *tally, uint32_t stream,
				 const struct eustall_read *read)
{
	const struct eustall_profile *profile = tally->profile;
	struct segment segment = { judge(tally, stream, read), .span = *read };
	if (!is_counted(tally, segment.verdict))
		return segment;
	/* A read at the very end belongs to the last slice, not to an empty one after it. */
	int64_t time_ns = EUSTALL_MIN(read->time_ns, profile->end_ns - 1);
	segment.slice =
		profile->slice_ns ? EUSTALL_MAX(time_ns, profile->start_ns) / profile->slice_ns : 0;
	segment.epoch =
		eustall_code_map_epoch(&profile->recorded_code.map, read->since_ns, read->time_ns);
	return segment;
}

static struct eustall_error *sum_reads(struct tally *tally, uint32_t stream,
				       struct eustall_block *block)
{
	bool names_xe_cores =
		tally->profile->trace->run.streams[stream].gt.flags & EUSTALL_GT_NAMES_XE_CORES;
	struct eustall_xe_core_sums xe_cores;
	struct segment current = { 0 };
	for (size_t i = 0; i < block->reads.count; i++) {
		const struct eustall_read *read = &block->reads.items[i].read;
		if (!read->record_count)
			continue;
		struct segment next = segment_of(tally, stream, read);
		if (!current.records || next.verdict != current.verdict ||
		    next.slice != current.slice || next.epoch != current.epoch) {
			if (current.records)
				EUSTALL_TRY(end_segment(tally, stream, &current, block));
			current = next;
			if (names_xe_cores)
				current.xe_cores = memset(&xe_cores, 0, sizeof(xe_cores));
		}
		current.span.time_ns = EUSTALL_MAX(current.span.time_ns, read->time_ns);
		current.records += read->record_count;
		EUSTALL_TRY(eustall_block_sum(block, read->record_count, current.xe_cores));
	}
	return current.records ? end_segment(tally, stream, &current, block) : NULL;
}

static struct eustall_error *sum_block(struct tally *tally, const struct eustall_chunk *chunk,
				       struct eustall_block *block)
{
	const struct eustall_profile_options *options = tally->options;
	if (options->has_time_range &&
	    (chunk->last_ns < options->start_ns || chunk->first_ns >= options->end_ns))
		return NULL;

	struct eustall_trace *trace = tally->profile->trace;
	bool intact;
	EUSTALL_TRY(eustall_block_fetch(block, trace, chunk, &intact));
	if (intact)
		return sum_reads(tally, chunk->subject, block);
	pthread_mutex_lock(&tally->lock);
	note_error(tally, EUSTALL_APPEND(&trace->gaps, eustall_chunk_gap(chunk)));
	pthread_mutex_unlock(&tally->lock);
	return NULL;
}

/* Hands in the outcome of the last block, and gives the next one or NULL. */
static const struct eustall_chunk *take_block(struct tally *tally, struct eustall_error *outcome)
{
	const struct eustall_profile_options *options = tally->options;
	const struct eustall_trace *trace = tally->profile->trace;
	const struct eustall_chunk *chunk = NULL;
	pthread_mutex_lock(&tally->lock);
	note_error(tally, outcome);
	if (!tally->error && tally->next_block < trace->blocks.count)
		chunk = &trace->blocks.items[tally->next_block++];
	if (chunk && options->progress)
		options->progress(options->progress_context,
				  (double)chunk->offset / (double)trace->size_bytes);
	pthread_mutex_unlock(&tally->lock);
	return chunk;
}

static void *sum_blocks(void *context)
{
	struct tally *tally = context;
	struct eustall_block *block EUSTALL_AUTO(eustall_block_destroy) = NULL;
	struct eustall_error *outcome = eustall_block_create(eustall_best_loops(), &block);
	for (const struct eustall_chunk *chunk; (chunk = take_block(tally, outcome));)
		outcome = sum_block(tally, chunk, block);
	return NULL;
}

static struct eustall_error *gather_rules(struct tally *tally)
{
	const struct eustall_trace *trace = tally->profile->trace;
	for (size_t i = 0; i < trace->events.count; i++) {
		const struct eustall_event *event = &trace->events.items[i];
		if (event->kind == EUSTALL_EVENT_ACQUITTAL && event->stream != EUSTALL_ALL_STREAMS)
			EUSTALL_TRY(EUSTALL_APPEND(&tally->rules[event->stream].acquittals.list,
						   (struct eustall_window){
							   .start_ns = event->start_ns,
							   .end_ns = event->end_ns,
						   }));
	}
	for (uint32_t stream = 0; stream < trace->run.stream_count; stream++) {
		struct stream_rules *rules = &tally->rules[stream];
		const struct eustall_windows *losses = &tally->profile->streams[stream].losses;
		for (size_t i = 0; tally->options->exclude_drops && i < losses->list.count; i++)
			EUSTALL_TRY(
				EUSTALL_APPEND(&rules->drops.list,
					       (struct eustall_window){
						       .start_ns = losses->list.items[i].start_ns,
						       .end_ns = losses->list.items[i].end_ns,
					       }));
		eustall_windows_merge(&rules->acquittals);
		eustall_windows_merge(&rules->drops);
		rules->device =
			eustall_code_device(&trace->run, trace->run.streams[stream].gt.pci_address);
	}
	return NULL;
}

static void tally_deinit(struct tally *tally)
{
	for (size_t stream = 0; stream < EUSTALL_MAX_STREAMS; stream++) {
		free(tally->rules[stream].acquittals.list.items);
		free(tally->rules[stream].drops.list.items);
	}
	eustall_intern_deinit(&tally->place_keys);
}

struct eustall_error *eustall_tally(struct eustall_profile *profile,
				    const struct eustall_profile_options *options)
{
	struct tally tally EUSTALL_CLEANUP(tally_deinit) = { profile, options,
							     .lock = PTHREAD_MUTEX_INITIALIZER };
	EUSTALL_TRY(gather_rules(&tally));
	eustall_run_parallel(EUSTALL_MIN(options->threads, profile->trace->blocks.count),
			     sum_blocks, &tally);
	return tally.error;
}
