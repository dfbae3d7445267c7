/* Things that happen to a GT in an instant. */
#include "sim.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define OVERFLOW_ADDRESS 0xdead00

/* The rings are not filled first, because no hardware could do that in an instant. */
static void force_overflow(struct sim_gt *gt, const cJSON *event)
{
	struct sim_record record = { .entry = sim_tally_entry(gt, OVERFLOW_ADDRESS),
				     .counts[SIM_OTHER] = 1,
				     .unread = true };
	for (int i = 0; sim_is_sampling(gt) && i < gt->core_count; i++) {
		int core = gt->cores[i];
		if (sim_get(event, "xe_cores") ? !sim_selects(event, "xe_cores", core) : i > 0)
			continue;
		/* Without a record there would be no POLLIN, and nothing to carry i915's flag. */
		const struct sim_ring *ring = &gt->stream->rings[core];
		if (ring->write == ring->seen_write)
			sim_ring_put(gt, core, &record);
		for (uint64_t n = sim_integer(event, "records", 100); n > 0; n--)
			sim_ring_drop(gt, core, &record);
	}
}

static void stop_sampling(struct sim_gt *gt, bool reported)
{
	if (!gt->stream)
		return;
	gt->stream->sampling = false;
	gt->stream->reset_reported = reported;
	sim_rings_discard(gt, SIM_LOST_AT_RESET);
}

static bool reports_resets(const struct sim_gt *gt)
{
	return gt->gpu->driver == SIM_XE && sim.kernel >= SIM_KERNEL(7, 2);
}

/* The driver learns of it only when its worker next looks, which may be in the middle of a scan. */
static void reset_xe(struct sim_gt *gt, const cJSON *event)
{
	if (!sim_is_sampling(gt))
		return;
	struct sim_stream *stream = gt->stream;
	stream->sampling = false;
	stream->pointers_zeroed = true;
	stream->reset_pending = reports_resets(gt);
	int scanned = stream->reset_pending ? 0 : (int)sim_integer(event, "scanned", 0);
	for (int i = 0; i < gt->core_count; i++) {
		struct sim_ring *ring = &stream->rings[gt->cores[i]];
		if (scanned)
			ring->seen_write = i < scanned ? ring->write : 0;
		ring->write = 0;
		ring->drop = false;
	}
	if (scanned) {
		stream->replaying = true;
		stream->next_look_ns = sim_now_ns() + stream->period_ns;
		sim_stream_set_pollin(stream, true);
	}
}

static void starve_worker(struct sim_gt *gt, const cJSON *event)
{
	gt->starved_until_ns = sim_now_ns() + sim_integer(event, "ms", 0) * SIM_MS;
}

static void count_engine_reset(const struct sim_gt *gt)
{
	char card[PATH_MAX], counters[PATH_MAX];
	sim_card_directory(gt->gpu, card);
	sim_path(counters, "%s/gt/gt%d/error_counter", card, gt->id);
	sim_tree_write(counters, "engine_reset", "%" PRIu64 "\n",
		       sim_tree_number(counters, "engine_reset") + 1);
}

static void reset_engine(struct sim_gt *gt, const cJSON *event)
{
	if (gt->gpu->driver == SIM_I915_OOT && !sim_flag(event, "uncounted", false))
		count_engine_reset(gt);
	if (sim_flag(event, "harmless", false))
		return;
	if (gt->gpu->driver == SIM_XE)
		reset_xe(gt, event);
	else if (gt->stream)
		sim_rings_zero_i915_pointers(gt);
}

static void reset_fully(struct sim_gt *gt, const cJSON *event)
{
	sim_state_increment(gt->gpu, "full_resets");
	if (sim_flag(event, "harmless", false))
		return;
	if (gt->gpu->driver == SIM_XE)
		reset_xe(gt, event);
	else
		stop_sampling(gt, false);
}

static void hang(struct sim_gt *gt, const cJSON *event)
{
	(void)event;
	sim_add_devcoredump(gt->gpu);
}

static void lose_device(struct sim_gpu *gpu, const char *state, bool reported)
{
	sim_state_increment(gpu, state);
	for (struct sim_gt *gt = gpu->gts; gt < gpu->gts + gpu->gt_count; gt++)
		stop_sampling(gt, reported);
	sim_worker_wake();
}

static void wedge(struct sim_gt *gt, const cJSON *event)
{
	(void)event;
	sim_state_increment(gt->gpu, "full_resets");
	lose_device(gt->gpu, "wedged", reports_resets(gt));
}

static void unplug(struct sim_gt *gt, const cJSON *event)
{
	lose_device(gt->gpu, "unplugged", !sim_flag(event, "silent", false));
	sim_unplug(gt->gpu);
}

static void fail_reads(struct sim_gt *gt, const cJSON *event)
{
	gt->read_errno = sim_errno(event, "errno", EIO);
	gt->read_errors_left = sim_integer(event, "count", SIM_NEVER);
}

static void fail_opens(struct sim_gt *gt, const cJSON *event)
{
	gt->open_errno = sim_errno(event, "errno", 0);
}

static void change_frequency(struct sim_gt *gt, const cJSON *event)
{
	sim_set_frequency(gt, (unsigned)sim_integer(event, "mhz", gt->gpu->max_mhz),
			  sim_get(event, "throttle"));
}

#define KEYS " event gpus gts "

static const struct {
	const char *name;
	void (*fire)(struct sim_gt *gt, const cJSON *event);
	const char *keys;
} kinds[] = {
	{ "overflow", force_overflow, KEYS "xe_cores records " },
	{ "engine_reset", reset_engine, KEYS "harmless scanned uncounted " },
	{ "full_reset", reset_fully, KEYS "harmless scanned " },
	{ "starve", starve_worker, KEYS "ms " },
	{ "devcoredump", hang, KEYS },
	{ "wedge", wedge, KEYS },
	{ "unplug", unplug, KEYS "silent " },
	{ "read_error", fail_reads, KEYS "errno count " },
	{ "open_error", fail_opens, KEYS "errno " },
	{ "frequency", change_frequency, KEYS "mhz throttle " },
};

void sim_fire_event(struct sim_gt *gt, const cJSON *event)
{
	const char *name = sim_string(event, "event", "");
	for (size_t i = 0; i < SIM_COUNT(kinds); i++) {
		if (strcmp(kinds[i].name, name) != 0)
			continue;
		sim_check_keys(event, kinds[i].keys);
		if (sim_state(gt->gpu, "unplugged"))
			return;
		/* Logged first, so that no effect is earlier than its time. Drops log themselves.
		 */
		if (kinds[i].fire != force_overflow)
			sim_log(gt, name, "%s", "");
		kinds[i].fire(gt, event);
		return;
	}
	sim_die("unknown event %s", name);
}
