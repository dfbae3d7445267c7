#include "store/write.h"
#include "view/steps.h"

static void save_place(const struct eustall_kernel_view *view,
		       const struct eustall_view_place *place, struct eustall_store *store)
{
	struct eustall_view_frame site = eustall_view_site(view, place);
	if (place->site_depth)
		eustall_store_set_site(store,
				       &(struct eustall_instruction_row){
					       .kernel = view->kernel.id,
					       .offset = place->offset,
					       .site_depth = place->site_depth,
					       .site_function = site.function->id,
					       .site_file = site.file->id,
					       .site_line = eustall_unless_zero(site.line),
					       .site_column = eustall_unless_zero(site.column),
				       });
	if (place->operation != EUSTALL_NO_INDEX) {
		struct eustall_operation_row row = eustall_view_describe(view, place);
		eustall_store_add_operation(store, &row);
	}
}

void eustall_view_save(const struct eustall_kernel_view *view, struct eustall_store *store)
{
	const struct eustall_view_place *places = view->places.items;
	int64_t kernel = view->kernel.id;
	for (size_t i = 0; i < view->places.count; i++)
		save_place(view, &places[i], store);
	for (size_t i = 0; i < view->loops.count; i++) {
		const struct eustall_view_loop *loop = &view->loops.items[i];
		struct eustall_loop_row row = eustall_view_describe_summary(&loop->summary);
		row.kernel = kernel;
		row.start_offset = loop->start_offset;
		row.end_offset = loop->end_offset;
		row.depth = loop->depth;
		row.turns = loop->run.turns;
		eustall_store_add_loop(store, &row);
	}
	struct eustall_work_row work = eustall_view_describe_work(view);
	eustall_store_add_work(store, &work);
	if (!view->kernel.has_code)
		eustall_store_remove_waits(store, kernel);
	for (size_t i = 0; i < view->waits.count; i++) {
		const struct eustall_view_wait *wait = &view->waits.items[i];
		eustall_store_add_wait(
			store, &(struct eustall_wait_row){ kernel, places[wait->waiter].offset,
							   eustall_reasons[wait->reason].name,
							   places[wait->cause].offset,
							   wait->for_sources, wait->weight });
	}
}
