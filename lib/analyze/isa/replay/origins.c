/* What the results of arithmetic depend on. */
#include "isa/replay/execution.h"

static bool has_position(uint32_t depends)
{
	return depends & EUSTALL_BY_POSITION;
}

static uint32_t product_depends(uint32_t a, uint32_t b)
{
	return (has_position(a) && b & EUSTALL_MADE_UP) || (has_position(b) && a & EUSTALL_MADE_UP)
		       ? EUSTALL_BY_FACTOR
		       : 0;
}

/* With a made-up mask or shift, a lane's position would give a made-up pattern. */
static uint32_t masking_depends(const uint32_t *sources)
{
	bool has_lanes = false, has_mask = false;
	for (int i = 0; i < EUSTALL_SOURCES; i++) {
		has_lanes |= has_position(sources[i]) && !(sources[i] & EUSTALL_ON_MASK);
		has_mask |= !(sources[i] & EUSTALL_PER_LANE) && sources[i] & EUSTALL_MADE_UP;
	}
	return has_lanes && has_mask ? EUSTALL_BY_UNKNOWN : 0;
}

/*
 * min(index, size) and max(index, constant) guard the edges of an array, so for all but a few
 * threads they give the index. With made-up values they might not.
 */
static uint32_t choose_extreme(struct eustall_execution *execution, uint32_t lane,
			       const uint32_t *sources)
{
	int index = !has_position(sources[0]);
	uint32_t bound = sources[!index];
	bool is_minimum = execution->instruction->condition & EUSTALL_IF_LESS;
	if (bound & EUSTALL_PER_LANE || is_minimum != ((bound & EUSTALL_MADE_UP) != 0))
		return EUSTALL_BY_UNKNOWN;
	execution->calculation->results[lane] = execution->calculation->sources[index][lane];
	return 0;
}

/* What it means for a pattern that a lane's position has met something that is made up. */
static uint32_t shape_depends(struct eustall_execution *execution, uint32_t lane)
{
	const struct eustall_instruction *instruction = execution->instruction;
	uint32_t sources[EUSTALL_SOURCES];
	for (int i = 0; i < EUSTALL_SOURCES; i++)
		sources[i] = execution->sources[i][lane].depends;
	if (eustall_is_copy(instruction) || eustall_selects_by_flag(instruction) ||
	    eustall_is_comparison(instruction->opcode))
		return 0;
	if (eustall_has_floats(instruction))
		return EUSTALL_BY_UNKNOWN;
	switch (instruction->opcode) {
	case EUSTALL_OP_MUL:
	case EUSTALL_OP_MAC:
	case EUSTALL_OP_MACH:
	case EUSTALL_OP_MACL:
	case EUSTALL_OP_MADW:
	case EUSTALL_OP_MULLH:
		return product_depends(sources[0], sources[1]);
	case EUSTALL_OP_MAD:
		return product_depends(sources[1], sources[2]);
	case EUSTALL_OP_SHL:
		return has_position(sources[1]) ? EUSTALL_BY_UNKNOWN
						: product_depends(sources[0], sources[1]);
	case EUSTALL_OP_MOV:
	case EUSTALL_OP_ADD:
	case EUSTALL_OP_ADD3:
	case EUSTALL_OP_ADDC:
	case EUSTALL_OP_SUBB:
	case EUSTALL_OP_OR:
		return 0;
	case EUSTALL_OP_SEL:
		return choose_extreme(execution, lane, sources);
	case EUSTALL_OP_BFN:
		/* Compilers write sums as an or, which keeps a position where the rest is zero. */
		if ((instruction->truth_table & 0x17) == 0x16 ||
		    (instruction->truth_table & 0x0f) == 0x0e)
			return 0;
		return masking_depends(sources);
	default:
		return masking_depends(sources);
	}
}

/* The distance between two pointers is not known, nor is an alignment beyond a cache line. */
static bool needs_pointer_value(const struct eustall_instruction *instruction, uint32_t depends)
{
	uint32_t marks = depends >> EUSTALL_POINTER_SHIFT;
	const struct eustall_operand *mask = &instruction->sources[1];
	return marks & marks >> EUSTALL_POINTER_BITS ||
	       (marks && instruction->opcode == EUSTALL_OP_AND &&
		mask->kind == EUSTALL_OPERAND_IMMEDIATE &&
		mask->immediate >= EUSTALL_REGISTER_BYTES && mask->immediate <= INT16_MAX);
}

