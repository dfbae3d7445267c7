/*
 * A Vulkan driver without devices, since a loader that has no driver loads no layer. It needs no
 * headers of the C library, so that it can be built for 32 bits anywhere.
 */
#include <vulkan/vk_icd.h>

static VkResult create_instance(const void *info, const void *allocator, VkInstance *ret)
{
	(void)info, (void)allocator;
	static VK_LOADER_DATA instance = { ICD_LOADER_MAGIC };
	*ret = (VkInstance)&instance;
	return VK_SUCCESS;
}

static VkResult list_nothing(const void *owner, uint32_t *count, void *items)
{
	(void)owner, (void)items;
	*count = 0;
	return VK_SUCCESS;
}

static void do_nothing(void)
{
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
	*version = 5;
	return VK_SUCCESS;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
	if (__builtin_strcmp(name, "vkCreateInstance") == 0)
		return (PFN_vkVoidFunction)create_instance;
	if (__builtin_strcmp(name, "vkEnumerateInstanceExtensionProperties") == 0 ||
	    __builtin_strcmp(name, "vkEnumeratePhysicalDevices") == 0)
		return (PFN_vkVoidFunction)list_nothing;
	return instance ? do_nothing : NULL;
}
