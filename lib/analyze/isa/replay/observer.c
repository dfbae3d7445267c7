#include "isa/replay/observer.h"

#include <stdlib.h>

/* Enough for 256 messages in one turn, each of whose lanes has a line to itself. */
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
	/** Of the last execution. The history is its first lane's. */
	uint64_t loop_entry, turn;
	uint32_t last_lanes, history;
	/** Of an access, in the turn that is ending. */
	uint32_t touched_bytes, used_bytes;
	/** Of a loop: where the touches of the turn at hand begin. */
	uint32_t first_touch;
};

/* A line that a wasteful message in the turn at hand has touched. */
struct eustall_touch {
	/** Only loads help a load, and only those from the same surface. */
	uint32_t kind;
	uint32_t access;
	struct eustall_touched_line line;
	/** What lies before or after an unbroken run of lines is another thread's or turn's. */
	bool begins_run, ends_run;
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
	observer->addresses =
		malloc((observer->plan->access_count + 1) * sizeof(*observer->addresses));
	return observer->tallies && observer->trails && observer->touches && observer->addresses
		       ? NULL
		       : eustall_error_nomem();
}

void eustall_observer_deinit(struct eustall_observer *observer)
{
	free(observer->tallies);
	free(observer->trails);
	free(observer->touches);
	free(observer->addresses);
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
	observer->trails[slot].first_touch = observer->touch_count;
	/* Later turns have only lanes of the first, whatever decides when they leave. */
	if (is_first ? !note_lanes(observer, moment, slot, moment->active) : !tally->rank)
		return;
	tally->sums[EUSTALL_SUM_EXECUTIONS] += is_first ? moment->weight : 0;
	tally->sums[EUSTALL_SUM_TURNS] += moment->weight;
}

void eustall_retract_turn(struct eustall_observer *observer, uint32_t loop, double weight)
{
	double *turns =
		&observer->tallies[observer->plan->access_count + loop].sums[EUSTALL_SUM_TURNS];
	*turns -= EUSTALL_MIN(weight, *turns);
}

/* Returns 0 unless all of these lanes have moved alike, and by the same on each of the turns. */
static int32_t measure_turn(const uint64_t *before, const uint64_t *after, uint32_t lanes,
			    uint64_t turns)
{
	uint64_t distance = after[__builtin_ctz(lanes)] - before[__builtin_ctz(lanes)];
	EUSTALL_FOR_BITS(lane, lanes)
		if (after[lane] - before[lane] != distance)
			return 0;
	int32_t bytes = (int32_t)((int64_t)distance / (int64_t)(turns & INT64_MAX ?: 1));
	return (uint64_t)bytes * turns == distance ? bytes : 0;
}

static void note_movement(struct eustall_observer *observer, uint32_t access,
			  const struct eustall_moment *moment,
			  const struct eustall_request *request)
{
	struct eustall_tally *tally = &observer->tallies[access];
	struct eustall_trail *trail = &observer->trails[access];
	uint64_t *last = observer->addresses[access];
	uint32_t lanes =
		moment->loop_entry == trail->loop_entry ? request->lanes & trail->last_lanes : 0;
	if (lanes & -trail->last_lanes & trail->last_lanes) {
		uint32_t lane = __builtin_ctz(lanes);
		bool differs = request->addresses[lane] != last[lane];
		tally->repeats++;
		tally->moves |= differs && !(request->depends & EUSTALL_ON_UNFOLLOWED);
		tally->may_move |= differs || request->histories[lane] != trail->history;
	}
	if (lanes)
		eustall_sight(
			&tally->turn_bytes,
			(struct eustall_constant){ measure_turn(last, request->addresses, lanes,
								moment->turn - trail->turn),
						   1 });
	trail->loop_entry = moment->loop_entry;
	trail->turn = moment->turn;
	trail->last_lanes = request->lanes;
	trail->history = request->histories[__builtin_ctz(request->lanes)];
	memcpy(last, request->addresses, sizeof(request->addresses));
}

static void note_records(struct eustall_tally *tally, const struct eustall_request *request,
			 struct eustall_steps steps, uint32_t bytes)
{
	uint32_t lanes = __builtin_popcount(request->lanes);
	struct eustall_records records = { 0 };
	if (steps.matching < steps.count &&
	    (lanes > tally->record_bytes.lanes || tally->record_bytes.value))
		records = eustall_measure_records(request, bytes);
	eustall_sight(&tally->record_lanes,
		      (struct eustall_constant){ (int32_t)records.lanes, lanes });
	eustall_sight(&tally->record_bytes, (struct eustall_constant){ records.bytes, lanes });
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
	uint64_t lowest = UINT64_MAX, highest = 0;
	for (uint32_t i = 0; i < lines.count; i++) {
		lowest = EUSTALL_MIN(lowest, lines.items[i].number);
		highest = EUSTALL_MAX(highest, lines.items[i].number);
	}
	bool is_run = highest - lowest < lines.count;
	for (uint32_t i = 0; i < lines.count; i++)
		observer->touches[observer->touch_count++] = (struct eustall_touch){
			instruction->class << 8 | instruction->message.surface_index,
			step->access,
			lines.items[i],
			is_run && lines.items[i].number == lowest,
			is_run && lines.items[i].number == highest,
		};
}

