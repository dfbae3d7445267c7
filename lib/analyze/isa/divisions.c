/*
 * IGC estimates a quotient in floating point, from the divisor's reciprocal and a constant that
 * keeps the estimate on one side, and corrects it with integers. It branches around a divisor of 0,
 * and takes a shorter way for operands of 64 bits that fit 32.
 *
 * Mesa scales the reciprocal to an integer, and multiplies by that. Then it twice compares the
 * remainder with the divisor, and adjusts the result.
 */
#include "isa/divisions.h"

#include "isa/marks.h"

/* For 32 bits: -0x1.8p-22f, or 1 + 0x1p-38 where doubles are fast. For 64 bits: -0x1p-48. */
#define FLOAT_BIAS 0xB4C00000
#define DOUBLE_BIAS 0x3FF0000000004000
#define LONG_BIAS 0xBCF0000000000000
/* Just below 2 to the 32nd. */
#define MESA_SCALE 0x4F7FFFFE
/* The longest chains of instructions from an estimate to the result. */
#define CORRECTION_STEPS 8
#define LONG_CORRECTION_STEPS 24

enum mark {
	/* What an instruction is. */
	MOVES = 1 << 0,
	TO_FLOAT = 1 << 1,
	TO_INTEGER = 1 << 2,
	/** A move, a conversion, a reciprocal, a sum or a product of floats. */
	MAY_ESTIMATE = 1 << 3,
	MAY_CORRECT = 1 << 4,
	/** It may take an operand apart, remove its sign or test it. */
	MAY_PREPARE = 1 << 5,
	INVERTS = 1 << 6,

	/* What its result depends on. */
	OF_INTEGER = 1 << 7,
	OF_RECIPROCAL = 1 << 8,
	OF_BIAS = 1 << 9,
	OF_LONG_BIAS = 1 << 10,
	OF_RESULT = 1 << 11,
	OF_LONG_RESULT = 1 << 12,

	/* What it is found to be. */
	STEP = 1 << 13,
	LONG_STEP = 1 << 14,
	STEPS = STEP | LONG_STEP,
	/** Of one width at a time: the floating part, and those from which that is searched. */
	ESTIMATES = 1 << 15,
	START = 1 << 16,
	PREPARES = 1 << 17,
	PREPARES_LONG = 1 << 18,
	SERVES_OTHERS = 1 << 19,
	ENDS_IN_LONG = 1 << 20,

	/* For Mesa's. */
	SCALES = 1 << 21,
	COMPARES = 1 << 22,
	/** It reads the outcome of a comparison. */
	ADJUSTS = 1 << 23,
	SELECTS = 1 << 24,
};

struct search {
	const struct eustall_parsed_code *code;
	const struct eustall_blocks *blocks;
	struct eustall_marks marks;
	/** For each instruction, how many more may follow it in a correction. */
	uint8_t *steps_left;
};

static void search_deinit(struct search *search)
{
	eustall_marks_deinit(&search->marks);
	free(search->steps_left);
}

bool eustall_scales_reciprocal(const struct eustall_instruction *instruction)
{
	const struct eustall_operand *factor = &instruction->sources[1];
	return instruction->opcode == EUSTALL_OP_MUL && factor->type == EUSTALL_TYPE_F &&
	       factor->kind == EUSTALL_OPERAND_IMMEDIATE && factor->immediate == MESA_SCALE;
}

static uint32_t bias_marks(const struct eustall_instruction *instruction)
{
	if (eustall_scales_reciprocal(instruction))
		return SCALES;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(instruction->sources); i++) {
		const struct eustall_operand *source = &instruction->sources[i];
		if (source->kind != EUSTALL_OPERAND_IMMEDIATE)
			continue;
		if (source->immediate == FLOAT_BIAS || source->immediate == DOUBLE_BIAS)
			return OF_BIAS;
		if (source->immediate == LONG_BIAS)
			return OF_LONG_BIAS;
	}
	return 0;
}

