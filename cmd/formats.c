#include "formats.h"

#include <string.h>
#include <strings.h>

#define ANY_GROUPING (~0U)
#define FRAME_GROUPINGS                                                             \
	(1 << EUSTALL_BY_KERNEL | 1 << EUSTALL_BY_FUNCTION | 1 << EUSTALL_BY_LINE | \
	 1 << EUSTALL_BY_IP | 1 << EUSTALL_BY_STACK | 1 << EUSTALL_BY_RANGE)

/* The first match wins, so .trace.json comes before .json. */
// clang-format off
static const struct format formats[] = {
	{ "text", &eustall_text_report, { ".txt" }, ANY_GROUPING,
	  .takes_top = true, .shows_source = true },
	{ "trace-event", &eustall_trace_event_report, { ".trace.json", ".perfetto" },
	  .shows_slices = true, .omits_other_gpus = true },
	{ "csv", &eustall_csv_report, { ".csv" }, ANY_GROUPING,
	  .takes_top = true, .omits_loss = true },
	{ "html", &eustall_html_report, { ".html", ".htm" },
	  .takes_top = true, .shows_source = true, .shows_slices = true },
	{ "folded", &eustall_folded_report, { ".folded" }, FRAME_GROUPINGS,
	  .omits_loss = true },
	{ "pprof", &eustall_pprof_report, { ".pprof", ".pb.gz" }, FRAME_GROUPINGS,
	  .omits_loss = true, .is_binary = true },
	{ "json", &eustall_json_report, { ".json" }, ANY_GROUPING,
	  .takes_top = true, .shows_slices = true },
};
// clang-format on

const struct format *format_by_name(const char *name)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(formats); i++)
		if (strcasecmp(name, formats[i].name) == 0)
			return &formats[i];
	return NULL;
}

static bool has_extension(const char *path, const char *extension)
{
	return extension && strlen(path) >= strlen(extension) &&
	       strcasecmp(path + strlen(path) - strlen(extension), extension) == 0;
}

const struct format *format_by_path(const char *path)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(formats); i++)
		for (size_t j = 0; j < EUSTALL_ARRAY_SIZE(formats[i].extensions); j++)
			if (has_extension(path, formats[i].extensions[j]))
				return &formats[i];
	return NULL;
}
