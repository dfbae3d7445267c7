/* The parts of the JSON report that are about launches. */
#pragma once

#include "render/json_writer.h"
#include "render/report.h"

/** As members of the kernel's object. */
void eustall_json_kernel_launches(struct eustall_json *json, struct eustall_store *store,
				  int64_t kernel);
/** As members of the report. */
void eustall_json_launches(struct eustall_json *json, struct eustall_store *store,
			   const struct eustall_report_options *options);
