/*
 * One stream is summed at a time, and then packed. Threads take its blocks in turn. Consecutive
 * reads that are alike in everything that attribution depends on form a segment, whose records are
 * summed by ip before any ip is looked up.
 */
#include "profile/tally.h"

#include <pthread.h>

#include "base/text.h"
#include "base/threads.h"
#include "gpu/code_positions.h"
#include "profile/lateness.h"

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
	struct eustall_code_epoch epoch;
	struct eustall_sample_times span;
	uint64_t records;
	struct eustall_xe_core_sums *xe_cores;
};

struct stream_rules {
	struct eustall_windows acquittals;
	struct eustall_windows drops;
	struct eustall_code_query query;
};

/* Counts by number, of which few may be in use. */
struct running_sums {
	EUSTALL_ARRAY(struct eustall_counts) counts;
	EUSTALL_ARRAY(bool) is_used;
	EUSTALL_ARRAY(uint32_t) used;
};

struct tally {
	struct eustall_profile *profile;
	const struct eustall_profile_options *options;
	struct stream_rules rules[EUSTALL_MAX_STREAMS];
	int64_t lateness_ns;

	/* The lock guards what follows, the profile's sums and the trace's gaps. */
	pthread_mutex_t lock;
	uint32_t stream;
	size_t next_block;
	size_t blocks_taken;
	struct running_sums places;
	/** The kernels' counts in this slice. */
	struct running_sums kernels;
	int64_t slice;
	struct eustall_code_positions place_keys;
	struct eustall_error *error;
};

static struct eustall_error *make_room(struct running_sums *sums, size_t count)
{
	while (sums->counts.count < count) {
		EUSTALL_TRY(EUSTALL_APPEND(&sums->is_used, false));
		EUSTALL_TRY(EUSTALL_APPEND(&sums->counts, (struct eustall_counts){ 0 }));
	}
	return NULL;
}

static struct eustall_error *add_running(struct running_sums *sums, uint32_t number,
					 const struct eustall_counts *counts)
{
	eustall_counts_add(&sums->counts.items[number], counts);
	if (sums->is_used.items[number])
		return NULL;
	sums->is_used.items[number] = true;
	return EUSTALL_APPEND(&sums->used, number);
}

/* Move the sums to the end of `list`. */
static struct eustall_error *pack_running(struct running_sums *sums, struct eustall_buffer *list)
{
	for (size_t i = 0; i < sums->used.count; i++) {
		uint32_t number = sums->used.items[i];
		eustall_counts_pack(
			list, &(struct eustall_numbered_counts){ number, EUSTALL_ALL_REASONS,
								 sums->counts.items[number] });
		sums->counts.items[number] = (struct eustall_counts){ 0 };
		sums->is_used.items[number] = false;
	}
	sums->used.count = 0;
	return eustall_buffer_check(list);
}

static void running_sums_deinit(struct running_sums *sums)
{
	free(sums->counts.items);
	free(sums->is_used.items);
	free(sums->used.items);
}

static struct eustall_error *end_slice(struct tally *tally)
{
	struct eustall_stream_profile *stream = &tally->profile->streams[tally->stream];
	size_t start = stream->timeline.size;
	EUSTALL_TRY(pack_running(&tally->kernels, &stream->timeline));
	if (start == stream->timeline.size)
		return NULL;
	return EUSTALL_APPEND(
		&stream->slices,
		(struct eustall_slice_part){ tally->slice, start, stream->timeline.size });
}

static bool is_code(uint64_t kernel)
{
	return kernel < EUSTALL_AMBIGUOUS_CODE;
}

static struct eustall_error *locate(struct eustall_profile *profile,
				    const struct eustall_code_query *query,
				    const struct eustall_counts *counts, struct eustall_place *ret)
{
	struct eustall_code_match match;
	uint32_t first_kernel = 0;
	eustall_code_map_find(&profile->recorded_code.map, query, &match);
	if (is_code(match.kernel) && match.is_unlaunched)
		profile->unlaunched_samples[match.kernel] += eustall_counts_sum(counts);
	if (match.kernel == EUSTALL_UNKNOWN_CODE) {
		eustall_code_map_find(&profile->given_code->map, query, &match);
		first_kernel = (uint32_t)profile->recorded_code.kernels.count;
	}
	*ret = is_code(match.kernel)
		       ? (struct eustall_place){ match.offset, first_kernel + match.kernel }
		       : (struct eustall_place){ query->address, match.kernel };
	if (match.kernel != EUSTALL_AMBIGUOUS_CODE)
		return NULL;
	return eustall_candidates_add(&profile->candidates, &match, first_kernel,
				      eustall_counts_sum(counts));
}

