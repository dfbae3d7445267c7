/* The JSON report. schema/report.schema.json and eustall-report(5) describe it. */
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "judge/findings.h"
#include "judge/notices.h"
#include "judge/trust.h"
#include "render/json_code.h"
#include "render/json_launches.h"
#include "store/run.h"

static void put_date(struct eustall_json *json, const char *key, int64_t unix_ns)
{
	int64_t unix_ms = llround(eustall_time_s(eustall_or_zero(unix_ns)) * 1e3);
	struct tm date;
	char text[32];
	strftime(text, sizeof(text), "%FT%T", gmtime_r(&(time_t){ unix_ms / 1000 }, &date));
	eustall_json_text(
		json, key,
		unix_ns < 0 ? NULL : eustall_phrase("%s.%03dZ", text, (int)(unix_ms % 1000)).text);
}

static void put_span(struct eustall_json *json, int64_t start_ns, int64_t end_ns)
{
	eustall_json_real(json, "start_s", eustall_time_s(start_ns));
	eustall_json_real(json, "end_s", eustall_time_s(end_ns));
}

static void put_command(struct eustall_json *json, struct eustall_store *store,
			const struct eustall_trace_row *trace)
{
	EUSTALL_ROWS(argument) = eustall_select_arguments(store, trace->id);
	bool has_row = eustall_rows_next(argument);
	if (!eustall_json_begin_array_if(
		    json, "command",
		    has_row || (trace->loss_known && strcmp(trace->tool, "eustall") == 0)))
		return;
	for (; has_row; has_row = eustall_rows_next(argument))
		eustall_json_text(json, NULL, argument->text);
	eustall_json_end_array(json);
}

static void put_trace(struct eustall_json *json, struct eustall_store *store,
		      const struct eustall_trace_row *trace)
{
	EUSTALL_JSON_MEMBERS(json, trace, id, path, host);
	if (trace->complete == EUSTALL_NULL)
		eustall_json_null(json, "complete");
	else
		eustall_json_bool(json, "complete", trace->complete);
	eustall_json_real(json, "duration_s",
			  (eustall_or_nan(trace->end_ns) - eustall_or_nan(trace->start_ns)) / 1e9);
	put_span(json, trace->start_ns, trace->end_ns);
	put_date(json, "started", trace->started_unix_ns);
	EUSTALL_JSON_MEMBERS(json, trace, tool, recording, piece, kernel_release, note, loss_known,
			     exit_status, filter);
	put_command(json, store, trace);
}

static void put_slices(struct eustall_json *json, struct eustall_store *store, int64_t stream)
{
	EUSTALL_ROWS(slice) = eustall_select_slices(store, stream);
	EUSTALL_ROWS(subslice) = eustall_select_subslices(store, stream);
	bool has_subslice = eustall_rows_next(subslice);
	if (!eustall_json_begin_array_if(json, "slices", eustall_rows_next(slice)))
		return;
	do {
		eustall_json_begin_object(json, NULL);
		EUSTALL_JSON_MEMBERS(json, slice, slice, enabled, subslices_enabled_mask);
		eustall_json_begin_array(json, "subslices");
		for (; has_subslice && subslice->slice == slice->slice;
		     has_subslice = eustall_rows_next(subslice)) {
			eustall_json_begin_object(json, NULL);
			EUSTALL_JSON_MEMBERS(json, subslice, subslice, enabled, eus_enabled_mask,
					     eus);
			eustall_json_end_object(json);
		}
		eustall_json_end_array(json);
		eustall_json_end_object(json);
	} while (eustall_rows_next(slice));
	eustall_json_end_array(json);
}

static void put_xe_cores(struct eustall_json *json, struct eustall_store *store, int64_t stream)
{
	EUSTALL_ROWS(core) = eustall_select_xe_cores(store, stream);
	if (!eustall_json_begin_array_if(json, "xe_core_samples", eustall_rows_next(core)))
		return;
	do {
		eustall_json_begin_object(json, NULL);
		EUSTALL_JSON_MEMBERS(json, core, xe_core, samples, overflows);
		eustall_json_end_object(json);
	} while (eustall_rows_next(core));
	eustall_json_end_array(json);
}

