/* Which blocks the groups of a launch have run, and how much work may hide in the others. */
#pragma once

#include "isa/replay/compute.h"
#include "isa/replay/plan.h"

struct eustall_path;

/** Set the first member, and zero the rest. */
struct eustall_paths {
	const struct eustall_plan *plan;
	/** The group at hand is neither the first nor the last. */
	bool is_inner;

	/** A comparison that depends on the group has had several outcomes, or may have. */
	bool can_turn;
	/** A branch depends on the group in a way that may go up and down, as on a remainder. */
	bool is_periodic;

	struct eustall_path *blocks;
	/** For each instruction, a set of the signs that its comparison has had. */
	uint8_t *signs;
};

struct eustall_error *eustall_paths_prepare(struct eustall_paths *paths);
void eustall_paths_deinit(struct eustall_paths *paths);
void eustall_paths_clear(struct eustall_paths *paths);

/** @param lanes Those that run it, times what they stand for. */
void eustall_note_block(struct eustall_paths *paths, uint32_t block, double lanes);
void eustall_note_branch(struct eustall_paths *paths, uint32_t block, uint32_t depends);
/** It has had a condition, and nothing made up in it. */
void eustall_note_comparison(struct eustall_paths *paths, uint32_t index,
			     const struct eustall_computed *computed);
void eustall_note_group_end(struct eustall_paths *paths);

/**
 * The most work that a group could do in blocks that none has run. It may be infinite.
 *
 * @param depends Only those count that lie behind a branch which depends on some of this.
 */
void eustall_bound_hidden_work(struct eustall_paths *paths, uint32_t depends,
			       double ret[EUSTALL_FIGURE_COUNT]);
