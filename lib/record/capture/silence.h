/*
 * Decides whether a silent stream may be dead, where the driver does not report resets.
 *
 * A restart can swallow a burst of records, and most silences are just an idle GPU. So silence
 * alone is never a reason. Whether there really was a reset is left to the analysis.
 */
#pragma once

#include "capture/channel.h"

/** Work that was seen while no stream of the GPU gave records. */
struct eustall_silence {
	/** The last span of work that was taken from the watching thread. */
	struct eustall_gpu_work work;
	/** The sign of life after which the work is summed. */
	int64_t from_ns;
	int64_t busy_ns;
	/** When the sum became more than noise, or 0. */
	int64_t noticed_ns;
	/** The first launch that was seen after that sign, or 0. */
	int64_t launched_ns;
	/** Restarts since the last records. Each doubles the wait for the next. */
	unsigned vain_restarts;
};

void eustall_silence_update(struct eustall_silence *silence, const struct eustall_channel *channel);

enum eustall_restart_reason eustall_silence_judge(const struct eustall_silence *silence,
						  const struct eustall_channel *channel);

/** What leaves a reset possible should no record follow. Of no kind if the driver reports them. */
struct eustall_event eustall_silence_so_far(const struct eustall_silence *silence,
					    const struct eustall_channel *channel, int64_t now_ns);

/** Sampling is about to be restarted or turned off: put the work into the trace, if it counts. */
void eustall_silence_end(struct eustall_silence *silence, const struct eustall_channel *channel,
			 int64_t now_ns);
