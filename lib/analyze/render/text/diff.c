/* The comparison for people: the answer, whether to trust it, why, and where. */
#include <math.h>

#include "judge/diff/model.h"
#include "render/diff.h"
#include "render/text/sections.h"

#define DEFAULT_PLACES 3
/* Shares below this print as 0.0%. */
#define SMALLEST_SHARE 0.0005

enum presence {
	IN_BOTH,
	IS_NEW,
	HAS_VANISHED
};

static const struct {
	const char *answer;
	enum eustall_style style;
} verdicts[] = {
	[EUSTALL_VERDICT_NOISE] = { "The change is within the noise", EUSTALL_STYLE_BOLD },
	[EUSTALL_VERDICT_MORE] = { "More samples, so more time on the GPU", EUSTALL_STYLE_HOT },
	[EUSTALL_VERDICT_FEWER] = { "Fewer samples, so less time on the GPU", EUSTALL_STYLE_GOOD },
};

static size_t listed(const struct eustall_diff *diff, size_t by_default)
{
	return diff->options.top ? (size_t)diff->options.top : by_default;
}

static struct eustall_phrase format_change(double change, const char *unit)
{
	if (isinf(change))
		return eustall_phrase("any");
	if (change >= 10)
		return eustall_phrase("%.0fx", change + 1);
	return eustall_phrase("%+.1f%s", 100 * change, unit);
}

static struct eustall_phrase format_interval(struct eustall_interval change, const char *unit)
{
	return eustall_phrase("%s to %s", format_change(change.low, unit).text,
			      format_change(change.high, unit).text);
}

static struct eustall_table table_of(const char *subject)
{
	return (struct eustall_table){ {
		{ "before" },
		{ "after" },
		{ "change" },
		{ "interval", EUSTALL_COLUMN_NUMBER, EUSTALL_STYLE_FAINT },
		{ "verdict", EUSTALL_COLUMN_WORD, EUSTALL_STYLE_BOLD },
		{ subject, EUSTALL_COLUMN_TEXT },
	} };
}

static void add_judgement(struct eustall_table *table, struct eustall_interval change,
			  const char *unit, enum eustall_verdict verdict)
{
	bool is_finite = isfinite(change.estimate);
	eustall_table_add(table, is_finite ? format_change(change.estimate, unit).text : "");
	eustall_table_add(table, is_finite ? format_interval(change, unit).text : "");
	eustall_table_add(table, verdict ? eustall_verdict_name(verdict) : "");
}

static void add_change(struct eustall_table *table, const struct eustall_diff *diff,
		       const struct eustall_change *change, const char *subject)
{
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		const struct eustall_tally *tally = &change->sides[side];
		uint64_t samples = diff->rates_differ
					   ? (uint64_t)fmin(round(tally->corrected), 0x1p63)
					   : (uint64_t)tally->samples;
		eustall_table_add(table, eustall_format_count(samples).text);
	}
	add_judgement(table, change->growth, "%", change->verdict);
	eustall_table_add(table, subject);
}

static void add_share(struct eustall_table *table, const struct eustall_share_change *share,
		      const char *subject)
{
	for (int side = 0; side < EUSTALL_SIDES; side++)
		eustall_table_add(
			table, isnan(share->shares[side])
				       ? "unknown"
				       : eustall_phrase("%.1f%%", 100 * share->shares[side]).text);
	add_judgement(table, share->change, "", share->verdict);
	eustall_table_add(table, subject);
}

static void print_run(struct eustall_page *page, const struct eustall_diff *diff,
		      enum eustall_side side)
{
	const struct eustall_diff_run *run = &diff->runs[side];
	const char *path = eustall_diff_string(diff, run->path);
	const char *gpu = eustall_diff_string(diff, run->gpu);
	const char *tool = eustall_diff_string(diff, run->tool);
	struct eustall_phrase facts = eustall_phrase(
		"%s: %s", path ? path : "?",
		eustall_phrase_counted(diff->whole.change.sides[side].samples, "sample").text);
	if (run->duration_s > 0)
		eustall_phrase_append(&facts, " in %.2f s", run->duration_s);
	if (run->rate_cycles)
		eustall_phrase_append(&facts, " at rate %lld", (long long)run->rate_cycles);
	if (gpu)
		eustall_phrase_append(&facts, " on %s", gpu);
	if (tool && strcmp(tool, "eustall") != 0)
		eustall_phrase_append(&facts, " from %s", tool);

