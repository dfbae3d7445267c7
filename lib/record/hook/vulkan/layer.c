/* The layer's place in the chains of the Vulkan loader. */
#include <string.h>

#include "base/macros.h"
#include "gpu/product.h"
#include "hook/stack.h"
#include "hook/table.h"
#include "hook/vulkan/commands.h"
#include "hook/vulkan/ownership.h"
#include "hook/vulkan/pipelines.h"
#include "hook/vulkan/queues.h"
#include "hook/vulkan/statistics.h"

#define INTERFACE_VERSION 2
#define STATISTICS_EXTENSION VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME

/* It never moves, but may come to stand for a later instance. */
struct instance {
	VkInstance handle;
	PFN_vkGetInstanceProcAddr look_up;
	VkAllocationCallbacks allocator;
	/** The extension for statistics needs Vulkan 1.1, or one of the instance's. */
	bool allows_statistics;
};

static struct eustall_hook_table instances = { sizeof(struct instance) };

static const struct instance *instance_of(const void *handle)
{
	eustall_hook_lock_mesa();
	const struct instance *instance =
		eustall_hook_find_handle(&instances, eustall_vk_dispatch_key(handle));
	eustall_hook_unlock_mesa();
	return instance;
}

static bool is_among(const char *name, const char *const *names, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

/* The loader's structures for instances and devices begin alike. */
static void *find_link(const void *chain, VkStructureType type)
{
	const VkLayerDeviceCreateInfo *info = eustall_vk_find_in_chain(chain, type);
	while (info && info->function != VK_LAYER_LINK_INFO)
		info = eustall_vk_find_in_chain(info->pNext, type);
	return (void *)info;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
				const VkAllocationCallbacks *theirs, VkInstance *handle)
{
	VkLayerInstanceCreateInfo *link =
		find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
	PFN_vkGetInstanceProcAddr look_up = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	VkResult result =
		((PFN_vkCreateInstance)look_up(NULL, "vkCreateInstance"))(info, theirs, handle);
	if (result != VK_SUCCESS)
		return result;

	eustall_hook_lock_mesa();
	struct instance *instance =
		eustall_hook_add_handle(&instances, eustall_vk_dispatch_key(*handle));
	if (instance)
		*instance = (struct instance){
			*handle, look_up, theirs ? *theirs : (VkAllocationCallbacks){ 0 },
			(info->pApplicationInfo &&
			 info->pApplicationInfo->apiVersion >= VK_API_VERSION_1_1) ||
				is_among(VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME,
					 info->ppEnabledExtensionNames, info->enabledExtensionCount)
		};
	eustall_hook_unlock_mesa();
	if (instance)
		return VK_SUCCESS;
	((PFN_vkDestroyInstance)look_up(*handle, "vkDestroyInstance"))(*handle, theirs);
	return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy_device(VkDevice handle,
			   __attribute__((unused)) const VkAllocationCallbacks *theirs)
{
	const struct eustall_vk_device *device = handle ? eustall_vk_device_of(handle) : NULL;
	if (device)
		device->next.DestroyDevice(handle, device->allocator);
}

static const struct eustall_vk_override *const overrides[] = {
	(const struct eustall_vk_override[]){ EUSTALL_VK_OVERRIDE(DestroyDevice, destroy_device),
					      { NULL } },
	eustall_vk_pipeline_overrides,
	eustall_vk_command_overrides,
	eustall_vk_queue_overrides,
};

/* A function of an extension keeps that name too when it becomes part of Vulkan. */
static const char *const suffixes[] = { "", "KHR", "AMD" };

static const struct eustall_vk_override *find_override(const char *name)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(overrides); i++)
		for (const struct eustall_vk_override *override = overrides[i]; override->name;
		     override++)
			if (strncmp(name, override->name, strlen(override->name)) == 0 &&
			    is_among(name + strlen(override->name), suffixes,
				     EUSTALL_ARRAY_SIZE(suffixes)))
				return override;
	return NULL;
}

/* These are a device's, but the loader asks the instance for them, for any device. */
static bool is_of_debug_utils(const struct eustall_vk_override *override)
{
	return strstr(override->name, "DebugUtils");
}

static PFN_vkVoidFunction find_next(const struct instance *instance,
				    const struct eustall_vk_device *device,
				    const struct eustall_vk_override *override)
{
	PFN_vkVoidFunction next = is_of_debug_utils(override)
					  ? instance->look_up(instance->handle, override->name)
					  : NULL;
	for (size_t i = 0; !next && i < EUSTALL_ARRAY_SIZE(suffixes); i++) {
		char name[64];
		stpcpy(stpcpy(name, override->name), suffixes[i]);
		next = device->next.GetDeviceProcAddr(device->handle, name);
	}
	return next;
}

static void find_functions(const struct instance *instance, struct eustall_vk_device *device)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(overrides); i++)
		for (const struct eustall_vk_override *override = overrides[i]; override->name;
		     override++)
			*(PFN_vkVoidFunction *)((char *)&device->next + override->offset) =
				find_next(instance, device, override);
}

