#include "capture/watch_thread.h"

#include <sys/eventfd.h>

#define LOOK_NS (200 * EUSTALL_MS)
#define LEAST_SCAN_GAP_NS (500 * EUSTALL_MS)
/* Finding a GPU's users means walking /proc, which is kept to this fraction of a core. */
#define SCAN_GAP_PER_COST 2000
/* The same while the command has no GPU open, as its work is not seen until it is found. */
#define SEARCH_GAP_PER_COST 500
/* Most programs open it early, so the gap is also kept to this fraction of the run's age. */
#define SEARCH_AGE_PER_GAP 5

void eustall_watch_thread_init(struct eustall_watch_thread *watcher,
			       struct eustall_shared_state *shared)
{
	watcher->shared = shared;
	eustall_lock_init(&watcher->lock);
}

void eustall_watch_thread_deinit(struct eustall_watch_thread *watcher)
{
	for (size_t i = 0; i < watcher->count; i++)
		eustall_gpu_users_deinit(&watcher->gts[i].users);
	free(watcher->gts);
	eustall_lock_deinit(&watcher->lock);
}

struct eustall_error *eustall_watch_thread_prepare(struct eustall_watch_thread *watcher,
						   struct eustall_channel *channels, size_t count,
						   int reader_fd)
{
	watcher->gts = calloc(count, sizeof(*watcher->gts));
	if (!watcher->gts)
		return eustall_error_nomem();
	watcher->channels = channels;
	watcher->count = count;
	watcher->reader_fd = reader_fd;
	for (size_t i = 0; i < count; i++) {
		const struct eustall_capture_target *target = &channels[i].target;
		watcher->gts[i].health = eustall_device_health(target->device, target->gt_index);
		watcher->gts[i].health.lost = NULL;
		watcher->gts[i].clock.frequency_mhz = -1;
	}
	return NULL;
}

/* A count that could not be read this time keeps its last value. */
static uint64_t take_growth(int64_t *last, int64_t count)
{
	bool grew = *last != EUSTALL_UNKNOWN_COUNT && count > *last;
	uint64_t growth = grew ? (uint64_t)(count - *last) : 0;
	if (count != EUSTALL_UNKNOWN_COUNT)
		*last = count;
	return growth;
}

static void check_health(struct eustall_watch_thread *watcher, struct eustall_channel *channel)
{
	struct eustall_watched_gt *gt = &watcher->gts[channel->index];
	int64_t since_ns = gt->health_ns;
	gt->health_ns = eustall_shared_time_ns(watcher->shared);
	struct eustall_gt_health health =
		eustall_device_health(channel->target.device, channel->target.gt_index);
	uint64_t engine_resets = take_growth(&gt->health.engine_resets, health.engine_resets);
	uint64_t full_resets = take_growth(&gt->health.full_resets, health.full_resets);
	uint64_t hangs = take_growth(&gt->health.hangs, health.hangs);
	gt->health.lost = health.lost;
	if (!engine_resets && !full_resets && !hangs && !health.lost)
		return;

	EUSTALL_HOLD(&watcher->shared->lock);
	struct eustall_incidents *incidents = &channel->incidents;
	if (!channel->has_incidents)
		incidents->since_ns = since_ns;
	incidents->engine_resets += engine_resets;
	incidents->full_resets += full_resets;
	incidents->hangs += hangs;
	incidents->lost = health.lost;
	channel->has_incidents = true;
	eventfd_write(watcher->reader_fd, 1);
}

static void check_clock(struct eustall_watch_thread *watcher, const struct eustall_channel *channel,
			bool restate)
{
	struct eustall_gt_clock *last = &watcher->gts[channel->index].clock;
	struct eustall_gt_clock clock =
		eustall_device_clock(channel->target.device, channel->target.gt_index);
	bool same = clock.frequency_mhz == last->frequency_mhz &&
		    strcmp(clock.throttle_reasons, last->throttle_reasons) == 0;
	if (clock.frequency_mhz < 0 || (same && !restate))
		return;
	*last = clock;
	int64_t now_ns = eustall_shared_time_ns(watcher->shared);
	eustall_shared_emit(watcher->shared,
			    &(struct eustall_event){ EUSTALL_EVENT_FREQUENCY, channel->index,
						     now_ns, now_ns, (uint64_t)clock.frequency_mhz,
						     clock.throttle_reasons });
}

