#include "store/arguments.h"

#include <string.h>

#include "base/chars.h"

#define POINTER_BYTES 8

static const char digits[] = "0123456789abcdef";

/* A job can have millions of these, and printf() would take most of their time. */
static void put_decimal(struct eustall_buffer *text, uint32_t number)
{
	if (number >= 10)
		put_decimal(text, number / 10);
	eustall_buffer_put(text, &digits[number % 10], 1);
}

void eustall_arguments_to_text(const struct eustall_arguments *arguments,
			       struct eustall_buffer *text)
{
	size_t text_start = text->size;
	for (uint32_t start = 0, end = 0; start < arguments->size; start = end) {
		enum eustall_byte_state state = arguments->states[start];
		bool is_pointer = state == EUSTALL_BYTE_POINTER;
		while (end < arguments->size && arguments->states[end] == state &&
		       !(is_pointer && end - start == POINTER_BYTES))
			end++;
		if (state == EUSTALL_BYTE_MISSING || (is_pointer && end - start < POINTER_BYTES))
			continue;
		if (text->size > text_start)
			eustall_buffer_put(text, " ", 1);
		put_decimal(text, start);
		eustall_buffer_put(text, is_pointer ? "@" : "=", 1);
		if (is_pointer)
			put_decimal(text, arguments->bytes[start] % EUSTALL_CACHE_LINE_BYTES);
		for (const uint8_t *byte = arguments->bytes + start;
		     !is_pointer && byte < arguments->bytes + end; byte++)
			eustall_buffer_put(text, (char[]){ digits[*byte >> 4], digits[*byte & 15] },
					   2);
	}
	eustall_buffer_put(text, "", 1);
}

struct parsing {
	struct eustall_chars rest;
	uint64_t size;
	uint8_t *bytes;
	enum eustall_byte_state *states;
};

static bool add_byte(struct parsing *parsing, uint64_t byte, enum eustall_byte_state state)
{
	if (parsing->size >= EUSTALL_MAX_PAYLOAD_BYTES)
		return false;
	if (parsing->bytes) {
		parsing->bytes[parsing->size] = (uint8_t)byte;
		parsing->states[parsing->size] = state;
	}
	parsing->size++;
	return true;
}

static bool parse_pointer(struct parsing *parsing)
{
	uint64_t remainder;
	bool is_valid = eustall_chars_number(&parsing->rest, 10, &remainder) &&
			remainder < EUSTALL_CACHE_LINE_BYTES;
	for (int i = 0; is_valid && i < POINTER_BYTES; i++)
		is_valid = add_byte(parsing, i ? 0 : remainder, EUSTALL_BYTE_POINTER);
	return is_valid;
}

static bool parse_bytes(struct parsing *parsing)
{
	size_t count = strspn(parsing->rest.start, digits);
	bool is_valid = count && count % 2 == 0;
	for (; is_valid && count; count -= 2, parsing->rest.start += 2) {
		struct eustall_chars pair = { parsing->rest.start, parsing->rest.start + 2 };
		uint64_t byte;
		is_valid = eustall_chars_number(&pair, 16, &byte) &&
			   add_byte(parsing, byte, EUSTALL_BYTE_KNOWN);
	}
	return is_valid;
}

int eustall_arguments_from_text(const char *text, uint8_t *bytes, enum eustall_byte_state *states)
{
	struct parsing parsing = { eustall_chars_of(text), 0, bytes, states };
	while (eustall_chars_size(parsing.rest)) {
		uint64_t offset;
		if ((parsing.size && !eustall_chars_skip(&parsing.rest, " ")) ||
		    !eustall_chars_number(&parsing.rest, 10, &offset) || offset < parsing.size)
			return -1;
		parsing.size = offset;
		if (!(eustall_chars_skip(&parsing.rest, "@")
			      ? parse_pointer(&parsing)
			      : eustall_chars_skip(&parsing.rest, "=") && parse_bytes(&parsing)))
			return -1;
	}
	return (int)parsing.size;
}
