/* Floats of 32 and 64 bits, rounded as the thread has set it, which a division of integers needs.
 */
#include <fenv.h>
#include <math.h>
#include <string.h>

#include "isa/replay/arithmetic.h"

static bool is_followed(const struct eustall_operand *operand)
{
	return !operand->is_float || operand->type == EUSTALL_TYPE_F ||
	       operand->type == EUSTALL_TYPE_DF;
}

static double decode(uint64_t bits, const struct eustall_operand *operand)
{
	if (!operand->is_float)
		return operand->type == EUSTALL_TYPE_UQ ? (double)bits : (double)(int64_t)bits;
	float single;
	double value;
	memcpy(&single, &bits, sizeof(single));
	memcpy(&value, &bits, sizeof(value));
	return operand->type == EUSTALL_TYPE_F ? single : value;
}

static uint64_t encode(double value, const struct eustall_operand *target)
{
	uint64_t bits = 0;
	float single = (float)value;
	if (target->type == EUSTALL_TYPE_F)
		memcpy(&bits, &single, sizeof(single));
	else if (target->is_float)
		memcpy(&bits, &value, sizeof(value));
	if (target->is_float || isnan(value))
		return bits;
	uint64_t most = UINT64_MAX >> (64 - 8 * target->bytes + target->is_signed);
	double limit = ldexp(1, 8 * target->bytes - target->is_signed);
	if (value >= 0)
		return value < limit ? (uint64_t)value : most;
	if (!target->is_signed)
		return 0;
	return value > -limit ? (uint64_t)(int64_t)value : ~most;
}

static bool holds(uint8_t condition, double left, double right)
{
	if (isunordered(left, right))
		return condition == (EUSTALL_IF_LESS | EUSTALL_IF_GREATER) ||
		       condition == EUSTALL_IF_EXCEPTIONAL;
	return condition & (left < right   ? EUSTALL_IF_LESS
			    : left > right ? EUSTALL_IF_GREATER
					   : EUSTALL_IF_EQUAL);
}

/* invm and rsqtm give their final results, as they do where the steps after them are skipped. */
static bool apply_math(enum eustall_subfunction function, double a, double b, double *ret)
{
	switch (function) {
	case EUSTALL_MATH_INV:
		*ret = 1 / a;
		return true;
	case EUSTALL_MATH_FDIV:
	case EUSTALL_MATH_INVM:
		*ret = a / b;
		return true;
	case EUSTALL_MATH_SQT:
	case EUSTALL_MATH_RSQTM:
		*ret = sqrt(a);
		return true;
	case EUSTALL_MATH_RSQT:
		*ret = 1 / sqrt(a);
		return true;
	case EUSTALL_MATH_EXP:
		*ret = exp2(a);
		return true;
	case EUSTALL_MATH_LOG:
		*ret = log2(a);
		return true;
	default:
		return false;
	}
}

static bool apply(const struct eustall_instruction *instruction, const double *sources,
		  double accumulated, double *ret)
{
	double a = sources[0], b = sources[1], c = sources[2];
	switch (instruction->opcode) {
	case EUSTALL_OP_MOV:
	case EUSTALL_OP_CMP:
	case EUSTALL_OP_CMPN:
		*ret = a;
		return true;
	case EUSTALL_OP_ADD:
		*ret = a + b;
		return true;
	case EUSTALL_OP_MUL:
		*ret = a * b;
		return true;
	case EUSTALL_OP_MAD:
		*ret = fma(b, c, a);
		return true;
	case EUSTALL_OP_MAC:
		*ret = fma(a, b, accumulated);
		return true;
	case EUSTALL_OP_SEL:
		*ret = instruction->condition & EUSTALL_IF_LESS ? fmin(a, b) : fmax(a, b);
		return true;
	case EUSTALL_OP_CSEL:
		*ret = holds(instruction->condition, c, 0) ? a : b;
		return true;
	case EUSTALL_OP_FRC:
		*ret = a - floor(a);
		return true;
	case EUSTALL_OP_RNDD:
		*ret = floor(a);
		return true;
	case EUSTALL_OP_RNDU:
		*ret = ceil(a);
		return true;
	case EUSTALL_OP_RNDZ:
		*ret = trunc(a);
		return true;
	case EUSTALL_OP_RNDE:
		*ret = a - remainder(a, 1);
		return true;
	case EUSTALL_OP_MATH:
		return apply_math(instruction->function, a, b, ret);
	default:
		return false;
	}
}

/* Out of line, so that none of it is moved past a change of the mode. */
__attribute__((noinline)) static bool calculate(struct eustall_calculation *calculation)
{
	const struct eustall_instruction *instruction = calculation->instruction;
	const struct eustall_operand *target = &instruction->target;
	bool compares =
		eustall_is_comparison(instruction->opcode) || instruction->opcode == EUSTALL_OP_SEL;
	for (uint32_t lane = 0; lane < instruction->lanes; lane++) {
		double sources[EUSTALL_SOURCES], result;
		for (int i = 0; i < EUSTALL_SOURCES; i++)
			sources[i] =
				decode(calculation->sources[i][lane], &instruction->sources[i]);
		double accumulated = instruction->opcode == EUSTALL_OP_MAC
					     ? decode(calculation->accumulated[lane], target)
					     : 0;
		if (!apply(instruction, sources, accumulated, &result))
			return false;
		if (instruction->saturates && target->is_float)
			result = fmin(fmax(result, 0), 1);
		calculation->results[lane] = calculation->more[lane] = encode(result, target);
		if (!instruction->condition)
			continue;
		double left = compares ? sources[0] : result, right = compares ? sources[1] : 0;
		const struct eustall_operand wide = { .bytes = 8, .is_signed = true };
		/* In fixed point, so that a counter which is a float has even steps too. */
		calculation->differences[lane] = (int64_t)encode((left - right) * 0x1p16, &wide);
		calculation->holds |= (uint32_t)holds(instruction->condition, left, right) << lane;
	}
	return true;
}

bool eustall_calculate_floats(struct eustall_calculation *calculation, uint32_t control)
{
	static const int modes[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };
	const struct eustall_instruction *instruction = calculation->instruction;
	for (int i = 0; i < EUSTALL_SOURCES; i++)
		if (!is_followed(&instruction->sources[i]))
			return false;
	if (!is_followed(&instruction->target) || !instruction->target.bytes)
		return false;
	int mode = modes[eustall_rounding(control)];
	if (mode == FE_TONEAREST)
		return calculate(calculation);
	fesetround(mode);
	bool is_done = calculate(calculation);
	fesetround(FE_TONEAREST);
	return is_done;
}
