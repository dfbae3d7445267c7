/* By default Intel's compilers record no checksum of the source, which leaves the program's age. */
#pragma once

#include "base/bytes.h"

/**
 * Append the paths of a process's program and libraries as strings, and then an empty one. It has
 * none once it has ended. No file is touched.
 */
void eustall_list_binaries(uint32_t pid, struct eustall_buffer *list);

/**
 * Whether a kernel was surely compiled before a time: the files of such a list are all older, and
 * one of them names the kernel. Call it in a process without privilege.
 */
bool eustall_was_built_before(struct eustall_cursor list, const char *symbol, int64_t unix_ns);
