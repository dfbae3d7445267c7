#include "render/html/listing.h"

#include <inttypes.h>

#include "judge/expression.h"
#include "judge/findings.h"
#include "judge/launch_phrases.h"
#include "judge/operations.h"
#include "judge/summary.h"
#include "judge/work.h"
#include "view/totals.h"

#define MOST_LAUNCH_SITES 3

// clang-format off
EUSTALL_ROW(html_loop,
	(int64_t, start_offset) (int64_t, end_offset) (int64_t, depth) (int64_t, file) (int64_t, line)
	(int64_t, samples) (const char *, run))
EUSTALL_ROW(html_line, (int64_t, file) (int64_t, line) (int64_t, caused) (struct eustall_sums, sums))
EUSTALL_ROW(html_wait,
	(int64_t, offset) (const char *, reason) (int64_t, cause) (int64_t, stalls)
	(int64_t, candidates))
/* A holdup. `start` is where its expression begins in its line, in bytes. A role has none. */
EUSTALL_ROW(html_cause,
	(int64_t, offset) (const char *, class) (int64_t, stalls) (const char *, operation)
	(const char *, expression) (int64_t, start) (const char *, access) (const char *, cure))
/* An instruction's position, and the calls through which it was inlined, from depth 0. */
EUSTALL_ROW(html_call,
	(int64_t, offset) (int64_t, depth) (int64_t, function) (int64_t, file) (int64_t, line))
/* The function, file and line are those of its site. */
EUSTALL_ROW(html_instruction,
	(int64_t, offset) (int64_t, size_bytes) (const char *, text) (int64_t, function)
	(int64_t, file) (int64_t, line) (int64_t, misaligned) (int64_t, caused)
	(struct eustall_sums, sums))
EUSTALL_ROW(html_address,
	(const char *, ip) (int64_t, ambiguous) (const char *, origin) (struct eustall_sums, sums))
// clang-format on

/* A table that is cut keeps its heaviest rows, and among equal ones the first. */
struct weighed {
	int64_t weight;
	size_t index;
};

struct listing {
	struct eustall_html *page;
	const struct eustall_kernel_view *view;
	int64_t start_bytes, room_bytes, ceiling_bytes;
	/** The rows of the next table. */
	EUSTALL_ARRAY(struct weighed) rows;
};

static void listing_deinit(struct listing *listing)
{
	free(listing->rows.items);
}

static struct eustall_error *weigh(struct listing *listing, size_t index, int64_t weight)
{
	return EUSTALL_APPEND(&listing->rows, (struct weighed){ weight, index });
}

static int compare_rows(const void *left, const void *right)
{
	const struct weighed *a = left, *b = right;
	return EUSTALL_COMPARE(b->weight, a->weight) ?: EUSTALL_COMPARE(a->index, b->index);
}

/* The table may fill the kernel's room up to a percentage. */
static void begin_table(struct listing *listing, const char *key,
			const struct eustall_row_type *type, int percent)
{
	EUSTALL_SORT(&listing->rows, compare_rows);
	listing->ceiling_bytes = listing->start_bytes + listing->room_bytes * percent / 100;
	eustall_html_begin_table(listing->page, key, listing->rows.count ? type : NULL);
}

static bool put_row(const struct listing *listing, const void *row)
{
	return eustall_html_row(listing->page, listing->ceiling_bytes, EUSTALL_HTML_NAME_BYTES,
				row);
}

static void end_table(struct listing *listing)
{
	eustall_html_end_table(listing->page);
	listing->rows.count = 0;
}

static void write_launch_sites(struct eustall_html *page, int64_t kernel)
{
	int64_t count = 0;
	eustall_json_begin_array(&page->json, "sites");
	EUSTALL_FOR_EACH(site, eustall_select_kernel_sites(page->store, kernel))
		if (site->site_function && count++ < MOST_LAUNCH_SITES)
			eustall_json_text(&page->json, NULL,
					  eustall_phrase_call_site(site->site_function,
								   site->site_file, site->site_line)
						  .text);
	eustall_json_end_array(&page->json);
	eustall_json_int(&page->json, "siteCount", count);
}

