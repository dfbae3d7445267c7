/* Names for traces. The caller frees them. */
#pragma once

#include "base/error.h"

/** Expand %h (host), %p (process id), %q{VAR} (an environment variable) and %%. */
struct eustall_error *eustall_name_expand(const char *pattern, char **ret);

/** HOST-DATE-TIME-RANDOM.eustall, which no other run picks, even on a shared file system. */
struct eustall_error *eustall_name_invent(char **ret);
