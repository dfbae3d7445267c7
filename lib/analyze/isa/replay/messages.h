/* Executes a message: finds the addresses of its lanes, and gives its result. */
#pragma once

#include "isa/replay/launch.h"

/** One execution of a message. Its lanes are those of the thread. */
struct eustall_request {
	uint32_t lanes;
	/** What it depends on which lanes those are. */
	uint32_t predicate_depends;
	/** What any address depends on. */
	uint32_t depends;
	/** The share of a 2D block that lies within its surface, or else 1, and what that depends
	 * on. */
	double share;
	uint32_t share_depends;
	uint64_t addresses[EUSTALL_MAX_LANES];
	uint32_t histories[EUSTALL_MAX_LANES];
};

static inline struct eustall_value eustall_first_address(const struct eustall_request *request)
{
	return (struct eustall_value){ request->addresses[__builtin_ctz(request->lanes)],
				       request->depends };
}

void eustall_send(struct eustall_dispatch *dispatch, struct eustall_registers *registers,
		  const struct eustall_instruction *instruction, uint32_t active,
		  struct eustall_request *ret);

/** The most that one message loads. */
#define EUSTALL_LONGEST_RESULT_BYTES (32 * EUSTALL_REGISTER_BYTES)
