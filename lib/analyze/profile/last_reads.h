/* The reads of one stream that came before some moment, fetched backwards from there. */
#pragma once

#include "trace/block.h"

/** Zero-initialise. */
struct eustall_last_reads {
	/** Those with records, the newest first. */
	EUSTALL_ARRAY(struct eustall_read) reads;
	/** A hash of each of their records, the newest first, if any were asked for. */
	EUSTALL_ARRAY(uint64_t) hashes;
	/** Whether a read among them failed with the driver's report of a reset. */
	bool has_reported_reset;

	/* Private. */
	const struct eustall_trace *trace;
	EUSTALL_ARRAY(const struct eustall_chunk *) chunks;
	struct eustall_block *block;
};

/** eustall_last_reads_deinit() is due even if this fails. */
struct eustall_error *eustall_last_reads_init(struct eustall_last_reads *last,
					      const struct eustall_trace *trace, uint32_t stream);
void eustall_last_reads_deinit(struct eustall_last_reads *last);

/**
 * Fetch at least so many reads and hashes, up to and at `until_ns`. There are fewer if the stream
 * begins, or a block is damaged, before that.
 */
struct eustall_error *eustall_last_reads_fetch(struct eustall_last_reads *last, int64_t until_ns,
					       size_t read_count, size_t hash_count);
