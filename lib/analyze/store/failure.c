#include <errno.h>

#include "store/connection.h"

struct eustall_error *eustall_store_describe_failure(sqlite3 *db, int code)
{
	switch (code & 0xff) {
	case SQLITE_NOMEM:
		return eustall_error_nomem();
	case SQLITE_FULL:
		return eustall_error_os(ENOSPC, "database");
	case SQLITE_IOERR:
		if (code == SQLITE_IOERR_NOMEM)
			return eustall_error_nomem();
		return eustall_error_os(sqlite3_system_errno(db) ? sqlite3_system_errno(db) : EIO,
					"database");
	default:
		/* In SQLite 3.40, sqlite3_deserialize() returns SQLITE_ERROR whatever the cause. */
		if (sqlite3_errcode(db) == SQLITE_NOMEM)
			return eustall_error_nomem();
		return eustall_error_new("database: %s", sqlite3_errmsg(db));
	}
}

bool eustall_store_note(struct eustall_store *store, int code)
{
	if (!store->error && code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE)
		store->error = eustall_store_describe_failure(store->db, code);
	return !store->error;
}

bool eustall_store_fail(struct eustall_store *store, struct eustall_error *error)
{
	if (store->error)
		eustall_error_destroy(error);
	else
		store->error = error;
	return !store->error;
}

bool eustall_store_script(struct eustall_store *store, const char *sql)
{
	return !store->error &&
	       eustall_store_note(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL));
}

struct eustall_error *eustall_store_check(struct eustall_store *store)
{
	if (!store->error)
		return NULL;
	/* A copy, because the failure must outlast whoever asks first. */
	struct eustall_error *copy = eustall_error_new("%s", store->error->message);
	if (!eustall_error_is_nomem(copy))
		copy->os_code = store->error->os_code;
	return copy;
}
