#include "profile/resets.h"

#include "gpu/ring.h"
#include "profile/last_reads.h"
#include "profile/repeats.h"

/* A replay takes up to two passes of the reader: see EUSTALL_MAX_REPLAY_READS. */
#define MAX_REPLAY_PASSES 2
#define SIZE_MARGIN 2
/* Well above any GPU's rings. It bounds the memory that a trace can ask for. */
#define MAX_HISTORY_RECORDS (4 << 20)

/* What happened on a stream from one start of sampling to the next. */
struct stretch {
	int64_t start_ns;
	int64_t end_ns;
	bool is_last;
	/** How many of the stream's events have ended by then. */
	size_t event_count;
	/** Reads that the recorder withheld, the oldest first. */
	const struct eustall_event *unwritten[EUSTALL_MAX_REPLAY_READS];
	size_t unwritten_count;
	const struct eustall_event *busy;
	const struct eustall_event *restart;
	const struct eustall_event *reset;
};

/* The last reads of a stretch. */
struct tail {
	/** Of the reads that are in the trace. */
	size_t read_count;
	uint64_t record_count;
	struct eustall_window read_times;
	/** Its records, and the reset if there was one, are no older than this. */
	int64_t start_ns;
};

struct evidence {
	/** It held memory that the GPU never wrote. */
	bool is_unwritten;
	/** Then the GPU hung, or worked and gave no records. */
	bool stream_stopped;
	/** It left the rings' pointers where a replay leaves them. */
	bool is_aligned;
	bool exceeds_clock;
	/** It is far larger than the reads before it. */
	bool is_unusual;
	struct eustall_repeats repeats;
};

enum verdict {
	REAL,
	SUSPECT,
	REPLAY,
};

struct stream_judge {
	const struct eustall_trace *trace;
	const struct eustall_stream_info *stream;
	struct eustall_reset_findings *findings;
	struct eustall_windows *losses;
	/** Those of the stream, in the order of their ends. */
	EUSTALL_ARRAY(const struct eustall_event *) events;
	struct eustall_last_reads last;
	int64_t last_doubted_ns;
};

/* Any one sign but unwritten memory has an innocent cause too, so it takes two to be sure. */
static enum verdict weigh(const struct evidence *seen)
{
	bool is_burst = seen->exceeds_clock && seen->is_unusual;
	int signs = (is_burst || seen->is_aligned) + seen->repeats.echo + seen->stream_stopped;
	if (seen->is_unwritten || signs >= 2)
		return REPLAY;
	if (is_burst || seen->repeats.echo || (signs && seen->repeats.are_stale) ||
	    (seen->is_aligned && seen->repeats.faint_echo) ||
	    (seen->stream_stopped && seen->is_unusual))
		return SUSPECT;
	return REAL;
}

/* Counting back from the stretch's end, through the withheld reads and then the others. */
static bool read_at(const struct stream_judge *judge, const struct stretch *stretch, size_t index,
		    struct eustall_read *ret)
{
	if (index < stretch->unwritten_count) {
		const struct eustall_event *event =
			stretch->unwritten[stretch->unwritten_count - 1 - index];
		*ret = (struct eustall_read){ event->start_ns, event->end_ns };
		return true;
	}
	index -= stretch->unwritten_count;
	if (index >= judge->last.reads.count)
		return false;
	*ret = judge->last.reads.items[index];
	return ret->time_ns > stretch->start_ns;
}

static struct tail find_tail(const struct stream_judge *judge, const struct stretch *stretch,
			     struct evidence *seen)
{
	struct tail tail = { .start_ns = stretch->end_ns };
	struct eustall_read read, before;
	bool goes_on = read_at(judge, stretch, 0, &read);
	seen->is_aligned = goes_on && read.aligned;
	for (size_t i = 0, passes = 1; goes_on; read = before) {
		bool has_before = read_at(judge, stretch, ++i, &before);
		int64_t before_ns = has_before ? before.time_ns : stretch->start_ns;
		bool follows = has_before && read.since_ns - before_ns < EUSTALL_REPLAY_SPAN_NS;
		tail.start_ns = eustall_worker_saw_until_ns(
			follows ? EUSTALL_MIN(before_ns, read.since_ns) : read.since_ns);
		if (read.record_count) {
			tail.read_times.start_ns = read.time_ns;
			if (!tail.read_count++)
				tail.read_times.end_ns = read.time_ns;
			tail.record_count += read.record_count;
		}
		seen->exceeds_clock |= eustall_read_exceeds_clock(
			&judge->stream->gt, judge->stream->rate_cycles, read.record_count,
			before_ns, read.since_ns, read.time_ns);
		/* A pass ends with a read that finds the stream empty. */
		passes += read.since_ns > before_ns;
		goes_on = follows && i < EUSTALL_MAX_REPLAY_READS && passes <= MAX_REPLAY_PASSES;
	}
	tail.start_ns = EUSTALL_MAX(tail.start_ns, stretch->start_ns);
	return tail;
}

