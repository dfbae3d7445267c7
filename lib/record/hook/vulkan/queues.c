#include "hook/vulkan/queues.h"

#include "hook/stack.h"
#include "hook/table.h"
#include "hook/vulkan/commands.h"
#include "hook/vulkan/labels.h"
#include "hook/vulkan/objects.h"

/* Far above what drivers offer for secondary buffers within each other. */
#define MAX_NESTING 64

/* A command buffer's label can end in a later one on the same queue. */
struct queue {
	struct eustall_vk_labels of_queue, of_commands;
};

struct submission {
	struct eustall_vk_launches launches;
	struct queue *queue;
	uint32_t unlabelled_stack;
	/** The labels have changed since the stack was numbered. */
	bool needs_stack;
};

/* What a command buffer has bound for each stage. NULL if that is nothing, or not known. */
struct bindings {
	const struct eustall_vk_object *objects[EUSTALL_STAGE_COUNT];
	bool has_graphics_pipeline;
};

/* Needs the lock. NULL if memory ran out. */
static struct queue *queue_of(const struct eustall_vk_device *device, VkQueue handle)
{
	static struct eustall_hook_table queues = { sizeof(struct queue) };
	const uint64_t key[] = { device->number, (uintptr_t)handle };
	return eustall_hook_table_add(&queues, key, sizeof(key));
}

static void note_lost_launches(void)
{
	static bool is_noted;
	if (!is_noted)
		eustall_hook_report(EUSTALL_HOOK_LOST_LAUNCHES);
	is_noted = true;
}

/* They run what is bound, or what was made to be bound by the GPU. */
static void note_unseen_launches(const struct bindings *bindings)
{
	for (int stage = 0; stage < EUSTALL_STAGE_COUNT; stage++)
		eustall_vk_make_shaders_due(bindings->objects[stage]);
	note_lost_launches();
}

/* The next batch then sends all that the driver has copied. */
static void note_unknown_pipeline(void)
{
	static bool is_noted;
	if (is_noted)
		return;
	is_noted = true;
	bool has_code = false;
	for (const struct eustall_hook_space *space = eustall_hook_spaces(); space;
	     space = space->next)
		has_code |= space->shaders && space->instructions.end;
	eustall_hook_report(has_code ? EUSTALL_HOOK_UNKNOWN_PIPELINES : EUSTALL_HOOK_UNKNOWN_HEAP);
	eustall_hook_make_all_due();
	note_lost_launches();
}

static void bind(const struct submission *submission, const struct eustall_vk_command *command,
		 struct bindings *bindings)
{
	bool is_pipeline = command->kind == EUSTALL_VK_BIND_PIPELINE;
	const struct eustall_vk_object *object = eustall_vk_find_object(
		submission->launches.device,
		is_pipeline ? VK_OBJECT_TYPE_PIPELINE : EUSTALL_VK_SHADER_OBJECT, command->handle);
	if (command->handle && (!object || object->is_incomplete))
		note_unknown_pipeline();
	else if (object)
		eustall_vk_name_shaders(object);
	/* A pipeline and shader objects never serve one draw together. */
	bool is_graphics = command->stage != EUSTALL_STAGE_COMPUTE;
	for (int stage = EUSTALL_STAGE_VERTEX;
	     is_graphics && (is_pipeline || bindings->has_graphics_pipeline) &&
	     stage <= EUSTALL_STAGE_FRAGMENT;
	     stage++)
		bindings->objects[stage] = is_pipeline ? object : NULL;
	if (is_graphics)
		bindings->has_graphics_pipeline = is_pipeline;
	bindings->objects[command->stage] = object;
	if (submission->launches.device->launches_unseen)
		note_unseen_launches(bindings);
}

static void launch(struct submission *submission, const struct eustall_vk_command *command,
		   const struct bindings *bindings)
{
	if (submission->needs_stack)
		eustall_vk_label_launches(&submission->launches, submission->unlabelled_stack,
					  &submission->queue->of_queue,
					  &submission->queue->of_commands);
	submission->needs_stack = false;
	if (command->kind == EUSTALL_VK_DISPATCH) {
		const struct eustall_vk_object *object = bindings->objects[EUSTALL_STAGE_COMPUTE];
		if (object && object->shaders[EUSTALL_STAGE_COMPUTE])
			eustall_vk_add_dispatches(&submission->launches,
						  object->shaders[EUSTALL_STAGE_COMPUTE],
						  command->group_count, command->times);
		return;
	}
	bool is_first = true;
	for (int stage = EUSTALL_STAGE_VERTEX; stage <= EUSTALL_STAGE_FRAGMENT; stage++) {
		const struct eustall_vk_object *object = bindings->objects[stage];
		if (!object || !object->shaders[stage])
			continue;
		eustall_vk_add_draws(&submission->launches, object->shaders[stage], is_first,
				     command->times);
		is_first = false;
	}
}

