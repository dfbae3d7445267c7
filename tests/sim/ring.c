/* One ring per Xe-core: what the hardware puts in and what a read takes out. */
#include "sim.h"

#include <string.h>

enum {
	PAGE_BYTES = 4096,
	TRAILER_SUBSLICE = 48,
	TRAILER_FLAGS = 50,
	TRAILER_OVERFLOW = 0x100
};

bool sim_is_sampling(const struct sim_gt *gt)
{
	return gt->stream && gt->stream->enabled && gt->stream->sampling;
}

/* In records. */
size_t sim_ring_room(const struct sim_gt *gt, int core)
{
	const struct sim_ring *ring = &gt->stream->rings[core];
	size_t size = gt->stream->ring_bytes;
	size_t used = (ring->write + 2 * size - ring->read) % (2 * size);
	return (size - used) / gt->gpu->record_bytes - ring->flood_records;
}

/*
 * The driver compares whole pointers only to tell empty from full, and otherwise works on offsets.
 * A zeroed write pointer therefore yields the rest of the ring, and perhaps all of it once more.
 */
size_t sim_ring_visible_bytes(const struct sim_stream *stream, const struct sim_ring *ring)
{
	if (ring->read == ring->seen_write)
		return 0;
	size_t read = ring->read % stream->ring_bytes;
	size_t write = ring->seen_write % stream->ring_bytes;
	return write > read ? write - read : stream->ring_bytes - read + write;
}

void sim_ring_drop(struct sim_gt *gt, int core, const struct sim_record *record)
{
	sim_tally_add(gt, SIM_GENERATED, record);
	sim_tally_add(gt, SIM_DROPPED, record);
	gt->stream->rings[core].drop = true;
	gt->newly_dropped++;
}

void sim_ring_put(struct sim_gt *gt, int core, const struct sim_record *record)
{
	if (!sim_is_sampling(gt)) {
		sim_tally_add(gt, SIM_UNSAMPLED, record);
		gt->newly_missed++;
		return;
	}
	if (!sim_ring_room(gt, core)) {
		sim_ring_drop(gt, core, record);
		return;
	}
	struct sim_ring *ring = &gt->stream->rings[core];
	size_t offset = ring->write % gt->stream->ring_bytes;
	sim_tally_add(gt, SIM_GENERATED, record);
	sim_record_encode(gt, record, ring->bytes + offset);
	ring->slots[offset / gt->gpu->record_bytes] = *record;
	ring->slots[offset / gt->gpu->record_bytes].ever_written = true;
	ring->write = (ring->write + gt->gpu->record_bytes) % (2 * gt->stream->ring_bytes);
	ring->unread_records++;
}

void sim_ring_flood(struct sim_gt *gt, int core, size_t records)
{
	if (!sim_is_sampling(gt)) {
		gt->tally->records[SIM_UNSAMPLED] += records;
		return;
	}
	struct sim_ring *ring = &gt->stream->rings[core];
	size_t kept = sim_min(records, sim_ring_room(gt, core));
	ring->flood_records += kept;
	ring->drop |= kept < records;
	gt->tally->records[SIM_GENERATED] += records;
	gt->tally->records[SIM_DROPPED] += records - kept;
	gt->newly_dropped += records - kept;
}

static void write_trailer(const struct sim_gt *gt, int core, uint8_t *record)
{
	if (gt->gpu->driver != SIM_I915_OOT)
		return;
	bool overflow = gt->stream->rings[core].seen_drop;
	sim_store(record, TRAILER_SUBSLICE, 2, (uint64_t)core);
	sim_store(record, TRAILER_FLAGS, 2, overflow ? TRAILER_OVERFLOW : 0);
}

static void count_taken(struct sim_gt *gt, int core, struct sim_record *slot)
{
	if (!slot->unread) {
		sim_tally_add(gt, SIM_REPLAYED, slot);
		return;
	}
	slot->unread = false;
	gt->stream->rings[core].unread_records--;
	sim_tally_add(gt, SIM_DELIVERED, slot);
	if (gt->stream->replaying)
		sim_tally_add(gt, SIM_DELIVERED_IN_REPLAY, slot);
	gt->tally->cores[core].records++;
	gt->tally->cores[core].samples += sim_record_samples(slot);
}

/* The kernel does not clear a ring. Its old contents are made only once someone can see them. */
static void show_old_contents(const struct sim_gt *gt, struct sim_ring *ring, size_t offset)
{
	static const char words[] = "Another user's private words. ";
	size_t period = gt->gpu->dirty_page_period;
	if (ring->slots[offset / gt->gpu->record_bytes].ever_written || !period ||
	    offset / PAGE_BYTES % period != period - 1)
		return;
	for (size_t i = offset; i < offset + gt->gpu->record_bytes; i++)
		ring->bytes[i] = words[i % strlen(words)];
}

