#include "gpu/ring.h"

/* The sampling clock is known only to about 20%. */
#define CLOCK_MARGIN 2
/* After a silence, a late worker could not have been noticed. */
#define LATE_WORKER_NS (50 * EUSTALL_MS)

bool eustall_read_exceeds_clock(const struct eustall_gt *gt, uint32_t rate_cycles,
				uint64_t record_count, int64_t previous_ns, int64_t since_ns,
				int64_t time_ns)
{
	if (!rate_cycles || !gt->reference_clock_hz)
		return false;
	int64_t from_ns = since_ns - LATE_WORKER_NS;
	if (previous_ns)
		from_ns = EUSTALL_MAX(from_ns, eustall_worker_saw_until_ns(previous_ns));
	double ticks = eustall_seconds(time_ns - from_ns) * gt->reference_clock_hz / rate_cycles;
	return (double)record_count >
	       CLOCK_MARGIN * ticks * eustall_topology_xe_cores(&gt->topology);
}
