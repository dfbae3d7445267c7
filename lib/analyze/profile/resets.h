/*
 * Finds the reads in which a driver replayed old records after a reset.
 *
 * On xe a reset stops the stream, so a stream that goes on by itself has proved its earlier reads
 * real. Only the last reads before sampling was restarted, paused or ended can be a replay. On
 * i915 the stream goes on, and only a read that is far above its pace is doubted.
 */
#pragma once

#include "profile/windows.h"
#include "trace/reader.h"

/** Zero-initialise. */
struct eustall_reset_findings {
	/** The times of the reads around resets that are established, and that are suspected. */
	struct eustall_windows replayed;
	struct eustall_windows suspect;
	/** The windows of established resets of which the trace has no event. */
	struct eustall_windows inferred;
};

/** Adds the windows of restarts, and of established and suspected resets, to `losses`. */
struct eustall_error *eustall_find_resets(const struct eustall_trace *trace, uint32_t stream,
					  struct eustall_reset_findings *findings,
					  struct eustall_windows *losses);
void eustall_reset_findings_deinit(struct eustall_reset_findings *findings);
