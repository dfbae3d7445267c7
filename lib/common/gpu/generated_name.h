/* Names of kernels that a compiler makes up, with numbers that differ from build to build. */
#pragma once

#include "base/chars.h"

enum eustall_generator {
	EUSTALL_GENERATOR_NONE,
	/** __omp_offloading_DEVICE_INODE_FUNCTION_lLINE, and _COUNT for further regions of a line
	 */
	EUSTALL_GENERATOR_OPENMP,
	/** triton_poi_fused_add_mul_SERIAL, and with an old Triton a signature such as _0d1d2de */
	EUSTALL_GENERATOR_INDUCTOR,
	/** Without unique names, Inductor calls all its kernels triton_, plus that signature. */
	EUSTALL_GENERATOR_ANONYMOUS,
};

struct eustall_generated_name {
	enum eustall_generator generator;
	/** What a new build keeps: OpenMP's function, or all before Inductor's serial number. */
	struct eustall_chars stem;
	/** The line or the serial number, and the count within a line. */
	uint32_t number, count;
};

/** All zero for any other name. The stem points into `name`. */
struct eustall_generated_name eustall_generated_name_of(const char *name);
