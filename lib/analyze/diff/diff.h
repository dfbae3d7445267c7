/* What changed between two runs, and whether by more than the noise. */
#pragma once

#include <stdio.h>

#include "store/store.h"

struct eustall_diff;

struct eustall_diff_options {
	/** Growth beyond this is a regression; NaN for no limit. */
	double fail_above_percent;
	/** How much equal runs differ apart from counting, as a standard deviation. */
	double run_noise_percent;
	/** Kernels to list, and places in each; 0 for the format's default. */
	int64_t top;
	bool colour;
	/** Width of the terminal; 0 for none. */
	int columns;
};

/** The result does not refer to the stores. */
struct eustall_error *eustall_diff_create(struct eustall_store *before, struct eustall_store *after,
					  const struct eustall_diff_options *options,
					  struct eustall_diff **ret);

/** Why the amounts of samples cannot be compared at all, or NULL if they can. */
const char *eustall_diff_obstacle(const struct eustall_diff *diff);
bool eustall_diff_has_regression(const struct eustall_diff *diff);

/* Checking `out` is left to the caller. */
struct eustall_error *eustall_diff_print_text(const struct eustall_diff *diff, FILE *out);
struct eustall_error *eustall_diff_print_json(const struct eustall_diff *diff, FILE *out);

void eustall_diff_destroy(struct eustall_diff *diff);
EUSTALL_DEFINE_AUTO(struct eustall_diff, eustall_diff_destroy)
