#include "trace/encoder.h"

#define BLOCK_HEAD_BYTES 24
#define MAX_READS 65536
#define MAX_RESIDUES 65536
/* Raw blocks gain nothing from being large, and a small one stays in the cache. */
#define MAX_RAW_RECORDS 16384
#define PROBED_RECORDS 32

struct eustall_encoder {
	const struct eustall_codec_loops *loops;
	enum eustall_block_codec codec;
	uint32_t read_count;
	int64_t first_ns;
	int64_t last_ns;
	int64_t previous_ns;
	/** The head, filled in last, and the reads. */
	struct eustall_buffer reads;
	struct eustall_buffer dictionary;
	struct eustall_buffer residues;
	/** The non-zero fields, or the records of a raw block. */
	uint8_t *values;
	struct eustall_packing_state state;
};

static void init_tables(struct eustall_packing_state *state)
{
	unsigned first_bit = state->ip_bits + 8 * EUSTALL_RECORD_FIELDS + EUSTALL_TAG_BITS;
	for (unsigned bit = first_bit; bit < 8 * EUSTALL_RECORD_BYTES; bit++)
		state->residue_mask[bit / 8] |= 1 << bit % 8;
	for (unsigned set = 0; set < EUSTALL_FIELD_SETS; set++)
		for (unsigned rest = set, lane = 0; rest; rest &= rest - 1)
			state->gather.of[set][lane++] = (uint8_t)__builtin_ctz(rest);
}

struct eustall_error *eustall_encoder_create(enum eustall_layout layout,
					     const struct eustall_codec_loops *loops,
					     struct eustall_encoder **ret)
{
	/* Sized for the worst block; only the pages that are used take up memory. */
	struct eustall_encoder *encoder EUSTALL_AUTO(eustall_encoder_destroy) =
		calloc(1, sizeof(*encoder));
	if (!encoder)
		return eustall_error_nomem();
	encoder->values =
		malloc(EUSTALL_MAX_BLOCK_RECORDS * EUSTALL_RECORD_FIELDS + EUSTALL_VECTOR_SLACK);
	if (!encoder->values)
		return eustall_error_nomem();
	for (int plane = 0; plane < EUSTALL_PLANE_COUNT; plane++) {
		encoder->state.planes[plane] = malloc(EUSTALL_MAX_BLOCK_RECORDS);
		if (!encoder->state.planes[plane])
			return eustall_error_nomem();
	}
	encoder->loops = loops;
	encoder->state.ip_bits = eustall_layouts[layout].ip_bits;
	init_tables(&encoder->state);
	*ret = EUSTALL_TAKE(encoder);
	return NULL;
}

void eustall_encoder_destroy(struct eustall_encoder *encoder)
{
	if (!encoder)
		return;
	for (int plane = 0; plane < EUSTALL_PLANE_COUNT; plane++)
		free(encoder->state.planes[plane]);
	free(encoder->values);
	eustall_buffer_deinit(&encoder->reads);
	eustall_buffer_deinit(&encoder->dictionary);
	eustall_buffer_deinit(&encoder->residues);
	free(encoder);
}

bool eustall_encoder_is_empty(const struct eustall_encoder *encoder)
{
	return encoder->read_count == 0;
}

static size_t room_records(const struct eustall_encoder *encoder)
{
	return (encoder->codec == EUSTALL_CODEC_RAW ? MAX_RAW_RECORDS : EUSTALL_MAX_BLOCK_RECORDS) -
	       encoder->state.record_count;
}

bool eustall_encoder_is_full(const struct eustall_encoder *encoder, size_t record_count)
{
	return encoder->read_count &&
	       (encoder->read_count == MAX_READS || record_count > room_records(encoder));
}

/* Packing would only add to records whose residue is both dense and ever-changing. */
static enum eustall_block_codec choose_codec(const struct eustall_packing_state *state,
					     const uint8_t *records, size_t count)
{
	count = EUSTALL_MIN(count, PROBED_RECORDS);
	size_t changes = 0;
	for (size_t i = EUSTALL_RECORD_BYTES; i < count * EUSTALL_RECORD_BYTES; i++)
		changes += ((records[i] ^ records[i - EUSTALL_RECORD_BYTES]) &
			    state->residue_mask[i % EUSTALL_RECORD_BYTES]) != 0;
	return changes > count * 4 ? EUSTALL_CODEC_RAW : EUSTALL_CODEC_PACKED;
}

static void begin_block(struct eustall_encoder *encoder, const uint8_t *records, size_t count)
{
	struct eustall_packing_state *state = &encoder->state;
	for (uint32_t id = 0; id < state->ip_count; id++)
		state->slots[state->slot_numbers[id]].key = 0;
	state->ip_count = 0;
	state->record_count = 0;
	state->values_end = encoder->values;
	memset(state->residue, 0, sizeof(state->residue));

	encoder->codec = choose_codec(state, records, count);
	encoder->first_ns = INT64_MAX;
	encoder->last_ns = INT64_MIN;
	encoder->previous_ns = 0;
	encoder->reads.size = encoder->dictionary.size = encoder->residues.size = 0;
	eustall_buffer_put(&encoder->reads, (uint8_t[BLOCK_HEAD_BYTES]){ 0 }, BLOCK_HEAD_BYTES);
}

static size_t add_raw(struct eustall_packing_state *state, const uint8_t *records, size_t count)
{
	state->values_end = mempcpy(state->values_end, records, count * EUSTALL_RECORD_BYTES);
	state->record_count += count;
	return count;
}

