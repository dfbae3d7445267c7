/* The cure for loads or stores, from all the accesses of their loop. */
#include "judge/findings/census.h"

#define BANK_ROW_BYTES 64
/* For each thread: half of its share of the smallest Xe-core. */
#define ROOMY_LOCAL_BYTES 1024
/* What a cure must be aimed at, if it changes how the whole kernel shares its work. */
#define MAIN_COST 0.5
/* Flops for each byte, where each value is used once. */
#define NAIVE_INTENSITY 1
/* A shorter loop has too little to reuse. */
#define TILE_TURNS 16

static bool has_rows_and_columns(const struct eustall_evidence *evidence)
{
	const struct eustall_geometry_row *shape = evidence->subject->geometry;
	if (!shape || shape->size_y == EUSTALL_NULL)
		return evidence->access->assumed_width || evidence->subject->kernel->group_y > 1;
	return shape->size_y > 1 || shape->size_z > 1 || shape->count_y > 1 || shape->count_z > 1;
}

static bool uses_local_memory(const struct eustall_evidence *evidence)
{
	return evidence->subject->body.classes & EUSTALL_LOCAL_CLASSES;
}

/* A product without tiles: every value is used once here, and loaded again by other threads. */
static bool wants_tiles(const struct eustall_evidence *evidence)
{
	const struct eustall_census *census = &evidence->census;
	const struct eustall_scope *scope = evidence->scope;
	return eustall_scope_is_own_loop(scope) && !(scope->loop->run.turns < TILE_TURNS) &&
	       evidence->class == EUSTALL_CLASS_GLOBAL_LOAD && census->loads > 1 &&
	       census->shared_loads == census->loads && census->uniform < census->loads &&
	       !uses_local_memory(evidence) && scope->summary->flops > 0 &&
	       !census->moving_stores && eustall_is_less_intense(scope->summary, NAIVE_INTENSITY);
}

/* The turns must be a sum, and many enough. How long a segment is, is in the data. */
static struct eustall_cure cure_own_rows(const struct eustall_evidence *evidence)
{
	const struct eustall_summary *summary = evidence->scope->summary;
	struct eustall_cure cure = { EUSTALL_CURE_SUB_GROUP_PER_ROW };
	if (evidence->class != EUSTALL_CLASS_GLOBAL_LOAD || evidence->census.moving_stores ||
	    evidence->scope->classes & EUSTALL_LOCAL_CLASSES ||
	    !eustall_subject_has(evidence->subject, evidence->stalls, MAIN_COST) ||
	    !(summary->purposes[EUSTALL_PURPOSE_RUNNING_SUM] > 0 ||
	      evidence->census.store_flaw == EUSTALL_FLAW_REPEATED))
		return (struct eustall_cure){ 0 };
	cure.with_lead = evidence->access->pattern == EUSTALL_PATTERN_GATHER;
	return cure;
}

/* Swapping the indices must not spoil as much as it mends. */
static struct eustall_cure cure_stride(const struct eustall_evidence *evidence,
				       enum eustall_flaw flaw)
{
	const struct eustall_census *census = &evidence->census;
	bool can_rearrange = has_rows_and_columns(evidence) && !uses_local_memory(evidence);
	if (can_rearrange && !census->contiguous_loads && !census->contiguous_stores &&
	    !census->uniform_rows &&
	    (flaw == EUSTALL_FLAW_ROW_STRIDE || evidence->access->is_shared == EUSTALL_YES))
		return (struct eustall_cure){ EUSTALL_CURE_SWAP_INDICES };
	if (wants_tiles(evidence))
		return (struct eustall_cure){ EUSTALL_CURE_TILE_IN_LOCAL_MEMORY };
	if (flaw == EUSTALL_FLAW_OWN_ROW)
		return cure_own_rows(evidence);
	bool transposes = evidence->class == EUSTALL_CLASS_GLOBAL_LOAD ? census->contiguous_stores
								       : census->contiguous_loads;
	return (struct eustall_cure){ can_rearrange && transposes
					      ? EUSTALL_CURE_TRANSPOSE_IN_LOCAL_MEMORY
					      : EUSTALL_NO_CURE };
}

/* Local memory is allotted in steps, and the next may leave room for half as many groups. */
static bool has_room_to_pad(const struct eustall_subject *subject)
{
	int64_t items = eustall_subject_group_items(subject),
		bytes = subject->geometry ? subject->geometry->local_memory_bytes
					  : subject->kernel->local_memory_bytes;
	return !items || (double)bytes * (double)subject->kernel->simd_width <=
				 ROOMY_LOCAL_BYTES * (double)items;
}

