#include "render/text/source_listing.h"

#include "render/text/counts.h"
#include "render/text/listing.h"
#include "render/text/sections.h"
#include "render/text/source_notes.h"

/* Lines without code are shown beside those that have some, and in gaps that are short. */
#define CONTEXT_LINES 2
#define LONGEST_FILLED_GAP 8
#define TAB_COLUMNS 8
/* Generated source can have a whole kernel on one line. */
#define MAX_LINE_COLUMNS 200

/* A range of the lines. */
struct file {
	const struct eustall_view_file *name;
	size_t first, end;
	/** With those of the functions that it calls, which puts the kernel's own file first. */
	int64_t samples;
};

struct source_listing {
	struct eustall_screen *screen;
	struct eustall_source_notes notes;
	/** Those that have code or a call, in order. Each is there once. */
	eustall_view_totals lines;
	EUSTALL_ARRAY(struct file) files;
	struct eustall_count_columns counts;
	int number_end;
};

static void source_listing_deinit(struct source_listing *listing)
{
	eustall_source_notes_deinit(&listing->notes);
	free(listing->lines.items);
	free(listing->files.items);
}

bool eustall_source_listing_has_lines(const struct eustall_kernel_view *view)
{
	EUSTALL_FOR_EACH_ITEM(place, &view->places)
		if (eustall_view_whole_line(eustall_view_site(view, place)).line)
			return true;
	return false;
}

static struct eustall_error *find_lines(struct source_listing *listing)
{
	eustall_view_totals *lines = &listing->lines;
	EUSTALL_TRY(eustall_view_sum_lines(listing->notes.view, lines));
	EUSTALL_FOR_EACH_ITEM(line, lines)
		line->site = eustall_view_whole_line(line->site);
	EUSTALL_FOR_EACH_ITEM(call, &listing->notes.calls)
		EUSTALL_TRY(
			EUSTALL_APPEND(lines, (struct eustall_view_total){ .site = call->from }));
	EUSTALL_SORT(lines, eustall_view_compare_lines);
	size_t count = 0;
	EUSTALL_FOR_EACH_ITEM(line, lines) {
		if (count && !eustall_view_compare_lines(&lines->items[count - 1], line))
			eustall_sums_add(&lines->items[count - 1].sums, &line->sums);
		else
			lines->items[count++] = *line;
	}
	lines->count = count;
	return NULL;
}

static int compare_files(const void *left, const void *right)
{
	const struct file *a = left, *b = right;
	int order = EUSTALL_COMPARE(!a->name->path, !b->name->path)
			    ?: EUSTALL_COMPARE(a->name->is_library, b->name->is_library);
	order = order ?: EUSTALL_COMPARE(b->samples, a->samples);
	return order ?: eustall_compare_texts(a->name->path, b->name->path);
}

static struct eustall_error *find_files(struct source_listing *listing)
{
	const eustall_view_links *calls = &listing->notes.calls;
	for (size_t i = 0, call = 0; i < listing->lines.count;) {
		struct file file = { listing->lines.items[i].site.file, i };
		for (; i < listing->lines.count && listing->lines.items[i].site.file == file.name;
		     i++)
			file.samples += listing->lines.items[i].sums.samples;
		for (; call < calls->count && calls->items[call].from.file == file.name; call++)
			file.samples += calls->items[call].samples;
		file.end = i;
		EUSTALL_TRY(EUSTALL_APPEND(&listing->files, file));
	}
	EUSTALL_SORT(&listing->files, compare_files);
	return NULL;
}

static void put_titles(struct source_listing *listing)
{
	struct eustall_screen *screen = listing->screen;
	uint32_t last = 0;
	EUSTALL_FOR_EACH_ITEM(line, &listing->lines)
		last = EUSTALL_MAX(last, line->site.line);
	size_t digits = strlen(eustall_phrase("%zu", (size_t)last + CONTEXT_LINES).text);
	listing->counts = eustall_count_columns_start(screen, &listing->notes.view->kernel.sums);
	listing->number_end = screen->column + 2 + (int)EUSTALL_MAX(digits, strlen("Line"));
	eustall_screen_put_right(screen, EUSTALL_STYLE_FAINT, "Line", listing->number_end);
	eustall_screen_end_line(screen);
}

static void put_text(struct eustall_screen *screen, enum eustall_style style, const char *text)
{
	struct eustall_chars rest = eustall_chars_of(text);
	while (rest.end > rest.start && strchr(" \t", rest.end[-1]))
		rest.end--;
	struct eustall_phrase line = { "" };
	while (eustall_chars_size(rest) && eustall_text_columns(line.text) <= MAX_LINE_COLUMNS) {
		struct eustall_chars piece = eustall_chars_until(&rest, "\t");
		eustall_phrase_append(&line, "%.*s", (int)eustall_chars_size(piece), piece.start);
		if (eustall_chars_size(rest))
			eustall_phrase_append(
				&line, "%*s",
				TAB_COLUMNS - eustall_text_columns(line.text) % TAB_COLUMNS, "");
	}
	eustall_screen_put_cut(screen, style, line.text, MAX_LINE_COLUMNS);
}

