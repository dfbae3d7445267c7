#include "command.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/text.h"

EUSTALL_PRINTF(1, 0) static void say_list(const char *format, va_list arguments)
{
	/* On the stack, so that running out of memory can be reported too. */
	char line[8192];
	vsnprintf(line, sizeof(line), format, arguments);
	flockfile(stderr);
	fputs("eustall: ", stderr);
	eustall_text_print(stderr, line);
	fputc('\n', stderr);
	funlockfile(stderr);
}

void say(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	say_list(format, arguments);
	va_end(arguments);
}

int fail(struct eustall_error *error)
{
	say("%s", error->message);
	eustall_error_destroy(error);
	return STATUS_FAILED;
}

int usage_error(const struct command *command, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	say_list(format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try 'eustall %s --help'.\n", command->name);
	return STATUS_USAGE;
}

struct eustall_error *finish_stdout(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		return eustall_error_os(errno ? errno : EIO, "cannot write standard output");
	return NULL;
}

bool wants_colour(FILE *stream)
{
	const char *no_colour = getenv("NO_COLOR");
	const char *terminal = getenv("TERM");
	return isatty(fileno(stream)) && !(no_colour && *no_colour) &&
	       !(terminal && strcmp(terminal, "dumb") == 0);
}

int terminal_columns(FILE *stream)
{
	struct winsize size;
	if (ioctl(fileno(stream), TIOCGWINSZ, &size) < 0)
		return 0;
	return size.ws_col ? size.ws_col : 80;
}
