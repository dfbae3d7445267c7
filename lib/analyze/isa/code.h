/* A kernel's instructions. Everything in this folder names an instruction by its index in them. */
#pragma once

#include "base/array.h"
#include "isa/instruction.h"

#define EUSTALL_NO_INDEX UINT32_MAX
/** The part of a 2D message's address register that describes its block. */
#define EUSTALL_DESCRIPTION_BYTES 32

struct eustall_code_line {
	uint32_t offset;
	/** May be NULL. */
	const char *text;
};

struct eustall_parsed_code {
	struct eustall_instruction *instructions;
	uint32_t *offsets;
	uint32_t count;
};

/* Each result in this folder starts as zeros, and is deinitialised even after an error. */

struct eustall_error *eustall_parse_code(const struct eustall_code_line *lines, uint32_t count,
					 struct eustall_parsed_code *code);
void eustall_parsed_code_deinit(struct eustall_parsed_code *code);

/** The index of one of a branch's targets, or EUSTALL_NO_INDEX if no instruction is there. */
uint32_t eustall_branch_target(const struct eustall_parsed_code *code, uint32_t branch,
			       uint32_t number);

/**
 * Where the lanes that take a branch go on, or EUSTALL_NO_INDEX. It is not always where the
 * thread goes: that stops at each place where other lanes wait.
 */
uint32_t eustall_branch_destination(const struct eustall_parsed_code *code, uint32_t branch);

/** NULL for other instructions. */
static inline const struct eustall_message *
eustall_message_of(const struct eustall_instruction *instruction)
{
	return eustall_opcode_is_message(instruction->opcode) ? &instruction->message : NULL;
}

static inline bool eustall_opcode_is_call(enum eustall_opcode opcode)
{
	return opcode == EUSTALL_OP_CALL || opcode == EUSTALL_OP_CALLA;
}

/** Bytes from an operand's place to the element of a lane. */
static inline uint32_t eustall_element_offset(const struct eustall_operand *operand, uint32_t lane)
{
	return (lane / operand->width * operand->row_stride +
		lane % operand->width * operand->stride) *
	       operand->bytes;
}
