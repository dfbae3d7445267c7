/*
 * Compilers make an address just before its use, as the start of an array plus an index. Following
 * that arithmetic back through the block gives bounds for it. An index is taken not to be negative.
 */
#include "isa/indirect.h"

/* Instructions looked at for the addresses of one instruction. */
#define MOST_STEPS 512
#define MAX_DEPTH 8
/* Stands for all that is larger. No address is. */
#define LARGE UINT16_MAX
/* IGC's convention: so many are reserved, and a callee may change the lower half of the rest. */
#define RESERVED_REGISTERS 8
#define FEWEST_REGISTERS 64

struct bounds {
	uint32_t low, high;
};

static const struct bounds unbounded = { 0, LARGE };

struct search {
	const struct eustall_parsed_code *code;
	/** Those of the instructions before the one in question. */
	const struct eustall_indirections *known;
	/** The first instruction of the block. */
	uint32_t first;
	int steps_left;
};

static bool overlaps(struct eustall_span span, uint32_t place, uint32_t bytes)
{
	return span.place < place + bytes && place < span.place + span.bytes;
}

/* The last instruction before `index` that writes any of these bytes, or EUSTALL_NO_INDEX. */
static uint32_t find_writer(struct search *search, uint32_t index, uint32_t place, uint32_t bytes)
{
	while (index-- > search->first && search->steps_left-- > 0) {
		struct eustall_footprint footprint;
		eustall_instruction_footprint(&search->code->instructions[index], &footprint);
		for (uint32_t i = 0; i < footprint.write_count; i++)
			if (!footprint.writes[i].is_indirect &&
			    overlaps(footprint.writes[i].span, place, bytes))
				return index;
		const struct eustall_indirections *known = search->known;
		for (uint32_t i = known->starts[index]; i < known->starts[index + 1]; i++)
			if (known->all.items[i].writes &&
			    overlaps(known->all.items[i].span, place, bytes))
				return index;
	}
	return EUSTALL_NO_INDEX;
}

static struct bounds bound_place(struct search *search, uint32_t index, uint32_t place,
				 uint32_t bytes, int depth);

static struct bounds bound_source(struct search *search, uint32_t index,
				  const struct eustall_operand *source, uint32_t lane, int depth)
{
	if (source->is_float || source->is_inverted)
		return unbounded;
	if (source->kind == EUSTALL_OPERAND_REGISTER)
		return bound_place(search, index,
				   source->place + eustall_element_offset(source, lane),
				   source->bytes, depth + 1);
	bool is_vector = source->kind == EUSTALL_OPERAND_VECTOR;
	uint64_t value = is_vector ? source->immediate >> 4 * (lane % 8) & 0xf : source->immediate;
	uint64_t most = is_vector && source->is_signed ? 7 : INT16_MAX;
	return (is_vector || source->kind == EUSTALL_OPERAND_IMMEDIATE) && value <= most
		       ? (struct bounds){ (uint32_t)value, (uint32_t)value }
		       : unbounded;
}

static struct bounds between(uint64_t low, uint64_t high)
{
	return low < LARGE ? (struct bounds){ (uint32_t)low, (uint32_t)EUSTALL_MIN(high, LARGE) }
			   : unbounded;
}

/*
 * Only a whole index is taken not to be negative, and it is whole where it is scaled. Its parts may
 * be, as in 7 - n and n + 4, so a constant among them is no lower bound.
 */
static uint64_t lowest_index(struct bounds index)
{
	return index.high < LARGE ? index.low : 0;
}

static struct bounds combine(enum eustall_opcode opcode, struct bounds a, struct bounds b)
{
	switch (opcode) {
	case EUSTALL_OP_ADD:
		return between(a.low + b.low, a.high + b.high);
	case EUSTALL_OP_MUL:
		return between(lowest_index(a) * lowest_index(b), (uint64_t)a.high * b.high);
	case EUSTALL_OP_SHL:
		return b.high < 16 ? between(lowest_index(a) << b.low, (uint64_t)a.high << b.high)
				   : unbounded;
	case EUSTALL_OP_AND:
		return between(0, EUSTALL_MIN(a.high, b.high));
	default:
		return unbounded;
	}
}

/* Of the value at a place, just before an instruction. */
static struct bounds bound_place(struct search *search, uint32_t index, uint32_t place,
				 uint32_t bytes, int depth)
{
	index = depth < MAX_DEPTH ? find_writer(search, index, place, bytes) : EUSTALL_NO_INDEX;
	if (index == EUSTALL_NO_INDEX)
		return unbounded;
	const struct eustall_instruction *writer = &search->code->instructions[index];
	const struct eustall_operand *target = &writer->target, *sources = writer->sources;
	if (target->kind != EUSTALL_OPERAND_REGISTER || !target->bytes || target->is_float ||
	    writer->predicate.is_present || sources[0].is_negated || sources[1].is_negated)
		return unbounded;
	uint32_t step = eustall_target_step(target);
	uint32_t lane = (place - target->place) / step, within = (place - target->place) % step;
	if (lane >= writer->lanes || within + bytes > target->bytes)
		return unbounded;
	bool moves = writer->opcode == EUSTALL_OP_MOV;
	if (moves && sources[0].kind == EUSTALL_OPERAND_IMMEDIATE && bytes == 1 &&
	    !sources[0].is_float && within < sources[0].bytes) {
		uint8_t byte = (uint8_t)(sources[0].immediate >> 8 * within);
		return (struct bounds){ byte, byte };
	}
	if (within)
		return unbounded;
	struct bounds result = bound_source(search, index, &sources[0], lane, depth);
	if (!moves)
		result = combine(writer->opcode, result,
				 bound_source(search, index, &sources[1], lane, depth));
	return bytes == 1 && result.high > UINT8_MAX ? unbounded : result;
}

