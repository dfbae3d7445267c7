#include <stdarg.h>

#include "store/connection.h"

struct eustall_query {
	struct eustall_store *store;
	sqlite3_stmt *statement;
};

static int bind_counts(sqlite3_stmt *statement, int *index, va_list *arguments)
{
	const struct eustall_counts *counts = va_arg(*arguments, const struct eustall_counts *);
	unsigned known = va_arg(*arguments, unsigned);
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++, ++*index) {
		int code = known >> reason & 1 ? sqlite3_bind_int64(statement, *index,
								    (int64_t)counts->of[reason])
					       : sqlite3_bind_null(statement, *index);
		if (code != SQLITE_OK)
			return code;
	}
	return sqlite3_bind_int64(statement, *index, (int64_t)eustall_counts_sum(counts));
}

static int bind_one(sqlite3_stmt *statement, int *index, char type, va_list *arguments)
{
	if (type == 'c')
		return bind_counts(statement, index, arguments);
	if (type == 'd')
		return sqlite3_bind_double(statement, *index, va_arg(*arguments, double));
	if (type == 's')
		return sqlite3_bind_text(statement, *index, va_arg(*arguments, const char *), -1,
					 SQLITE_TRANSIENT); // NOLINT(performance-no-int-to-ptr)
	int64_t value = va_arg(*arguments, int64_t);
	if (type == 'n' && value == EUSTALL_SQL_NULL)
		return sqlite3_bind_null(statement, *index);
	return sqlite3_bind_int64(statement, *index, value);
}

static bool bind_all(struct eustall_store *store, sqlite3_stmt *statement, const char *types,
		     va_list *arguments)
{
	for (int index = 1; types && *types; types++, index++)
		if (!eustall_store_note(store, bind_one(statement, &index, *types, arguments)))
			return false;
	return true;
}

static sqlite3_stmt *prepare(struct eustall_store *store, const char *sql)
{
	sqlite3_stmt *statement = NULL;
	if (!store->error)
		eustall_store_note(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL));
	return statement;
}

struct eustall_query *eustall_query_start(struct eustall_store *store, const char *sql,
					  const char *types, ...)
{
	struct eustall_query *query EUSTALL_AUTO(eustall_query_end) = malloc(sizeof(*query));
	if (!query) {
		eustall_store_note(store, SQLITE_NOMEM);
		return NULL;
	}
	*query = (struct eustall_query){ store, prepare(store, sql) };

	va_list arguments;
	va_start(arguments, types);
	bool ready = query->statement && bind_all(store, query->statement, types, &arguments);
	va_end(arguments);
	return ready ? EUSTALL_TAKE(query) : NULL;
}

bool eustall_query_next(struct eustall_query *query)
{
	if (!query || query->store->error)
		return false;
	int code = sqlite3_step(query->statement);
	return eustall_store_note(query->store, code) && code == SQLITE_ROW;
}

void eustall_query_end(struct eustall_query *query)
{
	if (query)
		sqlite3_finalize(query->statement);
	free(query);
}

int eustall_query_column_count(struct eustall_query *query)
{
	return query ? sqlite3_column_count(query->statement) : 0;
}

const char *eustall_query_column_name(struct eustall_query *query, int column)
{
	const char *name = query ? sqlite3_column_name(query->statement, column) : "";
	if (!name)
		eustall_store_note(query->store, SQLITE_NOMEM);
	return name ? name : "";
}

enum eustall_value_type eustall_query_type(struct eustall_query *query, int column)
{
	switch (query ? sqlite3_column_type(query->statement, column) : SQLITE_NULL) {
	case SQLITE_NULL:
		return EUSTALL_VALUE_NULL;
	case SQLITE_INTEGER:
		return EUSTALL_VALUE_INTEGER;
	case SQLITE_FLOAT:
		return EUSTALL_VALUE_REAL;
	default:
		return EUSTALL_VALUE_TEXT;
	}
}

bool eustall_query_is_null(struct eustall_query *query, int column)
{
	return eustall_query_type(query, column) == EUSTALL_VALUE_NULL;
}

int64_t eustall_query_int(struct eustall_query *query, int column)
{
	return query ? sqlite3_column_int64(query->statement, column) : 0;
}

double eustall_query_real(struct eustall_query *query, int column)
{
	return query ? sqlite3_column_double(query->statement, column) : 0;
}

const char *eustall_query_text(struct eustall_query *query, int column)
{
	if (eustall_query_is_null(query, column))
		return "";
	const char *text = (const char *)sqlite3_column_text(query->statement, column);
	if (!text)
		eustall_store_note(query->store, SQLITE_NOMEM);
	return text ? text : "";
}

unsigned eustall_query_counts(struct eustall_query *query, int first_column,
			      struct eustall_counts *ret)
{
	unsigned known = 0;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		known |= (unsigned)!eustall_query_is_null(query, first_column + reason) << reason;
		ret->of[reason] = (uint64_t)eustall_query_int(query, first_column + reason);
	}
	return known;
}

static int64_t run_to_end(struct eustall_store *store, sqlite3_stmt *statement, const char *types,
			  va_list *arguments)
{
	struct eustall_query query = { store, statement };
	int64_t first = 0;
	if (statement && bind_all(store, statement, types, arguments) &&
	    eustall_query_next(&query)) {
		first = eustall_query_int(&query, 0);
		while (eustall_query_next(&query))
			continue;
	}
	sqlite3_reset(statement);
	return first;
}

int64_t eustall_store_run(struct eustall_store *store, const char *sql, const char *types, ...)
{
	sqlite3_stmt *statement = prepare(store, sql);
	va_list arguments;
	va_start(arguments, types);
	int64_t first = run_to_end(store, statement, types, &arguments);
	va_end(arguments);
	sqlite3_finalize(statement);
	return first;
}

static sqlite3_stmt *prepare_once(struct eustall_store *store, const char *sql)
{
	for (size_t i = store->prepared.count; i-- > 0;)
		if (store->prepared.items[i].sql == sql)
			return store->prepared.items[i].statement;

	sqlite3_stmt *statement = prepare(store, sql);
	if (statement &&
	    EUSTALL_APPEND(&store->prepared, (struct eustall_prepared){ sql, statement })) {
		sqlite3_finalize(statement);
		eustall_store_note(store, SQLITE_NOMEM);
		return NULL;
	}
	return statement;
}

int64_t eustall_store_repeat(struct eustall_store *store, const char *sql, const char *types, ...)
{
	va_list arguments;
	va_start(arguments, types);
	int64_t first = run_to_end(store, prepare_once(store, sql), types, &arguments);
	va_end(arguments);
	return first;
}

int64_t eustall_store_changes(struct eustall_store *store)
{
	return sqlite3_changes(store->db);
}

int64_t eustall_store_last_id(struct eustall_store *store)
{
	return sqlite3_last_insert_rowid(store->db);
}
