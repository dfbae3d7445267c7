#include "render/text/source_notes.h"

#include <string.h>

#include "judge/operations.h"
#include "render/text/listing.h"

/* Of the kernel's samples. Notes on less would bury the source. */
#define NOTABLE_SHARE 0.05
#define ACCESSES_LISTED 4

static bool is_notable(const struct eustall_source_notes *notes, int64_t samples)
{
	return samples &&
	       (double)samples >= NOTABLE_SHARE * (double)notes->view->kernel.sums.samples;
}

static struct eustall_number share_of(const struct eustall_source_notes *notes, int64_t samples)
{
	return eustall_phrase_share(samples, notes->view->kernel.sums.samples);
}

static int order_of(struct eustall_view_frame a, struct eustall_view_frame b)
{
	return eustall_view_line_order(eustall_view_whole_line(a), eustall_view_whole_line(b));
}

static int compare_loops(const void *left, const void *right)
{
	const struct eustall_view_loop *const *a = left, *const *b = right;
	return order_of((*a)->site, (*b)->site) ?: EUSTALL_COMPARE(*a, *b);
}

/* Those that agree in this share a note. */
static int compare_kinds(const struct eustall_view_holdup *a, const struct eustall_view_holdup *b)
{
	int order = order_of(a->site, b->site)
			    ?: EUSTALL_COMPARE(eustall_class_words(a->class),
					       eustall_class_words(b->class));
	return order ?: EUSTALL_COMPARE(a->reason, b->reason);
}

static int compare_holdups(const void *left, const void *right)
{
	const struct eustall_view_holdup *a = left, *b = right;
	int order = compare_kinds(a, b) ?: EUSTALL_COMPARE(b->stalls.all, a->stalls.all);
	return order ?: EUSTALL_COMPARE(a->place, b->place);
}

struct eustall_error *eustall_source_notes_collect(struct eustall_source_notes *notes)
{
	const struct eustall_kernel_view *view = notes->view;
	EUSTALL_FOR_EACH_ITEM(loop, &view->loops)
		if (is_notable(notes, loop->samples))
			EUSTALL_TRY(EUSTALL_APPEND(&notes->loops, loop));
	EUSTALL_SORT(&notes->loops, compare_loops);
	EUSTALL_TRY(eustall_view_list_holdups(view, &notes->holdups));
	EUSTALL_SORT(&notes->holdups, compare_holdups);
	EUSTALL_FOR_EACH_ITEM(place, &view->places)
		notes->wrapper_samples +=
			place->site_depth == EUSTALL_SITE_AT_START ? place->samples : 0;
	return eustall_view_link_calls(view, &notes->calls)
		       ?: eustall_view_link_waits(view, &notes->waits);
}

void eustall_source_notes_deinit(struct eustall_source_notes *notes)
{
	free(notes->loops.items);
	free(notes->calls.items);
	free(notes->waits.items);
	free(notes->holdups.items);
}

static void put_note(const struct eustall_source_notes *notes, int column, enum eustall_style style,
		     struct eustall_phrase text)
{
	eustall_screen_move(notes->screen, column);
	eustall_screen_wrap(notes->screen, style, text.text);
}

/* In Triton and sycl-tla that can be most of the samples, so the reader must know what it is. */
static void put_unplaced(const struct eustall_source_notes *notes, int column)
{
	int64_t samples[EUSTALL_UNKNOWN_CLASS + 1] = { 0 };
	EUSTALL_FOR_EACH_ITEM(place, &notes->view->places)
		if (!eustall_view_whole_line(eustall_view_site(notes->view, place)).line)
			samples[place->class] += place->samples;
	for (int i = 0; i < EUSTALL_CLASS_COUNT; i++) {
		enum eustall_class class = eustall_classes[i].class;
		if (class != EUSTALL_CLASS_ARITHMETIC && class != EUSTALL_CLASS_OTHER &&
		    is_notable(notes, samples[class]))
			put_note(notes, column, EUSTALL_STYLE_ACCENT,
				 eustall_phrase(
					 "with %s (%s) at %s that have no line of their own",
					 eustall_phrase_counted(samples[class], "sample").text,
					 share_of(notes, samples[class]).text,
					 eustall_classes[i].plural));
	}
}

static void put_loops(const struct eustall_source_notes *notes, struct eustall_view_frame line,
		      int column)
{
	for (size_t i = EUSTALL_SEEK(&notes->loops, loop, order_of((*loop)->site, line) < 0);
	     i < notes->loops.count && !order_of(notes->loops.items[i]->site, line); i++)
		eustall_listing_loop(
			notes->screen, notes->view, notes->loops.items[i],
			notes->loops.items[i]->in_library ? "A library's loop" : "Loop", column);
}

/* A part of the array, which is not to be freed. */
static eustall_view_links links_from(const eustall_view_links *links,
				     struct eustall_view_frame line)
{
	size_t first = EUSTALL_SEEK(links, link, order_of(link->from, line) < 0);
	size_t end = EUSTALL_SEEK(links, link, order_of(link->from, line) <= 0);
	return (eustall_view_links){ first < end ? &links->items[first] : NULL, end - first };
}

