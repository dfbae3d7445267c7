#include <inttypes.h>

#include "judge/phrase.h"
#include "render/info.h"

#define LABEL_COLUMNS 12
/** In a slice of more subslices than this, equal neighbours share a line. */
#define MAX_LISTED_SUBSLICES 8

static void print_field(FILE *out, int indent, const char *label, const char *text)
{
	if (!*text)
		return;
	fprintf(out, "%*s%-*s", indent, "", LABEL_COLUMNS - indent, label);
	eustall_text_print(out, text);
	fputc('\n', out);
}

static struct eustall_phrase counted(uint64_t count, const char *noun)
{
	return eustall_phrase_counted((int64_t)count, noun);
}

static bool subslices_match(const struct eustall_topology *topology, unsigned slice, unsigned a,
			    unsigned b)
{
	return eustall_topology_has_subslice(topology, slice, a) ==
		       eustall_topology_has_subslice(topology, slice, b) &&
	       eustall_topology_eu_mask(topology, slice, a) ==
		       eustall_topology_eu_mask(topology, slice, b);
}

static void print_subslices(FILE *out, const struct eustall_topology *topology, unsigned slice,
			    const char *trunk)
{
	unsigned count = topology->max_subslices;
	for (unsigned first = 0, end; first < count; first = end) {
		end = first + 1;
		while (count > MAX_LISTED_SUBSLICES && end < count &&
		       subslices_match(topology, slice, first, end))
			end++;
		fprintf(out, "    %s%s subslice%u", trunk, end < count ? "|-" : "`-", first);
		if (end > first + 1)
			fprintf(out, "..%u", end - 1);
		uint64_t mask = eustall_topology_eu_mask(topology, slice, first);
		if (eustall_topology_has_subslice(topology, slice, first))
			fprintf(out, "/eus_enabled_mask 0x%" PRIx64 " (%s%s)\n", mask,
				counted((uint64_t)__builtin_popcountll(mask), "EU").text,
				end > first + 1 ? " each" : "");
		else
			fputs(": fused off\n", out);
	}
}

/** Completes a line with the totals, and draws the tree beneath it. */
static void print_topology(FILE *out, const struct eustall_topology *topology)
{
	if (!topology->max_slices) {
		fputs("topology unknown\n", out);
		return;
	}
	uint64_t eus = eustall_topology_eus(topology);
	fprintf(out, "%s, %s", counted(eustall_topology_xe_cores(topology), "Xe-core").text,
		counted(eus, "EU").text);
	if (topology->threads_per_eu)
		fprintf(out, " x %u threads = room for %s\n", topology->threads_per_eu,
			counted(eus * topology->threads_per_eu, "thread").text);
	else
		fputs(", threads per EU unknown\n", out);

	fprintf(out, "    slices_enabled_mask %s (at most %s x %s x %s)\n",
		eustall_topology_slice_mask(topology).text,
		counted(topology->max_slices, "slice").text,
		counted(topology->max_subslices, "subslice").text,
		counted(topology->max_eus, "EU").text);
	for (unsigned slice = 0; slice < topology->max_slices; slice++) {
		bool is_last = slice + 1 == topology->max_slices;
		fprintf(out, "    %s slice%u", is_last ? "`-" : "|-", slice);
		if (!eustall_topology_has_slice(topology, slice)) {
			fputs(": fused off\n", out);
			continue;
		}
		fprintf(out, "/subslices_enabled_mask %s\n",
			eustall_topology_subslice_mask(topology, slice).text);
		print_subslices(out, topology, slice, is_last ? "   " : "|  ");
	}
}

static void print_stream(FILE *out, const struct eustall_info_gt *entry)
{
	fprintf(out, "  Stream %u: %s in the %s layout", entry->stream,
		counted(entry->records, "record").text, eustall_layouts[entry->gt->layout].name);
	if (entry->rate_cycles)
		fprintf(out, ", sampled every %u cycles", entry->rate_cycles);
	fputc('\n', out);
	if (entry->why_not)
		print_field(out, 2, "Failed", entry->why_not);
}

static void print_gt(FILE *out, const struct eustall_info *info,
		     const struct eustall_info_device *device, const struct eustall_info_gt *entry)
{
	fputc('\n', out);
	if (info->trace)
		print_stream(out, entry);
	fprintf(out, "  GT %u: ", entry->gt->id);
	print_topology(out, &entry->gt->topology);
	if (entry->final_topology) {
		fprintf(out, "  GT %u changed during the run. At the end: ", entry->gt->id);
		print_topology(out, entry->final_topology);
	}
	if (entry->gt->flags & EUSTALL_GT_SAMPLING_OFF)
		fprintf(out, "  GT %u " EUSTALL_SAMPLING_OFF_WARNING "\n", entry->gt->id);
	if (!info->trace && entry->why_not && !device->why_not) {
		fprintf(out, "  GT %u cannot sample now: ", entry->gt->id);
		eustall_text_print(out, entry->why_not);
		fputc('\n', out);
	}
}

