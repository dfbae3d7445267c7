#include "gpu/ring.h"

#define PACE_MARGIN 2
/* After a silence, a late worker could not have been noticed. */
#define LATE_WORKER_NS (50 * EUSTALL_MS)

void eustall_pace_add(struct eustall_pace *pace, struct eustall_delivery read)
{
	bool follows = pace->previous_ns > eustall_worker_saw_until_ns(read.since_ns);
	int64_t span_ns = read.time_ns -
			  (follows ? EUSTALL_MIN(pace->previous_ns, read.since_ns) : read.since_ns);
	double records_per_ns =
		(double)read.record_count / (double)EUSTALL_MAX(span_ns, EUSTALL_DRIVER_PERIOD_NS);
	pace->most_records_per_ns = EUSTALL_MAX(pace->most_records_per_ns, records_per_ns);
	pace->previous_ns = read.time_ns;
}

bool eustall_pace_is_exceeded(const struct eustall_pace *pace, struct eustall_delivery read)
{
	int64_t from_ns = EUSTALL_MAX(
		read.since_ns - LATE_WORKER_NS,
		eustall_worker_saw_until_ns(EUSTALL_MIN(pace->previous_ns, read.since_ns)));
	double most = pace->most_records_per_ns * (double)(read.time_ns - from_ns);
	return most > 0 && (double)read.record_count > PACE_MARGIN * most;
}
