/* Sums the samples that are in memory, gives SQLite the totals, and keeps the detail asked for. */
#include <string.h>

#include "gpu/small_counts.h"
#include "store/choice.h"
#include "store/code.h"
#include "store/detail.h"
#include "store/strays.h"

#define INSTRUCTION_BYTES 16
#define REMOVE_UNUSED_FILES                                                                    \
	"DELETE FROM files WHERE id NOT IN (SELECT file FROM instructions WHERE file NOT NULL" \
	" UNION SELECT file FROM inlined_calls WHERE file NOT NULL)"

/* A kernel, or all the bare addresses of one kind. */
struct group {
	struct eustall_sums sums;
	bool is_sampled;
	bool is_detailed;
	uint32_t first_link;
	int64_t location_count;
	/** In the traces whose launches are known. */
	int64_t observed_samples;
};

struct total {
	int64_t samples;
	struct eustall_small_counts counts;
	unsigned known;
	bool is_sampled;
	bool is_detailed;
};

struct sealing {
	struct eustall_store *store;
	const struct eustall_detail *detail;
	/** By a kernel's id, and then the kinds of bare addresses. */
	struct group *groups;
	size_t kernel_end;
	/** One for each location. */
	struct total *totals;
	struct eustall_carries carries;
	int64_t misaligned_samples;
};

// clang-format off
EUSTALL_ROW(stream_count, (int64_t, stream) (struct eustall_sums, sums))
EUSTALL_ROW(group_count, EUSTALL_LOCATION_KIND_COLUMN (int64_t, kernel_id) (struct eustall_sums, sums))
EUSTALL_ROW(observed_count, (int64_t, kernel_id) (int64_t, samples))
// clang-format on

static void sealing_deinit(struct sealing *sealing)
{
	free(sealing->groups);
	free(sealing->totals);
	free(sealing->carries.all.items);
}

static void add_to_total(struct sealing *sealing, size_t index, const struct eustall_sums *sums)
{
	struct total *total = &sealing->totals[index];
	/* A page that is read before it is written faults twice. */
	total->is_sampled = true;
	total->samples += sums->samples;
	total->known |= sums->known;
	eustall_store_fail(
		sealing->store,
		eustall_small_counts_add(&total->counts, &sealing->carries, &sums->counts));
}

static struct eustall_sums sums_of(const struct sealing *sealing, size_t index)
{
	const struct total *total = &sealing->totals[index];
	return (struct eustall_sums){ total->samples, total->known,
				      eustall_small_counts_get(&total->counts, &sealing->carries) };
}

static struct group *group_of(const struct sealing *sealing,
			      const struct eustall_location *location)
{
	bool is_code = location->key.kind == EUSTALL_LOCATION_CODE;
	return &sealing->groups[is_code ? location->key.owner
					: sealing->kernel_end + location->key.kind];
}

static struct eustall_error *apply_filter(struct sealing *sealing, const char *glob)
{
	struct eustall_store *store = sealing->store;
	bool *matches EUSTALL_AUTO(free) =
		calloc(EUSTALL_MAX(sealing->kernel_end, 1), sizeof(*matches));
	if (!matches)
		return eustall_error_nomem();
	eustall_store_script(store, "PRAGMA secure_delete = ON");
	eustall_store_match_kernels(store, glob, matches);
	for (size_t i = 0; i < store->samples.locations.count; i++) {
		struct eustall_location *location = &store->samples.locations.items[i];
		location->is_left_out = location->key.kind != EUSTALL_LOCATION_CODE ||
					location->key.owner >= sealing->kernel_end ||
					!matches[location->key.owner];
	}
	/* Counts of records and of Xe-cores are not kept by kernel, so they become unknown. */
	eustall_store_script(store,
			     "DELETE FROM timeline WHERE kernel IS NULL; DELETE FROM candidates;"
			     "DELETE FROM xe_core_samples; UPDATE streams SET records = NULL");
	eustall_store_script(store, "DELETE FROM launch_times WHERE launch IS NULL");
	eustall_store_run(
		store,
		"UPDATE traces SET filter = ifnull(filter || ' ', '') || '--kernel ' || :text",
		EUSTALL_WITH(.text = glob));
	store->has_lost_samples = true;
	return NULL;
}

