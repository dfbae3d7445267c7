/* Reads another database as one more input. Columns go by name, so those it lacks become NULL. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/limits.h"
#include "store/arguments.h"
#include "store/code.h"
#include "store/connection.h"

/* From the other database's ids to ours. */
struct id_map {
	struct eustall_intern old_ids;
	EUSTALL_ARRAY(int64_t) new_ids;
};

enum id_kind {
	RECORDINGS,
	TRACES,
	STREAMS,
	KERNELS,
	/* The kernels whose listing is taken. */
	LISTINGS,
	FUNCTIONS,
	FILES,
	LOCATIONS,
	LAUNCHED_KERNELS,
	CALL_STACKS,
	LAUNCHES,
	ID_KINDS
};

struct merge {
	struct eustall_store *store;
	struct id_map maps[ID_KINDS];
	int64_t version;
	bool has_apart, has_payloads;
	const char *name;
	int fd;
};

// clang-format off
EUSTALL_ROW(input_trace, EUSTALL_TRACE_COLUMNS (bool, has_code))
EUSTALL_ROW(recording, (int64_t, id) (const char *, identity) (const char *, former_identity))
EUSTALL_ROW(input_kernel, EUSTALL_KERNEL_COLUMNS (int64_t, quality))
EUSTALL_ROW(input_location, EUSTALL_LOCATION_COLUMNS (bool, misaligned))
// clang-format on

