/* A lambda has no name that its author would know, so it is called after where it is written. */
#pragma once

#include "symbols/library_paths.h"
#include "symbols/module.h"

/**
 * As in demo::gemm@app.cpp:32. A kernel that SYCL wraps to round its range is demo::Saxpy.rounded.
 * It is NULL for other kernels, and for lambdas without lines.
 *
 * @param outline From eustall_module_outline(). It gets its lines if they are needed.
 */
struct eustall_error *eustall_kernel_title(struct eustall_module *module, size_t section,
					   const struct eustall_boundary *boundary,
					   struct eustall_listing *outline, char **ret);
