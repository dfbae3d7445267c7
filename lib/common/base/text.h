/* Showing text that came from a file or another program, and numbers meant for people. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/chars.h"

/** A copy with U+FFFD for each invalid UTF-8 byte, or NULL without memory. */
char *eustall_text_to_utf8(const char *text);

/** Print with U+FFFD for invalid bytes and for every character that could steer a terminal. */
void eustall_text_print(FILE *out, const char *text);

/** Consume the start of a text that is not empty, and return what eustall_text_print() shows for
 * it. */
struct eustall_chars eustall_text_take_printable(struct eustall_chars *text);

/** As eustall_text_print(), cut with "..." to at most `columns`. Returns the columns used. */
int eustall_text_print_cut(FILE *out, const char *text, int columns);

int eustall_text_columns(const char *text);

/** Returned by value, so `eustall_format_count(n).text` can be an argument of printf(). */
struct eustall_number {
	char text[32];
};

/** 1,234,567 */
struct eustall_number eustall_format_count(uint64_t count);
/** 512 B, 1.5 MiB */
struct eustall_number eustall_format_size(uint64_t size_bytes);
