#include "outputs.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

#include "base/file.h"
#include "store/store.h"
#include "trace/chunk.h"

static char temporary_path[PATH_MAX];

static bool may_hold_data(const char *path)
{
	int fd EUSTALL_AUTO(close) = open(path, O_RDONLY | O_CLOEXEC);
	uint8_t start[EUSTALL_STORE_MAGIC_BYTES];
	ssize_t size = read(fd, start, sizeof(start));
	/* What cannot be read may be someone else's trace. */
	return size < 0 || eustall_trace_has_magic(start, (size_t)size) ||
	       eustall_store_has_magic(start, (size_t)size);
}

struct eustall_error *check_output(const char *path, enum output_kind kind, bool force,
				   char *const *inputs, size_t input_count)
{
	if (strcmp(path, "-") == 0)
		return kind == OUTPUT_DATA && isatty(STDOUT_FILENO)
			       ? eustall_error_new("will not write binary data to a terminal")
			       : NULL;
	struct stat status;
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return NULL;
	for (size_t i = 0; i < input_count; i++)
		if (eustall_same_file(path, inputs[i]))
			return eustall_error_new("%s is an input, and will not be overwritten",
						 path);
	if (!force && status.st_size > 0 && (kind == OUTPUT_DATA || may_hold_data(path)))
		return eustall_error_new("%s exists; add -f to replace it", path);
	return NULL;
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
		eustall_output_open(path, kind == OUTPUT_DATA ? 0600 : 0666 & ~mask, ret);
	if (!error && (*ret)->temporary_path)
		snprintf(temporary_path, sizeof(temporary_path), "%s", (*ret)->temporary_path);
	sigprocmask(SIG_SETMASK, &previous, NULL);
	return error;
}

bool same_destination(const char *a, const char *b)
{
	if (eustall_same_file(a, b))
		return true;
	char directories[2][PATH_MAX];
	snprintf(directories[0], PATH_MAX, "%.*s.", (int)(basename(a) - a), a);
	snprintf(directories[1], PATH_MAX, "%.*s.", (int)(basename(b) - b), b);
	return strcmp(basename(a), basename(b)) == 0 &&
	       eustall_same_file(directories[0], directories[1]);
}
