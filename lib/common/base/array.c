#include "base/array.h"

#include <string.h>

struct eustall_error *eustall_array_grow(void *items, size_t *capacity, size_t needed,
					 size_t item_size)
{
	size_t grown = EUSTALL_MAX(needed, *capacity + *capacity / 2 + 8);
	void *memory;
	memcpy(&memory, items, sizeof(memory));
	memory = reallocarray(memory, grown, item_size);
	if (!memory)
		return eustall_error_nomem();
	memcpy(items, &memory, sizeof(memory));
	*capacity = grown;
	return NULL;
}

void eustall_array_shrink(void *items, size_t *capacity, size_t count, size_t item_size)
{
	void *memory;
	memcpy(&memory, items, sizeof(memory));
	count = EUSTALL_MAX(count, 1);
	memory = count < *capacity ? reallocarray(memory, count, item_size) : NULL;
	if (!memory)
		return;
	memcpy(items, &memory, sizeof(memory));
	*capacity = count;
}

void eustall_array_free_items(void *array)
{
	void *items;
	memcpy(&items, array, sizeof(items));
	free(items);
}
