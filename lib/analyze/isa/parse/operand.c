/*
 * An operand, of which the syntaxes leave out more or less:
 *
 *	libiga64, IGC	-r3.0<1;1,0>:ud		r[a0.2,8]<1,0>:f		1.5:f
 *	Mesa 26.2	-r3			r[a0.2 + 8]<VxH;1,0>:f		0x3fc00000:f
 *	older Mesa	-g3<1,1,0>UD		g[a0.2 8]<VxH,1,0>F		0x3fc00000F
 */
#include <stdlib.h>

#include "isa/parse/parts.h"

#define MAX_STRIDE 64

static const eustall_keyword type_names[] = {
	[EUSTALL_TYPE_S2] = "s2",     [EUSTALL_TYPE_S4] = "s4",	  [EUSTALL_TYPE_B] = "b",
	[EUSTALL_TYPE_W] = "w",	      [EUSTALL_TYPE_D] = "d",	  [EUSTALL_TYPE_Q] = "q",
	[EUSTALL_TYPE_V] = "v",	      [EUSTALL_TYPE_U2] = "u2",	  [EUSTALL_TYPE_U4] = "u4",
	[EUSTALL_TYPE_UB] = "ub",     [EUSTALL_TYPE_UW] = "uw",	  [EUSTALL_TYPE_UD] = "ud",
	[EUSTALL_TYPE_UQ] = "uq",     [EUSTALL_TYPE_UV] = "uv",	  [EUSTALL_TYPE_E2M1] = "e2m1",
	[EUSTALL_TYPE_E3M0] = "e3m0", [EUSTALL_TYPE_BF8] = "bf8", [EUSTALL_TYPE_HF8] = "hf8",
	[EUSTALL_TYPE_BF] = "bf",     [EUSTALL_TYPE_HF] = "hf",	  [EUSTALL_TYPE_TF32] = "tf32",
	[EUSTALL_TYPE_F] = "f",	      [EUSTALL_TYPE_DF] = "df",	  [EUSTALL_TYPE_VF] = "vf",
};

static bool take_type(struct eustall_chars *text, struct eustall_operand *operand)
{
	enum eustall_type type = EUSTALL_TYPE_UD;
	if (eustall_chars_skip(text, ":") || isupper(eustall_chars_peek(*text)))
		type = EUSTALL_FIND_KEYWORD(type_names, eustall_chars_name(text));
	operand->type = type;
	operand->bytes = (eustall_type_bits(type) + 7) / 8;
	operand->is_signed = type <= EUSTALL_TYPE_V;
	operand->is_float = type > EUSTALL_TYPE_UV;
	return type;
}

/* The printer gives enough digits for the nearest half to be the right one. */
static uint64_t half_bits(float magnitude, uint32_t float_bits)
{
	if (magnitude < 0x1p-14F)
		return (uint64_t)(magnitude * 0x1p25F + 1) / 2;
	return EUSTALL_MIN(((float_bits + 0x1000) >> 13) - ((127 - 15) << 10), 0x7c00);
}

/* Compilers move integers as floats where that pipe is free, so the exact bits matter. */
static bool read_float(struct eustall_chars text, struct eustall_operand *operand)
{
	enum eustall_type type = operand->type;
	int fraction_bits = type == EUSTALL_TYPE_DF   ? 52
			    : type == EUSTALL_TYPE_HF ? 10
			    : type == EUSTALL_TYPE_BF ? 7
						      : 23;
	if (operand->bytes * 8 <= fraction_bits)
		return false;
	uint64_t sign = UINT64_C(1) << (8 * operand->bytes - 1), bits;
	uint64_t negation = eustall_chars_skip(&text, "-") ? sign : 0;
	bool is_quiet = eustall_chars_skip(&text, "qnan(");
	if (is_quiet || eustall_chars_skip(&text, "snan(")) {
		bool has_payload = eustall_take_integer(&text, &bits);
		uint64_t exponent = sign - (UINT64_C(1) << fraction_bits);
		operand->immediate =
			negation | exponent | (uint64_t)is_quiet << (fraction_bits - 1) | bits;
		return has_payload;
	}

	char digits[40] = { 0 }, *end;
	memcpy(digits, text.start, EUSTALL_MIN(eustall_chars_size(text), sizeof(digits) - 1));
	if (type == EUSTALL_TYPE_DF) {
		double wide = strtod(digits, &end);
		memcpy(&bits, &wide, sizeof(bits));
	} else {
		float narrow = strtof(digits, &end);
		uint32_t narrow_bits;
		memcpy(&narrow_bits, &narrow, sizeof(narrow_bits));
		bits = type == EUSTALL_TYPE_HF	 ? half_bits(narrow, narrow_bits)
		       : type == EUSTALL_TYPE_BF ? (narrow_bits + 0x8000) >> 16
						 : narrow_bits;
	}
	operand->immediate = negation | bits;
	return isalnum((unsigned char)*digits) && !*end;
}

