/* The reader of each format, and how a file's format is found. */
#pragma once

#include "import/builder.h"
#include "import/lines.h"

enum eustall_text_format {
	/** Also an empty file. */
	EUSTALL_TEXT_BINARY,
	EUSTALL_TEXT_FOREIGN,
	/** unitrace or intel_monitor. */
	EUSTALL_TEXT_TABLE,
	EUSTALL_TEXT_IAPROF,
	EUSTALL_TEXT_IGT,
};

/** Look for the first line that only one of the formats has. */
struct eustall_error *eustall_detect_format(int fd, enum eustall_text_format *ret);

struct eustall_error *eustall_line_starts_table(const struct eustall_line *line, bool *ret);
bool eustall_line_is_iaprof(const struct eustall_line *line);
bool eustall_line_is_igt(const struct eustall_line *line);

struct eustall_error *eustall_read_tables(struct eustall_lines *lines,
					  struct eustall_builder *builder);
struct eustall_error *eustall_read_iaprof(struct eustall_lines *lines,
					  struct eustall_builder *builder);
