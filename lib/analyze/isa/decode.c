#include "isa/decode.h"

#include <stdio.h>

#define FLAG_REGISTER_BYTES 4

static bool take_small(struct eustall_chars *text, uint32_t most, uint32_t *ret)
{
	uint64_t number;
	bool is_valid = eustall_chars_number(text, 10, &number) && number <= most;
	*ret = is_valid ? (uint32_t)number : 0;
	return is_valid;
}

/* As in f1.0, whose second number counts words. */
static bool take_flag(struct eustall_chars *text, uint32_t *ret)
{
	uint32_t number, half = 0;
	if (!eustall_chars_skip(text, "f") || !take_small(text, 7, &number) ||
	    (eustall_chars_skip(text, ".") && !take_small(text, 1, &half)))
		return false;
	*ret = EUSTALL_FLAGS * EUSTALL_REGISTER_BYTES + number * FLAG_REGISTER_BYTES + 2 * half;
	return true;
}

static bool read_type(struct eustall_chars type, struct eustall_operand *operand)
{
	operand->is_float = !eustall_chars_among(type, " b ub w uw d ud q uq v uv ");
	operand->is_signed = eustall_chars_among(type, " b w d q v ");
	if (eustall_chars_among(type, " q uq df "))
		operand->bytes = 8;
	else if (eustall_chars_among(type, " d ud f tf32 vf "))
		operand->bytes = 4;
	else if (eustall_chars_among(type, " w uw hf bf v uv "))
		operand->bytes = 2;
	else if (eustall_chars_among(type, " b ub bf8 hf8 "))
		operand->bytes = 1;
	return operand->bytes;
}

/* <8;8,1>, or without what follows from the rest: <8;1> and <1>. */
static void read_region(struct eustall_chars text, struct eustall_operand *operand)
{
	uint32_t numbers[3] = { 0 };
	size_t count = 0;
	if (!eustall_chars_skip_past(&text, "<"))
		numbers[count++] = 1;
	else
		while (count < 3 && take_small(&text, 64, &numbers[count]) && ++count &&
		       (eustall_chars_skip(&text, ";") || eustall_chars_skip(&text, ",")))
			continue;
	operand->width = count == 3 ? EUSTALL_MAX(numbers[1], 1) : 1;
	operand->stride = numbers[2];
	operand->row_stride = count == 2 && numbers[1] ? numbers[1] : numbers[0];
}

/* Compilers move integers as floats where that pipe is free, so the exact bits matter. */
static void read_immediate(struct eustall_chars text, struct eustall_operand *operand)
{
	char digits[40];
	snprintf(digits, sizeof(digits), "%.*s", (int)eustall_chars_size(text), text.start);
	operand->immediate = strtoull(digits, NULL, 0);
	if (!operand->is_float || strstr(digits, "0x"))
		return;
	union {
		float narrow;
		double wide;
		uint32_t narrow_bits;
		uint64_t wide_bits;
	} number;
	if (operand->bytes == 8) {
		number.wide = strtod(digits, NULL);
		operand->immediate = number.wide_bits;
	} else {
		number.narrow = strtof(digits, NULL);
		operand->immediate = number.narrow_bits;
	}
}

static bool read_register(struct eustall_chars text, struct eustall_operand *operand)
{
	static const struct {
		const char *name;
		uint32_t first, count, bytes;
	} files[] = {
		{ "r", 0, EUSTALL_ACCUMULATORS, EUSTALL_REGISTER_BYTES },
		{ "acc", EUSTALL_ACCUMULATORS, EUSTALL_FLAGS - EUSTALL_ACCUMULATORS,
		  EUSTALL_REGISTER_BYTES },
		{ "f", EUSTALL_FLAGS, 8, FLAG_REGISTER_BYTES },
		{ "a", EUSTALL_ADDRESS_REGISTER, 1, 0 },
		{ "s", EUSTALL_SCALAR_REGISTER, 1, 0 },
	};
	struct eustall_chars name = eustall_chars_take(&text, isalpha);
	operand->kind = eustall_chars_is(name, "null")	  ? EUSTALL_OPERAND_NONE
			: eustall_chars_starts(text, "[") ? EUSTALL_OPERAND_INDIRECT
							  : EUSTALL_OPERAND_STATE;
	for (size_t i = 0; operand->kind == EUSTALL_OPERAND_STATE && i < EUSTALL_ARRAY_SIZE(files);
	     i++) {
		uint32_t number, element = 0;
		if (!eustall_chars_is(name, files[i].name))
			continue;
		if (!take_small(&text, files[i].count - 1, &number))
			return false;
		if (eustall_chars_skip(&text, "."))
			take_small(&text, EUSTALL_REGISTER_BYTES, &element);
		operand->kind = EUSTALL_OPERAND_REGISTER;
		operand->place = files[i].first * EUSTALL_REGISTER_BYTES + number * files[i].bytes +
				 element * (files[i].first == EUSTALL_FLAGS ? 2 : operand->bytes);
	}
	read_region(text, operand);
	return true;
}

