#include "hook/mesa/program.h"

#include <string.h>

#include "base/macros.h"
#include "gpu/product.h"
#include "gpu/stage.h"

#define XE2_VERSION 20
#define XE2_REGISTERS 128
#define NARROWEST_WIDTH 16

enum opcode {
	ILLEGAL,
	SEND = 0x31,
	SENDC
};
enum unit {
	GATEWAY = 3,
	RENDER_CACHE = 5,
	LOCAL_MEMORY = 14,
	GLOBAL_MEMORY
};

struct instruction {
	uint64_t words[2];
};

static uint32_t bits(struct instruction instruction, int first, int count)
{
	return (uint32_t)(instruction.words[first / 64] >> first % 64) & ((1U << count) - 1);
}

/* Scratch is reached through a surface state. A descriptor in a register could name one too. */
static bool may_reach_scratch(struct instruction send)
{
	return bits(send, 48, 1) || (bits(send, 122, 1) && !bits(send, 71, 1));
}

/* Messages are never compacted, and between them they have all of a program's lanes. */
static void add_message(struct instruction send, union eustall_quantity_values *program)
{
	uint32_t lanes = 1U << bits(send, 18, 3), unit = bits(send, 92, 4);
	if (!bits(send, 31, 1) && lanes >= NARROWEST_WIDTH)
		program->simd_width =
			EUSTALL_MAX(program->simd_width, lanes + 8 * bits(send, 24, 2));
	if (unit == LOCAL_MEMORY)
		program->local_memory_bytes = -1;
	if (unit == GLOBAL_MEMORY && may_reach_scratch(send))
		program->spill_bytes = -1;
	if (unit == GATEWAY && !bits(send, 34, 1))
		program->barrier_count = 1;
}

bool eustall_hook_find_program(const uint8_t *code, size_t size, uint16_t pci_id,
			       union eustall_quantity_values *ret)
{
	*ret = eustall_quantities_unknown();
	ret->local_memory_bytes = ret->spill_bytes = 0;
	if (eustall_platform_of(pci_id).ip_major == XE2_VERSION)
		ret->registers = XE2_REGISTERS;
	struct instruction instruction;
	for (size_t at = 0; at + sizeof(instruction) <= size;) {
		memcpy(&instruction, code + at, sizeof(instruction));
		uint32_t opcode = bits(instruction, 0, 7), is_compact = bits(instruction, 29, 1);
		if (opcode == ILLEGAL)
			return false;
		at += sizeof(instruction) >> is_compact;
		if (is_compact || (opcode != SEND && opcode != SENDC))
			continue;
		add_message(instruction, ret);
		if (!bits(instruction, 34, 1))
			continue;
		ret->size_bytes = (int64_t)at;
		ret->stage = bits(instruction, 92, 4) == RENDER_CACHE ? EUSTALL_STAGE_FRAGMENT
			     : bits(instruction, 92, 4) == GATEWAY    ? EUSTALL_STAGE_COMPUTE
								      : EUSTALL_STAGE_OTHER;
		return true;
	}
	return false;
}
