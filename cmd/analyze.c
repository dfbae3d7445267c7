#include <string.h>

#include "formats.h"
#include "inputs.h"
#include "judge/notices.h"
#include "outputs.h"
#include "store/launches.h"
#include "store/run.h"

struct settings {
	struct input_options input;
	struct eustall_report_options report;
	const char *database;
	struct option_list outputs;
	/** NULL until given. */
	const struct format *format;
	bool force;
};

static const char *parse_format(void *field, const char *value)
{
	*(const struct format **)field = format_by_name(value);
	return format_by_name(value) ? NULL : "one of " FORMAT_NAMES;
}

static const char *parse_grouping(void *field, const char *value)
{
	static const char *const names[] = {
		[EUSTALL_BY_KERNEL] = "kernel", [EUSTALL_BY_FUNCTION] = "function",
		[EUSTALL_BY_LINE] = "line",	[EUSTALL_BY_IP] = "ip",
		[EUSTALL_BY_STACK] = "stack",	[EUSTALL_BY_RANGE] = "range",
		[EUSTALL_BY_LOOP] = "loop",	[EUSTALL_BY_CLASS] = "class",
	};
	for (enum eustall_grouping by = EUSTALL_BY_KERNEL; by < EUSTALL_ARRAY_SIZE(names); by++) {
		if (strcasecmp(value, names[by]) == 0) {
			*(enum eustall_grouping *)field = by;
			return NULL;
		}
	}
	return "kernel, function, line, ip, loop, class, stack or range";
}

/* With several outputs, --format is for those whose name does not tell. */
static const struct format *format_of(const struct settings *settings, const char *path)
{
	const struct format *named = format_by_path(path);
	if (settings->format && (!named || settings->outputs.count == 1))
		return settings->format;
	return strcmp(path, "-") == 0 ? format_by_name("text") : named;
}

static struct eustall_error *write_report(struct eustall_run_view *view,
					  const struct settings *settings, const char *path)
{
	struct eustall_output *output EUSTALL_AUTO(eustall_output_destroy) = NULL;
	EUSTALL_TRY(open_output(path, OUTPUT_REPORT, &output));
	if (format_of(settings, path)->is_binary && isatty(fileno(output->file)))
		return eustall_error_new("%s is binary; send it to a file or a pipe",
					 format_of(settings, path)->name);
	struct eustall_report_options options = settings->report;
	options.colour = wants_colour(output->file);
	options.columns = terminal_columns(output->file);
	EUSTALL_TRY(format_of(settings, path)->report->write(view, &options, output->file));
	EUSTALL_TRY(eustall_store_check(view->store));
	return eustall_output_commit(output);
}

static struct eustall_error *write_database(struct eustall_store *store, const char *path)
{
	struct eustall_output *output EUSTALL_AUTO(eustall_output_destroy) = NULL;
	EUSTALL_TRY(open_output(path, OUTPUT_DATABASE, &output));
	struct eustall_error *error =
		eustall_store_save(store, output->temporary_path, eustall_notice_text);
	if (error)
		return eustall_error_wrap(error, "cannot write %s", path);
	return eustall_output_commit(output);
}

static struct eustall_error *say_what_exports_omit(struct eustall_store *store)
{
	const struct eustall_overview_row *run = eustall_store_overview(store);
	const char *ending = "which this format cannot show; the text report tells more";
	if (run->windows > 0)
		say("data was lost, %s", ending);
	if (run->failed_streams)
		say("a stream failed, %s", ending);
	if (run->missing_pieces)
		say("pieces are missing, %s", ending);
	if (eustall_store_launch_overview(store)->may_be_short)
		say("some launches may be missing, so their counts are lower bounds and divide no samples");
	bool is_estimated = false;
	if (eustall_store_launch_overview(store)->has_stacks)
		EUSTALL_FOR_EACH(stack, eustall_select_call_stacks(store, EUSTALL_NO_LIMIT))
			is_estimated |= stack->estimated;
	if (is_estimated)
		say("where a kernel has several %s, their samples are estimates",
		    eustall_store_launch_overview(store)->has_calls ? "CPU stacks" : "ranges");
	return say_notices(store);
}

static void say_unused_options(const struct settings *settings)
{
	unsigned groupings = 0;
	bool takes_top = false, shows_source = false, shows_slices = settings->database;
	for (size_t i = 0; i < settings->outputs.count; i++) {
		const struct format *format = format_of(settings, settings->outputs.items[i]);
		groupings |= format->groupings;
		takes_top |= format->takes_top;
		shows_source |= format->shows_source;
		shows_slices |= format->shows_slices;
	}
	const struct eustall_report_options *report = &settings->report;
	const char *unused[] = {
		report->by && !(groupings >> report->by & 1) ? "this --by" : NULL,
		report->top && !takes_top ? "--top" : NULL,
		report->source_directory && !shows_source ? "--source-dir" : NULL,
		settings->input.slice_ns && !shows_slices ? "--slice" : NULL,
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(unused); i++)
		if (unused[i])
			say("%s has no effect on this format", unused[i]);
}

