/*
 * Private to this folder: the locations and their samples, which stay in memory. SQLite takes a
 * microsecond for a row, so it gets only those that a report is going to read.
 */
#pragma once

#include "gpu/code_positions.h"
#include "gpu/packed_counts.h"
#include "store/tables.h"

struct eustall_location_key {
	/** An offset in a kernel, or an address in a recording. */
	int64_t position;
	uint32_t owner;
	enum eustall_location_kind kind;
};

struct eustall_location {
	struct eustall_location_key key;
	int64_t address;
	bool is_misaligned;
	/** Its kernel did not pass the filter. */
	bool is_left_out;
};

struct eustall_stream_samples {
	/** EUSTALL_NULL once its trace has been removed. */
	int64_t stream;
	/** Numbered like the locations. A number can recur. */
	struct eustall_buffer packed;
	int64_t total;
	/** The stream, if it was removed by the input that is being added. */
	int64_t removed_stream;
};

/** Zero-initialise. */
struct eustall_samples {
	/** Filled only when a location must be looked for. */
	struct eustall_code_positions location_keys;
	/** Whether the input that is being added gives only new ones. */
	bool are_locations_new;
	/** A location's id is its index plus 1. */
	EUSTALL_ARRAY(struct eustall_location) locations;
	EUSTALL_ARRAY(struct eustall_stream_samples) streams;
	/** For each stream's id, its index in `streams`. */
	EUSTALL_ARRAY(size_t) stream_indexes;
	int64_t total;

	/* As they were before the input that is being added. */
	size_t earlier_stream_count;
	int64_t earlier_total;
};

static inline struct eustall_stream_samples *
eustall_samples_of(const struct eustall_samples *samples, int64_t stream)
{
	return &samples->streams.items[samples->stream_indexes.items[stream]];
}

struct eustall_error *eustall_samples_add_stream(struct eustall_samples *samples, int64_t stream);
void eustall_samples_remove_stream(struct eustall_samples *samples, int64_t stream);
struct eustall_error *eustall_samples_add_location(struct eustall_samples *samples,
						   const struct eustall_location_row *row,
						   bool is_misaligned, int64_t *ret);
struct eustall_error *eustall_samples_add(struct eustall_samples *samples,
					  const struct eustall_sample_row *row);
struct eustall_error *eustall_samples_take(struct eustall_samples *samples, int64_t stream,
					   struct eustall_buffer *packed, int64_t total);
/** Make final, or undo, what was added and removed since the last call. */
void eustall_samples_end_input(struct eustall_samples *samples, bool keep);
/** Number the streams that are left from 0 on. Ids grow as streams are added, so the order stays.
 */
void eustall_samples_renumber(struct eustall_samples *samples);
void eustall_samples_deinit(struct eustall_samples *samples);

struct eustall_location_row eustall_samples_location(const struct eustall_samples *samples,
						     size_t index);

/** As eustall_counts_unpack(), without the locations that are left out. */
bool eustall_samples_next(const struct eustall_samples *samples,
			  const struct eustall_stream_samples *stream, size_t *position,
			  uint32_t *index, struct eustall_sums *ret);
