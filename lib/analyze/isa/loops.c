/*
 * The strongly connected components are the outermost loops. Without the first block of each, what
 * is left of them falls into the loops of the next depth, and so on.
 */
#include "isa/loops.h"

#include <string.h>

struct node {
	/** The first block of the innermost loop so far, or EUSTALL_NO_INDEX. */
	uint32_t head;
	/** It may still be in a deeper loop. */
	bool is_open;
	/** Of the first block of a loop. Its parent is a block, until the loops are listed. */
	struct eustall_loop loop;
	/* Tarjan's search, whose two stacks are linked through the nodes. */
	uint32_t number, lowest, edge, caller, below;
	bool is_stacked, has_own_edge;
};

struct search {
	const struct eustall_blocks *blocks;
	struct node *nodes;
	uint32_t depth, numbered, top;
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
	bool is_loop = first != last || nodes[root].has_own_edge;
	if (is_loop)
		nodes[first].loop = (struct eustall_loop){ search->blocks->items[first].first,
							   search->blocks->items[last].end - 1,
							   search->depth, nodes[first].head };
	for (; search->top != bottom; search->top = nodes[search->top].below) {
		struct node *node = &nodes[search->top];
		node->is_stacked = false;
		node->is_open = search->top != first;
		node->head = is_loop ? first : node->head;
	}
	search->has_found |= is_loop;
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

static void find_heads(struct search *search)
{
	uint32_t count = search->blocks->count;
	for (uint32_t i = 0; i < count; i++)
		search->nodes[i] = (struct node){ EUSTALL_NO_INDEX, true };
	do {
		search->depth++;
		search->has_found = false;
		search->numbered = 0;
		for (uint32_t i = 0; i < count; i++)
			search->nodes[i].number = 0;
		for (uint32_t i = 0; i < count; i++)
			if (search->nodes[i].is_open && !search->nodes[i].number)
				search_from(search, i);
	} while (search->has_found && search->depth < EUSTALL_MAX_LOOP_DEPTH);
}

static struct eustall_error *list_loops(const struct search *search, struct eustall_loops *loops)
{
	const struct eustall_basic_block *blocks = search->blocks->items;
	for (uint32_t i = 0; i < search->blocks->count; i++) {
		uint32_t head = search->nodes[i].head;
		if (head == EUSTALL_NO_INDEX)
			continue;
		uint32_t number = loops->innermost[blocks[head].first];
		if (head == i) {
			struct eustall_loop loop = search->nodes[i].loop;
			if (loop.parent != EUSTALL_NO_INDEX)
				loop.parent = loops->innermost[blocks[loop.parent].first];
			number = (uint32_t)loops->all.count;
			EUSTALL_TRY(EUSTALL_APPEND(&loops->all, loop));
		}
		for (uint32_t index = blocks[i].first; index < blocks[i].end; index++)
			loops->innermost[index] = number;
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
	find_heads(&search);
	return list_loops(&search, loops);
}

void eustall_loops_deinit(struct eustall_loops *loops)
{
	free(loops->all.items);
	free(loops->innermost);
}
