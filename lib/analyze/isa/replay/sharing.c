#include "isa/replay/sharing.h"

#include <math.h>

/* Three within a group, and three of groups. */
#define MOST_AXES 6
/* Probes keep this share of the groups away from each edge, where guards turn threads off. */
#define MARGIN 8
/* Threads that ask for so many times the bytes between their addresses must share them. */
#define CROWDING 4
/* Padding and edges make steps uneven by up to this factor. */
#define SLACK 1.5
/* No thread has fewer. */
#define FEWEST_LANES 16

/* A row of threads through the launch. The far one is `distance` steps from the first probe. */
struct axis {
	uint64_t group_step;
	uint32_t thread_step, count, distance;
	/** The dependence on its id. */
	uint32_t id;
	/** That there are several threads along it is only assumed. */
	bool is_assumed;
};

/* How addresses are spread along one axis, or along the turns of a loop. */
struct spread {
	double step_bytes, count;
};

struct evidence {
	bool is_shared, is_in_doubt;
	struct spread spreads[MOST_AXES + 1];
	uint32_t spread_count;
};

struct probes {
	struct eustall_prober *prober;
	/** Each has one item for each access. */
	struct eustall_request *first, *near, *far;
	struct evidence *evidence;
	struct axis axes[MOST_AXES];
	uint32_t axis_count;
	/** That of the first probe, which is its first thread. */
	uint64_t group;
};

static void find_axes(struct probes *probes)
{
	const struct eustall_launch *launch = &probes->prober->launch;
	uint32_t used =
		probes->prober->thread->addresses_depend | probes->prober->thread->flow_depends;
	uint32_t items = 1;
	uint64_t groups = 1;
	for (uint32_t i = 0; i < 3; items *= launch->whole_size[i], groups *= launch->count[i++]) {
		uint32_t step = EUSTALL_MAX(items / launch->simd_width, 1);
		uint32_t threads = items * launch->whole_size[i] / launch->simd_width / step;
		/* A kernel is not assumed to be launched in dimensions that it does not use. */
		if (threads > 1 && !(launch->size_depends && i))
			probes->axes[probes->axis_count++] =
				(struct axis){ 0,	    step,	   threads,
					       threads - 1, EUSTALL_ON_ID, launch->size_depends };
		uint32_t count = launch->count[i], margin = count / MARGIN;
		uint32_t id = EUSTALL_ON_GROUP_X << i;
		if (count == 1 || (launch->count_depends && !(used & id)))
			continue;
		probes->group += margin * groups;
		probes->axes[probes->axis_count++] =
			(struct axis){ groups, 0, count, count - 1 - 2 * margin, id };
	}
}

static void run_probe(struct probes *probes, uint64_t run, const struct axis *axis, uint32_t steps,
		      struct eustall_request *ret)
{
	eustall_run_probe(probes->prober,
			  (struct eustall_probe){ run, probes->group + steps * axis->group_step,
						  steps * axis->thread_step },
			  ret);
}

static double distance_between(uint64_t a, uint64_t b)
{
	return (double)(a < b ? b - a : a - b);
}

/* The lanes of one execution whose bytes are mostly among those of another. */
static uint32_t common_lanes(const struct eustall_request *a, const struct eustall_request *b,
			     uint32_t bytes)
{
	uint32_t common = 0;
	EUSTALL_FOR_BITS(lane, a->lanes)
		EUSTALL_FOR_BITS(other, b->lanes)
			common |= (uint32_t)(2 * distance_between(a->addresses[lane],
								  b->addresses[other]) <
					     bytes)
				  << lane;
	return common;
}

static bool overlap(const struct eustall_request *a, const struct eustall_request *b,
		    uint32_t bytes)
{
	return 2 * __builtin_popcount(common_lanes(a, b, bytes)) > __builtin_popcount(a->lanes);
}

