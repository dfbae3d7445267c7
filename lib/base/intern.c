#include "base/intern.h"

#include <xxhash.h>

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

/* The slot that holds the key's number, or the free one where it belongs. */
static uint32_t *find_slot(const struct eustall_intern *table, const void *key, size_t size)
{
	for (size_t position = XXH3_64bits(key, size);; position++) {
		uint32_t *slot = &table->slots[position & (table->slot_count - 1)];
		if (*slot == EUSTALL_NOT_FOUND ||
		    (key_size(table, *slot) == size &&
		     memcmp(eustall_intern_key(table, *slot), key, size) == 0))
			return slot;
	}
}

static struct eustall_error *grow(struct eustall_intern *table)
{
	size_t slot_count = table->slot_count ? table->slot_count * 2 : 64;
	uint32_t *slots = reallocarray(NULL, slot_count, sizeof(*slots));
	if (!slots)
		return eustall_error_nomem();
	memset(slots, 0xff, slot_count * sizeof(*slots));
	free(table->slots);
	table->slots = slots;
	table->slot_count = slot_count;
	for (uint32_t id = 0; id < table->ends.count; id++)
		*find_slot(table, eustall_intern_key(table, id), key_size(table, id)) = id;
	return NULL;
}

struct eustall_error *eustall_intern_add(struct eustall_intern *table, const void *key, size_t size,
					 uint32_t *ret)
{
	if (table->ends.count >= table->slot_count / 2)
		EUSTALL_TRY(grow(table));

	uint32_t *slot = find_slot(table, key, size);
	if (*slot == EUSTALL_NOT_FOUND) {
		eustall_buffer_put(&table->keys, key, size);
		EUSTALL_TRY(eustall_buffer_check(&table->keys));
		EUSTALL_TRY(EUSTALL_APPEND(&table->ends, table->keys.size));
		*slot = eustall_intern_count(table) - 1;
	}
	*ret = *slot;
	return NULL;
}

uint32_t eustall_intern_find(const struct eustall_intern *table, const void *key, size_t size)
{
	return table->slots ? *find_slot(table, key, size) : EUSTALL_NOT_FOUND;
}

void eustall_intern_deinit(struct eustall_intern *table)
{
	eustall_buffer_deinit(&table->keys);
	free(table->ends.items);
	free(table->slots);
	*table = (struct eustall_intern){ 0 };
}
