/* The integer arithmetic of the GPU, for each lane, with what each result depends on. */
#include "isa/registers.h"

#define SOURCES 3
/* After so many, a comparison is left to chance, which ends every loop. */
#define EXACT_VISITS 3

struct lane {
	struct eustall_value sources[SOURCES];
	struct eustall_value result;
	/** What goes to the accumulator, or to the upper half of a wide result. */
	uint64_t more;
};

static uint64_t low_bits(uint64_t bits, uint32_t bytes)
{
	return bytes < 8 ? bits & ((UINT64_C(1) << 8 * bytes) - 1) : bits;
}

static uint64_t sign_extended(uint64_t bits, uint32_t bytes)
{
	uint64_t sign = UINT64_C(1) << (8 * bytes - 1);
	return (low_bits(bits, bytes) ^ sign) - sign;
}

static struct eustall_value made_up_value(const struct eustall_registers *registers,
					  const struct eustall_operand *operand, uint8_t depends)
{
	return (struct eustall_value){ eustall_made_up(eustall_mix(registers->seed, operand->kind)),
				       depends, (uint16_t)registers->draws };
}

/* It is followed where constants alone make the address, as in a reduction across lanes. */
static struct eustall_value read_indirect(struct eustall_registers *registers,
					  const struct eustall_operand *operand, uint32_t element,
					  bool has_all_lanes)
{
	uint32_t row = operand->has_row_addresses ? element / operand->width : 0;
	struct eustall_value address =
		eustall_registers_read(registers, operand->place + 2 * row, 2);
	if (!has_all_lanes || address.depends & ~EUSTALL_ON_LANE)
		return made_up_value(registers, operand, EUSTALL_ON_UNKNOWN);
	uint32_t place = (uint16_t)(address.bits + operand->indirect_offset) +
			 eustall_element_offset(operand, element - row * operand->width);
	struct eustall_value value = eustall_registers_read(registers, place, operand->bytes);
	value.history = (uint16_t)eustall_mix(value.history, address.history);
	value.depends |= address.depends;
	/* All lanes may have picked the same of the loaded values. */
	if (value.depends & EUSTALL_ON_LOAD)
		value.depends = (value.depends & ~EUSTALL_ON_LOAD) | EUSTALL_ON_UNKNOWN;
	return value;
}

static struct eustall_value read_source(struct eustall_registers *registers,
					const struct eustall_operand *operand, uint32_t element,
					uint32_t lanes, bool has_all_lanes)
{
	struct eustall_value value = { operand->immediate };
	switch (operand->kind) {
	case EUSTALL_OPERAND_NONE:
		return (struct eustall_value){ 0 };
	case EUSTALL_OPERAND_IMMEDIATE:
		break;
	case EUSTALL_OPERAND_VECTOR:
		value.bits = operand->immediate >> 4 * (element % 8) & 0xf;
		value.bits -= operand->is_signed && value.bits > 7 ? 16 : 0;
		value.depends = EUSTALL_ON_LANE;
		break;
	case EUSTALL_OPERAND_REGISTER:
		value = eustall_registers_read(
			registers, operand->place + eustall_element_offset(operand, element),
			operand->bytes);
		break;
	case EUSTALL_OPERAND_INDIRECT:
		value = read_indirect(registers, operand, element, has_all_lanes);
		break;
	case EUSTALL_OPERAND_STATE:
		value = made_up_value(registers, operand, EUSTALL_ON_SHARED);
		break;
	}
	bool has_region =
		operand->kind == EUSTALL_OPERAND_REGISTER ||
		(operand->kind == EUSTALL_OPERAND_INDIRECT && !operand->has_row_addresses);
	bool is_broadcast = lanes == 1 || (has_region && !operand->row_stride && !operand->stride);
	if (is_broadcast && value.depends & EUSTALL_PER_LANE)
		value.depends = (value.depends & ~EUSTALL_PER_LANE) | EUSTALL_ON_SHARED;
	value.bits = (operand->is_signed ? sign_extended : low_bits)(value.bits, operand->bytes);
	if (operand->is_absolute && (int64_t)value.bits < 0)
		value.bits = -value.bits;
	value.bits = operand->is_negated ? -value.bits : value.bits;
	value.bits = operand->is_inverted ? ~value.bits : value.bits;
	return value;
}

