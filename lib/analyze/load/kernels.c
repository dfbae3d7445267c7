#include "load/loader.h"

/* A listing being stored, with the database's ids for its functions and files. */
struct stored_listing {
	struct eustall_store *store;
	const struct eustall_listing *listing;
	int64_t kernel;
	int64_t *function_ids;
	int64_t *file_ids;
};

int64_t eustall_load_find_kernel(struct eustall_store *store, const struct eustall_digest *identity)
{
	return eustall_store_repeat(store, "SELECT id FROM kernels WHERE identity = ?", "s",
				    identity->hex);
}

static int64_t unless_negative(int value)
{
	return eustall_value_if(value >= 0, value);
}

static int64_t add_kernel(struct eustall_store *store, const struct eustall_kernel *kernel,
			  const struct eustall_listing *listing)
{
	eustall_store_repeat(
		store, "INSERT INTO kernels VALUES (NULL, ?, 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		"ssssinnnnnn", kernel->identity.hex, listing->symbol, listing->kernel.name,
		listing->kernel.short_name, (int64_t)kernel->size_bytes,
		unless_negative(listing->simd_width), unless_negative(listing->registers),
		unless_negative(listing->spill_bytes), unless_negative(listing->local_memory_bytes),
		unless_negative(listing->threads_per_eu),
		unless_negative(listing->max_threads_per_eu));
	return eustall_store_last_id(store);
}

static int64_t add_function(struct eustall_store *store, const struct eustall_function *function)
{
	eustall_store_repeat(store, "INSERT OR IGNORE INTO functions VALUES (NULL, ?, ?)", "ss",
			     function->name, function->short_name);
	return eustall_store_repeat(store, "SELECT id FROM functions WHERE name = ?", "s",
				    function->name);
}

static struct eustall_error *add_file(struct eustall_store *store,
				      const struct eustall_profile *profile, const char *path,
				      int64_t *ret)
{
	size_t path_bytes = strlen(path) + 1;
	uint32_t source = profile ? eustall_intern_find(&profile->source_paths, path, path_bytes)
				  : EUSTALL_NOT_FOUND;
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	bool has_text = false;
	if (source != EUSTALL_NOT_FOUND)
		EUSTALL_TRY(eustall_trace_fetch(
			profile->trace, profile->source_chunks.items[source], &content, &has_text));
	*ret = eustall_load_file(store, path,
				 has_text ? (const char *)content.data + path_bytes : NULL);
	return NULL;
}

static int64_t id_of(const int64_t *ids, uint32_t index)
{
	return index == EUSTALL_NO_INDEX ? EUSTALL_SQL_NULL : ids[index];
}

static void add_instruction(const struct stored_listing *stored,
			    const struct eustall_instruction *instruction)
{
	for (uint32_t depth = 0; depth < EUSTALL_MAX(instruction->frame_count, 1); depth++) {
		struct eustall_frame frame = { EUSTALL_NO_INDEX, EUSTALL_NO_INDEX };
		if (instruction->frame_count)
			frame = stored->listing->frames.items[instruction->first_frame + depth];
		int64_t function = id_of(stored->function_ids, frame.function);
		int64_t file = id_of(stored->file_ids, frame.file);
		int64_t line = eustall_value_if(frame.line, frame.line);
		if (depth == 0)
			eustall_store_repeat(
				stored->store,
				"INSERT INTO instructions VALUES (?, ?, ?, ?, ?, ?, ?)", "iiisnnn",
				stored->kernel, (int64_t)instruction->offset,
				(int64_t)instruction->size_bytes, instruction->text, function, file,
				line);
		else
			eustall_store_repeat(stored->store,
					     "INSERT INTO inlined_calls VALUES (?, ?, ?, ?, ?, ?)",
					     "iiinnn", stored->kernel, (int64_t)instruction->offset,
					     (int64_t)depth, function, file, line);
	}
}

static void add_wait(const struct stored_listing *stored, const struct eustall_wait *wait)
{
	enum eustall_reason reason =
		wait->kind == EUSTALL_WAIT_TOKEN ? EUSTALL_REASON_SBID : EUSTALL_REASON_DIST_ACC;
	eustall_store_repeat(stored->store, "INSERT OR IGNORE INTO waits VALUES (?, ?, ?, ?)",
			     "iisi", stored->kernel, (int64_t)wait->offset,
			     eustall_reasons[reason].name, (int64_t)wait->cause_offset);
}

struct eustall_error *eustall_load_kernel(struct eustall_loader *loader,
					  const struct eustall_profile *profile,
					  struct eustall_module *module,
					  const struct eustall_kernel *kernel, int64_t *ret)
{
	struct eustall_store *store = loader->store;
	*ret = eustall_load_find_kernel(store, &kernel->identity);
	if (*ret)
		return NULL;

	struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(
		eustall_module_describe(module, kernel->section, loader->disassembler, &listing));
	int64_t *ids EUSTALL_AUTO(free) =
		calloc(listing->functions.count + listing->files.count + 1, sizeof(*ids));
	if (!ids)
		return eustall_error_nomem();
	*ret = add_kernel(store, kernel, listing);
	struct stored_listing stored = { store, listing, *ret, ids,
					 ids + listing->functions.count };

	for (size_t i = 0; i < listing->functions.count; i++)
		stored.function_ids[i] = add_function(store, &listing->functions.items[i]);
	for (size_t i = 0; i < listing->files.count; i++)
		EUSTALL_TRY(add_file(store, profile, listing->files.items[i], &stored.file_ids[i]));
	for (size_t i = 0; i < listing->instructions.count; i++)
		add_instruction(&stored, &listing->instructions.items[i]);
	for (size_t i = 0; i < listing->waits.count; i++)
		add_wait(&stored, &listing->waits.items[i]);
	for (size_t i = 0; i < listing->hints.count; i++)
		eustall_load_notice(store, listing->hints.items[i]);
	return eustall_store_check(store);
}
