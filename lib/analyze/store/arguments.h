/* A launch's arguments as the text of picks.arguments, which schema/tables.sql describes. */
#pragma once

#include "base/bytes.h"
#include "trace/launch.h"

/** Append the text with its NUL. It leaves out what is less than a whole pointer. */
void eustall_arguments_to_text(const struct eustall_arguments *arguments,
			       struct eustall_buffer *text);

/**
 * @param[out] bytes, states Filled with zeros, and as long as the result. Both NULL to learn that.
 * @return The size, or -1 if the text is malformed.
 */
int eustall_arguments_from_text(const char *text, uint8_t *bytes, enum eustall_byte_state *states);
