/* Turns matched tallies into intervals and verdicts. */
#include <math.h>

#include "judge/diff/model.h"

/* The classes of wait are worked out for the busiest kernels. */
#define CLASSIFIED_KERNELS 40
#define CLASSIFIED_INSTRUCTIONS 50000

static const struct eustall_interval no_interval = { NAN, NAN, NAN };

static enum eustall_verdict verdict_of(struct eustall_interval change)
{
	if (isnan(change.estimate))
		return EUSTALL_VERDICT_UNKNOWN;
	if (change.low > 0)
		return EUSTALL_VERDICT_MORE;
	return change.high < 0 ? EUSTALL_VERDICT_FEWER : EUSTALL_VERDICT_NOISE;
}

static void judge_change(const struct eustall_diff *diff, const struct eustall_diff_part *part,
			 struct eustall_change *change, struct eustall_margin margin)
{
	change->growth = no_interval;
	double before = change->sides[EUSTALL_BEFORE].corrected;
	double after = change->sides[EUSTALL_AFTER].corrected;
	if (diff->obstacle || before + after == 0)
		return;
	struct eustall_interval ratio = eustall_diff_ratio(diff, part, change, margin, 1);
	change->growth = (struct eustall_interval){
		(after - before) / before, ratio.low / eustall_diff_doubt(part, EUSTALL_BEFORE) - 1,
		ratio.high * eustall_diff_doubt(part, EUSTALL_AFTER) - 1
	};
	change->verdict = verdict_of(change->growth);
}

static void judge_launches(struct eustall_diff_part *part)
{
	const struct eustall_interval *growth = &part->change.growth;
	double factor = eustall_diff_has_exact_launches(part) ? eustall_diff_per_launch(part) : NAN;
	part->launch_growth = (struct eustall_interval){ (growth->estimate + 1) * factor - 1,
							 (growth->low + 1) * factor - 1,
							 (growth->high + 1) * factor - 1 };
	part->launch_verdict = verdict_of(part->launch_growth);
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
				change->shares[side],
				eustall_diff_events(diff, part, &part->change, side, 1).count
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
	judge_change(diff, part, &part->change, samples_margin);
	judge_launches(part);
	judge_shares(diff, part, shares_margin);
	for (size_t i = 0; part->classes && i < EUSTALL_CLASS_COUNT; i++)
		judge_change(diff, part, &part->classes[i], shares_margin);
}

static void judge(struct eustall_diff *diff)
{
	size_t parts = diff->kernels.count + 1;
	struct eustall_margin samples = eustall_diff_margin(diff, parts);
	struct eustall_margin shares = eustall_diff_margin(diff, parts * EUSTALL_REASON_COUNT);
	judge_part(diff, &diff->whole, samples, shares);
	judge_change(diff, &diff->unnamed, &diff->unnamed.change, samples);
	for (size_t i = 0; i < diff->kernels.count; i++)
		judge_part(diff, &diff->kernels.items[i].part, samples, shares);
}

/* Changes beyond the noise first, then the larger change, then the more samples. */
static int compare_changes(const struct eustall_tally *a, enum eustall_verdict a_verdict,
			   const struct eustall_tally *b, enum eustall_verdict b_verdict)
{
	double keys[2][3];
	for (int i = 0; i < 2; i++) {
		double before = (i ? b : a)[EUSTALL_BEFORE].corrected;
		double after = (i ? b : a)[EUSTALL_AFTER].corrected;
		keys[i][0] = (i ? b_verdict : a_verdict) > EUSTALL_VERDICT_NOISE;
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
	int order = compare_changes(a->sides, a->verdict, b->sides, b->verdict);
	order = order ? order
		      : EUSTALL_COMPARE(eustall_diff_line(&a->label), eustall_diff_line(&b->label));
	return order ? order : EUSTALL_COMPARE(a->label.offset, b->label.offset);
}

/* A kernel that was paired by hand or renamed is the one being tuned, whatever the verdict. */
static int interest_of(const struct eustall_diff_kernel *kernel)
{
	if (kernel->rule == EUSTALL_PAIRED_BY_OPTION)
		return 3;
	return kernel->part.change.verdict > EUSTALL_VERDICT_NOISE
		       ? 2
		       : kernel->rule > EUSTALL_PAIRED_BY_NAME;
}

static int compare_kernels(const void *left, const void *right)
{
	const struct eustall_diff_kernel *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->part.gate == EUSTALL_GATE_REGRESSION,
				    a->part.gate == EUSTALL_GATE_REGRESSION);
	order = order ?: EUSTALL_COMPARE(interest_of(b), interest_of(a));
	order = order ? order
		      : compare_changes(a->part.change.sides, a->part.change.verdict,
					b->part.change.sides, b->part.change.verdict);
	return order ? order : EUSTALL_COMPARE(a->first_build, b->first_build);
}

/* Kernels that were only launched, or only candidates, have nothing to show. */
static void drop_unsampled_kernels(struct eustall_diff *diff)
{
	size_t count = 0;
	for (size_t i = 0; i < diff->kernels.count; i++)
		if (diff->kernels.items[i].place_count)
			diff->kernels.items[count++] = diff->kernels.items[i];
	diff->kernels.count = count;
}

struct eustall_change eustall_diff_place_change(const struct eustall_diff *diff,
						const struct eustall_diff_kernel *kernel,
						const struct eustall_diff_place *place)
{
	struct eustall_change change = { { place->sides[EUSTALL_BEFORE],
					   place->sides[EUSTALL_AFTER] } };
	judge_change(diff, &kernel->part, &change, diff->place_margin);
	return change;
}

