#include "capture/trace_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/destination.h"
#include "capture/sync_thread.h"
#include "command/privilege.h"
#include "trace/chunk.h"

#define EXTENSION ".eustall"
#define PIECE_MARK ".part"
#define PIECE_DIGITS 4

struct eustall_trace_file {
	struct eustall_trace_file_options options;
	struct eustall_sync_thread syncer;
	int fd;
	uint32_t piece;
	char name[PATH_MAX];
	/** What to remove without a commit. Empty afterwards, and for a pipe or a device. */
	char created_path[PATH_MAX];
	/** The file that a commit replaces, or empty. */
	char replaced_path[PATH_MAX];
};

EUSTALL_DEFINE_AUTO(DIR, closedir)

size_t eustall_trace_file_stem_length(const char *path)
{
	size_t length = strlen(path);
	size_t stem = length - EUSTALL_MIN(length, strlen(EXTENSION));
	return strcmp(path + stem, EXTENSION) == 0 ? stem : length;
}

static int directory_length(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? (int)(slash - path) + 1 : 0;
}

static struct eustall_error *name_piece(const char *path, uint32_t piece, char name[PATH_MAX])
{
	int stem = (int)eustall_trace_file_stem_length(path);
	if (snprintf(name, PATH_MAX, "%.*s" PIECE_MARK "%0*u%s", stem, path, PIECE_DIGITS, piece,
		     path + stem) >= PATH_MAX)
		return eustall_error_os(ENAMETOOLONG, "cannot create %s", path);
	return NULL;
}

/* The number of the piece of `path` that has this name in its directory, or 0. */
static uint32_t piece_number(const char *path, const char *entry)
{
	int directory = directory_length(path);
	size_t digits_at =
		eustall_trace_file_stem_length(path) - (size_t)directory + strlen(PIECE_MARK);
	if (strlen(entry) <= digits_at)
		return 0;
	uint32_t piece = (uint32_t)strtoul(entry + digits_at, NULL, 10);
	char name[PATH_MAX];
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		name_piece(path, piece, name);
	return !error && strcmp(name + directory, entry) == 0 ? piece : 0;
}

static struct eustall_error *refuse_existing(const char *path)
{
	return eustall_destination_refuse(path, "trace", eustall_trace_has_magic);
}

/* Later pieces of an earlier run would pass for part of this one: refuse or remove them. */
static struct eustall_error *clear_later_pieces(const struct eustall_trace_file_options *options,
						bool only_check)
{
	char path[PATH_MAX];
	eustall_folder_of(options->path, path);
	DIR *directory EUSTALL_AUTO(closedir) = opendir(path);
	if (!directory)
		return eustall_error_os(errno, "cannot list the directory of %s", options->path);
	for (const struct dirent *entry; (entry = readdir(directory));) {
		uint32_t piece = piece_number(options->path, entry->d_name);
		if (piece <= 1)
			continue;
		EUSTALL_TRY(name_piece(options->path, piece, path));
		if (!options->replace)
			return refuse_existing(path);
		EUSTALL_TRY(eustall_destination_find(path, &(struct eustall_destination){ 0 }));
		if (!only_check && unlink(path) < 0)
			return eustall_error_os(errno, "cannot replace %s", path);
	}
	return NULL;
}

/* Some file systems have neither modes nor owners, which is no reason to give up the run. */
static void make_private(int fd)
{
	fchmod(fd, 0600);
	uid_t user;
	gid_t group;
	if (eustall_invoking_user(&user, &group))
		(void)!fchown(fd, user, group);
}

