#include "hook/mesa/space.h"

#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/macros.h"
#include "gpu/product.h"
#include "hook/sender.h"

/* It is forgotten once it has neither addresses nor mappings. */
struct buffer {
	uint32_t handle;
	struct eustall_hook_space *space;
	struct eustall_hook_span addresses;
	/** A driver that shares a buffer out maps each part by itself. */
	struct mapping *mappings;
};

struct mapping {
	/** Comes first, as the key of the tree. */
	struct eustall_hook_span memory;
	/** In the buffer. */
	uint64_t offset;
	struct buffer *buffer;
	struct mapping *next, **link;
	/** It counts in eustall_hook_code_granules. */
	bool may_hold_code;
};

_Atomic uint16_t eustall_hook_code_granules[UINT16_MAX + 1];

static struct {
	pthread_mutex_t lock;
	struct eustall_hook_space *spaces;
	void *mappings;
} state = { PTHREAD_MUTEX_INITIALIZER };

void eustall_hook_lock_mesa(void)
{
	pthread_mutex_lock(&state.lock);
}

void eustall_hook_unlock_mesa(void)
{
	pthread_mutex_unlock(&state.lock);
}

static int compare_handles(const void *a, const void *b)
{
	return EUSTALL_COMPARE(((const struct buffer *)a)->handle,
			       ((const struct buffer *)b)->handle);
}

static int compare_addresses(const void *a, const void *b)
{
	return eustall_hook_compare_spans(&((const struct buffer *)a)->addresses,
					  &((const struct buffer *)b)->addresses);
}

static void *find(void *const *tree, const void *key, int (*compare)(const void *, const void *))
{
	void **node = tfind(key, tree, compare);
	return node ? *node : NULL;
}

static struct buffer *find_bound(const struct eustall_hook_space *space,
				 struct eustall_hook_span addresses)
{
	return find(&space->buffers_by_address, &(struct buffer){ .addresses = addresses },
		    compare_addresses);
}

static void mark_as_code(struct mapping *mapping, bool may_hold_code)
{
	if (mapping->may_hold_code == may_hold_code)
		return;
	mapping->may_hold_code = may_hold_code;
	for (uintptr_t granule = mapping->memory.start >> EUSTALL_HOOK_GRANULE_BITS;
	     granule <= (mapping->memory.end - 1) >> EUSTALL_HOOK_GRANULE_BITS; granule++)
		eustall_hook_code_granules[(uint16_t)granule] += may_hold_code ? 1 : -1;
}

static bool may_be_heap(const struct buffer *buffer)
{
	struct eustall_hook_span heap = buffer->space->instructions;
	return buffer->addresses.end &&
	       (!heap.end || eustall_hook_span_holds(heap, buffer->addresses.start));
}

static void mark_mappings(const struct buffer *buffer)
{
	for (struct mapping *mapping = buffer->mappings; mapping; mapping = mapping->next)
		mark_as_code(mapping, may_be_heap(buffer));
}

static void forget_if_unused(struct buffer *buffer)
{
	if (buffer->mappings || buffer->addresses.end)
		return;
	tdelete(buffer, &buffer->space->buffers_by_handle, compare_handles);
	free(buffer);
}

static struct buffer *find_or_add(struct eustall_hook_space *space, uint32_t handle)
{
	struct buffer *buffer =
		find(&space->buffers_by_handle, &(struct buffer){ handle }, compare_handles);
	if (buffer)
		return buffer;
	if ((buffer = malloc(sizeof(*buffer)))) {
		*buffer = (struct buffer){ handle, space };
		if (tsearch(buffer, &space->buffers_by_handle, compare_handles))
			return buffer;
	}
	free(buffer);
	eustall_hook_report(EUSTALL_HOOK_NO_ROOM);
	return NULL;
}

static void rebind(struct buffer *buffer, struct eustall_hook_span addresses)
{
	void **tree = &buffer->space->buffers_by_address;
	if (buffer->addresses.end)
		tdelete(buffer, tree, compare_addresses);
	buffer->addresses = addresses;
	if (addresses.end && !tsearch(buffer, tree, compare_addresses))
		buffer->addresses = (struct eustall_hook_span){ 0 };
	mark_mappings(buffer);
	forget_if_unused(buffer);
}

void eustall_hook_bind_buffer(struct eustall_hook_space *space, uint32_t handle,
			      struct eustall_hook_span addresses)
{
	for (struct buffer *old; (old = find_bound(space, addresses));)
		rebind(old, (struct eustall_hook_span){ 0 });
	struct buffer *buffer = handle ? find_or_add(space, handle) : NULL;
	if (buffer)
		rebind(buffer, addresses);
}

static void remove_mapping(struct mapping *mapping)
{
	mark_as_code(mapping, false);
	tdelete(mapping, &state.mappings, eustall_hook_compare_spans);
	*mapping->link = mapping->next;
	if (mapping->next)
		mapping->next->link = mapping->link;
	free(mapping);
}

