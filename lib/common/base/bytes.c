#include "base/bytes.h"

#include "base/array.h"

uint8_t *eustall_buffer_reserve(struct eustall_buffer *buffer, size_t size)
{
	if (!buffer->failed && (!buffer->data || size > buffer->capacity - buffer->size))
		buffer->failed = size > SIZE_MAX - buffer->size ||
				 eustall_array_grow(&buffer->data, &buffer->capacity,
						    buffer->size + size, 1);
	return buffer->failed ? NULL : buffer->data + buffer->size;
}

void eustall_buffer_put(struct eustall_buffer *buffer, const void *data, size_t size)
{
	uint8_t *room = eustall_buffer_reserve(buffer, size);
	if (room && size) {
		memcpy(room, data, size);
		buffer->size += size;
	}
}

void eustall_buffer_put_le(struct eustall_buffer *buffer, uint64_t value, size_t size_bytes)
{
	uint8_t bytes[8];
	eustall_store_le(bytes, value, sizeof(bytes));
	eustall_buffer_put(buffer, bytes, size_bytes);
}

void eustall_buffer_put_string(struct eustall_buffer *buffer, const char *text)
{
	text = text ? text : "";
	size_t length = strlen(text);
	eustall_buffer_put_le(buffer, length, 4);
	eustall_buffer_put(buffer, text, length + 1);
}

struct eustall_error *eustall_buffer_check(const struct eustall_buffer *buffer)
{
	return buffer->failed ? eustall_error_nomem() : NULL;
}

void eustall_buffer_deinit(struct eustall_buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct eustall_buffer){ 0 };
}

const char *eustall_cursor_string(struct eustall_cursor *cursor)
{
	size_t length = eustall_cursor_le(cursor, 4);
	const uint8_t *text = eustall_cursor_take(cursor, length + 1);
	if (text && text[length] == '\0')
		return (const char *)text;
	cursor->failed = true;
	return "";
}

struct eustall_error *eustall_cursor_check(const struct eustall_cursor *cursor)
{
	if (!cursor->failed)
		return NULL;
	return eustall_error_new("malformed data at byte %zu of %zu", cursor->offset, cursor->size);
}
