#include "import/lines.h"

#include <errno.h>

#include "base/file.h"
#include "base/limits.h"

#define CHUNK_BYTES 65536
#define UTF8_MARK "\xef\xbb\xbf"

/* PowerShell's redirection and a spreadsheet's "Unicode text" write UTF-16. */
static struct eustall_error *read_mark(struct eustall_lines *lines, const char *chunk, size_t size)
{
	if (size < 2 || (memcmp(chunk, "\xff\xfe", 2) != 0 && memcmp(chunk, "\xfe\xff", 2) != 0))
		return NULL;
	lines->decoder = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)lines->decoder == -1)
		return eustall_error_os(errno, "cannot convert from UTF-16");
	lines->is_utf16 = true;
	return NULL;
}

static struct eustall_error *append_utf16(struct eustall_lines *lines, char *chunk, size_t size)
{
	size_t left = size, room = 2 * size;
	char *target = (char *)lines->text.data + lines->text.size;
	/* EINVAL is half a character at the end, which the next chunk starts with again. */
	if (iconv(lines->decoder, &chunk, &left, &target, &room) == (size_t)-1 &&
	    (errno != EINVAL || lines->at_end)) {
		lines->is_binary = true;
		return eustall_error_new("the text after line %zu is not valid UTF-16",
					 lines->count);
	}
	lines->offset += (off_t)(size - left);
	lines->text.size += 2 * size - room;
	return NULL;
}

/* Drops the lines that were handed out, and leaves a NUL after the text. */
static struct eustall_error *read_more(struct eustall_lines *lines)
{
	struct eustall_buffer *text = &lines->text;
	if (!eustall_buffer_reserve(text, 2 * CHUNK_BYTES + 1))
		return eustall_error_nomem();
	text->size -= lines->start;
	memmove(text->data, text->data + lines->start, text->size);
	lines->start = 0;

	char chunk[CHUNK_BYTES];
	size_t size;
	EUSTALL_TRY(eustall_read_up_to(lines->fd, "the file", lines->offset, chunk, sizeof(chunk),
				       &size));
	lines->at_end = size < sizeof(chunk);
	if (lines->offset == 0)
		EUSTALL_TRY(read_mark(lines, chunk, size));
	if (lines->is_utf16) {
		EUSTALL_TRY(append_utf16(lines, chunk, size));
	} else {
		eustall_buffer_put(text, chunk, size);
		lines->offset += (off_t)size;
	}
	text->data[text->size] = '\0';
	return NULL;
}

/* Read until the buffer holds the whole of the next line. */
static struct eustall_error *measure_line(struct eustall_lines *lines, size_t *ret)
{
	for (size_t length = 0;;) {
		size_t left = lines->text.size - lines->start;
		if (left && lines->after_cr) {
			lines->after_cr = false;
			lines->start += lines->text.data[lines->start] == '\n';
			continue;
		}
		if (left)
			length += strcspn((char *)lines->text.data + lines->start + length, "\r\n");
		if (length > EUSTALL_MAX_LINE_BYTES) {
			lines->is_binary = true;
			return eustall_error_new("line %zu is longer than the limit of %d MiB",
						 lines->count + 1, EUSTALL_MAX_LINE_BYTES >> 20);
		}
		*ret = length;
		if (length < left || lines->at_end)
			return NULL;
		EUSTALL_TRY(read_more(lines));
	}
}

struct eustall_error *eustall_lines_next(struct eustall_lines *lines, struct eustall_line *ret)
{
	*ret = (struct eustall_line){ 0 };
	size_t length = 0;
	EUSTALL_TRY(measure_line(lines, &length));
	size_t left = lines->text.size - lines->start;
	if (!left)
		return NULL;

	char *text = (char *)lines->text.data + lines->start;
	bool terminated = length < left;
	lines->count++;
	if (terminated && !text[length]) {
		lines->is_binary = true;
		return eustall_error_new("line %zu has a NUL byte: the file is damaged",
					 lines->count);
	}
	lines->after_cr = text[length] == '\r';
	lines->start += length + terminated;
	text[length] = '\0';

	/* On any line, because files get joined with cat. */
	size_t mark = strncmp(text, UTF8_MARK, 3) == 0 ? 3 : 0;
	*ret = (struct eustall_line){ text + mark, length - mark, lines->count, terminated };
	return NULL;
}

void eustall_lines_deinit(struct eustall_lines *lines)
{
	if (lines->is_utf16)
		iconv_close(lines->decoder);
	eustall_buffer_deinit(&lines->text);
}
