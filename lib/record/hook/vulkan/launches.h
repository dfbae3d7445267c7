/*
 * Counts the launches of one submission, and has their shaders sent.
 *
 * The dispatches of a shader that has not run before, and those that are picked for their
 * arguments, wait until the driver has made its batch. Only that tells the size of a group and
 * where the push constants went, in terms that do not change with Mesa.
 */
#pragma once

#include "hook/mesa/driver.h"
#include "hook/vulkan/device.h"

struct eustall_vk_launches {
	struct eustall_hook_observer observer;
	const struct eustall_vk_device *device;
	uint64_t submission;
	int64_t time_ns;
	/** The caller sets it for the launches that follow. */
	uint32_t stack;
	/** Known from the first shader. */
	const struct eustall_hook_device *gpu;
	bool has_lock;
	struct eustall_vk_dispatch *waiting;
	size_t count, capacity;
	/** How many of them have not met their walker. */
	size_t unmatched;
};

/* All of these need the lock of Mesa. */

void eustall_vk_begin_launches(struct eustall_vk_launches *launches,
			       const struct eustall_vk_device *device);

void eustall_vk_add_dispatches(struct eustall_vk_launches *launches,
			       struct eustall_hook_shader *shader, const uint32_t group_count[3],
			       uint32_t times);
/** @param is_first Whether it is the first of the shaders that these draws run. */
void eustall_vk_add_draws(struct eustall_vk_launches *launches, struct eustall_hook_shader *shader,
			  bool is_first, uint32_t times);

/** Those two keep the lock of launches from one call to the next. Give it back. */
void eustall_vk_pause_launches(struct eustall_vk_launches *launches);
/** All have been added, and the driver is about to be called on this thread. */
void eustall_vk_await_batches(struct eustall_vk_launches *launches);
/** The driver has returned. */
void eustall_vk_end_launches(struct eustall_vk_launches *launches);
