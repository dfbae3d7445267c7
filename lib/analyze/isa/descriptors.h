/* The descriptors of Fortran and Vulkan, which hold an array's address, bounds and strides. */
#pragma once

#include "isa/flow.h"
#include "isa/roles.h"

struct eustall_descriptor_use {
	/** It loads a part of one. */
	bool reads;
	/** Its address comes from one, and from nothing else that is loaded. */
	bool follows;
};

/**
 * Only for shaders of Vulkan, and for code from Fortran, where no other pointer is loaded. A
 * descriptor that is reached through another is not found, and in a shader nothing `follows`.
 *
 * @param uses One for each instruction, all zero.
 */
struct eustall_error *eustall_find_descriptor_uses(const struct eustall_parsed_code *code,
						   const struct eustall_role *roles,
						   const struct eustall_flow *flow,
						   struct eustall_descriptor_use *uses);
