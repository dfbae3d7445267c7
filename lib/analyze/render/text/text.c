/* The text report: what was recorded, can it be trusted, why did it stall, and where. */
#include <string.h>

#include "render/text/sections.h"
#include "render/views.h"

#define WINDOWS_LISTED 3
#define HINTS_LISTED 3
#define BAR_COLUMNS 20
#define MEANING_COLUMNS 37
/* Reasons below this share get one line together, as do all but the first few on a full screen. */
#define MINOR_SHARE 0.01
#define FEWEST_BARS 2
#define LINES_FOR_WHERE 26

void eustall_text_more(struct eustall_page *page, int64_t count, const char *noun)
{
	eustall_page_move(page, EUSTALL_MAX(page->next_column, 2));
	eustall_page_wrap(page, EUSTALL_STYLE_FAINT,
			  eustall_phrase("... and %s more %s%s; --top lists more",
					 eustall_format_count((uint64_t)count).text, noun,
					 count == 1 ? "" : "s")
				  .text);
}

void eustall_text_statement(struct eustall_page *page, const struct eustall_statement *statement)
{
	static const struct {
		const char *mark;
		enum eustall_style style;
	} looks[] = {
		[EUSTALL_SEVERITY_GOOD] = { "+", EUSTALL_STYLE_GOOD },
		[EUSTALL_SEVERITY_NOTE] = { "-", EUSTALL_STYLE_PLAIN },
		[EUSTALL_SEVERITY_WARNING] = { "!", EUSTALL_STYLE_WARNING },
	};
	eustall_page_move(page, 2);
	eustall_page_put(page, looks[statement->severity].style, looks[statement->severity].mark);
	eustall_page_move(page, 4);
	eustall_page_wrap(page, EUSTALL_STYLE_PLAIN, statement->text);
}

/* Where only some fit, the gravest causes and then the longest windows are shown. */
static const char windows_sql[] =
	"SELECT cause || iif(inferred, ' (inferred)', '') || CASE"
	" WHEN start_ns IS NULL THEN ' at an unknown time'"
	" WHEN end_ns IS NULL THEN printf(' from %.3f s on', start_ns / 1e9)"
	" ELSE printf(' from %.3f s to %.3f s', start_ns / 1e9, end_ns / 1e9) END"
	" || iif((SELECT count(*) FROM streams) > 1, ' on ' || name, '')"
	" FROM (SELECT * FROM windows ORDER BY cause = 'overflow', end_ns IS NOT NULL,"
	" end_ns - start_ns DESC, stream, start_ns LIMIT ?) JOIN stream_names USING (stream)"
	" ORDER BY start_ns, stream";

static void put_windows(struct eustall_page *page)
{
	int64_t count = eustall_store_run(page->store, "SELECT count(*) FROM windows", "");
	/* The line that counts the rest may as well show the last. */
	int64_t limit = eustall_report_limit(page->options, WINDOWS_LISTED);
	limit += count == limit + 1;
	EUSTALL_FOR_EACH_ROW(row, page->store, windows_sql, "i", limit) {
		eustall_page_move(page, 6);
		eustall_page_wrap(page, EUSTALL_STYLE_PLAIN, eustall_query_text(row, 0));
	}
	if (count > limit) {
		eustall_page_move(page, 6);
		eustall_text_more(page, count - limit, "window");
	}
}

static struct eustall_error *put_trust(struct eustall_page *page)
{
	struct eustall_trust trust EUSTALL_CLEANUP(eustall_trust_deinit) = { 0 };
	EUSTALL_TRY(eustall_trust_collect(page->store, &trust));
	eustall_page_heading(page, "Can it be trusted?", "");
	bool streams_shown = eustall_store_run(page->store, "SELECT count(*) FROM streams", "") <=
			     EUSTALL_STREAMS_LISTED;
	for (size_t i = 0; i < trust.statements.count; i++) {
		const struct eustall_statement *statement = &trust.statements.items[i];
		if (!streams_shown || strcmp(statement->topic, "lossy_streams") != 0)
			eustall_text_statement(page, statement);
		if (i == 0)
			put_windows(page);
	}
	return NULL;
}

enum eustall_reason eustall_largest_reason(const struct eustall_counts *counts, unsigned mask)
{
	int best = __builtin_ctz(mask);
	for (int reason = best + 1; reason < EUSTALL_REASON_COUNT; reason++)
		if (mask >> reason & 1 && counts->of[reason] > counts->of[best])
			best = reason;
	return (enum eustall_reason)best;
}

struct eustall_phrase eustall_text_main_reason(struct eustall_query *row, int column)
{
	struct eustall_counts counts;
	eustall_query_counts(row, column, &counts);
	enum eustall_reason reason = eustall_largest_reason(&counts, EUSTALL_ALL_REASONS);
	if (!counts.of[reason])
		return eustall_phrase("%s", "");
	return eustall_phrase("%s %d%%", eustall_reasons[reason].name,
			      eustall_whole_percent((int64_t)counts.of[reason],
						    (int64_t)eustall_counts_sum(&counts)));
}

