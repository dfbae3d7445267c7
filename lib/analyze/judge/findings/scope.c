#include "judge/findings/scope.h"

struct eustall_scope eustall_scope_of(const struct eustall_kernel_view *view,
				      const struct eustall_view_loop *loop)
{
	const struct eustall_view_place *places = view->places.items;
	if (!loop)
		return (struct eustall_scope){ view, NULL, &view->body, places,
					       places + view->places.count };
	return (struct eustall_scope){ view, loop, &loop->summary,
				       places + eustall_view_seek(view, loop->start_offset),
				       places + eustall_view_seek(view, loop->end_offset + 1) };
}

uint32_t eustall_scope_count(const struct eustall_scope *scope, enum eustall_class class)
{
	uint32_t count = 0;
	EUSTALL_FOR_PLACES(place, scope)
	count += place->class == class;
	return count;
}
