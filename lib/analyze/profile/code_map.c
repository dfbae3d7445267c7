/*
 * A range is filed under the one or two buckets that it touches, at the smallest level whose
 * buckets are as large as the range. Each bucket is an interval tree over time, laid out in an
 * array sorted by start. So a lookup stays cheap however often an address was reused.
 */
#include "profile/code_map.h"

#define LOW_32 UINT64_C(0xffffffff)
#define LOW_48 UINT64_C(0xffffffffffff)

struct eustall_code_entry {
	struct eustall_code_range range;
	uint32_t bucket;
	/** The latest unloaded_ns in the subtree of which this entry is the root. */
	int64_t subtree_unloaded_ns;
};

static unsigned level_shift(unsigned level)
{
	return 10 + 2 * level;
}

static uint64_t bucket_key(unsigned level, uint64_t address)
{
	return (uint64_t)level << 32 | (address & LOW_32) >> level_shift(level);
}

static struct eustall_error *file_under(struct eustall_code_map *map, uint64_t key,
					const struct eustall_code_range *range)
{
	struct eustall_code_entry entry = { *range };
	EUSTALL_TRY(eustall_intern_add(&map->buckets, &key, sizeof(key), &entry.bucket));
	return EUSTALL_APPEND(&map->entries, entry);
}

struct eustall_error *eustall_code_map_add(struct eustall_code_map *map,
					   const struct eustall_code_range *range)
{
	if (!range->size_bytes)
		return NULL;
	unsigned level = 0;
	while (range->size_bytes > UINT64_C(1) << level_shift(level))
		level++;
	map->used_levels |= 1U << level;

	uint64_t first = bucket_key(level, range->address);
	uint64_t last = bucket_key(level, range->address + range->size_bytes - 1);
	EUSTALL_TRY(file_under(map, first, range));
	if (last != first)
		EUSTALL_TRY(file_under(map, last, range));
	EUSTALL_TRY(EUSTALL_APPEND(&map->loads_ns, range->loaded_ns));
	if (range->launched_ns)
		EUSTALL_TRY(EUSTALL_APPEND(&map->loads_ns, range->launched_ns));
	return EUSTALL_APPEND(&map->unloads_ns, range->unloaded_ns);
}

static int compare_entries(const void *left, const void *right)
{
	const struct eustall_code_entry *a = left;
	const struct eustall_code_entry *b = right;
	return a->bucket != b->bucket ? EUSTALL_COMPARE(a->bucket, b->bucket)
				      : EUSTALL_COMPARE(a->range.loaded_ns, b->range.loaded_ns);
}

