/* The loops of a kernel. Compilers lay each one out in one piece, so it is a range of instructions.
 */
#pragma once

#include "isa/flow.h"

struct eustall_loop {
	/** Indexes of instructions. The last one branches back. */
	uint32_t first, last;
	/** 1 for an outermost loop. */
	uint32_t depth;
	/** The loop around it, or EUSTALL_NO_INDEX. */
	uint32_t parent;
};

/** Zero-initialise. */
struct eustall_loops {
	/** In the order of their starts. */
	EUSTALL_ARRAY(struct eustall_loop) all;
	/** For each instruction, its innermost loop or EUSTALL_NO_INDEX. */
	uint32_t *innermost;
};

struct eustall_error *eustall_find_loops(const struct eustall_flow *flow,
					 struct eustall_loops *loops);
void eustall_loops_deinit(struct eustall_loops *loops);
