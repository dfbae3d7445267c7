/* Turns matched tallies into intervals and verdicts. */
#include <math.h>

#include "judge/diff/model.h"

static const struct eustall_interval no_interval = { NAN, NAN, NAN };

/* A count is at most 255, so scatter beyond that is a real change, not noise. */
static void widen_dispersion(struct eustall_diff_run *run, double excess_variance)
{
	double most = fmax(UINT8_MAX, run->dispersion);
	run->dispersion = fmin(run->dispersion * excess_variance, most);
}

static struct eustall_events events_of(const struct eustall_diff *diff,
				       const struct eustall_change *change, enum eustall_side side)
{
	const struct eustall_tally *tally = &change->sides[side];
	const struct eustall_tally *typical =
		tally->samples ? tally : &diff->whole.change.sides[side];
	double size = diff->runs[side].dispersion * typical->squares / typical->corrected;
	return (struct eustall_events){ tally->corrected / size, size };
}

static enum eustall_verdict verdict_of(struct eustall_interval change)
{
	if (isnan(change.estimate))
		return EUSTALL_VERDICT_UNKNOWN;
	if (change.low > 0)
		return EUSTALL_VERDICT_MORE;
	return change.high < 0 ? EUSTALL_VERDICT_FEWER : EUSTALL_VERDICT_NOISE;
}

static void judge_change(const struct eustall_diff *diff, struct eustall_change *change,
			 struct eustall_margin margin)
{
	change->growth = no_interval;
	double before = change->sides[EUSTALL_BEFORE].corrected;
	double after = change->sides[EUSTALL_AFTER].corrected;
	if (diff->obstacle || before + after == 0)
		return;
	struct eustall_interval ratio =
		eustall_ratio_interval(events_of(diff, change, EUSTALL_BEFORE),
				       events_of(diff, change, EUSTALL_AFTER), margin);
	change->growth = (struct eustall_interval){ (after - before) / before, ratio.low - 1,
						    ratio.high - 1 };
	change->verdict = verdict_of(change->growth);
}

static void judge_shares(const struct eustall_diff *diff, struct eustall_diff_part *part,
			 struct eustall_margin margin)
{
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		struct eustall_share_change *change = &part->reasons[reason];
		struct eustall_share shares[EUSTALL_SIDES];
		for (int side = 0; side < EUSTALL_SIDES; side++) {
			bool is_known = diff->reasons >> reason & 1 &&
					!eustall_change_lacks(&part->change, side);
			double whole = part->change.sides[side].corrected;
			change->shares[side] = is_known ? change->corrected[side] / whole : NAN;
			shares[side] = (struct eustall_share){
				change->shares[side], events_of(diff, &part->change, side).count
			};
		}
		change->change = eustall_share_interval(shares[EUSTALL_BEFORE],
							shares[EUSTALL_AFTER], margin);
		if (isnan(change->change.estimate))
			change->change = no_interval;
		change->verdict = verdict_of(change->change);
	}
}

static void judge_part(const struct eustall_diff *diff, struct eustall_diff_part *part,
		       struct eustall_margin samples_margin, struct eustall_margin shares_margin)
{
	judge_change(diff, &part->change, samples_margin);
	judge_shares(diff, part, shares_margin);
	/* A new kernel may be a renamed or a fused one, so it counts through the whole run only. */
	part->is_regression = part->change.verdict == EUSTALL_VERDICT_MORE &&
			      !eustall_change_lacks(&part->change, EUSTALL_BEFORE) &&
			      part->change.growth.estimate > diff->options.fail_above_percent / 100;
}

static void judge(struct eustall_diff *diff)
{
	double run_noise = diff->options.run_noise_percent / 100;
	size_t parts = diff->kernels.count + 1;
	struct eustall_margin samples = eustall_margin_for(parts, run_noise);
	struct eustall_margin shares = eustall_margin_for(parts * EUSTALL_REASON_COUNT, run_noise);

	judge_part(diff, &diff->whole, samples, shares);
	judge_change(diff, &diff->unnamed, samples);
	for (size_t i = 0; i < diff->kernels.count; i++)
		judge_part(diff, &diff->kernels.items[i].part, samples, shares);
}

/* Changes beyond the noise first, then the larger change, then the more samples. */
static int compare_changes(const struct eustall_change *a, const struct eustall_change *b)
{
	double keys[2][3];
	for (int i = 0; i < 2; i++) {
		const struct eustall_change *change = i ? b : a;
		double before = change->sides[EUSTALL_BEFORE].corrected;
		double after = change->sides[EUSTALL_AFTER].corrected;
		keys[i][0] = change->verdict > EUSTALL_VERDICT_NOISE;
		keys[i][1] = keys[i][0] * fabs(after - before);
		keys[i][2] = after + before;
	}
	int order = 0;
	for (int key = 0; key < 3 && !order; key++)
		order = EUSTALL_COMPARE(keys[1][key], keys[0][key]);
	return order;
}

static int compare_places(const void *left, const void *right)
{
	const struct eustall_diff_place *a = left, *b = right;
	int order = compare_changes(&a->change, &b->change);
	order = order ? order : EUSTALL_COMPARE(a->label.line, b->label.line);
	return order ? order : EUSTALL_COMPARE(a->label.offset, b->label.offset);
}

