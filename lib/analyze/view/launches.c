/* How a kernel was run, as its replay takes it. */
#include <string.h>

#include "store/arguments.h"
#include "store/picks.h"
#include "view/steps.h"

/* Only a database that was tampered with has parts that overlap or lie outside. It gives none. */
static struct eustall_error *read_layout(struct eustall_store *store,
					 const struct eustall_kernel_total_row *kernel,
					 struct eustall_payload_layout *ret)
{
	EUSTALL_ARRAY(struct eustall_parameter) parts EUSTALL_FREE_ITEMS = { 0 };
	int64_t end = 0;
	EUSTALL_FOR_EACH(row, eustall_select_payload(store, kernel->id)) {
		if (row->offset < end || row->size_bytes <= 0 ||
		    row->size_bytes > EUSTALL_MAX_PAYLOAD_BYTES - row->offset)
			return NULL;
		end = row->offset + row->size_bytes;
		EUSTALL_TRY(EUSTALL_APPEND(&parts,
					   (struct eustall_parameter){
						   (uint16_t)row->offset, (uint16_t)row->size_bytes,
						   (enum eustall_parameter_kind)row->kind }));
	}
	*ret = (struct eustall_payload_layout){ EUSTALL_TAKE(parts.items), (uint32_t)parts.count,
						eustall_small_or_zero(kernel->inline_payload_bytes,
								      EUSTALL_MAX_PAYLOAD_BYTES) };
	return NULL;
}

/* Those that are most alike become neighbours. */
static int compare_contents(const void *left, const void *right)
{
	const struct eustall_like_launches *a = left, *b = right;
	int order = !a->arguments - !b->arguments;
	order = order
			?: EUSTALL_COMPARE(eustall_geometry_items(&b->geometry),
					   eustall_geometry_items(&a->geometry));
	order = order ?: memcmp(&a->geometry, &b->geometry, sizeof(a->geometry));
	return order ?: strcmp(eustall_or_empty(a->arguments), eustall_or_empty(b->arguments));
}

static int compare_weights(const void *left, const void *right)
{
	const struct eustall_like_launches *a = left, *b = right;
	return EUSTALL_COMPARE(b->launches, a->launches) ?: compare_contents(a, b);
}

/* The one in the middle of these stands for them all. */
static struct eustall_like_launches join(const struct eustall_like_launches *first,
					 const struct eustall_like_launches *end)
{
	int64_t launches = 0;
	uint32_t picks = 0;
	for (const struct eustall_like_launches *one = first; one < end; one++) {
		if (__builtin_add_overflow(picks, one->picks, &picks))
			picks = UINT32_MAX;
		if (__builtin_add_overflow(launches, one->launches, &launches))
			launches = INT64_MAX;
	}
	for (int64_t left = launches / 2; first->launches <= left; first++)
		left -= first->launches;
	return (struct eustall_like_launches){ first->geometry, first->arguments, launches, picks };
}

/* A launch counts for itself and for its size, so that a few large ones are not lost among many. */
static double mass_of(const struct eustall_like_launches *one, double mean_items)
{
	return (double)one->launches * (mean_items + 1 + eustall_geometry_items(&one->geometry));
}

/*
 * Keeping only the heaviest would skew every mean. So neighbours are joined, in stretches of equal
 * mass. One more stretch starts where the arguments become unknown.
 */
static void thin_out(eustall_like_launches_list *list)
{
	double launches = 0, items = 0, mass = 0, passed = 0;
	EUSTALL_FOR_EACH_ITEM(one, list) {
		launches += (double)one->launches;
		items += (double)one->launches * eustall_geometry_items(&one->geometry);
	}
	EUSTALL_FOR_EACH_ITEM(one, list)
		mass += mass_of(one, items / launches);
	struct eustall_like_launches *all = list->items;
	size_t kept = 0, first = 0;
	for (size_t i = 0, last_stretch = 0; i < list->count; i++) {
		double own = mass_of(&all[i], items / launches);
		size_t stretch = EUSTALL_MIN((size_t)((passed + own / 2) / mass *
						      (EUSTALL_MAX_LAUNCH_SAMPLES - 1)),
					     EUSTALL_MAX_LAUNCH_SAMPLES - 2) +
				 !all[i].arguments;
		if (i && stretch > last_stretch) {
			all[kept++] = join(&all[first], &all[i]);
			first = i;
		}
		last_stretch = stretch;
		passed += own;
	}
	all[kept] = join(&all[first], &all[list->count]);
	list->count = kept + 1;
}

static struct eustall_error *make_sample(const struct eustall_like_launches *like,
					 struct eustall_launch_sample *sample)
{
	*sample = (struct eustall_launch_sample){ like->geometry, (double)like->launches,
						  like->arguments, .picks = like->picks };
	int size = eustall_arguments_from_text(eustall_or_empty(like->arguments), NULL, NULL);
	if (size <= 0)
		return NULL;
	sample->bytes = calloc((size_t)size, 1);
	sample->states = calloc((size_t)size, sizeof(*sample->states));
	if (!sample->bytes || !sample->states)
		return eustall_error_nomem();
	sample->size = (uint32_t)eustall_arguments_from_text(like->arguments, sample->bytes,
							     sample->states);
	return NULL;
}

static struct eustall_error *read_samples(struct eustall_store *store, int64_t kernel,
					  struct eustall_kernel_launches *launches)
{
	eustall_like_launches_list list EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_store_list_launches(store, kernel, &list));
	if (!list.count)
		return NULL;
	EUSTALL_SORT(&list, compare_contents);
	if (list.count > EUSTALL_MAX_LAUNCH_SAMPLES)
		thin_out(&list);
	EUSTALL_SORT(&list, compare_weights);
	if (!(launches->samples = calloc(list.count, sizeof(*launches->samples))))
		return eustall_error_nomem();
	EUSTALL_FOR_EACH_ITEM(like, &list)
		EUSTALL_TRY(make_sample(like, &launches->samples[launches->count++]));
	return NULL;
}

struct eustall_error *eustall_view_read_launches(struct eustall_store *store,
						 const struct eustall_kernel_total_row *kernel,
						 struct eustall_kernel_launches *ret)
{
	*ret = (struct eustall_kernel_launches){
		.simd_width = eustall_small_or_zero(kernel->simd_width, EUSTALL_MAX_LANES)
				      ?: EUSTALL_MAX_LANES,
		.required_size = { eustall_small_or_zero(kernel->group_x, UINT16_MAX),
				   eustall_small_or_zero(kernel->group_y, UINT16_MAX),
				   eustall_small_or_zero(kernel->group_z, UINT16_MAX) },
	};
	EUSTALL_TRY(read_layout(store, kernel, &ret->layout));
	return read_samples(store, kernel->id, ret);
}

void eustall_view_free_launches(struct eustall_kernel_launches *launches)
{
	for (uint32_t i = 0; i < launches->count; i++) {
		free(launches->samples[i].bytes);
		free(launches->samples[i].states);
	}
	free(launches->samples);
	free(launches->layout.parameters);
}
