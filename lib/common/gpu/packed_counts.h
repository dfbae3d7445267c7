/* A list of numbered counts that takes about a fifth of the room, as most counts are 0 or small. */
#pragma once

#include "base/bytes.h"
#include "gpu/reason.h"

struct eustall_numbered_counts {
	uint32_t number;
	/** A bit for each reason that is known. The others count 0. */
	unsigned known;
	struct eustall_counts counts;
};

void eustall_counts_pack(struct eustall_buffer *list, const struct eustall_numbered_counts *entry);

/** Replace each entry's number by the item of `numbers` that it indexes. */
void eustall_counts_renumber(struct eustall_buffer *list, const uint32_t *numbers);

/** The entry at `*position`, which starts at 0 and is moved on. False at the end. */
bool eustall_counts_unpack(const struct eustall_buffer *list, size_t *position,
			   struct eustall_numbered_counts *ret);
