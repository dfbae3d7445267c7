#include "base/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"

#define MAX_LINKS 40
#define MAGIC_BYTES 64

static int folder_length(const char *path)
{
	return (int)(basename(path) - path);
}

void eustall_folder_of(const char *path, char folder[PATH_MAX])
{
	snprintf(folder, PATH_MAX, "%.*s.", folder_length(path), path);
}

/* Opening such a name afresh would ignore where the shell has got to in the file. */
static int descriptor_named(const char *path)
{
	char name[2 * PATH_MAX], folder[PATH_MAX], target[PATH_MAX];
	snprintf(name, sizeof(name), "%s", path);
	for (int i = 0; i < MAX_LINKS; i++) {
		ssize_t size = readlink(name, target, sizeof(target) - 1);
		if (size < 0)
			break;
		target[size] = '\0';
		eustall_folder_of(name, folder);
		if (eustall_same_file(folder, "/proc/self/fd") ||
		    eustall_same_file(folder, "/proc/thread-self/fd"))
			return (int)strtol(basename(name), NULL, 10);
		memcpy(name + (*target == '/' ? 0 : folder_length(name)), target, (size_t)size + 1);
	}
	return -1;
}

struct eustall_error *eustall_destination_find(const char *path, struct eustall_destination *ret)
{
	bool is_standard = strcmp(path, "-") == 0;
	*ret = (struct eustall_destination){ EUSTALL_DESTINATION_STREAM,
					     .descriptor = is_standard ? STDOUT_FILENO
								       : descriptor_named(path) };
	if (snprintf(ret->path, PATH_MAX, "%s", is_standard ? "standard output" : path) >= PATH_MAX)
		return eustall_error_os(ENAMETOOLONG, "cannot create %s", path);
	if (ret->descriptor >= 0)
		return fstat(ret->descriptor, &ret->status) < 0
			       ? eustall_error_os(errno, "cannot write %s", ret->path)
			       : NULL;
	if (stat(path, &ret->status) < 0) {
		ret->kind = EUSTALL_DESTINATION_NEW;
		return lstat(path, &ret->status) == 0
			       ? eustall_error_new(
					 "%s is a link to a file that does not exist; name another file to write",
					 path)
			       : NULL;
	}
	if (S_ISDIR(ret->status.st_mode))
		return eustall_error_os(EISDIR, "cannot create %s", path);
	if (S_ISBLK(ret->status.st_mode))
		return eustall_error_new("%s is a block device; name a file to write", path);
	if (!S_ISREG(ret->status.st_mode))
		return NULL;
	/* Renaming over a file asks only its folder, and root may write to anything. */
	if (!(ret->status.st_mode & 0222) || access(path, W_OK) < 0)
		return eustall_error_new("%s is read-only, and will not be replaced", path);
	ret->kind = EUSTALL_DESTINATION_FILE;
	return realpath(path, ret->path) ? NULL
					 : eustall_error_os(errno, "cannot replace %s", path);
}

int eustall_destination_open(const struct eustall_destination *destination,
			     char temporary_path[PATH_MAX])
{
	*temporary_path = '\0';
	if (destination->descriptor >= 0)
		return fcntl(destination->descriptor, F_DUPFD_CLOEXEC, 0);
	if (destination->kind == EUSTALL_DESTINATION_STREAM)
		return open(destination->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	snprintf(temporary_path, PATH_MAX, "%.*s.eustall-XXXXXX", folder_length(destination->path),
		 destination->path);
	int fd = mkostemp(temporary_path, O_CLOEXEC);
	if (fd < 0)
		*temporary_path = '\0';
	return fd;
}

struct eustall_error *eustall_destination_refuse(const char *path, const char *noun,
						 bool (*has_magic)(const uint8_t *start,
								   size_t size))
{
	int fd EUSTALL_AUTO(close) = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	uint8_t start[MAGIC_BYTES];
	ssize_t size = read(fd, start, sizeof(start));
	/* Most often a forgotten name has made the first input, or the command, the output. */
	if (size > 0 && !has_magic(start, (size_t)size))
		return eustall_error_new(
			"%s exists and is no %s, so -f would destroy it; name another file to write",
			path, noun);
	return eustall_error_new("%s exists; add -f to replace it, or name another file to write",
				 path);
}
