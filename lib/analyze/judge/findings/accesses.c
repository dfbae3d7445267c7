/* The cure for loads or stores, from all the accesses of their loop. */
#include "judge/findings/remedies.h"
#include "judge/work.h"

/* A lane that moves no more than this leaves most of what a message can carry unused. */
#define NARROW_BYTES 4
#define BANK_ROW_BYTES 64
/* For each thread: half of its share of the smallest Xe-core. */
#define ROOMY_LOCAL_BYTES 1024
/* Of the kernel's samples. With less, memory is not what the kernel lives on. */
#define MEMORY_BOUND 0.25
/* What a cure must be aimed at, if it changes how the whole kernel shares its work. */
#define MAIN_COST 0.5
/* Flops for each byte, up to which the loads are the work. */
#define STREAMING_INTENSITY 2
#define NAIVE_INTENSITY 1
/* Of the published bandwidth. Few programs reach more than the first. */
#define NEAR_PEAK 0.7
#define FAR_FROM_PEAK 0.4
/* A shorter loop has too little to reuse. */
#define TILE_TURNS 16

/* A scope's accesses to global memory. */
struct census {
	uint32_t loads, shared_loads, contiguous_loads, contiguous_stores, uniform;
	/** Contiguous, and with more than NARROW_BYTES for each lane. */
	uint32_t wide;
	/** All lanes read along one row, which would be strided if the indices were swapped. */
	uint32_t uniform_rows;
	/** Those that are neither contiguous nor the same for all lanes. */
	uint32_t others;
	int64_t cost;
	/** Those to global or local memory that go elsewhere on each turn. */
	uint32_t moving_stores;
	/** Of those that are directly in it and go to the culprit's memory, the one with the worst
	 * flaw. */
	const struct eustall_view_place *flawed_store;
	enum eustall_flaw store_flaw;
};

static enum eustall_class store_beside(enum eustall_class class)
{
	return class >= EUSTALL_CLASS_LOCAL_LOAD ? EUSTALL_CLASS_LOCAL_STORE
						 : EUSTALL_CLASS_GLOBAL_STORE;
}

static bool is_contiguous(const struct eustall_access *access)
{
	return access->pattern == EUSTALL_PATTERN_CONTIGUOUS ||
	       access->pattern == EUSTALL_PATTERN_RECTANGLE ||
	       (access->pattern == EUSTALL_PATTERN_STRIDED &&
		access->neighbours_use_rest == EUSTALL_YES);
}

static void count_access(struct census *census, bool loads, const struct eustall_access *access)
{
	bool is_uniform = access->pattern == EUSTALL_PATTERN_UNIFORM ||
			  access->pattern == EUSTALL_PATTERN_SINGLE;
	census->loads += loads;
	census->shared_loads += loads && access->is_shared == EUSTALL_YES;
	census->uniform += is_uniform;
	census->uniform_rows += is_uniform && eustall_walks_along(access);
	census->others += !is_uniform && !is_contiguous(access);
	if (!is_contiguous(access))
		return;
	*(loads ? &census->contiguous_loads : &census->contiguous_stores) += 1;
	census->wide += access->element_bytes > NARROW_BYTES ||
			access->pattern == EUSTALL_PATTERN_RECTANGLE;
}

