#pragma once

#include <stdint.h>

/** A cheap hash, whose high bits are the best. The factor is 2^64 over the golden ratio. */
static inline uint64_t eustall_scramble(uint64_t value)
{
	return value * UINT64_C(0x9e3779b97f4a7c15);
}
