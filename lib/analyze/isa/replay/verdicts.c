#include "isa/replay/verdicts.h"

#include <math.h>

/* A stride holds if so many executions have only that, and so many steps. Edges may differ. */
#define REGULAR_EXECUTIONS 0.5
#define REGULAR_STEPS 0.9
#define ALL_BUT_PAIRS (1 - 1e-7)
/* Turns of a loop with the same address, before that is believed. */
#define FEWEST_REPEATS 2
/* A mean that is nearer to two rounds than to one. */
#define CONFLICT 1.5
/* Fewer lanes would touch at least one, so this is right to within a line. */
#define LINES_FOR_ANY_LANES 2

const char *eustall_pattern_name(enum eustall_pattern pattern)
{
	return (const char *[]){ "unknown", "uniform",	 "contiguous", "strided",
				 "gather",  "rectangle", "single",     "irregular" }[pattern];
}

static double mean(const struct eustall_tally *tally, enum eustall_sum sum)
{
	return tally->sums[sum] / tally->sums[EUSTALL_SUM_EXECUTIONS];
}

static bool knows_lanes(const struct eustall_tally *tally)
{
	uint32_t depends = tally->lanes_depend;
	return tally->rank > EUSTALL_RANK_FORCED && !(depends & EUSTALL_ON_GEOMETRY) &&
	       !(depends & EUSTALL_MADE_UP && depends & (EUSTALL_PER_LANE | EUSTALL_ON_ID));
}

/* Whether those that were replayed are about as many as run. A forced path is mostly for an edge.
 */
static bool has_likely_lanes(const struct eustall_tally *tally)
{
	return tally->rank > EUSTALL_RANK_FORCED && !(tally->lanes_depend & EUSTALL_UNPREDICTABLE);
}

static void count_items(const struct eustall_tally *tally, uint16_t *active, uint16_t *all)
{
	double groups = tally->sums[EUSTALL_SUM_GROUPS];
	if (!knows_lanes(tally) || groups <= 0)
		return;
	*active = (uint16_t)fmax(round(tally->sums[EUSTALL_SUM_ACTIVE_ITEMS] / groups), 1);
	*all = (uint16_t)round(tally->sums[EUSTALL_SUM_GROUP_ITEMS] / groups);
	/* Then the others lie on an edge, and the replay looks at more of those than their share.
	 */
	if (tally->sums[EUSTALL_SUM_FULL_GROUPS] > 0)
		*active = *all;
}

static const struct eustall_stride_tally *find_stride(const struct eustall_tally *tally)
{
	for (int i = 0; i < EUSTALL_TALLIED_STRIDES; i++)
		if (tally->strides[i].executions >=
			    REGULAR_EXECUTIONS * tally->sums[EUSTALL_SUM_STEPPED] &&
		    tally->strides[i].steps >= REGULAR_STEPS * tally->sums[EUSTALL_SUM_STEPS])
			return &tally->strides[i];
	return NULL;
}

static enum eustall_pattern judge_steps(const struct eustall_tally *tally,
					struct eustall_access *access)
{
	const double *sums = tally->sums;
	uint32_t made_up = tally->depends & EUSTALL_MADE_UP;
	bool is_strided = sums[EUSTALL_SUM_STRIDED] >= REGULAR_STEPS * sums[EUSTALL_SUM_STEPPED];
	if (tally->depends & EUSTALL_BY_FACTOR) {
		access->has_assumed_stride = is_strided && !(made_up & ~EUSTALL_ASSUMED);
		return access->has_assumed_stride ? EUSTALL_PATTERN_STRIDED
						  : EUSTALL_PATTERN_UNKNOWN;
	}
	const struct eustall_stride_tally *common = find_stride(tally);
	/* Chance decides how often each outcome of a guess comes up, so a rare one counts too. */
	if (common &&
	    (!made_up || common->executions >= ALL_BUT_PAIRS * sums[EUSTALL_SUM_REGULAR])) {
		access->stride_bytes =
			common->stride == (int32_t)common->stride ? (int32_t)common->stride : 0;
		if (!common->stride)
			return EUSTALL_PATTERN_UNIFORM;
		return fabs((double)common->stride) <= access->element_bytes
			       ? EUSTALL_PATTERN_CONTIGUOUS
			       : EUSTALL_PATTERN_STRIDED;
	}
	if (is_strided)
		return EUSTALL_PATTERN_STRIDED;
	/* It runs forwards and backwards, as at an edge that is mirrored. */
	if (sums[EUSTALL_SUM_CONTIGUOUS] >= REGULAR_STEPS * sums[EUSTALL_SUM_STEPPED])
		return EUSTALL_PATTERN_CONTIGUOUS;
	/* With other values, one of the forms that it has had might be the only one. */
	return made_up && sums[EUSTALL_SUM_REGULAR] > 0 ? EUSTALL_PATTERN_UNKNOWN
							: EUSTALL_PATTERN_IRREGULAR;
}

