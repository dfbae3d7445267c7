/* What a compute shader's code tells of how its threads start, and of where its arguments are. */
#pragma once

#include "isa/uses.h"

/** Fill in the start of a shader that has no walker. What the code leaves open stays unknown. */
void eustall_infer_start(const struct eustall_uses *uses, struct eustall_parsed_code *code);

/**
 * Make loads of arguments of those that go through the pointer in the inline payload. They get a
 * scale of 0, so that their offset alone is their address.
 */
struct eustall_error *eustall_mark_argument_loads(const struct eustall_blocks *blocks,
						  const struct eustall_uses *uses,
						  struct eustall_parsed_code *code);
