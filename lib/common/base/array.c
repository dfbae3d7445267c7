#include "base/array.h"

#include <string.h>

struct eustall_error *eustall_array_resize(void *items, size_t *capacity, size_t size,
					   size_t item_size)
{
	if (size == *capacity)
		return NULL;
	void *memory;
	memcpy(&memory, items, sizeof(memory));
	memory = reallocarray(memory, EUSTALL_MAX(size, 1), item_size);
	if (!memory)
		return eustall_error_nomem();
	memcpy(items, &memory, sizeof(memory));
	*capacity = size;
	return NULL;
}

struct eustall_error *eustall_array_grow(void *items, size_t *capacity, size_t needed,
					 size_t item_size)
{
	return eustall_array_resize(items, capacity,
				    EUSTALL_MAX(needed, *capacity + *capacity / 2 + 8), item_size);
}

void eustall_array_free_items(void *array)
{
	void *items;
	memcpy(&items, array, sizeof(items));
	free(items);
}