static void put_calls(const struct eustall_source_notes *notes, struct eustall_view_frame line,
		      int column)
{
	eustall_view_links calls = links_from(&notes->calls, line);
	EUSTALL_FOR_EACH_ITEM(call, &calls) {
		if (call->samples)
			put_note(
				notes, column, EUSTALL_STYLE_ACCENT,
				eustall_phrase("calls %s, whose lines have %s (%s) from here",
					       eustall_phrase_name(call->to.function->short_name
									   ?: "a function")
						       .text,
					       eustall_phrase_counted(call->samples, "sample").text,
					       share_of(notes, call->samples).text));
	}
}

static struct eustall_phrase name_line(struct eustall_view_frame line,
				       struct eustall_view_frame seen_from)
{
	if (!line.line)
		return eustall_phrase("code without a line");
	if (line.file != seen_from.file)
		return eustall_phrase_line(line.file->path, line.line);
	return line.line == seen_from.line ? eustall_phrase("itself")
					   : eustall_phrase("line %u", line.line);
}

static void put_waits(const struct eustall_source_notes *notes, struct eustall_view_frame line,
		      int column)
{
	struct eustall_phrase_list causes = { 0 };
	bool has_other_line = false;
	eustall_view_links waits = links_from(&notes->waits, line);
	EUSTALL_FOR_EACH_ITEM(wait, &waits) {
		if (!is_notable(notes, wait->samples))
			break;
		has_other_line |= order_of(wait->to, line) != 0;
		eustall_phrase_list_add(&causes, "%s (%s%s)", name_line(wait->to, line).text,
					wait->is_estimate ? "about " : "",
					share_of(notes, wait->samples).text);
	}
	if (has_other_line)
		put_note(notes, column, EUSTALL_STYLE_WARNING,
			 eustall_phrase("-> waits for %s", eustall_phrase_list_join(&causes).text));
}

/* What has been said of a line's accesses. Unrolled code would repeat it. */
struct remarks {
	struct eustall_phrase said[ACCESSES_LISTED];
	int count;
	bool has_more;
};

static struct eustall_error *put_access(const struct eustall_source_notes *notes,
					const struct eustall_view_holdup *holdup,
					struct remarks *remarks, int column)
{
	if (!holdup->operation->has_access || remarks->has_more)
		return NULL;
	struct eustall_phrase remark;
	EUSTALL_TRY(eustall_listing_access(notes->sources, notes->view, holdup, "an access",
					   &remark, NULL));
	for (int i = 0; i < remarks->count; i++)
		if (strcmp(remarks->said[i].text, remark.text) == 0)
			return NULL;
	if (remarks->count < ACCESSES_LISTED) {
		put_note(notes, column, EUSTALL_STYLE_PLAIN,
			 remarks->said[remarks->count++] = remark);
		return NULL;
	}
	remarks->has_more = true;
	put_note(notes, column, EUSTALL_STYLE_FAINT,
		 eustall_phrase("... and more, which the listing of instructions has"));
	return NULL;
}

static struct eustall_error *put_causes(const struct eustall_source_notes *notes,
					struct eustall_view_frame line, int column)
{
	const eustall_view_holdups *all = &notes->holdups;
	struct remarks remarks = { .count = 0 };
	for (size_t i = EUSTALL_SEEK(all, holdup, order_of(holdup->site, line) < 0), end = i;
	     i < all->count && !order_of(all->items[i].site, line); i = end) {
		const struct eustall_view_holdup *first = &all->items[i];
		struct eustall_view_stalls stalls = { 0 };
		for (; end < all->count && !compare_kinds(first, &all->items[end]); end++)
			eustall_view_stalls_add(&stalls, all->items[end].stalls);
		if (!is_notable(notes, stalls.all))
			continue;
		const struct eustall_class_words *words = eustall_class_words(first->class);
		bool is_one = end - i == 1;
		put_note(notes, column, EUSTALL_STYLE_WARNING,
			 eustall_phrase("<- its %s cause%s %s%s %s stall%s (%s)",
					is_one ? words->noun : words->plural, is_one ? "s" : "",
					stalls.shared_by_lines ? "about " : "",
					eustall_phrase_count(stalls.all).text,
					eustall_reasons[first->reason].name,
					stalls.all == 1 ? "" : "s",
					share_of(notes, stalls.all).text));
		for (; i < end; i++)
			EUSTALL_TRY(put_access(notes, &all->items[i], &remarks, column + 3));
	}
	return NULL;
}

struct eustall_error *eustall_source_notes_print(const struct eustall_source_notes *notes,
						 struct eustall_view_frame line, int column)
{
	if (is_notable(notes, notes->wrapper_samples) && !order_of(notes->view->first_site, line))
		put_note(notes, column, EUSTALL_STYLE_ACCENT,
			 eustall_phrase(
				 "with %s (%s) in the code that a library put around the kernel",
				 eustall_phrase_counted(notes->wrapper_samples, "sample").text,
				 share_of(notes, notes->wrapper_samples).text));
	if (!line.line)
		put_unplaced(notes, column);
	put_loops(notes, line, column);
	put_calls(notes, line, column);
	put_waits(notes, line, column);
	return put_causes(notes, line, column);
}
