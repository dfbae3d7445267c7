/* A hash table that only grows. The hook cannot use base/intern.h, as it links to libc alone. */
#pragma once

#include <stddef.h>
#include <stdint.h>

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
