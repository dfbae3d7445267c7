#include "import/lines.h"

#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/limits.h"

#define UTF8_MARK "\xef\xbb\xbf"

/* PowerShell's redirection and a spreadsheet's "Unicode text" write UTF-16. */
static struct eustall_error *convert_utf16(struct eustall_lines *lines)
{
	size_t left = lines->file_bytes, room = 2 * left;
	char *source = lines->file,
	     *start = (char *)eustall_buffer_reserve(&lines->converted, room), *end = start;
	if (!start)
		return eustall_error_nomem();
	iconv_t decoder = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)decoder == -1)
		return eustall_error_os(errno, "cannot convert from UTF-16");
	lines->ends_in_bad_utf16 = iconv(decoder, &source, &left, &end, &room) == (size_t)-1;
	iconv_close(decoder);
	lines->rest = (struct eustall_chars){ start, end };
	return NULL;
}

static struct eustall_error *map_file(struct eustall_lines *lines)
{
	struct stat status;
	void *file = fstat(lines->fd, &status) < 0 ? MAP_FAILED
		     : status.st_size ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE,
					     lines->fd, 0)
				      : "";
	if (file == MAP_FAILED)
		return eustall_error_os(errno, "cannot read the file");
	lines->file = file;
	lines->file_bytes = (size_t)status.st_size;
	lines->rest = (struct eustall_chars){ lines->file, lines->file + lines->file_bytes };
	bool is_utf16 = eustall_chars_starts(lines->rest, "\xff\xfe") ||
			eustall_chars_starts(lines->rest, "\xfe\xff");
	return is_utf16 ? convert_utf16(lines) : NULL;
}

static struct eustall_error *check_text(const struct eustall_lines *lines,
					struct eustall_chars line)
{
	if (eustall_chars_size(line) > EUSTALL_MAX_LINE_BYTES)
		return eustall_error_new("line %zu is longer than the limit of %d MiB",
					 lines->count + 1, EUSTALL_MAX_LINE_BYTES >> 20);
	if (line.end < lines->rest.end && !*line.end)
		return eustall_error_new("line %zu has a NUL byte: the file is damaged",
					 lines->count + 1);
	if (line.end == lines->rest.end && lines->ends_in_bad_utf16)
		return eustall_error_new("the text after line %zu is not valid UTF-16",
					 lines->count);
	return NULL;
}

struct eustall_error *eustall_lines_next(struct eustall_lines *lines, struct eustall_line *ret)
{
	*ret = (struct eustall_line){ 0 };
	if (!lines->file)
		EUSTALL_TRY(map_file(lines));
	struct eustall_chars *rest = &lines->rest;
	struct eustall_chars next = { rest->start,
				      rest->start + EUSTALL_MIN(eustall_chars_size(*rest),
								EUSTALL_MAX_LINE_BYTES + 1) };
	struct eustall_chars line = eustall_chars_take(&next, eustall_is_line_character);
	struct eustall_error *error = check_text(lines, line);
	lines->is_binary = error != NULL;
	if (error || !eustall_chars_size(*rest))
		return error;

	rest->start = line.end;
	bool terminated = eustall_chars_skip(rest, "\r\n") || eustall_chars_skip(rest, "\r") ||
			  eustall_chars_skip(rest, "\n");
	lines->taken_bytes += (size_t)(rest->start - line.start);
	/* On any line, because files get joined with cat. */
	eustall_chars_skip(&line, UTF8_MARK);
	lines->line.size = 0;
	eustall_buffer_put(&lines->line, line.start, eustall_chars_size(line));
	eustall_buffer_put(&lines->line, "", 1);
	*ret = (struct eustall_line){ (char *)lines->line.data, eustall_chars_size(line),
				      ++lines->count, terminated };
	return eustall_buffer_check(&lines->line);
}

void eustall_lines_deinit(struct eustall_lines *lines)
{
	if (lines->file_bytes)
		munmap(lines->file, lines->file_bytes);
	eustall_buffer_deinit(&lines->converted);
	eustall_buffer_deinit(&lines->line);
}
