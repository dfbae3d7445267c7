/* Hardware that holds records back before it writes them. */
#include "sim.h"

#include <stdlib.h>

void sim_delay_put(struct sim_gt *gt, int core, const struct sim_record *record)
{
	if (!gt->gpu->delay_ns) {
		sim_ring_put(gt, core, record);
		return;
	}
	if (gt->delayed_count == gt->delayed_capacity) {
		gt->delayed_capacity = 2 * gt->delayed_capacity + 1024;
		struct sim_delayed *grown =
			realloc(gt->delayed, gt->delayed_capacity * sizeof(*grown));
		if (!grown)
			sim_die("out of memory");
		gt->delayed = grown;
	}
	gt->delayed[gt->delayed_count++] =
		(struct sim_delayed){ sim_now_ns() + gt->gpu->delay_ns, core, *record };
}

uint64_t sim_delay_release(struct sim_gt *gt, uint64_t now_ns)
{
	for (; gt->delayed_first < gt->delayed_count; gt->delayed_first++) {
		const struct sim_delayed *next = &gt->delayed[gt->delayed_first];
		if (next->due_ns > now_ns)
			return next->due_ns + SIM_MS / 2;
		sim_ring_put(gt, next->core, &next->record);
	}
	gt->delayed_first = gt->delayed_count = 0;
	return SIM_NEVER;
}
