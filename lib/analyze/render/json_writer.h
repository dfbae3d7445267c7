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

#include "store/store.h"

struct eustall_json {
	FILE *out;
	/** No line breaks, and "<" escaped, so that the text can stand in a script element. */
	bool for_html;
	/* The rest starts as zeros. */
	int depth;
	bool needs_comma;
	bool out_of_memory;
};

void eustall_json_begin_object(struct eustall_json *json, const char *key);
void eustall_json_end_object(struct eustall_json *json);
void eustall_json_begin_array(struct eustall_json *json, const char *key);
void eustall_json_end_array(struct eustall_json *json);

void eustall_json_null(struct eustall_json *json, const char *key);
void eustall_json_bool(struct eustall_json *json, const char *key, bool value);
/** Exact over all 64 bits. */
void eustall_json_int(struct eustall_json *json, const char *key, int64_t value);
/** null for NaN and the infinities. */
void eustall_json_real(struct eustall_json *json, const char *key, double value);
/** Any bytes give valid UTF-8. null for NULL. */
void eustall_json_text(struct eustall_json *json, const char *key, const char *text);
/** A string of 0x and hexadecimal digits. */
void eustall_json_hex(struct eustall_json *json, const char *key, uint64_t value);

/** One column of a query, as the type that it has there. */
void eustall_json_column(struct eustall_json *json, const char *key, struct eustall_query *row,
			 int column);

/**
 * The columns from `first_column` on, as members of the open object. A column's name is its key:
 * "a.b" is member b of object a, whose columns must be adjacent, and "c?" is the boolean c.
 */
void eustall_json_members(struct eustall_json *json, struct eustall_query *row, int first_column);

/** An array with one object, as above, for each row. Ends the query, which may be NULL. */
void eustall_json_rows(struct eustall_json *json, const char *key, struct eustall_query *query);

/** Columns of any counts view that give "samples" and "reasons" in eustall_json_members(). */
#define EUSTALL_JSON_COUNTS                                                                     \
	"samples, active AS [reasons.active], sbid AS [reasons.sbid], send AS [reasons.send], " \
	"dist_acc AS [reasons.dist_acc], pipestall AS [reasons.pipestall], "                    \
	"sync AS [reasons.sync], control AS [reasons.control], "                                \
	"inst_fetch AS [reasons.inst_fetch], ps_dep AS [reasons.ps_dep], other AS [reasons.other]"

/** Report any allocation that failed on the way. Checking `out` is left to its owner. */
struct eustall_error *eustall_json_finish(struct eustall_json *json);
