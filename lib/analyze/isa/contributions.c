#include "isa/contributions.h"

#include <math.h>

#include "isa/divisions.h"
#include "isa/marks.h"
#include "isa/sums.h"

#define SCALAR_LANES 2

enum mark {
	/* What an instruction is. A spill counts as a copy. */
	COPIES = 1 << 0,
	COMPUTES = 1 << 1,
	ARITHMETIC = COPIES | COMPUTES,
	LOADS = 1 << 2,
	/** Any message but a spill. */
	SENDS = 1 << 3,
	MULTIPLIES = 1 << 4,

	/* Where its result comes from, and where it ends. */
	OF_LOAD = 1 << 5,
	OF_PRODUCT = 1 << 6,
	IS_PRODUCT = 1 << 7,
	TO_ADDRESS = 1 << 8,
	TO_VALUE = 1 << 9,
	TO_LEFT = 1 << 10,
	TO_RIGHT = 1 << 11,

	/** It is arithmetic on what was loaded, and on no product. */
	CARRIES_LOAD = 1 << 12,
	/* On the way from a load to a multiply. */
	UNPACKS = 1 << 13,
	AFTER_UNPACKING = 1 << 14,
	BEFORE_UNPACKING = 1 << 15,
};

static enum eustall_mix mix_of_message(const struct eustall_instruction *instruction)
{
	switch (instruction->class) {
	case EUSTALL_CLASS_GLOBAL_LOAD:
		return EUSTALL_MIX_LOAD;
	case EUSTALL_CLASS_GLOBAL_STORE:
		return EUSTALL_MIX_STORE;
	case EUSTALL_CLASS_PREFETCH:
		return EUSTALL_MIX_PREFETCH;
	case EUSTALL_CLASS_LOCAL_LOAD:
	case EUSTALL_CLASS_LOCAL_STORE:
		return EUSTALL_MIX_LOCAL;
	case EUSTALL_CLASS_ATOMIC:
		return EUSTALL_MIX_ATOMIC;
	case EUSTALL_CLASS_SCRATCH:
		return EUSTALL_MIX_SCRATCH;
	default:
		return EUSTALL_MIX_OTHER;
	}
}

static enum eustall_mix mix_of_vector(const struct eustall_instruction *instruction)
{
	const struct eustall_operand *target = &instruction->target, *source = instruction->sources;
	switch (instruction->opcode) {
	case EUSTALL_OP_MATH:
		return EUSTALL_MIX_MATH;
	case EUSTALL_OP_DP4A:
		return EUSTALL_MIX_DP4A;
	case EUSTALL_OP_DNSCL:
	case EUSTALL_OP_FCVT:
	case EUSTALL_OP_SRND:
		return EUSTALL_MIX_CONVERSION;
	case EUSTALL_OP_MOV:
	case EUSTALL_OP_MOVI:
	case EUSTALL_OP_SHFL:
	case EUSTALL_OP_SMOV:
		return source->type != target->type && (source->is_float || target->is_float) &&
				       source->kind != EUSTALL_OPERAND_IMMEDIATE
			       ? EUSTALL_MIX_CONVERSION
			       : EUSTALL_MIX_MOVE;
	default:
		/* A comparison's target need not have the type that it compares. */
		return source->type == EUSTALL_TYPE_DF ? EUSTALL_MIX_DOUBLE
		       : source->is_float	       ? EUSTALL_MIX_FLOAT
						       : EUSTALL_MIX_INTEGER;
	}
}

static enum eustall_mix mix_of(const struct eustall_parsed_code *code,
			       const struct eustall_instruction *instruction)
{
	if (eustall_opcode_is_message(instruction->opcode))
		return mix_of_message(instruction);
	if (eustall_opcode_is_matrix(instruction->opcode))
		return EUSTALL_MIX_MATRIX;
	if (eustall_opcode_is_branch(instruction->opcode))
		return EUSTALL_MIX_BRANCH;
	if (instruction->opcode < EUSTALL_OP_ADD)
		return EUSTALL_MIX_OTHER;
	return instruction->lanes <= SCALAR_LANES || eustall_is_wide_scalar(code, instruction)
		       ? EUSTALL_MIX_SCALAR
		       : mix_of_vector(instruction);
}

