/*
 * Reads a trace. Opening it reads everything but records, code and sources, and notes where
 * those lie, so that they can be fetched in any order and from several threads.
 */
#pragma once

#include "base/array.h"
#include "base/bytes.h"
#include "trace/chunk.h"
#include "trace/trace.h"

/** The end of a loss that nothing follows. */
#define EUSTALL_UNKNOWN_TIME INT64_MAX

/** A stretch of the run whose data could not be read. */
struct eustall_gap {
	/** May be EUSTALL_ALL_STREAMS. */
	uint32_t stream;
	bool is_truncation;
	int64_t start_ns;
	int64_t end_ns;
};

struct eustall_trace {
	struct eustall_run run;
	/** The snapshot from the end of the run, or NULL. */
	const struct eustall_run *closing_run;
	unsigned version;
	/** Whether the end marker is there. */
	bool finished;
	/** The end of the run, or the latest time in what is left of it. */
	int64_t end_ns;
	uint64_t size_bytes;
	EUSTALL_ARRAY(struct eustall_event) events;
	EUSTALL_ARRAY(struct eustall_load) loads;
	/** Found so far. Damage to a block, module or source only shows when it is fetched. */
	EUSTALL_ARRAY(struct eustall_gap) gaps;
	EUSTALL_ARRAY(struct eustall_chunk) blocks;
	EUSTALL_ARRAY(struct eustall_chunk) modules;
	EUSTALL_ARRAY(struct eustall_chunk) sources;
	EUSTALL_ARRAY(struct eustall_chunk) sites;
	EUSTALL_ARRAY(struct eustall_chunk) launches;
	/* These two are in the order of their subjects. */
	EUSTALL_ARRAY(struct eustall_chunk) source_digests;
	EUSTALL_ARRAY(struct eustall_chunk) listings;

	/* Private. */
	int fd;
	const char *name;
	struct eustall_unpacker *unpacker;
	EUSTALL_ARRAY(void *) allocations;
};

/**
 * Damage and a missing end are not errors: they become gaps.
 *
 * @param fd Seekable. It and `name` stay the caller's, and must outlive the trace.
 */
struct eustall_error *eustall_trace_open(int fd, const char *name, struct eustall_trace **ret);

/**
 * Replace the contents of `content` with those of a chunk, and a NUL that the size omits.
 *
 * @param[out] intact False if the chunk is damaged, which is not an error.
 */
struct eustall_error *eustall_trace_fetch(const struct eustall_trace *trace,
					  const struct eustall_chunk *chunk,
					  struct eustall_buffer *content, bool *intact);

/** The chunk with the digests of the source files of a chunk of `modules`, or NULL. */
const struct eustall_chunk *eustall_trace_source_digests(const struct eustall_trace *trace,
							 const struct eustall_chunk *module);

/** The gap that a damaged chunk leaves. */
struct eustall_gap eustall_chunk_gap(const struct eustall_chunk *chunk);

void eustall_trace_close(struct eustall_trace *trace);
EUSTALL_DEFINE_AUTO(struct eustall_trace, eustall_trace_close)
