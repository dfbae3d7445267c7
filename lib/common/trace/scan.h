/* Walks the chunk headers of a file, and finds its way again after damage. */
#pragma once

#include "trace/chunk.h"

/** Set fd, name and size_bytes, and zero the rest. */
struct eustall_scan {
	int fd;
	const char *name;
	uint64_t size_bytes;
	uint64_t offset;
	bool has_tag;
	uint32_t tag;
	uint32_t next_sequence;
	/** Set whenever bytes were passed over or chunks are missing. The caller clears it. */
	bool skipped;
};

/** @param[out] found False at the end of the file. A chunk that it cuts short has type 0. */
struct eustall_error *eustall_scan_next(struct eustall_scan *scan, struct eustall_chunk *chunk,
					bool *found);
