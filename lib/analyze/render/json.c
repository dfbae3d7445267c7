/* The JSON report. schema/report.schema.json and eustall-report(5) describe it. */
#include "render/findings.h"
#include "render/json_writer.h"
#include "render/trust.h"
#include "render/views.h"

struct report {
	struct eustall_store *store;
	const struct eustall_report_options *options;
	struct eustall_json *json;
};

static void put_rows(struct report *report, const char *key, const char *sql)
{
	eustall_json_rows(report->json, key, eustall_query_start(report->store, sql, ""));
}

/* The statement's one parameter is its LIMIT. */
static void put_ranking(struct report *report, const char *key, const char *sql)
{
	eustall_json_rows(report->json, key,
			  eustall_query_start(report->store, sql, "i",
					      eustall_report_limit(report->options, -1)));
}

/* An array that is null unless the statement `known` gives true. */
static void put_rows_if(struct report *report, const char *key, const char *known, const char *sql)
{
	if (eustall_store_run(report->store, known, ""))
		put_rows(report, key, sql);
	else
		eustall_json_null(report->json, key);
}

static void put_object(struct report *report, const char *key, const char *sql)
{
	eustall_json_begin_object(report->json, key);
	EUSTALL_FOR_EACH_ROW(row, report->store, sql, "")
		eustall_json_members(report->json, row, 0);
	eustall_json_end_object(report->json);
}

static struct eustall_children list_children(struct report *report, const char *sql)
{
	return eustall_children_start(eustall_query_start(report->store, sql, ""));
}

/* With no children, this gives [] if their absence is known, and otherwise null. */
static void put_children(struct report *report, const char *key, struct eustall_children *children,
			 int64_t parent, bool known)
{
	if (!known && !eustall_children_has(children, parent)) {
		eustall_json_null(report->json, key);
		return;
	}
	bool plain_values = eustall_query_column_count(children->row) == 2;
	eustall_json_begin_array(report->json, key);
	for (; eustall_children_has(children, parent); eustall_children_advance(children)) {
		if (plain_values) {
			eustall_json_column(report->json, NULL, children->row, 1);
			continue;
		}
		eustall_json_begin_object(report->json, NULL);
		eustall_json_members(report->json, children->row, 1);
		eustall_json_end_object(report->json);
	}
	eustall_json_end_array(report->json);
}

static void put_traces(struct report *report)
{
	struct eustall_children arguments EUSTALL_CLEANUP(eustall_children_end) =
		list_children(report, "SELECT trace, text FROM arguments ORDER BY trace, position");
	eustall_json_begin_array(report->json, "traces");
	EUSTALL_FOR_EACH_ROW(
		row, report->store,
		"SELECT tool = 'eustall' AND loss_known, id, path, host, complete AS [complete?],"
		" (end_ns - start_ns) / 1e9 AS duration_s, start_ns / 1e9 AS start_s,"
		" end_ns / 1e9 AS end_s,"
		" strftime('%Y-%m-%dT%H:%M:%fZ', started_unix_ns / 1e9, 'unixepoch') AS started,"
		" tool, recording, piece, kernel_release, note, loss_known AS [loss_known?],"
		" exit_status, filter FROM traces ORDER BY id",
		"") {
		eustall_json_begin_object(report->json, NULL);
		eustall_json_members(report->json, row, 1);
		put_children(report, "command", &arguments, eustall_query_int(row, 1),
			     eustall_query_int(row, 0));
		eustall_json_end_object(report->json);
	}
	eustall_json_end_array(report->json);
}

struct topologies {
	struct eustall_children sizes;
	struct eustall_children slices;
	struct eustall_children subslices;
};

static struct topologies topologies_start(struct report *report)
{
	return (struct topologies){
		list_children(report,
			      "SELECT id, xe_cores, eus, threads_per_eu, threads, max_slices,"
			      " max_subslices, max_eus, subslice_stride, eu_stride,"
			      " slices_enabled_mask FROM stream_totals ORDER BY id"),
		list_children(report, "SELECT stream, stream << 16 | slice, slice,"
				      " enabled AS [enabled?], subslices_enabled_mask"
				      " FROM topology_slices ORDER BY stream, slice"),
		list_children(report,
			      "SELECT stream << 16 | slice, subslice, enabled AS [enabled?],"
			      " eus_enabled_mask, eus FROM topology_subslices"
			      " ORDER BY stream, slice, subslice"),
	};
}

static void topologies_end(struct topologies *topologies)
{
	eustall_children_end(&topologies->sizes);
	eustall_children_end(&topologies->slices);
	eustall_children_end(&topologies->subslices);
}

