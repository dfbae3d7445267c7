#include "hook/vulkan/ownership.h"

#include <string.h>

#include "base/macros.h"
#include "hook/table.h"

/* Either of a creation that is going on, or an owner. */
struct eustall_vk_block {
	const void *memory;
	size_t size;
	struct eustall_vk_creation *creation;
	struct eustall_vk_block *previous, *next;
	/** The first that was copied after the block was taken. Its creation has the reference. */
	struct eustall_hook_shader *candidate;
	/** With a reference. */
	struct eustall_hook_shader *owned;
};

static struct eustall_hook_table blocks = { sizeof(struct eustall_vk_block) };
/* So that most numbers need no lookup. */
static struct eustall_hook_span owner_range = { UINTPTR_MAX };

static void append(struct eustall_vk_shaders *shaders, struct eustall_hook_shader *shader)
{
	if (eustall_hook_reserve(&shaders->items, shaders->count, &shaders->capacity,
				 sizeof(void *)))
		shaders->items[shaders->count++] = eustall_hook_keep_shader(shader);
	else
		eustall_hook_make_due(shader);
}

void eustall_vk_shaders_deinit(struct eustall_vk_shaders *shaders)
{
	for (size_t i = 0; i < shaders->count; i++)
		eustall_hook_release_shader(shaders->items[i]);
	free(shaders->items);
}

static bool holds_number(const struct eustall_vk_block *block, uint64_t number)
{
	for (size_t at = 0; at + sizeof(uint32_t) <= block->size; at += sizeof(uint32_t)) {
		uint32_t word;
		memcpy(&word, (const char *)block->memory + at, sizeof(word));
		if (word == number)
			return true;
	}
	return false;
}

static bool may_own(const struct eustall_vk_block *block)
{
	const struct eustall_hook_shader *shader = block->candidate;
	return shader && !shader->has_owner && shader->space &&
	       holds_number(block, shader->addresses.start - shader->space->instructions.start) &&
	       holds_number(block, shader->addresses.end - shader->addresses.start);
}

/* A passing copy of the code can hold both numbers by chance, so the longer life wins. */
static bool has_rival(const struct eustall_vk_block *block)
{
	for (const struct eustall_vk_block *other = block->creation->first_block; other;
	     other = other->next)
		if (other != block && other->candidate == block->candidate && may_own(other))
			return true;
	return false;
}

/* Only once the driver has filled the block in: it is freed or shared, or its creation ends. */
static void settle(struct eustall_vk_block *block)
{
	bool is_owner = may_own(block);
	struct eustall_hook_shader *shader = EUSTALL_TAKE(block->candidate);
	if (!is_owner)
		return;
	shader->has_owner = true;
	block->owned = eustall_hook_keep_shader(shader);
}

static void leave_creation(struct eustall_vk_block *block)
{
	struct eustall_vk_creation *creation = EUSTALL_TAKE(block->creation);
	if (!creation)
		return;
	*(block->previous ? &block->previous->next : &creation->first_block) = block->next;
	*(block->next ? &block->next->previous : &creation->last_block) = block->previous;
}

/* NULL is fine. */
static void forget(struct eustall_vk_block *block)
{
	if (!block)
		return;
	if (may_own(block) && !has_rival(block))
		settle(block);
	leave_creation(block);
	if (block->owned) {
		eustall_hook_end_shader(block->owned);
		eustall_hook_release_shader(block->owned);
	}
	eustall_hook_table_remove(&blocks, block, sizeof(void *));
}

static void see_shader(struct eustall_hook_observer *observer, struct eustall_hook_shader *shader)
{
	struct eustall_vk_creation *creation = (void *)observer;
	size_t count = creation->uploaded.count;
	append(&creation->uploaded, shader);
	for (struct eustall_vk_block *block = creation->last_block;
	     block && !block->candidate && !block->owned && creation->uploaded.count > count;
	     block = block->previous) {
		block->candidate = shader;
		owner_range.start = EUSTALL_MIN(owner_range.start, (uintptr_t)block->memory);
		owner_range.end = EUSTALL_MAX(owner_range.end, (uintptr_t)block->memory + 1);
	}
}

static void see_allocation(void *memory, size_t size)
{
	struct eustall_vk_creation *creation = (void *)eustall_hook_observer;
	if (!memory || !creation || creation->observer.see_shader != see_shader)
		return;
	/* Or what an earlier block left here could pass for a pointer. */
	memset(memory, 0, size);
	eustall_hook_lock_mesa();
	forget(eustall_hook_find_handle(&blocks, memory));
	struct eustall_vk_block *block = eustall_hook_add_handle(&blocks, memory);
	if (block) {
		*block = (struct eustall_vk_block){ memory, size, creation, creation->last_block };
		*(block->previous ? &block->previous->next : &creation->first_block) = block;
		creation->last_block = block;
	}
	eustall_hook_unlock_mesa();
}

static void see_free(const void *memory)
{
	if (!memory)
		return;
	eustall_hook_lock_mesa();
	forget(eustall_hook_find_handle(&blocks, memory));
	eustall_hook_unlock_mesa();
}

