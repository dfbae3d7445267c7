#include "load/kernels.h"

#include "load/listings.h"
#include "load/sources.h"
#include "load/unused_options.h"
#include "profile/recorded_listings.h"
#include "symbols/title.h"

/* Each holds a descriptor. Further traces get their listings at once. */
#define MAX_KEPT_TRACES 64
/* The modules of older traces may have lost their payload layouts and counts of barriers. */
#define FIRST_VERSION_WITH_PAYLOADS 3

/* Where a kernel's code is. */
struct origin {
	/** NULL for given code. */
	struct eustall_opened_trace *opened;
	const struct eustall_kernel *kernel;
	/** The list with the digests of its source files, or EUSTALL_NOT_FOUND. */
	uint32_t digests;
};

struct known_kernel {
	/** Its `kernel` is NULL unless the listing is still to be made. */
	struct origin pending;
	/** The other lists of digests that wait for that listing. */
	EUSTALL_ARRAY(uint32_t) more_digests;
	bool is_stored;
	/** No input so far has kept all that is read from .ze_info. */
	bool is_outdated;
};

struct eustall_kernel_loader {
	struct eustall_store *store;
	struct eustall_boundary boundary;
	struct eustall_code given_code;
	struct eustall_disassembler *disassembler;
	struct eustall_digest_lists digests;
	/** By the store's ids. */
	EUSTALL_ARRAY(struct known_kernel) kernels;
	EUSTALL_ARRAY(struct eustall_opened_trace *) kept;
	/** The kernels that wait for the trace that is being stored. */
	EUSTALL_ARRAY(int64_t) newly_pending;
	/** Kernels come in the order of their modules, so one open module is enough. */
	struct eustall_module *module;
	const struct eustall_chunk *module_chunk;
};

void eustall_opened_trace_destroy(struct eustall_opened_trace *opened)
{
	if (!opened)
		return;
	eustall_profile_destroy(opened->profile);
	eustall_trace_close(opened->trace);
	close_at_scope_end(&opened->fd);
	free(opened);
}

static void destroy(void *context)
{
	struct eustall_kernel_loader *loader = context;
	for (size_t i = 0; i < loader->kept.count; i++)
		eustall_opened_trace_destroy(loader->kept.items[i]);
	for (size_t i = 0; i < loader->kernels.count; i++)
		free(loader->kernels.items[i].more_digests.items);
	eustall_intern_deinit(&loader->digests.lists);
	free(loader->kernels.items);
	free(loader->kept.items);
	free(loader->newly_pending.items);
	eustall_module_close(loader->module);
	eustall_disassembler_destroy(loader->disassembler);
	eustall_code_deinit(&loader->given_code);
	free(loader);
}

static struct eustall_error *open_module(struct eustall_kernel_loader *loader, struct origin origin,
					 struct eustall_module **ret)
{
	if (!origin.opened) {
		*ret = loader->given_code.given_modules.items[origin.kernel->module];
		return NULL;
	}
	const struct eustall_trace *trace = origin.opened->trace;
	const struct eustall_chunk *chunk = &trace->modules.items[origin.kernel->module];
	if (!loader->module || loader->module_chunk != chunk) {
		eustall_module_close(EUSTALL_TAKE(loader->module));
		loader->module_chunk = chunk;
		EUSTALL_TRY(
			eustall_code_open_recorded(trace, origin.kernel->module, &loader->module));
	}
	*ret = loader->module;
	return *ret ? NULL : eustall_error_new("%s changed while it was read", trace->name);
}

/* NULL unless its listing is still to be made. */
static struct known_kernel *find_pending(const struct eustall_kernel_loader *loader, int64_t id)
{
	return (size_t)id < loader->kernels.count && loader->kernels.items[id].pending.kernel
		       ? &loader->kernels.items[id]
		       : NULL;
}

