/* What a sealed store says about the run as a whole, its inputs and its streams. */
#pragma once

#include "store/store.h"

// clang-format off
EUSTALL_ROW(overview,
	(int64_t, traces) (int64_t, recordings) (int64_t, hosts) (int64_t, tools)
	(int64_t, streams) (int64_t, device_models)
	/* One of each, which is the only one if the counts above say so. */
	(const char *, path) (const char *, host)
	/* All of them, joined by commas. */
	(const char *, tool_names) (const char *, device_names)
	(int64_t, started_unix_ns)
	/* Of one recording, and on average over them. */
	(int64_t, longest_ns) (double, mean_duration_s)
	/* What is missing. `windows` is NULL if no input can tell. */
	(int64_t, windows) (int64_t, affected_ns) (int64_t, sampled_ns)
	(bool, any_knows_loss) (bool, all_know_loss) (int64_t, incomplete_traces)
	(int64_t, unreadable_inputs) (int64_t, missing_pieces) (int64_t, failed_streams)
	(int64_t, excluded_records) (int64_t, replayed_records) (int64_t, suspect_records)
	(int64_t, counted_suspect_records) (bool, was_busy_without_records)
	/* NULL if every driver would have told of a reset. */
	(int64_t, longest_silence_ns)
	(bool, is_filtered) (bool, is_subsampled) (bool, was_paused) (bool, had_other_clients)
	(bool, has_slices)
	/* NULL unless all streams have the same. */
	(int64_t, rate_cycles)
	/* The counts, and how they divide. */
	(int64_t, records) (struct eustall_sums, sums)
	(int64_t, named) (int64_t, unknown) (int64_t, ambiguous) (int64_t, misaligned)
	/* Those in shaders. The share of unknown ones at addresses near theirs is before any --kernel. */
	(int64_t, shader_samples) (double, stray_share)
	/* Those with samples. A group is a kernel, or all the bare addresses of one kind. */
	(int64_t, kernels) (int64_t, groups) (int64_t, locations) (int64_t, bare_addresses)
	/* So many of the busiest are in the detail. */
	(int64_t, detailed_kernels))

/** A stream with its counts, what reports call it, and its loss. */
EUSTALL_ROW(stream_total, EUSTALL_STREAM_COLUMNS
	(const char *, name) (const char *, host) (int64_t, threads) (int64_t, windows)
	(int64_t, affected_ns) (int64_t, sampled_ns) (bool, has_timeline)
	(struct eustall_sums, sums))

EUSTALL_ROW(named_window, EUSTALL_WINDOW_COLUMNS (const char *, name))

/** A text, and how many traces, GPUs or windows have it. */
EUSTALL_ROW(tally, (const char *, text) (int64_t, count))

/** A stream or a host. */
EUSTALL_ROW(loss,
	(const char *, name) (int64_t, affected_ns) (int64_t, sampled_ns) (int64_t, windows))

/** A stream's samples in its busiest slice of time, or on average if that is more. */
EUSTALL_ROW(stream_peak,
	(int64_t, rate_cycles) (int64_t, reference_clock_hz) (double, samples_per_ns))

EUSTALL_ROW(overflow, (int64_t, rate_cycles) (int64_t, interval_ns))

EUSTALL_ROW(pause_total,
	(int64_t, count) (int64_t, duration_ns) (int64_t, start_ns) (int64_t, end_ns))

EUSTALL_ROW(balance,
	(int64_t, stream) (const char *, name) (int64_t, xe_cores) (int64_t, samples)
	(double, mean_samples) (int64_t, idle_xe_cores) (int64_t, most_samples)
	(int64_t, busiest_xe_core) (int64_t, overflows))

EUSTALL_ROW(frequency,
	(const char *, name) (int64_t, samples) (int64_t, min_mhz) (int64_t, max_mhz)
	(int64_t, slow_samples) (int64_t, throttled_samples) (const char *, throttle_reasons))

EUSTALL_ROW(process, (const char *, name) (int64_t, pid) (const char *, host))

/** A host, or with an address one of its GPUs. */
EUSTALL_ROW(unit,
	(const char *, host) (const char *, pci_address) (int64_t, streams)
	(int64_t, failed_streams) (int64_t, windows) (struct eustall_sums, sums))

EUSTALL_ROW(gpu,
	(const char *, host) (const char *, pci_address) (int64_t, device_index)
	(const char *, device_name) (struct eustall_sums, sums))

EUSTALL_ROW(outlier,
	(const char *, host) (const char *, pci_address)
	(enum eustall_measure, measure, eustall_measures) (double, value)
	(double, typical) (double, excess)
	/* A GPU whose host stands out likewise, and that is not the one of several to blame. */
	(bool, follows_host))

/** A window, pause or hang. `track` numbers the kinds. */
EUSTALL_ROW(interruption,
	(int64_t, stream) (const char *, kind) (bool, is_loss) (bool, inferred)
	(int64_t, start_ns) (int64_t, end_ns) (int64_t, track))

