/* Which instructions of a kernel matter to one who wants it faster. */
#pragma once

#include "base/array.h"
#include "store/code.h"

/** Of the possible causes of one wait. */
#define EUSTALL_CAUSES_LISTED 4

/** Zero-initialise. */
struct eustall_highlights {
	/** One for each row of the kernel's listing, or of the bare addresses. */
	EUSTALL_ARRAY(struct eustall_highlight {
		int64_t offset;
		/** Its samples, or the stalls that it causes. */
		int64_t weight;
		bool is_shown;
	})
	rows;
};

/** The hot instructions, their causes and loops, and some on each side. */
struct eustall_error *eustall_highlights_choose(struct eustall_store *store,
						const struct eustall_kernel_total_row *code,
						struct eustall_highlights *highlights);
void eustall_highlights_deinit(struct eustall_highlights *highlights);
