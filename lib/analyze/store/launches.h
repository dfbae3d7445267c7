/* What a sealed store says about launches and their CPU stacks. */
#pragma once

#include "store/store.h"

// clang-format off
EUSTALL_ROW(launch_overview,
	/* Whether any trace knows its launches, and whether any launch has a stack. A stack holds
	   calls, ranges or both. */
	(bool, are_known) (bool, has_stacks) (bool, has_calls) (bool, has_ranges)
	/* Missing launches can be any kernel's, so one trace that lacks some makes every count a
	   lower bound. Nothing may be divided by it then. */
	(bool, may_be_short)
	(int64_t, launches) (int64_t, kernels) (int64_t, unsampled_kernels)
	/* Those among the launches. */
	(int64_t, draws)
	/* NULL without --gpu-time. */
	(int64_t, timed_launches))

/** `samples` are those of the traces whose launches are known, or NULL if those may be short. */
EUSTALL_ROW(kernel_launch,
	(int64_t, kernel_id) (const char *, name) (const char *, short_name) (int64_t, launches)
	(int64_t, timed_launches) (int64_t, gpu_ns) (int64_t, samples) (const char *, identity)
	/* Those that could run it, of which other shaders may have the launches. NULL if none did. */
	(int64_t, draws))

EUSTALL_ROW(launch_mean, (double, gpu_ns) (int64_t, pci_id) (int64_t, on_one_tile))

EUSTALL_ROW(geometry, (int64_t, kernel_id) EUSTALL_GEOMETRY_COLUMNS
	(int64_t, launches) (int64_t, threads) (int64_t, resident_threads)
	(int64_t, capacity_threads) (enum eustall_limit, limited_by, eustall_limits) (double, lane_share)
	(bool, launches_exact)
	/* 1 if the runtime chose the group's size, 0 if the program did, and else NULL. */
	(int64_t, group_by_runtime))

/** A stack, a call site or a range, with its samples. The kernel is the busiest of `kernels`, and `draws` are the most that any of them has. */
EUSTALL_ROW(caller, EUSTALL_CALL_STACK_COLUMNS
	(int64_t, kernel_id) (const char *, short_kernel) (int64_t, kernels) (int64_t, launches)
	(int64_t, samples) (bool, estimated) (const char *, shared_by) (int64_t, draws))

/** The launches of one process on one tile. */
EUSTALL_ROW(launcher,
	(int64_t, trace) (int64_t, pid) (const char *, rank) (const char *, pci_address)
	(int64_t, tile) (int64_t, launches))

EUSTALL_ROW(named_launch_time,
	(int64_t, trace) (int64_t, pid) (const char *, rank) (int64_t, tile) (int64_t, kernel_id)
	(const char *, name) EUSTALL_GEOMETRY_COLUMNS (const char *, site_function)
	(const char *, site_file) (int64_t, site_line) (int64_t, start_ns) (int64_t, end_ns)
	(int64_t, launches) (int64_t, gpu_ns) (bool, are_draws))
// clang-format on

const struct eustall_launch_overview_row *
eustall_store_launch_overview(struct eustall_store *store);

/** Whether there are draws and no other launches. */
static inline bool eustall_launches_are_draws(struct eustall_store *store)
{
	const struct eustall_launch_overview_row *run = eustall_store_launch_overview(store);
	return run->draws && run->draws == run->launches;
}

/** What a kernel's samples are divided by: its draws, or else its launches. */
static inline int64_t eustall_kernel_uses(const struct eustall_kernel_launch_row *kernel)
{
	return EUSTALL_MAX(kernel->launches, kernel->draws);
}

/**
 * Its `launches` is NULL if no trace with its samples knows them, and for a shader of which none
 * was seen.
 */
struct eustall_kernel_launch_row eustall_store_kernel_launches(struct eustall_store *store,
							       int64_t kernel);
/** NaN if that is unknown, or the count may be short. */
double eustall_store_samples_per_launch(struct eustall_store *store,
					const struct eustall_kernel_launch_row *kernel);
/** As in the view `launch_means`, or all NULL. */
struct eustall_launch_mean_row eustall_store_launch_mean(struct eustall_store *store,
							 int64_t kernel);
/** Those that were launched and have no samples, the most launched first. */
const struct eustall_kernel_launch_row *
eustall_select_unsampled_kernels(struct eustall_store *store);
/** Those whose samples came before any launch that was seen, with just those samples, the most
 * first. */
const struct eustall_kernel_launch_row *
eustall_select_unlaunched_kernels(struct eustall_store *store);

/** The one that most threads were launched in comes first. */
const struct eustall_geometry_row *eustall_select_geometries(struct eustall_store *store,
							     int64_t kernel);
/** At most one: the first of those, unless the counts that would choose it may be short. */
const struct eustall_geometry_row *eustall_select_main_geometry(struct eustall_store *store,
								int64_t kernel);
const struct eustall_launcher_row *eustall_select_launchers(struct eustall_store *store);

/* These start with the most samples, and have a row without names for those that have none. */

const struct eustall_caller_row *eustall_select_call_stacks(struct eustall_store *store,
							    int64_t limit);
const struct eustall_caller_row *eustall_select_kernel_stacks(struct eustall_store *store,
							      int64_t kernel);
const struct eustall_caller_row *eustall_select_kernel_sites(struct eustall_store *store,
							     int64_t kernel);
const struct eustall_caller_row *eustall_select_call_sites(struct eustall_store *store,
							   int64_t limit);
const struct eustall_caller_row *eustall_select_range_totals(struct eustall_store *store,
							     int64_t limit);

/* These are in the order of their traces and times. */

const struct eustall_named_launch_time_row *
eustall_select_launch_times(struct eustall_store *store);
const struct eustall_range_row *eustall_select_ranges(struct eustall_store *store);
