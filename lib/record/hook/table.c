#include "hook/table.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct eustall_hook_slot {
	uint32_t hash;
	uint32_t key_bytes;
	/** The value, and then the key. NULL in a free slot. */
	char *entry;
};

uint64_t eustall_hook_hash(const void *bytes, size_t size, uint64_t seed)
{
	return XXH3_64bits(bytes, size) ^ (seed << 7 | seed >> 57) * UINT64_C(0x9e3779b97f4a7c15);
}

static size_t key_offset(const struct eustall_hook_table *table)
{
	return (table->value_bytes + 7) & ~(size_t)7;
}

const void *eustall_hook_table_key(const struct eustall_hook_table *table, const void *value)
{
	return (const char *)value + key_offset(table);
}

/* The key's slot, or the free one where it belongs. */
static struct eustall_hook_slot *probe(const struct eustall_hook_table *table, uint32_t hash,
				       const void *key, size_t size)
{
	for (size_t i = hash;; i++) {
		struct eustall_hook_slot *slot = &table->slots[i & (table->slot_count - 1)];
		if (!slot->entry || (slot->hash == hash && slot->key_bytes == size &&
				     memcmp(slot->entry + key_offset(table), key, size) == 0))
			return slot;
	}
}

void *eustall_hook_table_find(const struct eustall_hook_table *table, const void *key, size_t size)
{
	return table->count ? probe(table, (uint32_t)XXH3_64bits(key, size), key, size)->entry
			    : NULL;
}

static void grow(struct eustall_hook_table *table)
{
	struct eustall_hook_table grown = *table;
	grown.slot_count = table->slot_count ? 2 * table->slot_count : 64;
	if (!(grown.slots = calloc(grown.slot_count, sizeof(*grown.slots))))
		return;
	for (const struct eustall_hook_slot *slot = table->slots;
	     slot && slot < table->slots + table->slot_count; slot++)
		if (slot->entry)
			*probe(&grown, slot->hash, slot->entry + key_offset(table),
			       slot->key_bytes) = *slot;
	free(table->slots);
	*table = grown;
}

void *eustall_hook_table_add(struct eustall_hook_table *table, const void *key, size_t size)
{
	if (2 * table->count >= table->slot_count)
		grow(table);
	if (2 * table->count >= table->slot_count)
		return eustall_hook_table_find(table, key, size);
	uint32_t hash = (uint32_t)XXH3_64bits(key, size);
	struct eustall_hook_slot *slot = probe(table, hash, key, size);
	if (slot->entry)
		return slot->entry;
	*slot = (struct eustall_hook_slot){ hash, (uint32_t)size,
					    calloc(1, key_offset(table) + size) };
	if (!slot->entry)
		return NULL;
	memcpy(slot->entry + key_offset(table), key, size);
	table->count++;
	return slot->entry;
}

void eustall_hook_table_remove(struct eustall_hook_table *table, void *value, size_t key_bytes)
{
	const void *key = eustall_hook_table_key(table, value);
	size_t mask = table->slot_count - 1;
	size_t gap =
		probe(table, (uint32_t)XXH3_64bits(key, key_bytes), key, key_bytes) - table->slots;
	/* Those whose probes have passed the gap move back into it. */
	for (size_t i = (gap + 1) & mask; table->slots[i].entry; i = (i + 1) & mask) {
		if (((i - table->slots[i].hash) & mask) < ((i - gap) & mask))
			continue;
		table->slots[gap] = table->slots[i];
		gap = i;
	}
	table->slots[gap].entry = NULL;
	table->count--;
	free(value);
}
