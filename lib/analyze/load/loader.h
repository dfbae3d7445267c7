/* What the files of this folder share. Failed writes are remembered by the store. */
#pragma once

#include "load/call_stacks.h"
#include "load/kernels.h"
#include "load/load.h"

/*
 * The rows that a trace's timeline gives to single kernels. A page has room for far fewer than the
 * first, and users may query a database for any kernel.
 */
#define EUSTALL_TIMELINE_ROWS 100000
#define EUSTALL_SAVED_TIMELINE_ROWS 4000000

struct eustall_loader {
	struct eustall_store *store;
	const struct eustall_load_options *options;
	/** Owned by the store. */
	struct eustall_kernel_loader *kernels;
	struct eustall_stack_loader *stacks;
};

static inline struct eustall_sums eustall_sums_of(const struct eustall_counts *counts,
						  unsigned known)
{
	return (struct eustall_sums){ (int64_t)eustall_counts_sum(counts), known, *counts };
}

static inline int64_t eustall_load_code_location(struct eustall_store *store, int64_t id,
						 const struct eustall_kernel *kernel,
						 uint64_t offset, int64_t address)
{
	struct eustall_location_row row = { .kind = EUSTALL_LOCATION_CODE,
					    .kernel = id,
					    .offset = (int64_t)offset,
					    .address = address };
	return eustall_store_add_location(store, &row, !eustall_starts_has(kernel->starts, offset));
}

/** @param code EUSTALL_UNKNOWN_CODE or EUSTALL_AMBIGUOUS_CODE. */
static inline int64_t eustall_load_bare_location(struct eustall_store *store, int64_t recording,
						 uint32_t code, int64_t address)
{
	struct eustall_location_row row = {
		.kind = code == EUSTALL_AMBIGUOUS_CODE ? EUSTALL_LOCATION_AMBIGUOUS
						       : EUSTALL_LOCATION_UNKNOWN,
		.recording = recording,
		.address = address,
	};
	return eustall_store_add_location(store, &row, false);
}

/** @param trace Its owner, or EUSTALL_NULL. Without a detail there is no notice. */
static inline void eustall_load_notice(struct eustall_store *store, int64_t trace, const char *kind,
				       const char *detail)
{
	if (detail)
		eustall_store_add_notice(store, &(struct eustall_notice_row){
							"", kind, trace, EUSTALL_NULL, detail });
}
