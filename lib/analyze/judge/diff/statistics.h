/* Intervals for counts that are noisier than Poisson. eustall-diff(1) describes the method. */
#pragma once

#include <stddef.h>

/** The chance that all intervals of one kind hold their true value at once. */
#define EUSTALL_CONFIDENCE 0.99

/** A count as independent events of equal size: its variance is events * size^2. */
struct eustall_events {
	double count;
	double size;
};

struct eustall_interval {
	double estimate;
	double low;
	double high;
};

/** How wide to make each of several intervals. */
struct eustall_margin {
	/** In standard deviations. */
	double z;
	/** The relative standard deviation from run to run that no number of samples removes. */
	double run_noise;
};

struct eustall_margin eustall_margin_for(size_t comparisons, double run_noise);

/** The logarithm of the ratio that no interval can be narrower than, on either side. */
double eustall_margin_floor(struct eustall_margin margin);

/** after / before. It is infinite if only `after` has events, and NaN if neither has. */
struct eustall_interval eustall_ratio_interval(struct eustall_events before,
					       struct eustall_events after,
					       struct eustall_margin margin);

struct eustall_share {
	double fraction;
	/** Of the whole. */
	double events;
};

/** after - before */
struct eustall_interval eustall_share_interval(struct eustall_share before,
					       struct eustall_share after,
					       struct eustall_margin margin);

/** Of an even number, the upper one. Reorders `values`, of which there must be some. */
double eustall_median(double *values, size_t count);

/** The events at one instruction in both runs. */
struct eustall_pairing {
	double before;
	double after;
	/** Instructions of one group would all grow alike if their kernel did. */
	size_t group;
};

/**
 * By what factor the variance between the runs exceeds that of independent events: at least 1,
 * and NaN if there are too few instructions to tell. Reorders `pairings`.
 */
double eustall_excess_variance(struct eustall_pairing *pairings, size_t count);
