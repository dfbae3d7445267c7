/* The text of instructions that the recorder put into a trace. */
#pragma once

#include "base/digest.h"
#include "trace/reader.h"

/** Set `trace`, and zero the rest. */
struct eustall_recorded_listings {
	const struct eustall_trace *trace;
	struct eustall_buffer content;
};

/** For struct eustall_recorded_text. A damaged listing is as good as none. */
struct eustall_error *eustall_recorded_listings_find(void *listings,
						     const struct eustall_digest *code,
						     struct eustall_cursor *ret);
void eustall_recorded_listings_deinit(struct eustall_recorded_listings *listings);
