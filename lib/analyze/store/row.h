/*
 * Typed rows. EUSTALL_ROW() declares a struct and, from the same list, the description by which its
 * fields are bound to the columns of the same name.
 */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/macros.h"
#include "gpu/reason.h"

/** What an int64_t holds where the input cannot tell. A double holds NAN, and a text NULL. */
#define EUSTALL_NULL INT64_MIN

static inline int64_t eustall_value_if(bool known, int64_t value)
{
	return known ? value : EUSTALL_NULL;
}

static inline int64_t eustall_or_zero(int64_t value)
{
	return value == EUSTALL_NULL ? 0 : value;
}

static inline uint32_t eustall_small_or_zero(int64_t number, uint32_t most)
{
	return number > 0 && number <= most ? (uint32_t)number : 0;
}

static inline double eustall_or_nan(int64_t value)
{
	return value == EUSTALL_NULL ? NAN : (double)value;
}

static inline double eustall_time_s(int64_t time_ns)
{
	return eustall_or_nan(time_ns) / 1e9;
}

static inline const char *eustall_or_empty(const char *text)
{
	return text ? text : "";
}

static inline const char *eustall_unless_empty(const char *text)
{
	return text && *text ? text : NULL;
}

/** Stands for eleven columns: `samples`, and one for each entry of eustall_reasons. */
struct eustall_sums {
	/** 0 where a row has no counts at all. */
	int64_t samples;
	/** A bit for each reason that the input counts. The others are 0 here, and NULL in SQL. */
	unsigned known;
	struct eustall_counts counts;
};

static inline int64_t eustall_count_of(const struct eustall_sums *sums, int reason)
{
	return eustall_value_if(sums->known >> reason & 1, (int64_t)sums->counts.of[reason]);
}

static inline void eustall_sums_add(struct eustall_sums *total, const struct eustall_sums *more)
{
	total->samples += more->samples;
	total->known |= more->known;
	eustall_counts_add(&total->counts, &more->counts);
}

enum eustall_field_type {
	EUSTALL_FIELD_INTEGER,
	/** NULL is read as false. */
	EUSTALL_FIELD_FLAG,
	EUSTALL_FIELD_REAL,
	/** It may hold any bytes: see base/text.h. */
	EUSTALL_FIELD_TEXT,
	EUSTALL_FIELD_SUMS,
	/** It is text in SQL and in JSON. */
	EUSTALL_FIELD_ENUM,
};

struct eustall_field {
	const char *name;
	enum eustall_field_type type;
	size_t offset;
	/** Of an enumeration: the name of each value, and the last value, which has none. */
	const char *const *names;
	unsigned null_value;
};

static inline const char *eustall_enum_name(const struct eustall_field *field, const void *value)
{
	return field->names[*(const unsigned *)value];
}

/** The value with this name, or else the null one. */
unsigned eustall_enum_value(const struct eustall_field *field, const char *name);

struct eustall_row_type {
	size_t size;
	/** Ends with one that has no name. */
	const struct eustall_field *fields;
};

/** Make every field of a row NULL. */
void eustall_row_clear(const struct eustall_row_type *type, void *row);
/** Give `copy` texts of its own. Free them also after a failure. */
struct eustall_error *eustall_row_copy(const struct eustall_row_type *type, const void *row,
				       void *copy);
void eustall_row_free_texts(const struct eustall_row_type *type, void *row);

// clang-format off
#define EUSTALL_MEMBER_A(type, name, ...) type name; EUSTALL_MEMBER_B
#define EUSTALL_MEMBER_B(type, name, ...) type name; EUSTALL_MEMBER_A
#define EUSTALL_MEMBER_A_END
#define EUSTALL_MEMBER_B_END
#define EUSTALL_FIELD(name, ...) { #name, _Generic(((row *)0)->name, \
	int64_t: EUSTALL_FIELD_INTEGER, bool: EUSTALL_FIELD_FLAG, double: EUSTALL_FIELD_REAL, \
	const char *: EUSTALL_FIELD_TEXT, struct eustall_sums: EUSTALL_FIELD_SUMS \
	__VA_OPT__(, unsigned: EUSTALL_FIELD_ENUM)), \
	offsetof(row, name), __VA_OPT__(__VA_ARGS__, EUSTALL_ARRAY_SIZE(__VA_ARGS__) - 1) },
#define EUSTALL_FIELD_A(type, name, ...) EUSTALL_FIELD(name, __VA_ARGS__) EUSTALL_FIELD_B
#define EUSTALL_FIELD_B(type, name, ...) EUSTALL_FIELD(name, __VA_ARGS__) EUSTALL_FIELD_A
#define EUSTALL_FIELD_A_END
#define EUSTALL_FIELD_B_END
/* Two macros that take turns walk a list of pairs. This removes the one that is left over. */
#define EUSTALL_WALK(...) EUSTALL_END_WALK(__VA_ARGS__)
#define EUSTALL_END_WALK(...) __VA_ARGS__##_END

/**
 * EUSTALL_ROW(pause, (int64_t, trace) (int64_t, start_ns)) declares struct eustall_pause_row,
 * eustall_pause_type(), and eustall_pause_null(), which gives a row whose fields are all NULL.
 *
 * An enumeration also gives the array of its names: (enum eustall_limit, limited_by, eustall_limits).
 * Its last value has no name. That one stands for NULL, and for any text that is not in the array.
 */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EUSTALL_ROW(name, columns) \
	struct eustall_##name##_row { EUSTALL_WALK(EUSTALL_MEMBER_A columns) }; \
	static inline const struct eustall_row_type *eustall_##name##_type(void) \
	{ \
		typedef struct eustall_##name##_row row; \
		static const struct eustall_field fields[] = { \
			EUSTALL_WALK(EUSTALL_FIELD_A columns) { 0 } }; \
		static const struct eustall_row_type type = { sizeof(row), fields }; \
		return &type; \
	} \
	__attribute__((unused)) static inline struct eustall_##name##_row eustall_##name##_null(void) \
	{ \
		struct eustall_##name##_row row; \
		eustall_row_clear(eustall_##name##_type(), &row); \
		return row; \
	}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

/*
 * A function named eustall_select_...() gives a pointer to a row, which eustall_rows_next() fills
 * with each row in turn. Its texts are valid until then. A failure ends the rows and is remembered
 * by the store, so that a report can make many selections and call eustall_store_check() once:
 *
 *	EUSTALL_FOR_EACH(trace, eustall_select_traces(store))
 *		puts(trace->path);
 *	return eustall_store_check(store);
 *
 * The pointer is NULL after a failure, which the functions below accept.
 */

bool eustall_rows_next(const void *row);
void eustall_rows_end(const void *row);
/** For writers that treat all fields alike. */
const struct eustall_row_type *eustall_rows_type(const void *row);

static inline void eustall_rows_end_at_scope_end(const void *variable)
{
	eustall_rows_end(*(const void *const *)variable);
}

/** Declare a variable for a selection that ends with its scope. */
#define EUSTALL_ROWS(row) __auto_type(row) EUSTALL_AUTO(eustall_rows_end)

#define EUSTALL_FOR_EACH(row, selection) \
	for (EUSTALL_ROWS(row) = (selection); eustall_rows_next(row);)
