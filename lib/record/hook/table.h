/* A hash table, and an array that grows. The hook cannot use those of base/, as it links to libc
 * alone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/** Zero-initialise, and set `value_bytes`. The caller does the locking. */
struct eustall_hook_table {
	size_t value_bytes;
	size_t count;
	size_t slot_count;
	struct eustall_hook_slot *slots;
};

uint64_t eustall_hook_hash(const void *bytes, size_t size, uint64_t seed);

/** The key's value, which never moves, or NULL. */
void *eustall_hook_table_find(const struct eustall_hook_table *table, const void *key, size_t size);
/** The same, but a new key gets a value of zeros. NULL if memory ran out. */
void *eustall_hook_table_add(struct eustall_hook_table *table, const void *key, size_t size);
/** Frees a value that the table gave. */
void eustall_hook_table_remove(struct eustall_hook_table *table, void *value, size_t key_bytes);
/** The table's own copy of a value's key. */
const void *eustall_hook_table_key(const struct eustall_hook_table *table, const void *value);

/** Start afresh without freeing anything, as a forked child can do safely. */
static inline void eustall_hook_table_abandon(struct eustall_hook_table *table)
{
	*table = (struct eustall_hook_table){ table->value_bytes };
}

/* For tables whose keys are the handles of an API. */
static inline void *eustall_hook_find_handle(const struct eustall_hook_table *table,
					     const void *handle)
{
	return eustall_hook_table_find(table, &handle, sizeof(handle));
}

static inline void *eustall_hook_add_handle(struct eustall_hook_table *table, const void *handle)
{
	return eustall_hook_table_add(table, &handle, sizeof(handle));
}

/** Make room for one more in an array that grows. @param items The address of its pointer. */
static inline bool eustall_hook_reserve(void *items, size_t count, size_t *capacity,
					size_t item_bytes)
{
	if (count < *capacity)
		return true;
	void *grown = reallocarray(*(void **)items, 2 * count + 8, item_bytes);
	if (grown) {
		*(void **)items = grown;
		*capacity = 2 * count + 8;
	}
	return grown;
}
