/*
 * Watches Mesa's drivers, by taking the place of four functions in their tables of imports.
 *
 * Their calls of the kernel tell which memory the GPU sees at which address, their first batches
 * where the heap of instructions is, and their copies into that heap what code lies where. None of
 * Mesa's own structures is read.
 */
#pragma once

#include "hook/mesa/shaders.h"

#define EUSTALL_HOOK_VULKAN_DRIVER "libvulkan_intel.so"

/** Both are called with the lock of Mesa, and either may be NULL. */
struct eustall_hook_observer {
	/** Takes a new shader, which otherwise is the driver's own. */
	void (*see_shader)(struct eustall_hook_observer *self, struct eustall_hook_shader *shader);
	/** Before it is submitted. */
	void (*see_batch)(struct eustall_hook_observer *self,
			  const struct eustall_hook_space *space, uint64_t address);
};

/** It is set while the layer waits for a call of the driver. */
extern EUSTALL_HOOK_THREAD_LOCAL struct eustall_hook_observer *eustall_hook_observer;

/** Call it before that makes a device. Mesa's other drivers are watched as they start. */
void eustall_hook_watch_vulkan_driver(void);
