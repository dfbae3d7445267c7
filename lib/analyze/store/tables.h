/* A struct for each table of schema/tables.sql, which says what the columns mean. */
#pragma once

#include "gpu/quantities.h"
#include "store/enums.h"
#include "store/row.h"

// clang-format off
#define EUSTALL_TRACE_COLUMNS \
	(int64_t, id) (int64_t, recording) (int64_t, piece) (const char *, path) \
	(const char *, tool) (const char *, host) (const char *, kernel_release) \
	(const char *, note) (int64_t, started_unix_ns) (int64_t, start_ns) (int64_t, end_ns) \
	(int64_t, complete) (bool, loss_known) (int64_t, exit_status) (const char *, filter) \
	(bool, launches_known) (bool, launches_timed) (bool, launches_missing) \
	(int64_t, file_unix_ns) (double, stray_share)
EUSTALL_ROW(trace, EUSTALL_TRACE_COLUMNS)

EUSTALL_ROW(argument, (int64_t, trace) (int64_t, position) (const char *, text))

#define EUSTALL_STREAM_COLUMNS \
	(int64_t, id) (int64_t, trace) (int64_t, number) (const char *, device_name) \
	(int64_t, pci_id) (const char *, pci_address) (const char *, driver) (int64_t, gt) \
	(int64_t, tile) (const char *, layout) (int64_t, rate_cycles) \
	(int64_t, reference_clock_hz) (int64_t, records) (int64_t, excluded_records) \
	(int64_t, replayed_records) (int64_t, suspect_records) (int64_t, counted_suspect_records) \
	(int64_t, busy_without_records_ns) (const char *, failure) (int64_t, failed_ns) \
	(int64_t, silence_start_ns) (int64_t, silence_end_ns) (int64_t, other_busy_ns) \
	(bool, gpu_is_partial) \
	(int64_t, resets) (int64_t, engine_resets) (int64_t, full_resets) (int64_t, hangs) \
	(int64_t, max_slices) (int64_t, max_subslices) (int64_t, max_eus) \
	(int64_t, subslice_stride) (int64_t, eu_stride) (const char *, slices_enabled_mask) \
	(int64_t, xe_cores) (int64_t, eus) (int64_t, threads_per_eu) (double, dispersion) \
	(int64_t, device_index) (const char *, work_of) (int64_t, core_local_memory_bytes)
EUSTALL_ROW(stream, EUSTALL_STREAM_COLUMNS)

EUSTALL_ROW(topology_slice,
	(int64_t, stream) (int64_t, slice) (bool, enabled) (const char *, subslices_enabled_mask))

EUSTALL_ROW(topology_subslice,
	(int64_t, stream) (int64_t, slice) (int64_t, subslice) (bool, enabled)
	(const char *, eus_enabled_mask) (int64_t, eus))

EUSTALL_ROW(xe_core, (int64_t, stream) (int64_t, xe_core) (int64_t, samples) (int64_t, overflows))

#define EUSTALL_WINDOW_COLUMNS \
	(int64_t, stream) (enum eustall_loss_cause, cause, eustall_loss_causes) \
	(int64_t, start_ns) (int64_t, end_ns) (bool, inferred)
EUSTALL_ROW(window, EUSTALL_WINDOW_COLUMNS)

EUSTALL_ROW(event,
	(int64_t, trace) (int64_t, stream) (enum eustall_event_kind, kind, eustall_event_kinds)
	(int64_t, start_ns) (int64_t, end_ns) (int64_t, value) (const char *, text))

/** Stands before the second part of a detail that has two. */
#define EUSTALL_DETAIL_SEPARATOR '\n'
EUSTALL_ROW(notice,
	(const char *, text) (const char *, kind) (int64_t, trace) (int64_t, kernel)
	(const char *, detail))

EUSTALL_ROW(unreadable_input, (const char *, path) (const char *, error) (const char *, directory))

#define EUSTALL_QUANTITY_COLUMN(name, ...) (int64_t, name)
#define EUSTALL_KERNEL_COLUMNS \
	(int64_t, id) (const char *, identity) (bool, has_code) (const char *, symbol) \
	(const char *, name) (const char *, short_name) \
	EUSTALL_QUANTITIES(EUSTALL_QUANTITY_COLUMN) (const char *, title) (const char *, label)
EUSTALL_ROW(kernel, EUSTALL_KERNEL_COLUMNS)

EUSTALL_ROW(payload_part,
	(int64_t, kernel) (int64_t, offset) (int64_t, size_bytes)
	(unsigned, kind, eustall_payload_part_kinds))

EUSTALL_ROW(function, (int64_t, id) (const char *, name) (const char *, short_name))

EUSTALL_ROW(file,
	(int64_t, id) (const char *, path) (const char *, digest) (const char *, text)
	(bool, is_library))

/** Its site is its own position, until the view of its kernel has been saved. */
EUSTALL_ROW(instruction,
	(int64_t, kernel) (int64_t, offset) (int64_t, size_bytes) (const char *, text)
	(int64_t, function) (int64_t, file) (int64_t, line) (int64_t, column) (int64_t, site_depth)
	(int64_t, site_function) (int64_t, site_file) (int64_t, site_line) (int64_t, site_column))

