/* The verdict of --fail-above. eustall-diff(1) gives the rules. */
#include <inttypes.h>
#include <math.h>

#include "judge/diff/model.h"

/* From this share of either run, a kernel must be shown not to have regressed. */
#define MAIN_KERNEL_SHARE 0.05
/* A length that would only just do would do only half of the time. */
#define LENGTH_RESERVE 1.5
/* Runs are long enough once the noise of counting is this share of that from run to run. */
#define PRECISE_SHARE 0.5

struct check {
	const struct eustall_diff *diff;
	const struct eustall_diff_part *part;
	struct eustall_margin margin;
	/** What turns the ratio of the samples into that of the samples per launch. */
	double per_launch;
	/** The runs as they would be if so many times as long, or without loss or ambiguity. */
	double length;
	bool ignores_loss, ignores_doubt;
};

/* No length of run removes the floor, so it cannot be held against a pass. */
static double tolerance_of(struct eustall_margin margin)
{
	return hypot(1, PRECISE_SHARE) * eustall_margin_floor(margin);
}

static enum eustall_gate decide(struct check check)
{
	const struct eustall_diff_part *part = check.part;
	double limit = 1 + check.diff->options.fail_above_percent / 100;
	struct eustall_interval ratio =
		eustall_diff_ratio(check.diff, part, &part->change, check.margin, check.length);
	ratio.estimate = part->change.sides[EUSTALL_AFTER].corrected /
			 part->change.sides[EUSTALL_BEFORE].corrected;
	double least = check.per_launch, most = check.per_launch;
	if (!check.ignores_doubt) {
		least /= eustall_diff_doubt(part, EUSTALL_BEFORE);
		/* A share of doubtful samples that both runs have is no reason to expect growth. */
		most *= fmax(1, eustall_diff_doubt(part, EUSTALL_AFTER) /
					eustall_diff_doubt(part, EUSTALL_BEFORE));
	}
	if (!check.ignores_loss) {
		least /= eustall_diff_loss_factor(check.diff, part, EUSTALL_BEFORE);
		most *= eustall_diff_loss_factor(check.diff, part, EUSTALL_AFTER);
	}
	if (ratio.low * least > 1 && ratio.estimate * least > limit)
		return EUSTALL_GATE_REGRESSION;
	if (ratio.estimate * most <= limit &&
	    ratio.high * most <= limit * exp(tolerance_of(check.margin)))
		return EUSTALL_GATE_PASSED;
	return EUSTALL_GATE_INCONCLUSIVE;
}

static bool is_main(const struct eustall_diff *diff, const struct eustall_diff_part *part)
{
	for (int side = 0; side < EUSTALL_SIDES; side++)
		if (part->change.sides[side].corrected >=
		    MAIN_KERNEL_SHARE * diff->whole.change.sides[side].corrected)
			return true;
	return false;
}

/* A little loss outweighs a minor kernel, which must not turn its regression into a pass. */
static bool regresses_but_for_loss(struct check check)
{
	check.ignores_loss = true;
	return decide(check) == EUSTALL_GATE_REGRESSION;
}

static bool is_precise(struct check check)
{
	struct eustall_interval ratio =
		eustall_diff_ratio(check.diff, check.part, &check.part->change,
				   (struct eustall_margin){ check.margin.z, 0 }, check.length);
	return log(ratio.high / ratio.estimate) <=
	       PRECISE_SHARE * eustall_margin_floor(check.margin);
}

/* 0 if no length would do. */
static int64_t find_length(struct check check)
{
	check.ignores_loss = check.ignores_doubt = true;
	if (is_precise(check))
		return 0;
	static const int64_t lengths[] = {
		2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 10000, 100000
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(lengths); i++) {
		check.length = (double)lengths[i] / LENGTH_RESERVE;
		if (decide(check) != EUSTALL_GATE_INCONCLUSIVE || is_precise(check))
			return lengths[i];
	}
	return 0;
}

/* What stands in the way of a verdict. */
struct hindrances {
	bool loss, doubt, closeness;
	int64_t length;
};

static void find_hindrance(struct check check, struct hindrances *hindrances)
{
	check.ignores_loss = true;
	if (decide(check) != EUSTALL_GATE_INCONCLUSIVE) {
		hindrances->loss = true;
		return;
	}
	check.ignores_doubt = true;
	if (decide(check) != EUSTALL_GATE_INCONCLUSIVE) {
		hindrances->doubt = true;
		return;
	}
	int64_t length = find_length(check);
	hindrances->closeness |= !length;
	hindrances->length = EUSTALL_MAX(hindrances->length, length);
}