static uint32_t opcode_marks(const struct eustall_instruction *instruction)
{
	bool is_float = instruction->target.is_float;
	switch (instruction->opcode) {
	case EUSTALL_OP_MOV:
		if (is_float != instruction->sources[0].is_float)
			return MAY_ESTIMATE | MAY_PREPARE | (is_float ? TO_FLOAT : TO_INTEGER);
		return MAY_ESTIMATE | MAY_PREPARE | MAY_CORRECT | MOVES;
	case EUSTALL_OP_MATH:
		return instruction->function == EUSTALL_MATH_INV ? MAY_ESTIMATE | INVERTS : 0;
	case EUSTALL_OP_ADD:
	case EUSTALL_OP_MAD:
	case EUSTALL_OP_MUL:
		return is_float ? MAY_ESTIMATE : MAY_CORRECT;
	case EUSTALL_OP_ADD3:
	case EUSTALL_OP_BFN:
	case EUSTALL_OP_MACH:
	case EUSTALL_OP_MACL:
	case EUSTALL_OP_MADW:
	case EUSTALL_OP_MULLH:
		return MAY_CORRECT;
	case EUSTALL_OP_CMP:
		return MAY_CORRECT | MAY_PREPARE | COMPARES;
	case EUSTALL_OP_SEL:
		return MAY_CORRECT | MAY_PREPARE | SELECTS;
	case EUSTALL_OP_XOR:
		return MAY_CORRECT | MAY_PREPARE;
	case EUSTALL_OP_ASR:
	case EUSTALL_OP_OR:
		return MAY_PREPARE;
	default:
		return 0;
	}
}

static void spread(const struct search *search, uint32_t mark, enum eustall_direction direction,
		   uint32_t from, uint32_t into, uint32_t until)
{
	eustall_spread(&search->marks,
		       (struct eustall_spread){ mark, direction, from, into, until,
						EUSTALL_ARITHMETIC_INPUTS | EUSTALL_INPUT_GUARD });
}

/* START goes to the nodes that have all of these marks, and to no other. */
static void start_at(const struct search *search, uint32_t all)
{
	uint32_t *of = search->marks.of;
	for (uint32_t node = 0; node < search->marks.flow->node_count; node++)
		of[node] = (of[node] & all) == all ? of[node] | START : of[node] & ~START;
}

static void follow_biases(const struct search *search)
{
	spread(search, OF_INTEGER, EUSTALL_DOWNSTREAM, TO_FLOAT, MOVES | INVERTS, INVERTS);
	start_at(search, OF_INTEGER | INVERTS);
	spread(search, OF_RECIPROCAL, EUSTALL_DOWNSTREAM, START, MAY_ESTIMATE, TO_INTEGER);
	spread(search, OF_BIAS, EUSTALL_DOWNSTREAM, OF_BIAS, MAY_ESTIMATE, TO_INTEGER);
	spread(search, OF_LONG_BIAS, EUSTALL_DOWNSTREAM, OF_LONG_BIAS, MAY_ESTIMATE, TO_INTEGER);
}

/* Nothing in the code shows where a correction ends, but it stays in its block, and is short. */
static bool corrects(const struct search *search, uint32_t index, uint8_t most_steps)
{
	const uint32_t *of = search->marks.of;
	uint8_t left = UINT8_MAX;
	EUSTALL_FOR_LINKS(link, search->marks.flow, index, EUSTALL_UPSTREAM) {
		if (of[index] & TO_INTEGER && of[link->node] & (ESTIMATES | START))
			left = most_steps + 1;
		else if (of[index] & MAY_CORRECT && link->node < index &&
			 search->steps_left[link->node])
			left = EUSTALL_MIN(left, search->steps_left[link->node] - 1);
	}
	search->steps_left[index] = left == UINT8_MAX ? 0 : left;
	return search->steps_left[index];
}

static void find_steps(const struct search *search, uint32_t bias, uint32_t step,
		       uint8_t most_steps)
{
	uint32_t *of = search->marks.of;
	start_at(search, bias | OF_RECIPROCAL);
	spread(search, ESTIMATES, EUSTALL_UPSTREAM, START, MAY_ESTIMATE, TO_FLOAT);
	for (uint32_t i = 0; i < search->code->count; i++)
		if (corrects(search, i, most_steps) || of[i] & (ESTIMATES | START))
			of[i] |= step;
	for (uint32_t node = 0; node < search->marks.flow->node_count; node++)
		of[node] &= ~ESTIMATES;
}

