/* The content of a listing chunk: the text of one kernel's instructions. */
#pragma once

#include "base/bytes.h"
#include "base/digest.h"

/** The content starts with the digest of the code, as a string. This is the chunk's subject. */
static inline uint32_t eustall_listing_subject(const struct eustall_digest *code)
{
	char start[9] = { 0 };
	memcpy(start, code->hex, sizeof(start) - 1);
	return (uint32_t)strtoul(start, NULL, 16);
}
