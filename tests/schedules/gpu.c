/* Rings, a worker and resets on a scripted clock, behind the interface of lib/record/device. */
#include "gpu.h"

#include <errno.h>

#include "base/clock.h"
#include "device/monitor.h"
#include "unit.h"

#define CALL_NS 20000
#define MAX_STALL_MS 300
#define NO_RECORD SIZE_MAX
#define PID 100

struct ring {
	uint8_t memory[RING_RECORDS][EUSTALL_RECORD_BYTES];
	/** The record that was last written to each slot. */
	size_t records[RING_RECORDS];
	/* The hardware's pointers and the driver's copies count two laps. */
	int write, read, driver_write, driver_read;
	bool dropped, driver_dropped;
	double owed;
};

struct eustall_stream {
	int tile;
	struct ring rings[CORES];
	bool is_enabled, is_dead, pollin, told_drop, tells_reset;
	int64_t time_ns, starved_until_ns, failing_until_ns;
	/** When the driver counts the latest engine reset. */
	int64_t engine_resets, counted_ns;
};

struct gpu gpu;

static struct {
	const struct schedule *schedule;
	void (*on_tick)(void);
	uint64_t random;
	int64_t tick_ms, step_end_ms;
	const struct step *step, *next_step;
	int64_t busy_ns, full_resets, hangs;
	struct eustall_gt gts[MAX_TILES];
	struct eustall_stream streams[MAX_TILES];
} state;

uint64_t next_random(uint64_t *random)
{
	uint64_t value = *random += UINT64_C(0x9e3779b97f4a7c15);
	value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
	return value ^ value >> 31;
}

static bool is_i915(void)
{
	return state.schedule->driver >= I915;
}

static bool selects(unsigned mask, int index)
{
	return !mask || mask >> index & 1;
}

static void lose_if_unread(const struct eustall_stream *stream, size_t record)
{
	struct true_record *records = gpu.truths[stream->tile].records.items;
	if (record != NO_RECORD && records[record].fate == UNREAD)
		records[record].fate = LOST;
}

static void encode(const struct step *work, uint8_t *raw)
{
	uint64_t random = work->addresses == 1 ? 0 : next_random(&state.random);
	/* Each step has code of its own, far from the others'. */
	uint64_t base = (uint64_t)(work - state.schedule->steps + 1) << 21;
	struct eustall_record record = { base + 2 * ((random & 0xffff) % (work->addresses ?: 64)) };
	record.counts[EUSTALL_REASON_SBID] = 1 + (random >> 16 & 3);
	record.counts[EUSTALL_REASON_ACTIVE] = random >> 20 & 1;
	uint8_t whole[EUSTALL_RECORD_BYTES];
	eustall_record_encode(state.gts->layout, &record, whole);
	enum unused_bytes unused = state.schedule->unused_bytes;
	whole[40] = unused == UNUSED_ONE_BIT;
	for (int i = 24; unused == UNUSED_NOISE && i < EUSTALL_RECORD_BYTES; i += 8)
		eustall_store_le(whole + i, next_random(&state.random), 8);
	memcpy(raw, whole, unused == UNUSED_UNTOUCHED ? 24 : sizeof(whole));
}

static void produce(struct eustall_stream *stream, struct ring *ring, const struct step *work)
{
	struct truth *truth = &gpu.truths[stream->tile];
	bool is_full =
		(ring->write - ring->read + 2 * RING_RECORDS) % (2 * RING_RECORDS) >= RING_RECORDS;
	bool samples = stream->is_enabled && !stream->is_dead;
	assert_ok(EUSTALL_APPEND(
		&truth->records,
		(struct true_record){ gpu.now_ns, samples && !is_full ? UNREAD : LOST }));
	ring->dropped |= samples && is_full;
	if (!samples || is_full)
		return;
	int slot = ring->write % RING_RECORDS;
	lose_if_unread(stream, ring->records[slot]);
	ring->records[slot] = truth->records.count - 1;
	encode(work, ring->memory[slot]);
	ring->write = (ring->write + 1) % (2 * RING_RECORDS);
}

