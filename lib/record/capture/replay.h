/*
 * Tells real records from the old ring contents that Linux 6.15 to 7.1 replay after a reset.
 *
 * A reset zeroes each Xe-core's write pointer, and the driver delivers whatever lies between its
 * read pointer and 0: at most two laps of the ring, so at most two reads, and then nothing more.
 * The last two reads before a silence, the "batch", are therefore judged on these signs:
 *
 *  blank    it holds records that were never written.
 *  aligned  it brings the stream's total to a whole number of double laps, as it must if every
 *           pointer started at 0 and is at 0 again.
 *  burst    it holds more records than there were ticks, and far more than this stream ever gave.
 *  stale    its records were delivered before, and in the same runs if reads held runs.
 *  echo     it repeats many different runs of records, which the stream did not do until now.
 *
 * Only the first is proof. A spin loop is stale and a real burst is a burst.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "gpu/gt.h"

#define EUSTALL_REPLAY_READS 2

struct eustall_replay_read {
	uint64_t count;
	uint64_t blank_count;
	/** The time in which its records can have been written. */
	int64_t span_ns;
};

struct eustall_replay {
	/** A ring of one hash per record. Positions count from the start and are masked. */
	uint32_t *history;
	uint64_t history_mask;
	uint64_t oldest;
	uint64_t end;

	/** The newest reads in the history, not yet known to be real. */
	struct eustall_replay_read batch[EUSTALL_REPLAY_READS];
	unsigned batch_reads;

	uint64_t xe_cores;
	uint64_t double_lap_records;
	double ticks_per_ns;
	/** Positions at which the pointers may have been 0: the last reset and the last ENABLE. */
	uint64_t reset_position;
	uint64_t enabled_position;

	/* What real batches were like. */
	double top_records_per_ns;
	uint64_t last_batch_count;
	uint64_t real_batches;
	bool blanks_are_ordinary;
};

enum eustall_suspicion {
	EUSTALL_SUSPICION_NONE,
	/** Real, unless a re-arm shows that the stream was dead. */
	EUSTALL_SUSPICION_POSSIBLE,
	/** A replay, unless the stream goes on by itself. */
	EUSTALL_SUSPICION_LIKELY,
	EUSTALL_SUSPICION_CERTAIN,
};

/** Whether the hardware never wrote this record. Every layout's fields lie in its first words. */
static inline bool eustall_record_is_blank(const uint8_t *raw)
{
	return !(eustall_load_le(raw, 8) | eustall_load_le(raw + 8, 8) |
		 eustall_load_le(raw + 16, 8));
}

struct eustall_error *eustall_replay_init(struct eustall_replay *replay,
					  const struct eustall_gt *gt, uint32_t rate_cycles);
void eustall_replay_deinit(struct eustall_replay *replay);

/** Begin a read. If the batch is full, its first read is thereby real and leaves it. */
void eustall_replay_begin_read(struct eustall_replay *replay, int64_t span_ns);
void eustall_replay_add(struct eustall_replay *replay, const uint8_t *records, size_t count);

/** A quick test. If it is false, eustall_replay_judge() would find nothing. */
bool eustall_replay_shows_signs(const struct eustall_replay *replay);
/** For a batch that silence followed. It searches the history, which takes milliseconds. */
enum eustall_suspicion eustall_replay_judge(const struct eustall_replay *replay);
/** If the first of two reads is real, as when the reset fell between them, it leaves the batch. */
bool eustall_replay_spare_first(struct eustall_replay *replay);

/** Whether each record of the first read that is not blank is provably real and new. */
bool eustall_replay_first_is_new_or_blank(const struct eustall_replay *replay);

/** The batch was real. */
void eustall_replay_accept(struct eustall_replay *replay);
/** There was a reset, and the batch, if any, was its replay. */
void eustall_replay_note_reset(struct eustall_replay *replay);
void eustall_replay_note_enable(struct eustall_replay *replay);

/** Whether every pointer may be at 0, so that a reset now would replay nothing. */
bool eustall_replay_would_be_empty(const struct eustall_replay *replay);
