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
/** @param boundary May be NULL. */
bool eustall_path_is_library(const struct eustall_boundary *boundary, const char *path);
