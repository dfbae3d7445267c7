#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/limits.h"
#include "store/connection.h"

extern const char eustall_merge_sql[];
extern const char eustall_upgrade_1_sql[];

// clang-format off
#define EACH_REASON(between) \
	"ifnull(active, 0)" between "ifnull(sbid, 0)" between "ifnull(send, 0)" between \
	"ifnull(dist_acc, 0)" between "ifnull(pipestall, 0)" between "ifnull(sync, 0)" between \
	"ifnull(control, 0)" between "ifnull(inst_fetch, 0)" between "ifnull(ps_dep, 0)" between \
	"ifnull(other, 0)"
#define COUNT_BAD_ROWS(table) \
	"SELECT count(*) FROM input." table \
	" WHERE min(" EACH_REASON(",") ") < 0 OR samples <> " EACH_REASON("+")
// clang-format on

static struct eustall_error *check_identity(struct eustall_store *store)
{
	int64_t application = eustall_store_run(store, "PRAGMA input.application_id", "");
	int64_t version = eustall_store_run(store, "PRAGMA input.user_version", "");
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
	if (eustall_store_run(store, "SELECT max(length(name)) FROM input.kernels", "") >
	    EUSTALL_MAX_NAME_BYTES)
		return eustall_error_new("a kernel's name is longer than the limit of %d bytes",
					 EUSTALL_MAX_NAME_BYTES);
	if (eustall_store_run(store,
			      "SELECT count(*) FROM input.samples WHERE stream NOT IN "
			      "(SELECT s.id FROM input.streams AS s "
			      "JOIN input.traces AS t ON t.id = s.trace)",
			      ""))
		return eustall_error_new("it has samples of a stream that it does not describe");
	if (eustall_store_run(store, COUNT_BAD_ROWS("samples"), "") ||
	    eustall_store_run(store, COUNT_BAD_ROWS("timeline"), "") ||
	    eustall_store_run(store, COUNT_BAD_ROWS("slice_samples"), ""))
		return eustall_error_new("some of its counts are negative or do not add up");
	if (!eustall_store_run(store, "SELECT count(*) FROM input.traces", "") && !store->error)
		return eustall_error_new("it holds no trace");
	return eustall_store_check(store);
}

static void choose_traces(struct eustall_store *store)
{
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT t.id, r.identity, t.piece, t.path, "
			     "(SELECT sum(records) FROM input.streams WHERE trace = t.id), "
			     "t.complete IS NOT 0 "
			     "FROM input.traces AS t "
			     "LEFT JOIN input.recordings AS r ON r.id = t.recording ORDER BY t.id",
			     "") {
		if (eustall_store_admit(store, eustall_query_text(row, 1),
					eustall_query_int(row, 2), eustall_query_text(row, 3),
					eustall_query_int(row, 4), eustall_query_int(row, 5)))
			eustall_store_repeat(store, "INSERT INTO temp.trace_ids (old) VALUES (?)",
					     "i", eustall_query_int(row, 0));
	}
}

/* The file stays as it is: a copy in memory takes its place as `input`. */
static struct eustall_error *upgrade(struct eustall_store *store, const void *image, off_t size)
{
	if (eustall_store_run(store, "PRAGMA input.user_version", "") == EUSTALL_DATABASE_VERSION)
		return NULL;
	void *copy = sqlite3_malloc64((sqlite3_uint64)size);
	if (!copy)
		return eustall_error_nomem();
	memcpy(copy, image, (size_t)size);
	eustall_store_note(store, sqlite3_deserialize(store->db, "input", copy, size, size,
						      SQLITE_DESERIALIZE_FREEONCLOSE |
							      SQLITE_DESERIALIZE_RESIZEABLE));
	sqlite3_int64 limit_bytes = INT64_MAX;
	sqlite3_file_control(store->db, "input", SQLITE_FCNTL_SIZE_LIMIT, &limit_bytes);
	eustall_store_script(store, eustall_upgrade_1_sql);
	return eustall_store_check(store);
}

static struct eustall_error *copy_rows(struct eustall_store *store, const void *image, off_t size)
{
	EUSTALL_TRY(check_identity(store));
	EUSTALL_TRY(upgrade(store, image, size));
	EUSTALL_TRY(check_contents(store));
	eustall_store_script(store,
			     "BEGIN; CREATE TEMP TABLE trace_ids (old INTEGER PRIMARY KEY, new)");
	choose_traces(store);
	eustall_store_script(store, eustall_merge_sql);
	eustall_store_script(store, "COMMIT");
	return eustall_store_check(store);
}

/* From memory, so that SQLite can neither write to the file nor look for others beside it. */
static struct eustall_error *merge_image(struct eustall_store *store, void *image, off_t size)
{
	eustall_store_script(store, "ATTACH ':memory:' AS input");
	EUSTALL_TRY(eustall_store_check(store));
	/* A view in place of a table would run the other database's SQL. */
	sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	eustall_store_note(store, sqlite3_deserialize(store->db, "input", image, size, size,
						      SQLITE_DESERIALIZE_READONLY));
	struct eustall_error *error = copy_rows(store, image, size);

	/* A failure of this machine stays with the store; one of the input must not. */
	if (store->error && !store->error->os_code)
		eustall_error_destroy(EUSTALL_TAKE(store->error));
	if (!sqlite3_get_autocommit(store->db))
		eustall_store_script(store, "ROLLBACK");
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
	struct eustall_error *error = merge_image(store, image, status.st_size);
	munmap(image, (size_t)status.st_size);
	return error ? eustall_error_wrap(error, "cannot read %s", name) : NULL;
}
