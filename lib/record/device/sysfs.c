#include "device/sysfs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Declares `path`, formatted from the function's variable arguments. */
#define FORMAT_PATH(format)                               \
	char path[PATH_MAX];                              \
	va_list arguments;                                \
	va_start(arguments, format);                      \
	vsnprintf(path, sizeof(path), format, arguments); \
	va_end(arguments)

bool eustall_sysfs_text(char *text, size_t size, const char *path_format, ...)
{
	FORMAT_PATH(path_format);
	int fd EUSTALL_AUTO(close) = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
	if (length > 0 && text[length - 1] == '\n')
		length--;
	text[EUSTALL_MAX(length, 0)] = '\0';
	return length >= 0;
}

int64_t eustall_sysfs_number(const char *path_format, ...)
{
	FORMAT_PATH(path_format);
	char text[32];
	eustall_sysfs_text(text, sizeof(text), "%s", path);
	if (!isdigit((unsigned char)text[0]))
		return -1;
	return strtoll(text, NULL, text[1] == 'x' ? 16 : 10);
}

bool eustall_sysfs_link(char *target, size_t size, const char *path_format, ...)
{
	FORMAT_PATH(path_format);
	ssize_t length = readlink(path, target, size - 1);
	target[EUSTALL_MAX(length, 0)] = '\0';
	return length >= 0;
}

ino_t eustall_sysfs_inode(const char *path_format, ...)
{
	FORMAT_PATH(path_format);
	struct stat status;
	return stat(path, &status) == 0 ? status.st_ino : 0;
}

struct eustall_error *eustall_sysfs_list(DIR **ret, const char *path_format, ...)
{
	FORMAT_PATH(path_format);
	*ret = opendir(path);
	return !*ret && errno == ENOMEM ? eustall_error_nomem() : NULL;
}

const char *eustall_sysfs_next(DIR *directory, const char *prefix)
{
	for (const struct dirent *entry; directory && (entry = readdir(directory));)
		if (entry->d_name[0] != '.' && strncmp(entry->d_name, prefix, strlen(prefix)) == 0)
			return entry->d_name;
	return NULL;
}
