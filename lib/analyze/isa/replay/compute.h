/* Executes an instruction of arithmetic, and works out what each of its results depends on. */
#pragma once

#include "isa/replay/arithmetic.h"
#include "isa/replay/registers.h"

struct eustall_computed {
	struct eustall_calculation calculation;
	/** The lanes that it ran for, counted from its first. */
	uint32_t lanes;
	/** What any of their results depends on. */
	uint32_t depends;
	bool sets_flags;
	/** If a0 gives its target a place that is not known, what that depends on. Else 0. */
	uint32_t lost_target;
};

void eustall_compute(struct eustall_registers *registers,
		     const struct eustall_instruction *instruction, uint32_t index, uint32_t active,
		     struct eustall_computed *ret);
