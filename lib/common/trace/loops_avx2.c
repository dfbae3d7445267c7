#include "trace/codec.h"

#ifdef __x86_64__

#include <immintrin.h>

#define VECTOR __attribute__((target("avx2,bmi,bmi2,popcnt")))
/* Both ip widths, 29 and 61, leave the fields this far into a byte. */
#define FIELD_SHIFT 5
/* Records are summed this many at a time; those left over take the portable loop. */
#define BATCH 64

VECTOR static inline __m128i load_16(const void *bytes)
{
	return _mm_loadu_si128(bytes);
}

VECTOR static inline __m256i load_32(const void *bytes)
{
	return _mm256_loadu_si256(bytes);
}

/* The fields and the tag, each in a byte of its own. */
VECTOR static inline __m128i align_fields(const uint8_t *fields)
{
	return _mm_or_si128(_mm_srli_epi64(load_16(fields), FIELD_SHIFT),
			    _mm_slli_epi64(load_16(fields + 1), 8 - FIELD_SHIFT));
}

VECTOR static size_t pack(struct eustall_packing_state *state, const uint8_t *records, size_t count)
{
	/* In locals, because the compiler must assume that every byte store changes the state. */
	const __m256i mask_low = load_32(state->residue_mask);
	const __m256i mask_high = load_32(state->residue_mask + 32);
	const __m256i residue_low = load_32(state->residue);
	const __m256i residue_high = load_32(state->residue + 32);
	const uint64_t ip_mask = (UINT64_C(1) << state->ip_bits) - 1;
	const size_t fields_offset = state->ip_bits / 8;
	uint8_t *const id_low = state->planes[EUSTALL_PLANE_ID_LOW] + state->record_count;
	uint8_t *const id_high = state->planes[EUSTALL_PLANE_ID_HIGH] + state->record_count;
	uint8_t *const set_low = state->planes[EUSTALL_PLANE_SET_LOW] + state->record_count;
	uint8_t *const set_high = state->planes[EUSTALL_PLANE_SET_HIGH] + state->record_count;
	uint8_t *values = state->values_end;

	size_t i = 0;
	for (const uint8_t *record = records; i < count; i++, record += EUSTALL_RECORD_BYTES) {
		if (!_mm256_testz_si256(load_32(record) ^ residue_low, mask_low) ||
		    !_mm256_testz_si256(load_32(record + 32) ^ residue_high, mask_high))
			break;
		struct eustall_dictionary_slot *slot =
			eustall_dictionary_slot(state, eustall_load_le(record, 8) & ip_mask);
		if (!slot)
			break;

		__m128i fields = align_fields(record + fields_offset);
		unsigned set = ~_mm_movemask_epi8(_mm_cmpeq_epi8(fields, _mm_setzero_si128())) &
			       (EUSTALL_FIELD_SETS - 1);
		unsigned tag = _mm_extract_epi8(fields, EUSTALL_RECORD_FIELDS);
		unsigned id = slot->id;
		if (__builtin_expect(set & ~slot->fields, 0))
			slot->fields |= set;
		_mm_storeu_si128((void *)values,
				 _mm_shuffle_epi8(fields, load_16(state->gather.of[set])));
		values += __builtin_popcount(set);
		id_low[i] = (uint8_t)id;
		id_high[i] = (uint8_t)(id >> 8);
		set_low[i] = (uint8_t)set;
		set_high[i] = (uint8_t)(set >> 8 | tag << 2);
	}
	state->values_end = values;
	state->record_count += i;
	return i;
}

VECTOR static void relate_sets(struct eustall_packing_state *state)
{
	const uint8_t *const id_low = state->planes[EUSTALL_PLANE_ID_LOW];
	const uint8_t *const id_high = state->planes[EUSTALL_PLANE_ID_HIGH];
	uint8_t *const low = state->planes[EUSTALL_PLANE_SET_LOW];
	uint8_t *const high = state->planes[EUSTALL_PLANE_SET_HIGH];
	for (size_t i = 0, count = state->record_count; i < count; i++) {
		unsigned set = eustall_plane_pair(low, high, i);
		unsigned lacking =
			_pext_u32(~set, state->field_sets[eustall_plane_pair(id_low, id_high, i)]);
		low[i] = (uint8_t)lacking;
		high[i] = (uint8_t)(((set & -EUSTALL_FIELD_SETS) | lacking) >> 8);
	}
}

VECTOR static inline __m256i join_planes(const uint8_t *low, const uint8_t *high)
{
	return _mm256_cvtepu8_epi16(load_16(low)) |
	       _mm256_slli_epi16(_mm256_cvtepu8_epi16(load_16(high)), 8);
}

/* Join the planes of a batch 16 records at a time. False if an id is out of range. */
VECTOR static inline bool join_batch(const struct eustall_summing_state *state, size_t first,
				     uint16_t *ids, uint16_t *sets)
{
	const uint8_t *const *planes = state->planes;
	__m256i highest = _mm256_setzero_si256();
	for (size_t i = 0; i < BATCH; i += 16) {
		__m256i some = join_planes(planes[EUSTALL_PLANE_ID_LOW] + first + i,
					   planes[EUSTALL_PLANE_ID_HIGH] + first + i);
		highest = _mm256_max_epu16(highest, some);
		_mm256_storeu_si256((void *)&ids[i], some);
		_mm256_storeu_si256((void *)&sets[i],
				    ~join_planes(planes[EUSTALL_PLANE_SET_LOW] + first + i,
						 planes[EUSTALL_PLANE_SET_HIGH] + first + i));
	}
	__m256i excess =
		_mm256_subs_epu16(highest, _mm256_set1_epi16((short)(state->ip_count - 1)));
	return state->ip_count && _mm256_testz_si256(excess, excess);
}

VECTOR static bool sum(struct eustall_summing_state *state, size_t first, size_t count)
{
	struct eustall_lanes *const all_lanes = state->lanes;
	const uint8_t *values = state->values;
	for (; count >= BATCH; first += BATCH, count -= BATCH) {
		uint16_t ids[BATCH];
		uint16_t sets[BATCH];
		if (!join_batch(state, first, ids, sets))
			return false;
#pragma GCC unroll 4
		for (size_t i = 0; i < BATCH; i++) {
			struct eustall_lanes *lanes = &all_lanes[ids[i]];
			unsigned present = lanes->used & sets[i];
			__m128i spread = _mm_shuffle_epi8(load_16(values),
							  load_16(state->scatter.of[present]));
			values += _mm_popcnt_u64(present);

			__m256i *first_eight = (void *)lanes->sums;
			__m128i *rest = (void *)&lanes->sums[8];
			if (__builtin_expect(lanes->used > 0xff, 0))
				*rest = _mm_add_epi32(*rest,
						      _mm_cvtepu8_epi32(_mm_srli_si128(spread, 8)));
			*first_eight = _mm256_add_epi32(*first_eight, _mm256_cvtepu8_epi32(spread));
		}
	}
	state->values = values;
	return eustall_portable_loops.sum(state, first, count);
}

#endif

const struct eustall_codec_loops *eustall_best_loops(void)
{
#ifdef __x86_64__
	static const struct eustall_codec_loops avx2_loops = { pack, relate_sets, sum };
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
		return &avx2_loops;
#endif
	return &eustall_portable_loops;
}
