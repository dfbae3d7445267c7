/*
 * Counts, windows and frequency over time, in bins. A lane is one stream through all the pieces of
 * its recording; lane 0 is all streams together. At most 3.5 MB.
 */
#include "base/clock.h"
#include "render/html/page_data.h"

#define MAX_BINS 240
#define MAX_LANES "24"
#define LANE_TABLE_BYTES 300000
#define LANE_COUNT_BYTES 700000
#define KERNEL_COUNT_BYTES 1200000

#define LANES_AND_ALL                                                                 \
	"(SELECT stream, lane FROM page_lanes WHERE lane <= " MAX_LANES " UNION ALL " \
	"SELECT stream, 0 FROM page_lanes)"

static const char create_lanes[] =
	"CREATE TEMP TABLE page_lanes AS SELECT stream, "
	"dense_rank() OVER (ORDER BY troubled DESC, samples DESC, recording, number) AS lane FROM "
	"(SELECT s.id AS stream, recording, number, sum(samples) OVER lane AS samples, "
	"max(failure IS NOT NULL OR s.id IN (SELECT stream FROM windows)) OVER lane AS troubled "
	"FROM stream_totals AS s JOIN traces AS t ON t.id = s.trace WHERE t.end_ns IS NOT NULL "
	"WINDOW lane AS (PARTITION BY recording, number))";

/* Each takes the width of a bin as ?1. What starts in one bin is merged into one row. */
static const struct {
	const char *key;
	int64_t allowed_bytes;
	const char *sql;
} lane_tables[] = {
	{ "counts", LANE_COUNT_BYTES,
	  "SELECT 0 AS lane, start_ns / ?1 AS bin, " EUSTALL_HTML_SUMS
	  " FROM timeline GROUP BY bin "
	  "UNION ALL SELECT lane, start_ns / ?1 AS bin, " EUSTALL_HTML_SUMS " FROM timeline "
	  "JOIN page_lanes USING (stream) WHERE lane <= " MAX_LANES " GROUP BY lane, bin" },
	{ "windows", LANE_TABLE_BYTES,
	  "SELECT lane, cause AS kind, min(start_ns) AS start_ns, "
	  "iif(count(end_ns) = count(*), max(end_ns), NULL) AS end_ns, count(*) AS count "
	  "FROM windows JOIN " LANES_AND_ALL " USING (stream) WHERE start_ns IS NOT NULL "
	  "GROUP BY lane, cause, start_ns / ?1" },
	{ "events", LANE_TABLE_BYTES,
	  "SELECT lane, kind, min(start_ns) AS start_ns, max(end_ns) AS end_ns, "
	  "count(DISTINCT e.rowid) AS count FROM events AS e "
	  "JOIN streams AS s ON s.trace = e.trace AND ifnull(e.stream = s.id, 1) "
	  "JOIN " LANES_AND_ALL " AS l ON l.stream = s.id WHERE kind IN ('pause', 'hang') "
	  "GROUP BY lane, kind, start_ns / ?1" },
	/* A reading holds until the next one. */
	{ "frequency", LANE_COUNT_BYTES,
	  "SELECT lane, min(start_ns) AS start_ns, max(end_ns) AS end_ns, "
	  "CAST(total(1.0 * value * (end_ns - start_ns)) / total(end_ns - start_ns) + 0.5 "
	  "AS INTEGER) AS mhz, max(text) AS throttle FROM (SELECT lane, value, text, "
	  "max(e.start_ns, t.start_ns) AS start_ns, min(t.end_ns, lead(e.start_ns, 1, t.end_ns) "
	  "OVER (PARTITION BY stream ORDER BY e.start_ns)) AS end_ns FROM page_lanes "
	  "JOIN events AS e USING (stream) JOIN traces AS t ON t.id = e.trace "
	  "WHERE kind = 'frequency' AND lane <= " MAX_LANES ") "
	  "WHERE end_ns > start_ns GROUP BY lane, start_ns / ?1" },
};

