/* What a trace shows about whose work a stream's GPU did. */
#pragma once

#include "profile/profile.h"

/** Fill in, for each stream, a value of streams.work_of in schema/tables.sql. */
struct eustall_error *eustall_judge_gpu_use(const struct eustall_profile *profile,
					    const char **ret);
