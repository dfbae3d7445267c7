/*
 * JSON written as it is produced, so that memory stays flat however long an array gets.
 *
 *	struct eustall_json json = { .out = stdout };
 *	eustall_json_begin_object(&json, NULL);
 *	eustall_json_text(&json, "name", name);
 *	eustall_json_end_object(&json);
 *	return eustall_json_finish(&json);
 *
 * `key` is NULL at the top and inside an array. It is written as it is, so it is never users' text.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "render/sink.h"
#include "store/row.h"

struct eustall_json {
	FILE *out;
	/** No line breaks, and "<" escaped, so that the text can stand in a script element. */
	bool for_html;
	/* The rest starts as zeros. */
	int depth;
	bool needs_comma;
	bool out_of_memory;
	struct eustall_sink sink;
};

void eustall_json_begin_object(struct eustall_json *json, const char *key);
void eustall_json_end_object(struct eustall_json *json);
void eustall_json_begin_array(struct eustall_json *json, const char *key);
/** Writes null instead, unless the array is known. Returns whether it has begun one. */
bool eustall_json_begin_array_if(struct eustall_json *json, const char *key, bool is_known);
void eustall_json_end_array(struct eustall_json *json);

void eustall_json_null(struct eustall_json *json, const char *key);
void eustall_json_bool(struct eustall_json *json, const char *key, bool value);
/** Exact over all 64 bits. null for EUSTALL_NULL. */
void eustall_json_int(struct eustall_json *json, const char *key, int64_t value);
/** null for NaN and the infinities. */
void eustall_json_real(struct eustall_json *json, const char *key, double value);
/** Any bytes give valid UTF-8. null for NULL. */
void eustall_json_text(struct eustall_json *json, const char *key, const char *text);
/** A string of 0x and hexadecimal digits. null for EUSTALL_NULL. */
void eustall_json_hex(struct eustall_json *json, const char *key, int64_t value);
/** The members "samples" and "reasons". */
void eustall_json_sums(struct eustall_json *json, const struct eustall_sums *sums);

// clang-format off
#define EUSTALL_JSON_MEMBER(json, row, name) \
	_Generic((row)->name, int64_t: eustall_json_int, bool: eustall_json_bool, \
		 double: eustall_json_real, const char *: eustall_json_text, \
		 char *: eustall_json_text)(json, #name, (row)->name)
#define EUSTALL_JSON_1(json, row, name) EUSTALL_JSON_MEMBER(json, row, name)
#define EUSTALL_JSON_2(json, row, name, ...) EUSTALL_JSON_1(json, row, name), EUSTALL_JSON_1(json, row, __VA_ARGS__)
#define EUSTALL_JSON_3(json, row, name, ...) EUSTALL_JSON_1(json, row, name), EUSTALL_JSON_2(json, row, __VA_ARGS__)
#define EUSTALL_JSON_4(json, row, name, ...) EUSTALL_JSON_1(json, row, name), EUSTALL_JSON_3(json, row, __VA_ARGS__)
#define EUSTALL_JSON_5(json, row, name, ...) EUSTALL_JSON_1(json, row, name), EUSTALL_JSON_4(json, row, __VA_ARGS__)
#define EUSTALL_JSON_6(json, row, name, ...) EUSTALL_JSON_1(json, row, name), EUSTALL_JSON_5(json, row, __VA_ARGS__)
#define EUSTALL_JSON_7(json, row, name, ...) EUSTALL_JSON_1(json, row, name), EUSTALL_JSON_6(json, row, __VA_ARGS__)
#define EUSTALL_JSON_8(json, row, name, ...) EUSTALL_JSON_1(json, row, name), EUSTALL_JSON_7(json, row, __VA_ARGS__)
#define EUSTALL_JSON_PICK(a, b, c, d, e, f, g, h, count, ...) EUSTALL_JSON_##count

/** Up to eight fields of a struct, as members of the open object that have the same names. */
#define EUSTALL_JSON_MEMBERS(json, row, ...) \
	(EUSTALL_JSON_PICK(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0)(json, row, __VA_ARGS__))

/** An array with an object for each row, whose members the body writes. Do not leave it early. */
#define EUSTALL_JSON_FOR_EACH(json, key, row, selection) \
	for (EUSTALL_ROWS(row) = (eustall_json_begin_array(json, key), selection); \
	     eustall_json_begin_row(json, row); eustall_json_end_object(json))
// clang-format on

/** Begins an object for the next row, or ends the array. */
bool eustall_json_begin_row(struct eustall_json *json, const void *row);

/** Write what is left, and report any allocation that failed. Checking `out` is left to its owner.
 */
struct eustall_error *eustall_json_finish(struct eustall_json *json);
