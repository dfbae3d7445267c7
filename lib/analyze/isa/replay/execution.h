/* One execution of an instruction of arithmetic, on its way from the registers and back to them. */
#pragma once

#include "isa/replay/arithmetic.h"
#include "isa/replay/registers.h"

/* Lanes are counted from the instruction's first. */
struct eustall_execution {
	struct eustall_registers *registers;
	const struct eustall_instruction *instruction;
	struct eustall_calculation *calculation;
	/** The lanes that are switched on, and those of them that are written. */
	uint32_t enabled, written;
	uint32_t active;
	struct eustall_value predicate;
	struct eustall_origin sources[EUSTALL_SOURCES][EUSTALL_MAX_LANES];
	struct eustall_origin results[EUSTALL_MAX_LANES];
};

static inline bool eustall_has_floats(const struct eustall_instruction *instruction)
{
	const struct eustall_operand *sources = instruction->sources;
	/* The target of a comparison has only ones or zeros. */
	return sources[0].is_float || sources[1].is_float ||
	       (instruction->target.is_float && !eustall_is_comparison(instruction->opcode));
}

static inline bool eustall_selects_by_flag(const struct eustall_instruction *instruction)
{
	return instruction->opcode == EUSTALL_OP_SEL && !instruction->condition;
}

/** For a factor of 16 bits, oneDNN has mach add 0 to the product that mul has left. */
static inline bool eustall_keeps_product(const struct eustall_instruction *instruction)
{
	const struct eustall_operand *factor = &instruction->sources[1];
	return instruction->opcode == EUSTALL_OP_MACH &&
	       factor->kind == EUSTALL_OPERAND_IMMEDIATE && !factor->immediate;
}

/* In operands.c. Some lane is written. */

void eustall_read_sources(struct eustall_execution *execution);
/** If a0 gives the target a place that is not known, returns what that depends on. Else 0. */
uint32_t eustall_write_results(struct eustall_execution *execution);

/* In origins.c. */

/** Works out what each result depends on, and returns what any does. */
uint32_t eustall_trace_origins(struct eustall_execution *execution, uint32_t index,
			       bool is_followed);
