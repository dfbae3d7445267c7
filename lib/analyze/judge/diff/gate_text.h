/* The sentences that give the grounds for the verdict of --fail-above. */
#pragma once

#include "judge/diff/model.h"

/** What stands in the way of a verdict, besides the weaknesses that are marked so. */
struct eustall_hindrances {
	bool doubt, closeness;
	/** By what factor longer runs would help, or 0. */
	int64_t length;
};

/** @param tolerance The growth beyond the limit that a pass leaves open. */
void eustall_diff_explain_gate(struct eustall_diff *diff,
			       const struct eustall_hindrances *hindrances, double tolerance);
