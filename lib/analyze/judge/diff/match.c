/* Pairs the samples of two runs: by kernel name, and then by offset or by source line. */
#include "gpu/code_positions.h"
#include "judge/diff/model.h"
#include "store/code.h"
#include "store/run.h"

/* A table from the ids of one store. */
typedef EUSTALL_ARRAY(uint32_t) index_by_id;

struct matcher {
	struct eustall_diff *diff;
	/* These number the comparison's kernels, builds and places. */
	struct eustall_intern names;
	struct eustall_intern identities;
	struct eustall_code_positions positions;

	/* Of the run that is being read. */
	enum eustall_side side;
	index_by_id build_of_kernel;
	index_by_id place_of_location;
	EUSTALL_ARRAY(double) weight_of_stream;
};

static void matcher_deinit(struct matcher *matcher)
{
	eustall_intern_deinit(&matcher->names);
	eustall_intern_deinit(&matcher->identities);
	eustall_code_positions_deinit(&matcher->positions);
	free(matcher->build_of_kernel.items);
	free(matcher->place_of_location.items);
	free(matcher->weight_of_stream.items);
}

static struct eustall_error *reach(index_by_id *table, int64_t id)
{
	while (table->count <= (size_t)id)
		EUSTALL_TRY(EUSTALL_APPEND(table, EUSTALL_NOT_FOUND));
	return NULL;
}

static struct eustall_error *find_kernel(struct matcher *matcher,
					 const struct eustall_kernel_row *row, uint32_t *ret)
{
	struct eustall_diff *diff = matcher->diff;
	EUSTALL_TRY(eustall_intern_add(&matcher->names, row->name, strlen(row->name) + 1, ret));
	if (*ret < diff->kernels.count)
		return NULL;
	struct eustall_diff_kernel kernel = { .first_build = EUSTALL_NOT_FOUND };
	EUSTALL_TRY(eustall_diff_keep(diff, *row->name ? row->name : "?", &kernel.name));
	EUSTALL_TRY(eustall_diff_keep(diff, *row->label ? row->label : "?", &kernel.short_name));
	return EUSTALL_APPEND(&diff->kernels, kernel);
}

static struct eustall_error *add_build(struct matcher *matcher,
				       const struct eustall_kernel_row *row)
{
	struct eustall_diff *diff = matcher->diff;
	uint32_t key[2], index;
	EUSTALL_TRY(find_kernel(matcher, row, &key[0]));
	EUSTALL_TRY(eustall_diff_keep(diff, row->identity, &key[1]));
	EUSTALL_TRY(eustall_intern_add(&matcher->identities, key, sizeof(key), &index));
	if (index == diff->builds.count) {
		struct eustall_diff_kernel *kernel = &diff->kernels.items[key[0]];
		EUSTALL_TRY(EUSTALL_APPEND(
			&diff->builds,
			(struct eustall_diff_build){ key[0],
						     kernel->first_build,
						     row->has_code,
						     { EUSTALL_NULL, EUSTALL_NULL } }));
		kernel->first_build = index;
	}
	diff->builds.items[index].ids[matcher->side] = row->id;
	EUSTALL_TRY(reach(&matcher->build_of_kernel, row->id));
	matcher->build_of_kernel.items[row->id] = index;
	return NULL;
}

/* Bare addresses have places too, as evidence of how much equal code scatters. */
static struct eustall_error *find_place(struct matcher *matcher,
					const struct eustall_location_row *location, uint32_t *ret)
{
	struct eustall_diff *diff = matcher->diff;
	bool is_bare = location->kernel == EUSTALL_NULL;
	uint32_t build =
		is_bare ? EUSTALL_NOT_FOUND : matcher->build_of_kernel.items[location->kernel];
	int64_t position = is_bare ? location->address : location->offset;
	EUSTALL_TRY(
		eustall_code_positions_add(&matcher->positions, build, (uint64_t)position, ret));
	if (*ret < diff->places.count)
		return NULL;
	return EUSTALL_APPEND(
		&diff->places,
		(struct eustall_diff_place){
			build, { EUSTALL_NOT_FOUND, EUSTALL_NOT_FOUND, .offset = position } });
}

static void add_to_part(struct eustall_diff_part *part, enum eustall_side side,
			struct eustall_tally tally, const struct eustall_counts *counts,
			double weight)
{
	eustall_tally_add(&part->change.sides[side], tally);
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		part->reasons[reason].corrected[side] += (double)counts->of[reason] * weight;
}

