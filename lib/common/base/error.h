/* Errors as objects. A function that can fail returns one, or NULL for success. */
#pragma once

#include <errno.h>
#include <stdbool.h>

#include "base/macros.h"

struct eustall_error {
	/** The errno behind the failure, or 0. */
	int os_code;
	/** May quote users' text: show it with eustall_text_print(). */
	char *message;
};

/* The constructors never return NULL: without memory they give the out-of-memory error. */
#define EUSTALL_NEW_ERROR __attribute__((returns_nonnull, warn_unused_result))
#define EUSTALL_FORMATTED_ERROR(index) EUSTALL_NEW_ERROR EUSTALL_PRINTF(index, (index) + 1)

struct eustall_error *eustall_error_nomem(void) EUSTALL_NEW_ERROR;

/** Whether this process ran out of memory, however the error was made or wrapped. NULL is not. */
static inline bool eustall_error_is_nomem(const struct eustall_error *error)
{
	return error && error->os_code == ENOMEM;
}

struct eustall_error *eustall_error_new(const char *format, ...) EUSTALL_FORMATTED_ERROR(1);

/** The message is followed by ": " and the description of `os_code`. */
struct eustall_error *eustall_error_os(int os_code, const char *format, ...)
	EUSTALL_FORMATTED_ERROR(2);

/** Put context and ": " in front of `error`, which is consumed. */
struct eustall_error *eustall_error_wrap(struct eustall_error *error, const char *format, ...)
	EUSTALL_FORMATTED_ERROR(2);

void eustall_error_destroy(struct eustall_error *error);
EUSTALL_DEFINE_AUTO(struct eustall_error, eustall_error_destroy)