static struct eustall_error *create_new(struct eustall_trace_file *file)
{
	file->fd = open(file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (file->fd < 0)
		return errno == EEXIST && !file->options.replace
			       ? refuse_existing(file->name)
			       : eustall_error_os(errno, "cannot create %s", file->name);
	make_private(file->fd);
	return NULL;
}

static struct eustall_error *open_first(struct eustall_trace_file *file)
{
	struct eustall_destination destination;
	EUSTALL_TRY(eustall_destination_find(file->name, &destination));
	if (destination.kind == EUSTALL_DESTINATION_NEW) {
		EUSTALL_TRY(create_new(file));
		memcpy(file->created_path, file->name, sizeof(file->name));
		return NULL;
	}
	bool replaces = destination.kind == EUSTALL_DESTINATION_FILE;
	if (replaces && !file->options.replace)
		return refuse_existing(file->name);
	memcpy(replaces ? file->replaced_path : file->name, destination.path, PATH_MAX);
	file->fd = eustall_destination_open(&destination, file->created_path);
	if (file->fd < 0)
		return eustall_error_os(errno, "cannot %s %s", replaces ? "replace" : "write",
					file->name);
	if (replaces)
		make_private(file->fd);
	return NULL;
}

struct eustall_error *eustall_trace_file_create(const struct eustall_trace_file_options *options,
						struct eustall_trace_file **ret)
{
	struct eustall_trace_file *file EUSTALL_AUTO(eustall_trace_file_destroy) =
		calloc(1, sizeof(*file));
	if (!file)
		return eustall_error_nomem();
	eustall_sync_thread_init(&file->syncer);
	file->options = *options;
	file->piece = 1;

	if (options->split)
		EUSTALL_TRY(name_piece(options->path, file->piece, file->name));
	else if (snprintf(file->name, sizeof(file->name), "%s", options->path) >= PATH_MAX)
		return eustall_error_os(ENAMETOOLONG, "cannot create %s", options->path);
	if (options->split)
		EUSTALL_TRY(clear_later_pieces(options, true));
	EUSTALL_TRY(open_first(file));
	eustall_sync_thread_switch(&file->syncer, file->fd);
	if (isatty(file->fd))
		return eustall_error_new(
			"a trace is binary and %s is a terminal; redirect it, or name a file with -o",
			file->name);
	*ret = EUSTALL_TAKE(file);
	return NULL;
}

struct eustall_error *eustall_trace_file_start(struct eustall_trace_file *file)
{
	return eustall_sync_thread_start(&file->syncer);
}

struct eustall_error *eustall_trace_file_commit(struct eustall_trace_file *file)
{
	if (*file->replaced_path && rename(file->created_path, file->replaced_path) < 0)
		return eustall_error_os(errno, "cannot replace %s", file->name);
	*file->created_path = '\0';
	if (file->options.split && file->options.replace)
		return clear_later_pieces(&file->options, false);
	return NULL;
}

int eustall_trace_file_fd(const struct eustall_trace_file *file)
{
	return file->fd;
}

const char *eustall_trace_file_name(const struct eustall_trace_file *file)
{
	return file->name;
}

struct eustall_error *eustall_trace_file_next(struct eustall_trace_file *file)
{
	const struct eustall_trace_file_options *options = &file->options;
	EUSTALL_TRY(name_piece(options->path, ++file->piece, file->name));
	EUSTALL_TRY(create_new(file));
	eustall_sync_thread_switch(&file->syncer, file->fd);
	if (!options->max_pieces || file->piece <= options->max_pieces)
		return NULL;

	char oldest[PATH_MAX];
	EUSTALL_TRY(name_piece(options->path, file->piece - options->max_pieces, oldest));
	/* The user may have moved it away. */
	if (unlink(oldest) < 0 && errno != ENOENT)
		return eustall_error_os(errno, "cannot remove %s", oldest);
	return NULL;
}

struct eustall_error *eustall_trace_file_check(struct eustall_trace_file *file)
{
	int os_code = eustall_sync_thread_os_code(&file->syncer);
	return os_code ? eustall_error_os(os_code, "cannot write %s", file->options.path) : NULL;
}

struct eustall_error *eustall_trace_file_close(struct eustall_trace_file *file)
{
	eustall_sync_thread_finish(&file->syncer);
	return eustall_trace_file_check(file);
}

void eustall_trace_file_destroy(struct eustall_trace_file *file)
{
	if (!file)
		return;
	if (*file->created_path)
		unlink(file->created_path);
	eustall_sync_thread_deinit(&file->syncer);
	free(file);
}
