#include "trace/codec.h"

static bool has_residue(const struct eustall_packing_state *state, const uint8_t *record)
{
	uint64_t difference = 0;
	for (size_t i = 0; i < EUSTALL_RECORD_BYTES; i += 8)
		difference |= (eustall_load_le(record + i, 8) &
			       eustall_load_le(state->residue_mask + i, 8)) ^
			      eustall_load_le(state->residue + i, 8);
	return difference == 0;
}

static size_t pack(struct eustall_packing_state *state, const uint8_t *records, size_t count)
{
	const uint64_t ip_mask = (UINT64_C(1) << state->ip_bits) - 1;
	const unsigned shift = state->ip_bits % 8;
	size_t taken = 0;
	for (; taken < count; taken++) {
		const uint8_t *record = records + taken * EUSTALL_RECORD_BYTES;
		if (!has_residue(state, record))
			break;
		struct eustall_dictionary_slot *slot =
			eustall_dictionary_slot(state, eustall_load_le(record, 8) & ip_mask);
		if (!slot)
			break;

		const uint8_t *fields = record + state->ip_bits / 8;
		uint8_t *values = state->values_end;
		unsigned set = 0;
		for (unsigned field = 0; field < EUSTALL_RECORD_FIELDS; field++) {
			uint8_t value = (uint8_t)(eustall_load_le(fields + field, 2) >> shift);
			*values = value;
			values += value != 0;
			set |= (unsigned)(value != 0) << field;
		}
		state->values_end = values;
		slot->fields |= set;

		uint64_t tag = eustall_load_le(fields + EUSTALL_RECORD_FIELDS, 2) >> shift;
		size_t index = state->record_count++;
		state->planes[EUSTALL_PLANE_ID_LOW][index] = (uint8_t)slot->id;
		state->planes[EUSTALL_PLANE_ID_HIGH][index] = (uint8_t)(slot->id >> 8);
		state->planes[EUSTALL_PLANE_SET_LOW][index] = (uint8_t)set;
		state->planes[EUSTALL_PLANE_SET_HIGH][index] = (uint8_t)(set >> 8 | tag << 2);
	}
	return taken;
}

static void relate_sets(struct eustall_packing_state *state)
{
	uint8_t *low = state->planes[EUSTALL_PLANE_SET_LOW];
	uint8_t *high = state->planes[EUSTALL_PLANE_SET_HIGH];
	for (size_t i = 0; i < state->record_count; i++) {
		unsigned id = eustall_plane_pair(state->planes[EUSTALL_PLANE_ID_LOW],
						 state->planes[EUSTALL_PLANE_ID_HIGH], i);
		unsigned set = eustall_plane_pair(low, high, i);
		unsigned lacking = 0;
		for (unsigned rest = state->field_sets[id], lane = 0; rest;
		     rest &= rest - 1, lane++)
			lacking |= (~set >> __builtin_ctz(rest) & 1) << lane;
		low[i] = (uint8_t)lacking;
		high[i] = (uint8_t)((high[i] & ~3U) | lacking >> 8);
	}
}

static bool sum(struct eustall_summing_state *state, size_t first, size_t count)
{
	const uint8_t *const *planes = state->planes;
	struct eustall_summing_tables *tables = state->tables;
	const uint8_t *values = state->values;
	for (size_t i = first; i < first + count; i++) {
		unsigned id = eustall_plane_pair(planes[EUSTALL_PLANE_ID_LOW],
						 planes[EUSTALL_PLANE_ID_HIGH], i);
		if (id >= state->ip_count)
			return false;
		struct eustall_ip_sum *total = &tables->sums[id];
		const uint8_t *reasons = tables->reasons[eustall_lanes_set(tables->lanes[id])];
		unsigned lacking = eustall_plane_pair(planes[EUSTALL_PLANE_SET_LOW],
						      planes[EUSTALL_PLANE_SET_HIGH], i);
		unsigned bits = 0;
		for (unsigned rest = tables->lanes[id].used & ~lacking; rest;
		     rest &= rest - 1, values++) {
			unsigned reason = reasons[__builtin_ctz(rest)];
			if (reason < EUSTALL_REASON_COUNT)
				bits |= total->counts.of[reason] += *values;
		}
		if (bits > EUSTALL_MAX_SHORT_COUNT)
			eustall_set_full_sum_aside(state, total);
	}
	state->values = values;
	return true;
}

const struct eustall_codec_loops eustall_portable_loops = { pack, relate_sets, sum };
