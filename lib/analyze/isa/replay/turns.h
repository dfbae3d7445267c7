/*
 * Skips turns of a loop. Where the values that it carries, and the two sides of each comparison in
 * it, have moved by even steps, that shows how long all outcomes stay as they are. A turn in the
 * middle of that stretch then stands for all of it, and proves the steps right or wrong.
 */
#pragma once

#include "isa/replay/compute.h"
#include "isa/replay/plan.h"

struct eustall_carried;
struct eustall_watch;

struct eustall_turning {
	/** It differs for each entry, and is never 0. */
	uint64_t entry;
	/** Of the turn at hand, counted from 0 and with those that were skipped. */
	uint64_t turn;
	/** How many turns the one at hand stands for. */
	double weight;
	/** A guess has had a say in when it ends. */
	bool is_guessed;
	/** The turns that have begun since then. */
	uint32_t guessed_turns;

	uint32_t active;
	/** For how many turns the same lanes have run. */
	uint32_t steady_turns;
	/** The instructions of one turn, for each lane and with the inner loops. */
	double effort, last_effort;
	EUSTALL_ARRAY(struct eustall_carried) carried;
	uint32_t carried_scratch_lines;
	struct eustall_watch *watches;

	/** The turns that are yet to stand for others, and those to skip after each and the last.
	 */
	uint32_t samples_left, sample_count;
	uint64_t gap, rest;
	/** The first turn of the last stretch that was skipped. */
	uint64_t skip_start;

	/* These outlast the entry. */
	bool is_listed, is_uneven, is_unskippable;
	/** How often the turns that stand for an uneven stretch have proved too few. */
	uint32_t refinements;
};

/** Set the first two members, and zero the rest. */
struct eustall_turns {
	const struct eustall_plan *plan;
	struct eustall_registers *registers;

	/** For each loop. */
	struct eustall_turning *loops;
	/** For each instruction, once it has compared something in a loop. */
	struct eustall_watch **watches;
	/** Those of branches. */
	struct eustall_watch *branches;
	uint64_t entry_count;
	/** NULL, or the last loop whose skip has lost a value. */
	struct eustall_turning *lossy;
	/**
	 * A skip has proved wrong, so what the thread has found is too. It will not be made again.
	 * The caller resets this.
	 */
	bool has_misjudged;
	bool lacks_memory;
};

struct eustall_error *eustall_turns_prepare(struct eustall_turns *turns);
void eustall_turns_deinit(struct eustall_turns *turns);

void eustall_enter_loop(struct eustall_turns *turns, uint32_t loop, uint32_t active);
/** The lanes have gone back to the loop's start. This may change the turn and the registers. */
void eustall_next_turn(struct eustall_turns *turns, uint32_t loop, uint32_t active);
/** Work has come to depend on a value that a skip has lost. */
void eustall_regret_loss(struct eustall_turns *turns);
void eustall_leave_loop(struct eustall_turns *turns, uint32_t loop);
/** An instruction whose innermost loop this is has had a condition, and nothing made up in it.
 * Returns false if turns are being skipped although its steps are not even. */
bool eustall_watch_comparison(struct eustall_turns *turns, uint32_t loop, uint32_t index,
			      const struct eustall_computed *computed);
/** A branch in this loop has depended on a remainder, or on such a comparison. */
void eustall_watch_branch(struct eustall_turns *turns, uint32_t loop, uint32_t index,
			  uint32_t taken, uint32_t active);
