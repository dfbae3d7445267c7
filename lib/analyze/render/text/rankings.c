/* The tables of kernels, functions, lines, addresses and causes. */
#include <inttypes.h>
#include <string.h>

#include "judge/advice.h"
#include "render/text/sections.h"

/* On a narrower page, only an instruction's mnemonic has room. */
#define WIDE_COLUMNS 130

struct ranking {
	struct eustall_page *page;
	struct eustall_table table;
	int64_t samples;
};

static void ranking_deinit(struct ranking *ranking)
{
	eustall_table_deinit(&ranking->table);
}

static void ranking_print(struct ranking *ranking, const char *caption)
{
	eustall_text_caption(ranking->page, caption);
	eustall_table_print(&ranking->table, ranking->page);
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

static void add_size(struct ranking *ranking, int64_t bytes)
{
	add(ranking, bytes > 0 ? eustall_format_size((uint64_t)bytes).text : "");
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
	if (ranking->page->columns < WIDE_COLUMNS) {
		/* A predicate, such as (W) or (f0.0), comes before it. */
		if (*start == '(' && strstr(start, ") "))
			start = strstr(start, ") ") + 2;
		start[strcspn(start, " (")] = '\0';
	}
	add(ranking, start);
}

void eustall_text_rank_kernels(struct eustall_page *page, int64_t samples, int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { page,
				    { { COUNT_COLUMNS("Samples", "Main reason"),
					{ "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT },
					{ "SIMD", EUSTALL_COLUMN_NUMBER },
					{ "Registers", EUSTALL_COLUMN_NUMBER },
					{ "Threads/EU", EUSTALL_COLUMN_NUMBER },
					{ "Spills", EUSTALL_COLUMN_NUMBER },
					{ "Local", EUSTALL_COLUMN_NUMBER } } },
				    samples };
	EUSTALL_FOR_EACH(kernel, eustall_select_kernel_totals(page->store, NULL, limit)) {
		struct eustall_phrase threads = eustall_phrase(
			"%" PRId64 "/%" PRId64, kernel->threads_per_eu, kernel->max_threads_per_eu);
		add_counts(&ranking, &kernel->sums);
		add_name(&ranking, eustall_text_kernel_name(kernel->label, kernel->kind).text);
		add_number(&ranking, kernel->simd_width);
		add_number(&ranking, kernel->registers);
		add(&ranking, kernel->threads_per_eu >= 0 && kernel->max_threads_per_eu >= 0
				      ? threads.text
				      : "");
		add_size(&ranking, kernel->spill_bytes);
		add_size(&ranking, kernel->local_memory_bytes);
	}
	ranking_print_top(&ranking, "kernel", eustall_store_overview(page->store)->groups);
}

void eustall_text_rank_groups(struct eustall_page *page, int64_t samples, int64_t limit)
{
	bool lines = page->options->by == EUSTALL_BY_LINE;
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { page,
				    { { COUNT_COLUMNS("Samples", "Main reason"),
					{ lines ? "Line" : "Function", EUSTALL_COLUMN_NAME },
					{ "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT } } },
				    samples };
	EUSTALL_FOR_EACH(place, (lines ? eustall_select_lines
				       : eustall_select_functions)(page->store, NULL, limit)) {
		add_counts(&ranking, &place->sums);
		if (place->file)
			add(&ranking, eustall_phrase_line(place->file, place->line).text);
		else
			add_name(&ranking, place->short_function ?: "(unknown)");
		add_name(&ranking, eustall_text_kernel_name(place->short_kernel, place->kind).text);
	}
	ranking_print_top(&ranking, lines ? "line" : "function",
			  eustall_store_count_places(page->store, page->options->by));
}

void eustall_text_rank_ips(struct eustall_page *page, int64_t samples, int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(ranking_deinit) = {
		page,
		{ { COUNT_COLUMNS("Samples", "Main reason"),
		    { "Address", EUSTALL_COLUMN_WORD },
		    { "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT },
		    { "Offset", EUSTALL_COLUMN_WORD },
		    { "Host", EUSTALL_COLUMN_NAME },
		    { "Line", EUSTALL_COLUMN_NAME },
		    { "Instruction", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_FAINT } } },
		samples
	};
	const struct eustall_overview_row *run = eustall_store_overview(page->store);
	EUSTALL_FOR_EACH(ip, eustall_select_ips(page->store, limit)) {
		bool needs_no_remark = !run->kernels && strcmp(ip->kind, "unknown") == 0;
		add_counts(&ranking, &ip->sums);
		add_name(&ranking, ip->ip);
		add_name(&ranking,
			 needs_no_remark
				 ? ""
				 : eustall_text_kernel_name(ip->short_kernel, ip->kind).text);
		add_offset(&ranking, ip->offset);
		add_name(&ranking, ip->origin);
		add(&ranking, eustall_phrase_line(ip->site_file, ip->site_line).text);
		if (ip->misaligned)
			add(&ranking, "(misaligned)");
		else
			add_instruction(&ranking, ip->instruction);
	}
	ranking_print_top(&ranking, "address", run->locations);
}

void eustall_text_rank_loops(struct eustall_page *page, int64_t samples, int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { page,
				    { { COUNT_COLUMNS("Samples", "Main reason"),
					{ "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT },
					{ "Line", EUSTALL_COLUMN_NAME },
					{ "Depth", EUSTALL_COLUMN_NUMBER },
					{ "From", EUSTALL_COLUMN_WORD },
					{ "To", EUSTALL_COLUMN_WORD } } },
				    samples };
	EUSTALL_FOR_EACH(loop, eustall_select_loops(page->store, limit)) {
		add_counts(&ranking, &loop->sums);
		add_name(&ranking, loop->short_kernel);
		add(&ranking, eustall_phrase_line(loop->file, loop->line).text);
		add_number(&ranking, loop->depth);
		add_offset(&ranking, loop->start_offset);
		add_offset(&ranking, loop->end_offset);
	}
	if (ranking.table.rows)
		ranking_print_top(&ranking, "loop, with its inner loops",
				  eustall_store_count_places(page->store, EUSTALL_BY_LOOP));
	else
		eustall_text_caption(page,
				     "No sample falls in a loop whose instructions are known.");
}

void eustall_text_rank_classes(struct eustall_page *page, int64_t samples, int64_t limit)
{
	struct ranking ranking EUSTALL_CLEANUP(
		ranking_deinit) = { page,
				    { { COUNT_COLUMNS("Stalls", "Class"),
					{ "For operands", EUSTALL_COLUMN_NUMBER },
					{ "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT } } },
				    samples };
	EUSTALL_FOR_EACH(class, eustall_select_classes(page->store, limit)) {
		add_share(&ranking, class->stalls);
		add(&ranking, class->class ?: "(unknown)");
		add_number(&ranking, eustall_value_if(class->source_stalls, class->source_stalls));
		add_name(&ranking, class->short_kernel);
	}
	if (ranking.table.rows)
		ranking_print_top(&ranking, "class of what is waited for",
				  eustall_store_count_places(page->store, EUSTALL_BY_CLASS));
	else
		eustall_text_caption(page, "No stall can be traced to an instruction.");
}

static bool is_known(const struct eustall_cause_row *cause)
{
	return cause->offset >= 0 || cause->line > 0;
}

static bool any_is_known(const struct eustall_cause_row *causes)
{
	EUSTALL_FOR_EACH(cause, causes)
		if (is_known(cause))
			return true;
	return false;
}

bool eustall_text_has_causes(struct eustall_page *page)
{
	return any_is_known(eustall_select_causes(page->store, EUSTALL_NO_LIMIT));
}

void eustall_text_rank_causes(struct eustall_page *page, int64_t samples, int64_t limit)
{
	bool lines = page->options->by == EUSTALL_BY_LINE &&
		     any_is_known(eustall_select_cause_lines(page->store, EUSTALL_NO_LIMIT));
	struct ranking ranking EUSTALL_CLEANUP(ranking_deinit) = {
		page,
		{ { COUNT_COLUMNS("Stalls", "Reason"),
		    { "Kernel", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT },
		    { "Offset", EUSTALL_COLUMN_WORD },
		    { "Line", EUSTALL_COLUMN_NAME },
		    { "Class", EUSTALL_COLUMN_TEXT },
		    { "Instruction", EUSTALL_COLUMN_TEXT, EUSTALL_STYLE_FAINT } } },
		samples
	};
	bool any_shared = false;
	EUSTALL_FOR_EACH(cause, (lines ? eustall_select_cause_lines
				       : eustall_select_causes)(page->store, EUSTALL_NO_LIMIT)) {
		if (ranking.table.rows == limit)
			break;
		if (!is_known(cause))
			continue;
		any_shared |= cause->shared_stalls > 0;
		add_share(&ranking, cause->stalls);
		add(&ranking,
		    eustall_phrase("%s%s", cause->reason, cause->shared_stalls > 0 ? " *" : "")
			    .text);
		add_name(&ranking, cause->short_kernel);
		add_offset(&ranking, cause->offset);
		add(&ranking, lines ? eustall_phrase_line(cause->file, cause->line).text
				    : eustall_phrase_line(cause->site_file, cause->site_line).text);
		add(&ranking, eustall_phrase_operation(cause).text);
		/* The class says more than a mnemonic. */
		add_instruction(&ranking, page->columns < WIDE_COLUMNS ? NULL : cause->instruction);
	}
	const struct eustall_overview_row *run = eustall_store_overview(page->store);
	struct eustall_phrase caption =
		eustall_phrase("By cause, which is what the stalls wait for");
	if (run->detailed_kernels < run->kernels)
		eustall_phrase_append(&caption, ", in the %s busiest kernels",
				      eustall_phrase_count(run->detailed_kernels).text);
	eustall_phrase_append(&caption,
			      any_shared ? " (* one of several that share a wait):" : ":");
	ranking_print(&ranking, caption.text);
}
