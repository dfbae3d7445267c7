#include "isa/loops.h"

/* Checking a branch takes a step for each instruction that it spans. */
#define STEPS_PER_INSTRUCTION 64
#define MAX_DEPTH 64

struct search {
	const struct eustall_flow *flow;
	/** For each instruction, the last check that reached it. */
	uint32_t *reached;
	uint32_t check;
	int64_t steps_left;
};

/* A branch back to code that only leads elsewhere, such as a shared exit, makes no loop. */
static bool leads_to(struct search *search, uint32_t first, uint32_t last)
{
	const struct eustall_flow *flow = search->flow;
	search->steps_left -= last - first;
	if (search->steps_left < 0)
		return true;
	search->reached[first] = ++search->check;
	for (uint32_t node = first; node < last; node++) {
		if (search->reached[node] != search->check)
			continue;
		if (flow->operations[node].transfer == EUSTALL_TRANSFER_CALL)
			search->reached[node + 1] = search->check;
		for (uint32_t edge = flow->next.starts[node]; edge < flow->next.starts[node + 1];
		     edge++)
			search->reached[flow->next.nodes[edge]] = search->check;
	}
	return search->reached[last] == search->check;
}

/* The last instruction that branches back to `first` and closes a loop, or EUSTALL_NO_INDEX. */
static uint32_t find_end(struct search *search, uint32_t first)
{
	const struct eustall_flow *flow = search->flow;
	uint32_t last = EUSTALL_NO_INDEX;
	for (uint32_t edge = flow->previous.starts[first]; edge < flow->previous.starts[first + 1];
	     edge++) {
		uint32_t from = flow->previous.nodes[edge];
		if (from >= first && from < flow->instruction_count &&
		    (last == EUSTALL_NO_INDEX || from > last) &&
		    flow->operations[from].transfer == EUSTALL_TRANSFER_BRANCH &&
		    leads_to(search, first, from))
			last = from;
	}
	return last;
}

struct eustall_error *eustall_find_loops(const struct eustall_flow *flow,
					 struct eustall_loops *loops)
{
	uint32_t *reached EUSTALL_AUTO(free) = calloc(flow->node_count + 1, sizeof(*reached));
	if (!reached)
		return eustall_error_nomem();
	struct search search = { flow, reached, 0,
				 STEPS_PER_INSTRUCTION * (int64_t)flow->instruction_count };
	uint32_t open = EUSTALL_NO_INDEX;
	for (uint32_t node = 0; node < flow->instruction_count; node++) {
		struct eustall_loop *all = loops->all.items;
		while (open != EUSTALL_NO_INDEX && all[open].last < node)
			open = all[open].parent;
		struct eustall_loop loop = { node, find_end(&search, node),
					     open == EUSTALL_NO_INDEX ? 1 : all[open].depth + 1,
					     open };
		bool is_new = loop.last != EUSTALL_NO_INDEX && loop.depth <= MAX_DEPTH;
		/* A branch into a loop from beyond its end belongs to that loop. */
		for (uint32_t outer = open;
		     loop.last != EUSTALL_NO_INDEX && outer != EUSTALL_NO_INDEX &&
		     all[outer].last < loop.last;
		     outer = all[outer].parent) {
			all[outer].last = loop.last;
			is_new = false;
		}
		if (is_new) {
			open = (uint32_t)loops->all.count;
			EUSTALL_TRY(EUSTALL_APPEND(&loops->all, loop));
		}
		loops->innermost[node] = open;
	}
	return NULL;
}

void eustall_loops_deinit(struct eustall_loops *loops)
{
	free(loops->all.items);
	free(loops->innermost);
}
