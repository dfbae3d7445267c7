/* Lists the weaknesses of a comparison, and finds those that lie in how the runs were made. */
#include <math.h>

#include "judge/diff/checks.h"

/* The noise from which it is worth a word. */
#define NOTABLE_NOISE 0.10
#define NOTABLE_LIMIT_EXCESS 1.5
/* Less is among what --noise stands for. */
#define NOTABLE_FREQUENCY_RATIO 1.02
/* What the smallest step between two sampling rates, from 1506 to 1757, does to a count. */
#define SMALLEST_RATE_STEP (-0.14)

static bool differ(const char *before, const char *after)
{
	return before && after && strcmp(before, after) != 0;
}

/* Either text is NULL if it is unknown. */
static struct eustall_error *check_alike(struct eustall_diff *diff, enum eustall_weakness_kind kind,
					 struct eustall_harm harm, const char *subject,
					 const char *before, const char *after)
{
	if (!differ(before, after))
		return NULL;
	return eustall_diff_add_weakness(diff, kind, harm, "The %s differ: %s before, %s after.",
					 subject, before, after);
}

/* The flags say which runs the option cut off. */
static struct eustall_error *check_end(struct eustall_diff *diff, const char *option, bool before,
				       bool after)
{
	if (!before && !after)
		return NULL;
	return eustall_diff_add_weakness(
		diff, EUSTALL_WEAK_FIXED_END, EUSTALL_HARM(VOIDS),
		"%s gives %s a fixed end, by which slower code has done less work in as many samples.",
		option, eustall_which_runs(before, after));
}

/* Whether it sampled fewer tiles than the other run, and cannot show that the rest were idle. */
static bool may_lack_tiles(const struct eustall_coverage_row *run,
			   const struct eustall_coverage_row *other)
{
	bool is_said = run->unsampled_gpu || run->has_launches_on_failed_stream ||
		       (!run->knows_gpus && (run->skips_tiles || run->has_failed_stream));
	if (run->tiles <= 0 || is_said)
		return false;
	return (run->tiles < other->tiles && !run->knows_gpus) ||
	       (run->tiles_of_gpu < other->tiles_of_gpu && !(run->knows_gpus && run->knows_tiles));
}

/* The same work gives the same samples on any number of tiles, but not on another model. */
static struct eustall_error *check_gpus(struct eustall_diff *diff)
{
	const struct eustall_diff_run *old = &diff->runs[EUSTALL_BEFORE],
				      *new = &diff->runs[EUSTALL_AFTER];
	if (differ(old->coverage.busy_models, new->coverage.busy_models))
		return eustall_diff_add_weakness(
			diff, EUSTALL_WEAK_OTHER_GPU, EUSTALL_HARM(VOIDS),
			"The runs are from different GPUs: %s before, %s after.",
			old->conditions.gpus, new->conditions.gpus);
	EUSTALL_TRY(check_alike(diff, EUSTALL_WEAK_OTHER_GPU, EUSTALL_HARM_UNKNOWN,
				"GPUs' record layouts", old->conditions.layouts,
				new->conditions.layouts));
	bool before = may_lack_tiles(&old->coverage, &new->coverage);
	bool after = may_lack_tiles(&new->coverage, &old->coverage);
	if (before || after)
		return eustall_diff_add_weakness(
			diff, EUSTALL_WEAK_OTHER_GPU, eustall_harm_of_lack(diff, before, after),
			"Fewer tiles were sampled in %s than in the other, and no launches show that the rest were idle.",
			eustall_which_runs(before, after));
	return check_alike(diff, EUSTALL_WEAK_OTHER_GPU, EUSTALL_HARMLESS, "GPUs",
			   old->conditions.gpus, new->conditions.gpus);
}

/* Samples come at a fixed period, and code slows at most as much as the GPU's clock does. */
static struct eustall_error *check_frequency(struct eustall_diff *diff)
{
	double before = diff->runs[EUSTALL_BEFORE].coverage.mhz;
	double after = diff->runs[EUSTALL_AFTER].coverage.mhz;
	double ratio = before > after ? before / after : after / before;
	if (!(ratio > NOTABLE_FREQUENCY_RATIO))
		return NULL;
	struct eustall_harm harm = EUSTALL_HARMLESS;
	harm.slowdown[before > after ? EUSTALL_AFTER : EUSTALL_BEFORE] = ratio - 1;
	return eustall_diff_add_weakness(
		diff, EUSTALL_WEAK_OTHER_FREQUENCY, harm,
		"The GPU ran at %.0f MHz before and %.0f MHz after, and the same work takes more samples at a lower frequency.",
		before, after);
}

