/* Moves the operands of arithmetic between the registers and the lanes. */
#include "isa/replay/execution.h"

#define ACCUMULATOR_PLACE EUSTALL_GENERAL_BYTES

static void put_source(struct eustall_execution *execution, int source, uint32_t lane,
		       struct eustall_value value)
{
	execution->calculation->sources[source][lane] = value.bits;
	execution->sources[source][lane] = (struct eustall_origin){ value.depends, value.history };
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

static struct eustall_value read_state(const struct eustall_execution *execution,
				       enum eustall_state state)
{
	switch (state) {
	case EUSTALL_STATE_CONTROL:
		return (struct eustall_value){ execution->registers->control };
	case EUSTALL_STATE_DISPATCHED:
		return (struct eustall_value){ execution->registers->dispatched };
	case EUSTALL_STATE_ENABLED:
		return (struct eustall_value){ execution->active, 0, execution->active };
	default:
		return (struct eustall_value){ 0, eustall_by_chance(EUSTALL_ON_UNFOLLOWED),
					       eustall_new_history(execution->registers) };
	}
}

static struct eustall_value read_scalar(const struct eustall_execution *execution,
					const struct eustall_operand *operand)
{
	if (operand->kind == EUSTALL_OPERAND_STATE)
		return read_state(execution, operand->state);
	if (operand->kind != EUSTALL_OPERAND_REGISTER)
		return (struct eustall_value){ operand->kind ? operand->immediate : 0 };
	struct eustall_value value =
		eustall_read(execution->registers, operand->place, operand->bytes);
	value.depends = shared(execution->instruction, value.depends);
	return value;
}

/* Its bits are the place of a lane's element. That is made up if it lies outside the registers. */
static struct eustall_value find_indirect(const struct eustall_execution *execution,
					  const struct eustall_operand *operand, uint32_t lane)
{
	uint32_t row = operand->has_row_addresses ? lane / operand->width : 0;
	struct eustall_value place = eustall_read(
		execution->registers, operand->place + row * EUSTALL_INDIRECT_ADDRESS_BYTES,
		EUSTALL_INDIRECT_ADDRESS_BYTES);
	place.bits = (uint16_t)(place.bits + operand->indirect_offset) +
		     eustall_element_offset(operand, lane - row * operand->width);
	if (place.bits >= (uint64_t)execution->registers->count * EUSTALL_REGISTER_BYTES &&
	    !(place.depends & EUSTALL_MADE_UP))
		place.depends |= EUSTALL_ON_UNFOLLOWED;
	return place;
}

static void read_indirect(struct eustall_execution *execution, int source)
{
	const struct eustall_operand *operand = &execution->instruction->sources[source];
	uint64_t first = find_indirect(execution, operand, __builtin_ctz(execution->enabled)).bits;
	bool is_broadcast = true;
	for (uint32_t lane = 0; lane < execution->instruction->lanes; lane++) {
		struct eustall_value place = find_indirect(execution, operand, lane), value = place;
		is_broadcast &= place.bits == first || !(execution->enabled >> lane & 1);
		if (place.depends & EUSTALL_MADE_UP) {
			is_broadcast &= !(place.depends & EUSTALL_PER_LANE);
			value.depends |= EUSTALL_ON_CHANCE |
					 (place.depends & EUSTALL_BY_LOAD ? 0 : EUSTALL_BY_UNKNOWN);
			value.history = eustall_new_history(execution->registers);
		} else {
			value = eustall_read(execution->registers, (uint32_t)place.bits,
					     operand->bytes);
			value.depends |= place.depends;
			value.history += place.history;
		}
		put_source(execution, source, lane, value);
	}
	for (uint32_t lane = 0; is_broadcast && lane < execution->instruction->lanes; lane++)
		execution->sources[source][lane].depends &= ~EUSTALL_PER_LANE;
}

/* Each size gets a loop of its own. */
__attribute__((always_inline)) static inline void read_region(struct eustall_execution *execution,
							      int source, uint32_t bytes)
{
	const struct eustall_operand operand = execution->instruction->sources[source];
	uint32_t row = operand.place, column = 0, lanes = execution->instruction->lanes;
	for (uint32_t lane = 0; lane < lanes; lane++) {
		put_source(execution, source, lane,
			   eustall_read(execution->registers, row + column * operand.stride * bytes,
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
	uint64_t sign =
		(UINT64_C(1) << 63) >> (operand->is_float ? (64 - 8 * operand->bytes) & 63 : 0);
	for (uint32_t lane = 0; lane < count; lane++) {
		uint64_t bits = values[lane];
		if (operand->is_negated != (operand->is_absolute && bits & sign))
			bits = operand->is_float ? bits ^ sign : -bits;
		values[lane] = operand->is_inverted ? ~bits : bits;
	}
}

static void read_source(struct eustall_execution *execution, int source)
{
	const struct eustall_operand *operand = &execution->instruction->sources[source];
	uint32_t lanes = execution->instruction->lanes;
	if (operand->kind == EUSTALL_OPERAND_INDIRECT) {
		read_indirect(execution, source);
	} else if (operand->kind == EUSTALL_OPERAND_VECTOR) {
		for (uint32_t lane = 0; lane < lanes; lane++) {
			uint64_t bits = operand->immediate >> 4 * (lane % 8) & 0xf;
			bits -= operand->is_signed && bits > 7 ? 16 : 0;
			put_source(execution, source, lane,
				   (struct eustall_value){ bits, EUSTALL_BY_POSITION });
		}
	} else if (operand->kind != EUSTALL_OPERAND_REGISTER || lanes == 1 ||
		   (!operand->row_stride && !operand->stride)) {
		struct eustall_value value = read_scalar(execution, operand);
		apply_modifiers(operand, &value.bits, 1);
		for (uint32_t lane = 0; lane < lanes; lane++)
			put_source(execution, source, lane, value);
		return;
	} else if (operand->bytes == 4) {
		read_region(execution, source, 4);
	} else if (operand->bytes == 8) {
		read_region(execution, source, 8);
	} else {
		read_region(execution, source, operand->bytes);
	}
	apply_modifiers(operand, execution->calculation->sources[source], lanes);
}

static void read_accumulator(struct eustall_execution *execution)
{
	uint32_t bytes = execution->instruction->target.bytes ?: 4;
	for (uint32_t lane = 0; lane < execution->instruction->lanes; lane++) {
		struct eustall_value value =
			eustall_read(execution->registers, ACCUMULATOR_PLACE + lane * bytes, bytes);
		execution->calculation->accumulated[lane] = value.bits;
		execution->sources[2][lane] =
			(struct eustall_origin){ value.depends, value.history };
	}
}

void eustall_read_sources(struct eustall_execution *execution)
{
	for (int i = 0; i < EUSTALL_SOURCES; i++)
		read_source(execution, i);
	if (execution->instruction->opcode == EUSTALL_OP_MAC ||
	    eustall_keeps_product(execution->instruction))
		read_accumulator(execution);
}

__attribute__((always_inline)) static inline void
write_lanes(const struct eustall_execution *execution, const uint64_t *values, uint32_t place,
	    uint32_t distance, uint32_t bytes)
{
	EUSTALL_FOR_BITS(lane, execution->written)
		eustall_write(execution->registers, place + lane * distance, bytes,
			      (struct eustall_value){ values[lane],
						      execution->results[lane].depends,
						      execution->results[lane].history });
}

static void write_region(const struct eustall_execution *execution, const uint64_t *values,
			 uint32_t place, uint32_t distance, uint32_t bytes)
{
	if (bytes == 4)
		write_lanes(execution, values, place, distance, 4);
	else if (bytes == 8)
		write_lanes(execution, values, place, distance, 8);
	else if (bytes == 2)
		write_lanes(execution, values, place, distance, 2);
	else
		write_lanes(execution, values, place, distance, 1);
}

static void write_accumulator(const struct eustall_execution *execution)
{
	const struct eustall_instruction *instruction = execution->instruction;
	enum eustall_opcode opcode = instruction->opcode;
	bool has_more =
		opcode == EUSTALL_OP_ADDC || opcode == EUSTALL_OP_SUBB || opcode == EUSTALL_OP_MACH;
	write_region(execution,
		     has_more ? execution->calculation->more : execution->calculation->results,
		     ACCUMULATOR_PLACE, instruction->target.bytes, instruction->target.bytes);
}

/* Returns what its place depends on, if that is not known. */
static uint32_t write_target(struct eustall_execution *execution)
{
	const struct eustall_instruction *instruction = execution->instruction;
	const struct eustall_operand *target = &instruction->target;
	const struct eustall_calculation *calculation = execution->calculation;
	uint32_t place = target->place, distance = eustall_target_step(target);
	if (target->kind == EUSTALL_OPERAND_STATE && target->state == EUSTALL_STATE_CONTROL)
		execution->registers->control = (uint32_t)calculation->results[0];
	if (target->kind == EUSTALL_OPERAND_INDIRECT) {
		struct eustall_value found = find_indirect(execution, target, 0);
		if (found.depends & EUSTALL_MADE_UP || target->has_row_addresses)
			return found.depends | EUSTALL_ON_UNFOLLOWED;
		place = (uint32_t)found.bits;
	} else if (target->kind != EUSTALL_OPERAND_REGISTER) {
		return 0;
	}
	write_region(execution, calculation->results, place, distance, target->bytes);
	/* The upper halves start in the register after the lower ones. */
	uint32_t upper = (instruction->lanes * distance + EUSTALL_REGISTER_BYTES - 1) /
			 EUSTALL_REGISTER_BYTES * EUSTALL_REGISTER_BYTES;
	if (instruction->opcode == EUSTALL_OP_MADW || instruction->opcode == EUSTALL_OP_MULLH)
		write_region(execution, calculation->more, place + upper, distance, 4);
	return 0;
}

uint32_t eustall_write_results(struct eustall_execution *execution)
{
	if (execution->instruction->writes_accumulator)
		write_accumulator(execution);
	if (execution->instruction->opcode == EUSTALL_OP_MUL &&
	    execution->instruction->target.place == ACCUMULATOR_PLACE)
		memcpy(execution->registers->products, execution->calculation->results,
		       execution->instruction->lanes * sizeof(uint64_t));
	return write_target(execution);
}
