/* A comparison of two runs. Checking `out` is left to the caller. */
#pragma once

#include "judge/diff.h"
#include "render/report.h"

struct eustall_diff_report {
	struct eustall_error *(*write)(const struct eustall_diff *diff,
				       const struct eustall_report_options *options, FILE *out);
	/** What it needs of the comparison, as in struct eustall_diff_options. */
	int64_t detailed_kernels;
	bool keeps_noise;
};

extern const struct eustall_diff_report eustall_diff_text_report;
extern const struct eustall_diff_report eustall_diff_json_report;
extern const struct eustall_diff_report eustall_diff_html_report;