static struct eustall_error *check_conditions(struct eustall_diff *diff)
{
	const struct eustall_conditions_row *old = &diff->runs[EUSTALL_BEFORE].conditions,
					    *new = &diff->runs[EUSTALL_AFTER].conditions;
	EUSTALL_TRY(check_gpus(diff));
	EUSTALL_TRY(check_frequency(diff));
	EUSTALL_TRY(check_alike(diff, EUSTALL_WEAK_OTHER_TOOL, EUSTALL_HARM_UNKNOWN, "tools",
				eustall_diff_string(diff, diff->runs[EUSTALL_BEFORE].tool),
				eustall_diff_string(diff, diff->runs[EUSTALL_AFTER].tool)));
	/* A filter only takes samples away. */
	EUSTALL_TRY(check_alike(diff, EUSTALL_WEAK_OTHER_FILTER,
				eustall_harm_of_lack(diff, old->filters, new->filters), "filters",
				old->filters ?: "none", new->filters ?: "none"));
	EUSTALL_TRY(check_end(diff, "--time", old->has_time_limit, new->has_time_limit));
	return check_end(diff, "--duration", old->has_deadline, new->has_deadline);
}

static bool is_unchanged(const struct eustall_diff *diff, const struct eustall_diff_part *part)
{
	return part->change.verdict == EUSTALL_VERDICT_NOISE &&
	       part->change.growth.low > SMALLEST_RATE_STEP && eustall_diff_is_main(diff, part);
}

/* Another rate, or loss throughout, would have moved every kernel. */
static bool has_yardstick(const struct eustall_diff *diff)
{
	for (size_t i = 0; i < diff->kernels.count; i++)
		if (is_unchanged(diff, &diff->kernels.items[i].part))
			return true;
	return is_unchanged(diff, &diff->whole);
}

static struct eustall_error *check_unknowns(struct eustall_diff *diff)
{
	bool is_gauged = has_yardstick(diff);
	struct eustall_harm harm = is_gauged ? EUSTALL_HARMLESS : EUSTALL_HARM(UNPROVEN);
	if (!diff->rates_known)
		EUSTALL_TRY(eustall_diff_add_weakness(
			diff, EUSTALL_WEAK_UNKNOWN_RATES, harm,
			"A sampling rate is unknown, so both are taken to be the same. %s",
			is_gauged ? "Work whose samples did not change bears that out."
				  : "If they were not, only the shares mean anything."));
	bool before = !diff->runs[EUSTALL_BEFORE].knows_loss;
	bool after = !diff->runs[EUSTALL_AFTER].knows_loss;
	if (!before && !after)
		return NULL;
	return eustall_diff_add_weakness(
		diff, EUSTALL_WEAK_UNKNOWN_LOSS, after ? harm : EUSTALL_HARMLESS,
		"Whether samples were lost is unknown for %s.", eustall_which_runs(before, after));
}

static struct eustall_error *check_amounts(struct eustall_diff *diff)
{
	if (diff->obstacle)
		return eustall_diff_add_weakness(
			diff, EUSTALL_WEAK_NOT_COMPARABLE, EUSTALL_HARM(VOIDS),
			"The amounts of samples cannot be compared: %s.", diff->obstacle);
	EUSTALL_TRY(check_unknowns(diff));
	const struct eustall_change *whole = &diff->whole.change;
	/* The gate goes by the intervals, which hold this noise. */
	if (whole->verdict == EUSTALL_VERDICT_NOISE &&
	    whole->growth.high - whole->growth.estimate > NOTABLE_NOISE)
		return eustall_diff_add_weakness(
			diff, EUSTALL_WEAK_FEW_SAMPLES, EUSTALL_HARMLESS,
			"The noise could hide a change of a tenth. Run longer, or sample more often with a lower --rate.");
	return NULL;
}

/* A limit far below what can ever stand out would give false comfort. A pass states its margin. */
static struct eustall_error *check_limit(struct eustall_diff *diff)
{
	double smallest =
		100 *
		expm1(eustall_margin_floor(eustall_diff_margin(diff, diff->kernels.count + 1)));
	if (!(smallest > NOTABLE_LIMIT_EXCESS * diff->options.fail_above_percent))
		return NULL;
	return eustall_diff_add_weakness(
		diff, EUSTALL_WEAK_LIMIT_WITHIN_NOISE, EUSTALL_HARMLESS,
		"Equal runs are taken to vary by %g%%, so no growth under %.1f%% can fail. If yours vary less, lower --noise.",
		diff->options.run_noise_percent, smallest);
}

struct eustall_error *eustall_diff_weigh(struct eustall_diff *diff,
					 struct eustall_store *const *stores)
{
	EUSTALL_TRY(eustall_diff_check_work(diff, stores));
	diff->work_differences = diff->weaknesses.count;

	EUSTALL_TRY(check_amounts(diff));
	EUSTALL_TRY(check_limit(diff));
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(eustall_diff_check_coverage(diff, side, stores[side]));
	EUSTALL_TRY(eustall_diff_check_short_launches(diff, stores));
	EUSTALL_TRY(check_conditions(diff));
	EUSTALL_TRY(eustall_diff_check_spread(diff, stores));
	return eustall_diff_check_names(diff);
}
