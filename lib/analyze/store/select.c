/* Taking rows out again: repeated traces, and kernels that were not asked for. */
#include "store/connection.h"

static void remove_unsampled_code(struct eustall_store *store)
{
	eustall_store_script(
		store, "DELETE FROM locations WHERE id NOT IN (SELECT location FROM samples);"
		       "DELETE FROM kernels WHERE id NOT IN "
		       "(SELECT kernel FROM locations WHERE kernel IS NOT NULL);"
		       "DELETE FROM instructions WHERE kernel NOT IN (SELECT id FROM kernels);"
		       "DELETE FROM inlined_calls WHERE kernel NOT IN (SELECT id FROM kernels);"
		       "DELETE FROM waits WHERE kernel NOT IN (SELECT id FROM kernels);"
		       "DELETE FROM functions WHERE id NOT IN "
		       "(SELECT function FROM instructions WHERE function IS NOT NULL "
		       "UNION SELECT function FROM inlined_calls WHERE function IS NOT NULL);"
		       "DELETE FROM files WHERE id NOT IN "
		       "(SELECT file FROM instructions WHERE file IS NOT NULL "
		       "UNION SELECT file FROM inlined_calls WHERE file IS NOT NULL)");
}

#define OF_ITS_STREAMS(table) \
	"DELETE FROM " table " WHERE stream IN (SELECT id FROM streams WHERE trace = ?)"

static void remove_trace(struct eustall_store *store, int64_t trace)
{
	static const char *const steps[] = {
		OF_ITS_STREAMS("samples"),
		OF_ITS_STREAMS("timeline"),
		OF_ITS_STREAMS("slice_samples"),
		OF_ITS_STREAMS("windows"),
		OF_ITS_STREAMS("xe_core_samples"),
		OF_ITS_STREAMS("topology_slices"),
		OF_ITS_STREAMS("topology_subslices"),
		"DELETE FROM events WHERE trace = ?",
		"DELETE FROM arguments WHERE trace = ?",
		"DELETE FROM streams WHERE trace = ?",
		"DELETE FROM traces WHERE id = ?",
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(steps); i++)
		eustall_store_run(store, steps[i], "i", trace);
	remove_unsampled_code(store);
}

bool eustall_store_admit(struct eustall_store *store, const char *identity, int64_t piece,
			 const char *path, int64_t records, bool complete)
{
	int64_t stored = eustall_store_repeat(store,
					      "SELECT t.id + 1 FROM main.traces AS t "
					      "JOIN main.recordings AS r ON r.id = t.recording "
					      "WHERE r.identity = ? AND t.piece = ?",
					      "si", identity, piece) -
			 1;
	if (stored < 0)
		return true;

	bool has_more = eustall_store_repeat(
		store,
		"SELECT (?2, ?3) > ((SELECT ifnull(sum(records), 0) FROM main.streams "
		"WHERE trace = ?1), complete IS NOT 0) FROM main.traces WHERE id = ?1",
		"iii", stored, records, (int64_t)complete);
	eustall_store_repeat(
		store,
		"INSERT OR IGNORE INTO notices SELECT iif(path = ?2, "
		"printf('%s was given more than once, and is counted once.', path), "
		"printf('%s and %s hold the same trace; only %s is counted.', path, ?2, "
		"iif(?3, ?2, path))) FROM traces WHERE id = ?1",
		"isi", stored, path, (int64_t)has_more);
	if (has_more)
		remove_trace(store, stored);
	return has_more;
}

void eustall_store_keep_kernels(struct eustall_store *store, const char *glob)
{
	/* Free pages are saved too, and must not hold the code and source that were left out. */
	eustall_store_script(store, "PRAGMA secure_delete = ON; BEGIN");
	/* Equality too, because names hold the brackets that are special in a glob. */
	eustall_store_run(
		store,
		"DELETE FROM samples WHERE location NOT IN (SELECT l.id FROM kernels AS k "
		"JOIN locations AS l ON l.kernel = k.id WHERE ?1 IN (symbol, name, "
		"short_name) OR symbol GLOB ?1 OR name GLOB ?1 OR short_name GLOB ?1)",
		"s", glob);
	remove_unsampled_code(store);
	/* Counts of records and of Xe-cores are not kept by kernel, so they become unknown. */
	eustall_store_script(
		store,
		"DELETE FROM slice_samples WHERE location NOT IN (SELECT id FROM locations);"
		"DELETE FROM timeline WHERE ifnull(kernel, 0) NOT IN (SELECT id FROM kernels);"
		"DELETE FROM xe_core_samples; UPDATE streams SET records = NULL");
	eustall_store_run(
		store, "UPDATE traces SET filter = ifnull(filter || ' ', '') || '--kernel ' || ?",
		"s", glob);
	eustall_store_run(
		store,
		"INSERT OR IGNORE INTO notices "
		"SELECT printf('No sampled kernel matches %Q; * stands for any text.', ?) "
		"WHERE NOT EXISTS (SELECT * FROM kernels)",
		"s", glob);
	eustall_store_script(store, "COMMIT");
}
