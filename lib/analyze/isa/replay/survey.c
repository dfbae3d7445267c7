#include "isa/replay/survey.h"

#include <math.h>

#include "isa/replay/mean.h"
#include "isa/replay/near_gathers.h"
#include "isa/replay/sharing.h"
#include "isa/replay/thread.h"
#include "isa/replay/verdicts.h"

/* Beyond this share of a launch's steps, no group is run only to make a mean more exact. */
#define REFINING_SHARE 0.05
/* These come on top, for paths that no thread has taken by itself. */
#define SPARE_SHARE 0.05
#define SPARE_STEPS_PER_INSTRUCTION 16
/* Each of the two rounds of probes has so many times as many. */
#define PROBING_SPARES 2

#define BLOCKS_PER_STEP 16

/* So many launches are replayed if each can have so many steps, and more if they fit this share. */
#define FEWEST_LAUNCHES 16
#define LAUNCH_STEPS 50000
#define LAUNCHES_SHARE 0.25
/* Between the first and the last: if all go one way, if they may not, and if they do not. */
#define FEWEST_GROUPS 2
#define DECIDING_GROUPS 10
#define UNEVEN_GROUPS 16
/* So many runs try each way of guessing. */
#define GUESSING_RUNS 4
#define MOST_GUESSING_RUNS 16
#define MOST_FORCED_RUNS 64
/* Runs that are no fair sample count only where nothing else has been seen. */
#define SLIGHT_WEIGHT 1e-4

struct survey {
	const struct eustall_kernel_launches *launches;
	struct eustall_thread thread;
	/** The steps for each launch that is replayed. */
	double launch_steps;
	uint64_t run_count;
	/** Those of the last run of a group. */
	uint64_t run_steps;

	/* These are of the launch at hand. */
	struct eustall_launch launch;
	int64_t steps_before;
	struct eustall_totals totals;

	/** Those of all launches, and of the inner groups of the launch at hand. */
	struct eustall_tally *tallies, *inner_tallies;
	uint32_t *unseen_ahead;
	struct eustall_mean mean;
};

static void survey_destroy(struct survey *survey)
{
	if (!survey)
		return;
	eustall_thread_deinit(&survey->thread);
	free(survey->tallies);
	free(survey->inner_tallies);
	free(survey->unseen_ahead);
	free(survey);
}

EUSTALL_DEFINE_AUTO(struct survey, survey_destroy)

static void init_launch(const struct survey *survey, struct eustall_launch *launch,
			const struct eustall_launch_sample *sample)
{
	eustall_launch_init(launch, eustall_code_of(&survey->thread), survey->launches, sample);
}

/* What earlier threads have shown of how often a group must be run, and with which threads. */
struct coverage {
	uint32_t runs, threads;
};

static struct coverage choose_coverage(const struct survey *survey)
{
	const struct eustall_thread *thread = &survey->thread;
	const struct eustall_launch *launch = &survey->launch;
	struct coverage coverage = { 1, launch->thread_count };
	/* If all go the same way, the first and the last will do. */
	if (launch->size_depends ||
	    (!(thread->flow_depends & EUSTALL_ON_ID) && launch->items % launch->simd_width == 0))
		coverage.threads = EUSTALL_MIN(coverage.threads, 2);
	/* Two runs in a row have opposite guesses. A launch of few groups needs more, if they are
	 * cheap. */
	if (thread->registers->has_guessed || thread->addresses_depend & EUSTALL_ON_CHANCE)
		coverage.runs = 2;
	while (coverage.runs > 1 && coverage.runs * launch->group_count < MOST_GUESSING_RUNS &&
	       2.0 * coverage.runs * (double)(survey->run_steps * launch->group_count) <
		       REFINING_SHARE * survey->launch_steps)
		coverage.runs *= 2;
	return coverage;
}

static void run_threads(struct survey *survey, uint64_t group, struct coverage coverage)
{
	struct eustall_thread *thread = &survey->thread;
	uint32_t count = survey->launch.thread_count;
	survey->run_count += survey->run_count % coverage.runs % 2;
	for (uint32_t run = 0; run < coverage.runs; run++, survey->run_count++) {
		for (uint32_t i = 0; i < coverage.threads && !thread->turns.has_misjudged; i++) {
			struct eustall_dispatch dispatch = { &survey->launch, group,
							     coverage.threads < count
								     ? i * (count - 1)
								     : i };
			double threads = (double)count / coverage.threads;
			eustall_thread_run(thread,
					   (struct eustall_run){ dispatch, survey->run_count,
								 threads / coverage.runs });
			eustall_observe_thread_end(&thread->observer, &survey->launch, threads);
		}
		eustall_observe_group_end(&thread->observer, &survey->launch,
					  !thread->is_cut_short);
		thread->is_cut_short = false;
	}
}