static void put_slices(struct report *report, struct topologies *topologies, int64_t stream)
{
	struct eustall_children *slices = &topologies->slices;
	eustall_json_begin_array(report->json, "slices");
	for (; eustall_children_has(slices, stream); eustall_children_advance(slices)) {
		eustall_json_begin_object(report->json, NULL);
		eustall_json_members(report->json, slices->row, 2);
		put_children(report, "subslices", &topologies->subslices,
			     eustall_query_int(slices->row, 1), true);
		eustall_json_end_object(report->json);
	}
	eustall_json_end_array(report->json);
}

static void put_topology(struct report *report, struct topologies *topologies, int64_t stream)
{
	eustall_json_begin_object(report->json, "topology");
	for (; eustall_children_has(&topologies->sizes, stream);
	     eustall_children_advance(&topologies->sizes))
		eustall_json_members(report->json, topologies->sizes.row, 1);
	if (eustall_children_has(&topologies->slices, stream))
		put_slices(report, topologies, stream);
	else
		eustall_json_null(report->json, "slices");
	eustall_json_end_object(report->json);
}

static const char streams_sql[] =
	"SELECT id, trace, number, gt, tile, layout, rate_cycles, reference_clock_hz, records,"
	" excluded_records, replayed_records, suspect_records, counted_suspect_records, " EUSTALL_JSON_COUNTS
	","
	" 1.0 * samples / xe_cores AS samples_per_xe_core, 1.0 * samples / eus AS samples_per_eu,"
	" device_name AS [device.name],"
	" iif(pci_id IS NULL, NULL, printf('0x%04x', pci_id)) AS [device.pci_id],"
	" pci_address AS [device.pci_address], driver AS [device.driver],"
	" failure, failed_ns / 1e9 AS failed_s, resets, engine_resets, full_resets, hangs,"
	" sampled_ns / 1e9 AS sampled_s, affected_ns / 1e9 AS affected_s,"
	" busy_without_records_ns / 1e9 AS busy_without_records_s"
	" FROM stream_totals JOIN stream_loss ON stream = id ORDER BY id";

static void put_streams(struct report *report)
{
	struct eustall_children xe_cores EUSTALL_CLEANUP(eustall_children_end) =
		list_children(report, "SELECT stream, xe_core, samples, overflows"
				      " FROM xe_core_samples ORDER BY stream, xe_core");
	struct topologies topologies EUSTALL_CLEANUP(topologies_end) = topologies_start(report);
	eustall_json_begin_array(report->json, "streams");
	EUSTALL_FOR_EACH_ROW(row, report->store, streams_sql, "") {
		int64_t stream = eustall_query_int(row, 0);
		eustall_json_begin_object(report->json, NULL);
		eustall_json_members(report->json, row, 0);
		put_topology(report, &topologies, stream);
		put_children(report, "xe_core_samples", &xe_cores, stream, false);
		eustall_json_end_object(report->json);
	}
	eustall_json_end_array(report->json);
}

static void put_totals(struct report *report)
{
	put_object(report, "totals", "SELECT records, " EUSTALL_JSON_COUNTS " FROM totals");
	put_object(report, "attribution",
		   "SELECT named, unknown, ambiguous, misaligned,"
		   " 1.0 * unknown / samples AS unknown_share,"
		   " 1.0 * ambiguous / samples AS ambiguous_share,"
		   " 1.0 * misaligned / samples AS misaligned_share FROM attribution");
}

static void put_index(struct eustall_json *json, const char *key, int64_t index)
{
	if (index < 0)
		eustall_json_null(json, key);
	else
		eustall_json_int(json, key, index);
}

static void put_finding(struct report *report, const struct eustall_finding *finding)
{
	struct eustall_json *json = report->json;
	eustall_json_begin_object(json, NULL);
	eustall_json_text(json, "kind", finding->kind);
	eustall_json_text(json, "statement", finding->statement);
	eustall_json_text(json, "evidence", finding->evidence);
	eustall_json_text(json, "cure", finding->cure);
	eustall_json_int(json, "samples", finding->samples);
	put_index(json, "kernel_id", finding->kernel_id);
	EUSTALL_FOR_EACH_ROW(row, report->store,
			     "SELECT (SELECT name FROM kernels WHERE id = ?1) AS kernel,"
			     " iif(?2 < 0, NULL, printf('0x%x', ?2)) AS offset,"
			     " (SELECT path FROM files WHERE id = ?3) AS file",
			     "iii", finding->kernel_id, finding->offset, finding->file_id)
		eustall_json_members(json, row, 0);
	put_index(json, "line", finding->line);
	eustall_json_end_object(json);
}

