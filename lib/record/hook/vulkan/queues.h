/* Goes through the commands that are submitted, with what they bind and the labels around them. */
#pragma once

#include "hook/vulkan/device.h"

extern const struct eustall_vk_override eustall_vk_queue_overrides[];