/* Its results are then in the observer. */
static void run_group(struct survey *survey, uint64_t group)
{
	struct eustall_thread *thread = &survey->thread;
	if (!eustall_has_steps(thread))
		eustall_observer_clear(&thread->observer);
	while (eustall_has_steps(thread)) {
		struct coverage coverage = choose_coverage(survey);
		thread->turns.has_misjudged = false;
		eustall_observer_clear(&thread->observer);
		int64_t steps_left = thread->steps_left;
		run_threads(survey, group, coverage);
		eustall_note_group_end(&thread->paths);
		thread->steps_left -= thread->plan->slice->blocks->count / BLOCKS_PER_STEP;
		survey->run_steps = (uint64_t)(steps_left - thread->steps_left) / coverage.runs;
		struct coverage needed = choose_coverage(survey);
		if (!thread->turns.has_misjudged && (needed.runs == 1 || coverage.runs > 1) &&
		    needed.threads == coverage.threads)
			return;
	}
	eustall_obstruct_work(&thread->observer.work, EUSTALL_ALL_FIGURES,
			      EUSTALL_OBSTACLE_STEP_BUDGET);
}

static void merge_tallies(const struct survey *survey, struct eustall_tally *into,
			  const struct eustall_tally *from, double weight)
{
	for (uint32_t i = 0; i < survey->thread.observer.count; i++)
		eustall_tally_merge(&into[i], &from[i], weight);
}

/* The share of its steps that the launch at hand has had. */
static double spent(void *context)
{
	const struct survey *survey = context;
	return eustall_has_steps(&survey->thread)
		       ? (double)(survey->steps_before - survey->thread.steps_left) /
				 survey->launch_steps
		       : 1;
}

static uint32_t deciding_dimensions(const struct survey *survey)
{
	uint32_t dimensions = (survey->thread.flow_depends & EUSTALL_ON_GROUP) / EUSTALL_ON_GROUP_X;
	for (int i = 0; i < 3; i++)
		dimensions |=
			(uint32_t)(survey->launch.last_size[i] != survey->launch.whole_size[i])
			<< i;
	return dimensions;
}

static void add_group(struct survey *survey, uint64_t group, struct eustall_tally *tallies,
		      double weight)
{
	eustall_launch_enter_group(&survey->launch, group);
	survey->thread.paths.is_inner = group && group < survey->launch.group_count - 1;
	run_group(survey, group);
	eustall_totals_add(&survey->totals, group, &survey->thread.observer.work);
	merge_tallies(survey, tallies, survey->thread.observer.tallies, weight);
}

static void add_unweighted_group(void *context, uint64_t group)
{
	struct survey *survey = context;
	add_group(survey, group, survey->tallies, SLIGHT_WEIGHT);
}

static uint32_t wanted_inner_groups(const struct survey *survey)
{
	if (eustall_totals_are_uneven(&survey->totals))
		return UNEVEN_GROUPS;
	return deciding_dimensions(survey) || survey->thread.registers->has_guessed
		       ? DECIDING_GROUPS
		       : FEWEST_GROUPS;
}

/* The first and the last group are often special, so each stands for itself alone. */
static void tally_groups(struct survey *survey, double weight)
{
	const struct eustall_observer *observer = &survey->thread.observer;
	uint64_t count = survey->launch.group_count, inner_count = count - EUSTALL_MIN(count, 2);
	uint64_t done = 0;
	memset(survey->inner_tallies, 0, observer->count * sizeof(*survey->inner_tallies));
	for (uint64_t turn = 0; turn < count; turn++) {
		bool is_inner = inner_count && turn != 1 && turn != 2;
		bool is_needed = !turn || (!is_inner && deciding_dimensions(survey));
		if (!is_needed &&
		    (spent(survey) >= REFINING_SHARE || done >= wanted_inner_groups(survey)))
			break;
		done += is_inner;
		if (is_inner)
			add_group(survey, eustall_next_inner_group(&survey->totals),
				  survey->inner_tallies, 1);
		else
			add_group(survey, turn % 2 ? count - 1 : 0, survey->tallies, weight);
	}
	if (done)
		merge_tallies(survey, survey->tallies, survey->inner_tallies,
			      weight * (double)inner_count / (double)done);
}

