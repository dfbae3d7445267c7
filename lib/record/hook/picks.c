#include "hook/picks.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/macros.h"
#include "hook/sender.h"

/* So many runs have each length: 1, again 1, then 2, 4 and so on. */
#define RUNS_PER_LENGTH 8
#define MAX_RUNS 256
/* Being odd, it spreads the picks evenly over launches that take turns by 2, 4 or 8. */
#define PLACE_STEP UINT32_C(0x9e3779b9)
/* Intel's runtime has its heaps from 2^47 to 2^48, and where the highest bit is set. */
#define GPU_HEAP_BITS 47
#define MAX_SMALL_INT (1 << 20)

uint32_t eustall_hook_pick(struct eustall_hook_picker *picker, uint32_t round)
{
	if (picker->round != round)
		*picker = (struct eustall_hook_picker){ round };
	if (picker->run == MAX_RUNS)
		return 0;
	uint32_t length = UINT32_C(1) << (EUSTALL_MAX(picker->run / RUNS_PER_LENGTH, 1) - 1);
	bool is_picked = picker->seen == (picker->run * PLACE_STEP & (length - 1));
	if (++picker->seen == length)
		*picker = (struct eustall_hook_picker){ round, picker->run + 1 };
	return is_picked ? length : 0;
}

static bool is_unmapped(uintptr_t address)
{
	int saved_errno = errno;
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	void *page = (void *)(address - address % (uintptr_t)getpagesize());
	bool result = mincore(page, 1, &(unsigned char){ 0 }) < 0 && errno == ENOMEM;
	errno = saved_errno;
	return result;
}

/* A pointer may be just past its memory. The GPU's own addresses are never mapped. */
static bool only_looks_like_address(uint64_t word)
{
	bool may_be_gpus =
		word >> 63 || (word >> GPU_HEAP_BITS == 1 && (uint32_t)word > MAX_SMALL_INT);
	return eustall_hook_looks_like_address(word) && !may_be_gpus && is_unmapped(word) &&
	       is_unmapped(word - 1);
}

static void find_numbers(const struct eustall_hook_arguments *arguments, size_t size,
			 struct eustall_hook_pick *pick)
{
	uint64_t word;
	for (size_t at = sizeof(*arguments) + arguments->count * sizeof(*arguments->items);
	     at + sizeof(word) <= size && pick->number_count < EUSTALL_HOOK_MAX_NUMBERS;
	     at += sizeof(word)) {
		memcpy(&word, (const char *)arguments + at, sizeof(word));
		if (only_looks_like_address(word))
			pick->numbers[pick->number_count++] = word;
	}
}

void eustall_hook_send_pick(struct eustall_hook_message message, const char *kernel_name,
			    uint32_t weight, const struct eustall_hook_arguments *arguments)
{
	size_t size = arguments ? arguments->size : 0;
	struct eustall_hook_pick *pick EUSTALL_AUTO(free) =
		malloc(sizeof(*pick) + EUSTALL_HOOK_MAX_NUMBERS * sizeof(*pick->numbers) + size);
	if (!pick)
		return;
	*pick = (struct eustall_hook_pick){ weight };
	char *end = (char *)pick->numbers;
	if (arguments) {
		find_numbers(arguments, size, pick);
		end = mempcpy(pick->numbers + pick->number_count, arguments, size);
	}
	eustall_hook_send_definition(message, kernel_name, pick, (size_t)(end - (char *)pick));
}