/* Declares `row`, a copy of each row that may be changed. */
#define FOR_EACH_INPUT(merge, name, row, ...)                                                    \
	for (const struct eustall_##name##_row *row##_source EUSTALL_AUTO(eustall_rows_end) =    \
		     eustall_store_select((merge)->store, eustall_##name##_type(), __VA_ARGS__); \
	     eustall_rows_next(row##_source);)                                                   \
		for (struct eustall_##name##_row(row) = *row##_source, *once_ = &(row); once_;   \
		     once_ = NULL)

/* The rows of GPUs that were set apart come in again, since that is decided anew. */
#define WITH_APART(merge, before, table, after)                                               \
	((merge)->has_apart ? before " FROM (SELECT * FROM input." table                      \
				     " UNION ALL SELECT * FROM input.apart_" table ") " after \
			    : before " FROM input." table " " after)
#define ALL_OF(merge, table) WITH_APART(merge, "SELECT *", table, "")

static void merge_deinit(struct merge *merge)
{
	for (size_t i = 0; i < ID_KINDS; i++) {
		eustall_intern_deinit(&merge->maps[i].old_ids);
		free(merge->maps[i].new_ids.items);
	}
}

static void remember(struct merge *merge, enum id_kind kind, int64_t old_id, int64_t new_id)
{
	struct id_map *map = &merge->maps[kind];
	uint32_t number;
	if (eustall_store_fail(merge->store, EUSTALL_RESERVE(&map->new_ids, 1)) &&
	    eustall_store_fail(merge->store, eustall_intern_add(&map->old_ids, &old_id,
								sizeof(old_id), &number)) &&
	    number == map->new_ids.count)
		map->new_ids.items[map->new_ids.count++] = new_id;
}

/* Returns whether the id now leads somewhere. If not, it is NULL. */
static bool translate(const struct merge *merge, enum id_kind kind, int64_t *id)
{
	const struct id_map *map = &merge->maps[kind];
	uint32_t number = eustall_intern_find(&map->old_ids, id, sizeof(*id));
	*id = number < map->new_ids.count ? map->new_ids.items[number] : EUSTALL_NULL;
	return *id != EUSTALL_NULL;
}

static struct eustall_error *check_identity(struct eustall_store *store)
{
	int64_t application = eustall_store_run(store, "PRAGMA input.application_id", NULL);
	int64_t version = eustall_store_run(store, "PRAGMA input.user_version", NULL);
	EUSTALL_TRY(eustall_store_check(store));
	if (application != EUSTALL_APPLICATION_ID || version < 1)
		return eustall_error_new("it is an SQLite database, but not one of eustall's");
	if (version > EUSTALL_DATABASE_VERSION)
		return eustall_error_new(
			"it has database format version %lld, and this eustall reads version %d; upgrade eustall",
			(long long)version, EUSTALL_DATABASE_VERSION);
	return NULL;
}

static struct eustall_error *check_contents(struct eustall_store *store)
{
	if (eustall_store_run(store, "SELECT max(length(name)) FROM input.kernels", NULL) >
	    EUSTALL_MAX_NAME_BYTES)
		return eustall_error_new("a kernel's name is longer than the limit of %d bytes",
					 EUSTALL_MAX_NAME_BYTES);
	if (eustall_store_run(store,
			      "SELECT count(*) FROM input.samples WHERE stream NOT IN "
			      "(SELECT s.id FROM input.streams AS s "
			      "JOIN input.traces AS t ON t.id = s.trace)",
			      NULL) > 0)
		return eustall_error_new("it has samples of a stream that it does not describe");
	if (eustall_store_run(store, "SELECT count(*) FROM input.traces", NULL) == 0)
		return eustall_error_new("it holds no trace");
	return eustall_store_check(store);
}

static struct eustall_error *check_sums(const struct eustall_sums *sums)
{
	int64_t left = sums->samples;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT && left >= 0; reason++)
		left = sums->counts.of[reason] > INT64_MAX
			       ? -1
			       : left - (int64_t)sums->counts.of[reason];
	return left ? eustall_error_new("some of its counts are negative or do not add up") : NULL;
}

static struct eustall_origin origin_of(const struct merge *merge,
				       const struct eustall_input_trace_row *trace)
{
	struct eustall_recording_row recording;
	eustall_store_fetch(merge->store, eustall_recording_type(),
			    "SELECT * FROM input.recordings WHERE id = :id",
			    EUSTALL_WITH(.id = trace->recording), &recording);
	struct eustall_origin origin = { merge->name, merge->fd, recording.identity,
					 recording.former_identity, merge->version,
					 /* Another tool's file has no records, and is the fuller
					    for code that it was given. */
					 trace->has_code };
	FOR_EACH_INPUT(merge, stream, row,
		       WITH_APART(merge, "SELECT *", "streams", "WHERE trace = :id"),
		       EUSTALL_WITH(.id = trace->id)) {
		const int64_t parts[] = { row.records, row.excluded_records, row.replayed_records,
					  row.suspect_records };
		for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(parts); i++)
			if (__builtin_add_overflow(origin.fullness, eustall_or_zero(parts[i]),
						   &origin.fullness))
				origin.fullness = 0;
		origin.counts_suspect |= row.counted_suspect_records > 0;
	}
	return origin;
}

static struct eustall_error *copy_traces(struct merge *merge)
{
	FOR_EACH_INPUT(
		merge, input_trace, input,
		"SELECT *, tool <> 'eustall' AND EXISTS (SELECT 1 FROM input.kernels WHERE has_code)"
		" AS has_code FROM input.traces AS t ORDER BY id",
		NULL) {
		struct eustall_trace_row trace;
		memcpy(&trace, &input, sizeof(trace));
		if (merge->version == 2)
			trace.launches_missing =
				eustall_store_input_lacks_launches(merge->store, input.id);
		struct eustall_origin origin = origin_of(merge, &input);
		EUSTALL_TRY(eustall_store_add_trace(merge->store, &origin, &trace));
		remember(merge, RECORDINGS, input.recording, trace.recording);
		remember(merge, TRACES, input.id, trace.id);
	}
	FOR_EACH_INPUT(merge, argument, row, "SELECT * FROM input.arguments", NULL)
		if (translate(merge, TRACES, &row.trace))
			eustall_store_add_argument(merge->store, &row);
	FOR_EACH_INPUT(merge, unreadable_input, row, "SELECT * FROM input.unreadable_inputs",
		       NULL) {
		row.directory = eustall_or_empty(row.directory);
		eustall_store_add_unreadable_input(merge->store, &row);
	}
	return NULL;
}

static void copy_streams(struct merge *merge)
{
	struct eustall_store *store = merge->store;
	FOR_EACH_INPUT(merge, stream, row, WITH_APART(merge, "SELECT *", "streams", "ORDER BY id"),
		       NULL) {
		/* Version 1 had no suspect reads. */
		if (row.suspect_records == EUSTALL_NULL && row.replayed_records != EUSTALL_NULL)
			row.suspect_records = row.counted_suspect_records = 0;
		if (translate(merge, TRACES, &row.trace))
			remember(merge, STREAMS, row.id, eustall_store_add_stream(store, &row));
	}
	FOR_EACH_INPUT(merge, topology_slice, row, ALL_OF(merge, "topology_slices"), NULL)
		if (translate(merge, STREAMS, &row.stream))
			eustall_store_add_topology_slice(store, &row);
	FOR_EACH_INPUT(merge, topology_subslice, row, ALL_OF(merge, "topology_subslices"), NULL)
		if (translate(merge, STREAMS, &row.stream))
			eustall_store_add_topology_subslice(store, &row);
	FOR_EACH_INPUT(merge, xe_core, row, ALL_OF(merge, "xe_core_samples"), NULL)
		if (translate(merge, STREAMS, &row.stream))
			eustall_store_add_xe_core(store, &row);
	FOR_EACH_INPUT(merge, window, row, ALL_OF(merge, "windows"), NULL) {
		/* Whatever its cause was, the loss must still be shown. */
		if (row.cause == EUSTALL_LOSS_CAUSES)
			row.cause = EUSTALL_LOSS_DAMAGE;
		if (translate(merge, STREAMS, &row.stream))
			eustall_store_add_window(store, &row);
	}
	FOR_EACH_INPUT(merge, event, row, ALL_OF(merge, "events"), NULL) {
		translate(merge, STREAMS, &row.stream);
		if (row.kind != EUSTALL_EVENT_KIND_END && translate(merge, TRACES, &row.trace))
			eustall_store_add_event(store, &row);
	}
}

static void copy_listing(struct merge *merge, int64_t old_id, int64_t kernel)
{
	const struct eustall_parameters_row *of_kernel = EUSTALL_WITH(.kernel = old_id);
	FOR_EACH_INPUT(merge, instruction, row,
		       "SELECT * FROM input.instructions WHERE kernel = :kernel", of_kernel) {
		row.kernel = kernel;
		translate(merge, FUNCTIONS, &row.function);
		translate(merge, FILES, &row.file);
		eustall_store_merge_instruction(merge->store, &row);
	}
	FOR_EACH_INPUT(merge, inlined_call, row,
		       "SELECT * FROM input.inlined_calls WHERE kernel = :kernel", of_kernel) {
		row.kernel = kernel;
		translate(merge, FUNCTIONS, &row.function);
		translate(merge, FILES, &row.file);
		eustall_store_add_inlined_call(merge->store, &row);
	}
	remember(merge, LISTINGS, old_id, kernel);
}

/* Only another tool's waits are facts. Those of whole code are worked out anew. */
static void copy_waits(struct merge *merge, int64_t old_id, int64_t kernel)
{
	FOR_EACH_INPUT(
		merge, wait, row,
		"SELECT offset, reason, cause_offset, 1 AS weight FROM input.waits WHERE kernel = :kernel",
		EUSTALL_WITH(.kernel = old_id)) {
		row.kernel = kernel;
		eustall_store_add_wait(merge->store, &row);
	}
}

static void copy_payload(struct merge *merge, int64_t old_id, int64_t kernel)
{
	if (!merge->has_payloads || eustall_store_has_payload(merge->store, kernel))
		return;
	FOR_EACH_INPUT(merge, payload_part, row,
		       "SELECT * FROM input.payload_parts WHERE kernel = :kernel",
		       EUSTALL_WITH(.kernel = old_id)) {
		row.kernel = kernel;
		if (row.kind == EUSTALL_PARAMETER_KIND_COUNT)
			row.kind = EUSTALL_PARAMETER_OTHER;
		eustall_store_add_payload_part(merge->store, &row);
	}
}

static void offer_sources(struct merge *merge, int64_t old_id, int64_t kernel)
{
	FOR_EACH_INPUT(merge, file, file,
		       "SELECT id FROM input.files WHERE digest <> '' AND id IN"
		       " (SELECT file FROM input.instructions WHERE kernel = :kernel"
		       " UNION SELECT file FROM input.inlined_calls WHERE kernel = :kernel)",
		       EUSTALL_WITH(.kernel = old_id))
		if (translate(merge, FILES, &file.id))
			eustall_store_offer_source(merge->store, kernel, file.id);
}

static int64_t add_build(struct merge *merge, const struct eustall_kernel_row *kernel)
{
	if (eustall_store_has_build(merge->store, eustall_or_empty(kernel->symbol))) {
		FOR_EACH_INPUT(merge, instruction, row,
			       "SELECT * FROM input.instructions WHERE kernel = :kernel",
			       EUSTALL_WITH(.kernel = kernel->id)) {
			translate(merge, FILES, &row.file);
			eustall_store_offer_instruction(merge->store, &row);
		}
	}
	return eustall_store_add_build(merge->store, kernel);
}

static void copy_code(struct merge *merge)
{
	struct eustall_store *store = merge->store;
	bool has_sources = false;
	FOR_EACH_INPUT(merge, function, row, "SELECT * FROM input.functions", NULL)
		remember(merge, FUNCTIONS, row.id,
			 eustall_store_add_function(store, row.name, row.short_name));
	FOR_EACH_INPUT(merge, file, row, "SELECT * FROM input.files", NULL) {
		remember(merge, FILES, row.id, eustall_store_add_version(store, &row));
		has_sources |= row.digest && *row.digest;
	}
	FOR_EACH_INPUT(merge, input_kernel, input,
		       "SELECT *, " EUSTALL_QUALITY_OF(
			       "input", "k.id") " AS quality"
						" FROM input.kernels AS k ORDER BY id",
		       NULL) {
		struct eustall_kernel_row row;
		memcpy(&row, &input, sizeof(row));
		int64_t kernel = input.has_code ? eustall_store_add_kernel(store, &row)
						: add_build(merge, &row);
		remember(merge, KERNELS, input.id, kernel);
		copy_payload(merge, input.id, kernel);
		/* Other tools list only the instructions that they sampled, so each input may add
		 * some. */
		if (!input.has_code) {
			copy_listing(merge, input.id, kernel);
			copy_waits(merge, input.id, kernel);
		} else if (eustall_store_begin_listing(store, kernel, (unsigned)input.quality)) {
			copy_listing(merge, input.id, kernel);
			eustall_store_end_listing(store, kernel);
		} else if (has_sources) {
			offer_sources(merge, input.id, kernel);
		}
	}
}

/* Version 1 kept only sentences. These two are true only of a report without kernels. */
static const char *kind_of_sentence(const char *text)
{
	static const char *const starts[] = { "No sampled kernel matches ",
					      "No sample falls in the code given" };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(starts); i++)
		if (strncmp(text, starts[i], strlen(starts[i])) == 0)
			return "no_kernels";
	return "other";
}

