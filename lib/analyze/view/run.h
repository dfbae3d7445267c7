/* What reports read: a sealed store, and the views of the kernels in its detail. */
#pragma once

#include "base/intern.h"
#include "view/kernel.h"

struct eustall_run_view {
	struct eustall_store *store;
	/**
	 * The kernels of the detail and each kind of bare addresses, the busiest first. The first
	 * EUSTALL_WHOLE_KERNELS are whole.
	 */
	EUSTALL_ARRAY(struct eustall_kernel_view *) kernels;

	/* The rest is private. */
	struct eustall_view_names names;
	/** Of the views that are not whole. */
	struct eustall_intern texts;
	/** By a kernel's id. */
	EUSTALL_ARRAY(struct eustall_view_plan) plans;
	/** By a recording's id. */
	EUSTALL_ARRAY(char *) origins;
	/** The last one that was made on demand. */
	struct eustall_kernel_view *latest;
};

#define EUSTALL_WHOLE_KERNELS 12

/**
 * @param store Sealed with `detail`. It is taken, also after a failure. If the detail is that of a
 * database to be saved, the store gets the results of the analysis too.
 */
struct eustall_error *eustall_run_view_create(struct eustall_store *store,
					      const struct eustall_detail *detail,
					      struct eustall_run_view **ret);
void eustall_run_view_destroy(struct eustall_run_view *run);
EUSTALL_DEFINE_AUTO(struct eustall_run_view, eustall_run_view_destroy)

/** NULL for a kernel beyond the detail. It need not be whole. */
const struct eustall_kernel_view *eustall_run_view_find(const struct eustall_run_view *run,
							int64_t kernel);

/**
 * The whole view of any kernel. Beyond the detail, its places have no samples.
 *
 * @param[out] ret Valid until the next call for this run.
 */
struct eustall_error *eustall_run_view_whole(struct eustall_run_view *run, int64_t kernel,
					     const struct eustall_kernel_view **ret);
/** The same for one of `kernels`. */
struct eustall_error *eustall_run_view_complete(struct eustall_run_view *run,
						const struct eustall_kernel_view *view,
						const struct eustall_kernel_view **ret);

/**
 * Of any kernel, at least the instructions and their sites, which is far cheaper than the whole.
 *
 * @param[out] ret As above.
 */
struct eustall_error *eustall_run_view_listing(struct eustall_run_view *run, int64_t kernel,
					       bool with_text,
					       const struct eustall_kernel_view **ret);

/** The host or file of a bare address. NULL in a kernel, and where there is one recording. */
const char *eustall_run_view_origin(const struct eustall_run_view *run,
				    const struct eustall_kernel_view *view,
				    const struct eustall_view_place *place);
