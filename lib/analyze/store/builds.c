/*
 * Kernels that other tools' profiles know only by name. One name can stand for several builds,
 * which show themselves by another instruction or source line at the same offset.
 */
#include <string.h>

#include "base/digest.h"
#include "base/limits.h"
#include "store/choice.h"

/* The first build has the digest of its name, by which earlier releases know it too. */
static struct eustall_digest identity_of(const char *symbol, int64_t build)
{
	struct {
		struct eustall_digest name;
		char build[23];
	} key = { eustall_digest_of(symbol, strlen(symbol)) };
	sqlite3_snprintf(sizeof(key.build), key.build, "%lld", (long long)build);
	return build ? eustall_digest_of(&key, sizeof(key)) : key.name;
}

/* The builds of a name before this one are all taken by the input at hand. */
static int64_t first_untaken(struct eustall_store *store, const char *symbol)
{
	return eustall_or_zero(eustall_store_run(
		store, "SELECT build FROM temp.first_untaken WHERE symbol = :text",
		EUSTALL_WITH(.text = symbol)));
}

bool eustall_store_has_build(struct eustall_store *store, const char *symbol)
{
	return eustall_store_find_kernel(store,
					 identity_of(symbol, first_untaken(store, symbol)).hex) !=
	       EUSTALL_NULL;
}

void eustall_store_offer_instruction(struct eustall_store *store,
				     const struct eustall_instruction_row *row)
{
	if (row->text || row->file != EUSTALL_NULL)
		eustall_store_run(store,
				  "INSERT INTO temp.offered VALUES (:offset, :text, :file, :id)",
				  EUSTALL_WITH(.offset = row->offset, .text = row->text,
					       .file = row->file, .id = row->line));
}

/* What one input holds apart stays apart. */
static bool is_other_build(struct eustall_store *store, int64_t kernel)
{
	return eustall_store_run(
		       store,
		       "SELECT :kernel IN temp.taken OR EXISTS (SELECT 1 FROM temp.offered AS o"
		       " CROSS JOIN main.instructions AS i ON i.kernel = :kernel AND i.offset = o.offset"
		       " WHERE i.text <> o.text OR i.file <> o.file OR i.line <> o.line)",
		       EUSTALL_WITH(.kernel = kernel)) == 1;
}

int64_t eustall_store_add_build(struct eustall_store *store,
				const struct eustall_kernel_row *kernel)
{
	struct eustall_kernel_row row = *kernel;
	struct eustall_digest identity;
	const char *symbol = eustall_or_empty(row.symbol);
	int64_t first = first_untaken(store, symbol), build = first;
	for (;; build++) {
		/* Beyond those that are compared, any number will do that no build has. */
		if (build == EUSTALL_COMPARED_BUILDS)
			build += eustall_or_zero(
				eustall_store_run(store, "SELECT max(id) FROM main.kernels", NULL));
		identity = identity_of(symbol, build);
		int64_t found = eustall_store_find_kernel(store, identity.hex);
		if (found == EUSTALL_NULL || !is_other_build(store, found))
			break;
	}
	if (build == first)
		eustall_store_run(store, "REPLACE INTO temp.first_untaken VALUES (:text, :id)",
				  EUSTALL_WITH(.text = symbol, .id = build + 1));
	row.identity = identity.hex;
	int64_t id = eustall_store_add_kernel(store, &row);
	eustall_store_run(store, "INSERT OR IGNORE INTO temp.taken VALUES (:id)",
			  EUSTALL_WITH(.id = id));
	eustall_store_run(store, "DELETE FROM temp.offered", NULL);
	return id;
}

static struct eustall_digest digest_listing(struct eustall_store *store,
					    const struct eustall_kernel_row *kernel)
{
	struct eustall_buffer all EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put_string(&all, kernel->symbol);
	EUSTALL_FOR_EACH(row,
			 (const struct eustall_instruction_row *)eustall_store_select(
				 store, eustall_instruction_type(),
				 "SELECT offset, text, line FROM instructions WHERE kernel = :id"
				 " ORDER BY offset",
				 EUSTALL_WITH(.id = kernel->id))) {
		eustall_buffer_put_le(&all, (uint64_t)row->offset, 8);
		eustall_buffer_put_le(&all, (uint64_t)row->line, 8);
		eustall_buffer_put_string(&all, row->text);
	}
	eustall_store_fail(store, eustall_buffer_check(&all));
	return eustall_digest_of(all.data, all.size);
}

/* Numbers mean nothing in another run, and a diff would pair builds by them. */
void eustall_store_identify_builds(struct eustall_store *store)
{
	EUSTALL_FOR_EACH(
		kernel,
		(const struct eustall_kernel_row *)eustall_store_select(
			store, eustall_kernel_type(),
			"SELECT id, identity, symbol FROM (SELECT *, count(*) OVER (PARTITION BY symbol)"
			" AS builds FROM kernels WHERE NOT has_code) WHERE builds > 1 ORDER BY id",
			NULL)) {
		struct eustall_digest identity = digest_listing(store, kernel);
		if (eustall_store_find_kernel(store, identity.hex) != EUSTALL_NULL)
			identity = identity_of(identity.hex, kernel->id);
		const struct eustall_parameters_row *change =
			EUSTALL_WITH(.text = identity.hex, .more_text = kernel->identity);
		eustall_store_run(store,
				  "UPDATE kernels SET identity = :text WHERE identity = :more_text",
				  change);
		eustall_store_run(
			store,
			"UPDATE OR IGNORE launched_kernels SET identity = :text WHERE identity = :more_text",
			change);
	}
}
