#include "store/connection.h"

static const char overview_sql[] =
	"SELECT * FROM (SELECT count(*) AS traces, count(DISTINCT recording) AS recordings,"
	" count(DISTINCT host) AS hosts, count(DISTINCT tool) AS tools, min(path) AS path, "
	"max(host) AS host, min(started_unix_ns) AS started_unix_ns, "
	"total(1.0 * end_ns - start_ns) / 1e9 / count(DISTINCT "
	"iif(end_ns, recording, NULL)) AS mean_duration_s, max(loss_known) AS "
	"any_knows_loss, min(loss_known) AS all_know_loss, count(*) FILTER (WHERE NOT "
	"complete) AS incomplete_traces, count(filter) AS is_filtered, max(tool = 'iaprof')"
	" AS is_subsampled FROM traces), (SELECT count(*) AS streams, count(DISTINCT "
	"device_name) AS device_models, count(failure) AS failed_streams, "
	"sum(excluded_records) AS excluded_records, sum(replayed_records) AS "
	"replayed_records, sum(suspect_records) AS suspect_records, "
	"sum(counted_suspect_records) AS counted_suspect_records, "
	"max(silence_end_ns - silence_start_ns) AS longest_silence_ns, "
	"max(busy_without_records_ns) AS was_busy_without_records, iif(min(rate_cycles) = "
	"max(rate_cycles), rate_cycles, NULL) AS rate_cycles FROM streams), (SELECT "
	"sum(windows) AS windows, sum(affected_ns) AS affected_ns, sum(sampled_ns) AS "
	"sampled_ns FROM stream_loss), (SELECT max(ns) AS longest_ns FROM (SELECT "
	"sum(end_ns - start_ns) AS ns FROM traces GROUP BY recording)), (SELECT "
	"group_concat(tool, ', ') AS tool_names FROM (SELECT DISTINCT tool FROM traces "
	"ORDER BY 1)), (SELECT group_concat(device_name, ', ') AS device_names FROM (SELECT"
	" DISTINCT device_name FROM streams ORDER BY 1)), (SELECT count(*) AS "
	"unreadable_inputs FROM unreadable_inputs), (SELECT ifnull(sum(pieces), 0) AS "
	"missing_pieces FROM missing_pieces), (SELECT max(kind = 'pause') AS was_paused, "
	"max(kind = 'other_client') AS had_other_clients FROM events), (SELECT EXISTS "
	"(SELECT 1 FROM slice_samples) AS has_slices), (SELECT count(kernel_id) AS kernels,"
	" count(*) AS groups FROM kernel_totals), (SELECT named, unknown, ambiguous, "
	"misaligned FROM attribution), (SELECT ifnull(sum(samples), 0) AS shader_samples FROM "
	"kernel_totals JOIN kernels ON id = kernel_id WHERE stage > 0), totals";

void eustall_store_summarize(struct eustall_store *store)
{
	eustall_store_keep(store, "stream_totals");
	eustall_store_keep(store, "stream_loss");
	eustall_store_keep(store, "stream_names");
	eustall_store_keep(store, "totals");
	struct eustall_overview_row counted = store->overview;
	eustall_store_fetch(store, eustall_overview_type(), overview_sql, NULL, &store->overview);
	store->overview.locations = counted.locations;
	store->overview.bare_addresses = counted.bare_addresses;
	store->overview.detailed_kernels = counted.detailed_kernels;
	store->overview.stray_share = counted.stray_share;
}

const struct eustall_overview_row *eustall_store_overview(const struct eustall_store *store)
{
	return &store->overview;
}

struct eustall_conditions_row eustall_store_conditions(struct eustall_store *store)
{
	struct eustall_conditions_row row;
	eustall_store_fetch(
		store, eustall_conditions_type(),
		"SELECT (SELECT group_concat(gpu, ', ') FROM (SELECT printf('%s (0x%04x, %d of its "
		"tiles busy)', device_name, pci_id, count(DISTINCT printf('%d %s %d', recording, "
		"pci_address, gt))) AS gpu FROM stream_totals AS s JOIN traces AS t ON t.id = "
		"s.trace WHERE samples > 0 AND pci_id IS NOT NULL GROUP BY pci_id)) AS gpus, "
		"(SELECT group_concat(layout, ', ') FROM (SELECT DISTINCT layout FROM stream_totals"
		" WHERE samples > 0 ORDER BY 1)) AS layouts, (SELECT group_concat(filter, ', ') "
		"FROM (SELECT DISTINCT filter FROM traces ORDER BY 1)) AS filters, "
		"EXISTS (SELECT 1 FROM traces WHERE filter GLOB '--time *' AND "
		"substr(filter, instr(filter, ',') + 1, 1) NOT IN ('', ' ')) AS has_time_limit, "
		"EXISTS (SELECT 1 FROM traces WHERE filter GLOB '--time *') AS has_time_filter, "
		"EXISTS (SELECT 1 FROM events WHERE kind = 'deadline') AS has_deadline",
		NULL, &row);
	return row;
}

