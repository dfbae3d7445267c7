/* Trace Event JSON, for Perfetto. Each stream is a process, with times in microseconds. */
#include "base/clock.h"
#include "judge/phrase.h"
#include "render/json_writer.h"
#include "render/report.h"
#include "store/run.h"

#define UNKNOWN_DURATION_NS (1000 * EUSTALL_MS)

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
	EUSTALL_FOR_EACH(event, eustall_select_events(store, "frequency")) {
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

static void put_joined(struct eustall_json *json, const char *key,
		       const struct eustall_tally_row *texts)
{
	struct eustall_phrase joined = { "" };
	EUSTALL_FOR_EACH(tally, texts)
		eustall_phrase_append(&joined, "%s%s", *joined.text ? "," : "", tally->text);
	eustall_json_text(json, key, eustall_unless_empty(joined.text));
}

static struct eustall_error *write_report(struct eustall_store *store,
					  const struct eustall_report_options *options, FILE *out)
{
	(void)options;
	struct eustall_json json = { .out = out };
	eustall_json_begin_object(&json, NULL);
	eustall_json_begin_array(&json, "traceEvents");
	put_names(&json, store);
	put_context(&json, store);
	put_counters(&json, store);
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
	return (struct eustall_detail){ 0 };
}

const struct eustall_report eustall_trace_event_report = { write_report, needs };
