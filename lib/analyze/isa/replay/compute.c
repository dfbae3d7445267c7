#include "isa/replay/compute.h"

#define ACCUMULATOR_PLACE (EUSTALL_ACCUMULATORS * EUSTALL_REGISTER_BYTES)
#define ADDRESS_BYTES 2
#define FLAG_WORD_LANES 16
#define SETTLED_BY_COMPARING (EUSTALL_ON_POINTERS | EUSTALL_ON_PRIVATE | EUSTALL_ON_CHANCE)

/* Lanes are counted from the instruction's first. */
struct step {
	struct eustall_registers *registers;
	const struct eustall_instruction *instruction;
	struct eustall_calculation *calculation;
	/** The lanes that are switched on, and those of them that are written. */
	uint32_t enabled, written;
	uint32_t active;
	struct eustall_value predicate;
	struct eustall_origin sources[EUSTALL_SOURCES][EUSTALL_MAX_LANES];
	struct eustall_origin results[EUSTALL_MAX_LANES];
};

static void put_source(struct step *step, int source, uint32_t lane, struct eustall_value value)
{
	step->calculation->sources[source][lane] = value.bits;
	step->sources[source][lane] = (struct eustall_origin){ value.depends, value.history };
}

/* What all lanes take from one place does not differ between them. */
static uint32_t shared(const struct eustall_instruction *instruction, uint32_t depends)
{
	bool keeps_bits = instruction->truth_table || instruction->opcode == EUSTALL_OP_MOV ||
			  instruction->opcode == EUSTALL_OP_SEL;
	return depends & EUSTALL_ON_MASK && keeps_bits
		       ? depends
		       : depends & ~(EUSTALL_PER_LANE | EUSTALL_ON_MASK | EUSTALL_ON_EQUALITY);
}

static struct eustall_value read_state(const struct step *step, enum eustall_state state)
{
	switch (state) {
	case EUSTALL_STATE_CONTROL:
		return (struct eustall_value){ step->registers->control };
	case EUSTALL_STATE_DISPATCHED:
		return (struct eustall_value){ step->registers->dispatched };
	case EUSTALL_STATE_ENABLED:
		return (struct eustall_value){ step->active, 0, step->active };
	default:
		return (struct eustall_value){ 0, eustall_by_chance(EUSTALL_ON_UNFOLLOWED),
					       eustall_new_history(step->registers) };
	}
}

static struct eustall_value read_scalar(const struct step *step,
					const struct eustall_operand *operand)
{
	if (operand->kind == EUSTALL_OPERAND_STATE)
		return read_state(step, operand->state);
	if (operand->kind != EUSTALL_OPERAND_REGISTER)
		return (struct eustall_value){ operand->kind ? operand->immediate : 0 };
	struct eustall_value value = eustall_read(step->registers, operand->place, operand->bytes);
	value.depends = shared(step->instruction, value.depends);
	return value;
}

/* Its bits are the place of a lane's element. That is made up if it lies outside the registers. */
static struct eustall_value find_indirect(const struct step *step,
					  const struct eustall_operand *operand, uint32_t lane)
{
	uint32_t row = operand->has_row_addresses ? lane / operand->width : 0;
	struct eustall_value place =
		eustall_read(step->registers, operand->place + row * ADDRESS_BYTES, ADDRESS_BYTES);
	place.bits = (uint16_t)(place.bits + operand->indirect_offset) +
		     eustall_element_offset(operand, lane - row * operand->width);
	if (place.bits >= (uint64_t)step->registers->count * EUSTALL_REGISTER_BYTES &&
	    !(place.depends & EUSTALL_MADE_UP))
		place.depends |= EUSTALL_ON_UNFOLLOWED;
	return place;
}

static void read_indirect(struct step *step, int source)
{
	const struct eustall_operand *operand = &step->instruction->sources[source];
	uint64_t first = find_indirect(step, operand, __builtin_ctz(step->enabled)).bits;
	bool is_broadcast = true;
	for (uint32_t lane = 0; lane < step->instruction->lanes; lane++) {
		struct eustall_value place = find_indirect(step, operand, lane), value = place;
		is_broadcast &= place.bits == first || !(step->enabled >> lane & 1);
		if (place.depends & EUSTALL_MADE_UP) {
			is_broadcast &= !(place.depends & EUSTALL_PER_LANE);
			value.depends |= EUSTALL_ON_CHANCE |
					 (place.depends & EUSTALL_BY_LOAD ? 0 : EUSTALL_BY_UNKNOWN);
			value.history = eustall_new_history(step->registers);
		} else {
			value = eustall_read(step->registers, (uint32_t)place.bits, operand->bytes);
			value.depends |= place.depends;
			value.history += place.history;
		}
		put_source(step, source, lane, value);
	}
	for (uint32_t lane = 0; is_broadcast && lane < step->instruction->lanes; lane++)
		step->sources[source][lane].depends &= ~EUSTALL_PER_LANE;
}

