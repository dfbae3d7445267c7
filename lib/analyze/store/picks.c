#include "store/picks.h"

#include "store/connection.h"

struct key {
	uint32_t kernel, arguments;
	struct eustall_geometry geometry;
};

struct eustall_pick_sum {
	int64_t launches;
	uint32_t earlier;
};

static uint32_t small_or(int64_t number, uint32_t otherwise)
{
	return number >= 0 && number <= UINT32_MAX ? (uint32_t)number : otherwise;
}

/* Of any row with EUSTALL_GEOMETRY_COLUMNS. */
#define GEOMETRY_OF(row)                                                                        \
	((struct eustall_geometry){ { small_or((row)->size_x, 0), small_or((row)->size_y, 0),   \
				      small_or((row)->size_z, 0) },                             \
				    { small_or((row)->count_x, 0), small_or((row)->count_y, 0), \
				      small_or((row)->count_z, 0) },                            \
				    small_or((row)->local_memory_bytes, EUSTALL_UNKNOWN_BYTES) })

struct eustall_error *eustall_pick_sums_add(struct eustall_pick_sums *picks,
					    const struct eustall_launch_row *launch,
					    uint32_t arguments, int64_t launches)
{
	struct key key = { (uint32_t)launch->kernel, arguments, GEOMETRY_OF(launch) };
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
	int64_t *sum = &picks->sums.items[number].launches;
	return __builtin_add_overflow(*sum, launches, sum)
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
	EUSTALL_FOR_EACH(row, eustall_select_geometries_without_picks(store, kernel))
		EUSTALL_TRY(EUSTALL_APPEND(
			list, (struct eustall_like_launches){ GEOMETRY_OF(row), NULL,
							      row->launches_without_picks }));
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
				      picks->sums.items[link - 1].launches }));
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
