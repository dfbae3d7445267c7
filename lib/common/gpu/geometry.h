/* The shape of a kernel's launch. */
#pragma once

#include <stdint.h>

#define EUSTALL_UNKNOWN_BYTES UINT32_MAX

/** Who chose the size of a group. Traces hold these numbers. */
enum eustall_chooser {
	EUSTALL_CHOOSER_UNKNOWN,
	EUSTALL_CHOSEN_BY_PROGRAM,
	EUSTALL_CHOSEN_BY_RUNTIME,
};

/** Traces hold these numbers. */
enum eustall_launch_kind {
	EUSTALL_LAUNCH_DISPATCH,
	/** A draw, under the program of its first stage. */
	EUSTALL_LAUNCH_DRAW,
	/** The same draw, under one of the other programs that it can run. Sums leave it out. */
	EUSTALL_LAUNCH_SAME_DRAW,
};

/** It has no padding. Sizes and counts are 0 where unknown. */
struct eustall_geometry {
	uint32_t group_size[3];
	uint32_t group_count[3];
	/** For each group, with the local arguments. May be EUSTALL_UNKNOWN_BYTES. */
	uint32_t local_memory_bytes;
	/** 0 unless OpenCL has made the last group of that dimension smaller than the rest. */
	uint32_t last_group_size[3];
	enum eustall_chooser chooser;
	enum eustall_launch_kind kind;
};

/** The work-items of the whole launch, or 0. */
static inline double eustall_geometry_items(const struct eustall_geometry *geometry)
{
	double items = 1;
	for (int i = 0; i < 3; i++) {
		double size = geometry->group_size[i], count = geometry->group_count[i];
		uint32_t last = geometry->last_group_size[i];
		items *= last && size && count ? size * (count - 1) + last : size * count;
	}
	return items;
}
