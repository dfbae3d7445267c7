/* Which slices, subslices (Xe-cores) and EUs of one GT exist and which are fused off. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define EUSTALL_TOPOLOGY_MASK_BYTES 2048

/**
 * The masks lie as in i915's topology query; bit n of a mask is byte n / 8, bit n % 8:
 * the slice mask at 0, the subslice mask of slice s at subslice_offset + s * subslice_stride,
 * and the EU mask of its subslice u at eu_offset + (s * max_subslices + u) * eu_stride.
 *
 * All zeros means that the topology is unknown.
 */
struct eustall_topology {
	uint16_t max_slices;
	/** Per slice. */
	uint16_t max_subslices;
	/** Per subslice. At most 64. */
	uint16_t max_eus;
	uint16_t subslice_offset;
	uint16_t subslice_stride;
	uint16_t eu_offset;
	uint16_t eu_stride;
	/** 0 if unknown. */
	uint16_t threads_per_eu;
	/** What the groups on one Xe-core share, or 0. */
	uint32_t local_memory_bytes;
	uint16_t size_bytes;
	uint8_t masks[EUSTALL_TOPOLOGY_MASK_BYTES];
};

/** Whether every mask lies within size_bytes. The functions below rely on it. */
bool eustall_topology_is_valid(const struct eustall_topology *topology);

bool eustall_topology_has_slice(const struct eustall_topology *topology, unsigned slice);
bool eustall_topology_has_subslice(const struct eustall_topology *topology, unsigned slice,
				   unsigned subslice);
/** 0 for a subslice that is fused off. */
uint64_t eustall_topology_eu_mask(const struct eustall_topology *topology, unsigned slice,
				  unsigned subslice);

unsigned eustall_topology_xe_cores(const struct eustall_topology *topology);
unsigned eustall_topology_eus(const struct eustall_topology *topology);

/** A mask as 0x and hexadecimal digits; it can be wider than 64 bits. */
struct eustall_mask_text {
	char text[2 + 256 / 4 + 1];
};

struct eustall_mask_text eustall_topology_slice_mask(const struct eustall_topology *topology);
struct eustall_mask_text eustall_topology_subslice_mask(const struct eustall_topology *topology,
							unsigned slice);
