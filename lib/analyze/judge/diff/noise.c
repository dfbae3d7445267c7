/* How much the counts of each kernel scatter, judged from its own instructions. */
#include <math.h>

#include "judge/diff/model.h"

/* With so many kernels, the median cannot be the one that changed. */
#define FEWEST_FOR_MEDIAN 3

/* Returns NaN if too few instructions are in both runs. `pairings` is scratch space. */
static double measure(const struct eustall_diff *diff, size_t first, size_t end,
		      struct eustall_pairing *pairings)
{
	size_t count = 0;
	for (size_t i = first; i < end; i++) {
		const struct eustall_diff_place *place = &diff->places.items[i];
		if (place->sides[EUSTALL_BEFORE].samples && place->sides[EUSTALL_AFTER].samples)
			pairings[count++] = (struct eustall_pairing){
				(double)place->sides[EUSTALL_BEFORE].samples /
					diff->runs[EUSTALL_BEFORE].dispersion,
				(double)place->sides[EUSTALL_AFTER].samples /
					diff->runs[EUSTALL_AFTER].dispersion,
				place->build
			};
	}
	return eustall_excess_variance(pairings, count);
}

/* A count is at most 255, so scatter beyond that is a real change, not noise. */
static void set_dispersion(struct eustall_diff *diff, struct eustall_diff_part *part, double excess)
{
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		double least = diff->runs[side].dispersion;
		part->dispersion[side] = fmin(least * excess, fmax(UINT8_MAX, least));
		double share = (double)part->change.sides[side].samples /
			       (double)EUSTALL_MAX(diff->whole.change.sides[side].samples, 1);
		diff->whole.dispersion[side] += share * (part->dispersion[side] - least);
	}
}

static double typical_excess(const double *excesses, size_t count, double *scratch)
{
	size_t known = 0;
	for (size_t i = 0; i < count; i++)
		if (!isnan(excesses[i]))
			scratch[known++] = excesses[i];
	return known < FEWEST_FOR_MEDIAN ? 1 : eustall_median(scratch, known);
}

struct eustall_error *eustall_diff_measure_noise(struct eustall_diff *diff)
{
	size_t count = diff->kernels.count, first_bare = 0;
	struct eustall_pairing *pairings EUSTALL_AUTO(free) =
		calloc(diff->places.count + 1, sizeof(*pairings));
	double *excesses EUSTALL_AUTO(free) = calloc(2 * count + 1, sizeof(*excesses));
	if (!pairings || !excesses)
		return eustall_error_nomem();
	for (size_t i = 0; i < count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		first_bare = kernel->first_place + kernel->place_count;
		excesses[i] = measure(diff, kernel->first_place, first_bare, pairings);
	}
	double typical = typical_excess(excesses, count, excesses + count);
	double bare = measure(diff, first_bare, diff->places.count, pairings);

	for (int side = 0; side < EUSTALL_SIDES; side++)
		diff->whole.dispersion[side] = diff->runs[side].dispersion;
	set_dispersion(diff, &diff->unnamed, isnan(bare) ? typical : bare);
	for (size_t i = 0; i < count; i++)
		set_dispersion(diff, &diff->kernels.items[i].part,
			       isnan(excesses[i]) ? typical : excesses[i]);
	return NULL;
}

struct eustall_events eustall_diff_events(const struct eustall_diff *diff,
					  const struct eustall_diff_part *part,
					  const struct eustall_change *change,
					  enum eustall_side side, double length)
{
	const struct eustall_tally *tally = &change->sides[side];
	const struct eustall_tally *typical =
		tally->samples ? tally : &diff->whole.change.sides[side];
	double size = part->dispersion[side] * typical->squares / typical->corrected / length;
	return (struct eustall_events){ tally->corrected / size, size };
}

struct eustall_interval eustall_diff_ratio(const struct eustall_diff *diff,
					   const struct eustall_diff_part *part,
					   const struct eustall_change *change,
					   struct eustall_margin margin, double length)
{
	return eustall_ratio_interval(
		eustall_diff_events(diff, part, change, EUSTALL_BEFORE, length),
		eustall_diff_events(diff, part, change, EUSTALL_AFTER, length), margin);
}
