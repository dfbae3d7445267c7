#include "render/text/listing.h"

#include <inttypes.h>
#include <string.h>

#include "base/intern.h"
#include "judge/expression.h"
#include "judge/highlights.h"
#include "judge/operations.h"
#include "render/text/counts.h"
#include "render/text/sections.h"

struct listing {
	struct eustall_screen *screen;
	struct eustall_sources *sources;
	const struct eustall_kernel_view *view;
	const struct eustall_kernel_total_row *code;
	struct eustall_count_columns counts;
	int place_start;
	int text_start;
	/** The source position last shown. */
	int64_t file_id, line;
	/** What has been said about accesses. Unrolled code would repeat it. */
	struct eustall_intern remarks;
	/** The rows since the last one shown, and their samples. */
	int64_t skipped_rows, skipped_samples;
};

static void listing_deinit(struct listing *listing)
{
	eustall_intern_deinit(&listing->remarks);
}

struct eustall_error *eustall_listing_source_line(struct eustall_sources *sources,
						  struct eustall_view_frame site,
						  struct eustall_phrase *ret)
{
	const struct eustall_source *source;
	EUSTALL_TRY(eustall_sources_get(sources, site.file->id, &source));
	bool exists = site.line && site.line <= source->lines.count;
	*ret = eustall_phrase_code(exists ? source->lines.items[site.line - 1] : "");
	return NULL;
}

struct eustall_phrase eustall_listing_origin(const struct eustall_view_file *file,
					     const struct eustall_source *source, size_t last_line)
{
	if (source->problem)
		return eustall_phrase("%s", source->problem);
	struct eustall_phrase text =
		source->found_path ? eustall_phrase("Source from %s", source->found_path)
				   : eustall_phrase("Source of %s from the trace",
						    eustall_phrase_line(file->path, 0).text);
	if (last_line > source->lines.count)
		eustall_phrase_append(&text, ", which is too short to be what was compiled");
	else if (!*source->digest.hex)
		eustall_phrase_append(&text, ", judged by its name and age alone");
	return text;
}

static void put_titles(struct listing *listing)
{
	struct eustall_screen *screen = listing->screen;
	bool named = listing->code->id != EUSTALL_NULL;
	listing->counts = eustall_count_columns_start(screen, &listing->code->sums);
	listing->place_start = screen->column + 2;
	listing->text_start = listing->place_start + (named ? 9 : 12);
	eustall_screen_move(screen, listing->place_start);
	eustall_screen_put(screen, EUSTALL_STYLE_FAINT, named ? "Offset" : "Address");
	eustall_screen_end_line(screen);
}

/* NULL for the kernel's body, which is also what only a library calls. */
static const char *name_function(const struct eustall_kernel_view *view,
				 const struct eustall_view_place *place)
{
	const struct eustall_view_function *function = eustall_view_site(view, place).function;
	bool has_caller = false, has_own_caller = false;
	for (int depth = EUSTALL_MAX(place->site_depth, 0) + 1; depth < place->frame_count;
	     depth++) {
		const struct eustall_view_file *file = eustall_view_frames(view, place)[depth].file;
		has_caller |= file->path != NULL;
		has_own_caller |= file->path && !file->is_library;
	}
	bool is_body = !function->name || strcmp(function->name, view->kernel.name) == 0 ||
		       strcmp(function->short_name, "operator()") == 0 ||
		       has_caller != has_own_caller;
	return is_body ? NULL : function->short_name;
}

