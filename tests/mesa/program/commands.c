/* Command buffers, their labels, and their submission. */
#include "program.h"

static __thread char current_id[64] = "commands";

const char *switch_commands(const char *id)
{
	static __thread char before[sizeof(current_id)];
	memcpy(before, current_id, sizeof(before));
	REQUIRE(snprintf(current_id, sizeof(current_id), "%s", id) < (int)sizeof(current_id));
	return before;
}

static struct object *add_commands(const char *id, VkCommandBufferLevel level)
{
	struct object *object = add_object(id);
	VkCommandPoolCreateInfo pool = { TYPE(COMMAND_POOL_CREATE_INFO),
					 .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT };
	CHECK(vkCreateCommandPool(device()->handle, &pool, NULL, &object->pool));
	VkCommandBufferAllocateInfo info = { TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
					     .commandPool = object->pool, .level = level,
					     .commandBufferCount = 1 };
	CHECK(vkAllocateCommandBuffers(device()->handle, &info, &object->commands));
	return object;
}

void step_commands(const char *argument)
{
	struct words words;
	split(argument, &words);
	REQUIRE(words.list[0]);
	switch_commands(words.list[0]);
	struct object *object = find_object(current_id);
	if (!object)
		object = add_commands(current_id, has_word(&words, "secondary")
							  ? VK_COMMAND_BUFFER_LEVEL_SECONDARY
							  : VK_COMMAND_BUFFER_LEVEL_PRIMARY);
	object->usage =
		has_word(&words, "simultaneous") ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0;
}

