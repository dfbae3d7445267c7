/*
 * Carries reads and events to the writing thread. The driver reads straight into its memory, which
 * is reused as soon as it has been written: while the writer keeps up, the same few pages serve.
 */
#pragma once

#include "capture/thread.h"
#include "trace/trace.h"

#define EUSTALL_QUEUE_BYTES (256 << 20)

struct eustall_slab;

struct eustall_entry {
	struct eustall_entry *next;
	/** Its kind is 0 in the entry of a read; its stream is always set. */
	struct eustall_event event;
	struct eustall_read read;
	uint8_t *records;
	uint64_t samples;

	/* The queue's own. */
	struct eustall_slab *slab;
	int64_t horizon_ns;
	char text[];
};

struct eustall_queue {
	struct eustall_lock lock;
	struct eustall_entry *first;
	struct eustall_entry *last;
	/** Everything up to this time has been pushed. */
	int64_t horizon_ns;
	bool closed;

	size_t read_bytes;
	size_t used_bytes;
	struct eustall_slab *current;
	struct eustall_slab *spares;
	size_t spare_count;
	/** The fewest spares that there were since the last trim. */
	size_t unneeded_count;
};

void eustall_queue_init(struct eustall_queue *queue);
void eustall_queue_deinit(struct eustall_queue *queue);

/** Set the size of the largest read, and set aside memory for the first. */
struct eustall_error *eustall_queue_prepare(struct eustall_queue *queue, size_t read_bytes);

/** Space for one read, or NULL if the queue is full. For one thread only. */
uint8_t *eustall_queue_room(struct eustall_queue *queue);

/*
 * These make an entry, which is the caller's until it is pushed. They give NULL without memory.
 * The records of a read must lie in the latest room.
 */
struct eustall_entry *eustall_queue_new_read(struct eustall_queue *queue, uint32_t stream,
					     const struct eustall_read *read);
struct eustall_entry *eustall_queue_new_event(struct eustall_queue *queue,
					      const struct eustall_event *event);

void eustall_queue_push(struct eustall_queue *queue, struct eustall_entry *entry);
void eustall_queue_advance(struct eustall_queue *queue, int64_t horizon_ns);
void eustall_queue_close(struct eustall_queue *queue);

/**
 * Wait for an entry until a CLOCK_MONOTONIC time.
 *
 * @param[out] ret NULL if none came. Give it back with eustall_queue_release().
 * @param[out] horizon_ns Everything up to this time came out before this call.
 * @return false once the queue is closed and empty.
 */
bool eustall_queue_pop(struct eustall_queue *queue, int64_t deadline_ns, struct eustall_entry **ret,
		       int64_t *horizon_ns);
void eustall_queue_release(struct eustall_queue *queue, struct eustall_entry *entry);

/** Give back the memory that was not needed since the last call. */
void eustall_queue_trim(struct eustall_queue *queue);