/* @param sums NULL for a line without code. */
static void put_row(const struct source_listing *listing, size_t number, const char *text,
		    const struct eustall_sums *sums)
{
	struct eustall_screen *screen = listing->screen;
	enum eustall_style style =
		sums ? eustall_count_columns_style(&listing->counts, sums->samples)
		     : EUSTALL_STYLE_FAINT;
	struct eustall_phrase further = { "" };
	if (sums)
		further = eustall_count_columns_put(&listing->counts, sums);
	if (number)
		eustall_screen_put_right(screen, EUSTALL_STYLE_FAINT,
					 eustall_phrase("%zu", number).text, listing->number_end);
	eustall_screen_move(screen, listing->number_end + 2);
	put_text(screen, style, text);
	eustall_screen_move(screen, screen->column + 2);
	eustall_screen_put(screen, EUSTALL_STYLE_FAINT, further.text);
	eustall_screen_end_line(screen);
}

/* From the first up to, but not at, the second, as far as the text goes. */
static void put_context(const struct source_listing *listing, const struct eustall_source *source,
			size_t first, size_t end)
{
	for (size_t number = first; number < end && number <= source->lines.count; number++)
		put_row(listing, number, source->lines.items[number - 1], NULL);
}

static void put_gap(const struct source_listing *listing, const struct eustall_source *source,
		    size_t first, size_t end)
{
	struct eustall_screen *screen = listing->screen;
	bool has_text = end <= source->lines.count;
	if (end - first <= LONGEST_FILLED_GAP || (has_text && screen->options->lists_all)) {
		put_context(listing, source, first, end);
		return;
	}
	size_t context = has_text ? CONTEXT_LINES : 0;
	put_context(listing, source, first, first + context);
	eustall_screen_put_right(screen, EUSTALL_STYLE_FAINT, "...", listing->number_end);
	eustall_screen_move(screen, listing->number_end + 2);
	int64_t skipped = (int64_t)(end - first - 2 * context);
	eustall_screen_put(screen, EUSTALL_STYLE_FAINT,
			   eustall_phrase_counted(skipped, "more line").text);
	eustall_screen_end_line(screen);
	put_context(listing, source, end - context, end);
}

static struct eustall_error *put_line(const struct source_listing *listing,
				      const struct eustall_view_total *line, const char *text)
{
	put_row(listing, line->site.line, text, &line->sums);
	return eustall_source_notes_print(&listing->notes, line->site, listing->number_end + 4);
}

static struct eustall_error *put_file(const struct source_listing *listing, const struct file *file)
{
	const struct eustall_view_total *lines = listing->lines.items;
	if (!file->name->path && !lines[file->first].sums.samples && !lines[file->first].is_cause)
		return NULL;
	eustall_screen_end_line(listing->screen);
	if (!file->name->path)
		return put_line(listing, &lines[file->first], "(no line)");
	const struct eustall_source *source;
	EUSTALL_TRY(eustall_sources_get(listing->notes.sources, file->name->id, &source));
	size_t first = lines[file->first].site.line, last = lines[file->end - 1].site.line;
	struct eustall_phrase title = eustall_listing_origin(file->name, source, last);
	if (source->problem)
		title = eustall_phrase("Lines of %s, without their text. %s",
				       eustall_phrase_path(file->name->path).text, title.text);
	eustall_text_remark(listing->screen, EUSTALL_STYLE_ACCENT, title.text);

	put_context(listing, source, first > CONTEXT_LINES ? first - CONTEXT_LINES : 1, first);
	for (size_t i = file->first; i < file->end; i++) {
		size_t number = lines[i].site.line;
		if (i > file->first)
			put_gap(listing, source, lines[i - 1].site.line + 1, number);
		EUSTALL_TRY(put_line(listing, &lines[i],
				     number <= source->lines.count ? source->lines.items[number - 1]
								   : ""));
	}
	put_context(listing, source, last + 1, last + 1 + CONTEXT_LINES);
	return NULL;
}

struct eustall_error *eustall_source_listing_print(struct eustall_screen *screen,
						   struct eustall_sources *sources,
						   const struct eustall_kernel_view *view)
{
	struct source_listing listing EUSTALL_CLEANUP(
		source_listing_deinit) = { screen, { screen, sources, view } };
	EUSTALL_TRY(eustall_source_notes_collect(&listing.notes));
	EUSTALL_TRY(find_lines(&listing));
	EUSTALL_TRY(find_files(&listing));
	put_titles(&listing);
	EUSTALL_FOR_EACH_ITEM(file, &listing.files)
		EUSTALL_TRY(put_file(&listing, file));
	return NULL;
}
