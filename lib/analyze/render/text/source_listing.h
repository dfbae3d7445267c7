/* One kernel's source in the order of its lines, with their counts. */
#pragma once

#include "judge/source.h"
#include "render/text/screen.h"

bool eustall_source_listing_has_lines(const struct eustall_kernel_view *view);

struct eustall_error *eustall_source_listing_print(struct eustall_screen *screen,
						   struct eustall_sources *sources,
						   const struct eustall_kernel_view *view);
