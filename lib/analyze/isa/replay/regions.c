#include "isa/replay/regions.h"

#include "isa/replay/compute.h"

struct eustall_error *eustall_regions_prepare(struct eustall_regions *regions)
{
	regions->found = calloc(regions->plan->slice->blocks->count + 1, sizeof(*regions->found));
	regions->gathers =
		calloc(regions->plan->slice->blocks->count + 1, sizeof(*regions->gathers));
	return regions->found && regions->gathers ? NULL : eustall_error_nomem();
}

void eustall_regions_deinit(struct eustall_regions *regions)
{
	free(regions->found);
	free(regions->gathers);
}

/* Take in each place where a lane can go from this block. */
static void extend(const struct eustall_slice *slice, uint32_t block, struct eustall_region *region)
{
	const struct eustall_blocks *blocks = slice->blocks;
	const struct eustall_instruction *last =
		&slice->code->instructions[blocks->items[block].end - 1];
	if (last->ends_thread || last->opcode == EUSTALL_OP_RET)
		region->end = slice->code->count;
	if (last->opcode == EUSTALL_OP_RET || eustall_opcode_is_call(last->opcode))
		return;
	EUSTALL_FOR_EDGES(edge, blocks->items[block].next, EUSTALL_LANE_GRAPH) {
		region->first = EUSTALL_MIN(region->first, blocks->items[edge->block].first);
		region->end = EUSTALL_MAX(region->end, blocks->items[edge->block].first);
	}
}

static struct eustall_region find_region(struct eustall_regions *regions, uint32_t branch)
{
	const struct eustall_slice *slice = regions->plan->slice;
	const struct eustall_blocks *blocks = slice->blocks;
	struct eustall_region region = { branch + 1, branch + 1 };
	extend(slice, blocks->of[branch], &region);
	for (uint32_t low = branch + 1, high = low; low > region.first || high < region.end;) {
		uint32_t block = blocks->of[high < region.end ? high : low - 1];
		extend(slice, block, &region);
		low = EUSTALL_MIN(low, blocks->items[block].first);
		high = EUSTALL_MAX(high, blocks->items[block].end);
	}
	/* A call that may not be made has its function's work. */
	region.figures = regions->plan->steps[branch].figures;
	for (uint32_t i = region.first; i < region.end; i++) {
		const struct eustall_step *step = &regions->plan->steps[i];
		region.figures |= step->figures;
		EUSTALL_FOR_BITS(figure, step->figures)
			region.amounts[figure] += (float)step->amount;
	}
	if (region.end < slice->code->count)
		region.copies =
			eustall_find_common_copies(slice->code, blocks, blocks->of[region.end]);
	regions->visits += region.end - region.first;
	return region;
}

struct eustall_region eustall_open_region(struct eustall_regions *regions, uint32_t branch,
					  uint32_t depends)
{
	uint32_t block = regions->plan->slice->blocks->of[branch];
	struct eustall_region *region = &regions->found[block];
	if (!region->end)
		*region = find_region(regions, branch);
	uint32_t all_depend = eustall_regions_depend(regions) | depends;
	struct eustall_open_region *top = &regions->open[regions->open_count];
	/* Each turn of a loop opens the same one. */
	if (regions->open_count == EUSTALL_MAX_OPEN_REGIONS ||
	    (regions->open_count && top[-1].region.first == region->first &&
	     top[-1].region.end == region->end)) {
		top[-1].depends |= depends;
		top[-1].all_depend = all_depend;
	} else {
		*top = (struct eustall_open_region){ *region, depends, all_depend, block };
		regions->open_count++;
	}
	return *region;
}

void eustall_doubt_indirect_writes(const struct eustall_indirections *indirections,
				   struct eustall_registers *registers, uint32_t index,
				   uint32_t depends)
{
	/* The span may be wider than the array, so it is not known to hold what was loaded. */
	depends = (depends & EUSTALL_MADE_UP) | EUSTALL_BY_UNKNOWN;
	uint32_t end = registers->count * EUSTALL_REGISTER_BYTES;
	for (uint32_t i = indirections->starts[index]; i < indirections->starts[index + 1]; i++) {
		struct eustall_span span = indirections->all.items[i].span;
		if (indirections->all.items[i].writes && span.place < end)
			eustall_registers_doubt(registers, span.place,
						EUSTALL_MIN(span.bytes, end - span.place), depends);
	}
}

/* A spill may be of a value from before the branch, so it too is not known to be a gather. */
static void doubt_scratch(const struct eustall_slice *slice, struct eustall_registers *registers,
			  uint32_t index, uint32_t depends)
{
	const struct eustall_instruction *spill = &slice->code->instructions[index];
	if (depends & EUSTALL_BY_LOAD)
		depends = (depends & ~EUSTALL_BY_LOAD) | EUSTALL_BY_UNKNOWN;
	if (!slice->spills[index]) {
		registers->private_depends |= depends;
		return;
	}
	for (uint32_t i = 0; i < eustall_spilled_bytes(spill); i += sizeof(uint32_t)) {
		uint32_t place = eustall_scratch_place(registers, slice->spills[index] -
									  EUSTALL_SPILL_PLACE + i);
		if (place)
			eustall_registers_doubt(registers, place, sizeof(uint32_t), depends);
	}
}

