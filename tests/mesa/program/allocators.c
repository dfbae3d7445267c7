/* The program's own allocation callbacks. They count, and take back only their own blocks. */
#include <stdatomic.h>

#include "program.h"

static struct account {
	atomic_ulong made, freed;
} accounts[OWNER_COUNT];

/* It stands before each block, so that free() of the block aborts. */
struct header {
	void *start;
	size_t size;
	struct account *account;
};

static void *allocate(void *account, size_t size, size_t alignment,
		      UNUSED VkSystemAllocationScope scope)
{
	size_t lead = alignment > 64 ? alignment : 64;
	void *start;
	REQUIRE(posix_memalign(&start, lead, lead + size) == 0);
	struct header *block = (void *)((char *)start + lead);
	block[-1] = (struct header){ start, size, account };
	block[-1].account->made++;
	return block;
}

static void release(void *account, void *block)
{
	if (!block)
		return;
	struct header *header = (struct header *)block - 1;
	REQUIRE(header->account == account);
	header->account->freed++;
	header->account = NULL;
	free(header->start);
}

static void *reallocate(void *account, void *old, size_t size, size_t alignment,
			VkSystemAllocationScope scope)
{
	void *block = size ? allocate(account, size, alignment, scope) : NULL;
	if (block && old) {
		size_t old_size = ((struct header *)old)[-1].size;
		memcpy(block, old, old_size < size ? old_size : size);
	}
	release(account, old);
	return block;
}

const VkAllocationCallbacks *allocator_for(const struct words *words, enum owner owner)
{
#define CALLBACKS(owner)                                                    \
	{                                                                   \
		&accounts[owner], allocate, reallocate, release, NULL, NULL \
	}
	static const VkAllocationCallbacks all[] = { CALLBACKS(OF_INSTANCE), CALLBACKS(OF_DEVICE),
						     CALLBACKS(OF_OBJECT) };
	return has_word(words, "allocator") ? &all[owner] : NULL;
}

void step_allocations(UNUSED const char *argument)
{
	const char *names[] = { "instance", "device", "object" };
	for (int i = 0; i < OWNER_COUNT; i++)
		printf("%s %lu %lu\n", names[i], accounts[i].made, accounts[i].freed);
	fflush(stdout);
}