/* To map a part of a buffer, a driver maps it from its start and then unmaps what comes before. */
void eustall_hook_unmap_buffers(struct eustall_hook_span memory)
{
	for (struct mapping *mapping;
	     (mapping = find(&state.mappings, &memory, eustall_hook_compare_spans));) {
		struct buffer *buffer = mapping->buffer;
		if (memory.end >= mapping->memory.end) {
			remove_mapping(mapping);
			forget_if_unused(buffer);
			continue;
		}
		mark_as_code(mapping, false);
		mapping->offset += memory.end - mapping->memory.start;
		mapping->memory.start = memory.end;
		mark_as_code(mapping, may_be_heap(buffer));
	}
}

void eustall_hook_map_buffer(struct eustall_hook_space *space, uint32_t handle,
			     struct eustall_hook_span memory)
{
	eustall_hook_unmap_buffers(memory);
	struct buffer *buffer = find_or_add(space, handle);
	struct mapping *mapping EUSTALL_AUTO(free) = buffer ? malloc(sizeof(*mapping)) : NULL;
	if (mapping)
		*mapping =
			(struct mapping){ memory, 0, buffer, buffer->mappings, &buffer->mappings };
	if (!mapping || !tsearch(mapping, &state.mappings, eustall_hook_compare_spans)) {
		eustall_hook_report(EUSTALL_HOOK_NO_ROOM);
		return;
	}
	if (mapping->next)
		mapping->next->link = &mapping->next;
	mark_as_code(mapping, may_be_heap(buffer));
	buffer->mappings = EUSTALL_TAKE(mapping);
}

const void *eustall_hook_look_at(const struct eustall_hook_space *space, uint64_t address,
				 size_t *size_ret)
{
	const struct buffer *buffer =
		find_bound(space, (struct eustall_hook_span){ address, address + 1 });
	*size_ret = 0;
	for (const struct mapping *mapping = buffer ? buffer->mappings : NULL; mapping;
	     mapping = mapping->next) {
		uintptr_t pointer = mapping->memory.start +
				    (address - buffer->addresses.start - mapping->offset);
		if (!eustall_hook_span_holds(mapping->memory, pointer))
			continue;
		*size_ret =
			EUSTALL_MIN(mapping->memory.end - pointer, buffer->addresses.end - address);
		// NOLINTNEXTLINE(performance-no-int-to-ptr)
		return (const void *)pointer;
	}
	return NULL;
}

struct eustall_hook_space *eustall_hook_locate_code(const void *pointer, uint64_t *address_ret)
{
	uintptr_t start = (uintptr_t)pointer;
	const struct mapping *mapping =
		find(&state.mappings, &(struct eustall_hook_span){ start, start + 1 },
		     eustall_hook_compare_spans);
	if (!mapping || !mapping->may_hold_code)
		return NULL;
	const struct buffer *buffer = mapping->buffer;
	*address_ret = buffer->addresses.start + mapping->offset + (start - mapping->memory.start);
	return eustall_hook_span_holds(buffer->addresses, *address_ret) ? buffer->space : NULL;
}

static void mark_node(const void *node, VISIT visit, __attribute__((unused)) int depth)
{
	if (visit == postorder || visit == leaf)
		mark_mappings(*(struct buffer *const *)node);
}

void eustall_hook_place_instructions(struct eustall_hook_space *space,
				     struct eustall_hook_span heap)
{
	space->instructions = heap;
	twalk(space->buffers_by_address, mark_node);
}

static unsigned long read_id(const char *folder, const char *name)
{
	char path[PATH_MAX + 16], text[16] = "";
	snprintf(path, sizeof(path), "%s/%s", folder, name);
	FILE *file = fopen(path, "re");
	if (file && !fgets(text, sizeof(text), file))
		*text = '\0';
	if (file)
		fclose(file);
	return strtoul(text, NULL, 16);
}

void eustall_hook_create_space(int fd, uint32_t vm)
{
	struct stat status;
	char link[64];
	if (fstat(fd, &status) < 0)
		return;
	snprintf(link, sizeof(link), "/sys/dev/char/%u:%u/device", major(status.st_rdev),
		 minor(status.st_rdev));
	char *folder EUSTALL_AUTO(free) = realpath(link, NULL);
	uint16_t pci_id = folder ? (uint16_t)read_id(folder, "device") : 0;
	if (!folder || !eustall_gpu_may_sample(read_id(folder, "vendor"), pci_id))
		return;
	struct eustall_hook_space *space = malloc(sizeof(*space));
	if (!space) {
		eustall_hook_report(EUSTALL_HOOK_NO_ROOM);
		return;
	}
	*space = (struct eustall_hook_space){ state.spaces, fd, vm, .pci_id = pci_id };
	snprintf(space->pci_address, sizeof(space->pci_address), "%s", basename(folder));
	state.spaces = space;
}

void eustall_hook_destroy_space(struct eustall_hook_space *space)
{
	while (space->buffers_by_handle) {
		struct buffer *buffer = *(struct buffer **)space->buffers_by_handle;
		while (buffer->mappings)
			remove_mapping(buffer->mappings);
		rebind(buffer, (struct eustall_hook_span){ 0 });
	}
	struct eustall_hook_space **link = &state.spaces;
	while (*link != space)
		link = &(*link)->next;
	*link = space->next;
	free(space);
}

struct eustall_hook_space *eustall_hook_space_of(int fd)
{
	struct eustall_hook_space *space = state.spaces;
	while (space && space->fd != fd)
		space = space->next;
	return space;
}

struct eustall_hook_space *eustall_hook_spaces(void)
{
	return state.spaces;
}
