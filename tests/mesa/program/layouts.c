/* A pipeline layout and a filled descriptor set for each combination of bindings. */
#include "program.h"

static void write_descriptor(VkDescriptorSet set, const VkDescriptorSetLayoutBinding *binding)
{
	VkDescriptorType type = binding->descriptorType;
	VkDescriptorBufferInfo buffer = { .range = 1 << 16 };
	VkDescriptorImageInfo image = { .imageLayout = VK_IMAGE_LAYOUT_GENERAL };
	if (type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
	    type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER) {
		buffer.buffer = the_buffer();
	} else {
		image.sampler = the_sampler();
		image.imageView = the_image(TO_READ)->view;
	}
	VkWriteDescriptorSet write = {
		TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set,	    .dstBinding = binding->binding,
		.descriptorCount = 1,	    .descriptorType = type, .pImageInfo = &image,
		.pBufferInfo = &buffer,
	};
	vkUpdateDescriptorSets(device()->handle, 1, &write, 0, NULL);
}

static void make_layout(struct layout *layout)
{
	VkDevice handle = device()->handle;
	VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
	VkDescriptorPoolSize sizes[MAX_BINDINGS];
	uint32_t count = 0;
	for (uint32_t i = 0; i < MAX_BINDINGS; i++) {
		VkDescriptorType type = layout->bindings.types[i];
		if (layout->bindings.used >> i & 1) {
			bindings[count] =
				(VkDescriptorSetLayoutBinding){ i, type, 1, VK_SHADER_STAGE_ALL,
								NULL };
			sizes[count++] = (VkDescriptorPoolSize){ type, 1 };
		}
	}
	VkDescriptorSetLayoutCreateInfo set_layout = { TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
						       .bindingCount = count,
						       .pBindings = bindings };
	CHECK(vkCreateDescriptorSetLayout(handle, &set_layout, NULL, &layout->set_layout));

	layout->push_range = (VkPushConstantRange){ VK_SHADER_STAGE_ALL, 0, device()->push_bytes };
	VkPipelineLayoutCreateInfo info = {
		TYPE(PIPELINE_LAYOUT_CREATE_INFO),	    .setLayoutCount = 1,
		.pSetLayouts = &layout->set_layout,	    .pushConstantRangeCount = 1,
		.pPushConstantRanges = &layout->push_range,
	};
	CHECK(vkCreatePipelineLayout(handle, &info, NULL, &layout->handle));

	VkDescriptorPoolCreateInfo pool = { TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
					    .poolSizeCount = count, .pPoolSizes = sizes };
	CHECK(vkCreateDescriptorPool(handle, &pool, NULL, &layout->pool));
	VkDescriptorSetAllocateInfo set = { TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
					    .descriptorPool = layout->pool, .descriptorSetCount = 1,
					    .pSetLayouts = &layout->set_layout };
	CHECK(vkAllocateDescriptorSets(handle, &set, &layout->set));
	for (uint32_t i = 0; i < count; i++)
		write_descriptor(layout->set, &bindings[i]);
}

const struct layout *layout_for(const struct bindings *bindings)
{
	pthread_mutex_lock(&device()->lock);
	struct layout *layout = device()->layouts;
	while (layout && memcmp(&layout->bindings, bindings, sizeof(*bindings)) != 0)
		layout = layout->next;
	if (!layout) {
		layout = malloc(sizeof(*layout));
		REQUIRE(layout);
		*layout = (struct layout){ .next = device()->layouts, .bindings = *bindings };
		make_layout(layout);
		device()->layouts = layout;
	}
	pthread_mutex_unlock(&device()->lock);
	return layout;
}

void destroy_layouts(void)
{
	for (struct layout *layout = device()->layouts, *next; layout; layout = next) {
		next = layout->next;
		vkDestroyDescriptorPool(device()->handle, layout->pool, NULL);
		vkDestroyPipelineLayout(device()->handle, layout->handle, NULL);
		vkDestroyDescriptorSetLayout(device()->handle, layout->set_layout, NULL);
		free(layout);
	}
}
