#include "judge/diff/statistics.h"

#include <math.h>

#include "base/macros.h"

/* Small counts say little about rare large records, so only the busiest instructions are used. */
#define MOST_PAIRINGS 256
#define FEWEST_TESTS 6
/* The median of chi-squared with one degree of freedom; the relative error of one draw of it. */
#define CHI_SQUARED_MEDIAN 0.455
#define MEDIAN_ERROR 2.3

struct eustall_margin eustall_margin_for(size_t comparisons, double run_noise)
{
	double tails = (1 - EUSTALL_CONFIDENCE) / (double)EUSTALL_MAX(comparisons, 1);
	double low = 0, high = 10;
	while (high - low > 1e-9) {
		double middle = (low + high) / 2;
		if (erfc(middle / M_SQRT2) > tails)
			low = middle;
		else
			high = middle;
	}
	return (struct eustall_margin){ high, run_noise };
}

double eustall_margin_floor(struct eustall_margin margin)
{
	return margin.z * margin.run_noise * M_SQRT2;
}

/* Wilson's lower bound on the odds of a hit, with a continuity correction. */
static double lowest_odds(double hits, double misses, double z)
{
	double total = hits + misses;
	hits -= 0.5;
	misses += 0.5;
	if (hits <= 0)
		return 0;
	double reach = z * sqrt(hits * misses / total + z * z / 4);
	return fmax(0, (hits + z * z / 2 - reach) / (misses + z * z / 2 + reach));
}

struct eustall_interval eustall_ratio_interval(struct eustall_events before,
					       struct eustall_events after,
					       struct eustall_margin margin)
{
	double odds = after.count / before.count;
	double low = lowest_odds(after.count, before.count, margin.z);
	double high = 1 / lowest_odds(before.count, after.count, margin.z);
	if (before.count > 0 && after.count > 0) {
		double drift = eustall_margin_floor(margin);
		low = odds / exp(hypot(log(odds / low), drift));
		high = odds * exp(hypot(log(high / odds), drift));
	}
	double scale = after.size / before.size;
	return (struct eustall_interval){ odds * scale, low * scale, high * scale };
}

/* Agresti and Coull's added events keep a share of 0 or 1 from looking certain. */
static double share_variance(struct eustall_share share, struct eustall_margin margin)
{
	double added = margin.z * margin.z;
	double fraction = (share.fraction * share.events + added / 2) / (share.events + added);
	double spread = fraction * (1 - fraction);
	return spread / share.events + 2 * pow(margin.run_noise * spread, 2);
}

struct eustall_interval eustall_share_interval(struct eustall_share before,
					       struct eustall_share after,
					       struct eustall_margin margin)
{
	double change = after.fraction - before.fraction;
	double reach =
		margin.z * sqrt(share_variance(before, margin) + share_variance(after, margin));
	return (struct eustall_interval){ change, fmax(change - reach, -1),
					  fmin(change + reach, 1) };
}

static int busiest_first(const void *left, const void *right)
{
	const struct eustall_pairing *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->before + b->after, a->before + a->after);
	return order ? order : EUSTALL_COMPARE(a->group, b->group);
}

static int by_group(const void *left, const void *right)
{
	const struct eustall_pairing *a = left, *b = right;
	return a->group != b->group ? EUSTALL_COMPARE(a->group, b->group) : busiest_first(a, b);
}

static int ascending(const void *left, const void *right)
{
	return EUSTALL_COMPARE(*(const double *)left, *(const double *)right);
}

double eustall_median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), ascending);
	return values[count / 2];
}

/* Whether two instructions split their events between the runs alike. */
static double chi_squared(const struct eustall_pairing *a, const struct eustall_pairing *b)
{
	double before = a->before + b->before, after = a->after + b->after;
	return (before + after) * pow(a->before * b->after - a->after * b->before, 2) /
	       (before * after * (a->before + a->after) * (b->before + b->after));
}

/*
 * Instructions are tested against each other in twos, and the median is taken. So neither a kernel
 * that grew as a whole nor a few instructions that really changed pass for noise.
 */
double eustall_excess_variance(struct eustall_pairing *pairings, size_t count)
{
	if (count < 2 * FEWEST_TESTS)
		return NAN;
	qsort(pairings, count, sizeof(*pairings), busiest_first);
	count = EUSTALL_MIN(count, MOST_PAIRINGS);
	qsort(pairings, count, sizeof(*pairings), by_group);

	double tests[MOST_PAIRINGS / 2];
	size_t test_count = 0;
	for (size_t i = 0; i + 1 < count; i++) {
		if (pairings[i].group == pairings[i + 1].group) {
			tests[test_count++] = chi_squared(&pairings[i], &pairings[i + 1]);
			i++;
		}
	}
	if (test_count < FEWEST_TESTS)
		return NAN;
	double caution = 1 + MEDIAN_ERROR / sqrt((double)test_count);
	return fmax(1, eustall_median(tests, test_count) / CHI_SQUARED_MEDIAN * caution);
}