static void put_stream(struct eustall_json *json, struct eustall_store *store,
		       const struct eustall_stream_total_row *stream)
{
	EUSTALL_JSON_MEMBERS(json, stream, id, trace, number, gt, tile, layout, rate_cycles,
			     reference_clock_hz);
	EUSTALL_JSON_MEMBERS(json, stream, records, excluded_records, replayed_records,
			     suspect_records, counted_suspect_records);
	eustall_json_sums(json, &stream->sums);
	eustall_json_real(json, "samples_per_xe_core",
			  (double)stream->sums.samples / eustall_or_nan(stream->xe_cores));
	eustall_json_real(json, "samples_per_eu",
			  (double)stream->sums.samples / eustall_or_nan(stream->eus));
	eustall_json_begin_object(json, "device");
	eustall_json_text(json, "name", stream->device_name);
	eustall_json_text(json, "pci_id",
			  stream->pci_id == EUSTALL_NULL
				  ? NULL
				  : eustall_phrase("0x%04" PRIx64, (uint64_t)stream->pci_id).text);
	EUSTALL_JSON_MEMBERS(json, stream, pci_address, driver);
	eustall_json_int(json, "index", stream->device_index);
	eustall_json_end_object(json);
	EUSTALL_JSON_MEMBERS(json, stream, failure);
	eustall_json_real(json, "failed_s", eustall_time_s(stream->failed_ns));
	EUSTALL_JSON_MEMBERS(json, stream, resets, engine_resets, full_resets, hangs);
	eustall_json_real(json, "sampled_s", eustall_time_s(stream->sampled_ns));
	eustall_json_real(json, "affected_s", eustall_time_s(stream->affected_ns));
	eustall_json_real(json, "busy_without_records_s",
			  eustall_time_s(stream->busy_without_records_ns));
	eustall_json_begin_object(json, "topology");
	EUSTALL_JSON_MEMBERS(json, stream, xe_cores, eus, threads_per_eu, threads, max_slices,
			     max_subslices, max_eus);
	EUSTALL_JSON_MEMBERS(json, stream, subslice_stride, eu_stride, slices_enabled_mask);
	put_slices(json, store, stream->id);
	eustall_json_end_object(json);
	put_xe_cores(json, store, stream->id);
}

static void put_totals(struct eustall_json *json, const struct eustall_overview_row *run)
{
	eustall_json_begin_object(json, "totals");
	EUSTALL_JSON_MEMBERS(json, run, records);
	eustall_json_sums(json, &run->sums);
	eustall_json_end_object(json);
	eustall_json_begin_object(json, "attribution");
	EUSTALL_JSON_MEMBERS(json, run, named, unknown, ambiguous, misaligned);
	eustall_json_real(json, "unknown_share", (double)run->unknown / (double)run->sums.samples);
	eustall_json_real(json, "ambiguous_share",
			  (double)run->ambiguous / (double)run->sums.samples);
	eustall_json_real(json, "misaligned_share",
			  (double)run->misaligned / (double)run->sums.samples);
	eustall_json_end_object(json);
}

static struct eustall_error *put_trust(struct eustall_json *json, struct eustall_store *store)
{
	struct eustall_trust trust EUSTALL_CLEANUP(eustall_trust_deinit) = { 0 };
	EUSTALL_TRY(eustall_trust_collect(store, &trust));
	eustall_json_begin_array(json, "trust");
	for (size_t i = 0; i < trust.statements.count; i++) {
		const struct eustall_statement *statement = &trust.statements.items[i];
		eustall_json_begin_object(json, NULL);
		eustall_json_text(json, "severity", eustall_severity_name(statement->severity));
		eustall_json_text(json, "topic", eustall_topic_name(statement->topic));
		EUSTALL_JSON_MEMBERS(json, statement, text);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);
	return NULL;
}

