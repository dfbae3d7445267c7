/* The locations that a sealed store keeps for reports, packed, since there can be millions. */
#pragma once

#include "gpu/packed_counts.h"
#include "store/store.h"

/** In a list, each is followed by its counts, which are numbered with its id. */
struct __attribute__((packed)) eustall_detail_head {
	int64_t address;
	/** An offset in a kernel, or the id of a bare address's recording. */
	int64_t within;
};

struct eustall_detail_entry {
	struct eustall_detail_head head;
	struct eustall_numbered_counts sums;
};

static inline void eustall_detail_pack(struct eustall_buffer *list,
				       const struct eustall_detail_entry *entry)
{
	eustall_buffer_put(list, &entry->head, sizeof(entry->head));
	eustall_counts_pack(list, &entry->sums);
}

static inline const struct eustall_detail_head *
eustall_detail_head(const struct eustall_buffer *list, size_t position)
{
	return (const struct eustall_detail_head *)(list->data + position);
}

/** The entry at `*position`, which starts at 0 and is moved on. False at the end. */
static inline bool eustall_detail_unpack(const struct eustall_buffer *list, size_t *position,
					 struct eustall_detail_entry *ret)
{
	if (*position >= list->size)
		return false;
	ret->head = *eustall_detail_head(list, *position);
	*position += sizeof(ret->head);
	return eustall_counts_unpack(list, position, &ret->sums);
}

/** Whether reports asked for it. A database that is to be saved has the others' locations too. */
bool eustall_store_is_detailed(const struct eustall_store *store, int64_t kernel);

/** The list of a kernel, or that of the bare addresses of a kind. It stays the store's. */
struct eustall_buffer eustall_store_detail(const struct eustall_store *store,
					   enum eustall_location_kind kind, int64_t kernel);
