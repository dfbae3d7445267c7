/* Adding kernels and their listings, of which the best stays. */
#include <string.h>

#include "base/source_text.h"
#include "store/connection.h"

int64_t eustall_store_find_kernel(struct eustall_store *store, const char *identity)
{
	return eustall_store_run(store, "SELECT id FROM main.kernels WHERE identity = :text",
				 EUSTALL_WITH(.text = identity));
}

/* The row's id is NULL, so that it gets the next. */
static int64_t add_unless_found(struct eustall_store *store, int64_t found, const char *table,
				const struct eustall_row_type *type, const void *row)
{
	if (found != EUSTALL_NULL)
		return found;
	eustall_store_insert(store, table, type, row, false);
	return sqlite3_last_insert_rowid(store->db);
}

/* Older recorders kept fewer of them. */
#define FILL_IN(name, ...) #name " = ifnull(" #name ", :" #name "), "

int64_t eustall_store_add_kernel(struct eustall_store *store,
				 const struct eustall_kernel_row *kernel)
{
	struct eustall_kernel_row row = *kernel;
	row.id = EUSTALL_NULL;
	int64_t found = eustall_store_find_kernel(store, row.identity);
	if (found != EUSTALL_NULL)
		eustall_store_run_on(
			store,
			"UPDATE main.kernels SET " EUSTALL_QUANTITIES(
				FILL_IN) "title = ifnull(title, :title) WHERE identity = :identity",
			eustall_kernel_type(), &row);
	return add_unless_found(store, found, "kernels", eustall_kernel_type(), &row);
}

bool eustall_store_has_payload(struct eustall_store *store, int64_t kernel)
{
	return eustall_store_run(store, "SELECT 1 FROM main.payload_parts WHERE kernel = :kernel",
				 EUSTALL_WITH(.kernel = kernel)) == 1;
}

int64_t eustall_store_find_launched_kernel(struct eustall_store *store, const char *identity)
{
	return eustall_store_run(store,
				 "SELECT id FROM main.launched_kernels WHERE identity = :text",
				 EUSTALL_WITH(.text = identity));
}

int64_t eustall_store_add_launched_kernel(struct eustall_store *store,
					  const struct eustall_launched_kernel_row *kernel)
{
	struct eustall_launched_kernel_row row = *kernel;
	row.id = EUSTALL_NULL;
	return add_unless_found(store, eustall_store_find_launched_kernel(store, row.identity),
				"launched_kernels", eustall_launched_kernel_type(), &row);
}

int64_t eustall_store_add_call_stack(struct eustall_store *store,
				     const struct eustall_call_stack_row *stack)
{
	struct eustall_call_stack_row row = *stack;
	row.id = EUSTALL_NULL;
	int64_t found =
		eustall_store_run(store, "SELECT id FROM main.call_stacks WHERE frames = :text",
				  EUSTALL_WITH(.text = row.frames));
	return add_unless_found(store, found, "call_stacks", eustall_call_stack_type(), &row);
}

int64_t eustall_store_add_function(struct eustall_store *store, const char *name,
				   const char *short_name)
{
	int64_t found = eustall_store_run(store, "SELECT id FROM main.functions WHERE name = :text",
					  EUSTALL_WITH(.text = name));
	return add_unless_found(store, found, "functions", eustall_function_type(),
				&(struct eustall_function_row){ EUSTALL_NULL, name, short_name });
}

int64_t eustall_store_add_file(struct eustall_store *store, const char *path, const char *text)
{
	return eustall_store_add_version(store,
					 &(struct eustall_file_row){ .path = path, .text = text });
}

int64_t eustall_store_add_version(struct eustall_store *store, const struct eustall_file_row *file)
{
	struct eustall_file_row row = { EUSTALL_NULL, file->path, eustall_or_empty(file->digest),
					file->text };
	struct eustall_digest digest = { "" };
	if (row.text) {
		eustall_store_fail(store, eustall_source_digest(row.text, &digest));
		row.digest = digest.hex;
	}
	int64_t found = eustall_store_run(
		store, "SELECT id FROM main.files WHERE path = :text AND digest = :more_text",
		EUSTALL_WITH(.text = row.path, .more_text = row.digest));
	if (found != EUSTALL_NULL && row.text)
		eustall_store_run(
			store,
			"UPDATE main.files SET text = :text WHERE id = :file AND text IS NULL",
			EUSTALL_WITH(.file = found, .text = row.text));
	row.is_library = found == EUSTALL_NULL && row.path &&
			 store->lister.is_library(store->lister.context, row.path);
	return add_unless_found(store, found, "files", eustall_file_type(), &row);
}

void eustall_store_add_instruction(struct eustall_store *store,
				   const struct eustall_instruction_row *instruction)
{
	struct eustall_instruction_row row = *instruction;
	row.site_depth = 0;
	row.site_function = row.function;
	row.site_file = row.file;
	row.site_line = row.line;
	row.site_column = row.column;
	eustall_store_insert(store, "instructions", eustall_instruction_type(), &row, true);
}

