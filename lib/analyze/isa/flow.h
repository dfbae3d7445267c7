/* A kernel as a graph: what each instruction waits for, what it starts, and what can run next. */
#pragma once

#include "isa/code.h"

/** The in-order pipes that register distances count in. */
enum eustall_pipe {
	EUSTALL_PIPE_INTEGER = 1 << 0,
	EUSTALL_PIPE_FLOAT = 1 << 1,
	EUSTALL_PIPE_LONG = 1 << 2,
	EUSTALL_PIPE_MATH = 1 << 3,
	EUSTALL_PIPE_SCALAR = 1 << 4,
	EUSTALL_ALL_PIPES = (1 << 5) - 1,
	/** Stands for everything that takes a token. No distance counts in it. */
	EUSTALL_OUT_OF_ORDER = 1 << 5,
};

#define EUSTALL_TOKEN_COUNT 32
#define EUSTALL_MAX_DISTANCE 7

enum eustall_transfer {
	EUSTALL_TRANSFER_BRANCH,
	EUSTALL_TRANSFER_CALL,
	EUSTALL_TRANSFER_RETURN,
};

struct eustall_operation {
	/* Sets of tokens, one bit each. */
	uint32_t takes;
	uint32_t awaits_sources;
	uint32_t awaits_result;
	/** The awaited tokens that it names, as opposed to waiting for all. */
	uint32_t names;
	/** The pipes that it runs in. */
	uint8_t pipes;
	/** It waits for the instruction this far back in each of `awaited_pipes`. */
	uint8_t distance;
	uint8_t awaited_pipes;
	bool falls_through;
	enum eustall_transfer transfer;
	uint32_t target_count;
	/** Offsets. */
	uint32_t targets[2];
};

/** Text that is NULL or not understood gives an operation that only falls through. */
struct eustall_operation eustall_operation_parse(const char *text, bool is_xe3p);

/** The neighbours of node n are nodes[starts[n]] up to nodes[starts[n + 1]]. */
struct eustall_neighbours {
	uint32_t *starts;
	uint32_t *nodes;
};

/**
 * The first nodes are the listing's instructions. After them each called function has one that
 * does nothing, through which its returns lead to all places that called it.
 */
struct eustall_flow {
	struct eustall_operation *operations;
	uint32_t instruction_count;
	uint32_t node_count;
	struct eustall_neighbours next;
	struct eustall_neighbours previous;
};

/** Zero-initialise `flow`, and deinitialise it even after an error. */
struct eustall_error *eustall_flow_build(const struct eustall_code_line *lines, uint32_t count,
					 struct eustall_flow *flow);
void eustall_flow_deinit(struct eustall_flow *flow);
