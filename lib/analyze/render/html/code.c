/* The listings of the busiest kernels, with their names and source, in the room that is left. */
#include "base/intern.h"
#include "render/html/listing.h"

/* Sizes of the whole JSON. What is left of 10 MB covers the page itself and rows in progress. */
#define LISTING_CEILING_BYTES 8400000
#define NAME_CEILING_BYTES 8700000
#define SOURCE_CEILING_BYTES 9500000
#define CLASS_BYTES 200000
#define MIN_LISTING_BYTES 8000
/* Source lines shown on each side of one that has code. */
#define CONTEXT_LINES 4

EUSTALL_ROW(html_class, (int64_t, kernel)(const char *, class)(int64_t, stalls))

/* A file, a function or a line that a listing has. The heaviest go first. */
struct mention {
	int64_t weight;
	/** Of the listing. */
	int64_t rank;
	int64_t id, line;
	const char *name;
};

typedef EUSTALL_ARRAY(struct mention) mentions;

/* What the listings so far refer to. */
struct references {
	/** The addresses of the files and functions among the mentions. */
	struct eustall_intern named;
	mentions files, functions, lines, classes;
};

static void references_deinit(struct references *references)
{
	eustall_intern_deinit(&references->named);
	free(references->files.items);
	free(references->functions.items);
	free(references->lines.items);
	free(references->classes.items);
}

static struct eustall_error *mention_once(struct references *references, mentions *list,
					  const void *key, struct mention mention)
{
	uint32_t count = eustall_intern_count(&references->named), id;
	EUSTALL_TRY(eustall_intern_add(&references->named, &key, sizeof(key), &id));
	return id == count && mention.name ? EUSTALL_APPEND(list, mention) : NULL;
}

static struct eustall_error *note_references(struct references *references,
					     const struct eustall_kernel_view *view, int64_t rank)
{
	EUSTALL_FOR_EACH_ITEM(frame, &view->frames) {
		EUSTALL_TRY(mention_once(
			references, &references->files, frame->file,
			(struct mention){ 0, rank, frame->file->id, .name = frame->file->path }));
		EUSTALL_TRY(mention_once(references, &references->functions, frame->function,
					 (struct mention){ 0, rank, frame->function->id,
							   .name = frame->function->short_name }));
	}
	eustall_view_totals lines EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_view_sum_lines(view, &lines));
	EUSTALL_FOR_EACH_ITEM(line, &lines)
		if (line->site.file->path && line->site.line)
			EUSTALL_TRY(EUSTALL_APPEND(&references->lines,
						   (struct mention){ eustall_view_weight(line),
								     rank, line->site.file->id,
								     line->site.line }));
	eustall_view_cause_totals classes EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_view_sum_classes(view, &classes));
	EUSTALL_FOR_EACH_ITEM(total, &classes)
		if (total->class != EUSTALL_UNKNOWN_CLASS && total->stalls.all)
			EUSTALL_TRY(EUSTALL_APPEND(
				&references->classes,
				(struct mention){ total->stalls.all, rank, view->kernel.id,
						  .name = eustall_class_name(total->class) }));
	return NULL;
}

static struct eustall_error *write_kernel(struct eustall_html *page,
					  struct eustall_sources *sources,
					  struct references *references, int64_t kernel,
					  int64_t rank, int64_t room_bytes)
{
	if (kernel == EUSTALL_PAGE_NO_KERNEL)
		return eustall_html_write_addresses(page, room_bytes);
	const struct eustall_kernel_view *view;
	EUSTALL_TRY(eustall_run_view_whole(page->run, kernel, &view));
	EUSTALL_TRY(note_references(references, view, rank));
	return eustall_html_write_listing(page, sources, view, room_bytes);
}

static struct eustall_error *write_listings(struct eustall_html *page,
					    struct eustall_sources *sources,
					    struct references *references, int64_t kernel_count)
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
		eustall_json_begin_object(&page->json, NULL);
		eustall_json_int(&page->json, "kernel", row->id);
		EUSTALL_TRY(write_kernel(page, sources, references, row->id, count, room_bytes));
		eustall_json_end_object(&page->json);
	}
	eustall_json_end_array(&page->json);
	return NULL;
}

static int compare_mentions(const void *left, const void *right)
{
	const struct mention *a = left, *b = right;
	int order = EUSTALL_COMPARE(b->weight, a->weight) ?: EUSTALL_COMPARE(a->rank, b->rank);
	order = order ?: EUSTALL_COMPARE(a->id, b->id) ?: EUSTALL_COMPARE(a->line, b->line);
	return order ?: eustall_compare_texts(a->name, b->name);
}

static void write_names(struct eustall_html *page, const char *key, mentions *names,
			int64_t ceiling_bytes, size_t max_text_bytes)
{
	EUSTALL_SORT(names, compare_mentions);
	eustall_html_begin_table(page, key, names->count ? eustall_page_name_type() : NULL);
	EUSTALL_FOR_EACH_ITEM(name, names)
		eustall_html_row(page, ceiling_bytes, max_text_bytes,
				 &(struct eustall_page_name_row){ name->id, name->name });
	eustall_html_end_table(page);
}

static int compare_by_listing(const void *left, const void *right)
{
	const struct mention *a = left, *b = right;
	return EUSTALL_COMPARE(a->rank, b->rank) ?: compare_mentions(a, b);
}

static void write_classes(struct eustall_html *page, mentions *classes)
{
	int64_t ceiling_bytes = eustall_html_allow(page, CLASS_BYTES);
	EUSTALL_SORT(classes, compare_by_listing);
	eustall_html_begin_table(page, "classes",
				 classes->count ? eustall_html_class_type() : NULL);
	EUSTALL_FOR_EACH_ITEM(class, classes)
		eustall_html_row(
			page, ceiling_bytes, EUSTALL_HTML_NAME_BYTES,
			&(struct eustall_html_class_row){ class->id, class->name, class->weight });
	eustall_html_end_table(page);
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
					   struct eustall_sources *sources, mentions *lines)
{
	struct eustall_intern written EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };

	eustall_json_int(&page->json, "contextLines", CONTEXT_LINES);
	eustall_json_begin_array(&page->json, "sourceLines");
	EUSTALL_SORT(lines, compare_mentions);
	EUSTALL_FOR_EACH_ITEM(row, lines) {
		if (eustall_html_size(page) >= SOURCE_CEILING_BYTES)
			break;
		int64_t file = row->id;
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
	struct references references EUSTALL_CLEANUP(references_deinit) = { 0 };
	EUSTALL_TRY(write_listings(page, sources, &references, kernel_count));
	write_names(page, "files", &references.files,
		    (eustall_html_size(page) + NAME_CEILING_BYTES) / 2, EUSTALL_HTML_TEXT_BYTES);
	write_names(page, "functions", &references.functions, NAME_CEILING_BYTES,
		    EUSTALL_HTML_NAME_BYTES);
	write_classes(page, &references.classes);
	return write_sources(page, sources, &references.lines);
}
