#include <fcntl.h>
#include <string.h>

#include "command/name.h"
#include "record/ranks.h"
#include "record/session.h"

#define DEFAULT_RATE_CYCLES 1004
#define CONTROL_PREFIX "fifo:"

static const char *parse_gt(void *field, const char *value)
{
	int64_t id;
	const char *expected = parse_index(&id, value);
	return expected ? expected : parse_list(field, value);
}

static const char *parse_on_drop(void *field, const char *value)
{
	static const char *const names[] = { "adapt", "continue", "stop" };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(names); i++) {
		if (strcmp(value, names[i]) == 0) {
			*(enum on_drop *)field = (enum on_drop)i;
			return NULL;
		}
	}
	return "adapt, continue or stop";
}

static const char *parse_delay(void *field, const char *value)
{
	*(int64_t *)field = DELAY_UNTIL_ENABLED;
	if (strcmp(value, "-1") == 0 || !parse_time(field, value))
		return NULL;
	return "a time such as 250ms, 1.5s or 2m, or -1";
}

static const char *parse_control(void *field, const char *value)
{
	if (strncmp(value, CONTROL_PREFIX, strlen(CONTROL_PREFIX)) != 0 ||
	    parse_text(field, value + strlen(CONTROL_PREFIX)))
		return "fifo:CTL or fifo:CTL,ACK";
	return NULL;
}

/* Letter case tells 5M, a size, from 5m, a time. */
static const char *parse_piece_limit(void *field, const char *value)
{
	static const char units[] = "BKMG";
	static const char expected[] =
		"a size such as 500K, 100M or 2G, or a time such as 30s or 5m";
	struct piece_limit *limit = field;
	*limit = (struct piece_limit){ 0 };
	const char *suffix = value + strspn(value, "0123456789.");
	const char *unit = *suffix && !suffix[1] ? strchr(units, *suffix) : NULL;
	if (!unit)
		return parse_duration(&limit->age_ns, value) ? expected : NULL;

	char *end;
	double size_bytes = strtod(value, &end) * (double)(1 << 10 * (unit - units));
	if (end != suffix || size_bytes < 1 || size_bytes > 1e18)
		return expected;
	limit->size_bytes = (uint64_t)size_bytes;
	return NULL;
}

#define FIELD(name) offsetof(struct record_settings, name)

static const struct option_spec options[] = {
	{ "output", 'o', "FILE", "The trace; - for a pipe; expands %h, %p, %q{VAR}", parse_text,
	  FIELD(output) },
	{ "force", 'f', NULL, "Replace an existing trace", parse_flag, FIELD(force) },
	{ "device", 'd', "DEVICE", "Only this GPU: a node, PCI address or index", parse_list,
	  FIELD(devices) },
	{ "gt", 0, "N", "Only this GT (tile) of each GPU", parse_gt, FIELD(gts) },
	{ "rate", 0, "CYCLES", "Cycles between samples (default: 1004)", parse_count,
	  FIELD(rate_cycles) },
	{ "duration", 0, "T", "Stop recording after this long", parse_duration,
	  FIELD(duration_ns) },
	{ "note", 0, "TEXT", "Keep a remark in the trace", parse_text, FIELD(note) },
	{ "interval", 0, "T", "Read the driver only this often, to save CPU", parse_duration,
	  FIELD(interval_ns) },
	{ "on-drop", 0, "adapt|continue|stop", "What to do about lost records (default: adapt)",
	  parse_on_drop, FIELD(on_drop) },
	{ "no-symbols", 0, NULL, "Do not capture the command's GPU code", parse_flag,
	  FIELD(no_symbols) },
	{ "embed-source", 0, NULL, "Put the kernels' source files into the trace", parse_flag,
	  FIELD(embed_source) },
	{ "call-graph", 'g', NULL, "Keep the CPU stack of each launch", parse_flag,
	  FIELD(call_graph) },
	{ "gpu-time", 0, NULL, "Time launches on the GPU (experimental)", parse_flag,
	  FIELD(gpu_time) },
	{ "no-launches", 0, NULL, "Do not observe the command's launches", parse_flag,
	  FIELD(no_launches) },
	{ "no-arguments", 0, NULL, "Keep none of the arguments of launches", parse_flag,
	  FIELD(no_arguments) },
	{ "delay", 'D', "T", "Begin sampling after this long; -1 starts paused", parse_delay,
	  FIELD(delay_ns) },
	{ "control", 0, "fifo:CTL[,ACK]", "Take enable, disable and stop from a named pipe",
	  parse_control, FIELD(control) },
	{ "switch-output", 0, "SIZE|TIME", "Begin a new file at this size or age",
	  parse_piece_limit, FIELD(piece) },
	{ "switch-max-files", 0, "N", "Keep only the newest N of those files", parse_count,
	  FIELD(max_pieces) },
	{ 0 },
};

static const char *find_conflict(const struct record_settings *settings)
{
	bool splits = splits_output(settings);
	if (settings->max_pieces && !splits)
		return "--switch-max-files needs --switch-output";
	if (splits && settings->output && strcmp(settings->output, "-") == 0)
		return "--switch-output needs a file name, not -o -";
	if (settings->delay_ns == DELAY_UNTIL_ENABLED && !settings->control)
		return "-D -1 needs --control, or nothing could begin the sampling";
	if (settings->embed_source && (settings->no_symbols || !settings->command_count))
		return "--embed-source needs a command, and cannot go with --no-symbols";
	if ((settings->call_graph || settings->gpu_time) &&
	    (settings->no_symbols || settings->no_launches || !settings->command_count))
		return "-g and --gpu-time need a command, and cannot go with --no-symbols or --no-launches";
	return NULL;
}

/* If standard error is closed, the trace must not take its number and receive our messages. */
static void fill_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY | O_CLOEXEC) < 0)
			return;
}

static int run(int argc, char **argv)
{
	struct record_settings settings = { .rate_cycles = DEFAULT_RATE_CYCLES };
	int first;
	int status;
	if (!parse_options(&record_command, argc, argv, &settings, &first, &status))
		return status;
	settings.command = argv + first;
	settings.command_count = argc - first;
	const char *conflict = find_conflict(&settings);
	if (conflict)
		return usage_error(&record_command, "%s", conflict);

	fill_standard_descriptors();
	char *path EUSTALL_AUTO(free) = NULL;
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		settings.output ? eustall_name_expand(settings.output, &path)
				: eustall_name_invent(&path);
	if (error && !error->os_code)
		return usage_error(&record_command, "--output '%s': %s", settings.output,
				   error->message);
	if (error) {
		say("%s", error->message);
		return STATUS_RECORDER_FAILED;
	}
	settings.output = path;

	struct eustall_host *host EUSTALL_AUTO(eustall_host_destroy) = NULL;
	return meet_ranks(&settings, &host, &status) ? run_session(&settings, host) : status;
}

const struct command record_command = {
	.name = "record",
	.summary = "Sample EU stalls into a trace",
	.arguments = "[OPTION]... [-- COMMAND [ARGUMENT]...]",
	.examples = "  eustall record -o run.eustall -- ./app\n"
		    "  eustall record --duration 10s\n"
		    "  eustall record -D 30s --switch-output 100M -o %h.eustall -- ./train\n",
	.options = options,
	.options_come_first = true,
	.run = run,
};
