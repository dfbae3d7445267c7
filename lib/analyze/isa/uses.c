#include "isa/uses.h"

#include <string.h>

/* On average. A product of matrices has 28. */
#define USES_PER_INSTRUCTION 48
#define SPARE_USES 65536

/* The code is gone through twice: to count the uses, and then to put each in its place. */
struct lister {
	struct eustall_uses *uses;
	size_t ends[EUSTALL_BYTE_SET_REGISTERS];
	/** One more than the highest general register that is named. No thread has others to
	 * address. */
	uint32_t register_count;
};

/* @param region The operand whose lanes pick bytes from the span, or NULL for all. */
static void add(struct lister *lister, struct eustall_use use, uint32_t place, uint32_t bytes,
		const struct eustall_operand *region, uint32_t lanes)
{
	use.start = (uint16_t)EUSTALL_MIN(place, UINT16_MAX);
	for (uint32_t number = place / EUSTALL_REGISTER_BYTES;
	     number < EUSTALL_BYTE_SET_REGISTERS && eustall_bytes_in(number, place, bytes);
	     number++) {
		size_t slot = lister->ends[number]++;
		if (number < EUSTALL_ACCUMULATORS)
			lister->register_count = EUSTALL_MAX(lister->register_count, number + 1);
		if (!lister->uses->items)
			continue;
		use.bytes = region ? 0 : eustall_bytes_in(number, place, bytes);
		for (uint32_t lane = 0; region && lane < lanes; lane++)
			use.bytes |= eustall_bytes_in(
				number, region->place + eustall_element_offset(region, lane),
				region->bytes);
		lister->uses->items[slot] = use;
	}
}

static void add_indirect(struct lister *lister, const struct eustall_indirections *indirections,
			 uint32_t index, bool writes, uint32_t register_count)
{
	uint32_t most = register_count * EUSTALL_REGISTER_BYTES;
	for (uint32_t i = indirections->starts[index]; i < indirections->starts[index + 1]; i++) {
		struct eustall_span span = indirections->all.items[i].span;
		if (indirections->all.items[i].writes != writes || span.place >= most)
			continue;
		span.bytes = (uint16_t)EUSTALL_MIN(span.bytes, most - span.place);
		add(lister,
		    (struct eustall_use){ 0, index,
					  writes ? EUSTALL_USE_MAY_WRITE : EUSTALL_USE_READS, true,
					  (uint8_t)(i - indirections->starts[index]) },
		    span.place, span.bytes, NULL, 0);
	}
}

static void add_named(struct lister *lister, const struct eustall_instruction *instruction,
		      uint32_t index)
{
	struct eustall_footprint footprint;
	eustall_instruction_footprint(instruction, &footprint);
	for (uint32_t i = 0; i < footprint.read_count; i++) {
		const struct eustall_register_use *read = &footprint.reads[i];
		struct eustall_span span = eustall_without_padding(instruction, read->span);
		if (!read->is_indirect)
			add(lister, (struct eustall_use){ 0, index, EUSTALL_USE_READS }, span.place,
			    span.bytes, read->region, instruction->lanes);
	}
	if (lister->uses->spills && lister->uses->spills[index])
		add(lister,
		    (struct eustall_use){ 0, index,
					  instruction->message.operation == EUSTALL_MESSAGE_LOAD
						  ? EUSTALL_USE_READS
						  : EUSTALL_USE_WRITES },
		    lister->uses->spills[index], eustall_spilled_bytes(instruction), NULL, 0);
	/* The predicate of a sel chooses the source. */
	bool may_skip = instruction->predicate.is_present && instruction->opcode != EUSTALL_OP_SEL;
	for (uint32_t i = 0; i < footprint.write_count; i++) {
		const struct eustall_register_use *write = &footprint.writes[i];
		bool is_partial = write->region ? may_skip : write->is_partial;
		if (!write->is_indirect)
			add(lister,
			    (struct eustall_use){ 0, index,
						  is_partial ? EUSTALL_USE_MAY_WRITE
							     : EUSTALL_USE_WRITES },
			    write->span.place, write->span.bytes, write->region,
			    instruction->lanes);
	}
}

struct eustall_error *eustall_find_uses(const struct eustall_parsed_code *code,
					const struct eustall_indirections *indirections,
					struct eustall_uses *uses)
{
	struct lister lister = { uses };
	for (uint32_t i = 0; i < code->count; i++)
		add_named(&lister, &code->instructions[i], i);
	uint32_t register_count = lister.register_count;
	for (uint32_t i = 0; i < code->count; i++) {
		add_indirect(&lister, indirections, i, false, register_count);
		add_indirect(&lister, indirections, i, true, register_count);
	}
	for (uint32_t number = 0; number < EUSTALL_BYTE_SET_REGISTERS; number++)
		uses->starts[number + 1] = uses->starts[number] + lister.ends[number];
	size_t count = uses->starts[EUSTALL_BYTE_SET_REGISTERS];
	if (count > (size_t)code->count * USES_PER_INSTRUCTION + SPARE_USES)
		return NULL;
	uses->items = calloc(count + 1, sizeof(*uses->items));
	if (!uses->items)
		return eustall_error_nomem();
	memcpy(lister.ends, uses->starts, sizeof(lister.ends));
	for (uint32_t i = 0; i < code->count; i++) {
		add_indirect(&lister, indirections, i, false, register_count);
		add_named(&lister, &code->instructions[i], i);
		add_indirect(&lister, indirections, i, true, register_count);
	}
	return NULL;
}

void eustall_uses_deinit(struct eustall_uses *uses)
{
	free(uses->items);
}
