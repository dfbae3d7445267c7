#pragma once

#include "render/json_writer.h"
#include "render/report.h"

/** The rankings of the JSON report: kernels, functions or lines, ips, causes and cause_lines. */
struct eustall_error *eustall_json_code(struct eustall_json *json,
					const struct eustall_run_view *run,
					const struct eustall_report_options *options);
