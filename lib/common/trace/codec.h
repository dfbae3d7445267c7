/*
 * What the encoder and the decoder of record blocks share, and their inner loops.
 *
 * Whatever its layout, a record is seen as an ip, ten 8-bit fields, a 6-bit tag and a residue:
 * all other bits, which on hardware seldom change. A packed block holds
 *  - a dictionary of its ips, each with the set of fields that were ever non-zero for it;
 *  - for each record the ip's number, which fields of that set are zero this time, and the tag;
 *  - the non-zero fields;
 *  - the residue, wherever it differs from that of the record before.
 * Each goes through zstd's entropy coder as planes of bytes. eustall-trace(5) has the details.
 */
#pragma once

#include "base/limits.h"
#include "base/scramble.h"
#include "gpu/record.h"
#include "gpu/small_counts.h"

enum eustall_block_codec {
	/** The records as they are, for bytes that do not look like records. */
	EUSTALL_CODEC_RAW,
	EUSTALL_CODEC_PACKED,
};

#define EUSTALL_READ_SUSPECT 1
/** The entry is the rest of a read that began in the block before. */
#define EUSTALL_READ_CONTINUES 2
#define EUSTALL_READ_ALIGNED 4
#define EUSTALL_READ_ENTRY_BYTES 24
#define EUSTALL_RESIDUE_ENTRY_BYTES (4 + EUSTALL_RECORD_BYTES)

#define EUSTALL_FIELD_SETS (1 << EUSTALL_RECORD_FIELDS)
#define EUSTALL_TAG_BITS 6
#define EUSTALL_DICTIONARY_SIZE 65536
#define EUSTALL_DICTIONARY_SLOTS (2 * EUSTALL_DICTIONARY_SIZE)
/** Vector loops load and store this many bytes at a time, whatever part of them they need. */
#define EUSTALL_VECTOR_SLACK 16

enum eustall_plane {
	EUSTALL_PLANE_ID_LOW,
	EUSTALL_PLANE_ID_HIGH,
	/** Bits 0 to 7 of a set of fields. */
	EUSTALL_PLANE_SET_LOW,
	/** Bits 8 and 9 of it, then the tag. */
	EUSTALL_PLANE_SET_HIGH,
	EUSTALL_PLANE_COUNT,
};

/** For each set of fields, a byte shuffle. */
struct eustall_shuffles {
	uint8_t of[EUSTALL_FIELD_SETS][16];
};

struct eustall_dictionary_slot {
	/** The ip plus 1, or 0 if the slot is free. */
	uint64_t key;
	uint32_t id;
	uint32_t fields;
};

/** A packed block in the making. */
struct eustall_packing_state {
	unsigned ip_bits;
	uint32_t record_count;
	uint32_t ip_count;
	uint8_t *planes[EUSTALL_PLANE_COUNT];
	uint8_t *values_end;
	uint8_t residue_mask[EUSTALL_RECORD_BYTES];
	uint8_t residue[EUSTALL_RECORD_BYTES];
	/** Moves the bytes of a set together. */
	struct eustall_shuffles gather;
	/** By id. */
	uint32_t slot_numbers[EUSTALL_DICTIONARY_SIZE];
	uint16_t field_sets[EUSTALL_DICTIONARY_SIZE];
	struct eustall_dictionary_slot slots[EUSTALL_DICTIONARY_SLOTS];
};

/** One vector, whose first lanes are the counts. */
struct eustall_ip_sum {
	struct eustall_short_counts counts;
	uint64_t ip;
} __attribute__((aligned(32)));

/** A set of fields, in the form that summing needs. Lane n belongs to its n-th field. */
struct eustall_lanes {
	/** One bit for each lane in use. */
	uint16_t used;
	/** The set times the size of a sum, which saves the inner loop a shift. */
	uint16_t shuffle_offset;
};

static inline unsigned eustall_lanes_set(struct eustall_lanes lanes)
{
	return lanes.shuffle_offset / sizeof(struct eustall_ip_sum);
}

