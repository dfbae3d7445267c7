/* Everything known about one GT (tile) of a GPU, as plain data that can travel in a trace. */
#pragma once

#include "gpu/record.h"
#include "gpu/topology.h"

/** What the driver reveals about a GT. The values are stored in traces. */
enum eustall_gt_flag {
	/** Records carry the trailer with their Xe-core and the overflow flag. */
	EUSTALL_GT_NAMES_XE_CORES = 1 << 0,
	/* Without one of these, the absence of such events proves nothing. */
	EUSTALL_GT_COUNTS_ENGINE_RESETS = 1 << 1,
	EUSTALL_GT_COUNTS_FULL_RESETS = 1 << 2,
	EUSTALL_GT_COUNTS_HANGS = 1 << 3,
	/** A reset can stop the stream without being reported. */
	EUSTALL_GT_HIDES_RESETS = 1 << 4,
	/** The driver then delivers old contents of the rings, as if they were new. */
	EUSTALL_GT_REPLAYS = 1 << 5,
	/** The driver's workaround 18041344222 applies. The stream still opens. */
	EUSTALL_GT_SAMPLING_OFF = 1 << 6,
	/** After an engine reset the driver can deliver the rest of each ring once, and go on. */
	EUSTALL_GT_REPLAYS_AND_GOES_ON = 1 << 7,
	/** --gt left out another GT of its GPU. */
	EUSTALL_GT_PARTIAL_GPU = 1 << 8,
};

/** Follows the name of a GT that has that flag. */
#define EUSTALL_SAMPLING_OFF_WARNING \
	"may give no samples: the xe driver turns sampling off on a chip with a whole slice fused off before a working one"

/** Numbers are 0 and strings empty where unknown. */
struct eustall_gt {
	char device_name[64];
	/** As in 0000:03:00.0 */
	char pci_address[16];
	char driver[16];
	uint16_t pci_id;
	uint16_t revision;
	/** The graphics version: 20.01 is 20 and 1. */
	uint16_t ip_major;
	uint16_t ip_minor;
	/** The driver's GT id, or the tile on i915. */
	uint16_t id;
	uint16_t tile;
	/** The GPU's index in `eustall info`, plus 1. */
	uint16_t device_number;
	enum eustall_layout layout;
	uint32_t reference_clock_hz;
	/** Size of each Xe-core's ring. */
	uint32_t ring_bytes;
	uint32_t flags;
	struct eustall_topology topology;
};
