/* The verdict of --fail-above. eustall-diff(1) gives the rules. */
#include <math.h>

#include "judge/diff/gate_text.h"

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
	/** The runs as they would be if so many times as long, or without weaknesses or ambiguity.
	 */
	double length;
	bool ignores_weaknesses, ignores_doubt;
};

/* No length of run removes the floor, so it cannot be held against a pass. */
static double tolerance_of(struct eustall_margin margin)
{
	return hypot(1, PRECISE_SHARE) * eustall_margin_floor(margin);
}

static bool may_hide(const struct eustall_harm *harm)
{
	return harm->effect != EUSTALL_EFFECT_FEIGNS && harm->effect != EUSTALL_EFFECT_BOUNDED;
}

/* At worst, all that a run lacks or has in surplus is this part's. */
static struct eustall_bias bias_of(const struct eustall_weakness *weaknesses, size_t count,
				   const struct eustall_diff_part *part)
{
	struct eustall_bias bias = { 1, 1 }, sides[EUSTALL_SIDES] = { { 1, 1 }, { 1, 1 } };
	for (size_t i = 0; i < count; i++) {
		const struct eustall_harm *harm = &weaknesses[i].harm;
		if (harm->effect == EUSTALL_EFFECT_UNPROVEN)
			continue;
		if (may_hide(harm))
			bias.most = INFINITY;
		if (harm->effect != EUSTALL_EFFECT_HIDES && harm->effect != EUSTALL_EFFECT_BOUNDED)
			bias.least = 0;
		for (int side = 0; side < EUSTALL_SIDES; side++) {
			double samples = fmax(part->change.sides[side].corrected, 1);
			sides[side].most += harm->missing[side] / samples;
			sides[side].least =
				fmax(0, sides[side].least - harm->surplus[side] / samples) /
				(1 + harm->slowdown[side]);
		}
	}
	bias.least *= sides[EUSTALL_AFTER].least / sides[EUSTALL_BEFORE].most;
	bias.most *= sides[EUSTALL_AFTER].most / sides[EUSTALL_BEFORE].least;
	return bias;
}

struct eustall_bias eustall_diff_bias(const struct eustall_diff *diff,
				      const struct eustall_diff_part *part)
{
	if (part->is_unsure)
		return (struct eustall_bias){ 0, INFINITY };
	return bias_of(diff->weaknesses.items, diff->weaknesses.count, part);
}

static enum eustall_gate decide(struct check check)
{
	const struct eustall_diff_part *part = check.part;
	double limit = eustall_diff_limit(check.diff);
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
	if (!check.ignores_weaknesses) {
		struct eustall_bias bias = eustall_diff_bias(check.diff, part);
		least *= bias.least;
		most *= bias.most;
	}
	if (ratio.low * least > 1 && ratio.estimate * least > limit)
		return EUSTALL_GATE_REGRESSION;
	if (ratio.estimate * most <= limit &&
	    ratio.high * most <= limit * exp(tolerance_of(check.margin)))
		return EUSTALL_GATE_PASSED;
	return EUSTALL_GATE_INCONCLUSIVE;
}

bool eustall_diff_is_main(const struct eustall_diff *diff, const struct eustall_diff_part *part)
{
	for (int side = 0; side < EUSTALL_SIDES; side++)
		if (part->change.sides[side].corrected >=
		    MAIN_KERNEL_SHARE * diff->whole.change.sides[side].corrected)
			return true;
	return false;
}

/* A small weakness outweighs a minor kernel, which must not turn its regression into a pass. */
static enum eustall_gate verdict_of(struct check check)
{
	enum eustall_gate gate = decide(check);
	if (gate != EUSTALL_GATE_INCONCLUSIVE || eustall_diff_is_main(check.diff, check.part))
		return gate;
	check.ignores_weaknesses = check.ignores_doubt = true;
	return decide(check) == EUSTALL_GATE_REGRESSION ? gate : EUSTALL_GATE_NONE;
}