/* The shorter way of a long division is known by the merge of their results. */
static void find_shorter_ways(const struct search *search)
{
	uint32_t *of = search->marks.of;
	spread(search, OF_RESULT, EUSTALL_DOWNSTREAM, STEP, MOVES, 0);
	spread(search, OF_LONG_RESULT, EUSTALL_DOWNSTREAM, LONG_STEP, MOVES, 0);
	start_at(search, OF_RESULT | OF_LONG_RESULT);
	for (uint32_t i = 0; i < search->code->count; i++)
		of[i] &= ~START;
	spread(search, ENDS_IN_LONG, EUSTALL_UPSTREAM, START, STEP | OF_RESULT, 0);
	for (uint32_t i = 0; i < search->code->count; i++)
		if (of[i] & ENDS_IN_LONG)
			of[i] = (of[i] & ~STEP) | LONG_STEP;
}

static bool branches_forward(const struct eustall_parsed_code *code, uint32_t index)
{
	const struct eustall_instruction *instruction = &code->instructions[index];
	return eustall_opcode_is_branch(instruction->opcode) &&
	       !eustall_opcode_is_call(instruction->opcode) && instruction->target_count &&
	       instruction->targets[0] > code->offsets[index];
}

/* It has nothing but steps, branches and the constant result for a divisor of 0. */
static bool only_connects(const struct search *search, const struct eustall_basic_block *block)
{
	for (uint32_t i = block->first; i < block->end; i++) {
		const struct eustall_instruction *instruction = &search->code->instructions[i];
		if (!(search->marks.of[i] & STEPS) && !branches_forward(search->code, i) &&
		    (instruction->opcode != EUSTALL_OP_MOV ||
		     instruction->sources[0].kind != EUSTALL_OPERAND_IMMEDIATE))
			return false;
	}
	return true;
}

/*
 * A block that turns an estimate into an integer has its own changes of the rounding, and branches
 * before and after it. Returns the marks of the steps that may go on in the next block on this way.
 */
static uint32_t find_branches(const struct search *search, const struct eustall_basic_block *block,
			      uint32_t steps, bool is_backwards)
{
	uint32_t *of = search->marks.of, own = 0;
	bool connects = steps && only_connects(search, block);
	for (uint32_t i = block->first; i < block->end; i++)
		own |= of[i] & TO_INTEGER ? of[i] & STEPS : 0;
	for (uint32_t i = block->first; i < block->end; i++) {
		bool branches = branches_forward(search->code, i);
		if (connects || (branches && is_backwards))
			of[i] |= steps;
		if (branches || search->code->instructions[i].target.kind == EUSTALL_OPERAND_STATE)
			of[i] |= own;
	}
	return own ?: connects ? steps : 0;
}

/* What prepares the operands belongs to a division if nothing else reads it. */
static void find_preparations(const struct search *search)
{
	uint32_t *of = search->marks.of, count = search->code->count;
	/* Signs are removed with an addition between an asr and an xor, or after them. */
	for (uint32_t i = 0; i < count; i++)
		EUSTALL_FOR_LINKS(link, search->marks.flow, i, EUSTALL_UPSTREAM)
			if (search->code->instructions[i].opcode == EUSTALL_OP_ADD &&
			    link->node < count &&
			    search->code->instructions[link->node].opcode == EUSTALL_OP_ASR)
				of[i] |= MAY_PREPARE;
	/* A product of integers begins in the accumulator, with operands that need be no steps. */
	for (uint32_t i = 0; i < count; i++)
		if (search->code->instructions[i].opcode == EUSTALL_OP_MUL &&
		    search->code->instructions[i].target.place >= EUSTALL_GENERAL_BYTES)
			of[i] |= MAY_PREPARE;
	for (uint32_t i = 0; i < search->marks.flow->node_count; i++) {
		of[i] &= of[i] & STEPS ? ~(START | MAY_PREPARE) : ~START;
		of[i] |= i < count && !(of[i] & (STEPS | MAY_PREPARE)) ? START : 0;
	}
	spread(search, PREPARES, EUSTALL_UPSTREAM, STEP, MAY_PREPARE, 0);
	spread(search, PREPARES_LONG, EUSTALL_UPSTREAM, LONG_STEP, MAY_PREPARE, 0);
	eustall_spread(&search->marks,
		       (struct eustall_spread){ SERVES_OTHERS, EUSTALL_UPSTREAM, START, MAY_PREPARE,
						.inputs = EUSTALL_ALL_INPUTS });
	for (uint32_t i = 0; i < count; i++)
		if (of[i] & (PREPARES | PREPARES_LONG) && !(of[i] & SERVES_OTHERS))
			of[i] |= of[i] & PREPARES_LONG ? LONG_STEP : STEP;
}

