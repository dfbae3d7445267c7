/* Private to this folder: making sense of the drivers' replies, none of whose sizes is trusted. */
#pragma once

#include "base/bytes.h"
#include "gpu/topology.h"

/** Real replies have a few kilobytes at most. */
#define EUSTALL_MAX_REPLY_BYTES (1 << 20)

/** Design maxima from the firmware's hardware table. 0 where it has none. */
struct eustall_hardware_table {
	uint32_t slices;
	uint32_t xe_cores;
	uint32_t eus_per_xe_core;
	uint32_t threads_per_eu;
	/** Of one Xe-core. */
	uint32_t local_memory_bytes;
};

/** Make `reply` hold so many zeros, for the driver to fill in. */
struct eustall_error *eustall_reply_prepare(struct eustall_buffer *reply, size_t size_bytes);

/** Whether a header and `count` items after it lie within the reply. */
bool eustall_reply_holds(const struct eustall_buffer *reply, size_t header_bytes, uint64_t count,
			 size_t item_bytes);

struct eustall_error *eustall_reply_malformed(const char *subject);

/** Entries up to the first malformed one are used. */
struct eustall_hardware_table eustall_parse_hardware_table(const struct eustall_buffer *reply);

/** The table's figure, else the platform's, else 0. */
uint16_t eustall_threads_per_eu(const struct eustall_hardware_table *table, uint16_t pci_id);

/* Both leave threads_per_eu and local_memory_bytes at 0, and `ret` alone on failure. */
struct eustall_error *eustall_parse_xe_topology(const struct eustall_buffer *reply, uint16_t gt_id,
						const struct eustall_hardware_table *table,
						struct eustall_topology *ret);
struct eustall_error *eustall_parse_i915_topology(const struct eustall_buffer *reply,
						  struct eustall_topology *ret);
