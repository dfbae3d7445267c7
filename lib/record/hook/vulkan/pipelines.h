/* The calls that make, name and destroy whatever has shaders. */
#pragma once

#include "hook/vulkan/device.h"

extern const struct eustall_vk_override eustall_vk_pipeline_overrides[];