static struct eustall_cure cure_flaw(const struct eustall_evidence *evidence,
				     enum eustall_flaw flaw)
{
	const struct eustall_access *access = evidence->access;
	int64_t stride = llabs(access->stride_bytes);
	const float *mix = evidence->scope->summary->mix;
	switch (flaw) {
	case EUSTALL_FLAW_PIECE:
		return (struct eustall_cure){ EUSTALL_CURE_JOIN_PIECES, stride };
	case EUSTALL_FLAW_SHARED_RECORD:
		/* Short rows of one type have the same addresses, but nothing to unpack. */
		if (mix[EUSTALL_MIX_DP4A] + mix[EUSTALL_MIX_CONVERSION] > 0)
			return (struct eustall_cure){ EUSTALL_CURE_SPLIT_RECORDS };
		break;
	case EUSTALL_FLAW_BANK_CONFLICTS:
		if (!has_room_to_pad(evidence->subject))
			break;
		return (struct eustall_cure){ EUSTALL_CURE_PAD_LOCAL_ARRAY,
					      EUSTALL_MAX(stride, BANK_ROW_BYTES) };
	case EUSTALL_FLAW_RECORD_STRIDE:
		/* A plain copy between the two layouts is itself the change that this asks for. */
		if (!evidence->scope->summary->flops &&
		    evidence->census.contiguous_loads + evidence->census.contiguous_stores)
			break;
		return (struct eustall_cure){ EUSTALL_CURE_STRUCTURE_OF_ARRAYS };
	case EUSTALL_FLAW_ROW_STRIDE:
	case EUSTALL_FLAW_OWN_ROW:
		return cure_stride(evidence, flaw);
	case EUSTALL_FLAW_REPEATED:
		if (evidence->class == eustall_class_of_stores(evidence->class))
			return (struct eustall_cure){ EUSTALL_CURE_SUM_IN_VARIABLE };
		/* Without a store that might alias it, it is there to see another's store. */
		if (eustall_scope_has(evidence->scope, eustall_class_of_stores(evidence->class)))
			return (struct eustall_cure){ EUSTALL_CURE_HOIST_LOAD };
		break;
	case EUSTALL_FLAW_CONTENTION:
	case EUSTALL_FLAW_NONE:
		break;
	}
	return (struct eustall_cure){ 0 };
}

static bool blame_store(struct eustall_evidence evidence, struct eustall_remedy *remedy)
{
	const struct eustall_view_place *store = evidence.census.flawed_store;
	evidence.class = store->class;
	evidence.access = &eustall_view_operation(evidence.scope->view, store)->access;
	remedy->cure = cure_flaw(&evidence, evidence.census.store_flaw);
	if (!remedy->cure.id)
		return false;
	remedy->place = store;
	remedy->remark = eustall_phrase("a store has no result, so its cost can show at the loads");
	return true;
}

void eustall_remedy_accesses(const struct eustall_subject *subject,
			     const struct eustall_suspect_group *group,
			     struct eustall_remedy *remedy)
{
	const struct eustall_suspect *culprit = group->culprit;
	enum eustall_class class = culprit->class->class;
	struct eustall_evidence evidence = { subject,
					     &remedy->scope,
					     eustall_take_census(subject, &remedy->scope,
								 eustall_class_of_stores(class)),
					     group->stalls,
					     class,
					     &culprit->holdup->operation->access };
	if (class != eustall_class_of_stores(class) &&
	    evidence.census.store_flaw >= EUSTALL_MAX(culprit->flaw, EUSTALL_FLAW_ROW_STRIDE) &&
	    (!culprit->flaw || culprit->flaw == EUSTALL_FLAW_REPEATED) &&
	    blame_store(evidence, remedy))
		return;
	if (culprit->flaw) {
		remedy->cure = cure_flaw(&evidence, culprit->flaw);
		if (remedy->cure.id && culprit->flaw <= EUSTALL_FLAW_SHARED_RECORD)
			remedy->remark = eustall_phrase("the cost is in the many narrow messages");
	} else if (class >= EUSTALL_CLASS_LOCAL_LOAD ||
		   remedy->scope.summary->mix[EUSTALL_MIX_MATRIX] > 0) {
		return;
	} else if (wants_tiles(&evidence) && !evidence.census.others) {
		remedy->cure.id = EUSTALL_CURE_TILE_IN_LOCAL_MEMORY;
	} else {
		eustall_remedy_stream(&evidence, remedy);
	}
}
