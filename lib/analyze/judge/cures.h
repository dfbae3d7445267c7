/* The cures that a finding can have, with their stable names, and their words for each language. */
#pragma once

#include "judge/phrase.h"
#include "view/kernel.h"

/**
 * Each has a pair of kernels in tests/data/gpu-code/cures, before and after. One that shaders can
 * get has another in tests/mesa/cures.
 */
enum eustall_cure_id {
	EUSTALL_NO_CURE,
	/* Accesses. */
	EUSTALL_CURE_WIDER_ACCESS,
	EUSTALL_CURE_JOIN_PIECES,
	EUSTALL_CURE_SPLIT_RECORDS,
	EUSTALL_CURE_STRUCTURE_OF_ARRAYS,
	EUSTALL_CURE_SWAP_INDICES,
	EUSTALL_CURE_TRANSPOSE_IN_LOCAL_MEMORY,
	EUSTALL_CURE_SUB_GROUP_PER_ROW,
	EUSTALL_CURE_HOIST_LOAD,
	EUSTALL_CURE_SUM_IN_VARIABLE,
	EUSTALL_CURE_PAD_LOCAL_ARRAY,
	EUSTALL_CURE_COMBINE_ATOMICS,
	EUSTALL_CURE_RELAXED_ORDER,
	EUSTALL_CURE_TILE_IN_LOCAL_MEMORY,
	EUSTALL_CURE_MOVE_FEWER_BYTES,
	/* Matrix multiplies. */
	EUSTALL_CURE_PREFETCH,
	EUSTALL_CURE_LARGER_TILE,
	EUSTALL_CURE_USE_BLOCK_LOADS,
	EUSTALL_CURE_LARGER_BLOCKS,
	EUSTALL_CURE_LOAD_INTERLEAVED,
	EUSTALL_CURE_MORE_ROWS,
	/* Registers. */
	EUSTALL_CURE_MORE_REGISTERS,
	EUSTALL_CURE_NARROWER_SIMD,
	EUSTALL_CURE_SMALLER_TILE,
	EUSTALL_CURE_FEWER_REGISTERS,
	EUSTALL_CURE_CONSTANT_INDICES,
	/* Arithmetic. */
	EUSTALL_CURE_AVOID_DIVISION,
	EUSTALL_CURE_SINGLE_PRECISION,
	EUSTALL_CURE_SIMPLER_ADDRESSES,
	EUSTALL_CURE_INDEPENDENT_SUMS,
	/* The sharing of work. */
	EUSTALL_CURE_REDUCE_IN_SUB_GROUP,
	EUSTALL_CURE_MORE_WORK_PER_ITEM,
	EUSTALL_CURE_SHARE_THE_LOOP,
	EUSTALL_CURE_WHOLE_THREADS,
	EUSTALL_CURE_CHOOSE_GROUP_SIZE,
	EUSTALL_CURE_MORE_WORK_ITEMS,
	EUSTALL_CURE_LESS_LOCAL_MEMORY,
	EUSTALL_CURE_LARGER_GROUPS,
	EUSTALL_CURE_COUNT,
};

/** Zero is none. */
struct eustall_cure {
	enum eustall_cure_id id;
	/** For those whose words have a number. */
	int64_t figure;
	/** For those that have one: this kernel needs it said first, such as a condition. */
	bool with_lead;
};

/** NULL for none. */
const char *eustall_cure_name(enum eustall_cure_id id);

/** Starting in lower case. Empty if the author of such a kernel has no way to follow it. */
struct eustall_phrase eustall_phrase_cure(struct eustall_cure cure,
					  const struct eustall_kernel_view *view);
/** Whether it has words for the author of this kernel. */
bool eustall_cure_is_open(enum eustall_cure_id id, const struct eustall_kernel_view *view);
/** The option or attribute that those words name, or NULL. */
const char *eustall_cure_knob(enum eustall_cure_id id, enum eustall_kernel_origin origin);