static struct eustall_error *add_to_slice(struct eustall_slice_sums *sums,
					  struct eustall_slice_key key,
					  const struct eustall_counts *counts)
{
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&sums->keys, &key, sizeof(key), &number));
	if (number == EUSTALL_MAX_SLICE_ROWS)
		return eustall_error_new(
			"its time slices have more rows than the limit of %s; use a wider --slice",
			eustall_format_count(EUSTALL_MAX_SLICE_ROWS).text);
	if (number == sums->counts.count)
		return EUSTALL_APPEND(&sums->counts, *counts);
	eustall_counts_add(&sums->counts.items[number], counts);
	return NULL;
}

/* A sum on its way to its place. */
struct lookup {
	struct eustall_place place;
	int64_t address;
	uint32_t slot;
	uint32_t number;
};

static struct eustall_error *find_place(struct tally *tally, uint32_t stream,
					const struct segment *segment,
					const struct eustall_ip_sum *sum, struct lookup *lookup)
{
	struct eustall_code_query query = tally->rules[stream].query;
	query.address = sum->ip << EUSTALL_IP_SHIFT;
	query.times = segment->span;
	lookup->address = (int64_t)query.address;
	EUSTALL_TRY(locate(tally->profile, &query, &sum->counts, &lookup->place));
	if (tally->place_keys.count >= EUSTALL_MAX_ADDRESSES &&
	    !tally->profile->trace->run.imported &&
	    !eustall_code_positions_has(&tally->place_keys, lookup->place.kernel,
					lookup->place.position)) {
		*lookup = (struct lookup){ { 0, EUSTALL_UNKNOWN_CODE } };
		tally->profile->has_too_many_addresses = true;
	}
	eustall_code_positions_prefetch(&tally->place_keys, lookup->place.kernel,
					lookup->place.position);
	return NULL;
}

static struct eustall_error *number_place(struct tally *tally, struct lookup *lookup)
{
	struct eustall_profile *profile = tally->profile;
	uint32_t number = lookup->number =
		eustall_code_positions_number(&tally->place_keys, lookup->slot);
	if (number >= EUSTALL_MAX_ADDRESSES && profile->trace->run.imported)
		return eustall_error_new(
			"it has more distinct addresses than the limit of %s; were the records imported with the right layout?",
			eustall_format_count(EUSTALL_MAX_ADDRESSES).text);
	if (number == profile->places.count) {
		EUSTALL_TRY(make_room(&tally->places, number + 1));
		EUSTALL_TRY(EUSTALL_APPEND(
			&profile->places,
			(struct eustall_sampled_place){ lookup->place, lookup->address }));
	}
	if (is_code(lookup->place.kernel))
		__builtin_prefetch(&profile->places.items[number], 1);
	__builtin_prefetch(&tally->places.counts.items[number], 1);
	__builtin_prefetch(&tally->places.counts.items[number].of[EUSTALL_REASON_COUNT - 1], 1);
	return NULL;
}

static struct eustall_error *add_sum(struct tally *tally, const struct lookup *lookup,
				     const struct eustall_ip_sum *sum)
{
	struct eustall_profile *profile = tally->profile;
	uint32_t number = lookup->number;
	if (is_code(lookup->place.kernel) &&
	    lookup->address < profile->places.items[number].address)
		profile->places.items[number].address = lookup->address;
	EUSTALL_TRY(add_running(&tally->places, number, &sum->counts));
	if (tally->options->slice_ns)
		EUSTALL_TRY(add_to_slice(
			&profile->place_slices,
			(struct eustall_slice_key){ tally->slice, number, tally->stream },
			&sum->counts));
	if (!profile->slice_ns)
		return NULL;
	uint32_t subject =
		(uint32_t)EUSTALL_MIN(lookup->place.kernel, eustall_profile_kernel_count(profile));
	return add_running(&tally->kernels, subject, &sum->counts);
}

