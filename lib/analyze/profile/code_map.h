/* Which code lay at an address at some time. Addresses are reused, and collide across processes. */
#pragma once

#include "base/intern.h"

/* In place of a kernel's number. */
#define EUSTALL_UNKNOWN_CODE UINT32_MAX
#define EUSTALL_AMBIGUOUS_CODE (UINT32_MAX - 1)
#define EUSTALL_ANY_DEVICE UINT32_MAX

struct eustall_code_range {
	uint64_t address;
	uint32_t size_bytes;
	uint32_t kernel;
	uint32_t device;
	/** When samples of it can arrive, both ends included. */
	int64_t from_ns;
	int64_t until_ns;
};

/** Zero-initialise, add the ranges, then seal. Lookups may then come from any thread. */
struct eustall_code_map {
	EUSTALL_ARRAY(struct eustall_code_entry) entries;
	struct eustall_intern buckets;
	/** Where each bucket's entries start, and where the last one's end. */
	EUSTALL_ARRAY(size_t) bucket_starts;
	uint32_t used_levels;
	EUSTALL_ARRAY(int64_t) starts_ns;
	EUSTALL_ARRAY(int64_t) ends_ns;
};

struct eustall_error *eustall_code_map_add(struct eustall_code_map *map,
					   const struct eustall_code_range *range);
struct eustall_error *eustall_code_map_seal(struct eustall_code_map *map);
void eustall_code_map_deinit(struct eustall_code_map *map);

struct eustall_code_query {
	/** Compared in its low 32 bits, or in 48 if it has more. */
	uint64_t address;
	uint32_t device;
	/** The sample arrived between these. */
	int64_t since_ns;
	int64_t time_ns;
};

struct eustall_code_match {
	uint32_t kernel;
	uint32_t offset;
};

/** The same offset of the same kernel, loaded twice over, is not ambiguous. */
struct eustall_code_match eustall_code_map_find(const struct eustall_code_map *map,
						const struct eustall_code_query *query);

/** Two spans of time with the same epoch give the same answer for every address. */
uint64_t eustall_code_map_epoch(const struct eustall_code_map *map, int64_t since_ns,
				int64_t time_ns);