static void run(struct submission *submission, uint64_t buffer, int depth)
{
	const struct eustall_vk_commands *commands = eustall_vk_commands_of(buffer);
	if (!commands || commands->is_incomplete || depth == MAX_NESTING || !submission->queue) {
		eustall_hook_make_all_due();
		note_lost_launches();
		return;
	}
	struct bindings bindings = { 0 };
	for (size_t i = 0; i < commands->count; i++) {
		const struct eustall_vk_command *command = &commands->items[i];
		switch (command->kind) {
		case EUSTALL_VK_BIND_PIPELINE:
		case EUSTALL_VK_BIND_SHADER:
			bind(submission, command, &bindings);
			break;
		case EUSTALL_VK_DISPATCH:
		case EUSTALL_VK_DRAW:
			launch(submission, command, &bindings);
			break;
		case EUSTALL_VK_EXECUTE:
			run(submission, command->handle, depth + 1);
			break;
		case EUSTALL_VK_UNSEEN:
			note_unseen_launches(&bindings);
			break;
		case EUSTALL_VK_BEGIN_LABEL:
			eustall_vk_begin_label(&submission->queue->of_commands, command->label);
			submission->needs_stack = true;
			break;
		case EUSTALL_VK_END_LABEL:
			eustall_vk_end_label(&submission->queue->of_commands);
			submission->needs_stack = true;
			break;
		}
	}
}

/* It leaves the lock held, as the next one gives it back. */
static const struct eustall_vk_functions *begin(struct submission *submission, VkQueue handle)
{
	const struct eustall_vk_device *device = eustall_vk_device_of(handle);
	submission->unlabelled_stack = eustall_hook_stack_number();
	eustall_hook_lock_mesa();
	eustall_vk_begin_launches(&submission->launches, device);
	submission->queue = queue_of(device, handle);
	submission->needs_stack = true;
	return &device->next;
}

static void hand_over(struct submission *submission)
{
	eustall_vk_await_batches(&submission->launches);
	eustall_hook_unlock_mesa();
}

static VkResult end(struct submission *submission, VkResult result)
{
	if (!submission->launches.count)
		return result;
	eustall_hook_lock_mesa();
	eustall_vk_end_launches(&submission->launches);
	eustall_hook_unlock_mesa();
	return result;
}

static VkResult submit(VkQueue handle, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
	struct submission submission;
	const struct eustall_vk_functions *next = begin(&submission, handle);
	for (uint32_t i = 0; i < count; i++)
		for (uint32_t j = 0; j < infos[i].commandBufferCount; j++)
			run(&submission, (uintptr_t)infos[i].pCommandBuffers[j], 0);
	hand_over(&submission);
	return end(&submission, next->QueueSubmit(handle, count, infos, fence));
}

static VkResult submit_2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
	struct submission submission;
	const struct eustall_vk_functions *next = begin(&submission, handle);
	for (uint32_t i = 0; i < count; i++)
		for (uint32_t j = 0; j < infos[i].commandBufferInfoCount; j++)
			run(&submission, (uintptr_t)infos[i].pCommandBufferInfos[j].commandBuffer,
			    0);
	hand_over(&submission);
	return end(&submission, next->QueueSubmit2(handle, count, infos, fence));
}

/* @param label NULL to end one. */
static const struct eustall_vk_functions *change_label(VkQueue handle,
						       const VkDebugUtilsLabelEXT *label)
{
	const struct eustall_vk_device *device = eustall_vk_device_of(handle);
	if (!device->is_watched)
		return &device->next;
	const char *name = label ? eustall_vk_keep_label(label) : NULL;
	eustall_hook_lock_mesa();
	struct queue *queue = queue_of(device, handle);
	if (queue && label)
		eustall_vk_begin_label(&queue->of_queue, name);
	else if (queue)
		eustall_vk_end_label(&queue->of_queue);
	eustall_hook_unlock_mesa();
	return &device->next;
}

static void begin_label(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
	change_label(handle, label)->QueueBeginDebugUtilsLabelEXT(handle, label);
}

static void end_label(VkQueue handle)
{
	change_label(handle, NULL)->QueueEndDebugUtilsLabelEXT(handle);
}

const struct eustall_vk_override eustall_vk_queue_overrides[] = {
	EUSTALL_VK_OVERRIDE(QueueSubmit, submit),
	EUSTALL_VK_OVERRIDE(QueueSubmit2, submit_2),
	EUSTALL_VK_OVERRIDE(QueueBeginDebugUtilsLabelEXT, begin_label),
	EUSTALL_VK_OVERRIDE(QueueEndDebugUtilsLabelEXT, end_label),
	{ NULL },
};
