#include "isa/shader.h"

#include "gpu/payload.h"
#include "isa/constants.h"

#define POINTER_BYTES 8
#define UNPATCHED_HALF 0x4a7cc037
/* Mesa gives a thread a power of two of scratch, and at least this. */
#define LEAST_SCRATCH_BYTES 1024

struct eustall_shader_resources eustall_count_resources(const struct eustall_slice *slice)
{
	bool has_scratch = false;
	for (uint32_t i = 0; i < slice->code->count; i++) {
		if (!slice->code->instructions[i].is_complete)
			return (struct eustall_shader_resources){ -1, -1 };
		has_scratch |= slice->code->instructions[i].class == EUSTALL_CLASS_SCRATCH;
	}
	/* Spills lie after the private arrays. Scratch in which none is found may still have some.
	 */
	int64_t bytes = slice->spill_end ? LEAST_SCRATCH_BYTES : has_scratch ? -1 : 0;
	while (slice->spill_end && (uint64_t)bytes < slice->spill_end)
		bytes *= 2;
	return (struct eustall_shader_resources){ slice->named_registers, bytes };
}

void eustall_place_constants(struct eustall_parsed_code *code)
{
	for (uint32_t i = 0; i < code->count; i++) {
		struct eustall_operand *source = code->instructions[i].sources;
		if (code->instructions[i].opcode == EUSTALL_OP_MOV &&
		    source->kind == EUSTALL_OPERAND_IMMEDIATE &&
		    source->immediate == UNPATCHED_HALF)
			source->immediate = UNPATCHED_HALF & -EUSTALL_CACHE_LINE_BYTES;
	}
}

/*
 * Mesa 26.2 reads descriptor sets through a surface's state, as all compilers reach scratch. But it
 * knows where that state is, whereas a thread works out that of its scratch from r0.
 */
void eustall_mark_descriptor_loads(struct eustall_parsed_code *code)
{
	bool is_constant[EUSTALL_REGISTER_BYTES] = { 0 };
	const uint32_t first = EUSTALL_ADDRESS_REGISTER * EUSTALL_REGISTER_BYTES;
	for (struct eustall_instruction *at = code->instructions;
	     at < code->instructions + code->count; at++) {
		struct eustall_message *message = &at->message;
		if (at->target.kind == EUSTALL_OPERAND_REGISTER &&
		    at->target.place - first < EUSTALL_REGISTER_BYTES) {
			is_constant[at->target.place - first] =
				at->opcode == EUSTALL_OP_MOV &&
				at->sources[0].kind == EUSTALL_OPERAND_IMMEDIATE;
		} else if (at->class == EUSTALL_CLASS_SCRATCH &&
			   message->operation == EUSTALL_MESSAGE_LOAD &&
			   message->descriptors[1].place - first < EUSTALL_REGISTER_BYTES &&
			   is_constant[message->descriptors[1].place - first]) {
			message->memory = EUSTALL_MEMORY_GLOBAL;
			at->class = EUSTALL_CLASS_GLOBAL_LOAD;
		}
	}
}

/* How a register is read before anything is written to it. */
enum first_use {
	UNREAD,
	AS_IDS,
	AS_ARGUMENTS,
};

static bool reads_ids(const struct eustall_instruction *instruction, uint32_t number)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(instruction->sources); i++) {
		const struct eustall_operand *source = &instruction->sources[i];
		if (source->kind == EUSTALL_OPERAND_REGISTER &&
		    source->place / EUSTALL_REGISTER_BYTES == number &&
		    source->type == EUSTALL_TYPE_UW && !eustall_is_scalar_source(source))
			return true;
	}
	return false;
}

/* Mesa keeps what a thread starts with until its last use, so the order of the code is enough. */
static enum first_use find_first_use(const struct eustall_parsed_code *code,
				     const struct eustall_uses *uses, uint32_t number)
{
	enum first_use found = UNREAD;
	for (size_t i = uses->starts[number]; i < uses->starts[number + 1]; i++) {
		const struct eustall_use *use = &uses->items[i];
		if (use->kind != EUSTALL_USE_READS)
			break;
		if (reads_ids(&code->instructions[use->index], number))
			return AS_IDS;
		if (!use->is_indirect)
			found = AS_ARGUMENTS;
	}
	return found;
}

static bool uses_images(const struct eustall_parsed_code *code)
{
	for (uint32_t i = 0; i < code->count; i++) {
		const struct eustall_message *message = eustall_message_of(&code->instructions[i]);
		if (message &&
		    (message->unit == EUSTALL_UNIT_TGM || message->unit == EUSTALL_UNIT_SAMPLER))
			return true;
	}
	return false;
}

