/* The commands that run shaders. */
#include "program.h"

static __thread const struct layout *bound_layout;

void step_bind(const char *id)
{
	const struct object *object = get_object(id);
	VkPipelineBindPoint point = object->stages == VK_SHADER_STAGE_COMPUTE_BIT
					    ? VK_PIPELINE_BIND_POINT_COMPUTE
					    : VK_PIPELINE_BIND_POINT_GRAPHICS;
	if (object->shader_count)
		bind_shaders(recording(), object);
	else
		vkCmdBindPipeline(recording(), point, object->pipeline);
	bound_layout = object->layout;
	vkCmdBindDescriptorSets(recording(), point, bound_layout->handle, 0, 1, &bound_layout->set,
				0, NULL);
}

static VkDeviceAddress address_of_the_buffer(void)
{
	VkBufferDeviceAddressInfo info = { TYPE(BUFFER_DEVICE_ADDRESS_INFO),
					   .buffer = the_buffer() };
	return vkGetBufferDeviceAddress(device()->handle, &info);
}

void step_push(const char *argument)
{
	struct words words;
	uint32_t values[2 * MAX_WORDS], count = 0;
	split(argument, &words);
	for (const char *const *word = words.list; *word; word++) {
		if (**word == '@') {
			uint64_t address = address_of_the_buffer() + bits_of(*word + 1);
			values[count++] = address;
			values[count++] = address >> 32;
		} else if (!strchr(*word, '=')) {
			values[count++] = bits_of(*word);
		}
	}
	REQUIRE(bound_layout);
	vkCmdPushConstants(recording(), bound_layout->handle, VK_SHADER_STAGE_ALL,
			   number_of(&words, "offset", 0), 4 * count, values);
}

void step_dispatch(const char *argument)
{
	struct words words;
	split(argument, &words);
	uint32_t x = number_at(&words, 0, 1), y = number_at(&words, 1, 1),
		 z = number_at(&words, 2, 1);
	if (has_word(&words, "indirect"))
		vkCmdDispatchIndirect(outside_rendering(), the_buffer(), 0);
	else if (has_word(&words, "by-address"))
		look_up(vkCmdDispatchIndirect2KHR)(
			outside_rendering(),
			&(VkDispatchIndirect2InfoKHR){
				TYPE(DISPATCH_INDIRECT_2_INFO_KHR),
				.addressRange = { address_of_the_buffer(), 12 } });
	else if (value_of(&words, "base"))
		vkCmdDispatchBase(outside_rendering(), number_of(&words, "base", 0), 0, 0, x, y, z);
	else
		vkCmdDispatch(outside_rendering(), x, y, z);
}

void step_draw(const char *argument)
{
	enum {
		VERTICES = 36,
		STRIDE = 32,
		MAX_DRAWS = 16
	};
	struct words words;
	split(argument, &words);
	uint32_t draws = number_of(&words, "draws", 1);
	REQUIRE(draws <= MAX_DRAWS);
	VkMultiDrawInfoEXT plain[MAX_DRAWS];
	VkMultiDrawIndexedInfoEXT indexed[MAX_DRAWS];
	for (int i = 0; i < MAX_DRAWS; i++) {
		plain[i] = (VkMultiDrawInfoEXT){ .vertexCount = VERTICES };
		indexed[i] = (VkMultiDrawIndexedInfoEXT){ .indexCount = VERTICES };
	}
	VkBuffer buffer = the_buffer();
	VkCommandBuffer commands = inside_rendering();
	vkCmdBindIndexBuffer(commands, buffer, 0, VK_INDEX_TYPE_UINT16);
	if (!words.list[0])
		vkCmdDraw(commands, VERTICES, 2, 0, 0);
	else if (has_word(&words, "indexed"))
		vkCmdDrawIndexed(commands, VERTICES, 2, 0, 0, 0);
	else if (has_word(&words, "indirect"))
		vkCmdDrawIndirect(commands, buffer, 0, draws, STRIDE);
	else if (has_word(&words, "indexed-indirect"))
		vkCmdDrawIndexedIndirect(commands, buffer, 0, draws, STRIDE);
	else if (has_word(&words, "indirect-count"))
		vkCmdDrawIndirectCount(commands, buffer, 0, buffer, 0, draws, STRIDE);
	else if (has_word(&words, "indexed-indirect-count"))
		vkCmdDrawIndexedIndirectCount(commands, buffer, 0, buffer, 0, draws, STRIDE);
	else if (has_word(&words, "by-address"))
		look_up(vkCmdDrawIndirect2KHR)(
			commands,
			&(VkDrawIndirect2InfoKHR){
				TYPE(DRAW_INDIRECT_2_INFO_KHR),
				.addressRange = { address_of_the_buffer(), BUFFER_BYTES, STRIDE },
				.drawCount = draws });
	else if (has_word(&words, "byte-count"))
		look_up(vkCmdDrawIndirectByteCountEXT)(commands, 1, 0, buffer, 0, 0, STRIDE);
	else if (has_word(&words, "multi"))
		look_up(vkCmdDrawMultiEXT)(commands, draws, plain, 1, 0, sizeof(*plain));
	else if (has_word(&words, "multi-indexed"))
		look_up(vkCmdDrawMultiIndexedEXT)(commands, draws, indexed, 1, 0, sizeof(*indexed),
						  NULL);
	else if (has_word(&words, "mesh"))
		look_up(vkCmdDrawMeshTasksEXT)(commands, 4, 1, 1);
	else if (has_word(&words, "mesh-indirect"))
		look_up(vkCmdDrawMeshTasksIndirectEXT)(commands, buffer, 0, draws, STRIDE);
	else if (has_word(&words, "mesh-indirect-count"))
		look_up(vkCmdDrawMeshTasksIndirectCountEXT)(commands, buffer, 0, buffer, 0, draws,
							    STRIDE);
	else
		die("a known kind of draw", __FILE__, __LINE__);
}

void step_transfer(const char *kind)
{
	enum {
		HALF = BUFFER_BYTES / 2
	};
	VkBuffer buffer = the_buffer();
	if (strcmp(kind, "fill") == 0) {
		vkCmdFillBuffer(outside_rendering(), buffer, 0, HALF, 1);
	} else if (strcmp(kind, "copy") == 0) {
		vkCmdCopyBuffer(outside_rendering(), buffer, buffer, 1,
				&(VkBufferCopy){ 0, HALF, HALF });
	} else {
		REQUIRE(strcmp(kind, "clear") == 0);
		VkImage image = the_image(TO_READ)->handle;
		VkClearColorValue color = { .float32 = { 0.1f, 0.2f, 0.3f, 0.4f } };
		VkImageSubresourceRange range = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 };
		vkCmdClearColorImage(outside_rendering(), image, VK_IMAGE_LAYOUT_GENERAL, &color, 1,
				     &range);
	}
}
