#include "hook/vulkan/commands.h"

#include "hook/table.h"
#include "hook/vulkan/labels.h"
#include "hook/vulkan/objects.h"

/* Only the thread that records a command buffer touches its commands. */
struct buffer {
	struct eustall_vk_commands commands;
	/** In its pool's list. */
	struct buffer *next, **link;
};

struct pool_key {
	uint64_t device;
	VkCommandPool pool;
};

static struct {
	struct eustall_hook_table buffers, pools;
	/** Advanced whenever a handle may come to mean another buffer. */
	_Atomic uint32_t era;
} state = { { sizeof(struct buffer) }, { sizeof(struct buffer *) } };

/* Recording a command has to be quick, so each thread remembers the buffer that it had last. */
static EUSTALL_HOOK_THREAD_LOCAL struct recording {
	VkCommandBuffer handle;
	uint32_t era;
	const struct eustall_vk_functions *next;
	/** NULL on a device that is not watched. */
	struct eustall_vk_commands *commands;
} recording;

const struct eustall_vk_commands *eustall_vk_commands_of(uint64_t buffer)
{
	return eustall_hook_table_find(&state.buffers, &buffer, sizeof(buffer));
}

static __attribute__((noinline)) void look_up(VkCommandBuffer handle)
{
	const struct eustall_vk_device *device = eustall_vk_device_of(handle);
	eustall_hook_lock_mesa();
	/* Buffers of other devices come and go unseen. */
	recording = (struct recording){
		device->is_watched ? handle : NULL, state.era, &device->next,
		device->is_watched ? eustall_hook_find_handle(&state.buffers, handle) : NULL
	};
	eustall_hook_unlock_mesa();
}

static inline const struct recording *recording_of(VkCommandBuffer handle)
{
	if (recording.handle != handle ||
	    recording.era != atomic_load_explicit(&state.era, memory_order_relaxed))
		look_up(handle);
	return &recording;
}

/* NULL if memory ran out. */
static inline struct eustall_vk_command *append(struct eustall_vk_commands *commands)
{
	if (eustall_hook_reserve(&commands->items, commands->count, &commands->capacity,
				 sizeof(*commands->items)))
		return &commands->items[commands->count++];
	commands->is_incomplete = true;
	return NULL;
}

/* Commands are written in place. Copying one that was just built would stall the CPU. */
static inline const struct eustall_vk_functions *
note(VkCommandBuffer handle, enum eustall_vk_command_kind kind, uint8_t stage, uint64_t object)
{
	const struct recording *current = recording_of(handle);
	struct eustall_vk_command *command = current->commands ? append(current->commands) : NULL;
	if (command)
		*command = (struct eustall_vk_command){ kind, stage, .handle = object };
	return current->next;
}

static inline const struct eustall_vk_functions *note_launches(VkCommandBuffer handle,
							       enum eustall_vk_command_kind kind,
							       uint32_t times, uint32_t x,
							       uint32_t y, uint32_t z)
{
	const struct recording *current = recording_of(handle);
	struct eustall_vk_commands *commands = current->commands;
	if (!commands || !times)
		return current->next;
	struct eustall_vk_command *last =
		commands->count ? &commands->items[commands->count - 1] : NULL;
	if (last && last->kind == kind && last->times <= UINT32_MAX - times &&
	    last->group_count[0] == x && last->group_count[1] == y && last->group_count[2] == z)
		last->times += times;
	else if ((last = append(commands)))
		*last = (struct eustall_vk_command){ kind, .times = times,
						     .group_count = { x, y, z } };
	return current->next;
}

/* One without work runs nothing. */
static inline const struct eustall_vk_functions *note_dispatch(VkCommandBuffer handle, uint32_t x,
							       uint32_t y, uint32_t z)
{
	return note_launches(handle, EUSTALL_VK_DISPATCH, x && y && z, x, y, z);
}

