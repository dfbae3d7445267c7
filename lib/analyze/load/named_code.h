/* Finds the code of kernels that another tool's profile only names, in --module and --asm-dir. */
#pragma once

#include "import/import.h"
#include "load/loader.h"

/**
 * Store the code that fits each of the profile's kernels.
 *
 * @param kernel_ids By the index of a build among the profile's kernels. Those without code stay 0.
 */
struct eustall_error *eustall_load_named_code(const struct eustall_loader *loader,
					      const struct eustall_imported *imported,
					      int64_t trace, int64_t *kernel_ids);
