/* Each kernel's instructions, waits and source lines, in the room that the other parts left. */
#include "base/intern.h"
#include "judge/advice.h"
#include "judge/launch_phrases.h"
#include "judge/source.h"
#include "render/html/page_data.h"

/* Sizes of the whole JSON. What is left of 10 MB covers the page itself and rows in progress. */
#define LISTING_CEILING_BYTES 8400000
#define NAME_CEILING_BYTES 8700000
#define SOURCE_CEILING_BYTES 9500000
#define CLASS_BYTES 200000
#define MIN_LISTING_BYTES 8000
/* Source lines shown on each side of one that has code. */
#define CONTEXT_LINES 4
#define MOST_LAUNCH_SITES 3

/* An instruction that holds threads up. `start` is where its expression begins in its line, in
 * bytes. */
// clang-format off
EUSTALL_ROW(html_cause,
	(int64_t, offset) (const char *, class) (int64_t, stalls) (const char *, operation)
	(const char *, expression) (int64_t, start) (const char *, access) (const char *, cure))
// clang-format on

static void write_addresses(struct eustall_html *page, int64_t ceiling_bytes)
{
	struct eustall_store *store = page->store;
	eustall_json_int(&page->json, "count", eustall_store_overview(store)->bare_addresses);
	eustall_html_table(page, "addresses", ceiling_bytes, EUSTALL_HTML_NAME_BYTES,
			   eustall_select_page_addresses(
				   store, eustall_report_limit(page->options, EUSTALL_NO_LIMIT)));
}

