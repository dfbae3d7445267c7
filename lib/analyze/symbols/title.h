/* A kernel is called after the code that its author wrote, and after where that is. */
#pragma once

#include "symbols/library_paths.h"
#include "symbols/module.h"

/**
 * As in demo::gemm@app.cpp:32, for a lambda, a functor that a library wraps, or an OpenMP region.
 * Without lines it is that of eustall_title_of_name(). A shader has none.
 *
 * @param outline From eustall_module_outline(). It gets its lines if they are needed.
 */
struct eustall_error *eustall_kernel_title(struct eustall_module *module, size_t section,
					   const struct eustall_boundary *boundary,
					   struct eustall_listing *outline, char **ret);

/**
 * The type of a functor of Kokkos, or demo::Saxpy.rounded for a kernel that SYCL wraps to round its
 * range. It is NULL for other kernels.
 */
struct eustall_error *eustall_title_of_name(const char *name, char **ret);
