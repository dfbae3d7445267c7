/* The shape of a kernel's launch. */
#pragma once

#include <stdint.h>

#define EUSTALL_UNKNOWN_BYTES UINT32_MAX

/** It has no padding. Sizes and counts are 0 where unknown. */
struct eustall_geometry {
	uint32_t group_size[3];
	uint32_t group_count[3];
	/** For each group, with the local arguments. May be EUSTALL_UNKNOWN_BYTES. */
	uint32_t local_memory_bytes;
};

/** The work-items of the whole launch, or 0. */
static inline double eustall_geometry_items(const struct eustall_geometry *geometry)
{
	double items = 1;
	for (int i = 0; i < 3; i++)
		items *= (double)geometry->group_size[i] * geometry->group_count[i];
	return items;
}
