/* One ranking as CSV, for spreadsheets. */
#include "base/text.h"
#include "gpu/stage.h"
#include "judge/phrase.h"
#include "render/report.h"
#include "render/sink.h"
#include "store/launches.h"

struct sheet {
	struct eustall_sink sink;
	bool row_has_cells;
};

static void begin_cell(struct sheet *sheet)
{
	if (sheet->row_has_cells)
		eustall_sink_byte(&sheet->sink, ',');
	sheet->row_has_cells = true;
}

static void end_row(struct sheet *sheet)
{
	eustall_sink_byte(&sheet->sink, '\n');
	sheet->row_has_cells = false;
}

static bool starts_formula(const char *text)
{
	while (*text == ' ' || *text == '"')
		text++;
	return *text == '=' || *text == '+' || *text == '-' || *text == '@';
}

/*
 * An apostrophe goes where a spreadsheet could start a formula: at the start, and after a
 * semicolon, which is the separator in many locales.
 */
static void put_text(struct sheet *sheet, const char *text)
{
	begin_cell(sheet);
	if (!text)
		return;
	eustall_sink_byte(&sheet->sink, '"');
	for (char mark = ';'; *text;) {
		if (mark == ';' && starts_formula(text))
			eustall_sink_byte(&sheet->sink, '\'');
		const char *end = text + strcspn(text, ";\"");
		mark = *end;
		end += mark != '\0';
		eustall_sink_printable(&sheet->sink, (struct eustall_chars){ text, end });
		if (mark == '"')
			eustall_sink_byte(&sheet->sink, '"');
		text = end;
	}
	eustall_sink_byte(&sheet->sink, '"');
}

static void put_number(struct sheet *sheet, int64_t number)
{
	begin_cell(sheet);
	if (number != EUSTALL_NULL)
		eustall_sink_decimal(&sheet->sink, number);
}

static void put_offset(struct sheet *sheet, int64_t offset)
{
	begin_cell(sheet);
	if (offset == EUSTALL_NULL)
		return;
	eustall_sink_byte(&sheet->sink, '"');
	eustall_sink_hex(&sheet->sink, (uint64_t)offset);
	eustall_sink_byte(&sheet->sink, '"');
}

static void put_sums(struct sheet *sheet, const struct eustall_sums *sums)
{
	put_number(sheet, sums->samples);
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		put_number(sheet, eustall_count_of(sums, reason));
}

static void put_titles(struct sheet *sheet, const char *before_sums, const char *after_sums)
{
	eustall_sink_text(&sheet->sink, before_sums);
	eustall_sink_text(&sheet->sink, ",samples");
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		eustall_sink_byte(&sheet->sink, ',');
		eustall_sink_text(&sheet->sink, eustall_reasons[reason].name);
	}
	eustall_sink_text(&sheet->sink, after_sums);
	end_row(sheet);
}

static void put_exactness(struct sheet *sheet, struct eustall_store *store, int64_t launches)
{
	put_number(sheet, eustall_value_if(launches != EUSTALL_NULL,
					   !eustall_store_launch_overview(store)->may_be_short));
}

static struct eustall_phrase quantity_titles(enum eustall_csv_place place)
{
	struct eustall_phrase titles = { "" };
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++)
		if (eustall_quantities[i].csv == place)
			eustall_phrase_append(&titles, ",%s", eustall_quantities[i].name);
	return titles;
}

static void put_quantities(struct sheet *sheet, const struct eustall_kernel_total_row *kernel,
			   enum eustall_csv_place place)
{
	union eustall_quantity_values values = eustall_kernel_quantities(kernel);
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++)
		if (eustall_quantities[i].csv == place)
			put_number(sheet, values.of[i]);
}