static bool read_operand(struct eustall_chars *operands, struct eustall_operand *operand)
{
	struct eustall_chars text = eustall_chars_word(operands);
	/* An indirect register has spaces in its brackets. */
	if (eustall_chars_find(text, "[") && !eustall_chars_find(text, "]"))
		text.end = eustall_chars_word(operands).end;
	if (!eustall_chars_size(text))
		return true;
	struct eustall_chars type = eustall_chars_drop_after(&text, ':'), name = text;
	if (!read_type(type, operand))
		return false;
	bool is_negated = eustall_chars_skip(&name, "-");
	if (isdigit(eustall_chars_peek(name)) || eustall_chars_starts(name, "inf") ||
	    eustall_chars_find(name, "nan")) {
		operand->kind = eustall_chars_among(type, " v uv ") ? EUSTALL_OPERAND_VECTOR
								    : EUSTALL_OPERAND_IMMEDIATE;
		read_immediate(text, operand);
		return true;
	}
	operand->is_negated = is_negated;
	operand->is_inverted = eustall_chars_skip(&name, "~");
	operand->is_absolute = eustall_chars_skip(&name, "(abs)");
	return read_register(name, operand);
}

static bool read_control(const struct eustall_asm_line *statement, struct eustall_decoded *decoded)
{
	struct eustall_chars text = statement->predicate, width = statement->width;
	uint32_t lanes = 1, first = 0;
	if (eustall_chars_size(width) &&
	    (!take_small(&width, EUSTALL_MAX_LANES, &lanes) || !eustall_chars_skip(&width, "|M") ||
	     !take_small(&width, EUSTALL_MAX_LANES - lanes, &first) || !lanes))
		return false;
	decoded->lanes = lanes;
	decoded->first_lane = first;
	decoded->ignores_mask = eustall_chars_skip(&text, "W");
	eustall_chars_skip(&text, "&");
	struct eustall_predicate *predicate = &decoded->predicate;
	predicate->is_present = eustall_chars_size(text);
	predicate->is_inverted = eustall_chars_skip(&text, "~");
	predicate->for_any = eustall_chars_find(text, "any");
	predicate->for_all = eustall_chars_find(text, "all");
	return !predicate->is_present || take_flag(&text, &predicate->place);
}

/* As in (lt)f0.0. */
static bool read_condition(struct eustall_chars *operands, struct eustall_decoded *decoded)
{
	/* In the order of the sets of enum eustall_condition. */
	static const char *const names[] = { "(lt)", "(eq)", "(le)", "(gt)", "(ne)", "(ge)" };
	struct eustall_chars rest = *operands, word = eustall_chars_word(&rest);
	if (eustall_chars_peek(word) != '(' || eustall_chars_starts(word, "(sat)"))
		return true;
	*operands = rest;
	decoded->condition = EUSTALL_IF_EQUAL;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(names); i++)
		if (eustall_chars_starts(word, names[i]))
			decoded->condition = i + 1;
	return eustall_chars_skip_past(&word, ")") && take_flag(&word, &decoded->flag_place);
}

static void find_opcode(const struct eustall_asm_line *statement, struct eustall_decoded *decoded)
{
	static const struct {
		const char *mnemonics;
		enum eustall_opcode opcode;
		uint8_t truth_table;
	} opcodes[] = {
		{ " mov ", EUSTALL_OP_MOVE },
		{ " add add3 ", EUSTALL_OP_ADD },
		{ " addc ", EUSTALL_OP_ADD_CARRY },
		{ " mul macl ", EUSTALL_OP_MULTIPLY },
		{ " mach ", EUSTALL_OP_MULTIPLY_HIGH },
		{ " mad ", EUSTALL_OP_MULTIPLY_ADD },
		{ " madw mullh ", EUSTALL_OP_MULTIPLY_ADD_WIDE },
		{ " shl ", EUSTALL_OP_SHIFT_LEFT },
		{ " shr ", EUSTALL_OP_SHIFT_RIGHT },
		{ " asr ", EUSTALL_OP_SHIFT_SIGNED },
		{ " and ", EUSTALL_OP_LOGIC, 0x88 },
		{ " or ", EUSTALL_OP_LOGIC, 0xee },
		{ " xor ", EUSTALL_OP_LOGIC, 0x66 },
		{ " not ", EUSTALL_OP_LOGIC, 0x55 },
		{ " sel ", EUSTALL_OP_SELECT },
		{ " cmp cmpn ", EUSTALL_OP_COMPARE },
	};
	decoded->opcode = EUSTALL_OP_UNKNOWN;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(opcodes); i++) {
		if (eustall_chars_among(statement->mnemonic, opcodes[i].mnemonics)) {
			decoded->opcode = opcodes[i].opcode;
			decoded->truth_table = opcodes[i].truth_table;
			return;
		}
	}
	struct eustall_chars table = statement->function;
	uint64_t bits;
	if (eustall_chars_is(statement->mnemonic, "bfn") && eustall_chars_skip(&table, "0x") &&
	    eustall_chars_number(&table, 16, &bits)) {
		decoded->opcode = EUSTALL_OP_LOGIC;
		decoded->truth_table = (uint8_t)bits;
	}
}

