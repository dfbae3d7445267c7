/* What the text reports say about launches. */
#include <inttypes.h>

#include "judge/launch_phrases.h"
#include "judge/terms.h"
#include "render/text/sections.h"

#define GEOMETRIES_LISTED 3

static void print_table(struct eustall_screen *screen, struct eustall_table *table,
			const char *caption)
{
	if (table->rows)
		eustall_text_caption(screen, caption);
	eustall_table_print(table, screen);
}

static bool may_be_short(struct eustall_store *store)
{
	return eustall_store_launch_overview(store)->may_be_short;
}

static struct eustall_phrase count_of(struct eustall_store *store, int64_t launches)
{
	return eustall_phrase_launch_count(launches, may_be_short(store));
}

/* Brackets keep the draws that an earlier stage counts from being added up. */
static struct eustall_phrase count_cell(struct eustall_store *store, int64_t launches,
					int64_t draws)
{
	return draws > 0 && !launches ? eustall_phrase("(%s)", count_of(store, draws).text)
				      : count_of(store, launches);
}

static const char *count_heading(struct eustall_store *store)
{
	return eustall_launches_are_draws(store) ? "Draws" : "Launches";
}

static struct eustall_phrase describe_draws(const struct eustall_kernel_launch_row *kernel)
{
	if (kernel->draws <= 0)
		return eustall_phrase("%s", "");
	if (!kernel->launches)
		return eustall_phrase("draws of an earlier stage");
	return kernel->launches < kernel->draws
		       ? eustall_phrase("draws, and %s of an earlier stage",
					eustall_phrase_count(kernel->draws - kernel->launches).text)
		       : eustall_phrase("draws");
}

static struct eustall_phrase times_of(struct eustall_store *store, int64_t launches)
{
	return eustall_phrase_launch_times(launches, may_be_short(store));
}

static struct eustall_phrase per_launch(struct eustall_store *store,
					const struct eustall_kernel_launch_row *kernel)
{
	return eustall_phrase_mean(eustall_store_samples_per_launch(store, kernel));
}

static struct eustall_phrase gpu_time(struct eustall_store *store,
				      const struct eustall_kernel_launch_row *kernel)
{
	if (kernel->timed_launches == EUSTALL_NULL)
		return eustall_phrase("%s", "");
	if (kernel->gpu_ns == EUSTALL_NULL)
		return eustall_phrase("none timed");
	if (may_be_short(store))
		return eustall_phrase("at least %s",
				      eustall_phrase_gpu_time((double)kernel->gpu_ns).text);
	return eustall_phrase("%s (%d%% timed)",
			      eustall_phrase_gpu_time((double)kernel->gpu_ns).text,
			      eustall_whole_percent(kernel->timed_launches, kernel->launches));
}

static struct eustall_phrase filling(const struct eustall_geometry_row *geometry)
{
	if (geometry->resident_threads < 0 || geometry->capacity_threads <= 0)
		return eustall_phrase("%s", "");
	/* It is an upper bound, so it is never 0. */
	int percent = eustall_whole_percent(geometry->resident_threads, geometry->capacity_threads);
	return eustall_phrase("%d%%", EUSTALL_MAX(percent, 1));
}

