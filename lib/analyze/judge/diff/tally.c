/* Adds up the samples of both runs by kernel, by class and by place. */
#include "gpu/code_positions.h"
#include "judge/diff/model.h"
#include "store/code.h"
#include "store/run.h"
#include "view/totals.h"

/* A table from the ids of one store. */
typedef EUSTALL_ARRAY(uint32_t) index_by_id;

struct stray {
	int64_t samples[EUSTALL_SIDES];
};

struct tallying {
	struct eustall_diff *diff;
	/* This numbers the comparison's places. */
	struct eustall_code_positions positions;
	/* The samples of each run for which it lists no candidates, and their addresses. */
	EUSTALL_ARRAY(struct stray) strays;
	struct eustall_intern stray_addresses;
	/* Pairs of a stray and a kernel that it was counted for. */
	struct eustall_intern claims;

	/* Of the run that is being read. */
	enum eustall_side side;
	bool has_candidates;
	index_by_id build_of_kernel;
	index_by_id place_of_location;
	EUSTALL_ARRAY(double) weight_of_stream;
};

static void tallying_deinit(struct tallying *tallying)
{
	free(tallying->strays.items);
	eustall_intern_deinit(&tallying->stray_addresses);
	eustall_intern_deinit(&tallying->claims);
	eustall_code_positions_deinit(&tallying->positions);
	free(tallying->build_of_kernel.items);
	free(tallying->place_of_location.items);
	free(tallying->weight_of_stream.items);
}

static struct eustall_error *reach(index_by_id *table, int64_t id)
{
	while (table->count <= (size_t)id)
		EUSTALL_TRY(EUSTALL_APPEND(table, EUSTALL_NOT_FOUND));
	return NULL;
}

/* Bare addresses have places too, as evidence of how much equal code scatters. */
static struct eustall_error *find_place(struct tallying *tallying,
					const struct eustall_location_row *location, uint32_t *ret)
{
	struct eustall_diff *diff = tallying->diff;
	bool is_bare = location->kernel == EUSTALL_NULL;
	uint32_t build =
		is_bare ? EUSTALL_NOT_FOUND : tallying->build_of_kernel.items[location->kernel];
	int64_t position = is_bare ? location->address : location->offset;
	EUSTALL_TRY(
		eustall_code_positions_add(&tallying->positions, build, (uint64_t)position, ret));
	while (diff->places.count <= *ret)
		EUSTALL_TRY(EUSTALL_APPEND(
			&diff->places,
			(struct eustall_diff_place){
				build, .label = { EUSTALL_NOT_FOUND, EUSTALL_NOT_FOUND,
						  .texts = { EUSTALL_NOT_FOUND, EUSTALL_NOT_FOUND },
						  .offset = position } }));
	return NULL;
}

static struct eustall_error *add_stray(struct tallying *tallying, int64_t address, int64_t samples)
{
	uint32_t index;
	EUSTALL_TRY(
		eustall_intern_add(&tallying->stray_addresses, &address, sizeof(address), &index));
	while (tallying->strays.count <= index)
		EUSTALL_TRY(EUSTALL_APPEND(&tallying->strays, (struct stray){ 0 }));
	tallying->strays.items[index].samples[tallying->side] += samples;
	return NULL;
}

static void add_to_part(struct eustall_diff_part *part, enum eustall_side side,
			struct eustall_tally tally, const struct eustall_counts *counts,
			double weight)
{
	eustall_tally_add(&part->change.sides[side], tally);
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		part->reasons[reason].corrected[side] += (double)counts->of[reason] * weight;
}

/* Without the reasons that only one run counts. */
static struct eustall_counts counts_of(const struct eustall_diff *diff,
				       const struct eustall_sample_row *sample)
{
	struct eustall_counts counts = sample->sums.counts;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		counts.of[reason] *= diff->reasons >> reason & 1;
	return counts;
}

