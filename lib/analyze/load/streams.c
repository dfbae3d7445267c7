#include "load/streams.h"

#include <inttypes.h>
#include <stdio.h>

#include "load/gpu_use.h"

/* What a stream's events add up to. */
struct incidents {
	int64_t resets;
	int64_t engine_resets;
	int64_t full_resets;
	int64_t hangs;
	int64_t busy_ns;
	int64_t other_busy_ns;
	const struct eustall_event *failure;
	const struct eustall_event *longest_silence;
};

static int64_t unless_zero(uint64_t value)
{
	return eustall_value_if(value, (int64_t)value);
}

/* Zero means none only where the driver would have told. */
static int64_t count_seen(const struct eustall_gt *gt, enum eustall_gt_flag told, int64_t count)
{
	return eustall_value_if(count || gt->flags & told, count);
}

static void describe_topology(const struct eustall_topology *topology, const char *slice_mask,
			      struct eustall_stream_row *row)
{
	row->max_slices = topology->max_slices;
	row->max_subslices = topology->max_subslices;
	row->max_eus = topology->max_eus;
	row->subslice_stride = topology->subslice_stride;
	row->eu_stride = topology->eu_stride;
	row->slices_enabled_mask = slice_mask;
	row->xe_cores = eustall_topology_xe_cores(topology);
	row->eus = eustall_topology_eus(topology);
	row->threads_per_eu = unless_zero(topology->threads_per_eu);
	row->core_local_memory_bytes = unless_zero(topology->local_memory_bytes);
}

/* What only a recorder can tell, and raw records cannot. */
static void describe_recording(const struct eustall_profile *profile, uint32_t number,
			       const struct incidents *seen, struct eustall_stream_row *row)
{
	const struct eustall_gt *gt = &profile->trace->run.streams[number].gt;
	const struct eustall_stream_profile *sums = &profile->streams[number];
	row->gt = gt->id;
	row->tile = gt->tile;
	row->replayed_records = (int64_t)sums->replayed_records;
	row->suspect_records = profile->counts_suspect ? 0 : (int64_t)sums->suspect_records;
	row->counted_suspect_records = (int64_t)sums->suspect_records - row->suspect_records;
	row->busy_without_records_ns = unless_zero((uint64_t)seen->busy_ns);
	row->other_busy_ns = unless_zero((uint64_t)seen->other_busy_ns);
	row->gpu_is_partial = gt->flags & EUSTALL_GT_PARTIAL_GPU;
	row->resets = seen->resets;
	if (seen->longest_silence) {
		row->silence_start_ns =
			EUSTALL_MAX(seen->longest_silence->start_ns, profile->start_ns);
		row->silence_end_ns = EUSTALL_MIN(seen->longest_silence->end_ns, profile->end_ns);
	}
}

static int64_t add_stream(struct eustall_store *store, const struct eustall_profile *profile,
			  int64_t trace, uint32_t number, const struct incidents *seen,
			  enum eustall_work_of work_of)
{
	static const char *const owners[] = {
		[EUSTALL_WORK_OF_KERNELS] = "kernels", [EUSTALL_WORK_OF_COMMAND] = "command",
		[EUSTALL_WORK_OF_OTHERS] = "others",   [EUSTALL_WORK_OF_NOBODY] = "nobody",
		[EUSTALL_WORK_OF_UNKNOWN] = "unknown",
	};
	const struct eustall_run *run = &profile->trace->run;
	const struct eustall_gt *gt = &run->streams[number].gt;
	const struct eustall_stream_profile *sums = &profile->streams[number];
	struct eustall_stream_row row = eustall_stream_null();
	row.trace = trace;
	row.number = number;
	row.device_name = eustall_unless_empty(gt->device_name);
	row.pci_id = unless_zero(gt->pci_id);
	row.pci_address = eustall_unless_empty(gt->pci_address);
	row.device_index = eustall_value_if(gt->device_number, gt->device_number - 1);
	row.work_of = owners[work_of];
	row.driver = eustall_unless_empty(gt->driver);
	row.layout = eustall_layouts[gt->layout].name;
	row.rate_cycles = unless_zero(run->streams[number].rate_cycles);
	row.reference_clock_hz = unless_zero(gt->reference_clock_hz);
	row.records = (int64_t)sums->records;
	row.excluded_records = (int64_t)sums->excluded_records;
	row.engine_resets = count_seen(gt, EUSTALL_GT_COUNTS_ENGINE_RESETS, seen->engine_resets);
	row.full_resets = count_seen(gt, EUSTALL_GT_COUNTS_FULL_RESETS, seen->full_resets);
	row.hangs = count_seen(gt, EUSTALL_GT_COUNTS_HANGS, seen->hangs);
	if (sums->sizes.samples)
		row.dispersion = (double)sums->sizes.squares / (double)sums->sizes.samples;
	if (seen->failure) {
		row.failure = seen->failure->text;
		row.failed_ns = seen->failure->start_ns;
	}
	if (!run->imported)
		describe_recording(profile, number, seen, &row);
	struct eustall_mask_text slice_mask = eustall_topology_slice_mask(&gt->topology);
	if (gt->topology.max_slices)
		describe_topology(&gt->topology, slice_mask.text, &row);
	return eustall_store_add_stream(store, &row);
}

