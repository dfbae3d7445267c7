/*
 * What only chosen threads can tell. Whether threads share addresses shows in an access's first
 * execution in one thread, and in a near and a far one along each dimension of the launch.
 */
#pragma once

#include "isa/replay/thread_state.h"

/** Adds to a replay that is otherwise complete. The thread's steps are all spent on this. */
struct eustall_error *eustall_probe(struct eustall_thread *thread,
				    const struct eustall_kernel_launches *launches,
				    const struct eustall_launch_sample *sample,
				    struct eustall_replay *replay);
