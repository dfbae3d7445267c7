#include "store/page.h"

#include "store/connection.h"
#include "store/launches.h"

/* Those with trouble come first, so that they are never the ones left out. */
#define STREAMS_BY_INTEREST                                                                             \
	"SELECT s.*, n.name, windows FROM stream_totals AS s JOIN stream_names AS n ON n.stream = s.id" \
	" JOIN stream_loss AS l ON l.stream = s.id"                                                     \
	" ORDER BY failure IS NULL, ifnull(windows, 0) = 0, samples DESC, s.id LIMIT :limit"

#define LANES_AND_ALL \
	"(SELECT stream, lane FROM page_lanes WHERE lane <= :limit UNION ALL SELECT stream, 0 FROM page_lanes)"

/* The given column of the listed kernels' instructions and calls, hottest kernel first. */
#define USED_IDS(column)                                                           \
	"(SELECT " column " AS id, min(rank) AS rank FROM (SELECT kernel, " column \
	" FROM instructions"                                                       \
	" UNION SELECT kernel, " column                                            \
	" FROM inlined_calls) JOIN page_kernels AS k ON k.id = kernel"             \
	" WHERE rank <= :limit GROUP BY " column ")"

#define GEOMETRY "size_x, size_y, size_z, count_x, count_y, count_z, local_memory_bytes"

#define KERNELS_SHARE_ROWS \
	"(SELECT sum(samples) FROM timeline WHERE kernel IS NULL) > (SELECT unknown + ambiguous FROM attribution)"

/* The views sum the whole profile each time they are read, so they are read once, not per kernel.
 */
static const char *const set_up[] = {
	("CREATE TEMP TABLE page_kernels AS SELECT id, $counts, row_number() OVER (ORDER BY samples "
	 "DESC, name, id) AS rank FROM (SELECT CAST(ifnull(kernel_id, -1) AS INTEGER) AS id, kernel AS name, "
	 "$sums FROM kernel_totals GROUP BY kernel_id)"),
	"CREATE INDEX temp.page_kernels_index ON page_kernels (id)",
	("CREATE TEMP TABLE page_lanes AS SELECT stream, dense_rank() OVER (ORDER BY "
	 "troubled DESC, samples DESC, recording, number) AS lane FROM (SELECT s.id AS "
	 "stream, recording, number, sum(samples) OVER lane AS samples, max(failure IS NOT "
	 "NULL OR s.id IN (SELECT stream FROM windows)) OVER lane AS troubled FROM "
	 "stream_totals AS s JOIN traces AS t ON t.id = s.trace WHERE t.end_ns IS NOT NULL "
	 "WINDOW lane AS (PARTITION BY recording, number))"),
	("CREATE TEMP TABLE page_ips AS SELECT kernel_id, offset, ip, kind, recording, "
	 "misaligned, $counts FROM ip_totals"),
	"CREATE INDEX temp.page_ips_index ON page_ips (kernel_id, offset)",
	"CREATE TEMP TABLE page_blame AS SELECT * FROM blame WHERE cause_offset IS NOT NULL",
	"CREATE INDEX temp.page_blame_index ON page_blame (kernel_id, cause_offset)",
	("CREATE TEMP TABLE page_lines AS SELECT kernel_id, file_id, line, sum(caused) AS "
	 "caused, $sums FROM (SELECT kernel_id, file_id, line, 0 AS caused, $counts FROM "
	 "line_totals UNION ALL SELECT kernel_id, file_id, line, stalls, 0, $nulls FROM "
	 "cause_line_totals) WHERE file_id IS NOT NULL AND line > 0 GROUP BY kernel_id, "
	 "file_id, line"),
	"CREATE INDEX temp.page_lines_index ON page_lines (kernel_id, file_id, line)",
	("CREATE TEMP TABLE page_launches AS SELECT l.id AS launch, k.id AS kernel_id, ifnull(label, "
	 "n.short_name) AS name, " GEOMETRY
	 ", launches, dense_rank() OVER (ORDER BY k.rank IS NULL, k.rank, "
	 "n.id, " GEOMETRY ") AS id FROM (SELECT * FROM launches WHERE launches > 0) AS l JOIN "
	 "launched_kernels AS n ON n.id = l.kernel LEFT JOIN (SELECT id, identity, label, rank FROM kernels "
	 "JOIN page_kernels USING (id)) AS k USING (identity)"),
	"CREATE INDEX IF NOT EXISTS temp.loops_by_kernel ON loop_totals (kernel_id)",
	"CREATE INDEX temp.page_launches_index ON page_launches (launch)",
};

