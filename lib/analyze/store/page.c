#include "store/page.h"

#include "store/connection.h"
#include "store/launches.h"

/* Those with trouble come first, so that they are never the ones left out. */
#define STREAMS_BY_INTEREST                                                                             \
	"SELECT s.*, n.name, windows FROM stream_totals AS s JOIN stream_names AS n ON n.stream = s.id" \
	" JOIN stream_loss AS l ON l.stream = s.id"                                                     \
	" ORDER BY failure IS NULL, ifnull(windows, 0) = 0, samples DESC, s.id LIMIT :limit"

#define TRACKS_AND_ALL \
	"(SELECT stream, track FROM page_tracks WHERE track <= :limit UNION ALL SELECT stream, 0 FROM page_tracks)"

#define GEOMETRY "size_x, size_y, size_z, count_x, count_y, count_z, local_memory_bytes"

#define COLUMN_OF(name, ...) #name ", "
#define QUANTITIES EUSTALL_QUANTITIES(COLUMN_OF)

#define KERNELS_SHARE_ROWS \
	"(SELECT sum(samples) FROM timeline WHERE kernel IS NULL) > (SELECT unknown + ambiguous FROM attribution)"

/* The views sum the whole profile each time they are read, so they are read once, not per kernel.
 */
static const char *const set_up[] = {
	("CREATE TEMP TABLE page_kernels AS SELECT id, $counts, row_number() OVER (ORDER BY samples "
	 "DESC, name, id) AS rank FROM (SELECT CAST(ifnull(kernel_id, -1) AS INTEGER) AS id, kernel AS name, "
	 "$sums FROM kernel_totals GROUP BY kernel_id)"),
	"CREATE INDEX temp.page_kernels_index ON page_kernels (id)",
	("CREATE TEMP TABLE page_tracks AS SELECT stream, dense_rank() OVER (ORDER BY "
	 "troubled DESC, samples DESC, recording, number) AS track FROM (SELECT s.id AS "
	 "stream, recording, number, sum(samples) OVER track AS samples, max(failure IS NOT "
	 "NULL OR s.id IN (SELECT stream FROM windows)) OVER track AS troubled FROM "
	 "stream_totals AS s JOIN traces AS t ON t.id = s.trace WHERE t.end_ns IS NOT NULL "
	 "WINDOW track AS (PARTITION BY recording, number))"),
	("CREATE TEMP TABLE page_launches AS SELECT l.id AS launch, k.id AS kernel_id, ifnull(label, "
	 "n.short_name) AS name, " GEOMETRY
	 ", launches, draws, dense_rank() OVER (ORDER BY k.rank IS NULL, k.rank, "
	 "n.id, " GEOMETRY ") AS id FROM (SELECT * FROM launches WHERE launches > 0) AS l JOIN "
	 "launched_kernels AS n ON n.id = l.kernel LEFT JOIN (SELECT id, identity, label, rank FROM kernels "
	 "JOIN page_kernels USING (id)) AS k USING (identity)"),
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
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(set_up); i++)
		eustall_store_run(store, set_up[i], NULL);
}