/* Floats are followed only where their bits are merely copied. */
static bool is_followed(const struct eustall_decoded *decoded)
{
	const struct eustall_operand *target = &decoded->target;
	bool copies = decoded->opcode == EUSTALL_OP_MOVE ||
		      (decoded->opcode == EUSTALL_OP_SELECT && !decoded->condition);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(decoded->sources); i++) {
		const struct eustall_operand *source = &decoded->sources[i];
		if (source->kind != EUSTALL_OPERAND_NONE &&
		    (source->is_float || target->is_float) &&
		    !(copies && source->is_float && target->is_float &&
		      source->bytes == target->bytes && !source->is_negated &&
		      !source->is_absolute))
			return false;
	}
	return true;
}

static enum eustall_opcode read_arithmetic(const struct eustall_asm_line *statement,
					   struct eustall_decoded *decoded)
{
	struct eustall_chars operands = statement->operands;
	if (!read_condition(&operands, decoded))
		return EUSTALL_OP_STOP;
	operands = eustall_chars_trim(operands);
	bool saturates = eustall_chars_skip(&operands, "(sat)");
	if (!read_operand(&operands, &decoded->target) ||
	    decoded->target.kind == EUSTALL_OPERAND_INDIRECT)
		return EUSTALL_OP_STOP;
	if (decoded->class == EUSTALL_CLASS_MATRIX)
		return EUSTALL_OP_MATRIX;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(decoded->sources); i++)
		if (!read_operand(&operands, &decoded->sources[i]))
			return EUSTALL_OP_STOP;
	find_opcode(statement, decoded);
	return !saturates && is_followed(decoded) ? decoded->opcode : EUSTALL_OP_UNKNOWN;
}

static enum eustall_opcode read_branch(const struct eustall_code_line *lines, uint32_t count,
				       const struct eustall_asm_line *statement,
				       struct eustall_decoded *decoded)
{
	struct eustall_chars mnemonic = statement->mnemonic, operands = statement->operands;
	if (eustall_chars_among(mnemonic, " join endif "))
		return EUSTALL_OP_NOTHING;
	/* The lanes of a goto go to its second target. */
	if (eustall_chars_is(mnemonic, "goto"))
		eustall_chars_skip_past(&operands, EUSTALL_TARGET_PREFIX);
	uint64_t offset;
	if (!eustall_chars_among(mnemonic, " jmpi goto if else while call ") ||
	    !eustall_chars_skip_past(&operands, EUSTALL_TARGET_PREFIX) ||
	    !eustall_chars_number(&operands, 16, &offset))
		return EUSTALL_OP_STOP;
	decoded->destination = eustall_code_seek(lines, count, offset);
	if (eustall_chars_is(mnemonic, "if")) {
		decoded->predicate.is_inverted = !decoded->predicate.is_inverted;
		return decoded->predicate.is_present ? EUSTALL_OP_GOTO : EUSTALL_OP_NOTHING;
	}
	if (eustall_chars_is(mnemonic, "call"))
		return EUSTALL_OP_CALL;
	return decoded->lanes == 1 ? EUSTALL_OP_JUMP : EUSTALL_OP_GOTO;
}

struct eustall_decoded eustall_decode(const struct eustall_code_line *lines, uint32_t count,
				      size_t index)
{
	const char *text = lines[index].text;
	struct eustall_decoded decoded = { EUSTALL_OP_STOP, EUSTALL_CLASS_OTHER };
	struct eustall_asm_line statement;
	if (!text || !eustall_assembly_parse(eustall_chars_of(text), &statement) ||
	    !read_control(&statement, &decoded))
		return decoded;
	decoded.class = eustall_classify(text);
	if (eustall_chars_find(statement.marks, "EOT"))
		decoded.opcode = EUSTALL_OP_END;
	else if (eustall_chars_among(statement.mnemonic, " sync nop "))
		decoded.opcode = EUSTALL_OP_NOTHING;
	else if (eustall_chars_is(statement.mnemonic, "ret"))
		decoded.opcode = EUSTALL_OP_RETURN;
	else if (eustall_assembly_is_branch(&statement))
		decoded.opcode = read_branch(lines, count, &statement, &decoded);
	else if (eustall_message_parse(&statement, &decoded.message))
		decoded.opcode = EUSTALL_OP_MESSAGE;
	else
		decoded.opcode = read_arithmetic(&statement, &decoded);
	return decoded;
}