/* The line table of a long kernel is large, and should not stay during its analysis. */
static void close_finished_module(struct eustall_kernel_loader *loader, int64_t id,
				  struct origin origin)
{
	const struct known_kernel *next = find_pending(loader, id + 1);
	if ((size_t)id + 1 == loader->kernels.count ||
	    (next && (next->pending.opened != origin.opened ||
		      next->pending.kernel->module != origin.kernel->module)))
		eustall_module_close(EUSTALL_TAKE(loader->module));
}

static struct eustall_error *describe(struct eustall_kernel_loader *loader, struct origin origin,
				      bool needs_text, struct eustall_listing **ret)
{
	struct eustall_module *module;
	EUSTALL_TRY(open_module(loader, origin, &module));
	struct eustall_recorded_listings recorded EUSTALL_CLEANUP(
		eustall_recorded_listings_deinit) = { origin.opened ? origin.opened->trace : NULL };
	const struct eustall_recorded_text text = { eustall_recorded_listings_find, &recorded };
	return eustall_module_describe(module, origin.kernel->section,
				       needs_text ? loader->disassembler : NULL,
				       origin.opened ? &text : NULL, ret);
}

static struct eustall_source_offers offers_of(const struct eustall_kernel_loader *loader,
					      const struct known_kernel *known)
{
	return (struct eustall_source_offers){
		&loader->digests, known->pending.digests,
		known->pending.opened ? known->pending.opened->profile : NULL,
		known->more_digests.items, known->more_digests.count
	};
}

static struct eustall_error *add_payload(void *context, int64_t id)
{
	struct eustall_kernel_loader *loader = context;
	const struct known_kernel *known = find_pending(loader, id);
	if (!known || eustall_store_has_payload(loader->store, id))
		return NULL;
	struct eustall_module *module;
	struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(open_module(loader, known->pending, &module));
	EUSTALL_TRY(eustall_listing_create(&listing));
	EUSTALL_TRY(eustall_module_add_payload(module, known->pending.kernel->section, listing));
	eustall_load_payload(loader->store, id, &listing->payload);
	return NULL;
}

static struct eustall_error *add_listing(void *context, int64_t id)
{
	struct eustall_kernel_loader *loader = context;
	struct known_kernel *known = find_pending(loader, id);
	if (!known)
		return NULL;
	EUSTALL_TRY(add_payload(loader, id));
	struct origin origin = known->pending;
	struct eustall_source_offers offers = offers_of(loader, known);
	known->pending.kernel = NULL;
	known->more_digests.count = 0;

	const unsigned best = EUSTALL_LISTING_HAS_TEXT | EUSTALL_LISTING_HAS_LINES;
	if ((eustall_store_listing_quality(loader->store, id) & best) != best) {
		struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) = NULL;
		EUSTALL_TRY(describe(loader, origin, true, &listing));
		EUSTALL_TRY(eustall_load_listing(loader->store, id, listing));
		close_finished_module(loader, id, origin);
	}
	return eustall_load_sources(loader->store, id, &offers);
}

/* The kernel stays pending, so that its listing can be made again. */
static struct eustall_error *list(void *context, int64_t id, bool needs_text,
				  eustall_position_visitor *visit, void *visitor_context,
				  bool *ret_was_visited)
{
	struct eustall_kernel_loader *loader = context;
	struct known_kernel *known = find_pending(loader, id);
	*ret_was_visited = known && !eustall_store_listing_quality(loader->store, id);
	if (!*ret_was_visited)
		return add_listing(loader, id);
	struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(describe(loader, known->pending, needs_text, &listing));
	eustall_load_hints(loader->store, id, listing);
	struct eustall_source_offers offers = offers_of(loader, known);
	EUSTALL_TRY(eustall_visit_listing(loader->store, listing, &offers, visit, visitor_context));
	close_finished_module(loader, id, known->pending);
	return NULL;
}

static bool is_library(void *context, const char *path)
{
	const struct eustall_kernel_loader *loader = context;
	return eustall_path_is_library(&loader->boundary, path);
}

static void conclude(void *context)
{
	const struct eustall_kernel_loader *loader = context;
	eustall_check_listing_options(loader->store, loader->disassembler, &loader->boundary);
}

