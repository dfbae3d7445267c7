#include "view/links.h"

#include "base/intern.h"

struct linking {
	eustall_view_links *links;
	/** Numbered like the links. */
	struct eustall_intern ends;
	/** For each link, the index of the place that added to it last. */
	EUSTALL_ARRAY(size_t) last_places;
};

static void linking_deinit(struct linking *linking)
{
	eustall_intern_deinit(&linking->ends);
	free(linking->last_places.items);
}

struct eustall_view_frame eustall_view_whole_line(struct eustall_view_frame frame)
{
	bool has_line = frame.file->path && frame.line;
	return (struct eustall_view_frame){ &eustall_unknown_function,
					    has_line ? frame.file : &eustall_unknown_file,
					    has_line ? frame.line : 0 };
}

int eustall_view_line_order(struct eustall_view_frame a, struct eustall_view_frame b)
{
	return EUSTALL_COMPARE(a.file->id, b.file->id) ?: EUSTALL_COMPARE(a.line, b.line);
}

static int compare_links(const void *left, const void *right)
{
	const struct eustall_view_link *a = left, *b = right;
	int order = eustall_view_line_order(a->from, b->from)
			    ?: EUSTALL_COMPARE(b->samples, a->samples);
	order = order ?: eustall_compare_texts(a->to.function->name, b->to.function->name);
	order = order ?: eustall_compare_texts(a->to.file->path, b->to.file->path);
	return order ?: EUSTALL_COMPARE(a->to.line, b->to.line);
}

static struct eustall_error *find_link(struct linking *linking, struct eustall_view_frame from,
				       struct eustall_view_frame to, uint32_t *ret)
{
	const struct eustall_view_frame ends[] = { from, to };
	EUSTALL_TRY(eustall_intern_add(&linking->ends, ends, sizeof(ends), ret));
	if (*ret < linking->links->count)
		return NULL;
	return EUSTALL_APPEND(linking->links, (struct eustall_view_link){ from, to })
		       ?: EUSTALL_APPEND(&linking->last_places, SIZE_MAX);
}

static struct eustall_view_frame line_at(const struct eustall_kernel_view *view, size_t place)
{
	return eustall_view_whole_line(eustall_view_site(view, &view->places.items[place]));
}

/* The waits of one place for one reason are neighbours. */
static bool has_several_lines(const struct eustall_kernel_view *view,
			      const struct eustall_view_wait *first)
{
	for (int i = 1; i < first->candidates; i++)
		if (eustall_view_line_order(line_at(view, first->cause),
					    line_at(view, first[i].cause)))
			return true;
	return false;
}

struct eustall_error *eustall_view_link_waits(const struct eustall_kernel_view *view,
					      eustall_view_links *links)
{
	struct linking linking EUSTALL_CLEANUP(linking_deinit) = { links };
	bool is_estimate = false;
	EUSTALL_FOR_EACH_ITEM(wait, &view->waits) {
		if (!wait->position)
			is_estimate = has_several_lines(view, wait);
		if (!wait->stalls)
			continue;
		uint32_t link;
		EUSTALL_TRY(find_link(&linking, line_at(view, wait->waiter),
				      line_at(view, wait->cause), &link));
		links->items[link].samples += wait->stalls;
		links->items[link].is_estimate |= is_estimate;
	}
	EUSTALL_SORT(links, compare_links);
	return NULL;
}

static struct eustall_error *link_callers(struct linking *linking,
					  const struct eustall_kernel_view *view, size_t index)
{
	const struct eustall_view_place *place = &view->places.items[index];
	const struct eustall_view_frame *frames = eustall_view_frames(view, place);
	if (place->site_depth < 0)
		return NULL;
	for (int depth = place->site_depth + 1; depth < place->frame_count; depth++) {
		struct eustall_view_frame call = eustall_view_whole_line(frames[depth]);
		if (!call.line || call.file->is_library ||
		    !eustall_view_line_order(call, line_at(view, index)))
			continue;
		uint32_t link;
		EUSTALL_TRY(find_link(linking, call,
				      (struct eustall_view_frame){ frames[depth - 1].function,
								   &eustall_unknown_file },
				      &link));
		/* A function that calls itself is on the stack several times. */
		if (linking->last_places.items[link] != index)
			linking->links->items[link].samples += place->samples;
		linking->last_places.items[link] = index;
	}
	return NULL;
}

struct eustall_error *eustall_view_link_calls(const struct eustall_kernel_view *view,
					      eustall_view_links *links)
{
	struct linking linking EUSTALL_CLEANUP(linking_deinit) = { links };
	for (size_t i = 0; i < view->places.count; i++)
		EUSTALL_TRY(link_callers(&linking, view, i));
	EUSTALL_SORT(links, compare_links);
	return NULL;
}
