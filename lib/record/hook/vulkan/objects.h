/* The program's pipelines, shader objects and shader modules. All of this needs the lock of Mesa.
 */
#pragma once

#include "hook/mesa/shaders.h"
#include "hook/vulkan/device.h"
#include "hook/vulkan/spirv.h"

#define EUSTALL_VK_MAX_NAME_BYTES 256

struct eustall_vk_object {
	/** What the program calls it, or NULL. */
	char *name;
	/** Of a module. */
	struct eustall_vk_source source;
	/** The stages that it was made with, as bits by enum eustall_stage. */
	uint32_t stages;
	/** The driver has shaders for it that were not found. */
	bool is_incomplete;
	/** By enum eustall_stage, each with a reference, or NULL. */
	struct eustall_hook_shader *shaders[EUSTALL_STAGE_COUNT];
	/** What to call each unless the object has a name, or NULL. */
	char *titles[EUSTALL_STAGE_COUNT];
};

/** NULL if there is none. */
struct eustall_vk_object *eustall_vk_find_object(const struct eustall_vk_device *device,
						 VkObjectType type, uint64_t handle);
/** An empty one, or NULL if memory ran out. */
struct eustall_vk_object *eustall_vk_add_object(const struct eustall_vk_device *device,
						VkObjectType type, uint64_t handle);
void eustall_vk_remove_object(const struct eustall_vk_device *device, VkObjectType type,
			      uint64_t handle);

/** NULL if nothing but its code tells. */
static inline const char *eustall_vk_title_of(const struct eustall_vk_object *object,
					      enum eustall_stage stage)
{
	return object->name ?: object->titles[stage];
}

/** Those that have not been submitted. Pipelines can share a shader, so the one that runs it comes
 * last.
 */
void eustall_vk_name_shaders(const struct eustall_vk_object *object);

/** They can run in a way that the layer does not see. NULL is fine. */
void eustall_vk_make_shaders_due(const struct eustall_vk_object *object);

/** A copy that is cut between characters. NULL for NULL, for an empty name, and without memory. */
char *eustall_vk_copy_name(const char *name);

/** EUSTALL_STAGE_RAY_TRACING for any that is not known. */
enum eustall_stage eustall_vk_stage_of(VkShaderStageFlags flag);
