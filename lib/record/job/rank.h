/* Recognising the ranks of a parallel job by what their launcher puts in their environment. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/digest.h"
#include "command/process.h"

struct eustall_rank {
	/** Equal for the ranks of one user and job step on this node. */
	struct eustall_digest job;
	/** Unique among them. */
	uint32_t number;
	/** What users know it by. */
	uint32_t job_wide_number;
	/** How many they are, or 0 if the launcher does not say. */
	uint32_t count;
	/** The process that started them. */
	pid_t launcher;
};

/** `ret->count` is 1 for a process that is no rank, is alone on its node, or cannot be seen. */
struct eustall_error *eustall_rank_of(pid_t pid, struct eustall_rank *ret);
