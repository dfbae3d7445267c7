/* A set of bytes, by their places. There is room for the registers, and as much again after them.
 */
#pragma once

#include "isa/code.h"

#define EUSTALL_BYTE_SET_REGISTERS (EUSTALL_REGISTER_COUNT + 1 + EUSTALL_ACCUMULATORS)
/** After the registers comes one that stands for private memory, and then the spills. */
#define EUSTALL_SPILL_PLACE ((EUSTALL_REGISTER_COUNT + 1) * EUSTALL_REGISTER_BYTES)

/** Zero-initialise. Places beyond it are ignored. */
struct eustall_byte_set {
	uint64_t bytes[EUSTALL_BYTE_SET_REGISTERS];
};

/** Visit the number of each register that a range of places touches. */
#define EUSTALL_FOR_REGISTERS(number, place, size)                 \
	for (uint32_t number = (place) / EUSTALL_REGISTER_BYTES;   \
	     (number)*EUSTALL_REGISTER_BYTES < (place) + (size) && \
	     (number) < EUSTALL_BYTE_SET_REGISTERS;                \
	     (number)++)

static inline bool eustall_has_any(const struct eustall_byte_set *set, uint32_t place,
				   uint32_t bytes)
{
	EUSTALL_FOR_REGISTERS(number, place, bytes)
		if (set->bytes[number] & eustall_bytes_in(number, place, bytes))
			return true;
	return false;
}

static inline void eustall_add_bytes(struct eustall_byte_set *set, uint32_t place, uint32_t bytes)
{
	EUSTALL_FOR_REGISTERS(number, place, bytes)
		set->bytes[number] |= eustall_bytes_in(number, place, bytes);
}

static inline void eustall_remove_bytes(struct eustall_byte_set *set, uint32_t place,
					uint32_t bytes)
{
	EUSTALL_FOR_REGISTERS(number, place, bytes)
		set->bytes[number] &= ~eustall_bytes_in(number, place, bytes);
}
