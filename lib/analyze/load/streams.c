#include <inttypes.h>
#include <stdio.h>

#include "load/loader.h"

/* What a stream's events add up to. */
struct incidents {
	int64_t resets;
	int64_t engine_resets;
	int64_t full_resets;
	int64_t hangs;
	int64_t busy_ns;
	const struct eustall_event *failure;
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

static void add_stream(struct eustall_store *store, const struct eustall_profile *profile,
		       const struct eustall_trace_ids *ids, uint32_t number,
		       const struct incidents *seen)
{
	const struct eustall_run *run = &profile->trace->run;
	const struct eustall_gt *gt = &run->streams[number].gt;
	const struct eustall_stream_profile *sums = &profile->streams[number];
	eustall_store_repeat(
		store,
		"INSERT INTO streams (id, trace, number, device_name, pci_id, pci_address, driver, "
		"gt, tile, layout, rate_cycles, reference_clock_hz, records, excluded_records, "
		"replayed_records, failure, failed_ns, resets, engine_resets, full_resets, hangs, "
		"dispersion, suspect_records, counted_suspect_records, busy_without_records_ns) "
		"VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
		"1.0 * ? / ?, ?, ?, ?)",
		"iiisnssnnsnniinsnnnnniinnn", ids->first_stream + number, ids->trace,
		(int64_t)number, eustall_text_or_null(gt->device_name), unless_zero(gt->pci_id),
		eustall_text_or_null(gt->pci_address), eustall_text_or_null(gt->driver),
		eustall_value_if(!run->imported, gt->id),
		eustall_value_if(!run->imported, gt->tile), eustall_layouts[gt->layout].name,
		unless_zero(run->streams[number].rate_cycles), unless_zero(gt->reference_clock_hz),
		(int64_t)sums->records, (int64_t)sums->excluded_records,
		eustall_value_if(!run->imported, (int64_t)sums->replayed_records),
		seen->failure ? seen->failure->text : NULL,
		seen->failure ? seen->failure->start_ns : EUSTALL_SQL_NULL,
		eustall_value_if(!run->imported, seen->resets),
		count_seen(gt, EUSTALL_GT_COUNTS_ENGINE_RESETS, seen->engine_resets),
		count_seen(gt, EUSTALL_GT_COUNTS_FULL_RESETS, seen->full_resets),
		count_seen(gt, EUSTALL_GT_COUNTS_HANGS, seen->hangs), (int64_t)sums->sizes.squares,
		(int64_t)sums->sizes.samples,
		eustall_value_if(!run->imported,
				 profile->counts_suspect ? 0 : (int64_t)sums->suspect_records),
		eustall_value_if(!run->imported,
				 profile->counts_suspect ? (int64_t)sums->suspect_records : 0),
		unless_zero((uint64_t)seen->busy_ns));
}

static void add_slice(struct eustall_store *store, int64_t stream,
		      const struct eustall_topology *topology, unsigned slice)
{
	eustall_store_repeat(store, "INSERT INTO topology_slices VALUES (?, ?, ?, ?)", "iiis",
			     stream, (int64_t)slice,
			     (int64_t)eustall_topology_has_slice(topology, slice),
			     eustall_topology_subslice_mask(topology, slice).text);
	for (unsigned subslice = 0; subslice < topology->max_subslices; subslice++) {
		uint64_t eus = eustall_topology_eu_mask(topology, slice, subslice);
		char mask[24];
		snprintf(mask, sizeof(mask), "0x%" PRIx64, eus);
		eustall_store_repeat(
			store, "INSERT INTO topology_subslices VALUES (?, ?, ?, ?, ?, ?)", "iiiisi",
			stream, (int64_t)slice, (int64_t)subslice,
			(int64_t)eustall_topology_has_subslice(topology, slice, subslice), mask,
			(int64_t)__builtin_popcountll(eus));
	}
}

static void add_topology(struct eustall_store *store, int64_t stream,
			 const struct eustall_topology *topology)
{
	if (!topology->max_slices)
		return;
	eustall_store_repeat(
		store,
		"UPDATE streams SET max_slices = ?, max_subslices = ?, max_eus = ?, "
		"subslice_stride = ?, eu_stride = ?, slices_enabled_mask = ?, xe_cores = ?, "
		"eus = ?, threads_per_eu = ? WHERE id = ?",
		"iiiiisiini", (int64_t)topology->max_slices, (int64_t)topology->max_subslices,
		(int64_t)topology->max_eus, (int64_t)topology->subslice_stride,
		(int64_t)topology->eu_stride, eustall_topology_slice_mask(topology).text,
		(int64_t)eustall_topology_xe_cores(topology),
		(int64_t)eustall_topology_eus(topology), unless_zero(topology->threads_per_eu),
		stream);
	for (unsigned slice = 0; slice < topology->max_slices; slice++)
		add_slice(store, stream, topology, slice);
}

static void add_xe_cores(struct eustall_store *store, int64_t stream,
			 const struct eustall_topology *topology,
			 const struct eustall_xe_core_sums *sums)
{
	unsigned per_slice = EUSTALL_MAX(topology->max_subslices, 1);
	for (unsigned core = 0; core < EUSTALL_MAX_XE_CORES; core++)
		if (sums->samples[core] || sums->overflows[core] ||
		    eustall_topology_has_subslice(topology, core / per_slice, core % per_slice))
			eustall_store_repeat(
				store, "INSERT INTO xe_core_samples VALUES (?, ?, ?, ?)", "iiii",
				stream, (int64_t)core, (int64_t)sums->samples[core],
				(int64_t)sums->overflows[core]);
}

static void add_windows(struct eustall_store *store, int64_t stream,
			const struct eustall_windows *losses, bool timed)
{
	for (size_t i = 0; i < losses->list.count; i++) {
		const struct eustall_window *window = &losses->list.items[i];
		eustall_store_repeat(
			store, "INSERT INTO windows VALUES (?, ?, ?, ?, ?)", "isnni", stream,
			eustall_loss_cause_name(window->cause),
			eustall_value_if(timed, window->start_ns),
			eustall_value_if(timed && window->end_ns != EUSTALL_UNKNOWN_TIME,
					 window->end_ns),
			(int64_t)window->inferred);
	}
}

static bool is_in_range(const struct eustall_profile *profile, const struct eustall_event *event)
{
	return event->end_ns >= profile->start_ns && event->start_ns <= profile->end_ns;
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
	if (event->kind == EUSTALL_EVENT_BUSY)
		seen->busy_ns = EUSTALL_MIN(
			seen->busy_ns + (int64_t)EUSTALL_MIN(event->value, EUSTALL_MAX_TIME_NS),
			EUSTALL_MAX_TIME_NS);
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
		      const struct eustall_trace_ids *ids, const struct eustall_event *event)
{
	static const struct {
		const char *name;
		bool has_value;
	} kinds[EUSTALL_EVENT_KIND_END] = {
		[EUSTALL_EVENT_HANG] = { "hang" },
		[EUSTALL_EVENT_INTERVAL] = { "interval", true },
		[EUSTALL_EVENT_PAUSE] = { "pause" },
		[EUSTALL_EVENT_FREQUENCY] = { "frequency", true },
		[EUSTALL_EVENT_OTHER_CLIENT] = { "other_client", true },
		[EUSTALL_EVENT_EXIT] = { "rank_exit", true },
	};
	if (!kinds[event->kind].name)
		return;

	int64_t start_ns = EUSTALL_MAX(event->start_ns, profile->start_ns);
	int64_t end_ns = EUSTALL_MIN(event->end_ns, profile->end_ns);
	int64_t stream = eustall_value_if(event->stream != EUSTALL_ALL_STREAMS,
					  ids->first_stream + event->stream);
	eustall_store_repeat(store, "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", "insiins",
			     ids->trace, stream, kinds[event->kind].name, start_ns,
			     EUSTALL_MAX(start_ns, end_ns),
			     eustall_value_if(kinds[event->kind].has_value, (int64_t)event->value),
			     eustall_text_or_null(event->text));
}

static void add_events(struct eustall_store *store, const struct eustall_profile *profile,
		       const struct eustall_trace_ids *ids)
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
		if (event->kind == EUSTALL_EVENT_NOTICE)
			eustall_load_notice(store, event->text);
		else if (event->kind == EUSTALL_EVENT_EXIT && *event->text)
			add_event(store, profile, ids, event);
		else if (event->kind == EUSTALL_EVENT_EXIT)
			eustall_store_repeat(store,
					     "UPDATE traces SET exit_status = ? WHERE id = ?", "ii",
					     (int64_t)event->value, ids->trace);
		else if (place ? *place == event : is_in_range(profile, event))
			add_event(store, profile, ids, event);
	}
}