static void copy_notices(struct merge *merge)
{
	FOR_EACH_INPUT(
		merge, notice, row,
		merge->version == 1
			? "SELECT * FROM input.notices"
			/* These were true only of the command that saved it, or are found anew. */
			: WITH_APART(
				  merge, "SELECT *", "owned_notices",
				  "WHERE ifnull(kind, '') NOT GLOB 'unused_*' AND ifnull(kind, '')"
				  " NOT IN ('lines_distrusted', 'wrapped_functor')"),
		NULL) {
		if (!row.detail) {
			row.detail = eustall_or_empty(row.text);
			row.kind = kind_of_sentence(row.detail);
		}
		if ((row.trace == EUSTALL_NULL || translate(merge, TRACES, &row.trace)) &&
		    (row.kernel == EUSTALL_NULL || translate(merge, LISTINGS, &row.kernel)))
			eustall_store_add_notice(merge->store, &row);
	}
}

static void copy_locations(struct merge *merge)
{
	FOR_EACH_INPUT(
		merge, input_location, input,
		WITH_APART(
			merge,
			"SELECT *, (SELECT has_code FROM input.kernels WHERE id = l.kernel) AND NOT EXISTS"
			" (SELECT 1 FROM input.instructions WHERE kernel = l.kernel AND offset = l.offset)"
			" AS misaligned",
			"locations", "AS l ORDER BY id"),
		NULL) {
		struct eustall_location_row row = { input.id,	  input.kind,	   input.kernel,
						    input.offset, input.recording, input.address };
		translate(merge, KERNELS, &row.kernel);
		translate(merge, RECORDINGS, &row.recording);
		remember(merge, LOCATIONS, input.id,
			 eustall_store_add_location(merge->store, &row, input.misaligned));
	}
}