static struct eustall_error *put_statements(struct report *report)
{
	struct eustall_json *json = report->json;
	struct eustall_trust trust EUSTALL_CLEANUP(eustall_trust_deinit) = { 0 };
	struct eustall_findings findings EUSTALL_CLEANUP(eustall_findings_deinit) = { 0 };
	EUSTALL_TRY(eustall_trust_collect(report->store, &trust));
	EUSTALL_TRY(eustall_findings_collect(report->store, &findings));

	eustall_json_begin_array(json, "trust");
	for (size_t i = 0; i < trust.statements.count; i++) {
		const struct eustall_statement *statement = &trust.statements.items[i];
		eustall_json_begin_object(json, NULL);
		eustall_json_text(json, "severity", eustall_severity_name(statement->severity));
		eustall_json_text(json, "topic", statement->topic);
		eustall_json_text(json, "text", statement->text);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);

	eustall_json_begin_array(json, "findings");
	for (size_t i = 0; i < findings.count; i++)
		put_finding(report, &findings.items[i]);
	eustall_json_end_array(json);
	return NULL;
}

static void put_groups(struct report *report)
{
	put_ranking(report, "kernels",
		    "SELECT id, name, short_name, symbol, " EUSTALL_JSON_COUNTS ","
		    " size_bytes, simd_width, registers, spill_bytes, local_memory_bytes,"
		    " threads_per_eu, max_threads_per_eu FROM kernel_totals"
		    " JOIN kernels ON id = kernel_id " EUSTALL_KERNEL_ORDER " LIMIT ?");
	if (report->options->by == EUSTALL_BY_FUNCTION)
		put_ranking(report, "functions",
			    "SELECT function AS name, kernel_id, kernel, " EUSTALL_JSON_COUNTS
			    " FROM function_totals WHERE kind = 'code' " EUSTALL_FUNCTION_ORDER
			    " LIMIT ?");
	if (report->options->by == EUSTALL_BY_LINE)
		put_ranking(report, "lines",
			    "SELECT file, line, kernel_id, kernel, " EUSTALL_JSON_COUNTS
			    " FROM line_totals WHERE kind = 'code' " EUSTALL_LINE_ORDER " LIMIT ?");
}

// clang-format off
static const char ips_sql[] =
	"SELECT location, instruction IS NOT NULL AND (SELECT has_code FROM kernels"
	" WHERE id = kernel_id), ip, " EUSTALL_JSON_COUNTS ", kind,"
	" misaligned AS [misaligned?], recording, kernel_id, kernel,"
	" " EUSTALL_SQL_HEX("offset") " AS offset, function, file, line, instruction"
	" FROM (SELECT * FROM ip_totals " EUSTALL_IP_ORDER " LIMIT ?)";

/* In the order of ips_sql, without summing the locations that wait for nothing. */
static const char waits_sql[] =
	"SELECT l.id, " EUSTALL_SQL_HEX("cause_offset") " AS offset, w.file, w.line,"
	" w.instruction, w.reason FROM kernels AS k CROSS JOIN locations AS l ON l.kernel = k.id"
	" CROSS JOIN wait_causes AS w ON w.kernel_id = k.id AND w.offset = l.offset"
	" ORDER BY (SELECT sum(samples) FROM samples WHERE location = l.id) DESC, address,"
	" l.offset, kind, short_name, l.id, w.reason DESC, cause_offset";

static const char causes_sql[] =
	"SELECT kernel_id, kernel, reason, " EUSTALL_SQL_HEX("offset") " AS offset, file, line,"
	" instruction, stalls, shared_stalls"
	" FROM (SELECT * FROM cause_totals " EUSTALL_CAUSE_ORDER " LIMIT ?)";

static const char slices_sql[] =
	"SELECT stream, start_ns / 1e9 AS start_s, end_ns / 1e9 AS end_s,"
	" " EUSTALL_SQL_HEX("address") " AS ip, k.id AS kernel_id, k.name AS kernel,"
	" " EUSTALL_SQL_HEX("l.offset") " AS offset, " EUSTALL_JSON_COUNTS
	" FROM slice_samples JOIN locations AS l ON l.id = location"
	" LEFT JOIN kernels AS k ON k.id = l.kernel"
	" ORDER BY stream, start_ns, samples DESC, address, location";
// clang-format on

