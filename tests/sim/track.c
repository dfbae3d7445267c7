/*
 * Workloads in progress. The scenario's workload, each of its timed events and each submitted job
 * is a track of steps, and a GT runs its tracks side by side.
 *
 * A GT's time advances in whole milliseconds, so a seed gives the same records however the test
 * machine schedules the worker. Time in which the worker was starved is not made up for: that
 * would overflow rings that the reader had no chance to empty.
 */
#include "phase.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_CATCH_UP_MS 10
#define RUN_PERIOD_NS (5 * SIM_MS)

struct sim_track {
	struct sim_track *next;
	/* Owned: {"steps": [...]}, with an "id" if it is a submitted job. */
	cJSON *json;
	const cJSON *step;
	bool in_phase;
	/* While it waits for the reader, the count of reads that ends the wait. Else 0. */
	uint64_t awaited_reads;
	struct sim_phase phase;
};

static void add_track(struct sim_gt *gt, cJSON *json)
{
	cJSON *steps = cJSON_DetachItemFromObject(json, "steps");
	if (!cJSON_IsArray(steps)) {
		cJSON *only = steps;
		steps = cJSON_CreateArray();
		cJSON_AddItemToArray(steps, only);
	}
	cJSON_AddItemToObject(json, "steps", steps);

	struct sim_track **end = &gt->tracks;
	while (*end)
		end = &(*end)->next;
	*end = sim_alloc(1, sizeof(**end));
	(*end)->json = json;
	(*end)->step = steps->child;
}

static void add_scenario_track(struct sim_gt *gt, cJSON *steps)
{
	cJSON *json = cJSON_CreateObject();
	cJSON_AddItemToObject(json, "steps", steps);
	add_track(gt, json);
}

void sim_tracks_start_scenario(struct sim_gt *gt)
{
	const cJSON *workload = sim_get(sim.scenario, "workload");
	if (workload)
		add_scenario_track(gt, cJSON_Duplicate(workload, true));

	const cJSON *events = sim_get(sim.scenario, "events");
	for (const cJSON *event = events ? events->child : NULL; event; event = event->next) {
		cJSON *steps = cJSON_CreateArray();
		cJSON *rest = cJSON_CreateObject();
		cJSON_AddNumberToObject(rest, "idle_ms", sim_number(event, "at_ms", 0));
		cJSON_AddItemToArray(steps, rest);
		cJSON *step = cJSON_Duplicate(event, true);
		cJSON_DeleteItemFromObject(step, "at_ms");
		cJSON_AddItemToArray(steps, step);
		add_scenario_track(gt, steps);
	}
}

off_t sim_jobs_end(void)
{
	char path[PATH_MAX];
	struct stat status;
	sim_path(path, "%s/jobs", sim.directory);
	return stat(path, &status) ? 0 : status.st_size;
}

static void take_jobs(struct sim_gt *gt)
{
	if (!gt->stream || sim_jobs_end() == gt->jobs_offset)
		return;

	char path[PATH_MAX];
	sim_path(path, "%s/jobs", sim.directory);
	char *text = sim_read_file(path, gt->jobs_offset);
	char *rest = text;
	for (char *line; (line = strsep(&rest, "\n")) && rest;) {
		gt->jobs_offset += rest - line;
		cJSON *job = cJSON_Parse(line);
		if (!job)
			sim_die("a job is not JSON: %s", line);
		add_track(gt, job);
	}
	free(text);
}

static bool scenario_is_over(const struct sim_gt *gt)
{
	for (const struct sim_track *track = gt->tracks; track; track = track->next) {
		if (!sim_get(track->json, "id"))
			return false;
	}
	return gt->ever_enabled;
}

static bool has_unread_records(const struct sim_gt *gt)
{
	for (int i = 0; sim_is_sampling(gt) && i < gt->core_count; i++) {
		if (gt->stream->rings[gt->cores[i]].unread_records)
			return true;
	}
	return false;
}

/* One read takes the records, the next begins after that, and a third shows that it has ended. */
static bool awaits_reader(struct sim_track *track, const struct sim_gt *gt)
{
	if (!track->awaited_reads || has_unread_records(gt))
		track->awaited_reads = gt->tally->reads + 3;
	if (!gt->stream || !gt->stream->enabled || gt->tally->reads >= track->awaited_reads)
		track->awaited_reads = 0;
	return track->awaited_reads;
}

