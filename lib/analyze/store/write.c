/* Adding traces, streams and samples, and deciding among inputs that hold the same trace. */
#include <errno.h>
#include <string.h>

#include "store/connection.h"

void eustall_store_begin_input(struct eustall_store *store)
{
	eustall_store_script(store, "BEGIN");
}

void eustall_store_end_input(struct eustall_store *store, bool keep)
{
	if (!sqlite3_get_autocommit(store->db))
		eustall_store_script(store, keep ? "COMMIT" : "ROLLBACK");
	eustall_samples_end_input(&store->samples, keep);
}

#define OF_ITS_STREAMS(table) \
	"DELETE FROM main." table " WHERE stream IN (SELECT id FROM main.streams WHERE trace = :id)"

static void remove_trace(struct eustall_store *store, int64_t trace)
{
	static const char *const steps[] = {
		OF_ITS_STREAMS("timeline"),
		OF_ITS_STREAMS("slice_samples"),
		OF_ITS_STREAMS("windows"),
		OF_ITS_STREAMS("xe_core_samples"),
		OF_ITS_STREAMS("topology_slices"),
		OF_ITS_STREAMS("topology_subslices"),
		"DELETE FROM main.owned_notices WHERE trace = :id",
		"DELETE FROM main.candidates WHERE trace = :id",
		"DELETE FROM main.launches WHERE trace = :id",
		"DELETE FROM main.launch_times WHERE trace = :id",
		"DELETE FROM main.ranges WHERE trace = :id",
		"DELETE FROM main.unlaunched_samples WHERE trace = :id",
		"DELETE FROM main.events WHERE trace = :id",
		"DELETE FROM main.arguments WHERE trace = :id",
		"DELETE FROM main.streams WHERE trace = :id",
		"DELETE FROM main.traces WHERE id = :id",
	};
	EUSTALL_FOR_EACH(stream, (const struct eustall_stream_row *)eustall_store_select(
					 store, eustall_stream_type(),
					 "SELECT id FROM main.streams WHERE trace = :id",
					 EUSTALL_WITH(.id = trace)))
		eustall_samples_remove_stream(&store->samples, stream->id);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(steps); i++)
		eustall_store_run(store, steps[i], EUSTALL_WITH(.id = trace));
	store->has_lost_samples = true;
}

/* The filter of kernels comes last, and is NULL if there is none. */
static const char *kernel_filter(const struct eustall_trace_row *trace)
{
	return trace->filter ? strstr(trace->filter, "--kernel ") : NULL;
}

static bool excludes_drops(const struct eustall_trace_row *trace)
{
	return trace->filter && strstr(trace->filter, "--exclude-drops");
}

static bool holds_all_of(const struct eustall_trace_row *a, const struct eustall_trace_row *b)
{
	return a->start_ns <= b->start_ns && a->end_ns >= b->end_ns &&
	       (!excludes_drops(a) || excludes_drops(b)) &&
	       (a->complete != 0 || b->complete == 0) &&
	       (!kernel_filter(a) ||
		(kernel_filter(b) && strcmp(kernel_filter(a), kernel_filter(b)) == 0));
}

/* Of two that cover the same time, one can be more damaged than the other. */
static bool is_fuller(struct eustall_store *store, int64_t records,
		      const struct eustall_trace_row *stored)
{
	return records > eustall_or_zero(eustall_store_run(
				 store, "SELECT sum(records) FROM main.streams WHERE trace = :id",
				 EUSTALL_WITH(.id = stored->id)));
}

static struct eustall_error *note_repeat(struct eustall_store *store, const char *counted,
					 const char *left_out)
{
	bool is_same = strcmp(counted, left_out) == 0;
	char *detail =
		is_same ? sqlite3_mprintf("%s", counted)
			: sqlite3_mprintf("%s%c%s", counted, EUSTALL_DETAIL_SEPARATOR, left_out);
	if (!detail)
		return eustall_error_nomem();
	eustall_store_add_notice(store, &(struct eustall_notice_row){
						"", is_same ? "repeated_input" : "repeated_trace",
						EUSTALL_NULL, EUSTALL_NULL, detail });
	sqlite3_free(detail);
	return NULL;
}

static struct eustall_error *overlap_error(const struct eustall_trace_row *trace,
					   const struct eustall_trace_row *stored)
{
	struct eustall_error *error = eustall_error_new(
		"%s (%s) covers some of the same time as an earlier input of that trace (%s), so they cannot be added up; analyze the whole trace instead",
		trace->path, trace->filter ? trace->filter : "unfiltered",
		stored->filter ? stored->filter : "unfiltered");
	if (!eustall_error_is_nomem(error))
		error->os_code = EEXIST;
	return error;
}

/* @param[out] ret The first stored trace that this one is to replace, or EUSTALL_NULL. */
static struct eustall_error *find_rival(struct eustall_store *store,
					const struct eustall_trace_row *trace, int64_t records,
					bool *is_needed, int64_t *ret)
{
	*ret = EUSTALL_NULL;
	const struct eustall_trace_row *stored EUSTALL_AUTO(eustall_rows_end) =
		eustall_store_select(
			store, eustall_trace_type(),
			"SELECT * FROM main.traces WHERE recording = :id AND piece = :offset",
			EUSTALL_WITH(.id = trace->recording, .offset = trace->piece));
	while (*ret == EUSTALL_NULL && *is_needed && eustall_rows_next(stored)) {
		bool holds = holds_all_of(trace, stored);
		bool is_held = holds_all_of(stored, trace);
		if (holds && (!is_held || is_fuller(store, records, stored))) {
			*ret = stored->id;
			EUSTALL_TRY(note_repeat(store, trace->path, stored->path));
		} else if (is_held) {
			*is_needed = false;
			EUSTALL_TRY(note_repeat(store, stored->path, trace->path));
		} else if (trace->start_ns == EUSTALL_NULL ||
			   (trace->start_ns < stored->end_ns && stored->start_ns < trace->end_ns)) {
			return overlap_error(trace, stored);
		}
	}
	return NULL;
}

struct eustall_error *eustall_store_add_trace(struct eustall_store *store, const char *identity,
					      int64_t records, struct eustall_trace_row *trace)
{
	trace->id = EUSTALL_NULL;
	if (!identity || !trace->path)
		return eustall_error_new("a trace has no recording or no name");
	eustall_store_run(store, "INSERT OR IGNORE INTO main.recordings (identity) VALUES (:text)",
			  EUSTALL_WITH(.text = identity));
	trace->recording =
		eustall_store_run(store, "SELECT id FROM main.recordings WHERE identity = :text",
				  EUSTALL_WITH(.text = identity));

	bool is_needed = true;
	for (int64_t rival = 0; rival != EUSTALL_NULL;) {
		EUSTALL_TRY(find_rival(store, trace, records, &is_needed, &rival));
		if (rival != EUSTALL_NULL)
			remove_trace(store, rival);
	}
	/* Its kernels may still be added. */
	store->has_lost_samples |= !is_needed;
	if (!is_needed)
		return NULL;
	trace->id = eustall_or_zero(
		eustall_store_run(store, "SELECT max(id) + 1 FROM main.traces", NULL));
	eustall_store_insert(store, "traces", eustall_trace_type(), trace, false);
	return eustall_store_check(store);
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

void eustall_store_forget_unreadable(struct eustall_store *store, const char *path)
{
	eustall_store_run(store, "DELETE FROM main.unreadable_inputs WHERE path = :text",
			  EUSTALL_WITH(.text = path));
}