static void run_launch(struct survey *survey, const struct eustall_launch_sample *sample,
		       double weight)
{
	struct eustall_launch *launch = &survey->launch;
	init_launch(survey, launch, sample);
	eustall_paths_clear(&survey->thread.paths);
	eustall_totals_begin(&survey->totals, launch->count);
	survey->steps_before = survey->thread.steps_left;
	eustall_obstruct_work(&survey->totals.work, EUSTALL_ALL_FIGURES,
			      eustall_obstacle_of(launch->size_depends | launch->count_depends));
	tally_groups(survey, weight);
	eustall_totals_finish(&survey->totals, deciding_dimensions(survey));
}

/* Of many launches, the first shows how many the steps will do for. */
static uint32_t affordable_launches(struct survey *survey, uint32_t steps)
{
	uint32_t fewest = EUSTALL_MIN(steps / LAUNCH_STEPS ?: 1, FEWEST_LAUNCHES);
	if (survey->launches->count <= fewest)
		return fewest;
	survey->launch_steps = (double)steps / survey->launches->count;
	run_launch(survey, survey->launches->samples, SLIGHT_WEIGHT);
	double cost = (double)(survey->steps_before - survey->thread.steps_left) + 1;
	return (uint32_t)fmax(LAUNCHES_SHARE * steps / cost, fewest);
}

static void run_launches(struct survey *survey, uint32_t steps)
{
	struct eustall_mean *mean = &survey->mean;
	mean->launches = survey->launches;
	eustall_choose_launches(mean, affordable_launches(survey, steps));
	survey->launch_steps = (double)steps / (double)mean->count;
	for (struct eustall_chosen_launch *launch = mean->items; launch < mean->items + mean->count;
	     launch++) {
		run_launch(survey, launch->sample, launch->weight);
		launch->work = survey->totals.work;
		memcpy(launch->errors, survey->totals.errors, sizeof(launch->errors));
	}
}

/* Returns how many accesses no thread has run. Only edges that lead forward count. */
static uint32_t find_unseen(struct survey *survey)
{
	const struct eustall_plan *plan = survey->thread.plan;
	const struct eustall_blocks *blocks = plan->slice->blocks;
	uint32_t count = 0;
	for (uint32_t i = blocks->count; i--;) {
		uint32_t first = EUSTALL_NO_INDEX;
		EUSTALL_FOR_EDGES(edge, blocks->items[i].next,
				  EUSTALL_LANE_GRAPH | EUSTALL_FUNCTION_GRAPH)
			if (edge->block > i && (edge->graphs & EUSTALL_LANE_GRAPH ||
						!(edge->graphs & EUSTALL_THREAD_GRAPH)))
				first = EUSTALL_MIN(first, survey->unseen_ahead[edge->block]);
		for (uint32_t index = blocks->items[i].end; index-- > blocks->items[i].first;) {
			uint32_t access = plan->steps[index].access;
			if (access != EUSTALL_NO_INDEX && !survey->tallies[access].rank) {
				first = index;
				count++;
			}
		}
		survey->unseen_ahead[i] = first;
	}
	survey->thread.steps_left -= blocks->count;
	return count;
}

/* A thread that is forced leaves its loops early, so it says nothing of those that others ran. */
static void forget_known_loops(struct survey *survey)
{
	struct eustall_observer *observer = &survey->thread.observer;
	for (uint32_t i = observer->plan->access_count; i < observer->count; i++)
		if (survey->tallies[i].rank > EUSTALL_RANK_FORCED)
			observer->tallies[i].rank = EUSTALL_RANK_UNSEEN;
}

