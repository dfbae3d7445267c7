/* What the drivers' rings can do, which both the recorder and the analysis rely on. */
#pragma once

#include "base/clock.h"
#include "gpu/gt.h"

/**
 * After a reset that it does not notice, xe replays at most two laps of each ring, one in a read.
 * If the reset falls into its worker's scan of the rings, it does that twice.
 */
#define EUSTALL_MAX_REPLAY_READS 4
/** A stream that stays empty this long has finished any replay. */
#define EUSTALL_REPLAY_SPAN_NS (100 * EUSTALL_MS)

/**
 * A read at `time_ns` had what the driver's worker last saw, which was all up to this time. The
 * worker runs on scheduler ticks: at 100 Hz, its period of 5 ms takes 20.
 */
static inline int64_t eustall_worker_saw_until_ns(int64_t time_ns)
{
	return EUSTALL_MAX(time_ns - 20 * EUSTALL_MS, 0);
}

/**
 * Whether a read has far more records than the GT had sampling ticks to write them in.
 *
 * @param previous_ns The time of the read with records before it, or 0.
 * @param since_ns When the stream was last seen empty.
 */
bool eustall_read_exceeds_clock(const struct eustall_gt *gt, uint32_t rate_cycles,
				uint64_t record_count, int64_t previous_ns, int64_t since_ns,
				int64_t time_ns);
