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

static struct eustall_error *follow_file(struct eustall_diff_inputs *inputs, int64_t file_id,
					 struct eustall_line_map *map)
{
	int64_t ids[EUSTALL_SIDES] = { file_id, EUSTALL_NULL };
	EUSTALL_FOR_EACH(file, eustall_select_file(inputs->stores[EUSTALL_BEFORE], file_id))
		ids[EUSTALL_AFTER] =
			eustall_store_find_file(inputs->stores[EUSTALL_AFTER], file->path);
	if (ids[EUSTALL_AFTER] == EUSTALL_NULL)
		return NULL;
	const struct eustall_source *earlier, *later;
	EUSTALL_TRY(eustall_sources_get(inputs->sources[EUSTALL_BEFORE], ids[EUSTALL_BEFORE],
					&earlier));
	EUSTALL_TRY(
		eustall_sources_get(inputs->sources[EUSTALL_AFTER], ids[EUSTALL_AFTER], &later));
	/* One file on the disk is the text of only one of the runs. */
	if (!earlier->lines.count || !later->lines.count ||
	    (earlier->found_path &&
	     (!later->found_path || strcmp(earlier->found_path, later->found_path) == 0)))
		return NULL;
	return eustall_line_map_build(earlier, later, map);
}

struct eustall_error *eustall_diff_line_map(struct eustall_diff_inputs *inputs, int64_t file_id,
					    const struct eustall_line_map **ret)
{
	uint32_t index;
	EUSTALL_TRY(EUSTALL_RESERVE(&inputs->line_maps, 1));
	EUSTALL_TRY(eustall_intern_add(&inputs->mapped_files, &file_id, sizeof(file_id), &index));
	struct eustall_line_map *map = &inputs->line_maps.items[index];
	*ret = map;
	if (index == inputs->line_maps.count)
		inputs->line_maps.items[inputs->line_maps.count++] = (struct eustall_line_map){ 0 };
	/* The other run's file may have come to light since the last try. */
	return map->later_lines.count ? NULL : follow_file(inputs, file_id, map);
}

static struct eustall_error *load_listing(struct eustall_diff *diff,
					  struct eustall_diff_inputs *inputs,
					  enum eustall_side side, int64_t kernel, bool with_text,
					  struct listing *listing)
{
	if (kernel == EUSTALL_NULL)
		return NULL;
	struct eustall_store *store = inputs->stores[side];
	EUSTALL_TRY(eustall_store_need_listing(store, kernel));
	const struct eustall_line_map *map = NULL;
	int64_t mapped_file = EUSTALL_NULL;
	EUSTALL_FOR_EACH(row, eustall_select_instructions(store, kernel)) {
		uint32_t line = row->file && row->line > 0
					? (uint32_t)EUSTALL_MIN(row->line, UINT32_MAX)
					: 0;
		struct eustall_diff_label label = {
			.offset = row->offset, .texts = { EUSTALL_NOT_FOUND, EUSTALL_NOT_FOUND }
		};
		label.lines[side] = line;
		EUSTALL_TRY(eustall_diff_keep(diff, line ? row->file : NULL, &label.file));
		EUSTALL_TRY(eustall_diff_keep(diff, with_text ? row->instruction : NULL,
					      &label.instruction));
		if (line && side == EUSTALL_BEFORE) {
			if (!map || row->file_id != mapped_file)
				EUSTALL_TRY(eustall_diff_line_map(
					inputs, mapped_file = row->file_id, &map));
			label.lines[EUSTALL_AFTER] = eustall_line_map_follow(map, line);
		}
		const struct eustall_source *source = NULL;
		if (line)
			EUSTALL_TRY(
				eustall_sources_get(inputs->sources[side], row->file_id, &source));
		/* Without a map, a file on the disk is taken for the later text. */
		if (source && line <= source->lines.count &&
		    (!map || map->later_lines.count || !source->found_path))
			EUSTALL_TRY(eustall_diff_keep(diff, source->lines.items[line - 1],
						      &label.texts[side]));
		EUSTALL_TRY(EUSTALL_APPEND(&listing->labels, label));
		listing->has_lines |= line > 0;
	}
	return eustall_store_check(store);
}

static int compare_offsets(const void *left, const void *right)
{
	const struct eustall_diff_label *a = left, *b = right;
	return EUSTALL_COMPARE(a->offset, b->offset);
}