void eustall_infer_start(const struct eustall_uses *uses, struct eustall_parsed_code *code)
{
	struct eustall_shader_start *start = &code->start;
	uint32_t ids = 0, inline_register = 0;
	for (uint32_t number = 1;
	     uses->items && number <= EUSTALL_ID_REGISTERS + 1 && !inline_register; number++) {
		enum first_use use = find_first_use(code, uses, number);
		ids |= use == AS_IDS ? 1U << (number - 1) : 0;
		inline_register = use == AS_ARGUMENTS ? number : 0;
	}
	start->id_registers = inline_register ? inline_register - 1 : EUSTALL_ID_REGISTERS;
	start->points_to_payload = inline_register;
	/*
	 * Mesa chooses another order only for a group of several rows with images. And a shader
	 * that reads a later id but not the first may have rows of one work-item.
	 */
	start->walks_linearly = start->id_registers <= 1 || (ids & 1 && !uses_images(code));
}

static bool may_load_arguments(const struct eustall_instruction *instruction)
{
	const struct eustall_message *message = &instruction->message;
	return instruction->class == EUSTALL_CLASS_GLOBAL_LOAD && eustall_is_access(instruction) &&
	       message->layout == EUSTALL_LAYOUT_BLOCK &&
	       message->surface == EUSTALL_SURFACE_FLAT &&
	       message->address_bytes == POINTER_BYTES && !message->is_gathered &&
	       !message->base.bytes && message->offset >= 0;
}

static struct eustall_error *has_inline_pointer(struct eustall_constants *constants, uint32_t index,
						bool *ret)
{
	uint32_t place = constants->code->instructions[index].message.address.place;
	int pointer = EUSTALL_FROM_START + (int)eustall_inline_place(constants->code);
	*ret = true;
	for (int i = 0; *ret && i < POINTER_BYTES; i++) {
		int byte;
		EUSTALL_TRY(eustall_constant_before(constants, index, place + i, &byte));
		*ret = byte == pointer + i;
	}
	return NULL;
}

struct eustall_error *eustall_mark_argument_loads(const struct eustall_blocks *blocks,
						  const struct eustall_uses *uses,
						  struct eustall_parsed_code *code)
{
	struct eustall_constants constants EUSTALL_CLEANUP(
		eustall_constants_deinit) = { code, blocks, uses, .follows_to_start = true };
	for (uint32_t i = 0; code->start.points_to_payload && i < code->count; i++) {
		struct eustall_instruction *instruction = &code->instructions[i];
		bool loads_arguments = may_load_arguments(instruction);
		if (loads_arguments)
			EUSTALL_TRY(has_inline_pointer(&constants, i, &loads_arguments));
		if (!loads_arguments)
			continue;
		instruction->class = EUSTALL_CLASS_ARGUMENTS;
		instruction->message.memory = EUSTALL_MEMORY_ARGUMENTS;
		instruction->message.scale = 0;
	}
	return NULL;
}

/* Mesa takes the width, the depth and the type out of a surface's state to get its size. */
static bool unpacks_size(const struct eustall_parsed_code *code, const struct eustall_flow *flow,
			 uint32_t load)
{
	static const struct {
		enum eustall_opcode opcode;
		uint64_t immediate;
	} fields[] = { { EUSTALL_OP_AND, 0x7f }, { EUSTALL_OP_ASR, 21 }, { EUSTALL_OP_ASR, 29 } };
	unsigned found = 0;
	EUSTALL_FOR_LINKS(link, flow, load, EUSTALL_DOWNSTREAM) {
		if (link->node >= code->count)
			continue;
		const struct eustall_instruction *reader = &code->instructions[link->node];
		for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(fields); i++)
			if (reader->opcode == fields[i].opcode &&
			    reader->sources[1].kind == EUSTALL_OPERAND_IMMEDIATE &&
			    reader->sources[1].immediate == fields[i].immediate)
				found |= 1U << i;
	}
	return found == (1U << EUSTALL_ARRAY_SIZE(fields)) - 1;
}

/* Mesa 26.2 reaches only the set through a surface's state. 25.0 binds it like a buffer. */
bool eustall_reads_descriptor_set(const struct eustall_parsed_code *code,
				  const struct eustall_flow *flow, uint32_t index)
{
	const struct eustall_instruction *instruction = &code->instructions[index];
	return instruction->class == EUSTALL_CLASS_GLOBAL_LOAD &&
	       instruction->message.memory == EUSTALL_MEMORY_GLOBAL &&
	       (instruction->message.surface == EUSTALL_SURFACE_STATE ||
		unpacks_size(code, flow, index));
}

bool eustall_has_form_of_ray_access(const struct eustall_instruction *instruction)
{
	return eustall_class_has_access(instruction->class) &&
	       instruction->message.memory == EUSTALL_MEMORY_GLOBAL &&
	       instruction->message.surface == EUSTALL_SURFACE_FLAT;
}
