/* One ranking as CSV, for spreadsheets. */
#include "base/text.h"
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

static void put_kernels(struct sheet *sheet, struct eustall_store *store, int64_t limit)
{
	put_titles(
		sheet, "kind,kernel",
		",simd_width,registers,spill_bytes,local_memory_bytes,threads_per_eu,launches,label,launches_exact");
	EUSTALL_FOR_EACH(kernel, eustall_select_kernel_totals(store, NULL, limit)) {
		put_text(sheet, kernel->kind);
		put_text(sheet, kernel->name);
		put_sums(sheet, &kernel->sums);
		put_number(sheet, kernel->simd_width);
		put_number(sheet, kernel->registers);
		put_number(sheet, kernel->spill_bytes);
		put_number(sheet, kernel->local_memory_bytes);
		put_number(sheet, kernel->threads_per_eu);
		int64_t launches = eustall_store_kernel_launches(store, kernel->id).launches;
		put_number(sheet, launches);
		put_text(sheet, kernel->label);
		put_exactness(sheet, store, launches);
		end_row(sheet);
	}
}

static void put_groups(struct sheet *sheet, struct eustall_store *store, bool by_line,
		       int64_t limit)
{
	put_titles(sheet, by_line ? "kind,kernel,file,line" : "kind,kernel,function", ",label");
	EUSTALL_FOR_EACH(place, (by_line ? eustall_select_lines
					 : eustall_select_functions)(store, NULL, limit)) {
		put_text(sheet, place->kind);
		put_text(sheet, place->kernel);
		put_text(sheet, by_line ? place->file : place->function);
		if (by_line)
			put_number(sheet, place->line);
		put_sums(sheet, &place->sums);
		put_text(sheet, place->short_kernel);
		end_row(sheet);
	}
}

static void put_ips(struct sheet *sheet, struct eustall_store *store, int64_t limit)
{
	put_titles(sheet, "ip,kind,kernel,offset,function,file,line,instruction",
		   ",origin,label,site_file,site_line");
	EUSTALL_FOR_EACH(ip, eustall_select_ips(store, limit)) {
		put_text(sheet, ip->ip);
		put_text(sheet, ip->kind);
		put_text(sheet, ip->kernel);
		put_offset(sheet, ip->offset);
		put_text(sheet, ip->function);
		put_text(sheet, ip->file);
		put_number(sheet, ip->line);
		put_text(sheet, ip->instruction);
		put_sums(sheet, &ip->sums);
		put_text(sheet, ip->origin);
		put_text(sheet, ip->short_kernel);
		put_text(sheet, ip->site_file);
		put_number(sheet, ip->site_line);
		end_row(sheet);
	}
}

static void put_loops(struct sheet *sheet, struct eustall_store *store, int64_t limit)
{
	put_titles(sheet, "kernel,file,line,start_offset,end_offset,depth", ",label");
	EUSTALL_FOR_EACH(loop, eustall_select_loops(store, limit)) {
		put_text(sheet, loop->kernel);
		put_text(sheet, loop->file);
		put_number(sheet, loop->line);
		put_offset(sheet, loop->start_offset);
		put_offset(sheet, loop->end_offset);
		put_number(sheet, loop->depth);
		put_sums(sheet, &loop->sums);
		put_text(sheet, loop->short_kernel);
		end_row(sheet);
	}
}

static void put_classes(struct sheet *sheet, struct eustall_store *store, int64_t limit)
{
	eustall_sink_text(&sheet->sink, "kernel,class,stalls,source_stalls,label\n");
	EUSTALL_FOR_EACH(class, eustall_select_classes(store, limit)) {
		put_text(sheet, class->kernel);
		put_text(sheet, class->class);
		put_number(sheet, class->stalls);
		put_number(sheet, class->source_stalls);
		put_text(sheet, class->short_kernel);
		end_row(sheet);
	}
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

static struct eustall_error *write_report(struct eustall_store *store,
					  const struct eustall_report_options *options, FILE *out)
{
	struct sheet sheet = { { out } };
	int64_t limit = eustall_report_limit(options, EUSTALL_NO_LIMIT);
	if (options->by == EUSTALL_BY_KERNEL)
		put_kernels(&sheet, store, limit);
	else if (options->by == EUSTALL_BY_FUNCTION || options->by == EUSTALL_BY_LINE)
		put_groups(&sheet, store, options->by == EUSTALL_BY_LINE, limit);
	else if (options->by == EUSTALL_BY_LOOP)
		put_loops(&sheet, store, limit);
	else if (options->by == EUSTALL_BY_CLASS)
		put_classes(&sheet, store, limit);
	else if (options->by == EUSTALL_BY_STACK || options->by == EUSTALL_BY_RANGE)
		put_callers(&sheet, store, options->by == EUSTALL_BY_RANGE, limit);
	else
		put_ips(&sheet, store, limit);
	eustall_sink_flush(&sheet.sink);
	return eustall_store_check(store);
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