static struct census take_census(const struct eustall_subject *subject,
				 const struct eustall_scope *scope, enum eustall_class own_store)
{
	struct census census = { 0 };
	EUSTALL_FOR_PLACES(place, scope)
	{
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

struct evidence {
	const struct eustall_subject *subject;
	const struct eustall_scope *scope;
	struct census census;
	int64_t stalls;
	/* The culprit's. */
	enum eustall_class class;
	const struct eustall_access *access;
};

static bool has_rows_and_columns(const struct evidence *evidence)
{
	const struct eustall_geometry_row *shape = evidence->subject->geometry;
	if (!shape || shape->size_y == EUSTALL_NULL)
		return evidence->access->assumed_width || evidence->subject->kernel->group_y > 1;
	return shape->size_y > 1 || shape->size_z > 1 || shape->count_y > 1 || shape->count_z > 1;
}

static bool uses_local_memory(const struct evidence *evidence)
{
	return evidence->subject->view->body.mix[EUSTALL_MIX_LOCAL] > 0;
}

static bool is_less_intense(const struct eustall_summary *summary, float flops_per_byte)
{
	return summary->flops <= flops_per_byte * (summary->loaded_bytes + summary->stored_bytes);
}

/* A product without tiles: every value is used once here, and loaded again by other threads. */
static bool wants_tiles(const struct evidence *evidence)
{
	const struct census *census = &evidence->census;
	const struct eustall_scope *scope = evidence->scope;
	return eustall_scope_is_own_loop(scope) && !(scope->loop->run.turns < TILE_TURNS) &&
	       evidence->class == EUSTALL_CLASS_GLOBAL_LOAD && census->loads > 1 &&
	       census->shared_loads == census->loads && census->uniform < census->loads &&
	       !uses_local_memory(evidence) && scope->summary->flops > 0 &&
	       !census->moving_stores && is_less_intense(scope->summary, NAIVE_INTENSITY);
}

/* The turns must be a sum, and many enough. How long a segment is, is in the data. */
static struct eustall_cure cure_own_rows(const struct evidence *evidence)
{
	const struct eustall_summary *summary = evidence->scope->summary;
	struct eustall_cure cure = { EUSTALL_CURE_SUB_GROUP_PER_ROW };
	if (evidence->class != EUSTALL_CLASS_GLOBAL_LOAD || evidence->census.moving_stores ||
	    summary->mix[EUSTALL_MIX_LOCAL] > 0 ||
	    !eustall_subject_has(evidence->subject, evidence->stalls, MAIN_COST) ||
	    !(summary->purposes[EUSTALL_PURPOSE_RUNNING_SUM] > 0 ||
	      evidence->census.store_flaw == EUSTALL_FLAW_REPEATED))
		return (struct eustall_cure){ 0 };
	if (evidence->access->pattern == EUSTALL_PATTERN_GATHER)
		cure.lead = "if most rows have dozens of elements,";
	return cure;
}

/* Swapping the indices must not spoil as much as it mends. */
static struct eustall_cure cure_stride(const struct evidence *evidence, enum eustall_flaw flaw)
{
	const struct census *census = &evidence->census;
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

static struct eustall_cure cure_flaw(const struct evidence *evidence, enum eustall_flaw flaw)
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
		if (evidence->class == store_beside(evidence->class))
			return (struct eustall_cure){ EUSTALL_CURE_SUM_IN_VARIABLE };
		/* Without a store that might alias it, it is there to see another's store. */
		if (eustall_scope_count(evidence->scope, store_beside(evidence->class)))
			return (struct eustall_cure){ EUSTALL_CURE_HOIST_LOAD };
		break;
	case EUSTALL_FLAW_CONTENTION:
	case EUSTALL_FLAW_NONE:
		break;
	}
	return (struct eustall_cure){ 0 };
}

/* The lanes of a sliding window overlap, or its turns do, or nothing shows that its threads do not.
 */
static bool may_reuse(const struct eustall_access *access)
{
	float step = fabsf((float)access->turn_bytes);
	return access->is_shared == EUSTALL_YES ||
	       (step > 0 && step < (float)access->element_bytes * access->active_lanes / 2) ||
	       (access->stride_bytes && llabs(access->stride_bytes) < access->element_bytes) ||
	       (access->is_shared != EUSTALL_NO && access->moves_in_loop &&
		access->basis == EUSTALL_BASIS_LAUNCH);
}

static bool streams(const struct evidence *evidence)
{
	const struct eustall_scope *scope = evidence->scope;
	return is_contiguous(evidence->access) && !may_reuse(evidence->access) &&
	       !evidence->census.others &&
	       eustall_subject_has(evidence->subject,
				   EUSTALL_MAX(evidence->census.cost, evidence->stalls),
				   MEMORY_BOUND) &&
	       scope->summary->is_known && is_less_intense(scope->summary, STREAMING_INTENSITY) &&
	       is_less_intense(&scope->view->body, STREAMING_INTENSITY);
}

/* Whether it stores something for each work-item, so that a vector for each takes fewer threads. */
static bool has_results_of_items(const struct evidence *evidence)
{
	struct eustall_scope body = eustall_scope_of(evidence->scope->view, NULL);
	return take_census(evidence->subject, &body, EUSTALL_CLASS_GLOBAL_STORE).contiguous_stores;
}

/* A vector for each work-item takes fewer turns of a loop along the data, or else fewer threads. */
static bool can_widen(const struct evidence *evidence)
{
	const struct eustall_scope *scope = evidence->scope;
	const struct eustall_access *access = evidence->access;
	uint32_t elements = EUSTALL_VECTOR_BYTES / EUSTALL_MAX(access->element_bytes, 1);
	if (access->active_items && access->active_items <= access->group_items / 2)
		return false;
	bool group_shares_row =
		access->turn_bytes &&
		llabs(access->turn_bytes) <= (int64_t)access->element_bytes * access->group_items;
	if (eustall_scope_is_own_loop(scope) && !(scope->loop->run.turns < elements) &&
	    (group_shares_row || !has_results_of_items(evidence)))
		return true;
	return !scope->view->body.barriers && eustall_subject_may_fill(evidence->subject, elements);
}

static void remedy_stream(const struct evidence *evidence, struct eustall_remedy *remedy)
{
	const struct eustall_subject *subject = evidence->subject;
	uint32_t bytes = evidence->access->element_bytes;
	struct eustall_rates rates = eustall_rates_of(subject->store, subject->view);
	double share = rates.bytes_per_s / rates.published_bytes_per_s;
	if (!evidence->census.wide && !(share >= NEAR_PEAK)) {
		remedy->remark = eustall_phrase("it moves only %s a lane",
						eustall_phrase_counted(bytes, "byte").text);
		if (evidence->access->stride_is_argument)
			remedy->cure.lead = "in a version for arguments that make it contiguous,";
		if (can_widen(evidence))
			remedy->cure.id = EUSTALL_CURE_WIDER_ACCESS;
		return;
	}
	/* Atomics have other limits, and too few threads cannot use up the bandwidth. */
	if (evidence->scope->summary->mix[EUSTALL_MIX_ATOMIC] > 0 || share < FAR_FROM_PEAK ||
	    (isnan(share) && !eustall_subject_may_fill(subject, 1)))
		return;
	remedy->remark = eustall_phrase(
		"%s",
		evidence->census.wide
			? "the accesses are wide already and stream, so bandwidth may be the limit"
			: "the accesses stream, so bandwidth may be the limit");
	if (rates.bytes_per_s > 0)
		eustall_phrase_append(&remedy->remark, ": they ask for %s GB/s",
				      eustall_phrase_mean(rates.bytes_per_s / 1e9).text);
	if (share > 0)
		eustall_phrase_append(&remedy->remark, " of a published %s",
				      eustall_phrase_mean(rates.published_bytes_per_s / 1e9).text);
	remedy->cure.id = EUSTALL_CURE_MOVE_FEWER_BYTES;
}

static bool blame_store(struct evidence evidence, struct eustall_remedy *remedy)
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
	struct evidence evidence = { subject,
				     &remedy->scope,
				     take_census(subject, &remedy->scope, store_beside(class)),
				     group->stalls,
				     class,
				     &culprit->holdup->operation->access };
	if (class != store_beside(class) &&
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
	} else if (streams(&evidence)) {
		remedy_stream(&evidence, remedy);
	}
}
