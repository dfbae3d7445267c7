#include "hook/vulkan/objects.h"

#include <string.h>

#include "base/macros.h"
#include "hook/table.h"

struct key {
	uint64_t handle;
	uint32_t device;
	VkObjectType type;
};

static struct eustall_hook_table objects = { sizeof(struct eustall_vk_object) };

struct eustall_vk_object *eustall_vk_find_object(const struct eustall_vk_device *device,
						 VkObjectType type, uint64_t handle)
{
	return eustall_hook_table_find(&objects, &(struct key){ handle, device->number, type },
				       sizeof(struct key));
}

struct eustall_vk_object *eustall_vk_add_object(const struct eustall_vk_device *device,
						VkObjectType type, uint64_t handle)
{
	eustall_vk_remove_object(device, type, handle);
	return eustall_hook_table_add(&objects, &(struct key){ handle, device->number, type },
				      sizeof(struct key));
}

void eustall_vk_remove_object(const struct eustall_vk_device *device, VkObjectType type,
			      uint64_t handle)
{
	struct eustall_vk_object *object = eustall_vk_find_object(device, type, handle);
	if (!object)
		return;
	for (int stage = 0; stage < EUSTALL_STAGE_COUNT; stage++) {
		if (object->shaders[stage])
			eustall_hook_release_shader(object->shaders[stage]);
		free(object->titles[stage]);
	}
	free(object->name);
	free(object->source.file);
	eustall_hook_table_remove(&objects, object, sizeof(struct key));
}

void eustall_vk_name_shaders(const struct eustall_vk_object *object)
{
	for (int stage = 0; stage < EUSTALL_STAGE_COUNT; stage++) {
		struct eustall_hook_shader *shader = object->shaders[stage];
		if (!shader || !shader->code || shader->submission)
			continue;
		free(shader->title);
		shader->title = eustall_vk_copy_name(eustall_vk_title_of(object, stage));
	}
}

void eustall_vk_make_shaders_due(const struct eustall_vk_object *object)
{
	for (int stage = 0; object && stage < EUSTALL_STAGE_COUNT; stage++)
		if (object->shaders[stage])
			eustall_hook_make_due(object->shaders[stage]);
}

char *eustall_vk_copy_name(const char *name)
{
	size_t length = name ? strnlen(name, EUSTALL_VK_MAX_NAME_BYTES) : 0;
	while (length && (name[length] & 0xc0) == 0x80)
		length--;
	return length ? strndup(name, length) : NULL;
}

enum eustall_stage eustall_vk_stage_of(VkShaderStageFlags flag)
{
	/* By the number of the bit. */
	static const enum eustall_stage stages[] = {
		EUSTALL_STAGE_VERTEX,
		EUSTALL_STAGE_TESSELLATION_CONTROL,
		EUSTALL_STAGE_TESSELLATION_EVALUATION,
		EUSTALL_STAGE_GEOMETRY,
		EUSTALL_STAGE_FRAGMENT,
		EUSTALL_STAGE_COMPUTE,
		EUSTALL_STAGE_TASK,
		EUSTALL_STAGE_MESH,
	};
	size_t bit = (size_t)__builtin_ffs((int)flag) - 1;
	return bit < EUSTALL_ARRAY_SIZE(stages) ? stages[bit] : EUSTALL_STAGE_RAY_TRACING;
}