/* What the thread loads once for all its lanes counts once here, unlike in a launch's work. */
static float amount_of(const struct eustall_instruction *instruction,
		       const struct eustall_step *step, enum eustall_figure figure)
{
	if (!(step->figures >> figure & 1))
		return 0;
	if (step->obstacle && !step->amount)
		return NAN;
	return (float)step->amount *
	       (float)(step->counting == EUSTALL_FOR_EACH_OF_ITS_LANES ? instruction->lanes : 1);
}

static uint32_t first_marks(const struct eustall_instruction *instruction,
			    const struct eustall_contribution *contribution)
{
	if (contribution->is_spill || contribution->mix == EUSTALL_MIX_MOVE ||
	    eustall_is_copy(instruction))
		return COPIES;
	if (instruction->class == EUSTALL_CLASS_GLOBAL_LOAD ||
	    instruction->class == EUSTALL_CLASS_LOCAL_LOAD)
		return SENDS | LOADS;
	if (eustall_opcode_is_message(instruction->opcode))
		return SENDS;
	if (eustall_opcode_is_matrix(instruction->opcode))
		return MULTIPLIES;
	/* A predicate that chooses between a value and zero changes none of its bits. */
	if (instruction->opcode == EUSTALL_OP_SEL && !instruction->condition)
		return COPIES;
	return instruction->opcode >= EUSTALL_OP_ADD ? COMPUTES : 0;
}

static void follow_addresses(const struct eustall_marks *marks)
{
	enum eustall_input values =
		EUSTALL_INPUT_STORED | EUSTALL_INPUT_LEFT | EUSTALL_INPUT_RIGHT | EUSTALL_INPUT_SUM;
	eustall_spread(marks,
		       (struct eustall_spread){ TO_ADDRESS, EUSTALL_UPSTREAM, SENDS, ARITHMETIC,
						.inputs = EUSTALL_ARITHMETIC_INPUTS |
							  EUSTALL_INPUT_ADDRESS });
	eustall_spread(marks, (struct eustall_spread){
				      TO_VALUE, EUSTALL_UPSTREAM, SENDS | MULTIPLIES, ARITHMETIC,
				      .inputs = EUSTALL_ARITHMETIC_INPUTS | values });
}

static bool lies_before_multiply(uint32_t marks)
{
	return marks & CARRIES_LOAD && marks & (TO_LEFT | TO_RIGHT);
}

/* What has passed one multiply, as the softmax of attention has, is no unpacking for the next. */
static void follow_operands(const struct eustall_marks *marks)
{
	enum eustall_input values = EUSTALL_INPUT_OPERAND | EUSTALL_INPUT_FACTOR;
	const struct eustall_spread sources[] = {
		{ OF_LOAD, EUSTALL_DOWNSTREAM, LOADS, ARITHMETIC, 0, values },
		{ OF_PRODUCT, EUSTALL_DOWNSTREAM, MULTIPLIES, ARITHMETIC, 0, values },
		{ IS_PRODUCT, EUSTALL_DOWNSTREAM, MULTIPLIES, COPIES | MULTIPLIES, 0,
		  EUSTALL_INPUT_OPERAND | EUSTALL_INPUT_SUM, .stays_in_turn = true },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(sources); i++)
		eustall_spread(marks, sources[i]);
	for (uint32_t i = 0; i < marks->flow->instruction_count; i++)
		if ((marks->of[i] & (OF_LOAD | OF_PRODUCT)) == OF_LOAD)
			marks->of[i] |= CARRIES_LOAD;
	eustall_spread(marks, (struct eustall_spread){ TO_LEFT, EUSTALL_UPSTREAM, MULTIPLIES,
						       CARRIES_LOAD | LOADS, LOADS,
						       values | EUSTALL_INPUT_LEFT });
	eustall_spread(marks, (struct eustall_spread){ TO_RIGHT, EUSTALL_UPSTREAM, MULTIPLIES,
						       CARRIES_LOAD | LOADS, LOADS,
						       values | EUSTALL_INPUT_RIGHT });
	for (uint32_t i = 0; i < marks->flow->instruction_count; i++)
		if (lies_before_multiply(marks->of[i]) && marks->of[i] & COMPUTES)
			marks->of[i] |= UNPACKS;
	eustall_spread(marks, (struct eustall_spread){ AFTER_UNPACKING, EUSTALL_DOWNSTREAM, UNPACKS,
						       CARRIES_LOAD, 0, values });
	eustall_spread(marks, (struct eustall_spread){ BEFORE_UNPACKING, EUSTALL_UPSTREAM, UNPACKS,
						       CARRIES_LOAD, 0, values });
}

