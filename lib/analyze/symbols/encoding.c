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

static bool opcode_agrees(struct eustall_chars mnemonic, uint8_t opcode)
{
	static const char *const names[OPCODE_MASK + 1] = {
		[0x01] = "sync", [0x20] = "jmpi", [0x2b] = "calla", [0x2c] = "call", [0x2d] = "ret",
		[0x2e] = "goto", [0x2f] = "join", [0x38] = "math",  [0x40] = "add",  [0x41] = "mul",
		[0x52] = "add3", [0x53] = "macl", [0x59] = "dpas",  [0x5b] = "mad",  [0x60] = "nop",
		[0x61] = "mov",	 [0x62] = "sel",  [0x64] = "not",   [0x65] = "and",  [0x66] = "or",
		[0x68] = "shr",	 [0x69] = "shl",  [0x6b] = "bfn",   [0x6c] = "asr",  [0x70] = "cmp",
	};
	if (names[opcode])
		return eustall_chars_is(mnemonic, names[opcode]);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(names); i++) {
		if (names[i] && eustall_chars_is(mnemonic, names[i]))
			return false;
	}
	return true;
}

static bool marks_agree(struct eustall_chars marks, uint8_t scoreboard)
{
	uint64_t number;
	if (eustall_chars_skip_past(&marks, "$") && eustall_chars_number(&marks, 10, &number))
		return (scoreboard & TOKEN_MASK) == number;
	if (eustall_chars_skip_past(&marks, "@") && eustall_chars_number(&marks, 10, &number))
		return (scoreboard & DISTANCE_MASK) == number;
	return !scoreboard || eustall_chars_find(marks, "NoAccSBSet");
}

/* Only an instruction that is not compacted has its condition in a field of its own. */
static bool condition_agrees(struct eustall_chars operands, const uint8_t *bytes)
{
	static const char *const names[] = { [1] = "(eq)", "(ne)", "(gt)", "(ge)", "(lt)", "(le)" };
	for (size_t code = 1; code < EUSTALL_ARRAY_SIZE(names); code++) {
		if (eustall_chars_starts(operands, names[code]))
			return bytes[CONDITION_BYTE] >> 4 == code;
	}
	return true;
}

/* Where a register's number lies depends on the form, but it always has a byte to itself. */
static bool registers_agree(struct eustall_chars operands, const uint8_t *bytes,
			    uint32_t size_bytes)
{
	while (operands.start < operands.end) {
		struct eustall_chars name = eustall_chars_name(&operands);
		operands.start += name.start == name.end;
		uint64_t number;
		if (eustall_chars_skip(&name, "r") && eustall_chars_number(&name, 10, &number) &&
		    !memchr(bytes + OPERANDS_START, (int)number, size_bytes - OPERANDS_START))
			return false;
	}
	return true;
}

static bool immediate_agrees(struct eustall_chars word, const uint8_t *bytes, uint32_t size_bytes)
{
	bool is_negative = eustall_chars_skip(&word, "-");
	bool is_hexadecimal = eustall_chars_skip(&word, "0x");
	uint64_t value;
	if (!eustall_chars_number(&word, is_hexadecimal ? 16 : 10, &value) ||
	    value == RELOCATION_PLACEHOLDER)
		return true;
	value = is_negative ? -value : value;
	bool is_float = is_hexadecimal && eustall_chars_is(word, ":f");
	bool is_word = eustall_chars_among(word, " :w :uw ");
	if (!is_float && !is_word && !eustall_chars_among(word, " :d :ud "))
		return true;

	if (size_bytes == 8) {
		uint64_t kept = is_float ? value >> (32 - COMPACT_IMMEDIATE_BITS) : value;
		return eustall_load_le(bytes, 8) >> (64 - COMPACT_IMMEDIATE_BITS) ==
		       kept % (1 << COMPACT_IMMEDIATE_BITS);
	}
	uint8_t encoded[4];
	eustall_store_le(encoded, value, sizeof(encoded));
	return memmem(bytes + OPERANDS_START, size_bytes - OPERANDS_START, encoded,
		      is_word ? 2 : 4);
}

bool eustall_encoding_agrees(const struct eustall_asm_line *statement, const uint8_t *bytes,
			     uint32_t size_bytes, bool has_short_registers)
{
	if (eustall_assembly_size_bytes(statement) != size_bytes ||
	    !opcode_agrees(statement->mnemonic, bytes[0] & OPCODE_MASK) ||
	    !marks_agree(statement->marks, bytes[1]))
		return false;
	/* A branch's operands are labels, and a relocated field no longer holds what was printed.
	 */
	if (eustall_assembly_is_branch(statement) || eustall_chars_starts(statement->comment, "R_"))
		return true;
	struct eustall_chars operands = statement->operands;
	if (size_bytes == 16 && !condition_agrees(operands, bytes))
		return false;
	if (has_short_registers && !registers_agree(operands, bytes, size_bytes))
		return false;
	for (struct eustall_chars word; eustall_chars_next_word(&operands, &word);) {
		if (!immediate_agrees(word, bytes, size_bytes))
			return false;
	}
	return true;
}
