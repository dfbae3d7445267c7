/* Growth that lies outside the kernels that were surely found in both runs. */
#include <math.h>

#include "gpu/generated_name.h"
#include "judge/diff/checks.h"

/* The change in the share without a name from which it is worth a word. */
#define NOTABLE_UNNAMED_SHIFT 0.02

static struct eustall_harm unproven_if(bool condition)
{
	return condition ? EUSTALL_HARM(UNPROVEN) : EUSTALL_HARMLESS;
}

static struct eustall_error *check_common_kernels(struct eustall_diff *diff)
{
	for (size_t i = 0; i < diff->kernels.count; i++)
		if (eustall_change_has_both(&diff->kernels.items[i].part.change))
			return NULL;
	if (!diff->kernels.count)
		return NULL;
	return eustall_diff_add_weakness(
		diff, EUSTALL_WEAK_OTHER_KERNELS, EUSTALL_HARM(VOIDS),
		"The runs have no kernel in common, so they may not do the same work.");
}

static int compare_offsets(const void *left, const void *right)
{
	const struct eustall_diff_place *a = left, *b = right;
	return EUSTALL_COMPARE(a->label.offset, b->label.offset);
}

static double excess_of(const struct eustall_diff *diff, const struct eustall_change *change)
{
	return change->sides[EUSTALL_AFTER].corrected -
	       eustall_diff_limit(diff) * change->sides[EUSTALL_BEFORE].corrected;
}

/* A kernel is a stretch of addresses, so the one furthest beyond the limit stands for them all. */
static bool has_grown_stretch(struct eustall_diff *diff)
{
	EUSTALL_SORT(&diff->places, compare_offsets);
	struct eustall_change stretch = { 0 }, worst = { 0 };
	for (size_t i = 0; i < diff->places.count; i++) {
		if (excess_of(diff, &stretch) <= 0)
			stretch = (struct eustall_change){ 0 };
		for (int side = 0; side < EUSTALL_SIDES; side++)
			eustall_tally_add(&stretch.sides[side], diff->places.items[i].sides[side]);
		if (excess_of(diff, &stretch) > excess_of(diff, &worst))
			worst = stretch;
	}
	struct eustall_diff_part part = diff->unnamed;
	part.change = worst;
	return eustall_diff_would_fail(diff, &part, diff->places.count);
}

static struct eustall_error *check_unnamed(struct eustall_diff *diff)
{
	struct eustall_change named = { 0 };
	double shares[EUSTALL_SIDES];
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		double all = diff->whole.change.sides[side].corrected;
		shares[side] = diff->unnamed.change.sides[side].corrected / all;
		named.sides[side].corrected = all * (1 - shares[side]);
	}
	double before = shares[EUSTALL_BEFORE], after = shares[EUSTALL_AFTER];
	if (before == 1 || after == 1)
		return eustall_diff_add_weakness(
			diff, EUSTALL_WEAK_NO_NAMES,
			unproven_if(before != after || has_grown_stretch(diff)),
			"Kernel names are missing in %s, so only the whole runs are compared.",
			eustall_which_runs(before == 1, after == 1));
	bool has_shifted = fabs(after - before) > NOTABLE_UNNAMED_SHIFT;
	/* A little of the runtime's own work comes and goes. */
	bool has_grown = (has_shifted || eustall_diff_is_main(diff, &diff->unnamed)) &&
			 eustall_diff_would_fail(diff, &diff->unnamed, diff->kernels.count + 1);
	if (!has_shifted && !has_grown)
		return NULL;
	/* Those that went may have been another process's, and make room for a new kernel. */
	return eustall_diff_add_weakness(
		diff, EUSTALL_WEAK_UNNAMED_SAMPLES,
		unproven_if(has_grown || excess_of(diff, &named) > 0),
		"%.1f%% of the samples before and %.1f%% after fit no kernel. Without a name, they can feign or hide a kernel's change.",
		100 * before, 100 * after);
}

static bool has_changed(const struct eustall_diff_kernel *kernel)
{
	return kernel->part.change.verdict > EUSTALL_VERDICT_NOISE;
}

