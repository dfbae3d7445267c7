/*
 * Several inputs can hold the same piece of a recording: copies, cut copies, and databases that
 * were saved with filters. Which of them count is decided once all are there, so that it does not
 * depend on their order. Only a copy that covers just the same goes at once, to save time.
 */
#include <string.h>

#include "base/source_text.h"
#include "store/choice.h"
#include "store/filter.h"

// clang-format off
EUSTALL_ROW(rival, EUSTALL_TRACE_COLUMNS
	(const char *, input) (int64_t, version) (int64_t, fullness) (bool, counts_suspect))
// clang-format on

#define RIVALS "SELECT * FROM main.traces JOIN temp.origins USING (id)"

/* What a rival brings, or several that do not overlap. */
struct worth {
	int64_t samples;
	double duration_ns;
};

struct contender {
	struct eustall_rival_row row;
	/** Of the best choice that ends with this one, and the one before it there. */
	struct worth worth;
	struct contender *previous;
	bool counts;
};

typedef EUSTALL_ARRAY(struct contender) contenders;

static bool passes_all_of(struct eustall_chars filter, struct eustall_chars other)
{
	return !eustall_chars_size(filter) || eustall_chars_equal(filter, other);
}

/* Whether `a` has all that `b` has, at the times that both cover. */
static bool is_as_wide(const struct eustall_rival_row *a, const struct eustall_rival_row *b)
{
	struct eustall_filter first = eustall_filter_split(a->filter),
			      second = eustall_filter_split(b->filter);
	return (!first.excludes_drops || second.excludes_drops) &&
	       (a->complete != 0 || b->complete == 0) &&
	       passes_all_of(first.devices, second.devices) &&
	       passes_all_of(first.kernels, second.kernels);
}

static bool holds_all_of(const struct eustall_rival_row *a, const struct eustall_rival_row *b)
{
	return a->start_ns <= b->start_ns && a->end_ns >= b->end_ns && is_as_wide(a, b);
}

static bool overlap(const struct eustall_rival_row *a, const struct eustall_rival_row *b)
{
	return a->start_ns == EUSTALL_NULL || b->start_ns == EUSTALL_NULL ||
	       (a->start_ns < b->end_ns && b->start_ns < a->end_ns);
}

/* For two that cover the same. A trace is judged by this release, and a database was by its own. */
static bool is_better(const struct eustall_rival_row *a, const struct eustall_rival_row *b)
{
	int fuller = EUSTALL_COMPARE(a->fullness, b->fullness);
	int order = a->complete == 1 ? 0 : fuller;
	order = order ?: b->counts_suspect - a->counts_suspect;
	order = order ?: EUSTALL_COMPARE(a->version, b->version);
	order = order ?: !a->filter - !b->filter;
	return (order ?: fuller) > 0;
}

static void note_repeat(struct eustall_store *store, int64_t counted,
			const struct eustall_rival_row *left_out)
{
	eustall_store_run(store, "INSERT INTO temp.repeats VALUES (:id, :text, :limit)",
			  EUSTALL_WITH(.id = counted, .text = left_out->path,
				       .limit = left_out->file_unix_ns));
}

static void replace(struct eustall_store *store, const struct eustall_rival_row *left_out,
		    int64_t counted)
{
	note_repeat(store, counted, left_out);
	eustall_store_run(store, "UPDATE temp.repeats SET id = :limit WHERE id = :id",
			  EUSTALL_WITH(.id = left_out->id, .limit = counted));
	eustall_store_remove_trace(store, left_out->id);
}

static struct eustall_rival_row fetch_rival(struct eustall_store *store, int64_t id)
{
	struct eustall_rival_row row;
	eustall_store_fetch(store, eustall_rival_type(), RIVALS " WHERE id = :id",
			    EUSTALL_WITH(.id = id), &row);
	return row;
}

static const struct eustall_rival_row *select_rivals(struct eustall_store *store, int64_t recording,
						     int64_t piece)
{
	return eustall_store_select(
		store, eustall_rival_type(),
		RIVALS
		" WHERE recording = :id AND piece = :offset ORDER BY end_ns, start_ns, filter",
		EUSTALL_WITH(.id = recording, .offset = piece));
}

