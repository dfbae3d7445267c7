#include "capture/inspection.h"

#include "base/macros.h"

/* Few enough to stay in the cache between the looks at them, and not to overflow a sum. */
#define SLICE_RECORDS 16
#define UNUSED_OFFSET EUSTALL_RECORD_USED_BYTES
/* Intel's runtime reserves the trailer for the driver. */
#define TRAILER_OFFSET 48
#define TRAILER_BYTES 4
/* So many bits can be flags that nobody has documented. They tell nothing of anybody's memory. */
#define MAX_FLAG_BITS 8
/* Every layout has fields in all of these. */
#define FIELD_BYTES 12
#define REGION_SHIFT (20 - EUSTALL_IP_SHIFT)

static uint64_t word_at(const uint8_t *record, size_t offset)
{
	return eustall_load_le(record + offset, 8);
}

/* The sum of the counts of a slice, added in four 16-bit lanes. */
static uint64_t count_samples(const struct eustall_layout_info *layout, const uint8_t *records,
			      size_t count)
{
	const uint64_t even_bytes = UINT64_C(0x00ff00ff00ff00ff);
	unsigned shift = layout->ip_bits;
	uint64_t tenth_mask = layout->field_count > 9 ? 0xff : 0;
	uint64_t lanes = 0;
	for (size_t i = 0; i < count; i++, records += EUSTALL_RECORD_BYTES) {
		uint64_t middle = word_at(records, 8);
		uint64_t first = word_at(records, 0) >> shift | middle << (64 - shift);
		uint64_t rest = middle >> shift | word_at(records, 16) << (64 - shift);
		lanes += (first & even_bytes) + (first >> 8 & even_bytes) + (rest & 0xff) +
			 (rest >> 8 & tenth_mask);
	}
	return lanes * UINT64_C(0x0001000100010001) >> 48;
}

/* How many of the unused bits are set in any of the records. */
static int count_unused_bits(const uint8_t *records, size_t count)
{
	uint64_t words[5] = { 0 };
	for (size_t i = 0; i < count; i++, records += EUSTALL_RECORD_BYTES)
		for (size_t k = 0; k < EUSTALL_ARRAY_SIZE(words); k++)
			words[k] |= word_at(records, UNUSED_OFFSET + 8 * k);
	words[(TRAILER_OFFSET - UNUSED_OFFSET) / 8] >>= 8 * TRAILER_BYTES;
	int bits = 0;
	for (size_t k = 0; k < EUSTALL_ARRAY_SIZE(words); k++)
		bits += words[k] ? __builtin_popcountll(words[k]) : 0;
	return bits;
}

static void clear_unused_bytes(uint8_t *records, size_t count)
{
	const size_t end = TRAILER_OFFSET + TRAILER_BYTES;
	for (size_t i = 0; i < count; i++, records += EUSTALL_RECORD_BYTES) {
		memset(records + UNUSED_OFFSET, 0, TRAILER_OFFSET - UNUSED_OFFSET);
		memset(records + end, 0, EUSTALL_RECORD_BYTES - end);
	}
}

static size_t region_of(enum eustall_layout layout, const uint8_t *record)
{
	uint64_t ip = word_at(record, 0) & ((UINT64_C(1) << eustall_layouts[layout].ip_bits) - 1);
	return (ip >> REGION_SHIFT) % EUSTALL_CODE_REGIONS;
}

/* In text, noise and arrays of numbers, both halves of 64 bytes have their zeros in the same
 * places. */
static bool has_halves_alike(const uint8_t *record)
{
	for (size_t i = 0; i < FIELD_BYTES; i++)
		if (!record[i] != !record[i + EUSTALL_RECORD_BYTES / 2])
			return false;
	return true;
}

/*
 * Of a slice with data in its unused bytes. Nobody has seen whether hardware blanks those, so that
 * alone proves nothing: the fields must be wrong too.
 */
static bool is_foreign(const struct eustall_record_habits *habits, enum eustall_layout layout,
		       const uint8_t *records, size_t count)
{
	bool expects_blanks = habits->knows_code && !habits->fills_unused_bytes;
	size_t unlike_records = 0;
	for (size_t i = 0; i < count; i++, records += EUSTALL_RECORD_BYTES) {
		if (expects_blanks && count_unused_bits(records, 1) > 0 &&
		    !habits->has_code[region_of(layout, records)])
			return true;
		unlike_records += has_halves_alike(records) ||
				  !count_samples(&eustall_layouts[layout], records, 1);
	}
	return 2 * unlike_records > count;
}

static bool are_blank(const uint8_t *records, size_t count)
{
	uint64_t fields = 0;
	for (size_t i = 0; i < count; i++, records += EUSTALL_RECORD_BYTES)
		fields |= word_at(records, 0) | word_at(records, 8) | word_at(records, 16);
	return !fields;
}

struct eustall_inspection eustall_inspect_records(struct eustall_record_habits *habits,
						  enum eustall_layout layout, uint8_t *records,
						  size_t count)
{
	struct eustall_inspection found = { 0 };
	bool has_unused_data = false;
	for (size_t done = 0; done < count; done += SLICE_RECORDS) {
		uint8_t *slice = records + done * EUSTALL_RECORD_BYTES;
		size_t size = EUSTALL_MIN(count - done, (size_t)SLICE_RECORDS);
		uint64_t samples = count_samples(&eustall_layouts[layout], slice, size);
		found.samples += samples;
		if (count_unused_bits(slice, size) > MAX_FLAG_BITS) {
			has_unused_data = true;
			found.is_foreign =
				found.is_foreign || is_foreign(habits, layout, slice, size);
			clear_unused_bytes(slice, size);
		} else if (samples) {
			habits->has_code[region_of(layout, slice)] = habits->knows_code = true;
		} else {
			/* One blank record could be real, a run of them hardly. */
			found.has_blanks |= size == SLICE_RECORDS && are_blank(slice, size);
		}
	}
	habits->fills_unused_bytes |= has_unused_data && !found.is_foreign;
	return found;
}