static void look_at_ring(struct eustall_stream *stream, struct ring *ring)
{
	/* i915 notices that the pointers were zeroed only if both are in the same lap. */
	if (is_i915() && ring->write < ring->driver_read &&
	    ring->write / RING_RECORDS == ring->driver_read / RING_RECORDS)
		ring->driver_read = ring->read;
	ring->driver_write = ring->write;
	ring->driver_dropped = ring->dropped;
	stream->pollin |= ring->driver_write != ring->driver_read;
}

static void run_worker(struct eustall_stream *stream)
{
	if (!stream->is_enabled || gpu.now_ns < stream->starved_until_ns)
		return;
	stream->tells_reset = stream->is_dead && state.schedule->driver == XE_TELLING;
	stream->pollin |= stream->tells_reset;
	for (int core = 0; core < CORES && !stream->tells_reset; core++)
		look_at_ring(stream, &stream->rings[core]);
}

static void reset(struct eustall_stream *stream, const struct step *step)
{
	if (is_i915() && step->kind == FULL_RESET) {
		stream->is_dead = true;
		return;
	}
	stream->is_dead = !is_i915() && stream->is_enabled;
	if (is_i915() && !step->is_uncounted) {
		stream->engine_resets++;
		stream->counted_ns = gpu.now_ns + step->ms * EUSTALL_MS;
	}
	bool is_torn = step->scanned && state.schedule->driver == XE_SILENT && stream->is_enabled;
	for (int core = 0; core < CORES; core++) {
		struct ring *ring = &stream->rings[core];
		if (is_torn && core < step->scanned)
			look_at_ring(stream, ring);
		ring->write = ring->read = ring->dropped = 0;
		if (is_torn && core >= step->scanned)
			look_at_ring(stream, ring);
	}
}

static void begin_step(const struct step *step)
{
	int64_t until_ns = gpu.now_ns + step->ms * EUSTALL_MS;
	for (size_t tile = 0; tile < gpu.device.gts.count; tile++) {
		struct eustall_stream *stream = &state.streams[tile];
		if (!selects(step->tiles, (int)tile))
			continue;
		if (step->kind == STARVE_WORKER)
			stream->starved_until_ns = until_ns;
		else if (step->kind == FAIL_READS)
			stream->failing_until_ns = until_ns;
		else if (step->kind == ENGINE_RESET || step->kind == FULL_RESET)
			reset(stream, step);
	}
	state.full_resets += step->kind == FULL_RESET;
	state.hangs += step->kind == HANG;
	if (step->kind == STALL_READER)
		gpu.stalled_until_ns = until_ns;
	else if (step->kind == LAUNCH)
		gpu.launched_ns = gpu.now_ns;
	else if (step->kind == PAUSE || step->kind == RESUME)
		gpu.is_paused = step->kind == PAUSE;
	else if (step->kind == WORK || step->kind == REST || step->kind == BUSY)
		state.step_end_ms = state.tick_ms + step->ms;
	gpu.is_over = step->kind == END;
	state.step = step;
}

static void tick(void)
{
	while (!gpu.is_over && state.tick_ms >= state.step_end_ms)
		begin_step(state.next_step++);
	const struct step *step = state.step;
	if (step->kind == WORK || step->kind == BUSY)
		state.busy_ns += EUSTALL_MS;
	if (step->kind == WORK)
		gpu.work_end_ns = gpu.now_ns;
	for (size_t tile = 0; tile < gpu.device.gts.count; tile++) {
		struct eustall_stream *stream = &state.streams[tile];
		if (state.tick_ms % (state.schedule->worker_period_ms ?: 5) == 0)
			run_worker(stream);
		for (int core = 0; step->kind == WORK && core < CORES; core++) {
			struct ring *ring = &stream->rings[core];
			if (!selects(step->tiles, (int)tile) || !selects(step->cores, core))
				continue;
			/* Xe-cores differ a little, so that their pointers drift apart. */
			ring->owed += step->pace * (1 - 0.03 * core);
			for (; ring->owed >= 1; ring->owed--)
				produce(stream, ring, step);
		}
	}
	state.on_tick();
}

