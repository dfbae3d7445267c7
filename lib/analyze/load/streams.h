#pragma once

#include "load/loader.h"

/**
 * Store the streams of a profile, with their topology, windows and events.
 *
 * @param id Of the trace.
 * @param[out] ids One for each stream.
 */
struct eustall_error *eustall_load_streams(struct eustall_store *store,
					   const struct eustall_profile *profile, int64_t id,
					   int64_t *ids);
