#include "load/imported.h"

#include <stdio.h>

#include "load/launches.h"
#include "load/named_code.h"
#include "store/code.h"
#include "symbols/title.h"

struct stored_import {
	const struct eustall_loader *loader;
	const struct eustall_imported *imported;
	struct eustall_trace_row trace;
	int64_t first_stream;
	/** By the index of a build among the profile's kernels. */
	int64_t *kernel_ids;
	/** Likewise, but only for those whose code was given. */
	int64_t *code_ids;
	/** Likewise, among the launched kernels. */
	int64_t *launched_ids;
};

static const char *string_of(const struct eustall_imported *imported, uint32_t number)
{
	return number == EUSTALL_NOT_FOUND ? NULL : eustall_intern_key(&imported->strings, number);
}

static uint32_t build_of(const struct stored_import *stored, uint32_t kernel)
{
	return stored->imported->kernels.items[kernel].build;
}

static const char *name_of(const struct stored_import *stored, uint32_t kernel)
{
	return string_of(stored->imported, stored->imported->kernels.items[kernel].name);
}

static struct eustall_instruction_row make_instruction(const struct stored_import *stored,
						       int64_t kernel, uint64_t offset,
						       uint32_t text, uint32_t file, uint32_t line)
{
	const char *path = string_of(stored->imported, file);
	return (struct eustall_instruction_row){
		.kernel = kernel,
		.offset = (int64_t)offset,
		.size_bytes = EUSTALL_NULL,
		.text = string_of(stored->imported, text),
		.function = EUSTALL_NULL,
		.file = path ? eustall_store_add_file(stored->loader->store, path, NULL)
			     : EUSTALL_NULL,
		.line = eustall_value_if(line, line),
		.column = EUSTALL_NULL,
	};
}

static struct eustall_instruction_row instruction_of(const struct stored_import *stored,
						     const struct eustall_imported_row *row)
{
	return make_instruction(stored, stored->kernel_ids[build_of(stored, row->kernel)],
				row->position, row->instruction, row->file, row->line);
}

static struct eustall_error *add_build(struct stored_import *stored, uint32_t build)
{
	struct eustall_function name EUSTALL_CLEANUP(eustall_function_deinit) = { 0 };
	struct eustall_kernel_row row = eustall_kernel_null();
	row.symbol = name_of(stored, build);
	EUSTALL_TRY(eustall_function_init(&name, row.symbol));
	row.name = name.name;
	row.short_name = name.short_name;
	char *title EUSTALL_AUTO(free) = NULL;
	EUSTALL_TRY(eustall_title_of_name(name.name, &title));
	row.title = title;
	stored->kernel_ids[build] = eustall_store_add_build(stored->loader->store, &row);
	return NULL;
}

/* Each build needs all its rows at once, to be compared with those of other inputs. */
static struct eustall_error *add_builds(struct stored_import *stored)
{
	struct eustall_store *store = stored->loader->store;
	const struct eustall_imported *imported = stored->imported;
	/* For each build its first row, and then for each row the next. All are one more. */
	uint32_t *firsts EUSTALL_AUTO(free) =
		calloc(imported->kernels.count + imported->rows.count + 1, sizeof(*firsts));
	if (!firsts)
		return eustall_error_nomem();
	uint32_t *nexts = firsts + imported->kernels.count;
	for (size_t i = imported->rows.count; i-- > 0;) {
		if (imported->rows.items[i].kernel == EUSTALL_NOT_FOUND ||
		    imported->rows.items[i].is_described_elsewhere)
			continue;
		uint32_t build = build_of(stored, imported->rows.items[i].kernel);
		nexts[i] = firsts[build];
		firsts[build] = (uint32_t)i + 1;
	}
	for (uint32_t build = 0; build < imported->kernels.count; build++) {
		stored->kernel_ids[build] = stored->code_ids[build];
		if (!firsts[build] || stored->code_ids[build])
			continue;
		bool has_namesake = eustall_store_has_build(store, name_of(stored, build));
		for (uint32_t i = firsts[build]; has_namesake && i; i = nexts[i - 1]) {
			struct eustall_instruction_row row =
				instruction_of(stored, &imported->rows.items[i - 1]);
			eustall_store_offer_instruction(store, &row);
		}
		EUSTALL_TRY(add_build(stored, build));
	}
	return NULL;
}

static struct eustall_error *locate_address(const struct stored_import *stored, uint64_t address,
					    int64_t *ret)
{
	const struct eustall_loader *loader = stored->loader;
	const struct eustall_code *code = eustall_given_code(loader->kernels);
	struct eustall_code_match match;
	eustall_code_map_find(&code->map, &(struct eustall_code_query){ address }, &match);
	if (match.kernel >= EUSTALL_AMBIGUOUS_CODE) {
		*ret = eustall_load_bare_location(loader->store, stored->trace.recording,
						  match.kernel, (int64_t)address);
		return NULL;
	}
	int64_t id;
	EUSTALL_TRY(eustall_load_kernel(loader->kernels, NULL, match.kernel, &id));
	*ret = eustall_load_code_location(loader->store, id, &code->kernels.items[match.kernel],
					  match.offset, (int64_t)address);
	return NULL;
}