static int compare_times(const void *a, const void *b)
{
	return EUSTALL_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int64_t build_tree(struct eustall_code_entry *entries, size_t count)
{
	if (!count)
		return INT64_MIN;
	struct eustall_code_entry *root = &entries[count / 2];
	int64_t before = build_tree(entries, count / 2);
	int64_t after = build_tree(root + 1, count - count / 2 - 1);
	int64_t below = EUSTALL_MAX(before, after);
	root->subtree_unloaded_ns = EUSTALL_MAX(root->range.unloaded_ns, below);
	return root->subtree_unloaded_ns;
}

struct eustall_error *eustall_code_map_seal(struct eustall_code_map *map)
{
	EUSTALL_SORT(&map->entries, compare_entries);
	EUSTALL_SORT(&map->loads_ns, compare_times);
	EUSTALL_SORT(&map->unloads_ns, compare_times);

	struct eustall_code_entry *entries = map->entries.items;
	for (size_t first = 0, end = 0; first < map->entries.count; first = end) {
		while (end < map->entries.count && entries[end].bucket == entries[first].bucket)
			end++;
		build_tree(entries + first, end - first);
		EUSTALL_TRY(EUSTALL_APPEND(&map->bucket_starts, first));
	}
	return EUSTALL_APPEND(&map->bucket_starts, map->entries.count);
}

void eustall_code_map_deinit(struct eustall_code_map *map)
{
	free(map->entries.items);
	free(map->bucket_starts.items);
	free(map->loads_ns.items);
	free(map->unloads_ns.items);
	eustall_intern_deinit(&map->buckets);
}

/* The sum of these ranks a candidate. */
enum {
	WAS_LOADED = 1,
	HAS_INSTRUCTION = 2,
	WAS_LAUNCHED = 4,
	BEST_RANK = 7
};

struct search {
	const struct eustall_code_query *query;
	int64_t unloaded_after_ns;
	int rank;
	struct eustall_code_match *match;
};

static uint64_t offset_in(const struct eustall_code_range *range, uint64_t address)
{
	return (address - range->address) & ((address & LOW_48) > LOW_32 ? LOW_48 : LOW_32);
}

static bool can_run(const struct eustall_code_range *range, const struct eustall_code_query *query)
{
	return (range->device == EUSTALL_ANY_DEVICE || range->device == query->device) &&
	       (!range->tile_mask || query->tile >= 32 || range->tile_mask >> query->tile & 1);
}

static void consider(const struct eustall_code_range *range, struct search *search)
{
	const struct eustall_code_query *query = search->query;
	struct eustall_code_match *match = search->match;
	uint64_t offset = offset_in(range, query->address);
	if (offset >= range->size_bytes || range->unloaded_ns < search->unloaded_after_ns ||
	    !can_run(range, query))
		return;
	bool was_launched = (!range->launched_ns || range->launched_ns <= query->times.time_ns) &&
			    !(query->tile < 32 && range->idle_tile_mask >> query->tile & 1);
	int rank = (was_launched ? WAS_LAUNCHED : 0) +
		   (eustall_starts_has(range->starts, offset) ? HAS_INSTRUCTION : 0) +
		   (range->unloaded_ns >= query->times.taken_after_ns ? WAS_LOADED : 0);
	if (rank < search->rank)
		return;
	if (rank > search->rank)
		match->candidate_count = 0;
	search->rank = rank;
	for (size_t i = 0; i < match->candidate_count; i++) {
		const struct eustall_code_range *other = match->candidates[i];
		if (other->kernel == range->kernel && offset_in(other, query->address) == offset) {
			match->candidates[i] =
				range->unloaded_ns > other->unloaded_ns ? range : other;
			return;
		}
	}
	if (match->candidate_count < EUSTALL_MAX_CANDIDATES)
		match->candidates[match->candidate_count++] = range;
}

static void search_tree(const struct eustall_code_entry *entries, size_t count,
			struct search *search)
{
	const struct eustall_code_entry *root = &entries[count / 2];
	if (!count || root->subtree_unloaded_ns < search->unloaded_after_ns ||
	    (search->rank == BEST_RANK && search->match->candidate_count == EUSTALL_MAX_CANDIDATES))
		return;
	search_tree(entries, count / 2, search);
	if (root->range.loaded_ns > search->query->times.time_ns)
		return;
	consider(&root->range, search);
	search_tree(root + 1, count - count / 2 - 1, search);
}

/* Code that was unloaded before this cannot have given the samples. */
static int64_t earliest_ns(const struct eustall_sample_times *times)
{
	return times->since_ns - times->waited_ns - EUSTALL_LATE_SAMPLE_NS;
}

void eustall_code_map_find(const struct eustall_code_map *map,
			   const struct eustall_code_query *query, struct eustall_code_match *ret)
{
	struct search search = { query, earliest_ns(&query->times), .match = ret };
	ret->candidate_count = 0;
	for (uint32_t levels = map->used_levels; levels; levels &= levels - 1) {
		uint64_t key = bucket_key(__builtin_ctz(levels), query->address);
		uint32_t bucket = eustall_intern_find(&map->buckets, &key, sizeof(key));
		if (bucket == EUSTALL_NOT_FOUND)
			continue;
		const size_t *starts = &map->bucket_starts.items[bucket];
		search_tree(map->entries.items + starts[0], starts[1] - starts[0], &search);
	}
	ret->kernel = ret->candidate_count ? EUSTALL_AMBIGUOUS_CODE : EUSTALL_UNKNOWN_CODE;
	ret->offset = 0;
	ret->is_unlaunched = !(search.rank & WAS_LAUNCHED);
	if (ret->candidate_count == 1) {
		ret->kernel = ret->candidates[0]->kernel;
		ret->offset = (uint32_t)offset_in(ret->candidates[0], query->address);
	}
}

static size_t count_before(const int64_t *sorted, size_t count, int64_t time_ns)
{
	size_t low = 0;
	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (sorted[middle] < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static size_t count_unloads_before(const struct eustall_code_map *map, int64_t time_ns)
{
	return count_before(map->unloads_ns.items, map->unloads_ns.count, time_ns);
}

struct eustall_code_epoch eustall_code_map_epoch(const struct eustall_code_map *map,
						 const struct eustall_sample_times *times)
{
	return (struct eustall_code_epoch){ {
		count_before(map->loads_ns.items, map->loads_ns.count, times->time_ns + 1),
		count_unloads_before(map, earliest_ns(times)),
		count_unloads_before(map, times->taken_after_ns),
	} };
}

bool eustall_code_map_has_unload(const struct eustall_code_map *map, int64_t from_ns,
				 int64_t until_ns)
{
	return count_unloads_before(map, from_ns) < count_unloads_before(map, until_ns + 1);
}
