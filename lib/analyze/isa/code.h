/* A kernel's instructions. Everything in this folder names an instruction by its index in them. */
#pragma once

#include "base/array.h"
#include "gpu/shader_start.h"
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
	struct eustall_shader_start start;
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

/** Where a thread finds the start of its payload. */
static inline uint32_t eustall_inline_place(const struct eustall_parsed_code *code)
{
	return (1U + code->start.id_registers) * EUSTALL_REGISTER_BYTES;
}

/** Whether all lanes take the same value from it. */
static inline bool eustall_is_scalar_source(const struct eustall_operand *source)
{
	return source->kind != EUSTALL_OPERAND_VECTOR && !source->has_row_addresses &&
	       ((source->kind != EUSTALL_OPERAND_REGISTER &&
		 source->kind != EUSTALL_OPERAND_INDIRECT) ||
		(!source->row_stride && !source->stride));
}

/** Mesa computes a value that all lanes share in a whole register, of which it uses one element. */
static inline bool eustall_is_wide_scalar(const struct eustall_parsed_code *code,
					  const struct eustall_instruction *instruction)
{
	const struct eustall_operand *sources = instruction->sources;
	return code->start.stage && instruction->ignores_mask &&
	       eustall_is_scalar_source(&sources[0]) && eustall_is_scalar_source(&sources[1]) &&
	       eustall_is_scalar_source(&sources[2]);
}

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

/** A bit for each byte of a register that lies in a range of places. */
static inline uint64_t eustall_bytes_in(uint32_t number, uint32_t place, uint32_t bytes)
{
	uint32_t start = number * EUSTALL_REGISTER_BYTES;
	uint32_t low = EUSTALL_MAX(place, start);
	uint32_t end = EUSTALL_MIN(place + bytes, start + EUSTALL_REGISTER_BYTES);
	return low < end ? UINT64_MAX >> (EUSTALL_REGISTER_BYTES - (end - low)) << (low - start)
			 : 0;
}

/**
 * The part of a span that an instruction reads. A message is sent in whole registers, but nothing
 * need have written the bytes that it ignores.
 */
struct eustall_span eustall_without_padding(const struct eustall_instruction *instruction,
					    struct eustall_span span);

/**
 * How many registers of a payload hold addresses. Data follows them. On Xe3 Mesa lists the
 * registers in s0, or divides them between the message's two spans wherever that saves a copy.
 */
static inline uint32_t eustall_address_registers(const struct eustall_instruction *instruction)
{
	const struct eustall_message *message = &instruction->message;
	uint32_t bytes = message->layout == EUSTALL_LAYOUT_LANES
				 ? instruction->lanes * message->address_bytes
				 : 1;
	return (bytes + EUSTALL_REGISTER_BYTES - 1) / EUSTALL_REGISTER_BYTES;
}

/** The start of a message's second span, if that has the addresses of its later lanes. */
static inline struct eustall_span
eustall_later_addresses(const struct eustall_instruction *instruction)
{
	const struct eustall_message *message = &instruction->message;
	uint32_t bytes = eustall_address_registers(instruction) * EUSTALL_REGISTER_BYTES;
	return (struct eustall_span){
		message->data.place,
		EUSTALL_MIN(bytes - EUSTALL_MIN(bytes, message->address.bytes), message->data.bytes)
	};
}

/** What a spill or a reload moves. */
static inline uint32_t eustall_spilled_bytes(const struct eustall_instruction *instruction)
{
	return eustall_message_bytes(&instruction->message) *
	       (instruction->message.layout == EUSTALL_LAYOUT_LANES ? instruction->lanes : 1);
}

/** Whether the addresses of its lanes are known, and the program decides their pattern. */
static inline bool eustall_is_access(const struct eustall_instruction *instruction)
{
	return eustall_class_has_access(instruction->class) &&
	       instruction->message.layout != EUSTALL_LAYOUT_UNKNOWN &&
	       instruction->message.address.bytes;
}

/** The register that says which buffer an access is to, if one does. */
static inline struct eustall_span
eustall_chosen_surface(const struct eustall_instruction *instruction)
{
	return eustall_is_access(instruction) &&
			       instruction->message.surface != EUSTALL_SURFACE_FLAT
		       ? instruction->message.descriptors[1]
		       : (struct eustall_span){ 0 };
}

/** Whether it gives each lane the bits of its source as they are. */
static inline bool eustall_is_copy(const struct eustall_instruction *instruction)
{
	const struct eustall_operand *source = instruction->sources, *target = &instruction->target;
	return instruction->opcode == EUSTALL_OP_MOV && !instruction->saturates &&
	       source->bytes == target->bytes && !source->is_negated && !source->is_absolute &&
	       !source->is_inverted &&
	       (source->type == target->type || !(source->is_float || target->is_float));
}

/** Bytes from one lane's element of a target to the next. */
static inline uint32_t eustall_target_step(const struct eustall_operand *target)
{
	return EUSTALL_MAX(eustall_element_offset(target, 1), target->bytes);
}

/** The part of a message's result that it writes. A short block leaves the rest of its register. */
static inline struct eustall_span eustall_loaded_span(const struct eustall_message *message)
{
	struct eustall_span span = message->result;
	if (message->layout == EUSTALL_LAYOUT_BLOCK)
		span.bytes = EUSTALL_MIN(eustall_message_bytes(message), span.bytes);
	return span;
}

/**
 * Whether it starts a division or a root, and sets a flag that skips the remaining steps. A replay
 * always skips them, so that the operation counts once, whatever the data.
 */
static inline bool eustall_starts_macro(const struct eustall_instruction *instruction)
{
	return instruction->function == EUSTALL_MATH_INVM ||
	       instruction->function == EUSTALL_MATH_RSQTM;
}
