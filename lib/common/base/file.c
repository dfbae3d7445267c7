#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/text.h"

#define PIECE_BYTES 65536

struct eustall_error *eustall_write_all(int fd, const char *name, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const char *)data + done, size - done);
		if (written >= 0)
			done += (size_t)written;
		else if (errno != EINTR)
			return eustall_error_os(errno, "cannot write %s", name);
	}
	return NULL;
}

struct eustall_error *eustall_read_up_to(int fd, const char *name, off_t offset, void *data,
					 size_t size, size_t *ret)
{
	for (*ret = 0; *ret < size;) {
		char *rest = (char *)data + *ret;
		ssize_t got = offset < 0 ? read(fd, rest, size - *ret)
					 : pread(fd, rest, size - *ret, offset + (off_t)*ret);
		if (got == 0)
			break;
		if (got > 0)
			*ret += (size_t)got;
		else if (errno != EINTR)
			return eustall_error_os(errno, "cannot read %s", name);
	}
	return NULL;
}

static struct eustall_error *too_large(const char *name, size_t limit_bytes)
{
	return eustall_error_new("%s is larger than the limit of %s", name,
				 eustall_format_size(limit_bytes).text);
}

struct eustall_error *eustall_read_rest(int fd, const char *name, size_t limit_bytes,
					struct eustall_buffer *buffer)
{
	struct stat status;
	if (fstat(fd, &status) == 0 && (uint64_t)status.st_size > limit_bytes)
		return too_large(name, limit_bytes);

	size_t start = buffer->size;
	for (size_t got = PIECE_BYTES; got == PIECE_BYTES;) {
		uint8_t *room = eustall_buffer_reserve(buffer, PIECE_BYTES + 1);
		if (!room)
			return eustall_error_nomem();
		EUSTALL_TRY(eustall_read_up_to(fd, name, -1, room, PIECE_BYTES, &got));
		room[got] = '\0';
		buffer->size += got;
		if (buffer->size - start > limit_bytes)
			return too_large(name, limit_bytes);
	}
	return NULL;
}

struct eustall_error *eustall_read_file(const char *path, size_t limit_bytes,
					struct eustall_buffer *buffer)
{
	int fd EUSTALL_AUTO(close) = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return eustall_error_os(errno, "cannot open %s", path);
	return eustall_read_rest(fd, path, limit_bytes, buffer);
}

struct eustall_error *eustall_spool(int source, const char *name, const void *head,
				    size_t head_size, int *ret)
{
	const char *directory = getenv("TMPDIR");
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/eustall-XXXXXX",
		 directory && *directory ? directory : P_tmpdir);
	int copy EUSTALL_AUTO(close) = mkostemp(path, O_CLOEXEC);
	if (copy < 0)
		return eustall_error_os(errno, "cannot create a temporary file %s", path);
	unlink(path);
	EUSTALL_TRY(eustall_write_all(copy, path, head, head_size));

	char piece[PIECE_BYTES];
	for (size_t got = sizeof(piece); got == sizeof(piece);) {
		EUSTALL_TRY(eustall_read_up_to(source, name, -1, piece, sizeof(piece), &got));
		EUSTALL_TRY(eustall_write_all(copy, path, piece, got));
	}
	lseek(copy, 0, SEEK_SET);
	*ret = copy;
	copy = -1;
	return NULL;
}

struct eustall_error *eustall_open_input(const char *path, int *ret, bool *is_pipe)
{
	int fd EUSTALL_AUTO(close) = strcmp(path, "-") == 0
					     ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
					     : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return eustall_error_os(errno, "cannot open %s", path);
	if (S_ISDIR(status.st_mode))
		return eustall_error_os(EISDIR, "cannot read %s", path);
	if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
		return eustall_error_new("cannot read %s: it is a terminal or a device", path);
	*is_pipe = !S_ISREG(status.st_mode);
	*ret = fd;
	fd = -1;
	return NULL;
}

struct eustall_error *eustall_open_seekable(const char *path, int *ret)
{
	bool is_pipe = false;
	EUSTALL_TRY(eustall_open_input(path, ret, &is_pipe));
	if (!is_pipe)
		return NULL;
	int source EUSTALL_AUTO(close) = *ret;
	*ret = -1;
	return eustall_spool(source, path, NULL, 0, ret);
}

static bool identify(const char *path, struct stat *status)
{
	return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0;
}

bool eustall_same_file(const char *a, const char *b)
{
	struct stat first;
	struct stat second;
	return identify(a, &first) && identify(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}