/* Give a mark to each instruction that reads a comparison which has all of these marks. */
static void mark_readers(const struct search *search, uint32_t all, uint32_t mark)
{
	uint32_t *of = search->marks.of;
	start_at(search, COMPARES | all);
	spread(search, mark, EUSTALL_DOWNSTREAM, START, MAY_CORRECT, MAY_CORRECT);
	for (uint32_t node = search->code->count; node < search->marks.flow->node_count; node++)
		of[node] &= ~mark;
}

static void find_mesa_steps(const struct search *search)
{
	mark_readers(search, 0, ADJUSTS);
	spread(search, STEP, EUSTALL_UPSTREAM, SCALES, MAY_ESTIMATE, TO_FLOAT);
	spread(search, STEP, EUSTALL_DOWNSTREAM, SCALES, TO_INTEGER | MAY_CORRECT,
	       COMPARES | ADJUSTS);
	/* What the first comparison has selected leads to the second. */
	start_at(search, STEP | ADJUSTS | SELECTS);
	spread(search, ESTIMATES, EUSTALL_DOWNSTREAM, START, MAY_CORRECT, COMPARES | ADJUSTS);
	for (uint32_t i = 0; i < search->code->count; i++)
		if (search->marks.of[i] & (SCALES | ESTIMATES))
			search->marks.of[i] |= STEP;
	mark_readers(search, STEP, STEP);
}

static void find_igc_steps(const struct search *search)
{
	const struct eustall_blocks *blocks = search->blocks;
	follow_biases(search);
	find_steps(search, OF_BIAS, STEP, CORRECTION_STEPS);
	find_steps(search, OF_LONG_BIAS, LONG_STEP, LONG_CORRECTION_STEPS);
	find_shorter_ways(search);
	for (uint32_t i = 0, steps = 0; i < blocks->count; i++)
		steps = find_branches(search, &blocks->items[i], steps, false);
	for (uint32_t i = blocks->count, steps = 0; i--;)
		steps = find_branches(search, &blocks->items[i], steps, true);
}

struct eustall_error *eustall_find_divisions(const struct eustall_parsed_code *code,
					     const struct eustall_blocks *blocks,
					     const struct eustall_flow *flow,
					     struct eustall_contribution *contributions)
{
	struct search search EUSTALL_CLEANUP(search_deinit) = { code, blocks };
	EUSTALL_TRY(eustall_marks_init(&search.marks, flow));
	if (!(search.steps_left = calloc(code->count + 1, sizeof(*search.steps_left))))
		return eustall_error_nomem();
	uint32_t *of = search.marks.of, all = 0;
	for (uint32_t i = 0; i < code->count; i++)
		all |= of[i] =
			opcode_marks(&code->instructions[i]) | bias_marks(&code->instructions[i]);
	if (all & (OF_BIAS | OF_LONG_BIAS))
		find_igc_steps(&search);
	else if (all & SCALES)
		find_mesa_steps(&search);
	else
		return NULL;
	find_preparations(&search);
	for (uint32_t i = 0; i < code->count; i++)
		if (of[i] & STEPS)
			contributions[i].purpose = of[i] & LONG_STEP ? EUSTALL_PURPOSE_LONG_DIVISION
								     : EUSTALL_PURPOSE_DIVISION;
	return NULL;
}