void eustall_store_prepare_page(struct eustall_store *store)
{
	if (eustall_store_run(store, "SELECT 1 FROM temp.sqlite_schema WHERE name = 'page_kernels'",
			      NULL) == 1)
		return;
	eustall_store_launch_overview(store);
	eustall_store_keep_geometries(store);
	eustall_store_keep(store, "stream_names");
	eustall_store_keep(store, "loop_totals");
	eustall_store_keep(store, "cause_counts");
	eustall_store_keep(store, "cause_line_totals");
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(set_up); i++)
		eustall_store_run(store, set_up[i], NULL);
}

struct eustall_page_sizes_row eustall_store_page_sizes(struct eustall_store *store)
{
	struct eustall_page_sizes_row row;
	eustall_store_fetch(
		store, eustall_page_sizes_type(),
		"SELECT " KERNELS_SHARE_ROWS
		" AS kernels_share_rows, (SELECT count(*) FROM page_kernels) AS kernels, (SELECT ifnull(max(id), 0) FROM page_launches) AS launch_kinds, (SELECT ifnull(max(lane), "
		"0) FROM page_lanes) AS lanes, min(start_ns) AS start_ns, max(end_ns) AS end_ns "
		"FROM (SELECT start_ns, end_ns FROM traces UNION ALL SELECT min(start_ns), "
		"max(end_ns) FROM timeline) WHERE start_ns >= 0 AND end_ns BETWEEN start_ns AND 1 "
		"<< 61",
		NULL, &row);
	return row;
}

const struct eustall_page_total_row *eustall_select_page_totals(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_page_total_type(),
		"SELECT *, (SELECT count(*) FROM traces) AS traces, (SELECT count(*) FROM "
		"recordings) AS recordings, (SELECT count(DISTINCT host) FROM traces) AS hosts, "
		"(SELECT count(*) FROM streams) AS streams, (SELECT count(*) FROM windows) AS "
		"windows, (SELECT max(end_ns) - min(start_ns) FROM traces) AS duration_ns, (SELECT unknown "
		"FROM attribution) AS unknown, (SELECT ambiguous FROM attribution) AS ambiguous FROM totals",
		NULL);
}

const struct eustall_page_device_row *eustall_select_page_devices(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_page_device_type(),
		"SELECT device_name AS name, count(DISTINCT t.recording || ' ' || "
		"ifnull(pci_address, '')) AS count FROM streams JOIN traces AS t ON t.id = trace "
		"WHERE name IS NOT NULL GROUP BY name ORDER BY count DESC, name",
		NULL);
}

const struct eustall_page_trace_row *eustall_select_page_traces(struct eustall_store *store,
								int64_t limit)
{
	return eustall_store_select(
		store, eustall_page_trace_type(),
		"SELECT id, path, tool, host, complete, exit_status, started_unix_ns / 1000000 AS "
		"started_unix_ms, end_ns - start_ns AS duration_ns, (SELECT group_concat(text, ' ')"
		" FROM (SELECT text FROM arguments WHERE trace = t.id ORDER BY position)) AS "
		"command FROM traces AS t ORDER BY complete IS NOT 0, id LIMIT :limit",
		EUSTALL_WITH(.limit = limit));
}

