/* The one look that the reading thread takes at the records of each read. */
#pragma once

#include "gpu/gt.h"

#define EUSTALL_CODE_REGIONS 4096

/** What a stream's records have been like so far. Zero-initialise. */
struct eustall_record_habits {
	/** By a hash of each MiB of addresses: whether records with blank unused bytes fell there.
	 */
	bool has_code[EUSTALL_CODE_REGIONS];
	bool knows_code;
	/** This GPU does not blank the unused bytes of its records. */
	bool fills_unused_bytes;
};

struct eustall_inspection {
	uint64_t samples;
	/** Some of it is other data than records, as in ring memory that the GPU never wrote. */
	bool is_foreign;
	/** It has a run of records that are all zero, as in such memory if the kernel clears it. */
	bool has_blanks;
};

/** Also clears unused bytes that hold more than a few flags, as they could be anybody's data. */
struct eustall_inspection eustall_inspect_records(struct eustall_record_habits *habits,
						  enum eustall_layout layout, uint8_t *records,
						  size_t count);