static struct eustall_error *add_row(struct stored_import *stored,
				     const struct eustall_imported_row *row)
{
	struct eustall_store *store = stored->loader->store;
	bool is_named = row->kernel != EUSTALL_NOT_FOUND;
	uint32_t build = is_named ? build_of(stored, row->kernel) : 0;
	if (is_named && !stored->code_ids[build] && !row->is_described_elsewhere) {
		struct eustall_instruction_row instruction = instruction_of(stored, row);
		eustall_store_merge_instruction(store, &instruction);
	}
	if (!eustall_counts_sum(&row->counts))
		return NULL;

	unsigned known = stored->imported->devices.items[row->device].known_reasons;
	struct eustall_sample_row sample = { .stream = stored->first_stream + row->device,
					     .sums = eustall_sums_of(&row->counts, known) };
	if (is_named)
		sample.location = eustall_store_add_location(
			store,
			&(struct eustall_location_row){ .kind = EUSTALL_LOCATION_CODE,
							.kernel = stored->kernel_ids[build],
							.offset = (int64_t)row->position,
							.address = EUSTALL_NULL },
			false);
	else
		EUSTALL_TRY(locate_address(stored, row->position, &sample.location));
	eustall_store_add_samples(store, &sample);
	return NULL;
}

static void add_wait(const struct stored_import *stored, const struct eustall_imported_wait *wait)
{
	const struct eustall_imported_row *row = &stored->imported->rows.items[wait->row];
	if (row->kernel == EUSTALL_NOT_FOUND || stored->code_ids[build_of(stored, row->kernel)])
		return;
	int64_t kernel = stored->kernel_ids[build_of(stored, row->kernel)];
	struct eustall_instruction_row cause = make_instruction(
		stored, kernel, wait->cause_offset, wait->instruction, wait->file, wait->line);
	eustall_store_add_instruction(stored->loader->store, &cause);
	eustall_store_add_wait(
		stored->loader->store,
		&(struct eustall_wait_row){ kernel, (int64_t)row->position,
					    eustall_reasons[EUSTALL_REASON_SBID].name,
					    (int64_t)wait->cause_offset, .weight = 1 });
}

static struct eustall_error *add_stacks(const struct stored_import *stored)
{
	struct eustall_store *store = stored->loader->store;
	for (size_t i = 0; i < stored->imported->stacks.count; i++) {
		const struct eustall_imported_stack *given = &stored->imported->stacks.items[i];
		struct eustall_launch_row row = eustall_launch_null();
		EUSTALL_TRY(eustall_load_folded_stack(stored->loader->stacks,
						      string_of(stored->imported, given->frames),
						      &row.stack));
		if (row.stack == EUSTALL_NULL)
			continue;
		uint32_t build = build_of(stored, given->kernel);
		if (!stored->launched_ids[build])
			EUSTALL_TRY(eustall_load_launched_kernel(
				store, name_of(stored, build),
				eustall_store_kernel(store, stored->kernel_ids[build]).identity,
				false, &stored->launched_ids[build]));
		row.kernel = stored->launched_ids[build];
		row.trace = stored->trace.id;
		row.given_samples = (int64_t)given->samples;
		eustall_store_add_launch(store, &row);
	}
	return NULL;
}

/* A trace's streams get consecutive ids. */
static void add_streams(struct stored_import *stored)
{
	for (size_t i = 0; i < stored->imported->devices.count; i++) {
		int number = stored->imported->devices.items[i].number;
		char name[32];
		snprintf(name, sizeof(name), "Device #%d", number);
		struct eustall_stream_row row = eustall_stream_null();
		row.trace = stored->trace.id;
		row.number = (int64_t)i;
		row.device_name = number >= 0 ? name : NULL;
		stored->first_stream =
			eustall_store_add_stream(stored->loader->store, &row) - row.number;
	}
}

struct eustall_error *eustall_load_imported(const struct eustall_loader *loader, const char *path,
					    int fd, const struct eustall_imported *imported)
{
	struct eustall_digest identity, former_identity;
	EUSTALL_TRY(eustall_imported_identity(imported, &identity));
	EUSTALL_TRY(eustall_imported_former_identity(imported, &former_identity));
	size_t kernel_count = imported->kernels.count;
	int64_t *kernel_ids EUSTALL_AUTO(free) = calloc(3 * kernel_count + 1, sizeof(*kernel_ids));
	if (!kernel_ids)
		return eustall_error_nomem();
	struct stored_import stored = { loader,
					imported,
					eustall_trace_null(),
					.kernel_ids = kernel_ids,
					.code_ids = kernel_ids + kernel_count,
					.launched_ids = kernel_ids + 2 * kernel_count };
	stored.trace.piece = 0;
	stored.trace.path = path;
	stored.trace.tool = imported->tool;
	EUSTALL_TRY(eustall_store_add_trace(
		loader->store,
		&(struct eustall_origin){ path, fd, identity.hex, former_identity.hex },
		&stored.trace));
	if (stored.trace.id == EUSTALL_NULL)
		return NULL;

	eustall_load_notice(loader->store, stored.trace.id, "import_caveat", imported->caveat);
	if (imported->mixes_kernels)
		eustall_load_notice(
			loader->store, stored.trace.id, "import_caveat",
			"Different kernels share a name in an imported file, which does not say which rows are whose; they are summed as one.");
	add_streams(&stored);
	EUSTALL_TRY(eustall_load_named_code(loader, imported, stored.trace.id, stored.code_ids));
	EUSTALL_TRY(add_builds(&stored));
	for (size_t i = 0; i < imported->rows.count; i++)
		EUSTALL_TRY(add_row(&stored, &imported->rows.items[i]));
	for (size_t i = 0; i < imported->waits.count; i++)
		add_wait(&stored, &imported->waits.items[i]);
	return add_stacks(&stored);
}
