#include "hook/ze_timing.h"

#include "base/clock.h"
#include "base/macros.h"
#include "hook/ze_lists.h"

/* With so many launches unfinished, further ones go untimed. */
#define TIMING_COUNT 4096

struct eustall_ze_timing {
	enum {
		FREE,
		BEGUN,
		PENDING
	} state;
	uint32_t site;
	int64_t start_ns;
	/** The GPU writes these two, which start as 0. */
	volatile uint64_t *stamps;
};

/* For one device in one context. It is used as a ring. */
struct pool {
	struct pool *next;
	struct eustall_ze_timeable owner;
	uint32_t generation;
	/** NULL if the driver refused. */
	uint64_t *memory;
	double tick_ns;
	uint64_t tick_mask;
	uint64_t oldest, newest;
	struct eustall_ze_timing timings[TIMING_COUNT];
};

static struct pool *pools;

/* These need the lock. */

static void take_result(const struct pool *pool, struct eustall_ze_timing *timing)
{
	if (timing->state != PENDING || !timing->stamps[0] || !timing->stamps[1])
		return;
	uint64_t ticks = (timing->stamps[1] - timing->stamps[0]) & pool->tick_mask;
	/* The clock may wrap, but a result that is older than the launch was not whole yet. */
	if ((double)ticks * pool->tick_ns >
	    2.0 * (double)(eustall_now_ns() - timing->start_ns) + EUSTALL_SECOND)
		return;
	if (timing->site)
		eustall_hook_count_gpu_time(timing->site, timing->start_ns,
					    (int64_t)((double)ticks * pool->tick_ns + 0.5));
	timing->state = FREE;
}

static void take_results(struct pool *pool, bool looks_past_unfinished)
{
	for (uint64_t i = pool->oldest;
	     pool->generation == eustall_hook_generation() && i < pool->newest; i++) {
		struct eustall_ze_timing *timing = &pool->timings[i % TIMING_COUNT];
		take_result(pool, timing);
		if (timing->state == FREE)
			pool->oldest += pool->oldest == i;
		else if (!looks_past_unfinished)
			return;
	}
}

static struct pool *find_pool(struct eustall_ze_timeable owner)
{
	struct pool *pool = pools;
	while (pool &&
	       (pool->owner.context != owner.context || pool->owner.device != owner.device ||
		pool->generation != eustall_hook_generation()))
		pool = pool->next;
	return pool;
}

static struct eustall_ze_timing *take_timing(struct pool *pool)
{
	take_results(pool, false);
	/* One launch that waits for long must not keep the ring from turning. */
	if (pool->newest - pool->oldest == TIMING_COUNT)
		pool->oldest++;
	size_t index = pool->newest++ % TIMING_COUNT;
	struct eustall_ze_timing *timing = &pool->timings[index];
	take_result(pool, timing);
	if (!pool->memory || timing->state != FREE)
		return NULL;
	*timing =
		(struct eustall_ze_timing){ BEGUN, 0, eustall_now_ns(), pool->memory + 2 * index };
	timing->stamps[0] = timing->stamps[1] = 0;
	return timing;
}

/* Two threads may each add one, which does no harm. */
static void add_pool(struct eustall_ze_timeable owner)
{
	struct pool *pool = calloc(1, sizeof(*pool));
	if (!pool)
		return;
	struct eustall_ze_device_properties clock = { EUSTALL_ZE_TYPE_DEVICE_PROPERTIES_1_2 };
	const struct eustall_ze_memory_desc description = { EUSTALL_ZE_TYPE_HOST_MEMORY_DESC };
	if (eustall_ze.append_timestamp &&
	    eustall_ze.get_device_properties(owner.device, &clock) == 0 && clock.timer_resolution &&
	    eustall_ze.allocate_host(owner.context, &description, sizeof(uint64_t[2][TIMING_COUNT]),
				     64, (void **)&pool->memory) != 0)
		pool->memory = NULL;
	pool->owner = owner;
	pool->tick_ns = 1e9 / (double)EUSTALL_MAX(clock.timer_resolution, 1);
	pool->tick_mask = clock.timestamp_bits - 1 < 63 ? (UINT64_C(1) << clock.timestamp_bits) - 1
							: UINT64_MAX;
	eustall_hook_lock();
	pool->generation = eustall_hook_generation();
	pool->next = pools;
	pools = pool;
	eustall_hook_unlock();
}

static void set_state(struct eustall_ze_timing *timing, int state, uint32_t site)
{
	eustall_hook_lock();
	timing->state = state;
	timing->site = site;
	eustall_hook_unlock();
}

struct eustall_ze_timing *eustall_ze_timing_begin(void *list, uint32_t wait_count, void **waits)
{
	struct eustall_ze_timeable owner;
	eustall_hook_lock();
	bool is_timeable = eustall_ze_is_timeable(list, &owner);
	if (is_timeable && !find_pool(owner)) {
		eustall_hook_unlock();
		add_pool(owner);
		eustall_hook_lock();
	}
	struct pool *pool = is_timeable ? find_pool(owner) : NULL;
	struct eustall_ze_timing *timing = pool ? take_timing(pool) : NULL;
	eustall_hook_unlock();
	/* It waits for what the launch will wait for, or else that wait would pass for work. */
	if (!timing ||
	    eustall_ze.append_timestamp(list, &timing->stamps[0], NULL, wait_count, waits) == 0)
		return timing;
	set_state(timing, FREE, 0);
	return NULL;
}

/* If this stamp cannot be appended, the first may still be written, so the slot stays taken. */
bool eustall_ze_timing_end(struct eustall_ze_timing *timing, void *list)
{
	return !eustall_hook_is_exiting() &&
	       eustall_ze.append_timestamp(list, &timing->stamps[1], NULL, 0, NULL) == 0;
}

void eustall_ze_timing_assign(struct eustall_ze_timing *timing, uint32_t site)
{
	set_state(timing, PENDING, site);
}

int64_t eustall_ze_timing_start_ns(const struct eustall_ze_timing *timing)
{
	return timing->start_ns;
}

static EUSTALL_ZE_CALLBACK(take_all_results)
{
	eustall_hook_lock();
	for (struct pool *pool = pools; pool; pool = pool->next)
		take_results(pool, true);
	eustall_hook_unlock();
}

static EUSTALL_ZE_CALLBACK(before_context_destroy)
{
	void *context = EUSTALL_ZE_ARGUMENT(0, void *);
	for (;;) {
		eustall_hook_lock();
		struct pool **link = &pools;
		while (*link && (*link)->owner.context != context)
			link = &(*link)->next;
		struct pool *pool = *link;
		if (pool) {
			take_results(pool, true);
			*link = pool->next;
		}
		eustall_hook_unlock();
		if (!pool)
			return;
		if (pool->memory)
			eustall_ze.free_memory(context, pool->memory);
		free(pool);
	}
}

const struct eustall_ze_call eustall_ze_timing_calls[] = {
	{ "CommandListHostSynchronize", NULL, take_all_results },
	{ "EventHostSynchronize", NULL, take_all_results },
	{ "DeviceSynchronize", NULL, take_all_results },
	{ "CommandListDestroy", NULL, take_all_results },
	{ "KernelDestroy", NULL, take_all_results },
	{ "ContextDestroy", before_context_destroy },
	{ 0 },
};