static void write_summary(struct eustall_json *json, const struct eustall_kernel_view *view,
			  const struct eustall_view_loop *loop)
{
	const struct eustall_summary *summary = loop ? &loop->summary : &view->body;
	if (!summary->is_known)
		return;
	eustall_json_begin_object(json, NULL);
	eustall_json_int(json, "offset", loop ? loop->start_offset : EUSTALL_NULL);
	eustall_json_text(json, "loop", loop ? eustall_phrase_hot_loop(view, loop).text : NULL);
	eustall_json_text(json, "text", eustall_phrase_thread(view, loop).text);
	eustall_json_text(json, "details", eustall_phrase_summary_details(summary).text);
	eustall_json_end_object(json);
}

/* At most ten loops are hot, so these need no ceiling. */
static void write_summaries(struct eustall_json *json, const struct eustall_kernel_view *view)
{
	eustall_json_begin_array(json, "summaries");
	if (eustall_view_has_hot_body(view))
		write_summary(json, view, NULL);
	for (const struct eustall_view_loop *loop = NULL;
	     (loop = eustall_view_next_hot_loop(view, loop));)
		write_summary(json, view, loop);
	eustall_json_end_array(json);
}

static struct eustall_error *write_loops(struct listing *listing)
{
	const struct eustall_view_loop *loops = listing->view->loops.items;
	for (size_t i = 0; i < listing->view->loops.count; i++)
		if (loops[i].is_sampled)
			EUSTALL_TRY(weigh(listing, i, loops[i].samples));
	begin_table(listing, "loops", eustall_html_loop_type(), 5);
	EUSTALL_FOR_EACH_ITEM(row, &listing->rows) {
		const struct eustall_view_loop *loop = &loops[row->index];
		put_row(listing, &(struct eustall_html_loop_row){
					 loop->start_offset, loop->end_offset, loop->depth,
					 loop->site.file->id, eustall_unless_zero(loop->site.line),
					 loop->samples,
					 eustall_phrase_loop_run(listing->view, &loop->run).text });
	}
	end_table(listing);
	return NULL;
}

static struct eustall_error *write_lines(struct listing *listing)
{
	eustall_view_totals lines EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_view_sum_lines(listing->view, &lines));
	EUSTALL_SORT(&lines, eustall_view_compare_lines);
	for (size_t i = 0; i < lines.count; i++)
		if (eustall_view_is_busy_line(&lines.items[i]))
			EUSTALL_TRY(weigh(listing, i, eustall_view_weight(&lines.items[i])));
	begin_table(listing, "lines", eustall_html_line_type(), 15);
	EUSTALL_FOR_EACH_ITEM(row, &listing->rows) {
		const struct eustall_view_total *line = &lines.items[row->index];
		put_row(listing,
			&(struct eustall_html_line_row){ line->site.file->id, line->site.line,
							 line->caused, line->sums });
	}
	end_table(listing);
	return NULL;
}

static struct eustall_error *write_waits(struct listing *listing)
{
	const struct eustall_kernel_view *view = listing->view;
	for (size_t i = 0; i < view->waits.count; i++) {
		const struct eustall_view_wait *wait = &view->waits.items[i];
		if (eustall_view_sums(view, &view->places.items[wait->waiter])
			    .counts.of[wait->reason])
			EUSTALL_TRY(weigh(listing, i, wait->stalls));
	}
	begin_table(listing, "waits", eustall_html_wait_type(), 30);
	EUSTALL_FOR_EACH_ITEM(row, &listing->rows) {
		const struct eustall_view_wait *wait = &view->waits.items[row->index];
		put_row(listing,
			&(struct eustall_html_wait_row){ view->places.items[wait->waiter].offset,
							 eustall_reasons[wait->reason].name,
							 view->places.items[wait->cause].offset,
							 wait->stalls, wait->candidates });
	}
	end_table(listing);
	return NULL;
}