const struct eustall_page_window_row *eustall_select_page_windows(struct eustall_store *store,
								  int64_t limit)
{
	return eustall_store_select(
		store, eustall_page_window_type(),
		"SELECT name, cause, start_ns, end_ns, inferred FROM windows JOIN stream_names USING (stream) "
		"ORDER BY start_ns, stream LIMIT :limit",
		EUSTALL_WITH(.limit = limit));
}

const struct eustall_page_stream_row *eustall_select_page_streams(struct eustall_store *store,
								  int64_t limit)
{
	return eustall_store_select(
		store, eustall_page_stream_type(),
		"SELECT id, name, device_name, driver, rate_cycles, failure, "
		"windows, engine_resets, full_resets, hangs, slices_enabled_mask, max_eus, "
		"xe_cores, eus, threads, $counts FROM (" STREAMS_BY_INTEREST ")",
		EUSTALL_WITH(.limit = limit));
}

const struct eustall_page_xe_core_row *eustall_select_page_xe_cores(struct eustall_store *store,
								    int64_t limit)
{
	return eustall_store_select(
		store, eustall_page_xe_core_type(),
		"SELECT u.stream, u.slice, l.enabled AS slice_enabled, subslices_enabled_mask, "
		"u.subslice, u.enabled, u.eus_enabled_mask, x.samples, x.overflows FROM (SELECT id,"
		" max_subslices, row_number() OVER () AS rank FROM (" STREAMS_BY_INTEREST
		")) AS s CROSS JOIN topology_subslices AS u ON u.stream = s.id JOIN topology_slices"
		" AS l ON l.stream = s.id AND l.slice = u.slice LEFT JOIN xe_core_samples AS x ON "
		"x.stream = s.id AND x.xe_core = u.slice * s.max_subslices + u.subslice ORDER BY "
		"s.rank, u.slice, u.subslice",
		EUSTALL_WITH(.limit = limit));
}

const struct eustall_page_kernel_row *eustall_select_page_kernels(struct eustall_store *store,
								  int64_t limit)
{
	return eustall_store_select(
		store, eustall_page_kernel_type(),
		"SELECT id, label AS name, simd_width, registers, spill_bytes, local_memory_bytes, "
		"threads_per_eu, max_threads_per_eu, iif(launch_samples > 0, ifnull(launches, 0), NULL) AS launches, "
		"launch_samples, $counts FROM page_kernels LEFT JOIN kernels USING (id) LEFT JOIN (SELECT kernel_id AS id, "
		"o.samples AS launch_samples, launches FROM observed_samples AS o LEFT JOIN kernel_launches USING "
		"(kernel_id)) USING (id) ORDER BY rank LIMIT :limit",
		EUSTALL_WITH(.limit = limit));
}

const struct eustall_page_name_row *eustall_select_page_full_names(struct eustall_store *store,
								   int64_t kernel_count,
								   int64_t short_bytes)
{
	return eustall_store_select(
		store, eustall_page_name_type(),
		"SELECT id, k.name FROM page_kernels JOIN kernels AS k USING (id) WHERE rank <= "
		":limit AND (k.name <> label OR length(CAST(k.name AS BLOB)) > :offset) ORDER "
		"BY rank",
		EUSTALL_WITH(.limit = kernel_count, .offset = short_bytes));
}

const struct eustall_page_share_row *eustall_select_page_shares(struct eustall_store *store,
								int64_t kernel_count)
{
	return eustall_store_select(
		store, eustall_page_share_type(),
		"SELECT id, samples / total(samples) OVER (ORDER BY rank DESC) AS share FROM "
		"page_kernels WHERE rank <= :limit ORDER BY rank",
		EUSTALL_WITH(.limit = kernel_count));
}

const struct eustall_page_sizes_row *eustall_select_page_slice_widths(struct eustall_store *store,
								      int64_t limit)
{
	return eustall_store_select(
		store, eustall_page_sizes_type(),
		"SELECT DISTINCT end_ns - start_ns AS slice_ns FROM timeline WHERE slice_ns BETWEEN"
		" 1 AND 1 << 56 ORDER BY slice_ns DESC LIMIT :limit",
		EUSTALL_WITH(.limit = limit));
}

