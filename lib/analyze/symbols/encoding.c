/*
 * Telling a stale dump from the right one without a disassembler, by the fields that are encoded
 * alike on all GPUs that can sample.
 */
#include "symbols/igc_dump.h"

#define OPCODE_MASK 0x7f
#define TOKEN_MASK 0x1f
#define DISTANCE_MASK 7
/* The first four bytes hold the opcode, the scoreboard marks and the controls. */
#define OPERANDS_START 4
#define CONDITION_BYTE 11
#define COMPACT_IMMEDIATE_BITS 12
/* What the compiler prints for an address that the driver fills in. */
#define RELOCATION_PLACEHOLDER 0x6e10ca2e

static bool opcode_agrees(enum eustall_opcode opcode, uint8_t code)
{
	static const enum eustall_opcode opcodes[OPCODE_MASK + 1] = {
		[0x01] = EUSTALL_OP_SYNC, [0x20] = EUSTALL_OP_JMPI, [0x2b] = EUSTALL_OP_CALLA,
		[0x2c] = EUSTALL_OP_CALL, [0x2d] = EUSTALL_OP_RET,  [0x2e] = EUSTALL_OP_GOTO,
		[0x2f] = EUSTALL_OP_JOIN, [0x38] = EUSTALL_OP_MATH, [0x40] = EUSTALL_OP_ADD,
		[0x41] = EUSTALL_OP_MUL,  [0x52] = EUSTALL_OP_ADD3, [0x53] = EUSTALL_OP_MACL,
		[0x59] = EUSTALL_OP_DPAS, [0x5b] = EUSTALL_OP_MAD,  [0x60] = EUSTALL_OP_NOP,
		[0x61] = EUSTALL_OP_MOV,  [0x62] = EUSTALL_OP_SEL,  [0x64] = EUSTALL_OP_NOT,
		[0x65] = EUSTALL_OP_AND,  [0x66] = EUSTALL_OP_OR,   [0x68] = EUSTALL_OP_SHR,
		[0x69] = EUSTALL_OP_SHL,  [0x6b] = EUSTALL_OP_BFN,  [0x6c] = EUSTALL_OP_ASR,
		[0x70] = EUSTALL_OP_CMP,
	};
	if (opcodes[code])
		return opcodes[code] == opcode;
	return opcode == EUSTALL_OP_UNDECODED || !memchr(opcodes, opcode, sizeof(opcodes));
}

static bool marks_agree(const struct eustall_instruction *instruction, struct eustall_chars marks,
			uint8_t scoreboard)
{
	uint32_t tokens = instruction->takes | instruction->names;
	if (tokens >> (scoreboard & TOKEN_MASK) & 1)
		return true;
	/* A sync has tokens in its operand too. */
	uint64_t listed =
		instruction->opcode == EUSTALL_OP_SYNC ? instruction->sources[0].immediate : 0;
	if (tokens & ~listed)
		return false;
	if (instruction->distance)
		return (scoreboard & DISTANCE_MASK) == instruction->distance;
	return !scoreboard || eustall_chars_find(marks, "NoAccSBSet");
}

/* Only an instruction that is not compacted has its condition in a field of its own. */
static bool condition_agrees(uint8_t condition, const uint8_t *bytes)
{
	static const uint8_t codes[EUSTALL_IF_EXCEPTIONAL + 1] = {
		[EUSTALL_IF_EQUAL] = 1,	  [EUSTALL_IF_LESS | EUSTALL_IF_GREATER] = 2,
		[EUSTALL_IF_GREATER] = 3, [EUSTALL_IF_GREATER | EUSTALL_IF_EQUAL] = 4,
		[EUSTALL_IF_LESS] = 5,	  [EUSTALL_IF_LESS | EUSTALL_IF_EQUAL] = 6,
	};
	return !codes[condition] || bytes[CONDITION_BYTE] >> 4 == codes[condition];
}

/* Where a register's number lies depends on the form, but it always has a byte to itself. */
static bool register_agrees(uint32_t place, const uint8_t *bytes, uint32_t size_bytes)
{
	int number = (int)(place / EUSTALL_REGISTER_BYTES);
	return number >= EUSTALL_ACCUMULATORS ||
	       memchr(bytes + OPERANDS_START, number, size_bytes - OPERANDS_START);
}

static bool immediate_agrees(const struct eustall_operand *operand, const uint8_t *bytes,
			     uint32_t size_bytes)
{
	uint64_t value = operand->immediate;
	bool is_float = operand->type == EUSTALL_TYPE_F;
	bool is_integer = !operand->is_float && (operand->bytes == 2 || operand->bytes == 4);
	if ((!is_float && !is_integer) || value == RELOCATION_PLACEHOLDER)
		return true;

	if (size_bytes == 8) {
		uint64_t kept = is_float ? value >> (32 - COMPACT_IMMEDIATE_BITS) : value;
		return eustall_load_le(bytes, 8) >> (64 - COMPACT_IMMEDIATE_BITS) ==
		       kept % (1 << COMPACT_IMMEDIATE_BITS);
	}
	uint8_t encoded[4];
	eustall_store_le(encoded, value, sizeof(encoded));
	return memmem(bytes + OPERANDS_START, size_bytes - OPERANDS_START, encoded, operand->bytes);
}

static bool operand_agrees(const struct eustall_operand *operand, const uint8_t *bytes,
			   uint32_t size_bytes, bool has_short_registers)
{
	if (operand->kind == EUSTALL_OPERAND_IMMEDIATE)
		return immediate_agrees(operand, bytes, size_bytes);
	return operand->kind != EUSTALL_OPERAND_REGISTER || !has_short_registers ||
	       register_agrees(operand->place, bytes, size_bytes);
}

static bool payloads_agree(const struct eustall_message *message, const uint8_t *bytes,
			   uint32_t size_bytes)
{
	const struct eustall_span spans[] = { message->result, message->address, message->data };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(spans); i++) {
		if (spans[i].bytes && !register_agrees(spans[i].place, bytes, size_bytes))
			return false;
	}
	return true;
}

bool eustall_encoding_agrees(const struct eustall_statement *statement, const uint8_t *bytes,
			     uint32_t size_bytes, bool has_short_registers)
{
	struct eustall_instruction instruction;
	eustall_statement_parse(statement, 0, &instruction);
	if (eustall_assembly_size_bytes(&instruction) != size_bytes ||
	    !opcode_agrees(instruction.opcode, bytes[0] & OPCODE_MASK) ||
	    !marks_agree(&instruction, statement->marks, bytes[1]))
		return false;
	/*
	 * A branch's operands are labels, a sync's have forms of their own, and a relocated field
	 * no longer holds what was printed.
	 */
	if (eustall_opcode_is_branch(instruction.opcode) || instruction.opcode == EUSTALL_OP_SYNC ||
	    eustall_chars_starts(statement->comment, "R_"))
		return true;
	if (eustall_opcode_is_message(instruction.opcode))
		return !has_short_registers ||
		       payloads_agree(&instruction.message, bytes, size_bytes);
	bool agrees = (size_bytes == 8 || condition_agrees(instruction.condition, bytes)) &&
		      operand_agrees(&instruction.target, bytes, size_bytes, has_short_registers);
	for (size_t i = 0; agrees && i < EUSTALL_ARRAY_SIZE(instruction.sources); i++)
		agrees = operand_agrees(&instruction.sources[i], bytes, size_bytes,
					has_short_registers);
	return agrees;
}