static const char *cure_of(const struct eustall_findings *findings,
			   const struct eustall_view_holdup *holdup)
{
	for (size_t i = 0; i < findings->count; i++)
		if (findings->items[i].cure_id &&
		    findings->items[i].offset == holdup->place->offset)
			return findings->items[i].cure.text;
	return NULL;
}

static struct eustall_error *put_cause(const struct listing *listing,
				       struct eustall_sources *sources,
				       const struct eustall_view_holdup *holdup, const char *cure)
{
	struct eustall_view_frame site = holdup->site;
	struct eustall_phrase expression =
		eustall_phrase("%s", eustall_or_empty(eustall_role_words(holdup->operation)));
	int64_t start = EUSTALL_NULL;
	if (holdup->operation->has_access && site.line &&
	    !eustall_view_in_library(listing->view, holdup->place)) {
		const struct eustall_source *source;
		EUSTALL_TRY(eustall_sources_get(sources, site.file->id, &source));
		struct eustall_expression found =
			eustall_source_expression(source, site.line, site.column, holdup->class);
		if (eustall_chars_size(found.text)) {
			expression = eustall_phrase_expression(found);
			start = found.text.start - source->lines.items[site.line - 1];
		}
	}
	struct eustall_phrase operation =
				      eustall_phrase_operation(holdup->class, holdup->operation),
			      access = eustall_phrase_access(listing->view, holdup->class,
							     holdup->operation);
	eustall_html_row(listing->page, listing->ceiling_bytes, sizeof(expression.text),
			 &(struct eustall_html_cause_row){
				 holdup->place->offset, eustall_class_name(holdup->class),
				 holdup->stalls.all, operation.text, expression.text, start,
				 access.text, cure });
	return NULL;
}

static struct eustall_error *write_causes(struct listing *listing, struct eustall_sources *sources)
{
	struct eustall_findings findings = { 0 };
	EUSTALL_TRY(eustall_findings_examine(listing->page->store, listing->view, &findings));
	eustall_view_holdups all EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_view_list_holdups(listing->view, &all));
	const struct eustall_view_holdup *holdups = all.items;
	/* Arithmetic has no more to tell than its waits do. */
	for (size_t i = 0; i < all.count; i++)
		if (holdups[i].class != EUSTALL_UNKNOWN_CLASS &&
		    holdups[i].class != EUSTALL_CLASS_ARITHMETIC)
			EUSTALL_TRY(weigh(listing, i, 0));
	begin_table(listing, "causes", eustall_html_cause_type(), 45);
	EUSTALL_FOR_EACH_ITEM(row, &listing->rows)
		if (!listing->page->is_table_cut)
			EUSTALL_TRY(put_cause(listing, sources, &holdups[row->index],
					      cure_of(&findings, &holdups[row->index])));
	end_table(listing);
	return NULL;
}

static struct eustall_error *write_calls(struct listing *listing)
{
	const struct eustall_view_place *places = listing->view->places.items;
	for (size_t i = 0; i < listing->view->places.count; i++)
		if (places[i].is_sampled && places[i].site_depth != EUSTALL_NO_SITE &&
		    (places[i].site_depth || places[i].frame_count > 1))
			EUSTALL_TRY(weigh(listing, i, places[i].samples));
	begin_table(listing, "calls", eustall_html_call_type(), 55);
	EUSTALL_FOR_EACH_ITEM(row, &listing->rows) {
		const struct eustall_view_place *place = &places[row->index];
		const struct eustall_view_frame *frames = eustall_view_frames(listing->view, place);
		for (int depth = 0; depth < place->frame_count; depth++)
			put_row(listing, &(struct eustall_html_call_row){
						 place->offset, depth, frames[depth].function->id,
						 frames[depth].file->id,
						 eustall_unless_zero(frames[depth].line) });
	}
	end_table(listing);
	return NULL;
}

