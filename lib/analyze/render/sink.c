#include "render/sink.h"

#include "base/text.h"

void eustall_sink_flush(struct eustall_sink *sink)
{
	fwrite(sink->bytes, 1, sink->used, sink->out);
	sink->flushed_bytes += (int64_t)sink->used;
	sink->used = 0;
}

void eustall_sink_printable(struct eustall_sink *sink, struct eustall_chars text)
{
	while (eustall_chars_size(text)) {
		struct eustall_chars piece = eustall_text_take_printable(&text);
		eustall_sink_bytes(sink, piece.start, eustall_chars_size(piece));
	}
}

static inline void put_in_base(struct eustall_sink *sink, uint64_t value, unsigned base, int width)
{
	size_t count = 1;
	for (uint64_t rest = value; rest >= base; rest /= base)
		count++;
	count = EUSTALL_MAX(count, (size_t)width);
	if (count > sizeof(sink->bytes) - sink->used)
		eustall_sink_flush(sink);
	char *digits = sink->bytes + sink->used;
	sink->used += count;
	for (; count; value /= base)
		digits[--count] = "0123456789abcdef"[value % base];
}

void eustall_sink_digits(struct eustall_sink *sink, uint64_t value, int width)
{
	put_in_base(sink, value, 10, width);
}

void eustall_sink_hex(struct eustall_sink *sink, uint64_t value)
{
	eustall_sink_text(sink, "0x");
	put_in_base(sink, value, 16, 1);
}
