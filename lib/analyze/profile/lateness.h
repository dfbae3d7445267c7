/*
 * How late samples arrive. Intel does not say, so each trace is asked: around an unload, some
 * addresses fit only the code that goes, and their samples show for how long it is still heard of.
 */
#pragma once

#include "profile/code.h"
#include "trace/block.h"

/** Gives EUSTALL_LATE_SAMPLE_NS if the trace cannot tell. */
struct eustall_error *eustall_measure_lateness(const struct eustall_trace *trace,
					       const struct eustall_code_map *map, int64_t *ret);

/** @param index Of a read of the block that has records. */
struct eustall_sample_times eustall_sample_times_of(const struct eustall_block *block, size_t index,
						    int64_t lateness_ns);
