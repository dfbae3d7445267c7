/* Trace Event JSON, for Perfetto. Each stream is a process, with times in microseconds. */
#include "base/clock.h"
#include "base/intern.h"
#include "judge/launch_phrases.h"
#include "render/json_writer.h"
#include "render/report.h"
#include "store/run.h"

#define UNKNOWN_DURATION_NS (1000 * EUSTALL_MS)
/* Programs and their tracks are numbered from here, after the streams. */
#define FIRST_PROGRAM 1000000
#define KERNEL_TRACK 100

static void begin_event(struct eustall_json *json, const char *phase, const char *name,
			const char *category, int64_t stream)
{
	eustall_json_begin_object(json, NULL);
	eustall_json_text(json, "ph", phase);
	eustall_json_text(json, "name", name);
	if (category)
		eustall_json_text(json, "cat", category);
	eustall_json_int(json, "pid", stream + 1);
}

static void end_with_name(struct eustall_json *json, const char *name)
{
	eustall_json_begin_object(json, "args");
	eustall_json_text(json, "name", name);
	eustall_json_end_object(json);
	eustall_json_end_object(json);
}

static void end_with_value(struct eustall_json *json, int64_t time_ns, const char *unit,
			   int64_t value)
{
	eustall_json_real(json, "ts", (double)time_ns / 1e3);
	eustall_json_begin_object(json, "args");
	eustall_json_int(json, unit, value);
	eustall_json_end_object(json);
	eustall_json_end_object(json);
}

static void put_names(struct eustall_json *json, struct eustall_store *store)
{
	EUSTALL_FOR_EACH(stream, eustall_select_streams(store, EUSTALL_NO_LIMIT)) {
		struct eustall_phrase name =
			eustall_phrase("%s%s%s", eustall_or_empty(stream->device_name),
				       stream->device_name ? " " : "", stream->name);
		if (stream->sums.samples && !stream->has_timeline)
			eustall_phrase_append(
				&name, " (times unknown: the whole run is shown as one second)");
		if (stream->failure)
			eustall_phrase_append(&name, " (failed: %s)", stream->failure);
		begin_event(json, "M", "process_name", NULL, stream->id);
		end_with_name(json, name.text);
	}
	/* Slices of one track must not overlap, so each kind gets its own. */
	EUSTALL_FOR_EACH(track, eustall_select_tracks(store)) {
		begin_event(json, "M", "thread_name", NULL, track->stream);
		eustall_json_int(json, "tid", track->track);
		end_with_name(json, track->kind);
	}
}

static void put_context(struct eustall_json *json, struct eustall_store *store)
{
	EUSTALL_FOR_EACH(span, eustall_select_interruptions(store)) {
		double duration_ns = eustall_or_nan(span->end_ns) - eustall_or_nan(span->start_ns);
		begin_event(json, "X",
			    eustall_phrase("%s%s", span->kind, span->inferred ? " (inferred)" : "")
				    .text,
			    span->is_loss ? "drop_window" : "event", span->stream);
		eustall_json_int(json, "tid", span->track);
		eustall_json_real(json, "ts", (double)eustall_or_zero(span->start_ns) / 1e3);
		eustall_json_real(json, "dur", isnan(duration_ns) ? 0 : duration_ns / 1e3);
		eustall_json_end_object(json);
	}
	EUSTALL_FOR_EACH(event, eustall_select_events(store, EUSTALL_EVENT_FREQUENCY)) {
		if (event->stream == EUSTALL_NULL)
			continue;
		begin_event(json, "C", "frequency", "context", event->stream);
		end_with_value(json, event->start_ns, "MHz", event->value);
	}
}

struct slice {
	int64_t stream;
	int64_t end_ns;
	/** The reasons whose counter is above zero. */
	unsigned raised;
};

static void put_counter(struct eustall_json *json, int64_t stream, int reason, int64_t time_ns,
			uint64_t samples)
{
	begin_event(json, "C", eustall_reasons[reason].name, "reason", stream);
	end_with_value(json, time_ns, "samples", (int64_t)samples);
}

