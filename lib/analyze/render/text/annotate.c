/* The annotated report: for each kernel, a summary and its listing. */
#include <inttypes.h>
#include <string.h>

#include "base/intern.h"
#include "judge/terms.h"
#include "judge/work.h"
#include "render/text/listing.h"
#include "render/text/sections.h"
#include "render/text/source_listing.h"

#define KERNELS_LISTED 10
#define LINES_LISTED 8
#define FILES_LISTED 4

/* The headers of libraries that have no text here. They get one notice for all kernels. */
struct missing_headers {
	struct eustall_intern ids;
	struct eustall_phrase_list names;
};

static void missing_headers_deinit(struct missing_headers *missing)
{
	eustall_intern_deinit(&missing->ids);
}

static struct eustall_error *put_caveats(struct eustall_screen *screen)
{
	struct eustall_trust trust EUSTALL_CLEANUP(eustall_trust_deinit) = { 0 };
	EUSTALL_TRY(eustall_trust_collect(screen->store, &trust));
	eustall_text_notes(screen);
	for (size_t i = 0; i < trust.statements.count; i++) {
		const struct eustall_statement *statement = &trust.statements.items[i];
		if (statement->severity == EUSTALL_SEVERITY_WARNING ||
		    (statement->severity == EUSTALL_SEVERITY_NOTE &&
		     (statement->topic == EUSTALL_TOPIC_LOSS ||
		      statement->topic == EUSTALL_TOPIC_UNKNOWN)))
			eustall_text_statement(screen, statement);
	}
	return NULL;
}

static void put_properties(struct eustall_screen *screen, const struct eustall_kernel_view *view)
{
	struct eustall_phrase text =
		eustall_in_terms_of(view, eustall_text_quantities(&view->kernel).text);
	if (*text.text)
		eustall_text_remark(screen, EUSTALL_STYLE_PLAIN, text.text);
}

static int compare_libraries(const struct eustall_view_total *a, const struct eustall_view_total *b)
{
	return EUSTALL_COMPARE(a->site.file->is_library, b->site.file->is_library);
}

static int compare_paths(const struct eustall_view_total *a, const struct eustall_view_total *b)
{
	return eustall_compare_texts(a->site.file->path, b->site.file->path);
}

static int compare_files(const void *left, const void *right)
{
	const struct eustall_view_total *a = left, *b = right;
	int order = compare_libraries(a, b) ?: EUSTALL_COMPARE(b->sums.samples, a->sums.samples);
	return order ?: compare_paths(a, b);
}

/* Says where the text of the busiest files came from, or why there is none. */
static struct eustall_error *put_files(struct eustall_screen *screen,
				       struct eustall_sources *sources,
				       const struct eustall_kernel_view *view,
				       struct missing_headers *missing)
{
	eustall_view_totals files EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_view_sum_files(view, &files));
	EUSTALL_KEEP_IF(&files, total, total->site.file->path);
	EUSTALL_SORT(&files, compare_files);
	EUSTALL_FOR_FIRST_ITEMS(total, &files, FILES_LISTED) {
		const struct eustall_view_file *file = total->site.file;
		const struct eustall_source *source;
		EUSTALL_TRY(eustall_sources_get(sources, file->id, &source));
		if (source->problem && file->is_library && !source->has_changed) {
			uint32_t id;
			EUSTALL_TRY(eustall_intern_add(&missing->ids, &file->id, sizeof(file->id),
						       &id));
			if (id == missing->names.count)
				eustall_phrase_list_add(&missing->names, "%s",
							eustall_phrase_line(file->path, 0).text);
			continue;
		}
		eustall_text_remark(screen, EUSTALL_STYLE_PLAIN,
				    eustall_listing_origin(file, source, total->last_line).text);
	}
	return NULL;
}

static int compare_lines(const void *left, const void *right)
{
	const struct eustall_view_total *a = left, *b = right;
	int order = compare_libraries(a, b)
			    ?: EUSTALL_COMPARE(eustall_view_weight(b), eustall_view_weight(a));
	order = order ?: compare_paths(a, b);
	return order ?: EUSTALL_COMPARE(a->site.line, b->site.line);
}

