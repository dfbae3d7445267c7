/* Gives the places their source lines and instructions, which only some of them need. */
#include "judge/diff/model.h"
#include "store/code.h"

/* One build of a kernel in one run, in the order of the offsets. */
struct listing {
	EUSTALL_ARRAY(struct eustall_diff_label) labels;
	bool has_lines;
};

static void listing_deinit(struct listing *listing)
{
	free(listing->labels.items);
}

static struct eustall_error *load_listing(struct eustall_diff *diff, struct eustall_store *store,
					  int64_t kernel, bool with_text, struct listing *listing)
{
	if (kernel == EUSTALL_NULL)
		return NULL;
	EUSTALL_TRY(eustall_store_need_listing(store, kernel));
	EUSTALL_FOR_EACH(row, eustall_select_instructions(store, kernel)) {
		struct eustall_diff_label label = { .offset = row->offset,
						    .line = EUSTALL_MAX(row->line, 0) };
		EUSTALL_TRY(eustall_diff_keep(diff, label.line ? row->file : NULL, &label.file));
		EUSTALL_TRY(eustall_diff_keep(diff, with_text ? row->instruction : NULL,
					      &label.instruction));
		EUSTALL_TRY(EUSTALL_APPEND(&listing->labels, label));
		listing->has_lines |= label.line > 0;
	}
	return eustall_store_check(store);
}

static int compare_offsets(const void *left, const void *right)
{
	const struct eustall_diff_label *a = left, *b = right;
	return EUSTALL_COMPARE(a->offset, b->offset);
}

static void apply_label(const struct listing *listing, struct eustall_diff_label *label)
{
	const struct eustall_diff_label *found =
		listing->labels.count ? bsearch(label, listing->labels.items, listing->labels.count,
						sizeof(*label), compare_offsets)
				      : NULL;
	if (found && found->line) {
		label->file = found->file;
		label->line = found->line;
	}
	if (found && found->instruction != EUSTALL_NOT_FOUND)
		label->instruction = found->instruction;
}

/* The later run has the last word, because its source is the one at hand. */
static struct eustall_error *label_places(struct eustall_diff *diff,
					  struct eustall_store *const *stores,
					  struct eustall_diff_kernel *kernel,
					  bool has_lines[EUSTALL_SIDES])
{
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		for (uint32_t build = kernel->first_build; build != EUSTALL_NOT_FOUND;
		     build = diff->builds.items[build].next) {
			struct listing listing EUSTALL_CLEANUP(listing_deinit) = { 0 };
			EUSTALL_TRY(load_listing(diff, stores[side],
						 diff->builds.items[build].ids[side],
						 kernel->match == EUSTALL_MATCH_OFFSET, &listing));
			has_lines[side] |= listing.has_lines;
			struct eustall_diff_place *places =
				diff->places.items + kernel->first_place;
			for (size_t i = 0; i < kernel->place_count; i++)
				if (places[i].build == build)
					apply_label(&listing, &places[i].label);
		}
	}
	return NULL;
}

/* The two builds often come from different checkouts, so files go by their last names. */
static int compare_lines(const void *left, const void *right, void *diff)
{
	const struct eustall_diff_place *a = left, *b = right;
	return EUSTALL_COMPARE(a->label.line, b->label.line)
		       ?: strcmp(basename(eustall_or_empty(
					 eustall_diff_string(diff, a->label.file))),
				 basename(eustall_or_empty(
					 eustall_diff_string(diff, b->label.file))));
}

static void join_lines(struct eustall_diff *diff, struct eustall_diff_kernel *kernel)
{
	struct eustall_diff_place *places = diff->places.items + kernel->first_place;
	qsort_r(places, kernel->place_count, sizeof(*places), compare_lines, diff);
	size_t count = 0;
	for (size_t i = 0; i < kernel->place_count; i++) {
		places[i].label.offset = 0;
		if (!count || compare_lines(&places[count - 1], &places[i], diff) != 0) {
			places[count++] = places[i];
			continue;
		}
		struct eustall_diff_place *line = &places[count - 1];
		for (int side = 0; side < EUSTALL_SIDES; side++)
			eustall_tally_add(&line->change.sides[side], places[i].change.sides[side]);
		if (!eustall_change_lacks(&places[i].change, EUSTALL_AFTER))
			line->label.file = places[i].label.file;
	}
	kernel->place_count = count;
}

struct eustall_error *eustall_diff_match_lines(struct eustall_diff *diff,
					       struct eustall_store *const *stores,
					       struct eustall_diff_kernel *kernel)
{
	bool has_lines[EUSTALL_SIDES] = { 0 };
	if (!eustall_change_lacks(&kernel->part.change, EUSTALL_BEFORE) &&
	    !eustall_change_lacks(&kernel->part.change, EUSTALL_AFTER))
		EUSTALL_TRY(label_places(diff, stores, kernel, has_lines));
	if (has_lines[EUSTALL_BEFORE] && has_lines[EUSTALL_AFTER]) {
		kernel->match = EUSTALL_MATCH_LINE;
		join_lines(diff, kernel);
	} else {
		kernel->place_count = 0;
	}
	return NULL;
}

struct eustall_error *eustall_diff_label_offsets(struct eustall_diff *diff,
						 struct eustall_store *const *stores,
						 struct eustall_diff_kernel *kernel)
{
	return label_places(diff, stores, kernel, (bool[EUSTALL_SIDES]){ 0 });
}
