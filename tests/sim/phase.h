/* One step of a workload that takes time: work, a flood or a rest. */
#pragma once

#include "sim.h"

struct sim_phase {
	/* NULL while resting or flooding. */
	struct sim_source *source;
	struct sim_record next;
	bool has_next, resting, counts_as_busy, patient, wall_clock;
	uint64_t ms_left, records_left;
	double min_ticks_per_record, flood_records_per_ms;
	/* How fast each enabled Xe-core runs, and the ticks (or flood records) it has saved up. */
	double speeds[SIM_MAX_CORES], credits[SIM_MAX_CORES];
};

void sim_phase_begin(struct sim_phase *phase, struct sim_gt *gt, const cJSON *json);
/* Runs for a millisecond, on @share of the GT. */
void sim_phase_run(struct sim_phase *phase, struct sim_gt *gt, double share);
bool sim_phase_is_over(const struct sim_phase *phase);
void sim_phase_end(struct sim_phase *phase, struct sim_gt *gt);
