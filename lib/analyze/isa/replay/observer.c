#include "isa/replay/observer.h"

#include <stdlib.h>

/* Enough for 256 messages in one block, each of whose lanes has a line to itself. */
#define MOST_TOUCHES 8192
/* Neighbours use the same bytes each time, so a few executions tell. */
#define NEIGHBOUR_EXECUTIONS 4
#define FEW_THREADS 16

/* What is remembered of an access or a loop from one execution to the next. */
struct eustall_trail {
	/** Those that have run it in the thread, and how many have in the group. */
	uint32_t lanes;
	double items;
	uint32_t neighbour_executions;
	/** The last execution's first lane. */
	uint64_t loop_entry, address;
	uint32_t lane, history;
};

/* A line that a wasteful message in the block at hand has touched. */
struct eustall_touch {
	/** Only loads help a load, and only those from the same surface. */
	uint32_t kind;
	uint32_t access;
	struct eustall_touched_line line;
};

enum eustall_obstacle eustall_obstacle_of(uint32_t depends)
{
	return depends & EUSTALL_ON_START	    ? EUSTALL_OBSTACLE_START_VALUES
	       : depends & EUSTALL_ON_DATA	    ? EUSTALL_OBSTACLE_DATA
	       : depends & EUSTALL_ON_POINTER_VALUE ? EUSTALL_OBSTACLE_POINTER
	       : depends & EUSTALL_ON_UNFOLLOWED    ? EUSTALL_OBSTACLE_UNFOLLOWED
	       : depends & EUSTALL_ON_SKIPPED	    ? EUSTALL_OBSTACLE_STEP_BUDGET
	       : depends & EUSTALL_ON_ARGUMENT	    ? EUSTALL_OBSTACLE_ARGUMENT
	       : depends & EUSTALL_ON_GEOMETRY	    ? EUSTALL_OBSTACLE_GEOMETRY
						    : EUSTALL_NO_OBSTACLE;
}

void eustall_obstruct_work(struct eustall_work_tally *work, uint32_t figures,
			   enum eustall_obstacle obstacle)
{
	for (int i = 0; i < EUSTALL_FIGURE_COUNT; i++)
		if (figures >> i & 1 && !work->obstacles[i])
			work->obstacles[i] = obstacle;
}

struct eustall_error *eustall_observer_prepare(struct eustall_observer *observer)
{
	observer->count = observer->plan->access_count + (uint32_t)observer->plan->loops->all.count;
	observer->tallies = calloc(observer->count + 1, sizeof(*observer->tallies));
	observer->trails = calloc(observer->count + 1, sizeof(*observer->trails));
	observer->touches = malloc(MOST_TOUCHES * sizeof(*observer->touches));
	return observer->tallies && observer->trails && observer->touches ? NULL
									  : eustall_error_nomem();
}

void eustall_observer_deinit(struct eustall_observer *observer)
{
	free(observer->tallies);
	free(observer->trails);
	free(observer->touches);
}

void eustall_observer_clear(struct eustall_observer *observer)
{
	memset(observer->tallies, 0, observer->count * sizeof(*observer->tallies));
	memset(observer->trails, 0, observer->count * sizeof(*observer->trails));
	observer->work = (struct eustall_work_tally){ 0 };
	observer->touch_count = 0;
}

static struct eustall_tally *note_lanes(struct eustall_observer *observer,
					const struct eustall_moment *moment, uint32_t slot,
					uint32_t lanes)
{
	struct eustall_tally *tally = &observer->tallies[slot];
	if (!eustall_tally_admits(tally, moment->rank))
		return NULL;
	observer->trails[slot].lanes |= lanes & moment->active;
	tally->lanes_depend |= moment->lanes_depend | moment->dispatch->launch->size_depends;
	return tally;
}

void eustall_observe_turn(struct eustall_observer *observer, const struct eustall_moment *moment,
			  uint32_t loop, bool is_first)
{
	uint32_t slot = observer->plan->access_count + loop;
	struct eustall_tally *tally = &observer->tallies[slot];
	/* Later turns have only lanes of the first, whatever decides when they leave. */
	if (is_first ? !note_lanes(observer, moment, slot, moment->active) : !tally->rank)
		return;
	tally->sums[EUSTALL_SUM_EXECUTIONS] += is_first ? moment->weight : 0;
	tally->sums[EUSTALL_SUM_TURNS] += moment->weight;
}

static void note_movement(struct eustall_tally *tally, struct eustall_trail *trail,
			  const struct eustall_moment *moment,
			  const struct eustall_request *request)
{
	uint32_t lane = trail->lane;
	if (moment->loop_entry && moment->loop_entry == trail->loop_entry &&
	    request->lanes >> lane & 1) {
		bool differs = request->addresses[lane] != trail->address;
		tally->repeats++;
		tally->moves |= differs && !(request->depends & EUSTALL_ON_UNFOLLOWED);
		tally->may_move |= differs || request->histories[lane] != trail->history;
	}
	trail->loop_entry = moment->loop_entry;
	trail->lane = lane = __builtin_ctz(request->lanes);
	trail->address = request->addresses[lane];
	trail->history = request->histories[lane];
}

