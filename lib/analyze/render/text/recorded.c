/* What was recorded. */
#include <string.h>

#include "render/text/sections.h"
#include "render/views.h"

#define VALUE_COLUMN 11
#define STREAMS_SAMPLED 4
#define NOTES_LISTED 2

static void put_field(struct eustall_page *page, enum eustall_style style, const char *label,
		      const char *value)
{
	eustall_page_move(page, 2);
	eustall_page_put(page, style == EUSTALL_STYLE_PLAIN ? EUSTALL_STYLE_FAINT : style, label);
	eustall_page_move(page, VALUE_COLUMN);
	eustall_page_wrap(page, style, value);
}

static void put_distinct(struct eustall_page *page, const char *label, const char *prefix,
			 const char *sql)
{
	int64_t count = 0;
	EUSTALL_FOR_EACH_ROW(row, page->store, sql, "")
		if (count++ < NOTES_LISTED)
			put_field(page, EUSTALL_STYLE_WARNING, count == 1 ? label : "",
				  eustall_phrase("%s%s", prefix, eustall_query_text(row, 0)).text);
	if (count > NOTES_LISTED)
		put_field(page, EUSTALL_STYLE_PLAIN, "",
			  eustall_phrase("and %s more",
					 eustall_format_count((uint64_t)count - NOTES_LISTED).text)
				  .text);
}

void eustall_text_notes(struct eustall_page *page)
{
	put_distinct(page, "Note", "",
		     "SELECT note FROM traces WHERE note <> '' GROUP BY note ORDER BY min(id)");
	put_distinct(page, "Filter", "only what passes ",
		     "SELECT filter FROM traces WHERE filter <> '' GROUP BY 1 ORDER BY min(id)");
}

static void put_command(struct eustall_page *page)
{
	EUSTALL_FOR_EACH_ROW(
		row, page->store,
		"SELECT command, count(*) OVER () FROM (SELECT trace, group_concat(text, ' ')"
		" AS command FROM (SELECT trace, substr(text, 1, 200) AS text FROM arguments"
		" WHERE position < 100 ORDER BY trace, position) GROUP BY trace)"
		" GROUP BY command ORDER BY count(*) DESC, min(trace) LIMIT 1",
		"") {
		int64_t others = eustall_query_int(row, 1) - 1;
		struct eustall_phrase more = eustall_phrase(
			" (and %s)", eustall_phrase_counted(others, "other command").text);
		const char *suffix = others ? more.text : "";
		eustall_page_move(page, 2);
		eustall_page_put(page, EUSTALL_STYLE_FAINT, "Command");
		eustall_page_move(page, VALUE_COLUMN);
		eustall_page_put_cut(page, EUSTALL_STYLE_PLAIN, eustall_query_text(row, 0),
				     page->columns - VALUE_COLUMN - (int)strlen(suffix));
		eustall_page_put(page, EUSTALL_STYLE_PLAIN, suffix);
		eustall_page_end_line(page);
	}
}

static void put_inputs(struct eustall_page *page)
{
	EUSTALL_FOR_EACH_ROW(
		row, page->store,
		"SELECT count(*), count(DISTINCT host), path, host, max(tool),"
		" (SELECT max(ns) FROM (SELECT sum(end_ns - start_ns) AS ns FROM traces"
		" GROUP BY recording)), count(DISTINCT recording), strftime('%Y-%m-%d %H:%M UTC',"
		" (SELECT min(started_unix_ns) FROM traces) / 1e9, 'unixepoch'),"
		" count(DISTINCT tool), (SELECT max(host) FROM traces) FROM traces",
		"") {
		int64_t traces = eustall_query_int(row, 0);
		int64_t hosts = eustall_query_int(row, 1);
		const char *tool = eustall_query_text(row, 4);
		struct eustall_phrase text =
			traces == 1 ? eustall_phrase_path(eustall_query_text(row, 2))
				    : eustall_phrase_counted(traces, "file");
		if (strcmp(tool, "eustall") != 0 && eustall_query_int(row, 8) == 1)
			eustall_phrase_append(&text, ", from %s", tool);
		if (eustall_query_is_null(row, 5))
			eustall_phrase_append(&text, ", duration unknown");
		else
			eustall_phrase_append(
				&text, ", %s%s", eustall_query_int(row, 6) > 1 ? "up to " : "",
				eustall_phrase_duration(eustall_query_int(row, 5)).text);
		if (hosts)
			eustall_phrase_append(
				&text, ", on %s",
				hosts > 1 ? eustall_phrase_counted(hosts, "host").text
					  : eustall_phrase_name(eustall_query_text(row, 9)).text);
		if (!eustall_query_is_null(row, 7))
			eustall_phrase_append(&text, ", %s", eustall_query_text(row, 7));
		put_field(page, EUSTALL_STYLE_PLAIN, traces == 1 ? "Input" : "Inputs", text.text);
	}
}

static void put_only_gpu(struct eustall_page *page)
{
	EUSTALL_FOR_EACH_ROW(
		row, page->store,
		"SELECT ifnull(device_name, 'unknown')"
		" || ifnull(' at ' || pci_address || ' gt' || gt,"
		" ifnull(' (' || layout || ' records)', ''))"
		" || iif(xe_cores IS NULL, '', printf(': %,d Xe-cores, %,d EUs', xe_cores, eus))"
		" || iif(threads IS NULL, '', printf(', up to %,d threads', threads))"
		" FROM stream_totals",
		"")
		put_field(page, EUSTALL_STYLE_PLAIN, "GPU", eustall_query_text(row, 0));
}

