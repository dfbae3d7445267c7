#include "profile/candidates.h"

/* The recorder can notice the death of a process late, so a short overlap proves nothing. */
static bool is_concurrent(const struct eustall_code_range *range,
			  const struct eustall_code_match *match)
{
	for (size_t i = 0; i < match->candidate_count; i++) {
		const struct eustall_code_range *other = match->candidates[i];
		if (other != range &&
		    EUSTALL_MAX(range->loaded_ns, other->loaded_ns) + EUSTALL_LATE_SAMPLE_NS <
			    EUSTALL_MIN(range->unloaded_ns, other->unloaded_ns))
			return true;
	}
	return false;
}

struct eustall_error *eustall_candidates_add(struct eustall_candidates *candidates,
					     const struct eustall_code_match *match,
					     uint32_t first_kernel, uint64_t samples)
{
	for (size_t i = 0; i < match->candidate_count; i++) {
		const struct eustall_code_range *range = match->candidates[i];
		struct eustall_candidate new = { range->address, first_kernel + range->kernel };
		const uint64_t key[] = { new.address, new.kernel };
		uint32_t number;
		EUSTALL_TRY(eustall_intern_add(&candidates->keys, key, sizeof(key), &number));
		if (number == candidates->all.count)
			EUSTALL_TRY(EUSTALL_APPEND(&candidates->all, new));
		candidates->all.items[number].samples += samples;
		candidates->all.items[number].concurrent_samples +=
			is_concurrent(range, match) ? samples : 0;
	}
	return NULL;
}

void eustall_candidates_deinit(struct eustall_candidates *candidates)
{
	eustall_intern_deinit(&candidates->keys);
	free(candidates->all.items);
}
