/* What changed between two runs, and whether by more than the noise. */
#pragma once

#include "view/run.h"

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
	/** Texts of the form OLD=NEW, which name kernels to compare with each other. */
	const char *const *pairs;
	size_t pair_count;
	/** The kinds of weakness that the user vouches for; see eustall_diff_accept(). */
	uint64_t accepted;
	/** Where to look for source files that the runs do not hold; NULL for the current
	 * directory. */
	const char *source_directory;
};

enum eustall_gate {
	/** There is no limit. */
	EUSTALL_GATE_NONE,
	EUSTALL_GATE_PASSED,
	EUSTALL_GATE_REGRESSION,
	/** A regression can be neither shown nor excluded. */
	EUSTALL_GATE_INCONCLUSIVE,
	/** The amounts of samples say nothing about speed. */
	EUSTALL_GATE_NOT_COMPARABLE,
};

/** Take the kind of weakness with this name to be harmless. False if none of that name can be. */
bool eustall_diff_accept(struct eustall_diff_options *options, const char *name);

/** What both stores must be sealed with. */
struct eustall_detail eustall_diff_needs(const struct eustall_diff_options *options);

/** The result does not refer to the runs. */
struct eustall_error *eustall_diff_create(struct eustall_run_view *before,
					  struct eustall_run_view *after,
					  const struct eustall_diff_options *options,
					  struct eustall_diff **ret);

enum eustall_gate eustall_diff_gate(const struct eustall_diff *diff);
/** Sentences that give the grounds for that. They may quote users' text. */
const char *eustall_diff_gate_text(const struct eustall_diff *diff);

void eustall_diff_destroy(struct eustall_diff *diff);
EUSTALL_DEFINE_AUTO(struct eustall_diff, eustall_diff_destroy)