static enum eustall_pattern judge_lanes(const struct eustall_tally *tally,
					struct eustall_access *access)
{
	if (tally->rank > EUSTALL_RANK_FORCED &&
	    tally->sums[EUSTALL_SUM_LANES] <= tally->sums[EUSTALL_SUM_EXECUTIONS])
		return EUSTALL_PATTERN_SINGLE;
	if (tally->depends & EUSTALL_BY_LOAD)
		return EUSTALL_PATTERN_GATHER;
	if (tally->depends & EUSTALL_BY_UNKNOWN)
		return EUSTALL_PATTERN_UNKNOWN;
	if (tally->sums[EUSTALL_SUM_STEPPED] > 0)
		return judge_steps(tally, access);
	/* It may have been the force that left one lane. */
	return tally->rank == EUSTALL_RANK_FORCED ? EUSTALL_PATTERN_UNKNOWN
						  : EUSTALL_PATTERN_SINGLE;
}

static uint8_t judge_conflicts(const struct eustall_tally *tally)
{
	double first = mean(tally, EUSTALL_SUM_CONFLICTS),
	       second = mean(tally, EUSTALL_SUM_CONFLICTS + 1);
	if (fmax(first, second) < CONFLICT)
		return 1;
	return has_likely_lanes(tally) && fmin(first, second) >= CONFLICT
		       ? (uint8_t)round(fmin(first, second))
		       : 0;
}

static void judge_lines(const struct eustall_tally *tally, struct eustall_access *access)
{
	double lines = mean(tally, EUSTALL_SUM_LINES),
	       touched = tally->sums[EUSTALL_SUM_TOUCHED_BYTES];
	if (has_likely_lanes(tally) || lines <= LINES_FOR_ANY_LANES) {
		access->cache_lines = (float)lines;
		access->fewest_cache_lines = (float)mean(tally, EUSTALL_SUM_FEWEST_LINES);
	}
	if (touched > 0 && (access->pattern == EUSTALL_PATTERN_STRIDED ||
			    access->pattern == EUSTALL_PATTERN_IRREGULAR))
		access->neighbours_use_rest =
			tally->has_used_rest || tally->sums[EUSTALL_SUM_USED_BYTES] >=
							EUSTALL_NEARLY_ALL_BYTES * touched
				? EUSTALL_YES
				: EUSTALL_NO;
}

static void judge_records(const struct eustall_tally *tally, struct eustall_access *access)
{
	uint32_t lanes = (uint32_t)tally->record_lanes.value, all = tally->record_lanes.lanes;
	uint32_t bytes = (uint32_t)tally->record_bytes.value;
	if (!lanes || !bytes)
		return;
	/* A turn that moves a little further than they reach shows that these are parts of one. */
	int64_t reach = (int64_t)bytes * ((all + lanes - 1) / lanes);
	bool is_one = access->turn_bytes > reach &&
		      access->turn_bytes < EUSTALL_MIN(2 * reach, UINT16_MAX) &&
		      access->turn_bytes % (int32_t)bytes;
	access->record_lanes = (uint8_t)(is_one ? all : lanes);
	access->record_bytes = (uint16_t)(is_one ? (uint32_t)access->turn_bytes : bytes);
}

