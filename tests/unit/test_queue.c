#include "capture/queue.h"
#include "unit.h"

#define MIB ((size_t)1 << 20)
#define LARGEST_READ_BYTES (32 * MIB)

/* Fill the queue and empty it. Returns how much of the memory had never been used before. */
static size_t cycle(struct eustall_queue *queue, size_t read_bytes)
{
	size_t fresh_bytes = 0;
	struct eustall_read read = { .record_count = read_bytes / EUSTALL_RECORD_BYTES };
	for (uint8_t *room; (room = eustall_queue_room(queue));) {
		for (size_t at = 0; at < read_bytes; at += MIB) {
			fresh_bytes += room[at] ? 0 : MIB;
			room[at] = 1;
		}
		eustall_queue_push(queue, eustall_queue_new_read(queue, 0, &read));
	}
	int64_t horizon_ns;
	for (struct eustall_entry *entry;
	     eustall_queue_pop(queue, 0, &entry, &horizon_ns) && entry;)
		eustall_queue_release(queue, entry);
	return fresh_bytes;
}

TEST(memory_stays_within_the_bound_when_small_reads_follow_large_ones)
{
	struct eustall_queue queue;
	eustall_queue_init(&queue);
	assert_ok(eustall_queue_prepare(&queue, LARGEST_READ_BYTES));
	size_t resident_bytes = cycle(&queue, LARGEST_READ_BYTES);
	resident_bytes += cycle(&queue, MIB);
	assert_between(resident_bytes, EUSTALL_QUEUE_BYTES / 2, EUSTALL_QUEUE_BYTES);
	eustall_queue_deinit(&queue);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(memory_stays_within_the_bound_when_small_reads_follow_large_ones),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
