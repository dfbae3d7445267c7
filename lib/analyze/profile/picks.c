#include "profile/picks.h"

#include <math.h>

#include "profile/launches.h"
#include "trace/fields.h"

/* By how much the mean size of picks may miss that of the launches for which they are to stand. */
#define SIZE_TOLERANCE 0.1

static struct eustall_error *define_arguments(struct eustall_picks *picks,
					      const struct eustall_definition *definition)
{
	if (!definition->number ||
	    eustall_definitions_find(&picks->defined_arguments, 0, definition->number) !=
		    EUSTALL_NOT_FOUND)
		return NULL;
	picks->key.size = 0;
	eustall_put_arguments(&picks->key, &definition->arguments);
	EUSTALL_TRY(eustall_buffer_check(&picks->key));
	uint32_t number;
	EUSTALL_TRY(
		eustall_intern_add(&picks->arguments, picks->key.data, picks->key.size, &number));
	return eustall_definitions_add(&picks->defined_arguments, 0, definition->number, number);
}

struct eustall_error *eustall_picks_define(struct eustall_picks *picks,
					   const struct eustall_definition *definition)
{
	if (definition->kind == EUSTALL_DEFINE_ARGUMENTS)
		return define_arguments(picks, definition);
	const struct eustall_pick *pick = &definition->pick;
	struct eustall_picked_launch new = { pick->time_ns,
					     pick->weight,
					     definition->process,
					     definition->number,
					     eustall_definitions_find(&picks->defined_arguments, 0,
								      pick->arguments),
					     .count = 1 };
	return EUSTALL_APPEND(&picks->all, new);
}

struct eustall_arguments eustall_picks_arguments(const struct eustall_picks *picks, uint32_t number)
{
	struct eustall_cursor key = { .data = eustall_intern_key(&picks->arguments, number),
				      .size = eustall_intern_size(&picks->arguments, number) };
	struct eustall_arguments arguments;
	eustall_parse_arguments(&key, &arguments);
	return arguments;
}

/* Launches that are shared out by weight. */
struct share {
	int64_t launches, given;
	double weight, weight_so_far;
};

/* The launches of one kernel by one process on one GPU. */
struct pool {
	struct share share;
	double items, picked_items;
	bool has_pick_inside, has_site_without_pick;
};

struct weighed_site {
	struct share share;
	uint32_t pool;
};

struct weighing {
	struct eustall_trace_launches *launches;
	struct weighed_site *sites;
	struct eustall_intern pool_keys;
	EUSTALL_ARRAY(struct pool) pools;
};

static void weighing_deinit(struct weighing *weighing)
{
	free(weighing->sites);
	eustall_intern_deinit(&weighing->pool_keys);
	free(weighing->pools.items);
}

/* NULL unless the site has launches that count. */
static struct pool *pool_of(const struct weighing *weighing, size_t site)
{
	return site < weighing->launches->sites.count && weighing->sites[site].share.launches
		       ? &weighing->pools.items[weighing->sites[site].pool]
		       : NULL;
}

static struct eustall_error *find_pools(struct weighing *weighing)
{
	for (size_t i = 0; i < weighing->launches->sites.count; i++) {
		const struct eustall_launch_site *site = &weighing->launches->sites.items[i];
		if (site->kernel == EUSTALL_NOT_FOUND || !site->sums.launches)
			continue;
		const uint32_t key[] = { site->process, site->kernel, site->pci_address };
		uint32_t number;
		EUSTALL_TRY(eustall_intern_add(&weighing->pool_keys, key, sizeof(key), &number));
		if (number == weighing->pools.count)
			EUSTALL_TRY(EUSTALL_APPEND(&weighing->pools, (struct pool){ 0 }));
		weighing->sites[i] = (struct weighed_site){ { site->sums.launches }, number };
		struct pool *pool = &weighing->pools.items[number];
		pool->share.launches += site->sums.launches;
		pool->items +=
			(double)site->sums.launches * eustall_geometry_items(&site->site.geometry);
	}
	return NULL;
}

static int compare_picks(const void *left, const void *right)
{
	const struct eustall_picked_launch *a = left, *b = right;
	return EUSTALL_COMPARE(a->site, b->site) ?: EUSTALL_COMPARE(a->arguments, b->arguments);
}

