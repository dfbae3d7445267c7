/* Runs single threads for what the survey cannot tell. They leave each loop after a few turns. */
#pragma once

#include "isa/replay/thread_state.h"

struct eustall_prober {
	/** It has no steps but spare ones. */
	struct eustall_thread *thread;
	struct eustall_launch launch;
};

struct eustall_probe {
	/** As for any run. */
	uint64_t number, group;
	uint32_t thread;
	/** What a lane has loaded is guessed for each lane apart, and the last execution is kept.
	 */
	bool mixes_guesses;
};

/** @param[out] ret For each access, its first execution. That has no lanes if there was none. */
void eustall_run_probe(struct eustall_prober *prober, struct eustall_probe probe,
		       struct eustall_request *ret);

static inline bool eustall_is_global_access(const struct eustall_plan *plan, uint32_t index)
{
	return plan->steps[index].access != EUSTALL_NO_INDEX &&
	       plan->slice->code->instructions[index].message.memory == EUSTALL_MEMORY_GLOBAL;
}
