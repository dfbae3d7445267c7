#include "isa/replay/near_gathers.h"

/* Enough for a loop to have more turns in one of them than a drift could hide in. */
#define RUNS 8
/* From one element before to one after. */
#define MOST_SPREAD 2

struct candidate {
	bool is_open, has_spread;
	uint32_t runs, lines, fewest_lines;
};

/* How far apart the lanes of a row would have a contiguous run begin. */
static uint64_t measure_spread(const struct eustall_request *request, uint32_t bytes,
			       uint32_t row_starts)
{
	uint64_t lowest = UINT64_MAX, highest = 0, spread = 0;
	EUSTALL_FOR_BITS(lane, request->lanes | row_starts) {
		if (row_starts >> lane & 1) {
			lowest = UINT64_MAX;
			highest = 0;
		}
		if (!(request->lanes >> lane & 1))
			continue;
		uint64_t end =
			request->addresses[lane] + (uint64_t)(EUSTALL_MAX_LANES - lane) * bytes;
		lowest = EUSTALL_MIN(lowest, end);
		highest = EUSTALL_MAX(highest, end);
		spread = EUSTALL_MAX(spread, highest - lowest);
	}
	return spread;
}

/* An address that is not left to chance follows from guesses alone, so data can give no other. */
static void examine(struct candidate *candidate, const struct eustall_request *request,
		    uint32_t bytes, uint32_t row_starts)
{
	uint64_t spread = measure_spread(request, bytes, row_starts);
	candidate->is_open = !(request->depends & (EUSTALL_ON_CHANCE | EUSTALL_ON_SKIPPED)) &&
			     spread <= (uint64_t)MOST_SPREAD * bytes;
	candidate->has_spread |= spread > 0;
	struct eustall_lines lines;
	eustall_measure_lines(request, bytes, &lines);
	candidate->runs++;
	candidate->lines += lines.count;
	candidate->fewest_lines += lines.fewest;
}

struct eustall_error *eustall_find_near_gathers(struct eustall_prober *prober,
						struct eustall_replay *replay)
{
	const struct eustall_plan *plan = prober->thread->plan;
	uint32_t count = plan->slice->code->count, open = 0;
	struct eustall_request *requests EUSTALL_AUTO(free) =
		malloc(plan->access_count * sizeof(*requests));
	struct candidate *candidates EUSTALL_AUTO(free) = calloc(count, sizeof(*candidates));
	if (!requests || !candidates)
		return eustall_error_nomem();
	for (uint32_t i = 0; i < count; i++) {
		candidates[i].is_open = eustall_is_global_access(plan, i) &&
					replay->accesses[i].pattern == EUSTALL_PATTERN_GATHER;
		open += candidates[i].is_open;
	}
	for (uint32_t run = 0; open && run < RUNS; run++) {
		uint64_t group = prober->launch.group_count * (run + 1) / (RUNS + 1);
		eustall_run_probe(prober, (struct eustall_probe){ run, group, 0, true }, requests);
		for (uint32_t i = 0; i < count; i++) {
			if (!candidates[i].is_open || !requests[plan->steps[i].access].lanes)
				continue;
			examine(&candidates[i], &requests[plan->steps[i].access],
				plan->steps[i].amount, prober->thread->run.dispatch.row_starts);
			open -= !candidates[i].is_open;
		}
	}
	for (uint32_t i = 0; i < count; i++) {
		const struct candidate *candidate = &candidates[i];
		struct eustall_access *access = &replay->accesses[i];
		access->is_nearly_contiguous =
			candidate->is_open && candidate->has_spread && 2 * candidate->runs >= RUNS;
		if (access->is_nearly_contiguous && access->active_lanes > 0) {
			access->cache_lines = (float)candidate->lines / (float)candidate->runs;
			access->fewest_cache_lines =
				(float)candidate->fewest_lines / (float)candidate->runs;
		}
	}
	return NULL;
}