void eustall_vk_begin_creation(struct eustall_vk_creation *creation)
{
	*creation = (struct eustall_vk_creation){ { see_shader } };
	eustall_hook_observer = &creation->observer;
}

static void add_pointed_to(const struct eustall_vk_block *block, struct eustall_vk_shaders *shaders)
{
	for (size_t at = 0; at + sizeof(void *) <= block->size; at += sizeof(void *)) {
		const void *pointer;
		memcpy(&pointer, (const char *)block->memory + at, sizeof(pointer));
		struct eustall_vk_block *target =
			eustall_hook_span_holds(owner_range, (uintptr_t)pointer)
				? eustall_hook_find_handle(&blocks, pointer)
				: NULL;
		/* A cache can hand it out while the thread that made it is still in its call. */
		if (target && may_own(target))
			settle(target);
		bool is_new = target && target->owned;
		for (size_t i = 0; is_new && i < shaders->count; i++)
			is_new = shaders->items[i] != target->owned;
		if (is_new)
			append(shaders, target->owned);
	}
}

struct eustall_vk_shaders eustall_vk_end_creation(struct eustall_vk_creation *creation,
						  enum eustall_vk_result wanted)
{
	eustall_hook_observer = NULL;
	for (struct eustall_vk_block *block = creation->last_block; block; block = block->previous)
		settle(block);
	struct eustall_vk_shaders shaders = { 0 };
	for (struct eustall_vk_block *block; (block = creation->first_block);) {
		if (block->owned) {
			leave_creation(block);
			continue;
		}
		if (wanted == EUSTALL_VK_POINTED_TO)
			add_pointed_to(block, &shaders);
		forget(block);
	}
	for (size_t i = 0; i < creation->uploaded.count; i++) {
		struct eustall_hook_shader *shader = creation->uploaded.items[i];
		if (wanted == EUSTALL_VK_UPLOADED && shader->space)
			append(&shaders, shader);
		else if (!shader->has_owner)
			eustall_hook_make_due(shader);
		if (eustall_hook_are_all_due())
			eustall_hook_make_due(shader);
	}
	eustall_vk_shaders_deinit(&creation->uploaded);
	return shaders;
}

/* The user data of these is the program's callbacks, or NULL. */

static void *allocate(void *user, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
	const VkAllocationCallbacks *theirs = user;
	void *memory = theirs ? theirs->pfnAllocation(theirs->pUserData, size, alignment, scope)
		       : alignment <= _Alignof(max_align_t)
			       ? malloc(size)
			       : aligned_alloc(alignment, (size + alignment - 1) & -alignment);
	see_allocation(memory, size);
	return memory;
}

/* Mesa's own callbacks likewise keep no more than the C library's alignment. */
static void *reallocate(void *user, void *memory, size_t size, size_t alignment,
			VkSystemAllocationScope scope)
{
	const VkAllocationCallbacks *theirs = user;
	see_free(memory);
	return theirs ? theirs->pfnReallocation(theirs->pUserData, memory, size, alignment, scope)
		      : realloc(memory, size);
}

static void release(void *user, void *memory)
{
	const VkAllocationCallbacks *theirs = user;
	see_free(memory);
	if (theirs)
		theirs->pfnFree(theirs->pUserData, memory);
	else
		free(memory);
}

static void tell_of_allocation(void *user, size_t size, VkInternalAllocationType type,
			       VkSystemAllocationScope scope)
{
	const VkAllocationCallbacks *theirs = user;
	theirs->pfnInternalAllocation(theirs->pUserData, size, type, scope);
}

static void tell_of_free(void *user, size_t size, VkInternalAllocationType type,
			 VkSystemAllocationScope scope)
{
	const VkAllocationCallbacks *theirs = user;
	theirs->pfnInternalFree(theirs->pUserData, size, type, scope);
}

const VkAllocationCallbacks *eustall_vk_callbacks_around(const VkAllocationCallbacks *theirs)
{
	static const VkAllocationCallbacks plain = { NULL, allocate, reallocate, release };
	static struct eustall_hook_table wrappers = { sizeof(VkAllocationCallbacks) };
	if (!theirs)
		return &plain;
	eustall_hook_lock_mesa();
	VkAllocationCallbacks *ours = eustall_hook_table_add(&wrappers, theirs, sizeof(*theirs));
	if (ours && !ours->pUserData) {
		*ours = plain;
		ours->pUserData = (void *)eustall_hook_table_key(&wrappers, ours);
		ours->pfnInternalAllocation =
			theirs->pfnInternalAllocation ? tell_of_allocation : NULL;
		ours->pfnInternalFree = theirs->pfnInternalFree ? tell_of_free : NULL;
	}
	eustall_hook_unlock_mesa();
	return ours;
}

const VkAllocationCallbacks *eustall_vk_object_callbacks(const VkAllocationCallbacks *theirs)
{
	return theirs ? eustall_vk_callbacks_around(theirs) ?: theirs : NULL;
}
