/* How the address at which the runtime put code relates to the addresses in samples. */
#pragma once

#include "gpu/record.h"

/**
 * Before Xe3p, samples count from the start of the runtime's instruction heap, and have 32 bits.
 *
 * A heap normally starts at a multiple of 4 GiB. On a host with 5-level paging, each runtime in a
 * process reserves 1 TiB and 64 KiB from 0x8000_0000_0000 on, so the heap of the nth one starts n
 * times 64 KiB further.
 */
static inline uint64_t eustall_sampled_address(enum eustall_layout layout, uint64_t address)
{
	bool is_in_upper_half = address >> 47 & 1;
	uint64_t earlier_runtimes = is_in_upper_half ? address >> 40 & 0x7f : 0;
	return layout == EUSTALL_LAYOUT_XE3P ? address : address - (earlier_runtimes << 16);
}
