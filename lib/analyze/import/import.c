#include "import/import.h"

#include "import/builds.h"
#include "import/formats.h"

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
	EUSTALL_TRY(eustall_find_builds(profile));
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
	free(imported->kernels.items);
	free(imported->rows.items);
	free(imported->waits.items);
	free(imported->stacks.items);
	free(imported);
}
