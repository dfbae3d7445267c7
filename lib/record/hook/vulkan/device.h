/* A device as the layer knows it, with the functions of what lies beneath the layer. */
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

#include "hook/launches.h"

/* What follows is later than Debian 12's headers, and so has names of ours. */

#define EUSTALL_VK_SHADER_OBJECT ((VkObjectType)1000482000)
#define EUSTALL_VK_PIPELINE_FLAGS_2 ((VkStructureType)1000470005)
#define EUSTALL_VK_LINK_STAGE 1
#define EUSTALL_VK_CODE_IS_SPIRV 1
#define EUSTALL_VK_GPU_BINDS_PIPELINE (UINT64_C(1) << 38)
#define EUSTALL_VK_GPU_BINDS_SHADER 0x80

/** VkShaderCreateInfoEXT */
struct eustall_vk_shader_info {
	VkStructureType type;
	const void *next;
	VkFlags flags;
	VkShaderStageFlagBits stage;
	VkShaderStageFlags next_stages;
	uint32_t code_type;
	size_t code_bytes;
	const void *code;
	const char *entry_point;
	const void *rest[5];
};

/** The start of VkDrawIndirect2InfoKHR. */
struct eustall_vk_draw_info {
	uint64_t before[5];
	VkFlags flags;
	uint32_t count;
};

// clang-format off
/* The commands that draw: their parameters after the command buffer, and how many draws that is. */
#define EUSTALL_VK_DRAWS(X) \
	X(CmdDraw, (uint32_t a, uint32_t b, uint32_t c, uint32_t d), (a, b, c, d), 1) \
	X(CmdDrawIndexed, (uint32_t a, uint32_t b, uint32_t c, int32_t d, uint32_t e), \
	  (a, b, c, d, e), 1) \
	X(CmdDrawMeshTasksEXT, (uint32_t a, uint32_t b, uint32_t c), (a, b, c), a && b && c) \
	X(CmdDrawMultiEXT, (uint32_t count, const void *a, uint32_t b, uint32_t c, uint32_t d), \
	  (count, a, b, c, d), count) \
	X(CmdDrawMultiIndexedEXT, \
	  (uint32_t count, const void *a, uint32_t b, uint32_t c, uint32_t d, const int32_t *e), \
	  (count, a, b, c, d, e), count) \
	X(CmdDrawIndirectByteCountEXT, \
	  (uint32_t a, uint32_t b, VkBuffer c, VkDeviceSize d, uint32_t e, uint32_t f), \
	  (a, b, c, d, e, f), 1) \
	X(CmdDrawIndirectByteCount2EXT, \
	  (uint32_t a, uint32_t b, const void *c, uint32_t d, uint32_t e), (a, b, c, d, e), 1) \
	EUSTALL_VK_INDIRECT_DRAWS(X, CmdDrawIndirect, , KHR) \
	EUSTALL_VK_INDIRECT_DRAWS(X, CmdDrawIndexedIndirect, , KHR) \
	EUSTALL_VK_INDIRECT_DRAWS(X, CmdDrawMeshTasksIndirect, EXT, EXT)
