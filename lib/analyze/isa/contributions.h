/* The mix, the purpose and the work of each instruction. */
#pragma once

#include "isa/flow.h"
#include "isa/purposes.h"
#include "isa/replay/plan.h"

/** @param contributions One for each instruction. Without a flow, none gets a purpose or a feed. */
struct eustall_error *eustall_find_contributions(const struct eustall_plan *plan,
						 const struct eustall_flow *flow,
						 struct eustall_contribution *contributions);
