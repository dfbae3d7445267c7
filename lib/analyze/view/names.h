/* The store's files and functions, each fetched once for all kernels. */
#pragma once

#include "base/array.h"
#include "store/store.h"

/* One that is unknown has the id EUSTALL_NULL and no texts, so pointers to these are never NULL. */

struct eustall_view_file {
	int64_t id;
	const char *path;
	bool is_library;
};

struct eustall_view_function {
	int64_t id;
	const char *name, *short_name;
};

extern const struct eustall_view_file eustall_unknown_file;
extern const struct eustall_view_function eustall_unknown_function;

/** Zero-initialise. Both arrays go by the store's ids. */
struct eustall_view_names {
	EUSTALL_ARRAY(struct eustall_view_file *) files;
	EUSTALL_ARRAY(struct eustall_view_function *) functions;
};

/* The results stay in place as long as `names`. */
struct eustall_error *eustall_view_names_file(struct eustall_view_names *names,
					      struct eustall_store *store, int64_t id,
					      const struct eustall_view_file **ret);
struct eustall_error *eustall_view_names_function(struct eustall_view_names *names,
						  struct eustall_store *store, int64_t id,
						  const struct eustall_view_function **ret);
void eustall_view_names_deinit(struct eustall_view_names *names);

/** As strcmp(), with NULL first. */
int eustall_compare_texts(const char *left, const char *right);
