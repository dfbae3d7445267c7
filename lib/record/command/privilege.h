/* Giving up the rights that sampling needs. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

/** Who ran sudo to become root, if anyone did. */
bool eustall_invoking_user(uid_t *user_ret, gid_t *group_ret);

/**
 * Note whose process is about to send code. Root must not read it with more rights than that
 * user's.
 *
 * @return Whether eustall_privilege_drop() now gives up more than before.
 */
bool eustall_privilege_note_sender(uid_t user, gid_t group);

/**
 * Give up every capability for good. Root becomes the user who ran sudo, or else the sender of the
 * code. Not even exec brings any of it back. The variables that the C library hid return to the
 * environment.
 *
 * Call it in a process with one thread, such as a forked child, which must not go on if it fails.
 * Open descriptors stay open.
 */
struct eustall_error *eustall_privilege_drop(void);

/**
 * Give up only what the program's file conferred, as by setcap, and keep the rights of whoever
 * ran it. Returns false, with errno set, on failure. Safe between fork and exec.
 */
bool eustall_privilege_drop_from_file(void);
