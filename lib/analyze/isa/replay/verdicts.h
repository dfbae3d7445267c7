/* Turns tallies into what is reported. */
#pragma once

#include "isa/replay/observer.h"

/** @param if_unseen Why no thread has come to it. */
struct eustall_access eustall_judge_access(const struct eustall_plan *plan, uint32_t index,
					   const struct eustall_tally *tally, uint32_t simd_width,
					   enum eustall_obstacle if_unseen);
struct eustall_loop_run eustall_judge_loop(const struct eustall_tally *tally);
