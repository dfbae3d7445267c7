/* Runs one thread of a launch, with the lanes that each branch leaves on. */
#pragma once

#include "isa/replay/thread_state.h"

struct eustall_error *eustall_thread_prepare(struct eustall_thread *thread);
void eustall_thread_run(struct eustall_thread *thread, struct eustall_run run);
void eustall_thread_deinit(struct eustall_thread *thread);