static void add_slice(struct eustall_store *store, int64_t stream,
		      const struct eustall_topology *topology, unsigned slice)
{
	struct eustall_mask_text subslices = eustall_topology_subslice_mask(topology, slice);
	eustall_store_add_topology_slice(store, &(struct eustall_topology_slice_row){
							stream, slice,
							eustall_topology_has_slice(topology, slice),
							subslices.text });
	for (unsigned subslice = 0; subslice < topology->max_subslices; subslice++) {
		uint64_t eus = eustall_topology_eu_mask(topology, slice, subslice);
		char mask[24];
		snprintf(mask, sizeof(mask), "0x%" PRIx64, eus);
		eustall_store_add_topology_subslice(
			store,
			&(struct eustall_topology_subslice_row){
				.stream = stream,
				.slice = slice,
				.subslice = subslice,
				.enabled = eustall_topology_has_subslice(topology, slice, subslice),
				.eus_enabled_mask = mask,
				.eus = __builtin_popcountll(eus),
			});
	}
}

static void add_xe_cores(struct eustall_store *store, int64_t stream,
			 const struct eustall_topology *topology,
			 const struct eustall_xe_core_sums *sums)
{
	unsigned per_slice = EUSTALL_MAX(topology->max_subslices, 1);
	for (unsigned core = 0; core < EUSTALL_MAX_XE_CORES; core++)
		if (sums->samples[core] || sums->overflows[core] ||
		    eustall_topology_has_subslice(topology, core / per_slice, core % per_slice))
			eustall_store_add_xe_core(store, &(struct eustall_xe_core_row){
								 stream, core,
								 (int64_t)sums->samples[core],
								 (int64_t)sums->overflows[core] });
}

static void add_windows(struct eustall_store *store, int64_t stream,
			const struct eustall_windows *losses, bool timed)
{
	for (size_t i = 0; i < losses->list.count; i++) {
		const struct eustall_window *window = &losses->list.items[i];
		eustall_store_add_window(
			store, &(struct eustall_window_row){
				       .stream = stream,
				       .cause = window->cause,
				       .start_ns = eustall_value_if(timed, window->start_ns),
				       .end_ns = eustall_value_if(
					       timed && window->end_ns != EUSTALL_UNKNOWN_TIME,
					       window->end_ns),
				       .inferred = window->inferred,
			       });
	}
}

static bool is_in_range(const struct eustall_profile *profile, const struct eustall_event *event)
{
	return event->end_ns >= profile->start_ns && event->start_ns <= profile->end_ns;
}

static void add_capped(int64_t *sum_ns, uint64_t more_ns)
{
	*sum_ns += (int64_t)EUSTALL_MIN(more_ns, (uint64_t)(EUSTALL_MAX_TIME_NS - *sum_ns));
}

static void count_incident(const struct eustall_profile *profile, const struct eustall_event *event,
			   struct incidents *seen)
{
	if (event->kind == EUSTALL_EVENT_STREAM_FAILED && !seen->failure &&
	    event->start_ns <= profile->end_ns)
		seen->failure = event;
	if (!is_in_range(profile, event))
		return;
	bool is_reset = event->kind == EUSTALL_EVENT_RESET;
	seen->resets += is_reset;
	seen->engine_resets += is_reset && event->value == EUSTALL_RESET_ENGINE;
	seen->full_resets += is_reset && event->value == EUSTALL_RESET_FULL;
	seen->hangs += event->kind == EUSTALL_EVENT_HANG;
	const struct eustall_event *longest = seen->longest_silence;
	if (event->kind == EUSTALL_EVENT_SILENCE &&
	    (!longest || event->end_ns - event->start_ns > longest->end_ns - longest->start_ns))
		seen->longest_silence = event;
	if (event->kind == EUSTALL_EVENT_BUSY)
		add_capped(&seen->busy_ns, event->value);
	if (event->kind == EUSTALL_EVENT_OTHER_WORK)
		add_capped(&seen->other_busy_ns, event->value);
}

/* Of the events that hold until the next of their kind, the ones in force at the start. */
struct in_force {
	/** The last is for events of all streams. */
	const struct eustall_event *of[EUSTALL_MAX_STREAMS + 1][2];
};

/* NULL for an event that does not hold, or that begins after the start. */
static const struct eustall_event **place_in_force(struct in_force *in_force,
						   const struct eustall_profile *profile,
						   const struct eustall_event *event)
{
	bool is_frequency = event->kind == EUSTALL_EVENT_FREQUENCY;
	if (event->start_ns > profile->start_ns ||
	    !(is_frequency || event->kind == EUSTALL_EVENT_INTERVAL))
		return NULL;
	return &in_force->of[EUSTALL_MIN(event->stream, EUSTALL_MAX_STREAMS)][is_frequency];
}

