/* The stages of a graphics API that a shader can serve. */
#pragma once

#include <stdint.h>

/** Traces and databases hold these numbers. */
enum eustall_stage {
	/** A kernel of Level Zero or OpenCL. */
	EUSTALL_NO_STAGE,
	/** A shader that is known only by its code, and whose code does not tell. */
	EUSTALL_STAGE_OTHER,
	EUSTALL_STAGE_COMPUTE,
	EUSTALL_STAGE_VERTEX,
	EUSTALL_STAGE_TESSELLATION_CONTROL,
	EUSTALL_STAGE_TESSELLATION_EVALUATION,
	EUSTALL_STAGE_GEOMETRY,
	EUSTALL_STAGE_TASK,
	EUSTALL_STAGE_MESH,
	EUSTALL_STAGE_FRAGMENT,
	EUSTALL_STAGE_RAY_TRACING,
	EUSTALL_STAGE_COUNT,
};

/** As in JSON. NULL for a number that is no stage. */
static inline const char *eustall_stage_name(int64_t stage)
{
	static const char *const names[EUSTALL_STAGE_COUNT] = {
		[EUSTALL_STAGE_OTHER] = "other",
		[EUSTALL_STAGE_COMPUTE] = "compute",
		[EUSTALL_STAGE_VERTEX] = "vertex",
		[EUSTALL_STAGE_TESSELLATION_CONTROL] = "tessellation_control",
		[EUSTALL_STAGE_TESSELLATION_EVALUATION] = "tessellation_evaluation",
		[EUSTALL_STAGE_GEOMETRY] = "geometry",
		[EUSTALL_STAGE_TASK] = "task",
		[EUSTALL_STAGE_MESH] = "mesh",
		[EUSTALL_STAGE_FRAGMENT] = "fragment",
		[EUSTALL_STAGE_RAY_TRACING] = "ray_tracing",
	};
	return stage > 0 && stage < EUSTALL_STAGE_COUNT ? names[stage] : (const char *)0;
}

/** Who made a shader. Traces and databases hold these numbers. */
enum eustall_shader_source {
	/** A Vulkan program. */
	EUSTALL_SHADER_OF_VULKAN = 1,
	/** Mesa's Vulkan driver, for such work as a clear or a copy. */
	EUSTALL_SHADER_OF_DRIVER,
	/** A program on Mesa's OpenGL or OpenCL, or that driver itself. */
	EUSTALL_SHADER_OF_GALLIUM,
};