/* A batch is looked up before it is added, so that its cache misses overlap. */
static struct eustall_error *add_sums(struct tally *tally, uint32_t stream,
				      const struct segment *segment,
				      const struct eustall_ip_sum *sums, size_t count)
{
	if (segment->slice != tally->slice)
		EUSTALL_TRY(end_slice(tally));
	tally->slice = segment->slice;
	struct lookup lookups[BATCH_SUMS] = { 0 };
	for (size_t first = 0; first < count; first += BATCH_SUMS) {
		size_t size = EUSTALL_MIN(count - first, BATCH_SUMS);
		for (size_t i = 0; i < size; i++)
			EUSTALL_TRY(
				find_place(tally, stream, segment, &sums[first + i], &lookups[i]));
		for (size_t i = 0; i < size; i++)
			EUSTALL_TRY(eustall_code_positions_find(
				&tally->place_keys, lookups[i].place.kernel,
				lookups[i].place.position, &lookups[i].slot));
		for (size_t i = 0; i < size; i++)
			EUSTALL_TRY(number_place(tally, &lookups[i]));
		for (size_t i = 0; i < size; i++)
			EUSTALL_TRY(add_sum(tally, &lookups[i], &sums[first + i]));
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
				 const struct eustall_block *block, size_t index)
{
	const struct eustall_profile *profile = tally->profile;
	const struct eustall_read *read = &block->reads.items[index].read;
	struct segment segment = { judge(tally, stream, read),
				   .span = eustall_sample_times_of(block, index,
								   tally->lateness_ns) };
	if (!is_counted(tally, segment.verdict))
		return segment;
	/* A read at the very end belongs to the last slice, not to an empty one after it. */
	int64_t time_ns = EUSTALL_MIN(read->time_ns, profile->end_ns - 1);
	segment.slice =
		profile->slice_ns ? EUSTALL_MAX(time_ns, profile->start_ns) / profile->slice_ns : 0;
	segment.epoch = eustall_code_map_epoch(&profile->recorded_code.map, &segment.span);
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
		struct segment next = segment_of(tally, stream, block, i);
		if (!current.records || next.verdict != current.verdict ||
		    next.slice != current.slice ||
		    memcmp(&next.epoch, &current.epoch, sizeof(next.epoch)) != 0) {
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
	for (; !chunk && !tally->error && tally->next_block < trace->blocks.count;
	     tally->next_block++)
		if (trace->blocks.items[tally->next_block].subject == tally->stream)
			chunk = &trace->blocks.items[tally->next_block];
	if (chunk && options->progress)
		options->progress(options->progress_context,
				  (double)tally->blocks_taken++ / (double)trace->blocks.count);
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
		rules->query = eustall_code_query_for(&trace->run, stream);
	}
	return NULL;
}

static void tally_deinit(struct tally *tally)
{
	for (size_t stream = 0; stream < EUSTALL_MAX_STREAMS; stream++) {
		free(tally->rules[stream].acquittals.list.items);
		free(tally->rules[stream].drops.list.items);
	}
	eustall_code_positions_deinit(&tally->place_keys);
	running_sums_deinit(&tally->places);
	running_sums_deinit(&tally->kernels);
}

static int compare_parts(const void *left, const void *right)
{
	return EUSTALL_COMPARE(((const struct eustall_slice_part *)left)->slice,
			       ((const struct eustall_slice_part *)right)->slice);
}

static struct eustall_error *sum_stream(struct tally *tally)
{
	const struct eustall_trace *trace = tally->profile->trace;
	struct eustall_stream_profile *stream = &tally->profile->streams[tally->stream];
	size_t block_count = 0;
	for (size_t i = 0; i < trace->blocks.count; i++)
		block_count += trace->blocks.items[i].subject == tally->stream;
	tally->next_block = 0;
	eustall_run_parallel(EUSTALL_MIN(tally->options->threads, block_count), sum_blocks, tally);
	EUSTALL_TRY(tally->error);
	EUSTALL_TRY(end_slice(tally));
	EUSTALL_SORT(&stream->slices, compare_parts);
	return pack_running(&tally->places, &stream->samples);
}

struct eustall_error *eustall_tally(struct eustall_profile *profile,
				    const struct eustall_profile_options *options)
{
	struct tally tally EUSTALL_CLEANUP(tally_deinit) = { profile, options,
							     .lock = PTHREAD_MUTEX_INITIALIZER };
	EUSTALL_TRY(gather_rules(&tally));
	EUSTALL_TRY(eustall_measure_lateness(profile->trace, &profile->recorded_code.map,
					     &tally.lateness_ns));
	EUSTALL_TRY(make_room(&tally.kernels, eustall_profile_kernel_count(profile) + 1));
	for (; tally.stream < profile->trace->run.stream_count; tally.stream++)
		EUSTALL_TRY(sum_stream(&tally));
	return NULL;
}