static enum eustall_basis judge_basis(const struct eustall_tally *tally)
{
	if (tally->rank == EUSTALL_RANK_WITHOUT_ARGUMENTS || tally->depends & EUSTALL_ASSUMED)
		return EUSTALL_BASIS_ASSUMED;
	return tally->rank == EUSTALL_RANK_FORCED ? EUSTALL_BASIS_FORCED : EUSTALL_BASIS_LAUNCH;
}

static void judge_rows(const struct eustall_tally *tally, uint32_t simd_width,
		       struct eustall_access *access)
{
	const double *sums = tally->sums;
	if (access->pattern != EUSTALL_PATTERN_IRREGULAR && tally->row_items < simd_width &&
	    2 * sums[EUSTALL_SUM_BROKEN_AT_ROWS] > sums[EUSTALL_SUM_STEPPED])
		access->row_lanes = (uint8_t)tally->row_items;
}

struct eustall_access eustall_judge_access(const struct eustall_plan *plan, uint32_t index,
					   const struct eustall_tally *tally, uint32_t simd_width,
					   enum eustall_obstacle if_unseen)
{
	const struct eustall_message *message = &plan->slice->code->instructions[index].message;
	const struct eustall_step *step = &plan->steps[index];
	bool has_lanes = message->layout == EUSTALL_LAYOUT_LANES && !step->pattern;
	struct eustall_access access = {
		.pattern = step->pattern,
		.element_bytes =
			has_lanes || step->pattern == EUSTALL_PATTERN_UNIFORM || !step->pattern
				? step->amount
				: message->value_bytes,
	};
	if (tally->rank && tally->sums[EUSTALL_SUM_EXECUTIONS] > 0) {
		access.basis = judge_basis(tally);
		access.reads_constants = !tally->leaves_constants;
		access.moves_in_loop = tally->moves;
		access.repeats_in_loop = tally->repeats >= FEWEST_REPEATS && !tally->may_move;
		if (tally->moves && tally->repeats >= FEWEST_REPEATS)
			access.turn_bytes = tally->turn_bytes.value;
		access.active_lanes =
			knows_lanes(tally) ? (float)mean(tally, EUSTALL_SUM_LANES) : 0;
		count_items(tally, &access.active_items, &access.group_items);
		if (has_lanes)
			access.pattern = judge_lanes(tally, &access);
		if (has_lanes && access.pattern && access.pattern != EUSTALL_PATTERN_GATHER)
			judge_rows(tally, simd_width, &access);
		if (access.pattern == EUSTALL_PATTERN_IRREGULAR)
			judge_records(tally, &access);
		if (step->pattern == EUSTALL_PATTERN_UNIFORM && access.active_lanes == 1)
			access.pattern = EUSTALL_PATTERN_SINGLE;
	}
	if (access.basis && message->layout != EUSTALL_LAYOUT_RECTANGLE &&
	    !(tally->depends & (EUSTALL_UNPREDICTABLE | EUSTALL_BY_FACTOR)) &&
	    (access.pattern || !has_lanes)) {
		if (message->memory == EUSTALL_MEMORY_LOCAL)
			access.bank_conflicts = has_lanes ? judge_conflicts(tally) : 1;
		else
			judge_lines(tally, &access);
	}
	if (!access.pattern)
		access.obstacle = !has_lanes	 ? EUSTALL_OBSTACLE_BLOCK_USE
				  : !access.basis ? if_unseen
						 : eustall_obstacle_of(tally->depends) ?: EUSTALL_OBSTACLE_UNREACHED;
	return access;
}

struct eustall_loop_run eustall_judge_loop(const struct eustall_tally *tally)
{
	struct eustall_loop_run run = { NAN };
	if (tally->rank > EUSTALL_RANK_FORCED && !(tally->depends & EUSTALL_MADE_UP))
		run.turns = mean(tally, EUSTALL_SUM_TURNS);
	count_items(tally, &run.active_items, &run.group_items);
	return run;
}
