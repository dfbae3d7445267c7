/* Turns a trace's modules, loads and unloads into kernels with lifetimes. */
#include <errno.h>
#include <stdio.h>

#include "gpu/heap.h"
#include "gpu/language.h"
#include "profile/code.h"

/* A run of `section_kernels`. */
struct module_sections {
	size_t first;
	size_t count;
};

struct gathering {
	struct eustall_code *code;
	struct eustall_trace *trace;
	struct eustall_trace_launches *launches;
	struct eustall_known_modules *known;
	struct eustall_buffer elf;
	struct eustall_intern module_ids;
	EUSTALL_ARRAY(struct module_sections) modules;
	EUSTALL_ARRAY(uint32_t) section_kernels;
	struct eustall_intern unloaded_ids;
	EUSTALL_ARRAY(int64_t) unload_times_ns;
	struct eustall_error *first_problem;
	size_t problem_count;
};

static void gathering_deinit(struct gathering *gathering)
{
	eustall_buffer_deinit(&gathering->elf);
	eustall_intern_deinit(&gathering->module_ids);
	eustall_intern_deinit(&gathering->unloaded_ids);
	free(gathering->modules.items);
	free(gathering->section_kernels.items);
	free(gathering->unload_times_ns.items);
	eustall_error_destroy(gathering->first_problem);
}

struct module_name {
	char text[32];
};

static struct module_name name_of(const struct eustall_chunk *chunk)
{
	struct module_name name;
	snprintf(name.text, sizeof(name.text), "module %u", chunk->subject);
	return name;
}

struct eustall_error *eustall_code_open_recorded(const struct eustall_trace *trace, size_t module,
						 struct eustall_module **ret)
{
	const struct eustall_chunk *chunk = &trace->modules.items[module];
	struct eustall_buffer elf EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	bool intact;
	*ret = NULL;
	EUSTALL_TRY(eustall_trace_fetch(trace, chunk, &elf, &intact));
	return intact ? eustall_module_reopen_elf(elf.data, elf.size, name_of(chunk).text, ret)
		      : NULL;
}

static struct eustall_error *add_module(struct gathering *gathering, size_t index)
{
	struct eustall_trace *trace = gathering->trace;
	const struct eustall_chunk *chunk = &trace->modules.items[index];
	struct eustall_module_kernels kernels EUSTALL_CLEANUP(
		eustall_module_kernels_deinit) = { 0 };
	bool intact;
	struct eustall_error *error = eustall_trace_fetch(trace, chunk, &gathering->elf, &intact);
	if (!error && intact)
		error = eustall_module_kernels_read(&kernels, &gathering->elf, name_of(chunk).text,
						    gathering->known);
	if (eustall_error_is_nomem(error) || (error && error->os_code == EIO))
		return error;
	if (error && gathering->problem_count++)
		eustall_error_destroy(error);
	else if (error)
		gathering->first_problem = error;
	if (error || !intact)
		return error ? NULL : EUSTALL_APPEND(&trace->gaps, eustall_chunk_gap(chunk));

	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&gathering->module_ids, &chunk->subject,
				       sizeof(chunk->subject), &number));
	if (number < gathering->modules.count)
		return NULL;
	struct module_sections run = { gathering->section_kernels.count, kernels.all.count };
	for (size_t section = 0; section < run.count; section++) {
		uint32_t kernel;
		EUSTALL_TRY(eustall_code_add_kernel(gathering->code, &kernels.all.items[section],
						    index, &kernel));
		EUSTALL_TRY(EUSTALL_APPEND(&gathering->section_kernels, kernel));
	}
	return EUSTALL_APPEND(&gathering->modules, run);
}

static struct eustall_error *add_unload(struct gathering *gathering,
					const struct eustall_event *event)
{
	uint32_t id = (uint32_t)event->value;
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&gathering->unloaded_ids, &id, sizeof(id), &number));
	if (number < gathering->unload_times_ns.count)
		return NULL;
	return EUSTALL_APPEND(&gathering->unload_times_ns, event->start_ns);
}

/* The map knows a GPU by its first stream. */
static uint32_t device_at(const struct eustall_run *run, const char *pci_address)
{
	for (uint32_t stream = 0; *pci_address && stream < run->stream_count; stream++)
		if (strcmp(run->streams[stream].gt.pci_address, pci_address) == 0)
			return stream;
	return EUSTALL_ANY_DEVICE;
}

