#include "judge/diff/phrases.h"

#include <math.h>

#include "judge/launch_phrases.h"

struct eustall_phrase eustall_phrase_change(double change, const char *unit)
{
	if (isinf(change))
		return eustall_phrase("any");
	if (change >= 10)
		return eustall_phrase("%.0fx", change + 1);
	/* What rounds to nothing has no direction. */
	if (fabs(100 * change) < 0.05)
		return eustall_phrase("0.0%s", unit);
	return eustall_phrase("%+.1f%s", 100 * change, unit);
}

struct eustall_phrase eustall_phrase_interval(struct eustall_interval change, const char *unit)
{
	return eustall_phrase("%s to %s", eustall_phrase_change(change.low, unit).text,
			      eustall_phrase_change(change.high, unit).text);
}

struct eustall_phrase eustall_phrase_diff_run(const struct eustall_diff *diff,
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
	return facts;
}

struct eustall_phrase eustall_phrase_diff_launches(const struct eustall_diff_part *part,
						   enum eustall_side side)
{
	return eustall_phrase_launch_count(part->launches[side], part->has_short_launches[side]);
}

const char *eustall_diff_launch_noun(const struct eustall_diff_part *part, bool is_plural)
{
	static const char *const nouns[2][2] = { { "launch", "launches" }, { "draw", "draws" } };
	return nouns[part->is_drawn][is_plural];
}

bool eustall_diff_shows_time(const struct eustall_diff *diff)
{
	const struct eustall_interval *growth = &diff->whole.change.growth;
	struct eustall_bias bias = eustall_diff_bias(diff, &diff->whole);
	if (growth->low > 0)
		return (1 + growth->low) * bias.least > 1;
	if (growth->high < 0)
		return (1 + growth->high) * bias.most < 1;
	return bias.least > 0 && isfinite(bias.most);
}

struct eustall_phrase eustall_phrase_diff_answer(const struct eustall_diff *diff)
{
	static const char *const answers[] = {
		[EUSTALL_VERDICT_NOISE] = "The change is within the noise",
		[EUSTALL_VERDICT_MORE] = "More samples, so more time on the GPU",
		[EUSTALL_VERDICT_FEWER] = "Fewer samples, so less time on the GPU",
	};
	const struct eustall_change *change = &diff->whole.change;
	if (change->verdict == EUSTALL_VERDICT_UNKNOWN)
		return (struct eustall_phrase){ 0 };
	struct eustall_phrase answer = eustall_phrase(
		"%s: %s (%.0f%% interval %s).",
		eustall_diff_shows_time(diff) ? answers[change->verdict]
					      : "The change in samples says nothing about speed",
		eustall_phrase_change(change->growth.estimate, "%").text, 100 * EUSTALL_CONFIDENCE,
		eustall_phrase_interval(change->growth, "%").text);
	if (diff->rates_differ)
		eustall_phrase_append(
			&answer,
			" The sampling rates differ, so counts are corrected to the rate of the run before.");
	return answer;
}

const char *eustall_gate_title(enum eustall_gate gate)
{
	return (const char *[]){ NULL, "Passed", "Regression", "Inconclusive",
				 "Not checked" }[gate];
}

const char *eustall_diff_former_label(const struct eustall_diff *diff,
				      const struct eustall_diff_kernel *kernel)
{
	bool is_renamed = kernel->rule != EUSTALL_PAIRED_NOT &&
			  kernel->rule != EUSTALL_PAIRED_BY_NAME &&
			  kernel->labels[EUSTALL_BEFORE] != kernel->labels[EUSTALL_AFTER];
	return is_renamed ? eustall_diff_string(diff, kernel->labels[EUSTALL_BEFORE]) : NULL;
}
