/* What changed in the code of a pair of kernels, and in how it was launched. */
#pragma once

#include "judge/diff/model.h"

struct eustall_code_pair {
	struct eustall_diff *diff;
	const struct eustall_diff_inputs *inputs;
	/** In each store. */
	int64_t ids[EUSTALL_SIDES];
	/** In both runs. */
	bool is_shader;
	/** Whole, and with all their instructions. */
	const struct eustall_kernel_view *views[EUSTALL_SIDES];
};

/** A struct eustall_code_change before its texts are kept. They may be NULL or empty. */
struct eustall_code_words {
	const char *kind;
	const char *subjects[EUSTALL_SIDES], *states[EUSTALL_SIDES];
	const char *lines[EUSTALL_CHANGE_LINES];
};

struct eustall_error *eustall_diff_add_code_change(const struct eustall_code_pair *pair,
						   struct eustall_code_words words);

/* These need the views. */

struct eustall_error *eustall_diff_compare_loops(const struct eustall_code_pair *pair);
/** Those that hold up the most come first. */
struct eustall_error *eustall_diff_compare_accesses(const struct eustall_code_pair *pair);
