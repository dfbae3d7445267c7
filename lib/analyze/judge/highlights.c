#include "judge/highlights.h"

/* A listing or a hot loop up to this length is shown whole. */
#define SHORT_ROWS 48
#define CONTEXT_ROWS 2
/* Of a kernel's samples. */
#define HOT_INSTRUCTION 0.01
/* The heaviest rows are shown even if none is hot, and not all hot ones are. */
#define FEWEST_ROWS 5
#define MOST_ROWS 20
/* Marks a weight as one of the heaviest, so that it is not found again. */
#define TAKEN (-1)

struct highlights {
	const struct eustall_kernel_view *view;
	/** For each place: its samples, or the stalls that it causes. */
	int64_t *weights;
	bool *is_shown;
};

static void show(const struct highlights *highlights, size_t first, size_t last, size_t context)
{
	for (size_t i = first - EUSTALL_MIN(first, context);
	     i <= last + context && i < highlights->view->places.count; i++)
		highlights->is_shown[i] = true;
}

static void show_heaviest(const struct highlights *highlights, double least, size_t context)
{
	int64_t *weights = highlights->weights;
	for (size_t rank = 0; rank < MOST_ROWS; rank++) {
		size_t best = 0;
		for (size_t i = 1; i < highlights->view->places.count; i++)
			best = weights[i] > weights[best] ? i : best;
		if (weights[best] <= 0 || (rank >= FEWEST_ROWS && (double)weights[best] < least))
			return;
		show(highlights, best, best, context);
		weights[best] = TAKEN;
	}
}

static void show_related(const struct highlights *highlights)
{
	const struct eustall_kernel_view *view = highlights->view;
	EUSTALL_FOR_EACH_ITEM(wait, &view->waits)
		if (highlights->weights[wait->waiter] == TAKEN &&
		    wait->position < EUSTALL_CAUSES_LISTED)
			show(highlights, wait->cause, wait->cause, 0);
	EUSTALL_FOR_EACH_ITEM(loop, &view->loops) {
		size_t first = eustall_view_seek(view, loop->start_offset),
		       last = eustall_view_seek(view, loop->end_offset);
		if (!eustall_view_is_busy_loop(view, loop))
			continue;
		show(highlights, first, last - first < SHORT_ROWS ? last : first, 0);
		show(highlights, last, last, 0);
	}
}

struct eustall_error *eustall_highlights_choose(const struct eustall_kernel_view *view,
						const eustall_view_holdups *holdups, bool *is_shown)
{
	size_t count = view->places.count;
	int64_t *weights EUSTALL_AUTO(free) = calloc(count + 1, sizeof(*weights));
	if (!weights)
		return eustall_error_nomem();
	struct highlights highlights = { view, weights, is_shown };
	if (count <= SHORT_ROWS) {
		show(&highlights, 0, SHORT_ROWS, 0);
		return NULL;
	}
	for (size_t i = 0; i < count; i++)
		weights[i] = view->places.items[i].samples;
	EUSTALL_FOR_EACH_ITEM(holdup, holdups) {
		int64_t *weight = &weights[holdup->place - view->places.items];
		*weight = EUSTALL_MAX(*weight, holdup->stalls.all);
	}
	show_heaviest(&highlights, HOT_INSTRUCTION * (double)view->kernel.sums.samples,
		      view->kind == EUSTALL_LOCATION_CODE ? CONTEXT_ROWS : 0);
	show_related(&highlights);
	/* A line that stands for one instruction may as well be that instruction. */
	for (size_t i = 1; i + 1 < count; i++)
		is_shown[i] |= is_shown[i - 1] && is_shown[i + 1];
	return NULL;
}
