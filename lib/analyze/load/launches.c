#include "load/launches.h"

#include "load/loader.h"
#include "store/arguments.h"

/* No GPU takes a larger group. With this, no product in a view can overflow. */
#define MAX_GROUP_ITEMS 65536

/* The database's ids, which are 0 until a part is stored. */
struct stored_launches {
	struct eustall_store *store;
	struct eustall_stack_loader *stacks;
	const struct eustall_profile *profile;
	int64_t trace;
	int64_t *kernel_ids;
	int64_t *stack_ids;
	int64_t *site_ids;
	uint32_t *frame_numbers;
	uint32_t *argument_ids;
	size_t next_pick;
};

struct eustall_error *eustall_load_launched_kernel(struct eustall_store *store, const char *symbol,
						   const char *identity, bool is_shader,
						   int64_t *ret)
{
	struct eustall_digest digest;
	if (!identity) {
		digest = eustall_digest_of(symbol, strlen(symbol));
		identity = digest.hex;
	}
	*ret = eustall_store_find_launched_kernel(store, identity);
	if (*ret != EUSTALL_NULL)
		return NULL;
	struct eustall_function name EUSTALL_CLEANUP(eustall_function_deinit) = { 0 };
	EUSTALL_TRY(is_shader ? eustall_function_init_plain(&name, symbol)
			      : eustall_function_init(&name, symbol));
	*ret = eustall_store_add_launched_kernel(
		store, &(struct eustall_launched_kernel_row){ 0, identity, symbol, name.name,
							      name.short_name });
	return NULL;
}

static const char *string_of(const struct eustall_trace_launches *launches, uint32_t number)
{
	return eustall_intern_key(&launches->strings, number);
}

static void set_geometry(struct eustall_launch_row *row, const struct eustall_geometry *geometry)
{
	const uint32_t *size = geometry->group_size, *count = geometry->group_count;
	double items = (double)size[0] * size[1] * size[2];
	bool has_size = items > 0 && items <= MAX_GROUP_ITEMS,
	     has_count = count[0] && count[1] && count[2];
	row->size_x = eustall_value_if(has_size, size[0]);
	row->size_y = eustall_value_if(has_size, size[1]);
	row->size_z = eustall_value_if(has_size, size[2]);
	row->count_x = eustall_value_if(has_count, count[0]);
	row->count_y = eustall_value_if(has_count, count[1]);
	row->count_z = eustall_value_if(has_count, count[2]);
	const uint32_t *last = geometry->last_group_size;
	row->last_x = eustall_value_if(last[0], last[0]);
	row->last_y = eustall_value_if(last[1], last[1]);
	row->last_z = eustall_value_if(last[2], last[2]);
	row->group_by_runtime = eustall_value_if(geometry->chooser != EUSTALL_CHOOSER_UNKNOWN,
						 geometry->chooser == EUSTALL_CHOSEN_BY_RUNTIME);
	row->local_memory_bytes =
		eustall_value_if(geometry->local_memory_bytes != EUSTALL_UNKNOWN_BYTES,
				 geometry->local_memory_bytes);
}

static struct eustall_error *add_arguments(const struct stored_launches *stored)
{
	const struct eustall_picks *picks = &stored->profile->launches.picks;
	struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_FOR_EACH_ITEM(pick, &picks->all) {
		if (pick->arguments == EUSTALL_NOT_FOUND || stored->argument_ids[pick->arguments])
			continue;
		struct eustall_arguments arguments =
			eustall_picks_arguments(picks, pick->arguments);
		text.size = 0;
		eustall_arguments_to_text(&arguments, &text);
		EUSTALL_TRY(eustall_buffer_check(&text));
		stored->argument_ids[pick->arguments] =
			eustall_store_add_arguments(stored->store, (const char *)text.data);
	}
	return NULL;
}

static void add_picks(struct stored_launches *stored, size_t site)
{
	const struct eustall_picks *picks = &stored->profile->launches.picks;
	while (stored->next_pick < picks->all.count &&
	       picks->all.items[stored->next_pick].site == site) {
		const struct eustall_picked_launch *pick = &picks->all.items[stored->next_pick++];
		eustall_store_add_pick(stored->store,
				       pick->arguments == EUSTALL_NOT_FOUND
					       ? 0
					       : stored->argument_ids[pick->arguments],
				       pick->launches, pick->count);
	}
}

