/* A text file, line by line, in bounded memory. */
#pragma once

#include <iconv.h>
#include <sys/types.h>

#include "base/bytes.h"

struct eustall_line {
	/** Without its line break, and NULL at the end of the file. Valid until the next line. */
	const char *text;
	size_t length;
	size_t number;
	/** False for a last line without a line break, which may have been cut off. */
	bool terminated;
};

/** Set `fd`, which is seekable, and zero the rest. */
struct eustall_lines {
	int fd;
	/** Of the next byte to read. */
	off_t offset;
	/** Set when an error means that the file is no text: it has a NUL or an endless line. */
	bool is_binary;
	bool at_end;
	bool is_utf16;
	iconv_t decoder;
	struct eustall_buffer text;
	size_t start;
	size_t count;
	/** The last line ended with CR, so an LF may still belong to it. */
	bool after_cr;
};

/** Lines end with LF, CRLF or CR. A byte-order mark is dropped. */
struct eustall_error *eustall_lines_next(struct eustall_lines *lines, struct eustall_line *ret);
void eustall_lines_deinit(struct eustall_lines *lines);
