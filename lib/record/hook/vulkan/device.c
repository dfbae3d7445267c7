#include "hook/vulkan/device.h"

#include "hook/mesa/space.h"
#include "hook/table.h"

static struct eustall_hook_table devices = { sizeof(struct eustall_vk_device) };

struct eustall_vk_device *eustall_vk_device_of(const void *handle)
{
	eustall_hook_lock_mesa();
	struct eustall_vk_device *device =
		eustall_hook_find_handle(&devices, eustall_vk_dispatch_key(handle));
	eustall_hook_unlock_mesa();
	return device;
}

struct eustall_vk_device *eustall_vk_add_device(VkDevice handle)
{
	static uint32_t count;
	eustall_hook_lock_mesa();
	struct eustall_vk_device *device =
		eustall_hook_add_handle(&devices, eustall_vk_dispatch_key(handle));
	if (device)
		*device = (struct eustall_vk_device){ handle, ++count };
	eustall_hook_unlock_mesa();
	return device;
}

const void *eustall_vk_find_in_chain(const void *chain, VkStructureType type)
{
	const VkBaseInStructure *link = chain;
	while (link && link->sType != type)
		link = link->pNext;
	return link;
}
