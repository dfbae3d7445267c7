/* Where it stalled: the findings, and how the rest of the screen is shared among rankings. */
#include <string.h>

#include "judge/findings.h"
#include "render/text/listing.h"
#include "render/text/sections.h"

/* Rows that a ranking gets when the screen is full, and when there is room. */
#define FEWEST_PLACES 3
#define FEWEST_ASIDES 2
#define MOST_ASIDES 4
/* A ranking also takes an empty line, its caption and its titles. */
#define TABLE_LINES 3

static int count_lines(const struct eustall_screen *screen, const char *text)
{
	return text && *text ? 1 + (int)(strlen(text) + 12) / screen->columns : 0;
}

static void put_part(struct eustall_screen *screen, enum eustall_style style, const char *lead,
		     const char *text)
{
	if (!text || !*text)
		return;
	eustall_screen_move(screen, 5);
	eustall_screen_wrap(screen, style, eustall_phrase("%s%s", lead, text).text);
}

/* Its summary and its cure, but neither if an earlier finding about the kernel has it. */
static void choose_news(const struct eustall_findings *findings, const struct eustall_finding *own,
			const char **summary, const char **cure)
{
	*summary = own->summary.text;
	*cure = own->cure.text;
	for (const struct eustall_finding *other = findings->items; other < own; other++) {
		if (other->kernel_id != own->kernel_id)
			continue;
		if (other->loop_offset == own->loop_offset && *other->summary.text)
			*summary = "";
		if (own->cure_id && !strcmp(other->cure.text, own->cure.text))
			*cure = "the same as above";
	}
}

static struct eustall_error *put_findings(struct eustall_screen *screen, int lines_after)
{
	struct eustall_findings findings = { 0 };
	struct eustall_sources *sources EUSTALL_AUTO(eustall_sources_destroy) = NULL;
	EUSTALL_TRY(eustall_findings_collect(screen->run, &findings));
	EUSTALL_TRY(
		eustall_sources_create(screen->store, screen->options->source_directory, &sources));
	const char *problem = NULL;
	/* The busiest kernel gets its summary also where no finding brings it. */
	const struct eustall_kernel_view *busiest =
		screen->run->kernels.count ? screen->run->kernels.items[0] : NULL;
	const struct eustall_source *changed[EUSTALL_ARRAY_SIZE(findings.items)] = { 0 };
	for (size_t i = 0; i < findings.count; i++) {
		const struct eustall_finding *finding = &findings.items[i];
		struct eustall_phrase why;
		EUSTALL_TRY(eustall_finding_explain(sources, finding, &why));
		const char *summary, *cure;
		choose_news(&findings, finding, &summary, &cure);
		/* Any findings after it need a line to say so. */
		int lines = count_lines(screen, finding->statement.text) +
			    count_lines(screen, why.text) +
			    count_lines(screen, finding->evidence.text) +
			    count_lines(screen, summary) + count_lines(screen, cure) +
			    (i + 1 < findings.count);
		if (i > 0 && eustall_text_room(screen) - lines_after < lines) {
			eustall_text_more(screen, (int64_t)(findings.count - i), "finding");
			break;
		}
		eustall_screen_move(screen, 2);
		eustall_screen_put(screen, EUSTALL_STYLE_BOLD, eustall_phrase("%zu.", i + 1).text);
		put_part(screen, EUSTALL_STYLE_BOLD, "", finding->statement.text);
		put_part(screen, EUSTALL_STYLE_FAINT, "", finding->evidence.text);
		put_part(screen, EUSTALL_STYLE_PLAIN, "Code: ", why.text);
		put_part(screen, EUSTALL_STYLE_PLAIN,
			 eustall_phrase("%s: ", eustall_finding_scope_name(finding)).text, summary);
		put_part(screen, EUSTALL_STYLE_PLAIN, "Try: ", cure);
		if (*summary && busiest && finding->kernel_id == busiest->kernel.id)
			busiest = NULL;
		if (!*why.text || finding->line <= 0 || finding->column <= 0)
			continue;
		const struct eustall_source *source;
		EUSTALL_TRY(eustall_sources_get(sources, finding->file_id, &source));
		if (!source->has_changed) {
			problem = problem ?: source->problem;
			continue;
		}
		/* An edit is told whatever the room, once for each file. */
		size_t slot = 0;
		while (changed[slot] && changed[slot] != source)
			slot++;
		if (!changed[slot])
			put_part(screen, EUSTALL_STYLE_FAINT, "", source->problem);
		changed[slot] = source;
	}
	if (screen->options->source_directory ||
	    eustall_text_room(screen) - lines_after >= count_lines(screen, problem))
		put_part(screen, EUSTALL_STYLE_FAINT, "", problem);
	if (!busiest || screen->options->by != EUSTALL_BY_DEFAULT)
		return NULL;
	struct eustall_phrase summary = eustall_text_main_summary(busiest);
	if (*summary.text &&
	    eustall_text_room(screen) - lines_after >= count_lines(screen, summary.text))
		eustall_text_remark(screen, EUSTALL_STYLE_PLAIN, summary.text);
	return NULL;
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
	return EUSTALL_MAX(low, EUSTALL_MIN(value, high));
}

