/* Names the functions and lines of programs for the CPU. */
#pragma once

#include "base/intern.h"

/** Zero-initialise. It keeps every file open, and is meant for a process that does nothing else. */
struct eustall_host_code {
	struct eustall_intern paths;
	EUSTALL_ARRAY(struct Dwfl_Module *) modules;
};

/**
 * Append a line for each function at this offset of a file, from the innermost inlined one
 * outwards: its symbol, a tab, the source file, a tab and the line. What is unknown is empty or 0.
 */
struct eustall_error *eustall_host_code_name(struct eustall_host_code *code, const char *path,
					     uint64_t offset, struct eustall_buffer *names);
