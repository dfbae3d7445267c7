/* The SQLite database behind every report. schema/ defines its tables and views. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "gpu/reason.h"

struct eustall_store;

/** An empty database in a nameless temporary file. Use it from one thread. */
struct eustall_error *eustall_store_create(struct eustall_store **ret);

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

/**
 * @param types One letter for each parameter that follows: i for int64_t (cast narrower values),
 * d for double, s for a string or NULL.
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

/** The first failure of any statement so far, or NULL. */
struct eustall_error *eustall_store_check(struct eustall_store *store);