static void put_reason(struct eustall_page *page, enum eustall_reason reason, int64_t count,
		       int64_t samples)
{
	const int share_end = 20;
	int count_end = share_end + 2 + (int)strlen(eustall_format_count((uint64_t)samples).text);
	int spare = page->columns - count_end - 4 - MEANING_COLUMNS;
	int bar_columns = EUSTALL_MAX(BAR_COLUMNS / 2, EUSTALL_MIN(spare, BAR_COLUMNS));
	int meaning_start = count_end + bar_columns + 4;
	eustall_page_move(page, 2);
	eustall_page_put(page, EUSTALL_STYLE_PLAIN, eustall_reasons[reason].name);
	eustall_page_put_right(page, EUSTALL_STYLE_BOLD, eustall_phrase_share(count, samples).text,
			       share_end);
	eustall_page_put_right(page, EUSTALL_STYLE_PLAIN,
			       eustall_format_count((uint64_t)count).text, count_end);
	eustall_page_move(page, count_end + 2);
	eustall_page_bar(page,
			 reason == EUSTALL_REASON_ACTIVE ? EUSTALL_STYLE_GOOD : EUSTALL_STYLE_HOT,
			 (double)count / (double)samples, bar_columns);
	eustall_page_move(page, meaning_start);
	if (page->columns - meaning_start >= BAR_COLUMNS)
		eustall_page_put_cut(page, EUSTALL_STYLE_FAINT, eustall_reasons[reason].meaning,
				     page->columns - meaning_start);
	eustall_page_end_line(page);
}

static void put_stalls(struct eustall_page *page, const struct eustall_counts *counts,
		       unsigned known, int64_t samples)
{
	struct eustall_phrase minor = { "" };
	int bars = EUSTALL_MAX(FEWEST_BARS, eustall_text_room(page) - LINES_FOR_WHERE);
	for (unsigned left = EUSTALL_ALL_REASONS & ~(1U << EUSTALL_REASON_ACTIVE); left;) {
		enum eustall_reason reason = eustall_largest_reason(counts, left);
		int64_t count = (int64_t)counts->of[reason];
		const char *name = eustall_reasons[reason].name;
		left &= ~(1U << reason);
		if ((double)count >= MINOR_SHARE * (double)samples && bars-- > 0)
			put_reason(page, reason, count, samples);
		else if (count || !(known >> reason & 1))
			eustall_phrase_append(
				&minor, "%s%s %s", *minor.text ? ", " : "also: ", name,
				count ? eustall_phrase_share(count, samples).text : "unknown");
	}
	if (*minor.text) {
		eustall_page_move(page, 2);
		eustall_page_wrap(page, EUSTALL_STYLE_PLAIN, minor.text);
	}
}

static void put_reasons(struct eustall_page *page, int64_t samples)
{
	EUSTALL_FOR_EACH_ROW(row, page->store, "SELECT " EUSTALL_REASON_COLUMNS " FROM totals",
			     "") {
		struct eustall_counts counts;
		unsigned known = eustall_query_counts(row, 0, &counts);
		bool has_active = known >> EUSTALL_REASON_ACTIVE & 1;
		int64_t active = (int64_t)counts.of[EUSTALL_REASON_ACTIVE];
		struct eustall_phrase stalled =
			eustall_phrase("%s of samples are stalls",
				       eustall_phrase_share(samples - active, samples).text);
		eustall_page_heading(page, "Why did it stall?",
				     has_active ? stalled.text
						: "The input has no count of active samples");
		put_stalls(page, &counts, known, samples);
		if (!has_active)
			continue;
		eustall_page_move(page, 2);
		eustall_page_put(page, EUSTALL_STYLE_FAINT, "------------------");
		eustall_page_end_line(page);
		put_reason(page, EUSTALL_REASON_ACTIVE, active, samples);
	}
}

void eustall_text_hints(struct eustall_page *page, int64_t limit)
{
	int64_t count = 0;
	EUSTALL_FOR_EACH_ROW(row, page->store, "SELECT text FROM notices ORDER BY text", "") {
		if (count == 0)
			eustall_page_end_line(page);
		if (count++ >= limit && limit >= 0)
			continue;
		eustall_page_put(page, EUSTALL_STYLE_ACCENT, "Hint:");
		eustall_page_move(page, page->column + 1);
		eustall_page_wrap(page, EUSTALL_STYLE_PLAIN,
				  eustall_phrase("%s", eustall_query_text(row, 0)).text);
	}
	if (count > limit && limit >= 0)
		eustall_text_more(page, count - limit, "hint");
}

struct eustall_error *eustall_report_text(struct eustall_store *store,
					  const struct eustall_report_options *options, FILE *out)
{
	struct eustall_page page = eustall_page_start(store, options, out);
	eustall_view_keep_streams(store);
	eustall_text_recorded(&page);
	EUSTALL_TRY(put_trust(&page));

	int64_t samples = eustall_store_run(store, "SELECT samples FROM totals", "");
	if (samples > 0) {
		int64_t hint_lines = eustall_store_run(
			store,
			"SELECT sum(1 + length(text) / ?) + 1 FROM (SELECT text FROM notices"
			" ORDER BY text LIMIT ?)",
			"ii", (int64_t)page.columns - 10, (int64_t)HINTS_LISTED + 1);
		put_reasons(&page, samples);
		EUSTALL_TRY(eustall_text_where(&page, samples, (int)hint_lines));
	}
	eustall_text_hints(&page, EUSTALL_MAX(options->top, HINTS_LISTED));
	return eustall_page_finish(&page);
}
