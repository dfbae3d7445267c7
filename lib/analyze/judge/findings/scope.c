#include "judge/findings/scope.h"

struct eustall_scope eustall_scope_of(const struct eustall_kernel_view *view,
				      const struct eustall_view_loop *loop)
{
	const struct eustall_view_place *places = view->places.items;
	struct eustall_scope scope = { view, NULL, &view->body, places,
				       places + view->places.count };
	if (loop)
		scope = (struct eustall_scope){
			view, loop, &loop->summary,
			places + eustall_view_seek(view, loop->start_offset),
			places + eustall_view_seek(view, loop->end_offset + 1)
		};
	EUSTALL_FOR_PLACES(place, &scope)
		scope.classes |= 1U << place->class;
	return scope;
}
