#include "capture/unwritten.h"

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