/* A counter keeps its value until the next event, so a silence needs zeros. */
static void lower_counters(struct eustall_json *json, const struct slice *slice, unsigned kept)
{
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if ((slice->raised & ~kept) >> reason & 1)
			put_counter(json, slice->stream, reason, slice->end_ns, 0);
}

static void put_counters(struct eustall_json *json, struct eustall_store *store)
{
	struct slice last = { 0 };
	EUSTALL_FOR_EACH(row, eustall_select_timeline(store, UNKNOWN_DURATION_NS)) {
		struct slice slice = { row->stream, row->end_ns };
		int64_t start_ns = row->start_ns;
		struct eustall_counts counts = row->sums.counts;
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
			slice.raised |= (unsigned)(counts.of[reason] > 0) << reason;
		bool follows = slice.stream == last.stream && start_ns <= last.end_ns;
		lower_counters(json, &last, follows ? slice.raised : 0);
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
			if (counts.of[reason])
				put_counter(json, slice.stream, reason, start_ns,
					    counts.of[reason]);
		last = slice;
	}
	lower_counters(json, &last, 0);
}

static void put_span(struct eustall_json *json, int64_t track, int64_t start_ns, int64_t end_ns)
{
	eustall_json_int(json, "tid", track);
	eustall_json_real(json, "ts", (double)start_ns / 1e3);
	eustall_json_real(json, "dur", ((double)end_ns - (double)start_ns) / 1e3);
}

static void put_kernels(struct eustall_json *json, struct eustall_store *store)
{
	int64_t named_stream = EUSTALL_NULL;
	EUSTALL_FOR_EACH(slice, eustall_select_busiest_kernels(store)) {
		if (slice->stream != named_stream) {
			begin_event(json, "M", "thread_name", NULL, named_stream = slice->stream);
			eustall_json_int(json, "tid", KERNEL_TRACK);
			end_with_name(json, "kernel with the most samples");
		}
		begin_event(json, "X", slice->kernel, "kernel", slice->stream);
		put_span(json, KERNEL_TRACK, slice->start_ns, slice->end_ns);
		eustall_json_end_object(json);
	}
}

/* The processes that launched, and their tracks, each of which is named at its first event. */
struct programs {
	struct eustall_intern processes;
	struct eustall_intern tracks;
};

static void programs_deinit(struct programs *programs)
{
	eustall_intern_deinit(&programs->processes);
	eustall_intern_deinit(&programs->tracks);
}

static struct eustall_error *find_program(struct eustall_json *json, struct programs *programs,
					  int64_t trace, int64_t pid, const char *rank,
					  int64_t *ret)
{
	const int64_t key[] = { trace, pid };
	uint32_t count = eustall_intern_count(&programs->processes), number;
	EUSTALL_TRY(eustall_intern_add(&programs->processes, key, sizeof(key), &number));
	*ret = FIRST_PROGRAM + number;
	if (number < count)
		return NULL;
	begin_event(json, "M", "process_name", NULL, *ret);
	end_with_name(json, pid == EUSTALL_NULL
				    ? "other launches"
				    : eustall_phrase("process %lld%s%s", (long long)pid,
						     rank ? ", rank " : "", eustall_or_empty(rank))
					      .text);
	return NULL;
}

static struct eustall_error *begin_span(struct eustall_json *json, struct programs *programs,
					int64_t program, const char *track, const char *name,
					const char *category, int64_t start_ns, int64_t end_ns)
{
	struct eustall_phrase key = eustall_phrase("%lld %s", (long long)program, track);
	uint32_t count = eustall_intern_count(&programs->tracks), number;
	EUSTALL_TRY(eustall_intern_add(&programs->tracks, key.text, strlen(key.text), &number));
	if (number == count) {
		begin_event(json, "M", "thread_name", NULL, program);
		eustall_json_int(json, "tid", FIRST_PROGRAM + number);
		end_with_name(json, track);
	}
	begin_event(json, "X", name, category, program);
	put_span(json, FIRST_PROGRAM + number, start_ns, end_ns);
	return NULL;
}

