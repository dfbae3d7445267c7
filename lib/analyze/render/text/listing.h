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

/* The listing of the source says these things alike. */

/** Where a file's text came from, or why there is none. `last_line` is the highest with code. */
struct eustall_phrase eustall_listing_origin(const struct eustall_view_file *file,
					     const struct eustall_source *source, size_t last_line);
void eustall_listing_loop(struct eustall_screen *screen, const struct eustall_kernel_view *view,
			  const struct eustall_view_loop *loop, const char *title, int column);
/**
 * "a[i] is contiguous".
 *
 * @param unnamed What to call an access that cannot be quoted.
 * @param[out] is_quoted_ret May be NULL.
 */
struct eustall_error *eustall_listing_access(struct eustall_sources *sources,
					     const struct eustall_kernel_view *view,
					     const struct eustall_view_holdup *holdup,
					     const char *unnamed, struct eustall_phrase *ret,
					     bool *is_quoted_ret);