struct eustall_error *eustall_kernel_loader_create(struct eustall_store *store,
						   const struct eustall_load_options *options,
						   struct eustall_kernel_loader **ret)
{
	struct eustall_kernel_loader *loader = *ret = calloc(1, sizeof(*loader));
	if (!loader)
		return eustall_error_nomem();
	loader->store = store;
	loader->boundary = options->boundary;
	eustall_store_set_lister(store,
				 (struct eustall_lister){ add_listing, list, add_payload,
							  is_library, conclude, destroy, loader });
	for (size_t i = 0; i < options->module_count; i++)
		EUSTALL_TRY(eustall_code_add_elf_file(&loader->given_code, options->modules[i]));
	for (size_t i = 0; i < options->mesa_dump_count; i++)
		EUSTALL_TRY(
			eustall_code_add_mesa_file(&loader->given_code, options->mesa_dumps[i]));
	EUSTALL_TRY(eustall_code_map_seal(&loader->given_code.map));
	return eustall_disassembler_create(options->asm_directory, &loader->disassembler);
}

const struct eustall_code *eustall_given_code(const struct eustall_kernel_loader *loader)
{
	return &loader->given_code;
}

static bool is_outdated(struct origin origin)
{
	return origin.opened && origin.opened->trace->version < FIRST_VERSION_WITH_PAYLOADS;
}

static struct eustall_error *add_kernel(struct eustall_kernel_loader *loader, struct origin origin,
					int64_t *ret)
{
	struct eustall_module *module;
	struct eustall_listing *outline EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(open_module(loader, origin, &module));
	EUSTALL_TRY(eustall_module_outline(module, origin.kernel->section, &outline));
	char *title EUSTALL_AUTO(free) = NULL;
	EUSTALL_TRY(eustall_kernel_title(module, origin.kernel->section, &loader->boundary, outline,
					 &title));
	outline->quantities.size_bytes = (int64_t)origin.kernel->size_bytes;
	*ret = eustall_load_outline(loader->store, &origin.kernel->identity, outline, title);
	EUSTALL_TRY(eustall_store_check(loader->store));
	while (loader->kernels.count <= (size_t)*ret)
		EUSTALL_TRY(EUSTALL_APPEND(&loader->kernels, (struct known_kernel){ 0 }));

	struct known_kernel *known = &loader->kernels.items[*ret];
	known->pending = origin;
	known->is_stored = true;
	known->is_outdated = is_outdated(origin);
	return origin.opened ? EUSTALL_APPEND(&loader->newly_pending, *ret) : NULL;
}

static struct origin origin_of(const struct eustall_kernel_loader *loader,
			       struct eustall_opened_trace *opened, uint32_t number)
{
	if (!opened)
		return (struct origin){ NULL, &loader->given_code.kernels.items[number] };
	return (struct origin){ eustall_profile_has_recorded(opened->profile, number) ? opened
										      : NULL,
				eustall_profile_kernel(opened->profile, number) };
}

static bool has_instructions(struct origin origin)
{
	return origin.opened && origin.opened->trace->listings.count;
}

static struct eustall_error *defer_digests(struct known_kernel *known, uint32_t list)
{
	bool is_new = list != known->pending.digests;
	for (size_t i = 0; i < known->more_digests.count; i++)
		is_new &= list != known->more_digests.items[i];
	return is_new ? EUSTALL_APPEND(&known->more_digests, list) : NULL;
}

