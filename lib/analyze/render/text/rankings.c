/* The tables of kernels, functions, lines, addresses and causes. */
#include <inttypes.h>
#include <string.h>

#include "judge/operations.h"
#include "render/text/sections.h"

/* On a narrower screen, only an instruction's mnemonic has room. */
#define WIDE_COLUMNS 130

struct ranking {
	struct eustall_screen *screen;
	struct eustall_table table;
	int64_t samples;
};

static void ranking_deinit(struct ranking *ranking)
{
	eustall_table_deinit(&ranking->table);
}

static void ranking_print(struct ranking *ranking, const char *caption)
{
	eustall_text_caption(ranking->screen, caption);
	eustall_table_print(&ranking->table, ranking->screen);
}

static void ranking_print_top(struct ranking *ranking, const char *noun, int64_t count)
{
	struct eustall_phrase caption = eustall_phrase("By %s", noun);
	if (count > ranking->table.rows)
		eustall_phrase_append(&caption, ", the top %s of %s",
				      eustall_format_count((uint64_t)ranking->table.rows).text,
				      eustall_format_count((uint64_t)count).text);
	eustall_phrase_append(&caption, ":");
	ranking_print(ranking, caption.text);
}

#define COUNT_COLUMNS(count_title, reason_title)                \
	{ "Share", EUSTALL_COLUMN_NUMBER, EUSTALL_STYLE_BOLD }, \
		{ count_title, EUSTALL_COLUMN_NUMBER },         \
	{                                                       \
		reason_title, EUSTALL_COLUMN_WORD               \
	}

static void add(struct ranking *ranking, const char *cell)
{
	eustall_table_add(&ranking->table, cell);
}

static void add_share(struct ranking *ranking, int64_t samples)
{
	add(ranking, eustall_phrase_share(samples, ranking->samples).text);
	add(ranking, eustall_phrase_count(samples).text);
}

static void add_counts(struct ranking *ranking, const struct eustall_sums *sums)
{
	add_share(ranking, sums->samples);
	add(ranking, eustall_text_main_reason(sums).text);
}

static void add_name(struct ranking *ranking, const char *name)
{
	add(ranking, eustall_phrase_name(name).text);
}

static void add_number(struct ranking *ranking, int64_t number)
{
	add(ranking, number == EUSTALL_NULL ? "" : eustall_phrase_count(number).text);
}

static void add_offset(struct ranking *ranking, int64_t offset)
{
	add(ranking,
	    offset == EUSTALL_NULL ? "" : eustall_phrase("+0x%" PRIx64, (uint64_t)offset).text);
}

static void add_instruction(struct ranking *ranking, const char *instruction)
{
	struct eustall_phrase code = eustall_phrase_code(instruction);
	char *start = code.text;
	if (ranking->screen->columns < WIDE_COLUMNS) {
		/* A predicate, such as (W) or (f0.0), comes before it. */
		if (*start == '(' && strstr(start, ") "))
			start = strstr(start, ") ") + 2;
		start[strcspn(start, " (")] = '\0';
	}
	add(ranking, start);
}

