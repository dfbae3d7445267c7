/* Each kernel's instructions, waits and source lines, in the room that the other parts left. */
#include "base/intern.h"
#include "render/html/page_data.h"
#include "render/source.h"
#include "render/views.h"

/* Sizes of the whole JSON. What is left of 10 MB covers the page itself and rows in progress. */
#define LISTING_CEILING_BYTES 8400000
#define NAME_CEILING_BYTES 8700000
#define SOURCE_CEILING_BYTES 9500000
#define MIN_LISTING_BYTES 8000
/* Source lines shown on each side of one that has code. */
#define CONTEXT_LINES 4

/* The views sum the whole profile each time they are read, so they are read once, not per kernel.
 */
static const char *const set_up[] = {
	"CREATE TEMP TABLE page_ips AS SELECT kernel_id, offset, ip, kind, recording, misaligned, " EUSTALL_HTML_COUNTS
	" FROM ip_totals",
	"CREATE INDEX temp.page_ips_index ON page_ips (kernel_id, offset)",
	"CREATE TEMP TABLE page_blame AS SELECT * FROM blame WHERE cause_offset IS NOT NULL",
	"CREATE INDEX temp.page_blame_index ON page_blame (kernel_id, cause_offset)",
	"CREATE TEMP TABLE page_lines AS SELECT kernel_id, file_id, line, sum(caused) AS caused, " EUSTALL_HTML_SUMS
	" FROM (SELECT kernel_id, file_id, line, 0 AS caused, " EUSTALL_HTML_COUNTS
	" FROM line_totals UNION ALL SELECT kernel_id, file_id, line, stalls, 0, NULL, NULL, NULL, "
	"NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM cause_line_totals) "
	"WHERE file_id IS NOT NULL AND line > 0 GROUP BY kernel_id, file_id, line",
	"CREATE INDEX temp.page_lines_index ON page_lines (kernel_id, file_id, line)",
};

static const char *const clean_up[] = {
	"DROP TABLE temp.page_ips",
	"DROP TABLE temp.page_blame",
	"DROP TABLE temp.page_lines",
};

/* Each takes the kernel as ?1, and may fill the kernel's room up to a percentage. */
static const struct {
	const char *key;
	int percent;
	const char *sql;
} listing_tables[] = {
	{ "lines", 15,
	  "SELECT file_id AS file, line, caused, " EUSTALL_HTML_COUNTS " FROM page_lines "
	  "WHERE kernel_id = ?1 ORDER BY max(samples, caused) DESC, file, line" },
	{ "waits", 30,
	  "SELECT offset, reason, cause_offset AS cause, stalls, candidates FROM page_blame "
	  "WHERE kernel_id = ?1 ORDER BY stalls DESC, offset, cause" },
	{ "calls", 40,
	  "SELECT offset, depth, function, file, line FROM inlined_calls AS c "
	  "JOIN page_ips AS p USING (offset) WHERE c.kernel = ?1 AND p.kernel_id = ?1 "
	  "ORDER BY samples DESC, offset, depth" },
	{ "instructions", 100,
	  "SELECT offset, size_bytes, text, function, file, line, misaligned, "
	  "(SELECT ifnull(sum(stalls), 0) FROM page_blame AS b "
	  "WHERE b.kernel_id = ?1 AND b.cause_offset = o.offset) AS caused, " EUSTALL_HTML_COUNTS
	  " FROM (SELECT ?1 AS kernel, ?1 AS kernel_id, offset FROM (SELECT offset FROM instructions "
	  "WHERE kernel = ?1 UNION SELECT offset FROM page_ips WHERE kernel_id = ?1)) AS o "
	  "LEFT JOIN instructions USING (kernel, offset) "
	  "LEFT JOIN page_ips USING (kernel_id, offset) WHERE offset IS NOT NULL "
	  "ORDER BY max(ifnull(samples, 0), caused) DESC, offset" },
};

static void write_addresses(struct eustall_html *page, int64_t ceiling_bytes)
{
	struct eustall_store *store = page->store;
	eustall_json_int(&page->json, "count",
			 eustall_store_run(store,
					   "SELECT count(*) FROM page_ips WHERE kernel_id IS NULL",
					   ""));
	eustall_html_table(
		page, "addresses", ceiling_bytes, EUSTALL_HTML_NAME_BYTES,
		eustall_query_start(
			store,
			"SELECT ip, kind = 'ambiguous' AS ambiguous, origin, " EUSTALL_HTML_COUNTS
			" FROM page_ips LEFT JOIN recording_names USING (recording) "
			"WHERE kernel_id IS NULL ORDER BY samples DESC, ip LIMIT ?",
			"i", eustall_report_limit(page->options, -1)));
}

static void write_listing(struct eustall_html *page, int64_t kernel, int64_t room_bytes)
{
	int64_t start_bytes = page->size_bytes;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(listing_tables); i++)
		eustall_html_table(
			page, listing_tables[i].key,
			start_bytes + room_bytes * listing_tables[i].percent / 100,
			EUSTALL_HTML_NAME_BYTES,
			eustall_query_start(page->store, listing_tables[i].sql, "i", kernel));
}

