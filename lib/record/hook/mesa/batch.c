#include "hook/mesa/batch.h"

#include <string.h>

#include "base/macros.h"
#include "gpu/family.h"

/* A batch can loop. */
#define MAX_COMMANDS (1 << 22)
#define MAX_COMMANDS_BEFORE_HEAPS 1024
#define PAGE_BITS 12
#define INLINE_BYTES 32

enum type {
	TYPE_MI,
	TYPE_BLITTER = 2,
	TYPE_RENDER
};

enum mi_opcode {
	MI_BATCH_BUFFER_END = 0x0a,
	FIRST_MI_WITH_LENGTH = 0x10,
	MI_STORE_DATA_IMM = 0x20,
	MI_BATCH_BUFFER_START = 0x31,
};

/* Each has its length in it, so a command of another format does not pass for one of these. */
#define STATE_BASE_ADDRESS 0x61010014
#define COMPUTE_WALKER 0x72080026
#define EXECUTE_INDIRECT_DISPATCH 0x7c01002b
#define HEADER_WITHOUT_FLAGS 0xffff00ff
#define INDIRECT_DISPATCH_HEAD_WORDS 6

/* Among the words of a walker's body. */
enum field {
	DATA_LENGTH = 1,
	DATA_OFFSET = 2,
	WALK = 3,
	LAST_LOCAL_ID = 5,
	GROUP_COUNT = 6,
	FIRST_GROUP = 9,
	START_POINTER = 18,
	REGISTER_BLOCKS = 20,
	GROUP_RESOURCES = 23,
	INLINE_DATA = 31,
};

static uint32_t bits(uint32_t word, int first, int count)
{
	return word >> first & ((1U << count) - 1);
}

static uint64_t address_in(const uint32_t *words)
{
	return eustall_hook_gpu_address((uint64_t)words[1] << 32 | words[0]);
}

static bool is_mi(uint32_t header, enum mi_opcode opcode)
{
	return header >> 23 == opcode;
}

static uint32_t word_count(uint32_t header)
{
	bool is_single = header >> 23 < FIRST_MI_WITH_LENGTH ||
			 (header >> 29 == TYPE_RENDER && bits(header, 27, 2) == 1);
	/* The list of transform feedback's outputs has a ninth bit. */
	int width = is_mi(header, MI_STORE_DATA_IMM) ? 10 : header >> 16 == 0x7917 ? 9 : 8;
	return is_single ? 1 : bits(header, 0, width) + 2;
}

static void jump(struct eustall_hook_batch *batch, uint64_t address)
{
	size_t size;
	batch->address = address & ~UINT64_C(3);
	batch->next = eustall_hook_look_at(batch->space, batch->address, &size);
	batch->end = batch->next ? batch->next + size / sizeof(uint32_t) : NULL;
}

/* One that lies wholly in mapped memory, or NULL. A jump with a condition is taken as not made. */
static const uint32_t *next_command(struct eustall_hook_batch *batch)
{
	if (!batch->command_count)
		jump(batch, eustall_hook_gpu_address(batch->address));
	const uint32_t *command = batch->next;
	if (command == batch->end || ++batch->command_count > MAX_COMMANDS)
		return NULL;
	uint32_t header = *command, count = word_count(header);
	if (is_mi(header, MI_BATCH_BUFFER_END) || count > batch->end - command)
		return NULL;
	uint64_t address = batch->address;
	batch->next += count;
	batch->address += count * sizeof(uint32_t);
	/* A secondary buffer returns by a jump, into which its caller stores the target. */
	if (is_mi(header, MI_STORE_DATA_IMM) && count == 5) {
		batch->stored_at = address_in(command + 1);
		batch->stored = address_in(command + 3);
	} else if (is_mi(header, MI_BATCH_BUFFER_START) && count == 3 && !bits(header, 15, 1)) {
		jump(batch, batch->stored_at == address + sizeof(uint32_t)
				    ? batch->stored
				    : address_in(command + 1));
	}
	return command;
}

/* The lowest bit of each says that it is set. */
static struct eustall_hook_span heap_in(const uint32_t *base, uint32_t size)
{
	uint64_t start = address_in(base) >> PAGE_BITS << PAGE_BITS;
	return base[0] & size & 1
		       ? (struct eustall_hook_span){ start,
						     start + (size >> PAGE_BITS << PAGE_BITS) }
		       : (struct eustall_hook_span){ 0 };
}

bool eustall_hook_find_heaps(struct eustall_hook_space *space, uint64_t batch_address)
{
	struct eustall_hook_batch batch = { space, batch_address };
	for (const uint32_t *command;
	     batch.command_count < MAX_COMMANDS_BEFORE_HEAPS && (command = next_command(&batch));) {
		if (*command != STATE_BASE_ADDRESS || !heap_in(command + 10, command[15]).end)
			continue;
		space->general_state = heap_in(command + 1, command[12]);
		space->dynamic_state = heap_in(command + 6, command[13]);
		eustall_hook_place_instructions(space, heap_in(command + 10, command[15]));
		return true;
	}
	return false;
}

