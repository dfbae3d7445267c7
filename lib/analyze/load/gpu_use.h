/* What a trace shows about whose work a stream's GPU did. */
#pragma once

#include "profile/profile.h"

/** The values of streams.work_of in schema/tables.sql. */
enum eustall_work_of {
	/** The trace cannot tell where the command worked. */
	EUSTALL_WORK_UNSEEN,
	EUSTALL_WORK_OF_KERNELS,
	EUSTALL_WORK_OF_COMMAND,
	EUSTALL_WORK_OF_OTHERS,
	EUSTALL_WORK_OF_NOBODY,
	EUSTALL_WORK_OF_UNKNOWN,
};

/** Fills in one for each stream. */
struct eustall_error *eustall_judge_gpu_use(const struct eustall_profile *profile,
					    enum eustall_work_of *ret);