static size_t take_records(struct sim_gt *gt, int core, uint8_t *out, size_t size)
{
	struct sim_ring *ring = &gt->stream->rings[core];
	size_t record_bytes = gt->gpu->record_bytes;
	size = sim_min(size, sim_ring_visible_bytes(gt->stream, ring));

	for (size_t done = 0; done < size;) {
		size_t offset = ring->read % gt->stream->ring_bytes;
		size_t within = offset % record_bytes;
		size_t piece = sim_min(record_bytes - within, size - done);
		show_old_contents(gt, ring, offset - within);
		write_trailer(gt, core, ring->bytes + offset - within);
		memcpy(out + done, ring->bytes + offset, piece);
		if (within + piece == record_bytes)
			count_taken(gt, core, &ring->slots[offset / record_bytes]);
		ring->read = (ring->read + piece) % (2 * gt->stream->ring_bytes);
		done += piece;
	}
	return size;
}

static size_t take_flood(struct sim_gt *gt, int core, uint8_t *out, size_t size)
{
	struct sim_ring *ring = &gt->stream->rings[core];
	size_t record_bytes = gt->gpu->record_bytes;
	size_t records = sim_min(size / record_bytes, ring->flood_records);

	for (size_t done = 0; done < records;) {
		size_t run = sim_min(records - done, gt->pool_records - gt->pool_next);
		memcpy(out + done * record_bytes, gt->pool + gt->pool_next * record_bytes,
		       run * record_bytes);
		gt->pool_next = (gt->pool_next + run) % gt->pool_records;
		done += run;
	}
	for (size_t i = 0; gt->gpu->driver == SIM_I915_OOT && i < records; i++)
		write_trailer(gt, core, out + i * record_bytes);
	ring->flood_records -= records;
	gt->tally->records[SIM_DELIVERED] += records;
	gt->tally->cores[core].records += records;
	return records * record_bytes;
}

size_t sim_ring_take(struct sim_gt *gt, int core, uint8_t *out, size_t size)
{
	struct sim_ring *ring = &gt->stream->rings[core];
	size_t taken = take_records(gt, core, out, size);
	taken += take_flood(gt, core, out + taken, size - taken);

	/* i915 can report a drop only inside a record. */
	if (ring->seen_drop && (taken || gt->gpu->driver == SIM_XE)) {
		ring->drop = ring->seen_drop = false;
		gt->tally->cores[core].overflows++;
	}
	return taken;
}

static void discard_slot(struct sim_gt *gt, struct sim_ring *ring, size_t index, enum sim_fate fate)
{
	if (!ring->slots[index].unread)
		return;
	ring->slots[index].unread = false;
	ring->unread_records--;
	sim_tally_add(gt, fate, &ring->slots[index]);
	gt->newly_missed++;
}

void sim_rings_discard(struct sim_gt *gt, enum sim_fate fate)
{
	size_t slot_count = gt->stream->ring_bytes / gt->gpu->record_bytes;
	for (int i = 0; i < gt->core_count; i++) {
		struct sim_ring *ring = &gt->stream->rings[gt->cores[i]];
		for (size_t n = ring->read / gt->gpu->record_bytes; ring->unread_records; n++)
			discard_slot(gt, ring, n % slot_count, fate);
		gt->tally->records[fate] += ring->flood_records;
		ring->flood_records = 0;
		ring->read = ring->seen_write = ring->write;
		ring->drop = ring->seen_drop = false;
	}
	sim_log_drops(gt);
}

/*
 * The firmware turns sampling on again, with both pointers at zero. The driver notices that only if
 * its own read pointer is in the first lap. Otherwise it delivers the rest of the ring, and goes
 * on.
 */
void sim_rings_zero_i915_pointers(struct sim_gt *gt)
{
	size_t size = gt->stream->ring_bytes;
	for (int i = 0; i < gt->core_count; i++) {
		struct sim_ring *ring = &gt->stream->rings[gt->cores[i]];
		bool is_noticed = ring->read < size;
		size_t skipped = (is_noticed ? size : ring->read - size) / gt->gpu->record_bytes;
		for (size_t n = 0; n < skipped && ring->unread_records; n++)
			discard_slot(gt, ring, n, SIM_LOST_AT_RESET);
		ring->write = 0;
		ring->read = ring->seen_write = is_noticed ? 0 : ring->read;
		ring->drop = ring->seen_drop = false;
	}
	sim_log_drops(gt);
}