static void dispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
	note_dispatch(handle, x, y, z)->CmdDispatch(handle, x, y, z);
}

static void dispatch_base(VkCommandBuffer handle, uint32_t first_x, uint32_t first_y,
			  uint32_t first_z, uint32_t x, uint32_t y, uint32_t z)
{
	note_dispatch(handle, x, y, z)->CmdDispatchBase(handle, first_x, first_y, first_z, x, y, z);
}

static void dispatch_indirect(VkCommandBuffer handle, VkBuffer counts, VkDeviceSize offset)
{
	note_launches(handle, EUSTALL_VK_DISPATCH, 1, 0, 0, 0)
		->CmdDispatchIndirect(handle, counts, offset);
}

static void dispatch_by_address(VkCommandBuffer handle, const void *info)
{
	note_launches(handle, EUSTALL_VK_DISPATCH, 1, 0, 0, 0)
		->CmdDispatchIndirect2KHR(handle, info);
}

static const struct eustall_vk_functions *note_draws(VkCommandBuffer handle, uint32_t count)
{
	return note_launches(handle, EUSTALL_VK_DRAW, count, 0, 0, 0);
}

#define DEFINE_DRAW(name, parameters, arguments, count)                               \
	static void draw_##name(VkCommandBuffer handle, EUSTALL_VK_UNPACK parameters) \
	{                                                                             \
		note_draws(handle, count)->name(handle, EUSTALL_VK_UNPACK arguments); \
	}
EUSTALL_VK_DRAWS(DEFINE_DRAW)

static void bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
	if (point == VK_PIPELINE_BIND_POINT_COMPUTE || point == VK_PIPELINE_BIND_POINT_GRAPHICS)
		note(handle, EUSTALL_VK_BIND_PIPELINE,
		     point == VK_PIPELINE_BIND_POINT_COMPUTE ? EUSTALL_STAGE_COMPUTE
							     : EUSTALL_STAGE_OTHER,
		     (uint64_t)pipeline);
	recording_of(handle)->next->CmdBindPipeline(handle, point, pipeline);
}

static void bind_shaders(VkCommandBuffer handle, uint32_t count,
			 const VkShaderStageFlagBits *stages, const uint64_t *shaders)
{
	for (uint32_t i = 0; i < count; i++)
		note(handle, EUSTALL_VK_BIND_SHADER, eustall_vk_stage_of(stages[i]),
		     shaders ? shaders[i] : 0);
	recording_of(handle)->next->CmdBindShadersEXT(handle, count, stages, shaders);
}

static void execute(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *others)
{
	for (uint32_t i = 0; i < count; i++)
		note(handle, EUSTALL_VK_EXECUTE, 0, (uintptr_t)others[i]);
	recording_of(handle)->next->CmdExecuteCommands(handle, count, others);
}

static void execute_generated(VkCommandBuffer handle, VkBool32 is_prepared, const void *info)
{
	note(handle, EUSTALL_VK_UNSEEN, 0, 0)
		->CmdExecuteGeneratedCommandsEXT(handle, is_prepared, info);
}

static void begin_label(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
	const char *name = recording_of(handle)->commands ? eustall_vk_keep_label(label) : NULL;
	note(handle, EUSTALL_VK_BEGIN_LABEL, 0, (uintptr_t)name)
		->CmdBeginDebugUtilsLabelEXT(handle, label);
}

static void end_label(VkCommandBuffer handle)
{
	note(handle, EUSTALL_VK_END_LABEL, 0, 0)->CmdEndDebugUtilsLabelEXT(handle);
}

static VkResult begin_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
	const struct recording *current = recording_of(handle);
	if (current->commands)
		current->commands->count = current->commands->is_incomplete = 0;
	return current->next->BeginCommandBuffer(handle, info);
}

/* Needs the lock. NULL is fine. */
static void remove_buffer(struct buffer *buffer)
{
	if (!buffer)
		return;
	*buffer->link = buffer->next;
	if (buffer->next)
		buffer->next->link = buffer->link;
	free(buffer->commands.items);
	eustall_hook_table_remove(&state.buffers, buffer, sizeof(VkCommandBuffer));
}