static void apply_label(const struct listing *listing, enum eustall_side side,
			struct eustall_diff_label *label)
{
	const struct eustall_diff_label *found =
		listing->labels.count ? bsearch(label, listing->labels.items, listing->labels.count,
						sizeof(*label), compare_offsets)
				      : NULL;
	if (!found)
		return;
	if (label->instruction == EUSTALL_NOT_FOUND)
		label->instruction = found->instruction;
	if (found->file != EUSTALL_NOT_FOUND && label->file == EUSTALL_NOT_FOUND) {
		label->file = found->file;
		label->lines[EUSTALL_AFTER] = found->lines[EUSTALL_AFTER];
	}
	label->lines[side] = found->lines[side] ?: label->lines[side];
	label->texts[side] = found->texts[side];
}

/* The run after comes first: its names stand, and lines are followed into its files. */
static struct eustall_error *label_places(struct eustall_diff *diff,
					  struct eustall_diff_inputs *inputs,
					  struct eustall_diff_kernel *kernel,
					  bool has_lines[EUSTALL_SIDES])
{
	struct eustall_diff_place *places = diff->places.items + kernel->first_place;
	for (int side = EUSTALL_AFTER; side >= EUSTALL_BEFORE; side--) {
		for (size_t first = 0, end = 0; first < kernel->place_count; first = end) {
			struct listing listing EUSTALL_CLEANUP(listing_deinit) = { 0 };
			EUSTALL_TRY(load_listing(diff, inputs, side,
						 diff->builds.items[places[first].build].ids[side],
						 kernel->match == EUSTALL_MATCH_OFFSET, &listing));
			has_lines[side] |= listing.has_lines;
			for (;
			     end < kernel->place_count && places[end].build == places[first].build;
			     end++)
				apply_label(&listing, side, &places[end].label);
		}
	}
	return NULL;
}

/* The two builds often come from different checkouts, so files go by their last names. */
static int compare_lines(const void *left, const void *right, void *diff)
{
	const struct eustall_diff_label *a = &((const struct eustall_diff_place *)left)->label;
	const struct eustall_diff_label *b = &((const struct eustall_diff_place *)right)->label;
	return EUSTALL_COMPARE(a->lines[EUSTALL_AFTER], b->lines[EUSTALL_AFTER])
		       ?: EUSTALL_COMPARE(eustall_diff_line(a), eustall_diff_line(b))
		       ?: strcmp(basename(eustall_or_empty(eustall_diff_string(diff, a->file))),
				 basename(eustall_or_empty(eustall_diff_string(diff, b->file))));
}

static void join_place(struct eustall_diff_place *line, const struct eustall_diff_place *place)
{
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		eustall_tally_add(&line->change.sides[side], place->change.sides[side]);
		line->label.lines[side] = line->label.lines[side] ?: place->label.lines[side];
		if (line->label.texts[side] == EUSTALL_NOT_FOUND)
			line->label.texts[side] = place->label.texts[side];
	}
	if (!eustall_change_lacks(&place->change, EUSTALL_AFTER))
		line->label.file = place->label.file;
}

static void join_lines(struct eustall_diff *diff, struct eustall_diff_kernel *kernel)
{
	struct eustall_diff_place *places = diff->places.items + kernel->first_place;
	qsort_r(places, kernel->place_count, sizeof(*places), compare_lines, diff);
	size_t count = 0;
	for (size_t i = 0; i < kernel->place_count; i++) {
		places[i].label.offset = 0;
		if (count && compare_lines(&places[count - 1], &places[i], diff) == 0)
			join_place(&places[count - 1], &places[i]);
		else
			places[count++] = places[i];
	}
	kernel->place_count = count;
}

struct eustall_error *eustall_diff_match_lines(struct eustall_diff *diff,
					       struct eustall_diff_inputs *inputs,
					       struct eustall_diff_kernel *kernel)
{
	bool has_lines[EUSTALL_SIDES] = { 0 };
	if (eustall_change_has_both(&kernel->part.change))
		EUSTALL_TRY(label_places(diff, inputs, kernel, has_lines));
	if (has_lines[EUSTALL_BEFORE] && has_lines[EUSTALL_AFTER]) {
		kernel->match = EUSTALL_MATCH_LINE;
		join_lines(diff, kernel);
	} else {
		kernel->place_count = 0;
	}
	return NULL;
}

struct eustall_error *eustall_diff_label_offsets(struct eustall_diff *diff,
						 struct eustall_diff_inputs *inputs,
						 struct eustall_diff_kernel *kernel)
{
	return label_places(diff, inputs, kernel, (bool[EUSTALL_SIDES]){ 0 });
}