static int compare_kernels(const void *left, const void *right)
{
	const struct eustall_diff_kernel *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->part.is_regression, a->part.is_regression);
	order = order ? order : compare_changes(&a->part.change, &b->part.change);
	return order ? order : EUSTALL_COMPARE(a->name, b->name);
}

/* Drops the kernels that have nothing to show. */
static void arrange(struct eustall_diff *diff)
{
	size_t count = 0;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_change *change = &diff->kernels.items[i].part.change;
		if (!eustall_change_lacks(change, EUSTALL_BEFORE) ||
		    !eustall_change_lacks(change, EUSTALL_AFTER))
			diff->kernels.items[count++] = diff->kernels.items[i];
	}
	diff->kernels.count = count;
	EUSTALL_SORT(&diff->kernels, compare_kernels);
}

static void judge_places(struct eustall_diff *diff, struct eustall_diff_kernel *kernel,
			 struct eustall_margin margin)
{
	struct eustall_diff_place *places = diff->places.items + kernel->first_place;
	size_t count = 0;
	for (size_t i = 0; i < kernel->place_count; i++) {
		judge_change(diff, &places[i].change, margin);
		if (diff->options.keeps_noise || places[i].change.verdict > EUSTALL_VERDICT_NOISE)
			places[count++] = places[i];
	}
	kernel->place_count = count;
}

/* Only the kernels that will be shown need it, and a run can have thousands. */
static struct eustall_error *detail_kernels(struct eustall_diff *diff,
					    struct eustall_store *const *stores)
{
	size_t place_count = 0;
	for (size_t i = 0; i < diff->kernels.count; i++)
		place_count += diff->kernels.items[i].place_count;
	struct eustall_margin margin =
		eustall_margin_for(place_count, diff->options.run_noise_percent / 100);
	int64_t left = diff->options.detailed_kernels;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		if (left <= 0)
			kernel->place_count = 0;
		left -= !eustall_change_lacks(&kernel->part.change, EUSTALL_BEFORE) &&
			!eustall_change_lacks(&kernel->part.change, EUSTALL_AFTER);
		judge_places(diff, kernel, margin);
		if (kernel->place_count && kernel->match == EUSTALL_MATCH_OFFSET)
			EUSTALL_TRY(eustall_diff_label_offsets(diff, stores, kernel));
		qsort(diff->places.items + kernel->first_place, kernel->place_count,
		      sizeof(*diff->places.items), compare_places);
	}
	return NULL;
}

static void find_obstacles(struct eustall_diff *diff)
{
	if (eustall_change_lacks(&diff->whole.change, EUSTALL_BEFORE))
		diff->obstacle = "the run before has no samples";
	else if (eustall_change_lacks(&diff->whole.change, EUSTALL_AFTER))
		diff->obstacle = "the run after has no samples";
	else if (diff->runs[EUSTALL_BEFORE].is_subsampled !=
		 diff->runs[EUSTALL_AFTER].is_subsampled)
		diff->obstacle =
			"only one run is from iaprof, which keeps an unknown part of its samples";

	/* Against a run without names, every kernel would look new or vanished. */
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		if (diff->unnamed.sides[side].samples == diff->whole.change.sides[side].samples)
			diff->kernels.count = 0;
	}
}

struct eustall_error *eustall_diff_create(struct eustall_store *before, struct eustall_store *after,
					  const struct eustall_diff_options *options,
					  struct eustall_diff **ret)
{
	struct eustall_diff *diff EUSTALL_AUTO(eustall_diff_destroy) = calloc(1, sizeof(*diff));
	if (!diff)
		return eustall_error_nomem();
	diff->options = *options;

	struct eustall_store *const stores[EUSTALL_SIDES] = { before, after };
	double excess_variance;
	EUSTALL_TRY(eustall_diff_describe(diff, stores));
	EUSTALL_TRY(eustall_diff_match(diff, stores, &excess_variance));
	for (int side = 0; side < EUSTALL_SIDES; side++)
		widen_dispersion(&diff->runs[side], excess_variance);
	find_obstacles(diff);
	judge(diff);
	arrange(diff);
	EUSTALL_TRY(detail_kernels(diff, stores));
	EUSTALL_TRY(eustall_diff_weigh(diff, stores));
	*ret = EUSTALL_TAKE(diff);
	return NULL;
}

const char *eustall_diff_obstacle(const struct eustall_diff *diff)
{
	return diff->obstacle;
}

bool eustall_diff_has_regression(const struct eustall_diff *diff)
{
	return diff->whole.is_regression ||
	       (diff->kernels.count && diff->kernels.items[0].part.is_regression);
}

void eustall_diff_destroy(struct eustall_diff *diff)
{
	if (!diff)
		return;
	for (size_t i = 0; i < diff->weaknesses.count; i++)
		free(diff->weaknesses.items[i].text);
	free(diff->weaknesses.items);
	free(diff->kernels.items);
	free(diff->builds.items);
	free(diff->places.items);
	eustall_intern_deinit(&diff->strings);
	free(diff);
}