static struct eustall_error *put_source(struct listing *listing,
					const struct eustall_view_place *place)
{
	struct eustall_screen *screen = listing->screen;
	struct eustall_view_frame site = eustall_view_site(listing->view, place);
	int64_t line = site.file->path ? site.line : 0;
	int64_t file_id = line ? site.file->id : 0;
	if (line == listing->line && file_id == listing->file_id)
		return NULL;
	listing->line = line;
	listing->file_id = file_id;

	struct eustall_phrase label = eustall_phrase("(no line)");
	struct eustall_phrase text = { "" };
	if (line) {
		label = eustall_phrase_line(site.file->path, line);
		EUSTALL_TRY(eustall_listing_source_line(listing->sources, site, &text));
	}
	const char *function = name_function(listing->view, place);
	if (function)
		eustall_phrase_append(&label, " in %s", eustall_phrase_name(function).text);
	eustall_screen_move(screen, listing->place_start);
	eustall_screen_put(screen, EUSTALL_STYLE_ACCENT, label.text);
	eustall_screen_move(screen, screen->column + 2);
	eustall_screen_put(screen, EUSTALL_STYLE_BOLD, text.text);
	eustall_screen_end_line(screen);
	return NULL;
}

static struct eustall_phrase describe(const struct listing *listing,
				      const struct eustall_view_place *place)
{
	const char *origin = eustall_run_view_origin(listing->screen->run, listing->view, place);
	if (origin)
		return eustall_phrase("on %s", origin);
	return eustall_phrase_code(eustall_view_is_misaligned(listing->view, place)
					   ? "(inside an instruction)"
					   : eustall_view_text(listing->view, place));
}

static void put_instruction(const struct listing *listing, const struct eustall_view_place *place,
			    const struct eustall_sums *sums)
{
	struct eustall_screen *screen = listing->screen;
	enum eustall_style style = eustall_count_columns_style(&listing->counts, sums->samples);
	struct eustall_phrase further = eustall_count_columns_put(&listing->counts, sums);
	eustall_screen_move(screen, listing->place_start);
	eustall_screen_put(screen, EUSTALL_STYLE_FAINT,
			   place->offset == EUSTALL_NULL
				   ? eustall_phrase("0x%" PRIx64, (uint64_t)eustall_view_address(
									  listing->view, place))
					     .text
				   : eustall_phrase("+0x%" PRIx64, (uint64_t)place->offset).text);
	eustall_screen_move(screen, EUSTALL_MAX(listing->text_start, screen->column + 1));
	eustall_screen_put(screen, style, describe(listing, place).text);
	eustall_screen_move(screen, EUSTALL_MAX(listing->text_start, screen->column + 2));
	eustall_screen_put(screen, style, further.text);
	eustall_screen_end_line(screen);
}

static void put_pointer(const struct listing *listing, enum eustall_style style, const char *text)
{
	eustall_screen_move(listing->screen, listing->text_start + 2);
	eustall_screen_put(listing->screen, style, text);
	eustall_screen_end_line(listing->screen);
}

static void put_wait(const struct listing *listing, const struct eustall_view_wait *wait,
		     const struct eustall_counts *counts)
{
	bool stalled = counts->of[wait->reason];
	/* Nearly every instruction has a register distance, so those show only where they stall. */
	if ((wait->reason != EUSTALL_REASON_SBID && !stalled) ||
	    wait->position >= EUSTALL_CAUSES_LISTED)
		return;
	const struct eustall_view_place *cause = &listing->view->places.items[wait->cause];
	struct eustall_view_frame site = eustall_view_site(listing->view, cause);
	struct eustall_phrase text =
		eustall_phrase("%s +0x%" PRIx64,
			       wait->candidates == 1 ? "-> waits for"
			       : !wait->position     ? "-> waits for one of several:"
						     : "                          or",
			       (uint64_t)cause->offset);
	if (site.line)
		eustall_phrase_append(&text, " at %s",
				      eustall_phrase_line(site.file->path, site.line).text);
	if (wait->for_sources)
		eustall_phrase_append(&text, " to read its operands");
	if (wait->position == EUSTALL_CAUSES_LISTED - 1 && wait->candidates > EUSTALL_CAUSES_LISTED)
		eustall_phrase_append(&text, ", or %d more",
				      wait->candidates - EUSTALL_CAUSES_LISTED);
	put_pointer(listing, stalled ? EUSTALL_STYLE_WARNING : EUSTALL_STYLE_FAINT, text.text);
}