/* The reads before a tail, back to the last one that was doubted. */
struct real_reads {
	uint64_t record_count;
	/** The most records in as many successive reads as a replay can take. */
	uint64_t largest_run;
};

static struct real_reads survey_real_reads(const struct stream_judge *judge,
					   const struct tail *tail)
{
	const struct eustall_read *reads = judge->last.reads.items;
	struct real_reads real = { 0 };
	uint64_t run = 0;
	for (size_t i = tail->read_count;
	     i < judge->last.reads.count && reads[i].time_ns > judge->last_doubted_ns; i++) {
		real.record_count += reads[i].record_count;
		run += reads[i].record_count;
		if (i >= tail->read_count + EUSTALL_MAX_REPLAY_READS)
			run -= reads[i - EUSTALL_MAX_REPLAY_READS].record_count;
		real.largest_run = EUSTALL_MAX(real.largest_run, run);
	}
	return real;
}

static uint64_t records_in_a_lap(const struct eustall_gt *gt)
{
	return (uint64_t)gt->ring_bytes / EUSTALL_RECORD_BYTES *
	       eustall_topology_xe_cores(&gt->topology);
}

/* Whether the recorder dropped more than a replay can hold after the last read that it kept. */
static bool went_on_in_backlog(const struct stream_judge *judge, const struct stretch *stretch)
{
	int64_t after_ns = eustall_worker_saw_until_ns(judge->last.reads.items[0].since_ns);
	uint64_t record_count = 0;
	for (size_t i = stretch->event_count; i-- && judge->events.items[i]->end_ns > after_ns;) {
		const struct eustall_event *event = judge->events.items[i];
		if (event->kind == EUSTALL_EVENT_BACKLOG && event->start_ns > after_ns)
			record_count += event->value / EUSTALL_RECORD_BYTES;
	}
	return record_count > EUSTALL_MAX_REPLAY_READS * records_in_a_lap(&judge->stream->gt);
}

static struct eustall_error *compare_with_past(struct stream_judge *judge,
					       const struct stretch *stretch,
					       const struct tail *tail, struct evidence *seen)
{
	struct eustall_last_reads *last = &judge->last;
	uint64_t lap_records = records_in_a_lap(&judge->stream->gt);
	uint64_t wanted = EUSTALL_MIN(tail->record_count + 2 * lap_records, MAX_HISTORY_RECORDS);
	EUSTALL_TRY(eustall_last_reads_fetch(last, stretch->end_ns, 0, wanted));
	struct real_reads real = survey_real_reads(judge, tail);
	seen->is_unusual = tail->record_count > SIZE_MARGIN * real.largest_run;
	EUSTALL_TRY(eustall_find_repeats(last->hashes.items, last->hashes.count, tail->record_count,
					 real.record_count, &seen->repeats));
	/* What the rings held may lie in an earlier piece. */
	if (judge->trace->run.piece && last->hashes.count < tail->record_count + lap_records)
		seen->repeats.are_stale = true;
	return NULL;
}

static struct eustall_error *judge_tail(struct stream_judge *judge, const struct stretch *stretch,
					struct tail *tail, enum verdict *verdict)
{
	const struct eustall_gt *gt = &judge->stream->gt;
	if (!(gt->flags & EUSTALL_GT_REPLAYS) || judge->last.has_reported_reset)
		return NULL;
	EUSTALL_TRY(eustall_last_reads_fetch(&judge->last, stretch->end_ns,
					     EUSTALL_MAX_REPLAY_READS + 1, 0));
	/* A driver that reports one reset reports them all, whatever its version says. */
	if (judge->last.has_reported_reset)
		return NULL;
	struct evidence seen = { .is_unwritten = stretch->unwritten_count > 0,
				 .stream_stopped = stretch->busy || stretch->reset };
	*tail = find_tail(judge, stretch, &seen);
	if (tail->read_count && !seen.is_unwritten && went_on_in_backlog(judge, stretch))
		return NULL;

	/* The comparison takes milliseconds, and a run can have many thousands of pauses. */
	bool has_sign = seen.stream_stopped || seen.is_aligned || seen.exceeds_clock;
	if (tail->read_count && !seen.is_unwritten && (has_sign || stretch->is_last))
		EUSTALL_TRY(compare_with_past(judge, stretch, tail, &seen));
	if (tail->read_count || seen.is_unwritten)
		*verdict = weigh(&seen);
	return NULL;
}

