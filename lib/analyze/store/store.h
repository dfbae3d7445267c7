/* The SQLite database behind every report. schema/ defines its tables and views. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "gpu/reason.h"

struct eustall_store;

/** An empty database in a nameless temporary file. Use it from one thread. */
struct eustall_error *eustall_store_create(struct eustall_store **ret);

/** Copy the database to an empty file, which the caller syncs and puts in place. */
struct eustall_error *eustall_store_save(struct eustall_store *store, const char *path);

#define EUSTALL_STORE_MAGIC_BYTES 16

/** Whether a file starts like an SQLite database, eustall's or not. */
bool eustall_store_has_magic(const uint8_t *start, size_t size);

/**
 * Add the contents of another eustall database, which is neither changed nor trusted.
 *
 * If that database is at fault, the store is left as it was and can go on being used.
 */
struct eustall_error *eustall_store_merge(struct eustall_store *store, int fd, const char *name);

/**
 * Whether a trace may be added. Of two copies of one trace, the one with more records stays, or
 * else the complete one, so a stored one may be removed; a notice says which was counted.
 */
bool eustall_store_admit(struct eustall_store *store, const char *identity, int64_t piece,
			 const char *path, int64_t records, bool complete);

/** Remove all samples but those of kernels whose symbol, name or short name matches. */
void eustall_store_keep_kernels(struct eustall_store *store, const char *glob);

void eustall_store_destroy(struct eustall_store *store);
EUSTALL_DEFINE_AUTO(struct eustall_store, eustall_store_destroy)

/** The ten reason columns in the order of enum eustall_reason, for eustall_query_counts(). */
#define EUSTALL_REASON_COLUMNS \
	"active, sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep, other"

/**
 * A statement being run. A failure ends its rows and is remembered by the store, so that a report
 * can run many queries and check once, with eustall_store_check():
 *
 *	EUSTALL_FOR_EACH_ROW(row, store, "SELECT name FROM kernels WHERE id = ?", "i", id)
 *		puts(eustall_query_text(row, 0));
 *	return eustall_store_check(store);
 */
struct eustall_query;

#define EUSTALL_SQL_NULL INT64_MIN

/**
 * @param types One letter for each parameter that follows: i for int64_t (cast narrower values),
 * d for double, s for a string or NULL, n for an int64_t that may be EUSTALL_SQL_NULL.
 * @return NULL on failure, which every other query function accepts.
 */
struct eustall_query *eustall_query_start(struct eustall_store *store, const char *sql,
					  const char *types, ...);
/** Move to the next row; false at the end or on failure. */
bool eustall_query_next(struct eustall_query *query);
void eustall_query_end(struct eustall_query *query);
EUSTALL_DEFINE_AUTO(struct eustall_query, eustall_query_end)

#define EUSTALL_FOR_EACH_ROW(row, ...)                                     \
	for (struct eustall_query * (row)EUSTALL_AUTO(eustall_query_end) = \
		     eustall_query_start(__VA_ARGS__);                     \
	     eustall_query_next(row);)

enum eustall_value_type {
	EUSTALL_VALUE_NULL,
	EUSTALL_VALUE_INTEGER,
	EUSTALL_VALUE_REAL,
	EUSTALL_VALUE_TEXT,
};

int eustall_query_column_count(struct eustall_query *query);
const char *eustall_query_column_name(struct eustall_query *query, int column);
enum eustall_value_type eustall_query_type(struct eustall_query *query, int column);
bool eustall_query_is_null(struct eustall_query *query, int column);
/** 0 for NULL. */
int64_t eustall_query_int(struct eustall_query *query, int column);
double eustall_query_real(struct eustall_query *query, int column);
/** "" for NULL. Valid until the next row. It may hold any bytes: see base/text.h. */
const char *eustall_query_text(struct eustall_query *query, int column);
/** Ten columns from `first_column` on. Returns a mask of the reasons that are not NULL. */
unsigned eustall_query_counts(struct eustall_query *query, int first_column,
			      struct eustall_counts *ret);

/** Run a statement to its end. Returns the first column of its first row, or 0. */
int64_t eustall_store_run(struct eustall_store *store, const char *sql, const char *types, ...);

/**
 * As eustall_store_run(), for a statement that runs often: it is prepared only once, and known
 * again by the address of `sql`. One more type is allowed: c takes a const struct eustall_counts *
 * and an unsigned mask of the known reasons, and fills eleven parameters, the last with the sum.
 */
int64_t eustall_store_repeat(struct eustall_store *store, const char *sql, const char *types, ...);

/** How many rows the last INSERT, UPDATE or DELETE changed. */
int64_t eustall_store_changes(struct eustall_store *store);

/** The id of the row that was inserted last. */
int64_t eustall_store_last_id(struct eustall_store *store);

/** The first failure of any statement so far, or NULL. */
struct eustall_error *eustall_store_check(struct eustall_store *store);
