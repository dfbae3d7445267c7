/* The arithmetic of the GPU, for all lanes of an instruction at once. */
#pragma once

#include "isa/code.h"

#define EUSTALL_SOURCES 3

/** Lanes are counted from the instruction's first. Integers are extended to 64 bits. */
struct eustall_calculation {
	const struct eustall_instruction *instruction;
	uint64_t sources[EUSTALL_SOURCES][EUSTALL_MAX_LANES];
	/** Only for mac. */
	uint64_t accumulated[EUSTALL_MAX_LANES];

	uint64_t results[EUSTALL_MAX_LANES];
	/** What goes to the accumulator, or to the upper half of a wide result. */
	uint64_t more[EUSTALL_MAX_LANES];
	/** Only with a condition: by how much the left side exceeds the right. */
	int64_t differences[EUSTALL_MAX_LANES];
	/** A bit for each lane for which the condition holds. */
	uint32_t holds;
};

/** The mode of rounding in the thread's cr0.0. It is 0 for the nearest. */
static inline uint32_t eustall_rounding(uint32_t control)
{
	return control >> 4 & 3;
}

/* These return false for what they do not follow. A sel with a predicate is not theirs. */

bool eustall_calculate_integers(struct eustall_calculation *calculation);
/** @param control The thread's cr0.0. */
bool eustall_calculate_floats(struct eustall_calculation *calculation, uint32_t control);

static inline uint64_t eustall_extend(uint64_t bits, const struct eustall_operand *operand)
{
	uint32_t unused = 64 - 8 * operand->bytes;
	return operand->is_signed ? (uint64_t)((int64_t)(bits << unused) >> unused)
				  : bits << unused >> unused;
}

static inline bool eustall_is_comparison(enum eustall_opcode opcode)
{
	return opcode == EUSTALL_OP_CMP || opcode == EUSTALL_OP_CMPN;
}

static inline bool eustall_asks_equal(const struct eustall_instruction *instruction)
{
	return instruction->condition == EUSTALL_IF_EQUAL ||
	       instruction->condition == (EUSTALL_IF_LESS | EUSTALL_IF_GREATER);
}