void eustall_load_streams(struct eustall_store *store, const struct eustall_profile *profile,
			  const struct eustall_trace_ids *ids)
{
	add_events(store, profile, ids);

	const struct eustall_trace *trace = profile->trace;
	struct incidents seen[EUSTALL_MAX_STREAMS] = { 0 };
	for (size_t i = 0; i < trace->events.count; i++) {
		const struct eustall_event *event = &trace->events.items[i];
		for (uint32_t number = 0; number < trace->run.stream_count; number++)
			if (event->stream == number || event->stream == EUSTALL_ALL_STREAMS)
				count_incident(profile, event, &seen[number]);
	}
	for (uint32_t number = 0; number < trace->run.stream_count; number++) {
		const struct eustall_gt *gt = &trace->run.streams[number].gt;
		int64_t stream = ids->first_stream + number;
		const struct eustall_windows *inferred = &profile->streams[number].resets.inferred;
		for (size_t i = 0; i < inferred->list.count; i++)
			seen[number].resets +=
				inferred->list.items[i].end_ns >= profile->start_ns &&
				inferred->list.items[i].start_ns <= profile->end_ns;
		add_stream(store, profile, ids, number, &seen[number]);
		if (gt->flags & EUSTALL_GT_SAMPLING_OFF && !profile->streams[number].records)
			eustall_store_run(
				store,
				"INSERT OR IGNORE INTO notices VALUES (printf('%s GT %d %s.', ?, ?, ?))",
				"sis", gt->pci_address, (int64_t)gt->id,
				EUSTALL_SAMPLING_OFF_WARNING);
		add_topology(store, stream, &gt->topology);
		add_windows(store, stream, &profile->streams[number].losses, !trace->run.imported);
		if (gt->flags & EUSTALL_GT_NAMES_XE_CORES)
			add_xe_cores(store, stream, &gt->topology,
				     &profile->streams[number].xe_cores);
	}
}
