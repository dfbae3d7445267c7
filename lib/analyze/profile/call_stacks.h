/* From the frames that a trace defines to the stacks that reports show. */
#pragma once

#include "base/intern.h"
#include "profile/definitions.h"
#include "trace/launch.h"

struct eustall_frame_lines {
	/** As the trace defines them, or NULL. */
	char *names;
	/**
	 * A line for each function, outermost first: its name, a tab, the file, a tab and the line.
	 * NULL until a stack needs it.
	 */
	char *shown;
	/** The name of a range, once it is shown. */
	char *range;
};

/** A run of `lists`. */
struct eustall_call_stack {
	size_t first;
	uint32_t count;
	/** Until then, the run is as the trace defines it. */
	bool is_resolved;
};

/** Zero-initialise. */
struct eustall_call_stacks {
	/** Whether to keep the frames of runtimes, the C library and the interpreter. */
	bool keeps_runtimes;
	/** The distinct frames of all processes, numbered by `frame_texts`. */
	EUSTALL_ARRAY(struct eustall_frame_lines) frames;
	EUSTALL_ARRAY(struct eustall_call_stack) all;
	/** For each stack, the numbers in `frames` of those that show something, outermost first.
	 */
	EUSTALL_ARRAY(uint32_t) lists;

	struct eustall_intern frame_texts;
	struct eustall_definitions defined_frames, defined_stacks;
};

/** Takes definitions of frames, names and stacks, and passes over others. */
struct eustall_error *eustall_call_stacks_define(struct eustall_call_stacks *stacks,
						 const struct eustall_definition *definition);

/** After all definitions. An index into `all`, or EUSTALL_NOT_FOUND if there is nothing to show. */
struct eustall_error *eustall_call_stacks_find(struct eustall_call_stacks *stacks, uint32_t process,
					       uint32_t number, uint32_t *ret);

/** The name of the innermost range of a stack that was found, or NULL. */
const char *eustall_call_stacks_range(const struct eustall_call_stacks *stacks, uint32_t index);

void eustall_call_stacks_deinit(struct eustall_call_stacks *stacks);