/* Only the time of submission is known, so even a timed launch is a point. */
static struct eustall_error *put_launches(struct eustall_json *json, struct eustall_store *store)
{
	struct programs programs EUSTALL_CLEANUP(programs_deinit) = { 0 };
	int64_t program;
	bool may_be_short = eustall_store_launch_overview(store)->may_be_short;
	EUSTALL_FOR_EACH(launch, eustall_select_launch_times(store)) {
		struct eustall_phrase track = eustall_phrase("launches");
		if (launch->tile != EUSTALL_NULL)
			eustall_phrase_append(&track, " on tile %lld", (long long)launch->tile);
		if (may_be_short)
			eustall_phrase_append(&track, " (some may be missing)");
		EUSTALL_TRY(find_program(json, &programs, launch->trace, launch->pid, launch->rank,
					 &program));
		EUSTALL_TRY(begin_span(json, &programs, program, track.text,
				       launch->name ?: "various kernels", "launch",
				       launch->start_ns, launch->end_ns));
		eustall_json_begin_object(json, "args");
		EUSTALL_JSON_MEMBERS(json, launch, launches, gpu_ns, local_memory_bytes);
		eustall_json_bool(json, "launches_exact", !may_be_short);
		eustall_json_text(json, "geometry",
				  launch->are_draws
					  ? "draws"
					  : eustall_phrase_geometry(
						    &(struct eustall_geometry_row){
							    0, launch->size_x, launch->size_y,
							    launch->size_z, launch->count_x,
							    launch->count_y, launch->count_z })
						    .text);
		eustall_json_text(json, "from",
				  eustall_unless_empty(eustall_phrase_call_site(
							       launch->site_function,
							       launch->site_file, launch->site_line)
							       .text));
		eustall_json_end_object(json);
		eustall_json_end_object(json);
	}
	EUSTALL_FOR_EACH(range, eustall_select_ranges(store)) {
		EUSTALL_TRY(
			find_program(json, &programs, range->trace, range->pid, NULL, &program));
		EUSTALL_TRY(begin_span(
			json, &programs, program,
			eustall_phrase("ranges of thread %lld", (long long)range->thread).text,
			range->name, "range", range->start_ns, range->end_ns));
		eustall_json_end_object(json);
	}
	return NULL;
}

static void put_joined(struct eustall_json *json, const char *key,
		       const struct eustall_tally_row *texts)
{
	struct eustall_phrase joined = { "" };
	EUSTALL_FOR_EACH(tally, texts)
		eustall_phrase_append(&joined, "%s%s", *joined.text ? "," : "", tally->text);
	eustall_json_text(json, key, eustall_unless_empty(joined.text));
}

static struct eustall_error *write_report(struct eustall_run_view *run,
					  const struct eustall_report_options *options, FILE *out)
{
	struct eustall_store *store = run->store;
	(void)options;
	struct eustall_json json = { .out = out };
	eustall_json_begin_object(&json, NULL);
	eustall_json_begin_array(&json, "traceEvents");
	put_names(&json, store);
	put_context(&json, store);
	put_counters(&json, store);
	put_kernels(&json, store);
	EUSTALL_TRY(put_launches(&json, store));
	eustall_json_end_array(&json);
	eustall_json_text(&json, "displayTimeUnit", "ms");
	eustall_json_begin_object(&json, "otherData");
	put_joined(&json, "note", eustall_select_notes(store));
	put_joined(&json, "filter", eustall_select_filters(store));
	eustall_json_end_object(&json);
	eustall_json_end_object(&json);
	EUSTALL_TRY(eustall_store_check(store));
	return eustall_json_finish(&json);
}

static struct eustall_detail needs(const struct eustall_report_options *options)
{
	(void)options;
	return (struct eustall_detail){ .launch_times = true };
}

const struct eustall_report eustall_trace_event_report = { write_report, needs };
