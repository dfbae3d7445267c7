/* Which way the lanes go at a branch: their own, a guessed one, or one that they are forced to. */
#pragma once

#include "isa/replay/thread_state.h"

/** Returns the lanes that take it. */
uint32_t eustall_choose_lanes(struct eustall_thread *thread, const struct eustall_frame *frame,
			      uint32_t index, uint32_t destination);
/** For a jump through a register. Returns the instruction, or EUSTALL_NO_INDEX. */
uint32_t eustall_choose_entry(struct eustall_thread *thread, const struct eustall_frame *frame,
			      uint32_t index);

/** Its bits are the lanes that a branch, or the predicate of a message, has let through. */
void eustall_note_outcome(struct eustall_thread *thread, const struct eustall_frame *frame,
			  uint32_t index, struct eustall_value taken);
/** The turns of a loop, and of those around it that end before `end`, are unknown. Returns whether
 * there are any. */
bool eustall_doubt_turns(struct eustall_thread *thread, uint32_t loop, uint32_t end,
			 uint32_t depends);
