#include "judge/findings/remedies.h"

/* Of an Xe-core, with the large file. A work-group must fit one. */
#define MOST_THREADS 32
/* The instructions of a kernel that does next to nothing. */
#define SHORT_BODY 100
#define ELEMENTS_PER_ITEM 4
/* The last stage of a reduction fills less of the GPU, and its launch costs more than its barriers.
 */
#define LAST_STAGE_FILL 0.05
/* Of the kernel's samples. */
#define BUSY_ATOMIC 0.2

static bool can_have_more_registers(const struct eustall_subject *subject)
{
	const struct eustall_kernel_total_row *kernel = subject->kernel;
	return eustall_cure_is_open(EUSTALL_CURE_MORE_REGISTERS, subject->view) &&
	       kernel->registers > 0 && kernel->registers <= EUSTALL_SMALL_FILE &&
	       (eustall_subject_group_items(subject) + MOST_THREADS - 1) / MOST_THREADS <=
		       kernel->simd_width;
}

/* The size of the spills does not tell how many registers would do: it can be twice as much. */
struct eustall_cure eustall_cure_spills(const struct eustall_subject *subject)
{
	const struct eustall_kernel_total_row *kernel = subject->kernel;
	if (kernel->registers <= 0 || kernel->simd_width <= 0)
		return (struct eustall_cure){ 0 };
	if (can_have_more_registers(subject))
		return (struct eustall_cure){ EUSTALL_CURE_MORE_REGISTERS };
	/* Matrix multiplies have 16 lanes anyway. Only the whole code shows that there are none. */
	if (kernel->simd_width == 32 && subject->view->body.is_known &&
	    !eustall_scope_has(&subject->body, EUSTALL_CLASS_MATRIX) &&
	    eustall_cure_is_open(EUSTALL_CURE_NARROWER_SIMD, subject->view) &&
	    eustall_subject_group_items(subject) <=
		    16 * MOST_THREADS * EUSTALL_LARGE_FILE / kernel->registers)
		return (struct eustall_cure){ EUSTALL_CURE_NARROWER_SIMD };
	return (struct eustall_cure){ EUSTALL_CURE_SMALLER_TILE };
}

bool eustall_barriers_only_pace(const struct eustall_scope *scope)
{
	unsigned data = EUSTALL_LOCAL_CLASSES | 1U << EUSTALL_CLASS_GLOBAL_STORE |
			1U << EUSTALL_CLASS_ATOMIC;
	/* The summary has the functions that the loop calls. */
	const float *mix = scope->summary->mix;
	return scope->loop && scope->summary->is_known && !(scope->classes & data) &&
	       !(mix[EUSTALL_MIX_LOCAL] + mix[EUSTALL_MIX_STORE] + mix[EUSTALL_MIX_ATOMIC] > 0);
}

/*
 * In a tree, half of the work-items store in the first round, and half of those in the next. A loop
 * shows the first round and the number of turns; unrolled code shows each round.
 */
static bool is_tree(const struct eustall_scope *scope)
{
	unsigned rounds = 0, group_items = 0;
	EUSTALL_FOR_PLACES(place, scope) {
		const struct eustall_access *access =
			&eustall_view_operation(scope->view, place)->access;
		if (place->class != EUSTALL_CLASS_LOCAL_STORE || !access->active_items)
			continue;
		unsigned part = access->group_items / access->active_items;
		if (access->group_items % access->active_items || part & (part - 1))
			return false;
		rounds |= part;
		group_items = access->group_items;
	}
	if ((rounds & (2 | 4 | 8)) == (2 | 4 | 8))
		return true;
	return scope->loop && rounds == 2 && !scope->summary->mix[EUSTALL_MIX_LOAD] &&
	       fabs(scope->loop->run.turns - log2(group_items)) <= 1;
}

static void remedy_barrier(const struct eustall_subject *subject, struct eustall_remedy *remedy)
{
	if (eustall_barriers_only_pace(&remedy->scope)) {
		remedy->remark = eustall_phrase(
			"guards no data, and only keeps the threads of a group near each other");
	} else if (is_tree(&remedy->scope)) {
		remedy->remark = eustall_phrase(
			"separates the steps of a tree, in each of which half as many work-items run");
		if (eustall_subject_may_fill(subject, LAST_STAGE_FILL))
			remedy->cure.id = EUSTALL_CURE_REDUCE_IN_SUB_GROUP;
	}
}

