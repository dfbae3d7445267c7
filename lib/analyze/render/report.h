/* Reports. Each takes its numbers from the view of a run, and leaves checking `out` to the caller.
 */
#pragma once

#include <stdio.h>

#include "view/rankings.h"

struct eustall_report_options {
	enum eustall_grouping by;
	/** Rows to list; 0 for the format's default. */
	int64_t top;
	/** Source text comes only from the store or from beneath this directory. */
	const char *source_directory;
	/** Whether a listing has every instruction, or every line. */
	bool lists_all;
	/** Whether it has a kernel's source in place of its instructions. */
	bool lists_source;
	bool colour;
	/** Width of the terminal; 0 if `out` is none. */
	int columns;
};

static inline int64_t eustall_report_limit(const struct eustall_report_options *options,
					   int64_t otherwise)
{
	return options->top ? options->top : otherwise;
}

struct eustall_report {
	struct eustall_error *(*write)(struct eustall_run_view *run,
				       const struct eustall_report_options *options, FILE *out);
	/** What the store must be sealed with, at least. */
	struct eustall_detail (*needs)(const struct eustall_report_options *options);
};

static inline struct eustall_detail
eustall_report_needs_all(const struct eustall_report_options *options)
{
	(void)options;
	return eustall_every_location();
}

extern const struct eustall_report eustall_text_report;
extern const struct eustall_report eustall_json_report;
extern const struct eustall_report eustall_csv_report;
/** Stays under 10 MB by leaving out the least sampled rows, and says so on the page. */
extern const struct eustall_report eustall_html_report;
extern const struct eustall_report eustall_folded_report;
extern const struct eustall_report eustall_pprof_report;
extern const struct eustall_report eustall_trace_event_report;
/** Source and assembly interleaved. `top` counts kernels. */
extern const struct eustall_report eustall_annotated_report;
