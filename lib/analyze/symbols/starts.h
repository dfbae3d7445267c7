/* Where a kernel's instructions start, as a bit for each 8 bytes, the size of the smallest one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

static inline size_t eustall_starts_bytes(uint64_t size_bytes)
{
	return size_bytes / 64 + 1;
}

/** All clear, or NULL if memory ran out. */
static inline uint8_t *eustall_starts_new(uint64_t size_bytes)
{
	return calloc(eustall_starts_bytes(size_bytes), 1);
}

static inline void eustall_starts_add(uint8_t *starts, uint64_t offset)
{
	starts[offset / 64] |= 1U << offset / 8 % 8;
}

/** @param offset Within the kernel. */
static inline bool eustall_starts_has(const uint8_t *starts, uint64_t offset)
{
	return offset % 8 == 0 && starts[offset / 64] >> offset / 8 % 8 & 1;
}