	eustall_page_put(page, EUSTALL_STYLE_BOLD, side == EUSTALL_BEFORE ? "Before" : "After");
	eustall_page_move(page, sizeof("Before "));
	eustall_page_wrap(page, EUSTALL_STYLE_PLAIN, facts.text);
}

static void print_answer(struct eustall_page *page, const struct eustall_diff *diff)
{
	const struct eustall_change *change = &diff->whole.change;
	if (change->verdict == EUSTALL_VERDICT_UNKNOWN)
		return;
	eustall_page_end_line(page);
	eustall_page_wrap(
		page, verdicts[change->verdict].style,
		eustall_phrase("%s: %s (%.0f%% interval %s).", verdicts[change->verdict].answer,
			       format_change(change->growth.estimate, "%").text,
			       100 * EUSTALL_CONFIDENCE, format_interval(change->growth, "%").text)
			.text);
	if (diff->rates_differ)
		eustall_page_wrap(page, EUSTALL_STYLE_PLAIN,
				  "The sampling rates differ, so counts are corrected to the rate "
				  "of the run before.");
}

static void print_weaknesses(struct eustall_page *page, const struct eustall_diff *diff)
{
	if (diff->weaknesses.count)
		eustall_page_heading(page, "The comparison is weak", "");
	for (size_t i = 0; i < diff->weaknesses.count; i++) {
		eustall_page_put(page, EUSTALL_STYLE_WARNING, "  ! ");
		eustall_page_move(page, page->column);
		eustall_page_wrap(page, EUSTALL_STYLE_PLAIN, diff->weaknesses.items[i].text);
	}
}

static void print_reasons(struct eustall_page *page, const struct eustall_diff *diff)
{
	const struct eustall_diff_part *whole = &diff->whole;
	if (eustall_change_lacks(&whole->change, EUSTALL_BEFORE) ||
	    eustall_change_lacks(&whole->change, EUSTALL_AFTER))
		return;
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = table_of("reason");
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		const double *shares = whole->reasons[reason].shares;
		if (isnan(shares[EUSTALL_BEFORE]) ||
		    fmax(shares[EUSTALL_BEFORE], shares[EUSTALL_AFTER]) >= SMALLEST_SHARE)
			add_share(&table, &whole->reasons[reason], eustall_reasons[reason].name);
	}
	eustall_page_heading(page, "Shares", "of all samples; changes are in percentage points");
	eustall_table_print(&table, page);
}

static struct eustall_phrase format_place(const struct eustall_diff *diff, enum eustall_match match,
					  const struct eustall_diff_place *place)
{
	const char *file = eustall_diff_string(diff, place->label.file);
	const char *instruction = eustall_diff_string(diff, place->label.instruction);
	struct eustall_phrase phrase = { " " };
	if (match == EUSTALL_MATCH_OFFSET)
		eustall_phrase_append(&phrase, " +0x%llx", (unsigned long long)place->label.offset);
	if (file)
		eustall_phrase_append(&phrase, " %s",
				      eustall_phrase_line(file, place->label.line).text);
	else if (match == EUSTALL_MATCH_LINE)
		eustall_phrase_append(&phrase, " (no line)");
	if (instruction)
		eustall_phrase_append(&phrase, " %s", eustall_phrase_code(instruction).text);
	return phrase;
}

/* The reason whose share moved furthest with this verdict, or -1. */
static int find_largest_shift(const struct eustall_diff_part *part, enum eustall_verdict verdict)
{
	int largest = -1;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		const struct eustall_share_change *share = &part->reasons[reason];
		if (share->verdict == verdict &&
		    (largest < 0 ||
		     fabs(share->change.estimate) > fabs(part->reasons[largest].change.estimate)))
			largest = reason;
	}
	return largest;
}

