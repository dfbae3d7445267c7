/* The steps of integer divisions by a variable, for which these GPUs have no instruction. */
#pragma once

#include "isa/flow.h"
#include "isa/purposes.h"

/** Whether it is the product with which Mesa turns a divisor's reciprocal into an integer. */
bool eustall_scales_reciprocal(const struct eustall_instruction *instruction);

/** Give them their purpose. */
struct eustall_error *eustall_find_divisions(const struct eustall_parsed_code *code,
					     const struct eustall_blocks *blocks,
					     const struct eustall_flow *flow,
					     struct eustall_contribution *contributions);
