/* Closes the gaps that removed rows leave in ids, so that an input that does not count leaves none.
 */
#include "store/choice.h"

/* The schema says which columns hold such ids. They pass through negative ones, to stay unique. */
static void renumber(struct eustall_store *store, const char *table)
{
	struct eustall_parameters_row script;
	eustall_store_fetch(
		store, eustall_parameters_type(),
		"SELECT group_concat(printf('UPDATE %s SET %s = -1 - new FROM temp.new_ids WHERE %s = old;"
		" UPDATE %s SET %s = -1 - %s WHERE %s < 0;', name, c, c, name, c, c, c), '') AS text"
		" FROM (SELECT s.name, k.\"from\" AS c FROM main.sqlite_schema AS s,"
		" pragma_foreign_key_list(s.name) AS k WHERE s.type = 'table' AND k.\"table\" = :text"
		" UNION ALL SELECT :text, 'id' UNION ALL SELECT 'temp.launchers', 'trace' WHERE :text = 'traces')",
		EUSTALL_WITH(.text = table), &script);
	if (eustall_store_run(store, "SELECT count(*) FROM temp.new_ids", NULL) > 0)
		eustall_store_script(store, script.text);
}

#define FIND_NEW_IDS(table)                                                \
	"DELETE FROM temp.new_ids; INSERT INTO temp.new_ids SELECT * FROM" \
	" (SELECT id, row_number() OVER (ORDER BY id) - 1 AS new FROM " table ") WHERE id <> new"

void eustall_store_renumber(struct eustall_store *store)
{
	eustall_store_script(
		store,
		"CREATE TEMP TABLE new_ids (old INTEGER PRIMARY KEY, new);" FIND_NEW_IDS("traces"));
	renumber(store, "traces");
	eustall_store_script(store, FIND_NEW_IDS("streams"));
	renumber(store, "streams");
	eustall_samples_renumber(&store->samples);
}
