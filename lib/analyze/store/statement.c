/* Statements, and the binding of typed rows to them. */
#include <stdio.h>
#include <string.h>

#include "store/connection.h"

#define MAX_COLUMNS 64
/* In the place of a reason. */
#define ALL_REASONS (-1)

/* Where a column or a parameter is in a row. */
struct binding {
	const struct eustall_field *field;
	int reason;
};

struct cursor {
	struct eustall_store *store;
	const struct eustall_row_type *type;
	sqlite3_stmt *statement;
	/** If the statement is to be used again, its text. */
	const char *key;
	int column_count;
	struct binding columns[MAX_COLUMNS];
	_Alignas(max_align_t) char row[];
};

static const char *column_of(int reason)
{
	return reason == ALL_REASONS ? "samples" : eustall_reasons[reason].name;
}

/* `format` has a column's name twice at most. */
static void append_counts(sqlite3_str *text, const char *format)
{
	for (int reason = ALL_REASONS; reason < EUSTALL_REASON_COUNT; reason++) {
		sqlite3_str_appendall(text, reason > ALL_REASONS ? ", " : "");
		sqlite3_str_appendf(text, format, column_of(reason), column_of(reason));
	}
}

static void append_expanded(sqlite3_str *text, const char *sql)
{
	for (const char *mark; (mark = strchr(sql, '$'));) {
		sqlite3_str_append(text, sql, (int)(mark - sql));
		if (strncmp(mark, "$counts", strlen("$counts")) == 0)
			append_counts(text, "%s");
		else
			append_counts(text, "sum(%s) AS %s");
		sql = mark + 1 + strspn(mark + 1, "abcdefghijklmnopqrstuvwxyz");
	}
	sqlite3_str_appendall(text, sql);
}

/* Takes the text. */
static sqlite3_stmt *prepare_text(struct eustall_store *store, sqlite3_str *text)
{
	sqlite3_stmt *statement = NULL;
	if (eustall_store_note(store, sqlite3_str_errcode(text)))
		eustall_store_note(store, sqlite3_prepare_v2(store->db, sqlite3_str_value(text), -1,
							     &statement, NULL));
	sqlite3_free(sqlite3_str_finish(text));
	return statement;
}

static sqlite3_stmt *prepare(struct eustall_store *store, const char *sql)
{
	sqlite3_str *text = sqlite3_str_new(store->db);
	append_expanded(text, sql);
	return prepare_text(store, text);
}

/* The place of the statement for `key`, which is NULL the first time. NULL after a failure. */
static sqlite3_stmt **find_prepared(struct eustall_store *store, const char *key)
{
	uint32_t number;
	if (store->error || !eustall_store_fail(store, EUSTALL_RESERVE(&store->prepared, 1)) ||
	    !eustall_store_fail(
		    store, eustall_intern_add(&store->prepared_keys, &key, sizeof(key), &number)))
		return NULL;
	if (number == store->prepared.count)
		store->prepared.items[store->prepared.count++] = NULL;
	return &store->prepared.items[number];
}

static bool find_binding(struct eustall_store *store, const struct eustall_row_type *type,
			 const char *name, struct binding *ret)
{
	if (!name)
		return eustall_store_note(store, SQLITE_NOMEM);
	const struct eustall_field *sums = NULL;
	for (ret->field = type->fields; ret->field->name; ret->field++) {
		if (ret->field->type == EUSTALL_FIELD_SUMS)
			sums = ret->field;
		else if (strcasecmp(name, ret->field->name) == 0)
			return true;
	}
	ret->field = sums;
	for (ret->reason = ALL_REASONS; sums && ret->reason < EUSTALL_REASON_COUNT; ret->reason++)
		if (strcasecmp(name, column_of(ret->reason)) == 0)
			return true;
	return eustall_store_fail(store, eustall_error_new("database: unknown column %s", name));
}

static int bind(sqlite3_stmt *statement, int index, struct binding binding, const void *row)
{
	const void *value = (const char *)row + binding.field->offset;
	const struct eustall_sums *sums = value;
	int64_t integer = EUSTALL_NULL;
	switch (binding.field->type) {
	case EUSTALL_FIELD_INTEGER:
		integer = *(const int64_t *)value;
		break;
	case EUSTALL_FIELD_FLAG:
		integer = *(const bool *)value;
		break;
	case EUSTALL_FIELD_REAL:
		return sqlite3_bind_double(statement, index, *(const double *)value);
	case EUSTALL_FIELD_TEXT:
		return sqlite3_bind_text(statement, index, *(const char *const *)value, -1,
					 SQLITE_TRANSIENT); // NOLINT(performance-no-int-to-ptr)
	case EUSTALL_FIELD_ENUM:
		return sqlite3_bind_text(statement, index, eustall_enum_name(binding.field, value),
					 -1, SQLITE_STATIC);
	case EUSTALL_FIELD_SUMS:
		if (binding.reason == ALL_REASONS)
			integer = sums->samples;
		else if (sums->known >> binding.reason & 1)
			integer = (int64_t)sums->counts.of[binding.reason];
	}
	return integer == EUSTALL_NULL ? sqlite3_bind_null(statement, index)
				       : sqlite3_bind_int64(statement, index, integer);
}

