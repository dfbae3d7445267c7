#include "isa/replay/slice.h"

#include <string.h>

#include "isa/replay/spills.h"

/* One byte stands for all of scratch that is no spill. */
#define PRIVATE_PLACE (EUSTALL_REGISTER_COUNT * EUSTALL_REGISTER_BYTES)
#define MOST_ROW_BYTES (64 << 20)
/* For each instruction. Compilers' code takes under ten. */
#define MOST_VISITS 200

static uint32_t end_register(const struct eustall_slice *slice)
{
	return EUSTALL_SPILL_PLACE / EUSTALL_REGISTER_BYTES + slice->spill_count;
}

static size_t row_size(const struct eustall_slice *slice)
{
	return slice->register_count + end_register(slice) - EUSTALL_ACCUMULATORS;
}

static uint32_t register_of_column(const struct eustall_slice *slice, uint32_t column)
{
	return column < slice->register_count
		       ? column
		       : column - slice->register_count + EUSTALL_ACCUMULATORS;
}

/* Returns whether any of the bytes at `to` was needed. */
static bool pass_copy(struct eustall_byte_set *needs, uint32_t from, uint32_t to, uint32_t bytes)
{
	if (!eustall_has_any(needs, to, bytes))
		return false;
	for (uint32_t i = 0; i < bytes; i++)
		if (eustall_has_any(needs, to + i, 1))
			eustall_add_bytes(needs, from + i, 1);
	eustall_remove_bytes(needs, to, bytes);
	return true;
}

static bool pass_scratch(const struct eustall_slice *slice, uint32_t index,
			 struct eustall_byte_set *needs)
{
	const struct eustall_instruction *instruction = &slice->code->instructions[index];
	const struct eustall_message *message = &instruction->message;
	uint32_t spill = slice->spills[index], bytes = eustall_spilled_bytes(instruction);
	uint32_t all_bytes = (slice->spill_count + 1) * EUSTALL_REGISTER_BYTES;
	if (message->operation == EUSTALL_MESSAGE_LOAD) {
		if (spill)
			return pass_copy(needs, spill, message->result.place, bytes);
		if (!eustall_has_any(needs, message->result.place, message->result.bytes))
			return false;
		eustall_add_bytes(needs, PRIVATE_PLACE,
				  message->layout == EUSTALL_LAYOUT_LANES ? 1 : all_bytes);
		return true;
	}
	if (spill)
		return pass_copy(needs, message->data.place, spill, bytes);
	if (!eustall_has_any(needs, PRIVATE_PLACE, all_bytes))
		return false;
	struct eustall_span data = eustall_without_padding(instruction, message->data);
	eustall_add_bytes(needs, data.place, data.bytes);
	return true;
}

static bool pass_message(const struct eustall_slice *slice, uint32_t index,
			 const struct eustall_footprint *footprint, struct eustall_byte_set *needs)
{
	const struct eustall_instruction *instruction = &slice->code->instructions[index];
	const struct eustall_message *message = &instruction->message;
	struct eustall_span result = eustall_loaded_span(message);
	bool has_address = eustall_is_access(instruction), is_needed;
	if (instruction->class == EUSTALL_CLASS_SCRATCH) {
		has_address = is_needed = pass_scratch(slice, index, needs);
	} else {
		is_needed = has_address || message->has_open_result ||
			    eustall_has_any(needs, result.place, result.bytes);
		has_address |= instruction->class == EUSTALL_CLASS_ARGUMENTS;
	}
	if (!instruction->predicate.is_present)
		eustall_remove_bytes(needs, result.place, result.bytes);
	if (!is_needed)
		return false;
	if (instruction->predicate.is_present)
		eustall_add_bytes(needs, footprint->reads[0].span.place,
				  footprint->reads[0].span.bytes);
	if (!has_address)
		return true;
	struct eustall_span address = eustall_without_padding(instruction, message->address);
	if (message->is_gathered)
		address.bytes = message->address.bytes / EUSTALL_REGISTER_BYTES;
	else if (instruction->class != EUSTALL_CLASS_SCRATCH)
		address.bytes = EUSTALL_MIN(address.bytes, eustall_address_registers(instruction) *
								   EUSTALL_REGISTER_BYTES);
	struct eustall_span later = eustall_later_addresses(instruction);
	eustall_add_bytes(needs, later.place, later.bytes);
	if (message->scale)
		eustall_add_bytes(needs, address.place, address.bytes);
	eustall_add_bytes(needs, message->base.place, message->base.bytes);
	struct eustall_span surface = eustall_chosen_surface(instruction);
	eustall_add_bytes(needs, surface.place, surface.bytes);
	return true;
}

