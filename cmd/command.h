/* What a subcommand gives main(), and what the subcommands share. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "options.h"

enum exit_status {
	STATUS_OK = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	/** Done, but the input was damaged or cut short. */
	STATUS_DAMAGED = 3,
	STATUS_REGRESSION = 4,
};

struct command {
	const char *name;
	const char *summary;
	/** What follows the name in the usage line. */
	const char *arguments;
	/** Printed at the end of --help. May be NULL. */
	const char *examples;
	/** Ends with an empty entry. */
	const struct option_spec *options;
	/** Whether the first operand ends the options, as it must when operands are a command. */
	bool options_come_first;
	/** argv[0] is the subcommand's name. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

extern const struct command analyze_command;
extern const struct command annotate_command;
extern const struct command diff_command;
extern const struct command dump_command;
extern const struct command import_command;
extern const struct command info_command;
extern const struct command record_command;

/** Print "eustall: " and a line to standard error. Users' text in it is made safe. */
EUSTALL_PRINTF(1, 2) void say(const char *format, ...);

/** Print and destroy an error. Returns STATUS_FAILED. */
int fail(struct eustall_error *error);

/** Print a complaint and a pointer to --help. Returns STATUS_USAGE. */
EUSTALL_PRINTF(2, 3) int usage_error(const struct command *command, const char *format, ...);

/** Flush standard output and check every write to it. */
struct eustall_error *finish_stdout(void);

/** On a terminal that can show it, unless NO_COLOR is set. */
bool wants_colour(FILE *stream);
/** 0 if it is no terminal. */
int terminal_columns(FILE *stream);