static bool is_first_of_device(const struct eustall_watch_thread *watcher, size_t index)
{
	return watcher->channels[index].siblings == &watcher->channels[index];
}

static void share_work(struct eustall_watch_thread *watcher, size_t first)
{
	struct eustall_channel *channels = &watcher->channels[first];
	struct eustall_gpu_work work = eustall_gpu_users_look(
		&watcher->gts[first].users, watcher->shared, channels->target.device);
	EUSTALL_HOLD(&watcher->shared->lock);
	for (size_t i = 0; i < channels->sibling_count; i++)
		channels[i].work = work;
}

static void scan_users(struct eustall_watch_thread *watcher, bool last)
{
	int64_t start_cpu_ns = eustall_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	for (size_t i = 0; i < watcher->count; i++)
		if (is_first_of_device(watcher, i))
			eustall_gpu_users_scan(&watcher->gts[i].users, watcher->shared,
					       watcher->channels[i].target.device, last);
	/* The first scan comes before the command has the GPU open, so the second follows soon. */
	if (watcher->scanned_ns)
		watcher->scan_cost_ns = eustall_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns;
	watcher->scanned_ns = eustall_now_ns();
}

static bool scan_is_due(const struct eustall_watch_thread *watcher)
{
	bool awaits_run = watcher->shared->options.command_count > 0;
	for (size_t i = 0; i < watcher->count; i++)
		awaits_run &= !watcher->gts[i].users.run_is_present;
	int64_t age_ns = eustall_shared_time_ns(watcher->shared);
	int64_t gap_ns = awaits_run ? EUSTALL_MIN(watcher->scan_cost_ns * SEARCH_GAP_PER_COST,
						  age_ns / SEARCH_AGE_PER_GAP)
				    : EUSTALL_MAX(watcher->scan_cost_ns * SCAN_GAP_PER_COST,
						  LEAST_SCAN_GAP_NS);
	return eustall_now_ns() >= watcher->scanned_ns + gap_ns;
}

static bool piece_has_changed(struct eustall_watch_thread *watcher)
{
	EUSTALL_HOLD(&watcher->shared->lock);
	bool changed =
		watcher->pieces_seen && watcher->pieces_seen != watcher->shared->status.pieces;
	watcher->pieces_seen = watcher->shared->status.pieces;
	return changed;
}

static void look(struct eustall_watch_thread *watcher, bool last)
{
	bool new_piece = piece_has_changed(watcher);
	for (size_t i = 0; i < watcher->count; i++) {
		if (watcher->gts[i].health.lost)
			continue;
		check_health(watcher, &watcher->channels[i]);
		check_clock(watcher, &watcher->channels[i], new_piece);
	}
	if (last || scan_is_due(watcher))
		scan_users(watcher, last);
	for (size_t i = 0; i < watcher->count && !last; i++)
		if (is_first_of_device(watcher, i))
			share_work(watcher, i);
}

static bool rest(struct eustall_watch_thread *watcher)
{
	int64_t deadline_ns = eustall_now_ns() + LOOK_NS;
	EUSTALL_HOLD(&watcher->lock);
	while (!watcher->stopping && eustall_lock_wait_until(&watcher->lock, deadline_ns))
		continue;
	return !watcher->stopping;
}

static void *run(void *argument)
{
	do
		look(argument, false);
	while (rest(argument));
	look(argument, true);
	return NULL;
}

struct eustall_error *eustall_watch_thread_start(struct eustall_watch_thread *watcher)
{
	return eustall_thread_start(&watcher->thread, "eustall-watch", run, watcher);
}

void eustall_watch_thread_finish(struct eustall_watch_thread *watcher)
{
	{
		EUSTALL_HOLD(&watcher->lock);
		watcher->stopping = true;
		eustall_lock_announce(&watcher->lock);
	}
	eustall_thread_join(&watcher->thread);
}