/** What should be alike in two runs that are compared. NULL if unknown. */
EUSTALL_ROW(conditions, (const char *, gpus) (const char *, layouts) (const char *, filters)
	/* Whether --time was used, and with an end. */
	(bool, has_time_filter) (bool, has_time_limit)
	/* Whether --duration ended a recording. */
	(bool, has_deadline))
// clang-format on

const struct eustall_overview_row *eustall_store_overview(const struct eustall_store *store);
struct eustall_conditions_row eustall_store_conditions(struct eustall_store *store);

/* Unless more is said, rows come in the order of their keys. */

const struct eustall_trace_row *eustall_select_traces(struct eustall_store *store);
const struct eustall_argument_row *eustall_select_arguments(struct eustall_store *store,
							    int64_t trace);
const struct eustall_unreadable_input_row *
eustall_select_unreadable_inputs(struct eustall_store *store);
/** Each kind and detail once. */
const struct eustall_notice_row *eustall_select_notices(struct eustall_store *store);

/** The notes and the filters of the traces, in the order of their first use. */
const struct eustall_tally_row *eustall_select_notes(struct eustall_store *store);
const struct eustall_tally_row *eustall_select_filters(struct eustall_store *store);
/** The commands, cut to a few hundred bytes, and the models of GPUs. The commonest come first. */
const struct eustall_tally_row *eustall_select_commands(struct eustall_store *store);
const struct eustall_tally_row *eustall_select_gpu_models(struct eustall_store *store);

/** Where not all fit, those that failed or lost data are chosen first, and then the busiest. */
const struct eustall_stream_total_row *eustall_select_streams(struct eustall_store *store,
							      int64_t limit);
const struct eustall_topology_slice_row *eustall_select_slices(struct eustall_store *store,
							       int64_t stream);
const struct eustall_topology_subslice_row *eustall_select_subslices(struct eustall_store *store,
								     int64_t stream);
const struct eustall_xe_core_row *eustall_select_xe_cores(struct eustall_store *store,
							  int64_t stream);

const struct eustall_window_row *eustall_select_windows(struct eustall_store *store);
/** By time. The gravest causes are chosen first, and then the longest windows. */
const struct eustall_named_window_row *eustall_select_worst_windows(struct eustall_store *store,
								    int64_t limit);
int64_t eustall_store_count_windows(struct eustall_store *store, enum eustall_loss_cause cause);
/** The largest share of lost time comes first. */
const struct eustall_loss_row *eustall_select_stream_losses(struct eustall_store *store);
const struct eustall_loss_row *eustall_select_host_losses(struct eustall_store *store);
/** Each rate and interval between reads at which there were overflows. */
const struct eustall_overflow_row *eustall_select_overflows(struct eustall_store *store);

/** Pauses are clipped to the counted time, and the other events are all the rest. */
const struct eustall_event_row *eustall_select_pauses(struct eustall_store *store);
const struct eustall_event_row *eustall_select_other_events(struct eustall_store *store);
/** By the wall clock. */
const struct eustall_event_row *eustall_select_events(struct eustall_store *store,
						      enum eustall_event_kind kind);
struct eustall_pause_total_row eustall_store_pause_total(struct eustall_store *store);
const struct eustall_interruption_row *eustall_select_interruptions(struct eustall_store *store);
/** Each stream and track once. */
const struct eustall_interruption_row *eustall_select_tracks(struct eustall_store *store);
/** Summed over the kernels. A stream without times has one slice of `otherwise_ns`. */
const struct eustall_timeline_row *eustall_select_timeline(struct eustall_store *store,
							   int64_t otherwise_ns);
/** Only streams with samples and times. */
const struct eustall_stream_peak_row *eustall_select_stream_peaks(struct eustall_store *store);

const struct eustall_balance_row *eustall_select_balances(struct eustall_store *store);
/** Those of a stream that overflowed, the most often first. */
const struct eustall_xe_core_row *eustall_select_overflowed_xe_cores(struct eustall_store *store,
								     int64_t stream);
const struct eustall_frequency_row *eustall_select_frequencies(struct eustall_store *store);
/** The longest at work come first. */
const struct eustall_process_row *eustall_select_other_processes(struct eustall_store *store);

const struct eustall_unit_row *eustall_select_hosts(struct eustall_store *store);
const struct eustall_unit_row *eustall_select_gpus(struct eustall_store *store);
/** Those that only other processes used. Nothing else counts them. The busiest come first. */
const struct eustall_gpu_row *eustall_select_apart_gpus(struct eustall_store *store);
const struct eustall_process_row *eustall_select_apart_processes(struct eustall_store *store,
								 const struct eustall_gpu_row *gpu);
/** Those that count and have samples, though the command was seen only on others. */
const struct eustall_gpu_row *eustall_select_doubtful_gpus(struct eustall_store *store);
/** Summed over all traces, and over addresses unless `by_address`. The most samples come first. */
const struct eustall_candidate_row *eustall_select_candidates(struct eustall_store *store,
							      bool by_address);
/** The furthest out come first. */
const struct eustall_outlier_row *eustall_select_outliers(struct eustall_store *store);
