/* One kernel's instructions with their counts, beneath the source lines that they came from. */
#pragma once

#include "judge/source.h"
#include "render/text/page.h"

struct eustall_error *eustall_listing_print(struct eustall_page *page,
					    struct eustall_sources *sources,
					    const struct eustall_kernel_total_row *code);

/** The text of a line without its indentation; empty if the source does not have it. */
struct eustall_error *eustall_listing_source_line(struct eustall_sources *sources, int64_t file_id,
						  int64_t line, struct eustall_phrase *ret);
