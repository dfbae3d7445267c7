#include "collect/source_files.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"

static const char *take_text(const struct eustall_buffer *list, size_t *offset)
{
	if (*offset >= list->size)
		return NULL;
	const char *text = (const char *)list->data + *offset;
	*offset += strlen(text) + 1;
	return text;
}

bool eustall_next_source(const struct eustall_module_code *code, struct eustall_source_file *file)
{
	const struct eustall_buffer *parts = code->reduced.parts;
	while ((file->path = take_text(&parts[EUSTALL_REDUCED_PATHS], &file->next_path))) {
		file->checksum =
			take_text(&parts[EUSTALL_REDUCED_CHECKSUMS], &file->next_checksum) ?: "";
		char first = basename(file->path)[0];
		if (first && first != '<' && strlen(file->path) < PATH_MAX)
			return true;
	}
	return false;
}

/* Intel's OpenCL compiler calls a program's text by a number. A file of that name is not it. */
static bool is_numbered(const char *path)
{
	return !basename(path)[strspn(basename(path), "0123456789")];
}

bool eustall_source_is_program_text(const struct eustall_module_code *code, const char *path)
{
	const char *main_path = eustall_reduced_text(&code->reduced, EUSTALL_REDUCED_MAIN_PATH);
	return *code->program_text && (is_numbered(path) || (strcmp(path, main_path) == 0 &&
							     !strstr(code->program_text, "#line")));
}

struct eustall_source_place eustall_source_place(const struct eustall_module_code *code,
						 const char *path)
{
	struct eustall_source_place place;
	bool is_relative = path[0] != '/';
	if (is_numbered(path) || (is_relative && !code->directory[0]) ||
	    snprintf(place.path, PATH_MAX, "%s/%s", is_relative ? code->directory : "", path) >=
		    PATH_MAX)
		place.path[0] = '\0';
	return place;
}

/* Merely opening a device can have effects. */
bool eustall_source_look(const char *place, size_t max_bytes, struct stat *ret)
{
	return stat(place, ret) == 0 && S_ISREG(ret->st_mode) &&
	       (uint64_t)ret->st_size <= max_bytes;
}

struct eustall_error *eustall_source_read(const char *place, const struct stat *status,
					  struct eustall_buffer *text)
{
	int fd EUSTALL_AUTO(close) = open(place, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	uint8_t *bytes = eustall_buffer_reserve(text, status->st_size + 1);
	if (!bytes)
		return eustall_error_nomem();
	size_t size = 0;
	EUSTALL_TRY(eustall_read_up_to(fd, place, 0, bytes, status->st_size + 1, &size));
	/* Files in /proc and /sys pass for regular, but are not as long as they claim. */
	if (size == (size_t)status->st_size && !memchr(bytes, '\0', size))
		text->size = size;
	bytes[text->size] = '\0';
	return NULL;
}
