/* Notes what a command buffer launches, so that it can be counted at each submission. */
#pragma once

#include "gpu/stage.h"
#include "hook/vulkan/device.h"

enum __attribute__((packed)) eustall_vk_command_kind {
	EUSTALL_VK_BIND_PIPELINE,
	EUSTALL_VK_BIND_SHADER,
	EUSTALL_VK_DISPATCH,
	EUSTALL_VK_DRAW,
	/** The commands of a secondary buffer. */
	EUSTALL_VK_EXECUTE,
	/** Launches that the layer cannot see. */
	EUSTALL_VK_UNSEEN,
	EUSTALL_VK_BEGIN_LABEL,
	EUSTALL_VK_END_LABEL,
};

/** It names objects by their handles, which are looked up when they run. */
struct eustall_vk_command {
	enum eustall_vk_command_kind kind;
	/** Of what is bound. That of a graphics pipeline is EUSTALL_STAGE_OTHER. */
	uint8_t stage;
	/** Of a dispatch or a draw. */
	uint32_t times;
	union {
		/** Zeros if the GPU reads them from memory. */
		uint32_t group_count[3];
		uint64_t handle;
		const char *label;
	};
};

struct eustall_vk_commands {
	struct eustall_vk_command *items;
	size_t count, capacity;
	/** Memory ran out for some. */
	bool is_incomplete;
};

/** NULL if they are unknown. Needs the lock of Mesa. */
const struct eustall_vk_commands *eustall_vk_commands_of(uint64_t buffer);

extern const struct eustall_vk_override eustall_vk_command_overrides[];