static bool bind_parameters(struct eustall_store *store, sqlite3_stmt *statement,
			    const struct eustall_row_type *type, const void *parameters)
{
	struct binding binding = { 0 };
	for (int i = 1; parameters && i <= sqlite3_bind_parameter_count(statement); i++)
		if (find_binding(store, type, sqlite3_bind_parameter_name(statement, i) + 1,
				 &binding) &&
		    binding.field)
			eustall_store_note(store, bind(statement, i, binding, parameters));
	return !store->error;
}

static bool step(struct eustall_store *store, sqlite3_stmt *statement)
{
	int code = store->error ? SQLITE_DONE : sqlite3_step(statement);
	return eustall_store_note(store, code) && code == SQLITE_ROW;
}

int64_t eustall_store_run_on(struct eustall_store *store, const char *sql,
			     const struct eustall_row_type *type, const void *row)
{
	sqlite3_stmt **statement = find_prepared(store, sql);
	if (!statement)
		return EUSTALL_NULL;
	if (!*statement)
		*statement = prepare(store, sql);
	int64_t first = EUSTALL_NULL;
	if (bind_parameters(store, *statement, type, row) && step(store, *statement) &&
	    sqlite3_column_type(*statement, 0) != SQLITE_NULL)
		first = sqlite3_column_int64(*statement, 0);
	sqlite3_reset(*statement);
	return first;
}

int64_t eustall_store_run(struct eustall_store *store, const char *sql,
			  const struct eustall_parameters_row *parameters)
{
	return eustall_store_run_on(store, sql, eustall_parameters_type(), parameters);
}

static sqlite3_stmt *prepare_insert(struct eustall_store *store, const char *table,
				    const struct eustall_row_type *type, bool may_repeat)
{
	sqlite3_str *text = sqlite3_str_new(store->db);
	int count = 0;
	sqlite3_str_appendf(text, "INSERT INTO %s (", table);
	for (const struct eustall_field *field = type->fields; field->name; field++) {
		bool is_sums = field->type == EUSTALL_FIELD_SUMS;
		sqlite3_str_appendall(text, count ? ", " : "");
		append_expanded(text, is_sums ? "$counts" : field->name);
		count += is_sums ? 1 + EUSTALL_REASON_COUNT : 1;
	}
	for (int i = 0; i < count; i++)
		sqlite3_str_appendall(text, i ? ", ?" : ") VALUES (?");
	sqlite3_str_appendall(text, may_repeat ? ") ON CONFLICT DO NOTHING" : ")");
	return prepare_text(store, text);
}

void eustall_store_insert(struct eustall_store *store, const char *table,
			  const struct eustall_row_type *type, const void *row, bool may_repeat)
{
	sqlite3_stmt **statement = find_prepared(store, table);
	if (statement && !*statement)
		*statement = prepare_insert(store, table, type, may_repeat);
	if (!statement || !*statement)
		return;
	int index = 1;
	for (const struct eustall_field *field = type->fields; field->name; field++) {
		int end =
			field->type == EUSTALL_FIELD_SUMS ? EUSTALL_REASON_COUNT : ALL_REASONS + 1;
		for (int reason = ALL_REASONS; reason < end; reason++)
			eustall_store_note(store, bind(*statement, index++,
						       (struct binding){ field, reason }, row));
	}
	step(store, *statement);
	sqlite3_reset(*statement);
}

static struct cursor *cursor_of(const void *row)
{
	return (struct cursor *)((char *)row - offsetof(struct cursor, row));
}

/* Takes the statement. */
static const void *open_cursor(struct eustall_store *store, const struct eustall_row_type *type,
			       sqlite3_stmt *statement, const char *key,
			       const struct eustall_parameters_row *parameters)
{
	struct cursor *cursor = malloc(sizeof(*cursor) + type->size);
	if (!cursor) {
		sqlite3_finalize(statement);
		eustall_store_note(store, SQLITE_NOMEM);
		return NULL;
	}
	*cursor = (struct cursor){ store, type, statement, key };
	eustall_row_clear(type, cursor->row);
	cursor->column_count = EUSTALL_MIN(sqlite3_column_count(cursor->statement), MAX_COLUMNS);
	for (int i = 0; i < cursor->column_count; i++)
		find_binding(store, type, sqlite3_column_name(cursor->statement, i),
			     &cursor->columns[i]);
	if (bind_parameters(store, cursor->statement, eustall_parameters_type(), parameters))
		return cursor->row;
	eustall_rows_end(cursor->row);
	return NULL;
}