static void doubt_writes(const struct eustall_slice *slice, struct eustall_registers *registers,
			 uint32_t index, uint32_t depends)
{
	const struct eustall_instruction *instruction = &slice->code->instructions[index];
	if (instruction->class == EUSTALL_CLASS_SCRATCH &&
	    instruction->message.operation == EUSTALL_MESSAGE_STORE)
		doubt_scratch(slice, registers, index, depends);
	/* A fill puts back what the register would have held anyway. */
	if (slice->spills[index])
		return;
	eustall_doubt_indirect_writes(slice->indirections, registers, index, depends);
	if (instruction->ignores_mask)
		depends &= ~(EUSTALL_PER_LANE | EUSTALL_ON_EQUALITY);
	struct eustall_footprint footprint;
	eustall_instruction_footprint(instruction, &footprint);
	for (uint32_t i = 0; i < footprint.write_count; i++)
		if (!footprint.writes[i].is_indirect)
			eustall_registers_doubt(
				registers, footprint.writes[i].span.place,
				footprint.writes[i].span.bytes,
				depends |
					(footprint.writes[i].span.place / EUSTALL_REGISTER_BYTES ==
							 EUSTALL_FLAGS
						 ? EUSTALL_ON_MASK
						 : 0));
}

/* A function lies between its start and the next return. */
static void doubt_callee(struct eustall_regions *regions, struct eustall_registers *registers,
			 uint32_t index, uint32_t depends)
{
	const struct eustall_slice *slice = regions->plan->slice;
	const struct eustall_instruction *instructions = slice->code->instructions;
	if (!eustall_opcode_is_call(instructions[index].opcode))
		return;
	for (uint32_t i = eustall_branch_target(slice->code, index, 0);
	     i < slice->code->count && instructions[i].opcode != EUSTALL_OP_RET;
	     i++, regions->visits++)
		if (slice->has[i])
			doubt_writes(slice, registers, i, depends);
}

/*
 * What is a gather on one way is one on all, whichever the guess has taken. Registers serve many
 * values in turn, so that holds only for the end of one region.
 */
static void keep_gather(const struct eustall_instruction *instruction,
			struct eustall_registers *registers, uint32_t active, uint64_t *gathers)
{
	const struct eustall_message *message = eustall_message_of(instruction);
	const struct eustall_operand *target = &instruction->target;
	if (instruction->ignores_mask ||
	    (message ? !message->result.bytes : target->kind != EUSTALL_OPERAND_REGISTER))
		return;
	uint32_t lanes = eustall_enabled_lanes(instruction, active) >> instruction->first_lane;
	uint32_t step =
		message ? EUSTALL_MAX(message->value_bytes, 4) : eustall_target_step(target);
	uint32_t place = message ? message->result.place : target->place;
	uint32_t number = place / EUSTALL_REGISTER_BYTES;
	uint64_t bit = UINT64_C(1) << number % 64;
	if (lanes && eustall_read(registers, place + __builtin_ctz(lanes) * step, 1).depends &
			     EUSTALL_BY_LOAD)
		gathers[number / 64] |= bit;
	if (gathers[number / 64] & bit)
		eustall_registers_doubt(registers, place,
					(instruction->lanes - 1) * step +
						(message ? step : target->bytes),
					EUSTALL_ON_DATA | EUSTALL_BY_LOAD);
}

/* Another way may have used the source for something else since some lanes copied it. */
static uint32_t lanes_with_source(const struct eustall_registers *registers,
				  const struct eustall_instruction *copy, uint32_t active)
{
	const struct eustall_operand *source = copy->sources;
	for (uint32_t lane = 0; source->kind == EUSTALL_OPERAND_REGISTER && lane < copy->lanes;
	     lane++)
		if (memcmp(&registers->bytes[source->place + lane * source->bytes],
			   &registers->bytes[copy->target.place + lane * source->bytes],
			   source->bytes) != 0)
			active &= ~(1U << (copy->first_lane + lane));
	return active;
}

/* Their targets are then as certain as their sources. */
static void repeat_copies(const struct eustall_slice *slice, struct eustall_registers *registers,
			  struct eustall_common_copies copies, uint32_t active)
{
	for (uint64_t left = copies.bits; left; left &= left - 1) {
		uint32_t index = copies.first + __builtin_ctzll(left);
		const struct eustall_instruction *copy = &slice->code->instructions[index];
		struct eustall_computed computed;
		if (slice->has[index])
			eustall_compute(registers, copy, index,
					lanes_with_source(registers, copy, active), &computed);
	}
}

void eustall_close_regions(struct eustall_regions *regions, struct eustall_registers *registers,
			   uint32_t index, uint32_t active, uint32_t kept)
{
	const struct eustall_slice *slice = regions->plan->slice;
	for (; regions->open_count > kept; regions->open_count--) {
		const struct eustall_open_region *top = &regions->open[regions->open_count - 1];
		if (index >= top->region.first && index < top->region.end)
			return;
		for (uint32_t i = top->region.first; i < top->region.end; i++) {
			if (!slice->has[i])
				continue;
			doubt_callee(regions, registers, i, top->depends & ~EUSTALL_BY_FACTOR);
			keep_gather(&slice->code->instructions[i], registers, active,
				    regions->gathers[top->block]);
			doubt_writes(slice, registers, i, top->depends & ~EUSTALL_BY_FACTOR);
		}
		if (index == top->region.end)
			repeat_copies(slice, registers, top->region.copies, active);
		regions->visits += top->region.end - top->region.first;
	}
}
