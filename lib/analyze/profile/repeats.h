/* Whether a stream's newest records repeat earlier ones, as a replay of the rings does. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct eustall_repeats {
	/** Most of their runs of records came before. So do those of a spin loop. */
	bool are_stale;
	/** Many different runs came before: far more than chance or the stream's habits explain. */
	bool echo;
	/** A few long runs did, as when a small replay shares its read with real records. */
	bool faint_echo;
};

/**
 * @param hashes One for each record, the newest first. The first `new_count` are examined.
 * @param real_count How many of the next are known to be real, and show the stream's habits.
 */
struct eustall_error *eustall_find_repeats(const uint64_t *hashes, size_t count, size_t new_count,
					   size_t real_count, struct eustall_repeats *ret);
