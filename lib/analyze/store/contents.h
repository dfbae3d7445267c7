/*
 * What a sealed store holds. Rows and their texts belong to the store and last as long as it does,
 * but for the arrays that a caller passes in: those are emptied, filled, and the caller's to free.
 *
 * Use a store from one thread. Functions that take it as const may be called from several at once.
 */
#pragma once

#include "store/rows.h"

struct eustall_store;

/**
 * The id of a recording, trace or stream is its index. Rows of one trace or stream lie together.
 * The notices include those of the kernels that have been listed so far, the hottest among them.
 */
const struct eustall_runs *eustall_store_runs(const struct eustall_store *store);

/** A row of the view kernel_totals: a kernel, all unknown addresses, or all ambiguous ones. */
struct eustall_kernel_total {
	enum eustall_location_kind kind;
	/** NULL unless the kind is code. */
	const struct eustall_kernel_row *kernel;
	struct eustall_sums sums;
	/** Its locations have consecutive ids. */
	int64_t first_location;
	int64_t location_count;
	/** Of its hottest location. */
	int64_t most_samples;
	/** Samples inside an instruction. */
	int64_t misaligned_samples;
};

/** Each has samples. Kernels come first, the one with id n at index n - 1. */
const struct eustall_kernel_total *eustall_store_kernel_totals(const struct eustall_store *store,
							       size_t *count_ret);

/* Counts are kept packed, and these unpack those of one entry of eustall_store_kernel_totals(). */

struct eustall_location_rows {
	EUSTALL_ARRAY(struct eustall_location_row) list;
};

/** In order of id, which is that of offset, or of recording and address. */
struct eustall_error *eustall_store_locations(const struct eustall_store *store,
					      const struct eustall_kernel_total *total,
					      struct eustall_location_rows *ret);

struct eustall_sample_rows {
	EUSTALL_ARRAY(struct eustall_sample_row) list;
};

/** In order of location and stream. */
struct eustall_error *eustall_store_samples(const struct eustall_store *store,
					    const struct eustall_kernel_total *total,
					    struct eustall_sample_rows *ret);

struct eustall_timeline_rows {
	EUSTALL_ARRAY(struct eustall_timeline_row) list;
};

/**
 * In order of stream and time.
 *
 * @param total NULL for the sum over all code. Bare addresses share one timeline, which comes with
 * the first entry that has no kernel.
 */
struct eustall_error *eustall_store_timeline(const struct eustall_store *store,
					     const struct eustall_kernel_total *total,
					     struct eustall_timeline_rows *ret);

struct eustall_slice_sample_rows {
	EUSTALL_ARRAY(struct eustall_slice_sample_row) list;
};

/** In order of location, stream and time. There are none without --slice. */
struct eustall_error *eustall_store_slice_samples(const struct eustall_store *store,
						  const struct eustall_kernel_total *total,
						  struct eustall_slice_sample_rows *ret);

/** A kernel's code. Each array is in the order of its table's key, so first of all by offset. */
struct eustall_listing_rows {
	EUSTALL_ARRAY(struct eustall_instruction_row) instructions;
	EUSTALL_ARRAY(struct eustall_call_row) calls;
	EUSTALL_ARRAY(struct eustall_wait_row) waits;
};

/**
 * A kernel is symbolized and disassembled when its listing is first asked for, which is slow:
 * ask only for what the output shows. Bare addresses have an empty listing.
 */
struct eustall_error *eustall_store_listing(struct eustall_store *store,
					    const struct eustall_kernel_total *total,
					    const struct eustall_listing_rows **ret);

/** Make listings on all processors, ahead of their use. @param totals NULL for every kernel. */
struct eustall_error *
eustall_store_prepare_listings(struct eustall_store *store,
			       const struct eustall_kernel_total *const *totals, size_t count);

/** The instruction that starts at `offset`, or NULL. */
const struct eustall_instruction_row *
eustall_listing_rows_find(const struct eustall_listing_rows *listing, int64_t offset);

/* These give NULL for id 0. Ids are small and tell rows apart, but their order means nothing. */
const struct eustall_function_row *eustall_store_function(const struct eustall_store *store,
							  uint32_t id);
const struct eustall_file_row *eustall_store_file(const struct eustall_store *store, uint32_t id);

/**
 * For the files of this folder: append the rows of a statement to an EUSTALL_ARRAY, each field from
 * the column of its name. The statement sees the tables of struct eustall_runs and the views on
 * streams, hosts and time. In `samples` and `timeline`, all code is summed.
 *
 * @param sql NULL for all rows of type->name.
 */
struct eustall_error *eustall_store_fetch(struct eustall_store *store,
					  const struct eustall_row_type *type, const char *sql,
					  void *array);