void gpu_advance(int64_t until_ns)
{
	while ((state.tick_ms + 1) * EUSTALL_MS <= until_ns) {
		gpu.now_ns = ++state.tick_ms * EUSTALL_MS;
		tick();
	}
	gpu.now_ns = EUSTALL_MAX(gpu.now_ns, until_ns);
}

static void spend_time(void)
{
	bool stalls =
		(double)(next_random(&state.random) >> 11) * 0x1p-53 < state.schedule->stall_chance;
	int64_t stall_ms = stalls ? (int64_t)(next_random(&state.random) % MAX_STALL_MS) : 0;
	gpu_advance(gpu.now_ns + CALL_NS + stall_ms * EUSTALL_MS);
}

static void end_call(struct eustall_stream *stream)
{
	spend_time();
	stream->time_ns = gpu.now_ns;
}

static void fill_ring(struct ring *ring)
{
	enum old_memory old = state.schedule->old_memory;
	for (int slot = 0; slot < RING_RECORDS; slot++) {
		uint8_t *raw = memset(ring->memory[slot], 0, EUSTALL_RECORD_BYTES);
		ring->records[slot] = NO_RECORD;
		bool has_text = old == OLD_TEXT || (old == OLD_SPARSE && slot / 64 % 8 == 7);
		for (int i = 0; has_text && i < EUSTALL_RECORD_BYTES; i += 16)
			memcpy(raw + i, OLD_WORDS, 16);
		for (int i = 0; old == OLD_SMALL_INTEGERS && i < EUSTALL_RECORD_BYTES; i += 4)
			raw[i] = OLD_INTEGER;
	}
}

/* As both drivers do: xe at ENABLE, and i915 when it opens a stream. */
static void skip_unread(struct eustall_stream *stream)
{
	for (struct ring *ring = stream->rings; ring < stream->rings + CORES; ring++) {
		ring->read = ring->driver_read = ring->driver_write = ring->write;
		ring->dropped = ring->driver_dropped = false;
		for (int slot = 0; slot < RING_RECORDS; slot++)
			lose_if_unread(stream, ring->records[slot]);
	}
	stream->is_dead = stream->tells_reset = stream->told_drop = false;
}

void gpu_init(const struct schedule *schedule, void (*on_tick)(void))
{
	static const uint32_t flags[] = {
		[XE_SILENT] =
			EUSTALL_GT_COUNTS_HANGS | EUSTALL_GT_HIDES_RESETS | EUSTALL_GT_REPLAYS,
		[XE_TELLING] = EUSTALL_GT_COUNTS_HANGS,
		[I915] = EUSTALL_GT_HIDES_RESETS,
		[I915_ROOT] = EUSTALL_GT_COUNTS_FULL_RESETS,
	};
	memset(&state, 0, sizeof(state));
	state.schedule = schedule;
	state.on_tick = on_tick;
	state.random = schedule->seed;
	state.next_step = schedule->steps;
	gpu = (struct gpu){ .device.gts = { state.gts, .count = 1 + schedule->has_two_tiles } };
	for (size_t tile = 0; tile < gpu.device.gts.count; tile++) {
		state.gts[tile] = (struct eustall_gt){
			.id = (uint16_t)tile,
			.tile = (uint16_t)tile,
			.layout = is_i915() ? EUSTALL_LAYOUT_PVC : EUSTALL_LAYOUT_XE2,
			.reference_clock_hz = 19200000,
			.ring_bytes = RING_RECORDS * EUSTALL_RECORD_BYTES,
			.flags = flags[schedule->driver],
			.topology = { 1,
				      CORES,
				      8,
				      1,
				      1,
				      2,
				      1,
				      8,
				      .size_bytes = 2 + CORES,
				      { 1, (1 << CORES) - 1, 0xff, 0xff, 0xff } },
		};
		if (is_i915())
			state.gts[tile].flags |= EUSTALL_GT_NAMES_XE_CORES |
						 EUSTALL_GT_COUNTS_ENGINE_RESETS |
						 EUSTALL_GT_REPLAYS_AND_GOES_ON;
		struct eustall_stream *stream = &state.streams[tile];
		stream->tile = (int)tile;
		for (int core = 0; core < CORES; core++) {
			fill_ring(&stream->rings[core]);
			stream->rings[core].write = schedule->ring_starts[core];
		}
		skip_unread(stream);
	}
}