static int64_t find_copy(struct eustall_store *store, const struct eustall_rival_row *trace)
{
	EUSTALL_FOR_EACH(stored, select_rivals(store, trace->recording, trace->piece))
		if (holds_all_of(trace, stored) && holds_all_of(stored, trace))
			return stored->id;
	return EUSTALL_NULL;
}

static int64_t add_recording(struct eustall_store *store, const struct eustall_origin *origin)
{
	const struct eustall_parameters_row *identities =
		EUSTALL_WITH(.text = origin->identity, .more_text = origin->former_identity);
	/* A profile and a database of version 1 or 2 meet under the former identity. */
	eustall_store_run(
		store,
		"UPDATE OR IGNORE main.recordings SET identity = :text, former_identity = identity WHERE identity = :more_text",
		identities);
	int64_t id = eustall_store_run(
		store,
		"SELECT min(id) FROM main.recordings WHERE identity = :text OR former_identity = :text",
		identities);
	return id != EUSTALL_NULL
		       ? id
		       : eustall_store_run(
				 store,
				 "INSERT INTO main.recordings (identity, former_identity) VALUES (:text, :more_text) RETURNING id",
				 identities);
}

struct eustall_error *eustall_store_add_trace(struct eustall_store *store,
					      const struct eustall_origin *origin,
					      struct eustall_trace_row *trace)
{
	trace->id = EUSTALL_NULL;
	if (!origin->identity || !trace->path)
		return eustall_error_new("a trace has no recording or no name");
	trace->recording = add_recording(store, origin);
	struct stat status;
	if (trace->started_unix_ns == EUSTALL_NULL && trace->file_unix_ns == EUSTALL_NULL &&
	    fstat(origin->fd, &status) == 0)
		trace->file_unix_ns = eustall_changed_ns(&status);
	struct eustall_rival_row row = { .input = origin->input,
					 .version = origin->version ?: INT64_MAX,
					 .fullness = origin->fullness,
					 .counts_suspect = origin->counts_suspect };
	memcpy(&row, trace, offsetof(struct eustall_rival_row, input));
	row.id = eustall_or_zero(
		eustall_store_run(store, "SELECT max(id) + 1 FROM main.traces", NULL));

	int64_t copy = find_copy(store, &row);
	if (copy != EUSTALL_NULL) {
		struct eustall_rival_row stored = fetch_rival(store, copy);
		EUSTALL_TRY(eustall_store_check(store));
		/* The kernels of one that does not count may still be added. */
		store->has_lost_samples = true;
		if (!is_better(&row, &stored)) {
			note_repeat(store, copy, &row);
			return NULL;
		}
		replace(store, &stored, row.id);
	}
	trace->id = row.id;
	eustall_store_insert(store, "traces", eustall_trace_type(), trace, false);
	eustall_store_run(store,
			  "INSERT INTO temp.origins VALUES (:id, :text, :limit, :weight, :flag)",
			  EUSTALL_WITH(.id = row.id, .text = row.input, .limit = row.version,
				       .weight = row.fullness, .flag = row.counts_suspect));
	return eustall_store_check(store);
}

static bool choose_whole(const contenders *all)
{
	struct contender *best = NULL;
	for (struct contender *one = all->items; one < all->items + all->count; one++) {
		size_t held = 0;
		while (held < all->count && holds_all_of(&one->row, &all->items[held].row))
			held++;
		if (held == all->count && (!best || is_better(&one->row, &best->row)))
			best = one;
	}
	if (best)
		best->counts = true;
	return best;
}

static bool is_worth_more(const struct contender *a, const struct contender *b)
{
	return !b || (EUSTALL_COMPARE(a->worth.samples, b->worth.samples)
			      ?: EUSTALL_COMPARE(a->worth.duration_ns, b->worth.duration_ns)) > 0;
}