static struct eustall_error *add_sample(void *context, const struct eustall_location_row *location,
					const struct eustall_sample_row *sample)
{
	struct tallying *tallying = context;
	struct eustall_diff *diff = tallying->diff;
	struct eustall_counts counts = counts_of(diff, sample);
	double weight = tallying->weight_of_stream.items[sample->stream];
	int64_t samples = (int64_t)eustall_counts_sum(&counts);
	struct eustall_tally tally = { samples, (double)samples * weight,
				       (double)samples * weight * weight };
	if (!samples)
		return NULL;

	EUSTALL_TRY(reach(&tallying->place_of_location, location->id));
	uint32_t *index = &tallying->place_of_location.items[location->id];
	if (*index == EUSTALL_NOT_FOUND)
		EUSTALL_TRY(find_place(tallying, location, index));
	struct eustall_diff_place *place = &diff->places.items[*index];
	eustall_tally_add(&place->sides[tallying->side], tally);
	add_to_part(&diff->whole, tallying->side, tally, &counts, weight);
	if (place->build != EUSTALL_NOT_FOUND) {
		add_to_part(&diff->kernels.items[diff->builds.items[place->build].kernel].part,
			    tallying->side, tally, &counts, weight);
		return NULL;
	}
	add_to_part(&diff->unnamed, tallying->side, tally, &counts, weight);
	if (tallying->has_candidates && location->kind == EUSTALL_LOCATION_AMBIGUOUS)
		return NULL;
	return add_stray(tallying, location->address, samples);
}

static struct eustall_error *index_builds(const struct eustall_diff *diff, enum eustall_side side,
					  index_by_id *table)
{
	table->count = 0;
	for (uint32_t i = 0; i < diff->builds.count; i++) {
		int64_t id = diff->builds.items[i].ids[side];
		if (id == EUSTALL_NULL)
			continue;
		EUSTALL_TRY(reach(table, id));
		table->items[id] = i;
	}
	return NULL;
}

static struct eustall_error *add_run(struct tallying *tallying, enum eustall_side side,
				     struct eustall_store *store)
{
	tallying->side = side;
	tallying->place_of_location.count = tallying->weight_of_stream.count = 0;
	EUSTALL_ROWS(candidate) = eustall_select_candidates(store, false);
	tallying->has_candidates = eustall_rows_next(candidate);
	EUSTALL_TRY(index_builds(tallying->diff, side, &tallying->build_of_kernel));
	EUSTALL_FOR_EACH(stream, eustall_select_streams(store, EUSTALL_NO_LIMIT)) {
		double weight = eustall_diff_period(tallying->diff, stream->rate_cycles,
						    stream->reference_clock_hz) /
				tallying->diff->reference_period;
		while (tallying->weight_of_stream.count <= (size_t)stream->id)
			EUSTALL_TRY(EUSTALL_APPEND(&tallying->weight_of_stream, weight));
	}
	EUSTALL_TRY(eustall_store_check(store));
	return eustall_store_visit_samples(store, add_sample, tallying);
}

static uint32_t kernel_of(const struct eustall_diff *diff, const struct eustall_diff_place *place)
{
	return place->build == EUSTALL_NOT_FOUND ? EUSTALL_NOT_FOUND
						 : diff->builds.items[place->build].kernel;
}

static int compare_places(const void *left, const void *right, void *diff)
{
	const struct eustall_diff_place *a = left, *b = right;
	return EUSTALL_COMPARE(kernel_of(diff, a), kernel_of(diff, b))
		       ?: EUSTALL_COMPARE(a->build, b->build);
}

/* Gives each kernel a range of the places. The bare addresses come last. */
static void group_places(struct eustall_diff *diff)
{
	EUSTALL_SORT_WITH(&diff->places, compare_places, diff);
	size_t next = 0;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		diff->kernels.items[i].first_place = next;
		while (next < diff->places.count && kernel_of(diff, &diff->places.items[next]) == i)
			next++;
		diff->kernels.items[i].place_count = next - diff->kernels.items[i].first_place;
	}
}

/* Code that a run failed to capture may be the kernel that either run has at that address. */
static struct eustall_error *claim_stray(void *context, const struct eustall_location_row *location,
					 const struct eustall_sample_row *sample)
{
	struct tallying *tallying = context;
	struct eustall_diff *diff = tallying->diff;
	uint32_t stray = eustall_intern_find(&tallying->stray_addresses, &location->address,
					     sizeof(location->address));
	struct eustall_counts counts = counts_of(diff, sample);
	if (location->kind != EUSTALL_LOCATION_CODE || stray == EUSTALL_NOT_FOUND ||
	    !eustall_counts_sum(&counts))
		return NULL;
	uint32_t kernel =
		diff->builds.items[tallying->build_of_kernel.items[location->kernel]].kernel;
	uint32_t count = eustall_intern_count(&tallying->claims), claim;
	const uint32_t key[] = { stray, kernel };
	EUSTALL_TRY(eustall_intern_add(&tallying->claims, key, sizeof(key), &claim));
	for (int side = 0; claim == count && side < EUSTALL_SIDES; side++)
		diff->kernels.items[kernel].part.possible_samples[side] +=
			tallying->strays.items[stray].samples[side];
	return NULL;
}