static void explain_inconclusive(struct eustall_diff *diff, const struct hindrances *hindrances)
{
	struct eustall_phrase *text = &diff->gate_text;
	*text = eustall_phrase("A growth of more than %g%% can be neither shown nor excluded.",
			       diff->options.fail_above_percent);
	diff->run_longer = hindrances->length;
	if (hindrances->length)
		eustall_phrase_append(
			text,
			" Make both runs about %s times as long, or sample more often with a lower --rate.",
			eustall_phrase_count(hindrances->length).text);
	if (hindrances->loss)
		eustall_phrase_append(
			text,
			" The samples that were lost could change the verdict, so record again.");
	if (hindrances->doubt)
		eustall_phrase_append(
			text,
			" Samples without a name could change the verdict; 'eustall analyze' says how to name them.");
	if (hindrances->closeness)
		eustall_phrase_append(
			text,
			" A growth is too close to the limit for longer runs to help. If equal runs vary by less than %g%% here, lower --noise.",
			diff->options.run_noise_percent);
}

static void explain_regression(struct eustall_diff *diff)
{
	struct eustall_phrase_list names = { 0 };
	if (diff->whole.gate == EUSTALL_GATE_REGRESSION)
		eustall_phrase_list_add(&names, "the whole run");
	for (size_t i = 0; i < diff->kernels.count; i++)
		if (diff->kernels.items[i].part.gate == EUSTALL_GATE_REGRESSION)
			eustall_phrase_list_add(
				&names, "%s",
				eustall_phrase_name(
					eustall_diff_latest(diff, diff->kernels.items[i].labels))
					.text);
	diff->gate_text = eustall_phrase(
		"The samples grew by more than both %g%% and the noise in %s.",
		diff->options.fail_above_percent, eustall_phrase_list_join(&names).text);
}

static void check_part(struct eustall_diff *diff, struct eustall_diff_part *part, double per_launch,
		       struct eustall_margin margin, struct hindrances *hindrances)
{
	/* A new kernel may be a renamed or a fused one, so it counts through the whole run only. */
	if (!eustall_change_has_both(&part->change))
		return;
	struct check check = { diff, part, margin, per_launch, .length = 1 };
	part->gate = decide(check);
	if (part->gate == EUSTALL_GATE_INCONCLUSIVE && !is_main(diff, part) &&
	    !regresses_but_for_loss(check))
		part->gate = EUSTALL_GATE_NONE;
	if (part->gate == EUSTALL_GATE_INCONCLUSIVE)
		find_hindrance(check, hindrances);
	if (part->gate == EUSTALL_GATE_REGRESSION ||
	    (part->gate == EUSTALL_GATE_INCONCLUSIVE && diff->gate == EUSTALL_GATE_PASSED))
		diff->gate = part->gate;
}

void eustall_diff_decide_gate(struct eustall_diff *diff, struct eustall_margin margin)
{
	double limit = diff->options.fail_above_percent;
	if (isnan(limit))
		return;
	if (diff->obstacle || diff->work_differences || diff->gate_obstacle) {
		diff->gate = EUSTALL_GATE_NOT_COMPARABLE;
		diff->gate_text = eustall_phrase("The limit cannot be checked, because %s.",
						 diff->obstacle
							 ?: diff->work_differences
							    ? "the runs did not do the same work"
							    : diff->gate_obstacle);
		return;
	}
	struct hindrances hindrances = { 0 };
	diff->gate = EUSTALL_GATE_PASSED;
	check_part(diff, &diff->whole, 1, margin, &hindrances);
	for (size_t i = 0; i < diff->kernels.count; i++) {
		struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		bool is_by_hand = kernel->rule == EUSTALL_PAIRED_BY_OPTION;
		check_part(diff, &kernel->part,
			   is_by_hand ? 1 : eustall_diff_per_launch(&kernel->part), margin,
			   &hindrances);
	}

	if (diff->gate == EUSTALL_GATE_INCONCLUSIVE)
		explain_inconclusive(diff, &hindrances);
	else if (diff->gate == EUSTALL_GATE_REGRESSION)
		explain_regression(diff);
	else
		diff->gate_text = eustall_phrase(
			"The run and its main kernels grew by at most %g%%, give or take the %.1f%% by which long and equal runs can differ.",
			limit, 100 * expm1(tolerance_of(margin)));
}