static struct object *begun(void)
{
	struct object *object = find_object(current_id);
	if (!object)
		object = add_commands(current_id, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
	VkCommandBufferInheritanceInfo inheritance = { TYPE(COMMAND_BUFFER_INHERITANCE_INFO) };
	VkCommandBufferBeginInfo info = {
		TYPE(COMMAND_BUFFER_BEGIN_INFO),
		.flags = object->usage,
		.pInheritanceInfo = &inheritance,
	};
	if (!object->is_recording)
		CHECK(vkBeginCommandBuffer(object->commands, &info));
	object->is_recording = true;
	return object;
}

static void end_rendering(struct object *object)
{
	if (object->is_rendering)
		vkCmdEndRendering(object->commands);
	object->is_rendering = false;
}

static VkCommandBuffer ended(const char *id)
{
	struct object *object = get_object(id);
	end_rendering(object);
	if (object->is_recording)
		CHECK(vkEndCommandBuffer(object->commands));
	object->is_recording = false;
	return object->commands;
}

VkCommandBuffer recording(void)
{
	return begun()->commands;
}

VkCommandBuffer outside_rendering(void)
{
	end_rendering(begun());
	return recording();
}

VkCommandBuffer inside_rendering(void)
{
	struct object *object = begun();
	VkRenderingAttachmentInfo target = {
		TYPE(RENDERING_ATTACHMENT_INFO),
		.imageView = the_image(TO_RENDER)->view,
		.imageLayout = VK_IMAGE_LAYOUT_GENERAL,
	};
	VkRenderingInfo info = {
		TYPE(RENDERING_INFO),
		.renderArea.extent = { IMAGE_SIZE, IMAGE_SIZE },
		.layerCount = 1,
		.colorAttachmentCount = 1,
		.pColorAttachments = &target,
	};
	if (!object->is_rendering)
		vkCmdBeginRendering(object->commands, &info);
	object->is_rendering = true;
	return object->commands;
}

/* Ends those that the words name, and returns their number. */
static uint32_t list_commands(const struct words *words, VkCommandBuffer *ret)
{
	uint32_t count = 0;
	for (const char *const *word = words->list; *word; word++)
		if (!strchr(*word, '='))
			ret[count++] = ended(*word);
	return count;
}

void step_execute(const char *argument)
{
	struct words words;
	VkCommandBuffer list[MAX_WORDS];
	split(argument, &words);
	uint32_t count = list_commands(&words, list);
	vkCmdExecuteCommands(outside_rendering(), count, list);
}

void step_reset(const char *how)
{
	struct object *object = get_object(current_id);
	if (strcmp(how, "pool") == 0)
		CHECK(vkResetCommandPool(device()->handle, object->pool, 0));
	else
		CHECK(vkResetCommandBuffer(object->commands, 0));
	object->is_recording = object->is_rendering = false;
}

void step_label(const char *name)
{
	VkDebugUtilsLabelEXT label = { TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = name };
	look_up(vkCmdBeginDebugUtilsLabelEXT)(recording(), &label);
}

void step_end_label(UNUSED const char *argument)
{
	look_up(vkCmdEndDebugUtilsLabelEXT)(recording());
}

void step_queue_label(const char *name)
{
	VkDebugUtilsLabelEXT label = { TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = name };
	look_up(vkQueueBeginDebugUtilsLabelEXT)(device()->queue, &label);
}

void step_end_queue_label(UNUSED const char *argument)
{
	look_up(vkQueueEndDebugUtilsLabelEXT)(device()->queue);
}

static VkSemaphore the_timeline(void)
{
	VkSemaphoreTypeCreateInfo type = { TYPE(SEMAPHORE_TYPE_CREATE_INFO),
					   .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE };
	VkSemaphoreCreateInfo info = { TYPE(SEMAPHORE_CREATE_INFO), .pNext = &type };
	if (!device()->timeline)
		CHECK(vkCreateSemaphore(device()->handle, &info, NULL, &device()->timeline));
	return device()->timeline;
}

static void submit_2(const VkCommandBuffer *list, uint32_t count, bool waits)
{
	VkCommandBufferSubmitInfo infos[MAX_WORDS];
	for (uint32_t i = 0; i < count; i++)
		infos[i] = (VkCommandBufferSubmitInfo){ TYPE(COMMAND_BUFFER_SUBMIT_INFO),
							.commandBuffer = list[i] };
	VkSemaphoreSubmitInfo wait = {
		TYPE(SEMAPHORE_SUBMIT_INFO),
		.semaphore = waits ? the_timeline() : NULL,
		.value = device()->signalled + 1,
		.stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
	};
	VkSubmitInfo2 info = {
		TYPE(SUBMIT_INFO_2),	      .waitSemaphoreInfoCount = waits,
		.pWaitSemaphoreInfos = &wait, .commandBufferInfoCount = count,
		.pCommandBufferInfos = infos,
	};
	CHECK(vkQueueSubmit2(device()->queue, 1, &info, NULL));
}

/* Each command buffer is a batch of its own, while submit_2() makes one of all. */
static void submit_1(const VkCommandBuffer *list, uint32_t count)
{
	VkSubmitInfo infos[MAX_WORDS];
	for (uint32_t i = 0; i < count; i++)
		infos[i] = (VkSubmitInfo){ TYPE(SUBMIT_INFO), .commandBufferCount = 1,
					   .pCommandBuffers = &list[i] };
	CHECK(vkQueueSubmit(device()->queue, count, infos, NULL));
}

void step_submit(const char *argument)
{
	struct words words;
	VkCommandBuffer list[MAX_WORDS];
	split(argument, &words);
	uint32_t count = list_commands(&words, list);
	if (!count)
		list[count++] = ended(current_id);
	bool waits = number_of(&words, "wait", 0);
	pthread_mutex_lock(&device()->lock);
	for (uint32_t times = number_of(&words, "times", 1); times > 0; times--) {
		if (waits || number_of(&words, "version", 1) == 2)
			submit_2(list, count, waits);
		else
			submit_1(list, count);
		if (!waits)
			CHECK(vkQueueWaitIdle(device()->queue));
	}
	pthread_mutex_unlock(&device()->lock);
}

void step_signal(UNUSED const char *argument)
{
	VkSemaphoreSignalInfo info = { TYPE(SEMAPHORE_SIGNAL_INFO), .semaphore = the_timeline(),
				       .value = ++device()->signalled };
	CHECK(vkSignalSemaphore(device()->handle, &info));
	CHECK(vkQueueWaitIdle(device()->queue));
}
