/* An instruction's text, taken apart far enough to execute its integer arithmetic. */
#pragma once

#include "isa/code.h"
#include "isa/message.h"

#define EUSTALL_MAX_LANES 32

/* All registers lie in one space. These are the numbers of the first of each kind. */
#define EUSTALL_ACCUMULATORS 512
#define EUSTALL_FLAGS 528
#define EUSTALL_ADDRESS_REGISTER 529
#define EUSTALL_SCALAR_REGISTER 530
#define EUSTALL_REGISTER_COUNT 531

enum eustall_operand_kind {
	EUSTALL_OPERAND_NONE,
	EUSTALL_OPERAND_REGISTER,
	EUSTALL_OPERAND_IMMEDIATE,
	/** Eight values of four bits. */
	EUSTALL_OPERAND_VECTOR,
	/** A register that another one chooses. */
	EUSTALL_OPERAND_INDIRECT,
	/** The state of the thread, which all its lanes share. */
	EUSTALL_OPERAND_STATE,
};

struct eustall_operand {
	enum eustall_operand_kind kind;
	/** In bytes, from the start of all registers. */
	uint32_t place;
	uint64_t immediate;
	uint8_t bytes;
	/** Lane n has element n * stride, but for every `width` lanes it goes on by `row_stride`.
	 */
	uint8_t row_stride, width, stride;
	bool is_signed, is_float, is_negated, is_inverted, is_absolute;
};

enum eustall_opcode {
	/** Not understood, so that nothing after it can be known. */
	EUSTALL_OP_STOP,
	EUSTALL_OP_NOTHING,
	/** Computes something that is not followed, such as a float. */
	EUSTALL_OP_UNKNOWN,
	EUSTALL_OP_MOVE,
	EUSTALL_OP_ADD,
	EUSTALL_OP_ADD_CARRY,
	EUSTALL_OP_MULTIPLY,
	EUSTALL_OP_MULTIPLY_HIGH,
	EUSTALL_OP_MULTIPLY_ADD,
	EUSTALL_OP_MULTIPLY_ADD_WIDE,
	EUSTALL_OP_SHIFT_LEFT,
	EUSTALL_OP_SHIFT_RIGHT,
	EUSTALL_OP_SHIFT_SIGNED,
	EUSTALL_OP_LOGIC,
	EUSTALL_OP_SELECT,
	EUSTALL_OP_COMPARE,
	EUSTALL_OP_MATRIX,
	EUSTALL_OP_MESSAGE,
	/** Moves the whole thread. */
	EUSTALL_OP_JUMP,
	/** Moves some lanes. */
	EUSTALL_OP_GOTO,
	EUSTALL_OP_CALL,
	EUSTALL_OP_RETURN,
	EUSTALL_OP_END,
};

/** The outcomes of a comparison for which a condition holds. */
enum eustall_condition {
	EUSTALL_IF_LESS = 1,
	EUSTALL_IF_EQUAL = 2,
	EUSTALL_IF_GREATER = 4,
};

struct eustall_predicate {
	bool is_present, is_inverted, for_any, for_all;
	uint32_t place;
};

struct eustall_decoded {
	enum eustall_opcode opcode;
	enum eustall_class class;
	uint8_t lanes, first_lane;
	/** It runs for lanes that are switched off, too. */
	bool ignores_mask;
	struct eustall_predicate predicate;
	/** 0 if it sets no flag. */
	uint8_t condition;
	uint32_t flag_place;
	/** Of a logic operation: bit n is the result where the bits of the sources spell n. */
	uint8_t truth_table;
	struct eustall_operand target, sources[3];
	/** The index of the instruction that a branch leads to. */
	uint32_t destination;
	struct eustall_message message;
};

struct eustall_decoded eustall_decode(const struct eustall_code_line *lines, uint32_t count,
				      size_t index);
