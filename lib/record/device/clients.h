/* Private to this folder. */
#pragma once

#include "base/error.h"

/** The other processes that have such a descriptor, as in "a (pid 7) or b (pid 9)", or nothing. */
struct eustall_error *eustall_name_stream_holders(const char *stream_link, char *text, size_t size);
