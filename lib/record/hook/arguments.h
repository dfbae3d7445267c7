/*
 * The arguments that each kernel has at present, whatever its API.
 *
 * Programs set several for each launch, so that takes no lock. Both APIs forbid two threads to
 * change one kernel at once, and a program that does so only gets wrong values.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "hook/protocol.h"

/* Call these without the lock. They do nothing if arguments are not wanted. */

/** The handle stands for a new kernel, none of whose arguments is set. */
void eustall_hook_renew_arguments(const void *kernel, uint32_t count);
/** The first kernel is new, and has the arguments of the second. */
void eustall_hook_clone_arguments(const void *kernel, const void *original);
/** @param value NULL for local memory of that size, or for a null pointer. */
void eustall_hook_set_argument(const void *kernel, uint32_t index, size_t size, const void *value);
void eustall_hook_forget_argument(const void *kernel, uint32_t index);
/** For an argument that was just set, and that is the handle of a buffer if it is a pointer. */
void eustall_hook_set_buffer_start(const void *kernel, uint32_t index, size_t start);
/** NULL if they are unknown. */
struct eustall_hook_arguments *eustall_hook_arguments_of(const void *kernel);
/** The program has a way to set arguments that is not seen, so from now on none is known. */
void eustall_hook_distrust_arguments(void);

/** For a launch that runs later. The caller frees it. NULL for NULL, and without memory. */
struct eustall_hook_arguments *
eustall_hook_copy_arguments(const struct eustall_hook_arguments *arguments);
