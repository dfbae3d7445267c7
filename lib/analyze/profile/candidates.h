/* The code that ambiguous samples may belong to. */
#pragma once

#include "profile/code_map.h"

/** A kernel at one address. */
struct eustall_candidate {
	uint64_t address;
	uint32_t kernel;
	/** The ambiguous samples that fit it. Each fits another candidate too. */
	uint64_t samples;
	/** Of those, the ones for which that other code was loaded at the same time. */
	uint64_t concurrent_samples;
};

/** Zero-initialise. */
struct eustall_candidates {
	struct eustall_intern keys;
	EUSTALL_ARRAY(struct eustall_candidate) all;
};

/** @param first_kernel Is added to the numbers of the match's kernels. */
struct eustall_error *eustall_candidates_add(struct eustall_candidates *candidates,
					     const struct eustall_code_match *match,
					     uint32_t first_kernel, uint64_t samples);
void eustall_candidates_deinit(struct eustall_candidates *candidates);