/* A set of the instruction's lanes, counted from its first. */
static uint32_t needed_lanes(const struct eustall_instruction *instruction,
			     const struct eustall_footprint *footprint,
			     const struct eustall_byte_set *needs)
{
	uint32_t lanes = 0;
	for (uint32_t i = 0; i < footprint->write_count; i++) {
		const struct eustall_register_use *write = &footprint->writes[i];
		if (write->is_indirect ||
		    !eustall_has_any(needs, write->span.place, write->span.bytes))
			continue;
		if (!write->region)
			return UINT32_MAX;
		uint32_t step = eustall_target_step(write->region);
		for (uint32_t lane = 0; lane < instruction->lanes; lane++)
			lanes |= (uint32_t)eustall_has_any(needs, write->span.place + lane * step,
							   write->region->bytes)
				 << lane;
	}
	return lanes;
}

static void provide_writes(const struct eustall_instruction *instruction,
			   const struct eustall_footprint *footprint,
			   struct eustall_byte_set *needs)
{
	bool may_skip = instruction->predicate.is_present && instruction->opcode != EUSTALL_OP_SEL;
	for (uint32_t i = 0; i < footprint->write_count; i++) {
		const struct eustall_register_use *write = &footprint->writes[i];
		if (!write->is_partial)
			eustall_remove_bytes(needs, write->span.place, write->span.bytes);
		else if (write->region && !write->is_indirect && !may_skip)
			for (uint32_t lane = 0; lane < instruction->lanes; lane++)
				eustall_remove_bytes(
					needs,
					write->span.place +
						lane * eustall_target_step(write->region),
					write->region->bytes);
	}
}

static void need_reads(const struct eustall_instruction *instruction,
		       const struct eustall_footprint *footprint, uint32_t lanes,
		       struct eustall_byte_set *needs)
{
	for (uint32_t i = 0; i < footprint->read_count; i++) {
		const struct eustall_register_use *read = &footprint->reads[i];
		const struct eustall_operand *region = read->is_indirect ? NULL : read->region;
		if (!region) {
			eustall_add_bytes(needs, read->span.place, read->span.bytes);
			continue;
		}
		uint32_t count = region->row_stride || region->stride ? instruction->lanes : 1;
		for (uint32_t lane = 0; lane < count; lane++)
			if (count == 1 || lanes >> lane & 1)
				eustall_add_bytes(
					needs, region->place + eustall_element_offset(region, lane),
					region->bytes);
	}
}

/* Turn what is needed after an instruction into what is needed before it. */
static bool pass(const struct eustall_slice *slice, uint32_t index, struct eustall_byte_set *needs)
{
	const struct eustall_instruction *instruction = &slice->code->instructions[index];
	const struct eustall_indirection *items = slice->indirections->all.items;
	const uint32_t *starts = &slice->indirections->starts[index];
	struct eustall_footprint footprint;
	eustall_instruction_footprint(instruction, &footprint);
	uint32_t end = starts[1];
	bool is_needed;
	if (eustall_opcode_is_message(instruction->opcode)) {
		is_needed = pass_message(slice, index, &footprint, needs);
		/* Only scratch gives back the data that a gathered payload ends with. */
		if (instruction->class != EUSTALL_CLASS_SCRATCH)
			end = EUSTALL_MIN(end, starts[0] + eustall_address_registers(instruction));
	} else {
		bool is_always = eustall_opcode_is_branch(instruction->opcode) ||
				 (instruction->target.kind == EUSTALL_OPERAND_STATE &&
				  instruction->target.state == EUSTALL_STATE_CONTROL);
		for (uint32_t i = starts[0]; i < starts[1]; i++)
			is_always |= items[i].writes && eustall_has_any(needs, items[i].span.place,
									items[i].span.bytes);
		uint32_t lanes =
			is_always ? UINT32_MAX : needed_lanes(instruction, &footprint, needs);
		/* These are replayed without a look at their sources. */
		bool is_blind = eustall_opcode_is_matrix(instruction->opcode) ||
				(eustall_starts_macro(instruction) && footprint.write_count &&
				 !eustall_has_any(needs, footprint.writes[0].span.place,
						  footprint.writes[0].span.bytes));
		provide_writes(instruction, &footprint, needs);
		is_needed = lanes;
		if (is_needed && !is_blind)
			need_reads(instruction, &footprint, lanes, needs);
	}
	/* What unknown code does with the registers that it is given cannot be followed. */
	for (uint32_t i = starts[0]; is_needed && i < end; i++)
		if (!items[i].writes && !eustall_opcode_is_call(instruction->opcode))
			eustall_add_bytes(needs, items[i].span.place, items[i].span.bytes);
	/* Code that reads across lanes first clears those that are off, which no lane's path shows.
	 */
	return is_needed || (instruction->opcode == EUSTALL_OP_MOV && instruction->ignores_mask &&
			     !instruction->predicate.is_present &&
			     instruction->target.kind == EUSTALL_OPERAND_REGISTER &&
			     instruction->sources[0].kind == EUSTALL_OPERAND_IMMEDIATE);
}

