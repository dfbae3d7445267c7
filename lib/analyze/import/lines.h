/* A text file, line by line. */
#pragma once

#include "base/bytes.h"
#include "base/chars.h"

struct eustall_line {
	/** Without its line break, and NULL at the end of the file. Valid until the next line. */
	const char *text;
	size_t length;
	size_t number;
	/** False for a last line without a line break, which may have been cut off. */
	bool terminated;
};

/** Set `fd`, an ordinary file, and zero the rest. */
struct eustall_lines {
	int fd;
	/** Of the lines so far. */
	size_t taken_bytes;
	/** Set when an error means that the file is no text: it has a NUL or an endless line. */
	bool is_binary;
	size_t count;
	char *file;
	size_t file_bytes;
	struct eustall_buffer converted;
	bool ends_in_bad_utf16;
	struct eustall_chars rest;
	struct eustall_buffer line;
};

/** Lines end with LF, CRLF or CR. A byte-order mark is dropped. */
struct eustall_error *eustall_lines_next(struct eustall_lines *lines, struct eustall_line *ret);
void eustall_lines_deinit(struct eustall_lines *lines);
