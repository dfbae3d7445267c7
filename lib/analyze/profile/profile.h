/* A trace summed: counts for each place and slice of time, and the windows of lost data. */
#pragma once

#include "gpu/packed_counts.h"
#include "profile/candidates.h"
#include "profile/code.h"
#include "profile/resets.h"
#include "trace/block.h"

struct eustall_profile_options {
	/** If set, only reads from start_ns up to, but not at, end_ns count. */
	bool has_time_range;
	int64_t start_ns;
	int64_t end_ns;
	bool exclude_drops;
	bool count_suspect;
	bool keeps_runtime_frames;
	bool needs_launch_times;
	/** Otherwise a stream's timeline has only the sum of each slice. */
	bool needs_kernel_times;
	/** If not 0, the width of time slices, which are then also kept for each place. */
	int64_t slice_ns;
	/** Sealed; consulted where no recorded code matches. */
	const struct eustall_code *given_code;
	/** Shared by the traces of a job, or NULL. */
	struct eustall_known_modules *known_modules;
	size_t threads;
	/** May be NULL. Called from any thread, but one at a time. */
	void (*progress)(void *context, double fraction);
	void *progress_context;
};

struct eustall_place {
	/** An offset in the kernel; without one, a byte address. */
	uint64_t position;
	/** See eustall_profile_kernel(). Or EUSTALL_UNKNOWN_CODE or EUSTALL_AMBIGUOUS_CODE. */
	uint64_t kernel;
};

struct eustall_sampled_place {
	struct eustall_place place;
	/** The lowest at which it was sampled, as a signed number, which is how SQL compares. */
	int64_t address;
};

struct eustall_slice_key {
	/** The slice starts at this times the profile's slice_ns. */
	int64_t slice;
	/** An index into `places`. */
	uint32_t place;
	uint32_t stream;
};

/** A stretch of a stream's `timeline`. A slice can have several. */
struct eustall_slice_part {
	int64_t slice;
	size_t start;
	size_t end;
};

struct eustall_slice_sums {
	struct eustall_intern keys;
	EUSTALL_ARRAY(struct eustall_counts) counts;
};

struct eustall_stream_profile {
	uint64_t records;
	uint64_t excluded_records;
	uint64_t replayed_records;
	/** Left out, or counted on request. */
	uint64_t suspect_records;
	struct eustall_reset_findings resets;
	/** Of a selection of the counted records. */
	struct eustall_record_sizes sizes;
	struct eustall_windows losses;
	struct eustall_xe_core_sums xe_cores;
	/** Packed counts, numbered like the profile's places. */
	struct eustall_buffer samples;
	uint64_t sample_count;
	/** Packed counts of kernels. The number after the last kernel stands for all the rest. */
	struct eustall_buffer timeline;
	/** In the order of time. */
	EUSTALL_ARRAY(struct eustall_slice_part) slices;
};

struct eustall_profile {
	struct eustall_trace *trace;
	struct eustall_code recorded_code;
	const struct eustall_code *given_code;
	/** The stretch that the counts cover. */
	int64_t start_ns;
	int64_t end_ns;
	/** 0 if the trace has no times. */
	int64_t slice_ns;
	/** Neither damaged nor cut short, as far as it was read. */
	bool complete;
	bool counts_suspect;
	bool has_kernel_times;
	/** Some samples were counted as unknown, at the address 0, for want of room. */
	bool has_too_many_addresses;
	struct eustall_stream_profile *streams;
	/** In no particular order. */
	EUSTALL_ARRAY(struct eustall_sampled_place) places;
	struct eustall_slice_sums place_slices;
	struct eustall_candidates candidates;
	struct eustall_trace_launches launches;
	/** For each recorded kernel, its samples from where or before it was seen launched. */
	uint64_t *unlaunched_samples;
	/** Paths of embedded sources, with their NUL, and under the same number their chunk. */
	struct eustall_intern source_paths;
	EUSTALL_ARRAY(const struct eustall_chunk *) source_chunks;
};

/** @param trace Must outlive the profile. Damage that is found is added to its gaps. */
struct eustall_error *eustall_profile_create(struct eustall_trace *trace,
					     const struct eustall_profile_options *options,
					     struct eustall_profile **ret);

/** Kernels are numbered through the recorded code, and on through the given code. */
static inline bool eustall_profile_has_recorded(const struct eustall_profile *profile,
						uint32_t kernel)
{
	return kernel < profile->recorded_code.kernels.count;
}

static inline uint32_t eustall_profile_kernel_count(const struct eustall_profile *profile)
{
	return (uint32_t)(profile->recorded_code.kernels.count +
			  profile->given_code->kernels.count);
}

static inline const struct eustall_kernel *
eustall_profile_kernel(const struct eustall_profile *profile, uint32_t kernel)
{
	if (eustall_profile_has_recorded(profile, kernel))
		return &profile->recorded_code.kernels.items[kernel];
	return &profile->given_code->kernels.items[kernel - profile->recorded_code.kernels.count];
}

/** Free all but its code and sources. */
void eustall_profile_drop_sums(struct eustall_profile *profile);
void eustall_profile_destroy(struct eustall_profile *profile);
EUSTALL_DEFINE_AUTO(struct eustall_profile, eustall_profile_destroy)
