/*
 * The copies that all ways into a block end with. Mesa copies a loop's counter anew before each
 * continue, and the branch that leads there has no say in its value.
 */
#pragma once

#include "isa/blocks.h"

/** Instructions on one of those ways. */
struct eustall_common_copies {
	uint32_t first;
	/** A bit for each of them, counted from `first`. */
	uint64_t bits;
};

struct eustall_common_copies eustall_find_common_copies(const struct eustall_parsed_code *code,
							const struct eustall_blocks *blocks,
							uint32_t block);