struct eustall_error *eustall_diff_tally(struct eustall_diff *diff,
					 struct eustall_store *const *stores)
{
	struct tallying tallying EUSTALL_CLEANUP(tallying_deinit) = { .diff = diff };
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(add_run(&tallying, side, stores[side]));
	eustall_code_positions_deinit(&tallying.positions);
	group_places(diff);
	for (int side = 0; tallying.strays.count && diff->builds.count && side < EUSTALL_SIDES;
	     side++) {
		EUSTALL_TRY(index_builds(diff, side, &tallying.build_of_kernel));
		EUSTALL_TRY(eustall_store_visit_samples(stores[side], claim_stray, &tallying));
	}
	return NULL;
}

static bool has_classes(const struct eustall_diff *diff, struct eustall_run_view *const *views,
			const struct eustall_diff_kernel *kernel)
{
	for (uint32_t i = kernel->first_build; i != EUSTALL_NOT_FOUND;
	     i = diff->builds.items[i].next) {
		for (int side = 0; side < EUSTALL_SIDES; side++) {
			int64_t id = diff->builds.items[i].ids[side];
			const struct eustall_kernel_view *view =
				eustall_run_view_find(views[side], id);
			if (id != EUSTALL_NULL && !(view && view->has_text))
				return false;
		}
	}
	return kernel->place_count;
}

static struct eustall_error *make_classes(struct eustall_diff_part *part)
{
	part->classes = part->classes ?: calloc(EUSTALL_CLASS_COUNT, sizeof(*part->classes));
	return part->classes ? NULL : eustall_error_nomem();
}

static struct eustall_error *add_classes(struct eustall_diff *diff, enum eustall_side side,
					 const struct eustall_run_view *run)
{
	index_by_id builds EUSTALL_FREE_ITEMS = { 0 };
	eustall_view_cause_totals classes EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(index_builds(diff, side, &builds));
	EUSTALL_FOR_EACH_ITEM(view, &run->kernels)
		EUSTALL_TRY(eustall_view_sum_classes(*view, &classes));
	EUSTALL_FOR_EACH_ITEM(row, &classes) {
		if (row->class == EUSTALL_UNKNOWN_CLASS ||
		    (size_t)row->view->kernel.id >= builds.count)
			continue;
		uint32_t build = builds.items[row->view->kernel.id];
		struct eustall_diff_part *part =
			&diff->kernels.items[diff->builds.items[build].kernel].part;
		const struct eustall_tally *all = &part->change.sides[side];
		if (!part->classes || !all->samples)
			continue;
		/* The store does not keep the streams of a class apart, so it has its kernel's
		 * weights. */
		double share = (double)row->stalls.all / (double)all->samples;
		struct eustall_tally tally = { row->stalls.all, share * all->corrected,
					       share * all->squares };
		ptrdiff_t class = eustall_class_words(row->class) - eustall_classes;
		eustall_tally_add(&part->classes[class].sides[side], tally);
		eustall_tally_add(&diff->whole.classes[class].sides[side], tally);
	}
	return NULL;
}

struct eustall_error *eustall_diff_tally_classes(struct eustall_diff *diff,
						 struct eustall_run_view *const *views)
{
	for (size_t i = 0; i < diff->kernels.count; i++) {
		struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		if (!has_classes(diff, views, kernel))
			continue;
		EUSTALL_TRY(make_classes(&kernel->part));
		EUSTALL_TRY(make_classes(&diff->whole));
		for (int side = 0; side < EUSTALL_SIDES; side++)
			eustall_tally_add(&diff->classified.sides[side],
					  kernel->part.change.sides[side]);
	}
	for (int side = 0; diff->whole.classes && side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(add_classes(diff, side, views[side]));
	return NULL;
}
