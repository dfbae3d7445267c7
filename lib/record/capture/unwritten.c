#include "capture/unwritten.h"

/* One blank record could be real, a run of them hardly. */
#define MIN_BLANK_RECORDS 16

static uint64_t word_at(const uint8_t *record, size_t offset)
{
	return eustall_load_le(record + offset, 8);
}

bool eustall_looks_unwritten(const uint8_t *records, size_t count)
{
	uint64_t fields = 0;
	uint64_t unused = 0;
	for (size_t i = 0; i < count; i++, records += EUSTALL_RECORD_BYTES) {
		fields |= word_at(records, 0) | word_at(records, 8) | word_at(records, 16);
		/* Intel's runtime reserves bytes 48 to 51 for the Xe-core and flags. */
		unused |= word_at(records, 24) | word_at(records, 32) | word_at(records, 40) |
			  word_at(records, 48) >> 32 | word_at(records, 56);
	}
	return unused || (!fields && count >= MIN_BLANK_RECORDS);
}

static void release(struct eustall_shared_state *shared, struct eustall_entry *entry)
{
	{
		EUSTALL_HOLD(&shared->lock);
		shared->status.samples += entry->samples;
	}
	eustall_queue_push(&shared->queue, entry);
}

void eustall_unwritten_submit(struct eustall_unwritten_filter *filter,
			      struct eustall_shared_state *shared, struct eustall_entry *entry,
			      bool looks_unwritten)
{
	if (filter->held_count && !entry->read.record_count) {
		/* It may not overtake them, and its error has an event of its own. */
		eustall_queue_release(&shared->queue, entry);
	} else if (filter->held_count == EUSTALL_MAX_REPLAY_READS) {
		for (size_t i = 0; i < filter->held_count; i++)
			release(shared, filter->held[i]);
		release(shared, entry);
		*filter = (struct eustall_unwritten_filter){ .is_on = false };
	} else if (filter->held_count || looks_unwritten) {
		filter->held[filter->held_count++] = entry;
	} else {
		release(shared, entry);
	}
}

void eustall_unwritten_withhold(struct eustall_unwritten_filter *filter,
				struct eustall_shared_state *shared)
{
	for (size_t i = 0; i < filter->held_count; i++) {
		struct eustall_entry *entry = filter->held[i];
		struct eustall_event event = { EUSTALL_EVENT_UNWRITTEN, entry->event.stream,
					       entry->read.since_ns, entry->read.time_ns,
					       entry->read.record_count };
		eustall_queue_release(&shared->queue, entry);
		eustall_shared_emit(shared, &event);
	}
	filter->held_count = 0;
}
