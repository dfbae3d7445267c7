#include "import/import.h"

#include <ctype.h>

#include "base/limits.h"
#include "import/formats.h"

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
			if (printable_bytes > (size_t)lines.offset / 2)
				*ret = EUSTALL_TEXT_FOREIGN;
			break;
		}
		printable_bytes += is_printable(&line) ? line.length : 0;
		if (lines.offset > EUSTALL_MAX_PREAMBLE_BYTES)
			return eustall_error_new("no stall data starts within the limit of %d MiB; "
						 "if some comes later, cut off the text before it",
						 EUSTALL_MAX_PREAMBLE_BYTES >> 20);

		bool starts_table;
		EUSTALL_TRY(eustall_line_starts_table(&line, &starts_table));
		if (starts_table)
			*ret = EUSTALL_TEXT_TABLE;
		else if (eustall_line_is_iaprof(&line))
			*ret = EUSTALL_TEXT_IAPROF;
		else if (eustall_line_is_igt(&line))
			*ret = EUSTALL_TEXT_IGT;
	}
	return NULL;
}

static struct eustall_error *read_profile(int fd, struct eustall_imported **ret)
{
	enum eustall_text_format format;
	EUSTALL_TRY(eustall_detect_format(fd, &format));
	if (format == EUSTALL_TEXT_BINARY || format == EUSTALL_TEXT_FOREIGN)
		return NULL;
	if (format == EUSTALL_TEXT_IGT)
		return eustall_error_new(
			"these are records from IGT's xe_eu_stall; make a trace of "
			"them with: eustall import FILE -o TRACE");

	struct eustall_imported *profile EUSTALL_AUTO(eustall_imported_destroy) =
		calloc(1, sizeof(*profile));
	if (!profile)
		return eustall_error_nomem();
	struct eustall_lines lines EUSTALL_CLEANUP(eustall_lines_deinit) = { .fd = fd };
	struct eustall_builder builder EUSTALL_CLEANUP(eustall_builder_deinit) = { profile };
	EUSTALL_TRY(format == EUSTALL_TEXT_TABLE ? eustall_read_tables(&lines, &builder)
						 : eustall_read_iaprof(&lines, &builder));
	*ret = EUSTALL_TAKE(profile);
	return NULL;
}

struct eustall_error *eustall_import_profile(int fd, const char *name,
					     struct eustall_imported **ret)
{
	*ret = NULL;
	struct eustall_error *error = read_profile(fd, ret);
	return error ? eustall_error_wrap(error, "%s", name) : NULL;
}

void eustall_imported_destroy(struct eustall_imported *imported)
{
	if (!imported)
		return;
	eustall_intern_deinit(&imported->strings);
	free(imported->devices.items);
	free(imported->rows.items);
	free(imported->waits.items);
	free(imported);
}
