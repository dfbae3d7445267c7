#include "trace/codec.h"

#ifdef __x86_64__

#include <immintrin.h>

#define VECTOR __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define INLINE inline __attribute__((always_inline))
/* Both ip widths, 29 and 61, leave the fields this far into a byte. */
#define FIELD_SHIFT 5
/* Records are summed this many at a time; those left over take the portable loop. */
#define BATCH 64
/* So many are added between looks for a sum that is full. */
#define UNCHECKED 8
/* The sums of so many ips stay in the cache, and fetching them ahead would only take time. */
#define CACHED_IPS 16384
/* In the mask of the bytes of a sum, those with the top bits of its counts. */
#define TOP_BYTES 0xaaaaa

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

VECTOR static inline __m256i load_16_twice(const void *bytes)
{
	return _mm256_broadcastsi128_si256(load_16(bytes));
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

/* Gives the sum as it then is. */
VECTOR static INLINE __m256i add_record(const struct eustall_summing_state *state,
					struct eustall_summing_tables *tables, size_t id,
					size_t set, const uint8_t **values)
{
	size_t present = tables->lanes[id].used & set;
	__m256i spread = _mm256_shuffle_epi8(load_16_twice(*values),
					     load_16_twice(state->scatter.of[present]));
	*values += _mm_popcnt_u64(present);
	__m256i *total = (void *)&tables->sums[id];
	return *total = _mm256_add_epi16(
		       *total,
		       _mm256_shuffle_epi8(
			       spread,
			       load_32(&tables->shuffles[tables->lanes[id].shuffle_offset])));
}

VECTOR static inline bool is_full(__m256i sum)
{
	return _mm256_movemask_epi8(sum) & TOP_BYTES;
}

/* Inlined, it would cost the inner loop its registers. */
VECTOR static __attribute__((noinline)) void
set_full_sums_aside(struct eustall_summing_state *state, const uint16_t *ids)
{
	for (size_t i = 0; i < UNCHECKED; i++)
		if (is_full(load_32(&state->tables->sums[ids[i]])))
			eustall_set_full_sum_aside(state, &state->tables->sums[ids[i]]);
}

VECTOR static INLINE bool sum_records(struct eustall_summing_state *state, size_t first,
				      size_t count, bool prefetches)
{
	struct eustall_summing_tables *const tables = state->tables;
	const uint8_t *values = state->values;
	/* Other planes follow, and any id has a sum, so looking past the last record does no harm.
	 */
	uint16_t ids[2 * BATCH];
	uint16_t sets[BATCH];
	for (; count >= BATCH; first += BATCH, count -= BATCH) {
		if (!join_batch(state, first, ids, sets))
			return false;
		for (size_t i = BATCH; prefetches && i < 2 * BATCH; i += 16)
			_mm256_storeu_si256(
				(void *)&ids[i],
				join_planes(state->planes[EUSTALL_PLANE_ID_LOW] + first + i,
					    state->planes[EUSTALL_PLANE_ID_HIGH] + first + i));
#pragma GCC unroll 1
		for (size_t start = 0; start < BATCH; start += UNCHECKED) {
			__m256i bits = _mm256_setzero_si256();
#pragma GCC unroll 8
			for (size_t i = 0; i < UNCHECKED; i++) {
				if (prefetches)
					__builtin_prefetch(&tables->sums[ids[start + i + BATCH]],
							   1);
				bits |= add_record(state, tables, ids[start + i], sets[start + i],
						   &values);
			}
			if (__builtin_expect(is_full(bits), 0))
				set_full_sums_aside(state, &ids[start]);
		}
	}
	state->values = values;
	return eustall_portable_loops.sum(state, first, count);
}

VECTOR static bool sum(struct eustall_summing_state *state, size_t first, size_t count)
{
	return state->ip_count > CACHED_IPS ? sum_records(state, first, count, true)
					    : sum_records(state, first, count, false);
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