void eustall_observe_access(struct eustall_observer *observer, const struct eustall_moment *moment,
			    uint32_t index, const struct eustall_request *request)
{
	const struct eustall_message *message =
		&observer->plan->slice->code->instructions[index].message;
	const struct eustall_step *step = &observer->plan->steps[index];
	const struct eustall_launch *launch = moment->dispatch->launch;
	if (observer->kept) {
		if (observer->keeps_last || !observer->kept[step->access].lanes)
			observer->kept[step->access] = *request;
		return;
	}
	/* A block serves all lanes that run. */
	uint32_t lanes =
		step->counting == EUSTALL_FOR_EACH_OF_ITS_LANES ? request->lanes : moment->active;
	struct eustall_tally *tally = note_lanes(observer, moment, step->access, lanes);
	if (!tally)
		return;
	tally->depends |= request->depends;
	tally->leaves_constants |=
		!eustall_lies_in_constants(launch, eustall_first_address(request).bits);
	tally->lanes_depend |= request->predicate_depends;
	/* An edge that data sets cuts through one thread, which counts if there are only a few. */
	if (tally->lanes_depend & EUSTALL_ON_DATA && tally->lanes_depend & EUSTALL_BY_POSITION &&
	    launch->group_count * launch->thread_count < FEW_THREADS)
		tally->lanes_depend |= EUSTALL_BY_UNKNOWN;
	tally->sums[EUSTALL_SUM_EXECUTIONS] += moment->weight;
	tally->sums[EUSTALL_SUM_LANES] += moment->weight * __builtin_popcount(lanes);
	if (moment->loop_entry)
		note_movement(observer, step->access, moment, request);
	if (request->depends & EUSTALL_UNPREDICTABLE || message->layout == EUSTALL_LAYOUT_RECTANGLE)
		return;
	struct eustall_steps steps = eustall_measure_steps(request, moment->dispatch->row_starts);
	eustall_tally_steps(tally, steps, step->amount, moment->weight);
	note_records(tally, request, steps, step->amount);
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

/* These are of one line. */
static void share_line(struct eustall_observer *observer, const struct eustall_touch *first,
		       const struct eustall_touch *end)
{
	uint64_t used = 0;
	for (const struct eustall_touch *touch = first; touch < end; touch++)
		used |= touch->line.bytes;
	for (const struct eustall_touch *touch = first; touch < end; touch++) {
		struct eustall_trail *trail = &observer->trails[touch->access];
		trail->touched_bytes += EUSTALL_CACHE_LINE_BYTES -
					(touch->begins_run ? __builtin_ctzll(used) : 0) -
					(touch->ends_run ? __builtin_clzll(used) : 0);
		trail->used_bytes += __builtin_popcountll(used);
	}
}

void eustall_observe_turn_end(struct eustall_observer *observer, uint32_t loop, bool has_guessed)
{
	uint32_t kept = loop == EUSTALL_NO_INDEX
				? 0
				: observer->trails[observer->plan->access_count + loop].first_touch;
	if (kept >= observer->touch_count)
		return;
	struct eustall_touch *touches = observer->touches + kept;
	uint32_t count = observer->touch_count - kept;
	qsort(touches, count, sizeof(*touches), compare_touches);
	for (uint32_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !compare_touches(&touches[first], &touches[end]))
			end++;
		share_line(observer, &touches[first], &touches[end]);
	}
	for (uint32_t i = 0; i < count; i++) {
		struct eustall_tally *tally = &observer->tallies[touches[i].access];
		struct eustall_trail *trail = &observer->trails[touches[i].access];
		tally->sums[EUSTALL_SUM_TOUCHED_BYTES] += trail->touched_bytes;
		tally->sums[EUSTALL_SUM_USED_BYTES] += trail->used_bytes;
		tally->has_used_rest |=
			has_guessed &&
			trail->used_bytes > EUSTALL_NEARLY_ALL_BYTES * trail->touched_bytes;
		trail->touched_bytes = trail->used_bytes = 0;
	}
	observer->touch_count = kept;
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
			sums[EUSTALL_SUM_FULL_GROUPS] += observer->trails[i].items == launch->items;
			sums[EUSTALL_SUM_GROUP_ITEMS] += launch->items;
			sums[EUSTALL_SUM_ACTIVE_ITEMS] += observer->trails[i].items;
		}
		observer->trails[i].items = 0;
	}
}
