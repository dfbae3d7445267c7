#include "options.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "command.h"

#define MAX_OPTIONS 48
#define FIRST_LONG_CODE 256
#define HELP_COLUMN 28

const char *parse_flag(void *field, const char *value)
{
	(void)value;
	*(bool *)field = true;
	return NULL;
}

const char *parse_text(void *field, const char *value)
{
	*(const char **)field = value;
	return *value ? NULL : "a value that is not empty";
}

const char *parse_json_choice(void *field, const char *value)
{
	*(bool *)field = strcasecmp(value, "json") == 0;
	return *(bool *)field || strcasecmp(value, "text") == 0 ? NULL : "text or json";
}

const char *parse_list(void *field, const char *value)
{
	struct option_list *list = field;
	if (list->count == MAX_REPEATS)
		return "at most 1024 uses";
	return parse_text(&list->items[list->count++], value);
}

const char *parse_index(void *field, const char *value)
{
	char *end;
	errno = 0;
	*(int64_t *)field = strtoll(value, &end, 10);
	return isdigit((unsigned char)*value) && !*end && !errno ? NULL : "a whole number";
}

const char *parse_count(void *field, const char *value)
{
	return parse_index(field, value) || !*(int64_t *)field ? "a whole number above 0" : NULL;
}

const char *parse_time(void *field, const char *value)
{
	static const struct {
		const char *suffix;
		int64_t ns;
	} units[] = {
		{ "", EUSTALL_SECOND },		{ "ms", EUSTALL_MS },
		{ "s", EUSTALL_SECOND },	{ "m", 60 * EUSTALL_SECOND },
		{ "h", 3600 * EUSTALL_SECOND },
	};
	char *end;
	double number = strtod(value, &end);
	bool plain = end > value && end == value + strspn(value, "0123456789.");
	for (size_t i = 0; plain && i < EUSTALL_ARRAY_SIZE(units); i++) {
		double ns = number * (double)units[i].ns + 0.5;
		if (strcasecmp(end, units[i].suffix) == 0 && ns < 1e18) {
			*(int64_t *)field = (int64_t)ns;
			return NULL;
		}
	}
	return "a time such as 250ms, 1.5s, 2m or 1h";
}

const char *parse_duration(void *field, const char *value)
{
	const char *expected = parse_time(field, value);
	return expected || *(int64_t *)field ? expected : "a time above 0";
}

static void print_option(const struct option_spec *spec)
{
	int used = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
	used += printf("--%s%s%s", spec->name, spec->argument ? " " : "",
		       spec->argument ? spec->argument : "");
	if (used > HELP_COLUMN - 2) {
		putchar('\n');
		used = 0;
	}
	printf("%*s%s\n", HELP_COLUMN - used, "", spec->help);
}

static int print_help(const struct command *command)
{
	printf("Usage: eustall %s %s\n\n%s.\n\nOptions:\n", command->name, command->arguments,
	       command->summary);
	for (const struct option_spec *spec = command->options; spec->name; spec++)
		print_option(spec);
	print_option(
		&(struct option_spec){ .name = "help", .letter = 'h', .help = "Show this help" });
	if (command->examples)
		printf("\nExamples:\n%s", command->examples);
	printf("\nMore in eustall-%s(1).\n", command->name);
	struct eustall_error *error = finish_stdout();
	return error ? fail(error) : STATUS_OK;
}

struct getopt_tables {
	struct option long_options[MAX_OPTIONS + 2];
	char letters[2 * MAX_OPTIONS + 4];
};

static int option_code(const struct command *command, const struct option_spec *spec)
{
	return spec->letter ? spec->letter : FIRST_LONG_CODE + (int)(spec - command->options);
}

static void build_tables(const struct command *command, struct getopt_tables *tables)
{
	char *letters = stpcpy(tables->letters, command->options_come_first ? "+:h" : ":h");
	struct option *option = tables->long_options;
	*option++ = (struct option){ "help", no_argument, NULL, 'h' };
	for (const struct option_spec *spec = command->options; spec->name; spec++) {
		assert(spec - command->options < MAX_OPTIONS);
		*option++ = (struct option){ spec->name,
					     spec->argument ? required_argument : no_argument, NULL,
					     option_code(command, spec) };
		if (spec->letter)
			*letters++ = spec->letter;
		if (spec->letter && spec->argument)
			*letters++ = ':';
	}
}

static const struct option_spec *find_option(const struct command *command, int code)
{
	for (const struct option_spec *spec = command->options; spec->name; spec++)
		if (option_code(command, spec) == code)
			return spec;
	return NULL;
}

static int complain(const struct command *command, int code, const char *word)
{
	const struct option_spec *spec = find_option(command, optopt);
	if (spec)
		return usage_error(command, "--%s %s", spec->name,
				   code == ':' ? "needs a value" : "takes no value");
	if (optopt)
		return usage_error(command, "unknown option -%c", optopt);
	return usage_error(command, "unknown option %s", word);
}

bool parse_options(const struct command *command, int argc, char **argv, void *settings,
		   int *first_operand, int *status)
{
	struct getopt_tables tables = { 0 };
	build_tables(command, &tables);

	for (int code;
	     (code = getopt_long(argc, argv, tables.letters, tables.long_options, NULL)) != -1;) {
		const struct option_spec *spec = find_option(command, code);
		if (!spec) {
			*status = code == 'h' ? print_help(command)
					      : complain(command, code, argv[optind - 1]);
			return false;
		}
		if (optarg && strcmp(optarg, "--") == 0) {
			*status = usage_error(command, "--%s needs a value", spec->name);
			return false;
		}
		const char *expected = spec->parse((char *)settings + spec->offset, optarg);
		if (expected) {
			*status = usage_error(command, "--%s '%s': expected %s", spec->name, optarg,
					      expected);
			return false;
		}
	}
	*first_operand = optind;
	return true;
}
