/* The buffer, images and sampler that all shaders of a device use. */
#include "program.h"

struct resources {
	VkBuffer buffer;
	VkDeviceMemory buffer_memory;
	struct image images[IMAGE_COUNT];
	VkSampler sampler;
};

static struct resources *lock_resources(void)
{
	pthread_mutex_lock(&device()->lock);
	if (!device()->resources)
		device()->resources = calloc(1, sizeof(struct resources));
	REQUIRE(device()->resources);
	return device()->resources;
}

static VkDeviceMemory allocate(const VkMemoryRequirements *needs)
{
	VkMemoryAllocateFlagsInfo flags = { TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
					    .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT };
	VkMemoryAllocateInfo info = {
		TYPE(MEMORY_ALLOCATE_INFO),
		.pNext = device()->has_addresses ? &flags : NULL,
		.allocationSize = needs->size,
		.memoryTypeIndex = __builtin_ctz(needs->memoryTypeBits),
	};
	VkDeviceMemory memory;
	CHECK(vkAllocateMemory(device()->handle, &info, NULL, &memory));
	return memory;
}

VkBuffer the_buffer(void)
{
	struct resources *all = lock_resources();
	if (!all->buffer) {
		VkBufferCreateInfo info = {
			TYPE(BUFFER_CREATE_INFO),
			.size = BUFFER_BYTES,
			.usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
				 VK_BUFFER_USAGE_TRANSFER_DST_BIT |
				 VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
				 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
				 VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
				 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
		};
		if (device()->has_addresses)
			info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
		VkMemoryRequirements needs;
		CHECK(vkCreateBuffer(device()->handle, &info, NULL, &all->buffer));
		vkGetBufferMemoryRequirements(device()->handle, all->buffer, &needs);
		all->buffer_memory = allocate(&needs);
		CHECK(vkBindBufferMemory(device()->handle, all->buffer, all->buffer_memory, 0));
	}
	pthread_mutex_unlock(&device()->lock);
	return all->buffer;
}

static const VkImageSubresourceRange whole_image = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 };

static void give_general_layout(VkImage image)
{
	VkImageMemoryBarrier barrier = { TYPE(IMAGE_MEMORY_BARRIER),
					 .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image,
					 .subresourceRange = whole_image };
	char *before = strdup(switch_commands("image layout"));
	vkCmdPipelineBarrier(recording(), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
			     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
	step_submit("");
	switch_commands(before);
	free(before);
}

static void make_image(struct image *image)
{
	VkImageCreateInfo info = {
		TYPE(IMAGE_CREATE_INFO),
		.imageType = VK_IMAGE_TYPE_2D,
		.format = IMAGE_FORMAT,
		.extent = { IMAGE_SIZE, IMAGE_SIZE, 1 },
		.mipLevels = 1,
		.arrayLayers = 1,
		.samples = VK_SAMPLE_COUNT_1_BIT,
		.usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
			 VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
	};
	VkMemoryRequirements needs;
	CHECK(vkCreateImage(device()->handle, &info, NULL, &image->handle));
	vkGetImageMemoryRequirements(device()->handle, image->handle, &needs);
	image->memory = allocate(&needs);
	CHECK(vkBindImageMemory(device()->handle, image->handle, image->memory, 0));
	VkImageViewCreateInfo view = {
		TYPE(IMAGE_VIEW_CREATE_INFO),	   .image = image->handle,
		.viewType = VK_IMAGE_VIEW_TYPE_2D, .format = IMAGE_FORMAT,
		.subresourceRange = whole_image,
	};
	CHECK(vkCreateImageView(device()->handle, &view, NULL, &image->view));
	give_general_layout(image->handle);
}

const struct image *the_image(enum image_use use)
{
	struct image *image = &lock_resources()->images[use];
	if (!image->handle)
		make_image(image);
	pthread_mutex_unlock(&device()->lock);
	return image;
}

VkSampler the_sampler(void)
{
	struct resources *all = lock_resources();
	VkSamplerCreateInfo info = { TYPE(SAMPLER_CREATE_INFO) };
	if (!all->sampler)
		CHECK(vkCreateSampler(device()->handle, &info, NULL, &all->sampler));
	pthread_mutex_unlock(&device()->lock);
	return all->sampler;
}

void destroy_resources(void)
{
	VkDevice handle = device()->handle;
	struct resources *all = device()->resources;
	if (!all)
		return;
	vkDestroyBuffer(handle, all->buffer, NULL);
	vkFreeMemory(handle, all->buffer_memory, NULL);
	for (int i = 0; i < IMAGE_COUNT; i++) {
		vkDestroyImageView(handle, all->images[i].view, NULL);
		vkDestroyImage(handle, all->images[i].handle, NULL);
		vkFreeMemory(handle, all->images[i].memory, NULL);
	}
	vkDestroySampler(handle, all->sampler, NULL);
	free(all);
}
