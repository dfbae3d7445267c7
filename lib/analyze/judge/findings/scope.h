/* The code from which a cure follows: a loop with its inner ones, or a kernel's whole body. */
#pragma once

#include "view/kernel.h"

struct eustall_scope {
	const struct eustall_kernel_view *view;
	/** NULL for the body. */
	const struct eustall_view_loop *loop;
	const struct eustall_summary *summary;
	/** Its places are those from `first` up to, but without, `end`. */
	const struct eustall_view_place *first, *end;
	/** A bit for each class among them. Unlike the summary, this has paths without samples. */
	unsigned classes;
};

/** @param view Whole. */
struct eustall_scope eustall_scope_of(const struct eustall_kernel_view *view,
				      const struct eustall_view_loop *loop);

static inline bool eustall_scope_holds(const struct eustall_scope *scope,
				       const struct eustall_view_place *place)
{
	return place >= scope->first && place < scope->end;
}

/** Whether it is a loop that the user wrote. */
static inline bool eustall_scope_is_own_loop(const struct eustall_scope *scope)
{
	return scope->loop && !scope->loop->in_library;
}

#define EUSTALL_FOR_PLACES(place, scope)                                                        \
	for (const struct eustall_view_place *(place) = (scope)->first; (place) < (scope)->end; \
	     (place)++)

#define EUSTALL_LOCAL_CLASSES (1U << EUSTALL_CLASS_LOCAL_LOAD | 1U << EUSTALL_CLASS_LOCAL_STORE)

static inline bool eustall_scope_has(const struct eustall_scope *scope, enum eustall_class class)
{
	return scope->classes >> class & 1;
}
