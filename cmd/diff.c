#include <math.h>
#include <string.h>

#include "formats.h"
#include "inputs.h"
#include "outputs.h"
#include "render/diff.h"

#define DEFAULT_NOISE_PERCENT 1

struct settings {
	struct input_options input;
	struct eustall_diff_options diff;
	struct option_list pairs;
	struct option_list outputs;
	/** NULL until given. */
	const struct eustall_diff_report *report;
	bool force;
};

static const struct eustall_diff_report *report_of_format(const struct format *format)
{
	const struct eustall_report *report = format ? format->report : NULL;
	return report == &eustall_text_report	? &eustall_diff_text_report
	       : report == &eustall_json_report ? &eustall_diff_json_report
	       : report == &eustall_html_report ? &eustall_diff_html_report
						: NULL;
}

static const char *parse_format(void *field, const char *value)
{
	const struct eustall_diff_report **report = field;
	*report = report_of_format(format_by_name(value));
	return *report ? NULL : "text, json or html";
}

static const char *parse_pair(void *field, const char *value)
{
	const char *sign = *value ? strchr(value + 1, '=') : NULL;
	return sign && sign[1] ? parse_list(field, value)
			       : "two names of kernels, as in gemm=gemm_tiled";
}

static const char *parse_accept(void *field, const char *value)
{
	return eustall_diff_accept(field, value)
		       ? NULL
		       : "a weakness that eustall-diff(1) lets you accept, such as paused";
}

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

/* With several outputs, --format is for those whose name does not tell. */
static const struct eustall_diff_report *report_of(const struct settings *settings,
						   const char *path)
{
	const struct eustall_diff_report *named = report_of_format(format_by_path(path));
	if (settings->report && (!named || settings->outputs.count == 1))
		return settings->report;
	return strcmp(path, "-") == 0 ? &eustall_diff_text_report : named;
}

static struct eustall_error *write_report(const struct eustall_diff *diff,
					  const struct settings *settings, const char *path)
{
	struct eustall_output *output EUSTALL_AUTO(eustall_output_destroy) = NULL;
	EUSTALL_TRY(open_output(path, OUTPUT_REPORT, &output));
	struct eustall_report_options terminal = { .colour = wants_colour(output->file),
						   .columns = terminal_columns(output->file) };
	EUSTALL_TRY(report_of(settings, path)->write(diff, &terminal, output->file));
	return eustall_output_commit(output);
}

static struct eustall_error *write_outputs(const struct eustall_diff *diff,
					   const struct settings *settings)
{
	for (size_t i = 0; i < settings->outputs.count; i++)
		EUSTALL_TRY(write_report(diff, settings, settings->outputs.items[i]));
	return NULL;
}

static struct eustall_error *check_files(const struct settings *settings, char *const *paths)
{
	for (size_t i = 0; i < settings->outputs.count; i++) {
		const char *path = settings->outputs.items[i];
		EUSTALL_TRY(check_output(path, OUTPUT_REPORT, settings->force, paths, 2));
		EUSTALL_TRY(check_not_symbol_file(&settings->input, path));
	}
	return check_source_directory(settings->diff.source_directory ?: ".");
}

static bool shows_text(const struct settings *settings)
{
	for (size_t i = 0; i < settings->outputs.count; i++)
		if (strcmp(settings->outputs.items[i], "-") == 0 &&
		    report_of(settings, "-") == &eustall_diff_text_report)
			return true;
	return false;
}

static int compare(char *const *paths, const struct settings *settings)
{
	struct eustall_error *error = check_files(settings, paths);
	if (error)
		return fail(error);
	struct eustall_run_view *before EUSTALL_AUTO(eustall_run_view_destroy) = NULL;
	struct eustall_run_view *after EUSTALL_AUTO(eustall_run_view_destroy) = NULL;
	int status = load_two_inputs(paths, &settings->input, eustall_diff_needs(&settings->diff),
				     &before, &after);
	if (status == STATUS_FAILED)
		return STATUS_FAILED;

	struct eustall_diff *diff EUSTALL_AUTO(eustall_diff_destroy) = NULL;
	error = eustall_diff_create(before, after, &settings->diff, &diff);
	/* Comparing can add notices, about the code that it has read. */
	error = error ?: say_notices_of_both(before->store, after->store) ?: write_outputs(diff, settings);
	if (error)
		return fail(error);

	enum eustall_gate gate = eustall_diff_gate(diff);
	if (gate == EUSTALL_GATE_NONE || gate == EUSTALL_GATE_PASSED)
		return status;
	/* The log of a job that fails should say why. */
	if (gate != EUSTALL_GATE_REGRESSION || !shows_text(settings))
		say("%s%s", gate == EUSTALL_GATE_INCONCLUSIVE ? "inconclusive: " : "",
		    eustall_diff_gate_text(diff));
	return gate == EUSTALL_GATE_REGRESSION ? STATUS_REGRESSION : STATUS_FAILED;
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
	order_outputs(&settings.outputs);
	for (size_t i = 0; i < settings.outputs.count; i++) {
		const struct eustall_diff_report *report =
			report_of(&settings, settings.outputs.items[i]);
		if (!report)
			return usage_error(
				&diff_command,
				"cannot tell the format of %s; end it in .txt, .json or .html, or add --format",
				settings.outputs.items[i]);
		settings.diff.keeps_noise |= report->keeps_noise;
		settings.diff.detailed_kernels =
			EUSTALL_MAX(settings.diff.detailed_kernels,
				    settings.diff.top ?: report->detailed_kernels);
	}
	settings.diff.pairs = settings.pairs.items;
	settings.diff.pair_count = settings.pairs.count;
	return compare(argv + first, &settings);
}

static const struct option_spec options[] = {
	{ "fail-above", 0, "PERCENT", "Exit with 4 if the run or a kernel grew by more",
	  parse_percent, offsetof(struct settings, diff.fail_above_percent) },
	{ "accept", 0, "WEAKNESS", "Take this weakness to be harmless (repeatable)", parse_accept,
	  offsetof(struct settings, diff) },
	{ "noise", 0, "PERCENT", "How much equal runs vary on this machine (default 1)",
	  parse_percent, offsetof(struct settings, diff.run_noise_percent) },
	{ "pair", 0, "OLD=NEW", "Compare these kernels with each other (repeatable)", parse_pair,
	  offsetof(struct settings, pairs) },
	{ "output", 'o', "FILE", "Write a report, by extension (repeatable)", parse_list,
	  offsetof(struct settings, outputs) },
	{ "format", 0, "text|json|html", "Format of the report (default: text)", parse_format,
	  offsetof(struct settings, report) },
	{ "force", 'f', NULL, "Let a report replace a trace or a database", parse_flag,
	  offsetof(struct settings, force) },
	{ "top", 0, "N", "List this many kernels, and places in each", parse_count,
	  offsetof(struct settings, diff.top) },
	INPUT_OPTIONS(struct settings),
	{ "source-dir", 0, "DIR", "Look for source files beneath DIR (default: .)", parse_text,
	  offsetof(struct settings, diff.source_directory) },
	{ 0 },
};

const struct command diff_command = {
	.name = "diff",
	.summary = "Tell whether a change helped, by comparing two runs",
	.arguments = "BEFORE AFTER [OPTION]...",
	.examples = "  eustall diff old.eustall new.eustall\n"
		    "  eustall diff old.eustall new.eustall -o diff.html\n"
		    "  eustall diff main.db branch.eustall --fail-above 5\n",
	.options = options,
	.run = run,
};