/* Whether a step has lost something of a value, as those of a remainder do. Extensions do not. */
static bool loses_bits(const struct eustall_execution *execution, uint32_t lane)
{
	const struct eustall_instruction *instruction = execution->instruction;
	const struct eustall_calculation *calculation = execution->calculation;
	uint64_t a = calculation->sources[0][lane], b = calculation->sources[1][lane];
	uint64_t c = calculation->sources[2][lane], result = calculation->results[lane];
	switch (instruction->opcode) {
	case EUSTALL_OP_ADD:
	case EUSTALL_OP_ADD3:
	case EUSTALL_OP_ADDC:
	case EUSTALL_OP_CMP:
	case EUSTALL_OP_NOT:
	case EUSTALL_OP_SEL:
	case EUSTALL_OP_SHL:
	case EUSTALL_OP_SUBB:
		return false;
	case EUSTALL_OP_MOV:
		return instruction->sources[0].is_float && !instruction->target.is_float;
	case EUSTALL_OP_MAD:
		return execution->sources[1][lane].depends & execution->sources[2][lane].depends &
		       EUSTALL_ON_GROUP;
	case EUSTALL_OP_MUL:
	case EUSTALL_OP_MACL:
	case EUSTALL_OP_MADW:
		return execution->sources[0][lane].depends & execution->sources[1][lane].depends &
		       EUSTALL_ON_GROUP;
	case EUSTALL_OP_ASR:
	case EUSTALL_OP_SHR:
		return result + 1 > 1 && result << (b & 63) != a;
	case EUSTALL_OP_MACH:
		return (uint32_t)(result + 1) > 1;
	default:
		return result != a && result != b && result != (a | b | c) && result != ~a;
	}
}

uint32_t eustall_trace_origins(struct eustall_execution *execution, uint32_t index,
			       bool is_followed)
{
	const struct eustall_instruction *instruction = execution->instruction;
	/* A copy keeps its history, so that a value which is only moved about is seen to stay. */
	bool copies = instruction->opcode == EUSTALL_OP_MOV && !instruction->predicate.is_present;
	bool selects = eustall_selects_by_flag(instruction) &&
		       !(execution->predicate.depends & EUSTALL_MADE_UP);
	uint32_t common = execution->predicate.depends & ~EUSTALL_ON_EQUALITY, all = 0;
	if (instruction->lanes == 1)
		common |= execution->predicate.depends & EUSTALL_ON_EQUALITY;
	common |= is_followed ? 0 : eustall_by_chance(EUSTALL_ON_UNFOLLOWED);
	EUSTALL_FOR_BITS(lane, execution->written) {
		struct eustall_origin a = execution->sources[0][lane],
				      b = execution->sources[1][lane];
		struct eustall_origin c = execution->sources[2][lane], result = a;
		if (selects)
			a = b = execution->predicate.bits >> lane & 1 ? a : b;
		result.depends = a.depends | b.depends | c.depends;
		result.depends |= eustall_chosen_depends(common, result.depends);
		if (!copies) {
			uint32_t sum = a.history * 3 + b.history * 5 + c.history * 7 +
				       execution->predicate.history + index;
			result.history = (sum ^ sum >> 15) * 0x85ebca6b;
		}
		if (needs_pointer_value(instruction, result.depends))
			result.depends |= eustall_by_chance(EUSTALL_ON_POINTER_VALUE);
		if (result.depends & EUSTALL_ON_GROUP &&
		    !(result.depends & (EUSTALL_ON_REMAINDER | EUSTALL_ON_MASK)) &&
		    loses_bits(execution, lane))
			result.depends |= EUSTALL_ON_REMAINDER;
		if (!is_followed && result.depends & EUSTALL_PER_LANE)
			result.depends |= EUSTALL_BY_UNKNOWN;
		else if (result.depends & EUSTALL_MADE_UP && has_position(result.depends))
			result.depends |= shape_depends(execution, lane);
		execution->results[lane] = result;
		all |= result.depends;
	}
	return all;
}