static struct eustall_error *write_causes(struct eustall_html *page,
					  struct eustall_sources *sources, int64_t kernel,
					  int64_t ceiling_bytes)
{
	eustall_html_begin_table(page, "causes", eustall_html_cause_type());
	EUSTALL_FOR_EACH(cause, eustall_select_kernel_causes(page->store, kernel)) {
		/* Arithmetic has no more to tell than its waits do. */
		if (!cause->class || strcmp(cause->class, "arithmetic") == 0)
			continue;
		struct eustall_phrase expression = { 0 };
		int64_t start = EUSTALL_NULL;
		if (cause->pattern && !cause->in_library && cause->site_line > 0) {
			const struct eustall_source *source;
			EUSTALL_TRY(eustall_sources_get(sources, cause->site_file_id, &source));
			struct eustall_chars text = eustall_source_expression(
				source, cause->site_line, cause->site_column);
			if (eustall_chars_size(text)) {
				expression = eustall_phrase("%.*s", (int)eustall_chars_size(text),
							    text.start);
				start = text.start - source->lines.items[cause->site_line - 1];
			}
		}
		struct eustall_phrase operation = eustall_phrase_operation(cause),
				      access = eustall_phrase_access(cause);
		struct eustall_html_cause_row row = {
			cause->offset,
			cause->class,
			cause->stalls,
			operation.text,
			expression.text,
			start,
			access.text,
			eustall_flaw_cure(eustall_flaw_of(cause), eustall_class_words(cause->class))
		};
		if (!eustall_html_row(page, ceiling_bytes, sizeof(expression.text), &row))
			break;
	}
	eustall_html_end_table(page);
	return NULL;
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

/* Each table may fill the kernel's room up to a percentage. */
static struct eustall_error *write_listing(struct eustall_html *page,
					   struct eustall_sources *sources, int64_t kernel,
					   int64_t room_bytes)
{
	struct eustall_store *store = page->store;
	int64_t start_bytes = eustall_html_size(page);
	write_launch_sites(page, kernel);
	eustall_html_table(page, "loops", start_bytes + room_bytes * 5 / 100,
			   EUSTALL_HTML_NAME_BYTES, eustall_select_page_loops(store, kernel));
	eustall_html_table(page, "lines", start_bytes + room_bytes * 15 / 100,
			   EUSTALL_HTML_NAME_BYTES, eustall_select_page_lines(store, kernel));
	eustall_html_table(page, "waits", start_bytes + room_bytes * 30 / 100,
			   EUSTALL_HTML_NAME_BYTES, eustall_select_page_waits(store, kernel));
	EUSTALL_TRY(write_causes(page, sources, kernel, start_bytes + room_bytes * 45 / 100));
	eustall_html_table(page, "calls", start_bytes + room_bytes * 55 / 100,
			   EUSTALL_HTML_NAME_BYTES, eustall_select_page_calls(store, kernel));
	eustall_html_table(page, "instructions", start_bytes + room_bytes, EUSTALL_HTML_NAME_BYTES,
			   eustall_select_page_instructions(store, kernel));
	return NULL;
}

/* Gives the number of kernels that got a listing. */
static struct eustall_error *write_listings(struct eustall_html *page,
					    struct eustall_sources *sources, int64_t kernel_count,
					    int64_t *ret)
{
	int64_t count = 0;
	eustall_json_begin_array(&page->json, "listings");
	int64_t details_left = eustall_store_overview(page->store)->detailed_kernels;
	EUSTALL_FOR_EACH(row, eustall_select_page_shares(page->store, kernel_count)) {
		int64_t room_bytes = LISTING_CEILING_BYTES - eustall_html_size(page);
		if (room_bytes < MIN_LISTING_BYTES ||
		    (row->id != EUSTALL_PAGE_NO_KERNEL && !details_left--))
			break;
		/* Room follows samples, but one huge kernel must leave some for the others. */
		double share = EUSTALL_MIN(EUSTALL_MAX(row->share, 0.25), 0.75);
		if (++count < kernel_count)
			room_bytes = EUSTALL_MAX((int64_t)(share * (double)room_bytes),
						 MIN_LISTING_BYTES);

		int64_t kernel = row->id;
		eustall_json_begin_object(&page->json, NULL);
		eustall_json_int(&page->json, "kernel", kernel);
		if (kernel == EUSTALL_PAGE_NO_KERNEL)
			write_addresses(page, eustall_html_allow(page, room_bytes));
		else
			EUSTALL_TRY(write_listing(page, sources, kernel, room_bytes));
		eustall_json_end_object(&page->json);
	}
	eustall_json_end_array(&page->json);
	*ret = count;
	return NULL;
}

static void write_names(struct eustall_html *page, int64_t listing_count)
{
	eustall_html_table(page, "files", (eustall_html_size(page) + NAME_CEILING_BYTES) / 2,
			   EUSTALL_HTML_TEXT_BYTES,
			   eustall_select_page_files(page->store, listing_count));
	eustall_html_table(page, "functions", NAME_CEILING_BYTES, EUSTALL_HTML_NAME_BYTES,
			   eustall_select_page_functions(page->store, listing_count));
}

/* [file, line, text], once for each line. Line 0 says why a file has no text. */
static struct eustall_error *write_source_line(struct eustall_html *page,
					       struct eustall_intern *written, int64_t file,
					       int64_t line, const char *text)
{
	const int64_t key[] = { file, line };
	uint32_t count = eustall_intern_count(written);
	uint32_t id;
	EUSTALL_TRY(eustall_intern_add(written, key, sizeof(key), &id));
	if (id < count)
		return NULL;
	eustall_json_begin_array(&page->json, NULL);
	eustall_json_int(&page->json, NULL, file);
	eustall_json_int(&page->json, NULL, line);
	eustall_html_text(page, NULL, text, EUSTALL_HTML_TEXT_BYTES);
	eustall_json_end_array(&page->json);
	return NULL;
}

/* Only lines near code travel, so a long file costs little and the rest of it stays private. */
static struct eustall_error *write_sources(struct eustall_html *page,
					   struct eustall_sources *sources, int64_t listing_count)
{
	struct eustall_intern written EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };

	eustall_json_int(&page->json, "contextLines", CONTEXT_LINES);
	eustall_json_begin_array(&page->json, "sourceLines");
	EUSTALL_FOR_EACH(row, eustall_select_page_source_lines(page->store, listing_count)) {
		if (eustall_html_size(page) >= SOURCE_CEILING_BYTES)
			break;
		int64_t file = row->file;
		int64_t centre = row->line;
		const struct eustall_source *source;
		EUSTALL_TRY(eustall_sources_get(sources, file, &source));
		if (source->problem)
			EUSTALL_TRY(write_source_line(page, &written, file, 0, source->problem));
		int64_t last = EUSTALL_MIN(centre + CONTEXT_LINES, (int64_t)source->lines.count);
		for (int64_t line = EUSTALL_MAX(centre - CONTEXT_LINES, 1); line <= last; line++)
			EUSTALL_TRY(write_source_line(page, &written, file, line,
						      source->lines.items[line - 1]));
	}
	eustall_json_end_array(&page->json);
	eustall_json_bool(&page->json, "sourceComplete",
			  eustall_html_size(page) < SOURCE_CEILING_BYTES);
	return NULL;
}

struct eustall_error *eustall_html_write_code(struct eustall_html *page, int64_t kernel_count)
{
	struct eustall_sources *sources EUSTALL_AUTO(eustall_sources_destroy) = NULL;
	EUSTALL_TRY(eustall_sources_create(page->store, page->options->source_directory, &sources));
	int64_t listing_count = 0;
	EUSTALL_TRY(write_listings(page, sources, kernel_count, &listing_count));
	write_names(page, listing_count);
	eustall_html_table(page, "classes", eustall_html_allow(page, CLASS_BYTES),
			   EUSTALL_HTML_NAME_BYTES,
			   eustall_select_page_classes(page->store, listing_count));
	return write_sources(page, sources, listing_count);
}
