/* One kernel's instructions with their counts, beneath the source lines that they came from. */
#pragma once

#include "render/source.h"
#include "render/text/page.h"

struct eustall_listed_code {
	/** Of locations: code, unknown or ambiguous. Only the first has a kernel. */
	const char *kind;
	int64_t kernel_id;
	int64_t samples;
	struct eustall_counts counts;
};

/** Keep and index the views that listings read, so that each costs only its own size. */
void eustall_listing_prepare(struct eustall_store *store);

struct eustall_error *eustall_listing_print(struct eustall_page *page,
					    struct eustall_sources *sources,
					    const struct eustall_listed_code *code);

/** The text of a line without its indentation; empty if the source does not have it. */
struct eustall_error *eustall_listing_source_line(struct eustall_sources *sources, int64_t file_id,
						  int64_t line, struct eustall_phrase *ret);
