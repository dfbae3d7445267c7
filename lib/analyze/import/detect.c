#include <ctype.h>

#include "base/limits.h"
#include "import/formats.h"

bool eustall_line_is_igt(const struct eustall_line *line)
{
	return strcasestr(line->text, "dist_acc:") && strcasestr(line->text, "ip:");
}

static bool is_printable(const struct eustall_line *line)
{
	for (const char *c = line->text; *c; c++) {
		if (iscntrl((unsigned char)*c) && *c != '\t')
			return false;
	}
	return line->terminated && line->length;
}

struct eustall_error *eustall_detect_format(int fd, enum eustall_text_format *ret)
{
	struct eustall_lines lines EUSTALL_CLEANUP(eustall_lines_deinit) = { .fd = fd };
	size_t printable_bytes = 0;
	*ret = EUSTALL_TEXT_BINARY;
	while (*ret == EUSTALL_TEXT_BINARY) {
		struct eustall_line line;
		struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
			eustall_lines_next(&lines, &line);
		if (error)
			return lines.is_binary ? NULL : EUSTALL_TAKE(error);
		if (!line.text) {
			if (printable_bytes > lines.taken_bytes / 2)
				*ret = EUSTALL_TEXT_FOREIGN;
			break;
		}
		printable_bytes += is_printable(&line) ? line.length : 0;
		if (lines.taken_bytes > EUSTALL_MAX_PREAMBLE_BYTES)
			return eustall_error_new("no stall data starts within the limit of %d MiB; "
						 "if some comes later, cut off the text before it",
						 EUSTALL_MAX_PREAMBLE_BYTES >> 20);

		bool starts_table;
		/* A header with a flaw is still a profile's, which its reader will refuse. */
		error = eustall_line_starts_table(&line, &starts_table);
		if (eustall_error_is_nomem(error))
			return EUSTALL_TAKE(error);
		if (error || starts_table)
			*ret = EUSTALL_TEXT_TABLE;
		else if (eustall_line_is_iaprof(&line))
			*ret = EUSTALL_TEXT_IAPROF;
		else if (eustall_line_is_igt(&line))
			*ret = EUSTALL_TEXT_IGT;
	}
	return NULL;
}
