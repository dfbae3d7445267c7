/* Reads the commands that a driver submits. Their formats are the hardware's, of Xe2 and Xe3. */
#pragma once

#include "gpu/quantities.h"
#include "hook/mesa/space.h"

/** Zero-initialise, and set the first two. All that reads a batch needs the lock. */
struct eustall_hook_batch {
	const struct eustall_hook_space *space;
	uint64_t address;

	const uint32_t *next, *end;
	uint32_t command_count;
	/* The latest value that a command stored, and where. */
	uint64_t stored, stored_at;
};

/** False unless the batch's first commands tell where the heaps are. */
bool eustall_hook_find_heaps(struct eustall_hook_space *space, uint64_t batch_address);

/** The command that starts the threads of a dispatch. */
struct eustall_hook_walker {
	const uint32_t *fields;
	/** Of the shader. */
	uint64_t address;
	/** Zeros if the GPU reads them from memory. */
	uint32_t group_count[3];
};

/** False at the end of the batch, or of what can be followed. Empty dispatches are passed over. */
bool eustall_hook_next_walker(struct eustall_hook_batch *batch, struct eustall_hook_walker *ret);

/** Add what is the same for all dispatches of the shader. */
void eustall_hook_describe_walker(const struct eustall_hook_space *space,
				  const struct eustall_hook_walker *walker,
				  union eustall_quantity_values *quantities);

/** Above the 256 bytes of push constants and what the driver adds to them. */
#define EUSTALL_HOOK_WALKER_PAYLOAD_BYTES 2048

/** The inline data, and then what the threads are to load. Returns how many bytes that is. */
uint32_t eustall_hook_copy_payload(const struct eustall_hook_space *space,
				   const struct eustall_hook_walker *walker,
				   uint8_t payload[EUSTALL_HOOK_WALKER_PAYLOAD_BYTES]);