/* Each path is run so many times. */
static void run_unseen_paths(struct survey *survey, uint32_t repeats)
{
	struct eustall_thread *thread = &survey->thread;
	struct eustall_launch *launch = &survey->launch;
	eustall_launch_enter_group(launch, 0);
	uint32_t unseen = find_unseen(survey);
	for (uint32_t runs = 0, idle = 0;
	     unseen && idle < 2 && runs < MOST_FORCED_RUNS && thread->steps_left > 0; runs++) {
		eustall_observer_clear(&thread->observer);
		survey->run_count += survey->run_count % 2;
		for (uint32_t i = 0; i < repeats; i++) {
			thread->turns.has_misjudged = false;
			struct eustall_dispatch dispatch = { launch,
							     launch->group_count * (i + 1) /
								     (repeats + 1),
							     (i + idle) % launch->thread_count };
			eustall_thread_run(thread,
					   (struct eustall_run){ dispatch, survey->run_count++, 1,
								 survey->unseen_ahead });
		}
		forget_known_loops(survey);
		merge_tallies(survey, survey->tallies, thread->observer.tallies, SLIGHT_WEIGHT);
		uint32_t left = find_unseen(survey);
		idle = left == unseen ? idle + 1 : 0;
		unseen = left;
	}
}

/* Of what a compute shader's lanes start with, only the order of their ids can be unknown. */
static enum eustall_obstacle specify(const struct survey *survey, enum eustall_obstacle obstacle)
{
	return obstacle == EUSTALL_OBSTACLE_START_VALUES &&
			       eustall_has_unknown_order(&eustall_code_of(&survey->thread)->start)
		       ? EUSTALL_OBSTACLE_LANE_ORDER
		       : obstacle;
}

static void conclude(const struct survey *survey, struct eustall_replay *replay)
{
	const struct eustall_thread *thread = &survey->thread;
	const struct eustall_plan *plan = thread->plan;
	/* Without the group's shape, a kernel that uses its rows may have several in a thread. */
	bool assumes_width = survey->launch.size_depends &&
			     (thread->addresses_depend | thread->flow_depends) & EUSTALL_ON_ROW;
	for (uint32_t i = 0; i < plan->slice->code->count; i++) {
		if (plan->steps[i].access == EUSTALL_NO_INDEX)
			continue;
		struct eustall_access *access = &replay->accesses[i];
		*access = eustall_judge_access(plan, i, &survey->tallies[plan->steps[i].access],
					       survey->launch.simd_width,
					       thread->obstacle ?: EUSTALL_OBSTACLE_UNREACHED);
		access->obstacle = specify(survey, access->obstacle);
		if (assumes_width && access->pattern && !plan->steps[i].pattern)
			access->assumed_width = (uint8_t)survey->launch.simd_width;
	}
	for (size_t i = 0; i < plan->loops->all.count; i++)
		replay->loops[i] = eustall_judge_loop(&survey->tallies[plan->access_count + i]);
	replay->work = eustall_mean_work(&survey->mean);
	replay->work.obstacle = specify(survey, replay->work.obstacle);
}

static const struct eustall_launch_sample *commonest_launch(const struct eustall_mean *mean)
{
	const struct eustall_chosen_launch *commonest = mean->items;
	for (size_t i = 1; i < mean->count; i++)
		if (mean->items[i].weight > commonest->weight)
			commonest = &mean->items[i];
	return commonest->sample;
}

/* A loop may step by the size of a group or of the launch, so its step must hold for others. */
static void confirm_turns(struct survey *survey, struct eustall_launch_sample sample,
			  struct eustall_replay *replay)
{
	struct eustall_thread *thread = &survey->thread;
	struct eustall_launch *launch = &survey->launch;
	init_launch(survey, launch, &sample);
	if ((!launch->size_depends && !launch->count_depends) || !thread->plan->loops->all.count)
		return;
	for (int i = 0; i < 3; i++) {
		sample.geometry.group_size[i] = launch->whole_size[i] << !!launch->size_depends;
		sample.geometry.group_count[i] = launch->count[i] + !!launch->count_depends;
	}
	init_launch(survey, launch, &sample);
	eustall_observer_clear(&thread->observer);
	for (uint64_t i = 0; i < 2; i++) {
		thread->turns.has_misjudged = false;
		eustall_thread_run(
			thread, (struct eustall_run){ { launch }, EUSTALL_BELIEVING_RUN + i, 1 });
	}
	for (uint32_t i = 0; i < eustall_code_of(thread)->count; i++) {
		struct eustall_access *access = &replay->accesses[i];
		if (access->turn_bytes &&
		    access->turn_bytes != thread->observer.tallies[thread->plan->steps[i].access]
						  .turn_bytes.value)
			access->turn_bytes = 0;
	}
}