static void copy_candidates(struct merge *merge)
{
	FOR_EACH_INPUT(merge, candidate, row, "SELECT * FROM input.candidates", NULL)
		if (translate(merge, TRACES, &row.trace))
			eustall_store_add_candidate(merge->store, &row);
}

/* The picks are read in step with their launches. */
struct input_picks {
	const struct eustall_pick_row *row;
	bool has_row;
};

static void input_picks_deinit(struct input_picks *picks)
{
	eustall_rows_end(picks->row);
}

static void copy_picks(struct eustall_store *store, struct input_picks *picks, int64_t launch)
{
	const struct eustall_pick_row *pick = picks->row;
	for (; picks->has_row && pick->launch <= launch; picks->has_row = eustall_rows_next(pick)) {
		if (pick->launches < 0 ||
		    eustall_arguments_from_text(eustall_or_empty(pick->arguments), NULL, NULL) < 0)
			eustall_store_fail(store,
					   eustall_error_new("some of its picks are malformed"));
		if (pick->launch == launch)
			eustall_store_add_pick(store,
					       eustall_store_add_arguments(store, pick->arguments),
					       pick->launches, EUSTALL_MAX(pick->picks, 1));
	}
}

static void copy_launches(struct merge *merge)
{
	struct eustall_store *store = merge->store;
	FOR_EACH_INPUT(merge, launched_kernel, row, "SELECT * FROM input.launched_kernels", NULL) {
		int64_t build = eustall_store_run(
			store,
			"SELECT id FROM input.kernels WHERE identity = :text AND NOT has_code",
			EUSTALL_WITH(.text = row.identity));
		if (translate(merge, KERNELS, &build))
			row.identity = eustall_store_kernel(store, build).identity;
		remember(merge, LAUNCHED_KERNELS, row.id,
			 eustall_store_add_launched_kernel(store, &row));
	}
	FOR_EACH_INPUT(merge, call_stack, row, "SELECT * FROM input.call_stacks", NULL)
		remember(merge, CALL_STACKS, row.id, eustall_store_add_call_stack(store, &row));
	struct input_picks picks EUSTALL_CLEANUP(input_picks_deinit) = {
		merge->has_payloads
			? eustall_store_select(store, eustall_pick_type(),
					       "SELECT * FROM input.picks ORDER BY launch", NULL)
			: NULL
	};
	picks.has_row = eustall_rows_next(picks.row);
	FOR_EACH_INPUT(merge, launch, row, "SELECT * FROM input.launches ORDER BY id", NULL) {
		if (eustall_or_zero(row.launches) < 0 || eustall_or_zero(row.given_samples) < 0 ||
		    eustall_or_zero(row.draws) < 0)
			eustall_store_fail(store,
					   eustall_error_new("some of its counts are negative"));
		translate(merge, CALL_STACKS, &row.stack);
		if (translate(merge, TRACES, &row.trace) &&
		    translate(merge, LAUNCHED_KERNELS, &row.kernel)) {
			remember(merge, LAUNCHES, row.id, eustall_store_add_launch(store, &row));
			copy_picks(store, &picks, row.id);
		}
	}
	FOR_EACH_INPUT(merge, launch_time, row, "SELECT * FROM input.launch_times", NULL) {
		translate(merge, LAUNCHES, &row.launch);
		if (translate(merge, TRACES, &row.trace))
			eustall_store_add_launch_time(store, &row);
	}
	FOR_EACH_INPUT(merge, range, row, "SELECT * FROM input.ranges", NULL)
		if (translate(merge, TRACES, &row.trace))
			eustall_store_add_range(store, &row);
	FOR_EACH_INPUT(merge, unlaunched, row, "SELECT * FROM input.unlaunched_samples", NULL)
		if (translate(merge, TRACES, &row.trace))
			eustall_store_add_unlaunched(store, &row);
}