struct eustall_error *eustall_listing_access(struct eustall_sources *sources,
					     const struct eustall_kernel_view *view,
					     const struct eustall_view_holdup *holdup,
					     const char *unnamed, struct eustall_phrase *ret,
					     bool *is_quoted_ret)
{
	struct eustall_phrase access =
				      eustall_phrase_access(view, holdup->class, holdup->operation),
			      expression;
	EUSTALL_TRY(eustall_sources_quote(sources, holdup->site.file->id, holdup->site.line,
					  holdup->site.column, holdup->class, &expression));
	unnamed = eustall_role_words(holdup->operation) ?: unnamed;
	/* Its text is that of a load. */
	bool is_prefetch = holdup->class == EUSTALL_CLASS_PREFETCH;
	*ret = eustall_phrase("%s %s%s", *expression.text ? expression.text : unnamed,
			      is_prefetch ? "is a prefetch, and " : "", access.text);
	if (is_quoted_ret)
		*is_quoted_ret = *expression.text;
	return NULL;
}

static struct eustall_error *put_blame(struct listing *listing,
				       const struct eustall_view_holdup *holdup)
{
	/* These stall the instruction itself, and its row shows them. */
	if (holdup->reason == EUSTALL_REASON_SYNC || holdup->reason == EUSTALL_REASON_SEND)
		return NULL;
	int64_t stalls = holdup->stalls.all;
	struct eustall_phrase noun =
		eustall_phrase("%s stall", eustall_reasons[holdup->reason].name);
	struct eustall_phrase text =
		eustall_phrase("<- causes %s%s (%s)", holdup->stalls.shared ? "about " : "",
			       eustall_phrase_counted(stalls, noun.text).text,
			       eustall_phrase_share(stalls, listing->code->sums.samples).text);
	if (!stalls)
		text = eustall_phrase("<- is waited for");
	if (holdup->operation->flight != EUSTALL_NULL)
		eustall_phrase_append(&text, ", with the loads from +0x%" PRIx64,
				      (uint64_t)holdup->operation->flight);
	put_pointer(listing, stalls ? EUSTALL_STYLE_WARNING : EUSTALL_STYLE_FAINT, text.text);

	if (!holdup->operation->has_access)
		return NULL;
	struct eustall_phrase remark;
	bool is_quoted;
	EUSTALL_TRY(eustall_listing_access(listing->sources, listing->view, holdup, "it", &remark,
					   &is_quoted));
	uint32_t count = eustall_intern_count(&listing->remarks), id = count;
	if (is_quoted)
		EUSTALL_TRY(eustall_intern_add(&listing->remarks, remark.text, strlen(remark.text),
					       &id));
	if (id < count)
		return NULL;
	eustall_screen_move(listing->screen, listing->text_start + 5);
	eustall_screen_wrap(listing->screen, EUSTALL_STYLE_PLAIN, remark.text);
	return NULL;
}

static void put_gap(struct listing *listing)
{
	if (!listing->skipped_rows)
		return;
	struct eustall_screen *screen = listing->screen;
	if (listing->skipped_samples)
		eustall_screen_put_right(
			screen, EUSTALL_STYLE_FAINT,
			eustall_phrase_share(listing->skipped_samples, listing->code->sums.samples)
				.text,
			EUSTALL_SHARE_END);
	eustall_screen_move(screen, listing->place_start);
	eustall_screen_put(
		screen, EUSTALL_STYLE_FAINT,
		eustall_phrase("... %s more", eustall_phrase_count(listing->skipped_rows).text)
			.text);
	eustall_screen_end_line(screen);
	listing->skipped_rows = listing->skipped_samples = 0;
	/* After a gap, even the lack of a line is said again. */
	listing->line = listing->view->first_site.line ? EUSTALL_NULL : 0;
	listing->file_id = 0;
}

