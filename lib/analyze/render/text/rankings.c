/* The tables of kernels, functions, lines, addresses and causes. */
#include <string.h>

#include "render/text/sections.h"
#include "render/views.h"

/* On a narrower page, only an instruction's mnemonic has room. */
#define WIDE_COLUMNS 130

struct ranking {
	struct eustall_page *page;
	struct eustall_table table;
	int64_t samples;
};

static void ranking_deinit(struct ranking *ranking)
{
	eustall_table_deinit(&ranking->table);
}

static void ranking_print(struct ranking *ranking, const char *caption)
{
	/* The heading needs no empty line below it. */
	if (ranking->page->lines > ranking->page->heading_line + 1)
		eustall_page_end_line(ranking->page);
	eustall_page_move(ranking->page, 2);
	eustall_page_wrap(ranking->page, EUSTALL_STYLE_PLAIN, caption);
	eustall_table_print(&ranking->table, ranking->page);
}

/* @param count_sql Counts the rows that there are. */
static void ranking_print_top(struct ranking *ranking, const char *noun, const char *count_sql)
{
	int64_t count = eustall_store_run(ranking->page->store, count_sql, "");
	struct eustall_phrase caption = eustall_phrase("By %s", noun);
	if (count > ranking->table.rows)
		eustall_phrase_append(&caption, ", the top %s of %s",
				      eustall_format_count((uint64_t)ranking->table.rows).text,
				      eustall_format_count((uint64_t)count).text);
	eustall_phrase_append(&caption, ":");
	ranking_print(ranking, caption.text);
}

#define COUNT_COLUMNS(count_title, reason_title)                \
	{ "Share", EUSTALL_COLUMN_NUMBER, EUSTALL_STYLE_BOLD }, \
		{ count_title, EUSTALL_COLUMN_NUMBER },         \
	{                                                       \
		reason_title, EUSTALL_COLUMN_WORD               \
	}

/* The statements of places start with these, so that their own columns start at FIRST_OWN. */
#define SELECT_COUNTS "SELECT samples, " EUSTALL_REASON_COLUMNS ", "
#define FIRST_OWN (1 + EUSTALL_REASON_COUNT)
#define KERNEL_OR_KIND "ifnull(short_kernel, '(' || kind || ' code)')"

static void add(struct ranking *ranking, const char *cell)
{
	eustall_table_add(&ranking->table, cell);
}

static void add_share(struct ranking *ranking, struct eustall_query *row)
{
	add(ranking, eustall_phrase_share(eustall_query_int(row, 0), ranking->samples).text);
	add(ranking, eustall_phrase_count(row, 0).text);
}

static void add_counts(struct ranking *ranking, struct eustall_query *row)
{
	add_share(ranking, row);
	add(ranking, eustall_text_main_reason(row, 1).text);
}

static void add_name(struct ranking *ranking, struct eustall_query *row, int column)
{
	add(ranking, eustall_phrase_name(eustall_query_text(row, column)).text);
}

/* Takes the columns file and line. */
static void add_line(struct ranking *ranking, struct eustall_query *row, int column)
{
	add(ranking,
	    eustall_phrase_line(eustall_query_text(row, column), eustall_query_int(row, column + 1))
		    .text);
}

static void add_instruction(struct ranking *ranking, struct eustall_query *row, int column)
{
	struct eustall_phrase code = eustall_phrase_code(eustall_query_text(row, column));
	char *start = code.text;
	if (ranking->page->columns < WIDE_COLUMNS) {
		/* A predicate, such as (W) or (f0.0), comes before it. */
		if (*start == '(' && strstr(start, ") "))
			start = strstr(start, ") ") + 2;
		start[strcspn(start, " (")] = '\0';
	}
	add(ranking, start);
}