const struct eustall_page_lane_row *eustall_select_page_lanes(struct eustall_store *store,
							      int64_t lane_count)
{
	return eustall_store_select(
		store, eustall_page_lane_type(),
		"SELECT lane, min(stream) AS id, name, device_name FROM page_lanes JOIN stream_names USING "
		"(stream) JOIN streams AS s ON s.id = stream WHERE lane <= :limit GROUP BY lane ORDER BY 2",
		EUSTALL_WITH(.limit = lane_count));
}

const struct eustall_page_lane_count_row *
eustall_select_page_lane_counts(struct eustall_store *store, int64_t lane_count, int64_t bin_ns)
{
	return eustall_store_select(
		store, eustall_page_lane_count_type(),
		"SELECT 0 AS lane, start_ns / :width_ns AS bin, $sums FROM timeline GROUP BY bin "
		"UNION ALL SELECT lane, start_ns / :width_ns AS bin, $sums FROM timeline JOIN "
		"page_lanes USING (stream) WHERE lane <= :limit GROUP BY lane, bin",
		EUSTALL_WITH(.limit = lane_count, .width_ns = bin_ns));
}

const struct eustall_page_span_row *
eustall_select_page_lane_windows(struct eustall_store *store, int64_t lane_count, int64_t bin_ns)
{
	return eustall_store_select(
		store, eustall_page_span_type(),
		"SELECT lane, cause AS kind, min(start_ns) AS start_ns, iif(count(end_ns) = "
		"count(*), max(end_ns), NULL) AS end_ns, count(*) AS count FROM windows JOIN " LANES_AND_ALL
		" USING (stream) WHERE start_ns IS NOT NULL GROUP BY lane, cause, start_ns / "
		":width_ns",
		EUSTALL_WITH(.limit = lane_count, .width_ns = bin_ns));
}

const struct eustall_page_span_row *
eustall_select_page_lane_events(struct eustall_store *store, int64_t lane_count, int64_t bin_ns)
{
	return eustall_store_select(
		store, eustall_page_span_type(),
		"SELECT lane, kind, min(start_ns) AS start_ns, max(end_ns) AS end_ns, "
		"count(DISTINCT e.rowid) AS count FROM events AS e JOIN streams AS s ON s.trace = "
		"e.trace AND ifnull(e.stream = s.id, 1) JOIN " LANES_AND_ALL
		" AS l ON l.stream = s.id WHERE kind IN ('pause', 'hang') GROUP BY lane, kind, "
		"start_ns / :width_ns",
		EUSTALL_WITH(.limit = lane_count, .width_ns = bin_ns));
}

/* A reading holds until the next one. */
const struct eustall_page_frequency_row *
eustall_select_page_frequencies(struct eustall_store *store, int64_t lane_count, int64_t bin_ns)
{
	return eustall_store_select(
		store, eustall_page_frequency_type(),
		"SELECT lane, min(start_ns) AS start_ns, max(end_ns) AS end_ns, CAST(total(1.0 * "
		"value * (end_ns - start_ns)) / total(end_ns - start_ns) + 0.5 AS INTEGER) AS mhz, "
		"max(text) AS throttle FROM (SELECT lane, value, text, max(e.start_ns, t.start_ns) "
		"AS start_ns, min(t.end_ns, lead(e.start_ns, 1, t.end_ns) OVER (PARTITION BY stream"
		" ORDER BY e.start_ns)) AS end_ns FROM page_lanes JOIN events AS e USING (stream) "
		"JOIN traces AS t ON t.id = e.trace WHERE kind = 'frequency' AND lane <= :limit) "
		"WHERE end_ns > start_ns GROUP BY lane, start_ns / :width_ns",
		EUSTALL_WITH(.limit = lane_count, .width_ns = bin_ns));
}

