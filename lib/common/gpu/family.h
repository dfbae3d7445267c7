/* What differs between the generations of GPUs that code is compiled for. */
#pragma once

#include "gpu/product.h"

struct eustall_family {
	const char *name;
	/* How the notes of a zebin name it. */
	uint32_t core;
	uint32_t products[2];
	uint32_t iga_platform;
	int threads_per_eu;
	/** The driver starts each kernel of a module at a multiple of this. */
	uint32_t alignment_bytes;
	/** Major and minor. */
	uint16_t first_version[2];
};

/** NULL if unknown. Older compilers name only the product. */
const struct eustall_family *eustall_family_find(uint32_t core, uint32_t product);
/** NULL if unknown. */
const struct eustall_family *eustall_family_of(struct eustall_platform platform);

#define EUSTALL_REGISTER_BLOCK 32

/** Xe3 gives a thread up to six blocks, or else 256 registers. Earlier GPUs give 128 or 256. */
static inline int64_t eustall_allotted_registers(int64_t used)
{
	int64_t blocks = (used + EUSTALL_REGISTER_BLOCK - 1) / EUSTALL_REGISTER_BLOCK;
	return (blocks > 6 ? 8 : blocks) * EUSTALL_REGISTER_BLOCK;
}

/** What the threads of an EU share up to Xe3. Compilers for later GPUs give the number of threads.
 */
#define EUSTALL_REGISTERS_PER_EU 1024

/** How many threads with so many registers an EU holds, of the `most` that it has room for. */
static inline int64_t eustall_resident_threads(int64_t registers, int64_t most)
{
	int64_t fitting = EUSTALL_REGISTERS_PER_EU / eustall_allotted_registers(registers);
	return fitting < most ? fitting : most;
}
