/*
 * The picks of a store, and the launches for which none stands, summed over all processes. They
 * stay in memory, since a job can have millions and only those of the kernels that are replayed are
 * ever read.
 */
#pragma once

#include "base/intern.h"
#include "gpu/geometry.h"
#include "store/store.h"

/** Launches of a kernel that are alike in all that is known of them. */
struct eustall_like_launches {
	struct eustall_geometry geometry;
	/** See store/arguments.h. NULL if they are unknown. It lasts as long as the store. */
	const char *arguments;
	int64_t launches;
	/** How many picks stand for them. */
	uint32_t picks;
};

typedef EUSTALL_ARRAY(struct eustall_like_launches) eustall_like_launches_list;

/** Append all launches of a kernel of a sealed store, in no order. No two are alike. */
struct eustall_error *eustall_store_list_launches(struct eustall_store *store, int64_t kernel,
						  eustall_like_launches_list *list);

/** Zero-initialise. For the files of this folder. */
struct eustall_pick_sums {
	/** Their texts, under their ids less 1. */
	struct eustall_intern arguments;
	struct eustall_intern keys;
	/** One for each key. Each kernel's are chained, by their indexes plus 1. */
	EUSTALL_ARRAY(struct eustall_pick_sum) sums;
	/** By the ids of launched kernels. */
	EUSTALL_ARRAY(uint32_t) latest;
};

/** Only the kernel and the geometry of the launch are read. */
struct eustall_error *eustall_pick_sums_add(struct eustall_pick_sums *picks,
					    const struct eustall_launch_row *launch,
					    uint32_t arguments, int64_t launches, int64_t count);
const char *eustall_pick_sums_text(const struct eustall_pick_sums *picks, uint32_t arguments);
void eustall_pick_sums_deinit(struct eustall_pick_sums *picks);
