#include "profile/resets.h"

#include "gpu/ring.h"
#include "profile/last_reads.h"
#include "profile/repeats.h"

/* A replay takes up to two passes of the reader: see EUSTALL_MAX_REPLAY_READS. */
#define MAX_REPLAY_PASSES 2
/* Those of a reset's window on i915, with enough before them to show the pace. */
#define READS_AROUND_RESET 256
/* The recorder looks at i915's count of resets several times in this, and restarts the stream. */
#define COUNT_LAG_NS EUSTALL_SECOND
/* Well above any GPU's rings. It bounds the memory that a trace can ask for. */
#define MAX_HISTORY_RECORDS (4 << 20)

/* What happened on a stream from one start of sampling to the next. */
struct stretch {
	int64_t start_ns;
	int64_t end_ns;
	bool is_last;
	/** Reads that the recorder withheld, the oldest first. */
	const struct eustall_event *unwritten[EUSTALL_MAX_REPLAY_READS];
	size_t unwritten_count;
	const struct eustall_event *large_read;
	const struct eustall_event *busy;
	const struct eustall_event *restart;
	const struct eustall_event *reset;
	/** The last time for which the queue was full, and all the bytes that were thrown away
	 * then. */
	int64_t backlog_end_ns;
	uint64_t backlog_bytes;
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
	/** It came far faster than the stream's records ever had. */
	bool is_large;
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
	/** The records of the largest read that was judged alone, and not found to be a replay. */
	uint64_t largest_burst;
};

/* Any one sign but unwritten memory has an innocent cause too, so it takes two to be sure. */
static enum verdict weigh(const struct evidence *seen)
{
	const struct eustall_repeats *repeats = &seen->repeats;
	if (seen->is_unwritten || (repeats->echo && seen->is_large) ||
	    seen->is_aligned + repeats->echo + seen->stream_stopped >= 2)
		return REPLAY;
	bool has_sign = seen->is_aligned || seen->is_large || seen->stream_stopped;
	if (repeats->echo || (has_sign && repeats->are_stale) ||
	    (seen->is_aligned && repeats->faint_echo) || (seen->is_large && seen->stream_stopped))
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
		/* A pass ends with a read that finds the stream empty. */
		passes += read.since_ns > before_ns;
		goes_on = follows && i < EUSTALL_MAX_REPLAY_READS && passes <= MAX_REPLAY_PASSES;
	}
	tail.start_ns = EUSTALL_MAX(tail.start_ns, stretch->start_ns);
	seen->is_large =
		stretch->large_read && stretch->large_read->end_ns >= tail.read_times.start_ns;
	return tail;
}

/* Those before a tail, back to the last read that was doubted. */
static uint64_t count_real_records(const struct stream_judge *judge, const struct tail *tail)
{
	const struct eustall_read *reads = judge->last.reads.items;
	uint64_t count = 0;
	for (size_t i = tail->read_count;
	     i < judge->last.reads.count && reads[i].time_ns > judge->last_doubted_ns; i++)
		count += reads[i].record_count;
	return count;
}

static uint64_t count_lap_records(const struct eustall_gt *gt)
{
	return (uint64_t)gt->ring_bytes / EUSTALL_RECORD_BYTES *
	       eustall_topology_xe_cores(&gt->topology);
}

/* The stream went on after the trace's last reads, with more than the rest of a replay. */
static bool precedes_backlog(const struct stream_judge *judge, const struct stretch *stretch,
			     const struct tail *tail)
{
	int64_t after_ns = stretch->backlog_end_ns - tail->read_times.end_ns;
	return stretch->backlog_bytes && after_ns > 0 &&
	       (after_ns > EUSTALL_MAX_REPLAY_READS * EUSTALL_REPLAY_SPAN_NS ||
		stretch->backlog_bytes / EUSTALL_RECORD_BYTES >
			MAX_REPLAY_PASSES * count_lap_records(&judge->stream->gt));
}

