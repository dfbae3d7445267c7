/*
 * One stream is summed at a time. Threads take its blocks in turn. Consecutive
 * reads that are alike in everything that attribution depends on form a segment, whose records are
 * summed by ip before any ip is looked up.
 */
#include "profile/tally.h"

#include <pthread.h>

#include "base/threads.h"
#include "profile/lateness.h"
#include "profile/places.h"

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
	struct eustall_moment moment;
	uint64_t records;
	struct eustall_xe_core_sums *xe_cores;
};

struct stream_rules {
	struct eustall_windows acquittals;
	struct eustall_windows drops;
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
	struct eustall_place_sums sums;
	struct eustall_error *error;
};

static bool is_counted(const struct tally *tally, enum verdict verdict)
{
	return verdict == COUNTED || (verdict == SUSPECT && tally->options->count_suspect);
}

static struct eustall_error *add_segment(struct tally *tally, uint32_t stream,
					 const struct segment *segment, struct eustall_block *block)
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
							       segment->moment.span.since_ns,
							       segment->moment.span.time_ns });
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
	return eustall_place_sums_add(&tally->sums, &segment->moment, block);
}

/* The first failure is kept, and stops all threads. Call with the lock held. */
static void note_error(struct tally *tally, struct eustall_error *error)
{
	if (tally->error)
		eustall_error_destroy(error);
	else
		tally->error = error;
}

static void end_segment(struct tally *tally, uint32_t stream, const struct segment *segment,
			struct eustall_block *block)
{
	pthread_mutex_lock(&tally->lock);
	if (!tally->error)
		note_error(tally, add_segment(tally, stream, segment, block));
	pthread_mutex_unlock(&tally->lock);
	eustall_block_discard(block);
	block->sizes = (struct eustall_record_sizes){ 0 };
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
				   .moment.span = eustall_sample_times_of(block, index,
									  tally->lateness_ns) };
	if (!is_counted(tally, segment.verdict))
		return segment;
	/* A read at the very end belongs to the last slice, not to an empty one after it. */
	int64_t time_ns = EUSTALL_MIN(read->time_ns, profile->end_ns - 1);
	segment.moment.slice =
		profile->slice_ns ? EUSTALL_MAX(time_ns, profile->start_ns) / profile->slice_ns : 0;
	segment.moment.epoch =
		eustall_code_map_epoch(&profile->recorded_code.map, &segment.moment.span);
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
		    next.moment.slice != current.moment.slice ||
		    !eustall_code_epochs_equal(&next.moment.epoch, &current.moment.epoch)) {
			if (current.records)
				end_segment(tally, stream, &current, block);
			current = next;
			if (names_xe_cores)
				current.xe_cores = memset(&xe_cores, 0, sizeof(xe_cores));
		}
		current.moment.span.time_ns =
			EUSTALL_MAX(current.moment.span.time_ns, read->time_ns);
		current.records += read->record_count;
		EUSTALL_TRY(eustall_block_sum(block, read->record_count, current.xe_cores));
	}
	if (current.records)
		end_segment(tally, stream, &current, block);
	return NULL;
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
	}
	return NULL;
}

static void tally_deinit(struct tally *tally)
{
	for (size_t stream = 0; stream < EUSTALL_MAX_STREAMS; stream++) {
		free(tally->rules[stream].acquittals.list.items);
		free(tally->rules[stream].drops.list.items);
	}
	eustall_place_sums_deinit(&tally->sums);
}

static struct eustall_error *sum_stream(struct tally *tally)
{
	const struct eustall_trace *trace = tally->profile->trace;
	size_t block_count = 0;
	for (size_t i = 0; i < trace->blocks.count; i++)
		block_count += trace->blocks.items[i].subject == tally->stream;
	tally->next_block = 0;
	EUSTALL_TRY(eustall_place_sums_begin(&tally->sums, tally->stream));
	eustall_run_parallel(EUSTALL_MIN(tally->options->threads, block_count), sum_blocks, tally);
	EUSTALL_TRY(tally->error);
	return eustall_place_sums_end(&tally->sums);
}

struct eustall_error *eustall_tally(struct eustall_profile *profile,
				    const struct eustall_profile_options *options)
{
	struct tally tally EUSTALL_CLEANUP(tally_deinit) = {
		profile,
		options,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.sums = { profile, options->slice_ns != 0 },
	};
	EUSTALL_TRY(gather_rules(&tally));
	EUSTALL_TRY(eustall_measure_lateness(profile->trace, &profile->recorded_code.map,
					     &tally.lateness_ns));
	for (; tally.stream < profile->trace->run.stream_count; tally.stream++)
		EUSTALL_TRY(sum_stream(&tally));
	return NULL;
}
