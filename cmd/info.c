#include "render/info.h"

#include "base/file.h"
#include "command.h"
#include "device/device.h"

struct settings {
	bool json;
};

/** What the probes said. The info quotes them, so they live as long. */
struct refusals {
	EUSTALL_ARRAY(struct eustall_error *) list;
};

static void refusals_deinit(struct refusals *refusals)
{
	for (size_t i = 0; i < refusals->list.count; i++)
		eustall_error_destroy(refusals->list.items[i]);
	free(refusals->list.items);
}

static struct eustall_error *print_info(const struct eustall_info *info,
					const struct settings *settings)
{
	if (settings->json)
		EUSTALL_TRY(eustall_info_print_json(info, stdout));
	else
		eustall_info_print_text(info, stdout);
	return finish_stdout();
}

static struct eustall_error *add_gts(const struct eustall_device *device, struct refusals *refusals,
				     struct eustall_info_device *entry)
{
	size_t usable = 0;
	EUSTALL_TRY(EUSTALL_RESERVE(&refusals->list, device->gts.count));
	for (size_t i = 0; i < device->gts.count; i++) {
		struct eustall_info_gt gt = { &device->gts.items[i], device->why_not };
		struct eustall_error *refusal = gt.why_not ? NULL : eustall_stream_probe(device, i);
		if (eustall_error_is_nomem(refusal))
			return refusal;
		if (refusal) {
			refusals->list.items[refusals->list.count++] = refusal;
			gt.why_not = refusal->message;
		}
		usable += !gt.why_not;
		EUSTALL_TRY(EUSTALL_APPEND(&entry->gts, gt));
	}
	if (entry->gts.count && !usable)
		entry->why_not = entry->gts.items[0].why_not;
	return NULL;
}

static struct eustall_error *show_machine(const struct settings *settings)
{
	struct eustall_devices *devices EUSTALL_AUTO(eustall_devices_destroy) = NULL;
	struct refusals refusals EUSTALL_CLEANUP(refusals_deinit) = { 0 };
	struct eustall_info info EUSTALL_CLEANUP(eustall_info_deinit) = { 0 };
	EUSTALL_TRY(eustall_devices_find(&devices));
	for (size_t i = 0; i < devices->list.count; i++) {
		const struct eustall_device *device = &devices->list.items[i];
		struct eustall_info_device entry = {
			.identity = &device->identity,
			.node_path = device->node_path,
			.why_not = device->why_not,
			.rates_cycles = device->rates_cycles,
			.rate_count = device->rate_count,
		};
		EUSTALL_TRY(EUSTALL_APPEND(&info.devices, entry));
		EUSTALL_TRY(add_gts(device, &refusals, &info.devices.items[i]));
	}
	if (!devices->list.count)
		say(EUSTALL_NO_GPU_MESSAGE);
	return print_info(&info, settings);
}

static struct eustall_error *show_trace(const char *path, const struct settings *settings,
					bool *whole)
{
	int fd EUSTALL_AUTO(close) = -1;
	struct eustall_trace *trace EUSTALL_AUTO(eustall_trace_close) = NULL;
	struct eustall_info info EUSTALL_CLEANUP(eustall_info_deinit) = { 0 };
	EUSTALL_TRY(eustall_open_seekable(path, &fd));
	EUSTALL_TRY(eustall_trace_open(fd, path, &trace));
	EUSTALL_TRY(eustall_info_from_trace(trace, path, &info));
	*whole = eustall_info_is_whole(&info);
	if (!*whole)
		say("%s is %s", path, info.damaged_parts ? "damaged" : "cut short");
	if (trace->version < 3 && trace->modules.count)
		say("%s has format version %u, so its modules are whole and can hold source text and "
		    "build options; record again before you pass it on",
		    path, trace->version);
	return print_info(&info, settings);
}

static int run(int argc, char **argv)
{
	struct settings settings = { 0 };
	int first;
	int status;
	if (!parse_options(&info_command, argc, argv, &settings, &first, &status))
		return status;
	if (argc - first > 1)
		return usage_error(&info_command, "give at most one trace");

	bool whole = true;
	struct eustall_error *error =
		first < argc ? show_trace(argv[first], &settings, &whole) : show_machine(&settings);
	if (error)
		return fail(error);
	return whole ? STATUS_OK : STATUS_DAMAGED;
}

static const struct option_spec options[] = {
	{ "format", 0, "text|json", "The form of the output (default: text)", parse_json_choice,
	  offsetof(struct settings, json) },
	{ 0 },
};

const struct command info_command = {
	.name = "info",
	.summary = "Show which GPUs here can sample, or what a trace holds",
	.arguments = "[TRACE] [OPTION]...",
	.examples = "  eustall info\n"
		    "  eustall info run.eustall --format json\n",
	.options = options,
	.run = run,
};
