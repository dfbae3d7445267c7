#include "profile/last_reads.h"

#include <errno.h>

#include "base/digest.h"

#define BATCH_RECORDS 256

struct eustall_error *eustall_last_reads_init(struct eustall_last_reads *last,
					      const struct eustall_trace *trace, uint32_t stream)
{
	last->trace = trace;
	for (size_t i = 0; i < trace->blocks.count; i++)
		if (trace->blocks.items[i].subject == stream)
			EUSTALL_TRY(EUSTALL_APPEND(&last->chunks, &trace->blocks.items[i]));
	return eustall_block_create(eustall_best_loops(), &last->block);
}

void eustall_last_reads_deinit(struct eustall_last_reads *last)
{
	free(last->reads.items);
	free(last->hashes.items);
	free(last->chunks.items);
	eustall_block_destroy(last->block);
}

static size_t chunks_begun_by(const struct eustall_last_reads *last, int64_t time_ns)
{
	size_t low = 0;
	for (size_t high = last->chunks.count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (last->chunks.items[middle]->first_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Of the block's first `count` records. */
static struct eustall_error *add_hashes(struct eustall_last_reads *last, size_t count)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&last->hashes, count));
	last->hashes.count += count;
	uint8_t records[BATCH_RECORDS][EUSTALL_RECORD_BYTES];
	for (size_t done = 0, batch; done < count; done += batch) {
		batch = EUSTALL_MIN(count - done, BATCH_RECORDS);
		EUSTALL_TRY(eustall_block_expand(last->block, batch, records[0]));
		for (size_t i = 0; i < batch; i++)
			last->hashes.items[last->hashes.count - 1 - done - i] =
				eustall_hash(records[i], EUSTALL_RECORD_USED_BYTES);
	}
	return NULL;
}

/* @param[in,out] is_partial Whether the oldest read so far began in an earlier block. */
static struct eustall_error *add_reads(struct eustall_last_reads *last, int64_t until_ns,
				       bool *is_partial, size_t *record_count)
{
	for (size_t i = last->block->reads.count; i-- > 0;) {
		const struct eustall_block_read *entry = &last->block->reads.items[i];
		if (entry->read.time_ns > until_ns && !*record_count)
			continue;
		last->has_reported_reset |= entry->read.os_code == ENODEV;
		*record_count += entry->read.record_count;
		if (!entry->read.record_count)
			continue;
		if (*is_partial)
			last->reads.items[last->reads.count - 1].record_count +=
				entry->read.record_count;
		else
			EUSTALL_TRY(EUSTALL_APPEND(&last->reads, entry->read));
		*is_partial = entry->continues;
	}
	return NULL;
}

struct eustall_error *eustall_last_reads_fetch(struct eustall_last_reads *last, int64_t until_ns,
					       size_t read_count, size_t hash_count)
{
	last->reads.count = last->hashes.count = 0;
	bool is_partial = false;
	for (size_t i = chunks_begun_by(last, until_ns); i-- > 0;) {
		if (!is_partial && last->reads.count >= read_count &&
		    last->hashes.count >= hash_count)
			break;
		bool intact;
		EUSTALL_TRY(eustall_block_fetch(last->block, last->trace, last->chunks.items[i],
						&intact));
		if (!intact)
			break;
		size_t record_count = 0;
		EUSTALL_TRY(add_reads(last, until_ns, &is_partial, &record_count));
		if (last->hashes.count < hash_count)
			EUSTALL_TRY(add_hashes(last, record_count));
	}
	return NULL;
}
