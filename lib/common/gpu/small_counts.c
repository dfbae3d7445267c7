#include "gpu/small_counts.h"

#include "base/macros.h"

struct eustall_error *eustall_small_counts_add(struct eustall_small_counts *total,
					       struct eustall_carries *carries,
					       const struct eustall_counts *more)
{
	struct eustall_counts sum = eustall_counts_widen(&total->low);
	eustall_counts_add(&sum, more);
	uint64_t bits = 0;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		bits |= sum.of[reason];
	if (bits <= EUSTALL_MAX_SHORT_COUNT) {
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
			total->low.of[reason] = (uint16_t)sum.of[reason];
		return NULL;
	}
	if (total->carry) {
		eustall_counts_add(&carries->all.items[total->carry - 1], &sum);
	} else {
		EUSTALL_TRY(EUSTALL_APPEND(&carries->all, sum));
		total->carry = (uint32_t)carries->all.count;
	}
	total->low = (struct eustall_short_counts){ 0 };
	return NULL;
}