const struct eustall_page_kernel_count_row *
eustall_select_page_kernel_counts(struct eustall_store *store, int64_t kernel_count, int64_t bin_ns)
{
	return eustall_store_select(
		store, eustall_page_kernel_count_type(),
		"SELECT t.* FROM (SELECT ifnull(kernel, -1) AS id, start_ns / :width_ns AS bin, "
		"$sums FROM timeline GROUP BY kernel, bin) AS t CROSS JOIN page_kernels USING (id) "
		"WHERE rank <= :limit AND ((" KERNELS_SHARE_ROWS
		") IS NOT 1 OR (id, page_kernels.samples) IN (SELECT kernel, sum(samples) FROM timeline GROUP BY kernel)) ORDER BY rank, bin",
		EUSTALL_WITH(.limit = kernel_count, .width_ns = bin_ns));
}

const struct eustall_page_launch_row *eustall_select_page_launches(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_page_launch_type(),
		"SELECT p.*, resident_threads, capacity_threads, limited_by FROM (SELECT id, "
		"kernel_id AS kernel, name, " GEOMETRY
		", sum(launches) AS launches FROM page_launches GROUP BY id) AS p LEFT "
		"JOIN geometries AS g ON g.kernel_id = p.kernel AND (g.size_x, g.size_y, g.size_z, g.count_x, "
		"g.count_y, g.count_z, g.local_memory_bytes) IS (p.size_x, p.size_y, p.size_z, p.count_x, p.count_y, "
		"p.count_z, p.local_memory_bytes) GROUP BY p.id ORDER BY p.id",
		NULL);
}

const struct eustall_page_launch_count_row *
eustall_select_page_launch_counts(struct eustall_store *store, int64_t last_id, int64_t bin_ns)
{
	return eustall_store_select(
		store, eustall_page_launch_count_type(),
		"SELECT 0 AS id, start_ns / :width_ns AS bin, sum(launches) AS launches FROM launch_times WHERE "
		"launches > 0 GROUP BY bin UNION ALL SELECT id, start_ns / :width_ns AS bin, sum(t.launches) FROM "
		"launch_times AS t JOIN page_launches USING (launch) WHERE t.launches > 0 AND id <= :limit GROUP BY id, bin",
		EUSTALL_WITH(.limit = last_id, .width_ns = bin_ns));
}

const struct eustall_page_range_row *eustall_select_page_ranges(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_page_range_type(),
		"SELECT name, start_ns, end_ns FROM ranges ORDER BY 1.0 * end_ns - start_ns DESC, start_ns",
		NULL);
}

