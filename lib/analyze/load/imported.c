#include "load/loader.h"

struct stored_import {
	struct eustall_loader *loader;
	const struct eustall_imported *imported;
	struct eustall_trace_ids ids;
	/** By the number of the kernel's name. */
	int64_t *kernel_ids;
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
	*id = eustall_load_find_kernel(store, &identity);
	if (*id)
		return NULL;

	struct eustall_function name EUSTALL_CLEANUP(eustall_function_deinit) = { 0 };
	EUSTALL_TRY(eustall_function_init(&name, symbol));
	eustall_store_repeat(store,
			     "INSERT INTO kernels (identity, has_code, symbol, name, short_name) "
			     "VALUES (?, 0, ?, ?, ?)",
			     "ssss", identity.hex, symbol, name.name, name.short_name);
	*id = eustall_store_last_id(store);
	return NULL;
}

static void add_instruction(const struct stored_import *stored, int64_t kernel, uint64_t offset,
			    uint32_t text, uint32_t file, uint32_t line)
{
	struct eustall_store *store = stored->loader->store;
	const char *path = string_of(stored->imported, file);
	eustall_store_repeat(
		store,
		"INSERT OR IGNORE INTO instructions (kernel, offset, text, file, line) "
		"VALUES (?, ?, ?, ?, ?)",
		"iisnn", kernel, (int64_t)offset, string_of(stored->imported, text),
		path ? eustall_load_file(store, path, NULL) : EUSTALL_SQL_NULL,
		eustall_value_if(line, line));
}

static struct eustall_error *locate_address(const struct stored_import *stored, uint64_t address,
					    int64_t *ret)
{
	struct eustall_loader *loader = stored->loader;
	const struct eustall_code *code = &loader->given_code;
	struct eustall_code_match match =
		eustall_code_map_find(&code->map, &(struct eustall_code_query){ address });
	if (match.kernel >= EUSTALL_AMBIGUOUS_CODE) {
		*ret = eustall_load_bare_location(loader->store, stored->ids.recording,
						  match.kernel, (int64_t)address);
		return NULL;
	}
	const struct eustall_kernel *kernel = &code->kernels.items[match.kernel];
	int64_t id;
	EUSTALL_TRY(eustall_load_kernel(loader, NULL, code->given_modules.items[kernel->module],
					kernel, &id));
	*ret = eustall_load_code_location(loader->store, id, match.offset, (int64_t)address);
	return NULL;
}

static struct eustall_error *add_row(struct stored_import *stored,
				     const struct eustall_imported_row *row)
{
	struct eustall_store *store = stored->loader->store;
	bool is_named = row->kernel != EUSTALL_NOT_FOUND;
	if (is_named) {
		EUSTALL_TRY(add_named_kernel(stored, row->kernel));
		add_instruction(stored, stored->kernel_ids[row->kernel], row->position,
				row->instruction, row->file, row->line);
	}
	if (!eustall_counts_sum(&row->counts))
		return NULL;

	int64_t location;
	if (is_named)
		location = eustall_load_code_location(store, stored->kernel_ids[row->kernel],
						      (int64_t)row->position, EUSTALL_SQL_NULL);
	else
		EUSTALL_TRY(locate_address(stored, row->position, &location));
	eustall_load_samples(store, location, stored->ids.first_stream + row->device, &row->counts,
			     stored->imported->devices.items[row->device].known_reasons);
	return NULL;
}

static void add_wait(const struct stored_import *stored, const struct eustall_imported_wait *wait)
{
	const struct eustall_imported_row *row = &stored->imported->rows.items[wait->row];
	if (row->kernel == EUSTALL_NOT_FOUND)
		return;
	int64_t kernel = stored->kernel_ids[row->kernel];
	add_instruction(stored, kernel, wait->cause_offset, wait->instruction, wait->file,
			wait->line);
	eustall_store_repeat(stored->loader->store,
			     "INSERT OR IGNORE INTO waits VALUES (?, ?, 'sbid', ?)", "iii", kernel,
			     (int64_t)row->position, (int64_t)wait->cause_offset);
}

struct eustall_error *eustall_load_imported(struct eustall_loader *loader, const char *path,
					    const struct eustall_imported *imported)
{
	struct eustall_store *store = loader->store;
	struct eustall_digest identity;
	EUSTALL_TRY(identify(imported, &identity));
	if (!eustall_store_admit(store, identity.hex, 0, path, 0, true))
		return NULL;
	int64_t *kernel_ids EUSTALL_AUTO(free) =
		calloc(eustall_intern_count(&imported->strings) + 1, sizeof(*kernel_ids));
	if (!kernel_ids)
		return eustall_error_nomem();

	struct stored_import stored = { loader, imported, eustall_load_ids(store, identity.hex),
					kernel_ids };
	eustall_store_repeat(store,
			     "INSERT INTO traces (id, recording, piece, path, tool, loss_known) "
			     "VALUES (?, ?, 0, ?, ?, 0)",
			     "iiss", stored.ids.trace, stored.ids.recording, path, imported->tool);
	eustall_load_notice(store, imported->caveat);
	for (size_t i = 0; i < imported->devices.count; i++) {
		int number = imported->devices.items[i].number;
		eustall_store_repeat(store,
				     "INSERT INTO streams (id, trace, number, device_name) "
				     "VALUES (?, ?, ?, 'Device #' || ?)",
				     "iiin", stored.ids.first_stream + (int64_t)i, stored.ids.trace,
				     (int64_t)i, eustall_value_if(number >= 0, number));
	}
	for (size_t i = 0; i < imported->rows.count; i++)
		EUSTALL_TRY(add_row(&stored, &imported->rows.items[i]));
	for (size_t i = 0; i < imported->waits.count; i++)
		add_wait(&stored, &imported->waits.items[i]);
	return NULL;
}
