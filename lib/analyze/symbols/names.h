/* C++ names, from the symbol to what fits into a table. See also eustall_function_init(). */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/** Names up to this length are shown as they are. */
#define EUSTALL_SHORT_NAME_BYTES 56

/** A name that had to be changed ends in "#" and six digits of the whole name's hash. */
struct eustall_error *eustall_name_shorten(const char *name, char **ret);

/** Whether demangling is sure to be cheap. Other names are demangled in a process of their own. */
bool eustall_name_is_simple(const char *symbol);

/** A CPU function's demangled name as a stack shows it, without return type and parameters. */
struct eustall_error *eustall_name_of_call(const char *name, char **ret);

/** What to call an OpenMP region, given the demangled name of its function. */
struct eustall_error *eustall_name_of_region(const char *function, char **ret);

/** The user's function in which the lambda of a kernel's name is written; NULL if there is none. */
struct eustall_error *eustall_name_of_lambda_owner(const char *name, char **ret);
/** The user's type in a kernel with which SYCL rounds a range up; NULL for any other kernel. */
struct eustall_error *eustall_name_of_rounded(const char *name, char **ret);

/** Whether it is SYCL's wrapper for a range that was rounded up. */
bool eustall_name_is_rounded(const char *name);
/** The end of the name, if that is a plain class, as parallel_for<class Spec> gives; or NULL. */
const char *eustall_name_of_local_class(const char *name);
