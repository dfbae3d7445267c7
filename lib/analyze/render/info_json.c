/* schema/info.schema.json describes this. */
#include <math.h>

#include "base/clock.h"
#include "judge/phrase.h"
#include "render/info.h"
#include "render/json_writer.h"

static void put_known_text(struct eustall_json *json, const char *key, const char *text)
{
	eustall_json_text(json, key, text && *text ? text : NULL);
}

static void put_known_int(struct eustall_json *json, const char *key, int64_t value)
{
	if (value)
		eustall_json_int(json, key, value);
	else
		eustall_json_null(json, key);
}

static void put_slice(struct eustall_json *json, const struct eustall_topology *topology,
		      unsigned slice)
{
	eustall_json_begin_object(json, NULL);
	eustall_json_int(json, "slice", slice);
	eustall_json_bool(json, "enabled", eustall_topology_has_slice(topology, slice));
	eustall_json_text(json, "subslices_enabled_mask",
			  eustall_topology_subslice_mask(topology, slice).text);
	eustall_json_begin_array(json, "subslices");
	for (unsigned subslice = 0; subslice < topology->max_subslices; subslice++) {
		uint64_t mask = eustall_topology_eu_mask(topology, slice, subslice);
		eustall_json_begin_object(json, NULL);
		eustall_json_int(json, "subslice", subslice);
		eustall_json_bool(json, "enabled",
				  eustall_topology_has_subslice(topology, slice, subslice));
		eustall_json_hex(json, "eus_enabled_mask", (int64_t)mask);
		eustall_json_int(json, "eus", __builtin_popcountll(mask));
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);
	eustall_json_end_object(json);
}

static void put_topology(struct eustall_json *json, const char *key,
			 const struct eustall_topology *topology)
{
	if (!topology || !topology->max_slices) {
		eustall_json_null(json, key);
		return;
	}
	int64_t eus = eustall_topology_eus(topology);
	eustall_json_begin_object(json, key);
	eustall_json_int(json, "xe_cores", eustall_topology_xe_cores(topology));
	eustall_json_int(json, "eus", eus);
	put_known_int(json, "threads_per_eu", topology->threads_per_eu);
	put_known_int(json, "threads", eus * topology->threads_per_eu);
	eustall_json_int(json, "max_slices", topology->max_slices);
	eustall_json_int(json, "max_subslices", topology->max_subslices);
	eustall_json_int(json, "max_eus", topology->max_eus);
	eustall_json_int(json, "subslice_stride", topology->subslice_stride);
	eustall_json_int(json, "eu_stride", topology->eu_stride);
	eustall_json_text(json, "slices_enabled_mask", eustall_topology_slice_mask(topology).text);
	eustall_json_begin_array(json, "slices");
	for (unsigned slice = 0; slice < topology->max_slices; slice++)
		put_slice(json, topology, slice);
	eustall_json_end_array(json);
	eustall_json_end_object(json);
}

static void put_gt(struct eustall_json *json, const struct eustall_info_gt *entry, bool in_trace)
{
	const struct eustall_gt *gt = entry->gt;
	eustall_json_begin_object(json, NULL);
	eustall_json_int(json, "gt", gt->id);
	eustall_json_int(json, "tile", gt->tile);
	eustall_json_text(json, "why_not", entry->why_not);
	eustall_json_bool(json, "sampling_off", gt->flags & EUSTALL_GT_SAMPLING_OFF);
	eustall_json_text(json, "layout",
			  in_trace || gt->ring_bytes ? eustall_layouts[gt->layout].name : NULL);
	put_known_int(json, "reference_clock_hz", gt->reference_clock_hz);
	put_known_int(json, "ring_bytes", gt->ring_bytes);
	put_topology(json, "topology", &gt->topology);
	if (in_trace) {
		put_topology(json, "final_topology", entry->final_topology);
		eustall_json_int(json, "stream", entry->stream);
		put_known_int(json, "rate_cycles", entry->rate_cycles);
		eustall_json_int(json, "records", (int64_t)entry->records);
	}
	eustall_json_end_object(json);
}