bool eustall_diff_would_fail(const struct eustall_diff *diff, const struct eustall_diff_part *part,
			     size_t comparisons)
{
	if (isnan(eustall_diff_limit(diff)) || diff->obstacle ||
	    eustall_change_lacks(&part->change, EUSTALL_AFTER))
		return false;
	enum eustall_gate gate = verdict_of(
		(struct check){ diff, part, eustall_diff_margin(diff, comparisons), .per_launch = 1,
				.length = 1, .ignores_weaknesses = true });
	return gate == EUSTALL_GATE_REGRESSION || gate == EUSTALL_GATE_INCONCLUSIVE;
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

static void mark_weaknesses(struct eustall_diff *diff, const struct eustall_diff_part *part,
			    enum eustall_gate prevented)
{
	for (size_t i = 0; i < diff->weaknesses.count; i++) {
		struct eustall_weakness *weakness = &diff->weaknesses.items[i];
		struct eustall_bias bias = bias_of(weakness, 1, part);
		weakness->blocks |=
			prevented == EUSTALL_GATE_PASSED ? bias.most > 1 : bias.least < 1;
	}
}

static void find_hindrance(struct eustall_diff *diff, struct check check,
			   struct eustall_hindrances *hindrances)
{
	check.ignores_weaknesses = true;
	enum eustall_gate prevented = decide(check);
	if (prevented != EUSTALL_GATE_INCONCLUSIVE) {
		mark_weaknesses(diff, check.part, prevented);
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

static enum eustall_gate check_part(struct eustall_diff *diff, const struct eustall_diff_part *part,
				    double per_launch, struct eustall_margin margin,
				    struct eustall_hindrances *hindrances)
{
	struct check check = { diff, part, margin, per_launch, .length = 1 };
	enum eustall_gate gate = verdict_of(check);
	if (gate == EUSTALL_GATE_INCONCLUSIVE)
		find_hindrance(diff, check, hindrances);
	if (gate == EUSTALL_GATE_REGRESSION ||
	    (gate == EUSTALL_GATE_INCONCLUSIVE && diff->gate == EUSTALL_GATE_PASSED))
		diff->gate = gate;
	return gate;
}

static void check_kernel(struct eustall_diff *diff, struct eustall_diff_kernel *kernel,
			 struct eustall_margin margin, struct eustall_hindrances *hindrances)
{
	/* A new kernel counts through the whole run, and through eustall_diff_check_names(). */
	if (kernel->rule == EUSTALL_PAIRED_NOT ||
	    eustall_change_lacks(&kernel->part.change, EUSTALL_AFTER))
		return;
	struct eustall_diff_part part = kernel->part;
	/* It was launched, so it either ran too briefly for a sample or got no name. */
	if (eustall_change_lacks(&part.change, EUSTALL_BEFORE)) {
		part.change.sides[EUSTALL_BEFORE] = diff->unnamed.change.sides[EUSTALL_BEFORE];
		part.possible_samples[EUSTALL_BEFORE] = 0;
	}
	bool is_by_hand = kernel->rule == EUSTALL_PAIRED_BY_OPTION;
	kernel->part.gate = check_part(diff, &part, is_by_hand ? 1 : eustall_diff_per_launch(&part),
				       margin, hindrances);
}

static bool is_void(const struct eustall_harm *harm)
{
	return harm->effect == EUSTALL_EFFECT_VOIDS;
}

/* Returns whether there is any. */
static bool mark_all(struct eustall_diff *diff, bool (*blocks)(const struct eustall_harm *))
{
	bool any = false;
	for (size_t i = 0; i < diff->weaknesses.count; i++)
		if (blocks(&diff->weaknesses.items[i].harm))
			any = diff->weaknesses.items[i].blocks = true;
	return any;
}

void eustall_diff_decide_gate(struct eustall_diff *diff)
{
	if (isnan(eustall_diff_limit(diff)))
		return;
	struct eustall_margin margin = eustall_diff_margin(diff, diff->kernels.count + 1);
	struct eustall_hindrances hindrances = { 0 };
	if (mark_all(diff, is_void)) {
		diff->gate = EUSTALL_GATE_NOT_COMPARABLE;
	} else {
		diff->gate =
			mark_all(diff, may_hide) ? EUSTALL_GATE_INCONCLUSIVE : EUSTALL_GATE_PASSED;
		diff->whole.gate = check_part(diff, &diff->whole, 1, margin, &hindrances);
		for (size_t i = 0; i < diff->kernels.count; i++)
			check_kernel(diff, &diff->kernels.items[i], margin, &hindrances);
	}
	/* A regression of one part stands, whatever hindered the others. */
	for (size_t i = 0; diff->gate == EUSTALL_GATE_REGRESSION && i < diff->weaknesses.count; i++)
		diff->weaknesses.items[i].blocks = false;
	if (diff->gate == EUSTALL_GATE_INCONCLUSIVE)
		diff->run_longer = hindrances.length;
	eustall_diff_explain_gate(diff, &hindrances, expm1(tolerance_of(margin)));
}
