/* Options as tables: one entry gives the parsing, the checking and the line in --help. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct command;

/** Store `value` in `field`. Returns NULL, or what was expected, as in "a positive number". */
typedef const char *option_parser(void *field, const char *value);

struct option_spec {
	const char *name;
	/** 0 for none. */
	char letter;
	/** NULL for a flag. Choices are written as in "text|json". */
	const char *argument;
	const char *help;
	option_parser *parse;
	/** Of the field, in the command's settings. */
	size_t offset;
};

#define MAX_REPEATS 1024

/** The values of an option that may be repeated. */
struct option_list {
	const char *items[MAX_REPEATS];
	size_t count;
};

/** bool */
const char *parse_flag(void *field, const char *value);
/** const char *, not empty */
const char *parse_text(void *field, const char *value);
/** bool, from text or json */
const char *parse_json_choice(void *field, const char *value);
/** struct option_list */
const char *parse_list(void *field, const char *value);
/** int64_t, 0 or more */
const char *parse_index(void *field, const char *value);
/** int64_t, 1 or more */
const char *parse_count(void *field, const char *value);
/** int64_t nanoseconds, 0 or more, from a number with ms, s, m or h; bare means seconds */
const char *parse_time(void *field, const char *value);
/** As parse_time(), but more than 0 */
const char *parse_duration(void *field, const char *value);

/**
 * Fill `settings` from the command line. The operands are then argv[*first_operand] onwards.
 *
 * @return false if the command should return `*status` now: after --help, or a usage error.
 */
bool parse_options(const struct command *command, int argc, char **argv, void *settings,
		   int *first_operand, int *status);