struct eustall_page_sizes_row eustall_store_page_sizes(struct eustall_store *store)
{
	struct eustall_page_sizes_row row;
	eustall_store_fetch(
		store, eustall_page_sizes_type(),
		"SELECT " KERNELS_SHARE_ROWS
		" AS kernels_share_rows, (SELECT count(*) FROM page_kernels) AS kernels, (SELECT ifnull(max(id), 0) FROM page_launches) AS launch_kinds, (SELECT ifnull(max(track), "
		"0) FROM page_tracks) AS tracks, min(start_ns) AS start_ns, max(end_ns) AS end_ns "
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
		"SELECT id, label AS name, " QUANTITIES
		"iif(launch_samples > 0, " EUSTALL_LAUNCHES_OF_KERNEL ", NULL) AS launches, draws, "
		"launch_samples, $counts FROM page_kernels LEFT JOIN kernels USING (id) LEFT JOIN (SELECT kernel_id AS id, "
		"o.samples AS launch_samples, launches, draws FROM observed_samples AS o LEFT JOIN kernel_launches USING "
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

const struct eustall_page_track_row *eustall_select_page_tracks(struct eustall_store *store,
								int64_t track_count)
{
	return eustall_store_select(
		store, eustall_page_track_type(),
		"SELECT track, min(stream) AS id, name, device_name FROM page_tracks JOIN stream_names USING "
		"(stream) JOIN streams AS s ON s.id = stream WHERE track <= :limit GROUP BY track ORDER BY 2",
		EUSTALL_WITH(.limit = track_count));
}

const struct eustall_page_track_count_row *
eustall_select_page_track_counts(struct eustall_store *store, int64_t track_count, int64_t bin_ns)
{
	return eustall_store_select(
		store, eustall_page_track_count_type(),
		"SELECT 0 AS track, start_ns / :width_ns AS bin, $sums FROM timeline GROUP BY bin "
		"UNION ALL SELECT track, start_ns / :width_ns AS bin, $sums FROM timeline JOIN "
		"page_tracks USING (stream) WHERE track <= :limit GROUP BY track, bin",
		EUSTALL_WITH(.limit = track_count, .width_ns = bin_ns));
}

const struct eustall_page_span_row *
eustall_select_page_track_windows(struct eustall_store *store, int64_t track_count, int64_t bin_ns)
{
	return eustall_store_select(
		store, eustall_page_span_type(),
		"SELECT track, cause AS kind, min(start_ns) AS start_ns, iif(count(end_ns) = "
		"count(*), max(end_ns), NULL) AS end_ns, count(*) AS count FROM windows JOIN " TRACKS_AND_ALL
		" USING (stream) WHERE start_ns IS NOT NULL GROUP BY track, cause, start_ns / "
		":width_ns",
		EUSTALL_WITH(.limit = track_count, .width_ns = bin_ns));
}

const struct eustall_page_span_row *
eustall_select_page_track_events(struct eustall_store *store, int64_t track_count, int64_t bin_ns)
{
	return eustall_store_select(
		store, eustall_page_span_type(),
		"SELECT track, kind, min(start_ns) AS start_ns, max(end_ns) AS end_ns, "
		"count(DISTINCT e.rowid) AS count FROM events AS e JOIN streams AS s ON s.trace = "
		"e.trace AND ifnull(e.stream = s.id, 1) JOIN " TRACKS_AND_ALL
		" AS l ON l.stream = s.id WHERE kind IN ('pause', 'hang') GROUP BY track, kind, "
		"start_ns / :width_ns",
		EUSTALL_WITH(.limit = track_count, .width_ns = bin_ns));
}

/* A reading holds until the next one. */
const struct eustall_page_frequency_row *
eustall_select_page_frequencies(struct eustall_store *store, int64_t track_count, int64_t bin_ns)
{
	return eustall_store_select(
		store, eustall_page_frequency_type(),
		"SELECT track, min(start_ns) AS start_ns, max(end_ns) AS end_ns, CAST(total(1.0 * "
		"value * (end_ns - start_ns)) / total(end_ns - start_ns) + 0.5 AS INTEGER) AS mhz, "
		"max(text) AS throttle FROM (SELECT track, value, text, max(e.start_ns, t.start_ns) "
		"AS start_ns, min(t.end_ns, lead(e.start_ns, 1, t.end_ns) OVER (PARTITION BY stream"
		" ORDER BY e.start_ns)) AS end_ns FROM page_tracks JOIN events AS e USING (stream) "
		"JOIN traces AS t ON t.id = e.trace WHERE kind = 'frequency' AND track <= :limit) "
		"WHERE end_ns > start_ns GROUP BY track, start_ns / :width_ns",
		EUSTALL_WITH(.limit = track_count, .width_ns = bin_ns));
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
		", sum(launches) AS launches, count(draws) > 0 AS are_draws FROM page_launches GROUP BY id) AS p LEFT "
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
