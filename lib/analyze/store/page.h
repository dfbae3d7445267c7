/*
 * The tables of the HTML page, whose script knows the fields by these names. Where a table can be
 * cut, its most important rows come first.
 */
#pragma once

#include "store/store.h"

/** The page's id for all the addresses that have no kernel. */
#define EUSTALL_PAGE_NO_KERNEL (-1)

// clang-format off
EUSTALL_ROW(page_sizes,
	(int64_t, kernels) (int64_t, launch_kinds) (int64_t, tracks) (int64_t, start_ns) (int64_t, end_ns) (int64_t, slice_ns)
	/* Whether the timeline has some kernels in the rows of the bare addresses. */
	(bool, kernels_share_rows))
EUSTALL_ROW(page_total,
	(int64_t, records) (struct eustall_sums, sums) (int64_t, traces) (int64_t, recordings)
	(int64_t, hosts) (int64_t, streams) (int64_t, windows) (int64_t, duration_ns)
	(int64_t, unknown) (int64_t, ambiguous))
EUSTALL_ROW(page_device, (const char *, name) (int64_t, count))
EUSTALL_ROW(page_trace,
	(int64_t, id) (const char *, path) (const char *, tool) (const char *, host)
	(int64_t, complete) (int64_t, exit_status) (int64_t, started_unix_ms)
	(int64_t, duration_ns) (const char *, command))
EUSTALL_ROW(page_window,
	(const char *, name) (const char *, cause) (int64_t, start_ns) (int64_t, end_ns) (int64_t, inferred))
EUSTALL_ROW(page_stream,
	(int64_t, id) (const char *, name) (const char *, device_name)
	(const char *, driver) (int64_t, rate_cycles) (const char *, failure)
	(int64_t, windows) (int64_t, engine_resets) (int64_t, full_resets) (int64_t, hangs)
	(const char *, slices_enabled_mask) (int64_t, max_eus) (int64_t, xe_cores) (int64_t, eus)
	(int64_t, threads) (struct eustall_sums, sums))
EUSTALL_ROW(page_xe_core,
	(int64_t, stream) (int64_t, slice) (int64_t, slice_enabled)
	(const char *, subslices_enabled_mask) (int64_t, subslice) (int64_t, enabled)
	(const char *, eus_enabled_mask) (int64_t, samples) (int64_t, overflows))
EUSTALL_ROW(page_kernel,
	(int64_t, id) (const char *, name) EUSTALL_QUANTITIES(EUSTALL_QUANTITY_COLUMN)
	(int64_t, launches) (int64_t, draws) (int64_t, launch_samples) (struct eustall_sums, sums))
EUSTALL_ROW(page_name, (int64_t, id) (const char *, name))
/* A kernel's share of itself and the listed kernels that follow it. */
EUSTALL_ROW(page_share, (int64_t, id) (double, share))

/*
 * A track is one stream through all the pieces of its recording, and track 0 is all streams together.
 * What starts in one bin of time is merged into one row.
 */
EUSTALL_ROW(page_track, (int64_t, track) (int64_t, id) (const char *, name) (const char *, device_name))
EUSTALL_ROW(page_track_count, (int64_t, track) (int64_t, bin) (struct eustall_sums, sums))
EUSTALL_ROW(page_span,
	(int64_t, track) (const char *, kind) (int64_t, start_ns) (int64_t, end_ns) (int64_t, count))
EUSTALL_ROW(page_frequency,
	(int64_t, track) (int64_t, start_ns) (int64_t, end_ns) (int64_t, mhz) (const char *, throttle))
EUSTALL_ROW(page_kernel_count, (int64_t, id) (int64_t, bin) (struct eustall_sums, sums))

/* One kernel's launches in one geometry. The kernel is NULL if it has no samples. */
EUSTALL_ROW(page_launch,
	(int64_t, id) (int64_t, kernel) (const char *, name) EUSTALL_GEOMETRY_COLUMNS
	(int64_t, launches) (bool, are_draws) (int64_t, resident_threads) (int64_t, capacity_threads)
	(enum eustall_limit, limited_by, eustall_limits))
EUSTALL_ROW(page_launch_count, (int64_t, id) (int64_t, bin) (int64_t, launches))
EUSTALL_ROW(page_range, (const char *, name) (int64_t, start_ns) (int64_t, end_ns))
// clang-format on

/** Call it before the rest. A `kernel_count` below stands for so many of the busiest. */
void eustall_store_prepare_page(struct eustall_store *store);

struct eustall_page_sizes_row eustall_store_page_sizes(struct eustall_store *store);
const struct eustall_page_total_row *eustall_select_page_totals(struct eustall_store *store);
const struct eustall_page_device_row *eustall_select_page_devices(struct eustall_store *store);
const struct eustall_page_trace_row *eustall_select_page_traces(struct eustall_store *store,
								int64_t limit);
const struct eustall_page_window_row *eustall_select_page_windows(struct eustall_store *store,
								  int64_t limit);
const struct eustall_page_stream_row *eustall_select_page_streams(struct eustall_store *store,
								  int64_t limit);
const struct eustall_page_xe_core_row *eustall_select_page_xe_cores(struct eustall_store *store,
								    int64_t limit);
const struct eustall_page_kernel_row *eustall_select_page_kernels(struct eustall_store *store,
								  int64_t limit);
const struct eustall_page_name_row *eustall_select_page_full_names(struct eustall_store *store,
								   int64_t kernel_count,
								   int64_t short_bytes);
const struct eustall_page_share_row *eustall_select_page_shares(struct eustall_store *store,
								int64_t kernel_count);
const struct eustall_page_sizes_row *eustall_select_page_slice_widths(struct eustall_store *store,
								      int64_t limit);
const struct eustall_page_track_row *eustall_select_page_tracks(struct eustall_store *store,
								int64_t track_count);
const struct eustall_page_track_count_row *
eustall_select_page_track_counts(struct eustall_store *store, int64_t track_count, int64_t bin_ns);
const struct eustall_page_span_row *
eustall_select_page_track_windows(struct eustall_store *store, int64_t track_count, int64_t bin_ns);
const struct eustall_page_span_row *
eustall_select_page_track_events(struct eustall_store *store, int64_t track_count, int64_t bin_ns);
const struct eustall_page_frequency_row *
eustall_select_page_frequencies(struct eustall_store *store, int64_t track_count, int64_t bin_ns);
const struct eustall_page_kernel_count_row *
eustall_select_page_kernel_counts(struct eustall_store *store, int64_t kernel_count,
				  int64_t bin_ns);
/** In the order of their ids, which is that of their kernels' samples. */
const struct eustall_page_launch_row *eustall_select_page_launches(struct eustall_store *store);
/** Id 0 is all launches together. */
const struct eustall_page_launch_count_row *
eustall_select_page_launch_counts(struct eustall_store *store, int64_t last_id, int64_t bin_ns);
const struct eustall_page_range_row *eustall_select_page_ranges(struct eustall_store *store);
