#include "isa/replay/spills.h"

#include "isa/constants.h"
#include "isa/replay/compute.h"

static bool may_be_spill(const struct eustall_instruction *instruction,
			 enum eustall_message_layout layout)
{
	return instruction->class == EUSTALL_CLASS_SCRATCH && !instruction->predicate.is_present &&
	       instruction->message.layout == layout && !instruction->message.is_gathered;
}

static bool has_candidates(const struct eustall_parsed_code *code, uint32_t first, uint32_t end,
			   enum eustall_message_layout layout)
{
	while (first < end && !may_be_spill(&code->instructions[first], layout))
		first++;
	return first < end;
}

static void add_spill(struct eustall_slice *slice, uint32_t index, int64_t address)
{
	const struct eustall_instruction *instruction = &slice->code->instructions[index];
	int64_t start = address * instruction->message.scale + instruction->message.offset;
	if (address == EUSTALL_NOT_CONSTANT || start < 0)
		return;
	uint64_t end_byte = (uint64_t)start + eustall_spilled_bytes(instruction);
	uint64_t end = (end_byte + EUSTALL_REGISTER_BYTES - 1) / EUSTALL_REGISTER_BYTES;
	slice->spill_end = EUSTALL_MAX(slice->spill_end, end_byte);
	if (end > EUSTALL_SPILL_REGISTERS)
		return;
	slice->spills[index] = EUSTALL_SPILL_PLACE + (uint32_t)start;
	slice->spill_count = EUSTALL_MAX(slice->spill_count, (uint32_t)end);
}

static struct eustall_error *find_address(struct eustall_constants *constants, uint32_t index,
					  int64_t *ret)
{
	uint32_t place = constants->code->instructions[index].message.address.place;
	*ret = 0;
	for (uint32_t i = EUSTALL_DWORD_BYTES; i-- && *ret != EUSTALL_NOT_CONSTANT;) {
		int byte;
		EUSTALL_TRY(eustall_constant_before(constants, index, place + i, &byte));
		*ret = byte == EUSTALL_NOT_CONSTANT ? byte : *ret << 8 | byte;
	}
	return NULL;
}

/* A spill is a block at an address that is a constant. */
static struct eustall_error *find_block_spills(struct eustall_slice *slice)
{
	struct eustall_uses uses EUSTALL_CLEANUP(eustall_uses_deinit) = { 0 };
	struct eustall_constants constants EUSTALL_CLEANUP(
		eustall_constants_deinit) = { slice->code, slice->blocks, &uses };
	EUSTALL_TRY(eustall_find_uses(slice->code, slice->indirections, &uses));
	for (uint32_t i = 0; i < slice->code->count; i++) {
		if (!may_be_spill(&slice->code->instructions[i], EUSTALL_LAYOUT_BLOCK))
			continue;
		int64_t address = 0;
		if (slice->code->instructions[i].message.scale)
			EUSTALL_TRY(find_address(&constants, i, &address));
		add_spill(slice, i, address);
	}
	return NULL;
}

/* The first lane's address, if all are known and those of successive dwords. */
static int64_t find_first_address(const struct eustall_registers *registers,
				  const struct eustall_instruction *instruction)
{
	const struct eustall_message *message = &instruction->message;
	if (message->address_bytes != EUSTALL_DWORD_BYTES ||
	    message->value_bytes != EUSTALL_DWORD_BYTES || message->components != 1 ||
	    message->scale != 1 ||
	    message->address.bytes !=
		    eustall_address_registers(instruction) * EUSTALL_REGISTER_BYTES)
		return EUSTALL_NOT_CONSTANT;
	uint64_t first = eustall_read(registers, message->address.place, EUSTALL_DWORD_BYTES).bits;
	for (uint32_t at = 0; at < instruction->lanes * EUSTALL_DWORD_BYTES;
	     at += EUSTALL_DWORD_BYTES) {
		struct eustall_value address =
			eustall_read(registers, message->address.place + at, EUSTALL_DWORD_BYTES);
		if (address.depends & EUSTALL_MADE_UP || address.bits != first + at)
			return EUSTALL_NOT_CONSTANT;
	}
	return (int64_t)first;
}

/* Only arithmetic that runs for all lanes gives constants. */
static void fold(struct eustall_registers *registers, const struct eustall_instruction *instruction,
		 uint32_t index)
{
	if (instruction->is_complete && instruction->opcode >= EUSTALL_OP_ADD &&
	    instruction->ignores_mask && instruction->target.kind == EUSTALL_OPERAND_REGISTER) {
		struct eustall_computed computed;
		eustall_compute(registers, instruction, index, UINT32_MAX, &computed);
		return;
	}
	struct eustall_footprint footprint;
	eustall_instruction_footprint(instruction, &footprint);
	for (uint32_t i = 0; i < footprint.write_count; i++)
		if (footprint.writes[i].is_indirect)
			eustall_registers_reset(registers, 0);
		else
			eustall_registers_doubt(registers, footprint.writes[i].span.place,
						footprint.writes[i].span.bytes,
						EUSTALL_ON_UNFOLLOWED);
}

/* Mesa's spills have an address for each lane, which it computes from constants in the same block.
 */
static struct eustall_error *find_lane_spills(struct eustall_slice *slice)
{
	const struct eustall_parsed_code *code = slice->code;
	struct eustall_registers *registers EUSTALL_AUTO(free) = calloc(1, sizeof(*registers));
	if (!registers)
		return eustall_error_nomem();
	registers->count = slice->register_count;
	for (uint32_t number = 0; number < slice->blocks->count; number++) {
		const struct eustall_basic_block *block = &slice->blocks->items[number];
		if (!has_candidates(code, block->first, block->end, EUSTALL_LAYOUT_LANES))
			continue;
		eustall_registers_reset(registers, 0);
		for (uint32_t i = block->first; i < block->end; i++) {
			if (may_be_spill(&code->instructions[i], EUSTALL_LAYOUT_LANES))
				add_spill(slice, i,
					  find_first_address(registers, &code->instructions[i]));
			fold(registers, &code->instructions[i], i);
		}
	}
	return NULL;
}

struct eustall_error *eustall_find_spills(struct eustall_slice *slice)
{
	const struct eustall_parsed_code *code = slice->code;
	if (has_candidates(code, 0, code->count, EUSTALL_LAYOUT_BLOCK))
		EUSTALL_TRY(find_block_spills(slice));
	if (code->start.stage && has_candidates(code, 0, code->count, EUSTALL_LAYOUT_LANES))
		EUSTALL_TRY(find_lane_spills(slice));
	return NULL;
}