void eustall_text_rank_kernels(struct eustall_page *page, int64_t samples, int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { page,
				    { { COUNT_COLUMNS("Samples", "Main reason"),
					{ "Kernel", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_ACCENT },
					{ "SIMD", EUSTALL_COLUMN_NUMBER },
					{ "Registers", EUSTALL_COLUMN_NUMBER },
					{ "Threads/EU", EUSTALL_COLUMN_NUMBER },
					{ "Spills", EUSTALL_COLUMN_NUMBER },
					{ "Local", EUSTALL_COLUMN_NUMBER } } },
				    samples };
	EUSTALL_FOR_EACH_ROW(row, page->store,
			     SELECT_COUNTS KERNEL_OR_KIND
			     ", simd_width, registers, threads_per_eu || '/' || max_threads_per_eu,"
			     " spill_bytes, local_memory_bytes FROM kernel_totals"
			     " LEFT JOIN kernels ON id = kernel_id " EUSTALL_KERNEL_ORDER
			     " LIMIT ?",
			     "i", limit) {
		add_counts(&ranking, row);
		for (int column = FIRST_OWN; column < FIRST_OWN + 4; column++)
			add_name(&ranking, row, column);
		for (int column = FIRST_OWN + 4; column < FIRST_OWN + 6; column++) {
			int64_t bytes = eustall_query_int(row, column);
			add(&ranking, bytes > 0 ? eustall_format_size((uint64_t)bytes).text : "");
		}
	}
	ranking_print_top(&ranking, "kernel", "SELECT count(*) FROM kernel_totals");
}

void eustall_text_rank_groups(struct eustall_page *page, int64_t samples, int64_t limit)
{
	bool lines = page->options->by == EUSTALL_BY_LINE;
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { page,
				    { { COUNT_COLUMNS("Samples", "Main reason"),
					{ lines ? "Line" : "Function", EUSTALL_COLUMN_TEXT },
					{ "Kernel", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_ACCENT } } },
				    samples };
	const char *sql = lines ? SELECT_COUNTS KERNEL_OR_KIND
				  ", file, line FROM line_totals " EUSTALL_LINE_ORDER " LIMIT ?"
				: SELECT_COUNTS KERNEL_OR_KIND
				  ", short_function FROM function_totals " EUSTALL_FUNCTION_ORDER
				  " LIMIT ?";
	eustall_view_keep(page->store, lines ? "line_totals" : "function_totals");
	EUSTALL_FOR_EACH_ROW(row, page->store, sql, "i", limit) {
		add_counts(&ranking, row);
		if (eustall_query_is_null(row, FIRST_OWN + 1))
			add(&ranking, "(unknown)");
		else if (lines)
			add_line(&ranking, row, FIRST_OWN + 1);
		else
			add_name(&ranking, row, FIRST_OWN + 1);
		add_name(&ranking, row, FIRST_OWN);
	}
	ranking_print_top(&ranking, lines ? "line" : "function",
			  lines ? "SELECT count(*) FROM line_totals"
				: "SELECT count(*) FROM function_totals");
}

/* The top locations as "1,2,3". Ranking by one sum is far cheaper than ranking whole rows. */
static const char top_ids_sql[] =
	"SELECT group_concat(location) FROM (SELECT location FROM (SELECT location, sum(samples)"
	" AS samples FROM samples GROUP BY location) CROSS JOIN locations ON id = location"
	" ORDER BY samples DESC, address, offset, kind, location LIMIT ?)";

/* A bare address means something only on its host. SQLite takes only a literal list into a view. */
static const char ips_format[] = SELECT_COUNTS
	"ip, iif(kind = 'unknown' AND NOT EXISTS (SELECT 1 FROM kernels), '', " KERNEL_OR_KIND "),"
	" iif(offset IS NULL, '', printf('+0x%%x', offset)),"
	" origin, file, line, instruction, misaligned FROM ip_totals"
	" LEFT JOIN recording_names USING (recording) WHERE location IN (%s) " EUSTALL_IP_ORDER;