static struct eustall_error *compare_with_past(struct stream_judge *judge, const struct tail *tail,
					       struct eustall_repeats *ret)
{
	struct eustall_last_reads *last = &judge->last;
	uint64_t lap_records = count_lap_records(&judge->stream->gt);
	uint64_t wanted = EUSTALL_MIN(tail->record_count + 2 * lap_records, MAX_HISTORY_RECORDS);
	EUSTALL_TRY(eustall_last_reads_fetch(last, tail->read_times.end_ns, 0, wanted));
	EUSTALL_TRY(eustall_find_repeats(last->hashes.items, last->hashes.count, tail->record_count,
					 count_real_records(judge, tail), ret));
	/* What the rings held may lie in an earlier piece. */
	if (judge->trace->run.piece && last->hashes.count < tail->record_count + lap_records)
		ret->are_stale = true;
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
	if (precedes_backlog(judge, stretch, tail))
		tail->read_count = 0;

	/* The comparison takes milliseconds, and a run can have many thousands of pauses. */
	bool has_sign = seen.stream_stopped || seen.is_aligned || seen.is_large;
	if (tail->read_count && !seen.is_unwritten &&
	    (has_sign || stretch->restart || stretch->is_last))
		EUSTALL_TRY(compare_with_past(judge, tail, &seen.repeats));
	if (tail->read_count || seen.is_unwritten)
		*verdict = weigh(&seen);
	return NULL;
}

/* Leave out the reads of a tail that is not real, and tell of the loss from there to `end_ns`. */
static struct eustall_error *pass_verdict(struct stream_judge *judge, enum verdict verdict,
					  const struct tail *tail, int64_t end_ns, bool is_reported)
{
	struct eustall_reset_findings *findings = judge->findings;
	if (verdict == REAL)
		return NULL;
	judge->last_doubted_ns = end_ns;
	bool is_replay = verdict == REPLAY;
	if (tail->read_count)
		EUSTALL_TRY(EUSTALL_APPEND(is_replay ? &findings->replayed.list
						     : &findings->suspect.list,
					   tail->read_times));
	struct eustall_window window = { is_replay ? EUSTALL_LOSS_RESET : EUSTALL_LOSS_SUSPECT,
					 is_replay, tail->start_ns, end_ns };
	if (is_replay && !is_reported)
		EUSTALL_TRY(EUSTALL_APPEND(&findings->inferred.list, window));
	return EUSTALL_APPEND(&judge->losses->list, window);
}

static struct eustall_error *judge_stretch(struct stream_judge *judge,
					   const struct stretch *stretch)
{
	struct tail tail = { 0 };
	enum verdict verdict = REAL;
	EUSTALL_TRY(judge_tail(judge, stretch, &tail, &verdict));
	EUSTALL_TRY(pass_verdict(judge, verdict, &tail, stretch->end_ns, stretch->reset));

	struct eustall_window window = { .end_ns = stretch->end_ns };
	if (stretch->restart && verdict != REPLAY) {
		window.cause = EUSTALL_LOSS_RESTART;
		window.start_ns = stretch->restart->start_ns;
	} else if (stretch->busy && verdict == REAL && !stretch->reset &&
		   judge->stream->gt.flags & EUSTALL_GT_HIDES_RESETS &&
		   !judge->last.has_reported_reset) {
		window.cause = EUSTALL_LOSS_SUSPECT;
		window.start_ns = stretch->busy->start_ns;
	} else {
		return NULL;
	}
	return EUSTALL_APPEND(&judge->losses->list, window);
}

/* i915 does not count every engine reset, and goes on after its replay, which takes one read. */
static struct eustall_error *judge_large_read(struct stream_judge *judge,
					      const struct eustall_event *event)
{
	EUSTALL_TRY(eustall_last_reads_fetch(&judge->last, event->end_ns, 2, 0));
	const struct eustall_read *reads = judge->last.reads.items;
	if (!judge->last.reads.count || reads->time_ns != event->end_ns ||
	    reads->record_count / 2 <= judge->largest_burst)
		return NULL;
	struct tail tail = { 1, reads->record_count,
			     .read_times = { .start_ns = reads->time_ns, .end_ns = reads->time_ns },
			     .start_ns = eustall_worker_saw_until_ns(reads->since_ns) };
	struct evidence seen = { .is_large = !event->value };
	EUSTALL_TRY(compare_with_past(judge, &tail, &seen.repeats));
	enum verdict verdict = weigh(&seen);
	if (verdict != REPLAY && seen.is_large)
		judge->largest_burst = tail.record_count;
	return pass_verdict(judge, verdict, &tail, event->end_ns, false);
}

