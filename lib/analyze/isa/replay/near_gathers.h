/* Finds the gathers whose data only chooses among neighbours, as in b[a[i] < 0 ? i + 1 : i - 1]. */
#pragma once

#include "isa/replay/prober.h"

/** The replay must have its patterns. */
struct eustall_error *eustall_find_near_gathers(struct eustall_prober *prober,
						struct eustall_replay *replay);
