/* Takes note of what the threads of some groups do: their accesses, their loops and their work. */
#pragma once

#include "isa/replay/plan.h"
#include "isa/replay/tally.h"

/** Zero-initialise. */
struct eustall_work_tally {
	double amounts[EUSTALL_FIGURE_COUNT];
	/** The first reason why each is unknown. */
	enum eustall_obstacle obstacles[EUSTALL_FIGURE_COUNT];
	/** The most that guesses could make of each, and what those depend on. */
	double guessed[EUSTALL_FIGURE_COUNT];
	uint32_t guesses_depend[EUSTALL_FIGURE_COUNT];
};

/** The first reason, among what a value depends on, why it is not known. */
enum eustall_obstacle eustall_obstacle_of(uint32_t depends);
/** @param figures A bit for each enum eustall_figure. */
void eustall_obstruct_work(struct eustall_work_tally *work, uint32_t figures,
			   enum eustall_obstacle obstacle);

/** The state of the thread when something happens. */
struct eustall_moment {
	const struct eustall_dispatch *dispatch;
	enum eustall_rank rank;
	double weight;
	uint32_t active;
	/** What it depends on whether the code runs, and for which lanes. */
	uint32_t lanes_depend;
	/** The same for all turns of the innermost loop until that is left; 0 outside loops. */
	uint64_t loop_entry;
	uint64_t turn;
};

struct eustall_trail;
struct eustall_touch;

/** Set the first member, and zero the rest. */
struct eustall_observer {
	const struct eustall_plan *plan;

	/** One for each access, and then one for each loop. */
	struct eustall_tally *tallies;
	uint32_t count;
	struct eustall_work_tally work;
	/** If not NULL, each access's first or last execution is put here, and no more is noted. */
	struct eustall_request *kept;
	bool keeps_last;

	struct eustall_trail *trails;
	/** For each access in a loop, those of its last execution. */
	uint64_t (*addresses)[EUSTALL_MAX_LANES];
	struct eustall_touch *touches;
	uint32_t touch_count;
};

struct eustall_error *eustall_observer_prepare(struct eustall_observer *observer);
void eustall_observer_deinit(struct eustall_observer *observer);
void eustall_observer_clear(struct eustall_observer *observer);

void eustall_observe_access(struct eustall_observer *observer, const struct eustall_moment *moment,
			    uint32_t index, const struct eustall_request *request);
void eustall_observe_turn(struct eustall_observer *observer, const struct eustall_moment *moment,
			  uint32_t loop, bool is_first);
/** The turn that has begun last was none. */
void eustall_retract_turn(struct eustall_observer *observer, uint32_t loop, double weight);
/**
 * @param loop EUSTALL_NO_INDEX for all that a thread has done outside loops.
 * @param has_guessed Whether guesses may have chosen which of the messages ran.
 */
void eustall_observe_turn_end(struct eustall_observer *observer, uint32_t loop, bool has_guessed);
/** @param weight How many of the group's threads it stands for. */
void eustall_observe_thread_end(struct eustall_observer *observer,
				const struct eustall_launch *launch, double weight);
/** @param is_whole Whether each thread ran to its end by itself. */
void eustall_observe_group_end(struct eustall_observer *observer,
			       const struct eustall_launch *launch, bool is_whole);
