/* What a thread holds while it is replayed. */
#pragma once

#include "isa/replay/observer.h"
#include "isa/replay/paths.h"
#include "isa/replay/regions.h"
#include "isa/replay/turns.h"

/** How one thread is run. */
struct eustall_run {
	struct eustall_dispatch dispatch;
	/** It decides what is made up and guessed, so the threads of a group share it. */
	uint64_t number;
	/** How many threads it stands for. */
	double weight;
	/**
	 * NULL, or for each block the first access ahead of it that no thread has run. Branches are
	 * then forced towards those.
	 */
	const uint32_t *unseen_ahead;
};

/** Set the first member, and zero the rest. */
struct eustall_thread {
	const struct eustall_plan *plan;
	/** For all runs together. Once fewer than `spare_steps` are left, loops are cut short. */
	int64_t steps_left, spare_steps;

	struct eustall_observer observer;
	struct eustall_paths paths;
	/* The caller may clear these. */
	/** What the lanes that run have depended on. */
	uint32_t flow_depends;
	/** What the addresses have. */
	uint32_t addresses_depend;
	/** Why a thread has stopped before its end. */
	enum eustall_obstacle obstacle;
	/** A thread has stopped early, or has been forced out of a loop. */
	bool is_cut_short;
	/** If not NULL, this gets the offset in the payload that each load of arguments reads. */
	uint32_t *payload_offsets;

	struct eustall_registers *registers;
	struct eustall_regions regions;
	struct eustall_turns turns;
	/** For each instruction, the lanes that wait for the others there. */
	uint32_t *waiting;
	struct eustall_run run;
	bool is_forced;
};

/** One call of a function. */
struct eustall_frame {
	/** The lanes that have not returned, and those of them that do not wait somewhere. */
	uint32_t lanes, active;
	/** The instruction to go on with; EUSTALL_NO_INDEX when the run is over. */
	uint32_t next;
	/** How many calls it stands for, and how many executions the code at hand does. */
	double call_weight, weight;
	int depth;
	/** The regions that its callers have open. */
	uint32_t outer_regions;
	/** The innermost loop at hand, or EUSTALL_NO_INDEX. */
	uint32_t loop;
	/** The same of its callers. */
	uint32_t calling_loop;
};

/** The innermost loop, be it that of a caller. */
static inline uint32_t eustall_enclosing_loop(const struct eustall_frame *frame)
{
	return frame->loop != EUSTALL_NO_INDEX ? frame->loop : frame->calling_loop;
}

static inline const struct eustall_parsed_code *eustall_code_of(const struct eustall_thread *thread)
{
	return thread->plan->slice->code;
}

static inline const struct eustall_loop *eustall_loop_at(const struct eustall_thread *thread,
							 uint32_t loop)
{
	return &thread->plan->loops->all.items[loop];
}

static inline bool eustall_loop_has(const struct eustall_loop *loop, uint32_t index)
{
	return index >= loop->first && index <= loop->last;
}

/** Besides the spare ones. */
static inline bool eustall_has_steps(const struct eustall_thread *thread)
{
	return thread->steps_left >= thread->spare_steps;
}