static struct eustall_query *query_top_ips(struct eustall_page *page, int64_t limit)
{
	struct eustall_query *ids EUSTALL_AUTO(eustall_query_end) =
		eustall_query_start(page->store, top_ids_sql, "i", limit);
	char *sql;
	if (!eustall_query_next(ids))
		return NULL;
	if (asprintf(&sql, ips_format, eustall_query_text(ids, 0)) < 0) {
		page->out_of_memory = true;
		return NULL;
	}
	struct eustall_query *query = eustall_query_start(page->store, sql, "");
	free(sql);
	return query;
}

void eustall_text_rank_ips(struct eustall_page *page, int64_t samples, int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(ranking_deinit) = {
		page,
		{ { COUNT_COLUMNS("Samples", "Main reason"),
		    { "Address", EUSTALL_COLUMN_WORD },
		    { "Kernel", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_ACCENT },
		    { "Offset", EUSTALL_COLUMN_WORD },
		    { "Host", EUSTALL_COLUMN_TEXT },
		    { "Line", EUSTALL_COLUMN_TEXT },
		    { "Instruction", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_FAINT } } },
		samples
	};
	struct eustall_query *row EUSTALL_AUTO(eustall_query_end) = query_top_ips(page, limit);
	while (eustall_query_next(row)) {
		add_counts(&ranking, row);
		for (int column = FIRST_OWN; column < FIRST_OWN + 4; column++)
			add_name(&ranking, row, column);
		add_line(&ranking, row, FIRST_OWN + 4);
		if (eustall_query_int(row, FIRST_OWN + 7))
			add(&ranking, "(misaligned)");
		else
			add_instruction(&ranking, row, FIRST_OWN + 6);
	}
	ranking_print_top(&ranking, "address", "SELECT count(*) FROM locations");
}

static const char cause_instructions_sql[] =
	"SELECT stalls, reason, shared_stalls > 0, short_kernel, printf('+0x%x', offset), file,"
	" line, instruction FROM cause_totals WHERE offset >= 0 " EUSTALL_CAUSE_ORDER " LIMIT ?";

static const char cause_lines_sql[] =
	"SELECT stalls, reason, shared_stalls > 0, short_kernel, '', file, line, ''"
	" FROM cause_line_totals WHERE line > 0 " EUSTALL_CAUSE_LINE_ORDER " LIMIT ?";

void eustall_text_rank_causes(struct eustall_page *page, int64_t samples, int64_t limit)
{
	bool lines =
		page->options->by == EUSTALL_BY_LINE &&
		eustall_store_run(page->store,
				  "SELECT 1 FROM cause_line_totals WHERE line > 0 LIMIT 1", "");
	struct ranking ranking EUSTALL_CLEANUP(ranking_deinit) = {
		page,
		{ { COUNT_COLUMNS("Stalls", "Reason"),
		    { "Kernel", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_ACCENT },
		    { "Offset", EUSTALL_COLUMN_WORD },
		    { "Line", EUSTALL_COLUMN_TEXT },
		    { "Instruction", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_FAINT } } },
		samples
	};
	bool any_shared = false;
	EUSTALL_FOR_EACH_ROW(row, page->store, lines ? cause_lines_sql : cause_instructions_sql,
			     "i", limit) {
		bool shared = eustall_query_int(row, 2);
		any_shared |= shared;
		add_share(&ranking, row);
		add(&ranking,
		    eustall_phrase("%s%s", eustall_query_text(row, 1), shared ? " *" : "").text);
		add_name(&ranking, row, 3);
		add_name(&ranking, row, 4);
		add_line(&ranking, row, 5);
		add_instruction(&ranking, row, 7);
	}
	ranking_print(&ranking, any_shared ? "By cause, which is what the stalls wait for "
					     "(* one of several, which share evenly):"
					   : "By cause, which is what the stalls wait for:");
}