static struct eustall_error *put_ranking(struct eustall_screen *screen, int64_t samples,
					 int64_t limit)
{
	switch (screen->options->by) {
	case EUSTALL_BY_KERNEL:
		eustall_text_rank_kernels(screen, samples, limit);
		eustall_text_list_launches(screen, limit);
		eustall_text_list_work(screen, limit);
		return eustall_text_list_summaries(screen, limit);
	case EUSTALL_BY_STACK:
	case EUSTALL_BY_RANGE:
		eustall_text_rank_callers(screen, samples, limit);
		return NULL;
	case EUSTALL_BY_FUNCTION:
	case EUSTALL_BY_LINE:
		return eustall_text_rank_sites(screen, samples, limit);
	case EUSTALL_BY_LOOP:
		return eustall_text_rank_loops(screen, samples, limit);
	case EUSTALL_BY_CLASS:
		return eustall_text_rank_classes(screen, samples, limit);
	default:
		return eustall_text_rank_ips(screen, samples, limit);
	}
}

struct eustall_error *eustall_text_where(struct eustall_screen *screen, int64_t samples,
					 int lines_after)
{
	enum eustall_grouping by = screen->options->by;
	bool causes = (by == EUSTALL_BY_DEFAULT || by == EUSTALL_BY_LINE || by == EUSTALL_BY_IP) &&
		      eustall_text_has_causes(screen);
	lines_after += TABLE_LINES + FEWEST_PLACES + causes * (TABLE_LINES + FEWEST_ASIDES);
	struct eustall_phrase work = { "" };
	if (by == EUSTALL_BY_DEFAULT)
		work = eustall_text_main_work(screen);
	eustall_screen_heading(screen, "Where?", "");
	EUSTALL_TRY(put_findings(screen, lines_after + count_lines(screen, work.text)));
	if (*work.text)
		eustall_text_remark(screen, EUSTALL_STYLE_PLAIN, work.text);

	/* What room is left goes to more places and causes, and to the kernels. */
	int64_t spare = eustall_text_room(screen) - lines_after;
	bool kernels = by == EUSTALL_BY_DEFAULT && spare >= TABLE_LINES + FEWEST_ASIDES + 2 &&
		       eustall_store_overview(screen->store)->kernels > 1;
	spare -= kernels * (TABLE_LINES + FEWEST_ASIDES);
	int64_t asides = clamp(FEWEST_ASIDES + spare / 4, FEWEST_ASIDES, MOST_ASIDES);
	spare -= (asides - FEWEST_ASIDES) * (causes + kernels);
	int64_t places = clamp(FEWEST_PLACES + spare, FEWEST_PLACES, EUSTALL_MOST_PLACES);
	asides = eustall_report_limit(screen->options, asides);
	places = eustall_report_limit(screen->options, places);

	if (kernels)
		eustall_text_rank_kernels(screen, samples, asides);
	EUSTALL_TRY(put_ranking(screen, samples, places));
	return causes ? eustall_text_rank_causes(screen, samples, asides) : NULL;
}