static void put_device(struct eustall_json *json, const struct eustall_info *info, size_t index)
{
	const struct eustall_info_device *device = &info->devices.items[index];
	const struct eustall_gt *identity = device->identity;
	struct eustall_phrase pci_id = eustall_phrase("0x%04x", identity->pci_id);
	struct eustall_phrase version =
		eustall_phrase("%u.%02u", identity->ip_major, identity->ip_minor);
	eustall_json_begin_object(json, NULL);
	put_known_text(json, "name", identity->device_name);
	eustall_json_text(json, "pci_id", identity->pci_id ? pci_id.text : NULL);
	put_known_text(json, "pci_address", identity->pci_address);
	put_known_text(json, "driver", identity->driver);
	eustall_json_text(json, "graphics_version", identity->ip_major ? version.text : NULL);
	eustall_json_bool(json, "can_sample", !device->why_not);
	eustall_json_text(json, "why_not", device->why_not);
	if (!info->trace) {
		eustall_json_int(json, "index", (int64_t)index);
		put_known_text(json, "node", device->node_path);
		eustall_json_begin_array(json, "rates_cycles");
		for (size_t i = 0; i < device->rate_count; i++)
			eustall_json_int(json, NULL, device->rates_cycles[i]);
		eustall_json_end_array(json);
	}
	eustall_json_begin_array(json, "gts");
	for (size_t i = 0; i < device->gts.count; i++)
		put_gt(json, &device->gts.items[i], info->trace);
	eustall_json_end_array(json);
	eustall_json_end_object(json);
}

static void put_command(struct eustall_json *json, const struct eustall_run *run)
{
	if (run->imported) {
		eustall_json_null(json, "command");
		return;
	}
	eustall_json_begin_array(json, "command");
	for (uint32_t i = 0; i < run->command_count; i++)
		eustall_json_text(json, NULL, run->command[i]);
	eustall_json_end_array(json);
}

static void put_trace(struct eustall_json *json, const struct eustall_info *info)
{
	const struct eustall_trace *trace = info->trace;
	const struct eustall_run *run = &trace->run;
	eustall_json_begin_object(json, "trace");
	eustall_json_text(json, "path", info->path);
	eustall_json_int(json, "size_bytes", (int64_t)trace->size_bytes);
	eustall_json_bool(json, "complete", eustall_info_is_whole(info));
	eustall_json_bool(json, "cut_short", !trace->finished);
	eustall_json_int(json, "damaged_parts", (int64_t)info->damaged_parts);
	eustall_json_bool(json, "imported", run->imported);
	put_known_text(json, "host", run->host);
	put_known_text(json, "kernel_release", run->kernel_release);
	put_command(json, run);
	put_known_text(json, "note", run->note);
	put_known_text(json, "started", eustall_info_started(run).text);
	eustall_json_int(json, "piece", run->piece);
	eustall_json_real(json, "start_s", run->imported ? NAN : eustall_time_s(run->start_ns));
	eustall_json_real(json, "duration_s",
			  run->imported ? NAN : eustall_time_s(trace->end_ns - run->start_ns));
	eustall_json_int(json, "streams", run->stream_count);
	eustall_json_int(json, "records", (int64_t)info->records);
	eustall_json_int(json, "modules", (int64_t)info->modules);
	eustall_json_int(json, "loads", (int64_t)trace->loads.count);
	eustall_json_int(json, "sources", (int64_t)info->sources);
	eustall_json_end_object(json);
}

struct eustall_error *eustall_info_print_json(const struct eustall_info *info, FILE *out)
{
	struct eustall_json json = { .out = out };
	eustall_json_begin_object(&json, NULL);
	eustall_json_text(&json, "format", "eustall-info");
	eustall_json_int(&json, "version", 1);
	if (info->trace)
		put_trace(&json, info);
	eustall_json_begin_array(&json, "devices");
	for (size_t i = 0; i < info->devices.count; i++)
		put_device(&json, info, i);
	eustall_json_end_array(&json);
	eustall_json_end_object(&json);
	return eustall_json_finish(&json);
}