static int64_t caused_by(const struct eustall_kernel_view *view, size_t place)
{
	int64_t stalls = 0;
	for (size_t i = EUSTALL_SEEK(&view->causes, cause, cause->place < place);
	     i < view->causes.count && view->causes.items[i].place == place; i++)
		stalls += view->causes.items[i].stalls.all;
	return stalls;
}

static struct eustall_error *write_instructions(struct listing *listing)
{
	const struct eustall_kernel_view *view = listing->view;
	for (size_t i = 0; i < view->places.count; i++)
		EUSTALL_TRY(weigh(listing, i,
				  EUSTALL_MAX(view->places.items[i].samples, caused_by(view, i))));
	begin_table(listing, "instructions", eustall_html_instruction_type(), 100);
	EUSTALL_FOR_EACH_ITEM(row, &listing->rows) {
		const struct eustall_view_place *place = &view->places.items[row->index];
		struct eustall_view_frame site = eustall_view_site(view, place);
		put_row(listing,
			&(struct eustall_html_instruction_row){
				place->offset, eustall_unless_zero(place->size_bytes),
				eustall_view_text(view, place), site.function->id, site.file->id,
				eustall_unless_zero(site.line),
				eustall_value_if(place->is_sampled,
						 eustall_view_is_misaligned(view, place)),
				caused_by(view, row->index), eustall_view_sums(view, place) });
	}
	end_table(listing);
	return NULL;
}

struct eustall_error *eustall_html_write_listing(struct eustall_html *page,
						 struct eustall_sources *sources,
						 const struct eustall_kernel_view *view,
						 int64_t room_bytes)
{
	struct listing listing EUSTALL_CLEANUP(
		listing_deinit) = { page, view, eustall_html_size(page), room_bytes };
	write_launch_sites(page, view->kernel.id);
	eustall_json_text(&page->json, "work", eustall_phrase_work(page->store, view, false).text);
	write_summaries(&page->json, view);
	EUSTALL_TRY(write_loops(&listing));
	EUSTALL_TRY(write_lines(&listing));
	EUSTALL_TRY(write_waits(&listing));
	EUSTALL_TRY(write_causes(&listing, sources));
	EUSTALL_TRY(write_calls(&listing));
	return write_instructions(&listing);
}

struct eustall_error *eustall_html_write_addresses(struct eustall_html *page, int64_t room_bytes)
{
	int64_t ceiling_bytes = eustall_html_allow(page, room_bytes);
	eustall_ranked_places ips EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_rank_places(page->run, &ips));
	EUSTALL_KEEP_IF(&ips, ip,
			eustall_ranked_view(page->run, ip)->kind != EUSTALL_LOCATION_CODE);
	eustall_json_int(&page->json, "count", eustall_store_overview(page->store)->bare_addresses);
	eustall_html_begin_table(page, "addresses", eustall_html_address_type());
	EUSTALL_FOR_FIRST_ITEMS(ip, &ips, eustall_report_limit(page->options, EUSTALL_NO_LIMIT)) {
		const struct eustall_kernel_view *view = eustall_ranked_view(page->run, ip);
		const struct eustall_view_place *place = &view->places.items[ip->place];
		struct eustall_phrase address =
			eustall_phrase("0x%" PRIx64, (uint64_t)eustall_view_address(view, place));
		struct eustall_html_address_row row = {
			address.text, view->kind == EUSTALL_LOCATION_AMBIGUOUS,
			eustall_run_view_origin(page->run, view, place),
			eustall_view_sums(view, place)
		};
		if (!eustall_html_row(page, ceiling_bytes, EUSTALL_HTML_NAME_BYTES, &row))
			break;
	}
	eustall_html_end_table(page);
	return NULL;
}
