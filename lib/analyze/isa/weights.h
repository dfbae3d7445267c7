/* How often each block and each loop runs, by the samples in which its instructions were issuing.
 */
#pragma once

#include "isa/loops.h"
#include "isa/replay.h"

/** Fewer active samples than this say nothing about which path ran. */
#define EUSTALL_FEWEST_ACTIVE 20

struct eustall_frequency {
	/** The active samples of a typical instruction, and of all. */
	double runs, samples;
};

/** @param active The active samples of instructions that run equally often. It sorts them. */
struct eustall_frequency eustall_frequency_of(uint64_t *active, size_t count);

struct eustall_weights {
	/** How often a block runs in a turn of its innermost loop, or else in a run of its
	 * function. */
	float *blocks;
	/** How many turns a loop takes in one of the loop around it, or in a run of its function.
	 */
	float *loops;
	/** If a function begins at a block, the block after its last; else 0. The first is the
	 * kernel. */
	uint32_t *function_ends;
};

/**
 * A loop has the turns of the replay, or else those that the samples show. Where the samples are
 * too few, each path and each such loop counts once.
 *
 * @param active For each instruction.
 * @param runs For each loop, or NULL.
 */
struct eustall_error *
eustall_find_weights(const struct eustall_parsed_code *code, const struct eustall_blocks *blocks,
		     const struct eustall_loops *loops, const uint64_t *active,
		     const struct eustall_loop_run *runs, struct eustall_weights *weights);
void eustall_weights_deinit(struct eustall_weights *weights);
