/*
 * The facts that a sealed store has about code: kernels, their listings and their samples. What
 * follows from them is worked out in view/.
 */
#pragma once

#include "store/store.h"

// clang-format off
/** All the bare addresses of one kind have a row too, in which only `kind` and `sums` are set. */
EUSTALL_ROW(kernel_total, EUSTALL_KERNEL_COLUMNS EUSTALL_LOCATION_KIND_COLUMN (struct eustall_sums, sums))

EUSTALL_ROW(origin, (int64_t, recording) (const char *, origin))

EUSTALL_ROW(time_slice,
	(int64_t, stream) (int64_t, start_ns) (int64_t, end_ns) (int64_t, address)
	(int64_t, kernel_id) (const char *, kernel) (int64_t, offset) (struct eustall_sums, sums))
// clang-format on

/** EUSTALL_NULL where unknown. */
union eustall_quantity_values
eustall_kernel_quantities(const struct eustall_kernel_total_row *kernel);

typedef struct eustall_error *eustall_sample_visitor(void *context,
						     const struct eustall_location_row *location,
						     const struct eustall_sample_row *sample);

/** All samples, if the detail says to keep them. A location and stream can come more than once. */
struct eustall_error *eustall_store_visit_samples(struct eustall_store *store,
						  eustall_sample_visitor *visit, void *context);

/** The listing of any kernel, by offset and depth. Its texts are valid during each call. */
struct eustall_error *eustall_store_visit_listing(struct eustall_store *store, int64_t kernel,
						  bool needs_text, eustall_position_visitor *visit,
						  void *context);
/** By offset. Ask before the listing, which may close the kernel's module. */
const struct eustall_payload_part_row *eustall_select_payload(struct eustall_store *store,
							      int64_t kernel);
/** Those that another tool gave, by offset and cause. */
const struct eustall_wait_row *eustall_select_given_waits(struct eustall_store *store,
							  int64_t kernel);

/** Listings add files, functions and notices, which is slow unless it is done between these. */
void eustall_store_begin_analysis(struct eustall_store *store);
void eustall_store_end_analysis(struct eustall_store *store);
/** Once each kernel that the reports need has been listed. It may add notices. */
void eustall_store_conclude_listings(struct eustall_store *store);

const struct eustall_kernel_row *eustall_select_kernels(struct eustall_store *store);
struct eustall_kernel_row eustall_store_kernel(struct eustall_store *store, int64_t kernel);
/** The busiest first. EUSTALL_LOCATION_KINDS stands for all kinds. */
const struct eustall_kernel_total_row *eustall_select_kernel_totals(struct eustall_store *store,
								    enum eustall_location_kind kind,
								    int64_t limit);
const struct eustall_kernel_total_row *eustall_select_kernel_total(struct eustall_store *store,
								   int64_t kernel);
/** Take over its registers, spills and threads, where the analysis has found them. */
void eustall_store_set_resources(struct eustall_store *store,
				 const struct eustall_kernel_total_row *kernel);
/** As for --kernel. Unless `only_whole`, a part of the label is enough. */
bool eustall_kernel_matches(const char *glob, const struct eustall_kernel_row *kernel,
			    bool only_whole);
/** Whether a library made it as machine code, from no source. Ask after its listing. */
bool eustall_store_is_generated(struct eustall_store *store, int64_t kernel);
/** Whether some kernel is known from another tool's profile. */
bool eustall_store_has_named_kernels(struct eustall_store *store);

const struct eustall_function_row *eustall_select_function(struct eustall_store *store,
							   int64_t function);
/** The file with this path, or else the only one with its last name, or EUSTALL_NULL. */
int64_t eustall_store_find_file(struct eustall_store *store, const char *path);
const struct eustall_file_row *eustall_select_file(struct eustall_store *store, int64_t file);
/** The same without its text. */
const struct eustall_file_row *eustall_select_file_name(struct eustall_store *store, int64_t file);
/** Those of source files, and of the calls in CPU stacks. */
const struct eustall_file_row *eustall_select_paths(struct eustall_store *store);
const struct eustall_file_row *eustall_select_files_without_text(struct eustall_store *store);
/** Since 1970. A source file that is older was the same for all inputs. */
int64_t eustall_store_earliest_run_ns(struct eustall_store *store);

/** What reports call each recording. There are no rows if there is only one. */
const struct eustall_origin_row *eustall_select_origins(struct eustall_store *store);

const struct eustall_time_slice_row *eustall_select_slice_samples(struct eustall_store *store);
/** For each stream and slice of time, the short name of the kernel with the most samples. */
const struct eustall_time_slice_row *eustall_select_busiest_kernels(struct eustall_store *store);
