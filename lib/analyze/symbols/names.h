/* C++ names, from the symbol to what fits into a table. See also eustall_function_init(). */
#pragma once

#include <stdbool.h>

#include "base/chars.h"
#include "base/error.h"

/** Names up to this length are shown as they are. */
#define EUSTALL_SHORT_NAME_BYTES 56

/** A name that had to be changed ends in "#" and six digits of the whole name's hash. */
struct eustall_error *eustall_name_shorten(const char *name, char **ret);
/** Likewise for a name that is not C++. */
struct eustall_error *eustall_name_shorten_plain(const char *name, char **ret);

/** A symbol that is not mangled, or that is beyond the limits, is copied. */
struct eustall_error *eustall_name_demangle(struct eustall_chars symbol, char **ret);

/** Whether demangling is sure to be cheap. Other names are demangled in a process of their own. */
bool eustall_name_is_simple(const char *symbol);

/** A CPU function's demangled name as a stack shows it, without return type and parameters. */
struct eustall_error *eustall_name_of_call(const char *name, char **ret);

/** What to call an OpenMP region, given the demangled name of its function. */
struct eustall_error *eustall_name_of_region(const char *function, bool may_be_fortran, char **ret);

struct eustall_short_text {
	char text[EUSTALL_SHORT_NAME_BYTES + 1];
};

/** A type or a function, with as much of its template arguments as fits; empty if nothing does. */
struct eustall_short_text eustall_name_abridge(struct eustall_chars name);
/** The user's type in a kernel with which SYCL rounds a range up; empty for any other kernel. */
struct eustall_short_text eustall_name_of_rounded(const char *name);

/** Whether it is SYCL's wrapper for a range that was rounded up. */
bool eustall_name_is_rounded(const char *name);