static bool has_stride(const struct eustall_plan *plan, const struct eustall_replay *replay,
		       uint32_t index)
{
	enum eustall_pattern pattern = replay->accesses[index].pattern;
	return eustall_is_global_access(plan, index) && !plan->steps[index].pattern &&
	       (pattern == EUSTALL_PATTERN_CONTIGUOUS || pattern == EUSTALL_PATTERN_STRIDED);
}

/* Recorded arguments leave no trace in an address, so each access is run again with marked ones. */
static void find_argument_strides(struct survey *survey, const struct eustall_launch_sample *sample,
				  struct eustall_replay *replay)
{
	const struct eustall_plan *plan = survey->thread.plan;
	init_launch(survey, &survey->launch, sample);
	eustall_launch_doubt_arguments(&survey->launch, &survey->launches->layout);
	for (uint32_t i = 0; i < plan->slice->code->count; i++)
		if (has_stride(plan, replay, i))
			survey->tallies[plan->steps[i].access] = (struct eustall_tally){ 0 };
		else if (plan->steps[i].access != EUSTALL_NO_INDEX)
			survey->tallies[plan->steps[i].access].rank = EUSTALL_RANK_WITH_ARGUMENTS;
	run_unseen_paths(survey, 1);
	for (uint32_t i = 0; i < plan->slice->code->count; i++) {
		uint32_t depends = has_stride(plan, replay, i)
					   ? survey->tallies[plan->steps[i].access].depends
					   : 0;
		replay->accesses[i].stride_is_argument =
			replay->accesses[i].has_assumed_stride ||
			(depends & EUSTALL_BY_FACTOR && depends & EUSTALL_ON_ARGUMENT);
	}
}

static struct eustall_error *run_probes(struct survey *survey, int64_t steps,
					struct eustall_replay *replay)
{
	const struct eustall_launch_sample *sample = commonest_launch(&survey->mean);
	struct eustall_prober prober = { &survey->thread };
	survey->thread.steps_left = steps;
	survey->thread.spare_steps = INT64_MAX;
	confirm_turns(survey, *sample, replay);
	init_launch(survey, &prober.launch, sample);
	EUSTALL_TRY(eustall_find_sharing(&prober, replay));
	EUSTALL_TRY(eustall_find_near_gathers(&prober, replay));
	survey->thread.steps_left = steps;
	find_argument_strides(survey, sample, replay);
	return NULL;
}

struct eustall_error *eustall_survey(const struct eustall_plan *plan,
				     const struct eustall_kernel_launches *launches, uint32_t steps,
				     struct eustall_replay *replay)
{
	struct survey *survey EUSTALL_AUTO(survey_destroy) = calloc(1, sizeof(*survey));
	if (!survey)
		return eustall_error_nomem();
	int64_t spare = (int64_t)(SPARE_SHARE * steps) +
			(int64_t)SPARE_STEPS_PER_INSTRUCTION * plan->slice->code->count;
	survey->launches = launches;
	survey->totals.run = add_unweighted_group;
	survey->totals.spent = spent;
	survey->totals.context = survey;
	survey->totals.paths = &survey->thread.paths;
	survey->thread =
		(struct eustall_thread){ plan, plan->slice->has ? steps + spare : 0, spare };
	EUSTALL_TRY(eustall_thread_prepare(&survey->thread));
	uint32_t count = survey->thread.observer.count;
	survey->tallies = calloc(count + 1, sizeof(*survey->tallies));
	survey->inner_tallies = calloc(count + 1, sizeof(*survey->inner_tallies));
	survey->unseen_ahead =
		calloc(plan->slice->blocks->count + 1, sizeof(*survey->unseen_ahead));
	if (!survey->tallies || !survey->inner_tallies || !survey->unseen_ahead)
		return eustall_error_nomem();
	/* A kernel that is too large to be sliced is out of steps from the start. */
	if (!plan->slice->has)
		survey->thread.obstacle = EUSTALL_OBSTACLE_STEP_BUDGET;
	run_launches(survey, steps);
	if (launches->count)
		init_launch(survey, &survey->launch, launches->samples);
	survey->thread.spare_steps = 0;
	/* Several, so that what chance has chosen in one is not believed. */
	run_unseen_paths(survey, GUESSING_RUNS);
	conclude(survey, replay);
	if (plan->slice->has && plan->access_count)
		EUSTALL_TRY(run_probes(survey, PROBING_SPARES * spare, replay));
	return survey->thread.turns.lacks_memory ? eustall_error_nomem() : NULL;
}
