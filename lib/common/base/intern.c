#include "base/intern.h"

#include <xxhash.h>

struct eustall_intern_slot {
	uint32_t id;
	/** Spares a look at the keys of others, which in a large table is a cache miss each. */
	uint32_t hash;
};

static size_t key_start(const struct eustall_intern *table, uint32_t id)
{
	return id ? table->ends.items[id - 1] : 0;
}

static size_t key_size(const struct eustall_intern *table, uint32_t id)
{
	return table->ends.items[id] - key_start(table, id);
}

const void *eustall_intern_key(const struct eustall_intern *table, uint32_t id)
{
	return table->keys.data + key_start(table, id);
}

static uint32_t hash_of(const void *key, size_t size)
{
	return (uint32_t)XXH3_64bits(key, size);
}

/* The slot that holds the key's number, or the free one where it belongs. */
static struct eustall_intern_slot *find_slot(const struct eustall_intern *table, uint32_t hash,
					     const void *key, size_t size)
{
	for (size_t position = hash;; position++) {
		struct eustall_intern_slot *slot =
			&table->slots[position & (table->slot_count - 1)];
		if (slot->id == EUSTALL_NOT_FOUND ||
		    (slot->hash == hash && key_size(table, slot->id) == size &&
		     memcmp(eustall_intern_key(table, slot->id), key, size) == 0))
			return slot;
	}
}

static struct eustall_error *grow(struct eustall_intern *table)
{
	size_t slot_count = table->slot_count ? table->slot_count * 2 : 64;
	struct eustall_intern_slot *slots = reallocarray(NULL, slot_count, sizeof(*slots));
	if (!slots)
		return eustall_error_nomem();
	memset(slots, 0xff, slot_count * sizeof(*slots));
	for (size_t old = 0; old < table->slot_count; old++) {
		if (table->slots[old].id == EUSTALL_NOT_FOUND)
			continue;
		size_t position = table->slots[old].hash;
		while (slots[position & (slot_count - 1)].id != EUSTALL_NOT_FOUND)
			position++;
		slots[position & (slot_count - 1)] = table->slots[old];
	}
	free(table->slots);
	table->slots = slots;
	table->slot_count = slot_count;
	return NULL;
}

struct eustall_error *eustall_intern_add(struct eustall_intern *table, const void *key, size_t size,
					 uint32_t *ret)
{
	if (table->ends.count >= table->slot_count / 2)
		EUSTALL_TRY(grow(table));

	uint32_t hash = hash_of(key, size);
	struct eustall_intern_slot *slot = find_slot(table, hash, key, size);
	if (slot->id == EUSTALL_NOT_FOUND) {
		eustall_buffer_put(&table->keys, key, size);
		EUSTALL_TRY(eustall_buffer_check(&table->keys));
		EUSTALL_TRY(EUSTALL_APPEND(&table->ends, table->keys.size));
		*slot = (struct eustall_intern_slot){ eustall_intern_count(table) - 1, hash };
	}
	*ret = slot->id;
	return NULL;
}

uint32_t eustall_intern_find(const struct eustall_intern *table, const void *key, size_t size)
{
	return table->slots ? find_slot(table, hash_of(key, size), key, size)->id
			    : EUSTALL_NOT_FOUND;
}

void eustall_intern_deinit(struct eustall_intern *table)
{
	eustall_buffer_deinit(&table->keys);
	free(table->ends.items);
	free(table->slots);
	*table = (struct eustall_intern){ 0 };
}
