#pragma once

#include "job/job.h"
#include "record/code.h"

/**
 * Find out whether this process is the one to record on its node. If not, this runs its command.
 *
 * @param[out] ret NULL unless it records for other ranks too.
 * @return false if record should return `*status` now.
 */
bool meet_ranks(const struct record_settings *settings, struct eustall_host **ret, int *status);
struct eustall_error *invite_ranks(struct eustall_host *host, const struct gpu_code *code);
