/* The inside of a store, for the files of this folder. */
#pragma once

#include <sqlite3.h>

#include "base/array.h"
#include "store/store.h"

#define EUSTALL_APPLICATION_ID 0x45555354
#define EUSTALL_DATABASE_VERSION 2

struct eustall_prepared {
	const char *sql;
	sqlite3_stmt *statement;
};

struct eustall_store {
	sqlite3 *db;
	/** The first failure. Later statements do nothing. */
	struct eustall_error *error;
	EUSTALL_ARRAY(struct eustall_prepared) prepared;
};

/** Remember a result code that is a failure. Returns whether all is well so far. */
bool eustall_store_note(struct eustall_store *store, int code);

/** Run any number of statements. */
bool eustall_store_script(struct eustall_store *store, const char *sql);