static bool offers_statistics(const struct instance *instance, VkPhysicalDevice physical)
{
	PFN_vkEnumerateDeviceExtensionProperties list =
		(void *)instance->look_up(instance->handle, "vkEnumerateDeviceExtensionProperties");
	uint32_t count = 0;
	if (!instance->allows_statistics || list(physical, NULL, &count, NULL) != VK_SUCCESS ||
	    !count)
		return false;
	VkExtensionProperties *extensions EUSTALL_AUTO(free) = calloc(count, sizeof(*extensions));
	if (!extensions || list(physical, NULL, &count, extensions) != VK_SUCCESS)
		return false;
	for (uint32_t i = 0; i < count; i++)
		if (strcmp(extensions[i].extensionName, STATISTICS_EXTENSION) == 0)
			return true;
	return false;
}

/* Gives what the caller frees. */
static void *enable_statistics(VkDeviceCreateInfo *info)
{
	uint32_t count = info->enabledExtensionCount;
	const char **names = is_among(STATISTICS_EXTENSION, info->ppEnabledExtensionNames, count)
				     ? NULL
				     : calloc(count + 1, sizeof(*names));
	if (!names)
		return NULL;
	for (uint32_t i = 0; i < count; i++)
		names[i] = info->ppEnabledExtensionNames[i];
	names[info->enabledExtensionCount++] = STATISTICS_EXTENSION;
	info->ppEnabledExtensionNames = names;
	return names;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *given,
			      const VkAllocationCallbacks *theirs, VkDevice *handle)
{
	VkLayerDeviceCreateInfo *link =
		find_link(given->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
	const VkLayerDeviceLink beneath = *link->u.pLayerInfo;
	link->u.pLayerInfo = beneath.pNext;
	const struct instance *instance = instance_of(physical);
	VkPhysicalDeviceProperties properties;
	((PFN_vkGetPhysicalDeviceProperties)instance->look_up(
		instance->handle, "vkGetPhysicalDeviceProperties"))(physical, &properties);

	/* Without callbacks of its own, a device has those of its instance. */
	const VkAllocationCallbacks *ours =
		eustall_hook_is_recording() && eustall_gpu_may_sample(properties.vendorID,
								      (uint16_t)properties.deviceID)
			? eustall_vk_callbacks_around(theirs || !instance->allocator.pfnFree
							      ? theirs
							      : &instance->allocator)
			: NULL;
	VkDeviceCreateInfo info = *given;
	void *extensions =
		ours && offers_statistics(instance, physical) ? enable_statistics(&info) : NULL;
	if (ours) {
		eustall_hook_watch_vulkan_driver();
		eustall_hook_stacks_start();
	}
	PFN_vkCreateDevice create =
		(void *)beneath.pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
	VkResult result = create(physical, &info, ours ?: theirs, handle);
	free(extensions);
	if (result != VK_SUCCESS)
		return result;

	struct eustall_vk_device *device = eustall_vk_add_device(*handle);
	if (!device) {
		((PFN_vkDestroyDevice)beneath.pfnNextGetDeviceProcAddr(*handle, "vkDestroyDevice"))(
			*handle, ours ?: theirs);
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	}
	device->is_watched = ours;
	device->allocator = ours;
	device->local_memory_bytes = properties.limits.maxComputeSharedMemorySize;
	device->next.GetDeviceProcAddr = beneath.pfnNextGetDeviceProcAddr;
	find_functions(instance, device);
	if (ours)
		eustall_vk_find_statistics(device);
	return VK_SUCCESS;
}

static bool launches(const char *name)
{
	return strncmp(name, "vkCmdDraw", strlen("vkCmdDraw")) == 0 ||
	       strncmp(name, "vkCmdDispatch", strlen("vkCmdDispatch")) == 0;
}

static PFN_vkVoidFunction look_up_in_device(VkDevice handle, const char *name)
{
	if (strcmp(name, "vkGetDeviceProcAddr") == 0)
		return (PFN_vkVoidFunction)look_up_in_device;
	struct eustall_vk_device *device = eustall_vk_device_of(handle);
	PFN_vkVoidFunction next = device->next.GetDeviceProcAddr(handle, name);
	if (!next || !device->is_watched)
		return next;
	const struct eustall_vk_override *override = find_override(name);
	if (override)
		return override->function;
	/* It is of a later extension, which the program has enabled. */
	if (launches(name))
		device->launches_unseen = true;
	return next;
}

static PFN_vkVoidFunction look_up_in_instance(VkInstance handle, const char *name)
{
	static const struct eustall_vk_override own[] = {
		{ "vkGetInstanceProcAddr", (PFN_vkVoidFunction)look_up_in_instance },
		{ "vkGetDeviceProcAddr", (PFN_vkVoidFunction)look_up_in_device },
		{ "vkCreateInstance", (PFN_vkVoidFunction)create_instance },
		{ "vkCreateDevice", (PFN_vkVoidFunction)create_device },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(own); i++)
		if (strcmp(name, own[i].name) == 0)
			return own[i].function;
	const struct instance *instance = handle ? instance_of(handle) : NULL;
	PFN_vkVoidFunction next = instance ? instance->look_up(handle, name) : NULL;
	const struct eustall_vk_override *override = next ? find_override(name) : NULL;
	return override && is_of_debug_utils(override) ? override->function : next;
}

EUSTALL_EXPORT VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	if (pVersionStruct->loaderLayerInterfaceVersion < INTERFACE_VERSION)
		return VK_ERROR_INITIALIZATION_FAILED;
	pVersionStruct->loaderLayerInterfaceVersion = INTERFACE_VERSION;
	pVersionStruct->pfnGetInstanceProcAddr = look_up_in_instance;
	pVersionStruct->pfnGetDeviceProcAddr = look_up_in_device;
	pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
	return VK_SUCCESS;
}
