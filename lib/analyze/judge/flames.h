/* Every sample under its whole stack: from the CPU's frames through the kernel to the reason. */
#pragma once

#include "view/rankings.h"

struct eustall_flame {
	/** As in call_stacks. Empty if no input has stacks. */
	const char *cpu_frames;
	/** From the kernel inwards, joined by semicolons. */
	const char *gpu_frames;
	int64_t kernel_id;
	enum eustall_reason reason;
	uint64_t samples;
	/** Its kernel has other stacks too. Each then gets the same mix of places and reasons. */
	bool is_estimated;
};

typedef struct eustall_error *eustall_flame_visitor(void *context,
						    const struct eustall_flame *flame);

/**
 * The totals of each stack, and of each place and reason, are kept exactly. A kernel beyond the
 * store's detail has no places, and bare addresses beyond it are left out. Equal CPU frames mostly
 * come as equal pointers, which stay valid until the end.
 */
struct eustall_error *eustall_visit_flames(const struct eustall_run_view *run,
					   enum eustall_grouping by, eustall_flame_visitor *visit,
					   void *context);