/* Each size gets a loop of its own. */
__attribute__((always_inline)) static inline void read_region(struct step *step, int source,
							      uint32_t bytes)
{
	const struct eustall_operand operand = step->instruction->sources[source];
	uint32_t row = operand.place, column = 0, lanes = step->instruction->lanes;
	for (uint32_t lane = 0; lane < lanes; lane++) {
		put_source(step, source, lane,
			   eustall_read(step->registers, row + column * operand.stride * bytes,
					bytes));
		if (++column == operand.width) {
			column = 0;
			row += operand.row_stride * bytes;
		}
	}
}

static void apply_modifiers(const struct eustall_operand *operand, uint64_t *values, uint32_t count)
{
	for (uint32_t lane = 0; operand->bytes && !operand->is_float && lane < count; lane++)
		values[lane] = eustall_extend(values[lane], operand);
	if (!operand->is_absolute && !operand->is_negated && !operand->is_inverted)
		return;
	uint64_t sign = UINT64_C(1) << (operand->is_float ? 8 * operand->bytes - 1 : 63);
	for (uint32_t lane = 0; lane < count; lane++) {
		uint64_t bits = values[lane];
		if (operand->is_negated != (operand->is_absolute && bits & sign))
			bits = operand->is_float ? bits ^ sign : -bits;
		values[lane] = operand->is_inverted ? ~bits : bits;
	}
}

static void read_source(struct step *step, int source)
{
	const struct eustall_operand *operand = &step->instruction->sources[source];
	uint32_t lanes = step->instruction->lanes;
	if (operand->kind == EUSTALL_OPERAND_INDIRECT) {
		read_indirect(step, source);
	} else if (operand->kind == EUSTALL_OPERAND_VECTOR) {
		for (uint32_t lane = 0; lane < lanes; lane++) {
			uint64_t bits = operand->immediate >> 4 * (lane % 8) & 0xf;
			bits -= operand->is_signed && bits > 7 ? 16 : 0;
			put_source(step, source, lane,
				   (struct eustall_value){ bits, EUSTALL_BY_POSITION });
		}
	} else if (operand->kind != EUSTALL_OPERAND_REGISTER || lanes == 1 ||
		   (!operand->row_stride && !operand->stride)) {
		struct eustall_value value = read_scalar(step, operand);
		apply_modifiers(operand, &value.bits, 1);
		for (uint32_t lane = 0; lane < lanes; lane++)
			put_source(step, source, lane, value);
		return;
	} else if (operand->bytes == 4) {
		read_region(step, source, 4);
	} else if (operand->bytes == 8) {
		read_region(step, source, 8);
	} else {
		read_region(step, source, operand->bytes);
	}
	apply_modifiers(operand, step->calculation->sources[source], lanes);
}

static bool has_floats(const struct eustall_instruction *instruction)
{
	const struct eustall_operand *sources = instruction->sources;
	/* The target of a comparison has only ones or zeros. */
	return sources[0].is_float || sources[1].is_float ||
	       (instruction->target.is_float && !eustall_is_comparison(instruction->opcode));
}

static bool selects_by_flag(const struct eustall_instruction *instruction)
{
	return instruction->opcode == EUSTALL_OP_SEL && !instruction->condition;
}

/* Returns false if it is not followed. */
static bool calculate(struct step *step)
{
	const struct eustall_instruction *instruction = step->instruction;
	struct eustall_calculation *calculation = step->calculation;
	if (eustall_is_copy(instruction) && !instruction->condition) {
		memcpy(calculation->results, calculation->sources[0],
		       instruction->lanes * sizeof(uint64_t));
		return true;
	}
	if (selects_by_flag(instruction)) {
		EUSTALL_FOR_BITS(lane, step->written)
			calculation->results[lane] =
				calculation->sources[!(step->predicate.bits >> lane & 1)][lane];
		return !instruction->saturates &&
		       (!has_floats(instruction) ||
			instruction->sources[0].type == instruction->target.type);
	}
	return has_floats(instruction)
		       ? eustall_calculate_floats(calculation, step->registers->control)
		       : eustall_calculate_integers(calculation);
}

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
static uint32_t choose_extreme(struct step *step, uint32_t lane, const uint32_t *sources)
{
	int index = !has_position(sources[0]);
	uint32_t bound = sources[!index];
	bool is_minimum = step->instruction->condition & EUSTALL_IF_LESS;
	if (bound & EUSTALL_PER_LANE || is_minimum != ((bound & EUSTALL_MADE_UP) != 0))
		return EUSTALL_BY_UNKNOWN;
	step->calculation->results[lane] = step->calculation->sources[index][lane];
	return 0;
}

