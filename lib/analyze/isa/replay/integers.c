#include "isa/replay/arithmetic.h"

/* Each use is a loop of its own, which the compiler can vectorise. */
#define EACH_RESULT(...)                                                                    \
	do {                                                                                \
		for (uint32_t lane = 0, count = instruction->lanes; lane < count; lane++) { \
			uint64_t a = calculation->sources[0][lane];                         \
			__attribute__((unused)) uint64_t b = calculation->sources[1][lane]; \
			__attribute__((unused)) uint64_t c = calculation->sources[2][lane]; \
			calculation->results[lane] = (__VA_ARGS__);                         \
		}                                                                           \
	} while (0)

static uint64_t apply_table(uint8_t table, uint64_t a, uint64_t b, uint64_t c)
{
	uint64_t result = 0;
	for (int row = 0; row < 8; row++)
		if (table >> row & 1)
			result |= (row & 1 ? a : ~a) & (row & 2 ? b : ~b) & (row & 4 ? c : ~c);
	return result;
}

static uint64_t low_ones(uint64_t count)
{
	return (UINT64_C(1) << (count & 31)) - 1;
}

static uint64_t extract_field(uint64_t width, uint64_t offset, uint64_t bits, bool is_signed)
{
	uint64_t field = bits >> (offset & 31) & low_ones(width);
	return is_signed && field > low_ones(width) / 2 ? field | ~low_ones(width) : field;
}

static uint64_t reverse_bits(uint64_t bits)
{
	uint64_t reversed = 0;
	for (int i = 0; i < 32; i++)
		reversed |= (bits >> i & 1) << (31 - i);
	return reversed;
}

static uint64_t rotate_left(uint64_t bits, uint64_t count, uint32_t width)
{
	bits &= UINT64_MAX >> (64 - width);
	count %= width;
	return count ? bits << count | bits >> (width - count) : bits;
}

static uint64_t leading_zeros(uint64_t bits, uint64_t if_none)
{
	return (uint32_t)bits ? (uint64_t)__builtin_clz((uint32_t)bits) : if_none;
}

static uint64_t saturate(int64_t value, const struct eustall_operand *target)
{
	int64_t most = (INT64_C(1) << (8 * target->bytes - target->is_signed)) - 1;
	int64_t least = target->is_signed ? -most - 1 : 0;
	return (uint64_t)EUSTALL_MAX(least, EUSTALL_MIN(value, most));
}

static bool holds(uint8_t condition, int order)
{
	return condition & (order < 0 ? EUSTALL_IF_LESS
			    : order   ? EUSTALL_IF_GREATER
				      : EUSTALL_IF_EQUAL);
}

static void compare_sources(struct eustall_calculation *calculation)
{
	const struct eustall_instruction *instruction = calculation->instruction;
	const struct eustall_operand *sources = instruction->sources;
	bool is_unsigned = sources[0].type == EUSTALL_TYPE_UQ || sources[1].type == EUSTALL_TYPE_UQ;
	bool asks_equal = eustall_asks_equal(instruction);
	/* A counter may pass from the largest value to 0 on its way to the value that it awaits. */
	const struct eustall_operand wrapping = {
		.bytes = asks_equal ? EUSTALL_MAX(sources[0].bytes, sources[1].bytes) : 8,
		.is_signed = true,
	};
	for (uint32_t lane = 0; lane < instruction->lanes; lane++) {
		uint64_t a = calculation->sources[0][lane], b = calculation->sources[1][lane];
		int64_t difference = (int64_t)eustall_extend(a - b, &wrapping);
		int order = asks_equal	  ? difference != 0
			    : is_unsigned ? EUSTALL_COMPARE(a, b)
					  : EUSTALL_COMPARE((int64_t)a, (int64_t)b);
		calculation->differences[lane] = difference;
		calculation->holds |= (uint32_t)holds(instruction->condition, order) << lane;
	}
}

static void compare_with_zero(struct eustall_calculation *calculation, const uint64_t *values,
			      const struct eustall_operand *type)
{
	const struct eustall_instruction *instruction = calculation->instruction;
	for (uint32_t lane = 0; lane < instruction->lanes; lane++) {
		int64_t value = (int64_t)eustall_extend(values[lane], type);
		int order = type->is_signed ? EUSTALL_COMPARE(value, 0) : value != 0;
		calculation->differences[lane] = value;
		calculation->holds |= (uint32_t)holds(instruction->condition, order) << lane;
	}
}

