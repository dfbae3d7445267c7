/* A Vulkan layer that keeps a device's allocation callbacks from the driver. */
#include <string.h>
#include <vulkan/vk_layer.h>

static PFN_vkGetInstanceProcAddr next_of_instance;
static PFN_vkGetDeviceProcAddr next_of_device;
static VkInstance the_instance;

/* Instances and devices have structures that begin alike. */
static void *find_link(const void *info, VkStructureType type)
{
	VkLayerInstanceCreateInfo *each = (void *)info;
	while (each->sType != type || each->function != VK_LAYER_LINK_INFO)
		each = (void *)each->pNext;
	return each;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
				const VkAllocationCallbacks *allocator, VkInstance *ret)
{
	VkLayerInstanceCreateInfo *link =
		find_link(info, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
	next_of_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	VkResult result = ((PFN_vkCreateInstance)next_of_instance(NULL, "vkCreateInstance"))(
		info, allocator, ret);
	the_instance = *ret;
	return result;
}

static VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
			      __attribute__((unused)) const VkAllocationCallbacks *allocator,
			      VkDevice *ret)
{
	VkLayerDeviceCreateInfo *link =
		find_link(info, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
	next_of_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	return ((PFN_vkCreateDevice)next_of_instance(the_instance, "vkCreateDevice"))(gpu, info,
										      NULL, ret);
}

static PFN_vkVoidFunction find_of_device(VkDevice device, const char *name)
{
	return next_of_device(device, name);
}

static PFN_vkVoidFunction find_of_instance(VkInstance instance, const char *name)
{
	if (strcmp(name, "vkCreateInstance") == 0)
		return (PFN_vkVoidFunction)create_instance;
	if (strcmp(name, "vkCreateDevice") == 0)
		return (PFN_vkVoidFunction)create_device;
	return next_of_instance(instance, name);
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	pVersionStruct->pfnGetInstanceProcAddr = find_of_instance;
	pVersionStruct->pfnGetDeviceProcAddr = find_of_device;
	return VK_SUCCESS;
}