/* Returns how many kernels got a listing. */
static int64_t write_listings(struct eustall_html *page, int64_t kernel_count)
{
	int64_t count = 0;
	eustall_json_begin_array(&page->json, "listings");
	EUSTALL_FOR_EACH_ROW(row, page->store,
			     "SELECT id, samples / total(samples) OVER (ORDER BY rank DESC) "
			     "FROM page_kernels WHERE rank <= ? ORDER BY rank",
			     "i", kernel_count) {
		int64_t room_bytes = LISTING_CEILING_BYTES - page->size_bytes;
		if (room_bytes < MIN_LISTING_BYTES)
			break;
		/* Room follows samples, but one huge kernel must leave some for the others. */
		double share = EUSTALL_MIN(EUSTALL_MAX(eustall_query_real(row, 1), 0.25), 0.75);
		if (++count < kernel_count)
			room_bytes = EUSTALL_MAX((int64_t)(share * (double)room_bytes),
						 MIN_LISTING_BYTES);

		int64_t kernel = eustall_query_int(row, 0);
		eustall_json_begin_object(&page->json, NULL);
		eustall_json_int(&page->json, "kernel", kernel);
		if (kernel < 0)
			write_addresses(page, eustall_html_allow(page, room_bytes));
		else
			write_listing(page, kernel, room_bytes);
		eustall_json_end_object(&page->json);
	}
	eustall_json_end_array(&page->json);
	return count;
}

/* The given column of the listed kernels' instructions and calls, hottest kernel first. */
#define USED_IDS(column)                                                           \
	"(SELECT " column " AS id, min(rank) AS rank FROM (SELECT kernel, " column \
	" FROM instructions "                                                      \
	"UNION SELECT kernel, " column                                             \
	" FROM inlined_calls) JOIN page_kernels AS k ON k.id = kernel "            \
	"WHERE rank <= ? GROUP BY " column ")"

static void write_names(struct eustall_html *page, int64_t listing_count)
{
	eustall_html_table(page, "files", (page->size_bytes + NAME_CEILING_BYTES) / 2,
			   EUSTALL_HTML_TEXT_BYTES,
			   eustall_query_start(page->store,
					       "SELECT id, path AS name FROM files JOIN " USED_IDS(
						       "file") " USING (id) ORDER BY rank, id",
					       "i", listing_count));
	eustall_html_table(
		page, "functions", NAME_CEILING_BYTES, EUSTALL_HTML_NAME_BYTES,
		eustall_query_start(page->store,
				    "SELECT id, short_name AS name FROM functions JOIN " USED_IDS(
					    "function") " USING (id) ORDER BY rank, id",
				    "i", listing_count));
}

/* [file, line, text], once for each line. Line 0 says why a file has no text. */
static struct eustall_error *write_source_line(struct eustall_html *page,
					       struct eustall_intern *written, int64_t file,
					       int64_t line, const char *text)
{
	const int64_t key[] = { file, line };
	uint32_t count = eustall_intern_count(written);
	uint32_t id;
	EUSTALL_TRY(eustall_intern_add(written, key, sizeof(key), &id));
	if (id < count)
		return NULL;
	eustall_json_begin_array(&page->json, NULL);
	eustall_json_int(&page->json, NULL, file);
	eustall_json_int(&page->json, NULL, line);
	eustall_html_text(page, NULL, text,
			  line ? EUSTALL_HTML_NAME_BYTES : EUSTALL_HTML_TEXT_BYTES);
	eustall_json_end_array(&page->json);
	return NULL;
}

/* Only lines near code travel, so a long file costs little and the rest of it stays private. */
static struct eustall_error *write_sources(struct eustall_html *page, int64_t listing_count)
{
	struct eustall_sources *sources EUSTALL_AUTO(eustall_sources_destroy) = NULL;
	EUSTALL_TRY(eustall_sources_create(page->store, page->options->source_directory, &sources));
	struct eustall_intern written EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };

	eustall_json_int(&page->json, "contextLines", CONTEXT_LINES);
	eustall_json_begin_array(&page->json, "sourceLines");
	EUSTALL_FOR_EACH_ROW(
		row, page->store,
		"SELECT i.file, i.line FROM (SELECT DISTINCT kernel, file, line FROM instructions "
		"WHERE file IS NOT NULL AND line BETWEEN 1 AND 1 << 32) AS i "
		"JOIN page_kernels AS k ON k.id = i.kernel LEFT JOIN page_lines AS l "
		"ON l.kernel_id = i.kernel AND l.file_id = i.file AND l.line = i.line "
		"WHERE rank <= ? ORDER BY max(l.samples, l.caused) DESC, rank, 1, 2",
		"i", listing_count) {
		if (page->size_bytes >= SOURCE_CEILING_BYTES)
			break;
		int64_t file = eustall_query_int(row, 0);
		int64_t centre = eustall_query_int(row, 1);
		const struct eustall_source *source;
		EUSTALL_TRY(eustall_sources_get(sources, file, &source));
		if (source->problem)
			EUSTALL_TRY(write_source_line(page, &written, file, 0, source->problem));
		int64_t last = EUSTALL_MIN(centre + CONTEXT_LINES, (int64_t)source->lines.count);
		for (int64_t line = EUSTALL_MAX(centre - CONTEXT_LINES, 1); line <= last; line++)
			EUSTALL_TRY(write_source_line(page, &written, file, line,
						      source->lines.items[line - 1]));
	}
	eustall_json_end_array(&page->json);
	eustall_json_bool(&page->json, "sourceComplete", page->size_bytes < SOURCE_CEILING_BYTES);
	return NULL;
}

struct eustall_error *eustall_html_write_code(struct eustall_html *page, int64_t kernel_count)
{
	eustall_view_keep_causes(page->store);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(set_up); i++)
		eustall_store_run(page->store, set_up[i], "");
	int64_t listing_count = write_listings(page, kernel_count);
	write_names(page, listing_count);
	struct eustall_error *error = write_sources(page, listing_count);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(clean_up); i++)
		eustall_store_run(page->store, clean_up[i], "");
	return error;
}
