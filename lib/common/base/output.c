#include "base/output.h"

#include <errno.h>

struct eustall_error *eustall_output_open(const char *path, mode_t mode,
					  struct eustall_output **ret)
{
	struct eustall_output *output EUSTALL_AUTO(eustall_output_destroy) =
		calloc(1, sizeof(*output));
	if (!output)
		return eustall_error_nomem();

	const struct eustall_destination *destination = &output->destination;
	EUSTALL_TRY(eustall_destination_find(path, &output->destination));
	int fd = eustall_destination_open(destination, output->temporary_path);
	if (fd < 0)
		return eustall_error_os(errno, "cannot create %s", path);
	/* Some file systems have no modes or owners; the file is then as private as they allow. */
	if (destination->kind == EUSTALL_DESTINATION_FILE) {
		mode = destination->status.st_mode & 0777;
		(void)!fchown(fd, geteuid() == 0 ? destination->status.st_uid : (uid_t)-1,
			      destination->status.st_gid);
	}
	if (*output->temporary_path)
		fchmod(fd, mode);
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
	    (*output->temporary_path && fsync(fileno(output->file)) < 0) ||
	    fclose(EUSTALL_TAKE(output->file)) != 0 ||
	    (*output->temporary_path &&
	     rename(output->temporary_path, output->destination.path) < 0))
		return eustall_error_os(errno ? errno : EIO, "cannot write %s",
					output->destination.path);
	*output->temporary_path = '\0';
	return NULL;
}

void eustall_output_destroy(struct eustall_output *output)
{
	if (!output)
		return;
	if (output->file)
		fclose(output->file);
	if (*output->temporary_path)
		unlink(output->temporary_path);
	free(output);
}
