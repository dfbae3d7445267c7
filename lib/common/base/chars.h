/* Pieces of text that are not terminated, and the few ways in which the parsers take them apart. */
#pragma once

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"

struct eustall_chars {
	const char *start;
	const char *end;
};

static inline struct eustall_chars eustall_chars_of(const char *text)
{
	return (struct eustall_chars){ text, text + strlen(text) };
}

static inline size_t eustall_chars_size(struct eustall_chars chars)
{
	return (size_t)(chars.end - chars.start);
}

/** The first character, or NUL. */
static inline unsigned char eustall_chars_peek(struct eustall_chars chars)
{
	return chars.start < chars.end ? (unsigned char)*chars.start : '\0';
}

static inline bool eustall_chars_starts(struct eustall_chars chars, const char *prefix)
{
	size_t size = strlen(prefix);
	return eustall_chars_size(chars) >= size && memcmp(chars.start, prefix, size) == 0;
}

static inline bool eustall_chars_equal(struct eustall_chars a, struct eustall_chars b)
{
	return eustall_chars_size(a) == eustall_chars_size(b) &&
	       (a.start == a.end || memcmp(a.start, b.start, eustall_chars_size(a)) == 0);
}

static inline bool eustall_chars_is(struct eustall_chars chars, const char *text)
{
	return eustall_chars_size(chars) == strlen(text) && eustall_chars_starts(chars, text);
}

/** @param words Each between spaces, as in " one two ". */
static inline bool eustall_chars_among(struct eustall_chars chars, const char *words)
{
	size_t size = eustall_chars_size(chars);
	for (const char *word = words;
	     eustall_chars_peek(chars) && (word = strchr(word + 1, *chars.start));) {
		if (word[-1] == ' ' && strcspn(word, " ") == size &&
		    memcmp(word, chars.start, size) == 0)
			return true;
	}
	return false;
}

/** Where `text` first occurs, or NULL. */
static inline const char *eustall_chars_find(struct eustall_chars chars, const char *text)
{
	/* On lines this short, memmem() spends most of its time getting ready. */
	while ((chars.start = memchr(chars.start, *text, eustall_chars_size(chars))) &&
	       !eustall_chars_starts(chars, text))
		chars.start++;
	return chars.start;
}

/** All that comes before the first `text`, or everything. */
static inline struct eustall_chars eustall_chars_before(struct eustall_chars chars,
							const char *text)
{
	const char *found = eustall_chars_find(chars, text);
	return (struct eustall_chars){ chars.start, found ? found : chars.end };
}

/** Remove a suffix, if it is there. */
static inline bool eustall_chars_drop(struct eustall_chars *chars, const char *suffix)
{
	size_t size = strlen(suffix);
	bool found =
		eustall_chars_size(*chars) >= size && memcmp(chars->end - size, suffix, size) == 0;
	chars->end -= found ? size : 0;
	return found;
}

static inline bool eustall_chars_ends(struct eustall_chars chars, const char *suffix)
{
	return eustall_chars_drop(&chars, suffix);
}

/** Remove the last `mark` and what follows it, which is returned. Empty if there is none. */
static inline struct eustall_chars eustall_chars_drop_after(struct eustall_chars *chars, char mark)
{
	const char *found = memrchr(chars->start, mark, eustall_chars_size(*chars)),
		   *end = chars->end;
	chars->end = found ? found : end;
	return (struct eustall_chars){ found ? found + 1 : end, end };
}

/* The functions below consume what they match from the front of `chars`. */

static inline bool eustall_chars_skip(struct eustall_chars *chars, const char *prefix)
{
	bool found = eustall_chars_starts(*chars, prefix);
	if (found)
		chars->start += strlen(prefix);
	return found;
}

/** Consume everything up to and including the first `text`, if there is one. */
static inline bool eustall_chars_skip_past(struct eustall_chars *chars, const char *text)
{
	const char *found = eustall_chars_find(*chars, text);
	if (found)
		chars->start = found + strlen(text);
	return found;
}

/** All that comes before the first `text`, or everything. The `text` is consumed too. */
static inline struct eustall_chars eustall_chars_until(struct eustall_chars *chars,
						       const char *text)
{
	struct eustall_chars taken = eustall_chars_before(*chars, text);
	chars->start = taken.end;
	eustall_chars_skip(chars, text);
	return taken;
}

static inline struct eustall_chars eustall_chars_take(struct eustall_chars *chars,
						      int (*accept)(int))
{
	/* A local end, since the characters might alias `chars`. */
	struct eustall_chars taken = { chars->start, chars->start };
	while (taken.end < chars->end && accept((unsigned char)*taken.end))
		taken.end++;
	chars->start = taken.end;
	return taken;
}

/* Unlike those of libc, these are inlined where they are passed as arguments. */

static inline int eustall_is_space(int character)
{
	return character == ' ' || (character >= '\t' && character <= '\r');
}

static inline int eustall_is_digit(int character)
{
	return character >= '0' && character <= '9';
}

static inline int eustall_is_lower(int character)
{
	return character >= 'a' && character <= 'z';
}

static inline int eustall_is_name_character(int character)
{
	return eustall_is_lower(character | ('a' - 'A')) || eustall_is_digit(character) ||
	       character == '_';
}

static inline int eustall_is_word_character(int character)
{
	return !eustall_is_space(character);
}

static inline struct eustall_chars eustall_chars_name(struct eustall_chars *chars)
{
	return eustall_chars_take(chars, eustall_is_name_character);
}

/** The next run without white space; empty at the end. */
static inline struct eustall_chars eustall_chars_word(struct eustall_chars *chars)
{
	eustall_chars_take(chars, eustall_is_space);
	return eustall_chars_take(chars, eustall_is_word_character);
}

static inline bool eustall_chars_next_word(struct eustall_chars *chars, struct eustall_chars *ret)
{
	*ret = eustall_chars_word(chars);
	return ret->start < ret->end;
}

/** Digits of base 10 or 16. False if there is none, or if they do not fit. */
static inline bool eustall_chars_number(struct eustall_chars *chars, int base, uint64_t *ret)
{
	const char *start = chars->start;
	uint64_t number = 0;
	bool overflows = false;
	for (; chars->start < chars->end; chars->start++) {
		unsigned digit = (unsigned char)*chars->start - (unsigned)'0';
		unsigned letter = ((unsigned char)*chars->start | 0x20) - (unsigned)'a';
		if (digit > 9 && (base != 16 || letter > 5))
			break;
		overflows |= __builtin_mul_overflow(number, base, &number);
		overflows |=
			__builtin_add_overflow(number, digit > 9 ? 10 + letter : digit, &number);
	}
	*ret = overflows ? UINT64_MAX : number;
	return chars->start > start && !overflows;
}

static inline struct eustall_chars eustall_chars_trim(struct eustall_chars chars)
{
	eustall_chars_take(&chars, eustall_is_space);
	while (chars.end > chars.start && eustall_is_space(chars.end[-1]))
		chars.end--;
	return chars;
}

static inline int eustall_is_line_character(int character)
{
	return character != '\n' && character != '\r' && character != '\0';
}

/** The next line, trimmed. A NUL ends one too, as it does around the members of a tar file. */
static inline struct eustall_chars eustall_chars_line(struct eustall_chars *chars)
{
	struct eustall_chars line = eustall_chars_take(chars, eustall_is_line_character);
	if (!eustall_chars_skip(chars, "\r\n") && chars->start < chars->end)
		chars->start++;
	return eustall_chars_trim(line);
}
