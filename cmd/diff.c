#include <math.h>
#include <string.h>

#include "inputs.h"
#include "render/diff.h"

#define DEFAULT_NOISE_PERCENT 1

struct settings {
	struct input_options input;
	struct eustall_diff_options diff;
	bool json;
};

static const char *parse_percent(void *field, const char *value)
{
	char *end;
	double percent = strtod(value, &end);
	if (end != value + strspn(value, "0123456789.") || end == value || !isfinite(percent) ||
	    (*end && strcmp(end, "%") != 0))
		return "a percentage, such as 5 or 2.5";
	*(double *)field = percent;
	return NULL;
}

static struct eustall_error *print(const struct eustall_diff *diff, bool json)
{
	struct eustall_report_options terminal = { .colour = wants_colour(stdout),
						   .columns = terminal_columns(stdout) };
	EUSTALL_TRY(json ? eustall_diff_print_json(diff, stdout)
			 : eustall_diff_print_text(diff, &terminal, stdout));
	return finish_stdout();
}

static int compare(char *const *paths, const struct settings *settings)
{
	struct eustall_store *before EUSTALL_AUTO(eustall_store_destroy) = NULL;
	struct eustall_store *after EUSTALL_AUTO(eustall_store_destroy) = NULL;
	int before_status =
		load_inputs(&paths[0], 1, &settings->input, (struct eustall_detail){ 0 }, &before);
	if (before_status == STATUS_FAILED)
		return STATUS_FAILED;
	int after_status =
		load_inputs(&paths[1], 1, &settings->input, (struct eustall_detail){ 0 }, &after);
	if (after_status == STATUS_FAILED)
		return STATUS_FAILED;

	struct eustall_diff *diff EUSTALL_AUTO(eustall_diff_destroy) = NULL;
	struct eustall_error *error = eustall_diff_create(before, after, &settings->diff, &diff);
	/* Comparing can add notices, about the code that it has read. */
	error = error ?: say_notices(before, "before: ") ?: say_notices(after, "after: ");
	if (!error)
		error = print(diff, settings->json);
	if (error)
		return fail(error);

	/* A check that could not be made must not pass. */
	if (!isnan(settings->diff.fail_above_percent) && eustall_diff_obstacle(diff)) {
		say("cannot check --fail-above: %s", eustall_diff_obstacle(diff));
		return STATUS_FAILED;
	}
	if (eustall_diff_has_regression(diff))
		return STATUS_REGRESSION;
	return before_status != STATUS_OK ? before_status : after_status;
}

static int run(int argc, char **argv)
{
	struct settings settings = {
		.diff.fail_above_percent = NAN,
		.diff.run_noise_percent = DEFAULT_NOISE_PERCENT,
	};
	int first;
	int status;
	if (!parse_options(&diff_command, argc, argv, &settings, &first, &status))
		return status;
	if (argc - first != 2)
		return usage_error(&diff_command,
				   "give two inputs: the run before and the run after");
	if (strcmp(argv[first], "-") == 0 && strcmp(argv[first + 1], "-") == 0)
		return usage_error(&diff_command, "only one input can be standard input");
	settings.diff.keeps_noise = settings.json;
	settings.diff.detailed_kernels = settings.diff.top
						 ?: settings.json ? EUSTALL_NO_LIMIT
								  : EUSTALL_DIFF_KERNELS_LISTED;
	return compare(argv + first, &settings);
}

static const struct option_spec options[] = {
	{ "fail-above", 0, "PERCENT", "Exit with 4 if the run or a kernel grew by more",
	  parse_percent, offsetof(struct settings, diff.fail_above_percent) },
	{ "noise", 0, "PERCENT", "How much equal runs vary on this machine (default 1)",
	  parse_percent, offsetof(struct settings, diff.run_noise_percent) },
	{ "format", 0, "text|json", "Output format (default text)", parse_json_choice,
	  offsetof(struct settings, json) },
	{ "top", 0, "N", "List this many kernels, and places in each", parse_count,
	  offsetof(struct settings, diff.top) },
	INPUT_OPTIONS(struct settings),
	{ 0 },
};

const struct command diff_command = {
	.name = "diff",
	.summary = "Tell whether a change helped, by comparing two runs",
	.arguments = "BEFORE AFTER [OPTION]...",
	.examples = "  eustall diff old.eustall new.eustall\n"
		    "  eustall diff main.db branch.eustall --fail-above 5\n",
	.options = options,
	.run = run,
};