static void sum_streams(struct sealing *sealing)
{
	struct eustall_store *store = sealing->store;
	const struct eustall_samples *samples = &store->samples;
	for (size_t i = 0; i < samples->streams.count; i++) {
		struct eustall_stream_count_row row = { samples->streams.items[i].stream };
		struct eustall_sums sums;
		uint32_t index = EUSTALL_NOT_FOUND;
		bool is_observed =
			eustall_store_run(
				store,
				"SELECT launches_known FROM streams AS s JOIN traces AS t ON t.id = trace WHERE s.id = :id",
				EUSTALL_WITH(.id = row.stream)) == 1;
		for (size_t position = 0; eustall_samples_next(samples, &samples->streams.items[i],
							       &position, &index, &sums);) {
			eustall_sums_add(&row.sums, &sums);
			add_to_total(sealing, index, &sums);
			struct group *group = group_of(sealing, &samples->locations.items[index]);
			eustall_sums_add(&group->sums, &sums);
			group->observed_samples += is_observed ? sums.samples : 0;
		}
		if (index != EUSTALL_NOT_FOUND)
			eustall_store_insert(store, "temp.stream_counts",
					     eustall_stream_count_type(), &row, false);
	}
}

static void sum_groups(struct sealing *sealing)
{
	struct eustall_store *store = sealing->store;
	for (size_t i = 0; i < store->samples.locations.count; i++) {
		const struct eustall_location *location = &store->samples.locations.items[i];
		if (!sealing->totals[i].is_sampled)
			continue;
		struct group *group = group_of(sealing, location);
		group->is_sampled = true;
		group->location_count++;
		store->overview.locations++;
		store->overview.bare_addresses += location->key.kind != EUSTALL_LOCATION_CODE;
		sealing->misaligned_samples +=
			location->is_misaligned ? sealing->totals[i].samples : 0;
	}
	for (size_t i = 0; i < sealing->kernel_end + EUSTALL_LOCATION_KINDS; i++) {
		bool is_kernel = i < sealing->kernel_end;
		struct eustall_group_count_row row = {
			is_kernel ? EUSTALL_LOCATION_CODE
				  : (enum eustall_location_kind)(i - sealing->kernel_end),
			eustall_value_if(is_kernel, (int64_t)i), sealing->groups[i].sums
		};
		if (sealing->groups[i].is_sampled)
			eustall_store_insert(store, "temp.kernel_totals",
					     eustall_group_count_type(), &row, false);
		if (is_kernel && sealing->groups[i].observed_samples)
			eustall_store_insert(
				store, "temp.observed_samples", eustall_observed_count_type(),
				&(struct eustall_observed_count_row){
					(int64_t)i, sealing->groups[i].observed_samples },
				false);
	}
	eustall_store_script(store,
			     "UPDATE temp.kernel_totals SET kernel = name, short_kernel = label"
			     " FROM kernels WHERE id = kernel_id;"
			     "CREATE INDEX temp.totals_by_kernel ON kernel_totals (kernel_id)");
	eustall_store_run(
		store,
		"INSERT INTO temp.attribution SELECT ifnull(sum(samples), 0),"
		" ifnull(sum(samples) FILTER (WHERE kind = 'code'), 0),"
		" ifnull(sum(samples) FILTER (WHERE kind = 'unknown'), 0),"
		" ifnull(sum(samples) FILTER (WHERE kind = 'ambiguous'), 0), :id FROM temp.kernel_totals",
		EUSTALL_WITH(.id = sealing->misaligned_samples));
}

static void remove_unsampled_kernels(struct eustall_store *store)
{
	/* Free pages are saved too, and must not hold the code and source that were left out. */
	eustall_store_script(
		store,
		"PRAGMA secure_delete = ON;"
		"DELETE FROM kernels WHERE id NOT IN"
		" (SELECT kernel_id FROM temp.kernel_totals WHERE kernel_id NOT NULL);"
		"DELETE FROM instructions WHERE kernel NOT IN (SELECT id FROM kernels);"
		"DELETE FROM inlined_calls WHERE kernel NOT IN (SELECT id FROM kernels);"
		"DELETE FROM payload_parts WHERE kernel NOT IN (SELECT id FROM kernels);"
		"DELETE FROM waits WHERE kernel NOT IN (SELECT id FROM kernels);"
		"DELETE FROM timeline WHERE kernel NOT NULL AND kernel NOT IN (SELECT id FROM kernels);"
		"DELETE FROM owned_notices WHERE kernel NOT NULL AND kernel NOT IN (SELECT id FROM kernels);"
		"DELETE FROM functions WHERE id NOT IN"
		" (SELECT function FROM instructions WHERE function IS NOT NULL"
		" UNION SELECT function FROM inlined_calls WHERE function IS NOT NULL);" REMOVE_UNUSED_FILES);
}

