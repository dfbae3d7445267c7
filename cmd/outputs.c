#include "outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/file.h"
#include "import/formats.h"
#include "store/store.h"
#include "trace/chunk.h"

static char temporary_path[PATH_MAX];

/* What an existing file is, if losing it could lose a run. Otherwise NULL. */
static struct eustall_error *describe_data(const char *path, const char **ret)
{
	int fd EUSTALL_AUTO(close) = open(path, O_RDONLY | O_CLOEXEC);
	uint8_t start[EUSTALL_STORE_MAGIC_BYTES];
	ssize_t size = read(fd, start, sizeof(start));
	*ret = NULL;
	if (size < 0)
		*ret = "a file that cannot be read";
	else if (eustall_trace_has_magic(start, (size_t)size))
		*ret = "a trace";
	else if (eustall_store_has_magic(start, (size_t)size))
		*ret = "a database";
	if (*ret)
		return NULL;

	enum eustall_text_format format = EUSTALL_TEXT_FOREIGN;
	struct eustall_error *error = eustall_detect_format(fd, &format);
	if (error && error->os_code)
		return eustall_error_wrap(error, "%s", path);
	if (!error && format != EUSTALL_TEXT_BINARY && format != EUSTALL_TEXT_FOREIGN)
		*ret = "another tool's profile";
	eustall_error_destroy(error);
	return NULL;
}

static struct eustall_error *check_replacing(const char *path, enum output_kind kind)
{
	if (kind == OUTPUT_TRACE)
		return eustall_destination_refuse(path, "trace", eustall_trace_has_magic);
	if (kind == OUTPUT_DATABASE)
		return eustall_destination_refuse(path, "database", eustall_store_has_magic);
	const char *data;
	EUSTALL_TRY(describe_data(path, &data));
	return data ? eustall_error_new(
			      "%s is %s, which -f would destroy; name another file to write", path,
			      data)
		    : NULL;
}

static struct eustall_error *check_stream(const struct eustall_destination *stream,
					  enum output_kind kind)
{
	if (kind == OUTPUT_DATABASE)
		return eustall_error_new("--db needs an ordinary file, which %s is not",
					 stream->path);
	if (kind == OUTPUT_TRACE && isatty(stream->descriptor))
		return eustall_error_new("will not write binary data to a terminal");
	return NULL;
}

struct eustall_error *check_output(const char *path, enum output_kind kind, bool force,
				   char *const *inputs, size_t input_count)
{
	struct eustall_destination destination;
	EUSTALL_TRY(eustall_destination_find(path, &destination));
	if (destination.kind == EUSTALL_DESTINATION_NEW) {
		char folder[PATH_MAX];
		eustall_folder_of(path, folder);
		return access(folder, W_OK) < 0 ? eustall_error_os(errno, "cannot create %s", path)
						: NULL;
	}
	for (size_t i = 0; S_ISREG(destination.status.st_mode) && i < input_count; i++)
		if (eustall_same_file(strcmp(path, "-") == 0 ? "/dev/stdout" : path, inputs[i]))
			return eustall_error_new("%s is an input, and will not be overwritten",
						 inputs[i]);
	if (destination.kind == EUSTALL_DESTINATION_STREAM)
		return check_stream(&destination, kind);
	return force || destination.status.st_size == 0 ? NULL : check_replacing(path, kind);
}

static void remove_and_die(int signal_number)
{
	unlink(temporary_path);
	raise(signal_number);
}

struct eustall_error *open_output(const char *path, enum output_kind kind,
				  struct eustall_output **ret)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	sigset_t blocked;
	sigset_t previous;
	sigemptyset(&blocked);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(fatal); i++) {
		struct sigaction action;
		sigaddset(&blocked, fatal[i]);
		if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaction(fatal[i],
				  &(struct sigaction){ .sa_handler = remove_and_die,
						       .sa_flags = SA_RESETHAND },
				  NULL);
	}
	/* Past a limit on file size, the write then fails like any other. */
	signal(SIGXFSZ, SIG_IGN);
	mode_t mask = umask(0);
	umask(mask);

	/* Opening a FIFO waits for its reader, and must stay interruptible. */
	struct stat status;
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		sigemptyset(&blocked);
	sigprocmask(SIG_BLOCK, &blocked, &previous);
	struct eustall_error *error =
		eustall_output_open(path, kind == OUTPUT_REPORT ? 0666 & ~mask : 0600, ret);
	if (!error)
		snprintf(temporary_path, sizeof(temporary_path), "%s", (*ret)->temporary_path);
	sigprocmask(SIG_SETMASK, &previous, NULL);
	return error;
}

bool same_destination(const char *a, const char *b)
{
	if (eustall_same_file(a, b))
		return true;
	char directories[2][PATH_MAX];
	eustall_folder_of(a, directories[0]);
	eustall_folder_of(b, directories[1]);
	return strcmp(basename(a), basename(b)) == 0 &&
	       eustall_same_file(directories[0], directories[1]);
}

void order_outputs(struct option_list *outputs)
{
	if (!outputs->count)
		parse_list(outputs, "-");
	size_t files = 0;
	for (size_t i = 0; i < outputs->count; i++)
		if (strcmp(outputs->items[i], "-") != 0)
			outputs->items[files++] = outputs->items[i];
	while (files < outputs->count)
		outputs->items[files++] = "-";
}
