/*
 * What a sealed store says about code: kernels, and the lines, instructions and causes within them.
 * All but the kernels' totals cover only the detail that it was sealed with.
 */
#pragma once

#include "store/store.h"

enum eustall_grouping {
	/** Whatever suits the format and what is known of the code. */
	EUSTALL_BY_DEFAULT,
	EUSTALL_BY_KERNEL,
	EUSTALL_BY_FUNCTION,
	EUSTALL_BY_LINE,
	EUSTALL_BY_IP,
	EUSTALL_BY_STACK,
	EUSTALL_BY_RANGE,
	EUSTALL_BY_LOOP,
	EUSTALL_BY_CLASS,
};

// clang-format off
/** All the bare addresses of one kind have a row too, in which only `kind` and `sums` are set. */
EUSTALL_ROW(kernel_total, EUSTALL_KERNEL_COLUMNS (const char *, kind) (struct eustall_sums, sums))

/** Of an instruction. `in_library` is set if it does not come from the user's own code. */
#define EUSTALL_SITE_COLUMNS \
	(int64_t, site_file_id) (const char *, site_file) (int64_t, site_line) \
	(int64_t, site_column) (bool, in_library)

/** A function, a line or an instruction. What is finer than that is NULL. */
EUSTALL_ROW(place,
	(const char *, kind) (int64_t, kernel_id) (const char *, kernel)
	(const char *, short_kernel) (bool, has_code) (const char *, function)
	(const char *, short_function) (int64_t, file_id) (const char *, file) (int64_t, line)
	(int64_t, location) (int64_t, recording) (const char *, origin) (int64_t, address)
	(const char *, ip) (int64_t, offset) (const char *, instruction) (bool, is_instruction)
	(bool, misaligned) EUSTALL_SITE_COLUMNS (struct eustall_sums, sums))

EUSTALL_ROW(loop_total,
	(int64_t, kernel_id) (const char *, kernel) (const char *, short_kernel)
	(int64_t, start_offset) (int64_t, end_offset) (int64_t, depth) (int64_t, file_id)
	(const char *, file) (int64_t, line) (struct eustall_sums, sums))

/** An instruction, a line or a class that is waited for. Its place is NULL if that is unknown. */
EUSTALL_ROW(cause,
	(int64_t, kernel_id) (const char *, kernel) (const char *, short_kernel)
	(const char *, reason) (int64_t, offset) (const char *, instruction) (int64_t, file_id)
	(const char *, file) (int64_t, line) (int64_t, stalls) (int64_t, shared_stalls)
	(int64_t, source_stalls) EUSTALL_SITE_COLUMNS EUSTALL_OPERATION_COLUMNS
	(bool, loop_has_barrier) (bool, loop_in_library) (bool, for_sources)
	/* The location that waits. */
	(int64_t, location))

/** The instruction at `offset` may wait for that at `cause_offset`, the nth of its candidates. */
EUSTALL_ROW(wait_cause,
	(int64_t, offset) (const char *, reason) (int64_t, cause_offset) (const char *, file)
	(int64_t, line) (int64_t, candidates) (int64_t, position) (bool, for_sources))

/** Where one reason has the most samples. `offset` is the instruction that has `most_samples`. */
EUSTALL_ROW(peak,
	(int64_t, offset) (int64_t, file_id) (const char *, file) (int64_t, line)
	(int64_t, address) (int64_t, samples) (int64_t, most_samples) (int64_t, column))

/** `caused` are the stalls that wait for it. */
EUSTALL_ROW(line_summary,
	(int64_t, file_id) (const char *, file) (int64_t, line) (int64_t, caused)
	(struct eustall_sums, sums))

EUSTALL_ROW(time_slice,
	(int64_t, stream) (int64_t, start_ns) (int64_t, end_ns) (int64_t, address)
	(int64_t, kernel_id) (const char *, kernel) (int64_t, offset) (struct eustall_sums, sums))

/** The frames of a flame graph, joined by semicolons. */
EUSTALL_ROW(stack, (int64_t, kernel_id) (const char *, text) (struct eustall_sums, sums))
// clang-format on

/** Have a kernel's instructions in the store, although it is beyond the detail. */
struct eustall_error *eustall_store_need_listing(struct eustall_store *store, int64_t kernel);

typedef struct eustall_error *eustall_sample_visitor(void *context,
						     const struct eustall_location_row *location,
						     const struct eustall_sample_row *sample);

/** All samples, whatever the detail. A location and stream can come more than once. */
struct eustall_error *eustall_store_visit_samples(struct eustall_store *store,
						  eustall_sample_visitor *visit, void *context);