static struct eustall_error *add_sample(void *context, const struct eustall_location_row *location,
					const struct eustall_sample_row *sample)
{
	struct matcher *matcher = context;
	struct eustall_diff *diff = matcher->diff;
	struct eustall_counts counts = sample->sums.counts;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		counts.of[reason] *= diff->reasons >> reason & 1;
	double weight = matcher->weight_of_stream.items[sample->stream];
	int64_t samples = (int64_t)eustall_counts_sum(&counts);
	struct eustall_tally tally = { samples, (double)samples * weight,
				       (double)samples * weight * weight };
	if (!samples)
		return NULL;

	EUSTALL_TRY(reach(&matcher->place_of_location, location->id));
	uint32_t *index = &matcher->place_of_location.items[location->id];
	if (*index == EUSTALL_NOT_FOUND)
		EUSTALL_TRY(find_place(matcher, location, index));
	struct eustall_diff_place *place = &diff->places.items[*index];
	eustall_tally_add(&place->change.sides[matcher->side], tally);
	add_to_part(&diff->whole, matcher->side, tally, &counts, weight);
	if (place->build == EUSTALL_NOT_FOUND)
		eustall_tally_add(&diff->unnamed.sides[matcher->side], tally);
	else
		add_to_part(&diff->kernels.items[diff->builds.items[place->build].kernel].part,
			    matcher->side, tally, &counts, weight);
	return NULL;
}

static struct eustall_error *add_run(struct matcher *matcher, enum eustall_side side,
				     struct eustall_store *store)
{
	matcher->side = side;
	matcher->build_of_kernel.count = matcher->place_of_location.count =
		matcher->weight_of_stream.count = 0;
	EUSTALL_FOR_EACH(kernel, eustall_select_kernels(store))
		EUSTALL_TRY(add_build(matcher, kernel));
	EUSTALL_FOR_EACH(stream, eustall_select_streams(store, EUSTALL_NO_LIMIT)) {
		double weight = eustall_diff_period(matcher->diff, stream) /
				matcher->diff->reference_period;
		while (matcher->weight_of_stream.count <= (size_t)stream->id)
			EUSTALL_TRY(EUSTALL_APPEND(&matcher->weight_of_stream, weight));
	}
	EUSTALL_TRY(eustall_store_check(store));
	return eustall_store_visit_samples(store, add_sample, matcher);
}

static struct eustall_error *add_runs(struct eustall_diff *diff,
				      struct eustall_store *const *stores)
{
	struct matcher matcher EUSTALL_CLEANUP(matcher_deinit) = { .diff = diff };
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(add_run(&matcher, side, stores[side]));
	return NULL;
}

static struct eustall_error *measure_scatter(const struct eustall_diff *diff, double *ret)
{
	struct eustall_pairing *pairings EUSTALL_AUTO(free) =
		calloc(diff->places.count + 1, sizeof(*pairings));
	if (!pairings)
		return eustall_error_nomem();
	size_t count = 0;
	for (size_t i = 0; i < diff->places.count; i++) {
		const struct eustall_diff_place *place = &diff->places.items[i];
		double events[EUSTALL_SIDES];
		for (int side = 0; side < EUSTALL_SIDES; side++)
			events[side] = (double)place->change.sides[side].samples /
				       diff->runs[side].dispersion;
		if (events[EUSTALL_BEFORE] > 0 && events[EUSTALL_AFTER] > 0)
			pairings[count++] =
				(struct eustall_pairing){ events[EUSTALL_BEFORE],
							  events[EUSTALL_AFTER], place->build };
	}
	*ret = eustall_excess_variance(pairings, count);
	return NULL;
}

static uint32_t kernel_of(const struct eustall_diff *diff, const struct eustall_diff_place *place)
{
	return place->build == EUSTALL_NOT_FOUND ? EUSTALL_NOT_FOUND
						 : diff->builds.items[place->build].kernel;
}

static int compare_kernels(const void *a, const void *b, void *diff)
{
	return EUSTALL_COMPARE(kernel_of(diff, a), kernel_of(diff, b));
}

/* Gives each kernel a range of the places. The bare addresses come last. */
static struct eustall_error *group_places(struct eustall_diff *diff)
{
	if (diff->places.count)
		qsort_r(diff->places.items, diff->places.count, sizeof(*diff->places.items),
			compare_kernels, diff);
	size_t next = 0;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		diff->kernels.items[i].first_place = next;
		while (next < diff->places.count && kernel_of(diff, &diff->places.items[next]) == i)
			next++;
		diff->kernels.items[i].place_count = next - diff->kernels.items[i].first_place;
	}
	return NULL;
}

static bool is_unchanged(const struct eustall_diff *diff, const struct eustall_diff_kernel *kernel)
{
	for (uint32_t i = kernel->first_build; i != EUSTALL_NOT_FOUND;
	     i = diff->builds.items[i].next) {
		const struct eustall_diff_build *build = &diff->builds.items[i];
		if (!build->has_code || build->ids[EUSTALL_BEFORE] == EUSTALL_NULL ||
		    build->ids[EUSTALL_AFTER] == EUSTALL_NULL)
			return false;
	}
	return true;
}

struct eustall_error *eustall_diff_match(struct eustall_diff *diff,
					 struct eustall_store *const *stores,
					 double *ret_excess_variance)
{
	EUSTALL_TRY(add_runs(diff, stores));
	EUSTALL_TRY(measure_scatter(diff, ret_excess_variance));
	EUSTALL_TRY(group_places(diff));
	for (size_t i = 0; i < diff->kernels.count; i++) {
		struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		if (is_unchanged(diff, kernel))
			kernel->match = EUSTALL_MATCH_OFFSET;
		else
			EUSTALL_TRY(eustall_diff_match_lines(diff, stores, kernel));
	}
	return NULL;
}
