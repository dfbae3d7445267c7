/* The text report: what was recorded, can it be trusted, why did it stall, and where. */
#include <string.h>

#include "judge/findings.h"
#include "render/text/sections.h"

#define WINDOWS_LISTED 3
#define HINTS_LISTED 3
#define BAR_COLUMNS 20
#define MEANING_COLUMNS 37
/* Reasons below this share get one line together, as do all but the first few on a full screen. */
#define MINOR_SHARE 0.01
#define FEWEST_BARS 2
#define LINES_FOR_WHERE 26
/* Causes are ranked among the busiest kernels, as far as they have this many instructions. */
#define INSTRUCTIONS_EXAMINED 20000

static struct eustall_phrase describe_window(const struct eustall_named_window_row *window,
					     bool with_stream)
{
	struct eustall_phrase text = eustall_phrase("%s%s", eustall_loss_causes[window->cause],
						    window->inferred ? " (inferred)" : "");
	if (window->start_ns == EUSTALL_NULL)
		eustall_phrase_append(&text, " at an unknown time");
	else if (window->end_ns == EUSTALL_NULL)
		eustall_phrase_append(&text, " from %.3f s on", eustall_time_s(window->start_ns));
	else
		eustall_phrase_append(&text, " from %.3f s to %.3f s",
				      eustall_time_s(window->start_ns),
				      eustall_time_s(window->end_ns));
	if (with_stream)
		eustall_phrase_append(&text, " on %s", window->name);
	return text;
}

static void put_windows(struct eustall_screen *screen)
{
	const struct eustall_overview_row *run = eustall_store_overview(screen->store);
	int64_t count = eustall_or_zero(run->windows);
	/* The line that counts the rest may as well show the last. */
	int64_t limit = eustall_report_limit(screen->options, WINDOWS_LISTED);
	limit += count - 1 == limit;
	EUSTALL_FOR_EACH(window, eustall_select_worst_windows(screen->store, limit)) {
		eustall_screen_move(screen, 6);
		eustall_screen_wrap(screen, EUSTALL_STYLE_PLAIN,
				    describe_window(window, run->streams > 1).text);
	}
	if (count > limit) {
		eustall_screen_move(screen, 6);
		eustall_text_more(screen, count - limit, "window");
	}
}

static struct eustall_error *put_trust(struct eustall_screen *screen)
{
	struct eustall_trust trust EUSTALL_CLEANUP(eustall_trust_deinit) = { 0 };
	EUSTALL_TRY(eustall_trust_collect(screen->store, &trust));
	eustall_screen_heading(screen, "Can it be trusted?", "");
	bool streams_shown =
		eustall_store_overview(screen->store)->streams <= EUSTALL_STREAMS_LISTED;
	for (size_t i = 0; i < trust.statements.count; i++) {
		const struct eustall_statement *statement = &trust.statements.items[i];
		bool is_above = statement->topic == EUSTALL_TOPIC_OTHER_GPUS ||
				(streams_shown && statement->topic == EUSTALL_TOPIC_LOSSY_STREAMS);
		if (!is_above)
			eustall_text_statement(screen, statement);
		if (i == 0)
			put_windows(screen);
	}
	return NULL;
}

static void put_reason(struct eustall_screen *screen, enum eustall_reason reason, int64_t count,
		       int64_t samples)
{
	const int share_end = 20;
	int count_end = share_end + 2 + (int)strlen(eustall_format_count((uint64_t)samples).text);
	int spare = screen->columns - count_end - 4 - MEANING_COLUMNS;
	int bar_columns = EUSTALL_MAX(BAR_COLUMNS / 2, EUSTALL_MIN(spare, BAR_COLUMNS));
	int meaning_start = count_end + bar_columns + 4;
	eustall_screen_move(screen, 2);
	eustall_screen_put(screen, EUSTALL_STYLE_PLAIN, eustall_reasons[reason].name);
	eustall_screen_put_right(screen, EUSTALL_STYLE_BOLD,
				 eustall_phrase_share(count, samples).text, share_end);
	eustall_screen_put_right(screen, EUSTALL_STYLE_PLAIN,
				 eustall_format_count((uint64_t)count).text, count_end);
	eustall_screen_move(screen, count_end + 2);
	eustall_screen_bar(screen,
			   reason == EUSTALL_REASON_ACTIVE ? EUSTALL_STYLE_GOOD : EUSTALL_STYLE_HOT,
			   (double)count / (double)samples, bar_columns);
	eustall_screen_move(screen, meaning_start);
	if (screen->columns - meaning_start >= BAR_COLUMNS)
		eustall_screen_put_cut(screen, EUSTALL_STYLE_FAINT, eustall_reasons[reason].meaning,
				       screen->columns - meaning_start);
	eustall_screen_end_line(screen);
}

