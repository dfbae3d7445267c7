/* What each instruction of a kernel is for, given those around it. */
#pragma once

#include "isa/blocks.h"

struct eustall_role {
	enum eustall_class class;
	/** It does nothing but wait for others. */
	bool only_waits;
	/** Instructions of one block run equally often. This is the index of its first. */
	uint32_t block;
	/** Of several loads that are in flight together, the first; else EUSTALL_NO_INDEX. */
	uint32_t flight;
};

/** @param roles One for each instruction. None has a flight yet. */
void eustall_find_roles(const struct eustall_parsed_code *code, const struct eustall_blocks *blocks,
			struct eustall_role *roles);
/** Only for code that is whole. */
void eustall_find_flights(const struct eustall_parsed_code *code, struct eustall_role *roles);
