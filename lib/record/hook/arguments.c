#include "hook/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/scramble.h"
#include "gpu/payload.h"
#include "hook/launches.h"
#include "hook/table.h"

#define RECENT_BITS 10
#define MAX_ARGUMENTS 2048

/* One that is outgrown is kept, as a thread without the lock may still write to it. */
struct storage {
	struct storage *outgrown;
	size_t capacity;
	struct eustall_hook_arguments arguments;
};

struct kernel {
	const void *handle;
	struct storage *_Atomic storage;
};

static struct eustall_hook_table kernels = { sizeof(struct kernel) };
/* Entries of the table never move, so those that are here can be found without the lock. */
static struct kernel *_Atomic recent[1 << RECENT_BITS];
static atomic_bool is_distrusted;

static struct kernel *find_kernel(const void *handle)
{
	struct kernel *_Atomic *place =
		&recent[eustall_scramble((uintptr_t)handle) >> (64 - RECENT_BITS)];
	struct kernel *kernel = *place;
	if (kernel && kernel->handle == handle)
		return kernel;
	if (!eustall_hook_wants(EUSTALL_WISH_ARGUMENTS))
		return NULL;
	eustall_hook_lock();
	kernel = eustall_hook_add_handle(&kernels, handle);
	/* Only once, as other threads read it without the lock. */
	if (kernel && !kernel->handle)
		kernel->handle = handle;
	eustall_hook_unlock();
	*place = kernel;
	return kernel;
}

/* Needs the lock. NULL if there is no room. */
static struct eustall_hook_arguments *reserve(struct kernel *kernel, size_t size)
{
	struct storage *old = kernel->storage;
	if (size > EUSTALL_HOOK_MAX_ARGUMENT_BYTES)
		return NULL;
	if (old && old->capacity >= size)
		return &old->arguments;
	struct storage *new = calloc(1, offsetof(struct storage, arguments) + 2 * size);
	if (!new)
		return NULL;
	if (old)
		memcpy(&new->arguments, &old->arguments, old->arguments.size);
	new->outgrown = old;
	new->capacity = 2 * size;
	kernel->storage = new;
	return &new->arguments;
}

static void replace(const void *handle, const struct eustall_hook_arguments *original,
		    uint32_t count)
{
	struct kernel *kernel = find_kernel(handle);
	if (!kernel)
		return;
	eustall_hook_lock();
	size_t size =
		original ? original->size : sizeof(*original) + count * sizeof(*original->items);
	if (kernel->storage)
		kernel->storage->arguments = (struct eustall_hook_arguments){ sizeof(*original) };
	struct eustall_hook_arguments *arguments = reserve(kernel, size);
	if (arguments && original) {
		memcpy(arguments, original, size);
	} else if (arguments) {
		*arguments = (struct eustall_hook_arguments){ (uint32_t)size, count };
		for (uint32_t i = 0; i < count; i++)
			arguments->items[i] = (struct eustall_hook_argument){ .offset = size };
	}
	eustall_hook_unlock();
}

void eustall_hook_renew_arguments(const void *kernel, uint32_t count)
{
	replace(kernel, NULL, EUSTALL_MIN(count, MAX_ARGUMENTS));
}

void eustall_hook_clone_arguments(const void *kernel, const void *original)
{
	replace(kernel, eustall_hook_arguments_of(original), 0);
}

static struct eustall_hook_arguments *present_arguments(const struct kernel *kernel)
{
	struct storage *storage = kernel ? kernel->storage : NULL;
	return storage ? &storage->arguments : NULL;
}

/* An argument keeps its room, and the rooms are aligned as the words in them are. */
static struct eustall_hook_arguments *make_room(struct kernel *kernel, uint32_t index, size_t size)
{
	size = (size + 7) & ~(size_t)7;
	eustall_hook_lock();
	uint32_t end = present_arguments(kernel)->size;
	struct eustall_hook_arguments *arguments = reserve(kernel, end + size);
	if (arguments) {
		arguments->items[index].offset = (uint16_t)end;
		arguments->items[index].room_bytes = (uint16_t)size;
		arguments->size = (uint32_t)(end + size);
	}
	eustall_hook_unlock();
	return arguments;
}

void eustall_hook_set_argument(const void *handle, uint32_t index, size_t size, const void *value)
{
	struct kernel *kernel = find_kernel(handle);
	struct eustall_hook_arguments *arguments = present_arguments(kernel);
	if (!arguments || index >= arguments->count)
		return;
	arguments->items[index].kind = EUSTALL_ARGUMENT_UNKNOWN;
	if (size > (value ? EUSTALL_MAX_PAYLOAD_BYTES : UINT32_MAX))
		return;
	if (value && size > arguments->items[index].room_bytes &&
	    !(arguments = make_room(kernel, index, size)))
		return;
	struct eustall_hook_argument *argument = &arguments->items[index];
	argument->bytes = (uint32_t)size;
	argument->kind = value ? EUSTALL_ARGUMENT_VALUE : EUSTALL_ARGUMENT_NO_VALUE;
	if (value)
		memcpy((char *)arguments + argument->offset, value, size);
}

void eustall_hook_forget_argument(const void *kernel, uint32_t index)
{
	struct eustall_hook_arguments *arguments = present_arguments(find_kernel(kernel));
	if (arguments && index < arguments->count)
		arguments->items[index].kind = EUSTALL_ARGUMENT_UNKNOWN;
}

void eustall_hook_set_buffer_start(const void *kernel, uint32_t index, size_t start)
{
	struct eustall_hook_arguments *arguments = present_arguments(find_kernel(kernel));
	if (!arguments || index >= arguments->count ||
	    arguments->items[index].kind != EUSTALL_ARGUMENT_VALUE)
		return;
	arguments->items[index].kind = EUSTALL_ARGUMENT_VALUE_OR_BUFFER;
	arguments->items[index].buffer_start = start % EUSTALL_CACHE_LINE_BYTES;
}

struct eustall_hook_arguments *eustall_hook_arguments_of(const void *kernel)
{
	return is_distrusted ? NULL : present_arguments(find_kernel(kernel));
}

void eustall_hook_distrust_arguments(void)
{
	is_distrusted = true;
}

struct eustall_hook_arguments *
eustall_hook_copy_arguments(const struct eustall_hook_arguments *arguments)
{
	size_t size = arguments ? arguments->size : 0;
	void *copy = size ? malloc(size) : NULL;
	return copy ? memcpy(copy, arguments, size) : NULL;
}