static void judge_places(struct eustall_diff *diff, struct eustall_diff_kernel *kernel)
{
	struct eustall_diff_place *places = diff->places.items + kernel->first_place;
	size_t count = 0;
	for (size_t i = 0; i < kernel->place_count; i++) {
		places[i].verdict = eustall_diff_place_change(diff, kernel, &places[i]).verdict;
		if (diff->options.keeps_noise || places[i].verdict > EUSTALL_VERDICT_NOISE)
			places[count++] = places[i];
	}
	kernel->place_count = count;
}

static bool is_unchanged(const struct eustall_diff *diff, const struct eustall_diff_kernel *kernel)
{
	for (uint32_t i = kernel->first_build; i != EUSTALL_NOT_FOUND;
	     i = diff->builds.items[i].next) {
		const struct eustall_diff_build *build = &diff->builds.items[i];
		if (!build->has_code || build->ids[EUSTALL_BEFORE] == EUSTALL_NULL ||
		    build->ids[EUSTALL_AFTER] == EUSTALL_NULL)
			return false;
	}
	return true;
}

/* Only the kernels that will be shown need it, and a run can have thousands. */
static struct eustall_error *detail_kernels(struct eustall_diff *diff,
					    struct eustall_diff_inputs *inputs)
{
	diff->place_margin = eustall_diff_margin(diff, diff->places.count);
	int64_t left = diff->options.detailed_kernels;
	EUSTALL_FOR_EACH_ITEM(kernel, &diff->kernels) {
		bool has_both = eustall_change_has_both(&kernel->part.change);
		if (is_unchanged(diff, kernel))
			kernel->match = EUSTALL_MATCH_OFFSET;
		if (left <= 0 || (!has_both && kernel->match != EUSTALL_MATCH_OFFSET))
			kernel->place_count = 0;
		left -= has_both;
		/* What is dropped as noise then needs no listing. */
		if (kernel->match == EUSTALL_MATCH_OFFSET)
			judge_places(diff, kernel);
	}
	EUSTALL_TRY(eustall_diff_label_places(diff, inputs));
	EUSTALL_FOR_EACH_ITEM(kernel, &diff->kernels) {
		if (kernel->match == EUSTALL_MATCH_LINE)
			judge_places(diff, kernel);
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
		if (diff->unnamed.change.sides[side].samples ==
		    diff->whole.change.sides[side].samples)
			diff->kernels.count = 0;
	}
}

struct eustall_detail eustall_diff_needs(const struct eustall_diff_options *options)
{
	return (struct eustall_detail){ EUSTALL_MAX(options->top, CLASSIFIED_KERNELS),
					CLASSIFIED_INSTRUCTIONS, .keeps_samples = true,
					.summarized = EUSTALL_SUMMARIZE_WHOLE };
}

static void inputs_deinit(struct eustall_diff_inputs *inputs)
{
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		eustall_sources_destroy(inputs->sources[side]);
		eustall_store_end_analysis(inputs->stores[side]);
	}
	for (size_t i = 0; i < inputs->line_maps.count; i++)
		free(inputs->line_maps.items[i].later_lines.items);
	free(inputs->line_maps.items);
	eustall_intern_deinit(&inputs->mapped_files);
}

struct eustall_error *eustall_diff_create(struct eustall_run_view *before,
					  struct eustall_run_view *after,
					  const struct eustall_diff_options *options,
					  struct eustall_diff **ret)
{
	struct eustall_diff *diff EUSTALL_AUTO(eustall_diff_destroy) = calloc(1, sizeof(*diff));
	if (!diff)
		return eustall_error_nomem();
	diff->options = *options;
	struct eustall_diff_inputs inputs EUSTALL_CLEANUP(
		inputs_deinit) = { { before, after }, { before->store, after->store } };
	for (int side = 0; side < EUSTALL_SIDES; side++)
		eustall_store_begin_analysis(inputs.stores[side]);
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(eustall_sources_create(inputs.stores[side], options->source_directory,
						   &inputs.sources[side]));

	EUSTALL_TRY(eustall_diff_describe(diff, inputs.stores));
	EUSTALL_TRY(eustall_diff_pair(diff, &inputs));
	EUSTALL_TRY(eustall_diff_tally(diff, inputs.stores));
	EUSTALL_TRY(eustall_diff_measure_noise(diff));
	find_obstacles(diff);
	if (diff->kernels.count)
		EUSTALL_TRY(eustall_diff_tally_classes(diff, inputs.views));
	drop_unsampled_kernels(diff);
	judge(diff);
	EUSTALL_SORT(&diff->kernels, compare_kernels);
	EUSTALL_TRY(eustall_diff_weigh(diff, inputs.stores));
	eustall_diff_decide_gate(diff);
	/* Regressions come first. */
	EUSTALL_SORT(&diff->kernels, compare_kernels);
	EUSTALL_TRY(detail_kernels(diff, &inputs));
	EUSTALL_TRY(eustall_diff_compare_code(diff, &inputs, eustall_diff_needs(options).kernels));
	*ret = EUSTALL_TAKE(diff);
	return NULL;
}

enum eustall_gate eustall_diff_gate(const struct eustall_diff *diff)
{
	return diff->gate;
}

const char *eustall_diff_gate_text(const struct eustall_diff *diff)
{
	return diff->gate_text;
}

void eustall_diff_destroy(struct eustall_diff *diff)
{
	if (!diff)
		return;
	for (size_t i = 0; i < diff->weaknesses.count; i++)
		free(diff->weaknesses.items[i].text);
	free(diff->weaknesses.items);
	for (size_t i = 0; i < diff->kernels.count; i++)
		free(diff->kernels.items[i].part.classes);
	free(diff->whole.classes);
	free(diff->kernels.items);
	free(diff->builds.items);
	free(diff->places.items);
	free(diff->code_changes.items);
	eustall_intern_deinit(&diff->strings);
	free(diff);
}