static void put_kernels(struct sheet *sheet, struct eustall_store *store, int64_t limit)
{
	struct eustall_phrase titles = quantity_titles(EUSTALL_CSV_BEFORE_LAUNCHES);
	eustall_phrase_append(&titles, ",launches,label,launches_exact,stage,draws%s",
			      quantity_titles(EUSTALL_CSV_AT_END).text);
	put_titles(sheet, "kind,kernel", titles.text);
	EUSTALL_FOR_EACH(kernel,
			 eustall_select_kernel_totals(store, EUSTALL_LOCATION_KINDS, limit)) {
		put_text(sheet, eustall_location_kinds[kernel->kind]);
		put_text(sheet, kernel->name);
		put_sums(sheet, &kernel->sums);
		put_quantities(sheet, kernel, EUSTALL_CSV_BEFORE_LAUNCHES);
		struct eustall_kernel_launch_row counts =
			eustall_store_kernel_launches(store, kernel->id);
		put_number(sheet, counts.launches);
		put_text(sheet, kernel->label);
		put_exactness(sheet, store, counts.launches);
		put_text(sheet, eustall_stage_name(kernel->stage));
		put_number(sheet, counts.draws);
		put_quantities(sheet, kernel, EUSTALL_CSV_AT_END);
		end_row(sheet);
	}
}

static void put_line(struct sheet *sheet, struct eustall_view_frame frame)
{
	put_text(sheet, frame.file->path);
	put_number(sheet, eustall_unless_zero(frame.line));
}

static struct eustall_error *put_sites(struct sheet *sheet, const struct eustall_run_view *run,
				       enum eustall_grouping by, int64_t limit)
{
	struct eustall_ranked_sites sites EUSTALL_CLEANUP(eustall_ranked_sites_deinit) = { by,
											   limit };
	EUSTALL_TRY(eustall_rank_sites(run, &sites));
	put_titles(sheet, by == EUSTALL_BY_LINE ? "kind,kernel,file,line" : "kind,kernel,function",
		   ",label");
	EUSTALL_FOR_EACH_ITEM(site, &sites.all) {
		struct eustall_view_total total = eustall_ranked_site_total(&sites, site);
		put_text(sheet, eustall_location_kinds[total.view->kind]);
		put_text(sheet, total.view->kernel.name);
		if (by == EUSTALL_BY_LINE)
			put_line(sheet, total.site);
		else
			put_text(sheet, total.site.function->name);
		put_sums(sheet, &total.sums);
		put_text(sheet, total.view->kernel.label);
		end_row(sheet);
	}
	return NULL;
}

static struct eustall_error *put_ips(struct sheet *sheet, const struct eustall_run_view *run,
				     int64_t limit)
{
	eustall_ranked_places ips EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_places(run, &ips));
	put_titles(sheet, "ip,kind,kernel,offset,function,file,line,instruction",
		   ",origin,label,site_file,site_line");
	EUSTALL_FOR_FIRST_ITEMS(ip, &ips, limit) {
		const struct eustall_kernel_view *view = eustall_ranked_view(run, ip);
		const struct eustall_view_place *place = &view->places.items[ip->place];
		struct eustall_view_frame own = eustall_view_position(view, place);
		struct eustall_sums sums = eustall_view_sums(view, place);
		put_offset(sheet, eustall_view_address(view, place));
		put_text(sheet, eustall_location_kinds[view->kind]);
		put_text(sheet, view->kernel.name);
		put_offset(sheet, place->offset);
		put_text(sheet, own.function->name);
		put_line(sheet, own);
		put_text(sheet, eustall_view_text(view, place));
		put_sums(sheet, &sums);
		put_text(sheet, eustall_run_view_origin(run, view, place));
		put_text(sheet, view->kernel.label);
		put_line(sheet, eustall_view_site(view, place));
		end_row(sheet);
	}
	return NULL;
}

