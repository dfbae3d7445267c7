/* Gives each distinct key a number, counting from 0. Keep values in an array under that number. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "base/bytes.h"

#define EUSTALL_NOT_FOUND UINT32_MAX

/** Zero-initialise. Keys are compared as bytes, so struct keys must have no padding. */
struct eustall_intern {
	struct eustall_buffer keys;
	/** Where each key ends in `keys`. Its count is the number of keys. */
	EUSTALL_ARRAY(size_t) ends;
	struct eustall_intern_slot *slots;
	size_t slot_count;
};

/** A new key gets the number that eustall_intern_count() gave before the call. */
struct eustall_error *eustall_intern_add(struct eustall_intern *table, const void *key, size_t size,
					 uint32_t *ret);
uint32_t eustall_intern_find(const struct eustall_intern *table, const void *key, size_t size);
/** Unaligned, and valid until the next addition. Add strings with their NUL to get them back. */
const void *eustall_intern_key(const struct eustall_intern *table, uint32_t id);
void eustall_intern_deinit(struct eustall_intern *table);

static inline uint32_t eustall_intern_count(const struct eustall_intern *table)
{
	return (uint32_t)table->ends.count;
}

static inline size_t eustall_intern_size(const struct eustall_intern *table, uint32_t id)
{
	return table->ends.items[id] - (id ? table->ends.items[id - 1] : 0);
}
