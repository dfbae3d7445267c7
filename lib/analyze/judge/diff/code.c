/* Chooses the pairs whose code is compared, and compares their resources and launches. */
#include "judge/diff/code.h"

#include "judge/launch_phrases.h"
#include "store/code.h"

/* What one run tells of a kernel without its instructions. */
struct outline {
	union eustall_quantity_values quantities;
	/** That of most of its threads. */
	struct eustall_geometry_row shape;
	int64_t shape_count;
};

static struct outline read_outline(struct eustall_store *store, int64_t kernel)
{
	struct outline outline = { eustall_quantities_unknown(), eustall_geometry_null() };
	EUSTALL_FOR_EACH(row, eustall_select_kernel_total(store, kernel))
		outline.quantities = eustall_kernel_quantities(row);
	EUSTALL_FOR_EACH(row, eustall_select_main_geometry(store, kernel))
		outline.shape = *row;
	EUSTALL_FOR_EACH(row, eustall_select_geometries(store, kernel))
		outline.shape_count++;
	return outline;
}

static bool differ(int64_t before, int64_t after)
{
	return before >= 0 && after >= 0 && before != after;
}

static struct eustall_error *compare_quantities(const struct eustall_code_pair *pair,
						struct outline *sides)
{
	struct eustall_diff *diff = pair->diff;
	/* A launch's figure has the local arguments too. */
	if (sides[EUSTALL_BEFORE].shape.local_memory_bytes >= 0 &&
	    sides[EUSTALL_AFTER].shape.local_memory_bytes >= 0)
		for (int side = 0; side < EUSTALL_SIDES; side++)
			sides[side].quantities.local_memory_bytes =
				sides[side].shape.local_memory_bytes;
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++) {
		const char *const *words = eustall_quantities[i].words;
		int64_t before = sides[EUSTALL_BEFORE].quantities.of[i],
			after = sides[EUSTALL_AFTER].quantities.of[i];
		if (!words[0] || !differ(before, after))
			continue;
		struct eustall_phrase text = eustall_phrase(
			"%s%s%s, now %s%s", words[0], eustall_phrase_count(before).text, words[1],
			words[0], eustall_phrase_count(after).text);
		EUSTALL_TRY(eustall_diff_add_code_change(
			pair, (struct eustall_code_words){ eustall_quantities[i].name,
							   .lines = { text.text } }));
		int64_t *numbers = diff->code_changes.items[diff->code_changes.count - 1].numbers;
		numbers[EUSTALL_BEFORE] = before;
		numbers[EUSTALL_AFTER] = after;
	}
	return NULL;
}

static struct eustall_error *compare_launches(const struct eustall_code_pair *pair,
					      const struct outline *sides)
{
	const struct eustall_geometry_row *a = &sides[EUSTALL_BEFORE].shape,
					  *b = &sides[EUSTALL_AFTER].shape;
	if (!differ(a->size_x, b->size_x) && !differ(a->size_y, b->size_y) &&
	    !differ(a->size_z, b->size_z) && !differ(a->count_x, b->count_x) &&
	    !differ(a->count_y, b->count_y) && !differ(a->count_z, b->count_z))
		return NULL;
	struct eustall_phrase shapes[EUSTALL_SIDES], text = { "" };
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		shapes[side] = eustall_phrase_geometry(&sides[side].shape);
		eustall_phrase_append(
			&text, "%s %sas %s%s", side == EUSTALL_BEFORE ? "launched" : ", now",
			sides[side].shape_count > 1 ? "chiefly " : "", shapes[side].text,
			sides[side].shape.group_by_runtime == 1 ? " (the runtime's choice)" : "");
	}
	return eustall_diff_add_code_change(
		pair, (struct eustall_code_words){
			      "launch",
			      .states = { shapes[EUSTALL_BEFORE].text, shapes[EUSTALL_AFTER].text },
			      .lines = { text.text } });
}

/* False unless each run has just one build. A sum of several has no one width or loop. */
static bool find_builds(const struct eustall_diff_kernel *kernel, struct eustall_code_pair *pair)
{
	const struct eustall_diff *diff = pair->diff;
	int counts[EUSTALL_SIDES] = { 0 };
	for (uint32_t i = kernel->first_build; i != EUSTALL_NOT_FOUND;
	     i = diff->builds.items[i].next) {
		for (int side = 0; side < EUSTALL_SIDES; side++) {
			if (diff->builds.items[i].ids[side] == EUSTALL_NULL)
				continue;
			pair->ids[side] = diff->builds.items[i].ids[side];
			counts[side]++;
		}
	}
	return counts[EUSTALL_BEFORE] == 1 && counts[EUSTALL_AFTER] == 1;
}

/* Only those that are at hand, since making one costs more than the rest of a comparison. */
static bool find_views(struct eustall_code_pair *pair)
{
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		const struct eustall_kernel_view *view = pair->views[side] =
			eustall_run_view_find(pair->inputs->views[side], pair->ids[side]);
		if (!view || !view->is_whole || !view->has_text || !view->kernel.has_code)
			return false;
	}
	return true;
}

static struct eustall_error *compare_pair(struct eustall_code_pair *pair)
{
	struct outline sides[EUSTALL_SIDES];
	for (int side = 0; side < EUSTALL_SIDES; side++)
		sides[side] = read_outline(pair->inputs->stores[side], pair->ids[side]);
	pair->is_shader = sides[EUSTALL_BEFORE].quantities.stage > 0 &&
			  sides[EUSTALL_AFTER].quantities.stage > 0;
	EUSTALL_TRY(compare_quantities(pair, sides));
	EUSTALL_TRY(compare_launches(pair, sides));
	if (!find_views(pair))
		return NULL;
	return eustall_diff_compare_loops(pair) ?: eustall_diff_compare_accesses(pair);
}

struct eustall_error *eustall_diff_compare_code(struct eustall_diff *diff,
						const struct eustall_diff_inputs *inputs,
						int64_t most)
{
	int64_t left = EUSTALL_MIN(diff->options.detailed_kernels, most);
	EUSTALL_FOR_EACH_ITEM(kernel, &diff->kernels) {
		struct eustall_code_pair pair = { diff, inputs };
		if (!eustall_change_has_both(&kernel->part.change) || left-- <= 0 ||
		    !find_builds(kernel, &pair))
			continue;
		kernel->is_code_compared = true;
		kernel->first_code_change = diff->code_changes.count;
		EUSTALL_TRY(compare_pair(&pair));
		kernel->code_change_count = diff->code_changes.count - kernel->first_code_change;
	}
	return eustall_store_check(inputs->stores[EUSTALL_BEFORE])
		       ?: eustall_store_check(inputs->stores[EUSTALL_AFTER]);
}
