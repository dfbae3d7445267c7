/* A kernel's basic blocks, and the edges between them. */
#pragma once

#include "isa/code.h"

/** Three graphs share the blocks. Each edge has the set of those that it belongs to. */
enum eustall_graph {
	/** Where the thread can go. It runs through the code that only some of its lanes skip. */
	EUSTALL_THREAD_GRAPH = 1 << 0,
	/** The same, but it steps over calls, so that each function stands alone. */
	EUSTALL_FUNCTION_GRAPH = 1 << 1,
	/** Where one lane can go, and so the way that values take. */
	EUSTALL_LANE_GRAPH = 1 << 2,
};

struct eustall_edge {
	/** At the other end. */
	uint32_t block;
	uint32_t graphs;
};

struct eustall_edges {
	struct eustall_edge *items;
	uint32_t count;
};

struct eustall_basic_block {
	/** Its instructions are those from `first` up to, but without, `end`. */
	uint32_t first, end;
	struct eustall_edges next, previous;
};

/**
 * Blocks are in the order of their instructions. After them each called function has an empty
 * one, through which its returns lead to all places that call it. A call through a register is
 * stepped over, since its callee is not in the kernel.
 */
struct eustall_blocks {
	struct eustall_basic_block *items;
	uint32_t count;
	/** The block of each instruction. */
	uint32_t *of;
	struct eustall_edge *edges;
};

struct eustall_error *eustall_find_blocks(const struct eustall_parsed_code *code,
					  struct eustall_blocks *blocks);
void eustall_blocks_deinit(struct eustall_blocks *blocks);

/** Visit those of the edges that belong to a graph. */
#define EUSTALL_FOR_EDGES(edge, edges, graph)                   \
	for (const struct eustall_edge *(edge) = (edges).items; \
	     (edge) < (edges).items + (edges).count; (edge)++)  \
		if ((edge)->graphs & (graph))
