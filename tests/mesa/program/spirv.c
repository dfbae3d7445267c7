/* Reads from SPIR-V what a pipeline must be told: the stage, the entry point and the bindings. */
#include "program.h"

enum {
	HEADER_WORDS = 5,
	ID_BOUND_WORD = 3
};
enum {
	OP_ENTRY_POINT = 15,
	OP_TYPE_IMAGE = 25,
	OP_TYPE_SAMPLED_IMAGE = 27,
	OP_TYPE_POINTER = 32,
	OP_VARIABLE = 59,
	OP_DECORATE = 71
};
enum {
	BLOCK = 2,
	BUFFER_BLOCK = 3,
	BINDING = 33
};
enum {
	STORAGE_BUFFER_CLASS = 12
};
enum {
	COMPUTE_MODEL = 5,
	TASK_MODEL = 5364,
	MESH_MODEL = 5365
};

struct id {
	bool is_bound;
	uint32_t binding;
	VkDescriptorType type;
};

static VkShaderStageFlagBits stage_of(uint32_t model)
{
	if (model == TASK_MODEL || model == MESH_MODEL)
		return model == TASK_MODEL ? VK_SHADER_STAGE_TASK_BIT_EXT
					   : VK_SHADER_STAGE_MESH_BIT_EXT;
	REQUIRE(model <= COMPUTE_MODEL);
	return 1 << model;
}

static void decorate(struct id *id, const uint32_t *decoration)
{
	if (decoration[0] == BINDING)
		*id = (struct id){ .is_bound = true, .binding = decoration[1] };
	else if (decoration[0] == BLOCK)
		id->type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
	else if (decoration[0] == BUFFER_BLOCK)
		id->type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static void reflect(struct source *source, struct bindings *bindings)
{
	struct id *ids = calloc(source->code[ID_BOUND_WORD], sizeof(*ids));
	REQUIRE(ids);
	const uint32_t *end = source->code + source->size / 4;
	for (const uint32_t *op = source->code + HEADER_WORDS; op < end; op += *op >> 16) {
		switch (*op & 0xffff) {
		case OP_ENTRY_POINT:
			source->stage = stage_of(op[1]);
			source->entry = (const char *)&op[3];
			break;
		case OP_DECORATE:
			decorate(&ids[op[1]], &op[2]);
			break;
		case OP_TYPE_IMAGE:
			ids[op[1]].type = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
			break;
		case OP_TYPE_SAMPLED_IMAGE:
			ids[op[1]].type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
			break;
		case OP_TYPE_POINTER:
			ids[op[1]].type = op[2] == STORAGE_BUFFER_CLASS
						  ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
						  : ids[op[3]].type;
			break;
		case OP_VARIABLE:
			if (ids[op[2]].is_bound) {
				REQUIRE(ids[op[2]].binding < MAX_BINDINGS);
				bindings->used |= 1u << ids[op[2]].binding;
				bindings->types[ids[op[2]].binding] = ids[op[1]].type;
			}
			break;
		}
	}
	free(ids);
}

void read_sources(const struct words *words, struct sources *ret)
{
	*ret = (struct sources){ .constants = { .pMapEntries = ret->entries,
						.pData = ret->values } };
	for (const char *const *word = words->list + 1; *word; word++) {
		char *end;
		uint32_t constant = strtoul(*word, &end, 10);
		if (end != *word && *end == '=') {
			uint32_t index = ret->constants.mapEntryCount++;
			ret->entries[index] = (VkSpecializationMapEntry){ constant, 4 * index, 4 };
			ret->values[index] = bits_of(end + 1);
			ret->constants.dataSize += 4;
		} else if (!strchr(*word, '=') && strpbrk(*word, "./")) {
			REQUIRE(ret->count < MAX_STAGES);
			struct source *source = &ret->list[ret->count++];
			source->code = (void *)read_file(*word, &source->size);
			reflect(source, &ret->bindings);
			ret->stages |= source->stage;
		}
	}
}

void free_sources(struct sources *sources)
{
	for (int i = 0; i < sources->count; i++)
		free(sources->list[i].code);
}
