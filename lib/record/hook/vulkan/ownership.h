/*
 * Tells which shaders a pipeline has, and when they are freed, from the memory that the driver
 * takes through Vulkan's allocation callbacks.
 *
 * A shader's owner is a block that was taken just before its code was copied, and that holds its
 * offset and its size. A pipeline has the shaders to whose owners its own blocks point. Only blocks
 * that are still allocated are read, and no pointer in them is followed.
 */
#pragma once

#include "hook/mesa/driver.h"
#include "hook/vulkan/device.h"

/** Ours, around the program's or the C library's. They last. NULL if memory ran out. */
const VkAllocationCallbacks *eustall_vk_callbacks_around(const VkAllocationCallbacks *theirs);
/** For an object. Without callbacks of its own it has the device's, which are ours. */
const VkAllocationCallbacks *eustall_vk_object_callbacks(const VkAllocationCallbacks *theirs);

struct eustall_vk_shaders {
	/** Each with a reference. */
	struct eustall_hook_shader **items;
	size_t count, capacity;
};

/** Needs the lock. */
void eustall_vk_shaders_deinit(struct eustall_vk_shaders *shaders);

/** One call of the driver that can make shaders. */
struct eustall_vk_creation {
	struct eustall_hook_observer observer;
	struct eustall_vk_block *first_block, *last_block;
	struct eustall_vk_shaders uploaded;
};

void eustall_vk_begin_creation(struct eustall_vk_creation *creation);

enum eustall_vk_result {
	EUSTALL_VK_POINTED_TO,
	EUSTALL_VK_UPLOADED
};

/** Needs the lock. Gives those shaders, in the order of the pointers to them or of their copies. */
struct eustall_vk_shaders eustall_vk_end_creation(struct eustall_vk_creation *creation,
						  enum eustall_vk_result wanted);
