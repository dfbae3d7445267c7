/* What the GPU gives each thread of one of Mesa's shaders as it starts. */
#pragma once

#include "gpu/quantities.h"
#include "gpu/stage.h"

/** Local ids come in at most so many registers, from r1 on. */
#define EUSTALL_ID_REGISTERS 3

/** It is all zeros for a kernel that is no shader. */
struct eustall_shader_start {
	enum eustall_stage stage;
	/** Whether the rest is known, from the command that dispatched a compute shader. */
	bool has_walker;
	/** These are as in gpu/quantities.h. */
	uint8_t id_registers;
	bool walks_linearly, points_to_payload;
};

static inline struct eustall_shader_start
eustall_shader_start_of(const union eustall_quantity_values *quantities)
{
	if (quantities->stage <= EUSTALL_NO_STAGE)
		return (struct eustall_shader_start){ 0 };
	if (quantities->stage != EUSTALL_STAGE_COMPUTE)
		return (struct eustall_shader_start){ EUSTALL_STAGE_OTHER };
	if ((uint64_t)quantities->id_registers > EUSTALL_ID_REGISTERS)
		return (struct eustall_shader_start){ EUSTALL_STAGE_COMPUTE };
	return (struct eustall_shader_start){ EUSTALL_STAGE_COMPUTE, true,
					      (uint8_t)quantities->id_registers,
					      quantities->linear_walk > 0,
					      quantities->points_to_payload > 0 };
}