static uint8_t product_depends(const struct eustall_instruction *instruction,
			       const struct lane *lane, int first)
{
	for (int i = first; i < first + 2; i++)
		if (lane->sources[i].depends & EUSTALL_ON_LANE &&
		    instruction->sources[2 * first + 1 - i].kind != EUSTALL_OPERAND_IMMEDIATE)
			return EUSTALL_ON_FACTOR;
	return 0;
}

/* With a made-up mask or shift, a lane's position would give a made-up pattern. */
static uint8_t masking_depends(const struct lane *lane)
{
	bool has_position = false, has_mask = false;
	for (int i = 0; i < SOURCES; i++) {
		uint8_t depends = lane->sources[i].depends;
		has_position |= (depends & EUSTALL_PER_LANE) != 0;
		has_mask |= !(depends & EUSTALL_PER_LANE) && depends & EUSTALL_ON_SHARED;
	}
	return has_position && has_mask ? EUSTALL_ON_UNKNOWN : 0;
}

static uint64_t apply_table(uint8_t table, const struct lane *lane)
{
	uint64_t result = 0;
	for (int row = 0; row < 8; row++) {
		uint64_t where = table >> row & 1 ? UINT64_MAX : 0;
		for (int i = 0; i < SOURCES; i++)
			where &= row >> i & 1 ? lane->sources[i].bits : ~lane->sources[i].bits;
		result |= where;
	}
	return result;
}

static bool holds(uint8_t condition, uint64_t left, uint64_t right)
{
	return condition & ((int64_t)left < (int64_t)right ? EUSTALL_IF_LESS
			    : left == right		   ? EUSTALL_IF_EQUAL
							   : EUSTALL_IF_GREATER);
}

/*
 * min(index, size) and max(index, constant) guard the edges of an array, so for all but a few
 * threads they give the index. With made-up values they might not.
 */
static void choose_extreme(const struct eustall_instruction *instruction, struct lane *lane)
{
	const struct eustall_value *sources = lane->sources;
	int index = !(sources[0].depends & EUSTALL_PER_LANE);
	uint8_t bound = sources[!index].depends;
	bool is_minimum = instruction->condition & EUSTALL_IF_LESS;
	lane->result.bits =
		sources[!holds(instruction->condition, sources[0].bits, sources[1].bits)].bits;
	if (!(lane->result.depends & EUSTALL_PER_LANE) ||
	    !(lane->result.depends & EUSTALL_ON_SHARED))
		return;
	if (!(bound & EUSTALL_PER_LANE) && is_minimum == ((bound & EUSTALL_ON_SHARED) != 0))
		lane->result.bits = sources[index].bits;
	else
		lane->result.depends |= EUSTALL_ON_UNKNOWN;
}

/* Floats are followed only where their bits are merely copied. */
static bool is_followed(const struct eustall_instruction *instruction)
{
	const struct eustall_operand *target = &instruction->target;
	bool copies = instruction->opcode == EUSTALL_OP_MOV ||
		      (instruction->opcode == EUSTALL_OP_SEL && !instruction->condition);
	for (int i = 0; i < SOURCES; i++) {
		const struct eustall_operand *source = &instruction->sources[i];
		if (source->kind != EUSTALL_OPERAND_NONE &&
		    (source->is_float || target->is_float) &&
		    !(copies && source->type == target->type && !source->is_negated &&
		      !source->is_absolute))
			return false;
	}
	return !instruction->saturates;
}

