#include "judge/diff/sites.h"

#include "base/threads.h"

struct reading {
	/* Only the thread of the run after writes to it. */
	struct eustall_diff *diff;
	struct eustall_run_view *const *views;
	struct eustall_diff_sites *runs;
	struct eustall_error *errors[EUSTALL_SIDES];
};

void eustall_diff_sites_deinit(struct eustall_diff_sites *sites)
{
	free(sites->listings);
	free(sites->sites);
	free(sites->listed_files.items);
	free(sites->files.items);
	eustall_intern_deinit(&sites->file_ids);
}

static struct eustall_error *plan_listings(const struct eustall_diff *diff, enum eustall_side side,
					   struct eustall_diff_sites *run)
{
	run->listings = calloc(diff->builds.count + 1, sizeof(*run->listings));
	run->sites = calloc(diff->places.count + 1, sizeof(*run->sites));
	if (!run->listings || !run->sites)
		return eustall_error_nomem();
	EUSTALL_FOR_EACH_ITEM(kernel, &diff->kernels) {
		for (size_t i = kernel->first_place; i < kernel->first_place + kernel->place_count;
		     i++) {
			uint32_t build = diff->places.items[i].build;
			struct eustall_diff_listing *listing = &run->listings[build];
			listing->kernel = diff->builds.items[build].ids[side];
			listing->wants_text = kernel->match == EUSTALL_MATCH_OFFSET;
			if (listing->kernel != EUSTALL_NULL && !listing->place_count++)
				listing->first_place = (uint32_t)i;
		}
	}
	return NULL;
}

/* NULL if no instruction starts there. */
static const struct eustall_view_place *instruction_at(const struct eustall_kernel_view *view,
						       const struct eustall_diff_place *place)
{
	uint32_t index = eustall_view_seek(view, place->label.offset);
	const struct eustall_view_place *found =
		index < view->places.count ? &view->places.items[index] : NULL;
	return found && found->offset == place->label.offset && found->is_instruction ? found
										      : NULL;
}

static struct eustall_error *keep_texts(struct eustall_diff *diff,
					const struct eustall_diff_listing *listing,
					const struct eustall_kernel_view *view)
{
	for (uint32_t i = 0; i < listing->place_count; i++) {
		struct eustall_diff_place *place = &diff->places.items[listing->first_place + i];
		const struct eustall_view_place *found = instruction_at(view, place);
		if (found)
			EUSTALL_TRY(eustall_diff_keep(diff, eustall_view_text(view, found),
						      &place->label.instruction));
	}
	return NULL;
}

static struct eustall_error *find_site(struct eustall_diff_sites *run,
				       const struct eustall_kernel_view *view,
				       const struct eustall_view_place *instruction,
				       struct eustall_diff_site *site)
{
	struct eustall_view_frame frame = eustall_view_site(view, instruction);
	site->line = frame.file->path ? frame.line : 0;
	/* Neighbours mostly share their file. */
	if (!site->line ||
	    (site->file < run->files.count && run->files.items[site->file].file == frame.file))
		return NULL;
	EUSTALL_TRY(eustall_intern_add(&run->file_ids, &frame.file->id, sizeof(frame.file->id),
				       &site->file));
	return site->file < run->files.count
		       ? NULL
		       : EUSTALL_APPEND(&run->files, (struct eustall_diff_file){
							     frame.file, EUSTALL_NOT_FOUND });
}

static struct eustall_error *keep_sites(const struct eustall_diff *diff,
					struct eustall_diff_sites *run, uint32_t build,
					const struct eustall_kernel_view *view)
{
	struct eustall_diff_listing *listing = &run->listings[build];
	struct eustall_diff_site site = { 0 };
	listing->first_file = (uint32_t)run->listed_files.count;
	EUSTALL_FOR_EACH_ITEM(instruction, &view->places) {
		EUSTALL_TRY(find_site(run, view, instruction, &site));
		if (!site.line || run->files.items[site.file].build == build)
			continue;
		run->files.items[site.file].build = build;
		EUSTALL_TRY(EUSTALL_APPEND(&run->listed_files, site.file));
		listing->file_count++;
	}
	for (uint32_t i = listing->first_place; i < listing->first_place + listing->place_count;
	     i++) {
		const struct eustall_view_place *found =
			instruction_at(view, &diff->places.items[i]);
		if (!found)
			continue;
		EUSTALL_TRY(find_site(run, view, found, &site));
		run->sites[i] = site;
	}
	return NULL;
}

static int compare_builds(const void *left, const void *right, void *listings)
{
	const struct eustall_diff_listing *all = listings;
	return EUSTALL_COMPARE(all[*(const uint32_t *)left].kernel,
			       all[*(const uint32_t *)right].kernel);
}

static struct eustall_error *read_run(const struct reading *reading, enum eustall_side side)
{
	struct eustall_diff *diff = reading->diff;
	struct eustall_diff_sites *run = &reading->runs[side];
	EUSTALL_TRY(plan_listings(diff, side, run));
	EUSTALL_ARRAY(uint32_t) builds EUSTALL_FREE_ITEMS = { 0 };
	for (uint32_t i = 0; i < diff->builds.count; i++)
		if (run->listings[i].place_count)
			EUSTALL_TRY(EUSTALL_APPEND(&builds, i));
	/* In the store's order, a module is opened once for all its kernels. */
	EUSTALL_SORT_WITH(&builds, compare_builds, run->listings);
	EUSTALL_FOR_EACH_ITEM(build, &builds) {
		struct eustall_diff_listing *listing = &run->listings[*build];
		bool with_text = listing->wants_text && side == EUSTALL_AFTER;
		const struct eustall_kernel_view *view;
		EUSTALL_TRY(eustall_run_view_listing(reading->views[side], listing->kernel,
						     with_text, &view));
		EUSTALL_TRY(keep_sites(diff, run, *build, view));
		listing->has_text = with_text && view->has_text;
		if (listing->has_text)
			EUSTALL_TRY(keep_texts(diff, listing, view));
	}
	return NULL;
}

static void run_task(void *context, size_t side)
{
	struct reading *reading = context;
	reading->errors[side] = read_run(reading, side);
}

/* The code is the same, but only the run before may have been disassembled. */
static struct eustall_error *read_missing_texts(const struct reading *reading)
{
	for (size_t i = 0; i < reading->diff->builds.count; i++) {
		const struct eustall_diff_listing *listing =
			&reading->runs[EUSTALL_BEFORE].listings[i];
		if (!listing->wants_text || reading->runs[EUSTALL_AFTER].listings[i].has_text)
			continue;
		const struct eustall_kernel_view *view;
		EUSTALL_TRY(eustall_run_view_listing(reading->views[EUSTALL_BEFORE],
						     listing->kernel, true, &view));
		EUSTALL_TRY(keep_texts(reading->diff, listing, view));
	}
	return NULL;
}

struct eustall_error *eustall_diff_read_sites(struct eustall_diff *diff,
					      struct eustall_run_view *const *views,
					      struct eustall_diff_sites runs[EUSTALL_SIDES])
{
	struct reading reading = { diff, views, runs };
	eustall_run_tasks(EUSTALL_SIDES, run_task, &reading);
	if (reading.errors[EUSTALL_BEFORE]) {
		eustall_error_destroy(reading.errors[EUSTALL_AFTER]);
		return reading.errors[EUSTALL_BEFORE];
	}
	return reading.errors[EUSTALL_AFTER] ?: read_missing_texts(&reading);
}
