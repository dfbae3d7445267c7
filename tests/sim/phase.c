#include "phase.h"

#include <math.h>
#include <stdlib.h>

static void set_speeds(struct sim_phase *phase, const struct sim_gt *gt, const cJSON *json)
{
	const cJSON *imbalance = sim_get(json, "imbalance");
	int period = cJSON_GetArraySize(imbalance);
	for (int i = 0; i < gt->core_count; i++) {
		if (!sim_selects(json, "xe_cores", gt->cores[i]))
			continue;
		phase->speeds[i] = sim_number(json, "speed", 1);
		if (period)
			phase->speeds[i] *= cJSON_GetArrayItem(imbalance, i % period)->valuedouble;
	}
}

static void begin_flood(struct sim_phase *phase, struct sim_gt *gt, const cJSON *json)
{
	size_t record_bytes = gt->gpu->record_bytes;
	free(gt->pool);
	gt->endless_records = sim_integer(json, "endless", 0);
	gt->pool_records = sim_integer(json, "pool", gt->endless_records ? 4096 : 262144);
	gt->pool = sim_alloc(gt->pool_records, record_bytes);
	gt->pool_next = 0;
	for (size_t i = 0; i < gt->pool_records; i++) {
		if (!sim_source_next(phase->source, &phase->next))
			sim_die("a flood cannot have exact totals");
		sim_record_encode(gt, &phase->next, gt->pool + i * record_bytes);
	}
	sim_source_destroy(phase->source);
	phase->source = NULL;
	phase->flood_records_per_ms = sim_number(json, "flood_mb_per_s", 0) * 1000 /
				      (double)record_bytes / gt->core_count;
	/* Filling the pool is not time in which the GPU ran. */
	gt->clock_ns = sim_now_ns();
}

void sim_phase_begin(struct sim_phase *phase, struct sim_gt *gt, const cJSON *json)
{
	sim_check_keys(json, " gpus gts idle_ms ms records load samples speed xe_cores imbalance"
			     " patient wall_clock addresses zipf exact csv spin flood_mb_per_s"
			     " endless pool busy ");
	*phase = (struct sim_phase){
		.resting = sim_get(json, "idle_ms") != NULL,
		.counts_as_busy = sim_flag(json, "busy", !sim_get(json, "idle_ms")),
		.ms_left = sim_integer(json, "idle_ms", sim_integer(json, "ms", SIM_NEVER)),
		.records_left = sim_integer(json, "records", SIM_NEVER),
		.patient =
			sim_flag(json, "patient", sim_get(json, "exact") || sim_get(json, "csv")),
		.wall_clock = sim_flag(json, "wall_clock", false),
		.has_next = true,
	};
	if (phase->resting)
		return;

	double load = sim_number(json, "load", 0.1);
	if (load <= 0 || load > 1)
		sim_die("\"load\" must be above 0 and at most 1");
	phase->min_ticks_per_record = 1 / load;
	phase->source = sim_source_create(gt, json, (unsigned)fmin(1 / load, 255));
	set_speeds(phase, gt, json);
	if (sim_get(json, "flood_mb_per_s") || sim_get(json, "endless"))
		begin_flood(phase, gt, json);
	else
		phase->has_next = sim_source_next(phase->source, &phase->next);
}

static bool must_wait(const struct sim_phase *phase, const struct sim_gt *gt, int core)
{
	return phase->patient && sim_is_sampling(gt) && !sim_ring_room(gt, core);
}

/* An Xe-core takes one sample per tick, so a record costs at least as many ticks as it counts. */
static void run_core(struct sim_phase *phase, struct sim_gt *gt, int i, double ticks)
{
	phase->credits[i] += ticks;
	while (phase->has_next && phase->records_left) {
		double cost = fmax(sim_record_samples(&phase->next), phase->min_ticks_per_record);
		if (phase->credits[i] < cost)
			return;
		if (must_wait(phase, gt, gt->cores[i])) {
			phase->credits[i] = cost;
			return;
		}
		phase->credits[i] -= cost;
		sim_delay_put(gt, gt->cores[i], &phase->next);
		phase->records_left--;
		phase->has_next = sim_source_next(phase->source, &phase->next);
	}
}

static void flood_core(struct sim_phase *phase, struct sim_gt *gt, int i)
{
	phase->credits[i] += phase->flood_records_per_ms * phase->speeds[i];
	size_t records = sim_min((uint64_t)phase->credits[i], phase->records_left);
	phase->credits[i] -= (double)records;
	if (phase->patient && sim_is_sampling(gt))
		records = sim_min(records, sim_ring_room(gt, gt->cores[i]));
	phase->records_left -= records;
	sim_ring_flood(gt, gt->cores[i], records);
}

void sim_phase_run(struct sim_phase *phase, struct sim_gt *gt, double share)
{
	phase->ms_left--;
	if (phase->counts_as_busy)
		gt->busy_ns += (uint64_t)(share * SIM_MS);
	if (phase->resting)
		return;

	double ticks = share * gt->gpu->reference_clock_hz / 1000 / (double)gt->rate_cycles;
	for (int i = 0; i < gt->core_count; i++) {
		if (phase->source)
			run_core(phase, gt, i, ticks * phase->speeds[i]);
		else
			flood_core(phase, gt, i);
	}
	/* A flood has no room in the rings for records that wait a period to be seen. */
	if (!phase->source && gt->stream)
		gt->stream->next_look_ns = 0;
}

bool sim_phase_is_over(const struct sim_phase *phase)
{
	return !phase->ms_left || !phase->records_left || !phase->has_next;
}

void sim_phase_end(struct sim_phase *phase, struct sim_gt *gt)
{
	if (!phase->source && !phase->resting)
		gt->endless_records = 0;
	sim_source_destroy(phase->source);
	*phase = (struct sim_phase){ 0 };
}
