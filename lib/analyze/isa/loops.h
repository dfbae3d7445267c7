/*
 * The loops of a kernel, as ranges of instructions that nest. A loop begins at a block that lies on
 * a cycle which passes no earlier block, and ends with the last block on any such cycle. That needs
 * no single way in, so any flow has a tree.
 */
#pragma once

#include "isa/blocks.h"

/** Loops that lie deeper count for the one around them. */
#define EUSTALL_MAX_LOOP_DEPTH 64

struct eustall_loop {
	/** Indexes of instructions. The last one branches back. */
	uint32_t first, last;
	/** 1 for an outermost loop. */
	uint32_t depth;
	/** The loop around it, or EUSTALL_NO_INDEX. */
	uint32_t parent;
};

struct eustall_loops {
	/** In the order of their starts. */
	EUSTALL_ARRAY(struct eustall_loop) all;
	/** For each instruction, its innermost loop or EUSTALL_NO_INDEX. */
	uint32_t *innermost;
};

/** @param blocks NULL if the flow is not known, which gives no loop. */
struct eustall_error *eustall_find_loops(const struct eustall_parsed_code *code,
					 const struct eustall_blocks *blocks,
					 struct eustall_loops *loops);
void eustall_loops_deinit(struct eustall_loops *loops);
