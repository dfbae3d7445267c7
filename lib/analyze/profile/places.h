/* Finds the place of each sampled ip, and sums one stream at a time by place and time slice. */
#pragma once

#include "gpu/code_positions.h"
#include "gpu/small_counts.h"
#include "profile/profile.h"

/** Set the first two, and zero the rest. It is for one thread at a time. */
struct eustall_place_sums {
	struct eustall_profile *profile;
	/** Whether to keep each slice for each place too, and not only for each kernel. */
	bool slices_places;

	/* Private. */
	uint32_t stream;
	struct eustall_code_query query;
	struct eustall_code_epoch epoch;
	int64_t slice;
	struct eustall_code_positions numbers;
	/** These two are numbered like the profile's places. */
	EUSTALL_ARRAY(struct eustall_place_sum *) pages;
	EUSTALL_ARRAY(struct eustall_place_use) uses;
	struct eustall_carries carries;
	EUSTALL_ARRAY(uint32_t) sampled_places;
	EUSTALL_ARRAY(uint32_t) places_with_ips;
	/** By the hash of an ip, the number of the place that it probably has. */
	uint32_t *guesses;
	unsigned guess_bits;
	/** For this slice. Numbered like a stream's timeline. */
	struct eustall_kernel_sum *kernels;
	EUSTALL_ARRAY(uint32_t) sampled_kernels;
};

/** When the samples of some consecutive reads were taken. */
struct eustall_moment {
	struct eustall_sample_times span;
	struct eustall_code_epoch epoch;
	int64_t slice;
};

struct eustall_error *eustall_place_sums_begin(struct eustall_place_sums *sums, uint32_t stream);

/** Collect the running sums of the block. */
struct eustall_error *eustall_place_sums_add(struct eustall_place_sums *sums,
					     const struct eustall_moment *moment,
					     struct eustall_block *block);

/** Complete the stream's samples and timeline in the profile. */
struct eustall_error *eustall_place_sums_end(struct eustall_place_sums *sums);

void eustall_place_sums_deinit(struct eustall_place_sums *sums);
