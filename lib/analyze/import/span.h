/* Pieces of a line, and the words and numbers in them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/** Part of a line. It has no NUL of its own. */
struct eustall_span {
	const char *text;
	size_t length;
};

/** The arguments of a "%.*s" that quotes a span in an error. */
#define EUSTALL_SPAN_SHOWN(span) (int)EUSTALL_MIN((span).length, 60), (span).text

struct eustall_span eustall_span_trim(struct eustall_span span);
/** Ignores letter case, spaces and underscores. */
bool eustall_span_is(struct eustall_span span, const char *word);
bool eustall_span_has_0x(struct eustall_span span);

/** With or without 0x. */
bool eustall_span_to_hex(struct eustall_span span, uint64_t *ret);
/** Digits only, up to INT64_MAX. */
bool eustall_span_to_decimal(struct eustall_span span, uint64_t *ret);
/**
 * A whole number, also as a spreadsheet shows it: 12,345 or 12.345 or 12345.00 or
 * 1.2345E+04.
 *
 * @param what Names the value in the error.
 */
struct eustall_error *eustall_span_to_count(struct eustall_span span, const char *what,
					    uint64_t *ret);
