#include "capture/watcher.h"

#define LEAST_SCAN_GAP_NS (500 * EUSTALL_MS)
/* Finding a GPU's users means walking /proc, which is kept to this fraction of a core. */
#define SCAN_GAP_PER_COST 2000
/* The same while the command has no GPU open, as its work is not seen until it is found. */
#define SEARCH_GAP_PER_COST 500
/* Most programs open it early, so the gap is also kept to this fraction of the run's age. */
#define SEARCH_AGE_PER_GAP 5

struct eustall_error *eustall_watcher_init(struct eustall_watcher *watcher,
					   struct eustall_channel *channels, size_t count)
{
	watcher->gts = calloc(count, sizeof(*watcher->gts));
	if (!watcher->gts)
		return eustall_error_nomem();
	watcher->shared = channels->shared;
	watcher->channels = channels;
	watcher->count = count;
	for (size_t i = 0; i < count; i++) {
		const struct eustall_capture_target *target = &channels[i].target;
		watcher->gts[i].health = eustall_device_health(target->device, target->gt_index);
		watcher->gts[i].health.lost = NULL;
		watcher->gts[i].clock.frequency_mhz = -1;
		channels[i].engine_reset_count = watcher->gts[i].health.engine_resets;
	}
	return NULL;
}

void eustall_watcher_deinit(struct eustall_watcher *watcher)
{
	for (size_t i = 0; i < watcher->count; i++)
		eustall_gpu_users_deinit(&watcher->gts[i].users);
	free(watcher->gts);
}

static bool find_incidents(struct eustall_watcher *watcher, struct eustall_channel *channel,
			   int64_t now_ns)
{
	struct eustall_watched_gt *gt = &watcher->gts[channel->index];
	int64_t since_ns = gt->health_ns;
	gt->health_ns = now_ns;
	struct eustall_gt_health health =
		eustall_device_health(channel->target.device, channel->target.gt_index);
	uint64_t engine_resets =
		eustall_take_growth(&gt->health.engine_resets, health.engine_resets);
	uint64_t full_resets = eustall_take_growth(&gt->health.full_resets, health.full_resets);
	uint64_t hangs = eustall_take_growth(&gt->health.hangs, health.hangs);
	gt->health.lost = health.lost;
	if (!engine_resets && !full_resets && !hangs && !health.lost)
		return false;

	EUSTALL_HOLD(&watcher->shared->lock);
	struct eustall_incidents *incidents = &channel->incidents;
	if (!channel->has_incidents)
		incidents->since_ns = since_ns;
	incidents->engine_reset_count = gt->health.engine_resets;
	incidents->full_resets += full_resets;
	incidents->hangs += hangs;
	incidents->lost = health.lost;
	channel->has_incidents = true;
	return true;
}

static void check_clock(struct eustall_watcher *watcher, const struct eustall_channel *channel,
			int64_t now_ns, bool restate)
{
	struct eustall_gt_clock *last = &watcher->gts[channel->index].clock;
	struct eustall_gt_clock clock =
		eustall_device_clock(channel->target.device, channel->target.gt_index);
	bool same = clock.frequency_mhz == last->frequency_mhz &&
		    strcmp(clock.throttle_reasons, last->throttle_reasons) == 0;
	if (clock.frequency_mhz < 0 || (same && !restate))
		return;
	*last = clock;
	eustall_shared_emit(watcher->shared,
			    &(struct eustall_event){ EUSTALL_EVENT_FREQUENCY, channel->index,
						     now_ns, now_ns, (uint64_t)clock.frequency_mhz,
						     clock.throttle_reasons });
}

static void follow_users(struct eustall_watcher *watcher, size_t first, int64_t now_ns, bool scans,
			 bool last, bool restate)
{
	struct eustall_channel *channels = &watcher->channels[first];
	struct eustall_gpu_users *users = &watcher->gts[first].users;
	if (scans)
		eustall_gpu_users_scan(users, watcher->shared, channels->target.device, now_ns,
				       last);
	eustall_gpu_users_look(users, watcher->shared, channels->target.device, now_ns, restate);
	EUSTALL_HOLD(&watcher->shared->lock);
	for (size_t i = 0; i < channels->sibling_count; i++)
		channels[i].work = users->work;
}

static bool scan_is_due(const struct eustall_watcher *watcher, int64_t now_ns)
{
	bool awaits_run = watcher->shared->options.command_count > 0;
	for (size_t i = 0; i < watcher->count; i++)
		awaits_run &= !watcher->gts[i].users.run_is_present;
	/* The first scan comes before the command has the GPU open, so the second follows soon. */
	int64_t cost_ns = watcher->scan_count > 1 ? watcher->scan_cost_ns : 0;
	int64_t gap_ns =
		awaits_run ? EUSTALL_MIN(cost_ns * SEARCH_GAP_PER_COST, now_ns / SEARCH_AGE_PER_GAP)
			   : EUSTALL_MAX(cost_ns * SCAN_GAP_PER_COST, LEAST_SCAN_GAP_NS);
	return !watcher->scan_count || now_ns >= watcher->scanned_ns + gap_ns;
}

static bool piece_has_changed(struct eustall_watcher *watcher)
{
	EUSTALL_HOLD(&watcher->shared->lock);
	bool changed =
		watcher->pieces_seen && watcher->pieces_seen != watcher->shared->status.pieces;
	watcher->pieces_seen = watcher->shared->status.pieces;
	return changed;
}

bool eustall_watcher_look(struct eustall_watcher *watcher, int64_t now_ns, bool last)
{
	bool new_piece = piece_has_changed(watcher);
	bool has_incidents = false;
	for (size_t i = 0; i < watcher->count; i++) {
		if (watcher->gts[i].health.lost)
			continue;
		has_incidents |= find_incidents(watcher, &watcher->channels[i], now_ns);
		check_clock(watcher, &watcher->channels[i], now_ns, new_piece);
	}
	bool scans = last || scan_is_due(watcher, now_ns);
	if (scans) {
		watcher->scan_count++;
		watcher->scanned_ns = now_ns;
	}
	for (size_t i = 0; i < watcher->count; i += watcher->channels[i].sibling_count)
		follow_users(watcher, i, now_ns, scans, last, new_piece);
	return has_incidents;
}
