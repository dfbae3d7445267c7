/* One kernel's instructions with their counts, beneath the source lines that they came from. */
#pragma once

#include "judge/source.h"
#include "render/text/screen.h"

struct eustall_error *eustall_listing_print(struct eustall_screen *screen,
					    struct eustall_sources *sources,
					    const struct eustall_kernel_view *view);

/** The text of a line without its indentation; empty if the source does not have it. */
struct eustall_error *eustall_listing_source_line(struct eustall_sources *sources,
						  struct eustall_view_frame site,
						  struct eustall_phrase *ret);