static enum eustall_cure_id cure_others(const struct eustall_subject *subject,
					const struct eustall_suspect_group *group,
					const struct eustall_scope *scope)
{
	const struct eustall_summary *body = &subject->view->body;
	switch (group->culprit->class->class) {
	case EUSTALL_CLASS_ATOMIC:
		/* Where data decides who runs it, few may, and then combining costs more than it
		 * saves. */
		return group->culprit->flaw &&
				       (group->culprit->holdup->operation->access.active_items ||
					eustall_subject_has(subject, group->stalls, BUSY_ATOMIC))
			       ? EUSTALL_CURE_COMBINE_ATOMICS
			       : EUSTALL_NO_CURE;
	case EUSTALL_CLASS_FENCE:
		return scope->summary->mix[EUSTALL_MIX_ATOMIC] > 0 ? EUSTALL_CURE_RELAXED_ORDER
								   : EUSTALL_NO_CURE;
	case EUSTALL_CLASS_SCRATCH:
		/* It may be a spill that is not declared, or a tile that no unrolling would fit. */
		return group->culprit->holdup->operation->ignores_mask ||
				       eustall_scope_has(&subject->body, EUSTALL_CLASS_MATRIX) ||
				       !eustall_scope_is_own_loop(scope)
			       ? EUSTALL_NO_CURE
			       : EUSTALL_CURE_CONSTANT_INDICES;
	case EUSTALL_CLASS_ARGUMENTS:
		return body->is_known && body->instructions <= SHORT_BODY &&
				       !eustall_scope_has(&subject->body, EUSTALL_CLASS_BARRIER) &&
				       eustall_subject_may_fill(subject, ELEMENTS_PER_ITEM)
			       ? EUSTALL_CURE_MORE_WORK_PER_ITEM
			       : EUSTALL_NO_CURE;
	default:
		return EUSTALL_NO_CURE;
	}
}

/* The compiler does not unroll the loops over tiles that would not fit its registers. */
static void remedy_tiles_in_scratch(const struct eustall_subject *subject,
				    struct eustall_remedy *remedy)
{
	remedy->remark = eustall_phrase("moves tiles that are not kept in registers");
	if (can_have_more_registers(subject))
		remedy->cure =
			(struct eustall_cure){ EUSTALL_CURE_MORE_REGISTERS, .with_lead = true };
}

/* The state of the pipeline decides what these cost, and the code shows none of it. */
static const char *remark_on_pipeline(const struct eustall_kernel_view *view,
				      enum eustall_class class)
{
	if (class == EUSTALL_CLASS_SAMPLER && eustall_is_shader(view))
		return "goes through the sampler, so its cost depends on the texture's format, filter and mip level, and on how near the lanes' texels lie";
	if (class == EUSTALL_CLASS_OUTPUT && view->kernel.stage == EUSTALL_STAGE_FRAGMENT)
		return "goes to an attachment, so its cost depends on overdraw, blending, the format and the samples per pixel";
	return "";
}

/* Arithmetic has no operation that would tell. */
static const struct eustall_view_loop *loop_around(const struct eustall_kernel_view *view,
						   const struct eustall_view_place *place)
{
	const struct eustall_view_loop *innermost = NULL;
	EUSTALL_FOR_EACH_ITEM(loop, &view->loops)
		if (loop->start_offset <= place->offset && place->offset <= loop->end_offset)
			innermost = loop;
	return innermost;
}

struct eustall_remedy eustall_remedy_of(const struct eustall_subject *subject,
					const struct eustall_suspect_group *group)
{
	const struct eustall_suspect *culprit = group->culprit;
	enum eustall_class class = culprit->class->class;
	struct eustall_remedy remedy = { eustall_scope_of(
		subject->view, loop_around(subject->view, culprit->holdup->place)) };
	const struct eustall_view_operation *operation = culprit->holdup->operation;
	remedy.remark = eustall_phrase("%s", remark_on_pipeline(subject->view, class));
	if (culprit->is_spill)
		remedy.cure = eustall_cure_spills(subject);
	/* What is known of a path that had to be forced is too uncertain. */
	else if (operation->access.basis == EUSTALL_BASIS_FORCED ||
		 eustall_is_out_of_reach(group) || operation->may_serve_rays ||
		 operation->reads_descriptor_set)
		return remedy;
	else if (class == EUSTALL_CLASS_BARRIER)
		remedy_barrier(subject, &remedy);
	else if (class >= EUSTALL_CLASS_GLOBAL_LOAD && class <= EUSTALL_CLASS_LOCAL_STORE)
		eustall_remedy_accesses(subject, group, &remedy);
	else if (class == EUSTALL_CLASS_SCRATCH &&
		 remedy.scope.summary->mix[EUSTALL_MIX_MATRIX] > 0)
		remedy_tiles_in_scratch(subject, &remedy);
	else
		remedy.cure.id = cure_others(subject, group, &remedy.scope);
	return remedy;
}
