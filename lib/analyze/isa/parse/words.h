/* Names and numbers, which all syntaxes write alike. */
#pragma once

#include <endian.h>

#include "base/chars.h"

/** Padded with zeros, so that a table is searched with one comparison for each entry. */
typedef char eustall_keyword[8];

/** The index of `name`, in any case, or 0. Entry 0 is not searched. */
static inline unsigned eustall_find_keyword(const eustall_keyword *names, size_t count,
					    struct eustall_chars name)
{
	size_t size = eustall_chars_size(name);
	if (!size || size >= sizeof(*names))
		return 0;
	uint64_t key = 0;
	for (size_t i = 0; i < size; i++)
		key |= (uint64_t)((unsigned char)name.start[i] | ('a' - 'A')) << 8 * i;
	key = htole64(key);
#pragma GCC unroll 8
	for (unsigned i = 1; i < count; i++)
		if (memcmp(names[i], &key, sizeof(key)) == 0)
			return i;
	return 0;
}

#define EUSTALL_FIND_KEYWORD(names, name) \
	eustall_find_keyword(names, EUSTALL_ARRAY_SIZE(names), name)

static inline void eustall_skip_spaces(struct eustall_chars *text)
{
	eustall_chars_take(text, eustall_is_space);
}

/** A decimal number up to `most`, which is below 2^28. Gives 0 if there is none. */
static inline bool eustall_take_small(struct eustall_chars *text, uint32_t most, uint32_t *ret)
{
	const char *start = text->start, *next = start;
	uint32_t number = 0;
	while (next < text->end && eustall_is_digit(*next) && number <= most)
		number = 10 * number + (*next++ - '0');
	text->start = next;
	*ret = number <= most ? number : 0;
	return next > start && number <= most;
}

/** Decimal, or hexadecimal after 0x, with any sign. */
static inline bool eustall_take_integer(struct eustall_chars *text, uint64_t *ret)
{
	bool is_negative = !eustall_chars_skip(text, "+") && eustall_chars_skip(text, "-");
	eustall_skip_spaces(text);
	bool is_valid = eustall_chars_number(text, eustall_chars_skip(text, "0x") ? 16 : 10, ret);
	*ret = is_negative ? -*ret : *ret;
	return is_valid;
}
