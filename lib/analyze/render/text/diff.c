/* The comparison for people: the answer, whether to trust it, why, and where. */
#include <math.h>

#include "judge/diff/phrases.h"
#include "judge/launch_phrases.h"
#include "render/diff.h"
#include "render/text/sections.h"

#define DEFAULT_KERNELS 10
#define DEFAULT_PLACES 3
/* Shares below this print as 0.0%. */
#define SMALLEST_SHARE 0.0005

enum presence {
	IN_BOTH,
	IS_NEW,
	HAS_VANISHED
};

static const enum eustall_style verdict_styles[] = {
	[EUSTALL_VERDICT_NOISE] = EUSTALL_STYLE_BOLD,
	[EUSTALL_VERDICT_MORE] = EUSTALL_STYLE_HOT,
	[EUSTALL_VERDICT_FEWER] = EUSTALL_STYLE_GOOD,
};

static size_t listed(const struct eustall_diff *diff, size_t by_default)
{
	return diff->options.top ? (size_t)diff->options.top : by_default;
}

static struct eustall_table table_of(const char *subject)
{
	return (struct eustall_table){ {
		{ "before" },
		{ "after" },
		{ "change" },
		{ "interval", EUSTALL_COLUMN_NUMBER, EUSTALL_STYLE_FAINT },
		{ "verdict", EUSTALL_COLUMN_WORD, EUSTALL_STYLE_BOLD },
		{ subject, EUSTALL_COLUMN_NAME },
	} };
}

