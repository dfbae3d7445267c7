#include "base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <utf8proc.h>

#include "base/macros.h"

#define REPLACEMENT 0xfffd

static int32_t next_character(const char **text)
{
	int32_t character;
	utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)*text,
						   (utf8proc_ssize_t)strnlen(*text, 4), &character);
	*text += length > 0 ? length : 1;
	return length > 0 ? character : REPLACEMENT;
}

static int32_t next_printable(const char **text)
{
	int32_t character = next_character(text);
	utf8proc_category_t category = utf8proc_category(character);
	/* Cf holds the marks that reverse the direction of what follows. */
	bool steers = category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
		      category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
	return steers ? REPLACEMENT : character;
}

static char *recode(const char *text, int32_t (*next)(const char **))
{
	uint8_t *copy = malloc(strlen(text) * 3 + 1);
	if (!copy)
		return NULL;
	uint8_t *end = copy;
	while (*text)
		end += utf8proc_encode_char(next(&text), end);
	*end = '\0';
	return (char *)copy;
}

char *eustall_text_to_utf8(const char *text)
{
	return recode(text, next_character);
}

char *eustall_text_to_printable(const char *text)
{
	return recode(text, next_printable);
}

int eustall_text_columns(const char *text)
{
	int columns = 0;
	while (*text)
		columns += utf8proc_charwidth(next_printable(&text));
	return columns;
}

static int print_up_to(FILE *out, const char *text, int columns)
{
	int used = 0;
	while (*text) {
		int32_t character = next_printable(&text);
		int width = utf8proc_charwidth(character);
		if (width > columns - used)
			break;
		uint8_t bytes[4];
		fwrite(bytes, 1, (size_t)utf8proc_encode_char(character, bytes), out);
		used += width;
	}
	return used;
}

void eustall_text_print(FILE *out, const char *text)
{
	print_up_to(out, text, INT_MAX);
}

int eustall_text_print_cut(FILE *out, const char *text, int columns)
{
	if (columns < 4 || eustall_text_columns(text) <= columns)
		return print_up_to(out, text, columns);
	int used = print_up_to(out, text, columns - 3);
	fputs("...", out);
	return used + 3;
}

struct eustall_number eustall_format_count(uint64_t count)
{
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	struct eustall_number number = { 0 };
	char *end = number.text;
	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*end++ = ',';
		*end++ = digits[i];
	}
	return number;
}

struct eustall_number eustall_format_size(uint64_t size_bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	double size = (double)size_bytes;
	size_t unit = 0;
	for (; size >= 1024 && unit + 1 < EUSTALL_ARRAY_SIZE(units); unit++)
		size /= 1024;
	struct eustall_number number;
	snprintf(number.text, sizeof(number.text), "%.*f %s", unit ? 1 : 0, size, units[unit]);
	return number;
}