static void compute_lane(const struct eustall_instruction *instruction, enum eustall_opcode opcode,
			 struct lane *lane, bool predicate, uint64_t seed)
{
	uint64_t a = lane->sources[0].bits, b = lane->sources[1].bits, c = lane->sources[2].bits;
	uint32_t bytes = instruction->sources[0].bytes;
	uint32_t shift = b & (bytes == 8 || instruction->target.bytes == 8 ? 63 : 31);
	struct eustall_value *result = &lane->result;
	switch (opcode) {
	case EUSTALL_OP_MOV:
		result->bits = a;
		break;
	case EUSTALL_OP_ADD:
	case EUSTALL_OP_ADD3:
	case EUSTALL_OP_ADDC:
		result->bits = a + b + c;
		lane->more = (low_bits(a, 4) + low_bits(b, 4)) >> 32;
		break;
	case EUSTALL_OP_MUL:
	case EUSTALL_OP_MACL:
	case EUSTALL_OP_MADW:
	case EUSTALL_OP_MULLH:
		result->bits = a * b + c;
		lane->more = result->bits >> 32;
		result->depends |= product_depends(instruction, lane, 0);
		break;
	case EUSTALL_OP_MACH:
		result->bits = a * b >> 32;
		lane->more = a * b;
		result->depends |= product_depends(instruction, lane, 0);
		break;
	case EUSTALL_OP_MAD:
		result->bits = a + b * c;
		result->depends |= product_depends(instruction, lane, 1);
		break;
	case EUSTALL_OP_SHL:
		result->bits = a << shift;
		result->depends |= product_depends(instruction, lane, 0);
		break;
	case EUSTALL_OP_SHR:
		result->bits = low_bits(a, bytes) >> shift;
		result->depends |= masking_depends(lane);
		break;
	case EUSTALL_OP_ASR:
		result->bits = (uint64_t)((int64_t)sign_extended(a, bytes ?: 8) >> shift);
		result->depends |= masking_depends(lane);
		break;
	case EUSTALL_OP_AND:
	case EUSTALL_OP_OR:
	case EUSTALL_OP_XOR:
	case EUSTALL_OP_NOT:
	case EUSTALL_OP_BFN:
		result->bits = apply_table(instruction->truth_table, lane);
		/* Compilers write sums as an or, which keeps a position where the rest is zero. */
		if ((instruction->truth_table & 0x17) != 0x16 &&
		    (instruction->truth_table & 0x0f) != 0x0e)
			result->depends |= masking_depends(lane);
		break;
	case EUSTALL_OP_SEL:
		if (instruction->condition)
			choose_extreme(instruction, lane);
		else
			result->bits = predicate ? a : b;
		break;
	case EUSTALL_OP_CMP:
	case EUSTALL_OP_CMPN:
		result->bits = holds(instruction->condition, a, b) ? UINT64_MAX : 0;
		break;
	default:
		result->bits =
			eustall_made_up(eustall_mix(eustall_mix(eustall_mix(seed, a), b), c));
		lane->more = result->bits;
		result->depends |=
			result->depends & EUSTALL_PER_LANE ? EUSTALL_ON_UNKNOWN : EUSTALL_ON_SHARED;
	}
}

/*
 * Where the lanes agree, the outcome came from made-up values, and the other one is as likely. It
 * is then chosen so that the runs together take every path.
 */
static uint32_t decide(struct eustall_registers *registers, uint32_t lanes, uint32_t computed,
		       uint8_t depends, struct eustall_outcomes *outcomes)
{
	bool is_early = outcomes->visits_in_run < EXACT_VISITS;
	outcomes->visits_in_run += is_early;
	uint64_t random = eustall_draw(registers);
	if (is_early && depends & EUSTALL_UNPREDICTABLE && outcomes->seen == 3)
		return (uint32_t)random;
	if (is_early && !(depends & EUSTALL_UNPREDICTABLE) && computed && computed != lanes &&
	    outcomes->seen == 3)
		return computed;
	bool outcome = outcomes->seen == 1 || (outcomes->seen != 2 && random & 1);
	outcomes->seen |= 1 << outcome;
	return outcome ? UINT32_MAX : 0;
}

static void write_flags(struct eustall_registers *registers, uint32_t place, uint32_t lanes,
			struct eustall_value flags)
{
	for (uint32_t byte = 0; byte < 4; byte++) {
		uint8_t mask = lanes >> 8 * byte;
		struct eustall_value value = flags;
		value.bits = (eustall_registers_read(registers, place + byte, 1).bits & ~mask) |
			     (flags.bits >> 8 * byte & mask);
		if (mask)
			eustall_registers_write(registers, place + byte, 1, value);
	}
}

static void set_flags(struct eustall_registers *registers,
		      const struct eustall_instruction *instruction, enum eustall_opcode opcode,
		      uint32_t enabled, struct lane *lanes, struct eustall_outcomes *outcomes)
{
	bool compares = opcode == EUSTALL_OP_CMP || opcode == EUSTALL_OP_CMPN;
	struct eustall_value flags = { 0 };
	uint32_t computed = 0;
	for (uint32_t left = enabled; left; left &= left - 1) {
		const struct eustall_value *result = &lanes[__builtin_ctz(left)].result;
		if (compares ? result->bits != 0 : holds(instruction->condition, result->bits, 0))
			computed |= left & -left;
		flags.depends |= result->depends;
		flags.history = result->history;
	}
	flags.bits = decide(registers, enabled, computed, flags.depends, outcomes);
	write_flags(registers, instruction->flag_place, enabled, flags);
	for (uint32_t left = compares ? enabled : 0; left; left &= left - 1)
		lanes[__builtin_ctz(left)].result.bits = flags.bits & left & -left ? UINT64_MAX : 0;
}

