/* What the text reports say about the work of a launch. */
#include "judge/work.h"

#include "render/text/sections.h"
#include "store/launches.h"

struct eustall_phrase eustall_text_main_work(const struct eustall_screen *screen)
{
	EUSTALL_FOR_EACH_ITEM(item, &screen->run->kernels) {
		const struct eustall_kernel_view *view = *item;
		if (view->kind != EUSTALL_LOCATION_CODE)
			continue;
		/* Whoever had the launches timed will want to know why there is no rate. */
		if (!isnan(view->work.loaded_bytes + view->work.stored_bytes) ||
		    eustall_store_launch_overview(screen->store)->timed_launches > 0)
			return eustall_phrase_work(screen->store, view, true);
		break;
	}
	return eustall_phrase("%s", "");
}

static void add_work(struct eustall_table *table, const struct eustall_kernel_view *view,
		     struct eustall_rates rates)
{
	const struct eustall_phrase cells[] = {
		eustall_phrase_amount(view->work.loaded_bytes, "B"),
		eustall_phrase_amount(view->work.stored_bytes, "B"),
		eustall_phrase_amount(view->work.flops, "FLOP"),
		eustall_phrase_mean(rates.flops_per_s / 1e9),
		eustall_phrase_mean(rates.bytes_per_s / 1e9),
		eustall_phrase_mean(rates.published_bytes_per_s / 1e9),
		eustall_phrase_name(view->kernel.label),
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(cells); i++)
		eustall_table_add(table, cells[i].text);
}

void eustall_text_list_work(struct eustall_screen *screen, int64_t limit)
{
	if (!eustall_store_launch_overview(screen->store)->launches)
		return;
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = { {
		{ "Loads", EUSTALL_COLUMN_NUMBER },
		{ "Stores", EUSTALL_COLUMN_NUMBER },
		{ "Arithmetic", EUSTALL_COLUMN_NUMBER },
		{ "GFLOP/s", EUSTALL_COLUMN_NUMBER, EUSTALL_STYLE_BOLD },
		{ "GB/s", EUSTALL_COLUMN_NUMBER, EUSTALL_STYLE_BOLD },
		{ "Memory's GB/s", EUSTALL_COLUMN_NUMBER },
		{ "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT },
	} };
	struct eustall_phrase_list unknown[EUSTALL_OBSTACLE_COUNT] = { 0 };
	/* The busiest that each obstacle concerns, in whose terms it is worded. */
	const struct eustall_kernel_view *first[EUSTALL_OBSTACLE_COUNT] = { 0 };
	bool has_rates = false, is_empty = true;
	int64_t count = 0;
	EUSTALL_FOR_FIRST_ITEMS(item, &screen->run->kernels, limit) {
		const struct eustall_kernel_view *view = *item;
		if (view->kind != EUSTALL_LOCATION_CODE)
			continue;
		count++;
		if (!eustall_can_have_work(view))
			continue;
		is_empty = false;
		struct eustall_rates rates = eustall_rates_of(screen->store, view);
		has_rates |= !isnan(rates.bytes_per_s);
		first[view->work.obstacle] = first[view->work.obstacle] ?: view;
		if (eustall_has_work(&view->work))
			add_work(&table, view, rates);
		eustall_phrase_list_add(&unknown[view->work.obstacle], "%s",
					eustall_phrase_name(view->kernel.label).text);
	}
	if (is_empty)
		return;
	struct eustall_phrase caption = eustall_phrase("The work of one launch");
	if (count < eustall_store_overview(screen->store)->kernels)
		eustall_phrase_append(&caption, ", in the %s",
				      eustall_phrase_counted(count, "busiest kernel").text);
	eustall_phrase_append(&caption, ":");
	eustall_text_caption(screen, caption.text);
	eustall_table_print(&table, screen);
	for (int i = EUSTALL_NO_OBSTACLE + 1; i < EUSTALL_OBSTACLE_COUNT; i++)
		if (unknown[i].count)
			eustall_text_remark(
				screen, EUSTALL_STYLE_PLAIN,
				eustall_phrase("Unknown for %s, because %s.",
					       eustall_phrase_list_join(&unknown[i]).text,
					       eustall_phrase_work_obstacle(first[i]).text)
					.text);
	if (table.rows)
		eustall_text_remark(screen, EUSTALL_STYLE_FAINT,
				    has_rates ? EUSTALL_RATE_CAVEAT : EUSTALL_BYTES_CAVEAT);
}
