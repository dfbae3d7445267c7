/* Growable arrays. Zero-initialise, and free() `items` when done. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define EUSTALL_ARRAY(type)              \
	struct {                         \
		__typeof__(type) *items; \
		size_t count;            \
		size_t capacity;         \
	}

/** For a variable of such a type, whose items are then freed at the end of its scope. */
#define EUSTALL_FREE_ITEMS EUSTALL_CLEANUP(eustall_array_free_items)
void eustall_array_free_items(void *array);

/** Make room for `extra` more items. Gives an error or NULL. */
#define EUSTALL_RESERVE(array, extra)                                      \
	((extra) <= (array)->capacity - (array)->count                     \
		 ? NULL                                                    \
		 : eustall_array_grow(&(array)->items, &(array)->capacity, \
				      (array)->count + (extra),            \
				      sizeof(__typeof__(*(array)->items))))

/** Give it room for this many items, and no more. That must be no fewer than it has. */
#define EUSTALL_RESERVE_EXACTLY(array, size)                            \
	eustall_array_resize(&(array)->items, &(array)->capacity, size, \
			     sizeof(__typeof__(*(array)->items)))

/** Append a value, which may be a compound literal. Gives an error or NULL. */
#define EUSTALL_APPEND(array, ...)                                               \
	({                                                                       \
		struct eustall_error *append_error_ = EUSTALL_RESERVE(array, 1); \
		if (!append_error_) {                                            \
			(array)->items[(array)->count] = (__VA_ARGS__);          \
			(array)->count++;                                        \
		}                                                                \
		append_error_;                                                   \
	})

#define EUSTALL_SORT(array, compare)                                          \
	((array)->count ? qsort((array)->items, (array)->count,               \
				sizeof(__typeof__(*(array)->items)), compare) \
			: (void)0)

/** `compare` gets the context as its third argument. */
#define EUSTALL_SORT_WITH(array, compare, context)                                       \
	((array)->count ? qsort_r((array)->items, (array)->count,                        \
				  sizeof(__typeof__(*(array)->items)), compare, context) \
			: (void)0)

/** Give back the room that is not used. Items may move. */
#define EUSTALL_SHRINK(array) EUSTALL_RESERVE_EXACTLY(array, (array)->count)

/** `item` points to each of so many first items in turn. The array must not grow meanwhile. */
#define EUSTALL_FOR_FIRST_ITEMS(item, array, limit)                                            \
	for (__auto_type(item) = (array)->items;                                               \
	     (item) && (item) < (array)->items + EUSTALL_MIN((array)->count, (size_t)(limit)); \
	     (item)++)
#define EUSTALL_FOR_EACH_ITEM(item, array) EUSTALL_FOR_FIRST_ITEMS(item, array, SIZE_MAX)

/** Remove each `item` for which `is_kept` is false. The others keep their order. */
#define EUSTALL_KEEP_IF(array, item, is_kept)                      \
	do {                                                       \
		size_t kept_ = 0;                                  \
		EUSTALL_FOR_EACH_ITEM(item, array)                 \
			if (is_kept)                               \
				(array)->items[kept_++] = *(item); \
		(array)->count = kept_;                            \
	} while (0)

/** By bisection, the index of the first `item` for which `is_before` is false, or the count. */
#define EUSTALL_SEEK(array, item, is_before)                          \
	({                                                            \
		size_t low_ = 0, high_ = (array)->count;              \
		while (low_ < high_) {                                \
			size_t middle_ = low_ + (high_ - low_) / 2;   \
			__auto_type(item) = &(array)->items[middle_]; \
			if (is_before)                                \
				low_ = middle_ + 1;                   \
			else                                          \
				high_ = middle_;                      \
		}                                                     \
		low_;                                                 \
	})

/** @param items Address of the array's pointer. Left alone on failure. */
struct eustall_error *eustall_array_grow(void *items, size_t *capacity, size_t needed,
					 size_t item_size);
struct eustall_error *eustall_array_resize(void *items, size_t *capacity, size_t size,
					   size_t item_size);