static uint32_t distinct_addresses(const struct eustall_request *request)
{
	uint32_t count = 0;
	EUSTALL_FOR_BITS(lane, request->lanes) {
		bool is_new = true;
		EUSTALL_FOR_BITS(other, request->lanes & ((1U << lane) - 1))
			is_new &= request->addresses[other] != request->addresses[lane];
		count += is_new;
	}
	return count;
}

static double extent(const struct eustall_request *request)
{
	double most = 0;
	EUSTALL_FOR_BITS(lane, request->lanes)
		most = fmax(most, distance_between(request->addresses[lane],
						   eustall_first_address(request).bits));
	return most;
}

/* Whether most of these lanes are as far apart as the first, which then speaks for them. */
static bool move_alike(const struct eustall_request *a, const struct eustall_request *b,
		       uint32_t lanes)
{
	uint32_t first = __builtin_ctz(lanes);
	int alike = 0;
	EUSTALL_FOR_BITS(lane, lanes)
		alike += b->addresses[lane] - a->addresses[lane] ==
			 b->addresses[first] - a->addresses[first];
	return 2 * alike > __builtin_popcount(lanes);
}

/* Loaded data, and what is not followed, would make the distance between two threads up. */
static bool is_comparable(uint32_t depends)
{
	return !(depends & EUSTALL_MADE_UP & ~EUSTALL_ASSUMED);
}

static void compare_along(struct probes *probes, const struct axis *axis, uint32_t access,
			  uint32_t bytes)
{
	const struct eustall_request *first = &probes->first[access], *near = &probes->near[access],
				     *far = &probes->far[access];
	struct evidence *evidence = &probes->evidence[access];
	uint32_t depends = first->depends | near->depends | far->depends;
	uint32_t lanes = first->lanes & near->lanes & (far->lanes ?: near->lanes);
	/* A group's leader alone may run it. */
	if (!near->lanes && !far->lanes && axis->thread_step &&
	    probes->prober->thread->steps_left > 0)
		return;
	if (!lanes || !is_comparable(depends) ||
	    (depends & EUSTALL_ASSUMED && depends & axis->id &&
	     depends & (EUSTALL_ON_REMAINDER | EUSTALL_BY_UNKNOWN))) {
		evidence->is_in_doubt = true;
		return;
	}
	uint32_t lane = __builtin_ctz(lanes);
	double step = distance_between(first->addresses[lane], near->addresses[lane]);
	double reach =
		far->lanes ? distance_between(first->addresses[lane], far->addresses[lane]) : 0;
	double mean_step = reach / axis->distance;
	if (overlap(first, near, bytes) || overlap(first, far, bytes) ||
	    (far->lanes && !(depends & EUSTALL_ASSUMED) &&
	     (double)axis->distance * distinct_addresses(first) * bytes >=
		     CROWDING * (step + reach + extent(first))))
		*(axis->is_assumed ? &evidence->is_in_doubt : &evidence->is_shared) = true;
	else if (mean_step > SLACK * step || step > SLACK * mean_step ||
		 !move_alike(first, near, lanes))
		evidence->is_in_doubt = true;
	else
		evidence->spreads[evidence->spread_count++] =
			(struct spread){ mean_step, axis->count };
}

/* No two threads meet if each spread fits into one step of each that is wider. */
static bool are_nested(const struct evidence *evidence)
{
	const struct spread *spreads = evidence->spreads;
	for (uint32_t i = 0; i < evidence->spread_count; i++)
		for (uint32_t j = 0; j < evidence->spread_count; j++)
			if (i != j && spreads[i].step_bytes <= spreads[j].step_bytes &&
			    spreads[i].step_bytes * spreads[i].count >
				    SLACK * spreads[j].step_bytes)
				return false;
	return true;
}

static enum eustall_answer judge(struct evidence *evidence, struct spread turns)
{
	if (evidence->is_shared)
		return EUSTALL_YES;
	if (turns.step_bytes > 0 && turns.count > 1)
		evidence->spreads[evidence->spread_count++] = turns;
	return !evidence->is_in_doubt && are_nested(evidence) ? EUSTALL_NO : EUSTALL_UNANSWERED;
}