static void choose_kernels(struct sealing *sealing)
{
	const struct eustall_detail *detail = sealing->detail;
	int64_t count = 0;
	int64_t size = 0;
	EUSTALL_FOR_EACH(kernel, eustall_select_kernel_totals(sealing->store, EUSTALL_LOCATION_CODE,
							      EUSTALL_NO_LIMIT)) {
		struct group *group = &sealing->groups[kernel->id];
		size += EUSTALL_MAX(group->location_count,
				    EUSTALL_MIN(kernel->size_bytes, UINT32_MAX) /
					    INSTRUCTION_BYTES);
		if (count >= detail->kernels && size > detail->instructions)
			break;
		group->is_detailed = true;
		count++;
	}
	sealing->store->overview.detailed_kernels = count;
}

/* In the order of the rankings. */
static int compare_locations(const void *left, const void *right, void *context)
{
	const struct sealing *sealing = context;
	uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
	const struct eustall_location *a = &sealing->store->samples.locations.items[i];
	const struct eustall_location *b = &sealing->store->samples.locations.items[j];
	int order = EUSTALL_COMPARE(sealing->totals[j].samples, sealing->totals[i].samples);
	order = order ? order : EUSTALL_COMPARE(a->address, b->address);
	order = order ? order : EUSTALL_COMPARE(a->key.position, b->key.position);
	order = order ? order : EUSTALL_COMPARE(a->key.kind, b->key.kind);
	return order ? order : EUSTALL_COMPARE(a->key.owner, b->key.owner);
}

static void detail_location(struct sealing *sealing, size_t index)
{
	const struct eustall_location *location = &sealing->store->samples.locations.items[index];
	sealing->totals[index].is_detailed = true;
	if (location->key.kind == EUSTALL_LOCATION_CODE)
		group_of(sealing, location)->is_detailed = true;
}

/* Candidates gather until there are twice as many as wanted, and then the worse half goes. */
static struct eustall_error *choose_busiest(struct sealing *sealing, int64_t wanted, bool only_bare)
{
	const struct eustall_samples *samples = &sealing->store->samples;
	size_t limit = EUSTALL_MIN((size_t)wanted, samples->locations.count);
	uint32_t *best EUSTALL_AUTO(free) = calloc(2 * limit + 1, sizeof(*best));
	if (!best)
		return eustall_error_nomem();
	size_t count = 0;
	bool is_cut = false;
	for (uint32_t i = 0; limit && i < samples->locations.count; i++) {
		if (!sealing->totals[i].is_sampled ||
		    (only_bare && samples->locations.items[i].key.kind == EUSTALL_LOCATION_CODE) ||
		    (is_cut && compare_locations(&i, &best[limit - 1], sealing) > 0))
			continue;
		best[count++] = i;
		if (count == 2 * limit) {
			qsort_r(best, count, sizeof(*best), compare_locations, sealing);
			count = limit;
			is_cut = true;
		}
	}
	if (count > limit)
		qsort_r(best, count, sizeof(*best), compare_locations, sealing);
	for (size_t i = 0; i < EUSTALL_MIN(count, limit); i++)
		detail_location(sealing, best[i]);
	return NULL;
}

/* Findings about unknown code name the address with the most of some reason. */
static void choose_unknown_peaks(struct sealing *sealing)
{
	const struct eustall_samples *samples = &sealing->store->samples;
	size_t peaks[EUSTALL_REASON_COUNT] = { 0 };
	uint64_t most[EUSTALL_REASON_COUNT] = { 0 };
	for (size_t i = 0; i < samples->locations.count; i++) {
		const struct eustall_location *location = &samples->locations.items[i];
		if (location->key.kind != EUSTALL_LOCATION_UNKNOWN)
			continue;
		struct eustall_sums sums = sums_of(sealing, i);
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
			uint64_t count = sums.counts.of[reason];
			if (count > most[reason] ||
			    (count == most[reason] &&
			     location->address < samples->locations.items[peaks[reason]].address)) {
				most[reason] = count;
				peaks[reason] = i;
			}
		}
	}
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if (most[reason])
			detail_location(sealing, peaks[reason]);
}

static bool is_in_detail(const struct sealing *sealing, size_t index)
{
	const struct total *total = &sealing->totals[index];
	return total->is_sampled &&
	       (sealing->detail->is_saved || total->is_detailed ||
		group_of(sealing, &sealing->store->samples.locations.items[index])->is_detailed);
}