void eustall_listing_loop(struct eustall_screen *screen, const struct eustall_kernel_view *view,
			  const struct eustall_view_loop *loop, const char *title, int column)
{
	struct eustall_sums sums = eustall_view_loop_sums(view, loop);
	struct eustall_phrase text = eustall_phrase(
		"%s: %s (%s), %s", title, eustall_phrase_counted(loop->samples, "sample").text,
		eustall_phrase_share(loop->samples, view->kernel.sums.samples).text,
		eustall_text_main_reason(&sums).text);
	eustall_screen_move(screen, column);
	eustall_screen_put(screen, EUSTALL_STYLE_GOOD, text.text);
	eustall_screen_end_line(screen);
	text = eustall_phrase_loop_run(view, &loop->run);
	if (*text.text) {
		eustall_screen_move(screen, column + 2);
		eustall_screen_wrap(screen, EUSTALL_STYLE_GOOD, text.text);
	}
	if (eustall_view_is_hot_loop(view, loop))
		eustall_text_summary(screen, view, loop, true, column + 2);
}

static void put_loop(const struct listing *listing, const struct eustall_view_loop *loop)
{
	struct eustall_phrase title = eustall_phrase("Loop");
	if (loop->site.line)
		eustall_phrase_append(
			&title, " at %s,",
			eustall_phrase_line(loop->site.file->path, loop->site.line).text);
	eustall_phrase_append(&title, " to +0x%" PRIx64, (uint64_t)loop->end_offset);
	eustall_listing_loop(listing->screen, listing->view, loop, title.text,
			     listing->place_start);
}

static struct eustall_error *put_place(struct listing *listing, const eustall_view_holdups *holdups,
				       uint32_t index)
{
	const struct eustall_kernel_view *view = listing->view;
	const struct eustall_view_place *place = &view->places.items[index];
	struct eustall_sums sums = eustall_view_sums(view, place);
	put_gap(listing);
	for (size_t i = EUSTALL_SEEK(&view->loops, loop, loop->start_offset < place->offset);
	     i < view->loops.count && view->loops.items[i].start_offset == place->offset; i++)
		if (view->loops.items[i].is_sampled)
			put_loop(listing, &view->loops.items[i]);
	if (place->is_instruction)
		EUSTALL_TRY(put_source(listing, place));
	put_instruction(listing, place, &sums);
	for (size_t i = eustall_view_seek_waits(view, index);
	     i < view->waits.count && view->waits.items[i].waiter == index; i++)
		put_wait(listing, &view->waits.items[i], &sums.counts);
	for (size_t i = EUSTALL_SEEK(holdups, holdup, holdup->place < place);
	     i < holdups->count && holdups->items[i].place == place; i++)
		EUSTALL_TRY(put_blame(listing, &holdups->items[i]));
	return NULL;
}

struct eustall_error *eustall_listing_print(struct eustall_screen *screen,
					    struct eustall_sources *sources,
					    const struct eustall_kernel_view *view)
{
	struct listing listing EUSTALL_CLEANUP(listing_deinit) = { screen, sources, view,
								   &view->kernel };
	eustall_view_holdups holdups EUSTALL_FREE_ITEMS = { 0 };
	bool *is_shown EUSTALL_AUTO(free) = calloc(view->places.count + 1, sizeof(*is_shown));
	if (!is_shown)
		return eustall_error_nomem();
	EUSTALL_TRY(eustall_view_list_holdups(view, &holdups));
	if (!screen->options->lists_all)
		EUSTALL_TRY(eustall_highlights_choose(view, &holdups, is_shown));
	put_titles(&listing);
	for (uint32_t i = 0; i < view->places.count; i++) {
		if (is_shown[i] || screen->options->lists_all) {
			EUSTALL_TRY(put_place(&listing, &holdups, i));
			continue;
		}
		listing.skipped_rows++;
		listing.skipped_samples += view->places.items[i].samples;
		screen->has_gaps = true;
	}
	put_gap(&listing);
	return NULL;
}