EUSTALL_ROW(inlined_call,
	(int64_t, kernel) (int64_t, offset) (int64_t, depth) (int64_t, function) (int64_t, file)
	(int64_t, line) (int64_t, column))

/** A row of either of those: depth 0 is the instruction, and only that has a size and a text. */
EUSTALL_ROW(position,
	(int64_t, offset) (int64_t, depth) (int64_t, size_bytes) (const char *, text)
	(int64_t, function) (int64_t, file) (int64_t, line) (int64_t, column))
typedef struct eustall_error *eustall_position_visitor(void *context,
						       const struct eustall_position_row *position);

EUSTALL_ROW(wait,
	(int64_t, kernel) (int64_t, offset) (const char *, reason) (int64_t, cause_offset)
	(bool, for_sources) (int64_t, weight))

EUSTALL_ROW(operation,
	(int64_t, kernel) (int64_t, offset) (const char *, class) (int64_t, loop) (int64_t, flight)
	(const char *, pattern) (int64_t, stride_bytes) (int64_t, element_bytes)
	(int64_t, loop_invariant) (int64_t, bank_conflicts) (int64_t, row_lanes)
	(int64_t, assumed_width) (int64_t, width) (int64_t, rows) (int64_t, blocks)
	(const char *, form) (const char *, basis) (const char *, unknown_because)
	(double, cache_lines) (double, fewest_cache_lines) (int64_t, neighbours_use_rest)
	(double, active_lanes) (int64_t, active_items) (int64_t, group_items))

EUSTALL_ROW(loop,
	(int64_t, kernel) (int64_t, start_offset) (int64_t, end_offset) (int64_t, depth)
	(double, turns) (double, instructions) (double, flops) (double, loaded_bytes)
	(double, stored_bytes) (double, multiplies) (const char *, multiply_type)
	(int64_t, accumulators) (double, prefetches) (double, barriers) (double, scratch_accesses)
	(double, spills) (int64_t, live_registers))

EUSTALL_ROW(work,
	(int64_t, kernel) (double, flops) (double, loaded_bytes) (double, stored_bytes)
	(const char *, unknown_because))

#define EUSTALL_LOCATION_KIND_COLUMN (enum eustall_location_kind, kind, eustall_location_kinds)
#define EUSTALL_LOCATION_COLUMNS \
	(int64_t, id) EUSTALL_LOCATION_KIND_COLUMN (int64_t, kernel) (int64_t, offset) \
	(int64_t, recording) (int64_t, address)
EUSTALL_ROW(location, EUSTALL_LOCATION_COLUMNS)

EUSTALL_ROW(candidate,
	(int64_t, trace) (const char *, identity) (const char *, name) (const char *, short_name)
	(int64_t, address) (int64_t, size_bytes) (int64_t, samples) (int64_t, concurrent_samples)
	(int64_t, stage))

EUSTALL_ROW(sample, (int64_t, location) (int64_t, stream) (struct eustall_sums, sums))

EUSTALL_ROW(timeline,
	(int64_t, stream) (int64_t, start_ns) (int64_t, end_ns) (int64_t, kernel)
	(struct eustall_sums, sums))

EUSTALL_ROW(slice_sample,
	(int64_t, stream) (int64_t, start_ns) (int64_t, end_ns) (int64_t, location)
	(struct eustall_sums, sums))

EUSTALL_ROW(launched_kernel,
	(int64_t, id) (const char *, identity) (const char *, symbol) (const char *, name)
	(const char *, short_name))

#define EUSTALL_CALL_STACK_COLUMNS \
	(const char *, frames) (const char *, site_function) (const char *, site_file) \
	(int64_t, site_line) (const char *, range_name)
EUSTALL_ROW(call_stack, (int64_t, id) EUSTALL_CALL_STACK_COLUMNS)

#define EUSTALL_GEOMETRY_COLUMNS \
	(int64_t, size_x) (int64_t, size_y) (int64_t, size_z) (int64_t, count_x) (int64_t, count_y) \
	(int64_t, count_z) (int64_t, local_memory_bytes)
EUSTALL_ROW(launch,
	(int64_t, id) (int64_t, trace) (int64_t, kernel) (int64_t, pid) (const char *, rank)
	(const char *, pci_address) (int64_t, tile) (int64_t, stack) EUSTALL_GEOMETRY_COLUMNS
	(int64_t, last_x) (int64_t, last_y) (int64_t, last_z) (int64_t, group_by_runtime)
	(int64_t, device_local_memory_bytes) (int64_t, launches) (int64_t, timed_launches)
	(int64_t, gpu_ns) (int64_t, given_samples) (bool, has_picks) (int64_t, draws))

EUSTALL_ROW(pick, (int64_t, launch) (const char *, arguments) (int64_t, launches) (int64_t, picks))

EUSTALL_ROW(launch_time,
	(int64_t, trace) (int64_t, launch) (int64_t, start_ns) (int64_t, end_ns) (int64_t, launches)
	(int64_t, gpu_ns))

EUSTALL_ROW(range,
	(int64_t, trace) (int64_t, pid) (int64_t, thread) (const char *, name) (int64_t, start_ns)
	(int64_t, end_ns))

EUSTALL_ROW(unlaunched, (int64_t, trace) (const char *, identity) (int64_t, samples))
// clang-format on