static void add_judgement(struct eustall_table *table, struct eustall_interval change,
			  const char *unit, enum eustall_verdict verdict)
{
	bool is_finite = isfinite(change.estimate);
	eustall_table_add(table,
			  is_finite ? eustall_phrase_change(change.estimate, unit).text : "");
	eustall_table_add(table, is_finite ? eustall_phrase_interval(change, unit).text : "");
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

static void print_run(struct eustall_screen *screen, const struct eustall_diff *diff,
		      enum eustall_side side)
{
	eustall_screen_put(screen, EUSTALL_STYLE_BOLD, side == EUSTALL_BEFORE ? "Before" : "After");
	eustall_screen_move(screen, sizeof("Before "));
	eustall_screen_wrap(screen, EUSTALL_STYLE_PLAIN, eustall_phrase_diff_run(diff, side).text);
}

static void print_answer(struct eustall_screen *screen, const struct eustall_diff *diff)
{
	enum eustall_verdict verdict = diff->whole.change.verdict;
	if (verdict == EUSTALL_VERDICT_UNKNOWN)
		return;
	eustall_screen_end_line(screen);
	eustall_screen_wrap(screen,
			    eustall_diff_shows_time(diff) ? verdict_styles[verdict]
							  : EUSTALL_STYLE_BOLD,
			    eustall_phrase_diff_answer(diff).text);
}

static void print_weaknesses(struct eustall_screen *screen, const struct eustall_diff *diff,
			     const char *title, size_t first, size_t end)
{
	if (first < end)
		eustall_screen_heading(screen, title, "");
	for (size_t i = first; i < end; i++) {
		eustall_screen_put(screen, EUSTALL_STYLE_WARNING, "  ! ");
		eustall_screen_move(screen, screen->column);
		eustall_screen_wrap(screen, EUSTALL_STYLE_PLAIN, diff->weaknesses.items[i].text);
	}
}

static double amount_of(const struct eustall_change *change)
{
	return fabs(change->sides[EUSTALL_AFTER].corrected -
		    change->sides[EUSTALL_BEFORE].corrected);
}

/* The classes that changed by more than the noise, the most first. */
static void add_classes(struct eustall_table *table, const struct eustall_diff *diff,
			const struct eustall_diff_part *part, const char *prefix, size_t most)
{
	bool is_listed[EUSTALL_CLASS_COUNT] = { 0 };
	for (size_t count = 0; part->classes && count < most; count++) {
		int next = -1;
		for (int i = 0; i < EUSTALL_CLASS_COUNT; i++)
			if (!is_listed[i] && part->classes[i].verdict > EUSTALL_VERDICT_NOISE &&
			    (next < 0 ||
			     amount_of(&part->classes[i]) > amount_of(&part->classes[next])))
				next = i;
		if (next < 0)
			return;
		is_listed[next] = true;
		add_change(table, diff, &part->classes[next],
			   eustall_phrase("%s%s", prefix,
					  eustall_class_name(eustall_classes[next].class))
				   .text);
	}
}

static void print_classes(struct eustall_screen *screen, const struct eustall_diff *diff)
{
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = table_of("class");
	add_classes(&table, diff, &diff->whole, "", EUSTALL_CLASS_COUNT);
	int64_t covered = diff->classified.sides[EUSTALL_AFTER].samples,
		all = diff->whole.change.sides[EUSTALL_AFTER].samples;
	struct eustall_phrase remark = eustall_phrase("that grew or shrank");
	if (covered < all)
		eustall_phrase_append(&remark, ", in kernels with %s of the samples",
				      eustall_phrase_share(covered, all).text);
	if (table.rows)
		eustall_screen_heading(screen, "Waits", remark.text);
	eustall_table_print(&table, screen);
}

static void print_reasons(struct eustall_screen *screen, const struct eustall_diff *diff)
{
	const struct eustall_diff_part *whole = &diff->whole;
	if (!eustall_change_has_both(&whole->change))
		return;
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = table_of("reason");
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		const double *shares = whole->reasons[reason].shares;
		if (isnan(shares[EUSTALL_BEFORE]) ||
		    fmax(shares[EUSTALL_BEFORE], shares[EUSTALL_AFTER]) >= SMALLEST_SHARE)
			add_share(&table, &whole->reasons[reason], eustall_reasons[reason].name);
	}
	eustall_screen_heading(screen, "Shares",
			       "of all samples; changes are in percentage points");
	eustall_table_print(&table, screen);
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
		eustall_phrase_append(
			&phrase, " %s",
			eustall_phrase_line(file, eustall_diff_line(&place->label)).text);
	else if (match == EUSTALL_MATCH_LINE)
		eustall_phrase_append(&phrase, " (no line)");
	if (file && !eustall_diff_line(&place->label))
		eustall_phrase_append(&phrase, " (edited, so compared as a whole)");
	const uint32_t *lines = place->label.lines;
	if (lines[EUSTALL_BEFORE] && lines[EUSTALL_BEFORE] != lines[EUSTALL_AFTER])
		eustall_phrase_append(&phrase, lines[EUSTALL_AFTER] ? " (was %u)" : " (removed)",
				      lines[EUSTALL_BEFORE]);
	const char *code = instruction ?: eustall_diff_latest(diff, place->label.texts);
	if (code)
		eustall_phrase_append(&phrase, " %s", eustall_phrase_code(code).text);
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

static void add_launches(struct eustall_table *table, const struct eustall_diff_part *part)
{
	for (int side = 0; side < EUSTALL_SIDES; side++)
		eustall_table_add(table, eustall_phrase_mean(part->change.sides[side].corrected /
							     (double)part->launches[side])
						 .text);
	add_judgement(table, part->launch_growth, "%", part->launch_verdict);
	struct eustall_phrase subject =
		eustall_phrase("  per %s (%s", eustall_diff_launch_noun(part, false),
			       eustall_phrase_count(part->launches[EUSTALL_BEFORE]).text);
	if (part->launches[EUSTALL_BEFORE] != part->launches[EUSTALL_AFTER])
		eustall_phrase_append(&subject, ", then %s",
				      eustall_phrase_count(part->launches[EUSTALL_AFTER]).text);
	eustall_phrase_append(&subject, " %s)",
			      eustall_diff_launch_noun(part, part->launches[EUSTALL_AFTER] != 1));
	eustall_table_add(table, subject.text);
}

static void add_remark(struct eustall_table *table, const char *text)
{
	for (size_t i = 0; table->columns[i + 1].title; i++)
		eustall_table_add(table, "");
	eustall_table_add(table, text);
}

/* What changed inside a kernel by more than the noise. */
static void add_details(struct eustall_table *table, const struct eustall_diff *diff,
			const struct eustall_diff_kernel *kernel)
{
	const struct eustall_diff_part *part = &kernel->part;
	const char *former_label = eustall_diff_former_label(diff, kernel);
	if (former_label)
		add_remark(table, eustall_phrase("  was %s", former_label).text);
	if (kernel->is_sum && kernel->rule != EUSTALL_PAIRED_BY_OPTION)
		add_remark(table, "  the sum of several builds");
	bool has_changed = part->change.verdict > EUSTALL_VERDICT_NOISE;
	bool is_exact = eustall_diff_has_exact_launches(part);
	bool are_alike = part->launches[EUSTALL_BEFORE] == part->launches[EUSTALL_AFTER];
	if (is_exact && (has_changed || !are_alike))
		add_launches(table, part);
	else if (part->launches[EUSTALL_AFTER] && (has_changed || !are_alike))
		add_remark(table,
			   eustall_phrase("  %s: %s, then %s", eustall_diff_launch_noun(part, true),
					  eustall_phrase_diff_launches(part, EUSTALL_BEFORE).text,
					  eustall_phrase_diff_launches(part, EUSTALL_AFTER).text)
				   .text);
	struct eustall_phrase of_all =
		eustall_phrase("  waits of all %s: ", eustall_diff_launch_noun(part, true));
	add_classes(table, diff, part, are_alike ? "  waits: " : of_all.text,
		    listed(diff, DEFAULT_PLACES));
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
		struct eustall_change change = eustall_diff_place_change(diff, kernel, place);
		if (change.verdict > EUSTALL_VERDICT_NOISE)
			add_change(table, diff, &change,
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
	return eustall_phrase("%s", eustall_diff_latest(diff, kernel->labels));
}

static void print_kernels(struct eustall_screen *screen, const struct eustall_diff *diff,
			  enum presence presence, const char *title)
{
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = table_of("kernel");
	size_t most = listed(diff, DEFAULT_KERNELS), count = 0;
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
	if (presence == IN_BOTH && diff->unnamed.change.verdict != EUSTALL_VERDICT_UNKNOWN)
		add_change(&table, diff, &diff->unnamed.change, "(no kernel)");
	eustall_screen_heading(screen, title, "");
	eustall_table_print(&table, screen);
	if (count > most)
		eustall_text_more(screen, (int64_t)(count - most), "kernel");
}

static void print_code_changes(struct eustall_screen *screen, const struct eustall_diff *diff,
			       const struct eustall_diff_kernel *kernel)
{
	size_t most = listed(diff, DEFAULT_PLACES), accesses = 0;
	for (size_t i = 0; i < kernel->code_change_count; i++) {
		const struct eustall_code_change *change =
			&diff->code_changes.items[kernel->first_code_change + i];
		if (strcmp(change->kind, "access") == 0 && accesses++ >= most)
			continue;
		for (int n = 0; n < EUSTALL_CHANGE_LINES && change->lines[n] != EUSTALL_NOT_FOUND;
		     n++) {
			eustall_screen_move(screen, 4);
			eustall_screen_put(screen, EUSTALL_STYLE_FAINT, n ? "" : "-");
			eustall_screen_move(screen, 6);
			eustall_screen_wrap(screen, EUSTALL_STYLE_PLAIN,
					    eustall_diff_string(diff, change->lines[n]));
		}
	}
	if (accesses > most) {
		eustall_screen_move(screen, 4);
		eustall_text_more(screen, (int64_t)(accesses - most), "change");
	}
}

/* Apart from the table of kernels, whose last column would cut the sentences. */
static void print_code(struct eustall_screen *screen, const struct eustall_diff *diff)
{
	size_t left = listed(diff, DEFAULT_KERNELS);
	bool has_heading = false;
	for (size_t i = 0; left && i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		left -= presence_of(kernel) == IN_BOTH;
		if (!kernel->code_change_count)
			continue;
		if (!has_heading)
			eustall_screen_heading(screen, "Code", "and launches that changed");
		has_heading = true;
		eustall_text_remark(screen, EUSTALL_STYLE_BOLD,
				    eustall_diff_kernel_name(diff, kernel).text);
		print_code_changes(screen, diff, kernel);
	}
}

static void print_gate(struct eustall_screen *screen, const struct eustall_diff *diff)
{
	if (diff->gate == EUSTALL_GATE_NONE)
		return;
	eustall_screen_heading(screen, eustall_gate_title(diff->gate), "");
	eustall_text_remark(screen, EUSTALL_STYLE_PLAIN, diff->gate_text);
	if (diff->gate == EUSTALL_GATE_PASSED)
		return;

	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = table_of("of");
	if (diff->whole.gate == diff->gate)
		add_change(&table, diff, &diff->whole.change, "the whole run");
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		if (kernel->part.gate != diff->gate)
			continue;
		add_change(&table, diff, &kernel->part.change, name_of(diff, kernel).text);
		if (eustall_diff_per_launch(&kernel->part) != 1)
			add_launches(&table, &kernel->part);
	}
	eustall_table_print(&table, screen);
}

static struct eustall_error *write_report(const struct eustall_diff *diff,
					  const struct eustall_report_options *options, FILE *out)
{
	struct eustall_screen screen = eustall_screen_start(NULL, options, out);
	print_weaknesses(&screen, diff, "The runs did not do the same work", 0,
			 diff->work_differences);
	if (diff->work_differences)
		eustall_screen_end_line(&screen);
	print_run(&screen, diff, EUSTALL_BEFORE);
	print_run(&screen, diff, EUSTALL_AFTER);
	print_answer(&screen, diff);
	print_weaknesses(&screen, diff, "The comparison is weak", diff->work_differences,
			 diff->weaknesses.count);
	print_reasons(&screen, diff);
	print_classes(&screen, diff);
	print_kernels(&screen, diff, IN_BOTH, "Kernels");
	print_code(&screen, diff);
	print_kernels(&screen, diff, IS_NEW, "New kernels");
	print_kernels(&screen, diff, HAS_VANISHED, "Vanished kernels");
	print_gate(&screen, diff);
	return screen.out_of_memory ? eustall_error_nomem() : NULL;
}

const struct eustall_diff_report eustall_diff_text_report = { write_report, DEFAULT_KERNELS };