static struct eustall_error *check_location(const struct merge *merge, int64_t *id)
{
	return translate(merge, LOCATIONS, id)
		       ? NULL
		       : eustall_error_new(
				 "it has samples at a location that it does not describe");
}

static struct eustall_error *copy_samples(struct merge *merge)
{
	FOR_EACH_INPUT(merge, sample, row,
		       WITH_APART(merge, "SELECT location, stream, $counts", "samples", ""), NULL) {
		EUSTALL_TRY(check_sums(&row.sums));
		EUSTALL_TRY(check_location(merge, &row.location));
		if (translate(merge, STREAMS, &row.stream))
			eustall_store_add_samples(merge->store, &row);
	}
	FOR_EACH_INPUT(merge, timeline, row, ALL_OF(merge, "timeline"), NULL) {
		EUSTALL_TRY(check_sums(&row.sums));
		translate(merge, KERNELS, &row.kernel);
		if (translate(merge, STREAMS, &row.stream))
			eustall_store_add_timeline(merge->store, &row);
	}
	FOR_EACH_INPUT(merge, slice_sample, row, ALL_OF(merge, "slice_samples"), NULL) {
		EUSTALL_TRY(check_sums(&row.sums));
		EUSTALL_TRY(check_location(merge, &row.location));
		if (translate(merge, STREAMS, &row.stream))
			eustall_store_add_slice_sample(merge->store, &row);
	}
	return NULL;
}

