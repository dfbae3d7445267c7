/* Running sums: cycles in the flow of values that do nothing but add terms, for use after the loop.
 */
#pragma once

#include "isa/flow.h"
#include "isa/loops.h"
#include "isa/purposes.h"

/** Give their additions that purpose. */
struct eustall_error *eustall_find_running_sums(const struct eustall_parsed_code *code,
						const struct eustall_loops *loops,
						const struct eustall_flow *flow,
						struct eustall_contribution *contributions);
