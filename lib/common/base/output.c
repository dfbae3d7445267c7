#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

static int create_temporary(struct eustall_output *output, mode_t mode)
{
	const char *slash = strrchr(output->path, '/');
	int directory_length = slash ? (int)(slash - output->path) + 1 : 0;
	char *path;
	if (asprintf(&path, "%.*s.eustall-XXXXXX", directory_length, output->path) < 0)
		return -1;
	int fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0) {
		free(path);
		return -1;
	}
	output->temporary_path = path;
	/* Some file systems have no modes; the file is then as private as they allow. */
	fchmod(fd, mode);
	return fd;
}

struct eustall_error *eustall_output_open(const char *path, mode_t mode,
					  struct eustall_output **ret)
{
	struct eustall_output *output EUSTALL_AUTO(eustall_output_destroy) =
		calloc(1, sizeof(*output));
	if (!output)
		return eustall_error_nomem();

	bool standard = strcmp(path, "-") == 0;
	struct stat status;
	bool exists = !standard && stat(path, &status) == 0;
	bool replaces = exists && S_ISREG(status.st_mode);
	/* Resolving the path keeps a symbolic link to the file in place. */
	output->path =
		replaces ? realpath(path, NULL) : strdup(standard ? "standard output" : path);
	if (!output->path)
		return eustall_error_os(errno, "cannot create %s", path);

	int fd;
	if (standard)
		fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	else if (exists && !replaces)
		fd = open(path, O_WRONLY | O_CLOEXEC);
	else
		fd = create_temporary(output, replaces ? status.st_mode & 0777 : mode);
	if (fd < 0)
		return eustall_error_os(errno, "cannot create %s", path);
	output->file = fdopen(fd, "w");
	if (!output->file) {
		close(fd);
		return eustall_error_nomem();
	}
	*ret = EUSTALL_TAKE(output);
	return NULL;
}

struct eustall_error *eustall_output_commit(struct eustall_output *output)
{
	if (fflush(output->file) != 0 || ferror(output->file) ||
	    (output->temporary_path && fsync(fileno(output->file)) < 0) ||
	    fclose(EUSTALL_TAKE(output->file)) != 0 ||
	    (output->temporary_path && rename(output->temporary_path, output->path) < 0))
		return eustall_error_os(errno ? errno : EIO, "cannot write %s", output->path);
	free(EUSTALL_TAKE(output->temporary_path));
	return NULL;
}

void eustall_output_destroy(struct eustall_output *output)
{
	if (!output)
		return;
	if (output->file)
		fclose(output->file);
	if (output->temporary_path)
		unlink(output->temporary_path);
	free(output->temporary_path);
	free(output->path);
	free(output);
}
