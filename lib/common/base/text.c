#include "base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <utf8proc.h>

#include "base/macros.h"

#define REPLACEMENT 0xfffd

static bool is_printable_ascii(char byte)
{
	return byte >= ' ' && byte <= '~';
}

static int32_t next_character(struct eustall_chars *text)
{
	int32_t character;
	utf8proc_ssize_t length =
		utf8proc_iterate((const uint8_t *)text->start,
				 (utf8proc_ssize_t)eustall_chars_size(*text), &character);
	text->start += length > 0 ? length : 1;
	return length > 0 ? character : REPLACEMENT;
}

static int32_t next_printable(struct eustall_chars *text)
{
	if (is_printable_ascii(*text->start))
		return *text->start++;
	int32_t character = next_character(text);
	utf8proc_category_t category = utf8proc_category(character);
	/* Cf holds the marks that reverse the direction of what follows. */
	bool steers = category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
		      category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
	return steers ? REPLACEMENT : character;
}

struct eustall_chars eustall_text_take_printable(struct eustall_chars *text)
{
	const char *start = text->start, *end = start;
	while (end < text->end && is_printable_ascii(*end))
		end++;
	text->start = end;
	if (end == start && next_printable(text) == REPLACEMENT)
		return eustall_chars_of("\xef\xbf\xbd");
	return (struct eustall_chars){ start, text->start };
}

char *eustall_text_to_utf8(const char *text)
{
	struct eustall_chars rest = eustall_chars_of(text);
	uint8_t *copy = malloc(eustall_chars_size(rest) * 3 + 1);
	if (!copy)
		return NULL;
	uint8_t *end = copy;
	while (eustall_chars_size(rest))
		end += utf8proc_encode_char(next_character(&rest), end);
	*end = '\0';
	return (char *)copy;
}

/* Consumes as much as fits, and returns its columns. */
static int skip_columns(struct eustall_chars *text, int columns)
{
	int used = 0;
	for (struct eustall_chars rest = *text; eustall_chars_size(rest); *text = rest) {
		int32_t character = next_printable(&rest);
		int width = character <= '~' ? 1 : utf8proc_charwidth(character);
		if (width > columns - used)
			break;
		used += width;
	}
	return used;
}

int eustall_text_columns(const char *text)
{
	struct eustall_chars rest = eustall_chars_of(text);
	return skip_columns(&rest, INT_MAX);
}

static void print_chars(FILE *out, struct eustall_chars text)
{
	while (eustall_chars_size(text)) {
		struct eustall_chars piece = eustall_text_take_printable(&text);
		fwrite(piece.start, 1, eustall_chars_size(piece), out);
	}
}

void eustall_text_print(FILE *out, const char *text)
{
	print_chars(out, eustall_chars_of(text));
}

int eustall_text_print_cut(FILE *out, const char *text, int columns)
{
	const char *dots = columns < 4 || eustall_text_columns(text) <= columns ? "" : "...";
	struct eustall_chars rest = eustall_chars_of(text);
	int used = skip_columns(&rest, columns - (int)strlen(dots));
	print_chars(out, (struct eustall_chars){ text, rest.start });
	fputs(dots, out);
	return used + (int)strlen(dots);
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
