#include "isa/replay/block_use.h"

#include "isa/byte_set.h"

/* A block that is smaller than any that a sub-group loads holds values that all lanes share. */
#define SMALLEST_LANE_BLOCK_BYTES 16
/* A copy of fewer elements is one of scalars. */
#define FEWEST_LANES 4
#define READER_DISTANCE 512

/* Whether a place in the general registers holds something of the block. */
static bool holds(const struct eustall_byte_set *holders, uint32_t place)
{
	return place < EUSTALL_GENERAL_BYTES && eustall_has_any(holders, place, 1);
}

static void mark(struct eustall_byte_set *holders, struct eustall_span span, bool is_held)
{
	(is_held ? eustall_add_bytes : eustall_remove_bytes)(holders, span.place, span.bytes);
}

/* @param[out] passes_on Whether its target then holds something of the block. */
static enum eustall_pattern judge_reader(const struct eustall_byte_set *holders,
					 const struct eustall_instruction *reader, bool *passes_on)
{
	const struct eustall_message *message = eustall_message_of(reader);
	if (message)
		return message->data.bytes && holds(holders, message->data.place) &&
				       reader->class != EUSTALL_CLASS_SCRATCH && reader->lanes > 1
			       ? EUSTALL_PATTERN_CONTIGUOUS
			       : EUSTALL_PATTERN_UNKNOWN;
	/* A move into null only waits, and lanes write to a private array one by one. */
	if ((reader->target.kind == EUSTALL_OPERAND_NONE && !reader->condition) ||
	    reader->target.kind == EUSTALL_OPERAND_INDIRECT)
		return EUSTALL_PATTERN_UNKNOWN;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(reader->sources); i++) {
		const struct eustall_operand *source = &reader->sources[i];
		if (source->kind != EUSTALL_OPERAND_REGISTER || !holds(holders, source->place))
			continue;
		if (eustall_opcode_is_matrix(reader->opcode))
			return EUSTALL_PATTERN_CONTIGUOUS;
		if ((!source->row_stride && !source->stride) ||
		    (reader->ignores_mask && reader->lanes < FEWEST_LANES))
			return EUSTALL_PATTERN_UNIFORM;
		if (!reader->ignores_mask)
			return EUSTALL_PATTERN_CONTIGUOUS;
		*passes_on = true;
	}
	return EUSTALL_PATTERN_UNKNOWN;
}

enum eustall_pattern eustall_read_pattern(const struct eustall_parsed_code *code, uint32_t index)
{
	const struct eustall_message *block = &code->instructions[index].message;
	struct eustall_byte_set holders = { 0 };
	mark(&holders, eustall_loaded_span(block), true);
	uint32_t end = EUSTALL_MIN(index + READER_DISTANCE, code->count);
	for (uint32_t i = index + 1; block->result.bytes && i < end; i++) {
		const struct eustall_instruction *reader = &code->instructions[i];
		bool passes_on = false;
		enum eustall_pattern pattern = judge_reader(&holders, reader, &passes_on);
		if (pattern != EUSTALL_PATTERN_UNKNOWN)
			return pattern;
		struct eustall_footprint footprint;
		eustall_instruction_footprint(reader, &footprint);
		for (uint32_t j = 0; j < footprint.write_count; j++)
			mark(&holders, footprint.writes[j].span, passes_on);
		/* What a jump passes over is another way, on which the block was not loaded. */
		uint32_t next = eustall_opcode_is_branch(reader->opcode) &&
						!reader->predicate.is_present &&
						!eustall_opcode_is_call(reader->opcode)
					? eustall_branch_destination(code, i)
					: i;
		i = next > i && next < end ? next - 1 : i;
	}
	return EUSTALL_PATTERN_UNKNOWN;
}

enum eustall_pattern eustall_block_pattern(const struct eustall_parsed_code *code, uint32_t index)
{
	const struct eustall_message *block = &code->instructions[index].message;
	enum eustall_pattern pattern = eustall_read_pattern(code, index);
	if (pattern != EUSTALL_PATTERN_UNKNOWN)
		return pattern;
	uint32_t bytes = eustall_message_bytes(block);
	if (bytes < SMALLEST_LANE_BLOCK_BYTES)
		return EUSTALL_PATTERN_UNIFORM;
	return bytes >= EUSTALL_REGISTER_BYTES ? EUSTALL_PATTERN_CONTIGUOUS
					       : EUSTALL_PATTERN_UNKNOWN;
}
