/* Gives the places their source lines and instructions, which only some of them need. */
#include "judge/diff/model.h"
#include "store/code.h"
#include "store/write.h"

/* One build of a kernel in one run, in the order of the offsets. */
struct listing {
	EUSTALL_ARRAY(struct eustall_diff_label) labels;
};

/* What the listings of one kernel tell about its lines. */
struct lines {
	bool exist[EUSTALL_SIDES];
	/** The last names of the files whose lines cannot be followed. */
	struct eustall_intern lost_files;
};

static void lines_deinit(struct lines *lines)
{
	eustall_intern_deinit(&lines->lost_files);
}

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
	bool has_digests = *earlier->digest.hex && *later->digest.hex;
	bool is_edited = has_digests ? strcmp(earlier->digest.hex, later->digest.hex) != 0
				     : earlier->has_changed || later->has_changed;
	bool has_texts = earlier->lines.count && later->lines.count;
	map->is_lost = is_edited && !has_texts;
	return has_texts ? eustall_line_map_build(earlier, later, map) : NULL;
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

static void tell(struct eustall_store *store, const char *kind, const char *detail)
{
	eustall_store_add_notice(store, &(struct eustall_notice_row){ "", kind, EUSTALL_NULL,
								      EUSTALL_NULL, detail });
}

/* `map` is only for the run before. */
static struct eustall_error *open_file(struct eustall_diff_inputs *inputs, enum eustall_side side,
				       int64_t file_id, const char *path, struct lines *lines,
				       const struct eustall_source **source_ret,
				       const struct eustall_line_map **map_ret)
{
	EUSTALL_TRY(eustall_sources_get(inputs->sources[side], file_id, source_ret));
	if (side == EUSTALL_AFTER)
		return NULL;
	EUSTALL_TRY(eustall_diff_line_map(inputs, file_id, map_ret));
	const char *name = basename(path);
	return (*map_ret)->is_lost ? eustall_intern_add(&lines->lost_files, name, strlen(name) + 1,
							&(uint32_t){ 0 })
				   : NULL;
}

static struct eustall_error *load_listing(struct eustall_diff *diff,
					  struct eustall_diff_inputs *inputs,
					  enum eustall_side side, int64_t kernel, bool with_text,
					  struct lines *lines, struct listing *listing)
{
	if (kernel == EUSTALL_NULL)
		return NULL;
	struct eustall_store *store = inputs->stores[side];
	const struct eustall_kernel_view *view;
	EUSTALL_TRY(eustall_run_view_whole(inputs->views[side], kernel, &view));
	const struct eustall_line_map *map = NULL;
	const struct eustall_source *source = NULL;
	int64_t file_id = EUSTALL_NULL, told_file = EUSTALL_NULL;
	EUSTALL_FOR_EACH_ITEM(row, &view->places) {
		if (!row->is_instruction)
			continue;
		struct eustall_view_frame site = eustall_view_site(view, row);
		uint32_t line = site.file->path ? site.line : 0;
		struct eustall_diff_label label = {
			.offset = row->offset, .texts = { EUSTALL_NOT_FOUND, EUSTALL_NOT_FOUND }
		};
		label.lines[side] = line;
		EUSTALL_TRY(eustall_diff_keep(diff, line ? site.file->path : NULL, &label.file));
		EUSTALL_TRY(eustall_diff_keep(diff, with_text ? eustall_view_text(view, row) : NULL,
					      &label.instruction));
		if (line && (!source || site.file->id != file_id))
			EUSTALL_TRY(open_file(inputs, side, file_id = site.file->id,
					      site.file->path, lines, &source, &map));
		if (line && map)
			label.lines[EUSTALL_AFTER] = eustall_line_map_follow(map, line);
		if (line && !map && source->has_changed && told_file != file_id) {
			tell(store, "source_changed", source->problem);
			told_file = file_id;
		}
		if (line && line <= source->lines.count)
			EUSTALL_TRY(eustall_diff_keep(diff, source->lines.items[line - 1],
						      &label.texts[side]));
		EUSTALL_TRY(EUSTALL_APPEND(&listing->labels, label));
		lines->exist[side] |= line > 0;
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
					  struct eustall_diff_kernel *kernel, struct lines *lines)
{
	struct eustall_diff_place *places = diff->places.items + kernel->first_place;
	for (int side = EUSTALL_AFTER; side >= EUSTALL_BEFORE; side--) {
		for (size_t first = 0, end = 0; first < kernel->place_count; first = end) {
			struct listing listing EUSTALL_CLEANUP(listing_deinit) = { 0 };
			EUSTALL_TRY(load_listing(diff, inputs, side,
						 diff->builds.items[places[first].build].ids[side],
						 kernel->match == EUSTALL_MATCH_OFFSET, lines,
						 &listing));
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

/* A number means another line in each run, so such a file is compared only as a whole. */
static void forget_lost_lines(struct eustall_diff *diff, struct eustall_store *before,
			      const struct eustall_diff_kernel *kernel,
			      const struct eustall_intern *lost_files)
{
	for (uint32_t i = 0; i < eustall_intern_count(lost_files); i++)
		tell(before, "lines_lost", eustall_intern_key(lost_files, i));
	for (size_t i = 0; i < kernel->place_count; i++) {
		struct eustall_diff_label *label =
			&diff->places.items[kernel->first_place + i].label;
		const char *name =
			basename(eustall_or_empty(eustall_diff_string(diff, label->file)));
		if (eustall_intern_find(lost_files, name, strlen(name) + 1) == EUSTALL_NOT_FOUND)
			continue;
		for (int side = 0; side < EUSTALL_SIDES; side++) {
			label->lines[side] = 0;
			label->texts[side] = EUSTALL_NOT_FOUND;
		}
	}
}

struct eustall_error *eustall_diff_match_lines(struct eustall_diff *diff,
					       struct eustall_diff_inputs *inputs,
					       struct eustall_diff_kernel *kernel)
{
	struct lines lines EUSTALL_CLEANUP(lines_deinit) = { 0 };
	if (eustall_change_has_both(&kernel->part.change))
		EUSTALL_TRY(label_places(diff, inputs, kernel, &lines));
	if (lines.exist[EUSTALL_BEFORE] && lines.exist[EUSTALL_AFTER]) {
		kernel->match = EUSTALL_MATCH_LINE;
		forget_lost_lines(diff, inputs->stores[EUSTALL_BEFORE], kernel, &lines.lost_files);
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
	struct lines lines EUSTALL_CLEANUP(lines_deinit) = { 0 };
	return label_places(diff, inputs, kernel, &lines);
}