const struct eustall_trace_row *eustall_select_traces(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_trace_type(), "SELECT * FROM traces ORDER BY id",
				    NULL);
}

const struct eustall_argument_row *eustall_select_arguments(struct eustall_store *store,
							    int64_t trace)
{
	return eustall_store_select(store, eustall_argument_type(),
				    "SELECT * FROM arguments WHERE trace = :id ORDER BY position",
				    EUSTALL_WITH(.id = trace));
}

const struct eustall_unreadable_input_row *
eustall_select_unreadable_inputs(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_unreadable_input_type(),
		"SELECT path, error FROM unreadable_inputs ORDER BY path, error", NULL);
}

const struct eustall_notice_row *eustall_select_notices(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_notice_type(),
		"SELECT kind, detail, max(text) AS text FROM owned_notices GROUP BY kind, detail",
		NULL);
}

const struct eustall_tally_row *eustall_select_notes(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_tally_type(),
		"SELECT note AS text, count(*) AS count FROM traces WHERE note <> '' GROUP BY note "
		"ORDER BY min(id)",
		NULL);
}

const struct eustall_tally_row *eustall_select_filters(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_tally_type(),
		"SELECT filter AS text, count(*) AS count FROM traces WHERE filter <> '' GROUP BY "
		"filter ORDER BY min(id)",
		NULL);
}

const struct eustall_tally_row *eustall_select_commands(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_tally_type(),
		"SELECT command AS text, count(*) AS count FROM (SELECT trace, group_concat(text, '"
		" ') AS command FROM (SELECT trace, substr(text, 1, 200) AS text FROM arguments "
		"WHERE position < 100 ORDER BY trace, position) GROUP BY trace) GROUP BY command "
		"ORDER BY count DESC, min(trace)",
		NULL);
}

const struct eustall_tally_row *eustall_select_gpu_models(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_tally_type(),
		"SELECT device_name AS text, count(DISTINCT ifnull(host, '') || ' ' || pci_address)"
		" AS count FROM streams JOIN traces ON traces.id = trace WHERE device_name || "
		"pci_address IS NOT NULL GROUP BY device_name ORDER BY count DESC, text",
		NULL);
}

const struct eustall_stream_total_row *eustall_select_streams(struct eustall_store *store,
							      int64_t limit)
{
	return eustall_store_select(
		store, eustall_stream_total_type(),
		"SELECT s.*, name, host, s.id IN (SELECT stream FROM timeline) AS has_timeline FROM"
		" (SELECT stream_totals.*, windows, affected_ns, sampled_ns FROM stream_totals JOIN"
		" stream_loss ON stream = id ORDER BY failure IS NULL, ifnull(windows, 0) = 0, "
		"samples DESC, id LIMIT :limit) AS s JOIN stream_names ON stream = s.id JOIN traces"
		" AS t ON t.id = s.trace ORDER BY s.id",
		EUSTALL_WITH(.limit = limit));
}

const struct eustall_topology_slice_row *eustall_select_slices(struct eustall_store *store,
							       int64_t stream)
{
	return eustall_store_select(
		store, eustall_topology_slice_type(),
		"SELECT * FROM topology_slices WHERE stream = :id ORDER BY slice",
		EUSTALL_WITH(.id = stream));
}

const struct eustall_topology_subslice_row *eustall_select_subslices(struct eustall_store *store,
								     int64_t stream)
{
	return eustall_store_select(
		store, eustall_topology_subslice_type(),
		"SELECT * FROM topology_subslices WHERE stream = :id ORDER BY slice, subslice",
		EUSTALL_WITH(.id = stream));
}