static struct eustall_error *write_outputs(struct eustall_run_view *view,
					   const struct settings *settings)
{
	struct eustall_store *store = view->store;
	if (settings->database)
		EUSTALL_TRY(write_database(store, settings->database));
	for (size_t i = 0; i < settings->outputs.count; i++)
		EUSTALL_TRY(write_report(view, settings, settings->outputs.items[i]));
	say_unused_options(settings);
	if (settings->input.count_suspect &&
	    eustall_store_overview(store)->counted_suspect_records <= 0)
		say("--count-suspect had no effect: no reads are suspect");
	const struct eustall_launch_overview_row *launches = eustall_store_launch_overview(store);
	if (settings->report.by == EUSTALL_BY_STACK && !launches->has_calls)
		say("there are no CPU stacks to rank; record with -g");
	if (settings->report.by == EUSTALL_BY_RANGE && !launches->has_ranges)
		say("there are no ranges to rank; %s",
		    !launches->are_known ? "they come with launches, which this input lacks"
		    : eustall_store_overview(store)->shader_samples
			    ? "in Vulkan, mark them with vkCmdBeginDebugUtilsLabelEXT()"
			    : "record with -g, and in PyTorch use torch.autograd.profiler.emit_itt()");
	bool loss_shown = false, gpus_shown = false;
	for (size_t i = 0; i < settings->outputs.count; i++) {
		const struct format *format = format_of(settings, settings->outputs.items[i]);
		loss_shown |= !format->omits_loss;
		gpus_shown |= !format->omits_loss && !format->omits_other_gpus;
	}
	if (loss_shown && !gpus_shown)
		say_other_gpus(store, "");
	return loss_shown ? NULL : say_what_exports_omit(store);
}

static struct eustall_detail detail_needed(const struct settings *settings)
{
	struct eustall_detail detail = { .is_saved = settings->database,
					 .launch_times = settings->database };
	for (size_t i = 0; i < settings->outputs.count; i++)
		eustall_detail_add(&detail, format_of(settings, settings->outputs.items[i])
						    ->report->needs(&settings->report));
	return detail;
}

/* Before any input is read, which can take long. */
static struct eustall_error *check_files(const struct settings *settings, char *const *inputs,
					 size_t count)
{
	const char *database = settings->database;
	if (database) {
		EUSTALL_TRY(
			check_output(database, OUTPUT_DATABASE, settings->force, inputs, count));
		EUSTALL_TRY(check_not_symbol_file(&settings->input, database));
	}
	for (size_t i = 0; i < settings->outputs.count; i++) {
		const char *path = settings->outputs.items[i];
		EUSTALL_TRY(check_output(path, OUTPUT_REPORT, settings->force, inputs, count));
		EUSTALL_TRY(check_not_symbol_file(&settings->input, path));
		if (database && same_destination(path, database))
			return eustall_error_new("%s cannot be both the database and a report",
						 path);
	}
	return check_source_directory(settings->report.source_directory ?: ".");
}

static int analyze(const struct settings *settings, char *const *inputs, size_t count)
{
	struct eustall_error *error = check_files(settings, inputs, count);
	if (error)
		return fail(error);
	struct eustall_run_view *view EUSTALL_AUTO(eustall_run_view_destroy) = NULL;
	int status = load_inputs(inputs, count, &settings->input, detail_needed(settings), &view);
	error = view ? write_outputs(view, settings) : NULL;
	return error ? fail(error) : status;
}

static int run(int argc, char **argv)
{
	struct settings settings = { 0 };
	int first;
	int status;
	if (!parse_options(&analyze_command, argc, argv, &settings, &first, &status))
		return status;
	if (first == argc)
		return usage_error(&analyze_command,
				   "give a trace, a database or another tool's profile");
	order_outputs(&settings.outputs);
	for (size_t i = 0; i < settings.outputs.count; i++)
		if (!format_of(&settings, settings.outputs.items[i]))
			return usage_error(
				&analyze_command,
				"cannot tell the format of %s; end it in " FORMAT_EXTENSIONS
				", or add --format (a database is written with --db)",
				settings.outputs.items[i]);
	return analyze(&settings, argv + first, (size_t)(argc - first));
}

static const struct option_spec options[] = {
	{ "output", 'o', "FILE", "Write a report, by extension (repeatable)", parse_list,
	  offsetof(struct settings, outputs) },
	{ "format", 0, FORMAT_NAMES, "Format of the report (default: text)", parse_format,
	  offsetof(struct settings, format) },
	{ "db", 0, "FILE", "Keep the SQLite database", parse_text,
	  offsetof(struct settings, database) },
	{ "force", 'f', NULL, "Replace an existing database", parse_flag,
	  offsetof(struct settings, force) },
	{ "by", 0, "kernel|function|line|ip|loop|class|stack|range", "What to rank", parse_grouping,
	  offsetof(struct settings, report.by) },
	{ "top", 0, "N", "List only the first N", parse_count,
	  offsetof(struct settings, report.top) },
	{ "slice", 0, "T", "Also count locations in time slices this wide", parse_duration,
	  offsetof(struct settings, input.slice_ns) },
	{ "all-frames", 0, NULL, "Keep the runtime's own frames in CPU stacks", parse_flag,
	  offsetof(struct settings, input.all_frames) },
	INPUT_OPTIONS(struct settings),
	{ "source-dir", 0, "DIR", "Look for source files beneath DIR (default: .)", parse_text,
	  offsetof(struct settings, report.source_directory) },
	{ 0 },
};

const struct command analyze_command = {
	.name = "analyze",
	.summary = "Rank stalls and show where data was lost",
	.arguments = "INPUT... [OPTION]...",
	.examples = "  eustall analyze run.eustall\n"
		    "  eustall analyze run.eustall -o report.html -o report.json\n"
		    "  eustall analyze *.eustall --db job.db\n",
	.options = options,
	.run = run,
};
