#include "load/loader.h"

/* A profile being stored, with the database's ids for its kernels and places. */
struct stored_profile {
	struct eustall_loader *loader;
	const struct eustall_profile *profile;
	struct eustall_trace_ids ids;
	int64_t *kernel_ids;
	int64_t *location_ids;
	/** Kernels come in the order of their modules, so one open module is enough. */
	struct eustall_module *module;
	uint32_t module_index;
};

static void stored_profile_deinit(struct stored_profile *stored)
{
	free(stored->kernel_ids);
	free(stored->location_ids);
	eustall_module_close(stored->module);
}

static void add_trace(const struct stored_profile *stored)
{
	struct eustall_store *store = stored->loader->store;
	const struct eustall_load_options *options = stored->loader->options;
	const struct eustall_profile *profile = stored->profile;
	const struct eustall_run *run = &profile->trace->run;
	bool timed = !run->imported;
	eustall_store_repeat(
		store,
		"INSERT INTO traces VALUES (?, ?, ?, ?, 'eustall', ?, ?, ?, ?, ?, ?, ?, ?, NULL, "
		"nullif(trim(ifnull('--time ' || ?, '') || iif(?, ' --exclude-drops', '')), ''))",
		"iiissssnnniisi", stored->ids.trace, stored->ids.recording, (int64_t)run->piece,
		profile->trace->name, eustall_text_or_null(run->host),
		eustall_text_or_null(run->kernel_release), eustall_text_or_null(run->note),
		eustall_value_if(timed, run->started_unix_ns),
		eustall_value_if(timed, profile->start_ns),
		eustall_value_if(timed, profile->end_ns), (int64_t)profile->complete,
		(int64_t)timed, options->time_text, (int64_t)options->exclude_drops);
	for (uint32_t i = 0; i < run->command_count; i++)
		eustall_store_repeat(store, "INSERT INTO arguments VALUES (?, ?, ?)", "iis",
				     stored->ids.trace, (int64_t)i, run->command[i]);
	eustall_load_notice(store, profile->recorded_code.complaint);
	if (options->time_text && options->start_ns >= profile->trace->end_ns && !run->piece)
		eustall_store_run(
			store,
			"INSERT OR IGNORE INTO notices VALUES (printf('%s ends at %.3f s, before the range of --time.', ?, ?))",
			"sd", profile->trace->name, eustall_seconds(profile->trace->end_ns));
}

static struct eustall_error *add_kernel(struct stored_profile *stored, uint32_t number)
{
	const struct eustall_profile *profile = stored->profile;
	const struct eustall_kernel *kernel = eustall_profile_kernel(profile, number);
	int64_t *id = &stored->kernel_ids[number];
	if (!*id)
		*id = eustall_load_find_kernel(stored->loader->store, &kernel->identity);
	if (*id)
		return NULL;
	if (!eustall_profile_has_recorded(profile, number))
		return eustall_load_kernel(stored->loader, profile,
					   profile->given_code->given_modules.items[kernel->module],
					   kernel, id);

	if (!stored->module || stored->module_index != kernel->module) {
		eustall_module_close(EUSTALL_TAKE(stored->module));
		EUSTALL_TRY(eustall_code_open_recorded(profile->trace, kernel->module,
						       &stored->module));
		if (!stored->module)
			return eustall_error_new("%s changed while it was read",
						 profile->trace->name);
		stored->module_index = kernel->module;
	}
	return eustall_load_kernel(stored->loader, profile, stored->module, kernel, id);
}

static int compare_locations(const struct eustall_place *a, const struct eustall_place *b)
{
	return a->kernel != b->kernel ? EUSTALL_COMPARE(a->kernel, b->kernel)
				      : EUSTALL_COMPARE(a->position, b->position);
}

static int compare_places(const void *left, const void *right)
{
	const struct eustall_place_sum *a = *(const struct eustall_place_sum *const *)left;
	const struct eustall_place_sum *b = *(const struct eustall_place_sum *const *)right;
	int order = compare_locations(&a->place, &b->place);
	return order ? order : EUSTALL_COMPARE(a->address, b->address);
}

