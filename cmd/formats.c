#include "formats.h"

#include <string.h>
#include <strings.h>

/* The first match wins, so .trace.json comes before .json. */
static const struct format formats[] = {
	{ "text", &eustall_text_report, { ".txt" } },
	{ "trace-event", &eustall_trace_event_report, { ".trace.json", ".perfetto" } },
	{ "csv", &eustall_csv_report, { ".csv" }, .omits_loss = true },
	{ "html", &eustall_html_report, { ".html", ".htm" } },
	{ "folded", &eustall_folded_report, { ".folded" }, .omits_loss = true },
	{ "pprof",
	  &eustall_pprof_report,
	  { ".pprof", ".pb.gz" },
	  .omits_loss = true,
	  .is_binary = true },
	{ "json", &eustall_json_report, { ".json" } },
};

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
