/* Which way the lanes go at a branch: their own, a guessed one, or one that they are forced to. */
#pragma once

#include "isa/replay/thread_state.h"

/** Returns the lanes that take it. */
uint32_t eustall_choose_lanes(struct eustall_thread *thread, const struct eustall_frame *frame,
			      uint32_t index, uint32_t destination);
/** For a jump through a register. Returns the instruction, or EUSTALL_NO_INDEX. */
uint32_t eustall_choose_entry(struct eustall_thread *thread, const struct eustall_frame *frame,
			      uint32_t index);