/* Those that do not overlap and have the most samples together. They come in the order of ends. */
static void choose_parts(struct eustall_store *store, const contenders *all)
{
	struct contender *best = NULL;
	for (struct contender *one = all->items; one < all->items + all->count; one++) {
		for (struct contender *before = all->items; before < one; before++)
			if (!overlap(&before->row, &one->row) &&
			    before->row.end_ns <= one->row.start_ns &&
			    is_worth_more(before, one->previous))
				one->previous = before;
		if (one->previous)
			one->worth = one->previous->worth;
		one->worth.duration_ns += (double)one->row.end_ns - (double)one->row.start_ns;
		EUSTALL_FOR_EACH(stream, eustall_select_stream_ids(store, one->row.id))
			one->worth.samples +=
				eustall_samples_of(&store->samples, stream->id)->total;
		if (is_worth_more(one, best))
			best = one;
	}
	for (; best; best = best->previous)
		best->counts = true;
}

/* The last of those that count and hold all of `row` between them, or NULL. */
static const struct contender *find_holder(const contenders *all,
					   const struct eustall_rival_row *row)
{
	int64_t reached_ns = row->start_ns;
	for (const struct contender *one = all->items; one < all->items + all->count; one++) {
		if (!one->counts || one->row.start_ns > reached_ns || !is_as_wide(&one->row, row))
			continue;
		reached_ns = EUSTALL_MAX(reached_ns, one->row.end_ns);
		if (one->row.end_ns >= row->end_ns)
			return one;
	}
	return NULL;
}

static void refuse(struct eustall_store *store, const contenders *all,
		   const struct eustall_rival_row *row)
{
	const struct contender *other = all->items;
	while (other + 1 < all->items + all->count && !(other->counts && overlap(&other->row, row)))
		other++;
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) = eustall_error_new(
		"%s (%s) covers some of the same time of %s as %s (%s), so they cannot be added up; analyze the whole trace instead",
		row->input, row->filter ?: "unfiltered", row->path, other->row.input,
		other->row.filter ?: "unfiltered");
	eustall_store_leave_out(store, row->input, error);
	eustall_store_remove_trace(store, row->id);
}

static struct eustall_error *settle_piece(struct eustall_store *store, int64_t recording,
					  int64_t piece, contenders *all)
{
	all->count = 0;
	EUSTALL_FOR_EACH(row, select_rivals(store, recording, piece))
		EUSTALL_TRY(EUSTALL_APPEND(all, (struct contender){ fetch_rival(store, row->id) }));
	EUSTALL_TRY(eustall_store_check(store));
	if (!choose_whole(all))
		choose_parts(store, all);
	for (const struct contender *one = all->items; one < all->items + all->count; one++) {
		if (one->counts)
			continue;
		const struct contender *holder = find_holder(all, &one->row);
		if (holder)
			replace(store, &one->row, holder->row.id);
		else
			refuse(store, all, &one->row);
	}
	return NULL;
}

struct eustall_error *eustall_store_settle_rivals(struct eustall_store *store)
{
	contenders all = { 0 };
	/* The order makes SQLite gather the rows before any is removed. */
	EUSTALL_FOR_EACH(piece,
			 (const struct eustall_trace_row *)eustall_store_select(
				 store, eustall_trace_type(),
				 "SELECT recording, piece FROM traces GROUP BY recording, piece"
				 " HAVING count(*) > 1 ORDER BY min(id)",
				 NULL))
		eustall_store_fail(store,
				   settle_piece(store, piece->recording, piece->piece, &all));
	free(all.items);
	/* A copy can be newer than an edit of the source, so the oldest file dates the run. */
	eustall_store_script(
		store,
		"UPDATE traces SET file_unix_ns = r.file_unix_ns FROM (SELECT id, min(file_unix_ns)"
		" AS file_unix_ns FROM temp.repeats GROUP BY id) AS r"
		" WHERE traces.id = r.id AND r.file_unix_ns < traces.file_unix_ns");
	eustall_store_run(store,
			  "INSERT INTO owned_notices (text, kind, detail) SELECT DISTINCT '',"
			  " iif(r.path = t.path, 'repeated_input', 'repeated_trace'),"
			  " iif(r.path = t.path, t.path, t.path || char(:id) || r.path)"
			  " FROM temp.repeats AS r JOIN traces AS t USING (id)",
			  EUSTALL_WITH(.id = EUSTALL_DETAIL_SEPARATOR));
	return eustall_store_check(store);
}
