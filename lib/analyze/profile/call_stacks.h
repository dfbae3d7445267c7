/* From the frames that a trace defines to the stacks that reports show. */
#pragma once

#include "base/intern.h"
#include "symbols/library_paths.h"
#include "trace/launch.h"

struct eustall_call_stack {
	/** A line for each frame, outermost first: the function, a tab, the file, a tab and the
	 * line. */
	char *frames;
	/** The same for the innermost call in the user's own code, or else the innermost. May be
	 * NULL. */
	char *site;
	/** The innermost range, or NULL. */
	char *range;
};

/** Zero-initialise. */
struct eustall_call_stacks {
	/** Whether to keep the frames of runtimes, the C library and the interpreter. */
	bool keeps_runtimes;
	/** May be NULL. */
	const struct eustall_boundary *boundary;
	/** Numbers `all`, by the text of their frames. */
	struct eustall_intern texts;
	EUSTALL_ARRAY(struct eustall_call_stack) all;

	/* What has been defined. */
	struct eustall_intern frame_texts;
	EUSTALL_ARRAY(struct eustall_known_frame) frames;
	struct eustall_intern keys;
	EUSTALL_ARRAY(struct eustall_defined) defined;
	struct eustall_buffer frame_lists;
};

/** Takes definitions of frames, names and stacks, and passes over others. */
struct eustall_error *eustall_call_stacks_define(struct eustall_call_stacks *stacks,
						 const struct eustall_definition *definition);

/** After all definitions. Gives an index into `all`, or EUSTALL_NOT_FOUND if there is nothing to
 * show. */
struct eustall_error *eustall_call_stacks_find(struct eustall_call_stacks *stacks, uint32_t process,
					       uint32_t number, uint32_t *ret);

/** Add a stack that has only the names of its functions, outermost first and joined by semicolons.
 */
struct eustall_error *eustall_call_stacks_add_folded(struct eustall_call_stacks *stacks,
						     const char *folded, uint32_t *ret);

void eustall_call_stacks_deinit(struct eustall_call_stacks *stacks);