void eustall_text_list_launches(struct eustall_screen *screen, int64_t limit)
{
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = { {
		{ count_heading(screen->store), EUSTALL_COLUMN_NUMBER, EUSTALL_STYLE_BOLD },
		{ "Samples each", EUSTALL_COLUMN_NUMBER },
		{ "GPU time", EUSTALL_COLUMN_NUMBER },
		{ "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT },
		{ "Geometry", EUSTALL_COLUMN_WORD },
		{ "Fills", EUSTALL_COLUMN_NUMBER },
	} };
	const struct eustall_launch_overview_row *run =
		eustall_store_launch_overview(screen->store);
	if (!run->kernels)
		return;
	EUSTALL_FOR_EACH(
		kernel, eustall_select_kernel_totals(screen->store, EUSTALL_LOCATION_CODE, limit)) {
		struct eustall_kernel_launch_row launches =
			eustall_store_kernel_launches(screen->store, kernel->id);
		EUSTALL_ROWS(geometry) = eustall_select_geometries(screen->store, kernel->id);
		bool has_geometry = eustall_rows_next(geometry);
		eustall_table_add(
			&table, count_cell(screen->store, launches.launches, launches.draws).text);
		eustall_table_add(&table, per_launch(screen->store, &launches).text);
		eustall_table_add(&table, gpu_time(screen->store, &launches).text);
		eustall_table_add(&table, eustall_phrase_name(kernel->label).text);
		eustall_table_add(
			&table,
			has_geometry
				? eustall_phrase("%s%s", eustall_phrase_geometry(geometry).text,
						 geometry->launches < launches.launches ? ", ..."
											: "")
					  .text
				: describe_draws(&launches).text);
		eustall_table_add(&table, has_geometry ? filling(geometry).text : "");
	}
	int64_t listed = 0;
	EUSTALL_FOR_EACH(kernel, eustall_select_unsampled_kernels(screen->store)) {
		if (listed == limit)
			break;
		const struct eustall_phrase cells[] = { count_cell(screen->store, kernel->launches,
								   kernel->draws),
							{ "not sampled" },
							gpu_time(screen->store, kernel),
							eustall_phrase_name(kernel->short_name),
							describe_draws(kernel),
							{ "" } };
		for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(cells); i++)
			eustall_table_add(&table, cells[i].text);
		listed++;
	}
	print_table(screen, &table,
		    eustall_launches_are_draws(screen->store)
			    ? "Draws, each counted under its first stage:"
			    : "Launches, and at most how much of the GPU's threads they fill:");
	if (run->unsampled_kernels > listed)
		eustall_text_more(screen, run->unsampled_kernels - listed, "unsampled kernel");
}

