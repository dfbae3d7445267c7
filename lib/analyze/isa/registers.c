#include "isa/registers.h"

#include <string.h>

#define ALL_BYTES (EUSTALL_REGISTER_COUNT * EUSTALL_REGISTER_BYTES)
/* The byte of r0 that has the thread's number in its group. */
#define THREAD_NUMBER_PLACE 8

static struct eustall_byte *byte_at(struct eustall_registers *registers, uint32_t place)
{
	uint32_t number = place / EUSTALL_REGISTER_BYTES;
	if (registers->is_used[number])
		return &registers->bytes[place];
	registers->is_used[number] = true;
	/* Mesa's threads start with values for each lane. Read as a scalar, any of it is shared. */
	uint8_t depends = number ? EUSTALL_ON_UNKNOWN : EUSTALL_ON_SHARED;
	for (uint32_t i = 0, start = number * EUSTALL_REGISTER_BYTES; i < EUSTALL_REGISTER_BYTES;
	     i++) {
		uint64_t value = eustall_made_up(eustall_mix(~registers->seed, (start + i) / 4));
		registers->bytes[start + i] =
			(struct eustall_byte){ value >> 8 * (i % 4), depends };
	}
	return &registers->bytes[place];
}

void eustall_registers_reset(struct eustall_registers *registers, uint64_t seed)
{
	registers->seed = eustall_mix(seed, 0);
	memset(registers->is_used, 0, sizeof(registers->is_used));
	byte_at(registers, THREAD_NUMBER_PLACE)->depends |= EUSTALL_ON_THREAD;
}

struct eustall_value eustall_registers_read(struct eustall_registers *registers, uint32_t place,
					    uint32_t bytes)
{
	if (place + bytes > ALL_BYTES)
		return (struct eustall_value){ 0, EUSTALL_ON_UNKNOWN };
	struct eustall_value value = { 0 };
	for (uint32_t i = 0; i < bytes; i++) {
		const struct eustall_byte *byte = byte_at(registers, place + i);
		value.bits |= (uint64_t)byte->bits << 8 * i;
		value.depends |= byte->depends;
		value.history = (uint16_t)(value.history * 30 + byte->history);
	}
	return value;
}

void eustall_registers_write(struct eustall_registers *registers, uint32_t place, uint32_t bytes,
			     struct eustall_value value)
{
	for (uint32_t i = 0; i < bytes && place + i < ALL_BYTES; i++)
		*byte_at(registers, place + i) =
			(struct eustall_byte){ value.bits >> 8 * i, value.depends, value.history };
}

void eustall_registers_spoil(struct eustall_registers *registers, struct eustall_span span)
{
	uint16_t history = (uint16_t)eustall_draw(registers);
	for (uint32_t i = 0; i < span.bytes && span.place + i < ALL_BYTES; i++) {
		struct eustall_byte *byte = byte_at(registers, span.place + i);
		byte->depends = (byte->depends & ~EUSTALL_ON_LOAD) | EUSTALL_ON_UNKNOWN;
		byte->history = history;
	}
}

static uint32_t lanes_of(const struct eustall_instruction *instruction)
{
	return (uint32_t)(((UINT64_C(1) << instruction->lanes) - 1) << instruction->first_lane);
}

uint32_t eustall_enabled_lanes(const struct eustall_instruction *instruction, uint32_t active)
{
	return lanes_of(instruction) & (instruction->ignores_mask ? UINT32_MAX : active);
}

uint32_t eustall_predicate_lanes(struct eustall_registers *registers,
				 const struct eustall_instruction *instruction)
{
	const struct eustall_predicate *predicate = &instruction->predicate;
	if (!predicate->is_present)
		return UINT32_MAX;
	uint32_t bits = (uint32_t)eustall_registers_read(registers, predicate->place, 4).bits;
	/* An instruction of one lane asks about as many as fit into the flag. */
	uint32_t asked = instruction->lanes > 1 ? lanes_of(instruction) : UINT16_MAX;
	if (predicate->for_any || predicate->for_all)
		bits = (predicate->for_any ? bits & asked : (bits & asked) == asked) ? UINT32_MAX
										     : 0;
	return predicate->is_inverted ? ~bits : bits;
}