static void put_ips(struct report *report)
{
	struct eustall_children waits EUSTALL_CLEANUP(eustall_children_end) =
		list_children(report, waits_sql);
	eustall_json_begin_array(report->json, "ips");
	EUSTALL_FOR_EACH_ROW(row, report->store, ips_sql, "i",
			     eustall_report_limit(report->options, -1)) {
		eustall_json_begin_object(report->json, NULL);
		eustall_json_members(report->json, row, 2);
		put_children(report, "waits_on", &waits, eustall_query_int(row, 0),
			     eustall_query_int(row, 1));
		eustall_json_end_object(report->json);
	}
	eustall_json_end_array(report->json);
}

static void put_causes(struct report *report)
{
	eustall_view_keep_causes(report->store);
	put_ranking(report, "causes", causes_sql);
	put_ranking(report, "cause_lines",
		    "SELECT kernel_id, kernel, reason, file, line, stalls, shared_stalls"
		    " FROM cause_line_totals " EUSTALL_CAUSE_LINE_ORDER " LIMIT ?");
}

static void put_times(struct report *report)
{
	static const char recorded[] = "SELECT max(loss_known) FROM traces";
	put_rows_if(report, "drop_windows",
		    "SELECT max(loss_known) OR EXISTS (SELECT 1 FROM windows) FROM traces",
		    "SELECT stream, cause, start_ns / 1e9 AS start_s, end_ns / 1e9 AS end_s,"
		    " inferred AS [inferred?] FROM windows ORDER BY stream, start_ns, cause");
	put_rows_if(report, "pauses", recorded,
		    "SELECT trace, stream, start_ns / 1e9 AS start_s, end_ns / 1e9 AS end_s"
		    " FROM pauses ORDER BY trace, start_ns, stream");
	put_rows_if(report, "events", recorded,
		    "SELECT trace, stream, kind, start_ns / 1e9 AS start_s, end_ns / 1e9 AS end_s,"
		    " value, text FROM events WHERE kind <> 'pause'"
		    " ORDER BY trace, start_ns, stream, kind");
	if (eustall_store_run(report->store, "SELECT 1 FROM slice_samples LIMIT 1", ""))
		put_rows(report, "slices", slices_sql);
}

static void put_cluster(struct report *report)
{
	eustall_view_keep(report->store, "unit_totals");
	put_rows(report, "hosts",
		 "SELECT host, streams, failed_streams, windows, " EUSTALL_JSON_COUNTS
		 " FROM unit_totals WHERE scope = 'host' ORDER BY host");
	put_rows(report, "gpus",
		 "SELECT host, pci_address, streams, failed_streams, windows, " EUSTALL_JSON_COUNTS
		 " FROM unit_totals WHERE scope = 'gpu' ORDER BY host, pci_address");
	if (!eustall_view_keep_outliers(report->store)) {
		eustall_json_rows(report->json, "outliers", NULL);
		return;
	}
	put_rows(report, "outliers",
		 "SELECT host, pci_address, measure, value, typical FROM outliers"
		 " ORDER BY excess DESC, host, pci_address, measure");
}

static void put_remarks(struct report *report)
{
	put_rows(report, "unreadable_inputs",
		 "SELECT path, error FROM unreadable_inputs ORDER BY path");
	eustall_json_begin_array(report->json, "notices");
	EUSTALL_FOR_EACH_ROW(row, report->store, "SELECT text FROM notices ORDER BY text", "")
		eustall_json_column(report->json, NULL, row, 0);
	eustall_json_end_array(report->json);
}

struct eustall_error *eustall_report_json(struct eustall_store *store,
					  const struct eustall_report_options *options, FILE *out)
{
	struct eustall_json json = { .out = out };
	struct report report = { store, options, &json };
	eustall_view_keep_streams(store);
	eustall_view_keep(store, "kernel_totals");
	eustall_view_keep(store, "attribution");

	eustall_json_begin_object(&json, NULL);
	eustall_json_text(&json, "format", "eustall-report");
	eustall_json_int(&json, "version", 1);
	put_traces(&report);
	put_streams(&report);
	put_totals(&report);
	EUSTALL_TRY(put_statements(&report));
	put_groups(&report);
	put_ips(&report);
	put_causes(&report);
	put_times(&report);
	put_cluster(&report);
	put_remarks(&report);
	/* Left unclosed after a failure, so that part of a report cannot pass for the whole. */
	EUSTALL_TRY(eustall_store_check(store));
	if (!json.out_of_memory)
		eustall_json_end_object(&json);
	return eustall_json_finish(&json);
}
