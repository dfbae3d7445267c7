/* Stores CPU stacks. The ranks of a job have the same ones, which are put into words only once. */
#pragma once

#include "profile/call_stacks.h"
#include "store/write.h"
#include "symbols/library_paths.h"

/** Zero-initialise, and set the first two. */
struct eustall_stack_loader {
	struct eustall_store *store;
	const struct eustall_boundary *boundary;

	/** The lines that a frame shows and their NUL, after a byte that is 1 for a range. */
	struct eustall_intern frame_texts;
	EUSTALL_ARRAY(struct eustall_loaded_frame) frames;
	/** Lists of numbers in `frames`, and under the same number the store's id. */
	struct eustall_intern stacks;
	EUSTALL_ARRAY(int64_t) ids;

	EUSTALL_ARRAY(uint32_t) list;
	struct eustall_buffer text;
};

/* These two give the row's id. */

/** @param numbers One for each of the trace's frames, and 0 at first. Keep them for that trace. */
struct eustall_error *eustall_load_call_stack(struct eustall_stack_loader *loader,
					      const struct eustall_call_stacks *stacks,
					      uint32_t index, uint32_t *numbers, int64_t *ret);

/** Only the names of functions, outermost first and joined by semicolons. EUSTALL_NULL for none. */
struct eustall_error *eustall_load_folded_stack(struct eustall_stack_loader *loader,
						const char *folded, int64_t *ret);

void eustall_stack_loader_deinit(struct eustall_stack_loader *loader);
