/*
 * One block of a stream, decoded. Its records are consumed in order, by expanding or by summing
 * them. Summing never rebuilds a record, which is what makes analysis fast.
 */
#pragma once

#include "trace/codec.h"
#include "trace/reader.h"

#define EUSTALL_MAX_XE_CORES 256

struct eustall_block_read {
	struct eustall_read read;
	/** The rest of a read that began in the block before. */
	bool continues;
};

struct eustall_xe_core_sums {
	uint64_t samples[EUSTALL_MAX_XE_CORES];
	uint64_t overflows[EUSTALL_MAX_XE_CORES];
};

/** The samples in each of some records: their sum, and the sum of their squares. */
struct eustall_record_sizes {
	uint64_t samples;
	uint64_t squares;
};

/** Reusable for any number of blocks. */
struct eustall_block {
	EUSTALL_ARRAY(struct eustall_block_read) reads;
	/** Summing adds an even selection of its records to this. The caller clears it. */
	struct eustall_record_sizes sizes;
	/** Set by eustall_block_fetch(): the time of the stream's last read before it, or
	 * INT64_MIN. */
	int64_t previous_ns;

	/* Private. */
	const struct eustall_codec_loops *loops;
	struct eustall_buffer content;
	enum eustall_layout layout;
	enum eustall_block_codec codec;
	uint32_t record_count;
	uint32_t position;
	/** How far collecting has come, in records and in the dictionary. */
	uint32_t collected;
	uint32_t collected_ids;
	const uint8_t *residue;
	const uint8_t *next_residue;
	const uint8_t *residues_end;
	const uint8_t *values_start;
	const uint8_t *values_end;
	/** Zeros for a set that the tables do not have yet for this layout. */
	struct eustall_lanes lanes_of_set[EUSTALL_FIELD_SETS];
	struct eustall_summing_state state;
};

struct eustall_error *eustall_block_create(const struct eustall_codec_loops *loops,
					   struct eustall_block **ret);

/**
 * @param chunk One of the trace's `blocks`.
 * @param[out] intact False if the chunk is damaged, which is not an error.
 */
struct eustall_error *eustall_block_fetch(struct eustall_block *block,
					  const struct eustall_trace *trace,
					  const struct eustall_chunk *chunk, bool *intact);

/** Decode what is in block->content. */
struct eustall_error *eustall_block_parse(struct eustall_block *block, enum eustall_layout layout);

/** Rebuild the next `count` records exactly as the driver gave them. */
struct eustall_error *eustall_block_expand(struct eustall_block *block, size_t count,
					   uint8_t *records);

/**
 * Add the next `count` records to the running sums.
 *
 * @param xe_cores If not NULL, gets what the records' trailers say, taking them as one read.
 */
struct eustall_error *eustall_block_sum(struct eustall_block *block, size_t count,
					struct eustall_xe_core_sums *xe_cores);

/**
 * Take up to `room` of the running sums that are not zero, and give their number. An ip may recur.
 * Call it until it gives 0 before summing any more.
 */
size_t eustall_block_collect(struct eustall_block *block, struct eustall_ip_sum *sums, size_t room);

/** Start the running sums afresh. */
void eustall_block_discard(struct eustall_block *block);

void eustall_block_destroy(struct eustall_block *block);
EUSTALL_DEFINE_AUTO(struct eustall_block, eustall_block_destroy)
