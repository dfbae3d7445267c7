/* The command that is being profiled. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

/**
 * Start a command, looked up in PATH. If it cannot be run, the error's os_code tells why.
 *
 * @param extra_environment NAME=VALUE entries that replace or add to ours, up to a NULL. May be
 * NULL.
 * @param mask The signal mask that it starts with.
 */
struct eustall_error *eustall_launch(char *const *command, char *const *extra_environment,
				     const sigset_t *mask, pid_t *ret);

/** As eustall_launch(), but the command replaces this process. Returns only on failure. */
struct eustall_error *eustall_launch_in_place(char *const *command, char *const *extra_environment);

/** @param[out] status As a shell gives it: 128 + N for signal N. */
bool eustall_launch_has_ended(pid_t pid, int *status);

/** Whether `pid` is a child of `ancestor`, or a child of one, and so on. */
bool eustall_process_descends_from(pid_t pid, pid_t ancestor);