static void change_residue(struct eustall_encoder *encoder, const uint8_t *record)
{
	struct eustall_packing_state *state = &encoder->state;
	for (size_t i = 0; i < EUSTALL_RECORD_BYTES; i++)
		state->residue[i] = record[i] & state->residue_mask[i];
	eustall_buffer_put_le(&encoder->residues, state->record_count, 4);
	eustall_buffer_put(&encoder->residues, state->residue, sizeof(state->residue));
}

static size_t add_packed(struct eustall_encoder *encoder, const uint8_t *records, size_t count)
{
	for (size_t taken = 0;;) {
		taken += encoder->loops->pack(
			&encoder->state, records + taken * EUSTALL_RECORD_BYTES, count - taken);
		if (taken == count || encoder->state.ip_count == EUSTALL_DICTIONARY_SIZE ||
		    encoder->residues.size == MAX_RESIDUES * (size_t)EUSTALL_RESIDUE_ENTRY_BYTES)
			return taken;
		change_residue(encoder, records + taken * EUSTALL_RECORD_BYTES);
	}
}

static void put_read(struct eustall_encoder *encoder, const struct eustall_read *read,
		     size_t record_count, bool continues)
{
	int64_t since_ns = EUSTALL_MIN(read->since_ns, read->time_ns);
	unsigned flags = (read->aligned ? EUSTALL_READ_ALIGNED : 0) |
			 (continues ? EUSTALL_READ_CONTINUES : 0);
	eustall_buffer_put_le(&encoder->reads, (uint64_t)(since_ns - encoder->previous_ns), 8);
	eustall_buffer_put_le(&encoder->reads, (uint64_t)(read->time_ns - since_ns), 8);
	eustall_buffer_put_le(&encoder->reads, record_count, 4);
	eustall_buffer_put_le(&encoder->reads, read->os_code, 2);
	eustall_buffer_put_le(&encoder->reads, flags, 2);
	encoder->read_count++;
	encoder->previous_ns = read->time_ns;
	encoder->first_ns = EUSTALL_MIN(encoder->first_ns, since_ns);
	encoder->last_ns = EUSTALL_MAX(encoder->last_ns, read->time_ns);
}

struct eustall_error *eustall_encoder_add(struct eustall_encoder *encoder,
					  const struct eustall_read *read, const uint8_t *records,
					  uint32_t *position)
{
	size_t count = read->record_count - *position;
	if (count)
		records += (size_t)*position * EUSTALL_RECORD_BYTES;
	if (eustall_encoder_is_empty(encoder))
		begin_block(encoder, records, count);

	size_t taken = EUSTALL_MIN(count, room_records(encoder));
	if (taken)
		taken = encoder->codec == EUSTALL_CODEC_RAW
				? add_raw(&encoder->state, records, taken)
				: add_packed(encoder, records, taken);
	if (taken || !count)
		put_read(encoder, read, taken, *position > 0);
	*position += taken;
	EUSTALL_TRY(eustall_buffer_check(&encoder->residues));
	return eustall_buffer_check(&encoder->reads);
}

static struct eustall_error *put_dictionary(struct eustall_encoder *encoder)
{
	struct eustall_packing_state *state = &encoder->state;
	size_t ip_bytes = eustall_ip_bytes(state->ip_bits);
	size_t count = state->ip_count;
	uint8_t *planes = eustall_buffer_reserve(&encoder->dictionary, (ip_bytes + 2) * count);
	if (!planes)
		return eustall_error_nomem();
	for (size_t id = 0; id < count; id++) {
		const struct eustall_dictionary_slot *slot = &state->slots[state->slot_numbers[id]];
		for (size_t byte = 0; byte < ip_bytes; byte++)
			planes[byte * count + id] = (uint8_t)((slot->key - 1) >> 8 * byte);
		planes[ip_bytes * count + id] = (uint8_t)slot->fields;
		planes[(ip_bytes + 1) * count + id] = (uint8_t)(slot->fields >> 8);
		state->field_sets[id] = (uint16_t)slot->fields;
	}
	encoder->dictionary.size = (ip_bytes + 2) * count;
	return NULL;
}

static void add_part(struct eustall_encoded_block *block, const void *data, size_t size)
{
	block->parts[block->part_count++] = (struct eustall_part){ data, size };
}

struct eustall_error *eustall_encoder_take(struct eustall_encoder *encoder,
					   struct eustall_encoded_block *ret)
{
	struct eustall_packing_state *state = &encoder->state;
	size_t value_bytes = (size_t)(state->values_end - encoder->values);
	const size_t head[BLOCK_HEAD_BYTES / 4] = {
		encoder->codec,
		encoder->read_count,
		state->record_count,
		state->ip_count,
		encoder->residues.size / EUSTALL_RESIDUE_ENTRY_BYTES,
		value_bytes,
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(head); i++)
		eustall_store_le(encoder->reads.data + 4 * i, head[i], 4);

	*ret = (struct eustall_encoded_block){ encoder->first_ns, encoder->last_ns,
					       EUSTALL_PACK_GENERAL };
	add_part(ret, encoder->reads.data, encoder->reads.size);
	if (encoder->codec == EUSTALL_CODEC_PACKED) {
		EUSTALL_TRY(put_dictionary(encoder));
		encoder->loops->relate_sets(state);
		ret->packing = EUSTALL_PACK_PLANES;
		add_part(ret, encoder->dictionary.data, encoder->dictionary.size);
		add_part(ret, encoder->residues.data, encoder->residues.size);
		for (int plane = 0; plane < EUSTALL_PLANE_COUNT; plane++)
			add_part(ret, state->planes[plane], state->record_count);
	}
	add_part(ret, encoder->values, value_bytes);
	encoder->read_count = 0;
	return NULL;
}
