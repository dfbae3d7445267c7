#include "isa/replay/compute.h"

#include "isa/replay/execution.h"

#define SETTLED_BY_COMPARING (EUSTALL_ON_POINTERS | EUSTALL_ON_PRIVATE | EUSTALL_ON_CHANCE)

/* Returns false if it is not followed. */
static bool calculate(struct eustall_execution *execution)
{
	const struct eustall_instruction *instruction = execution->instruction;
	struct eustall_calculation *calculation = execution->calculation;
	if (eustall_is_copy(instruction) && !instruction->condition) {
		memcpy(calculation->results, calculation->sources[0],
		       instruction->lanes * sizeof(uint64_t));
		return true;
	}
	for (uint32_t lane = 0; eustall_keeps_product(instruction) && lane < instruction->lanes;
	     lane++) {
		calculation->sources[0][lane] = execution->registers->products[lane];
		calculation->sources[1][lane] = 1;
	}
	if (eustall_selects_by_flag(instruction)) {
		EUSTALL_FOR_BITS(lane, execution->written)
			calculation->results[lane] =
				calculation
					->sources[!(execution->predicate.bits >> lane & 1)][lane];
		return !instruction->saturates &&
		       (!eustall_has_floats(instruction) ||
			instruction->sources[0].type == instruction->target.type);
	}
	return eustall_has_floats(instruction)
		       ? eustall_calculate_floats(calculation, execution->registers->control)
		       : eustall_calculate_integers(calculation);
}

static void make_up_results(struct eustall_execution *execution, uint32_t index)
{
	struct eustall_calculation *calculation = execution->calculation;
	for (uint32_t lane = 0; lane < execution->instruction->lanes; lane++) {
		uint64_t key = execution->registers->seed + index;
		for (int i = 0; i < EUSTALL_SOURCES; i++)
			key = eustall_mix(key, calculation->sources[i][lane]);
		calculation->results[lane] = calculation->more[lane] = eustall_made_up(key);
		calculation->differences[lane] = 0;
	}
}

/*
 * Where made-up values decide, the other outcome is as likely, so chance picks one for all lanes.
 * It is the same throughout a run, since a loop may not change the condition. Of four runs, two get
 * opposite outcomes, and one believes the assumed values, which pass most guards.
 */
static uint32_t guess(struct eustall_execution *execution, uint32_t index,
		      struct eustall_value flags)
{
	struct eustall_registers *registers = execution->registers;
	const struct eustall_instruction *instruction = execution->instruction;
	registers->has_guessed = true;
	if (registers->mixes_guesses && flags.depends & EUSTALL_BY_LOAD)
		return (uint32_t)eustall_mix(registers->seed, index);
	if (registers->run % 4 == EUSTALL_BELIEVING_RUN &&
	    !(flags.depends & EUSTALL_MADE_UP & ~EUSTALL_ASSUMED))
		return (uint32_t)flags.bits;
	bool *holds = &registers->guesses[instruction->flag_place % EUSTALL_REGISTER_BYTES];
	if (!instruction->first_lane)
		*holds = (eustall_mix(registers->run / 2, index) ^ registers->run) & 1;
	if (!(flags.depends & EUSTALL_ON_EQUALITY))
		return *holds ? UINT32_MAX : 0;
	const int64_t *differences = execution->calculation->differences;
	uint32_t equal = 0;
	EUSTALL_FOR_BITS(lane, *holds ? execution->written : 0)
		equal |= (uint32_t)(differences[lane] ==
				    differences[__builtin_ctz(execution->written)])
			 << lane;
	/* The one lane that is equal lies in the lower half. */
	if (instruction->first_lane && __builtin_popcount(equal) == 1)
		equal = 0;
	return instruction->condition == EUSTALL_IF_EQUAL ? equal : ~equal;
}

