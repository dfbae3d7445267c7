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

/* It is forgotten once both of its spans are empty. */
struct buffer {
	uint32_t handle;
	struct eustall_hook_space *space;
	struct eustall_hook_span addresses, mapping;
	/** It counts in eustall_hook_code_granules. */
	bool may_hold_code;
};

_Atomic uint16_t eustall_hook_code_granules[UINT16_MAX + 1];

static struct {
	pthread_mutex_t lock;
	struct eustall_hook_space *spaces;
	void *buffers_by_mapping;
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

static int compare_mappings(const void *a, const void *b)
{
	return eustall_hook_compare_spans(&((const struct buffer *)a)->mapping,
					  &((const struct buffer *)b)->mapping);
}

static struct buffer *find(void *const *tree, struct buffer key,
			   int (*compare)(const void *, const void *))
{
	struct buffer **node = tfind(&key, tree, compare);
	return node ? *node : NULL;
}

static void mark_as_code(struct buffer *buffer, bool may_hold_code)
{
	if (buffer->may_hold_code == may_hold_code)
		return;
	buffer->may_hold_code = may_hold_code;
	for (uintptr_t granule = buffer->mapping.start >> EUSTALL_HOOK_GRANULE_BITS;
	     granule <= (buffer->mapping.end - 1) >> EUSTALL_HOOK_GRANULE_BITS; granule++)
		eustall_hook_code_granules[(uint16_t)granule] += may_hold_code ? 1 : -1;
}

/* After one of its spans, or the heap's, has changed. */
static void update(struct buffer *buffer)
{
	struct eustall_hook_span heap = buffer->space->instructions;
	mark_as_code(buffer,
		     buffer->mapping.end && buffer->addresses.end &&
			     (!heap.end || eustall_hook_span_holds(heap, buffer->addresses.start)));
	if (buffer->mapping.end || buffer->addresses.end)
		return;
	tdelete(buffer, &buffer->space->buffers_by_handle, compare_handles);
	free(buffer);
}

static struct buffer *find_or_add(struct eustall_hook_space *space, uint32_t handle)
{
	struct buffer *buffer =
		find(&space->buffers_by_handle, (struct buffer){ handle }, compare_handles);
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

static void unbind(struct buffer *buffer)
{
	if (buffer->addresses.end)
		tdelete(buffer, &buffer->space->buffers_by_address, compare_addresses);
	buffer->addresses = (struct eustall_hook_span){ 0 };
}

static void unmap(struct buffer *buffer)
{
	mark_as_code(buffer, false);
	if (buffer->mapping.end)
		tdelete(buffer, &state.buffers_by_mapping, compare_mappings);
	buffer->mapping = (struct eustall_hook_span){ 0 };
}

void eustall_hook_unbind_buffers(struct eustall_hook_space *space,
				 struct eustall_hook_span addresses)
{
	for (struct buffer *buffer;
	     (buffer = find(&space->buffers_by_address, (struct buffer){ .addresses = addresses },
			    compare_addresses));) {
		unbind(buffer);
		update(buffer);
	}
}

void eustall_hook_unmap_buffers(struct eustall_hook_span mapping)
{
	for (struct buffer *buffer;
	     (buffer = find(&state.buffers_by_mapping, (struct buffer){ .mapping = mapping },
			    compare_mappings));) {
		unmap(buffer);
		update(buffer);
	}
}

void eustall_hook_bind_buffer(struct eustall_hook_space *space, uint32_t handle,
			      struct eustall_hook_span addresses)
{
	struct buffer *buffer = find_or_add(space, handle);
	if (!buffer)
		return;
	unbind(buffer);
	buffer->addresses = addresses;
	if (!tsearch(buffer, &space->buffers_by_address, compare_addresses))
		buffer->addresses = (struct eustall_hook_span){ 0 };
	update(buffer);
}

void eustall_hook_map_buffer(struct eustall_hook_space *space, uint32_t handle,
			     struct eustall_hook_span mapping)
{
	struct buffer *buffer = find_or_add(space, handle);
	if (!buffer)
		return;
	unmap(buffer);
	buffer->mapping = mapping;
	if (!tsearch(buffer, &state.buffers_by_mapping, compare_mappings))
		buffer->mapping = (struct eustall_hook_span){ 0 };
	update(buffer);
}

const void *eustall_hook_look_at(const struct eustall_hook_space *space, uint64_t address,
				 size_t *size_ret)
{
	const struct buffer *buffer =
		find(&space->buffers_by_address,
		     (struct buffer){ .addresses = { address, address + 1 } }, compare_addresses);
	uintptr_t pointer =
		buffer ? buffer->mapping.start + (address - buffer->addresses.start) : 0;
	*size_ret = 0;
	if (!buffer || !eustall_hook_span_holds(buffer->mapping, pointer))
		return NULL;
	*size_ret = EUSTALL_MIN(buffer->mapping.end - pointer, buffer->addresses.end - address);
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	return (const void *)pointer;
}

struct eustall_hook_space *eustall_hook_locate_code(const void *pointer, uint64_t *address_ret)
{
	uintptr_t start = (uintptr_t)pointer;
	const struct buffer *buffer =
		find(&state.buffers_by_mapping, (struct buffer){ .mapping = { start, start + 1 } },
		     compare_mappings);
	if (!buffer || !buffer->may_hold_code)
		return NULL;
	*address_ret = buffer->addresses.start + (start - buffer->mapping.start);
	return eustall_hook_span_holds(buffer->addresses, *address_ret) ? buffer->space : NULL;
}

static void update_node(const void *node, VISIT visit, __attribute__((unused)) int depth)
{
	if (visit == postorder || visit == leaf)
		update(*(struct buffer *const *)node);
}

void eustall_hook_place_instructions(struct eustall_hook_space *space,
				     struct eustall_hook_span heap)
{
	space->instructions = heap;
	twalk(space->buffers_by_address, update_node);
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
		unbind(buffer);
		unmap(buffer);
		update(buffer);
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
