/* A program can label every dispatch, so recent names and stacks are found without a lock or a
 * table. */
#include "hook/vulkan/labels.h"

#include <string.h>

#include "base/macros.h"
#include "base/scramble.h"
#include "hook/stack.h"
#include "hook/table.h"
#include "hook/vulkan/objects.h"

/* A program may make a label for each frame, and none can ever be freed. */
#define MAX_NAMES (1 << 16)
#define RECENT_BITS 14

static const char *keep(const char *name)
{
	/* Its values are empty, so each is also its key. */
	static struct eustall_hook_table names;
	char *cut EUSTALL_AUTO(free) = eustall_vk_copy_name(name);
	if (!cut)
		return NULL;
	eustall_hook_lock_mesa();
	const char *kept = eustall_hook_table_find(&names, cut, strlen(cut) + 1);
	if (!kept && names.count == MAX_NAMES - 1)
		eustall_hook_report(EUSTALL_HOOK_VAGUE_LAUNCHES);
	if (!kept && names.count < MAX_NAMES)
		kept = eustall_hook_table_add(&names, cut, strlen(cut) + 1);
	eustall_hook_unlock_mesa();
	return kept;
}

const char *eustall_vk_keep_label(const VkDebugUtilsLabelEXT *label)
{
	static const char *_Atomic recent[1 << RECENT_BITS];
	const char *name = label->pLabelName;
	if (!name || !eustall_hook_wants(EUSTALL_WISH_LAUNCHES))
		return NULL;
	const char *_Atomic *place =
		&recent[eustall_hook_hash(name, strlen(name), 0) >> (64 - RECENT_BITS)];
	const char *kept = *place;
	if (!kept || strcmp(kept, name) != 0)
		atomic_store_explicit(place, kept = keep(name), memory_order_release);
	return kept;
}

static uint64_t hash_with(uint64_t hash, uint64_t more)
{
	return eustall_scramble((hash << 29 | hash >> 35) ^ more);
}

void eustall_vk_begin_label(struct eustall_vk_labels *labels, const char *name)
{
	size_t depth = labels->depth++;
	if (depth >= EUSTALL_VK_MAX_LABEL_DEPTH)
		return;
	labels->names[depth] = name;
	labels->hashes[depth + 1] = hash_with(labels->hashes[depth], (uintptr_t)name);
}

static size_t kept_depth(const struct eustall_vk_labels *labels)
{
	return EUSTALL_MIN(labels->depth, EUSTALL_VK_MAX_LABEL_DEPTH);
}

/* Some programs begin the same label for each step, and never end it. */
static size_t add_names(const char **names, size_t count, const struct eustall_vk_labels *labels)
{
	for (size_t i = 0; i < kept_depth(labels); i++)
		if (labels->names[i] && (!count || labels->names[i] != names[count - 1]))
			names[count++] = labels->names[i];
	return count;
}

void eustall_vk_label_launches(struct eustall_vk_launches *launches, uint32_t unlabelled,
			       const struct eustall_vk_labels *outer,
			       const struct eustall_vk_labels *inner)
{
	static struct recent {
		uint64_t hash;
		uint32_t stack;
	} all[1 << RECENT_BITS];
	launches->stack = unlabelled;
	if (!outer->depth && !inner->depth)
		return;
	uint64_t hash = eustall_scramble((uint64_t)eustall_hook_generation() << 32 | unlabelled);
	hash = hash_with(hash_with(hash, outer->hashes[kept_depth(outer)]),
			 inner->hashes[kept_depth(inner)]);
	struct recent *recent = &all[hash >> (64 - RECENT_BITS)];
	if (!recent->stack || recent->hash != hash) {
		const char *names[2 * EUSTALL_VK_MAX_LABEL_DEPTH];
		size_t count = add_names(names, add_names(names, 0, outer), inner);
		eustall_vk_pause_launches(launches);
		*recent = (struct recent){ hash, eustall_hook_stack_within(names, count) };
	}
	launches->stack = recent->stack;
}