static void write_result(struct eustall_registers *registers,
			 const struct eustall_instruction *instruction, uint32_t element,
			 const struct lane *lane)
{
	const struct eustall_operand *target = &instruction->target;
	struct eustall_value more = lane->result;
	more.bits = lane->more;
	enum eustall_opcode opcode = instruction->opcode;
	/* For a factor of 16 bits, oneDNN has mach add 0 to the product that mul has left there. */
	const struct eustall_operand *factor = &instruction->sources[1];
	bool keeps_product = factor->kind == EUSTALL_OPERAND_IMMEDIATE && !factor->immediate;
	if (opcode == EUSTALL_OP_ADDC || opcode == EUSTALL_OP_SUBB ||
	    (opcode == EUSTALL_OP_MACH && !keeps_product))
		eustall_registers_write(registers,
					EUSTALL_ACCUMULATORS * EUSTALL_REGISTER_BYTES + 4 * element,
					4, more);
	if (target->kind != EUSTALL_OPERAND_REGISTER)
		return;
	uint32_t step = EUSTALL_MAX(eustall_element_offset(target, 1), target->bytes);
	eustall_registers_write(registers, target->place + element * step, target->bytes,
				lane->result);
	/* The upper halves start in the register after the lower ones. */
	uint32_t upper = (instruction->lanes * step + EUSTALL_REGISTER_BYTES - 1) /
			 EUSTALL_REGISTER_BYTES * EUSTALL_REGISTER_BYTES;
	if (opcode == EUSTALL_OP_MADW || opcode == EUSTALL_OP_MULLH)
		eustall_registers_write(registers, target->place + upper + element * step, 4, more);
}

void eustall_compute(struct eustall_registers *registers,
		     const struct eustall_instruction *instruction, uint32_t index, uint32_t active,
		     struct eustall_outcomes *outcomes)
{
	enum eustall_opcode opcode =
		is_followed(instruction) ? instruction->opcode : EUSTALL_OP_UNDECODED;
	bool selects = instruction->opcode == EUSTALL_OP_SEL;
	uint32_t predicate = eustall_predicate_lanes(registers, instruction);
	uint32_t enabled =
		eustall_enabled_lanes(instruction, active) & (selects ? UINT32_MAX : predicate);
	/* Only the lanes that run have values that another could pick. */
	uint32_t all = eustall_enabled_lanes(instruction, UINT32_MAX);
	bool has_all_lanes = (active & all) == all;
	struct eustall_value flag = { 0 };
	if (instruction->predicate.is_present)
		flag = eustall_registers_read(
			registers, instruction->predicate.place + instruction->first_lane / 8, 1);
	struct lane lanes[EUSTALL_MAX_LANES];
	for (uint32_t left = enabled; left; left &= left - 1) {
		uint32_t number = __builtin_ctz(left);
		struct lane *lane = &lanes[number];
		uint64_t history = flag.history;
		lane->more = 0;
		lane->result.depends =
			flag.depends & EUSTALL_UNPREDICTABLE ? EUSTALL_ON_UNKNOWN : 0;
		for (int i = 0; i < SOURCES; i++) {
			lane->sources[i] = read_source(registers, &instruction->sources[i],
						       number - instruction->first_lane,
						       instruction->lanes, has_all_lanes);
			lane->result.depends |= lane->sources[i].depends;
			history = history << 16 | lane->sources[i].history;
		}
		lane->result.history = (uint16_t)eustall_mix(history, index);
		compute_lane(instruction, opcode, lane, predicate >> number & 1,
			     registers->seed + index);
	}
	if (instruction->condition && !selects && instruction->opcode != EUSTALL_OP_CSEL && enabled)
		set_flags(registers, instruction, opcode, enabled, lanes, outcomes);
	for (uint32_t left = enabled; left; left &= left - 1)
		write_result(registers, instruction, __builtin_ctz(left) - instruction->first_lane,
			     &lanes[__builtin_ctz(left)]);
}