const struct eustall_xe_core_row *eustall_select_xe_cores(struct eustall_store *store,
							  int64_t stream)
{
	return eustall_store_select(
		store, eustall_xe_core_type(),
		"SELECT * FROM xe_core_samples WHERE stream = :id ORDER BY xe_core",
		EUSTALL_WITH(.id = stream));
}

const struct eustall_window_row *eustall_select_windows(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_window_type(),
				    "SELECT * FROM windows ORDER BY stream, start_ns, cause", NULL);
}

const struct eustall_named_window_row *eustall_select_worst_windows(struct eustall_store *store,
								    int64_t limit)
{
	return eustall_store_select(
		store, eustall_named_window_type(),
		"SELECT * FROM (SELECT * FROM windows ORDER BY cause = 'overflow', end_ns IS NOT "
		"NULL, end_ns - start_ns DESC, stream, start_ns LIMIT :limit) JOIN stream_names "
		"USING (stream) ORDER BY start_ns, stream",
		EUSTALL_WITH(.limit = limit));
}

int64_t eustall_store_count_windows(struct eustall_store *store, enum eustall_loss_cause cause)
{
	return eustall_or_zero(eustall_store_run(store,
						 "SELECT count(*) FROM windows WHERE cause = :text",
						 EUSTALL_WITH(.text = eustall_loss_causes[cause])));
}

const struct eustall_loss_row *eustall_select_stream_losses(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_loss_type(),
		"SELECT name, affected_ns, sampled_ns, windows FROM stream_loss JOIN stream_names "
		"USING (stream) ORDER BY 1.0 * affected_ns / sampled_ns DESC, stream",
		NULL);
}

const struct eustall_loss_row *eustall_select_host_losses(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_loss_type(),
		"SELECT host AS name, sum(affected_ns) AS affected_ns, sum(sampled_ns) AS "
		"sampled_ns, sum(windows) AS windows FROM stream_loss JOIN streams AS s ON s.id = "
		"stream JOIN traces AS t ON t.id = s.trace WHERE host IS NOT NULL GROUP BY host "
		"ORDER BY total(affected_ns) / sum(sampled_ns) DESC, host",
		NULL);
}

const struct eustall_overflow_row *eustall_select_overflows(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_overflow_type(),
				    "SELECT DISTINCT rate_cycles, interval_ns FROM overflows",
				    NULL);
}

const struct eustall_event_row *eustall_select_pauses(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_event_type(),
				    "SELECT * FROM pauses ORDER BY trace, start_ns, stream", NULL);
}

const struct eustall_event_row *eustall_select_other_events(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_event_type(),
		"SELECT * FROM events WHERE kind <> 'pause' ORDER BY trace, start_ns, stream, kind",
		NULL);
}

const struct eustall_event_row *eustall_select_events(struct eustall_store *store,
						      enum eustall_event_kind kind)
{
	return eustall_store_select(
		store, eustall_event_type(),
		"SELECT e.* FROM events AS e JOIN traces ON id = trace WHERE kind = :text ORDER BY "
		"1.0 * started_unix_ns + e.start_ns, e.start_ns, stream",
		EUSTALL_WITH(.text = eustall_event_kinds[kind]));
}

struct eustall_pause_total_row eustall_store_pause_total(struct eustall_store *store)
{
	struct eustall_pause_total_row row;
	eustall_store_fetch(
		store, eustall_pause_total_type(),
		"SELECT count(*) AS count, sum(end_ns - start_ns) AS duration_ns, min(start_ns) AS "
		"start_ns, max(end_ns) AS end_ns FROM (SELECT DISTINCT trace, start_ns, end_ns FROM"
		" pauses)",
		NULL, &row);
	return row;
}

const struct eustall_interruption_row *eustall_select_interruptions(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_interruption_type(),
				    "SELECT * FROM interruptions ORDER BY stream, start_ns, track",
				    NULL);
}

const struct eustall_interruption_row *eustall_select_tracks(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_interruption_type(),
		"SELECT DISTINCT stream, track, kind FROM interruptions ORDER BY stream, track",
		NULL);
}

const struct eustall_timeline_row *eustall_select_timeline(struct eustall_store *store,
							   int64_t otherwise_ns)
{
	return eustall_store_select(
		store, eustall_timeline_type(),
		"SELECT stream, start_ns, end_ns, $counts FROM timeline_totals UNION ALL SELECT id,"
		" 0, :width_ns, $counts FROM stream_totals WHERE samples > 0 AND id NOT IN (SELECT "
		"stream FROM timeline) ORDER BY stream, start_ns",
		EUSTALL_WITH(.width_ns = otherwise_ns));
}

