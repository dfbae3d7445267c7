#include "import/values.h"

#define NO_BREAK_SPACE "\xc2\xa0"

struct eustall_chars eustall_value_trim(struct eustall_chars value)
{
	do
		value = eustall_chars_trim(value);
	while (eustall_chars_skip(&value, NO_BREAK_SPACE) ||
	       eustall_chars_drop(&value, NO_BREAK_SPACE));
	return value;
}

bool eustall_value_is(struct eustall_chars value, const char *word)
{
	for (const char *next = value.start; next < value.end; next++) {
		if (*next == ' ' || *next == '_')
			continue;
		word += *word == '_';
		if (tolower((unsigned char)*next) != tolower((unsigned char)*word++))
			return false;
	}
	return !*word;
}

static bool skip_0x(struct eustall_chars *value)
{
	return eustall_chars_skip(value, "0x") || eustall_chars_skip(value, "0X");
}

bool eustall_value_has_0x(struct eustall_chars value)
{
	return skip_0x(&value);
}

bool eustall_value_to_hex(struct eustall_chars value, uint64_t *ret)
{
	skip_0x(&value);
	return eustall_chars_number(&value, 16, ret) && !eustall_chars_size(value);
}

bool eustall_value_to_decimal(struct eustall_chars value, uint64_t *ret)
{
	return eustall_chars_number(&value, 10, ret) && !eustall_chars_size(value) &&
	       *ret <= INT64_MAX;
}

/* Append the leading digits to `number`, which sticks at UINT64_MAX. Returns how many there are. */
static size_t take_digits(struct eustall_chars *rest, uint64_t *number)
{
	struct eustall_chars digits = eustall_chars_take(rest, isdigit);
	for (const char *digit = digits.start; digit < digits.end; digit++)
		*number = *number > INT64_MAX / 10 ? UINT64_MAX
						   : *number * 10 + (unsigned)(*digit - '0');
	return eustall_chars_size(digits);
}

/* Append groups of three digits that all follow the same separator, which is returned. */
static const char *take_groups(struct eustall_chars *rest, uint64_t *number)
{
	static const char *const separators[] = {
		",", ".", " ", "'", NO_BREAK_SPACE, "\u202f", "\u2019",
	};
	const char *start = rest->start;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(separators); i++) {
		struct eustall_chars further = *rest;
		for (uint64_t longer = *number; eustall_chars_skip(&further, separators[i]) &&
						take_digits(&further, &longer) == 3;) {
			*rest = further;
			*number = longer;
		}
		if (rest->start > start)
			return separators[i];
	}
	return "";
}

static bool skip_decimal_mark(struct eustall_chars *rest)
{
	return eustall_chars_skip(rest, ".") || eustall_chars_skip(rest, ",");
}

static bool is_zero_fraction(struct eustall_chars rest, const char *group_separator)
{
	uint64_t fraction;
	return *rest.start != *group_separator && skip_decimal_mark(&rest) &&
	       eustall_value_to_decimal(rest, &fraction) && fraction == 0;
}

/* Append the digits of .780E+03. With fewer than the exponent calls for, some were rounded off. */
static bool take_exact_exponent(struct eustall_chars rest, uint64_t *number)
{
	size_t digits = skip_decimal_mark(&rest) ? take_digits(&rest, number) : 0;
	uint64_t exponent;
	return (eustall_chars_skip(&rest, "E+") || eustall_chars_skip(&rest, "e+")) &&
	       eustall_value_to_decimal(rest, &exponent) && exponent == digits;
}

struct eustall_error *eustall_value_to_count(struct eustall_chars value, const char *what,
					     uint64_t *ret)
{
	if (!eustall_chars_size(value))
		return eustall_error_new("%s is missing: the row is cut off or was edited", what);

	struct eustall_chars rest = value;
	*ret = 0;
	size_t digits = take_digits(&rest, ret);
	uint64_t expanded = *ret;
	if (digits == 1 && take_exact_exponent(rest, &expanded)) {
		*ret = expanded;
		rest.start = rest.end;
	}
	bool can_be_grouped =
		eustall_chars_size(rest) && digits && digits <= 3 && *value.start != '0';
	const char *separator = can_be_grouped ? take_groups(&rest, ret) : "";
	if ((*separator == '.' || *separator == ',') && eustall_chars_size(value) == digits + 4 &&
	    *ret % 1000 == 0)
		return eustall_error_new("%s is '%.*s', which could be %.*s or a thousand times "
					 "that; save the counts as plain digits",
					 what, EUSTALL_VALUE_SHOWN(value), (int)digits,
					 value.start);
	if (!digits || (eustall_chars_size(rest) && !is_zero_fraction(rest, separator)))
		return eustall_error_new("%s is '%.*s', not an exact whole number; use the file "
					 "as the tool wrote it",
					 what, EUSTALL_VALUE_SHOWN(value));
	if (*ret > INT64_MAX)
		return eustall_error_new("%s is '%.*s', past the limit of 2^63 - 1", what,
					 EUSTALL_VALUE_SHOWN(value));
	return NULL;
}
