/* Trace Event JSON, for Perfetto. Each stream is a process, with times in microseconds. */
#include "render/json_writer.h"
#include "render/views.h"

/* The rows of these statements are events as they stand. */
static const char *const event_statements[] = {
	"SELECT 'M' AS ph, 'process_name' AS name, id + 1 AS pid, ifnull(device_name || ' ', '')"
	" || n.name || iif(samples > 0 AND id NOT IN (SELECT stream FROM timeline),"
	" ' (times unknown: the whole run is shown as one second)', '')"
	" || ifnull(' (failed: ' || failure || ')', '') AS [args.name]"
	" FROM stream_totals JOIN stream_names AS n ON stream = id ORDER BY id",

	/* Slices of one track must not overlap, so each kind gets its own. */
	"SELECT DISTINCT 'M' AS ph, 'thread_name' AS name, stream + 1 AS pid, track AS tid,"
	" kind AS [args.name] FROM interruptions ORDER BY stream, track",

	"SELECT 'X' AS ph, kind || iif(inferred, ' (inferred)', '') AS name,"
	" iif(is_loss, 'drop_window', 'event') AS cat, stream + 1 AS pid, track AS tid,"
	" ifnull(start_ns, 0) / 1e3 AS ts, ifnull(end_ns - start_ns, 0) / 1e3 AS dur"
	" FROM interruptions ORDER BY stream, start_ns, track",

	"SELECT 'C' AS ph, 'frequency' AS name, 'context' AS cat, stream + 1 AS pid,"
	" start_ns / 1e3 AS ts, value AS [args.MHz] FROM events"
	" WHERE kind = 'frequency' AND stream IS NOT NULL ORDER BY stream, start_ns",
};

static const char slices_sql[] =
	"SELECT stream, start_ns, end_ns, " EUSTALL_REASON_COLUMNS " FROM timeline_totals"
	" UNION ALL SELECT id, 0, 1000000000, " EUSTALL_REASON_COLUMNS " FROM stream_totals"
	" WHERE samples > 0 AND id NOT IN (SELECT stream FROM timeline) ORDER BY 1, 2";

struct slice {
	int64_t stream;
	int64_t end_ns;
	/** The reasons whose counter is above zero. */
	unsigned raised;
};

static void put_counter(struct eustall_json *json, int64_t stream, int reason, int64_t time_ns,
			uint64_t samples)
{
	eustall_json_begin_object(json, NULL);
	eustall_json_text(json, "ph", "C");
	eustall_json_text(json, "name", eustall_reasons[reason].name);
	eustall_json_text(json, "cat", "reason");
	eustall_json_int(json, "pid", stream + 1);
	eustall_json_real(json, "ts", (double)time_ns / 1e3);
	eustall_json_begin_object(json, "args");
	eustall_json_int(json, "samples", (int64_t)samples);
	eustall_json_end_object(json);
	eustall_json_end_object(json);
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
	EUSTALL_FOR_EACH_ROW(row, store, slices_sql, "") {
		struct slice slice = { eustall_query_int(row, 0), eustall_query_int(row, 2) };
		int64_t start_ns = eustall_query_int(row, 1);
		struct eustall_counts counts;
		eustall_query_counts(row, 3, &counts);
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

struct eustall_error *eustall_report_trace_event(struct eustall_store *store,
						 const struct eustall_report_options *options,
						 FILE *out)
{
	(void)options;
	struct eustall_json json = { .out = out };
	eustall_view_keep_streams(store);
	eustall_json_begin_object(&json, NULL);
	eustall_json_begin_array(&json, "traceEvents");
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(event_statements); i++) {
		EUSTALL_FOR_EACH_ROW(row, store, event_statements[i], "") {
			eustall_json_begin_object(&json, NULL);
			eustall_json_members(&json, row, 0);
			eustall_json_end_object(&json);
		}
	}
	put_counters(&json, store);
	eustall_json_end_array(&json);
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT 'ms' AS displayTimeUnit,"
			     " group_concat(DISTINCT note) AS [otherData.note],"
			     " group_concat(DISTINCT filter) AS [otherData.filter] FROM traces",
			     "")
		eustall_json_members(&json, row, 0);
	eustall_json_end_object(&json);
	EUSTALL_TRY(eustall_store_check(store));
	return eustall_json_finish(&json);
}
