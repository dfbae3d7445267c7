#include <string.h>

#include "command.h"

static const struct command *const commands[] = {
	&record_command, &analyze_command, &annotate_command, &diff_command,
	&info_command,	 &dump_command,	   &import_command,   NULL,
};

static void print_commands(FILE *out)
{
	fputs("\nCommands:\n", out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
}

static void print_usage(FILE *out)
{
	fputs("Usage: eustall COMMAND [OPTION]...\n\n"
	      "Find out where and why code stalls on an Intel GPU.\n",
	      out);
	print_commands(out);
	fputs("\nTo start:\n"
	      "  eustall record -o run.eustall -- ./app\n"
	      "  eustall analyze run.eustall\n\n"
	      "'eustall COMMAND --help' lists a command's options. More in eustall(1).\n",
	      out);
}

static const struct command *find_command(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (strcmp(name, (*command)->name) == 0)
			return *command;
	say("unknown command '%s'", name);
	print_commands(stderr);
	return NULL;
}

int main(int argc, char **argv)
{
	static char error_buffer[BUFSIZ];
	setvbuf(stderr, error_buffer, _IOLBF, sizeof(error_buffer));
	if (argc < 2) {
		print_usage(stderr);
		return STATUS_USAGE;
	}

	const char *word = argv[1];
	if (strcmp(word, "help") == 0 && argc > 2) {
		const struct command *command = find_command(argv[2]);
		return command ? command->run(2, (char *[]){ argv[2], "--help", NULL })
			       : STATUS_USAGE;
	}
	if (strcmp(word, "--version") == 0) {
		puts("eustall " EUSTALL_VERSION);
	} else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 ||
		   strcmp(word, "help") == 0) {
		print_usage(stdout);
	} else {
		const struct command *command = find_command(word);
		return command ? command->run(argc - 1, argv + 1) : STATUS_USAGE;
	}
	struct eustall_error *error = finish_stdout();
	return error ? fail(error) : STATUS_OK;
}
