/* How much of its command's work a run holds, and what it holds besides. */
#pragma once

#include "store/store.h"

// clang-format off
EUSTALL_ROW(coverage,
	/* The models of the GPUs with samples, or NULL if unknown. */
	(const char *, busy_models)
	/* Tiles that were sampled: in all, and on the busy GPU that has most. */
	(int64_t, tiles) (int64_t, tiles_of_gpu)
	/* Those with at least a tenth of the busiest one's samples. */
	(int64_t, busy_tiles)
	/* Whether --gt left out a tile, or the recorder had to skip a GPU. */
	(bool, skips_tiles)
	(bool, has_short_launches)
	/* Whether the launches tell all the GPUs that had work, and whether they tell the tiles. */
	(bool, knows_gpus) (bool, knows_tiles)
	/* A GPU with launches that was not sampled where they ran, or NULL. */
	(const char *, unsampled_gpu)
	(bool, has_failed_stream) (bool, has_launches_on_failed_stream)
	/* Whether a recording has no command, or ended before its command did. */
	(bool, lacks_command) (bool, lacks_exit)
	/* Whether --time left out a beginning. */
	(bool, starts_late)
	(bool, had_resets)
	/* Summed over the streams: work that gave no records, and that of other processes. */
	(double, silent_ns) (double, other_busy_ns)
	/* Of the streams with samples: their silences in which a reset is possible, and the longest. */
	(double, unproven_ns) (double, longest_unproven_ns)
	(double, unlaunched_samples)
	/* Whether a GPU with samples had a display on that no visible process drove. */
	(bool, has_unseen_display)
	/* The least and the greatest `shader_source`, or NULL. */
	(int64_t, least_shader_source) (int64_t, most_shader_source)
	/* The frequency under load, by samples. NaN if unknown. */
	(double, mhz))
// clang-format on

struct eustall_coverage_row eustall_store_coverage(struct eustall_store *store);