/* What it means for a pattern that a lane's position has met something that is made up. */
static uint32_t shape_depends(struct step *step, uint32_t lane)
{
	const struct eustall_instruction *instruction = step->instruction;
	uint32_t sources[EUSTALL_SOURCES];
	for (int i = 0; i < EUSTALL_SOURCES; i++)
		sources[i] = step->sources[i][lane].depends;
	if (eustall_is_copy(instruction) || selects_by_flag(instruction) ||
	    eustall_is_comparison(instruction->opcode))
		return 0;
	if (has_floats(instruction))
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
		return choose_extreme(step, lane, sources);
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

static bool mixes_pointers(uint32_t depends)
{
	uint32_t pointers = depends & EUSTALL_ON_POINTERS;
	return pointers & (pointers - 1);
}

/* Returns what any result depends on. */
static uint32_t trace_origins(struct step *step, uint32_t index, bool is_followed)
{
	const struct eustall_instruction *instruction = step->instruction;
	/* A copy keeps its history, so that a value which is only moved about is seen to stay. */
	bool copies = instruction->opcode == EUSTALL_OP_MOV && !instruction->predicate.is_present;
	bool selects = selects_by_flag(instruction) && !(step->predicate.depends & EUSTALL_MADE_UP);
	uint32_t common = step->predicate.depends & ~EUSTALL_ON_EQUALITY, all = 0;
	if (instruction->lanes == 1)
		common |= step->predicate.depends & EUSTALL_ON_EQUALITY;
	common |= is_followed ? 0 : eustall_by_chance(EUSTALL_ON_UNFOLLOWED);
	EUSTALL_FOR_BITS(lane, step->written) {
		struct eustall_origin a = step->sources[0][lane], b = step->sources[1][lane];
		struct eustall_origin c = step->sources[2][lane], result = a;
		if (selects)
			a = b = step->predicate.bits >> lane & 1 ? a : b;
		result.depends = a.depends | b.depends | c.depends;
		result.depends |= eustall_chosen_depends(common, result.depends);
		if (!copies) {
			uint32_t sum = a.history * 3 + b.history * 5 + c.history * 7 +
				       step->predicate.history + index;
			result.history = (sum ^ sum >> 15) * 0x85ebca6b;
		}
		if (mixes_pointers(result.depends))
			result.depends |= eustall_by_chance(EUSTALL_ON_UNFOLLOWED);
		if (!is_followed && result.depends & EUSTALL_PER_LANE)
			result.depends |= EUSTALL_BY_UNKNOWN;
		else if (result.depends & EUSTALL_MADE_UP && has_position(result.depends))
			result.depends |= shape_depends(step, lane);
		step->results[lane] = result;
		all |= result.depends;
	}
	return all;
}

static void make_up_results(struct step *step, uint32_t index)
{
	struct eustall_calculation *calculation = step->calculation;
	for (uint32_t lane = 0; lane < step->instruction->lanes; lane++) {
		uint64_t key = step->registers->seed + index;
		for (int i = 0; i < EUSTALL_SOURCES; i++)
			key = eustall_mix(key, calculation->sources[i][lane]);
		calculation->results[lane] = calculation->more[lane] = eustall_made_up(key);
		calculation->differences[lane] = 0;
	}
}

static bool asks_equal(const struct eustall_instruction *instruction)
{
	return instruction->condition == EUSTALL_IF_EQUAL ||
	       instruction->condition == (EUSTALL_IF_LESS | EUSTALL_IF_GREATER);
}

/*
 * Where made-up values decide, the other outcome is as likely, so chance picks one for all lanes.
 * It is the same throughout a run, since a loop may not change the condition. Of four runs, two get
 * opposite outcomes, and one believes the assumed values, which pass most guards.
 */
static uint32_t guess(struct step *step, uint32_t index, struct eustall_value flags)
{
	struct eustall_registers *registers = step->registers;
	const struct eustall_instruction *instruction = step->instruction;
	registers->has_guessed = true;
	if (registers->run % 4 == 2 && !(flags.depends & EUSTALL_MADE_UP & ~EUSTALL_ASSUMED))
		return (uint32_t)flags.bits;
	bool *holds = &registers->guesses[instruction->flag_place % EUSTALL_REGISTER_BYTES];
	if (!instruction->first_lane)
		*holds = (eustall_mix(registers->run / 2, index) ^ registers->run) & 1;
	if (!(flags.depends & EUSTALL_ON_EQUALITY))
		return *holds ? UINT32_MAX : 0;
	const int64_t *differences = step->calculation->differences;
	uint32_t equal = 0;
	EUSTALL_FOR_BITS(lane, *holds ? step->written : 0)
		equal |= (uint32_t)(differences[lane] == differences[__builtin_ctz(step->written)])
			 << lane;
	/* The one lane that is equal lies in the lower half. */
	if (instruction->first_lane && __builtin_popcount(equal) == 1)
		equal = 0;
	return instruction->condition == EUSTALL_IF_EQUAL ? equal : ~equal;
}

static void set_flags(struct step *step, uint32_t index, uint32_t depends)
{
	const struct eustall_instruction *instruction = step->instruction;
	struct eustall_value flags = { step->calculation->holds, depends,
				       step->results[__builtin_ctz(step->written)].history };
	if (asks_equal(instruction) &&
	    (depends & EUSTALL_PER_LANE & ~EUSTALL_BY_FACTOR) == EUSTALL_BY_POSITION)
		flags.depends |= EUSTALL_ON_EQUALITY;
	if (eustall_starts_macro(instruction))
		flags = (struct eustall_value){ UINT32_MAX };
	else if (depends & EUSTALL_ON_CHANCE)
		flags.bits = guess(step, index, flags);
	EUSTALL_FOR_BITS(lane, eustall_is_comparison(instruction->opcode) ? step->written : 0) {
		step->calculation->results[lane] = -(flags.bits >> lane & 1);
		step->results[lane].depends = eustall_chosen_depends(
			step->results[lane].depends & ~SETTLED_BY_COMPARING, 0);
	}
	flags.depends = (flags.depends & ~SETTLED_BY_COMPARING) | EUSTALL_ON_MASK;
	for (uint32_t half = 0; half < 2; half++) {
		uint32_t place = instruction->flag_place + half * EUSTALL_WORD_BYTES;
		uint32_t shift = half * FLAG_WORD_LANES, first = instruction->first_lane;
		uint16_t written = (uint16_t)(step->written << first >> shift);
		if (!written)
			continue;
		struct eustall_value old = eustall_read(step->registers, place, EUSTALL_WORD_BYTES);
		struct eustall_value word = flags;
		word.bits = (old.bits & ~written) | (flags.bits << first >> shift & written);
		if (step->written != step->enabled)
			word.depends |= old.depends;
		eustall_write(step->registers, place, EUSTALL_WORD_BYTES, word);
	}
}

__attribute__((always_inline)) static inline void write_lanes(const struct step *step,
							      const uint64_t *values,
							      uint32_t place, uint32_t distance,
							      uint32_t bytes)
{
	EUSTALL_FOR_BITS(lane, step->written)
		eustall_write(step->registers, place + lane * distance, bytes,
			      (struct eustall_value){ values[lane], step->results[lane].depends,
						      step->results[lane].history });
}

static void write_region(const struct step *step, const uint64_t *values, uint32_t place,
			 uint32_t distance, uint32_t bytes)
{
	if (bytes == 4)
		write_lanes(step, values, place, distance, 4);
	else if (bytes == 8)
		write_lanes(step, values, place, distance, 8);
	else if (bytes == 2)
		write_lanes(step, values, place, distance, 2);
	else
		write_lanes(step, values, place, distance, 1);
}

/* Returns what its place depends on, if that is not known. */
static uint32_t write_target(struct step *step)
{
	const struct eustall_instruction *instruction = step->instruction;
	const struct eustall_operand *target = &instruction->target;
	const struct eustall_calculation *calculation = step->calculation;
	uint32_t place = target->place, distance = eustall_target_step(target);
	if (target->kind == EUSTALL_OPERAND_STATE && target->state == EUSTALL_STATE_CONTROL)
		step->registers->control = (uint32_t)calculation->results[0];
	if (target->kind == EUSTALL_OPERAND_INDIRECT) {
		struct eustall_value found = find_indirect(step, target, 0);
		if (found.depends & EUSTALL_MADE_UP || target->has_row_addresses)
			return found.depends | EUSTALL_ON_UNFOLLOWED;
		place = (uint32_t)found.bits;
	} else if (target->kind != EUSTALL_OPERAND_REGISTER) {
		return 0;
	}
	/* A byte shares its word with another, which keeps what it depends on. */
	if (target->bytes == 1 && instruction->lanes == 1)
		step->results[0].depends |=
			step->registers->words[place / EUSTALL_WORD_BYTES].depends &
			~(EUSTALL_ON_START | EUSTALL_PER_LANE);
	write_region(step, calculation->results, place, distance, target->bytes);
	/* The upper halves start in the register after the lower ones. */
	uint32_t upper = (instruction->lanes * distance + EUSTALL_REGISTER_BYTES - 1) /
			 EUSTALL_REGISTER_BYTES * EUSTALL_REGISTER_BYTES;
	if (instruction->opcode == EUSTALL_OP_MADW || instruction->opcode == EUSTALL_OP_MULLH)
		write_region(step, calculation->more, place + upper, distance, 4);
	return 0;
}

static void write_accumulator(const struct step *step)
{
	const struct eustall_instruction *instruction = step->instruction;
	enum eustall_opcode opcode = instruction->opcode;
	/* For a factor of 16 bits, oneDNN has mach add 0 to the product that mul has left there. */
	const struct eustall_operand *factor = &instruction->sources[1];
	if (opcode == EUSTALL_OP_MACH && factor->kind == EUSTALL_OPERAND_IMMEDIATE &&
	    !factor->immediate)
		return;
	bool has_more =
		opcode == EUSTALL_OP_ADDC || opcode == EUSTALL_OP_SUBB || opcode == EUSTALL_OP_MACH;
	write_region(step, has_more ? step->calculation->more : step->calculation->results,
		     ACCUMULATOR_PLACE, instruction->target.bytes, instruction->target.bytes);
}

static void read_accumulator(struct step *step)
{
	uint32_t bytes = step->instruction->target.bytes ?: 4;
	for (uint32_t lane = 0; lane < step->instruction->lanes; lane++) {
		struct eustall_value value =
			eustall_read(step->registers, ACCUMULATOR_PLACE + lane * bytes, bytes);
		step->calculation->accumulated[lane] = value.bits;
		step->sources[2][lane] = (struct eustall_origin){ value.depends, value.history };
	}
}

/* What a predicate leaves as it was depends on the predicate no less than what it lets change. */
static void doubt_skipped(const struct step *step, bool sets_flags)
{
	const struct eustall_instruction *instruction = step->instruction;
	const struct eustall_operand *target = &instruction->target;
	uint32_t depends = step->predicate.depends;
	if (sets_flags)
		eustall_registers_doubt(step->registers,
					instruction->flag_place + instruction->first_lane / 8,
					(instruction->lanes + 7) / 8, depends | EUSTALL_ON_MASK);
	EUSTALL_FOR_BITS(
		lane, target->kind == EUSTALL_OPERAND_REGISTER ? step->enabled & ~step->written : 0)
		eustall_registers_doubt(step->registers,
					target->place + lane * eustall_target_step(target),
					target->bytes, depends & ~EUSTALL_ON_EQUALITY);
}

void eustall_compute(struct eustall_registers *registers,
		     const struct eustall_instruction *instruction, uint32_t index, uint32_t active,
		     struct eustall_computed *ret)
{
	enum eustall_opcode opcode = instruction->opcode;
	struct step step;
	step.registers = registers;
	step.instruction = ret->calculation.instruction = instruction;
	step.calculation = &ret->calculation;
	step.active = active;
	step.predicate = eustall_read_predicate(registers, instruction, active);
	step.predicate.bits >>= instruction->first_lane;
	step.enabled = eustall_enabled_lanes(instruction, active) >> instruction->first_lane;
	step.written = step.enabled & (opcode == EUSTALL_OP_SEL ? UINT32_MAX : step.predicate.bits);
	ret->lanes = step.written;
	ret->calculation.holds = ret->depends = ret->lost_target = 0;
	ret->sets_flags =
		instruction->condition && opcode != EUSTALL_OP_SEL && opcode != EUSTALL_OP_CSEL;
	if (step.written) {
		for (int i = 0; i < EUSTALL_SOURCES; i++)
			read_source(&step, i);
		if (opcode == EUSTALL_OP_MAC)
			read_accumulator(&step);
		bool is_followed = calculate(&step);
		if (!is_followed)
			make_up_results(&step, index);
		ret->depends = trace_origins(&step, index, is_followed);
		if (ret->sets_flags)
			set_flags(&step, index, ret->depends);
		if (instruction->writes_accumulator)
			write_accumulator(&step);
		ret->lost_target = write_target(&step);
	}
	if (step.written != step.enabled)
		doubt_skipped(&step, ret->sets_flags);
}
