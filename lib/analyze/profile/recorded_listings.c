#include "profile/recorded_listings.h"

#include "base/limits.h"
#include "trace/listing.h"

struct eustall_error *eustall_recorded_listings_find(void *context,
						     const struct eustall_digest *code,
						     struct eustall_cursor *ret)
{
	struct eustall_recorded_listings *listings = context;
	const struct eustall_trace *trace = listings->trace;
	uint32_t subject = eustall_listing_subject(code);
	size_t first = 0;
	for (size_t end = trace->listings.count; first < end;) {
		size_t middle = first + (end - first) / 2;
		if (trace->listings.items[middle].subject < subject)
			first = middle + 1;
		else
			end = middle;
	}
	for (size_t i = first;
	     i < trace->listings.count && trace->listings.items[i].subject == subject; i++) {
		const struct eustall_chunk *chunk = &trace->listings.items[i];
		bool intact = false;
		if (chunk->content_bytes <= EUSTALL_MAX_BLOCK_BYTES)
			EUSTALL_TRY(eustall_trace_fetch(trace, chunk, &listings->content, &intact));
		struct eustall_cursor cursor = { .data = listings->content.data,
						 .size = listings->content.size };
		if (intact && strcmp(eustall_cursor_string(&cursor), code->hex) == 0) {
			*ret = cursor;
			break;
		}
	}
	return NULL;
}

void eustall_recorded_listings_deinit(struct eustall_recorded_listings *listings)
{
	eustall_buffer_deinit(&listings->content);
}
