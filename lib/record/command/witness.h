/*
 * Tells a signal that was sent to this process alone from one that was sent to its whole group or
 * job, which the command has had already. The kernel does not say which it was, so an idle child,
 * the witness, is asked whether the same signal reached it too.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

/** Zero-initialise. Without a witness, no signal was seen. */
struct eustall_witness {
	pid_t pid;
	int fd;
};

/** @param command Part of main()'s arguments. The witness goes by it, and not by our name. */
struct eustall_error *eustall_witness_start(struct eustall_witness *witness, char *const *command);
void eustall_witness_deinit(struct eustall_witness *witness);

/** Whether `sender` sent it this signal since it was last asked. */
bool eustall_witness_saw(const struct eustall_witness *witness, int signal, pid_t sender);
/** Make it forget all that it has had so far. */
void eustall_witness_forget(const struct eustall_witness *witness);
