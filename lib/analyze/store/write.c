/* Adding streams and samples, and removing them again. */
#include <string.h>
#include <unistd.h>

#include "store/choice.h"

void eustall_store_begin_input(struct eustall_store *store)
{
	eustall_store_script(store, "BEGIN");
	eustall_store_run(store, "DELETE FROM temp.taken", NULL);
	eustall_store_run(store, "DELETE FROM temp.first_untaken", NULL);
}

void eustall_store_end_input(struct eustall_store *store, bool keep)
{
	eustall_store_end_launches(store, keep);
	if (!sqlite3_get_autocommit(store->db))
		eustall_store_script(store, keep ? "COMMIT" : "ROLLBACK");
	eustall_samples_end_input(&store->samples, keep);
}

const struct eustall_stream_row *eustall_select_leaving(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_stream_type(),
				    "SELECT stream AS id FROM temp.leaving", NULL);
}

const struct eustall_stream_row *eustall_select_stream_ids(struct eustall_store *store,
							   int64_t trace)
{
	return eustall_store_select(store, eustall_stream_type(),
				    "SELECT id FROM main.streams WHERE trace = :id",
				    EUSTALL_WITH(.id = trace));
}

#define ROWS_OF(table, condition)                                                \
	{                                                                        \
		"CREATE TABLE main.apart_" table " AS SELECT * FROM main." table \
		" WHERE " condition,                                             \
			"DELETE FROM main." table " WHERE " condition            \
	}
#define OF_STREAMS(table) ROWS_OF(table, "stream IN temp.leaving")

void eustall_store_remove_leaving(struct eustall_store *store, bool sets_apart)
{
	static const struct {
		const char *copy, *removal;
	} tables[] = {
		OF_STREAMS("timeline"),
		OF_STREAMS("slice_samples"),
		OF_STREAMS("windows"),
		OF_STREAMS("events"),
		OF_STREAMS("xe_core_samples"),
		OF_STREAMS("topology_slices"),
		OF_STREAMS("topology_subslices"),
		ROWS_OF("owned_notices",
			"kind = 'sampling_off' AND (trace, detail) IN (SELECT trace,"
			" pci_address || ' GT ' || gt FROM main.streams WHERE id IN temp.leaving)"),
		ROWS_OF("streams", "id IN temp.leaving"),
	};
	bool any = false;
	EUSTALL_FOR_EACH(stream, eustall_select_leaving(store)) {
		eustall_samples_remove_stream(&store->samples, stream->id);
		any = true;
	}
	/* Free pages are saved too. */
	eustall_store_script(store, "PRAGMA secure_delete = ON");
	for (size_t i = 0; any && i < EUSTALL_ARRAY_SIZE(tables); i++) {
		if (sets_apart)
			eustall_store_script(store, tables[i].copy);
		eustall_store_run(store, tables[i].removal, NULL);
	}
	eustall_store_run(store, "DELETE FROM temp.leaving", NULL);
	store->has_lost_samples |= !sets_apart;
}

void eustall_store_remove_trace(struct eustall_store *store, int64_t trace)
{
	eustall_store_run(store, "DELETE FROM main.traces WHERE id = :id",
			  EUSTALL_WITH(.id = trace));
	store->has_lost_samples = true;
}

#define IS_ORPHAN " WHERE trace NOT NULL AND trace NOT IN (SELECT id FROM traces);"

void eustall_store_remove_orphans(struct eustall_store *store)
{
	if (!store->has_lost_samples)
		return;
	eustall_store_script(store, "INSERT INTO temp.leaving SELECT id FROM streams" IS_ORPHAN);
	eustall_store_remove_leaving(store, false);
	// clang-format off
	eustall_store_script(store,
			     "DELETE FROM owned_notices" IS_ORPHAN
			     "DELETE FROM candidates" IS_ORPHAN
			     "DELETE FROM temp.launchers" IS_ORPHAN
			     "DELETE FROM launch_times" IS_ORPHAN
			     "DELETE FROM ranges" IS_ORPHAN
			     "DELETE FROM unlaunched_samples" IS_ORPHAN
			     "DELETE FROM events" IS_ORPHAN
			     "DELETE FROM arguments" IS_ORPHAN);
	// clang-format on
}

int64_t eustall_store_add_stream(struct eustall_store *store,
				 const struct eustall_stream_row *stream)
{
	struct eustall_stream_row row = *stream;
	row.id = eustall_or_zero(
		eustall_store_run(store, "SELECT max(id) + 1 FROM main.streams", NULL));
	eustall_store_insert(store, "streams", eustall_stream_type(), &row, false);
	if (!store->error)
		eustall_store_fail(store, eustall_samples_add_stream(&store->samples, row.id));
	return row.id;
}

int64_t eustall_store_add_location(struct eustall_store *store,
				   const struct eustall_location_row *location, bool is_misaligned)
{
	int64_t id = EUSTALL_NULL;
	if (!store->error)
		eustall_store_fail(store, eustall_samples_add_location(&store->samples, location,
								       is_misaligned, &id));
	return id;
}

void eustall_store_add_samples(struct eustall_store *store, const struct eustall_sample_row *row)
{
	if (!store->error)
		eustall_store_fail(store, eustall_samples_add(&store->samples, row));
}

void eustall_store_take_samples(struct eustall_store *store, int64_t stream,
				struct eustall_buffer *packed, int64_t total)
{
	if (!store->error)
		eustall_store_fail(store,
				   eustall_samples_take(&store->samples, stream, packed, total));
}

void eustall_store_expect_distinct_locations(struct eustall_store *store)
{
	store->samples.are_locations_new = !store->samples.locations.count;
}

void eustall_store_leave_out(struct eustall_store *store, const char *path,
			     const struct eustall_error *why)
{
	char *directory EUSTALL_AUTO(free) = *path == '/' ? NULL : getcwd(NULL, 0);
	if (eustall_error_is_nomem(why) || (*path != '/' && !directory && errno == ENOMEM))
		eustall_store_note(store, SQLITE_NOMEM);
	eustall_store_add_unreadable_input(
		store, &(struct eustall_unreadable_input_row){ path, why->message,
							       eustall_or_empty(directory) });
}

const struct eustall_unreadable_input_row *
eustall_select_unreadable_files(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_unreadable_input_type(),
				    "SELECT * FROM main.unreadable_inputs ORDER BY error", NULL);
}

void eustall_store_forget_unreadable(struct eustall_store *store,
				     const struct eustall_unreadable_input_row *input)
{
	eustall_store_run(
		store,
		"DELETE FROM main.unreadable_inputs WHERE path = :text AND directory = :more_text",
		EUSTALL_WITH(.text = input->path, .more_text = input->directory));
}