static void pack_location(const struct sealing *sealing, uint32_t index)
{
	const struct eustall_location *location = &sealing->store->samples.locations.items[index];
	struct eustall_sums sums = sums_of(sealing, index);
	bool is_code = location->key.kind == EUSTALL_LOCATION_CODE;
	eustall_detail_pack(&sealing->store->detail,
			    &(struct eustall_detail_entry){
				    { location->address,
				      is_code ? location->key.position : location->key.owner },
				    { index + 1, sums.known, sums.counts } });
}

/* Each group's locations are chained, by the indexes of these. The first ends every chain. */
struct link {
	uint32_t location, next;
};

static struct eustall_error *pack_detail(const struct sealing *sealing)
{
	struct eustall_store *store = sealing->store;
	EUSTALL_TRY(EUSTALL_RESERVE(&store->detail_groups,
				    sealing->kernel_end + EUSTALL_LOCATION_KINDS));
	store->detail_groups.count = sealing->kernel_end + EUSTALL_LOCATION_KINDS;
	EUSTALL_ARRAY(struct link) links EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(EUSTALL_APPEND(&links, (struct link){ 0 }));
	for (uint32_t i = (uint32_t)store->samples.locations.count; i-- > 0;) {
		if (!is_in_detail(sealing, i))
			continue;
		struct group *group = group_of(sealing, &store->samples.locations.items[i]);
		EUSTALL_TRY(EUSTALL_APPEND(&links, (struct link){ i, group->first_link }));
		group->first_link = (uint32_t)links.count - 1;
	}
	for (size_t group = 0; group < store->detail_groups.count; group++) {
		for (uint32_t i = sealing->groups[group].first_link; i; i = links.items[i].next)
			pack_location(sealing, links.items[i].location);
		store->detail_groups.items[group] =
			(struct eustall_detail_group){ store->detail.size,
						       sealing->groups[group].is_detailed };
	}
	return eustall_buffer_check(&store->detail);
}

static void add_locations(const struct sealing *sealing)
{
	struct eustall_store *store = sealing->store;
	for (size_t i = 0; i < store->samples.locations.count; i++) {
		struct eustall_location_row row = eustall_samples_location(&store->samples, i);
		if (is_in_detail(sealing, i))
			eustall_store_insert(store, "locations", eustall_location_type(), &row,
					     false);
	}
}

/* The totals are not needed any more, and serve to add up a stream's repeated locations. */
static void add_samples_by_stream(struct sealing *sealing)
{
	const struct eustall_samples *samples = &sealing->store->samples;
	memset(sealing->totals, 0, samples->locations.count * sizeof(*sealing->totals));
	for (size_t i = 0; i < samples->streams.count; i++) {
		const struct eustall_stream_samples *stream = &samples->streams.items[i];
		struct eustall_sums sums;
		uint32_t index;
		sealing->carries.all.count = 0;
		for (size_t position = 0;
		     eustall_samples_next(samples, stream, &position, &index, &sums);)
			add_to_total(sealing, index, &sums);
		for (size_t position = 0;
		     eustall_samples_next(samples, stream, &position, &index, &sums);) {
			if (sealing->totals[index].is_sampled)
				eustall_store_insert(sealing->store, "samples",
						     eustall_sample_type(),
						     &(struct eustall_sample_row){
							     (int64_t)index + 1, stream->stream,
							     sums_of(sealing, index) },
						     false);
			sealing->totals[index] = (struct total){ 0 };
		}
	}
}

static struct eustall_error *add_detail(struct sealing *sealing)
{
	struct eustall_store *store = sealing->store;
	const struct eustall_detail *detail = sealing->detail;
	choose_kernels(sealing);
	EUSTALL_TRY(choose_busiest(sealing, detail->locations, false));
	EUSTALL_TRY(choose_busiest(sealing, detail->bare_addresses, true));
	choose_unknown_peaks(sealing);
	EUSTALL_TRY(pack_detail(sealing));
	if (detail->is_saved || eustall_store_run(store, "SELECT 1 FROM slice_samples", NULL) == 1)
		add_locations(sealing);
	if (detail->is_saved) {
		add_samples_by_stream(sealing);
		for (size_t kernel = 0; kernel < sealing->kernel_end; kernel++)
			if (sealing->groups[kernel].is_sampled)
				EUSTALL_TRY(store->lister.store(store->lister.context,
								(int64_t)kernel));
		eustall_store_script(store, REMOVE_UNUSED_FILES);
	}
	eustall_store_script(
		store,
		"DELETE FROM slice_samples WHERE location NOT IN (SELECT id FROM locations)");
	return NULL;
}

