/*
 * One register is solved at a time, with a bit for each of its bytes: compilers pack many scalars
 * into one, and write wide values in halves.
 */
#include "isa/live.h"

#include <string.h>

enum direction {
	/** Which bytes may have been written. */
	FORWARDS,
	/** Which bytes may yet be read. */
	BACKWARDS,
	DIRECTION_COUNT,
};

struct transfer {
	/** What enters a block, and what the block adds to that and takes from it. */
	uint64_t enters, adds, takes;
};

struct state {
	struct transfer transfers[DIRECTION_COUNT];
	/** The next block that has yet to pass its bytes on. */
	uint32_t below;
	bool is_pending;
};

struct solver {
	const struct eustall_blocks *blocks;
	struct state *states;
	/** For each use of the register, the bytes that may be read after it. */
	uint64_t *needed;
	/** For each instruction, how many more registers count than at the one before. */
	int32_t *changes;
	/** The instructions before this one are settled for the register. */
	uint32_t counted;
};

static void solver_deinit(struct solver *solver)
{
	free(solver->states);
	free(solver->needed);
	free(solver->changes);
}

static void summarize(struct solver *solver, const struct eustall_use *uses, size_t count)
{
	const struct eustall_blocks *blocks = solver->blocks;
	memset(solver->states, 0, blocks->count * sizeof(*solver->states));
	uint64_t written = 0, given = 0;
	for (size_t i = 0; i < count; i++) {
		struct transfer *transfers = solver->states[blocks->of[uses[i].index]].transfers;
		if (uses[i].kind == EUSTALL_USE_READS) {
			transfers[BACKWARDS].adds |= uses[i].bytes & ~transfers[BACKWARDS].takes;
			given |= uses[i].bytes & ~written;
			continue;
		}
		written |= uses[i].bytes;
		transfers[FORWARDS].adds |= uses[i].bytes;
		if (uses[i].kind == EUSTALL_USE_WRITES)
			transfers[BACKWARDS].takes |= uses[i].bytes;
	}
	/* What is read before any write came with the thread. Unknown callers may have set
	 * anything. */
	solver->states[0].transfers[FORWARDS].enters = given;
	for (uint32_t i = 1; i < blocks->count; i++)
		if (!blocks->items[i].previous.count)
			solver->states[i].transfers[FORWARDS].enters = UINT64_MAX;
}

static void propagate(struct solver *solver, enum direction direction)
{
	const struct eustall_blocks *blocks = solver->blocks;
	struct state *states = solver->states;
	for (uint32_t i = 0; i < blocks->count; i++) {
		uint32_t top = direction == FORWARDS ? i : blocks->count - 1 - i;
		for (states[top].below = EUSTALL_NO_INDEX; top != EUSTALL_NO_INDEX;) {
			const struct transfer *own = &states[top].transfers[direction];
			uint64_t leaves = own->adds | (own->enters & ~own->takes);
			struct eustall_edges edges = direction == FORWARDS
							     ? blocks->items[top].next
							     : blocks->items[top].previous;
			states[top].is_pending = false;
			top = states[top].below;
			EUSTALL_FOR_EDGES(edge, edges, EUSTALL_LANE_GRAPH) {
				struct state *other = &states[edge->block];
				if (!(leaves & ~other->transfers[direction].enters))
					continue;
				other->transfers[direction].enters |= leaves;
				if (!other->is_pending) {
					other->is_pending = true;
					other->below = top;
					top = edge->block;
				}
			}
		}
	}
}

/* Settle the instructions up to, but without, `end`. */
static void settle(struct solver *solver, uint32_t end, bool is_live)
{
	if (end <= solver->counted)
		return;
	solver->changes[solver->counted] += is_live;
	solver->changes[end] -= is_live;
	solver->counted = end;
}

static void count_block(struct solver *solver, uint32_t block, const struct eustall_use *uses,
			size_t count)
{
	const struct transfer *transfers = solver->states[block].transfers;
	uint64_t needed = transfers[BACKWARDS].enters, written = transfers[FORWARDS].enters;
	for (size_t i = count; i-- > 0;) {
		solver->needed[i] = needed;
		if (uses[i].kind == EUSTALL_USE_READS)
			needed |= uses[i].bytes;
		else if (uses[i].kind == EUSTALL_USE_WRITES)
			needed &= ~uses[i].bytes;
	}
	for (size_t i = 0; i < count; i++) {
		settle(solver, uses[i].index, needed & written);
		/* An indirect read covers registers that hold nothing. */
		if (uses[i].kind != EUSTALL_USE_READS)
			written |= uses[i].bytes;
		if (uses[i].bytes & written)
			settle(solver, uses[i].index + 1, true);
		needed = solver->needed[i];
	}
	settle(solver, solver->blocks->items[block].end, needed & written);
}

static void count_register(struct solver *solver, const struct eustall_use *uses, size_t count)
{
	summarize(solver, uses, count);
	propagate(solver, FORWARDS);
	propagate(solver, BACKWARDS);
	solver->counted = 0;
	size_t end = 0;
	for (uint32_t block = 0; block < solver->blocks->count; block++) {
		size_t first = end;
		while (end < count && uses[end].index < solver->blocks->items[block].end)
			end++;
		count_block(solver, block, uses + first, end - first);
	}
}

struct eustall_error *eustall_count_live_registers(const struct eustall_parsed_code *code,
						   const struct eustall_blocks *blocks,
						   const struct eustall_uses *uses,
						   uint16_t *counts)
{
	if (!uses->items)
		return NULL;
	size_t most = 0;
	for (uint32_t number = 0; number < EUSTALL_ACCUMULATORS; number++)
		most = EUSTALL_MAX(most, uses->starts[number + 1] - uses->starts[number]);
	struct solver solver EUSTALL_CLEANUP(solver_deinit) = {
		blocks,
		calloc(blocks->count + 1, sizeof(*solver.states)),
		calloc(most + 1, sizeof(*solver.needed)),
		calloc(code->count + 1, sizeof(*solver.changes)),
	};
	if (!solver.states || !solver.needed || !solver.changes)
		return eustall_error_nomem();
	for (uint32_t number = 0; number < EUSTALL_ACCUMULATORS; number++) {
		size_t count = uses->starts[number + 1] - uses->starts[number];
		if (count)
			count_register(&solver, uses->items + uses->starts[number], count);
	}
	int32_t live = 0;
	for (uint32_t i = 0; i < code->count; i++) {
		live += solver.changes[i];
		counts[i] = (uint16_t)live;
	}
	return NULL;
}