static struct eustall_error *put_loops(struct sheet *sheet, const struct eustall_run_view *run,
				       int64_t limit)
{
	eustall_ranked_loops loops EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_loops(run, &loops));
	put_titles(sheet, "kernel,file,line,start_offset,end_offset,depth", ",label");
	EUSTALL_FOR_FIRST_ITEMS(row, &loops, limit) {
		put_text(sheet, row->view->kernel.name);
		put_line(sheet, row->loop->site);
		put_offset(sheet, row->loop->start_offset);
		put_offset(sheet, row->loop->end_offset);
		put_number(sheet, row->loop->depth);
		struct eustall_sums sums = eustall_view_loop_sums(row->view, row->loop);
		put_sums(sheet, &sums);
		put_text(sheet, row->view->kernel.label);
		end_row(sheet);
	}
	return NULL;
}

static struct eustall_error *put_classes(struct sheet *sheet, const struct eustall_run_view *run,
					 int64_t limit)
{
	eustall_view_cause_totals classes EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_classes(run, &classes));
	eustall_sink_text(&sheet->sink, "kernel,class,stalls,source_stalls,label\n");
	EUSTALL_FOR_FIRST_ITEMS(total, &classes, limit) {
		put_text(sheet, total->view->kernel.name);
		put_text(sheet, eustall_view_class_name(total->class));
		put_number(sheet, total->stalls.all);
		put_number(sheet, total->stalls.for_sources);
		put_text(sheet, total->view->kernel.label);
		end_row(sheet);
	}
	return NULL;
}

static void put_callers(struct sheet *sheet, struct eustall_store *store, bool by_range,
			int64_t limit)
{
	eustall_sink_text(&sheet->sink, by_range ? "range" : "function,file,line");
	eustall_sink_text(&sheet->sink, ",samples,launches,estimated,launches_exact\n");
	EUSTALL_FOR_EACH(caller, (by_range ? eustall_select_range_totals
					   : eustall_select_call_sites)(store, limit)) {
		put_text(sheet, by_range ? caller->range_name : caller->site_function);
		if (!by_range) {
			put_text(sheet, caller->site_file);
			put_number(sheet, caller->site_line);
		}
		put_number(sheet, caller->samples);
		put_number(sheet, caller->launches);
		put_number(sheet, caller->estimated);
		put_exactness(sheet, store, caller->launches);
		end_row(sheet);
	}
}

static struct eustall_error *put_ranking(struct sheet *sheet, const struct eustall_run_view *run,
					 enum eustall_grouping by, int64_t limit)
{
	switch (by) {
	case EUSTALL_BY_KERNEL:
		put_kernels(sheet, run->store, limit);
		return NULL;
	case EUSTALL_BY_STACK:
	case EUSTALL_BY_RANGE:
		put_callers(sheet, run->store, by == EUSTALL_BY_RANGE, limit);
		return NULL;
	case EUSTALL_BY_FUNCTION:
	case EUSTALL_BY_LINE:
		return put_sites(sheet, run, by, limit);
	case EUSTALL_BY_LOOP:
		return put_loops(sheet, run, limit);
	case EUSTALL_BY_CLASS:
		return put_classes(sheet, run, limit);
	default:
		return put_ips(sheet, run, limit);
	}
}

static struct eustall_error *write_report(struct eustall_run_view *run,
					  const struct eustall_report_options *options, FILE *out)
{
	struct sheet sheet = { { out } };
	EUSTALL_TRY(put_ranking(&sheet, run, options->by,
				eustall_report_limit(options, EUSTALL_NO_LIMIT)));
	eustall_sink_flush(&sheet.sink);
	return eustall_store_check(run->store);
}

static struct eustall_detail needs(const struct eustall_report_options *options)
{
	if (options->by == EUSTALL_BY_KERNEL || options->by == EUSTALL_BY_STACK ||
	    options->by == EUSTALL_BY_RANGE)
		return (struct eustall_detail){ 0 };
	if (options->top && (options->by == EUSTALL_BY_DEFAULT || options->by == EUSTALL_BY_IP))
		return (struct eustall_detail){ .locations = options->top };
	return eustall_every_location();
}

const struct eustall_report eustall_csv_report = { write_report, needs };
