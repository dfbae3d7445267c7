#pragma once

#include "profile/profile.h"
#include "store/write.h"

/** Store a kernel's instructions, lines, waits and hints, unless the store has better ones. */
struct eustall_error *eustall_load_listing(struct eustall_store *store, int64_t kernel,
					   const struct eustall_listing *listing);

/** Give the files of a kernel's listing the text that a trace has. `profile` may be NULL. */
struct eustall_error *eustall_load_sources(struct eustall_store *store, int64_t kernel,
					   const struct eustall_profile *profile);
