/* Pieces of text that are not terminated, and the few ways in which the parsers take them apart. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"

struct eustall_span {
	const char *start;
	const char *end;
};

static inline struct eustall_span eustall_span_of(const char *text)
{
	return (struct eustall_span){ text, text + strlen(text) };
}

static inline size_t eustall_span_size(struct eustall_span span)
{
	return (size_t)(span.end - span.start);
}

/** The first character, or NUL. */
static inline unsigned char eustall_span_peek(struct eustall_span span)
{
	return span.start < span.end ? (unsigned char)*span.start : '\0';
}

static inline bool eustall_span_starts(struct eustall_span span, const char *prefix)
{
	size_t size = strlen(prefix);
	return eustall_span_size(span) >= size && memcmp(span.start, prefix, size) == 0;
}

static inline bool eustall_span_is(struct eustall_span span, const char *text)
{
	return eustall_span_size(span) == strlen(text) && eustall_span_starts(span, text);
}

/** @param words Each between spaces, as in " one two ". */
static inline bool eustall_span_among(struct eustall_span span, const char *words)
{
	size_t size = eustall_span_size(span);
	for (const char *space = words; space[1]; space = strchr(space + 1, ' ')) {
		if (strcspn(space + 1, " ") == size && memcmp(space + 1, span.start, size) == 0)
			return true;
	}
	return false;
}

/** Where `text` first occurs, or NULL. */
static inline const char *eustall_span_find(struct eustall_span span, const char *text)
{
	return memmem(span.start, eustall_span_size(span), text, strlen(text));
}

/** All that comes before the first `text`, or everything. */
static inline struct eustall_span eustall_span_before(struct eustall_span span, const char *text)
{
	const char *found = eustall_span_find(span, text);
	return (struct eustall_span){ span.start, found ? found : span.end };
}

/* The functions below consume what they match from the front of `span`. */

static inline bool eustall_span_skip(struct eustall_span *span, const char *prefix)
{
	bool found = eustall_span_starts(*span, prefix);
	if (found)
		span->start += strlen(prefix);
	return found;
}

/** Consume everything up to and including the first `text`, if there is one. */
static inline bool eustall_span_skip_past(struct eustall_span *span, const char *text)
{
	const char *found = eustall_span_find(*span, text);
	if (found)
		span->start = found + strlen(text);
	return found;
}

static inline struct eustall_span eustall_span_take(struct eustall_span *span, int (*accept)(int))
{
	const char *start = span->start;
	while (span->start < span->end && accept((unsigned char)*span->start))
		span->start++;
	return (struct eustall_span){ start, span->start };
}

static inline int eustall_is_name_character(int character)
{
	return isalnum(character) || character == '_';
}

static inline int eustall_is_word_character(int character)
{
	return !isspace(character);
}

static inline struct eustall_span eustall_span_name(struct eustall_span *span)
{
	return eustall_span_take(span, eustall_is_name_character);
}

/** The next run without white space; empty at the end. */
static inline struct eustall_span eustall_span_word(struct eustall_span *span)
{
	eustall_span_take(span, isspace);
	return eustall_span_take(span, eustall_is_word_character);
}

static inline bool eustall_span_next_word(struct eustall_span *span, struct eustall_span *ret)
{
	*ret = eustall_span_word(span);
	return ret->start < ret->end;
}

/** Digits of base 10 or 16. False if there is none, or more than 16. */
static inline bool eustall_span_number(struct eustall_span *span, int base, uint64_t *ret)
{
	struct eustall_span digits = eustall_span_take(span, base == 16 ? isxdigit : isdigit);
	char text[17] = { 0 };
	size_t size = eustall_span_size(digits);
	memcpy(text, digits.start, EUSTALL_MIN(size, sizeof(text) - 1));
	*ret = strtoull(text, NULL, base);
	return size > 0 && size < sizeof(text);
}

static inline struct eustall_span eustall_span_trim(struct eustall_span span)
{
	eustall_span_take(&span, isspace);
	while (span.end > span.start && isspace((unsigned char)span.end[-1]))
		span.end--;
	return span;
}

static inline int eustall_is_line_character(int character)
{
	return character != '\n' && character != '\r' && character != '\0';
}

/** The next line, trimmed. A NUL ends one too, as it does around the members of a tar file. */
static inline struct eustall_span eustall_span_line(struct eustall_span *span)
{
	struct eustall_span line = eustall_span_take(span, eustall_is_line_character);
	if (!eustall_span_skip(span, "\r\n") && span->start < span->end)
		span->start++;
	return eustall_span_trim(line);
}