static void add_row(const struct eustall_slice *slice, uint32_t block,
		    struct eustall_byte_set *needs)
{
	const uint64_t *row = &slice->rows[block * row_size(slice)];
	for (uint32_t column = 0; column < row_size(slice); column++)
		needs->bytes[register_of_column(slice, column)] |= row[column];
}

static void clear(const struct eustall_slice *slice, struct eustall_byte_set *needs)
{
	memset(needs->bytes, 0, end_register(slice) * sizeof(*needs->bytes));
}

static void find_needs_after_block(const struct eustall_slice *slice, uint32_t block,
				   struct eustall_byte_set *needs)
{
	clear(slice, needs);
	EUSTALL_FOR_EDGES(edge, slice->blocks->items[block].next, EUSTALL_LANE_GRAPH)
		add_row(slice, edge->block, needs);
}

void eustall_needs_before_block(const struct eustall_slice *slice, uint32_t block,
				struct eustall_byte_set *ret)
{
	*ret = (struct eustall_byte_set){ 0 };
	add_row(slice, block, ret);
}

void eustall_needs_after(const struct eustall_slice *slice, uint32_t index,
			 struct eustall_byte_set *ret)
{
	uint32_t block = slice->blocks->of[index];
	*ret = (struct eustall_byte_set){ 0 };
	find_needs_after_block(slice, block, ret);
	for (uint32_t i = slice->blocks->items[block].end - 1; i > index; i--)
		pass(slice, i, ret);
}

/* Returns whether the block now needs more. */
static bool pass_block(struct eustall_slice *slice, uint32_t block, struct eustall_byte_set *needs)
{
	find_needs_after_block(slice, block, needs);
	for (uint32_t i = slice->blocks->items[block].end; i-- > slice->blocks->items[block].first;)
		slice->has[i] |= pass(slice, i, needs);
	uint64_t *row = &slice->rows[block * row_size(slice)], added = 0;
	for (uint32_t column = 0; column < row_size(slice); column++) {
		uint64_t bytes = needs->bytes[register_of_column(slice, column)];
		added |= bytes & ~row[column];
		row[column] |= bytes;
	}
	return added;
}

/* Returns false if it takes too long. */
static bool solve(struct eustall_slice *slice, bool *is_settled)
{
	const struct eustall_blocks *blocks = slice->blocks;
	struct eustall_byte_set needs = { 0 };
	int64_t visits_left = MOST_VISITS * ((int64_t)slice->code->count + blocks->count);
	for (uint32_t top = blocks->count; top--;) {
		if (--visits_left < 0)
			return false;
		if (is_settled[top])
			continue;
		const struct eustall_basic_block *block = &blocks->items[top];
		is_settled[top] = true;
		visits_left -= block->end - block->first;
		if (!pass_block(slice, top, &needs))
			continue;
		EUSTALL_FOR_EDGES(edge, block->previous, EUSTALL_LANE_GRAPH) {
			is_settled[edge->block] = false;
			top = EUSTALL_MAX(top, edge->block + 1);
		}
	}
	return true;
}

static void count_registers(struct eustall_slice *slice, const struct eustall_register_use *uses,
			    uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		EUSTALL_FOR_REGISTERS(number, (uint32_t)uses[i].span.place, uses[i].span.bytes)
			if (number < EUSTALL_ACCUMULATORS)
				slice->named_registers =
					EUSTALL_MAX(slice->named_registers, number + 1);
}

struct eustall_error *eustall_find_slice(struct eustall_slice *slice)
{
	const struct eustall_parsed_code *code = slice->code;
	for (uint32_t i = 0; i < code->count; i++) {
		struct eustall_footprint footprint;
		eustall_instruction_footprint(&code->instructions[i], &footprint);
		count_registers(slice, footprint.reads, footprint.read_count);
		count_registers(slice, footprint.writes, footprint.write_count);
	}
	/* Those up to the inline payload come with the thread. */
	slice->register_count = EUSTALL_MAX(
		slice->named_registers, eustall_inline_place(code) / EUSTALL_REGISTER_BYTES + 1);
	slice->spills = calloc(code->count + 1, sizeof(*slice->spills));
	if (!slice->spills)
		return eustall_error_nomem();
	EUSTALL_TRY(eustall_find_spills(slice));
	size_t size = (slice->blocks->count + 1) * row_size(slice);
	if (size > MOST_ROW_BYTES / sizeof(*slice->rows))
		return NULL;
	slice->rows = calloc(size, sizeof(*slice->rows));
	slice->has = calloc(code->count + 1, sizeof(*slice->has));
	bool *is_settled = calloc(slice->blocks->count + 1, sizeof(*is_settled));
	bool has_room = slice->rows && slice->has && is_settled;
	if (!has_room || !solve(slice, is_settled))
		free(EUSTALL_TAKE(slice->has));
	free(is_settled);
	return has_room ? NULL : eustall_error_nomem();
}

void eustall_slice_deinit(struct eustall_slice *slice)
{
	free(slice->has);
	free(slice->spills);
	free(slice->rows);
}