static struct eustall_error *put_findings(struct eustall_json *json,
					  const struct eustall_run_view *run)
{
	struct eustall_store *store = run->store;
	struct eustall_findings findings = { 0 };
	EUSTALL_TRY(eustall_findings_collect(run, &findings));
	eustall_json_begin_array(json, "findings");
	for (size_t i = 0; i < findings.count; i++) {
		const struct eustall_finding *finding = &findings.items[i];
		EUSTALL_ROWS(file) = eustall_select_file(store, finding->file_id);
		eustall_json_begin_object(json, NULL);
		EUSTALL_JSON_MEMBERS(json, finding, kind);
		eustall_json_text(json, "class", eustall_view_class_name(finding->class));
		eustall_json_text(json, "statement", finding->statement.text);
		eustall_json_text(json, "evidence", finding->evidence.text);
		eustall_json_text(json, "explanation",
				  *finding->explanation.text
					  ? eustall_phrase("%s %s", finding->subject.text,
							   finding->explanation.text)
						    .text
					  : NULL);
		eustall_json_text(json, "summary", eustall_unless_empty(finding->summary.text));
		eustall_json_text(json, "cure", eustall_unless_empty(finding->cure.text));
		eustall_json_text(json, "cure_id", eustall_cure_name(finding->cure_id));
		EUSTALL_JSON_MEMBERS(json, finding, samples, kernel_id);
		eustall_json_text(json, "kernel",
				  eustall_store_kernel(store, finding->kernel_id).name);
		eustall_json_hex(json, "offset", finding->offset);
		eustall_json_text(json, "file", eustall_rows_next(file) ? file->path : NULL);
		EUSTALL_JSON_MEMBERS(json, finding, line, column);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);
	return NULL;
}

static void put_candidates(struct eustall_json *json, struct eustall_store *store)
{
	EUSTALL_JSON_FOR_EACH(json, "candidates", candidate,
			      eustall_select_candidates(store, true)) {
		EUSTALL_JSON_MEMBERS(json, candidate, name, short_name);
		eustall_json_hex(json, "address", candidate->address);
		EUSTALL_JSON_MEMBERS(json, candidate, size_bytes, samples, concurrent_samples);
	}
}

static void put_times(struct eustall_json *json, struct eustall_store *store)
{
	const struct eustall_overview_row *run = eustall_store_overview(store);
	if (run->any_knows_loss || run->windows > 0) {
		EUSTALL_JSON_FOR_EACH(json, "drop_windows", window, eustall_select_windows(store)) {
			EUSTALL_JSON_MEMBERS(json, window, stream);
			eustall_json_text(json, "cause", eustall_loss_causes[window->cause]);
			put_span(json, window->start_ns, window->end_ns);
			EUSTALL_JSON_MEMBERS(json, window, inferred);
		}
	} else {
		eustall_json_null(json, "drop_windows");
	}
	if (!run->any_knows_loss) {
		eustall_json_null(json, "pauses");
		eustall_json_null(json, "events");
		return;
	}
	EUSTALL_JSON_FOR_EACH(json, "pauses", pause, eustall_select_pauses(store)) {
		EUSTALL_JSON_MEMBERS(json, pause, trace, stream);
		put_span(json, pause->start_ns, pause->end_ns);
	}
	EUSTALL_JSON_FOR_EACH(json, "events", event, eustall_select_other_events(store)) {
		EUSTALL_JSON_MEMBERS(json, event, trace, stream);
		eustall_json_text(json, "kind", eustall_event_kinds[event->kind]);
		put_span(json, event->start_ns, event->end_ns);
		EUSTALL_JSON_MEMBERS(json, event, value, text);
	}
}

static void put_time_slices(struct eustall_json *json, struct eustall_store *store)
{
	EUSTALL_JSON_FOR_EACH(json, "slices", slice, eustall_select_slice_samples(store)) {
		EUSTALL_JSON_MEMBERS(json, slice, stream);
		put_span(json, slice->start_ns, slice->end_ns);
		eustall_json_hex(json, "ip", slice->address);
		EUSTALL_JSON_MEMBERS(json, slice, kernel_id, kernel);
		eustall_json_hex(json, "offset", slice->offset);
		eustall_json_sums(json, &slice->sums);
	}
}

