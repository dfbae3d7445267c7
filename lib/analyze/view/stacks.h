/*
 * The samples as the frames of a flame graph, from the kernel down to a site. The view `stacks` of
 * schema/views/stacks.sql has the same frames.
 */
#pragma once

#include "view/rankings.h"

struct eustall_view_stack {
	int64_t kernel_id;
	/** Joined by semicolons. Those in names become colons. */
	const char *frames;
	struct eustall_sums sums;
};

typedef struct eustall_error *eustall_stack_visitor(void *context,
						    const struct eustall_view_stack *stack);

/**
 * In the order of the alphabet, and then the kernels beyond the detail, each as one frame.
 *
 * @param by From kernel to ip.
 */
struct eustall_error *eustall_visit_stacks(const struct eustall_run_view *run,
					   enum eustall_grouping by, eustall_stack_visitor *visit,
					   void *context);
