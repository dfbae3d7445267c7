#include "isa/replay/copies.h"

/* So many instructions at the end of each way are looked at, on at most so many ways. */
#define DISTANCE 64
#define MOST_WAYS 16

/* Each lane gets a constant, or its own element of other registers. */
static bool copies_lanes(const struct eustall_instruction *copy)
{
	const struct eustall_operand *source = copy->sources, *target = &copy->target;
	return copy->is_complete && eustall_is_copy(copy) && !copy->predicate.is_present &&
	       !copy->condition && !copy->ignores_mask &&
	       target->kind == EUSTALL_OPERAND_REGISTER &&
	       eustall_target_step(target) == target->bytes &&
	       (source->kind == EUSTALL_OPERAND_IMMEDIATE ||
		(source->kind == EUSTALL_OPERAND_REGISTER &&
		 eustall_element_offset(source, copy->lanes - 1) ==
			 (copy->lanes - 1U) * source->bytes));
}

static bool is_same(const struct eustall_instruction *copy, const struct eustall_instruction *other)
{
	const struct eustall_operand *a = copy->sources, *b = other->sources;
	return copies_lanes(other) && copy->lanes == other->lanes &&
	       copy->first_lane == other->first_lane && copy->target.place == other->target.place &&
	       a->bytes == b->bytes && a->kind == b->kind &&
	       (a->kind == EUSTALL_OPERAND_IMMEDIATE ? a->immediate == b->immediate
						     : a->place == b->place);
}

static bool overlaps(struct eustall_span span, const struct eustall_operand *operand,
		     uint32_t lanes)
{
	return operand->kind == EUSTALL_OPERAND_REGISTER &&
	       span.place < operand->place + lanes * operand->bytes &&
	       operand->place < span.place + span.bytes;
}

static bool undoes(const struct eustall_instruction *instruction,
		   const struct eustall_instruction *copy)
{
	struct eustall_footprint footprint;
	eustall_instruction_footprint(instruction, &footprint);
	for (const struct eustall_register_use *write = footprint.writes;
	     write < footprint.writes + footprint.write_count; write++)
		if (write->is_indirect || overlaps(write->span, &copy->target, copy->lanes) ||
		    overlaps(write->span, copy->sources, copy->lanes))
			return true;
	return eustall_opcode_is_call(instruction->opcode);
}

static uint32_t first_of_end(const struct eustall_basic_block *way)
{
	return way->end - EUSTALL_MIN(way->end - way->first, DISTANCE);
}

static bool ends_with(const struct eustall_parsed_code *code, const struct eustall_basic_block *way,
		      const struct eustall_instruction *copy)
{
	for (uint32_t i = way->end; i-- > first_of_end(way);)
		if (undoes(&code->instructions[i], copy))
			return is_same(copy, &code->instructions[i]);
	return false;
}

struct eustall_common_copies eustall_find_common_copies(const struct eustall_parsed_code *code,
							const struct eustall_blocks *blocks,
							uint32_t block)
{
	struct eustall_edges ways = blocks->items[block].previous;
	const struct eustall_basic_block *one = NULL;
	EUSTALL_FOR_EDGES(edge, ways, EUSTALL_LANE_GRAPH)
		one = &blocks->items[edge->block];
	struct eustall_common_copies found = { 0 };
	if (!one || ways.count > MOST_WAYS)
		return found;
	found.first = first_of_end(one);
	for (uint32_t i = found.first; i < one->end; i++) {
		const struct eustall_instruction *copy = &code->instructions[i];
		bool is_common = copies_lanes(copy);
		EUSTALL_FOR_EDGES(edge, ways, EUSTALL_LANE_GRAPH)
			is_common = is_common && ends_with(code, &blocks->items[edge->block], copy);
		found.bits |= (uint64_t)is_common << (i - found.first);
	}
	return found;
}