static VkResult allocate_buffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
				 VkCommandBuffer *handles)
{
	const struct eustall_vk_device *device = eustall_vk_device_of(handle);
	VkResult result = device->next.AllocateCommandBuffers(handle, info, handles);
	if (result != VK_SUCCESS)
		return result;
	eustall_hook_lock_mesa();
	struct buffer **first = eustall_hook_table_add(
		&state.pools, &(struct pool_key){ device->number, info->commandPool },
		sizeof(struct pool_key));
	for (uint32_t i = 0; i < info->commandBufferCount; i++) {
		remove_buffer(eustall_hook_find_handle(&state.buffers, handles[i]));
		struct buffer *buffer =
			first ? eustall_hook_add_handle(&state.buffers, handles[i]) : NULL;
		if (!buffer)
			continue;
		*buffer = (struct buffer){ .next = *first, .link = first };
		if (buffer->next)
			buffer->next->link = &buffer->next;
		*first = buffer;
	}
	state.era++;
	eustall_hook_unlock_mesa();
	return result;
}

static void free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
			 const VkCommandBuffer *handles)
{
	eustall_hook_lock_mesa();
	for (uint32_t i = 0; i < count; i++)
		remove_buffer(eustall_hook_find_handle(&state.buffers, handles[i]));
	state.era++;
	eustall_hook_unlock_mesa();
	eustall_vk_device_of(handle)->next.FreeCommandBuffers(handle, pool, count, handles);
}

static void destroy_pool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks *theirs)
{
	const struct eustall_vk_device *device = eustall_vk_device_of(handle);
	eustall_hook_lock_mesa();
	struct buffer **first = eustall_hook_table_find(
		&state.pools, &(struct pool_key){ device->number, pool }, sizeof(struct pool_key));
	while (first && *first)
		remove_buffer(*first);
	if (first)
		eustall_hook_table_remove(&state.pools, first, sizeof(struct pool_key));
	state.era++;
	eustall_hook_unlock_mesa();
	device->next.DestroyCommandPool(handle, pool, theirs);
}

#define OVERRIDE_DRAW(name, ...) EUSTALL_VK_OVERRIDE(name, draw_##name),

const struct eustall_vk_override eustall_vk_command_overrides[] = {
	EUSTALL_VK_OVERRIDE(AllocateCommandBuffers, allocate_buffers),
	EUSTALL_VK_OVERRIDE(FreeCommandBuffers, free_buffers),
	EUSTALL_VK_OVERRIDE(DestroyCommandPool, destroy_pool),
	EUSTALL_VK_OVERRIDE(BeginCommandBuffer, begin_buffer),
	EUSTALL_VK_OVERRIDE(CmdBindPipeline, bind_pipeline),
	EUSTALL_VK_OVERRIDE(CmdBindShadersEXT, bind_shaders),
	EUSTALL_VK_OVERRIDE(CmdDispatch, dispatch),
	EUSTALL_VK_OVERRIDE(CmdDispatchBase, dispatch_base),
	EUSTALL_VK_OVERRIDE(CmdDispatchIndirect, dispatch_indirect),
	EUSTALL_VK_OVERRIDE(CmdDispatchIndirect2KHR, dispatch_by_address),
	EUSTALL_VK_OVERRIDE(CmdExecuteCommands, execute),
	EUSTALL_VK_OVERRIDE(CmdExecuteGeneratedCommandsEXT, execute_generated),
	EUSTALL_VK_OVERRIDE(CmdBeginDebugUtilsLabelEXT, begin_label),
	EUSTALL_VK_OVERRIDE(CmdEndDebugUtilsLabelEXT, end_label),
	EUSTALL_VK_DRAWS(OVERRIDE_DRAW){ NULL },
};