static struct eustall_error *leave_out(struct stream_judge *judge, const struct eustall_read *read)
{
	return EUSTALL_APPEND(
		&judge->findings->replayed.list,
		(struct eustall_window){ .start_ns = read->time_ns, .end_ns = read->time_ns });
}

/* The recorder drops the read after which i915's count has grown, but the count can lag a little.
 */
static struct eustall_error *judge_counted_reset(struct stream_judge *judge,
						 const struct eustall_event *reset)
{
	EUSTALL_TRY(eustall_last_reads_fetch(&judge->last, reset->end_ns, 1, 0));
	const struct eustall_read *last = judge->last.reads.items;
	bool is_in_doubt = judge->last.reads.count && last->since_ns >= reset->start_ns &&
			   last->time_ns > reset->end_ns - COUNT_LAG_NS;
	return is_in_doubt ? leave_out(judge, last) : NULL;
}

/* The recorders of format versions 1 and 2 kept it, somewhere in a wide window. */
static struct eustall_error *find_kept_replay(struct stream_judge *judge,
					      const struct eustall_event *reset)
{
	EUSTALL_TRY(eustall_last_reads_fetch(&judge->last, reset->end_ns, READS_AROUND_RESET, 0));
	struct eustall_pace pace = { 0 };
	for (size_t i = judge->last.reads.count, passes = 0;
	     i-- > 0 && passes < MAX_REPLAY_PASSES;) {
		const struct eustall_read *read = &judge->last.reads.items[i];
		struct eustall_delivery delivery = { read->since_ns, read->time_ns,
						     read->record_count };
		if (!eustall_pace_is_exceeded(&pace, delivery) ||
		    (read->time_ns < reset->start_ns && read->time_ns > judge->last_doubted_ns)) {
			eustall_pace_add(&pace, delivery);
		} else if (read->time_ns >= reset->start_ns) {
			EUSTALL_TRY(leave_out(judge, read));
			passes++;
		}
	}
	judge->last_doubted_ns = reset->end_ns;
	return NULL;
}

/* i915 goes on after its replay, so no tail shows it. */
static struct eustall_error *judge_event(struct stream_judge *judge,
					 const struct eustall_event *event)
{
	bool is_marked = judge->stream->gt.flags & EUSTALL_GT_REPLAYS_AND_GOES_ON;
	if (event->kind == EUSTALL_EVENT_RESET && event->value == EUSTALL_RESET_ENGINE)
		return is_marked ? judge_counted_reset(judge, event)
				 : find_kept_replay(judge, event);
	return is_marked && event->kind == EUSTALL_EVENT_LARGE_READ ? judge_large_read(judge, event)
								    : NULL;
}

/* Returns whether the event ends the stretch. */
static bool note_event(struct stretch *stretch, const struct eustall_event *event)
{
	if (event->kind == EUSTALL_EVENT_BACKLOG) {
		bool continues = event->start_ns <= stretch->backlog_end_ns;
		stretch->backlog_bytes = continues * stretch->backlog_bytes + event->value;
		stretch->backlog_end_ns = event->end_ns;
	}
	if (event->kind == EUSTALL_EVENT_UNWRITTEN &&
	    stretch->unwritten_count < EUSTALL_ARRAY_SIZE(stretch->unwritten))
		stretch->unwritten[stretch->unwritten_count++] = event;
	else if (event->kind == EUSTALL_EVENT_LARGE_READ)
		stretch->large_read = event;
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
	bool is_i915 = judge.stream->gt.flags & EUSTALL_GT_NAMES_XE_CORES;
	if (is_i915 || judge.stream->gt.flags & EUSTALL_GT_REPLAYS)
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
		if (is_i915)
			EUSTALL_TRY(judge_event(&judge, event));
		if (!note_event(&stretch, event) || event->end_ns >= trace->end_ns)
			continue;
		stretch.end_ns = event->end_ns;
		EUSTALL_TRY(judge_stretch(&judge, &stretch));
		stretch = (struct stretch){ .start_ns = event->end_ns };
	}
	stretch.end_ns = trace->end_ns;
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
