/* The pattern of each memory access across the lanes of a thread. eustall-symbols(7) has the
 * method. */
#pragma once

#include "isa/thread.h"

enum eustall_pattern {
	EUSTALL_PATTERN_UNKNOWN,
	EUSTALL_PATTERN_UNIFORM,
	EUSTALL_PATTERN_CONTIGUOUS,
	EUSTALL_PATTERN_STRIDED,
	EUSTALL_PATTERN_GATHER,
	/** A 2D block. */
	EUSTALL_PATTERN_RECTANGLE,
};

const char *eustall_pattern_name(enum eustall_pattern pattern);

/** Zero-initialise. A number that is unknown is 0. */
struct eustall_access {
	enum eustall_pattern pattern;
	/** From one lane to the next. It is 0 for a stride that only a run can tell. */
	int32_t stride_bytes;
	uint32_t element_bytes;
	/** In local memory: how many times as long it takes as without conflicts. */
	uint32_t bank_conflicts;
	/** At most one is set. */
	bool repeats_in_loop, moves_in_loop;
	/** Whether the pattern may change with the shape of the group. */
	bool depends_on_shape;
};

/**
 * @param is_whole Without all instructions nothing is run, and only rectangles are known.
 * @param accesses One for each instruction.
 */
struct eustall_error *eustall_find_accesses(const struct eustall_replay *replay, bool is_whole,
					    struct eustall_access *accesses);