const void *eustall_store_select(struct eustall_store *store, const struct eustall_row_type *type,
				 const char *sql, const struct eustall_parameters_row *parameters)
{
	return open_cursor(store, type, prepare(store, sql), NULL, parameters);
}

const void *eustall_store_select_often(struct eustall_store *store,
				       const struct eustall_row_type *type, const char *sql,
				       const struct eustall_parameters_row *parameters)
{
	sqlite3_stmt **idle = find_prepared(store, sql);
	if (!idle)
		return NULL;
	return open_cursor(store, type, EUSTALL_TAKE(*idle) ?: prepare(store, sql), sql,
			   parameters);
}

static const char *text_of(struct eustall_store *store, sqlite3_value *source, bool is_null)
{
	const char *text = (const char *)sqlite3_value_text(source);
	if (!text && !is_null)
		eustall_store_note(store, SQLITE_NOMEM);
	return text;
}

static void fetch_column(struct cursor *cursor, int column)
{
	struct binding binding = cursor->columns[column];
	void *value = cursor->row + binding.field->offset;
	sqlite3_value *source = sqlite3_column_value(cursor->statement, column);
	bool is_null = sqlite3_value_type(source) == SQLITE_NULL;
	struct eustall_sums *sums = value;
	switch (binding.field->type) {
	case EUSTALL_FIELD_INTEGER:
		*(int64_t *)value = is_null ? EUSTALL_NULL : sqlite3_value_int64(source);
		break;
	case EUSTALL_FIELD_FLAG:
		*(bool *)value = sqlite3_value_int64(source);
		break;
	case EUSTALL_FIELD_REAL:
		*(double *)value = is_null ? NAN : sqlite3_value_double(source);
		break;
	case EUSTALL_FIELD_TEXT:
		*(const char **)value = text_of(cursor->store, source, is_null);
		break;
	case EUSTALL_FIELD_ENUM:
		*(unsigned *)value =
			eustall_enum_value(binding.field, text_of(cursor->store, source, is_null));
		break;
	case EUSTALL_FIELD_SUMS:
		if (binding.reason == ALL_REASONS) {
			sums->samples = sqlite3_value_int64(source);
			break;
		}
		sums->counts.of[binding.reason] = (uint64_t)sqlite3_value_int64(source);
		sums->known = (sums->known & ~(1U << binding.reason)) | !is_null << binding.reason;
	}
}

bool eustall_rows_next(const void *row)
{
	struct cursor *cursor = row ? cursor_of(row) : NULL;
	if (!cursor || !step(cursor->store, cursor->statement))
		return false;
	for (int column = 0; column < cursor->column_count; column++)
		fetch_column(cursor, column);
	return !cursor->store->error;
}

void eustall_rows_end(const void *row)
{
	if (!row)
		return;
	struct cursor *cursor = cursor_of(row);
	sqlite3_stmt **idle = cursor->key ? find_prepared(cursor->store, cursor->key) : NULL;
	sqlite3_reset(cursor->statement);
	if (idle && !*idle)
		*idle = cursor->statement;
	else
		sqlite3_finalize(cursor->statement);
	free(cursor);
}

const struct eustall_row_type *eustall_rows_type(const void *row)
{
	return row ? cursor_of(row)->type : NULL;
}

static const char *keep_text(struct eustall_store *store, const char *text)
{
	if (!text || !eustall_store_fail(store, EUSTALL_RESERVE(&store->texts, 1)))
		return NULL;
	char *copy = strdup(text);
	store->texts.items[store->texts.count++] = copy;
	if (!copy)
		eustall_store_note(store, SQLITE_NOMEM);
	return copy;
}

void eustall_store_fetch(struct eustall_store *store, const struct eustall_row_type *type,
			 const char *sql, const struct eustall_parameters_row *parameters,
			 void *ret)
{
	EUSTALL_ROWS(row) = eustall_store_select(store, type, sql, parameters);
	eustall_row_clear(type, ret);
	if (!eustall_rows_next(row))
		return;
	memcpy(ret, row, type->size);
	for (const struct eustall_field *field = type->fields; field->name; field++) {
		const char **text = (const char **)((char *)ret + field->offset);
		if (field->type == EUSTALL_FIELD_TEXT)
			*text = keep_text(store, *text);
	}
}

void eustall_store_keep(struct eustall_store *store, const char *view)
{
	/* A view only sees its own schema, so its definition is run as a statement instead. */
	struct eustall_parameters_row definition;
	eustall_store_fetch(
		store, eustall_parameters_type(),
		"SELECT 'CREATE TEMP TABLE' || substr(sql, length('CREATE VIEW') + 1) AS text"
		" FROM main.sqlite_schema"
		" WHERE name = :text AND name NOT IN (SELECT name FROM temp.sqlite_schema)",
		EUSTALL_WITH(.text = view), &definition);
	if (definition.text)
		eustall_store_script(store, definition.text);
}
