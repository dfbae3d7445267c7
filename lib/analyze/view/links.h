/* The samples that join one source line of a kernel to another line, or to a function. */
#pragma once

#include "view/kernel.h"

struct eustall_view_link {
	/** Only a file and a line. Both are unknown if either is. */
	struct eustall_view_frame from;
	/** The same, or only a function. */
	struct eustall_view_frame to;
	int64_t samples;
	/** Some are only a share of a wait that has possible causes on several lines. */
	bool is_estimate;
};

/** Zero-initialise, and free() `items`. They are in the order of `from`, then the largest first. */
typedef EUSTALL_ARRAY(struct eustall_view_link) eustall_view_links;

/** Without its function and column, and without its file if it has no line. */
struct eustall_view_frame eustall_view_whole_line(struct eustall_view_frame frame);
/** By the id of the file and then by line, for what eustall_view_whole_line() gives. */
int eustall_view_line_order(struct eustall_view_frame a, struct eustall_view_frame b);

/** From each line that stalls to the lines that it waits for. */
struct eustall_error *eustall_view_link_waits(const struct eustall_kernel_view *view,
					      eustall_view_links *links);
/**
 * From each of the user's lines to the functions that were inlined there, with the samples whose
 * sites are beneath that call. A call has a link even without samples.
 */
struct eustall_error *eustall_view_link_calls(const struct eustall_kernel_view *view,
					      eustall_view_links *links);