/* Those with Count in their name have their number of draws in the GPU's memory. */
#define EUSTALL_VK_INDIRECT_DRAWS(X, name, suffix, later_suffix) \
	X(name##suffix, (VkBuffer a, VkDeviceSize b, uint32_t count, uint32_t c), (a, b, count, c), \
	  count) \
	X(name##Count##suffix, \
	  (VkBuffer a, VkDeviceSize b, VkBuffer c, VkDeviceSize d, uint32_t most, uint32_t e), \
	  (a, b, c, d, most, e), most > 0) \
	X(name##2##later_suffix, (const struct eustall_vk_draw_info *a), (a), a->count) \
	X(name##Count2##later_suffix, (const void *a), (a), 1)
// clang-format on

#define EUSTALL_VK_UNPACK(...) __VA_ARGS__
#define EUSTALL_VK_DRAW_MEMBER(name, parameters, ...) \
	void (*name)(VkCommandBuffer, EUSTALL_VK_UNPACK parameters);

struct eustall_vk_functions {
	PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
	PFN_vkDestroyDevice DestroyDevice;
	PFN_vkSetDebugUtilsObjectNameEXT SetDebugUtilsObjectNameEXT;
	PFN_vkCreateShaderModule CreateShaderModule;
	PFN_vkDestroyShaderModule DestroyShaderModule;
	PFN_vkCreatePipelineCache CreatePipelineCache;
	PFN_vkCreateComputePipelines CreateComputePipelines;
	PFN_vkCreateGraphicsPipelines CreateGraphicsPipelines;
	PFN_vkCreateRayTracingPipelinesKHR CreateRayTracingPipelinesKHR;
	PFN_vkDestroyPipeline DestroyPipeline;
	VkResult (*CreateShadersEXT)(VkDevice, uint32_t, const struct eustall_vk_shader_info *,
				     const VkAllocationCallbacks *, uint64_t *);
	void (*DestroyShaderEXT)(VkDevice, uint64_t, const VkAllocationCallbacks *);
	/* These two are NULL where they may not be called. */
	PFN_vkGetPipelineExecutablePropertiesKHR GetPipelineExecutablePropertiesKHR;
	PFN_vkGetPipelineExecutableStatisticsKHR GetPipelineExecutableStatisticsKHR;

	PFN_vkAllocateCommandBuffers AllocateCommandBuffers;
	PFN_vkFreeCommandBuffers FreeCommandBuffers;
	PFN_vkDestroyCommandPool DestroyCommandPool;
	PFN_vkBeginCommandBuffer BeginCommandBuffer;
	PFN_vkCmdBindPipeline CmdBindPipeline;
	void (*CmdBindShadersEXT)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *,
				  const uint64_t *);
	PFN_vkCmdDispatch CmdDispatch;
	PFN_vkCmdDispatchBase CmdDispatchBase;
	PFN_vkCmdDispatchIndirect CmdDispatchIndirect;
	void (*CmdDispatchIndirect2KHR)(VkCommandBuffer, const void *);
	EUSTALL_VK_DRAWS(EUSTALL_VK_DRAW_MEMBER)
	PFN_vkCmdExecuteCommands CmdExecuteCommands;
	void (*CmdExecuteGeneratedCommandsEXT)(VkCommandBuffer, VkBool32, const void *);
	PFN_vkCmdBeginDebugUtilsLabelEXT CmdBeginDebugUtilsLabelEXT;
	PFN_vkCmdEndDebugUtilsLabelEXT CmdEndDebugUtilsLabelEXT;

	PFN_vkQueueSubmit QueueSubmit;
	PFN_vkQueueSubmit2 QueueSubmit2;
	PFN_vkQueueBeginDebugUtilsLabelEXT QueueBeginDebugUtilsLabelEXT;
	PFN_vkQueueEndDebugUtilsLabelEXT QueueEndDebugUtilsLabelEXT;
};

/** It never moves, but may come to stand for a later device. */
struct eustall_vk_device {
	VkDevice handle;
	/** No two devices of a process have the same. */
	uint32_t number;
	/** If not, the layer only passes calls on. */
	bool is_watched;
	/** What the driver was given, if it is watched. */
	const VkAllocationCallbacks *allocator;
	uint32_t local_memory_bytes;
	/** It has a command for launches that the layer does not know. */
	_Atomic bool launches_unseen;
	struct eustall_vk_functions next;
};

/** What a handle has in common with its device, or a physical device with its instance. */
static inline const void *eustall_vk_dispatch_key(const void *handle)
{
	return *(const void *const *)handle;
}

/* These take the lock of Mesa. */

/** Of a device, a queue or a command buffer. */
struct eustall_vk_device *eustall_vk_device_of(const void *handle);
/** NULL if memory ran out. */
struct eustall_vk_device *eustall_vk_add_device(VkDevice handle);

/** The first of that type in a chain of structures, or NULL. */
const void *eustall_vk_find_in_chain(const void *chain, VkStructureType type);

/** A function that the layer takes the place of. A list of them ends with a NULL name. */
struct eustall_vk_override {
	const char *name;
	PFN_vkVoidFunction function;
	/** In struct eustall_vk_functions. */
	size_t offset;
};

// clang-format off
/** It compiles only if our function has the member's type. */
#define EUSTALL_VK_OVERRIDE(member, ours) { \
	"vk" #member, \
	_Generic(&(ours), __typeof__(((struct eustall_vk_functions *)0)->member): (PFN_vkVoidFunction)(ours)), \
	offsetof(struct eustall_vk_functions, member) }
// clang-format on
