/* What the rules of pairing work on. */
#pragma once

#include "judge/diff/model.h"

/** One build in one run. */
struct eustall_member {
	enum eustall_side side;
	/** EUSTALL_NULL if it has no named samples. */
	int64_t id;
	uint32_t name, label, identity;
	/** Of a name that a compiler numbered, what a new build keeps; or EUSTALL_NOT_FOUND. */
	uint32_t stem;
	/** Orders the kernels of one stem. */
	uint64_t number;
	/** Its size and resources, which an edit elsewhere in the file leaves alone. */
	int64_t shape[4];
	bool has_code, is_drawn;
	int64_t samples, launches, ambiguous_samples;
	/** Where its source starts. The line is as in the run after, if that is known. */
	uint32_t file, line;
	bool is_line_followed;
	/** An index into the comparison's kernels, or EUSTALL_NOT_FOUND. */
	uint32_t kernel;
};

static inline struct eustall_error *
eustall_diff_add_kernel(struct eustall_diff *diff, enum eustall_pairing_rule rule, uint32_t *ret)
{
	*ret = (uint32_t)diff->kernels.count;
	return EUSTALL_APPEND(&diff->kernels, (struct eustall_diff_kernel){
						      { EUSTALL_NOT_FOUND, EUSTALL_NOT_FOUND },
						      { EUSTALL_NOT_FOUND, EUSTALL_NOT_FOUND },
						      rule,
						      EUSTALL_NOT_FOUND,
						      .stem = EUSTALL_NOT_FOUND });
}

/** Fill in `stem` and `number`. */
struct eustall_error *eustall_member_find_stem(struct eustall_diff *diff, const char *name,
					       struct eustall_member *member);
/** Pair the members that have a stem and no kernel yet. */
struct eustall_error *eustall_pair_by_stem(struct eustall_diff *diff,
					   struct eustall_member *members, size_t count);