void gpu_deinit(void)
{
	for (int tile = 0; tile < MAX_TILES; tile++) {
		free(gpu.truths[tile].records.items);
		free(gpu.truths[tile].reads.items);
	}
}

bool gpu_is_ready(int fd)
{
	return state.streams[fd].pollin;
}

struct eustall_error *eustall_stream_open(struct eustall_device *device, size_t gt_index,
					  uint32_t rate_cycles, struct eustall_stream **ret)
{
	(void)device, (void)rate_cycles;
	*ret = &state.streams[gt_index];
	return NULL;
}

void eustall_stream_close(struct eustall_stream *stream)
{
	if (stream)
		stream->is_enabled = false;
}

int eustall_stream_fd(const struct eustall_stream *stream)
{
	return stream->tile;
}

size_t eustall_stream_buffer_bytes(const struct eustall_stream *stream)
{
	return CORES * sizeof(stream->rings->memory);
}

int64_t eustall_stream_time_ns(const struct eustall_stream *stream)
{
	return stream->time_ns;
}

struct eustall_error *eustall_stream_enable(struct eustall_stream *stream)
{
	/* The command starts only once every stream is on. */
	if (gpu.now_ns)
		spend_time();
	if (!is_i915())
		skip_unread(stream);
	stream->is_enabled = true;
	if (gpu.now_ns)
		end_call(stream);
	return NULL;
}

struct eustall_error *eustall_stream_disable(struct eustall_stream *stream)
{
	spend_time();
	stream->is_enabled = false;
	end_call(stream);
	return NULL;
}

struct eustall_error *eustall_stream_restart(struct eustall_stream *stream)
{
	gpu.truths[stream->tile].restarts++;
	assert_ok(eustall_stream_disable(stream));
	skip_unread(stream);
	for (int core = 0; is_i915() && core < CORES; core++)
		fill_ring(&stream->rings[core]);
	return eustall_stream_enable(stream);
}

static void account(struct truth *truth, struct true_read *read, size_t record, const uint8_t *raw)
{
	if (record != NO_RECORD && truth->records.items[record].fate == UNREAD) {
		truth->records.items[record].fate = DELIVERED;
		truth->records.items[record].read = truth->reads.count;
		read->real++;
		return;
	}
	read->old++;
	read->replayed += record != NO_RECORD || *raw;
}

static size_t take_ring(struct eustall_stream *stream, int core, uint8_t *out,
			struct true_read *read)
{
	struct ring *ring = &stream->rings[core];
	/* Whole pointers only tell empty from full, so a zeroed one yields the rest of the ring. */
	int count = (ring->driver_write - ring->driver_read + 2 * RING_RECORDS) % RING_RECORDS;
	if (!count && ring->driver_write != ring->driver_read)
		count = RING_RECORDS;
	for (int i = 0; i < count; i++, out += EUSTALL_RECORD_BYTES) {
		int slot = (ring->driver_read + i) % RING_RECORDS;
		memcpy(out, ring->memory[slot], EUSTALL_RECORD_BYTES);
		account(&gpu.truths[stream->tile], read, ring->records[slot], out);
		if (is_i915())
			eustall_store_le(out + 48, (unsigned)core | ring->driver_dropped << 24, 4);
	}
	ring->driver_read = (ring->driver_read + count) % (2 * RING_RECORDS);
	if (count)
		ring->read = ring->driver_read;
	if (ring->driver_dropped && (count || !is_i915()))
		ring->dropped = ring->driver_dropped = false;
	return (size_t)count;
}

