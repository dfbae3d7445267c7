/* What the text reports say about hot loops, and about the bodies of kernels. */
#include "judge/summary.h"
#include "render/text/sections.h"

void eustall_text_summary(struct eustall_screen *screen, const struct eustall_kernel_view *view,
			  const struct eustall_view_loop *loop, bool with_details, int column)
{
	const struct eustall_summary *summary = loop ? &loop->summary : &view->body;
	if (!summary->is_known)
		return;
	eustall_screen_move(screen, column);
	eustall_screen_wrap(screen, EUSTALL_STYLE_PLAIN, eustall_phrase_thread(view, loop).text);
	if (!with_details)
		return;
	eustall_screen_move(screen, column);
	eustall_screen_wrap(screen, EUSTALL_STYLE_FAINT,
			    eustall_phrase_summary_details(summary).text);
}

struct eustall_phrase eustall_text_main_summary(const struct eustall_kernel_view *view)
{
	if (!view->body.is_known)
		return eustall_phrase("%s", "");
	struct eustall_phrase name = eustall_phrase_name(view->kernel.label);
	if (eustall_view_has_hot_body(view))
		return eustall_phrase("The body of %s: %s.", name.text,
				      eustall_phrase_summary(view, &view->body, NULL).text);
	const struct eustall_view_loop *loop = eustall_view_hottest_loop(view);
	return eustall_phrase("In %s, %s: %s.", name.text, eustall_phrase_loop_name(loop).text,
			      eustall_phrase_summary(view, &loop->summary, &loop->run).text);
}

struct list {
	struct eustall_screen *screen;
	const char *caption;
	int64_t count, limit;
	bool with_details;
};

static void put_item(struct list *list, const struct eustall_kernel_view *view,
		     const struct eustall_view_loop *loop)
{
	if (list->count == list->limit || !view->body.is_known)
		return;
	if (!list->count++)
		eustall_text_caption(list->screen, list->caption);
	struct eustall_phrase title = eustall_phrase_name(view->kernel.label);
	if (loop)
		eustall_phrase_append(&title, ", %s", eustall_phrase_hot_loop(view, loop).text);
	eustall_text_remark(list->screen, EUSTALL_STYLE_ACCENT, title.text);
	eustall_text_summary(list->screen, view, loop, list->with_details, 4);
}

struct eustall_error *eustall_text_list_summaries(struct eustall_screen *screen, int64_t limit)
{
	struct list list = { screen,
			     "What one thread does, in the busiest kernels:", .limit = limit };
	EUSTALL_FOR_FIRST_ITEMS(item, &screen->run->kernels, limit) {
		const struct eustall_kernel_view *view = *item;
		if (list.count == limit)
			break;
		EUSTALL_TRY(eustall_run_view_complete(screen->run, view, &view));
		if (eustall_view_has_hot_body(view))
			put_item(&list, view, NULL);
		for (const struct eustall_view_loop *loop = NULL;
		     (loop = eustall_view_next_hot_loop(view, loop));)
			put_item(&list, view, loop);
	}
	return NULL;
}

struct eustall_error *eustall_text_list_loop_summaries(struct eustall_screen *screen,
						       const eustall_ranked_loops *loops,
						       int64_t limit)
{
	struct list list = { screen, "What one thread does, in these loops:", .limit = limit,
			     .with_details = true };
	const struct eustall_kernel_view *view = NULL;
	EUSTALL_FOR_FIRST_ITEMS(row, loops, limit) {
		if (!view || view->kernel.id != row->view->kernel.id)
			EUSTALL_TRY(eustall_run_view_complete(screen->run, row->view, &view));
		size_t index = EUSTALL_SEEK(&view->loops, loop,
					    loop->start_offset < row->loop->start_offset);
		if (index < view->loops.count)
			put_item(&list, view, &view->loops.items[index]);
	}
	return NULL;
}