/* The listing is in address order, which scatters a line's instructions. */
static struct eustall_error *put_lines(struct eustall_screen *screen,
				       struct eustall_sources *sources,
				       const struct eustall_kernel_view *view)
{
	const struct eustall_kernel_total_row *code = &view->kernel;
	eustall_view_totals lines EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_view_sum_lines(view, &lines));
	EUSTALL_KEEP_IF(&lines, line, eustall_view_is_busy_line(line));
	EUSTALL_SORT(&lines, compare_lines);
	struct eustall_table table EUSTALL_CLEANUP(eustall_table_deinit) = { {
		{ "Share", EUSTALL_COLUMN_NUMBER, EUSTALL_STYLE_BOLD },
		{ "Samples", EUSTALL_COLUMN_NUMBER },
		{ "Main reason", EUSTALL_COLUMN_WORD },
		{ "Causes", EUSTALL_COLUMN_NUMBER },
		{ "Line", EUSTALL_COLUMN_NAME, EUSTALL_STYLE_ACCENT },
		{ "Source", EUSTALL_COLUMN_TEXT },
	} };
	EUSTALL_FOR_FIRST_ITEMS(line, &lines, LINES_LISTED) {
		struct eustall_phrase text;
		EUSTALL_TRY(eustall_listing_source_line(sources, line->site, &text));
		eustall_table_add(
			&table, eustall_phrase_share(line->sums.samples, code->sums.samples).text);
		eustall_table_add(&table, eustall_phrase_count(line->sums.samples).text);
		eustall_table_add(&table, eustall_text_main_reason(&line->sums).text);
		eustall_table_add(
			&table,
			line->caused ? eustall_phrase_share(line->caused, code->sums.samples).text
				     : "");
		eustall_table_add(&table,
				  eustall_phrase_line(line->site.file->path, line->site.line).text);
		eustall_table_add(&table, text.text);
	}
	if (table.rows)
		eustall_screen_end_line(screen);
	eustall_table_print(&table, screen);
	return NULL;
}

static struct eustall_error *put_code(struct eustall_screen *screen,
				      struct eustall_sources *sources,
				      const struct eustall_kernel_view *view, int64_t all_samples,
				      struct missing_headers *missing)
{
	EUSTALL_TRY(eustall_run_view_complete(screen->run, view, &view));
	const struct eustall_kernel_total_row *code = &view->kernel;
	eustall_screen_heading(
		screen, eustall_text_kernel_name(code->label, code->kind).text,
		eustall_phrase("%s, %s of all",
			       eustall_phrase_counted(code->sums.samples, "sample").text,
			       eustall_phrase_share(code->sums.samples, all_samples).text)
			.text);
	put_properties(screen, view);
	eustall_text_kernel_launches(screen, view);
	if (view->kind == EUSTALL_LOCATION_CODE && eustall_can_have_work(view))
		eustall_text_remark(screen, EUSTALL_STYLE_PLAIN,
				    eustall_phrase_work(screen->store, view, false).text);
	if (eustall_view_has_hot_body(view))
		eustall_text_summary(screen, view, NULL, true, 2);
	if (screen->options->lists_source && eustall_source_listing_has_lines(view)) {
		eustall_screen_end_line(screen);
		return eustall_source_listing_print(screen, sources, view);
	}
	/* One notice says that of all shaders. */
	if (screen->options->lists_source && !eustall_is_shader(view))
		eustall_text_remark(screen, EUSTALL_STYLE_WARNING,
				    "No source line is known for it, so it is listed by address.");
	EUSTALL_TRY(put_files(screen, sources, view, missing));
	EUSTALL_TRY(put_lines(screen, sources, view));
	eustall_screen_end_line(screen);
	return eustall_listing_print(screen, sources, view);
}

static struct eustall_error *write_report(struct eustall_run_view *run,
					  const struct eustall_report_options *options, FILE *out)
{
	struct eustall_store *store = run->store;
	struct eustall_screen screen = eustall_screen_start(run, options, out);
	struct eustall_sources *sources EUSTALL_AUTO(eustall_sources_destroy) = NULL;
	struct eustall_notices notices EUSTALL_CLEANUP(eustall_notices_deinit) = { 0 };
	EUSTALL_TRY(eustall_sources_create(store, options->source_directory, &sources));
	EUSTALL_TRY(eustall_notices_collect(store, &notices));
	EUSTALL_TRY(put_caveats(&screen));

	const struct eustall_overview_row *overview = eustall_store_overview(store);
	int64_t limit = eustall_report_limit(options, KERNELS_LISTED);
	struct missing_headers missing EUSTALL_CLEANUP(missing_headers_deinit) = { 0 };
	EUSTALL_FOR_FIRST_ITEMS(view, &run->kernels, limit)
		EUSTALL_TRY(put_code(&screen, sources, *view, overview->sums.samples, &missing));
	if (overview->groups > limit) {
		eustall_screen_end_line(&screen);
		eustall_text_more(&screen, overview->groups - limit, "kernel");
	}
	if (screen.has_gaps || missing.names.count)
		eustall_screen_end_line(&screen);
	if (screen.has_gaps)
		eustall_screen_wrap(&screen, EUSTALL_STYLE_FAINT, "--all lists every instruction.");
	if (missing.names.count)
		eustall_screen_wrap(
			&screen, EUSTALL_STYLE_FAINT,
			eustall_phrase(
				"Headers of libraries are shown without their text (%s); record --embed-source keeps it.",
				eustall_phrase_list_join(&missing.names).text)
				.text);
	eustall_text_hints(&screen, &notices, EUSTALL_NO_LIMIT);
	return eustall_screen_finish(&screen);
}

static struct eustall_detail needs(const struct eustall_report_options *options)
{
	return (struct eustall_detail){ .kernels = eustall_report_limit(options, KERNELS_LISTED),
					.bare_addresses = EUSTALL_NO_LIMIT,
					.summarized = EUSTALL_SUMMARIZE_WHOLE };
}

const struct eustall_report eustall_annotated_report = { write_report, needs };
