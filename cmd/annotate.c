#include "inputs.h"
#include "render/report.h"

struct settings {
	struct input_options input;
	struct eustall_report_options report;
};

static const struct option_spec options[] = {
	{ "top", 0, "N", "List the N busiest kernels (default: 10)", parse_count,
	  offsetof(struct settings, report.top) },
	{ "source-only", 0, NULL, "List the source in line order, without instructions", parse_flag,
	  offsetof(struct settings, report.lists_source) },
	{ "all", 0, NULL, "List every instruction or line, not only those that matter", parse_flag,
	  offsetof(struct settings, report.lists_all) },
	{ "source-dir", 0, "DIR", "Look for source files beneath DIR (default: .)", parse_text,
	  offsetof(struct settings, report.source_directory) },
	INPUT_OPTIONS(struct settings),
	{ 0 },
};

static int run(int argc, char **argv)
{
	struct settings settings = { .report.source_directory = "." };
	int first;
	int status;
	if (!parse_options(&annotate_command, argc, argv, &settings, &first, &status))
		return status;
	if (first == argc)
		return usage_error(&annotate_command,
				   "give a trace, a database or another tool's profile");
	struct eustall_error *error = check_source_directory(settings.report.source_directory);
	if (error)
		return fail(error);

	struct eustall_run_view *view EUSTALL_AUTO(eustall_run_view_destroy) = NULL;
	status = load_inputs(argv + first, (size_t)(argc - first), &settings.input,
			     eustall_annotated_report.needs(&settings.report), &view);
	if (!view)
		return status;
	settings.report.colour = wants_colour(stdout);
	settings.report.columns = terminal_columns(stdout);
	error = eustall_annotated_report.write(view, &settings.report, stdout);
	if (!error)
		error = finish_stdout();
	return error ? fail(error) : status;
}

const struct command annotate_command = {
	.name = "annotate",
	.summary = "Show source and assembly with their stalls and causes",
	.arguments = "INPUT... [OPTION]...",
	.examples = "  eustall annotate run.eustall --kernel 'gemm*'\n"
		    "  eustall annotate run.eustall --top 1 --source-only\n"
		    "  eustall annotate run.eustall --source-dir ~/src/app | less\n",
	.options = options,
	.run = run,
};