static enum eustall_purpose purpose_of(uint32_t marks)
{
	if (lies_before_multiply(marks))
		return marks & (UNPACKS | AFTER_UNPACKING | BEFORE_UNPACKING)
			       ? EUSTALL_PURPOSE_UNPACKING
			       : EUSTALL_PURPOSE_REORDERING;
	return (marks & (TO_ADDRESS | TO_VALUE)) == TO_ADDRESS ? EUSTALL_PURPOSE_ADDRESS
							       : EUSTALL_NO_PURPOSE;
}

static struct eustall_error *find_ways(const struct eustall_parsed_code *code,
				       const struct eustall_flow *flow,
				       struct eustall_contribution *contributions)
{
	struct eustall_marks marks EUSTALL_CLEANUP(eustall_marks_deinit) = { 0 };
	EUSTALL_TRY(eustall_marks_init(&marks, flow));
	uint32_t all = 0;
	for (uint32_t i = 0; i < code->count; i++)
		all |= marks.of[i] = first_marks(&code->instructions[i], &contributions[i]);
	follow_addresses(&marks);
	if (all & MULTIPLIES)
		follow_operands(&marks);
	for (uint32_t i = 0; i < code->count; i++) {
		struct eustall_contribution *contribution = &contributions[i];
		uint32_t own = marks.of[i];
		if (!contribution->is_spill)
			contribution->purpose = EUSTALL_MAX(contribution->purpose, purpose_of(own));
		if (own & LOADS)
			contribution->feeds = (own & TO_LEFT ? EUSTALL_FEEDS_LEFT : 0) |
					      (own & TO_RIGHT ? EUSTALL_FEEDS_RIGHT : 0);
		contribution->continues_sum = own & MULTIPLIES && own & IS_PRODUCT;
	}
	return NULL;
}

/* The floats with which a quotient is estimated are none of the program's. */
static void count_as_integer(struct eustall_contribution *contribution)
{
	contribution->flops = 0;
	if (contribution->mix == EUSTALL_MIX_FLOAT || contribution->mix == EUSTALL_MIX_DOUBLE)
		contribution->mix = EUSTALL_MIX_INTEGER;
}

struct eustall_error *eustall_find_contributions(const struct eustall_plan *plan,
						 const struct eustall_flow *flow,
						 struct eustall_contribution *contributions)
{
	const struct eustall_parsed_code *code = plan->slice->code;
	for (uint32_t i = 0; i < code->count; i++) {
		const struct eustall_instruction *instruction = &code->instructions[i];
		contributions[i] = (struct eustall_contribution){
			amount_of(instruction, &plan->steps[i], EUSTALL_FLOPS),
			amount_of(instruction, &plan->steps[i], EUSTALL_LOADED_BYTES),
			amount_of(instruction, &plan->steps[i], EUSTALL_STORED_BYTES),
			mix_of(code, instruction),
			.is_followed = flow->node_count,
			.is_spill = plan->slice->spills[i],
		};
	}
	if (!flow->node_count)
		return NULL;
	EUSTALL_TRY(eustall_find_running_sums(code, plan->loops, flow, contributions));
	EUSTALL_TRY(find_ways(code, flow, contributions));
	EUSTALL_TRY(eustall_find_divisions(code, plan->slice->blocks, flow, contributions));
	for (uint32_t i = 0; i < code->count; i++)
		if (contributions[i].purpose >= EUSTALL_PURPOSE_DIVISION)
			count_as_integer(&contributions[i]);
	return NULL;
}
