#include "command/control.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

struct eustall_control {
	int command_fd;
	int answer_fd;
};

static struct eustall_error *open_pipe(const char *path, int *ret)
{
	struct stat status;
	if (stat(path, &status) < 0)
		return eustall_error_os(errno, "cannot open the control pipe %s (see mkfifo)",
					path);
	if (!S_ISFIFO(status.st_mode))
		return eustall_error_new("%s is not a named pipe; make one with mkfifo", path);
	/* Holding both ends means no waiting for a peer, and no end of file when one leaves. */
	*ret = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return *ret < 0 ? eustall_error_os(errno, "cannot open the control pipe %s", path) : NULL;
}

struct eustall_error *eustall_control_open(const char *pipes, struct eustall_control **ret)
{
	struct eustall_control *control EUSTALL_AUTO(eustall_control_close) =
		malloc(sizeof(*control));
	if (!control)
		return eustall_error_nomem();
	*control = (struct eustall_control){ -1, -1 };

	const char *comma = strchrnul(pipes, ',');
	char *command_path EUSTALL_AUTO(free) = strndup(pipes, (size_t)(comma - pipes));
	if (!command_path)
		return eustall_error_nomem();
	EUSTALL_TRY(open_pipe(command_path, &control->command_fd));
	if (*comma && eustall_same_file(command_path, comma + 1))
		return eustall_error_new("commands and answers need two different pipes");
	if (*comma)
		EUSTALL_TRY(open_pipe(comma + 1, &control->answer_fd));
	*ret = EUSTALL_TAKE(control);
	return NULL;
}

int eustall_control_fd(const struct eustall_control *control)
{
	return control->command_fd;
}

/* A short write to a pipe arrives whole, so a word also ends where the pipe runs empty. */
bool eustall_control_next(struct eustall_control *control, char word[EUSTALL_CONTROL_WORD_BYTES])
{
	size_t length = 0;
	unsigned char byte;
	for (int i = 0; i < EUSTALL_CONTROL_WORD_BYTES - 1; i++) {
		if (read(control->command_fd, &byte, 1) != 1)
			break;
		if (byte && !isspace(byte))
			word[length++] = (char)byte;
		else if (length)
			break;
	}
	word[length] = '\0';
	return length > 0;
}

void eustall_control_answer(struct eustall_control *control, const char *line)
{
	if (control->answer_fd >= 0)
		(void)!write(control->answer_fd, line, strlen(line));
}

void eustall_control_close(struct eustall_control *control)
{
	if (!control)
		return;
	close_at_scope_end(&control->command_fd);
	close_at_scope_end(&control->answer_fd);
	free(control);
}
