#include "load/imported.h"

#include <stdio.h>

#include "load/launches.h"
#include "load/named_code.h"
#include "store/code.h"

struct stored_import {
	const struct eustall_loader *loader;
	const struct eustall_imported *imported;
	struct eustall_trace_row trace;
	int64_t first_stream;
	/** By the number of the kernel's name. */
	int64_t *kernel_ids;
	/** Likewise, but only for those whose code was given. */
	int64_t *code_ids;
};

static const char *string_of(const struct eustall_imported *imported, uint32_t number)
{
	return number == EUSTALL_NOT_FOUND ? NULL : eustall_intern_key(&imported->strings, number);
}

/* From what the file says and not from its bytes, so that a copy saved another way is known too. */
static struct eustall_error *identify(const struct eustall_imported *imported,
				      struct eustall_digest *ret)
{
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put(&content, imported->strings.keys.data, imported->strings.keys.size);
	for (size_t i = 0; i < imported->rows.count; i++) {
		const struct eustall_imported_row *row = &imported->rows.items[i];
		eustall_buffer_put_le(&content, row->device, 4);
		eustall_buffer_put_le(&content, row->kernel, 4);
		eustall_buffer_put_le(&content, row->position, 8);
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
			eustall_buffer_put_le(&content, row->counts.of[reason], 8);
	}
	*ret = eustall_digest_of(content.data, content.size);
	return eustall_buffer_check(&content);
}

static struct eustall_error *add_named_kernel(struct stored_import *stored, uint32_t name_number)
{
	struct eustall_store *store = stored->loader->store;
	int64_t *id = &stored->kernel_ids[name_number];
	if (*id)
		return NULL;
	const char *symbol = string_of(stored->imported, name_number);
	struct eustall_digest identity = eustall_digest_of(symbol, strlen(symbol));
	struct eustall_function name EUSTALL_CLEANUP(eustall_function_deinit) = { 0 };
	EUSTALL_TRY(eustall_function_init(&name, symbol));
	struct eustall_kernel_row row = eustall_kernel_null();
	row.identity = identity.hex;
	row.symbol = symbol;
	row.name = name.name;
	row.short_name = name.short_name;
	*id = eustall_store_add_kernel(store, &row);
	return NULL;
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
	if (is_named && stored->code_ids[row->kernel]) {
		stored->kernel_ids[row->kernel] = stored->code_ids[row->kernel];
	} else if (is_named) {
		EUSTALL_TRY(add_named_kernel(stored, row->kernel));
		struct eustall_instruction_row instruction =
			make_instruction(stored, stored->kernel_ids[row->kernel], row->position,
					 row->instruction, row->file, row->line);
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
			&(struct eustall_location_row){ .kind = "code",
							.kernel = stored->kernel_ids[row->kernel],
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
	if (row->kernel == EUSTALL_NOT_FOUND || stored->code_ids[row->kernel])
		return;
	int64_t kernel = stored->kernel_ids[row->kernel];
	struct eustall_instruction_row cause = make_instruction(
		stored, kernel, wait->cause_offset, wait->instruction, wait->file, wait->line);
	eustall_store_add_instruction(stored->loader->store, &cause);
	eustall_store_add_wait(
		stored->loader->store,
		&(struct eustall_wait_row){ kernel, (int64_t)row->position,
					    eustall_reasons[EUSTALL_REASON_SBID].name,
					    (int64_t)wait->cause_offset });
}

static struct eustall_error *add_stacks(const struct stored_import *stored)
{
	struct eustall_store *store = stored->loader->store;
	struct eustall_call_stacks stacks EUSTALL_CLEANUP(eustall_call_stacks_deinit) = { 0 };
	for (size_t i = 0; i < stored->imported->stacks.count; i++) {
		const struct eustall_imported_stack *given = &stored->imported->stacks.items[i];
		struct eustall_launch_row row = eustall_launch_null();
		uint32_t index;
		EUSTALL_TRY(eustall_call_stacks_add_folded(
			&stacks, string_of(stored->imported, given->frames), &index));
		if (index == EUSTALL_NOT_FOUND)
			continue;
		EUSTALL_TRY(eustall_load_call_stack(store, &stacks.all.items[index], &row.stack));
		int64_t code = stored->code_ids[given->kernel];
		EUSTALL_TRY(eustall_load_launched_kernel(
			store, string_of(stored->imported, given->kernel),
			code ? eustall_store_kernel(store, code).identity : NULL, &row.kernel));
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
					    const struct eustall_imported *imported)
{
	struct eustall_digest identity;
	EUSTALL_TRY(identify(imported, &identity));
	size_t name_count = eustall_intern_count(&imported->strings);
	int64_t *kernel_ids EUSTALL_AUTO(free) = calloc(2 * name_count + 1, sizeof(*kernel_ids));
	if (!kernel_ids)
		return eustall_error_nomem();
	struct stored_import stored = { loader, imported, eustall_trace_null(),
					.kernel_ids = kernel_ids,
					.code_ids = kernel_ids + name_count };
	stored.trace.piece = 0;
	stored.trace.path = path;
	stored.trace.tool = imported->tool;
	EUSTALL_TRY(eustall_store_add_trace(loader->store, identity.hex, 0, &stored.trace));
	if (stored.trace.id == EUSTALL_NULL)
		return NULL;

	eustall_load_notice(loader->store, stored.trace.id, "import_caveat", imported->caveat);
	add_streams(&stored);
	EUSTALL_TRY(eustall_load_named_code(loader, imported, stored.trace.id, stored.code_ids));
	for (size_t i = 0; i < imported->rows.count; i++)
		EUSTALL_TRY(add_row(&stored, &imported->rows.items[i]));
	for (size_t i = 0; i < imported->waits.count; i++)
		add_wait(&stored, &imported->waits.items[i]);
	return add_stacks(&stored);
}