void eustall_store_merge_instruction(struct eustall_store *store,
				     const struct eustall_instruction_row *row)
{
	eustall_store_add_instruction(store, row);
	if (sqlite3_changes(store->db))
		return;
	eustall_store_run(
		store,
		"UPDATE main.instructions SET text = NULL WHERE kernel = :kernel AND offset = :offset AND text <> :text",
		EUSTALL_WITH(.kernel = row->kernel, .offset = row->offset, .text = row->text));
	eustall_store_run(
		store,
		"UPDATE main.instructions SET file = NULL, line = NULL, site_file = NULL, site_line = NULL WHERE kernel = :kernel AND offset = :offset AND (file <> :file OR line <> :id)",
		EUSTALL_WITH(.kernel = row->kernel, .offset = row->offset, .file = row->file,
			     .id = row->line));
}

void eustall_store_set_site(struct eustall_store *store, const struct eustall_instruction_row *row)
{
	eustall_store_run_on(
		store,
		"UPDATE main.instructions SET site_depth = :site_depth, site_function = :site_function,"
		" site_file = :site_file, site_line = :site_line, site_column = :site_column"
		" WHERE kernel = :kernel AND offset = :offset",
		eustall_instruction_type(), row);
}

void eustall_store_remove_waits(struct eustall_store *store, int64_t kernel)
{
	eustall_store_run(store, "DELETE FROM main.waits WHERE kernel = :kernel",
			  EUSTALL_WITH(.kernel = kernel));
}

unsigned eustall_store_listing_quality(struct eustall_store *store, int64_t kernel)
{
	return (unsigned)eustall_or_zero(
		eustall_store_run(store, "SELECT " EUSTALL_QUALITY_OF("main", ":kernel"),
				  EUSTALL_WITH(.kernel = kernel)));
}

#define FILES_OF_KERNEL                                                                     \
	"main.files WHERE id IN (SELECT file FROM main.instructions WHERE kernel = :kernel" \
	" UNION SELECT file FROM main.inlined_calls WHERE kernel = :kernel)"

bool eustall_store_begin_listing(struct eustall_store *store, int64_t kernel, unsigned quality)
{
	static const char *const removals[] = {
		"DELETE FROM main.instructions WHERE kernel = :kernel",
		"DELETE FROM main.inlined_calls WHERE kernel = :kernel",
		"DELETE FROM main.owned_notices WHERE kernel = :kernel",
	};
	unsigned stored = eustall_store_listing_quality(store, kernel);
	store->carried_sources.count = 0;
	if (!stored)
		return true;
	if (quality <= stored)
		return false;
	const struct eustall_file_row *file EUSTALL_AUTO(eustall_rows_end) = eustall_store_select(
		store, eustall_file_type(), "SELECT id FROM " FILES_OF_KERNEL " AND digest <> ''",
		EUSTALL_WITH(.kernel = kernel));
	while (eustall_rows_next(file))
		eustall_store_fail(store, EUSTALL_APPEND(&store->carried_sources, file->id));
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(removals); i++)
		eustall_store_run(store, removals[i], EUSTALL_WITH(.kernel = kernel));
	return true;
}

void eustall_store_end_listing(struct eustall_store *store, int64_t kernel)
{
	for (size_t i = 0; i < store->carried_sources.count; i++)
		eustall_store_offer_source(store, kernel, store->carried_sources.items[i]);
}

const struct eustall_file_row *eustall_select_listing_files(struct eustall_store *store,
							    int64_t kernel)
{
	return eustall_store_select(store, eustall_file_type(),
				    "SELECT min(id) AS id, path FROM " FILES_OF_KERNEL
				    " GROUP BY path ORDER BY 1",
				    EUSTALL_WITH(.kernel = kernel));
}

#define TAKE_SOURCE(table) \
	"UPDATE main." table " SET file = :file WHERE kernel = :kernel AND file = :id"

/* Any two digests are of texts that gave the same code. The last term only makes the choice fixed.
 */
#define WORTH(file)                                                                      \
	"(" file ".text NOT NULL, " file ".digest NOT IN ('', '" EUSTALL_OUTDATED_SOURCE \
	"'), " file ".digest)"

int64_t eustall_store_better_file(struct eustall_store *store, int64_t file, int64_t other)
{
	return eustall_store_run(
		store,
		"SELECT iif(" WORTH("old") " < " WORTH(
			"new") ", new.id, old.id) FROM main.files AS old,"
			       " main.files AS new WHERE old.id = :file AND new.id = :id",
		EUSTALL_WITH(.file = file, .id = other));
}

void eustall_store_offer_source(struct eustall_store *store, int64_t kernel, int64_t file)
{
	int64_t worse = eustall_store_run(
		store,
		"SELECT old.id FROM main.files AS new JOIN main.files AS old USING (path)"
		" WHERE new.id = :file AND " WORTH("old") " < " WORTH(
			"new") " AND (EXISTS (SELECT 1 FROM main.instructions WHERE kernel = :kernel AND file = old.id)"
			       " OR EXISTS (SELECT 1 FROM main.inlined_calls WHERE kernel = :kernel AND file = old.id))",
		EUSTALL_WITH(.kernel = kernel, .file = file));
	if (worse == EUSTALL_NULL)
		return;
	const struct eustall_parameters_row *change =
		EUSTALL_WITH(.id = worse, .kernel = kernel, .file = file);
	eustall_store_run(store, TAKE_SOURCE("instructions"), change);
	eustall_store_run(store, TAKE_SOURCE("inlined_calls"), change);
	eustall_store_run(
		store,
		"UPDATE main.instructions SET site_file = :file WHERE kernel = :kernel AND site_file = :id",
		change);
}

void eustall_store_set_lister(struct eustall_store *store, struct eustall_lister lister)
{
	store->lister = lister;
}
