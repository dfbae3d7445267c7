#include "capture/queue.h"

#include <sys/mman.h>

/* A new slab takes reads until it holds this much. */
#define SLAB_FILL_BYTES (4 << 20)
/* Events have this much to themselves, so that a full queue can still say that it was full. */
#define EVENT_RESERVE_BYTES (8 << 20)

struct eustall_slab {
	struct eustall_slab *next;
	size_t used_bytes;
	/** The most that it ever held. So much of it is resident. */
	size_t touched_bytes;
	size_t last_read_bytes;
	size_t entry_count;
	_Alignas(EUSTALL_RECORD_BYTES) uint8_t data[];
};

static size_t slab_bytes(const struct eustall_queue *queue)
{
	return sizeof(struct eustall_slab) + SLAB_FILL_BYTES + 2 * queue->read_bytes;
}

/* Pages left resident by a large read are used up first, or memory would far outgrow the queue. */
static bool slab_is_full(const struct eustall_queue *queue, const struct eustall_slab *slab)
{
	return slab->used_bytes > SLAB_FILL_BYTES &&
	       (slab->used_bytes + slab->last_read_bytes > slab->touched_bytes ||
		slab->used_bytes > SLAB_FILL_BYTES + queue->read_bytes);
}

static struct eustall_slab *map_slab(const struct eustall_queue *queue)
{
	void *slab = mmap(NULL, slab_bytes(queue), PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (slab == MAP_FAILED)
		return NULL;
	return slab;
}

static struct eustall_slab *take_spare(struct eustall_queue *queue)
{
	struct eustall_slab *slab = queue->spares;
	if (slab) {
		queue->spares = slab->next;
		queue->spare_count--;
		queue->unneeded_count = EUSTALL_MIN(queue->unneeded_count, queue->spare_count);
	}
	return slab;
}

void eustall_queue_init(struct eustall_queue *queue)
{
	*queue = (struct eustall_queue){ 0 };
	eustall_lock_init(&queue->lock);
}

void eustall_queue_deinit(struct eustall_queue *queue)
{
	for (struct eustall_entry *entry; (entry = queue->first);) {
		queue->first = entry->next;
		eustall_queue_release(queue, entry);
	}
	queue->unneeded_count = queue->spare_count;
	eustall_queue_trim(queue);
	if (queue->current)
		munmap(queue->current, slab_bytes(queue));
	eustall_lock_deinit(&queue->lock);
}

struct eustall_error *eustall_queue_prepare(struct eustall_queue *queue, size_t read_bytes)
{
	queue->read_bytes = read_bytes;
	queue->current = map_slab(queue);
	if (!queue->current)
		return eustall_error_nomem();
	/*
	 * A late read is a large one. If it must also fault its pages in, which in a virtual
	 * machine can be slower than records come, the next is later still, until the rings
	 * overflow.
	 */
	queue->current->touched_bytes = SLAB_FILL_BYTES + read_bytes;
	memset(queue->current->data, 0, queue->current->touched_bytes);
	return NULL;
}

uint8_t *eustall_queue_room(struct eustall_queue *queue)
{
	EUSTALL_HOLD(&queue->lock);
	if (queue->current->entry_count &&
	    queue->used_bytes + queue->read_bytes > EUSTALL_QUEUE_BYTES - EVENT_RESERVE_BYTES)
		return NULL;
	if (queue->current->entry_count && slab_is_full(queue, queue->current)) {
		struct eustall_slab *fresh = queue->spares ? take_spare(queue) : map_slab(queue);
		if (!fresh)
			return NULL;
		queue->current = fresh;
	}
	if (!queue->current->entry_count)
		queue->current->used_bytes = 0;
	return queue->current->data + queue->current->used_bytes;
}

static size_t record_bytes(const struct eustall_entry *entry)
{
	return (size_t)entry->read.record_count * EUSTALL_RECORD_BYTES;
}

struct eustall_entry *eustall_queue_new_read(struct eustall_queue *queue, uint32_t stream,
					     const struct eustall_read *read)
{
	struct eustall_entry *entry = calloc(1, sizeof(*entry));
	if (!entry)
		return NULL;
	entry->event.stream = stream;
	entry->read = *read;

	EUSTALL_HOLD(&queue->lock);
	entry->slab = queue->current;
	entry->records = entry->slab->data + entry->slab->used_bytes;
	entry->slab->used_bytes += record_bytes(entry);
	entry->slab->last_read_bytes = record_bytes(entry);
	entry->slab->touched_bytes =
		EUSTALL_MAX(entry->slab->touched_bytes, entry->slab->used_bytes);
	entry->slab->entry_count++;
	queue->used_bytes += sizeof(*entry) + record_bytes(entry);
	return entry;
}

struct eustall_entry *eustall_queue_new_event(struct eustall_queue *queue,
					      const struct eustall_event *event)
{
	size_t text_bytes = event->text ? strlen(event->text) + 1 : 0;
	struct eustall_entry *entry = calloc(1, sizeof(*entry) + text_bytes);
	if (!entry)
		return NULL;
	entry->event = *event;
	if (event->text)
		entry->event.text = memcpy(entry->text, event->text, text_bytes);

	EUSTALL_HOLD(&queue->lock);
	if (queue->used_bytes > EUSTALL_QUEUE_BYTES) {
		free(entry);
		return NULL;
	}
	queue->used_bytes += sizeof(*entry);
	return entry;
}

void eustall_queue_push(struct eustall_queue *queue, struct eustall_entry *entry)
{
	EUSTALL_HOLD(&queue->lock);
	entry->next = NULL;
	entry->horizon_ns = queue->horizon_ns;
	*(queue->first ? &queue->last->next : &queue->first) = entry;
	queue->last = entry;
	eustall_lock_announce(&queue->lock);
}

void eustall_queue_advance(struct eustall_queue *queue, int64_t horizon_ns)
{
	EUSTALL_HOLD(&queue->lock);
	queue->horizon_ns = EUSTALL_MAX(queue->horizon_ns, horizon_ns);
}

void eustall_queue_close(struct eustall_queue *queue)
{
	EUSTALL_HOLD(&queue->lock);
	queue->closed = true;
	eustall_lock_announce(&queue->lock);
}

bool eustall_queue_pop(struct eustall_queue *queue, int64_t deadline_ns, struct eustall_entry **ret,
		       int64_t *horizon_ns)
{
	EUSTALL_HOLD(&queue->lock);
	while (!queue->first && !queue->closed &&
	       eustall_lock_wait_until(&queue->lock, deadline_ns))
		continue;
	struct eustall_entry *entry = *ret = queue->first;
	*horizon_ns = entry ? entry->horizon_ns : queue->horizon_ns;
	if (entry)
		queue->first = entry->next;
	return entry || !queue->closed;
}

void eustall_queue_release(struct eustall_queue *queue, struct eustall_entry *entry)
{
	struct eustall_slab *slab = entry->slab;
	size_t size_bytes = sizeof(*entry) + record_bytes(entry);
	free(entry);

	EUSTALL_HOLD(&queue->lock);
	queue->used_bytes -= size_bytes;
	if (slab && !--slab->entry_count && slab != queue->current) {
		slab->next = queue->spares;
		queue->spares = slab;
		queue->spare_count++;
	}
}

static struct eustall_slab *take_unneeded(struct eustall_queue *queue)
{
	EUSTALL_HOLD(&queue->lock);
	if (!queue->unneeded_count) {
		queue->unneeded_count = queue->spare_count;
		return NULL;
	}
	queue->unneeded_count--;
	return take_spare(queue);
}

void eustall_queue_trim(struct eustall_queue *queue)
{
	/* Unmapping is slow, so it happens outside the lock that the reading thread needs. */
	for (struct eustall_slab *slab; (slab = take_unneeded(queue));)
		munmap(slab, slab_bytes(queue));
}
