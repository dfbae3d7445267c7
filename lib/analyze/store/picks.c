#include "store/picks.h"

#include "store/connection.h"

struct key {
	uint32_t kernel, arguments;
	struct eustall_geometry geometry;
};

struct eustall_pick_sum {
	int64_t launches;
	uint32_t earlier, picks;
};

static uint32_t small_or(int64_t number, uint32_t otherwise)
{
	return number >= 0 && number <= UINT32_MAX ? (uint32_t)number : otherwise;
}

/* A last group that is no smaller than the rest is damage, and leaves the launch's size unknown. */
static struct eustall_geometry geometry_of(const struct eustall_launch_row *row)
{
	struct eustall_geometry geometry = {
		{ small_or(row->size_x, 0), small_or(row->size_y, 0), small_or(row->size_z, 0) },
		.local_memory_bytes = small_or(row->local_memory_bytes, EUSTALL_UNKNOWN_BYTES),
	};
	const int64_t count[] = { row->count_x, row->count_y, row->count_z },
		      last[] = { row->last_x, row->last_y, row->last_z };
	for (int i = 0; i < 3; i++)
		if (small_or(eustall_or_zero(last[i]), UINT32_MAX) >=
		    EUSTALL_MAX(geometry.group_size[i], 1))
			return geometry;
	for (int i = 0; i < 3; i++) {
		geometry.group_count[i] = small_or(count[i], 0);
		geometry.last_group_size[i] = small_or(last[i], 0);
	}
	return geometry;
}

struct eustall_error *eustall_pick_sums_add(struct eustall_pick_sums *picks,
					    const struct eustall_launch_row *launch,
					    uint32_t arguments, int64_t launches, int64_t count)
{
	struct key key = { (uint32_t)launch->kernel, arguments, geometry_of(launch) };
	while (picks->latest.count <= key.kernel)
		EUSTALL_TRY(EUSTALL_APPEND(&picks->latest, 0));
	EUSTALL_TRY(EUSTALL_RESERVE(&picks->sums, 1));
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&picks->keys, &key, sizeof(key), &number));
	if (number == picks->sums.count) {
		picks->sums.items[picks->sums.count++] =
			(struct eustall_pick_sum){ 0, picks->latest.items[key.kernel] };
		picks->latest.items[key.kernel] = number + 1;
	}
	struct eustall_pick_sum *sum = &picks->sums.items[number];
	if (__builtin_add_overflow(sum->picks, count, &sum->picks))
		sum->picks = UINT32_MAX;
	return __builtin_add_overflow(sum->launches, launches, &sum->launches)
		       ? eustall_error_new("the launches add up to more than 2^63")
		       : NULL;
}

uint32_t eustall_store_add_arguments(struct eustall_store *store, const char *text)
{
	uint32_t number;
	return text && eustall_store_fail(store, eustall_intern_add(&store->picks.arguments, text,
								    strlen(text) + 1, &number))
		       ? number + 1
		       : 0;
}

const char *eustall_pick_sums_text(const struct eustall_pick_sums *picks, uint32_t arguments)
{
	return arguments ? eustall_intern_key(&picks->arguments, arguments - 1) : NULL;
}

struct eustall_error *eustall_store_list_launches(struct eustall_store *store, int64_t kernel,
						  eustall_like_launches_list *list)
{
	const struct eustall_pick_sums *picks = &store->picks;
	if (!picks->sums.count)
		return NULL;
	uint64_t launched = (uint64_t)eustall_store_run(
		store,
		"SELECT n.id FROM kernels AS k JOIN launched_kernels AS n USING (identity) WHERE k.id = :kernel",
		EUSTALL_WITH(.kernel = kernel));
	for (uint32_t link = launched < picks->latest.count ? picks->latest.items[launched] : 0;
	     link; link = picks->sums.items[link - 1].earlier) {
		struct key key;
		memcpy(&key, eustall_intern_key(&picks->keys, link - 1), sizeof(key));
		EUSTALL_TRY(EUSTALL_APPEND(
			list, (struct eustall_like_launches){
				      key.geometry, eustall_pick_sums_text(picks, key.arguments),
				      picks->sums.items[link - 1].launches,
				      picks->sums.items[link - 1].picks }));
	}
	return NULL;
}

void eustall_pick_sums_deinit(struct eustall_pick_sums *picks)
{
	eustall_intern_deinit(&picks->arguments);
	eustall_intern_deinit(&picks->keys);
	free(picks->sums.items);
	free(picks->latest.items);
}
