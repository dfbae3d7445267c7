#include "judge/phrase.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "store/row.h"

#define NAME_BYTES 88
/* The end of a label is what tells it from others. */
#define NAME_END_BYTES 40

EUSTALL_PRINTF(2, 0)
static void append_list(struct eustall_phrase *phrase, const char *format, va_list arguments)
{
	size_t used = strlen(phrase->text);
	int length = vsnprintf(phrase->text + used, sizeof(phrase->text) - used, format, arguments);
	if (used + (size_t)length >= sizeof(phrase->text))
		memcpy(phrase->text + sizeof(phrase->text) - sizeof("..."), "...", sizeof("..."));
}

struct eustall_phrase eustall_phrase(const char *format, ...)
{
	struct eustall_phrase phrase = { "" };
	va_list arguments;
	va_start(arguments, format);
	append_list(&phrase, format, arguments);
	va_end(arguments);
	return phrase;
}

void eustall_phrase_append(struct eustall_phrase *phrase, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	append_list(phrase, format, arguments);
	va_end(arguments);
}

int eustall_whole_percent(int64_t part, int64_t whole)
{
	if (part <= 0 || part >= whole)
		return part > 0 ? 100 : 0;
	int percent = (int)(100.0 * (double)part / (double)whole + 0.5);
	return EUSTALL_MIN(percent, 99);
}

struct eustall_number eustall_phrase_share(int64_t part, int64_t whole)
{
	double percent = whole > 0 ? 100.0 * (double)part / (double)whole : 0;
	struct eustall_number number;
	if (part > 0 && percent < 0.05)
		return (struct eustall_number){ "<0.1%" };
	if (percent >= 99.95)
		return part < whole ? (struct eustall_number){ ">99.9%" }
				    : (struct eustall_number){ "100%" };
	snprintf(number.text, sizeof(number.text), "%.1f%%", percent);
	return number;
}

struct eustall_number eustall_phrase_duration(int64_t duration_ns)
{
	struct eustall_number number;
	double seconds = eustall_time_s(duration_ns);
	int64_t minutes = duration_ns / (60 * EUSTALL_SECOND);
	if (seconds < 0.9995)
		snprintf(number.text, sizeof(number.text), "%.3g ms", seconds * 1000);
	else if (minutes < 2)
		snprintf(number.text, sizeof(number.text), "%.2f s", seconds);
	else if (minutes < 60)
		snprintf(number.text, sizeof(number.text), "%d min %02d s", (int)minutes,
			 (int)seconds % 60);
	else
		snprintf(number.text, sizeof(number.text), "%d h %02d min", (int)(minutes / 60),
			 (int)(minutes % 60));
	return number;
}

struct eustall_number eustall_phrase_count(int64_t count)
{
	if (count == EUSTALL_NULL)
		return (struct eustall_number){ "unknown" };
	struct eustall_number number = eustall_format_count((uint64_t)llabs(count));
	if (count < 0) {
		memmove(number.text + 1, number.text, sizeof(number.text) - 1);
		*number.text = '-';
	}
	return number;
}

struct eustall_phrase eustall_phrase_mean(double mean)
{
	if (isnan(mean))
		return eustall_phrase("%s", "");
	return mean < 100 || mean >= 0x1p63
		       ? eustall_phrase("%.3g", mean)
		       : eustall_phrase("%s", eustall_phrase_count(llround(mean)).text);
}

struct eustall_phrase eustall_phrase_counted(int64_t count, const char *noun)
{
	return eustall_phrase("%s %s%s", eustall_phrase_count(count).text, noun,
			      count == 1 ? "" : "s");
}

struct eustall_phrase eustall_phrase_times(int64_t count)
{
	return count == 1 ? eustall_phrase("once") : eustall_phrase_counted(count, "time");
}

struct eustall_phrase eustall_phrase_name(const char *name)
{
	name = eustall_or_empty(name);
	return eustall_phrase_shortened(name, NAME_BYTES, NAME_END_BYTES);
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

struct eustall_phrase eustall_phrase_shortened(const char *text, size_t bytes, size_t end_bytes)
{
	size_t size = strlen(text), dots = strlen("...");
	if (size <= bytes || bytes < dots + end_bytes)
		return eustall_phrase("%s", text);
	size_t head = bytes - dots - end_bytes, tail = size - end_bytes;
	/* The end of a number would read as another number. */
	for (; head && isdigit((unsigned char)text[tail]) && isdigit((unsigned char)text[tail - 1]);
	     head--)
		tail--;
	for (int i = 0; i < 3; i++) {
		head -= head && continues_character(text[head]);
		tail += continues_character(text[tail]);
	}
	return eustall_phrase("%.*s...%s", (int)head, text, text + tail);
}

struct eustall_phrase eustall_phrase_path(const char *path)
{
	path = eustall_or_empty(path);
	size_t length = strlen(path);
	if (length <= NAME_BYTES)
		return eustall_phrase("%s", path);
	const char *end = path + length - NAME_BYTES;
	const char *slash = strchr(end, '/');
	return eustall_phrase("...%s", slash ? slash : end);
}

struct eustall_phrase eustall_phrase_line(const char *path, int64_t line)
{
	path = eustall_or_empty(path);
	const char *slash = strrchr(path, '/');
	struct eustall_phrase name = eustall_phrase_name(slash ? slash + 1 : path);
	return *path && line > 0 ? eustall_phrase("%s:%" PRId64, name.text, line) : name;
}

void eustall_phrase_list_add(struct eustall_phrase_list *list, const char *format, ...)
{
	if (list->count++ >= (int64_t)EUSTALL_ARRAY_SIZE(list->first))
		return;
	va_list arguments;
	va_start(arguments, format);
	append_list(&list->first[list->count - 1], format, arguments);
	va_end(arguments);
}

struct eustall_phrase eustall_phrase_list_join(const struct eustall_phrase_list *list)
{
	const struct eustall_phrase *items = list->first;
	if (list->count <= 1)
		return items[0];
	if (list->count == 2)
		return eustall_phrase("%s and %s", items[0].text, items[1].text);
	if (list->count == 3)
		return eustall_phrase("%s, %s and %s", items[0].text, items[1].text, items[2].text);
	return eustall_phrase("%s, %s, %s and %s more", items[0].text, items[1].text, items[2].text,
			      eustall_format_count((uint64_t)list->count - 3).text);
}
