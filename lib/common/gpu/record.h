/* The 64-byte record that the hardware writes, in each of its layouts. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"
#include "gpu/reason.h"

#define EUSTALL_RECORD_BYTES 64
/** No layout has fields past these. */
#define EUSTALL_RECORD_USED_BYTES 24
/** Every layout has its 8-bit counts back to back after the ip. */
#define EUSTALL_RECORD_FIELDS 10
/** The ip field counts in units of 8 bytes. */
#define EUSTALL_IP_SHIFT 3

/** The values are stored in traces. */
enum eustall_layout {
	EUSTALL_LAYOUT_PVC,
	/** Also Xe3. */
	EUSTALL_LAYOUT_XE2,
	EUSTALL_LAYOUT_XE3P,
	EUSTALL_LAYOUT_COUNT,
};

struct eustall_layout_info {
	const char *name;
	unsigned ip_bits;
	unsigned field_count;
	enum eustall_reason fields[EUSTALL_RECORD_FIELDS];
};

extern const struct eustall_layout_info eustall_layouts[EUSTALL_LAYOUT_COUNT];

/** Ignores letter case. */
bool eustall_layout_from_name(const char *name, enum eustall_layout *ret);

struct eustall_record {
	uint64_t ip;
	uint8_t counts[EUSTALL_REASON_COUNT];
	/* These two follow the counts from Xe2 on. Their meaning is not documented. */
	uint8_t ex_id;
	bool end_flag;
};

/** Any 64 bytes decode: unused bits are masked, never rejected. */
struct eustall_record eustall_record_decode(enum eustall_layout layout, const uint8_t *raw);
void eustall_record_encode(enum eustall_layout layout, const struct eustall_record *record,
			   uint8_t *raw);

/* Only the out-of-tree i915 driver writes this trailer into each record. */
static inline unsigned eustall_record_xe_core(const uint8_t *raw)
{
	return (unsigned)eustall_load_le(raw + 48, 2);
}

static inline bool eustall_record_overflowed(const uint8_t *raw)
{
	return raw[51] & 1;
}
