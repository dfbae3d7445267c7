/* Why an execution unit was not running an instruction, in the order that reports use. */
#pragma once

#include <stdint.h>

enum eustall_reason {
	/** Not a stall: the instruction was issuing. */
	EUSTALL_REASON_ACTIVE,
	EUSTALL_REASON_SBID,
	EUSTALL_REASON_SEND,
	EUSTALL_REASON_DIST_ACC,
	EUSTALL_REASON_PIPESTALL,
	EUSTALL_REASON_SYNC,
	EUSTALL_REASON_CONTROL,
	EUSTALL_REASON_INST_FETCH,
	/** The kernel's "tdr". */
	EUSTALL_REASON_PS_DEP,
	EUSTALL_REASON_OTHER,
	EUSTALL_REASON_COUNT,
};

#define EUSTALL_ALL_REASONS ((1U << EUSTALL_REASON_COUNT) - 1)

struct eustall_reason_info {
	/** The key in JSON and the column in SQL. */
	const char *name;
	const char *meaning;
};

extern const struct eustall_reason_info eustall_reasons[EUSTALL_REASON_COUNT];

struct eustall_counts {
	uint64_t of[EUSTALL_REASON_COUNT];
};

static inline void eustall_counts_add(struct eustall_counts *total,
				      const struct eustall_counts *more)
{
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		total->of[reason] += more->of[reason];
}

static inline uint64_t eustall_counts_sum(const struct eustall_counts *counts)
{
	uint64_t sum = 0;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		sum += counts->of[reason];
	return sum;
}

/** Of those in `mask`, which must not be empty. */
static inline enum eustall_reason eustall_largest_reason(const struct eustall_counts *counts,
							 unsigned mask)
{
	int best = __builtin_ctz(mask);
	for (int reason = best + 1; reason < EUSTALL_REASON_COUNT; reason++)
		if (mask >> reason & 1 && counts->of[reason] > counts->of[best])
			best = reason;
	return (enum eustall_reason)best;
}