static void put_gpus(struct eustall_page *page, int64_t streams)
{
	struct eustall_phrase_list list = { 0 };
	EUSTALL_FOR_EACH_ROW(row, page->store,
			     "SELECT count(DISTINCT ifnull(host, '') || ' ' || pci_address),"
			     " device_name FROM streams JOIN traces ON traces.id = trace"
			     " WHERE device_name || pci_address IS NOT NULL GROUP BY device_name"
			     " ORDER BY 1 DESC, 2",
			     "")
		eustall_phrase_list_add(&list, "%s x %s", eustall_phrase_count(row, 0).text,
					eustall_phrase_name(eustall_query_text(row, 1)).text);
	put_field(page, EUSTALL_STYLE_PLAIN, "GPUs",
		  eustall_phrase("%s, in %s",
				 list.count ? eustall_phrase_list_join(&list).text : "unknown",
				 eustall_phrase_counted(streams, "stream").text)
			  .text);
}

static void put_samples(struct eustall_page *page)
{
	EUSTALL_FOR_EACH_ROW(row, page->store,
			     "SELECT samples, records, (SELECT iif(min(rate_cycles) ="
			     " max(rate_cycles), rate_cycles, NULL) FROM streams),"
			     " (SELECT iif(count(*) = 1, samples / xe_cores, NULL)"
			     " FROM stream_totals) FROM totals",
			     "") {
		struct eustall_phrase text =
			eustall_phrase("%s", eustall_phrase_count(row, 0).text);
		if (eustall_query_int(row, 3))
			eustall_phrase_append(&text, " (%s per Xe-core)",
					      eustall_phrase_count(row, 3).text);
		if (!eustall_query_is_null(row, 1))
			eustall_phrase_append(
				&text, " in %s",
				eustall_phrase_counted(eustall_query_int(row, 1), "record").text);
		if (!eustall_query_is_null(row, 2))
			eustall_phrase_append(&text, ", taken every %s cycles",
					      eustall_query_text(row, 2));
		put_field(page, EUSTALL_STYLE_PLAIN, "Samples", text.text);
	}
}

static struct eustall_phrase describe_loss(struct eustall_query *row, int column)
{
	int64_t windows = eustall_query_int(row, column);
	if (eustall_query_int(row, column + 1))
		return eustall_phrase("failed");
	if (eustall_query_is_null(row, column))
		return eustall_phrase("unknown");
	return windows ? eustall_phrase_counted(windows, "window") : eustall_phrase("none");
}

/* Where only some fit, those that failed or lost data come first, then the busiest. */
static const char streams_sql[] =
	"SELECT name, iif((SELECT count(DISTINCT device_name) FROM streams) > 1, device_name, ''),"
	" xe_cores, samples, (SELECT samples FROM totals), samples / xe_cores, windows,"
	" failure IS NOT NULL, " EUSTALL_REASON_COLUMNS " FROM (SELECT * FROM stream_totals"
	" JOIN stream_loss ON stream = id ORDER BY failure IS NULL, ifnull(windows, 0) = 0,"
	" samples DESC, id LIMIT ?) JOIN stream_names USING (stream) ORDER BY id";

static void put_streams(struct eustall_page *page, int64_t streams)
{
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = { {
		{ "Stream", EUSTALL_COLUMN_TEXT },
		{ "GPU", EUSTALL_COLUMN_TEXT },
		{ "Xe-cores", EUSTALL_COLUMN_NUMBER },
		{ "Samples", EUSTALL_COLUMN_NUMBER },
		{ "Share", EUSTALL_COLUMN_NUMBER },
		{ "Per Xe-core", EUSTALL_COLUMN_NUMBER },
		{ "Main reason", EUSTALL_COLUMN_WORD },
		{ "Loss", EUSTALL_COLUMN_WORD },
	} };
	int64_t limit = streams <= EUSTALL_STREAMS_LISTED
				? streams
				: eustall_report_limit(page->options, STREAMS_SAMPLED);
	EUSTALL_FOR_EACH_ROW(row, page->store, streams_sql, "i", limit) {
		bool has_xe_cores = eustall_query_int(row, 2);
		eustall_table_add(&table, eustall_phrase_name(eustall_query_text(row, 0)).text);
		eustall_table_add(&table, eustall_phrase_name(eustall_query_text(row, 1)).text);
		eustall_table_add(&table, has_xe_cores ? eustall_phrase_count(row, 2).text : "");
		eustall_table_add(&table, eustall_phrase_count(row, 3).text);
		eustall_table_add(&table, eustall_phrase_share(eustall_query_int(row, 3),
							       eustall_query_int(row, 4))
						  .text);
		eustall_table_add(&table, has_xe_cores ? eustall_phrase_count(row, 5).text : "");
		eustall_table_add(&table, eustall_text_main_reason(row, 8).text);
		eustall_table_add(&table, describe_loss(row, 6).text);
	}
	eustall_table_print(&table, page);
	if (limit < streams)
		eustall_text_more(page, streams - limit, "stream");
}

void eustall_text_recorded(struct eustall_page *page)
{
	int64_t streams = eustall_store_run(page->store, "SELECT count(*) FROM streams", "");
	eustall_page_heading(page, "What was recorded?", "");
	eustall_text_notes(page);
	put_command(page);
	put_inputs(page);
	if (streams == 1)
		put_only_gpu(page);
	else
		put_gpus(page, streams);
	put_samples(page);
	if (streams > 1)
		put_streams(page, streams);
}
