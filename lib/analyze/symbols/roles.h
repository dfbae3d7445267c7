/* What each instruction of a kernel is for, given those around it. */
#pragma once

#include "symbols/flow.h"
#include "symbols/message.h"

struct eustall_role {
	enum eustall_class class;
	/** Instructions of one block run equally often. This is the index of its first. */
	uint32_t block;
	/** Of several loads that are in flight together, the first; else EUSTALL_NO_INDEX. */
	uint32_t flight;
};

/** @param roles One for each instruction, all of which have text. */
void eustall_find_roles(const struct eustall_listing *listing, const struct eustall_flow *flow,
			struct eustall_role *roles);