bool eustall_hook_next_walker(struct eustall_hook_batch *batch, struct eustall_hook_walker *ret)
{
	for (const uint32_t *command; (command = next_command(batch));) {
		uint32_t header = *command & HEADER_WITHOUT_FLAGS;
		if (header != COMPUTE_WALKER && header != EXECUTE_INDIRECT_DISPATCH)
			continue;
		const uint32_t *fields =
			command + (header == COMPUTE_WALKER ? 1 : INDIRECT_DISPATCH_HEAD_WORDS);
		*ret = (struct eustall_hook_walker){
			fields, batch->space->instructions.start + (fields[START_POINTER] & ~63U)
		};
		if (header == EXECUTE_INDIRECT_DISPATCH || bits(*command, 10, 1))
			return true;
		memcpy(ret->group_count, fields + GROUP_COUNT, sizeof(ret->group_count));
		if (ret->group_count[0] && ret->group_count[1] && ret->group_count[2])
			return true;
	}
	return false;
}

static uint32_t inline_bytes(const uint32_t *fields)
{
	return bits(fields[WALK], 25, 1) * INLINE_BYTES;
}

/* A program's own buffers are never in these heaps. */
static const void *pointed_payload(const struct eustall_hook_space *space, const uint32_t *fields,
				   size_t *size_ret)
{
	uint64_t address = address_in(fields + INLINE_DATA);
	*size_ret = 0;
	return inline_bytes(fields) && !bits(fields[DATA_LENGTH], 0, 17) &&
			       (eustall_hook_span_holds(space->general_state, address) ||
				eustall_hook_span_holds(space->dynamic_state, address))
		       ? eustall_hook_look_at(space, address, size_ret)
		       : NULL;
}

void eustall_hook_describe_walker(const struct eustall_hook_space *space,
				  const struct eustall_hook_walker *walker,
				  union eustall_quantity_values *quantities)
{
	static const int64_t local_kib[] = { 0,	 1,  2,	 4,   8,   16,	32, 64,
					     24, 48, 96, 128, 192, 256, 384 };
	const uint32_t *fields = walker->fields;
	uint32_t walk = fields[WALK], local_code = bits(fields[GROUP_RESOURCES], 16, 5);
	bool makes_ids = bits(walk, 29, 1);
	size_t size;
	quantities->simd_width = 8 << bits(walk, 30, 2);
	quantities->group_x = bits(fields[LAST_LOCAL_ID], 0, 10) + 1;
	quantities->group_y = bits(fields[LAST_LOCAL_ID], 10, 10) + 1;
	quantities->group_z = bits(fields[LAST_LOCAL_ID], 20, 10) + 1;
	quantities->id_registers = makes_ids ? __builtin_popcount(bits(walk, 26, 3)) : 0;
	/* These are the tiling and the order of the dimensions. */
	quantities->linear_walk = !makes_ids || !bits(walk, 19, 6);
	quantities->inline_payload_bytes = inline_bytes(fields);
	quantities->points_to_payload = pointed_payload(space, fields, &size) != NULL;
	if (quantities->local_memory_bytes < 0 && local_code < EUSTALL_ARRAY_SIZE(local_kib))
		quantities->local_memory_bytes = local_kib[local_code] << 10;
	if (quantities->registers < 0)
		quantities->registers = eustall_allotted_registers(
			(bits(fields[REGISTER_BLOCKS], 26, 5) + INT64_C(1)) *
			EUSTALL_REGISTER_BLOCK);
}

uint32_t eustall_hook_copy_payload(const struct eustall_hook_space *space,
				   const struct eustall_hook_walker *walker,
				   uint8_t payload[EUSTALL_HOOK_WALKER_PAYLOAD_BYTES])
{
	const uint32_t *fields = walker->fields;
	/* The replay numbers a launch's groups from 0. */
	if (fields[FIRST_GROUP] || fields[FIRST_GROUP + 1] || fields[FIRST_GROUP + 2])
		return 0;
	uint32_t start = inline_bytes(fields), length = bits(fields[DATA_LENGTH], 0, 17);
	memcpy(payload, fields + INLINE_DATA, start);
	size_t size;
	const void *data = length ? eustall_hook_look_at(space,
							 space->general_state.start +
								 (fields[DATA_OFFSET] & ~63U),
							 &size)
				  : pointed_payload(space, fields, &size);
	size = EUSTALL_MIN(
		size, EUSTALL_MIN(length ?: UINT32_MAX, EUSTALL_HOOK_WALKER_PAYLOAD_BYTES - start));
	if (data)
		memcpy(payload + start, data, size);
	return start + (uint32_t)size;
}