static void put_cluster(struct eustall_json *json, struct eustall_store *store)
{
	EUSTALL_JSON_FOR_EACH(json, "hosts", host, eustall_select_hosts(store)) {
		EUSTALL_JSON_MEMBERS(json, host, host, streams, failed_streams, windows);
		eustall_json_sums(json, &host->sums);
	}
	EUSTALL_JSON_FOR_EACH(json, "gpus", gpu, eustall_select_gpus(store)) {
		EUSTALL_JSON_MEMBERS(json, gpu, host, pci_address, streams, failed_streams,
				     windows);
		eustall_json_sums(json, &gpu->sums);
	}
	EUSTALL_JSON_FOR_EACH(json, "other_gpus", gpu, eustall_select_apart_gpus(store)) {
		EUSTALL_JSON_MEMBERS(json, gpu, host, pci_address);
		eustall_json_int(json, "index", gpu->device_index);
		eustall_json_text(json, "name", gpu->device_name);
		eustall_json_sums(json, &gpu->sums);
		EUSTALL_JSON_FOR_EACH(json, "processes", process,
				      eustall_select_apart_processes(store, gpu))
			EUSTALL_JSON_MEMBERS(json, process, pid, name);
	}
	EUSTALL_JSON_FOR_EACH(json, "outliers", outlier, eustall_select_outliers(store)) {
		EUSTALL_JSON_MEMBERS(json, outlier, host, pci_address);
		eustall_json_text(json, "measure", eustall_measures[outlier->measure]);
		EUSTALL_JSON_MEMBERS(json, outlier, value, typical);
	}
}

static struct eustall_error *put_remarks(struct eustall_json *json, struct eustall_store *store)
{
	EUSTALL_JSON_FOR_EACH(json, "unreadable_inputs", input,
			      eustall_select_unreadable_inputs(store))
		EUSTALL_JSON_MEMBERS(json, input, path, error);
	struct eustall_notices notices EUSTALL_CLEANUP(eustall_notices_deinit) = { 0 };
	EUSTALL_TRY(eustall_notices_collect(store, &notices));
	eustall_json_begin_array(json, "notices");
	for (size_t i = 0; i < notices.texts.count; i++)
		eustall_json_text(json, NULL, notices.texts.items[i]);
	eustall_json_end_array(json);
	return NULL;
}

static struct eustall_error *write_report(struct eustall_run_view *run,
					  const struct eustall_report_options *options, FILE *out)
{
	struct eustall_store *store = run->store;
	struct eustall_json writer = { .out = out }, *json = &writer;
	eustall_json_begin_object(json, NULL);
	eustall_json_text(json, "format", "eustall-report");
	eustall_json_int(json, "version", 1);
	EUSTALL_JSON_FOR_EACH(json, "traces", trace, eustall_select_traces(store))
		put_trace(json, store, trace);
	EUSTALL_JSON_FOR_EACH(json, "streams", stream,
			      eustall_select_streams(store, EUSTALL_NO_LIMIT))
		put_stream(json, store, stream);
	put_totals(json, eustall_store_overview(store));
	EUSTALL_TRY(put_trust(json, store));
	EUSTALL_TRY(put_findings(json, run));
	EUSTALL_TRY(eustall_json_code(json, run, options));
	eustall_json_launches(json, store, options);
	put_candidates(json, store);
	put_times(json, store);
	if (eustall_store_overview(store)->has_slices)
		put_time_slices(json, store);
	put_cluster(json, store);
	/* Left unclosed after a failure, so that part of a report cannot pass for the whole. */
	EUSTALL_TRY(put_remarks(json, store));
	if (!json->out_of_memory)
		eustall_json_end_object(json);
	return eustall_json_finish(json);
}

static struct eustall_detail needs(const struct eustall_report_options *options)
{
	struct eustall_detail detail = eustall_report_needs_all(options);
	detail.summarized = EUSTALL_SUMMARIZE_ALL;
	return detail;
}

const struct eustall_report eustall_json_report = { write_report, needs };
