/* What one execution of a message costs, by the addresses of its lanes. */
#pragma once

#include "isa/replay/messages.h"

/** A step is the distance in memory from one lane of a row to the next. */
struct eustall_steps {
	uint32_t count;
	/** The stride that most steps have, if there is one, and how many have it. */
	int64_t stride;
	uint32_t matching;
	/** Whether a step from one row to the next has another. */
	bool breaks_at_rows;
};

struct eustall_steps eustall_measure_steps(const struct eustall_request *request,
					   uint32_t row_starts);

/** Groups of so many lanes each stay within a record, and those lie so far apart. Or zeros. */
struct eustall_records {
	uint32_t lanes;
	int32_t bytes;
};

/** @param bytes Those that each address stands for. */
struct eustall_records eustall_measure_records(const struct eustall_request *request,
					       uint32_t bytes);

/** A block of 512 bytes touches 9, and a lane's 64 bytes touch 2. */
#define EUSTALL_MAX_TOUCHED_LINES (2 * EUSTALL_MAX_LANES)

struct eustall_lines {
	uint32_t count;
	/** So many would hold its bytes. */
	uint32_t fewest;
	struct eustall_touched_line {
		uint64_t number;
		/** A bit for each that is used. */
		uint64_t bytes;
	} items[EUSTALL_MAX_TOUCHED_LINES];
};

/** @param bytes Those that each address stands for. */
void eustall_measure_lines(const struct eustall_request *request, uint32_t bytes,
			   struct eustall_lines *ret);

/** Intel's documents and its own library disagree on the banks of local memory. */
#define EUSTALL_BANK_MODELS 2

/** How many times as long it takes as without conflicts. */
double eustall_measure_conflicts(const struct eustall_request *request, uint32_t bytes,
				 uint32_t model);