static struct eustall_error *add_location(struct stored_profile *stored,
					  const struct eustall_place_sum *sum, int64_t *ret)
{
	struct eustall_store *store = stored->loader->store;
	uint32_t kernel = sum->place.kernel;
	if (kernel >= EUSTALL_AMBIGUOUS_CODE) {
		*ret = eustall_load_bare_location(store, stored->ids.recording, kernel,
						  sum->address);
		return NULL;
	}
	EUSTALL_TRY(add_kernel(stored, kernel));
	*ret = eustall_load_code_location(store, stored->kernel_ids[kernel],
					  (int64_t)sum->place.position, sum->address);
	return NULL;
}

/* Sorted, so that ids do not depend on how threads took turns, and SQLite mostly appends. */
static struct eustall_error *add_places(struct stored_profile *stored)
{
	const struct eustall_profile *profile = stored->profile;
	size_t count = profile->places.count;
	const struct eustall_place_sum **sorted EUSTALL_AUTO(free) =
		calloc(count + 1, sizeof(const struct eustall_place_sum *));
	if (!sorted)
		return eustall_error_nomem();
	for (size_t i = 0; i < count; i++)
		sorted[i] = &profile->places.items[i];
	qsort(sorted, count, sizeof(const struct eustall_place_sum *), compare_places);

	int64_t location = 0;
	for (size_t i = 0; i < count; i++) {
		const struct eustall_place_sum *sum = sorted[i];
		if (i == 0 || compare_locations(&sum->place, &sorted[i - 1]->place) != 0)
			EUSTALL_TRY(add_location(stored, sum, &location));
		stored->location_ids[sum - profile->places.items] = location;
		eustall_load_samples(stored->loader->store, location,
				     stored->ids.first_stream + sum->place.stream, &sum->counts,
				     EUSTALL_ALL_REASONS);
	}
	return NULL;
}

static void add_slices(const struct stored_profile *stored, const char *sql,
		       const struct eustall_slice_sums *sums, const int64_t *subject_ids)
{
	const struct eustall_profile *profile = stored->profile;
	for (uint32_t i = 0; i < sums->counts.count; i++) {
		struct eustall_slice_key key;
		memcpy(&key, eustall_intern_key(&sums->keys, i), sizeof(key));
		int64_t start_ns = key.slice * profile->slice_ns;
		eustall_store_repeat(stored->loader->store, sql, "iiinc",
				     stored->ids.first_stream + key.stream,
				     EUSTALL_MAX(start_ns, profile->start_ns),
				     EUSTALL_MIN(start_ns + profile->slice_ns, profile->end_ns),
				     key.subject == EUSTALL_UNKNOWN_CODE ? EUSTALL_SQL_NULL
									 : subject_ids[key.subject],
				     &sums->counts.items[i], EUSTALL_ALL_REASONS);
	}
}

#define SLICE_VALUES "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"

struct eustall_error *eustall_load_profile(struct eustall_loader *loader,
					   const struct eustall_profile *profile)
{
	const struct eustall_run *run = &profile->trace->run;
	uint64_t records = 0;
	for (uint32_t i = 0; i < run->stream_count; i++)
		records += profile->streams[i].records;
	if (!eustall_store_admit(loader->store, run->id.hex, run->piece, profile->trace->name,
				 (int64_t)records, profile->complete))
		return NULL;

	size_t kernel_count =
		profile->recorded_code.kernels.count + loader->given_code.kernels.count;
	struct stored_profile stored EUSTALL_CLEANUP(stored_profile_deinit) = {
		.loader = loader,
		.profile = profile,
		.ids = eustall_load_ids(loader->store, run->id.hex),
		.kernel_ids = calloc(kernel_count + 1, sizeof(int64_t)),
		.location_ids = calloc(profile->places.count + 1, sizeof(int64_t)),
	};
	if (!stored.kernel_ids || !stored.location_ids)
		return eustall_error_nomem();
	add_trace(&stored);
	eustall_load_streams(loader->store, profile, &stored.ids);
	EUSTALL_TRY(add_places(&stored));
	add_slices(&stored, "INSERT INTO timeline " SLICE_VALUES, &profile->timeline,
		   stored.kernel_ids);
	add_slices(&stored, "INSERT INTO slice_samples " SLICE_VALUES, &profile->place_slices,
		   stored.location_ids);
	return NULL;
}
