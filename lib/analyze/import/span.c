#include "import/span.h"

#include <ctype.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

static struct eustall_span skip(struct eustall_span span, size_t length)
{
	return (struct eustall_span){ span.text + length, span.length - length };
}

static bool starts_with(struct eustall_span span, const char *prefix)
{
	return span.length >= strlen(prefix) && memcmp(span.text, prefix, strlen(prefix)) == 0;
}

struct eustall_span eustall_span_trim(struct eustall_span span)
{
	for (;;) {
		if (span.length && isblank((unsigned char)span.text[0]))
			span = skip(span, 1);
		else if (span.length && isblank((unsigned char)span.text[span.length - 1]))
			span.length--;
		else if (starts_with(span, NO_BREAK_SPACE))
			span = skip(span, 2);
		else if (span.length >= 2 &&
			 starts_with(skip(span, span.length - 2), NO_BREAK_SPACE))
			span.length -= 2;
		else
			return span;
	}
}

bool eustall_span_is(struct eustall_span span, const char *word)
{
	for (size_t i = 0; i < span.length; i++) {
		if (span.text[i] == ' ' || span.text[i] == '_')
			continue;
		word += *word == '_';
		if (tolower((unsigned char)span.text[i]) != tolower((unsigned char)*word++))
			return false;
	}
	return !*word;
}

bool eustall_span_has_0x(struct eustall_span span)
{
	return starts_with(span, "0x") || starts_with(span, "0X");
}

bool eustall_span_to_hex(struct eustall_span span, uint64_t *ret)
{
	if (eustall_span_has_0x(span))
		span = skip(span, 2);
	*ret = 0;
	for (size_t i = 0; i < span.length; i++) {
		int c = tolower((unsigned char)span.text[i]);
		if (!isxdigit(c) || *ret >> 60)
			return false;
		*ret = *ret << 4 | (unsigned)(isdigit(c) ? c - '0' : c - 'a' + 10);
	}
	return span.length;
}

/* Append the leading digits to `value`, which sticks at UINT64_MAX. Returns how many there are. */
static size_t take_digits(struct eustall_span *span, uint64_t *value)
{
	size_t count = 0;
	for (; count < span->length && isdigit((unsigned char)span->text[count]); count++)
		*value = *value > INT64_MAX / 10
				 ? UINT64_MAX
				 : *value * 10 + (unsigned)(span->text[count] - '0');
	*span = skip(*span, count);
	return count;
}

bool eustall_span_to_decimal(struct eustall_span span, uint64_t *ret)
{
	*ret = 0;
	return take_digits(&span, ret) && !span.length && *ret <= INT64_MAX;
}

/* Append groups of three digits that all follow the same separator, which is returned. */
static const char *take_groups(struct eustall_span *span, uint64_t *value)
{
	static const char *const separators[] = {
		",", ".", " ", "'", NO_BREAK_SPACE, "\u202f", "\u2019",
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(separators); i++) {
		size_t length = span->length;
		while (starts_with(*span, separators[i])) {
			struct eustall_span rest = skip(*span, strlen(separators[i]));
			uint64_t longer = *value;
			if (take_digits(&rest, &longer) != 3)
				break;
			*span = rest;
			*value = longer;
		}
		if (span->length < length)
			return separators[i];
	}
	return "";
}

static bool is_decimal_mark(char c)
{
	return c == '.' || c == ',';
}

static bool is_zero_fraction(struct eustall_span span, const char *group_separator)
{
	uint64_t fraction;
	return is_decimal_mark(span.text[0]) && span.text[0] != group_separator[0] &&
	       eustall_span_to_decimal(skip(span, 1), &fraction) && fraction == 0;
}

/* Append the digits of .780E+03. With fewer than the exponent calls for, some were rounded off. */
static bool take_exact_exponent(struct eustall_span span, uint64_t *value)
{
	size_t digits = 0;
	if (is_decimal_mark(span.text[0])) {
		span = skip(span, 1);
		digits = take_digits(&span, value);
	}
	uint64_t exponent;
	return (starts_with(span, "E+") || starts_with(span, "e+")) &&
	       eustall_span_to_decimal(skip(span, 2), &exponent) && exponent == digits;
}

struct eustall_error *eustall_span_to_count(struct eustall_span span, const char *what,
					    uint64_t *ret)
{
	if (!span.length)
		return eustall_error_new("%s is missing: the row is cut off or was edited", what);

	struct eustall_span rest = span;
	*ret = 0;
	size_t digits = take_digits(&rest, ret);
	uint64_t expanded = *ret;
	if (digits == 1 && rest.length && take_exact_exponent(rest, &expanded)) {
		*ret = expanded;
		rest.length = 0;
	}
	bool can_be_grouped = rest.length && digits && digits <= 3 && span.text[0] != '0';
	const char *separator = can_be_grouped ? take_groups(&rest, ret) : "";
	if (is_decimal_mark(separator[0]) && span.length == digits + 4 && *ret % 1000 == 0)
		return eustall_error_new("%s is '%.*s', which could be %.*s or a thousand times "
					 "that; save the counts as plain digits",
					 what, EUSTALL_SPAN_SHOWN(span), (int)digits, span.text);
	if (!digits || (rest.length && !is_zero_fraction(rest, separator)))
		return eustall_error_new("%s is '%.*s', not an exact whole number; use the file "
					 "as the tool wrote it",
					 what, EUSTALL_SPAN_SHOWN(span));
	if (*ret > INT64_MAX)
		return eustall_error_new("%s is '%.*s', past the limit of 2^63 - 1", what,
					 EUSTALL_SPAN_SHOWN(span));
	return NULL;
}