static struct eustall_stream_result read_rings(struct eustall_stream *stream, uint8_t *buffer,
					       struct true_read *read)
{
	if (gpu.now_ns < stream->failing_until_ns)
		return (struct eustall_stream_result){ EUSTALL_STREAM_FAILED, 0, EFAULT };
	if (stream->tells_reset)
		return (struct eustall_stream_result){ EUSTALL_STREAM_RESET, 0, ENODEV };
	stream->pollin = false;
	bool dropped = false;
	for (int core = 0; core < CORES; core++)
		dropped |= stream->rings[core].driver_dropped;
	stream->told_drop = dropped && !stream->told_drop && !is_i915();
	if (stream->told_drop)
		return (struct eustall_stream_result){ EUSTALL_STREAM_OVERFLOW, 0, EIO };
	size_t count = 0;
	for (int core = 0; core < CORES; core++)
		count += take_ring(stream, core, buffer + count * EUSTALL_RECORD_BYTES, read);
	if (!count)
		return (struct eustall_stream_result){ EUSTALL_STREAM_EMPTY, 0, EAGAIN };
	return (struct eustall_stream_result){ dropped && is_i915() ? EUSTALL_STREAM_OVERFLOW
								    : EUSTALL_STREAM_DATA,
					       count };
}

static int64_t engine_resets(const struct eustall_stream *stream)
{
	return is_i915() ? stream->engine_resets - (gpu.now_ns < stream->counted_ns)
			 : EUSTALL_UNKNOWN_COUNT;
}

struct eustall_stream_result eustall_stream_read(struct eustall_stream *stream, uint8_t *buffer,
						 size_t size_bytes)
{
	assert_true(stream->is_enabled && size_bytes >= eustall_stream_buffer_bytes(stream));
	struct truth *truth = &gpu.truths[stream->tile];
	struct true_read read = { 0 };
	gpu_advance(gpu.now_ns + 1);
	int64_t start_ns = gpu.now_ns;
	spend_time();
	struct eustall_stream_result result = read_rings(stream, buffer, &read);
	end_call(stream);
	result.start_ns = start_ns;
	result.engine_resets = result.record_count ? engine_resets(stream) : EUSTALL_UNKNOWN_COUNT;
	read.time_ns = gpu.now_ns;
	truth->read_calls++;
	if (result.record_count)
		assert_ok(EUSTALL_APPEND(&truth->reads, read));
	return result;
}

struct eustall_gt_health eustall_device_health(struct eustall_device *device, size_t gt_index)
{
	(void)device;
	return (struct eustall_gt_health){
		engine_resets(&state.streams[gt_index]),
		state.schedule->driver == I915_ROOT ? state.full_resets : EUSTALL_UNKNOWN_COUNT,
		is_i915() ? EUSTALL_UNKNOWN_COUNT : state.hangs,
	};
}

struct eustall_gt_clock eustall_device_clock(struct eustall_device *device, size_t gt_index)
{
	(void)device, (void)gt_index;
	return (struct eustall_gt_clock){ -1 };
}

struct eustall_error *eustall_device_clients(struct eustall_device *device,
					     struct eustall_clients *clients)
{
	struct eustall_client client = { .id = 1, .pid = PID };
	clients->list.count = 0;
	return eustall_device_refresh_client(device, &client)
		       ? EUSTALL_APPEND(&clients->list, client)
		       : NULL;
}

struct eustall_error *eustall_device_has_display(const struct eustall_device *device, bool *ret)
{
	(void)device;
	*ret = false;
	return NULL;
}

bool eustall_device_refresh_client(const struct eustall_device *device,
				   struct eustall_client *client)
{
	(void)device;
	client->busy_ns = state.schedule->has_dead_counters ? 0 : (uint64_t)state.busy_ns;
	return !state.schedule->is_unseen;
}
