/* What the drivers' rings can do, which both the recorder and the analysis rely on. */
#pragma once

#include "base/clock.h"
#include "gpu/gt.h"

/**
 * After a reset that it does not notice, xe replays at most two laps of each ring, one in a read.
 * If the reset falls into its worker's scan of the rings, it does that twice.
 */
#define EUSTALL_MAX_REPLAY_READS 4
/** The drivers look at the rings this often, or less. */
#define EUSTALL_DRIVER_PERIOD_NS (5 * EUSTALL_MS)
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

/** A read() with records. They arrived after `since_ns`, when the stream was last seen empty. */
struct eustall_delivery {
	int64_t since_ns;
	int64_t time_ns;
	uint64_t record_count;
};

/**
 * How fast a stream has given records. A replay shows against this, and not against the sampling
 * clock, which nobody has measured. Zero-initialise.
 */
struct eustall_pace {
	int64_t previous_ns;
	double most_records_per_ns;
};

void eustall_pace_add(struct eustall_pace *pace, struct eustall_delivery read);
/** Whether a read has far more records than the stream ever gave in as much time. */
bool eustall_pace_is_exceeded(const struct eustall_pace *pace, struct eustall_delivery read);