/* Where nothing tells how often a loop turns, it may slide a row of lanes onto the next thread's.
 */
static struct spread spread_of_turns(const struct eustall_access *access, double turns)
{
	double bytes = fabs((double)access->turn_bytes);
	bool slides = access->pattern == EUSTALL_PATTERN_CONTIGUOUS && access->stride_bytes &&
		      bytes < FEWEST_LANES * access->element_bytes;
	return (struct spread){ bytes, isnan(turns) && slides ? INFINITY : turns };
}

/* Whether more probes can still change the answer for some access. */
static bool has_open_access(struct probes *probes, const struct eustall_replay *replay)
{
	const struct eustall_plan *plan = probes->prober->thread->plan;
	bool is_open = false;
	for (uint32_t i = 0; i < plan->slice->code->count; i++) {
		if (!eustall_is_global_access(plan, i) || replay->accesses[i].is_shared)
			continue;
		const struct eustall_request *first = &probes->first[plan->steps[i].access];
		struct evidence *evidence = &probes->evidence[plan->steps[i].access];
		evidence->is_in_doubt |= !is_comparable(first->depends);
		is_open |= first->lanes && is_comparable(first->depends) && !evidence->is_shared;
	}
	return is_open;
}

/* Returns whether the first probe has missed an access that is still unanswered. */
static bool find_sharing(struct probes *probes, uint64_t run, struct eustall_replay *replay)
{
	const struct eustall_plan *plan = probes->prober->thread->plan;
	uint32_t count = plan->slice->code->count;
	memset(probes->evidence, 0, plan->access_count * sizeof(*probes->evidence));
	run_probe(probes, run, probes->axes, 0, probes->first);
	for (struct axis *axis = probes->axes;
	     axis < probes->axes + probes->axis_count && has_open_access(probes, replay); axis++) {
		run_probe(probes, run, axis, 1, probes->near);
		run_probe(probes, run, axis, axis->distance, probes->far);
		for (uint32_t i = 0; i < count; i++)
			if (eustall_is_global_access(plan, i) && !replay->accesses[i].is_shared)
				compare_along(probes, axis, plan->steps[i].access,
					      replay->accesses[i].pattern ==
							      EUSTALL_PATTERN_RECTANGLE
						      ? 1
						      : plan->steps[i].amount);
	}
	bool has_missed = false;
	for (uint32_t i = 0; i < count; i++) {
		struct eustall_access *access = &replay->accesses[i];
		if (!eustall_is_global_access(plan, i) || access->is_shared)
			continue;
		uint32_t loop = plan->loops->innermost[i];
		struct spread turns = spread_of_turns(
			access, loop == EUSTALL_NO_INDEX ? 0 : replay->loops[loop].turns);
		if (probes->first[plan->steps[i].access].lanes)
			access->is_shared = judge(&probes->evidence[plan->steps[i].access], turns);
		else
			has_missed = true;
	}
	return has_missed;
}

struct eustall_error *eustall_find_sharing(struct eustall_prober *prober,
					   struct eustall_replay *replay)
{
	size_t count = prober->thread->plan->access_count;
	struct eustall_request *requests EUSTALL_AUTO(free) = malloc(3 * count * sizeof(*requests));
	struct evidence *evidence EUSTALL_AUTO(free) = malloc(count * sizeof(*evidence));
	if (!requests || !evidence)
		return eustall_error_nomem();
	struct probes probes = { prober, requests, requests + count, requests + 2 * count,
				 evidence };
	find_axes(&probes);
	if (find_sharing(&probes, EUSTALL_BELIEVING_RUN, replay) &&
	    prober->thread->registers->has_guessed)
		find_sharing(&probes, EUSTALL_BELIEVING_RUN + 1, replay);
	return NULL;
}