static struct eustall_error *add(struct eustall_indirections *indirections, int64_t low,
				 int64_t end, bool writes)
{
	low = EUSTALL_MAX(low, 0);
	end = EUSTALL_MIN(end, EUSTALL_GENERAL_BYTES);
	struct eustall_indirection item = { { (uint16_t)low, (uint16_t)(end - low) }, writes };
	return low < end ? EUSTALL_APPEND(&indirections->all, item) : NULL;
}

static struct eustall_error *add_operand(struct search *search, uint32_t index,
					 const struct eustall_operand *operand, bool writes,
					 struct eustall_indirections *indirections)
{
	if (operand->kind != EUSTALL_OPERAND_INDIRECT)
		return NULL;
	uint32_t lanes = search->code->instructions[index].lanes;
	uint32_t row_lanes = operand->has_row_addresses ? operand->width : lanes;
	struct bounds all = { LARGE, 0 };
	for (uint32_t row = 0; row * row_lanes < lanes; row++) {
		struct bounds address = bound_place(search, index, operand->place + 2 * row, 2, 0);
		all = (struct bounds){ EUSTALL_MIN(all.low, address.low),
				       EUSTALL_MAX(all.high, address.high) };
	}
	uint32_t farthest = 0;
	for (uint32_t lane = 0; lane < row_lanes; lane++)
		farthest = EUSTALL_MAX(farthest, eustall_element_offset(operand, lane));
	return add(indirections, (int64_t)all.low + operand->indirect_offset,
		   (int64_t)all.high + operand->indirect_offset + farthest + operand->bytes,
		   writes);
}

static struct eustall_error *add_gathered(struct search *search, uint32_t index,
					  struct eustall_indirections *indirections)
{
	struct eustall_span payload = search->code->instructions[index].message.address;
	for (uint32_t i = 0; i * EUSTALL_REGISTER_BYTES < payload.bytes; i++) {
		struct bounds number = bound_place(search, index, payload.place + i, 1, 0);
		EUSTALL_TRY(add(indirections, (int64_t)number.low * EUSTALL_REGISTER_BYTES,
				((int64_t)number.high + 1) * EUSTALL_REGISTER_BYTES, false));
	}
	return NULL;
}

/* The return address is kept in one of the last registers, which tells how many there are. */
static struct eustall_error *add_callee(const struct eustall_operand *link,
					struct eustall_indirections *indirections)
{
	int64_t count = link->kind == EUSTALL_OPERAND_REGISTER
				? link->place / EUSTALL_REGISTER_BYTES + 1
				: 0;
	int64_t end = count < FEWEST_REGISTERS
			      ? EUSTALL_GENERAL_BYTES
			      : (count - RESERVED_REGISTERS) / 2 * EUSTALL_REGISTER_BYTES;
	EUSTALL_TRY(add(indirections, 0, end, false));
	return add(indirections, 0, end, true);
}

static struct eustall_error *add_instruction(struct search *search, uint32_t index,
					     struct eustall_indirections *indirections)
{
	const struct eustall_instruction *instruction = &search->code->instructions[index];
	const struct eustall_message *message = eustall_message_of(instruction);
	if (message)
		return message->is_gathered ? add_gathered(search, index, indirections) : NULL;
	if (eustall_opcode_is_call(instruction->opcode) &&
	    eustall_branch_target(search->code, index, 0) == EUSTALL_NO_INDEX)
		return add_callee(&instruction->target, indirections);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(instruction->sources); i++)
		EUSTALL_TRY(
			add_operand(search, index, &instruction->sources[i], false, indirections));
	return add_operand(search, index, &instruction->target, true, indirections);
}

struct eustall_error *eustall_find_indirections(const struct eustall_parsed_code *code,
						const struct eustall_blocks *blocks,
						struct eustall_indirections *indirections)
{
	indirections->starts = calloc(code->count + 1, sizeof(*indirections->starts));
	if (!indirections->starts)
		return eustall_error_nomem();
	for (uint32_t i = 0; i < code->count; i++) {
		struct search search = { code, indirections, blocks->items[blocks->of[i]].first,
					 MOST_STEPS };
		EUSTALL_TRY(add_instruction(&search, i, indirections));
		indirections->starts[i + 1] = (uint32_t)indirections->all.count;
	}
	return NULL;
}

void eustall_indirections_deinit(struct eustall_indirections *indirections)
{
	free(indirections->all.items);
	free(indirections->starts);
}