static void set_flags(struct eustall_execution *execution, uint32_t index, uint32_t depends)
{
	const struct eustall_instruction *instruction = execution->instruction;
	struct eustall_value flags = {
		execution->calculation->holds, depends,
		execution->results[__builtin_ctz(execution->written)].history
	};
	if (eustall_asks_equal(instruction) &&
	    (depends & EUSTALL_PER_LANE & ~EUSTALL_BY_FACTOR) == EUSTALL_BY_POSITION)
		flags.depends |= EUSTALL_ON_EQUALITY;
	if (eustall_starts_macro(instruction))
		flags = (struct eustall_value){ UINT32_MAX };
	else if (depends & EUSTALL_ON_CHANCE)
		flags.bits = guess(execution, index, flags);
	/* Where data has only chosen the way here, no position is held against it, as in a search.
	 */
	bool follows_guess = depends & EUSTALL_ON_DATA && !(depends & EUSTALL_ON_CHANCE);
	uint32_t settled = SETTLED_BY_COMPARING | (follows_guess ? EUSTALL_BY_POSITION : 0);
	EUSTALL_FOR_BITS(lane,
			 eustall_is_comparison(instruction->opcode) ? execution->written : 0) {
		execution->calculation->results[lane] = -(flags.bits >> lane & 1);
		execution->results[lane].depends =
			eustall_chosen_depends(execution->results[lane].depends & ~settled, 0);
	}
	flags.depends = (flags.depends & ~settled) | EUSTALL_ON_MASK;
	for (uint32_t half = 0; half < 2; half++) {
		uint32_t place = instruction->flag_place + half * EUSTALL_WORD_BYTES;
		uint32_t shift = half * EUSTALL_FLAG_WORD_LANES, first = instruction->first_lane;
		uint16_t written = (uint16_t)(execution->written << first >> shift);
		if (!written)
			continue;
		struct eustall_value old =
			eustall_read(execution->registers, place, EUSTALL_WORD_BYTES);
		struct eustall_value word = flags;
		word.bits = (old.bits & ~written) | (flags.bits << first >> shift & written);
		if (execution->written != execution->enabled)
			word.depends |= old.depends;
		eustall_write(execution->registers, place, EUSTALL_WORD_BYTES, word);
	}
}

/* What a predicate leaves as it was depends on the predicate no less than what it lets change. */
static void doubt_skipped(const struct eustall_execution *execution, bool sets_flags)
{
	const struct eustall_instruction *instruction = execution->instruction;
	const struct eustall_operand *target = &instruction->target;
	uint32_t depends = execution->predicate.depends;
	if (sets_flags)
		eustall_doubt_flags(execution->registers, instruction, depends | EUSTALL_ON_MASK);
	EUSTALL_FOR_BITS(lane, target->kind == EUSTALL_OPERAND_REGISTER
				       ? execution->enabled & ~execution->written
				       : 0)
		eustall_registers_doubt(execution->registers,
					target->place + lane * eustall_target_step(target),
					target->bytes, depends & ~EUSTALL_ON_EQUALITY);
}

void eustall_compute(struct eustall_registers *registers,
		     const struct eustall_instruction *instruction, uint32_t index, uint32_t active,
		     struct eustall_computed *ret)
{
	enum eustall_opcode opcode = instruction->opcode;
	struct eustall_execution execution;
	execution.registers = registers;
	execution.instruction = ret->calculation.instruction = instruction;
	execution.calculation = &ret->calculation;
	execution.active = active;
	execution.predicate = eustall_read_predicate(registers, instruction, active);
	execution.predicate.bits >>= instruction->first_lane;
	execution.enabled = eustall_enabled_lanes(instruction, active) >> instruction->first_lane;
	execution.written = execution.enabled &
			    (opcode == EUSTALL_OP_SEL ? UINT32_MAX : execution.predicate.bits);
	ret->lanes = execution.written;
	ret->calculation.holds = ret->depends = ret->lost_target = 0;
	ret->sets_flags =
		instruction->condition && opcode != EUSTALL_OP_SEL && opcode != EUSTALL_OP_CSEL;
	if (execution.written) {
		eustall_read_sources(&execution);
		bool is_followed = calculate(&execution);
		if (!is_followed)
			make_up_results(&execution, index);
		ret->depends = eustall_trace_origins(&execution, index, is_followed);
		if (ret->sets_flags)
			set_flags(&execution, index, ret->depends);
		ret->lost_target = eustall_write_results(&execution);
	}
	if (execution.written != execution.enabled)
		doubt_skipped(&execution, ret->sets_flags);
}