static int is_number_character(int character)
{
	return character != ':' && character > ' ';
}

/* Its digits are in lower case, which sets them apart from the type. */
static int is_old_mesa_number_character(int character)
{
	return is_number_character(character) && !isupper(character);
}

static bool take_immediate(struct eustall_chars *text, enum eustall_syntax syntax,
			   struct eustall_operand *operand)
{
	struct eustall_chars number =
		syntax == EUSTALL_SYNTAX_OLD_MESA
			? eustall_chars_take(text, is_old_mesa_number_character)
			: eustall_chars_take(text, is_number_character);
	if (!take_type(text, operand))
		return false;
	operand->kind = operand->type == EUSTALL_TYPE_V || operand->type == EUSTALL_TYPE_UV
				? EUSTALL_OPERAND_VECTOR
				: EUSTALL_OPERAND_IMMEDIATE;
	if (operand->is_float && !eustall_chars_starts(number, "0x"))
		return read_float(number, operand);
	return eustall_take_integer(&number, &operand->immediate) && !eustall_chars_size(number);
}

/* <8;8,1>, or without what follows from the rest: <8;1> and <1>. Rows with addresses have <1,0>. */
static bool take_region(struct eustall_chars *text, struct eustall_operand *operand)
{
	operand->row_stride = 1;
	if (!eustall_chars_skip(text, "<"))
		return true;
	uint32_t numbers[3] = { 0 };
	size_t count = eustall_chars_skip(text, "VxH;") || eustall_chars_skip(text, "VxH,");
	bool has_row_addresses = count, has_semicolon = false;
	while (count < 3 && eustall_take_small(text, MAX_STRIDE, &numbers[count++])) {
		if (eustall_chars_skip(text, ";"))
			has_semicolon = true;
		else if (!eustall_chars_skip(text, ","))
			break;
	}
	if (count == 2 && !has_semicolon) {
		has_row_addresses = true;
		operand->row_stride = 0;
		operand->width = EUSTALL_MAX(numbers[0], 1);
		operand->stride = numbers[1];
	} else {
		operand->row_stride = count == 2 && numbers[1] ? numbers[1] : numbers[0];
		operand->width = count == 3 ? EUSTALL_MAX(numbers[1], 1) : 1;
		operand->stride = numbers[2];
	}
	operand->has_row_addresses = has_row_addresses;
	return eustall_chars_skip(text, ">");
}

/* What follows the bracket of r[a0.2,8]. */
static bool take_indirect(struct eustall_chars *text, struct eustall_operand *operand)
{
	uint32_t word = 0;
	uint64_t offset = 0;
	if (!eustall_chars_skip(text, "a0") ||
	    (eustall_chars_skip(text, ".") &&
	     !eustall_take_small(text, EUSTALL_REGISTER_BYTES / EUSTALL_INDIRECT_ADDRESS_BYTES - 1,
				 &word)))
		return false;
	eustall_chars_skip(text, ",");
	eustall_skip_spaces(text);
	if (eustall_chars_peek(*text) != ']' && !eustall_take_integer(text, &offset))
		return false;
	operand->kind = EUSTALL_OPERAND_INDIRECT;
	operand->place =
		EUSTALL_PLACE_OF(EUSTALL_ADDRESS_REGISTER) + word * EUSTALL_INDIRECT_ADDRESS_BYTES;
	operand->indirect_offset = (int16_t)offset;
	return eustall_chars_skip(text, "]") && take_region(text, operand) &&
	       take_type(text, operand);
}

struct register_file {
	uint16_t first, count, bytes;
	/** What the number after the dot counts, in bits; 0 for elements. */
	uint8_t unit_bits, mesa_unit_bits;
};

