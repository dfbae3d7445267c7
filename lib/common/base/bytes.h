/* Little-endian fields: a growing buffer to write them and a bounded cursor to read them. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

static inline uint64_t eustall_load_le(const void *source, size_t size_bytes)
{
	uint64_t value = 0;
	memcpy(&value, source, size_bytes);
	return le64toh(value);
}

static inline void eustall_store_le(void *target, uint64_t value, size_t size_bytes)
{
	value = htole64(value);
	memcpy(target, &value, size_bytes);
}

/** Zero-initialise. A failed write is remembered, so one check after many writes is enough. */
struct eustall_buffer {
	uint8_t *data;
	size_t size;
	size_t capacity;
	bool failed;
};

/** Room for `size` more bytes past the end, or NULL. The size is not advanced. */
uint8_t *eustall_buffer_reserve(struct eustall_buffer *buffer, size_t size);
void eustall_buffer_put(struct eustall_buffer *buffer, const void *data, size_t size);
void eustall_buffer_put_le(struct eustall_buffer *buffer, uint64_t value, size_t size_bytes);
/** A 32-bit length, the text and a NUL. NULL is stored as the empty string. */
void eustall_buffer_put_string(struct eustall_buffer *buffer, const char *text);
struct eustall_error *eustall_buffer_check(const struct eustall_buffer *buffer);
void eustall_buffer_deinit(struct eustall_buffer *buffer);

/** A read past the end gives zeros and is remembered, so one check after many reads is enough. */
struct eustall_cursor {
	const uint8_t *data;
	size_t size;
	size_t offset;
	bool failed;
};

/** What eustall_buffer_put_string() wrote, in place. Never NULL. */
const char *eustall_cursor_string(struct eustall_cursor *cursor);
/** An error that gives the offset of the first failed read, or NULL. */
struct eustall_error *eustall_cursor_check(const struct eustall_cursor *cursor);

static inline size_t eustall_cursor_left(const struct eustall_cursor *cursor)
{
	return cursor->failed ? 0 : cursor->size - cursor->offset;
}

/** The next `size` bytes, or NULL. */
static inline const uint8_t *eustall_cursor_take(struct eustall_cursor *cursor, size_t size)
{
	if (cursor->failed || size > eustall_cursor_left(cursor)) {
		cursor->failed = true;
		return NULL;
	}
	const uint8_t *taken = size ? cursor->data + cursor->offset : cursor->data;
	cursor->offset += size;
	return taken;
}

static inline uint64_t eustall_cursor_le(struct eustall_cursor *cursor, size_t size_bytes)
{
	const uint8_t *bytes = eustall_cursor_take(cursor, size_bytes);
	return bytes ? eustall_load_le(bytes, size_bytes) : 0;
}
