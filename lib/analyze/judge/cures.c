#include "judge/cures.h"

/* A longer stride steps over a row of a matrix, not over the other members of a structure. */
#define LARGEST_RECORD_BYTES 128
/* So few cannot touch many cache lines, wherever their addresses lie. */
#define FEW_LANES 2
#define ENOUGH_IN_FLIGHT 4

/* Whatever the pattern of access is. */
static const char *const class_cures[EUSTALL_CLASS_COUNT] = {
	[EUSTALL_CLASS_SCRATCH] =
		"index private arrays only with constants, so that they can stay in registers",
	[EUSTALL_CLASS_FENCE] =
		"use a narrower memory scope or a relaxed order, where that is correct",
	[EUSTALL_CLASS_BARRIER] =
		"do more work between barriers, even out that work, or make the work-groups smaller",
	[EUSTALL_CLASS_MATRIX] = "give each sub-group several independent accumulators",
	[EUSTALL_CLASS_ARGUMENTS] =
		"give each work-item more to do, since every thread that starts loads them",
	[EUSTALL_CLASS_ARITHMETIC] =
		"break the chain of dependent results, for instance with several accumulators",
};

static bool may_contend(const struct eustall_access *access)
{
	/* The compiler combines a thread's values by itself, which leaves the group's. */
	if (access->pattern == EUSTALL_PATTERN_SINGLE)
		return access->active_items != 1;
	return access->pattern != EUSTALL_PATTERN_CONTIGUOUS &&
	       access->pattern != EUSTALL_PATTERN_STRIDED &&
	       access->pattern != EUSTALL_PATTERN_IRREGULAR;
}

static enum eustall_flaw flaw_of_layout(const struct eustall_access *access)
{
	if (access->has_assumed_stride)
		return EUSTALL_FLAW_ASSUMED_STRIDE;
	if (eustall_is_spread(access) == EUSTALL_NO || access->neighbours_use_rest == EUSTALL_YES ||
	    (access->active_lanes > 0 && access->active_lanes <= FEW_LANES))
		return EUSTALL_FLAW_NONE;
	if (access->pattern == EUSTALL_PATTERN_GATHER)
		return EUSTALL_FLAW_GATHER;
	if (access->pattern == EUSTALL_PATTERN_IRREGULAR &&
	    eustall_is_spread(access) == EUSTALL_YES)
		return EUSTALL_FLAW_IRREGULAR;
	if (access->pattern != EUSTALL_PATTERN_STRIDED)
		return EUSTALL_FLAW_NONE;
	return access->stride_bytes && llabs(access->stride_bytes) <= LARGEST_RECORD_BYTES
		       ? EUSTALL_FLAW_RECORD_STRIDE
		       : EUSTALL_FLAW_ROW_STRIDE;
}

enum eustall_flaw eustall_flaw_of(const struct eustall_view_holdup *holdup)
{
	const struct eustall_access *access = &holdup->operation->access;
	enum eustall_class class = holdup->class;
	/* A prefetch has the pattern of the load that it serves, and the cure is that load's. */
	if (!eustall_class_has_access(class) || class == EUSTALL_CLASS_PREFETCH)
		return EUSTALL_FLAW_NONE;
	if (class == EUSTALL_CLASS_ATOMIC)
		return may_contend(access) ? EUSTALL_FLAW_CONTENTION : EUSTALL_FLAW_NONE;
	if (eustall_is_repeated(holdup->operation))
		return EUSTALL_FLAW_REPEATED;
	if (class == EUSTALL_CLASS_LOCAL_LOAD || class == EUSTALL_CLASS_LOCAL_STORE)
		return access->bank_conflicts > 1 && !access->has_assumed_stride
			       ? EUSTALL_FLAW_BANK_CONFLICTS
			       : EUSTALL_FLAW_NONE;
	return flaw_of_layout(access);
}

static bool is_in_own_loop(const struct eustall_view_operation *operation)
{
	return operation->loop && !operation->loop->in_library;
}

/* Without a flaw, the cure rests on a load that all lanes share. */
int eustall_suspicion_of(const struct eustall_suspect *suspect)
{
	const struct eustall_view_operation *operation = suspect->holdup->operation;
	return 2 * (int)suspect->flaw +
	       (is_in_own_loop(operation) && operation->access.pattern == EUSTALL_PATTERN_UNIFORM);
}

static const char *cure_flaw(enum eustall_flaw flaw, enum eustall_class class)
{
	bool stores = class == EUSTALL_CLASS_GLOBAL_STORE || class == EUSTALL_CLASS_LOCAL_STORE;
	switch (flaw) {
	case EUSTALL_FLAW_ASSUMED_STRIDE:
		return "check the argument that sets the stride; unless it is 1, let neighbouring work-items take neighbouring elements";
	case EUSTALL_FLAW_IRREGULAR:
		return "let neighbouring work-items take neighbouring elements, so that they share cache lines";
	case EUSTALL_FLAW_CONTENTION:
		return "combine the values within the sub-group or work-group first, and use one atomic for all";
	case EUSTALL_FLAW_BANK_CONFLICTS:
		return "pad each row of the local array by one element, or swap its indices";
	case EUSTALL_FLAW_RECORD_STRIDE:
		return "use a structure of arrays, so that neighbouring work-items touch neighbouring elements";
	case EUSTALL_FLAW_ROW_STRIDE:
		return "let neighbouring work-items take neighbouring elements: swap the indices, or transpose a tile in local memory";
	case EUSTALL_FLAW_GATHER:
		return stores ? "sort the indices, so that neighbouring work-items write nearby elements"
			      : "sort the indices, so that neighbouring work-items read nearby elements, or cache the table in local memory";
	case EUSTALL_FLAW_REPEATED:
		return stores ? "keep the value in a local variable, and store it once after the loop"
			      : "hoist the load out of the loop, or declare the pointers restrict so that the compiler can";
	case EUSTALL_FLAW_NONE:
		break;
	}
	return NULL;
}

/* For loads with nothing wrong in their pattern, the loop around them may show what to do. */
static const char *cure_latency(const struct eustall_suspect_group *group)
{
	const struct eustall_view_operation *load = group->main->holdup->operation;
	if (!is_in_own_loop(load) || load->access.pattern == EUSTALL_PATTERN_UNKNOWN)
		return NULL;
	if (group->culprit->holdup->operation->access.pattern == EUSTALL_PATTERN_UNIFORM)
		return "all work-items of a row read the same values, so load tiles into local memory once and reuse them";
	return group->in_flight < ENOUGH_IN_FLIGHT && !load->loop->prefetches
		       ? "unroll the loop or prefetch, so that more loads are in flight"
		       : NULL;
}

const char *eustall_choose_cure(const struct eustall_suspect_group *group)
{
	const struct eustall_suspect *culprit = group->culprit;
	enum eustall_class class = culprit->class->class;
	/* These two are the compiler's own code, whichever line they have. */
	if (culprit->is_spill)
		return EUSTALL_SPILL_CURE;
	if (culprit->in_library && class != EUSTALL_CLASS_ARGUMENTS)
		return NULL;
	if (culprit->flaw != EUSTALL_FLAW_NONE)
		return cure_flaw(culprit->flaw, class);
	if (culprit->for_sources && class == EUSTALL_CLASS_MATRIX)
		return "load the next operands into a second set of registers";
	if (!culprit->for_sources && culprit->holdup->reason == EUSTALL_REASON_SBID &&
	    class == EUSTALL_CLASS_GLOBAL_LOAD)
		return cure_latency(group);
	return class_cures[class];
}