void eustall_text_rank_kernels(struct eustall_screen *screen, int64_t samples, int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { screen,
				    { { COUNT_COLUMNS("Samples", "Main reason"),
					{ "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT } } },
				    samples };
	eustall_text_quantity_columns(&ranking.table);
	EUSTALL_FOR_EACH(kernel, eustall_select_kernel_totals(screen->store, EUSTALL_LOCATION_KINDS,
							      limit)) {
		add_counts(&ranking, &kernel->sums);
		add_name(&ranking, eustall_text_kernel_name(kernel->label, kernel->kind).text);
		eustall_text_quantity_cells(&ranking.table, kernel);
	}
	ranking_print_top(&ranking, "kernel", eustall_store_overview(screen->store)->groups);
}

static void add_line(struct ranking *ranking, struct eustall_view_frame site)
{
	add(ranking, eustall_phrase_line(site.file->path, site.line).text);
}

static void add_kernel(struct ranking *ranking, const struct eustall_kernel_view *view)
{
	add_name(ranking, eustall_text_kernel_name(view->kernel.label, view->kernel.kind).text);
}

struct eustall_error *eustall_text_rank_sites(struct eustall_screen *screen, int64_t samples,
					      int64_t limit)
{
	bool lines = screen->options->by == EUSTALL_BY_LINE;
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { screen,
				    { { COUNT_COLUMNS("Samples", "Main reason"),
					{ lines ? "Line" : "Function", EUSTALL_COLUMN_NAME },
					{ "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT } } },
				    samples };
	struct eustall_ranked_sites sites EUSTALL_CLEANUP(
		eustall_ranked_sites_deinit) = { screen->options->by, limit };
	EUSTALL_TRY(eustall_rank_sites(screen->run, &sites));
	EUSTALL_FOR_EACH_ITEM(site, &sites.all) {
		struct eustall_view_total total = eustall_ranked_site_total(&sites, site);
		add_counts(&ranking, &total.sums);
		if (total.site.file->path)
			add_line(&ranking, total.site);
		else
			add_name(&ranking, total.site.function->short_name ?: "(unknown)");
		add_kernel(&ranking, total.view);
	}
	ranking_print_top(&ranking, lines ? "line" : "function", sites.count);
	return NULL;
}

struct eustall_error *eustall_text_rank_ips(struct eustall_screen *screen, int64_t samples,
					    int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(ranking_deinit) = {
		screen,
		{ { COUNT_COLUMNS("Samples", "Main reason"),
		    { "Address", EUSTALL_COLUMN_WORD },
		    { "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT },
		    { "Offset", EUSTALL_COLUMN_WORD },
		    { "Host", EUSTALL_COLUMN_NAME },
		    { "Line", EUSTALL_COLUMN_NAME },
		    { "Instruction", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_FAINT } } },
		samples
	};
	const struct eustall_overview_row *overview = eustall_store_overview(screen->store);
	eustall_ranked_places ips EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_places(screen->run, &ips));
	EUSTALL_FOR_FIRST_ITEMS(ip, &ips, limit) {
		const struct eustall_kernel_view *view = eustall_ranked_view(screen->run, ip);
		const struct eustall_view_place *place = &view->places.items[ip->place];
		struct eustall_sums sums = eustall_view_sums(view, place);
		add_counts(&ranking, &sums);
		int64_t address = eustall_view_address(view, place);
		add(&ranking, address == EUSTALL_NULL
				      ? ""
				      : eustall_phrase("0x%" PRIx64, (uint64_t)address).text);
		if (!overview->kernels && view->kind == EUSTALL_LOCATION_UNKNOWN)
			add(&ranking, "");
		else
			add_kernel(&ranking, view);
		add_offset(&ranking, place->offset);
		add_name(&ranking, eustall_run_view_origin(screen->run, view, place));
		add_line(&ranking, eustall_view_site(view, place));
		if (eustall_view_is_misaligned(view, place))
			add(&ranking, "(misaligned)");
		else
			add_instruction(&ranking, eustall_view_text(view, place));
	}
	ranking_print_top(&ranking, "address", overview->locations);
	return NULL;
}

struct eustall_error *eustall_text_rank_loops(struct eustall_screen *screen, int64_t samples,
					      int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { screen,
				    { { COUNT_COLUMNS("Samples", "Main reason"),
					{ "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT },
					{ "Line", EUSTALL_COLUMN_NAME },
					{ "Depth", EUSTALL_COLUMN_NUMBER },
					{ "Turns", EUSTALL_COLUMN_NUMBER },
					{ "From", EUSTALL_COLUMN_WORD },
					{ "To", EUSTALL_COLUMN_WORD } } },
				    samples };
	eustall_ranked_loops loops EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_loops(screen->run, &loops));
	EUSTALL_FOR_FIRST_ITEMS(row, &loops, limit) {
		struct eustall_sums sums = eustall_view_loop_sums(row->view, row->loop);
		add_counts(&ranking, &sums);
		add_kernel(&ranking, row->view);
		add_line(&ranking, row->loop->site);
		add_number(&ranking, row->loop->depth);
		add(&ranking, eustall_phrase_mean(row->loop->run.turns).text);
		add_offset(&ranking, row->loop->start_offset);
		add_offset(&ranking, row->loop->end_offset);
	}
	if (loops.count)
		ranking_print_top(&ranking, "loop, with its inner loops", (int64_t)loops.count);
	else
		eustall_text_caption(screen,
				     "No sample falls in a loop whose instructions are known.");
	return eustall_text_list_loop_summaries(screen, &loops, limit);
}

struct eustall_error *eustall_text_rank_classes(struct eustall_screen *screen, int64_t samples,
						int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { screen,
				    { { COUNT_COLUMNS("Stalls", "Class"),
					{ "For operands", EUSTALL_COLUMN_NUMBER },
					{ "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT } } },
				    samples };
	eustall_view_cause_totals classes EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_classes(screen->run, &classes));
	EUSTALL_FOR_FIRST_ITEMS(total, &classes, limit) {
		add_share(&ranking, total->stalls.all);
		add(&ranking, eustall_view_class_name(total->class) ?: "(unknown)");
		add_number(&ranking, eustall_unless_zero(total->stalls.for_sources));
		add_kernel(&ranking, total->view);
	}
	if (classes.count)
		ranking_print_top(&ranking, "class of what is waited for", (int64_t)classes.count);
	else
		eustall_text_caption(screen, "No stall can be traced to an instruction.");
	return NULL;
}

bool eustall_text_has_causes(const struct eustall_screen *screen)
{
	EUSTALL_FOR_EACH_ITEM(view, &screen->run->kernels)
		if ((*view)->causes.count && (*view)->causes.items->place != EUSTALL_NO_INDEX)
			return true;
	return false;
}

/* A line stands with the unknown place. Gives whether it shares a wait with others. */
static bool add_cause(struct ranking *ranking, const struct eustall_view_cause_total *cause,
		      const struct eustall_view_place *place)
{
	const struct eustall_kernel_view *view = cause->view;
	bool is_shared = (place == &eustall_unknown_place ? cause->stalls.shared_by_lines
							  : cause->stalls.shared) > 0;
	add_share(ranking, cause->stalls.all);
	add(ranking,
	    eustall_phrase("%s%s", eustall_reasons[cause->reason].name, is_shared ? " *" : "")
		    .text);
	add_kernel(ranking, view);
	add_offset(ranking, place->offset);
	add_line(ranking, cause->site);
	add(ranking,
	    eustall_phrase_operation(place->class, eustall_view_operation(view, place)).text);
	/* The class says more than a mnemonic. */
	add_instruction(ranking, ranking->screen->columns < WIDE_COLUMNS
					 ? NULL
					 : eustall_view_text(view, place));
	return is_shared;
}

static struct eustall_error *add_cause_lines(struct ranking *ranking, int64_t limit,
					     bool *any_shared)
{
	eustall_view_cause_totals lines EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_cause_lines(ranking->screen->run, &lines));
	EUSTALL_FOR_EACH_ITEM(line, &lines)
		if (line->site.line && ranking->table.rows < limit)
			*any_shared |= add_cause(ranking, line, &eustall_unknown_place);
	return NULL;
}

static struct eustall_error *add_causes(struct ranking *ranking, int64_t limit, bool *any_shared)
{
	eustall_ranked_causes causes EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_causes(ranking->screen->run, &causes));
	EUSTALL_FOR_EACH_ITEM(row, &causes) {
		if (ranking->table.rows == limit)
			break;
		const struct eustall_view_place *place =
			eustall_view_cause_place(row->view, row->cause);
		struct eustall_view_cause_total cause = { row->view,
							  eustall_view_site(row->view, place),
							  row->cause->reason, place->class,
							  row->cause->stalls };
		if (place != &eustall_unknown_place)
			*any_shared |= add_cause(ranking, &cause, place);
	}
	return NULL;
}

struct eustall_error *eustall_text_rank_causes(struct eustall_screen *screen, int64_t samples,
					       int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(ranking_deinit) = {
		screen,
		{ { COUNT_COLUMNS("Stalls", "Reason"),
		    { "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT },
		    { "Offset", EUSTALL_COLUMN_WORD },
		    { "Line", EUSTALL_COLUMN_NAME },
		    { "Class", EUSTALL_COLUMN_TEXT },
		    { "Instruction", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_FAINT } } },
		samples
	};
	bool any_shared = false;
	if (screen->options->by == EUSTALL_BY_LINE)
		EUSTALL_TRY(add_cause_lines(&ranking, limit, &any_shared));
	if (!ranking.table.rows)
		EUSTALL_TRY(add_causes(&ranking, limit, &any_shared));
	const struct eustall_overview_row *overview = eustall_store_overview(screen->store);
	struct eustall_phrase caption =
		eustall_phrase("By cause, which is what the stalls wait for");
	if (overview->detailed_kernels < overview->kernels)
		eustall_phrase_append(&caption, ", in the %s busiest kernels",
				      eustall_phrase_count(overview->detailed_kernels).text);
	eustall_phrase_append(&caption,
			      any_shared ? " (* one of several that share a wait):" : ":");
	ranking_print(&ranking, caption.text);
	return NULL;
}
