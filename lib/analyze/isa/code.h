/* A kernel's code as text. Everything in this folder names an instruction by its index in it. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "base/macros.h"

#define EUSTALL_NO_INDEX UINT32_MAX

struct eustall_code_line {
	uint32_t offset;
	/** May be NULL. */
	const char *text;
};

/** The index of the first line at or after `offset`; the count if there is none. */
static inline uint32_t eustall_code_seek(const struct eustall_code_line *lines, uint32_t count,
					 uint64_t offset)
{
	uint32_t low = 0, high = count;
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		if (lines[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
