#include "gpu/record.h"

#include <strings.h>

#define R(name) EUSTALL_REASON_##name
#define SHARED_FIELDS \
	R(OTHER), R(CONTROL), R(PIPESTALL), R(SEND), R(DIST_ACC), R(SBID), R(SYNC), R(INST_FETCH)

const struct eustall_layout_info eustall_layouts[EUSTALL_LAYOUT_COUNT] = {
	[EUSTALL_LAYOUT_PVC] = { "pvc", 29, 9, { R(ACTIVE), SHARED_FIELDS } },
	[EUSTALL_LAYOUT_XE2] = { "xe2", 29, 10, { R(PS_DEP), SHARED_FIELDS, R(ACTIVE) } },
	[EUSTALL_LAYOUT_XE3P] = { "xe3p", 61, 10, { R(PS_DEP), SHARED_FIELDS, R(ACTIVE) } },
};

bool eustall_layout_from_name(const char *name, enum eustall_layout *ret)
{
	for (enum eustall_layout layout = 0; layout < EUSTALL_LAYOUT_COUNT; layout++) {
		if (strcasecmp(name, eustall_layouts[layout].name) == 0) {
			*ret = layout;
			return true;
		}
	}
	return false;
}

static uint8_t byte_at_bit(const uint8_t *raw, unsigned bit)
{
	return (uint8_t)(eustall_load_le(raw + bit / 8, 2) >> bit % 8);
}

static void set_byte_at_bit(uint8_t *raw, unsigned bit, unsigned value)
{
	uint8_t *pair = raw + bit / 8;
	eustall_store_le(pair, eustall_load_le(pair, 2) | value << bit % 8, 2);
}

static uint64_t ip_mask(const struct eustall_layout_info *info)
{
	return (UINT64_C(1) << info->ip_bits) - 1;
}

struct eustall_record eustall_record_decode(enum eustall_layout layout, const uint8_t *raw)
{
	const struct eustall_layout_info *info = &eustall_layouts[layout];
	struct eustall_record record = { .ip = eustall_load_le(raw, 8) & ip_mask(info) };
	unsigned bit = info->ip_bits;
	for (unsigned field = 0; field < info->field_count; field++, bit += 8)
		record.counts[info->fields[field]] = byte_at_bit(raw, bit);
	if (layout != EUSTALL_LAYOUT_PVC) {
		record.ex_id = byte_at_bit(raw, bit) & 7;
		record.end_flag = byte_at_bit(raw, bit) & 8;
	}
	return record;
}

void eustall_record_encode(enum eustall_layout layout, const struct eustall_record *record,
			   uint8_t *raw)
{
	const struct eustall_layout_info *info = &eustall_layouts[layout];
	memset(raw, 0, EUSTALL_RECORD_BYTES);
	eustall_store_le(raw, record->ip & ip_mask(info), 8);
	unsigned bit = info->ip_bits;
	for (unsigned field = 0; field < info->field_count; field++, bit += 8)
		set_byte_at_bit(raw, bit, record->counts[info->fields[field]]);
	if (layout != EUSTALL_LAYOUT_PVC)
		set_byte_at_bit(raw, bit, (record->ex_id & 7U) | (record->end_flag ? 8U : 0U));
}