static void put_stalls(struct eustall_screen *screen, const struct eustall_counts *counts,
		       unsigned known, int64_t samples)
{
	struct eustall_phrase minor = { "" };
	int bars = EUSTALL_MAX(FEWEST_BARS, eustall_text_room(screen) - LINES_FOR_WHERE);
	for (unsigned left = EUSTALL_ALL_REASONS & ~(1U << EUSTALL_REASON_ACTIVE); left;) {
		enum eustall_reason reason = eustall_largest_reason(counts, left);
		int64_t count = (int64_t)counts->of[reason];
		const char *name = eustall_reasons[reason].name;
		left &= ~(1U << reason);
		if ((double)count >= MINOR_SHARE * (double)samples && bars-- > 0)
			put_reason(screen, reason, count, samples);
		else if (count || !(known >> reason & 1))
			eustall_phrase_append(
				&minor, "%s%s %s", *minor.text ? ", " : "also: ", name,
				count ? eustall_phrase_share(count, samples).text : "unknown");
	}
	if (*minor.text)
		eustall_text_remark(screen, EUSTALL_STYLE_PLAIN, minor.text);
}

static void put_reasons(struct eustall_screen *screen, const struct eustall_sums *sums)
{
	int64_t active = eustall_count_of(sums, EUSTALL_REASON_ACTIVE);
	struct eustall_phrase stalled = eustall_phrase(
		"%s of samples are stalls",
		eustall_phrase_share(sums->samples - eustall_or_zero(active), sums->samples).text);
	eustall_screen_heading(screen, "Why did it stall?",
			       active == EUSTALL_NULL ? "The input has no count of active samples"
						      : stalled.text);
	put_stalls(screen, &sums->counts, sums->known, sums->samples);
	if (active == EUSTALL_NULL)
		return;
	eustall_screen_move(screen, 2);
	eustall_screen_put(screen, EUSTALL_STYLE_FAINT, "------------------");
	eustall_screen_end_line(screen);
	put_reason(screen, EUSTALL_REASON_ACTIVE, active, sums->samples);
}

static int count_hint_lines(const struct eustall_screen *screen,
			    const struct eustall_notices *notices)
{
	int lines = notices->texts.count > 0;
	for (size_t i = 0; i < EUSTALL_MIN(notices->texts.count, HINTS_LISTED + 1); i++)
		lines += 1 + (int)strlen(notices->texts.items[i]) / (screen->columns - 10);
	return lines;
}

static struct eustall_error *write_report(struct eustall_run_view *run,
					  const struct eustall_report_options *options, FILE *out)
{
	struct eustall_store *store = run->store;
	struct eustall_screen screen = eustall_screen_start(run, options, out);
	struct eustall_notices notices EUSTALL_CLEANUP(eustall_notices_deinit) = { 0 };
	EUSTALL_TRY(eustall_notices_collect(store, &notices));
	eustall_text_recorded(&screen);
	EUSTALL_TRY(put_trust(&screen));

	const struct eustall_sums *sums = &eustall_store_overview(store)->sums;
	if (sums->samples > 0) {
		put_reasons(&screen, sums);
		EUSTALL_TRY(eustall_text_where(&screen, sums->samples,
					       count_hint_lines(&screen, &notices)));
	} else {
		eustall_text_list_launches(&screen,
					   eustall_report_limit(options, EUSTALL_MOST_PLACES));
	}
	eustall_text_hints(&screen, &notices, EUSTALL_MAX(options->top, HINTS_LISTED));
	return eustall_screen_finish(&screen);
}

static struct eustall_detail needs(const struct eustall_report_options *options)
{
	if (options->by == EUSTALL_BY_FUNCTION || options->by == EUSTALL_BY_LINE ||
	    options->by == EUSTALL_BY_LOOP || options->by == EUSTALL_BY_CLASS)
		return eustall_every_location();
	if (options->by == EUSTALL_BY_KERNEL || options->by == EUSTALL_BY_STACK ||
	    options->by == EUSTALL_BY_RANGE)
		return (struct eustall_detail){ .kernels = EUSTALL_FINDING_KERNELS };
	return (struct eustall_detail){
		.kernels = EUSTALL_MAX(options->top, EUSTALL_FINDING_KERNELS),
		.instructions = INSTRUCTIONS_EXAMINED,
		.locations = eustall_report_limit(options, EUSTALL_MOST_PLACES),
	};
}

const struct eustall_report eustall_text_report = { write_report, needs };
