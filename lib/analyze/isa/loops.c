/*
 * The strongly connected components are the outermost loops. Without the first block of each, what
 * is left of them falls into the loops of the next depth, and so on.
 */
#include "isa/loops.h"

#include <string.h>

struct node {
	/** It may still be in a deeper loop. */
	bool is_open;
	/** If a loop begins here, the instruction after its last; else 0. */
	uint32_t loop_end;
	/* Tarjan's search, whose two stacks are linked through the nodes. */
	uint32_t number, lowest, edge, caller, below;
	bool is_stacked, has_own_edge;
};

struct search {
	const struct eustall_blocks *blocks;
	struct node *nodes;
	uint32_t numbered, top;
	bool has_found;
};

static uint32_t enter(struct search *search, uint32_t block, uint32_t caller)
{
	struct node *node = &search->nodes[block];
	node->number = node->lowest = ++search->numbered;
	node->edge = 0;
	node->caller = caller;
	node->below = search->top;
	node->is_stacked = true;
	return search->top = block;
}

static void close_component(struct search *search, uint32_t root)
{
	struct node *nodes = search->nodes;
	uint32_t bottom = nodes[root].below, first = root, last = root;
	for (uint32_t i = search->top; i != bottom; i = nodes[i].below) {
		first = EUSTALL_MIN(first, i);
		last = EUSTALL_MAX(last, i);
	}
	if (first != last || nodes[root].has_own_edge) {
		nodes[first].loop_end = search->blocks->items[last].end;
		search->has_found = true;
	}
	for (; search->top != bottom; search->top = nodes[search->top].below) {
		struct node *node = &nodes[search->top];
		node->is_stacked = false;
		node->is_open = search->top != first;
	}
}

static void search_from(struct search *search, uint32_t start)
{
	for (uint32_t block = enter(search, start, EUSTALL_NO_INDEX); block != EUSTALL_NO_INDEX;) {
		struct node *node = &search->nodes[block];
		const struct eustall_edges *next = &search->blocks->items[block].next;
		if (node->edge == next->count) {
			if (node->lowest == node->number)
				close_component(search, block);
			else
				search->nodes[node->caller].lowest = EUSTALL_MIN(
					search->nodes[node->caller].lowest, node->lowest);
			block = node->caller;
			continue;
		}
		struct eustall_edge edge = next->items[node->edge++];
		const struct node *other = &search->nodes[edge.block];
		if (!(edge.graphs & EUSTALL_FUNCTION_GRAPH) || !other->is_open)
			continue;
		node->has_own_edge |= other == node;
		if (!other->number)
			block = enter(search, edge.block, block);
		else if (other->is_stacked)
			node->lowest = EUSTALL_MIN(node->lowest, other->number);
	}
}

static void find_ends(struct search *search)
{
	uint32_t count = search->blocks->count;
	for (uint32_t i = 0; i < count; i++)
		search->nodes[i].is_open = true;
	for (int depth = 0; depth < EUSTALL_MAX_LOOP_DEPTH && (!depth || search->has_found);
	     depth++) {
		search->has_found = false;
		search->numbered = 0;
		for (uint32_t i = 0; i < count; i++)
			search->nodes[i].number = 0;
		for (uint32_t i = 0; i < count; i++)
			if (search->nodes[i].is_open && !search->nodes[i].number)
				search_from(search, i);
	}
}

/* `*open` is the innermost loop so far. A loop that would end beyond it is made a part of it. */
static struct eustall_error *add_loop(struct eustall_loops *loops, uint32_t first, uint32_t last,
				      uint32_t *open)
{
	struct eustall_loop *all = loops->all.items;
	struct eustall_loop loop = { first, last,
				     *open == EUSTALL_NO_INDEX ? 1 : all[*open].depth + 1, *open };
	bool is_new = loop.depth <= EUSTALL_MAX_LOOP_DEPTH;
	for (uint32_t outer = *open; outer != EUSTALL_NO_INDEX && all[outer].last < last;
	     outer = all[outer].parent) {
		all[outer].last = last;
		is_new = false;
	}
	if (!is_new)
		return NULL;
	*open = (uint32_t)loops->all.count;
	return EUSTALL_APPEND(&loops->all, loop);
}

static struct eustall_error *nest(const struct search *search, struct eustall_loops *loops)
{
	for (uint32_t i = 0, open = EUSTALL_NO_INDEX; i < search->blocks->count; i++) {
		const struct eustall_basic_block *block = &search->blocks->items[i];
		while (open != EUSTALL_NO_INDEX && loops->all.items[open].last < block->first)
			open = loops->all.items[open].parent;
		if (search->nodes[i].loop_end)
			EUSTALL_TRY(add_loop(loops, block->first, search->nodes[i].loop_end - 1,
					     &open));
		for (uint32_t index = block->first; index < block->end; index++)
			loops->innermost[index] = open;
	}
	return NULL;
}

struct eustall_error *eustall_find_loops(const struct eustall_parsed_code *code,
					 const struct eustall_blocks *blocks,
					 struct eustall_loops *loops)
{
	loops->innermost = reallocarray(NULL, code->count + 1, sizeof(*loops->innermost));
	if (!loops->innermost)
		return eustall_error_nomem();
	memset(loops->innermost, 0xff, code->count * sizeof(*loops->innermost));
	if (!blocks)
		return NULL;
	struct node *nodes EUSTALL_AUTO(free) = calloc(blocks->count + 1, sizeof(*nodes));
	if (!nodes)
		return eustall_error_nomem();
	struct search search = { blocks, nodes, .top = EUSTALL_NO_INDEX };
	find_ends(&search);
	return nest(&search, loops);
}

void eustall_loops_deinit(struct eustall_loops *loops)
{
	free(loops->all.items);
	free(loops->innermost);
}