/* What changed inside a kernel by more than the noise. */
static void add_details(struct eustall_table *table, const struct eustall_diff *diff,
			const struct eustall_diff_kernel *kernel)
{
	for (int verdict = EUSTALL_VERDICT_MORE; verdict <= EUSTALL_VERDICT_FEWER; verdict++) {
		int reason = find_largest_shift(&kernel->part, verdict);
		if (reason >= 0)
			add_share(
				table, &kernel->part.reasons[reason],
				eustall_phrase("  share of %s", eustall_reasons[reason].name).text);
	}
	for (size_t i = 0; i < EUSTALL_MIN(kernel->place_count, listed(diff, DEFAULT_PLACES));
	     i++) {
		const struct eustall_diff_place *place =
			&diff->places.items[kernel->first_place + i];
		if (place->change.verdict > EUSTALL_VERDICT_NOISE)
			add_change(table, diff, &place->change,
				   format_place(diff, kernel->match, place).text);
	}
}

static enum presence presence_of(const struct eustall_diff_kernel *kernel)
{
	if (eustall_change_lacks(&kernel->part.change, EUSTALL_BEFORE))
		return IS_NEW;
	return eustall_change_lacks(&kernel->part.change, EUSTALL_AFTER) ? HAS_VANISHED : IN_BOTH;
}

static struct eustall_phrase name_of(const struct eustall_diff *diff,
				     const struct eustall_diff_kernel *kernel)
{
	return eustall_phrase("%s", eustall_diff_string(diff, kernel->short_name));
}

static void print_kernels(struct eustall_page *page, const struct eustall_diff *diff,
			  enum presence presence, const char *title)
{
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = table_of("kernel");
	size_t most = listed(diff, EUSTALL_DIFF_KERNELS_LISTED), count = 0;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		if (presence_of(kernel) != presence || count++ >= most)
			continue;
		add_change(&table, diff, &kernel->part.change, name_of(diff, kernel).text);
		if (presence == IN_BOTH)
			add_details(&table, diff, kernel);
	}
	if (!count)
		return;
	if (presence == IN_BOTH && diff->unnamed.verdict != EUSTALL_VERDICT_UNKNOWN)
		add_change(&table, diff, &diff->unnamed, "(no kernel)");
	eustall_page_heading(page, title, "");
	eustall_table_print(&table, page);
	if (count > most)
		eustall_text_more(page, (int64_t)(count - most), "kernel");
}

static void print_check(struct eustall_page *page, const struct eustall_diff *diff)
{
	double limit = diff->options.fail_above_percent;
	if (isnan(limit) || diff->obstacle)
		return;
	bool failed = eustall_diff_has_regression(diff);
	eustall_page_heading(page, failed ? "Regression" : "Passed",
			     eustall_phrase("%s grew by more than both %g%% and the noise",
					    failed ? "these" : "nothing", limit)
				     .text);

	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = table_of("of");
	if (diff->whole.is_regression)
		add_change(&table, diff, &diff->whole.change, "the whole run");
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		if (kernel->part.is_regression)
			add_change(&table, diff, &kernel->part.change, name_of(diff, kernel).text);
	}
	eustall_table_print(&table, page);
}

struct eustall_error *eustall_diff_print_text(const struct eustall_diff *diff,
					      const struct eustall_report_options *options,
					      FILE *out)
{
	struct eustall_page page = eustall_page_start(NULL, options, out);
	print_run(&page, diff, EUSTALL_BEFORE);
	print_run(&page, diff, EUSTALL_AFTER);
	print_answer(&page, diff);
	print_weaknesses(&page, diff);
	print_reasons(&page, diff);
	print_kernels(&page, diff, IN_BOTH, "Kernels");
	print_kernels(&page, diff, IS_NEW, "New kernels");
	print_kernels(&page, diff, HAS_VANISHED, "Vanished kernels");
	print_check(&page, diff);
	return page.out_of_memory ? eustall_error_nomem() : NULL;
}
