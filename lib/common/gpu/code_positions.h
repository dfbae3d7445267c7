/*
 * Numbers positions in pieces of code, as base/intern.h numbers keys. Sampled instructions lie
 * close together, so neighbours share an entry of the hash table, which then stays in the CPU's
 * cache.
 */
#pragma once

#include "base/intern.h"

/** Zero-initialise. */
struct eustall_code_positions {
	/** A hash table. */
	struct eustall_code_page *pages;
	size_t page_capacity;
	/** Those of each page, back to back. */
	EUSTALL_ARRAY(uint32_t) slots;
	uint32_t count;
};

/** Start to fetch what finding this position will need. */
void eustall_code_positions_prefetch(const struct eustall_code_positions *table, uint64_t code,
				     uint64_t position);

/** Find a position's slot and start to fetch it, so that several can be on their way at once. */
struct eustall_error *eustall_code_positions_find(struct eustall_code_positions *table,
						  uint64_t code, uint64_t position,
						  uint32_t *slot_ret);

/** A new position gets the number that `count` had before the call. */
static inline uint32_t eustall_code_positions_number(struct eustall_code_positions *table,
						     uint32_t slot)
{
	if (table->slots.items[slot] == EUSTALL_NOT_FOUND)
		table->slots.items[slot] = table->count++;
	return table->slots.items[slot];
}

bool eustall_code_positions_has(const struct eustall_code_positions *table, uint64_t code,
				uint64_t position);

/** Both steps at once. */
struct eustall_error *eustall_code_positions_add(struct eustall_code_positions *table,
						 uint64_t code, uint64_t position, uint32_t *ret);
void eustall_code_positions_deinit(struct eustall_code_positions *table);
