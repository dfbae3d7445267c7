/* What a kernel was written in, which decides the knobs that its user has. */
#pragma once

#include <stdbool.h>

enum __attribute__((packed)) eustall_kernel_origin {
	EUSTALL_ORIGIN_UNKNOWN,
	EUSTALL_ORIGIN_OPENCL,
	EUSTALL_ORIGIN_SYCL,
	EUSTALL_ORIGIN_SYCL_TLA,
	EUSTALL_ORIGIN_TRITON,
	/** In C or C++. */
	EUSTALL_ORIGIN_OPENMP,
	EUSTALL_ORIGIN_FORTRAN,
	EUSTALL_ORIGIN_SHADER,
	/** A library or a runtime made it or brought it along, so its user cannot edit it. */
	EUSTALL_ORIGIN_LIBRARY,
	EUSTALL_ORIGIN_COUNT,
};

/** As in JSON. NULL if it is unknown. */
const char *eustall_origin_name(enum eustall_kernel_origin origin);

/** What the name of a source file tells: OpenCL C, Triton, Fortran or nothing. */
enum eustall_kernel_origin eustall_origin_of_path(const char *path);

/** Whether a shader is called as those of a Mesa dump are. */
bool eustall_is_dumped_name(const char *name);

/** Its multiplies and blocks have no position of their own, and so get that of a neighbour. */
static inline bool eustall_origin_misplaces(enum eustall_kernel_origin origin)
{
	return origin == EUSTALL_ORIGIN_TRITON || origin == EUSTALL_ORIGIN_SYCL_TLA;
}
