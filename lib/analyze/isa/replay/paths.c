#include "isa/replay/paths.h"

#include <math.h>

struct eustall_path {
	bool has_run, has_run_inside;
	/** What the branch at its end has depended on. */
	uint32_t depends;
	/** Executions by a lane: in the group at hand, and the most in any. */
	double lanes, most_lanes;
	/** The same for a block that has not run, if a branch went the other way each time. */
	double possible_lanes;
};

struct eustall_error *eustall_paths_prepare(struct eustall_paths *paths)
{
	paths->blocks = calloc(paths->plan->slice->blocks->count + 1, sizeof(*paths->blocks));
	paths->signs = calloc(paths->plan->slice->code->count + 1, sizeof(*paths->signs));
	return paths->blocks && paths->signs ? NULL : eustall_error_nomem();
}

void eustall_paths_deinit(struct eustall_paths *paths)
{
	free(paths->blocks);
	free(paths->signs);
}

void eustall_paths_clear(struct eustall_paths *paths)
{
	memset(paths->blocks, 0, paths->plan->slice->blocks->count * sizeof(*paths->blocks));
	memset(paths->signs, 0, paths->plan->slice->code->count);
	paths->can_turn = paths->is_periodic = false;
}

void eustall_note_block(struct eustall_paths *paths, uint32_t block, double lanes)
{
	struct eustall_path *path = &paths->blocks[block];
	path->has_run = true;
	path->has_run_inside |= paths->is_inner;
	path->lanes += lanes;
}

void eustall_note_branch(struct eustall_paths *paths, uint32_t block, uint32_t depends)
{
	paths->blocks[block].depends |= depends;
	if (depends & EUSTALL_ON_GROUP && depends & EUSTALL_ON_REMAINDER &&
	    !(depends & EUSTALL_MADE_UP))
		paths->can_turn = paths->is_periodic = true;
}

/* For a bound that the last group just meets, equality is one with the side that it is like. */
static int sign_at_bound(uint8_t condition)
{
	if (condition == EUSTALL_IF_LESS || condition == (EUSTALL_IF_GREATER | EUSTALL_IF_EQUAL))
		return 1;
	if (condition == EUSTALL_IF_GREATER || condition == (EUSTALL_IF_LESS | EUSTALL_IF_EQUAL))
		return -1;
	return 0;
}

void eustall_note_comparison(struct eustall_paths *paths, uint32_t index,
			     const struct eustall_computed *computed)
{
	if (!(computed->depends & EUSTALL_ON_GROUP) || paths->can_turn)
		return;
	uint8_t *signs = &paths->signs[index];
	int at_bound = sign_at_bound(computed->calculation.instruction->condition);
	EUSTALL_FOR_BITS(lane, computed->lanes) {
		/* One unsigned comparison tests both ends of a range, and the lower end wraps. */
		int64_t difference = computed->calculation.differences[lane] ?: at_bound;
		*signs |= 1 << (1 + EUSTALL_COMPARE(difference, 0) + 3 * ((int32_t)difference < 0));
	}
	paths->can_turn = *signs & (*signs - 1);
}

void eustall_note_group_end(struct eustall_paths *paths)
{
	for (uint32_t i = 0; i < paths->plan->slice->blocks->count; i++) {
		paths->blocks[i].most_lanes =
			fmax(paths->blocks[i].most_lanes, paths->blocks[i].lanes);
		paths->blocks[i].lanes = 0;
	}
}

/* What the first group does under a remainder, others that were not run do too. */
static bool has_run(const struct eustall_paths *paths, uint32_t block)
{
	return paths->is_periodic ? paths->blocks[block].has_run_inside
				  : paths->blocks[block].has_run;
}

static void add_hidden_block(const struct eustall_paths *paths, uint32_t block, double *sums)
{
	const struct eustall_plan *plan = paths->plan;
	const struct eustall_blocks *blocks = plan->slice->blocks;
	const struct eustall_path *path = &paths->blocks[block];
	uint32_t loop = plan->loops->innermost[blocks->items[block].first];
	bool has_turns = loop != EUSTALL_NO_INDEX &&
			 !has_run(paths, blocks->of[plan->loops->all.items[loop].first]);
	double lanes = path->has_run ? path->most_lanes
		       : has_turns   ? INFINITY
				     : path->possible_lanes;
	for (uint32_t i = blocks->items[block].first; i < blocks->items[block].end; i++)
		EUSTALL_FOR_BITS(figure, plan->steps[i].figures)
			sums[figure] +=
				plan->steps[i].amount ? lanes * plan->steps[i].amount : INFINITY;
}

void eustall_bound_hidden_work(struct eustall_paths *paths, uint32_t depends,
			       double ret[EUSTALL_FIGURE_COUNT])
{
	const struct eustall_blocks *blocks = paths->plan->slice->blocks;
	memset(ret, 0, EUSTALL_FIGURE_COUNT * sizeof(*ret));
	for (uint32_t i = 0; i < blocks->count; i++) {
		double lanes = 0;
		EUSTALL_FOR_EDGES(edge, blocks->items[i].previous, EUSTALL_LANE_GRAPH) {
			const struct eustall_path *before = &paths->blocks[edge->block];
			if (!has_run(paths, edge->block))
				lanes = fmax(lanes, edge->block < i ? before->possible_lanes : 0);
			else if (before->depends & depends)
				lanes = fmax(lanes, before->most_lanes);
		}
		paths->blocks[i].possible_lanes = lanes;
		if (lanes > 0 && !has_run(paths, i))
			add_hidden_block(paths, i, ret);
	}
}
