/*
 * The environment as the user gave it.
 *
 * In a program with file capabilities, the C library hides LD_LIBRARY_PATH, TMPDIR and other
 * variables that could steer it. They must stay hidden from this process while it has privilege,
 * but the command needs them.
 */
#pragma once

#include "base/error.h"

/** As getenv(). */
const char *eustall_environment_get(const char *name);

/**
 * Every variable, for exec. The caller frees the array, which borrows its strings.
 *
 * @param extra NAME=VALUE entries that replace or add to the user's, up to a NULL. May be NULL.
 */
struct eustall_error *eustall_environment_list(char *const *extra, char ***ret);

/**
 * The kernel also lowers such a program's stack limit to 8 MiB, and keeps no note of what it was.
 * This takes that of the parent, which is the user's shell as a rule.
 */
void eustall_environment_restore_stack_limit(void);
