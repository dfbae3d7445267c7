/* Which code lay at an address at some time. Addresses are reused, and collide across processes. */
#pragma once

#include "base/clock.h"
#include "base/intern.h"
#include "symbols/starts.h"

/* In place of a kernel's number. */
#define EUSTALL_UNKNOWN_CODE UINT32_MAX
#define EUSTALL_AMBIGUOUS_CODE (UINT32_MAX - 1)
#define EUSTALL_ANY_DEVICE UINT32_MAX

/** The hardware holds counts back for an undocumented time, so code stays a candidate this long. */
#define EUSTALL_LATE_SAMPLE_NS (100 * EUSTALL_MS)
#define EUSTALL_NEVER_UNLOADED (INT64_MAX - EUSTALL_LATE_SAMPLE_NS)
#define EUSTALL_MAX_CANDIDATES 8

struct eustall_code_range {
	uint64_t address;
	uint32_t size_bytes;
	uint32_t kernel;
	uint32_t device;
	/** Bit n is set if it can run on tile n. 0 for any. */
	uint32_t tile_mask;
	int64_t loaded_ns;
	int64_t unloaded_ns;
	/** Must outlive the map. */
	const uint8_t *starts;
	/* It was seen launched from then on, but not on the tiles of the mask. Zeros if not
	 * observed. */
	int64_t launched_ns;
	uint32_t idle_tile_mask;
};

/** Zero-initialise, add the ranges, then seal. Lookups may then come from any thread. */
struct eustall_code_map {
	EUSTALL_ARRAY(struct eustall_code_entry) entries;
	struct eustall_intern buckets;
	/** Where each bucket's entries start, and where the last one's end. */
	EUSTALL_ARRAY(size_t) bucket_starts;
	uint32_t used_levels;
	/** With the first launches. */
	EUSTALL_ARRAY(int64_t) loads_ns;
	EUSTALL_ARRAY(int64_t) unloads_ns;
};

struct eustall_error *eustall_code_map_add(struct eustall_code_map *map,
					   const struct eustall_code_range *range);
struct eustall_error *eustall_code_map_seal(struct eustall_code_map *map);
void eustall_code_map_deinit(struct eustall_code_map *map);

struct eustall_sample_times {
	/** The samples were probably taken after this. */
	int64_t taken_after_ns;
	/** They arrived between these. */
	int64_t since_ns;
	int64_t time_ns;
	/** They may have lain in the rings for so long before that. */
	int64_t waited_ns;
};

struct eustall_code_query {
	/** Compared in its low 32 bits, or in 48 if it has more. */
	uint64_t address;
	uint32_t device;
	uint32_t tile;
	struct eustall_sample_times times;
};

struct eustall_code_match {
	uint32_t kernel;
	uint32_t offset;
	/** None of the code that fits was seen launched there by then. */
	bool is_unlaunched;
	/** Those that fit best. Of several loads that give the same place, the last one unloaded.
	 */
	size_t candidate_count;
	const struct eustall_code_range *candidates[EUSTALL_MAX_CANDIDATES];
};

/**
 * Of the code that can have had the address, launched code fits best; of that, code with an
 * instruction there; and of that, code that was still loaded when the sample was probably taken.
 * The same offset of the same kernel, loaded twice over, is not ambiguous.
 */
void eustall_code_map_find(const struct eustall_code_map *map,
			   const struct eustall_code_query *query, struct eustall_code_match *ret);

/** Times with the same epoch give the same answer for every address. */
struct eustall_code_epoch {
	size_t counts[3];
};

static inline bool eustall_code_epochs_equal(const struct eustall_code_epoch *a,
					     const struct eustall_code_epoch *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

struct eustall_code_epoch eustall_code_map_epoch(const struct eustall_code_map *map,
						 const struct eustall_sample_times *times);

/** Whether any code was unloaded between these times, both included. */
bool eustall_code_map_has_unload(const struct eustall_code_map *map, int64_t from_ns,
				 int64_t until_ns);
