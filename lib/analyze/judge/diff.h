/* What changed between two runs, and whether by more than the noise. */
#pragma once

#include "store/store.h"

struct eustall_diff;

struct eustall_diff_options {
	/** Growth beyond this is a regression; NaN for no limit. */
	double fail_above_percent;
	/** How much equal runs differ apart from counting, as a standard deviation. */
	double run_noise_percent;
	/** Kernels to list, and places in each; 0 for the format's default. */
	int64_t top;
	/** So many of the kernels that both runs have get their instructions looked up. */
	int64_t detailed_kernels;
	/** Whether to keep the places whose change is within the noise. */
	bool keeps_noise;
};

/** The result does not refer to the stores. */
struct eustall_error *eustall_diff_create(struct eustall_store *before, struct eustall_store *after,
					  const struct eustall_diff_options *options,
					  struct eustall_diff **ret);

/** Why the amounts of samples cannot be compared at all, or NULL if they can. */
const char *eustall_diff_obstacle(const struct eustall_diff *diff);
bool eustall_diff_has_regression(const struct eustall_diff *diff);

void eustall_diff_destroy(struct eustall_diff *diff);
EUSTALL_DEFINE_AUTO(struct eustall_diff, eustall_diff_destroy)
