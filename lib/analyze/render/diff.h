/* A comparison of two runs. Checking `out` is left to the caller. */
#pragma once

#include "judge/diff.h"
#include "render/report.h"

/** The text lists so many kernels of each kind, unless the comparison has a `top`. */
#define EUSTALL_DIFF_KERNELS_LISTED 10

struct eustall_error *eustall_diff_print_text(const struct eustall_diff *diff,
					      const struct eustall_report_options *options,
					      FILE *out);
struct eustall_error *eustall_diff_print_json(const struct eustall_diff *diff, FILE *out);
