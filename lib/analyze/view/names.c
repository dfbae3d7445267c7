#include "view/names.h"

#include <string.h>

#include "store/code.h"

const struct eustall_view_file eustall_unknown_file = { EUSTALL_NULL };
const struct eustall_view_function eustall_unknown_function = { EUSTALL_NULL };

/* Copies the text to `*room`, and moves that on. */
static const char *put_text(char **room, const char *text)
{
	const char *copy = *room;
	*room = stpcpy(*room, text) + 1;
	return copy;
}

struct eustall_error *eustall_view_names_file(struct eustall_view_names *names,
					      struct eustall_store *store, int64_t id,
					      const struct eustall_view_file **ret)
{
	*ret = &eustall_unknown_file;
	if (id < 0)
		return NULL;
	while (names->files.count <= (size_t)id)
		EUSTALL_TRY(EUSTALL_APPEND(&names->files, NULL));
	struct eustall_view_file **file = &names->files.items[id];
	if (!*file) {
		EUSTALL_ROWS(row) = eustall_select_file_name(store, id);
		if (!eustall_rows_next(row))
			return eustall_store_check(store);
		if (!(*file = malloc(sizeof(**file) + strlen(row->path) + 1)))
			return eustall_error_nomem();
		char *room = (char *)(*file + 1);
		**file = (struct eustall_view_file){ id, put_text(&room, row->path),
						     row->is_library };
	}
	*ret = *file;
	return NULL;
}

struct eustall_error *eustall_view_names_function(struct eustall_view_names *names,
						  struct eustall_store *store, int64_t id,
						  const struct eustall_view_function **ret)
{
	*ret = &eustall_unknown_function;
	if (id < 0)
		return NULL;
	while (names->functions.count <= (size_t)id)
		EUSTALL_TRY(EUSTALL_APPEND(&names->functions, NULL));
	struct eustall_view_function **function = &names->functions.items[id];
	if (!*function) {
		EUSTALL_ROWS(row) = eustall_select_function(store, id);
		if (!eustall_rows_next(row))
			return eustall_store_check(store);
		*function = malloc(sizeof(**function) + strlen(row->name) +
				   strlen(row->short_name) + 2);
		if (!*function)
			return eustall_error_nomem();
		char *room = (char *)(*function + 1);
		(*function)->id = id;
		(*function)->name = put_text(&room, row->name);
		(*function)->short_name = put_text(&room, row->short_name);
	}
	*ret = *function;
	return NULL;
}

void eustall_view_names_deinit(struct eustall_view_names *names)
{
	for (size_t i = 0; i < names->files.count; i++)
		free(names->files.items[i]);
	for (size_t i = 0; i < names->functions.count; i++)
		free(names->functions.items[i]);
	free(names->files.items);
	free(names->functions.items);
}

int eustall_compare_texts(const char *left, const char *right)
{
	return left && right ? strcmp(left, right) : EUSTALL_COMPARE(left != NULL, right != NULL);
}