struct eustall_error *eustall_load_kernel(struct eustall_kernel_loader *loader,
					  struct eustall_opened_trace *opened, uint32_t number,
					  int64_t *ret)
{
	struct origin origin = origin_of(loader, opened, number);
	origin.digests = EUSTALL_NOT_FOUND;
	if (origin.opened)
		EUSTALL_TRY(eustall_digest_lists_add(&loader->digests, opened->trace,
						     origin.kernel->module, &origin.digests));
	*ret = eustall_store_find_kernel(loader->store, origin.kernel->identity.hex);
	if (*ret == EUSTALL_NULL || (size_t)*ret >= loader->kernels.count ||
	    !loader->kernels.items[*ret].is_stored)
		return add_kernel(loader, origin, ret);

	/* The code is the same as before, but this trace may have its source or its instructions.
	 */
	struct known_kernel *known = &loader->kernels.items[*ret];
	if (known->is_outdated && !is_outdated(origin)) {
		EUSTALL_TRY(add_listing(loader, *ret));
		return add_kernel(loader, origin, ret);
	}
	bool has_source = origin.opened && opened->profile->source_chunks.count;
	if (has_instructions(origin) &&
	    !(known->pending.kernel && has_instructions(known->pending))) {
		EUSTALL_TRY(add_listing(loader, *ret));
		known->pending = origin;
		return EUSTALL_APPEND(&loader->newly_pending, *ret);
	}
	if (!has_source && known->pending.kernel)
		return defer_digests(known, origin.digests);
	EUSTALL_TRY(add_listing(loader, *ret));
	return eustall_load_sources(
		loader->store, *ret,
		&(struct eustall_source_offers){ &loader->digests, origin.digests,
						 has_source ? opened->profile : NULL });
}

static int compare_candidates(const void *left, const void *right)
{
	const struct eustall_candidate *a = left, *b = right;
	return a->kernel != b->kernel ? EUSTALL_COMPARE(a->kernel, b->kernel)
				      : EUSTALL_COMPARE(a->address, b->address);
}

struct eustall_error *eustall_load_candidates(struct eustall_kernel_loader *loader,
					      struct eustall_opened_trace *opened, int64_t trace)
{
	struct eustall_candidates *candidates = &opened->profile->candidates;
	EUSTALL_SORT(&candidates->all, compare_candidates);
	for (size_t i = 0; i < candidates->all.count; i++) {
		const struct eustall_candidate *candidate = &candidates->all.items[i];
		struct origin origin = origin_of(loader, opened, candidate->kernel);
		struct eustall_module *module;
		struct eustall_listing *outline EUSTALL_AUTO(eustall_listing_destroy) = NULL;
		EUSTALL_TRY(open_module(loader, origin, &module));
		EUSTALL_TRY(eustall_module_outline(module, origin.kernel->section, &outline));
		eustall_store_add_candidate(
			loader->store,
			&(struct eustall_candidate_row){
				.trace = trace,
				.identity = origin.kernel->identity.hex,
				.name = outline->kernel.name,
				.short_name = outline->kernel.short_name,
				.address = (int64_t)candidate->address,
				.size_bytes = (int64_t)origin.kernel->size_bytes,
				.samples = (int64_t)candidate->samples,
				.concurrent_samples = (int64_t)candidate->concurrent_samples,
				.stage = eustall_value_if(outline->quantities.stage > 0,
							  outline->quantities.stage),
			});
	}
	return NULL;
}

struct eustall_error *eustall_kernel_loader_take(struct eustall_kernel_loader *loader,
						 struct eustall_opened_trace *opened)
{
	struct eustall_opened_trace *taken EUSTALL_AUTO(eustall_opened_trace_destroy) = opened;
	size_t count = loader->newly_pending.count;
	loader->newly_pending.count = 0;
	loader->digests.last_chunk = NULL;
	if (count && loader->kept.count < MAX_KEPT_TRACES) {
		EUSTALL_TRY(EUSTALL_APPEND(&loader->kept, taken));
		eustall_profile_drop_sums(EUSTALL_TAKE(taken)->profile);
		return NULL;
	}
	for (size_t i = 0; i < count; i++)
		EUSTALL_TRY(add_listing(loader, loader->newly_pending.items[i]));
	/* It may be one of this trace's. */
	eustall_module_close(EUSTALL_TAKE(loader->module));
	return NULL;
}

struct eustall_disassembler *eustall_loader_disassembler(struct eustall_kernel_loader *loader)
{
	return loader->disassembler;
}
