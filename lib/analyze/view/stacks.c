#include "view/stacks.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/intern.h"
#include "store/run.h"

struct root {
	/** With the semicolon that follows it, where one does. That decides the order. */
	char *frames;
	const struct eustall_kernel_view *view;
};

struct stacking {
	const struct eustall_run_view *run;
	enum eustall_grouping by;
	EUSTALL_ARRAY(struct root) roots;
	struct eustall_buffer frames;
	/* Those of one kernel. */
	struct eustall_intern texts;
	EUSTALL_ARRAY(struct eustall_view_stack) stacks;
};

static void stacking_deinit(struct stacking *stacking)
{
	EUSTALL_FOR_EACH_ITEM(root, &stacking->roots)
		free(root->frames);
	free(stacking->roots.items);
	free(stacking->stacks.items);
	eustall_buffer_deinit(&stacking->frames);
	eustall_intern_deinit(&stacking->texts);
}

static void put_name(struct eustall_buffer *frames, const char *name)
{
	size_t start = frames->size;
	eustall_buffer_put(frames, name, strlen(name));
	for (size_t i = start; i < frames->size; i++)
		frames->data[i] = frames->data[i] == ';' ? ':' : frames->data[i];
}

static void put_frame(struct eustall_buffer *frames, const char *name)
{
	eustall_buffer_put(frames, ";", 1);
	put_name(frames, name);
}

static void start_frames(struct eustall_buffer *frames,
			 const struct eustall_kernel_total_row *kernel)
{
	char bare[16];
	if (!kernel->label)
		snprintf(bare, sizeof(bare), "[%s]", eustall_location_kinds[kernel->kind]);
	frames->size = 0;
	put_name(frames, kernel->label ?: bare);
}

/* The functions from the outermost inwards, without the kernel's own. */
static void put_calls(struct eustall_buffer *frames, const struct eustall_kernel_view *view,
		      const struct eustall_view_place *place)
{
	for (int depth = place->frame_count - 1; depth >= EUSTALL_MAX(place->site_depth, 0);
	     depth--) {
		const struct eustall_view_function *function =
			eustall_view_frames(view, place)[depth].function;
		if (function->name && strcmp(function->name, view->kernel.name) != 0)
			put_frame(frames, function->short_name);
	}
}

static void put_place(struct stacking *stacking, const struct eustall_kernel_view *view,
		      const struct eustall_view_place *place)
{
	struct eustall_view_frame site = eustall_view_site(view, place);
	const char *origin = eustall_run_view_origin(stacking->run, view, place);
	char number[24];
	if (site.file->path && site.line) {
		put_frame(&stacking->frames, basename(site.file->path));
		snprintf(number, sizeof(number), ":%" PRIu32, site.line);
		put_name(&stacking->frames, number);
		if (stacking->by == EUSTALL_BY_LINE)
			return;
	}
	if (origin)
		put_frame(&stacking->frames, origin);
	if (place->offset == EUSTALL_NULL)
		snprintf(number, sizeof(number), "0x%" PRIx64,
			 (uint64_t)eustall_view_address(view, place));
	else
		snprintf(number, sizeof(number), "+0x%" PRIx64, (uint64_t)place->offset);
	put_frame(&stacking->frames, number);
}

static struct eustall_error *add_place(struct stacking *stacking,
				       const struct eustall_kernel_view *view,
				       const struct eustall_view_place *place)
{
	struct eustall_buffer *frames = &stacking->frames;
	start_frames(frames, &view->kernel);
	if (stacking->by != EUSTALL_BY_KERNEL)
		put_calls(frames, view, place);
	if (stacking->by >= EUSTALL_BY_LINE)
		put_place(stacking, view, place);
	eustall_buffer_put(frames, "", 1);
	EUSTALL_TRY(eustall_buffer_check(frames));
	uint32_t id;
	EUSTALL_TRY(eustall_intern_add(&stacking->texts, frames->data, frames->size, &id));
	if (id == stacking->stacks.count)
		EUSTALL_TRY(EUSTALL_APPEND(&stacking->stacks,
					   (struct eustall_view_stack){ view->kernel.id }));
	struct eustall_sums sums = eustall_view_sums(view, place);
	eustall_sums_add(&stacking->stacks.items[id].sums, &sums);
	return NULL;
}

static int compare_stacks(const void *left, const void *right)
{
	const struct eustall_view_stack *a = left, *b = right;
	return strcmp(a->frames, b->frames);
}

static struct eustall_error *stack_kernel(struct stacking *stacking,
					  const struct eustall_kernel_view *view)
{
	eustall_intern_deinit(&stacking->texts);
	stacking->stacks.count = 0;
	EUSTALL_FOR_EACH_ITEM(place, &view->places)
		if (place->is_sampled)
			EUSTALL_TRY(add_place(stacking, view, place));
	for (uint32_t i = 0; i < stacking->stacks.count; i++)
		stacking->stacks.items[i].frames = eustall_intern_key(&stacking->texts, i);
	EUSTALL_SORT(&stacking->stacks, compare_stacks);
	return NULL;
}

static int compare_roots(const void *left, const void *right)
{
	const struct root *a = left, *b = right;
	return strcmp(a->frames, b->frames)
		       ?: EUSTALL_COMPARE(a->view->kernel.id, b->view->kernel.id);
}

static struct eustall_error *sort_roots(struct stacking *stacking)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&stacking->roots, stacking->run->kernels.count));
	EUSTALL_FOR_EACH_ITEM(view, &stacking->run->kernels) {
		start_frames(&stacking->frames, &(*view)->kernel);
		eustall_buffer_put(&stacking->frames, ";", stacking->by >= EUSTALL_BY_LINE);
		EUSTALL_TRY(eustall_buffer_check(&stacking->frames));
		struct root root = { strndup((char *)stacking->frames.data, stacking->frames.size),
				     *view };
		if (!root.frames)
			return eustall_error_nomem();
		stacking->roots.items[stacking->roots.count++] = root;
	}
	EUSTALL_SORT(&stacking->roots, compare_roots);
	return NULL;
}

struct eustall_error *eustall_visit_stacks(const struct eustall_run_view *run,
					   enum eustall_grouping by, eustall_stack_visitor *visit,
					   void *context)
{
	struct stacking stacking EUSTALL_CLEANUP(stacking_deinit) = { run, by };
	EUSTALL_TRY(sort_roots(&stacking));
	EUSTALL_FOR_EACH_ITEM(root, &stacking.roots) {
		EUSTALL_TRY(stack_kernel(&stacking, root->view));
		EUSTALL_FOR_EACH_ITEM(stack, &stacking.stacks)
			EUSTALL_TRY(visit(context, stack));
	}
	if ((int64_t)run->kernels.count == eustall_store_overview(run->store)->groups)
		return NULL;
	EUSTALL_FOR_EACH(kernel, eustall_select_kernel_totals(run->store, EUSTALL_LOCATION_CODE,
							      EUSTALL_NO_LIMIT)) {
		if (eustall_run_view_find(run, kernel->id))
			continue;
		start_frames(&stacking.frames, kernel);
		eustall_buffer_put(&stacking.frames, "", 1);
		EUSTALL_TRY(eustall_buffer_check(&stacking.frames));
		EUSTALL_TRY(visit(context, &(struct eustall_view_stack){
						   kernel->id, (const char *)stacking.frames.data,
						   kernel->sums }));
	}
	return eustall_store_check(run->store);
}
