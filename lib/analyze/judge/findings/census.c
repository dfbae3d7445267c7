#include "judge/findings/census.h"

static void count_access(struct eustall_census *census, bool loads,
			 const struct eustall_access *access)
{
	bool is_uniform = eustall_has_one_address(access);
	census->loads += loads;
	census->shared_loads += loads && access->is_shared == EUSTALL_YES;
	census->guarded_stores +=
		!loads && access->basis == EUSTALL_BASIS_LAUNCH && !(access->active_lanes > 0);
	census->uniform += is_uniform;
	census->uniform_rows += is_uniform && eustall_walks_along(access);
	census->others += !is_uniform && !eustall_is_contiguous(access);
	*(loads ? &census->contiguous_loads : &census->contiguous_stores) +=
		eustall_is_contiguous(access);
}

struct eustall_census eustall_take_census(const struct eustall_subject *subject,
					  const struct eustall_scope *scope,
					  enum eustall_class own_store)
{
	struct eustall_census census = { 0 };
	EUSTALL_FOR_PLACES(place, scope) {
		const struct eustall_view_operation *operation =
			eustall_view_operation(scope->view, place);
		bool loads = place->class == EUSTALL_CLASS_GLOBAL_LOAD,
		     stores = place->class == EUSTALL_CLASS_GLOBAL_STORE;
		census.moving_stores += (stores || place->class == EUSTALL_CLASS_LOCAL_STORE) &&
					!operation->access.repeats_in_loop;
		enum eustall_flaw flaw = eustall_flaw_of(place->class, operation);
		/* Where data decides which lanes store, it may seldom run. */
		if (place->class == own_store && operation->loop == scope->loop &&
		    flaw > census.store_flaw && operation->access.active_lanes > 0 &&
		    !eustall_view_in_library(scope->view, place)) {
			census.flawed_store = place;
			census.store_flaw = flaw;
		}
		if ((!loads && !stores) || operation->reads_descriptor)
			continue;
		count_access(&census, loads, &operation->access);
		census.cost += eustall_subject_cost(subject, place);
	}
	return census;
}