const struct eustall_kernel_row *eustall_select_kernels(struct eustall_store *store);
struct eustall_kernel_row eustall_store_kernel(struct eustall_store *store, int64_t kernel);
/** As for --kernel. Unless `only_whole`, a part of the label is enough. */
bool eustall_kernel_matches(const char *glob, const struct eustall_kernel_row *kernel,
			    bool only_whole);
/** The file with this path, or else the only one with its last name, or EUSTALL_NULL. */
int64_t eustall_store_find_file(struct eustall_store *store, const char *path);
const struct eustall_file_row *eustall_select_file(struct eustall_store *store, int64_t file);
/** Those of source files, and of the calls in CPU stacks. */
const struct eustall_file_row *eustall_select_paths(struct eustall_store *store);
/** Whether some kernel is known from another tool's profile. */
bool eustall_store_has_named_kernels(struct eustall_store *store);
const struct eustall_file_row *eustall_select_files_without_text(struct eustall_store *store);
/** Since 1970. A source file that is older was the same for all inputs. */
int64_t eustall_store_earliest_run_ns(struct eustall_store *store);

/* Rankings, which start with the largest. A `kind` of NULL stands for all kinds of locations. */

const struct eustall_kernel_total_row *
eustall_select_kernel_totals(struct eustall_store *store, const char *kind, int64_t limit);
const struct eustall_place_row *eustall_select_functions(struct eustall_store *store,
							 const char *kind, int64_t limit);
const struct eustall_place_row *eustall_select_lines(struct eustall_store *store, const char *kind,
						     int64_t limit);
const struct eustall_place_row *eustall_select_ips(struct eustall_store *store, int64_t limit);
/** What each of those may wait for, in their order. */
const struct eustall_cause_row *eustall_select_ip_waits(struct eustall_store *store);
const struct eustall_cause_row *eustall_select_causes(struct eustall_store *store, int64_t limit);
const struct eustall_cause_row *eustall_select_cause_lines(struct eustall_store *store,
							   int64_t limit);
const struct eustall_loop_total_row *eustall_select_loops(struct eustall_store *store,
							  int64_t limit);
const struct eustall_cause_row *eustall_select_classes(struct eustall_store *store, int64_t limit);
/** How many rows the ranking of functions, lines, loops or classes has. */
int64_t eustall_store_count_places(struct eustall_store *store, enum eustall_grouping by);

const struct eustall_time_slice_row *eustall_select_slice_samples(struct eustall_store *store);
/** For each stream and slice of time, the short name of the kernel with the most samples. */
const struct eustall_time_slice_row *eustall_select_busiest_kernels(struct eustall_store *store);
/** @param by From kernel to ip. */
const struct eustall_stack_row *eustall_select_stacks(struct eustall_store *store,
						      enum eustall_grouping by);
/** The samples beyond the detail, under their kernels alone. */
const struct eustall_stack_row *eustall_select_undetailed_stacks(struct eustall_store *store);

/* Within one kernel. Files and lines are those of the sites. */

/** Whether any of its instructions has been disassembled. */
bool eustall_store_has_text(struct eustall_store *store, int64_t kernel);
/** The site of its first instruction that has one in the user's own code. */
struct eustall_peak_row eustall_store_first_site(struct eustall_store *store, int64_t kernel);
/** By line where there are lines, and else by instruction. */
struct eustall_peak_row eustall_store_hottest_line(struct eustall_store *store, int64_t kernel,
						   enum eustall_reason reason);
struct eustall_peak_row eustall_store_hottest_unknown(struct eustall_store *store,
						      enum eustall_reason reason);
/** The user's own first, and then the busiest. A file's `line` is the last that has code. */
const struct eustall_place_row *eustall_select_kernel_files(struct eustall_store *store,
							    int64_t kernel, int64_t limit);
/** The user's own first. */
const struct eustall_line_summary_row *eustall_select_kernel_lines(struct eustall_store *store,
								   int64_t kernel, int64_t limit);

/* These come in the order of their offsets or addresses. */

/** Every instruction and every sampled offset. The function is named unless it is the kernel's
 * body. */
const struct eustall_place_row *eustall_select_listing(struct eustall_store *store, int64_t kernel);
/** The same without counts, which needs only eustall_store_need_listing(). */
const struct eustall_place_row *eustall_select_instructions(struct eustall_store *store,
							    int64_t kernel);
const struct eustall_place_row *eustall_select_bare_addresses(struct eustall_store *store,
							      const char *kind);
const struct eustall_wait_cause_row *eustall_select_kernel_waits(struct eustall_store *store,
								 int64_t kernel);
/** The rows of class_stalls, and without stalls the loads that are in flight with them. */
const struct eustall_cause_row *eustall_select_kernel_causes(struct eustall_store *store,
							     int64_t kernel);
const struct eustall_loop_total_row *eustall_select_kernel_loops(struct eustall_store *store,
								 int64_t kernel);
