/* Samples count the time of busy EUs, so work that keeps fewer of them busy can take longer unseen.
 */
#include <math.h>

#include "judge/diff/checks.h"
#include "store/code.h"
#include "store/launches.h"

/* Less is among what --noise stands for. */
#define NOTABLE_STRETCH 1.02

/* Of a kernel's launches in one run. */
struct spread {
	double launches, timed_launches, gpu_ns;
	/** The threads launched, and the same with each divided by the EUs that its launch reaches.
	 */
	double threads, threads_per_eu;
};

static void add_build(struct spread *spread, struct eustall_store *store, int64_t id)
{
	struct eustall_kernel_launch_row launches = eustall_store_kernel_launches(store, id);
	if (launches.launches <= 0)
		return;
	spread->launches += (double)launches.launches;
	spread->timed_launches += (double)eustall_or_zero(launches.timed_launches);
	spread->gpu_ns += (double)eustall_or_zero(launches.gpu_ns);
	double slots_per_eu = eustall_or_nan(eustall_store_kernel(store, id).max_threads_per_eu);
	EUSTALL_FOR_EACH(geometry, eustall_select_geometries(store, id)) {
		double threads = (double)geometry->launches * eustall_or_nan(geometry->threads);
		double eus = eustall_or_nan(geometry->capacity_threads) / slots_per_eu;
		spread->threads += threads;
		spread->threads_per_eu +=
			isnan(eus) ? NAN : threads / fmin(eus, eustall_or_nan(geometry->threads));
	}
}

static bool is_timed(const struct spread *spread)
{
	return spread->gpu_ns > 0 && 2 * spread->timed_launches >= spread->launches;
}

/* By what factor its launches took longer, as measured or as their sizes suggest. NaN if unknown.
 */
static double elapsed_ratio(const struct eustall_diff *diff, struct eustall_store *const *stores,
			    const struct eustall_diff_kernel *kernel, double samples_ratio)
{
	struct spread spreads[EUSTALL_SIDES] = { 0 };
	for (uint32_t i = kernel->first_build; i != EUSTALL_NOT_FOUND;
	     i = diff->builds.items[i].next)
		for (int side = 0; side < EUSTALL_SIDES; side++)
			if (diff->builds.items[i].ids[side] != EUSTALL_NULL)
				add_build(&spreads[side], stores[side],
					  diff->builds.items[i].ids[side]);
	const struct spread *old = &spreads[EUSTALL_BEFORE], *new = &spreads[EUSTALL_AFTER];
	if (is_timed(old) && is_timed(new) && eustall_diff_has_exact_launches(&kernel->part))
		return (new->gpu_ns / new->timed_launches *new->launches) /
		       (old->gpu_ns / old->timed_launches * old->launches);
	return samples_ratio * (new->threads_per_eu / new->threads) /
	       (old->threads_per_eu / old->threads);
}

struct eustall_error *eustall_diff_check_spread(struct eustall_diff *diff,
						struct eustall_store *const *stores)
{
	/* Without a limit, it is worth a word if the kernel may have got slower at all. */
	double limit = isnan(eustall_diff_limit(diff)) ? NOTABLE_STRETCH : eustall_diff_limit(diff);
	struct eustall_phrase_list slower = { 0 };
	for (size_t i = 0; !diff->obstacle && i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		const struct eustall_diff_part *part = &kernel->part;
		if (!eustall_change_has_both(&part->change) || !eustall_diff_is_main(diff, part))
			continue;
		double samples = 1 + part->change.growth.estimate;
		double elapsed = elapsed_ratio(diff, stores, kernel, samples);
		if (samples <= limit && elapsed > fmax(limit, NOTABLE_STRETCH * samples))
			eustall_phrase_list_add(&slower, "%s",
						eustall_diff_kernel_name(diff, kernel).text);
	}
	if (slower.count)
		EUSTALL_TRY(eustall_diff_add_weakness(
			diff, EUSTALL_WEAK_LESS_PARALLEL, EUSTALL_HARM(UNPROVEN),
			"The sizes or times of the launches show that %s can take longer than the samples say, by keeping fewer EUs busy.",
			eustall_phrase_list_join(&slower).text));

	int64_t before = diff->runs[EUSTALL_BEFORE].coverage.busy_tiles;
	int64_t after = diff->runs[EUSTALL_AFTER].coverage.busy_tiles;
	double growth = diff->whole.change.growth.estimate;
	if (after > 0 && after < before && (1 + growth) * (double)before / (double)after > limit)
		EUSTALL_TRY(eustall_diff_add_weakness(
			diff, EUSTALL_WEAK_LESS_PARALLEL, EUSTALL_HARM(UNPROVEN),
			"The samples came from %s before and %s after, so the run can take longer than they say.",
			eustall_phrase_counted(before, "tile").text,
			eustall_phrase_counted(after, "tile").text));
	return eustall_store_check(stores[EUSTALL_BEFORE])
		       ?: eustall_store_check(stores[EUSTALL_AFTER]);
}
