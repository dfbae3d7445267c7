/* The general registers that instructions use without naming them. */
#pragma once

#include "isa/blocks.h"

/** An instruction may read, or write, any of these bytes. */
struct eustall_indirection {
	struct eustall_span span;
	bool writes;
};

/**
 * They come from operands that a0 addresses, from payloads that s0 lists, and from calls through a
 * register. Those of instruction n are items[starts[n]] up to items[starts[n + 1]].
 */
struct eustall_indirections {
	EUSTALL_ARRAY(struct eustall_indirection) all;
	uint32_t *starts;
};

struct eustall_error *eustall_find_indirections(const struct eustall_parsed_code *code,
						const struct eustall_blocks *blocks,
						struct eustall_indirections *indirections);
void eustall_indirections_deinit(struct eustall_indirections *indirections);