static struct eustall_error *judge_stretch(struct stream_judge *judge,
					   const struct stretch *stretch)
{
	struct eustall_reset_findings *findings = judge->findings;
	struct tail tail = { 0 };
	enum verdict verdict = REAL;
	EUSTALL_TRY(judge_tail(judge, stretch, &tail, &verdict));
	if (verdict != REAL)
		judge->last_doubted_ns = stretch->end_ns;
	if (verdict != REAL && tail.read_count)
		EUSTALL_TRY(EUSTALL_APPEND(verdict == REPLAY ? &findings->replayed.list
							     : &findings->suspect.list,
					   tail.read_times));

	struct eustall_window window = { EUSTALL_LOSS_RESET, true, tail.start_ns, stretch->end_ns };
	if (verdict == REPLAY) {
		if (!stretch->reset)
			EUSTALL_TRY(EUSTALL_APPEND(&findings->inferred.list, window));
		return EUSTALL_APPEND(&judge->losses->list, window);
	}
	window = (struct eustall_window){ EUSTALL_LOSS_SUSPECT, false, tail.start_ns,
					  stretch->end_ns };
	bool may_have_been_dead = stretch->busy && !stretch->restart && !stretch->reset &&
				  judge->stream->gt.flags & EUSTALL_GT_HIDES_RESETS &&
				  !judge->last.has_reported_reset;
	if (verdict == REAL && may_have_been_dead)
		window.start_ns = stretch->busy->start_ns;
	if (verdict == SUSPECT || may_have_been_dead)
		EUSTALL_TRY(EUSTALL_APPEND(&judge->losses->list, window));
	if (!stretch->restart)
		return NULL;
	return EUSTALL_APPEND(&judge->losses->list,
			      (struct eustall_window){ EUSTALL_LOSS_RESTART, false,
						       stretch->restart->start_ns,
						       stretch->end_ns });
}

/* Returns whether the event ends the stretch. */
static bool note_event(struct stretch *stretch, const struct eustall_event *event)
{
	if (event->kind == EUSTALL_EVENT_UNWRITTEN &&
	    stretch->unwritten_count < EUSTALL_ARRAY_SIZE(stretch->unwritten))
		stretch->unwritten[stretch->unwritten_count++] = event;
	else if (event->kind == EUSTALL_EVENT_BUSY)
		stretch->busy = event;
	else if (event->kind == EUSTALL_EVENT_RESTART)
		stretch->restart = event;
	else if (event->kind == EUSTALL_EVENT_RESET)
		stretch->reset = event;
	return event->kind == EUSTALL_EVENT_PAUSE || stretch->restart || stretch->reset;
}

static int compare_ends(const void *left, const void *right)
{
	const struct eustall_event *a = *(const struct eustall_event *const *)left;
	const struct eustall_event *b = *(const struct eustall_event *const *)right;
	return a->end_ns != b->end_ns ? EUSTALL_COMPARE(a->end_ns, b->end_ns)
				      : EUSTALL_COMPARE(a, b);
}

static void stream_judge_deinit(struct stream_judge *judge)
{
	free(judge->events.items);
	eustall_last_reads_deinit(&judge->last);
}

struct eustall_error *eustall_find_resets(const struct eustall_trace *trace, uint32_t stream,
					  struct eustall_reset_findings *findings,
					  struct eustall_windows *losses)
{
	struct stream_judge judge EUSTALL_CLEANUP(
		stream_judge_deinit) = { trace, &trace->run.streams[stream], findings, losses };
	if (judge.stream->gt.flags & EUSTALL_GT_REPLAYS)
		EUSTALL_TRY(eustall_last_reads_init(&judge.last, trace, stream));
	for (size_t i = 0; i < trace->events.count; i++) {
		const struct eustall_event *event = &trace->events.items[i];
		if (event->stream == stream || event->stream == EUSTALL_ALL_STREAMS)
			EUSTALL_TRY(EUSTALL_APPEND(&judge.events, event));
	}
	EUSTALL_SORT(&judge.events, compare_ends);

	struct stretch stretch = { 0 };
	for (size_t i = 0; i < judge.events.count; i++) {
		const struct eustall_event *event = judge.events.items[i];
		if (!note_event(&stretch, event) || event->end_ns >= trace->end_ns)
			continue;
		stretch.end_ns = event->end_ns;
		stretch.event_count = i + 1;
		EUSTALL_TRY(judge_stretch(&judge, &stretch));
		stretch = (struct stretch){ .start_ns = event->end_ns };
	}
	stretch.end_ns = trace->end_ns;
	stretch.event_count = judge.events.count;
	stretch.is_last = true;
	EUSTALL_TRY(judge_stretch(&judge, &stretch));
	eustall_windows_merge(&findings->replayed);
	eustall_windows_merge(&findings->suspect);
	return NULL;
}

void eustall_reset_findings_deinit(struct eustall_reset_findings *findings)
{
	free(findings->replayed.list.items);
	free(findings->suspect.list.items);
	free(findings->inferred.list.items);
}