static void note_lines(struct eustall_observer *observer, const struct eustall_moment *moment,
		       uint32_t index, const struct eustall_request *request)
{
	const struct eustall_instruction *instruction =
		&observer->plan->slice->code->instructions[index];
	const struct eustall_step *step = &observer->plan->steps[index];
	struct eustall_tally *tally = &observer->tallies[step->access];
	struct eustall_lines lines;
	eustall_measure_lines(request, eustall_message_bytes(&instruction->message), &lines);
	tally->sums[EUSTALL_SUM_LINES] += moment->weight * lines.count;
	tally->sums[EUSTALL_SUM_FEWEST_LINES] += moment->weight * lines.fewest;
	if (lines.count == lines.fewest || observer->touch_count + lines.count > MOST_TOUCHES ||
	    observer->trails[step->access].neighbour_executions++ >= NEIGHBOUR_EXECUTIONS)
		return;
	for (uint32_t i = 0; i < lines.count; i++)
		observer->touches[observer->touch_count++] =
			(struct eustall_touch){ instruction->class << 8 |
							instruction->message.surface_index,
						step->access, lines.items[i] };
}

void eustall_observe_access(struct eustall_observer *observer, const struct eustall_moment *moment,
			    uint32_t index, const struct eustall_request *request)
{
	const struct eustall_message *message =
		&observer->plan->slice->code->instructions[index].message;
	const struct eustall_step *step = &observer->plan->steps[index];
	const struct eustall_launch *launch = moment->dispatch->launch;
	/* A block serves all lanes that run. */
	uint32_t lanes =
		step->counting == EUSTALL_FOR_EACH_OF_ITS_LANES ? request->lanes : moment->active;
	struct eustall_tally *tally = note_lanes(observer, moment, step->access, lanes);
	if (!tally)
		return;
	tally->depends |= request->depends;
	tally->lanes_depend |= request->predicate_depends;
	/* An edge that data sets cuts through one thread, which counts if there are only a few. */
	if (tally->lanes_depend & EUSTALL_ON_DATA && tally->lanes_depend & EUSTALL_BY_POSITION &&
	    launch->group_count * launch->thread_count < FEW_THREADS)
		tally->lanes_depend |= EUSTALL_BY_UNKNOWN;
	tally->sums[EUSTALL_SUM_EXECUTIONS] += moment->weight;
	tally->sums[EUSTALL_SUM_LANES] += moment->weight * __builtin_popcount(lanes);
	note_movement(tally, &observer->trails[step->access], moment, request);
	if (request->depends & EUSTALL_UNPREDICTABLE || message->layout == EUSTALL_LAYOUT_RECTANGLE)
		return;
	struct eustall_steps steps = eustall_measure_steps(request, moment->dispatch->row_starts);
	eustall_tally_steps(tally, steps, step->amount, moment->weight);
	if (steps.breaks_at_rows)
		tally->row_items = launch->size[launch->row_dimension];
	if (message->memory != EUSTALL_MEMORY_LOCAL)
		note_lines(observer, moment, index, request);
	for (uint32_t i = 0; message->memory == EUSTALL_MEMORY_LOCAL && i < EUSTALL_BANK_MODELS;
	     i++)
		tally->sums[EUSTALL_SUM_CONFLICTS + i] +=
			moment->weight * eustall_measure_conflicts(request, step->amount, i);
}

static int compare_touches(const void *left, const void *right)
{
	const struct eustall_touch *a = left, *b = right;
	return EUSTALL_COMPARE(a->kind, b->kind) ?: EUSTALL_COMPARE(a->line.number, b->line.number);
}

void eustall_observe_block_end(struct eustall_observer *observer)
{
	struct eustall_touch *touches = observer->touches;
	uint32_t count = observer->touch_count;
	if (!count)
		return;
	qsort(touches, count, sizeof(*touches), compare_touches);
	for (uint32_t first = 0, end = 0; first < count; first = end) {
		uint64_t used = 0;
		for (; end < count && !compare_touches(&touches[first], &touches[end]); end++)
			used |= touches[end].line.bytes;
		for (uint32_t i = first; i < end; i++) {
			double *sums = observer->tallies[touches[i].access].sums;
			sums[EUSTALL_SUM_TOUCHED_BYTES] += EUSTALL_CACHE_LINE_BYTES;
			sums[EUSTALL_SUM_USED_BYTES] += __builtin_popcountll(used);
		}
	}
	observer->touch_count = 0;
}

void eustall_observe_thread_end(struct eustall_observer *observer,
				const struct eustall_launch *launch, double weight)
{
	for (uint32_t i = 0; i < observer->count; i++) {
		struct eustall_trail *trail = &observer->trails[i];
		trail->items += weight * EUSTALL_MIN((uint32_t)__builtin_popcount(trail->lanes),
						     launch->simd_width);
		trail->lanes = 0;
	}
}

void eustall_observe_group_end(struct eustall_observer *observer,
			       const struct eustall_launch *launch, bool is_whole)
{
	for (uint32_t i = 0; i < observer->count; i++) {
		double *sums = observer->tallies[i].sums;
		if (is_whole && observer->trails[i].items > 0) {
			sums[EUSTALL_SUM_GROUPS]++;
			sums[EUSTALL_SUM_GROUP_ITEMS] += launch->items;
			sums[EUSTALL_SUM_ACTIVE_ITEMS] += observer->trails[i].items;
		}
		observer->trails[i].items = 0;
	}
}
