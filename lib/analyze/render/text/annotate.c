/* The annotated report: for each kernel, a summary and its listing. */
#include <string.h>

#include "render/text/listing.h"
#include "render/text/sections.h"
#include "render/views.h"

#define KERNELS_LISTED 10
#define LINES_LISTED 5
#define FILES_LISTED 4

static struct eustall_error *put_caveats(struct eustall_page *page)
{
	struct eustall_trust trust EUSTALL_CLEANUP(eustall_trust_deinit) = { 0 };
	EUSTALL_TRY(eustall_trust_collect(page->store, &trust));
	eustall_text_notes(page);
	for (size_t i = 0; i < trust.statements.count; i++) {
		const struct eustall_statement *statement = &trust.statements.items[i];
		if (statement->severity == EUSTALL_SEVERITY_WARNING ||
		    (statement->severity == EUSTALL_SEVERITY_NOTE &&
		     (strcmp(statement->topic, "loss") == 0 ||
		      strcmp(statement->topic, "unknown") == 0)))
			eustall_text_statement(page, statement);
	}
	return NULL;
}

static void put_remark(struct eustall_page *page, const char *text)
{
	eustall_page_move(page, 2);
	eustall_page_wrap(page, EUSTALL_STYLE_PLAIN, text);
}

static void put_properties(struct eustall_page *page, int64_t kernel_id)
{
	EUSTALL_FOR_EACH_ROW(
		row, page->store,
		"SELECT substr(ifnull(', SIMD' || simd_width, '')"
		" || ifnull(', ' || registers || ' registers', '')"
		" || ifnull(', ' || threads_per_eu || ' of ' || max_threads_per_eu"
		" || ' threads per EU', '')"
		" || iif(spill_bytes > 0, printf(', %,d bytes of spills', spill_bytes), '')"
		" || iif(local_memory_bytes > 0,"
		" printf(', %,d bytes of local memory', local_memory_bytes), ''), 3)"
		" FROM kernels WHERE id = ?",
		"i", kernel_id)
		if (*eustall_query_text(row, 0))
			put_remark(page, eustall_query_text(row, 0));
}

/* Says where the text of the busiest files came from, or why there is none. */
static struct eustall_error *put_files(struct eustall_page *page, struct eustall_sources *sources,
				       int64_t kernel_id)
{
	EUSTALL_FOR_EACH_ROW(row, page->store,
			     "SELECT file_id, file, (SELECT max(line) FROM instructions"
			     " WHERE kernel = ?1 AND instructions.file = file_id) FROM (SELECT"
			     " file_id, file FROM line_totals WHERE kernel_id = ?1 AND file_id >= 0"
			     " GROUP BY file_id ORDER BY sum(samples) DESC, file LIMIT ?2)",
			     "ii", kernel_id, (int64_t)FILES_LISTED) {
		const struct eustall_source *source;
		EUSTALL_TRY(eustall_sources_get(sources, eustall_query_int(row, 0), &source));
		if (source->problem) {
			put_remark(page, source->problem);
			continue;
		}
		struct eustall_phrase text =
			source->found_path
				? eustall_phrase("Source from %s", source->found_path)
				: eustall_phrase(
					  "Source of %s from the trace",
					  eustall_phrase_line(eustall_query_text(row, 1), 0).text);
		if (eustall_query_int(row, 2) > (int64_t)source->lines.count)
			eustall_phrase_append(&text,
					      ", which is too short to be what was compiled");
		put_remark(page, text.text);
	}
	return NULL;
}