const struct eustall_page_loop_row *eustall_select_page_loops(struct eustall_store *store,
							      int64_t kernel)
{
	return eustall_store_select(
		store, eustall_page_loop_type(),
		"SELECT start_offset, end_offset, depth, file_id AS file, line, samples FROM loop_totals WHERE "
		"kernel_id = :kernel ORDER BY samples DESC, start_offset",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_page_line_row *eustall_select_page_lines(struct eustall_store *store,
							      int64_t kernel)
{
	return eustall_store_select(
		store, eustall_page_line_type(),
		"SELECT file_id AS file, line, caused, $counts FROM page_lines WHERE kernel_id = "
		":kernel ORDER BY max(samples, caused) DESC, file, line",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_page_wait_row *eustall_select_page_waits(struct eustall_store *store,
							      int64_t kernel)
{
	return eustall_store_select(
		store, eustall_page_wait_type(),
		"SELECT offset, reason, cause_offset AS cause, stalls, candidates FROM page_blame "
		"WHERE kernel_id = :kernel ORDER BY stalls DESC, offset, cause",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_page_call_row *eustall_select_page_calls(struct eustall_store *store,
							      int64_t kernel)
{
	return eustall_store_select(
		store, eustall_page_call_type(),
		"SELECT offset, depth, function, file, line FROM (SELECT offset, depth, function, file, line "
		"FROM inlined_calls WHERE kernel = :kernel UNION ALL SELECT offset, 0, function, file, line FROM "
		"instructions AS i WHERE kernel = :kernel AND (site_depth <> 0 OR EXISTS (SELECT 1 FROM inlined_calls "
		"WHERE kernel = :kernel AND offset = i.offset))) JOIN page_ips AS p USING (offset) WHERE "
		"p.kernel_id = :kernel ORDER BY samples DESC, offset, depth",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_page_instruction_row *
eustall_select_page_instructions(struct eustall_store *store, int64_t kernel)
{
	return eustall_store_select(
		store, eustall_page_instruction_type(),
		"SELECT offset, size_bytes, text, site_function AS function, site_file AS file, site_line AS line, misaligned, (SELECT "
		"ifnull(sum(stalls), 0) FROM page_blame AS b WHERE b.kernel_id = :kernel AND "
		"b.cause_offset = o.offset) AS caused, $counts FROM (SELECT :kernel AS kernel, "
		":kernel AS kernel_id, offset FROM (SELECT offset FROM instructions WHERE kernel = "
		":kernel UNION SELECT offset FROM page_ips WHERE kernel_id = :kernel)) AS o LEFT "
		"JOIN instructions USING (kernel, offset) LEFT JOIN page_ips USING (kernel_id, "
		"offset) WHERE offset IS NOT NULL ORDER BY max(ifnull(samples, 0), caused) DESC, "
		"offset",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_page_address_row *eustall_select_page_addresses(struct eustall_store *store,
								     int64_t limit)
{
	return eustall_store_select(
		store, eustall_page_address_type(),
		"SELECT ip, kind = 'ambiguous' AS ambiguous, origin, $counts FROM page_ips LEFT "
		"JOIN recording_names USING (recording) WHERE kernel_id IS NULL ORDER BY samples "
		"DESC, ip LIMIT :limit",
		EUSTALL_WITH(.limit = limit));
}

const struct eustall_page_name_row *eustall_select_page_files(struct eustall_store *store,
							      int64_t kernel_count)
{
	return eustall_store_select(store, eustall_page_name_type(),
				    "SELECT id, path AS name FROM files JOIN " USED_IDS(
					    "file") " USING (id) ORDER BY rank, id",
				    EUSTALL_WITH(.limit = kernel_count));
}

const struct eustall_page_name_row *eustall_select_page_functions(struct eustall_store *store,
								  int64_t kernel_count)
{
	return eustall_store_select(store, eustall_page_name_type(),
				    "SELECT id, short_name AS name FROM functions JOIN " USED_IDS(
					    "function") " USING (id) ORDER BY rank, id",
				    EUSTALL_WITH(.limit = kernel_count));
}

const struct eustall_page_line_row *eustall_select_page_source_lines(struct eustall_store *store,
								     int64_t kernel_count)
{
	return eustall_store_select(
		store, eustall_page_line_type(),
		"SELECT i.file, i.line FROM (SELECT DISTINCT kernel, site_file AS file, site_line AS line FROM instructions "
		"WHERE site_file IS NOT NULL AND site_line BETWEEN 1 AND 1 << 32) AS i JOIN page_kernels AS k"
		" ON k.id = i.kernel LEFT JOIN page_lines AS l ON l.kernel_id = i.kernel AND "
		"l.file_id = i.file AND l.line = i.line WHERE rank <= :limit ORDER BY "
		"max(l.samples, l.caused) DESC, rank, 1, 2",
		EUSTALL_WITH(.limit = kernel_count));
}

const struct eustall_page_class_row *eustall_select_page_classes(struct eustall_store *store,
								 int64_t kernel_count)
{
	return eustall_store_select(
		store, eustall_page_class_type(),
		"SELECT id AS kernel, class, stalls FROM (SELECT kernel_id, class, sum(stalls) AS stalls "
		"FROM class_stalls GROUP BY 1, 2) CROSS JOIN page_kernels ON id = kernel_id WHERE "
		"rank <= :limit AND class NOT NULL AND stalls > 0 ORDER BY rank, stalls DESC, class",
		EUSTALL_WITH(.limit = kernel_count));
}
