/* Tells the user's own source from that of compilers and libraries. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** Parts of paths, in which * stands for any text. They come before the built-in ones. */
struct eustall_boundary {
	const char *const *own;
	size_t own_count;
	/** These win over `own`. */
	const char *const *library;
	size_t library_count;
};

bool eustall_path_has_part(const char *path, const char *part);
/** Whether it is a file of a compiler, or of one of the libraries that are known by name. */
bool eustall_path_is_framework(const char *path);
/** For the source of GPU code. `boundary` may be NULL. */
bool eustall_path_is_library(const struct eustall_boundary *boundary, const char *path);
/** For the frames of CPU stacks, in which an installed package's Python is a library's too. */
bool eustall_caller_is_library(const struct eustall_boundary *boundary, const char *path);