/* Before labels are given, which a namesake that does not count would change. */
static void remove_remains(struct sealing *sealing)
{
	struct eustall_store *store = sealing->store;
	const struct eustall_samples *samples = &store->samples;
	for (size_t i = 0; i < samples->streams.count; i++) {
		struct eustall_sums sums;
		uint32_t index;
		for (size_t position = 0; eustall_samples_next(samples, &samples->streams.items[i],
							       &position, &index, &sums);)
			group_of(sealing, &samples->locations.items[index])->is_sampled = true;
	}
	eustall_store_script(store, "PRAGMA secure_delete = ON");
	eustall_store_renumber(store);
	for (size_t id = 0; id < sealing->kernel_end + EUSTALL_LOCATION_KINDS; id++) {
		if (!sealing->groups[id].is_sampled)
			eustall_store_run(store, "DELETE FROM kernels WHERE id = :id",
					  EUSTALL_WITH(.id = (int64_t)id));
		sealing->groups[id].is_sampled = false;
	}
	eustall_store_script(
		store, "DELETE FROM recordings WHERE id NOT IN (SELECT recording FROM traces)");
}

static struct eustall_error *choose_samples(struct sealing *sealing,
					    const struct eustall_selection *selection)
{
	struct eustall_store *store = sealing->store;
	eustall_store_remove_orphans(store);
	EUSTALL_TRY(
		eustall_store_choose_devices(store, selection->devices, selection->device_count));
	EUSTALL_TRY(eustall_store_settle_rivals(store));
	eustall_store_remove_orphans(store);
	eustall_samples_end_input(&store->samples, true);
	if (store->has_lost_samples)
		remove_remains(sealing);
	eustall_store_identify_builds(store);
	EUSTALL_TRY(eustall_store_label_kernels(store));
	if (selection->kernel_glob)
		EUSTALL_TRY(apply_filter(sealing, selection->kernel_glob));
	eustall_store_set_apart(store, sealing->detail->is_saved);
	eustall_store_release_launches(store, sealing->detail->launch_times,
				       sealing->detail->is_saved);
	eustall_samples_end_input(&store->samples, true);
	return NULL;
}

struct eustall_error *eustall_store_seal(struct eustall_store *store,
					 const struct eustall_selection *selection,
					 const struct eustall_detail *detail)
{
	eustall_code_positions_deinit(&store->samples.location_keys);
	struct sealing sealing EUSTALL_CLEANUP(sealing_deinit) = {
		store,
		detail,
		.kernel_end = (size_t)eustall_or_zero(
			eustall_store_run(store, "SELECT max(id) + 1 FROM kernels", NULL)),
		.totals = calloc(store->samples.locations.count + 1, sizeof(struct total)),
	};
	EUSTALL_TRY(eustall_store_check(store));
	sealing.groups = calloc(sealing.kernel_end + EUSTALL_LOCATION_KINDS, sizeof(struct group));
	if (!sealing.groups || !sealing.totals)
		return eustall_error_nomem();

	/* These take the place of the views, which would sum only the detail. */
	eustall_store_script(
		store,
		"BEGIN;"
		"CREATE TEMP TABLE stream_counts AS SELECT * FROM main.stream_counts LIMIT 0;"
		"CREATE TEMP TABLE kernel_totals AS SELECT * FROM main.kernel_totals LIMIT 0;"
		"CREATE TEMP TABLE observed_samples (kernel_id INTEGER PRIMARY KEY, samples);"
		"CREATE TEMP TABLE attribution AS SELECT * FROM main.attribution LIMIT 0");
	EUSTALL_TRY(choose_samples(&sealing, selection));
	sum_streams(&sealing);
	sum_groups(&sealing);
	EUSTALL_TRY(eustall_store_count_strays(store, sealing.kernel_end));
	if (store->has_lost_samples)
		remove_unsampled_kernels(store);
	eustall_store_script(store,
			     "DELETE FROM owned_notices WHERE EXISTS (SELECT 1 FROM kernels) AND"
			     " kind IN ('no_kernel_matches', 'nearest_kernels', 'no_kernels')");
	EUSTALL_TRY(add_detail(&sealing));
	if (!detail->keeps_samples) {
		eustall_samples_deinit(&store->samples);
		store->samples = (struct eustall_samples){ 0 };
	}
	eustall_store_script(store, "COMMIT");
	eustall_store_summarize(store);
	return eustall_store_check(store);
}