/* Traces of different lengths have different slices, such as 20 and 50 ms; this gives 100. */
static int64_t common_slice_ns(struct eustall_store *store)
{
	int64_t common_ns = 0;
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT DISTINCT end_ns - start_ns AS ns FROM timeline "
			     "WHERE ns BETWEEN 1 AND 1 << 56 ORDER BY ns DESC LIMIT 32",
			     "") {
		int64_t slice_ns = eustall_query_int(row, 0);
		common_ns = common_ns ?: slice_ns;
		for (int factor = 1; factor <= 5 && common_ns < INT64_C(1) << 56; factor++) {
			if (common_ns * factor % slice_ns == 0) {
				common_ns *= factor;
				break;
			}
		}
	}
	return common_ns ?: EUSTALL_MS;
}

/* Bins hold whole slices, so that a range has the counts of the timeline table. 0 without times. */
static int64_t write_axis(struct eustall_html *page)
{
	EUSTALL_FOR_EACH_ROW(
		row, page->store,
		"SELECT min(start_ns), max(end_ns) FROM (SELECT start_ns, end_ns FROM traces "
		"UNION ALL SELECT min(start_ns), max(end_ns) FROM timeline) "
		"WHERE start_ns >= 0 AND end_ns BETWEEN start_ns AND 1 << 61",
		"") {
		if (eustall_query_is_null(row, 0))
			break;
		int64_t start_ns = eustall_query_int(row, 0);
		int64_t end_ns = eustall_query_int(row, 1);
		int64_t slice_ns = common_slice_ns(page->store);
		int64_t bin_ns = slice_ns * ((end_ns - start_ns) / slice_ns / MAX_BINS + 1);
		eustall_json_begin_object(&page->json, "timeline");
		eustall_json_int(&page->json, "startNs", start_ns);
		eustall_json_int(&page->json, "endNs", end_ns);
		eustall_json_int(&page->json, "binNs", bin_ns);
		return bin_ns;
	}
	return 0;
}

static void write_lanes(struct eustall_html *page, int64_t bin_ns)
{
	struct eustall_store *store = page->store;
	eustall_store_run(store, create_lanes, "");
	eustall_json_int(&page->json, "laneCount",
			 eustall_store_run(store, "SELECT max(lane) FROM page_lanes", ""));
	eustall_html_table(
		page, "lanes", eustall_html_allow(page, LANE_TABLE_BYTES), EUSTALL_HTML_NAME_BYTES,
		eustall_query_start(
			store,
			"SELECT lane, min(stream) AS stream, host, device_name, pci_address, gt "
			"FROM page_lanes JOIN streams AS s ON s.id = stream "
			"JOIN traces AS t ON t.id = s.trace WHERE lane <= " MAX_LANES
			" GROUP BY lane ORDER BY stream",
			""));
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(lane_tables); i++)
		eustall_html_table(page, lane_tables[i].key,
				   eustall_html_allow(page, lane_tables[i].allowed_bytes),
				   EUSTALL_HTML_NAME_BYTES,
				   eustall_query_start(store, lane_tables[i].sql, "i", bin_ns));
	eustall_store_run(store, "DROP TABLE temp.page_lanes", "");
}

void eustall_html_write_timeline(struct eustall_html *page, int64_t kernel_count)
{
	int64_t bin_ns = write_axis(page);
	if (!bin_ns) {
		eustall_json_null(&page->json, "timeline");
		return;
	}
	write_lanes(page, bin_ns);
	eustall_html_table(
		page, "kernels", eustall_html_allow(page, KERNEL_COUNT_BYTES),
		EUSTALL_HTML_NAME_BYTES,
		eustall_query_start(
			page->store,
			"SELECT t.* FROM (SELECT ifnull(kernel, " EUSTALL_HTML_NO_KERNEL
			") AS id, start_ns / ?1 AS bin, " EUSTALL_HTML_SUMS
			" FROM timeline GROUP BY kernel, bin) AS t "
			"CROSS JOIN page_kernels USING (id) WHERE rank <= ?2 ORDER BY rank, bin",
			"ii", bin_ns, kernel_count));
	eustall_json_end_object(&page->json);
}