struct eustall_code_query eustall_code_query_for(const struct eustall_run *run, uint32_t stream)
{
	const struct eustall_gt *gt = &run->streams[stream].gt;
	return (struct eustall_code_query){ .device = device_at(run, gt->pci_address),
					    .tile = gt->tile };
}

static void note_launches(const struct gathering *gathering, const struct eustall_load *load,
			  struct eustall_code_range *range)
{
	const struct eustall_kernel *kernel = &gathering->code->kernels.items[range->kernel];
	const char *symbol = kernel->symbol;
	struct eustall_launched_kernel *launched =
		load->key ? eustall_launches_find_kernel(gathering->launches, load->key, symbol)
			  : NULL;
	if (launched)
		launched->code = range->kernel;
	/* A shader whose launches can be seen enters a trace with the first of them. */
	bool runs_unseen =
		kernel->is_shader ? !launched : strcmp(symbol, EUSTALL_FUNCTIONS_KERNEL) == 0;
	bool is_known = load->key && !gathering->launches->are_incomplete && !runs_unseen;
	range->launched_ns = is_known && launched ? launched->first_ns : 0;
	range->idle_tile_mask = !is_known ? 0 : launched ? ~launched->tile_mask : UINT32_MAX;
}

static struct eustall_error *add_load(struct gathering *gathering, const struct eustall_load *load)
{
	const struct eustall_run *run = &gathering->trace->run;
	uint32_t module =
		eustall_intern_find(&gathering->module_ids, &load->module, sizeof(load->module));
	uint32_t unload =
		eustall_intern_find(&gathering->unloaded_ids, &load->id, sizeof(load->id));
	struct eustall_code_range range = {
		.device = device_at(run, load->pci_address),
		.tile_mask = load->tile_mask,
		.loaded_ns = load->time_ns,
		.unloaded_ns = unload < gathering->unload_times_ns.count
				       ? gathering->unload_times_ns.items[unload]
				       : EUSTALL_NEVER_UNLOADED,
	};
	bool is_anywhere = range.device == EUSTALL_ANY_DEVICE;
	/* Code on a GPU that was not recorded has no samples, whatever its addresses. */
	if (module >= gathering->modules.count || (*load->pci_address && is_anywhere) ||
	    !run->stream_count)
		return NULL;
	enum eustall_layout layout = run->streams[is_anywhere ? 0 : range.device].gt.layout;
	const struct module_sections *sections = &gathering->modules.items[module];
	for (size_t i = 0; i < EUSTALL_MIN(sections->count, load->address_count); i++) {
		range.address = eustall_sampled_address(layout, load->addresses[i]);
		range.kernel = gathering->section_kernels.items[sections->first + i];
		note_launches(gathering, load, &range);
		/* The driver gave no address for this kernel. */
		if (load->addresses[i])
			EUSTALL_TRY(eustall_code_add_range(gathering->code, range));
	}
	return NULL;
}

struct eustall_error *eustall_code_from_trace(struct eustall_code *code,
					      struct eustall_trace *trace,
					      struct eustall_trace_launches *launches,
					      struct eustall_known_modules *known)
{
	struct gathering gathering EUSTALL_CLEANUP(gathering_deinit) = { code, trace, launches,
									 known };
	for (size_t i = 0; i < trace->modules.count; i++)
		EUSTALL_TRY(add_module(&gathering, i));
	for (size_t i = 0; i < trace->events.count; i++)
		if (trace->events.items[i].kind == EUSTALL_EVENT_UNLOAD)
			EUSTALL_TRY(add_unload(&gathering, &trace->events.items[i]));
	for (size_t i = 0; i < trace->loads.count; i++)
		EUSTALL_TRY(add_load(&gathering, &trace->loads.items[i]));

	if (gathering.first_problem &&
	    asprintf(&code->complaint, "%zu of %zu\n%s", gathering.problem_count,
		     trace->modules.count, gathering.first_problem->message) < 0) {
		code->complaint = NULL;
		return eustall_error_nomem();
	}
	return eustall_code_map_seal(&code->map);
}
