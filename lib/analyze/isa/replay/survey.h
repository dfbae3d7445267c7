/* Chooses the launches, groups and threads to replay, so that a few stand for all. */
#pragma once

#include "gpu/payload.h"
#include "isa/replay/plan.h"

/** @param replay Its arrays are there. */
struct eustall_error *eustall_survey(const struct eustall_plan *plan,
				     const struct eustall_kernel_launches *launches, uint32_t steps,
				     struct eustall_replay *replay);
