/* Unknown samples near those of shaders, which suggest another process at the same addresses. */
#pragma once

#include "store/store.h"

/**
 * Set the overview's `stray_share`. It is of all kernels, and the traces keep it if some are left
 * out. Call it while the kernels without chosen samples are still there.
 *
 * @param kernel_end Above the id of every kernel.
 */
struct eustall_error *eustall_store_count_strays(struct eustall_store *store, size_t kernel_end);
