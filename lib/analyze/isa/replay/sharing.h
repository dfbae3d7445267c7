/*
 * Finds whether threads ask for the same addresses. It compares an access's first execution in one
 * thread with those in a near and a far thread along each dimension of the launch.
 */
#pragma once

#include "isa/replay/prober.h"

/** The replay must have its patterns and turns. */
struct eustall_error *eustall_find_sharing(struct eustall_prober *prober,
					   struct eustall_replay *replay);