/* Kernels that kept their samples bear a guess out, and one more follows by elimination. */
static struct eustall_error *check_guesses(struct eustall_diff *diff)
{
	uint32_t *changes_of_stem EUSTALL_AUTO(free) =
		calloc(eustall_intern_count(&diff->strings) + 1, sizeof(*changes_of_stem));
	if (!changes_of_stem)
		return eustall_error_nomem();
	for (size_t i = 0; i < diff->kernels.count; i++)
		if (diff->kernels.items[i].stem != EUSTALL_NOT_FOUND)
			changes_of_stem[diff->kernels.items[i].stem] +=
				has_changed(&diff->kernels.items[i]);
	struct eustall_phrase_list borne_out = { 0 }, doubtful = { 0 };
	for (size_t i = 0; i < diff->kernels.count; i++) {
		struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		if (kernel->rule != EUSTALL_PAIRED_BY_GUESS)
			continue;
		bool is_doubtful = has_changed(kernel) && changes_of_stem[kernel->stem] > 1;
		kernel->part.is_unsure =
			is_doubtful && !eustall_diff_accepts(diff, EUSTALL_WEAK_UNSURE_PAIRS);
		eustall_phrase_list_add(is_doubtful ? &doubtful : &borne_out, "%s",
					eustall_diff_kernel_name(diff, kernel).text);
	}
	if (!doubtful.count && !borne_out.count)
		return NULL;
	return eustall_diff_add_weakness(
		diff, EUSTALL_WEAK_UNSURE_PAIRS, unproven_if(doubtful.count),
		"Some kernels differ only in a line or serial number, and those changed. So the pairing of %s is a guess, which the samples %s.",
		eustall_phrase_list_join(doubtful.count ? &doubtful : &borne_out).text,
		doubtful.count ? "do not bear out" : "bear out");
}

static bool had_several_builds(const struct eustall_diff *diff,
			       const struct eustall_diff_kernel *kernel)
{
	size_t count = 0;
	for (uint32_t i = kernel->first_build; i != EUSTALL_NOT_FOUND;
	     i = diff->builds.items[i].next)
		count += diff->builds.items[i].ids[EUSTALL_BEFORE] != EUSTALL_NULL;
	return count > 1;
}

/* If a sum kept its size, it would be a coincidence that one of its parts made up for another. */
static struct eustall_error *check_sums(struct eustall_diff *diff)
{
	struct eustall_phrase_list sums = { 0 };
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		if (kernel->rule == EUSTALL_PAIRED_NOT ||
		    kernel->rule == EUSTALL_PAIRED_BY_OPTION ||
		    kernel->part.change.verdict != EUSTALL_VERDICT_FEWER)
			continue;
		const char *name = eustall_diff_latest(diff, kernel->names);
		if (eustall_generated_name_of(name).generator == EUSTALL_GENERATOR_ANONYMOUS &&
		    (kernel->is_sum || !diff->builds.items[kernel->first_build].has_code))
			return eustall_diff_add_weakness(
				diff, EUSTALL_WEAK_UNSURE_PAIRS, EUSTALL_HARM(UNPROVEN),
				"Inductor calls many kernels %s, so only their sum is compared. TORCHINDUCTOR_UNIQUE_KERNEL_NAMES=1 gives each a name.",
				eustall_phrase_name(name).text);
		if (had_several_builds(diff, kernel))
			eustall_phrase_list_add(&sums, "%s",
						eustall_diff_kernel_name(diff, kernel).text);
	}
	if (!sums.count)
		return NULL;
	return eustall_diff_add_weakness(
		diff, EUSTALL_WEAK_UNSURE_PAIRS, EUSTALL_HARM(UNPROVEN),
		"The builds of %s are compared only as a sum, so one may have grown while another shrank. 'eustall analyze --by kernel' lists them.",
		eustall_phrase_list_join(&sums).text);
}

/* A new kernel can be any of the vanished ones under another name, at worst the smallest. */
static struct eustall_error *check_unpaired(struct eustall_diff *diff)
{
	const struct eustall_diff_kernel *smallest = NULL;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		if (eustall_diff_is_only_in(kernel, EUSTALL_BEFORE) &&
		    (!smallest || kernel->part.change.sides[EUSTALL_BEFORE].corrected <
					  smallest->part.change.sides[EUSTALL_BEFORE].corrected))
			smallest = kernel;
	}
	struct eustall_phrase_list grown = { 0 };
	for (size_t i = 0; smallest && i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		if (!eustall_diff_is_only_in(kernel, EUSTALL_AFTER))
			continue;
		struct eustall_diff_part part = kernel->part;
		part.change.sides[EUSTALL_BEFORE] = smallest->part.change.sides[EUSTALL_BEFORE];
		if (eustall_diff_would_fail(diff, &part, diff->kernels.count + 1))
			eustall_phrase_list_add(&grown, "%s",
						eustall_diff_kernel_name(diff, kernel).text);
	}
	if (!grown.count)
		return NULL;
	return eustall_diff_add_weakness(
		diff, EUSTALL_WEAK_UNPAIRED_KERNELS, EUSTALL_HARM(UNPROVEN),
		"%s vanished and %s %s new, so a kernel may have grown while its name changed.",
		eustall_diff_kernel_name(diff, smallest).text,
		eustall_phrase_list_join(&grown).text, grown.count == 1 ? "is" : "are");
}

struct eustall_error *eustall_diff_check_names(struct eustall_diff *diff)
{
	EUSTALL_TRY(check_common_kernels(diff));
	EUSTALL_TRY(check_unnamed(diff));
	EUSTALL_TRY(check_guesses(diff));
	EUSTALL_TRY(check_sums(diff));
	return check_unpaired(diff);
}
