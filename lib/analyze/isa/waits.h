/* Blame: which instructions an instruction can be waiting for. */
#pragma once

#include "isa/blocks.h"

/** Causes listed for the tokens, or for the distance, that one instruction waits for. */
#define EUSTALL_MAX_CAUSES 32

enum eustall_wait_kind {
	/** A scoreboard token; explains sbid stalls. */
	EUSTALL_WAIT_TOKEN,
	/** A register distance; explains dist_acc stalls. */
	EUSTALL_WAIT_DISTANCE,
};

struct eustall_wait {
	uint32_t waiter, cause;
	enum eustall_wait_kind kind;
	/** It waits only until the cause has read its sources. */
	bool for_sources;
};

/** In order of waiter, kind and cause. Free `items`. */
struct eustall_waits {
	struct eustall_wait *items;
	size_t count, capacity;
};

static inline bool eustall_waits_for_sources(const struct eustall_instruction *waiter,
					     const struct eustall_instruction *cause)
{
	return cause->takes & waiter->awaits_sources & ~(waiter->awaits_result | waiter->takes);
}

/** Time and memory are proportional to the number of instructions, whatever they are. */
struct eustall_error *eustall_find_waits(const struct eustall_parsed_code *code,
					 const struct eustall_blocks *blocks,
					 struct eustall_waits *waits);
