/* Marks that spread along the flow of values. Each pass gives the bits its own meanings. */
#pragma once

#include "isa/flow.h"

struct eustall_marks {
	const struct eustall_flow *flow;
	/** For each node. */
	uint32_t *of;
	uint32_t *pending;
};

/** No node has a mark yet. Deinitialise the result also after an error. */
struct eustall_error *eustall_marks_init(struct eustall_marks *marks,
					 const struct eustall_flow *flow);
void eustall_marks_deinit(struct eustall_marks *marks);

/** Where a member is a set of marks, a node needs any one of them. */
struct eustall_spread {
	/** What the nodes get that it reaches. Those from which it starts are not among them. */
	uint32_t mark;
	enum eustall_direction direction;
	uint32_t from;
	/** The instructions that it may enter, and those that it then does not leave. */
	uint32_t into, until;
	/** The links that it follows. */
	enum eustall_input inputs;
	bool stays_in_turn;
};

/** It passes all merges. The time is in proportion to the links. */
void eustall_spread(const struct eustall_marks *marks, struct eustall_spread spread);
