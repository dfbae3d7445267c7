/*
 * Typed rows. Each kind of row is a struct, with a list of its columns that serves to bind and to
 * fetch them by name.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"
#include "gpu/reason.h"

/** What an int64_t holds where the input cannot tell. A double holds NAN, and a text NULL. */
#define EUSTALL_NULL INT64_MIN

static inline int64_t eustall_value_if(bool known, int64_t value)
{
	return known ? value : EUSTALL_NULL;
}

static inline int64_t eustall_value_or(int64_t value, int64_t otherwise)
{
	return value == EUSTALL_NULL ? otherwise : value;
}

/** Stands for eleven columns: `samples`, and one for each entry of eustall_reasons. */
struct eustall_sums {
	int64_t samples;
	struct eustall_counts counts;
	/** A bit for each reason that the input counts. The others are 0 here, and NULL in SQL. */
	unsigned known;
};

static inline void eustall_sums_add(struct eustall_sums *total, const struct eustall_sums *more)
{
	total->samples += more->samples;
	eustall_counts_add(&total->counts, &more->counts);
	total->known |= more->known;
}

enum eustall_field_type {
	EUSTALL_FIELD_INTEGER,
	/** A uint32_t in which 0 stands for NULL. */
	EUSTALL_FIELD_POSITIVE,
	EUSTALL_FIELD_FLAG,
	EUSTALL_FIELD_REAL,
	EUSTALL_FIELD_TEXT,
	/** An enum, which SQL holds by name. */
	EUSTALL_FIELD_ENUM,
	EUSTALL_FIELD_SUMS,
};

struct eustall_field {
	const char *name;
	enum eustall_field_type type;
	size_t offset;
	/** Of an enum, ending in NULL. */
	const char *const *names;
};

struct eustall_row_type {
	/** The table or view. */
	const char *name;
	size_t size;
	const struct eustall_field *fields;
	size_t field_count;
};

// clang-format off
/** The column has the name of the field, whose C type decides the rest. */
#define EUSTALL_FIELD(row, field) { #field, _Generic(((row *)0)->field, \
	int64_t: EUSTALL_FIELD_INTEGER, uint32_t: EUSTALL_FIELD_POSITIVE, \
	bool: EUSTALL_FIELD_FLAG, double: EUSTALL_FIELD_REAL, const char *: EUSTALL_FIELD_TEXT, \
	struct eustall_sums: EUSTALL_FIELD_SUMS), offsetof(row, field) }
#define EUSTALL_ENUM_FIELD(row, field, names) \
	{ #field, EUSTALL_FIELD_ENUM, offsetof(row, field), names }

/**
 * An initialiser for a struct eustall_row_type outside any function:
 *
 *	#define F(field) EUSTALL_FIELD(struct pause, field)
 *	static const struct eustall_row_type pauses =
 *		EUSTALL_ROW_TYPE("pauses", struct pause, F(trace), F(start_ns), F(end_ns));
 */
#define EUSTALL_ROW_TYPE(name, row, ...) \
	{ name, sizeof(row), (const struct eustall_field[]){ __VA_ARGS__ }, \
	  sizeof((const struct eustall_field[]){ __VA_ARGS__ }) / sizeof(struct eustall_field) }
// clang-format on

/** Make every field of a row NULL, or 0 if it cannot be NULL. */
void eustall_row_clear(const struct eustall_row_type *type, void *row);

/** The position of `name` in a list that ends in NULL, or -1. */
int eustall_enum_find(const char *const *names, const char *name);