/*
 * A short stretch of a long run may have no pick. One from outside it then serves, but only where
 * the arguments were never seen to change. Picks that agree are joined.
 */
static void keep_picks_that_count(struct weighing *weighing)
{
	struct eustall_picks *picks = &weighing->launches->picks;
	EUSTALL_SORT(&picks->all, compare_picks);
	EUSTALL_FOR_EACH_ITEM(pick, &picks->all)
		if (pick->is_inside && pool_of(weighing, pick->site))
			pool_of(weighing, pick->site)->has_pick_inside = true;
	struct eustall_picked_launch *all = picks->all.items;
	size_t kept = 0;
	for (size_t first = 0, end = 0; first < picks->all.count; first = end) {
		while (end < picks->all.count && all[end].site == all[first].site)
			end++;
		const struct pool *pool = pool_of(weighing, all[first].site);
		bool is_steady = all[first].arguments == all[end - 1].arguments;
		for (size_t i = first; pool && i < end; i++) {
			if (!(pool->has_pick_inside ? all[i].is_inside : is_steady))
				continue;
			if (kept && !compare_picks(&all[kept - 1], &all[i])) {
				all[kept - 1].launches += all[i].launches;
				all[kept - 1].count++;
			} else {
				all[kept++] = all[i];
			}
		}
	}
	picks->all.count = kept;
}

static void add_up_weights(struct weighing *weighing)
{
	const struct eustall_trace_launches *launches = weighing->launches;
	EUSTALL_FOR_EACH_ITEM(pick, &launches->picks.all) {
		double weight = (double)pick->launches;
		struct pool *pool = &weighing->pools.items[weighing->sites[pick->site].pool];
		weighing->sites[pick->site].share.weight += weight;
		pool->share.weight += weight;
		pool->picked_items +=
			weight *
			eustall_geometry_items(&launches->sites.items[pick->site].site.geometry);
	}
	for (size_t i = 0; i < launches->sites.count; i++)
		if (pool_of(weighing, i) && !weighing->sites[i].share.weight)
			pool_of(weighing, i)->has_site_without_pick = true;
}

/*
 * Each site's count is exact, so its own picks share it. But a kernel can have far more geometries
 * than picks, which then stand for them all, unless the sizes show that they cannot.
 */
static bool is_shared_whole(const struct pool *pool)
{
	if (!pool || !pool->has_site_without_pick || !pool->share.weight)
		return false;
	double mean = pool->items / (double)pool->share.launches;
	return fabs(pool->picked_items / pool->share.weight - mean) <= SIZE_TOLERANCE * mean;
}

/* Rounding the running total keeps the sum, and whole numbers add up alike in any order. */
static int64_t take_share(struct share *share, int64_t weight)
{
	int64_t before = share->given;
	share->weight_so_far += (double)weight;
	share->given =
		(int64_t)(share->weight_so_far / share->weight * (double)share->launches + 0.5);
	return share->given - before;
}

struct eustall_error *eustall_picks_weigh(struct eustall_trace_launches *launches)
{
	if (!launches->picks.all.count)
		return NULL;
	struct weighing weighing EUSTALL_CLEANUP(weighing_deinit) = {
		launches, calloc(launches->sites.count + 1, sizeof(struct weighed_site))
	};
	if (!weighing.sites)
		return eustall_error_nomem();
	EUSTALL_TRY(find_pools(&weighing));
	keep_picks_that_count(&weighing);
	add_up_weights(&weighing);
	for (size_t i = 0; i < launches->picks.all.count; i++) {
		struct eustall_picked_launch *pick = &launches->picks.all.items[i];
		struct pool *pool = pool_of(&weighing, pick->site);
		pick->launches = take_share(
			is_shared_whole(pool) ? &pool->share : &weighing.sites[pick->site].share,
			pick->launches);
	}
	for (size_t i = 0; i < launches->sites.count; i++)
		launches->sites.items[i].has_picks =
			weighing.sites[i].share.weight || is_shared_whole(pool_of(&weighing, i));
	return NULL;
}

void eustall_picks_deinit(struct eustall_picks *picks)
{
	free(picks->all.items);
	eustall_intern_deinit(&picks->arguments);
	eustall_definitions_deinit(&picks->defined_arguments);
	eustall_buffer_deinit(&picks->key);
}