void eustall_text_rank_callers(struct eustall_screen *screen, int64_t samples, int64_t limit)
{
	bool by_range = screen->options->by == EUSTALL_BY_RANGE, is_estimated = false;
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = { {
		{ "Share", EUSTALL_COLUMN_NUMBER, EUSTALL_STYLE_BOLD },
		{ "Samples", EUSTALL_COLUMN_NUMBER },
		{ count_heading(screen->store), EUSTALL_COLUMN_NUMBER },
		{ by_range ? "Range" : "Launched from", EUSTALL_COLUMN_NAME },
		{ "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT },
	} };
	EUSTALL_FOR_EACH(caller, (by_range ? eustall_select_range_totals
					   : eustall_select_call_sites)(screen->store, limit)) {
		struct eustall_phrase name =
			by_range ? eustall_phrase_name(caller->range_name)
				 : eustall_phrase_call_site(caller->site_function,
							    caller->site_file, caller->site_line);
		struct eustall_phrase kernel = eustall_phrase_name(caller->short_kernel);
		if (caller->kernels > 1)
			eustall_phrase_append(&kernel, " and %" PRId64 " more",
					      caller->kernels - 1);
		is_estimated |= caller->estimated;
		eustall_table_add(&table, eustall_phrase_share(caller->samples, samples).text);
		eustall_table_add(&table, eustall_phrase("%s%s", caller->estimated ? "~" : "",
							 eustall_phrase_count(caller->samples).text)
						  .text);
		eustall_table_add(
			&table,
			/* Nothing tells which draws several later stages have in common. */
			caller->launches == EUSTALL_NULL ||
					(!caller->launches && caller->draws > 0 &&
					 caller->kernels > 1)
				? ""
				: count_cell(screen->store, caller->launches, caller->draws).text);
		eustall_table_add(&table, *name.text ? name.text
					  : by_range ? "(no range)"
						     : "(no stack)");
		eustall_table_add(&table, kernel.text);
	}
	print_table(
		screen, &table,
		eustall_phrase(
			"By %s%s:", by_range ? "range" : "call site",
			!is_estimated ? ""
			: may_be_short(screen->store)
				? " (~ is an estimate, as its kernel may also be launched from elsewhere)"
				: " (~ is an estimate, as its kernel is also launched from elsewhere)")
			.text);
}

struct eustall_phrase eustall_text_launch_summary(struct eustall_store *store)
{
	const struct eustall_launch_overview_row *run = eustall_store_launch_overview(store);
	if (!run->launches)
		return eustall_phrase("%s", "");
	struct eustall_phrase text = count_of(store, run->launches);
	bool are_draws = eustall_launches_are_draws(store);
	if (are_draws)
		eustall_phrase_append(&text, run->draws == 1 ? " draw" : " draws");
	else if (run->draws)
		eustall_phrase_append(&text, " including %s",
				      eustall_phrase_counted(run->draws, "draw").text);
	eustall_phrase_append(
		&text, ", of %s",
		eustall_phrase_counted(run->kernels, are_draws ? "shader" : "kernel").text);
	if (run->unsampled_kernels)
		eustall_phrase_append(&text, ", %s of them never sampled",
				      eustall_phrase_count(run->unsampled_kernels).text);
	if (run->timed_launches != EUSTALL_NULL)
		eustall_phrase_append(
			&text, "; %s timed",
			run->may_be_short
				? eustall_phrase_count(run->timed_launches).text
				: eustall_phrase_share(run->timed_launches, run->launches).text);
	eustall_phrase_append(&text, " (--by kernel lists them)");
	return text;
}

static void put_line(struct eustall_screen *screen, int column, const char *text)
{
	eustall_screen_move(screen, column);
	eustall_screen_wrap(screen, EUSTALL_STYLE_PLAIN, text);
}

void eustall_text_kernel_launches(struct eustall_screen *screen,
				  const struct eustall_kernel_view *view)
{
	int64_t kernel = view->kernel.id;
	struct eustall_kernel_launch_row launches =
		eustall_store_kernel_launches(screen->store, kernel);
	struct eustall_phrase_list sites = { 0 };
	EUSTALL_FOR_EACH(site, eustall_select_kernel_sites(screen->store, kernel))
		if (site->site_function)
			eustall_phrase_list_add(&sites, "%s",
						eustall_phrase_call_site(site->site_function,
									 site->site_file,
									 site->site_line)
							.text);
	if (eustall_kernel_uses(&launches) <= 0 && !sites.count)
		return;
	struct eustall_phrase text =
		eustall_phrase(eustall_is_shader(view) ? "Dispatched" : "Launched");
	if (launches.draws > 0)
		text = eustall_phrase("Part of %s draw%s",
				      count_of(screen->store, launches.draws).text,
				      launches.draws == 1 ? "" : "s");
	else if (launches.launches > 0)
		eustall_phrase_append(&text, " %s",
				      times_of(screen->store, launches.launches).text);
	if (*per_launch(screen->store, &launches).text)
		eustall_phrase_append(&text, ", with %s samples each%s",
				      per_launch(screen->store, &launches).text,
				      sites.count ? "," : "");
	if (sites.count)
		eustall_phrase_append(&text, " from %s", eustall_phrase_list_join(&sites).text);
	if (launches.timed_launches != EUSTALL_NULL)
		eustall_phrase_append(&text, "; GPU time: %s",
				      gpu_time(screen->store, &launches).text);
	put_line(screen, 2, text.text);
	int count = 0;
	EUSTALL_FOR_EACH(geometry, eustall_select_geometries(screen->store, kernel)) {
		if (count++ >= GEOMETRIES_LISTED)
			continue;
		text = eustall_phrase("%s as %s", times_of(screen->store, geometry->launches).text,
				      eustall_phrase_geometry(geometry).text);
		if (geometry->local_memory_bytes > 0)
			eustall_phrase_append(
				&text, " with %s bytes of %s",
				eustall_phrase_count(geometry->local_memory_bytes).text,
				eustall_in_terms_of(view, "local memory").text);
		if (*filling(geometry).text)
			eustall_phrase_append(&text, ", filling at most %s of the GPU",
					      filling(geometry).text);
		put_line(screen, 4, text.text);
	}
	if (count > GEOMETRIES_LISTED)
		put_line(screen, 4,
			 eustall_phrase("and in %d more ways", count - GEOMETRIES_LISTED).text);
}
