/* The names and numbers in other tools' files, also once a spreadsheet has saved them. */
#pragma once

#include "base/chars.h"
#include "base/error.h"

/** The arguments of a "%.*s" that quotes a value in an error. */
#define EUSTALL_VALUE_SHOWN(value) (int)EUSTALL_MIN(eustall_chars_size(value), 60), (value).start

/** Also of no-break spaces. */
struct eustall_chars eustall_value_trim(struct eustall_chars value);
/** Ignores letter case, spaces and underscores. */
bool eustall_value_is(struct eustall_chars value, const char *word);
bool eustall_value_has_0x(struct eustall_chars value);

/** With or without 0x. */
bool eustall_value_to_hex(struct eustall_chars value, uint64_t *ret);
/** Digits only, up to INT64_MAX. */
bool eustall_value_to_decimal(struct eustall_chars value, uint64_t *ret);
/**
 * A whole number, also as a spreadsheet shows it: 12,345 or 12.345 or 12345.00 or 1.2345E+04.
 *
 * @param what Names the value in the error.
 */
struct eustall_error *eustall_value_to_count(struct eustall_chars value, const char *what,
					     uint64_t *ret);
