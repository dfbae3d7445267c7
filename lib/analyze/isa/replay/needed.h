/* Which bytes of a kernel's payload an address or a branch can depend on. */
#pragma once

#include "gpu/payload.h"
#include "isa/replay/plan.h"

/** @param is_needed EUSTALL_MAX_PAYLOAD_BYTES items, which are false. */
struct eustall_error *eustall_find_needed_payload(const struct eustall_plan *plan,
						  const struct eustall_payload_layout *layout,
						  bool *is_needed);