static const struct register_file *find_file(struct eustall_chars name)
{
	static const eustall_keyword names[] = { "", "r", "g", "acc", "f", "a", "s" };
	static const struct register_file files[] = {
		{ 0, EUSTALL_ACCUMULATORS, EUSTALL_REGISTER_BYTES },
		{ 0, EUSTALL_ACCUMULATORS, EUSTALL_REGISTER_BYTES },
		{ EUSTALL_ACCUMULATORS, EUSTALL_FLAGS - EUSTALL_ACCUMULATORS,
		  EUSTALL_REGISTER_BYTES, 0, 16 },
		{ EUSTALL_FLAGS, 8, 4, 16, 8 },
		{ EUSTALL_ADDRESS_REGISTER, 1, EUSTALL_REGISTER_BYTES, 0, 8 },
		{ EUSTALL_SCALAR_REGISTER, 1, EUSTALL_REGISTER_BYTES, 0, 8 },
	};
	unsigned index = EUSTALL_FIND_KEYWORD(names, name);
	return index ? &files[index - 1] : NULL;
}

static enum eustall_state find_state(struct eustall_chars name, uint32_t number, uint32_t byte)
{
	if (number)
		return EUSTALL_STATE_OTHER;
	if (eustall_chars_is(name, "sr"))
		return byte == 8 ? EUSTALL_STATE_DISPATCHED : EUSTALL_STATE_OTHER;
	if (eustall_chars_is(name, "cr") && !byte)
		return EUSTALL_STATE_CONTROL;
	return eustall_chars_is(name, "ce") && !byte ? EUSTALL_STATE_ENABLED : EUSTALL_STATE_OTHER;
}

static bool take_register(struct eustall_chars *text, enum eustall_syntax syntax,
			  struct eustall_operand *operand)
{
	static const eustall_keyword states[] = { "",	 "sr",	"cr",	"ce", "tm", "n",   "ip",
						  "tdr", "dbg", "mask", "fc", "sp", "msg", "mme" };
	struct eustall_chars name = eustall_chars_take(text, eustall_is_lower);
	if (eustall_chars_skip(text, "["))
		return take_indirect(text, operand);
	uint32_t number = 0, element = 0;
	bool has_number = eustall_take_small(text, UINT16_MAX, &number);
	/* The macros of math name an accumulator of their own there, as in r5.mme1. */
	if (eustall_chars_skip(text, ".") && !eustall_take_small(text, UINT16_MAX, &element) &&
	    !eustall_chars_size(eustall_chars_name(text)))
		return false;
	if (!take_region(text, operand) || !take_type(text, operand))
		return false;

	const struct register_file *file = find_file(name);
	if (!file) {
		bool is_state = EUSTALL_FIND_KEYWORD(states, name);
		operand->kind = is_state ? EUSTALL_OPERAND_STATE : EUSTALL_OPERAND_NONE;
		operand->state = find_state(name, number, element * operand->bytes);
		return is_state || eustall_chars_is(name, "null");
	}
	uint32_t unit_bits = syntax == EUSTALL_SYNTAX_MESA ? file->mesa_unit_bits : file->unit_bits;
	uint32_t byte = element * (unit_bits ?: eustall_type_bits(operand->type)) / 8;
	if (!has_number || number >= file->count || byte >= file->bytes)
		return false;
	operand->kind = EUSTALL_OPERAND_REGISTER;
	operand->place = EUSTALL_PLACE_OF(file->first) + number * file->bytes + byte;
	return true;
}

static bool starts_number(struct eustall_chars text)
{
	eustall_chars_skip(&text, "-");
	return eustall_is_digit(eustall_chars_peek(text)) || eustall_chars_starts(text, "inf") ||
	       eustall_chars_starts(text, "qnan") || eustall_chars_starts(text, "snan");
}

/* Flattened and on a copy, so that the place in the text stays in a register. */
__attribute__((flatten)) bool eustall_take_operand(struct eustall_chars *text,
						   enum eustall_syntax syntax,
						   struct eustall_operand *ret)
{
	struct eustall_chars rest = *text;
	bool is_valid;
	if (starts_number(rest)) {
		is_valid = take_immediate(&rest, syntax, ret);
	} else {
		ret->is_negated = eustall_chars_skip(&rest, "-");
		ret->is_inverted = eustall_chars_skip(&rest, "~");
		ret->is_absolute = eustall_chars_skip(&rest, "(abs)");
		is_valid = take_register(&rest, syntax, ret);
	}
	is_valid &= rest.start == rest.end || eustall_is_space(*rest.start);
	eustall_skip_spaces(&rest);
	/* Older Mesa repeats a float in decimal. */
	if (eustall_chars_starts(rest, "/*") && eustall_chars_skip_past(&rest, "*/"))
		eustall_skip_spaces(&rest);
	*text = rest;
	if (!is_valid)
		*ret = (struct eustall_operand){ .width = 1 };
	return is_valid;
}
