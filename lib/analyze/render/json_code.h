#pragma once

#include "render/json_writer.h"
#include "render/report.h"

/** The rankings of the JSON report: kernels, functions or lines, ips, causes and cause_lines. */
void eustall_json_code(struct eustall_json *json, struct eustall_store *store,
		       const struct eustall_report_options *options);
