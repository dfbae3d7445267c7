/* Reports. Each takes its numbers from the store's views and leaves checking `out` to the caller.
 */
#pragma once

#include <stdio.h>

#include "store/store.h"

enum eustall_grouping {
	/** Whatever suits the format and what is known of the code. */
	EUSTALL_BY_DEFAULT,
	EUSTALL_BY_KERNEL,
	EUSTALL_BY_FUNCTION,
	EUSTALL_BY_LINE,
	EUSTALL_BY_IP,
};

struct eustall_report_options {
	enum eustall_grouping by;
	/** Rows to list; 0 for the format's default. */
	int64_t top;
	/** Source text comes only from the store or from beneath this directory. */
	const char *source_directory;
	bool colour;
	/** Width of the terminal; 0 if `out` is none. */
	int columns;
};

typedef struct eustall_error *eustall_report_fn(struct eustall_store *store,
						const struct eustall_report_options *options,
						FILE *out);

eustall_report_fn eustall_report_text;
eustall_report_fn eustall_report_json;
eustall_report_fn eustall_report_csv;
/** Stays under 10 MB by leaving out the least sampled rows, and says so on the page. */
eustall_report_fn eustall_report_html;
eustall_report_fn eustall_report_folded;
eustall_report_fn eustall_report_trace_event;
/** Source and assembly interleaved. `top` counts kernels. */
eustall_report_fn eustall_report_annotated;