static void print_ability(FILE *out, const struct eustall_info_device *device)
{
	if (device->why_not) {
		fputs("  Cannot sample: ", out);
		eustall_text_print(out, device->why_not);
		fputc('\n', out);
		return;
	}
	fprintf(out, "  Can sample, in the %s layout, at rates of",
		eustall_layouts[device->gts.items[0].gt->layout].name);
	for (size_t i = 0; i < device->rate_count; i++)
		fprintf(out, "%s %u", i ? "," : "", device->rates_cycles[i]);
	fputs(" cycles\n", out);
}

static void print_device(FILE *out, const struct eustall_info *info, size_t index)
{
	const struct eustall_info_device *device = &info->devices.items[index];
	const struct eustall_gt *identity = device->identity;
	if (info->trace)
		fputs("GPU: ", out);
	else
		fprintf(out, "GPU %zu: ", index);
	eustall_text_print(out, *identity->device_name ? identity->device_name : "unknown");
	fputc('\n', out);

	print_field(out, 2, "Address", identity->pci_address);
	print_field(out, 2, "Node", device->node_path ? device->node_path : "");
	print_field(out, 2, "Driver", identity->driver);
	if (identity->pci_id) {
		struct eustall_phrase chip = eustall_phrase("id 0x%04x", identity->pci_id);
		if (identity->ip_major)
			eustall_phrase_append(&chip, ", graphics version %u.%02u",
					      identity->ip_major, identity->ip_minor);
		print_field(out, 2, "Chip", chip.text);
	}
	if (!info->trace)
		print_ability(out, device);
	for (size_t i = 0; i < device->gts.count; i++)
		print_gt(out, info, device, &device->gts.items[i]);
}

static void print_command(FILE *out, const struct eustall_run *run)
{
	if (!run->command_count)
		return;
	fprintf(out, "%-*s", LABEL_COLUMNS, "Command");
	for (uint32_t i = 0; i < run->command_count; i++) {
		eustall_text_print(out, run->command[i]);
		fputc(i + 1 < run->command_count ? ' ' : '\n', out);
	}
}

static struct eustall_phrase describe_state(const struct eustall_info *info)
{
	if (eustall_info_is_whole(info))
		return eustall_phrase("complete");
	struct eustall_phrase_list faults = { 0 };
	if (info->damaged_parts)
		eustall_phrase_list_add(&faults, "damaged in %s",
					counted(info->damaged_parts, "place").text);
	if (!info->trace->finished)
		eustall_phrase_list_add(&faults, "cut short");
	return eustall_phrase("%s; only what is intact is counted here",
			      eustall_phrase_list_join(&faults).text);
}

static void print_trace(FILE *out, const struct eustall_info *info)
{
	const struct eustall_trace *trace = info->trace;
	const struct eustall_run *run = &trace->run;
	print_field(out, 0, "Trace", info->path);
	print_field(out, 0, "Size", eustall_format_size(trace->size_bytes).text);
	print_field(out, 0, "State", describe_state(info).text);
	print_field(out, 0, "Host", run->host);
	print_field(out, 0, "Kernel", run->kernel_release);
	print_command(out, run);
	print_field(out, 0, "Note", run->note);
	print_field(out, 0, "Started", eustall_info_started(run).text);
	if (run->piece)
		print_field(out, 0, "Piece",
			    eustall_phrase("%u, from %s into the run", run->piece,
					   eustall_phrase_duration(run->start_ns).text)
				    .text);
	print_field(out, 0, "Duration",
		    run->imported ? "unknown, as the records were imported"
				  : eustall_phrase_duration(trace->end_ns - run->start_ns).text);
	print_field(out, 0, "Records",
		    eustall_phrase("%s in %s", eustall_format_count(info->records).text,
				   counted(run->stream_count, "stream").text)
			    .text);
	print_field(out, 0, "GPU code",
		    eustall_phrase("%s, %s, %s", counted(info->modules, "module").text,
				   counted(trace->loads.count, "load").text,
				   counted(info->sources, "source file").text)
			    .text);
}

void eustall_info_print_text(const struct eustall_info *info, FILE *out)
{
	if (info->trace)
		print_trace(out, info);
	for (size_t i = 0; i < info->devices.count; i++) {
		if (i || info->trace)
			fputc('\n', out);
		print_device(out, info, i);
	}
}
