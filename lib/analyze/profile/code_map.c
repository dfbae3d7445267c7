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
	/** The latest until_ns in the subtree of which this entry is the root. */
	int64_t subtree_until_ns;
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
	EUSTALL_TRY(EUSTALL_APPEND(&map->starts_ns, range->from_ns));
	return EUSTALL_APPEND(&map->ends_ns, range->until_ns);
}

static int compare_entries(const void *left, const void *right)
{
	const struct eustall_code_entry *a = left;
	const struct eustall_code_entry *b = right;
	return a->bucket != b->bucket ? EUSTALL_COMPARE(a->bucket, b->bucket)
				      : EUSTALL_COMPARE(a->range.from_ns, b->range.from_ns);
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
	root->subtree_until_ns = EUSTALL_MAX(root->range.until_ns, below);
	return root->subtree_until_ns;
}

struct eustall_error *eustall_code_map_seal(struct eustall_code_map *map)
{
	EUSTALL_SORT(&map->entries, compare_entries);
	EUSTALL_SORT(&map->starts_ns, compare_times);
	EUSTALL_SORT(&map->ends_ns, compare_times);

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
	free(map->starts_ns.items);
	free(map->ends_ns.items);
	eustall_intern_deinit(&map->buckets);
}

static void consider(const struct eustall_code_range *range, const struct eustall_code_query *query,
		     struct eustall_code_match *match)
{
	uint64_t compared_bits = (query->address & LOW_48) > LOW_32 ? LOW_48 : LOW_32;
	uint64_t offset = (query->address - range->address) & compared_bits;
	if (offset >= range->size_bytes || range->until_ns < query->since_ns ||
	    (range->device != EUSTALL_ANY_DEVICE && range->device != query->device))
		return;
	if (match->kernel == EUSTALL_UNKNOWN_CODE)
		*match = (struct eustall_code_match){ range->kernel, (uint32_t)offset };
	else if (match->kernel != range->kernel || match->offset != offset)
		*match = (struct eustall_code_match){ EUSTALL_AMBIGUOUS_CODE };
}

static void search_tree(const struct eustall_code_entry *entries, size_t count,
			const struct eustall_code_query *query, struct eustall_code_match *match)
{
	const struct eustall_code_entry *root = &entries[count / 2];
	if (!count || root->subtree_until_ns < query->since_ns ||
	    match->kernel == EUSTALL_AMBIGUOUS_CODE)
		return;
	search_tree(entries, count / 2, query, match);
	if (root->range.from_ns > query->time_ns)
		return;
	consider(&root->range, query, match);
	search_tree(root + 1, count - count / 2 - 1, query, match);
}

struct eustall_code_match eustall_code_map_find(const struct eustall_code_map *map,
						const struct eustall_code_query *query)
{
	struct eustall_code_match match = { EUSTALL_UNKNOWN_CODE };
	for (uint32_t levels = map->used_levels; levels; levels &= levels - 1) {
		uint64_t key = bucket_key(__builtin_ctz(levels), query->address);
		uint32_t bucket = eustall_intern_find(&map->buckets, &key, sizeof(key));
		if (bucket == EUSTALL_NOT_FOUND)
			continue;
		const size_t *starts = &map->bucket_starts.items[bucket];
		search_tree(map->entries.items + starts[0], starts[1] - starts[0], query, &match);
	}
	return match;
}

static uint64_t count_before(const int64_t *sorted, size_t count, int64_t time_ns)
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

uint64_t eustall_code_map_epoch(const struct eustall_code_map *map, int64_t since_ns,
				int64_t time_ns)
{
	return count_before(map->starts_ns.items, map->starts_ns.count, time_ns + 1) << 32 |
	       count_before(map->ends_ns.items, map->ends_ns.count, since_ns);
}
