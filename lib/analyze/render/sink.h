/*
 * Gathers the many small pieces of a long report, for which a call into stdio each costs more than
 * the piece. A failed write stays in the error flag of `out`, where its owner looks for it.
 */
#pragma once

#include <stdio.h>

#include "base/chars.h"

/** Set `out` and zero the rest. Flush at the end. */
struct eustall_sink {
	FILE *out;
	int64_t flushed_bytes;
	size_t used;
	char bytes[32 << 10];
};

void eustall_sink_flush(struct eustall_sink *sink);

/** How much it has been given. */
static inline int64_t eustall_sink_size(const struct eustall_sink *sink)
{
	return sink->flushed_bytes + (int64_t)sink->used;
}

static inline void eustall_sink_byte(struct eustall_sink *sink, char byte)
{
	if (sink->used == sizeof(sink->bytes))
		eustall_sink_flush(sink);
	sink->bytes[sink->used++] = byte;
}

static inline void eustall_sink_bytes(struct eustall_sink *sink, const char *bytes, size_t size)
{
	if (size > sizeof(sink->bytes) - sink->used) {
		while (size--)
			eustall_sink_byte(sink, *bytes++);
		return;
	}
	memcpy(sink->bytes + sink->used, bytes, size);
	sink->used += size;
}

/** As it is, so never users' text. */
static inline void eustall_sink_text(struct eustall_sink *sink, const char *text)
{
	eustall_sink_bytes(sink, text, strlen(text));
}

/** Users' text, as eustall_text_print() shows it. */
void eustall_sink_printable(struct eustall_sink *sink, struct eustall_chars text);

/** With zeros in front if it has fewer digits than `width`, which is at least 1. */
void eustall_sink_digits(struct eustall_sink *sink, uint64_t value, int width);

static inline void eustall_sink_decimal(struct eustall_sink *sink, int64_t value)
{
	if (value < 0)
		eustall_sink_byte(sink, '-');
	eustall_sink_digits(sink, value < 0 ? -(uint64_t)value : (uint64_t)value, 1);
}

/** With "0x" in front. */
void eustall_sink_hex(struct eustall_sink *sink, uint64_t value);