/* A last slice can be too short for the read that falls into it, so all count as whole ones. */
const struct eustall_stream_peak_row *eustall_select_stream_peaks(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_stream_peak_type(),
		"SELECT rate_cycles, reference_clock_hz, max(1.0 * samples / sampled_ns, "
		"ifnull(peak, 0)) AS samples_per_ns FROM stream_totals JOIN stream_loss ON stream = "
		"id LEFT JOIN (SELECT stream, 1.0 * max(samples) / max(end_ns - start_ns) AS peak "
		"FROM timeline_totals GROUP BY stream) USING (stream) WHERE samples > 0 AND "
		"sampled_ns > 0",
		NULL);
}

const struct eustall_balance_row *eustall_select_balances(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_balance_type(),
		"SELECT stream, name, xe_cores, samples, mean_samples, idle_xe_cores, most_samples,"
		" busiest_xe_core, overflows FROM xe_core_balance JOIN stream_names USING (stream) "
		"ORDER BY stream",
		NULL);
}

const struct eustall_xe_core_row *eustall_select_overflowed_xe_cores(struct eustall_store *store,
								     int64_t stream)
{
	return eustall_store_select(
		store, eustall_xe_core_type(),
		"SELECT * FROM xe_core_samples WHERE stream = :id AND overflows > 0 ORDER BY "
		"overflows DESC, xe_core",
		EUSTALL_WITH(.id = stream));
}

const struct eustall_frequency_row *eustall_select_frequencies(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_frequency_type(),
		"SELECT name, samples, min_mhz, max_mhz, slow_samples, throttled_samples, "
		"replace(throttle_reasons, ',', ', ') AS throttle_reasons FROM frequency_totals "
		"JOIN stream_names USING (stream) WHERE EXISTS (SELECT 1 FROM events WHERE kind = "
		"'frequency') ORDER BY stream",
		NULL);
}

const struct eustall_process_row *eustall_select_other_processes(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_process_type(),
		"SELECT name, pid, host FROM other_processes AS p JOIN traces ON id = trace GROUP "
		"BY host, pid, name ORDER BY sum(p.end_ns - p.start_ns) DESC",
		NULL);
}

const struct eustall_unit_row *eustall_select_hosts(struct eustall_store *store)
{
	eustall_store_keep(store, "unit_totals");
	return eustall_store_select(
		store, eustall_unit_type(),
		"SELECT host, streams, failed_streams, windows, $counts FROM unit_totals WHERE "
		"scope = 'host' ORDER BY host",
		NULL);
}

const struct eustall_unit_row *eustall_select_gpus(struct eustall_store *store)
{
	eustall_store_keep(store, "unit_totals");
	return eustall_store_select(
		store, eustall_unit_type(),
		"SELECT host, pci_address, streams, failed_streams, windows, $counts FROM "
		"unit_totals WHERE scope = 'gpu' ORDER BY host, pci_address",
		NULL);
}

const struct eustall_candidate_row *eustall_select_candidates(struct eustall_store *store,
							      bool by_address)
{
	return eustall_store_select(
		store, eustall_candidate_type(),
		"SELECT identity, name, short_name, min(address) AS address, size_bytes, sum(samples) AS samples, "
		"stage, sum(concurrent_samples) AS concurrent_samples FROM candidates GROUP BY identity, address * :id "
		"ORDER BY sum(samples) DESC, name, identity, min(address)",
		EUSTALL_WITH(.id = by_address));
}

const struct eustall_outlier_row *eustall_select_outliers(struct eustall_store *store)
{
	eustall_store_keep(store, "unit_totals");
	eustall_store_keep(store, "outliers");
	return eustall_store_select(
		store, eustall_outlier_type(),
		"SELECT host, pci_address, measure, value, typical, excess, scope = 'gpu' AND "
		"(host, measure) IN (SELECT host, measure FROM outliers WHERE scope = 'host') AND "
		"NOT ((host, measure) IN (SELECT host, measure FROM outliers WHERE scope = 'gpu' "
		"GROUP BY host, measure HAVING count(*) = 1) AND host IN (SELECT host FROM "
		"unit_totals WHERE scope = 'gpu' GROUP BY host HAVING count(*) > 1)) AS "
		"follows_host FROM outliers ORDER BY excess DESC, host, pci_address, measure",
		NULL);
}
