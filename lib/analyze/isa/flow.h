/*
 * Which instruction's result each one reads, through registers and spills. The nodes of this graph
 * are the instructions, and after them the merges, in which values arrive from earlier blocks.
 */
#pragma once

#include "isa/uses.h"

/** What a value is to the node that reads it. */
enum __attribute__((packed)) eustall_input {
	/** Also what is merged, spilled or reloaded, or left in place by a predicate. */
	EUSTALL_INPUT_OPERAND = 1 << 0,
	/** One of the two that a mad or a mac multiplies. */
	EUSTALL_INPUT_FACTOR = 1 << 1,
	/** The predicate of arithmetic. */
	EUSTALL_INPUT_CHOICE = 1 << 2,
	EUSTALL_ARITHMETIC_INPUTS =
		EUSTALL_INPUT_OPERAND | EUSTALL_INPUT_FACTOR | EUSTALL_INPUT_CHOICE,
	/** The predicate of a message, or whatever a branch reads. */
	EUSTALL_INPUT_GUARD = 1 << 3,
	EUSTALL_INPUT_ADDRESS = 1 << 4,
	EUSTALL_INPUT_STORED = 1 << 5,
	/* Of a matrix multiply. */
	EUSTALL_INPUT_LEFT = 1 << 6,
	EUSTALL_INPUT_RIGHT = 1 << 7,
	EUSTALL_INPUT_SUM = 1 << 8,
	EUSTALL_ALL_INPUTS = (1 << 9) - 1,
};

struct eustall_link {
	/** At the other end. */
	uint32_t node;
	enum eustall_input input;
	/** It follows a branch backwards, so the value is from an earlier turn. */
	bool is_carried;
};

enum eustall_direction {
	/** Towards those that read a result. */
	EUSTALL_DOWNSTREAM,
	EUSTALL_UPSTREAM,
	EUSTALL_DIRECTION_COUNT,
};

struct eustall_flow {
	/** There is no node if the graph is too large, as for no compiler's code. */
	uint32_t instruction_count, node_count;
	/** Those of node n are links[starts[n]] up to links[starts[n + 1]]. */
	struct eustall_link *links[EUSTALL_DIRECTION_COUNT];
	uint32_t *starts[EUSTALL_DIRECTION_COUNT];
};

struct eustall_error *eustall_find_flow(const struct eustall_parsed_code *code,
					const struct eustall_blocks *blocks,
					const struct eustall_uses *uses, struct eustall_flow *flow);
void eustall_flow_deinit(struct eustall_flow *flow);

#define EUSTALL_FOR_LINKS(link, flow, from, direction)                           \
	for (const struct eustall_link *(link) =                                 \
		     (flow)->links[direction] + (flow)->starts[direction][from]; \
	     (link) < (flow)->links[direction] + (flow)->starts[direction][(from) + 1]; (link)++)