/* Moves on to the next step that takes time. Returns false at the end of the track. */
static bool settle_track(struct sim_track *track, struct sim_gt *gt)
{
	for (; track->step; track->step = track->step->next) {
		const cJSON *step = track->step;
		if (!sim_selects(step, "gpus", gt->gpu->index) || !sim_selects(step, "gts", gt->id))
			continue;
		if (sim_get(step, "await_scenario")) {
			if (!scenario_is_over(gt))
				return true;
		} else if (sim_get(step, "await_reader")) {
			if (awaits_reader(track, gt))
				return true;
			/* A rest that follows must not count the wait. */
			gt->clock_ns = sim_now_ns();
		} else if (sim_get(step, "event")) {
			sim_fire_event(gt, step);
		} else {
			if (!track->in_phase)
				sim_phase_begin(&track->phase, gt, step);
			track->in_phase = !sim_phase_is_over(&track->phase);
			if (track->in_phase)
				return true;
			sim_phase_end(&track->phase, gt);
		}
	}
	return false;
}

static void finish_track(struct sim_track *track, const struct sim_gt *gt)
{
	const char *id = sim_string(track->json, "id", NULL);
	if (id) {
		char path[PATH_MAX];
		sim_path(path, "%s/done/%s.%d.%d.%s", sim.directory, id, gt->gpu->index, gt->id,
			 gt->gpu->driver_name);
		sim_log(gt, "job_done", "%s", "");
		sim_append(path, "", 0);
	}
	cJSON_Delete(track->json);
	free(track);
}

static void settle(struct sim_gt *gt)
{
	for (struct sim_track **link = &gt->tracks; *link;) {
		struct sim_track *track = *link;
		if (settle_track(track, gt)) {
			link = &track->next;
			continue;
		}
		*link = track->next;
		finish_track(track, gt);
		/* An earlier track may have been waiting for this one. */
		link = &gt->tracks;
	}
}

struct outlook {
	int busy_tracks;
	bool awaits_reader;
	bool wall_clock;
	uint64_t shortest_rest_ms;
};

static struct outlook survey(const struct sim_gt *gt)
{
	struct outlook outlook = { .shortest_rest_ms = SIM_NEVER };
	for (const struct sim_track *track = gt->tracks; track; track = track->next) {
		outlook.awaits_reader |= track->awaited_reads > 0;
		if (!track->in_phase)
			continue;
		outlook.busy_tracks += !track->phase.resting;
		outlook.wall_clock |= track->phase.wall_clock;
		if (track->phase.resting)
			outlook.shortest_rest_ms =
				sim_min(outlook.shortest_rest_ms, track->phase.ms_left);
	}
	return outlook;
}

static void run_millisecond(struct sim_gt *gt, int busy_tracks)
{
	gt->clock_ns += SIM_MS;
	for (struct sim_track *track = gt->tracks; track; track = track->next) {
		if (track->in_phase)
			sim_phase_run(&track->phase, gt, busy_tracks ? 1.0 / busy_tracks : 1);
	}
	settle(gt);
}

static void catch_up(struct sim_gt *gt, uint64_t now_ns)
{
	int allowance_ms = MAX_CATCH_UP_MS;
	while (gt->clock_ns + SIM_MS <= now_ns) {
		struct outlook outlook = survey(gt);
		bool limited = outlook.busy_tracks && !outlook.wall_clock;
		if (!gt->tracks || (limited && allowance_ms-- == 0)) {
			gt->clock_ns = now_ns;
			return;
		}
		/* A rest must last, even if the work before it was held up. */
		if (!outlook.busy_tracks && allowance_ms < MAX_CATCH_UP_MS) {
			gt->clock_ns = now_ns;
			return;
		}
		run_millisecond(gt, outlook.busy_tracks);
	}
}

uint64_t sim_tracks_run(struct sim_gt *gt, uint64_t now_ns)
{
	settle(gt);
	catch_up(gt, now_ns);
	take_jobs(gt);
	settle(gt);
	sim_log_drops(gt);

	struct outlook outlook = survey(gt);
	if (outlook.busy_tracks || outlook.awaits_reader)
		return now_ns + RUN_PERIOD_NS;
	if (outlook.shortest_rest_ms == SIM_NEVER)
		return SIM_NEVER;
	return gt->clock_ns + outlook.shortest_rest_ms * SIM_MS;
}