static struct eustall_error *add_site(struct stored_launches *stored, size_t index)
{
	const struct eustall_trace_launches *launches = &stored->profile->launches;
	const struct eustall_launch_site *site = &launches->sites.items[index];
	if (site->kernel == EUSTALL_NOT_FOUND)
		return NULL;
	const struct eustall_launched_kernel *kernel = &launches->kernels.items[site->kernel];
	const struct eustall_kernel *code =
		kernel->code == EUSTALL_NOT_FOUND
			? NULL
			: eustall_profile_kernel(stored->profile, kernel->code);
	/* A launch from before this piece or --time can run within it, and has that stack. */
	bool has_stack = site->stack != EUSTALL_NOT_FOUND;
	/* Only a row tells a shader that had no launch in this time from one whose are not seen. */
	if (!site->sums.launches && !site->sums.timed_launches && !has_stack &&
	    !(code && code->is_shader))
		return NULL;
	if (!stored->kernel_ids[site->kernel])
		EUSTALL_TRY(eustall_load_launched_kernel(
			stored->store, string_of(launches, kernel->symbol),
			code ? code->identity.hex : NULL,
			code ? code->is_shader
			     : site->site.geometry.kind != EUSTALL_LAUNCH_DISPATCH,
			&stored->kernel_ids[site->kernel]));
	if (has_stack && !stored->stack_ids[site->stack])
		EUSTALL_TRY(eustall_load_call_stack(stored->stacks, &launches->stacks, site->stack,
						    stored->frame_numbers,
						    &stored->stack_ids[site->stack]));
	uint32_t tiles = site->site.tile_mask;
	enum eustall_launch_kind kind = site->site.geometry.kind;
	struct eustall_launch_row row = {
		.trace = stored->trace,
		.kernel = stored->kernel_ids[site->kernel],
		.pid = site->site.pid,
		.rank = eustall_unless_empty(string_of(launches, site->rank)),
		.pci_address = eustall_unless_empty(string_of(launches, site->pci_address)),
		.tile = __builtin_popcount(tiles) == 1 ? __builtin_ctz(tiles) : EUSTALL_NULL,
		.stack = has_stack ? stored->stack_ids[site->stack] : EUSTALL_NULL,
		.device_local_memory_bytes = eustall_value_if(site->site.device_local_memory_bytes,
							      site->site.device_local_memory_bytes),
		.launches = kind == EUSTALL_LAUNCH_SAME_DRAW ? 0 : site->sums.launches,
		.draws = eustall_value_if(kind != EUSTALL_LAUNCH_DISPATCH, site->sums.launches),
		.timed_launches = site->sums.timed_launches,
		.gpu_ns = site->sums.gpu_ns,
		.given_samples = EUSTALL_NULL,
		.has_picks = site->has_picks,
	};
	set_geometry(&row, &site->site.geometry);
	stored->site_ids[index] = eustall_store_add_launch(stored->store, &row);
	add_picks(stored, index);
	return NULL;
}

static void add_time(const struct stored_launches *stored, const struct eustall_launch_time *time)
{
	const struct eustall_trace_launches *launches = &stored->profile->launches;
	const struct eustall_launch_site *site =
		time->site == EUSTALL_NOT_FOUND ? NULL : &launches->sites.items[time->site];
	if (!site || site->kernel != EUSTALL_NOT_FOUND) {
		eustall_store_add_launch_time(
			stored->store,
			&(struct eustall_launch_time_row){
				stored->trace,
				site && stored->site_ids[time->site] ? stored->site_ids[time->site]
								     : EUSTALL_NULL,
				time->start_ns, time->end_ns, time->sums.launches,
				eustall_value_if(time->sums.timed_launches, time->sums.gpu_ns) });
	} else if (site->stack != EUSTALL_NOT_FOUND &&
		   eustall_call_stacks_range(&launches->stacks, site->stack)) {
		eustall_store_add_range(
			stored->store,
			&(struct eustall_range_row){
				stored->trace, site->site.pid, site->site.thread,
				eustall_call_stacks_range(&launches->stacks, site->stack),
				time->start_ns, time->end_ns });
	}
}

struct eustall_error *eustall_load_launches(const struct eustall_loader *loader,
					    const struct eustall_profile *profile, int64_t trace)
{
	const struct eustall_trace_launches *launches = &profile->launches;
	int64_t *ids EUSTALL_AUTO(free) = calloc(
		launches->kernels.count + launches->stacks.all.count + launches->sites.count + 1,
		sizeof(*ids));
	uint32_t *frame_numbers EUSTALL_AUTO(free) =
		calloc(launches->stacks.frames.count + 1, sizeof(*frame_numbers));
	uint32_t *argument_ids EUSTALL_AUTO(free) =
		calloc(eustall_intern_count(&launches->picks.arguments) + 1, sizeof(*argument_ids));
	if (!ids || !frame_numbers || !argument_ids)
		return eustall_error_nomem();
	struct stored_launches stored = {
		.store = loader->store,
		.stacks = loader->stacks,
		.profile = profile,
		.trace = trace,
		.kernel_ids = ids,
		.stack_ids = ids + launches->kernels.count,
		.site_ids = ids + launches->kernels.count + launches->stacks.all.count,
		.frame_numbers = frame_numbers,
		.argument_ids = argument_ids,
	};
	EUSTALL_TRY(add_arguments(&stored));
	for (size_t i = 0; i < launches->sites.count; i++)
		EUSTALL_TRY(add_site(&stored, i));
	for (size_t i = 0; i < launches->times.count; i++)
		add_time(&stored, &launches->times.items[i]);
	for (size_t i = 0; i < profile->recorded_code.kernels.count; i++)
		if (profile->unlaunched_samples[i])
			eustall_store_add_unlaunched(
				loader->store,
				&(struct eustall_unlaunched_row){
					trace, profile->recorded_code.kernels.items[i].identity.hex,
					(int64_t)profile->unlaunched_samples[i] });
	return NULL;
}

void eustall_load_limit_notices(struct eustall_store *store, const struct eustall_profile *profile,
				int64_t trace)
{
	if (profile->launches.are_folded)
		eustall_load_notice(
			store, trace, "limit",
			"Some launches have no geometry or stack, because a trace has too many different ones.");
	if (profile->has_too_many_addresses)
		eustall_load_notice(
			store, trace, "limit",
			"Some samples count as unknown code at the address 0, because a trace has too many distinct addresses; --time takes a part of it.");
}