/** It takes so many records at least to fill a sum. */
#define EUSTALL_RECORDS_PER_FULL_SUM (EUSTALL_MAX_SHORT_COUNT / UINT8_MAX)

/** Only the parts that a block needs are ever touched. */
struct eustall_summing_tables {
	/** These two are by id. */
	struct eustall_ip_sum sums[EUSTALL_DICTIONARY_SIZE];
	struct eustall_lanes lanes[EUSTALL_DICTIONARY_SIZE];
	/** By set: takes each lane to the count of its reason, from either half of a vector. */
	uint8_t shuffles[EUSTALL_FIELD_SETS * sizeof(struct eustall_ip_sum)];
	/** By set: the reason of each lane, or EUSTALL_REASON_COUNT if its field is no count. */
	uint8_t reasons[EUSTALL_FIELD_SETS][EUSTALL_RECORD_FIELDS];
	/** A sum moves here when a count passes EUSTALL_MAX_SHORT_COUNT. */
	struct eustall_ip_sum full_sums[EUSTALL_MAX_BLOCK_RECORDS / EUSTALL_RECORDS_PER_FULL_SUM];
};

/** A packed block being summed. */
struct eustall_summing_state {
	uint32_t ip_count;
	uint32_t full_sum_count;
	const uint8_t *planes[EUSTALL_PLANE_COUNT];
	const uint8_t *values;
	struct eustall_summing_tables *tables;
	/** Spreads bytes out to the positions of a set. */
	struct eustall_shuffles scatter;
};

static inline void eustall_set_full_sum_aside(struct eustall_summing_state *state,
					      struct eustall_ip_sum *sum)
{
	state->tables->full_sums[state->full_sum_count++] = *sum;
	sum->counts = (struct eustall_short_counts){ 0 };
}

struct eustall_codec_loops {
	/**
	 * Append records, with their sets of non-zero fields as they are. Stops before one whose
	 * residue differs, or whose ip the dictionary has no room for. Returns how many were taken.
	 */
	size_t (*pack)(struct eustall_packing_state *state, const uint8_t *records, size_t count);
	/** Rewrite each record's set as the fields of its ip's set that it lacks. */
	void (*relate_sets)(struct eustall_packing_state *state);
	/** Add records to the sums, without checking `values`. False if an id is out of range. */
	bool (*sum)(struct eustall_summing_state *state, size_t first, size_t count);
};

extern const struct eustall_codec_loops eustall_portable_loops;

/** The fastest that this processor can run. All give the same results. */
const struct eustall_codec_loops *eustall_best_loops(void);

static inline size_t eustall_ip_bytes(unsigned ip_bits)
{
	return (ip_bits + 7) / 8;
}

/** The ip's slot, added if it is new. NULL if the dictionary is full. */
static inline struct eustall_dictionary_slot *
eustall_dictionary_slot(struct eustall_packing_state *state, uint64_t ip)
{
	/* Neighbouring instructions get neighbouring slots, which keeps a kernel in the cache. */
	uint64_t position = ip + (eustall_scramble(ip / (uint64_t)EUSTALL_DICTIONARY_SLOTS) >> 40);
	for (;; position += eustall_scramble(ip) >> 40 | 1) {
		uint32_t number = position % (uint64_t)EUSTALL_DICTIONARY_SLOTS;
		struct eustall_dictionary_slot *slot = &state->slots[number];
		if (__builtin_expect(slot->key == ip + 1, 1))
			return slot;
		if (slot->key)
			continue;
		if (state->ip_count == EUSTALL_DICTIONARY_SIZE)
			return NULL;
		*slot = (struct eustall_dictionary_slot){ .key = ip + 1, .id = state->ip_count };
		state->slot_numbers[state->ip_count++] = number;
		return slot;
	}
}

static inline unsigned eustall_plane_pair(const uint8_t *low, const uint8_t *high, size_t record)
{
	return low[record] | (unsigned)high[record] << 8;
}