/* The listing is in address order, which scatters a line's instructions. */
static struct eustall_error *put_lines(struct eustall_page *page, struct eustall_sources *sources,
				       const struct eustall_listed_code *code)
{
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = { {
		{ "Share", EUSTALL_COLUMN_NUMBER, EUSTALL_STYLE_BOLD },
		{ "Samples", EUSTALL_COLUMN_NUMBER },
		{ "Main reason", EUSTALL_COLUMN_WORD },
		{ "Line", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_ACCENT },
		{ "Source", EUSTALL_COLUMN_TEXT },
	} };
	EUSTALL_FOR_EACH_ROW(row, page->store,
			     "SELECT samples, file_id, file, line, " EUSTALL_REASON_COLUMNS
			     " FROM line_totals WHERE kernel_id = ? AND file_id >= 0 AND line > 0"
			     " " EUSTALL_LINE_ORDER " LIMIT ?",
			     "ii", code->kernel_id, (int64_t)LINES_LISTED) {
		int64_t line = eustall_query_int(row, 3);
		struct eustall_phrase text;
		EUSTALL_TRY(eustall_listing_source_line(sources, eustall_query_int(row, 1), line,
							&text));
		eustall_table_add(
			&table,
			eustall_phrase_share(eustall_query_int(row, 0), code->samples).text);
		eustall_table_add(&table, eustall_phrase_count(row, 0).text);
		eustall_table_add(&table, eustall_text_main_reason(row, 4).text);
		eustall_table_add(&table,
				  eustall_phrase_line(eustall_query_text(row, 2), line).text);
		eustall_table_add(&table, text.text);
	}
	if (table.rows)
		eustall_page_end_line(page);
	eustall_table_print(&table, page);
	return NULL;
}

static struct eustall_error *put_code(struct eustall_page *page, struct eustall_sources *sources,
				      struct eustall_query *row, int64_t all_samples)
{
	struct eustall_listed_code code = { eustall_query_text(row, 0), eustall_query_int(row, 1),
					    eustall_query_int(row, 3) };
	eustall_query_counts(row, 4, &code.counts);
	eustall_page_heading(page, eustall_phrase("%s", eustall_query_text(row, 2)).text,
			     eustall_phrase("%s, %s of all",
					    eustall_phrase_counted(code.samples, "sample").text,
					    eustall_phrase_share(code.samples, all_samples).text)
				     .text);
	put_properties(page, code.kernel_id);
	EUSTALL_TRY(put_files(page, sources, code.kernel_id));
	EUSTALL_TRY(put_lines(page, sources, &code));
	eustall_page_end_line(page);
	return eustall_listing_print(page, sources, &code);
}

struct eustall_error *eustall_report_annotated(struct eustall_store *store,
					       const struct eustall_report_options *options,
					       FILE *out)
{
	struct eustall_page page = eustall_page_start(store, options, out);
	struct eustall_sources *sources EUSTALL_AUTO(eustall_sources_destroy) = NULL;
	EUSTALL_TRY(eustall_sources_create(store, options->source_directory, &sources));
	EUSTALL_TRY(put_caveats(&page));
	eustall_listing_prepare(store);
	eustall_view_keep(store, "kernel_totals");
	eustall_view_keep(store, "line_totals");
	eustall_store_run(
		store, "CREATE INDEX IF NOT EXISTS temp.lines_by_kernel ON line_totals (kernel_id)",
		"");

	int64_t samples = eustall_store_run(store, "SELECT samples FROM totals", "");
	int64_t count = eustall_store_run(store, "SELECT count(*) FROM kernel_totals", "");
	int64_t limit = eustall_report_limit(options, KERNELS_LISTED);
	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT kind, ifnull(kernel_id, -1), ifnull(short_kernel, '(' || kind || ' code)'),"
		" samples, " EUSTALL_REASON_COLUMNS " FROM kernel_totals " EUSTALL_KERNEL_ORDER
		" LIMIT ?",
		"i", limit)
		EUSTALL_TRY(put_code(&page, sources, row, samples));
	if (count > limit) {
		eustall_page_end_line(&page);
		eustall_text_more(&page, count - limit, "kernel");
	}
	eustall_text_hints(&page, -1);
	return eustall_page_finish(&page);
}
