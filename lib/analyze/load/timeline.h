#pragma once

#include "load/loader.h"

/**
 * Store a stream's counts over time. If a row for each kernel and slice would be too many, the
 * kernels with the fewest samples share their rows with the bare addresses.
 *
 * @param kernel_ids By the profile's numbers.
 */
struct eustall_error *eustall_load_timeline(const struct eustall_loader *loader,
					    const struct eustall_profile *profile, uint32_t number,
					    int64_t stream, const int64_t *kernel_ids);

/** The times of a slice, within those that the profile covers. */
static inline struct eustall_timeline_row
eustall_timeline_slice(const struct eustall_profile *profile, int64_t slice)
{
	int64_t start_ns = slice * profile->slice_ns;
	return (struct eustall_timeline_row){
		.start_ns = EUSTALL_MAX(start_ns, profile->start_ns),
		.end_ns = EUSTALL_MIN(start_ns + profile->slice_ns, profile->end_ns),
	};
}
