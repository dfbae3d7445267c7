/* Gives the places their source lines and instructions, which only some of them need. */
#include "judge/diff/sites.h"
#include "store/code.h"
#include "store/write.h"

struct labelling {
	struct eustall_diff *diff;
	struct eustall_diff_inputs *inputs;
	struct eustall_diff_sites runs[EUSTALL_SIDES];
};

static void labelling_deinit(struct labelling *labelling)
{
	for (int side = 0; side < EUSTALL_SIDES; side++)
		eustall_diff_sites_deinit(&labelling->runs[side]);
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

static struct eustall_error *open_files(struct labelling *labelling, enum eustall_side side)
{
	struct eustall_diff_inputs *inputs = labelling->inputs;
	EUSTALL_FOR_EACH_ITEM(file, &labelling->runs[side].files) {
		EUSTALL_TRY(eustall_diff_keep(labelling->diff, file->file->path, &file->path));
		EUSTALL_TRY(
			eustall_sources_get(inputs->sources[side], file->file->id, &file->source));
		if (side == EUSTALL_BEFORE) {
			const struct eustall_line_map *map;
			EUSTALL_TRY(eustall_diff_line_map(inputs, file->file->id, &map));
			file->map = *map;
		} else if (file->source->has_changed) {
			tell(inputs->stores[side], "source_changed", file->source->problem);
		}
	}
	return NULL;
}

/* The run after comes first: its names stand, and lines are followed into its files. */
static struct eustall_error *label_place(const struct labelling *labelling, size_t index)
{
	struct eustall_diff_label *label = &labelling->diff->places.items[index].label;
	for (int side = EUSTALL_AFTER; side >= EUSTALL_BEFORE; side--) {
		struct eustall_diff_site site = labelling->runs[side].sites[index];
		if (!site.line)
			continue;
		const struct eustall_diff_file *file =
			&labelling->runs[side].files.items[site.file];
		if (label->file == EUSTALL_NOT_FOUND) {
			label->file = file->path;
			label->lines[EUSTALL_AFTER] =
				eustall_line_map_follow(&file->map, site.line);
		}
		label->lines[side] = site.line;
		if (site.line <= file->source->lines.count)
			EUSTALL_TRY(eustall_diff_keep(labelling->diff,
						      file->source->lines.items[site.line - 1],
						      &label->texts[side]));
	}
	return NULL;
}

static bool has_lines(const struct labelling *labelling, const struct eustall_diff_kernel *kernel,
		      enum eustall_side side)
{
	for (uint32_t i = kernel->first_build; i != EUSTALL_NOT_FOUND;
	     i = labelling->diff->builds.items[i].next)
		if (labelling->runs[side].listings[i].file_count)
			return true;
	return false;
}

/* The last names of the files whose lines cannot be followed. */
static struct eustall_error *find_lost_files(const struct labelling *labelling,
					     const struct eustall_diff_kernel *kernel,
					     struct eustall_intern *names)
{
	const struct eustall_diff_sites *run = &labelling->runs[EUSTALL_BEFORE];
	for (uint32_t i = kernel->first_build; i != EUSTALL_NOT_FOUND;
	     i = labelling->diff->builds.items[i].next) {
		for (uint32_t j = 0; j < run->listings[i].file_count; j++) {
			const struct eustall_diff_file *file =
				&run->files.items[run->listed_files
							  .items[run->listings[i].first_file + j]];
			const char *name = basename(file->file->path);
			if (file->map.is_lost)
				EUSTALL_TRY(eustall_intern_add(names, name, strlen(name) + 1,
							       &(uint32_t){ 0 }));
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
		eustall_tally_add(&line->sides[side], place->sides[side]);
		line->label.lines[side] = line->label.lines[side] ?: place->label.lines[side];
		if (line->label.texts[side] == EUSTALL_NOT_FOUND)
			line->label.texts[side] = place->label.texts[side];
	}
	if (place->sides[EUSTALL_AFTER].samples)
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

static struct eustall_error *match_lines(const struct labelling *labelling,
					 struct eustall_diff_kernel *kernel)
{
	if (!has_lines(labelling, kernel, EUSTALL_BEFORE) ||
	    !has_lines(labelling, kernel, EUSTALL_AFTER)) {
		kernel->place_count = 0;
		return NULL;
	}
	kernel->match = EUSTALL_MATCH_LINE;
	struct eustall_intern lost_files EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };
	EUSTALL_TRY(find_lost_files(labelling, kernel, &lost_files));
	forget_lost_lines(labelling->diff, labelling->inputs->stores[EUSTALL_BEFORE], kernel,
			  &lost_files);
	join_lines(labelling->diff, kernel);
	return NULL;
}

struct eustall_error *eustall_diff_label_places(struct eustall_diff *diff,
						struct eustall_diff_inputs *inputs)
{
	struct labelling labelling EUSTALL_CLEANUP(labelling_deinit) = { diff, inputs };
	EUSTALL_TRY(eustall_diff_read_sites(diff, inputs->views, labelling.runs));
	EUSTALL_TRY(open_files(&labelling, EUSTALL_AFTER));
	EUSTALL_TRY(open_files(&labelling, EUSTALL_BEFORE));
	EUSTALL_FOR_EACH_ITEM(kernel, &diff->kernels) {
		for (size_t i = 0; i < kernel->place_count; i++)
			EUSTALL_TRY(label_place(&labelling, kernel->first_place + i));
		if (kernel->match != EUSTALL_MATCH_OFFSET)
			EUSTALL_TRY(match_lines(&labelling, kernel));
	}
	return eustall_store_check(inputs->stores[EUSTALL_BEFORE])
		       ?: eustall_store_check(inputs->stores[EUSTALL_AFTER]);
}