static void add_event(struct eustall_store *store, const struct eustall_profile *profile,
		      int64_t trace, const int64_t *ids, const struct eustall_event *event)
{
	static const bool has_value[EUSTALL_EVENT_KIND_END] = {
		[EUSTALL_EVENT_INTERVAL] = true,
		[EUSTALL_EVENT_FREQUENCY] = true,
		[EUSTALL_EVENT_OTHER_CLIENT] = true,
		[EUSTALL_EVENT_EXIT] = true,
	};
	if (!eustall_event_kinds[event->kind])
		return;

	int64_t start_ns = EUSTALL_MAX(event->start_ns, profile->start_ns);
	int64_t end_ns = EUSTALL_MIN(event->end_ns, profile->end_ns);
	eustall_store_add_event(
		store,
		&(struct eustall_event_row){
			.trace = trace,
			.stream = event->stream == EUSTALL_ALL_STREAMS ? EUSTALL_NULL
								       : ids[event->stream],
			.kind = event->kind,
			.start_ns = start_ns,
			.end_ns = EUSTALL_MAX(start_ns, end_ns),
			.value = eustall_value_if(has_value[event->kind], (int64_t)event->value),
			.text = eustall_unless_empty(event->text),
		});
}

static void add_events(struct eustall_store *store, const struct eustall_profile *profile,
		       int64_t trace, const int64_t *ids)
{
	const struct eustall_event *events = profile->trace->events.items;
	size_t count = profile->trace->events.count;
	struct in_force in_force = { 0 };
	for (size_t i = 0; i < count; i++) {
		const struct eustall_event **place = place_in_force(&in_force, profile, &events[i]);
		if (place && (!*place || (*place)->start_ns <= events[i].start_ns))
			*place = &events[i];
	}

	for (size_t i = 0; i < count; i++) {
		const struct eustall_event *event = &events[i];
		const struct eustall_event **place = place_in_force(&in_force, profile, event);
		bool is_stored = event->kind == EUSTALL_EVENT_EXIT ? *event->text != '\0'
				 : place			   ? *place == event
								   : is_in_range(profile, event);
		if (event->kind == EUSTALL_EVENT_NOTICE)
			eustall_load_notice(store, trace,
					    event->value == EUSTALL_TRACE_NOTICE_GPU_SKIPPED
						    ? "gpu_skipped"
						    : "recorder",
					    eustall_unless_empty(event->text));
		else if (is_stored)
			add_event(store, profile, trace, ids, event);
	}
}

/* A reset takes nothing from a GPU without work, if the command was seen at work elsewhere. */
static void forget_idle_silences(const enum eustall_work_of *work_of, uint32_t count,
				 struct incidents *seen)
{
	bool sees_command = false;
	for (uint32_t i = 0; i < count; i++)
		sees_command |= work_of[i] == EUSTALL_WORK_OF_KERNELS;
	for (uint32_t i = 0; i < count; i++)
		if (sees_command && work_of[i] == EUSTALL_WORK_OF_NOBODY)
			seen[i].longest_silence = NULL;
}

struct eustall_error *eustall_load_streams(struct eustall_store *store,
					   const struct eustall_profile *profile, int64_t id,
					   int64_t *ids)
{
	const struct eustall_trace *trace = profile->trace;
	enum eustall_work_of work_of[EUSTALL_MAX_STREAMS];
	EUSTALL_TRY(eustall_judge_gpu_use(profile, work_of));
	struct incidents seen[EUSTALL_MAX_STREAMS] = { 0 };
	for (size_t i = 0; i < trace->events.count; i++) {
		const struct eustall_event *event = &trace->events.items[i];
		for (uint32_t number = 0; number < trace->run.stream_count; number++)
			if (event->stream == number || event->stream == EUSTALL_ALL_STREAMS)
				count_incident(profile, event, &seen[number]);
	}
	forget_idle_silences(work_of, trace->run.stream_count, seen);
	for (uint32_t number = 0; number < trace->run.stream_count; number++) {
		const struct eustall_gt *gt = &trace->run.streams[number].gt;
		const struct eustall_windows *inferred = &profile->streams[number].resets.inferred;
		for (size_t i = 0; i < inferred->list.count; i++)
			seen[number].resets +=
				inferred->list.items[i].end_ns >= profile->start_ns &&
				inferred->list.items[i].start_ns <= profile->end_ns;
		int64_t stream = ids[number] =
			add_stream(store, profile, id, number, &seen[number], work_of[number]);
		char name[32];
		snprintf(name, sizeof(name), "%s GT %u", gt->pci_address, gt->id);
		if (gt->flags & EUSTALL_GT_SAMPLING_OFF && !profile->streams[number].records)
			eustall_load_notice(store, id, "sampling_off", name);
		for (unsigned slice = 0; slice < gt->topology.max_slices; slice++)
			add_slice(store, stream, &gt->topology, slice);
		add_windows(store, stream, &profile->streams[number].losses, !trace->run.imported);
		if (gt->flags & EUSTALL_GT_NAMES_XE_CORES)
			add_xe_cores(store, stream, &gt->topology,
				     &profile->streams[number].xe_cores);
	}
	add_events(store, profile, id, ids);
	return NULL;
}
