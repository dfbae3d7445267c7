/* The pattern of each memory access across the lanes of a thread. eustall-symbols(7) has the
 * method. */
#pragma once

#include "isa/replay.h"
#include "isa/thread.h"

/**
 * @param is_whole Without all instructions nothing is run, and only rectangles are known.
 * @param accesses One for each instruction.
 */
struct eustall_error *eustall_find_accesses(const struct eustall_replayed *replay, bool is_whole,
					    struct eustall_access *accesses);
