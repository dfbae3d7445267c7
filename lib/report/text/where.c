/* Where it stalled: the findings, then rankings of places and of causes. */
#include <inttypes.h>

#include "report/findings.h"
#include "report/text/sections.h"
#include "report/views.h"

/* Rows that a ranking gets when the screen is full, and when there is room. */
#define FEWEST_PLACES 3
#define MOST_PLACES 10
#define FEWEST_ASIDES 2
#define MOST_ASIDES 4
/* A ranking also takes an empty line and its titles. */
#define TABLE_LINES 2

struct ranking {
	struct eustall_page *page;
	struct eustall_table table;
	int64_t samples;
};

static void ranking_deinit(struct ranking *ranking)
{
	eustall_table_deinit(&ranking->table);
}

static void ranking_print(struct ranking *ranking)
{
	if (ranking->table.rows)
		eustall_page_end_line(ranking->page);
	eustall_table_print(&ranking->table, ranking->page);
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

static void put_kernels(struct eustall_page *page, int64_t samples, int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { page,
				    { { COUNT_COLUMNS("Samples", "Mostly"),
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
	ranking_print(&ranking);
}

static void put_groups(struct eustall_page *page, int64_t samples, int64_t limit)
{
	bool lines = page->options->by == EUSTALL_BY_LINE;
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { page,
				    { { COUNT_COLUMNS("Samples", "Mostly"),
					{ lines ? "Line" : "Function", EUSTALL_COLUMN_TEXT },
					{ "Kernel", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_ACCENT } } },
				    samples };
	const char *sql = lines ? SELECT_COUNTS KERNEL_OR_KIND
				  ", file, line FROM line_totals " EUSTALL_LINE_ORDER " LIMIT ?"
				: SELECT_COUNTS KERNEL_OR_KIND
				  ", short_function FROM function_totals " EUSTALL_FUNCTION_ORDER
				  " LIMIT ?";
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
	ranking_print(&ranking);
}

/* A bare address means something only on its host. */
static const char ips_sql[] = SELECT_COUNTS
	"ip, iif(kind = 'unknown' AND NOT EXISTS (SELECT 1 FROM kernels), '', " KERNEL_OR_KIND "),"
	" iif(offset IS NULL, '', printf('+0x%x', offset)),"
	" iif((SELECT count(*) FROM recordings) > 1, (SELECT ifnull(host, path) FROM traces AS t"
	" WHERE t.recording = top.recording), ''), file, line,"
	" iif(misaligned, '(inside an instruction)', instruction)"
	" FROM (SELECT * FROM ip_totals " EUSTALL_IP_ORDER " LIMIT ?) AS top";

static void put_ips(struct eustall_page *page, int64_t samples, int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(ranking_deinit) = {
		page,
		{ { COUNT_COLUMNS("Samples", "Mostly"),
		    { "Address", EUSTALL_COLUMN_WORD },
		    { "Kernel", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_ACCENT },
		    { "Offset", EUSTALL_COLUMN_WORD },
		    { "Host", EUSTALL_COLUMN_TEXT },
		    { "Line", EUSTALL_COLUMN_TEXT },
		    { "Instruction", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_FAINT } } },
		samples
	};
	EUSTALL_FOR_EACH_ROW(row, page->store, ips_sql, "i", limit) {
		add_counts(&ranking, row);
		for (int column = FIRST_OWN; column < FIRST_OWN + 4; column++)
			add_name(&ranking, row, column);
		add_line(&ranking, row, FIRST_OWN + 4);
		add(&ranking, eustall_phrase_code(eustall_query_text(row, FIRST_OWN + 6)).text);
	}
	ranking_print(&ranking);
}

static const char cause_instructions_sql[] =
	"SELECT stalls, reason, shared_stalls > 0, short_kernel,"
	" iif(offset IS NULL, '', printf('+0x%x', offset)), file, line,"
	" iif(offset IS NULL, '(unknown)', instruction)"
	" FROM cause_totals " EUSTALL_CAUSE_ORDER " LIMIT ?";

static const char cause_lines_sql[] =
	"SELECT stalls, reason, shared_stalls > 0, short_kernel, '', ifnull(file, '(unknown)'),"
	" line, '' FROM cause_line_totals " EUSTALL_CAUSE_LINE_ORDER " LIMIT ?";

static void put_causes(struct eustall_page *page, int64_t samples, int64_t limit)
{
	bool lines = page->options->by == EUSTALL_BY_LINE;
	struct ranking ranking EUSTALL_CLEANUP(ranking_deinit) = {
		page,
		{ { COUNT_COLUMNS("Stalls", "Of kind"),
		    { "Kernel", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_ACCENT },
		    { "Caused by", EUSTALL_COLUMN_WORD },
		    { lines ? "Caused by line" : "Line", EUSTALL_COLUMN_TEXT },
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
		add(&ranking, eustall_phrase_code(eustall_query_text(row, 7)).text);
	}
	ranking_print(&ranking);
	if (any_shared) {
		eustall_page_move(page, 2);
		eustall_page_wrap(page, EUSTALL_STYLE_FAINT,
				  "* one of several possible causes of a wait, which share its "
				  "stalls evenly");
	}
}

static struct eustall_error *put_findings(struct eustall_page *page)
{
	struct eustall_findings findings EUSTALL_CLEANUP(eustall_findings_deinit) = { 0 };
	EUSTALL_TRY(eustall_findings_collect(page->store, &findings));
	for (size_t i = 0; i < findings.count; i++) {
		const struct eustall_finding *finding = &findings.items[i];
		eustall_page_move(page, 2);
		eustall_page_put(page, EUSTALL_STYLE_BOLD, eustall_phrase("%zu.", i + 1).text);
		eustall_page_move(page, 5);
		eustall_page_wrap(page, EUSTALL_STYLE_BOLD, finding->statement);
		eustall_page_move(page, 5);
		eustall_page_wrap(
			page, EUSTALL_STYLE_PLAIN,
			eustall_phrase("%s. Try: %s.", finding->evidence, finding->cure).text);
	}
	return NULL;
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
	return EUSTALL_MAX(low, EUSTALL_MIN(value, high));
}

struct eustall_error *eustall_text_where(struct eustall_page *page, int64_t samples,
					 int lines_after)
{
	struct eustall_store *store = page->store;
	enum eustall_grouping by = page->options->by;
	eustall_page_heading(page, "Where?", "");
	EUSTALL_TRY(put_findings(page));

	/* The places are the main ranking. Kernels and causes stand beside it and give way first.
	 */
	int64_t room = EUSTALL_SCREEN_LINES - page->lines - lines_after - TABLE_LINES;
	bool causes = by != EUSTALL_BY_KERNEL && by != EUSTALL_BY_FUNCTION &&
		      eustall_store_run(store, "SELECT 1 FROM cause_counts WHERE offset >= 0", "");
	room -= causes ? TABLE_LINES + 1 : 0;
	bool kernels =
		by == EUSTALL_BY_DEFAULT &&
		eustall_store_run(store, "SELECT count(kernel_id) > 1 FROM kernel_totals", "") &&
		(page->options->top ||
		 room >= TABLE_LINES + (1 + causes) * FEWEST_ASIDES + FEWEST_PLACES);
	room -= kernels ? TABLE_LINES : 0;
	int64_t asides =
		eustall_report_limit(page->options, clamp(room / 4, FEWEST_ASIDES, MOST_ASIDES));
	int64_t places =
		eustall_report_limit(page->options, clamp(room - asides * (causes + kernels),
							  FEWEST_PLACES, MOST_PLACES));

	if (kernels)
		put_kernels(page, samples, asides);
	if (by == EUSTALL_BY_KERNEL)
		put_kernels(page, samples, places);
	else if (by == EUSTALL_BY_FUNCTION || by == EUSTALL_BY_LINE)
		put_groups(page, samples, places);
	else
		put_ips(page, samples, places);
	if (causes)
		put_causes(page, samples, asides);
	return NULL;
}
