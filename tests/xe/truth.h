/* The log on standard output, and the fate of every record. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MS 1000000LL
#define ADDRESS_COUNT 300

enum fate {
	DELIVERED,
	REPLAYED,
	UNWRITTEN,
	/* Records with these fates are lost. */
	DROPPED,
	UNSAMPLED,
	DISCARDED,
	FATE_COUNT
};

struct record_truth {
	int64_t time_ns;
	uint16_t address_index;
	/** 0 in a place of a ring that was never written. */
	uint16_t samples;
	bool unread;
};

static inline uint64_t address_of(unsigned index)
{
	return 0x100000 + 16 * (uint64_t)index;
}

/** Times are those of CLOCK_MONOTONIC. */
void truth_log(int64_t time_ns, const char *format, ...) __attribute__((format(printf, 2, 3)));
void truth_add(enum fate fate, const struct record_truth *record);
uint64_t truth_records(enum fate fate);
/** Start the sums afresh. */
void truth_forget(int64_t now_ns);
void truth_write(int64_t now_ns);
