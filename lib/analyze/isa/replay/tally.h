/* Sums over the executions of an access, or of a loop. Each counts as often as it stands for. */
#pragma once

#include "isa/replay/measure.h"

/** Only the executions of the highest rank count. */
enum eustall_rank {
	EUSTALL_RANK_UNSEEN,
	/** On a path that the thread was forced to take. */
	EUSTALL_RANK_FORCED,
	EUSTALL_RANK_WITHOUT_ARGUMENTS,
	EUSTALL_RANK_WITH_ARGUMENTS,
};

enum eustall_sum {
	/** For a loop, its entries. */
	EUSTALL_SUM_EXECUTIONS,
	EUSTALL_SUM_TURNS,
	EUSTALL_SUM_LANES,
	EUSTALL_SUM_LINES,
	EUSTALL_SUM_FEWEST_LINES,
	/** One for each model. */
	EUSTALL_SUM_CONFLICTS,
	EUSTALL_SUM_STEPS = EUSTALL_SUM_CONFLICTS + EUSTALL_BANK_MODELS,
	/** Executions that have steps, those whose steps are all alike, and two kinds of those.
	 */
	EUSTALL_SUM_STEPPED,
	EUSTALL_SUM_REGULAR,
	EUSTALL_SUM_STRIDED,
	EUSTALL_SUM_CONTIGUOUS,
	EUSTALL_SUM_BROKEN_AT_ROWS,
	/** Bytes of the lines that it touches, and those that it or its neighbours use. */
	EUSTALL_SUM_TOUCHED_BYTES,
	EUSTALL_SUM_USED_BYTES,
	/** Groups in which it runs, their work-items, and those of them that run it. */
	EUSTALL_SUM_GROUPS,
	EUSTALL_SUM_GROUP_ITEMS,
	EUSTALL_SUM_ACTIVE_ITEMS,
	/** Those of the groups in which all work-items run it. */
	EUSTALL_SUM_FULL_GROUPS,
	EUSTALL_SUM_COUNT,
};

/** A number that counts only if it is always the same. Zero-initialise. */
struct eustall_constant {
	/** It is 0 once it has varied. */
	int32_t value;
	/** Only the sightings with the most lanes count. */
	uint32_t lanes;
};

static inline void eustall_sight(struct eustall_constant *constant, struct eustall_constant seen)
{
	if (seen.lanes > constant->lanes)
		*constant = seen;
	else if (seen.lanes == constant->lanes && seen.value != constant->value)
		constant->value = 0;
}

/** Of the bytes that are touched. Three of four values of a padded element are enough. */
#define EUSTALL_NEARLY_ALL_BYTES 0.7

#define EUSTALL_TALLIED_STRIDES 4

/** Zero-initialise. */
struct eustall_tally {
	enum eustall_rank rank;
	/** What the addresses, or the turns, have ever depended on, and what the lanes have. */
	uint32_t depends, lanes_depend;
	double sums[EUSTALL_SUM_COUNT];
	/** The commonest ones. */
	struct eustall_stride_tally {
		int64_t stride;
		/** Executions that have only this stride, and steps that have it. */
		double executions, steps;
	} strides[EUSTALL_TALLIED_STRIDES];
	/** Turns of its loop that followed one in which it ran. */
	uint32_t repeats;
	bool moves, may_move;
	struct eustall_constant turn_bytes, record_lanes, record_bytes;
	/** Where guesses choose which neighbours run: whether they have ever used the rest. */
	bool has_used_rest;
	/** It has had an address outside the module's constants. */
	bool leaves_constants;
	/** The work-items in a row of the group, or 0. */
	uint32_t row_items;
};

/** Returns whether an execution of this rank counts. A higher rank clears the tally. */
bool eustall_tally_admits(struct eustall_tally *tally, enum eustall_rank rank);
void eustall_tally_steps(struct eustall_tally *tally, struct eustall_steps steps,
			 uint32_t element_bytes, double weight);
void eustall_tally_merge(struct eustall_tally *into, const struct eustall_tally *from,
			 double weight);
