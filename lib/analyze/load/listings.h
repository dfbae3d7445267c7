#pragma once

#include "store/write.h"
#include "symbols/listing.h"

/** Store a kernel's instructions, lines, waits and hints, unless the store has better ones. */
struct eustall_error *eustall_load_listing(struct eustall_store *store, int64_t kernel,
					   const struct eustall_listing *listing);
