/* What the driver tells of a pipeline's programs, through VK_KHR_pipeline_executable_properties. */
#pragma once

#include "hook/vulkan/device.h"

/** Look up the queries of a device that has the extension, unless a layer beneath would see them.
 */
void eustall_vk_find_statistics(struct eustall_vk_device *device);

/** Add to the quantities of the pipeline's shaders. Call it without the lock. */
void eustall_vk_read_statistics(const struct eustall_vk_device *device, VkPipeline pipeline);