static bool calculate_bits(struct eustall_calculation *calculation)
{
	const struct eustall_instruction *instruction = calculation->instruction;
	uint32_t width = 8 * instruction->sources[0].bytes;
	uint64_t shifts = width == 64 || instruction->target.bytes == 8 ? 63 : 31;
	switch (instruction->opcode) {
	case EUSTALL_OP_AND:
		EACH_RESULT(a & b);
		break;
	case EUSTALL_OP_OR:
		EACH_RESULT(a | b);
		break;
	case EUSTALL_OP_XOR:
	case EUSTALL_OP_NOT:
	case EUSTALL_OP_BFN:
		EACH_RESULT(apply_table(instruction->truth_table, a, b, c));
		break;
	case EUSTALL_OP_SHL:
		EACH_RESULT(a << (b & shifts));
		break;
	case EUSTALL_OP_SHR:
		EACH_RESULT((a & UINT64_MAX >> (64 - width)) >> (b & shifts));
		break;
	case EUSTALL_OP_ASR:
		EACH_RESULT(
			(uint64_t)((int64_t)(a << (64 - width)) >> (64 - width) >> (b & shifts)));
		break;
	case EUSTALL_OP_ROL:
		EACH_RESULT(rotate_left(a, b, width));
		break;
	case EUSTALL_OP_ROR:
		EACH_RESULT(rotate_left(a, -b, width));
		break;
	case EUSTALL_OP_BFE:
		EACH_RESULT(extract_field(a, b, c, instruction->target.is_signed));
		break;
	case EUSTALL_OP_BFI1:
		EACH_RESULT(low_ones(a) << (b & 31));
		break;
	case EUSTALL_OP_BFI2:
		EACH_RESULT((b << __builtin_ctzll(a | UINT64_C(1) << 32) & a) | (c & ~a));
		break;
	case EUSTALL_OP_BFREV:
		EACH_RESULT(reverse_bits(a));
		break;
	case EUSTALL_OP_CBIT:
		EACH_RESULT(__builtin_popcount((uint32_t)a));
		break;
	case EUSTALL_OP_LZD:
		EACH_RESULT(leading_zeros(a, 32));
		break;
	case EUSTALL_OP_FBH:
		EACH_RESULT(leading_zeros((int64_t)a < 0 ? ~a : a, UINT64_MAX));
		break;
	case EUSTALL_OP_FBL:
		EACH_RESULT((uint64_t)__builtin_ffs((int)a) - 1);
		break;
	default:
		return false;
	}
	return true;
}

static bool calculate(struct eustall_calculation *calculation)
{
	const struct eustall_instruction *instruction = calculation->instruction;
	uint64_t *more = calculation->more;
	switch (instruction->opcode) {
	case EUSTALL_OP_MOV:
	case EUSTALL_OP_MOVI:
		EACH_RESULT(a);
		break;
	case EUSTALL_OP_ADD:
	case EUSTALL_OP_ADD3:
		EACH_RESULT(a + b + c);
		break;
	case EUSTALL_OP_ADDC:
		EACH_RESULT(more[lane] = ((a & UINT32_MAX) + (b & UINT32_MAX)) >> 32, a + b);
		break;
	case EUSTALL_OP_SUBB:
		EACH_RESULT(more[lane] = (uint32_t)a < (uint32_t)b, a - b);
		break;
	case EUSTALL_OP_AVG:
		EACH_RESULT((uint64_t)((int64_t)(a + b + 1) >> 1));
		break;
	case EUSTALL_OP_MUL:
	case EUSTALL_OP_MACL:
		EACH_RESULT(a * b);
		break;
	case EUSTALL_OP_MADW:
	case EUSTALL_OP_MULLH:
		EACH_RESULT(more[lane] = (a * b + c) >> 32, a * b + c);
		break;
	case EUSTALL_OP_MACH:
		EACH_RESULT(more[lane] = a * b, a * b >> 32);
		break;
	case EUSTALL_OP_MAC:
		EACH_RESULT(calculation->accumulated[lane] + a * b);
		break;
	case EUSTALL_OP_MAD:
		EACH_RESULT(a + b * c);
		break;
	case EUSTALL_OP_CMP:
	case EUSTALL_OP_CMPN:
		compare_sources(calculation);
		break;
	case EUSTALL_OP_SEL:
		compare_sources(calculation);
		EACH_RESULT(calculation->holds >> lane & 1 ? a : b);
		break;
	case EUSTALL_OP_CSEL:
		compare_with_zero(calculation, calculation->sources[2], &instruction->sources[2]);
		EACH_RESULT(calculation->holds >> lane & 1 ? a : b);
		break;
	default:
		return calculate_bits(calculation);
	}
	return true;
}

bool eustall_calculate_integers(struct eustall_calculation *calculation)
{
	const struct eustall_instruction *instruction = calculation->instruction;
	const struct eustall_operand *target = &instruction->target;
	enum eustall_opcode opcode = instruction->opcode;
	if (instruction->condition & EUSTALL_IF_EXCEPTIONAL || !target->bytes ||
	    !instruction->sources[0].bytes || (instruction->saturates && target->bytes == 8) ||
	    !calculate(calculation))
		return false;
	for (uint32_t lane = 0; instruction->saturates && lane < instruction->lanes; lane++)
		calculation->results[lane] = saturate((int64_t)calculation->results[lane], target);
	if (instruction->condition && !eustall_is_comparison(opcode) && opcode != EUSTALL_OP_SEL &&
	    opcode != EUSTALL_OP_CSEL)
		compare_with_zero(calculation, calculation->results, target);
	return true;
}
