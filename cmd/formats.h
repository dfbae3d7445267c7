/* The report formats of analyze, by name and by file extension. */
#pragma once

#include "render/report.h"

/** For an option table. */
#define FORMAT_NAMES "text|json|csv|html|folded|pprof|trace-event"
/** For an error message. */
#define FORMAT_EXTENSIONS ".txt, .json, .csv, .html, .folded, .pprof or .trace.json"

struct format {
	const char *name;
	const struct eustall_report *report;
	const char *extensions[2];
	/** A bit for each enum eustall_grouping that changes it. */
	unsigned groupings;
	bool takes_top, shows_source, shows_slices;
	/** It has no place for drop windows. */
	bool omits_loss;
	/** It has drop windows, but no place for the GPUs that the report leaves out. */
	bool omits_other_gpus;
	bool is_binary;
};

/** NULL if unknown. */
const struct format *format_by_name(const char *name);
/** By extension, in any letter case. NULL if unknown. */
const struct format *format_by_path(const char *path);
