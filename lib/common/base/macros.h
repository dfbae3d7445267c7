#pragma once

#include <stdlib.h>
#include <unistd.h>

#define EUSTALL_ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define EUSTALL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define EUSTALL_MAX(a, b) ((a) > (b) ? (a) : (b))
/** -1, 0 or 1, for qsort(). */
#define EUSTALL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define EUSTALL_PRINTF(format_index, first_index) \
	__attribute__((format(printf, format_index, first_index)))

/** Return from the calling function if `call` gives an error. */
#define EUSTALL_TRY(call)                                  \
	do {                                               \
		struct eustall_error *try_error_ = (call); \
		if (try_error_)                            \
			return try_error_;                 \
	} while (0)

/**
 * Scope guard: `struct thing *thing EUSTALL_AUTO(thing_destroy) = ...` destroys it on the way out.
 * A struct held by value needs no wrapper: use EUSTALL_CLEANUP(thing_deinit).
 */
#define EUSTALL_AUTO(destroy) __attribute__((cleanup(destroy##_at_scope_end)))
#define EUSTALL_CLEANUP(deinit) __attribute__((cleanup(deinit)))

/** Make `destroy` usable with EUSTALL_AUTO. */
#define EUSTALL_DEFINE_AUTO(type, destroy)                                     \
	static inline void destroy##_at_scope_end(__typeof__(type) **variable) \
	{                                                                      \
		if (*variable)                                                 \
			destroy(*variable);                                    \
	}

/** Move a pointer out of its scope guard. */
#define EUSTALL_TAKE(pointer)                           \
	({                                              \
		__typeof__(pointer) taken_ = (pointer); \
		(pointer) = NULL;                       \
		taken_;                                 \
	})

static inline void free_at_scope_end(void *variable)
{
	free(*(void **)variable);
}

static inline void close_at_scope_end(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}