static bool has_table(struct eustall_store *store, const char *name)
{
	return eustall_store_run(store,
				 "SELECT count(*) FROM input.sqlite_schema WHERE name = :text",
				 EUSTALL_WITH(.text = name)) > 0;
}

static struct eustall_error *copy_rows(struct eustall_store *store, int fd, const char *name)
{
	struct merge merge EUSTALL_CLEANUP(merge_deinit) = { store, .name = name, .fd = fd };
	EUSTALL_TRY(check_identity(store));
	EUSTALL_TRY(check_contents(store));
	merge.version = eustall_store_run(store, "PRAGMA input.user_version", NULL);
	merge.has_apart = has_table(store, "apart_streams");
	merge.has_payloads = has_table(store, "payload_parts");
	EUSTALL_TRY(copy_traces(&merge));
	copy_streams(&merge);
	copy_code(&merge);
	copy_notices(&merge);
	copy_locations(&merge);
	if (merge.version > 1) {
		copy_candidates(&merge);
		copy_launches(&merge);
	}
	EUSTALL_TRY(copy_samples(&merge));
	return eustall_store_check(store);
}

/* Newer SQLites cannot detach a database whose schema they cannot read, so it is tried alone first.
 */
static struct eustall_error *check_schema(void *image, off_t size)
{
	sqlite3 *db;
	int result = sqlite3_open(":memory:", &db);
	result = result
			 ?: sqlite3_deserialize(db, "main", image, size, size,
						SQLITE_DESERIALIZE_READONLY);
	result = result ?: sqlite3_exec(db, "SELECT count(*) FROM sqlite_schema", NULL, NULL, NULL);
	struct eustall_error *error = result ? eustall_store_describe_failure(db, result) : NULL;
	sqlite3_close(db);
	return error;
}

/* From memory, so that SQLite can neither write to the file nor look for others beside it. */
static struct eustall_error *merge_image(struct eustall_store *store, int fd, const char *name,
					 void *image, off_t size)
{
	EUSTALL_TRY(check_schema(image, size));
	eustall_store_script(store, "ATTACH ':memory:' AS input");
	EUSTALL_TRY(eustall_store_check(store));
	/* A view in place of a table would run the other database's SQL. */
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	eustall_store_note(store, sqlite3_deserialize(store->db, "input", image, size, size,
						      SQLITE_DESERIALIZE_READONLY));
	eustall_store_begin_input(store);
	struct eustall_error *error = copy_rows(store, fd, name);

	/* A failure of this machine stays with the store; one of the input must not. */
	if (store->error && !store->error->os_code)
		eustall_error_destroy(EUSTALL_TAKE(store->error));
	eustall_store_end_input(store, !error);
	eustall_store_script(store, "DETACH input");
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
	return error;
}

struct eustall_error *eustall_store_merge(struct eustall_store *store, int fd, const char *name)
{
	struct stat status;
	void *image = fstat(fd, &status) < 0
			      ? MAP_FAILED
			      : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (image == MAP_FAILED)
		return eustall_error_os(errno, "cannot read %s", name);
	struct eustall_error *error = merge_image(store, fd, name, image, status.st_size);
	munmap(image, (size_t)status.st_size);
	return error ? eustall_error_wrap(error, "cannot read %s", name) : NULL;
}
