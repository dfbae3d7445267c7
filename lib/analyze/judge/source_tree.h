/* The source files beneath one directory, reached without following any symbolic link. */
#pragma once

#include "base/intern.h"

/** Directory entries that one search looks at, nearest to the top first. */
#define EUSTALL_MAX_SOURCE_ENTRIES 500000

struct eustall_source_tree;

/** By its name: it has a source language's extension and is no dot file. */
bool eustall_is_source_name(const char *name);

/** @param names Of the files to look for, each added with its NUL. It must outlive the tree. */
struct eustall_error *eustall_source_tree_search(const char *directory,
						 const struct eustall_intern *names,
						 struct eustall_source_tree **ret);
void eustall_source_tree_destroy(struct eustall_source_tree *tree);
EUSTALL_DEFINE_AUTO(struct eustall_source_tree, eustall_source_tree_destroy)

/** False if the search ended at its limit. */
bool eustall_source_tree_is_whole(const struct eustall_source_tree *tree);

/** The files of one name, as paths from the directory, in a fixed order. */
const char *const *eustall_source_tree_find(const struct eustall_source_tree *tree,
					    const char *name, size_t *count_ret);

/** As eustall_read_file(), for one of those paths. Also gives when it was last written. */
struct eustall_error *eustall_source_tree_read(const struct eustall_source_tree *tree,
					       const char *path, struct eustall_buffer *buffer,
					       int64_t *changed_ns_ret);
