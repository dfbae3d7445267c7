/* Keeps passwords and tokens on a command line out of the trace, which people pass on. */
#pragma once

#include "base/words.h"
#include "trace/frame.h"

/**
 * Copy a command, with *** for the value of each variable and option whose name says that it is
 * secret, also within a script that follows -c, and for the password in a URL.
 */
struct eustall_error *eustall_mask_secrets(char *const *command, struct eustall_words *ret);

/** The same for free text, which is read as a script is. The caller frees the copy. */
struct eustall_error *eustall_mask_secrets_in_text(const char *text, char **ret);

/** If a frame of a stack is a range, point `frame` at a copy in `room` whose name is masked. */
struct eustall_error *eustall_mask_frame(const char **frame, char room[EUSTALL_MAX_FRAME_BYTES]);
