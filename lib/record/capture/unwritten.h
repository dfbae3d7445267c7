/*
 * Keeps ring memory that the GPU never wrote out of the trace.
 *
 * After a reset, Linux 6.15 to 7.1 deliver the rest of each ring, whose pages can hold what another
 * user left there. Such a replay takes a few reads, and then the stream is silent. So from the
 * first read that does not look like records, reads are held back: if many more follow, this is how
 * the GPU writes its records, and otherwise they are withheld for good.
 */
#pragma once

#include "capture/shared_state.h"
#include "gpu/ring.h"

/** Zero-initialise. */
struct eustall_unwritten_filter {
	bool is_on;
	struct eustall_entry *held[EUSTALL_MAX_REPLAY_READS];
	size_t held_count;
};

/** Pass a read on to the queue, now or later. */
void eustall_unwritten_submit(struct eustall_unwritten_filter *filter,
			      struct eustall_shared_state *shared, struct eustall_entry *entry,
			      bool looks_unwritten);

/** Put an UNWRITTEN event in the place of each read that is held. */
void eustall_unwritten_withhold(struct eustall_unwritten_filter *filter,
				struct eustall_shared_state *shared);
