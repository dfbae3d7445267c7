/* What each instruction of a kernel is for, given those around it. */
#pragma once

#include "isa/flow.h"
#include "isa/message.h"

struct eustall_role {
	enum eustall_class class;
	/** Instructions of one block run equally often. This is the index of its first. */
	uint32_t block;
	/** Of several loads that are in flight together, the first; else EUSTALL_NO_INDEX. */
	uint32_t flight;
	/** It does nothing but wait for others. */
	bool only_waits;
};

/** @param roles One for each instruction, all of which have text. */
void eustall_find_roles(const struct eustall_code_line *lines, const struct eustall_flow *flow,
			struct eustall_role *roles);
