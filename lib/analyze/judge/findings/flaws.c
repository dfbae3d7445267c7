#include "judge/findings/flaws.h"

#include "judge/operations.h"

/* A longer stride steps over a row of a matrix, not over the other members of a structure. */
#define LARGEST_RECORD_BYTES 128
/* Records of whole words can be loaded in words. */
#define WORD_BYTES 4
/* A shorter row has no element for each lane of a sub-group. */
#define SHORTEST_ROW_BYTES 64
/* So few cannot touch many cache lines, wherever their addresses lie. */
#define FEW_LANES 2

/* The compiler combines a thread's values by itself, which leaves the group's. */
static bool contends(const struct eustall_access *access)
{
	return access->is_shared != EUSTALL_NO &&
	       (access->pattern == EUSTALL_PATTERN_UNIFORM
			? access->active_items != 1
			: access->pattern == EUSTALL_PATTERN_SINGLE && access->active_items > 1);
}

static bool is_piece(const struct eustall_access *access)
{
	int64_t stride = access->stride_bytes;
	return access->pattern == EUSTALL_PATTERN_STRIDED && !access->stride_is_argument &&
	       stride >= 2 * (int64_t)access->element_bytes && stride <= EUSTALL_VECTOR_BYTES &&
	       !(stride & (stride - 1));
}

static enum eustall_flaw flaw_of_layout(const struct eustall_access *access)
{
	if (access->has_assumed_stride || access->is_nearly_contiguous ||
	    (access->active_lanes > 0 && access->active_lanes <= FEW_LANES))
		return EUSTALL_FLAW_NONE;
	if (eustall_shares_records(access) && access->record_bytes % WORD_BYTES)
		return EUSTALL_FLAW_SHARED_RECORD;
	if (access->neighbours_use_rest == EUSTALL_YES && is_piece(access))
		return EUSTALL_FLAW_PIECE;
	/* What a gather costs is up to the data, unless it stays within each lane's segment. */
	if (access->pattern == EUSTALL_PATTERN_GATHER)
		return eustall_walks_along(access) ? EUSTALL_FLAW_OWN_ROW : EUSTALL_FLAW_NONE;
	if (access->pattern != EUSTALL_PATTERN_STRIDED ||
	    eustall_is_spread(access) != EUSTALL_YES || access->neighbours_use_rest == EUSTALL_YES)
		return EUSTALL_FLAW_NONE;
	int64_t stride = llabs(access->stride_bytes);
	if (eustall_walks_along(access))
		return stride && stride < SHORTEST_ROW_BYTES ? EUSTALL_FLAW_NONE
							     : EUSTALL_FLAW_OWN_ROW;
	if (!stride || stride > LARGEST_RECORD_BYTES)
		return EUSTALL_FLAW_ROW_STRIDE;
	/* Such a stride is the caller's choice, as in BLAS, and no size of a structure. */
	return access->stride_is_argument ? EUSTALL_FLAW_NONE : EUSTALL_FLAW_RECORD_STRIDE;
}

enum eustall_flaw eustall_flaw_of(enum eustall_class class,
				  const struct eustall_view_operation *operation)
{
	const struct eustall_access *access = &operation->access;
	/* A prefetch has the pattern of the load that it serves, and the cure is that load's. */
	if (!eustall_class_has_access(class) || class == EUSTALL_CLASS_PREFETCH ||
	    operation->reads_descriptor || operation->may_serve_rays || access->reads_constants)
		return EUSTALL_FLAW_NONE;
	if (class == EUSTALL_CLASS_ATOMIC)
		return contends(access) ? EUSTALL_FLAW_CONTENTION : EUSTALL_FLAW_NONE;
	if (eustall_is_repeated(operation))
		return EUSTALL_FLAW_REPEATED;
	if (class != EUSTALL_CLASS_LOCAL_LOAD && class != EUSTALL_CLASS_LOCAL_STORE)
		return flaw_of_layout(access);
	return access->bank_conflicts > 1 && access->pattern == EUSTALL_PATTERN_STRIDED &&
			       access->stride_bytes
		       ? EUSTALL_FLAW_BANK_CONFLICTS
		       : EUSTALL_FLAW_NONE;
}
