/* Growable arrays. Zero-initialise, and free() `items` when done. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define EUSTALL_ARRAY(type)              \
	struct {                         \
		__typeof__(type) *items; \
		size_t count;            \
		size_t capacity;         \
	}

/** Make room for `extra` more items. Gives an error or NULL. */
#define EUSTALL_RESERVE(array, extra)                                      \
	((extra) <= (array)->capacity - (array)->count                     \
		 ? NULL                                                    \
		 : eustall_array_grow(&(array)->items, &(array)->capacity, \
				      (array)->count + (extra),            \
				      sizeof(__typeof__(*(array)->items))))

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

/** @param items Address of the array's pointer. Left alone on failure. */
struct eustall_error *eustall_array_grow(void *items, size_t *capacity, size_t needed,
					 size_t item_size);
