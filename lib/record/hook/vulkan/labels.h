/* The labels of command buffers and queues, which become the ranges of a launch's stack. */
#pragma once

#include "hook/vulkan/launches.h"

#define EUSTALL_VK_MAX_LABEL_DEPTH 32

/** A copy of its name that lasts, or NULL if it has none or there is no room. Takes the lock. */
const char *eustall_vk_keep_label(const VkDebugUtilsLabelEXT *label);

/** Those that are open. Zero-initialise. */
struct eustall_vk_labels {
	const char *names[EUSTALL_VK_MAX_LABEL_DEPTH];
	/** For each depth, of all names up to there. */
	uint64_t hashes[EUSTALL_VK_MAX_LABEL_DEPTH + 1];
	/** Goes on counting beyond the arrays. */
	size_t depth;
};

/** @param name May be NULL. */
void eustall_vk_begin_label(struct eustall_vk_labels *labels, const char *name);

static inline void eustall_vk_end_label(struct eustall_vk_labels *labels)
{
	labels->depth -= labels->depth > 0;
}

/**
 * Give the launches that follow their stack. Needs the lock.
 *
 * @param unlabelled The number of the thread's stack without labels.
 */
void eustall_vk_label_launches(struct eustall_vk_launches *launches, uint32_t unlabelled,
			       const struct eustall_vk_labels *outer,
			       const struct eustall_vk_labels *inner);
