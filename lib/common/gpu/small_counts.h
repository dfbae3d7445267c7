/*
 * Sums for a great many places, few of which get many samples. Their speed depends on how many of
 * them stay in the cache, so they have 16 bits, and what outgrows those is carried elsewhere.
 */
#pragma once

#include "base/array.h"
#include "gpu/reason.h"

/** Two counts up to this can be added without overflow. */
#define EUSTALL_MAX_SHORT_COUNT INT16_MAX

struct eustall_short_counts {
	uint16_t of[EUSTALL_REASON_COUNT];
};

static inline struct eustall_counts eustall_counts_widen(const struct eustall_short_counts *counts)
{
	struct eustall_counts wide;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		wide.of[reason] = counts->of[reason];
	return wide;
}

static inline uint64_t eustall_short_counts_sum(const struct eustall_short_counts *counts)
{
	struct eustall_counts wide = eustall_counts_widen(counts);
	return eustall_counts_sum(&wide);
}

/** Private: the counts as words, which take fewer instructions. */
struct eustall_count_words {
	uint64_t first, second;
	uint32_t rest;
} __attribute__((packed, may_alias));
_Static_assert(sizeof(struct eustall_count_words) == sizeof(struct eustall_short_counts),
	       "the words must cover the counts");

/** The bits that are set in any of them, in some of four positions. */
static inline uint64_t eustall_short_counts_bits(const struct eustall_short_counts *counts)
{
	const struct eustall_count_words *words = (const void *)counts;
	return words->first | words->second | words->rest;
}

/** A sum of any size. Zero-initialise. */
struct eustall_small_counts {
	/** None is over EUSTALL_MAX_SHORT_COUNT. */
	struct eustall_short_counts low;
	/** The index of its carry plus 1, or 0. */
	uint32_t carry;
};

/** Shared by many sums. Zero-initialise, and free() `all.items` when done. */
struct eustall_carries {
	EUSTALL_ARRAY(struct eustall_counts) all;
};

struct eustall_error *eustall_small_counts_add(struct eustall_small_counts *total,
					       struct eustall_carries *carries,
					       const struct eustall_counts *more);

/** The same, but faster. `more` may be over EUSTALL_MAX_SHORT_COUNT. */
static inline struct eustall_error *
eustall_small_counts_add_short(struct eustall_small_counts *total, struct eustall_carries *carries,
			       const struct eustall_short_counts *more)
{
	struct eustall_count_words *a = (void *)&total->low;
	const struct eustall_count_words *b = (const void *)more;
	uint64_t first = a->first + b->first;
	uint64_t second = a->second + b->second;
	uint32_t rest = a->rest + b->rest;
	if ((first | second | rest | eustall_short_counts_bits(more)) &
	    UINT64_C(0x8000800080008000)) {
		struct eustall_counts wide = eustall_counts_widen(more);
		return eustall_small_counts_add(total, carries, &wide);
	}
	*a = (struct eustall_count_words){ first, second, rest };
	return NULL;
}

static inline struct eustall_counts
eustall_small_counts_get(const struct eustall_small_counts *total,
			 const struct eustall_carries *carries)
{
	struct eustall_counts counts = eustall_counts_widen(&total->low);
	if (total->carry)
		eustall_counts_add(&counts, &carries->all.items[total->carry - 1]);
	return counts;
}
