#include "gpu/packed_counts.h"

/* The number, the known reasons, those that are not 0, and the bytes that each of these takes. */
struct header {
	uint32_t number;
	uint16_t known : EUSTALL_REASON_COUNT;
	uint16_t count_bytes : 4;
	uint16_t present;
};

/* Whole words are stored and loaded, so the last count is followed by this much room. */
#define WORD_BYTES 8

void eustall_counts_pack(struct eustall_buffer *list, const struct eustall_numbered_counts *entry)
{
	uint8_t *start = eustall_buffer_reserve(list, sizeof(struct header) +
							      sizeof(entry->counts) + WORD_BYTES);
	if (!start)
		return;
	struct header header = { entry->number, entry->known };
	uint64_t bits = 1;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		bits |= entry->counts.of[reason];
		header.present |= (entry->counts.of[reason] != 0) << reason;
	}
	header.count_bytes = 8 - __builtin_clzll(bits) / 8;
	uint8_t *end = mempcpy(start, &header, sizeof(header));
	for (unsigned left = header.present; left; left &= left - 1, end += header.count_bytes)
		eustall_store_le(end, entry->counts.of[__builtin_ctz(left)], WORD_BYTES);
	list->size += (size_t)(end - start);
}

void eustall_counts_renumber(struct eustall_buffer *list, const uint32_t *numbers)
{
	struct header header;
	for (size_t position = 0; position < list->size;
	     position +=
	     sizeof(header) + (size_t)header.count_bytes * __builtin_popcount(header.present)) {
		memcpy(&header, list->data + position, sizeof(header));
		header.number = numbers[header.number];
		memcpy(list->data + position, &header, sizeof(header));
	}
}

bool eustall_counts_unpack(const struct eustall_buffer *list, size_t *position,
			   struct eustall_numbered_counts *ret)
{
	if (*position >= list->size)
		return false;
	struct header header;
	memcpy(&header, list->data + *position, sizeof(header));
	*position += sizeof(header);
	/* Cleared as a whole, it would take a slow string instruction. */
	ret->number = header.number;
	ret->known = header.known;
	ret->counts = (struct eustall_counts){ 0 };
	uint64_t mask = UINT64_MAX >> (64 - 8 * header.count_bytes);
	for (unsigned left = header.present; left; left &= left - 1) {
		ret->counts.of[__builtin_ctz(left)] =
			eustall_load_le(list->data + *position, WORD_BYTES) & mask;
		*position += header.count_bytes;
	}
	return true;
}
