#include "trace/block.h"

/* The summing loop runs this many records between checks that it is still within the values. */
#define BATCH_RECORDS 4096
#define SLACK_BYTES (BATCH_RECORDS * EUSTALL_RECORD_FIELDS + EUSTALL_VECTOR_SLACK)
/* Measuring a record is slower than summing it, so large blocks have only some measured. */
#define MEASURE_ALL_UP_TO 16384
#define MEASURE_ONE_IN 128
#define BATCH_IPS 128
#define SHUFFLE_ZERO 0x80

static const uint8_t no_residue[EUSTALL_RECORD_BYTES];

static struct eustall_error *malformed(void)
{
	return eustall_error_new("a block of records is malformed, although its checksum is right");
}

struct eustall_error *eustall_block_create(const struct eustall_codec_loops *loops,
					   struct eustall_block **ret)
{
	struct eustall_block *block EUSTALL_AUTO(eustall_block_destroy) = calloc(1, sizeof(*block));
	if (!block)
		return eustall_error_nomem();
	block->state.tables = aligned_alloc(_Alignof(struct eustall_summing_tables),
					    sizeof(struct eustall_summing_tables));
	if (!block->state.tables)
		return eustall_error_nomem();
	block->loops = loops;
	memset(&block->state.scatter, SHUFFLE_ZERO, sizeof(block->state.scatter));
	for (unsigned set = 0; set < EUSTALL_FIELD_SETS; set++)
		for (unsigned rest = set, value = 0; rest; rest &= rest - 1)
			block->state.scatter.of[set][__builtin_ctz(rest)] = (uint8_t)value++;
	*ret = EUSTALL_TAKE(block);
	return NULL;
}

void eustall_block_destroy(struct eustall_block *block)
{
	if (!block)
		return;
	free(block->reads.items);
	free(block->state.tables);
	eustall_buffer_deinit(&block->content);
	free(block);
}

static size_t ip_bytes(const struct eustall_block *block)
{
	return eustall_ip_bytes(eustall_layouts[block->layout].ip_bits);
}

static unsigned fields_of(const struct eustall_block *block, size_t id)
{
	return eustall_lanes_set(block->state.tables->lanes[id]);
}

static unsigned id_at(const struct eustall_block *block, size_t record)
{
	return eustall_plane_pair(block->state.planes[EUSTALL_PLANE_ID_LOW],
				  block->state.planes[EUSTALL_PLANE_ID_HIGH], record);
}

static struct eustall_error *parse_reads(struct eustall_block *block, struct eustall_cursor *cursor,
					 size_t count)
{
	block->reads.count = 0;
	if (count > eustall_cursor_left(cursor) / EUSTALL_READ_ENTRY_BYTES)
		return malformed();
	EUSTALL_TRY(EUSTALL_RESERVE(&block->reads, count));

	uint64_t time_ns = 0;
	uint64_t record_count = 0;
	for (; block->reads.count < count; block->reads.count++) {
		struct eustall_block_read *entry = &block->reads.items[block->reads.count];
		struct eustall_read *read = &entry->read;
		read->since_ns = (int64_t)(time_ns += eustall_cursor_le(cursor, 8));
		read->time_ns = (int64_t)(time_ns += eustall_cursor_le(cursor, 8));
		read->record_count = (uint32_t)eustall_cursor_le(cursor, 4);
		read->os_code = (uint16_t)eustall_cursor_le(cursor, 2);
		uint64_t flags = eustall_cursor_le(cursor, 2);
		read->suspect = flags & EUSTALL_READ_SUSPECT;
		read->aligned = flags & EUSTALL_READ_ALIGNED;
		entry->continues = flags & EUSTALL_READ_CONTINUES;
		record_count += read->record_count;
		if (!eustall_time_is_valid(read->since_ns) ||
		    !eustall_time_is_valid(read->time_ns) || read->since_ns > read->time_ns)
			return malformed();
	}
	return record_count == block->record_count ? NULL : malformed();
}

static void make_lanes(struct eustall_block *block, unsigned set)
{
	const struct eustall_layout_info *layout = &eustall_layouts[block->layout];
	size_t offset = set * sizeof(struct eustall_ip_sum);
	uint8_t *shuffle = memset(&block->state.tables->shuffles[offset], SHUFFLE_ZERO,
				  sizeof(struct eustall_ip_sum));
	uint8_t *reasons = block->state.tables->reasons[set];
	uint8_t lane = 0;
	for (unsigned rest = set; rest; rest &= rest - 1, lane++) {
		unsigned field = __builtin_ctz(rest);
		bool is_count = field < layout->field_count;
		reasons[lane] = is_count ? layout->fields[field] : EUSTALL_REASON_COUNT;
		if (is_count)
			shuffle[sizeof(uint16_t) * reasons[lane]] = lane;
	}
	block->lanes_of_set[set] =
		(struct eustall_lanes){ (uint16_t)((1U << lane) - 1), (uint16_t)offset };
}

/* Half of each ip. As the results lie side by side, the compiler can make a vector loop of it. */
static void join_ip_planes(const uint8_t *restrict planes, size_t plane_bytes, size_t count,
			   uint32_t *restrict halves)
{
	for (size_t i = 0; i < count; i++)
		halves[i] =
			eustall_plane_pair(planes, planes + plane_bytes, i) |
			eustall_plane_pair(planes + 2 * plane_bytes, planes + 3 * plane_bytes, i)
				<< 16;
}

static void parse_dictionary(struct eustall_block *block, const uint8_t *dictionary)
{
	struct eustall_summing_tables *tables = block->state.tables;
	size_t count = block->state.ip_count;
	uint64_t ip_mask = (UINT64_C(1) << eustall_layouts[block->layout].ip_bits) - 1;
	uint32_t halves[2][BATCH_IPS] = { 0 };
	for (size_t first = 0; first < count; first += BATCH_IPS) {
		size_t size = EUSTALL_MIN(count - first, BATCH_IPS);
		for (size_t byte = 0; byte < ip_bytes(block); byte += 4)
			join_ip_planes(dictionary + byte * count + first, count, size,
				       halves[byte / 4]);
		for (size_t i = 0; i < size; i++)
			tables->sums[first + i] = (struct eustall_ip_sum){
				.ip = (halves[0][i] | (uint64_t)halves[1][i] << 32) & ip_mask
			};
	}

	const uint8_t *low = dictionary + ip_bytes(block) * count;
	for (size_t id = 0; id < count; id++) {
		unsigned set = eustall_plane_pair(low, low + count, id) % EUSTALL_FIELD_SETS;
		if (!block->lanes_of_set[set].used)
			make_lanes(block, set);
		tables->lanes[id] = block->lanes_of_set[set];
	}
}

struct eustall_error *eustall_block_parse(struct eustall_block *block, enum eustall_layout layout)
{
	uint8_t *slack = eustall_buffer_reserve(&block->content, SLACK_BYTES);
	if (!slack)
		return eustall_error_nomem();
	memset(slack, 0, SLACK_BYTES);

	struct eustall_summing_state *state = &block->state;
	struct eustall_cursor cursor = { block->content.data, block->content.size };
	uint64_t codec = eustall_cursor_le(&cursor, 4);
	size_t read_count = eustall_cursor_le(&cursor, 4);
	block->record_count = (uint32_t)eustall_cursor_le(&cursor, 4);
	state->ip_count = (uint32_t)eustall_cursor_le(&cursor, 4);
	size_t residue_bytes = eustall_cursor_le(&cursor, 4) * EUSTALL_RESIDUE_ENTRY_BYTES;
	size_t value_bytes = eustall_cursor_le(&cursor, 4);
	if (codec > EUSTALL_CODEC_PACKED)
		return eustall_error_new("record codec %u needs a newer eustall", (unsigned)codec);
	if (block->record_count > EUSTALL_MAX_BLOCK_RECORDS)
		return eustall_error_new("a block has %u records, over the limit of %d",
					 block->record_count, EUSTALL_MAX_BLOCK_RECORDS);
	block->codec = codec;
	if (layout != block->layout)
		memset(block->lanes_of_set, 0, sizeof(block->lanes_of_set));
	block->layout = layout;
	block->position = block->collected = block->collected_ids = state->full_sum_count = 0;
	EUSTALL_TRY(parse_reads(block, &cursor, read_count));

	bool packed = codec == EUSTALL_CODEC_PACKED;
	const uint8_t *dictionary =
		eustall_cursor_take(&cursor, (ip_bytes(block) + 2) * state->ip_count);
	block->next_residue = eustall_cursor_take(&cursor, residue_bytes);
	for (int plane = 0; plane < EUSTALL_PLANE_COUNT; plane++)
		state->planes[plane] =
			eustall_cursor_take(&cursor, packed ? block->record_count : 0);
	block->values_start = state->values = eustall_cursor_take(&cursor, value_bytes);
	if (cursor.failed || state->ip_count > EUSTALL_DICTIONARY_SIZE ||
	    (!packed && value_bytes != (size_t)block->record_count * EUSTALL_RECORD_BYTES))
		return malformed();
	block->residue = no_residue;
	block->residues_end = block->next_residue + residue_bytes;
	block->values_end = state->values + value_bytes;

	parse_dictionary(block, dictionary);
	return NULL;
}

/* The streams that have records take turns, so the block before is near, unless there was a lull.
 */
static int64_t end_of_previous(const struct eustall_trace *trace, const struct eustall_chunk *chunk)
{
	size_t index = (size_t)(chunk - trace->blocks.items);
	for (size_t back = 1; back <= EUSTALL_MIN(index, 4 * EUSTALL_MAX_STREAMS); back++)
		if (trace->blocks.items[index - back].subject == chunk->subject)
			return trace->blocks.items[index - back].last_ns;
	return INT64_MIN;
}

struct eustall_error *eustall_block_fetch(struct eustall_block *block,
					  const struct eustall_trace *trace,
					  const struct eustall_chunk *chunk, bool *intact)
{
	block->previous_ns = end_of_previous(trace, chunk);
	EUSTALL_TRY(eustall_trace_fetch(trace, chunk, &block->content, intact));
	if (!*intact)
		return NULL;
	return eustall_block_parse(block, trace->run.streams[chunk->subject].gt.layout);
}

/* Bring the residue up to date, and give the number of records for which it then holds. */
static size_t records_with_this_residue(struct eustall_block *block)
{
	for (; block->next_residue < block->residues_end;
	     block->next_residue += EUSTALL_RESIDUE_ENTRY_BYTES) {
		size_t first_record = eustall_load_le(block->next_residue, 4);
		if (first_record > block->position)
			return first_record - block->position;
		block->residue = block->next_residue + 4;
	}
	return SIZE_MAX;
}

static const uint8_t *raw_record(const struct eustall_block *block, size_t record)
{
	return block->values_start + record * EUSTALL_RECORD_BYTES;
}

static void set_bits(uint8_t *record, unsigned first_bit, uint64_t value)
{
	uint8_t *bytes = record + first_bit / 8;
	eustall_store_le(bytes, eustall_load_le(bytes, 8) | value << first_bit % 8, 8);
}

static bool expand_record(struct eustall_block *block, uint8_t *record)
{
	struct eustall_summing_state *state = &block->state;
	unsigned id = id_at(block, block->position);
	if (id >= state->ip_count)
		return false;
	unsigned ip_bits = eustall_layouts[block->layout].ip_bits;
	unsigned lacking =
		eustall_plane_pair(state->planes[EUSTALL_PLANE_SET_LOW],
				   state->planes[EUSTALL_PLANE_SET_HIGH], block->position);
	records_with_this_residue(block);
	memcpy(record, block->residue, EUSTALL_RECORD_BYTES);
	set_bits(record, 0, state->tables->sums[id].ip);
	set_bits(record, ip_bits + 8 * EUSTALL_RECORD_FIELDS, lacking >> EUSTALL_RECORD_FIELDS);
	for (unsigned rest = fields_of(block, id); rest; rest &= rest - 1, lacking >>= 1)
		if (!(lacking & 1))
			set_bits(record, ip_bits + 8 * __builtin_ctz(rest), *state->values++);
	return state->values <= block->values_end;
}

struct eustall_error *eustall_block_expand(struct eustall_block *block, size_t count,
					   uint8_t *records)
{
	for (size_t i = 0; i < count; i++, block->position++, records += EUSTALL_RECORD_BYTES) {
		if (block->codec == EUSTALL_CODEC_RAW)
			memcpy(records, raw_record(block, block->position), EUSTALL_RECORD_BYTES);
		else if (!expand_record(block, records))
			return malformed();
	}
	return NULL;
}

static struct eustall_ip_sum sum_of_record(enum eustall_layout layout, const uint8_t *raw)
{
	struct eustall_record record = eustall_record_decode(layout, raw);
	struct eustall_ip_sum sum = { .ip = record.ip };
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		sum.counts.of[reason] = record.counts[reason];
	return sum;
}

static uint64_t samples_in_record(const struct eustall_block *block, size_t record)
{
	struct eustall_ip_sum sum = sum_of_record(block->layout, raw_record(block, record));
	return eustall_short_counts_sum(&sum.counts);
}

static void add_size(struct eustall_record_sizes *sizes, uint64_t samples)
{
	sizes->samples += samples;
	sizes->squares += samples * samples;
}

/* Without a branch on `count`, which is hard to predict. The values end in slack. */
static uint64_t sum_of_values(const uint8_t *values, unsigned count)
{
	uint64_t sum = 0;
	for (unsigned i = 0; i < EUSTALL_RECORD_FIELDS; i++)
		sum += values[i] & -(unsigned)(i < count);
	return sum;
}

/*
 * The samples in the values of records just summed. PVC has nine counts, and its tenth field is
 * unused bits, whose value comes last and is left out.
 */
static struct eustall_record_sizes sizes_of(const struct eustall_block *block,
					    const uint8_t *values, size_t count)
{
	const struct eustall_summing_state *state = &block->state;
	unsigned field_count = eustall_layouts[block->layout].field_count;
	struct eustall_record_sizes sizes = { 0 };
	for (size_t i = block->position; i < block->position + count; i++) {
		struct eustall_lanes lanes = state->tables->lanes[id_at(block, i)];
		unsigned present =
			lanes.used & ~eustall_plane_pair(state->planes[EUSTALL_PLANE_SET_LOW],
							 state->planes[EUSTALL_PLANE_SET_HIGH], i);
		unsigned value_count = __builtin_popcount(present);
		bool has_unused_bits =
			eustall_lanes_set(lanes) >> field_count && present > lanes.used / 2U;
		add_size(&sizes, sum_of_values(values, value_count - has_unused_bits));
		values += value_count;
	}
	return sizes;
}

static size_t records_to_measure(const struct eustall_block *block, size_t count)
{
	if (block->record_count <= MEASURE_ALL_UP_TO)
		return count;
	return (block->position + count) / MEASURE_ONE_IN - block->position / MEASURE_ONE_IN;
}

static void credit_xe_core(struct eustall_xe_core_sums *xe_cores, const uint8_t *trailer,
			   uint64_t samples, bool *overflowed)
{
	unsigned xe_core = eustall_record_xe_core(trailer);
	if (xe_core >= EUSTALL_MAX_XE_CORES)
		return;
	xe_cores->samples[xe_core] += samples;
	if (eustall_record_overflowed(trailer) && !overflowed[xe_core]) {
		overflowed[xe_core] = true;
		xe_cores->overflows[xe_core]++;
	}
}

struct eustall_error *eustall_block_sum(struct eustall_block *block, size_t count,
					struct eustall_xe_core_sums *xe_cores)
{
	bool overflowed[EUSTALL_MAX_XE_CORES] = { false };
	size_t end = block->position + count;
	if (block->codec == EUSTALL_CODEC_RAW) {
		for (size_t i = block->position; xe_cores && i < end; i++)
			credit_xe_core(xe_cores, raw_record(block, i), samples_in_record(block, i),
				       overflowed);
		for (size_t i = 0; i < records_to_measure(block, count); i++)
			add_size(&block->sizes, samples_in_record(block, block->position + i));
		block->position = end;
	}
	while (block->position < end) {
		size_t batch = EUSTALL_MIN(end - block->position, BATCH_RECORDS);
		size_t steady = xe_cores ? records_with_this_residue(block) : SIZE_MAX;
		batch = EUSTALL_MIN(batch, steady);
		const uint8_t *values = block->state.values;
		if (!block->loops->sum(&block->state, block->position, batch) ||
		    block->state.values > block->values_end)
			return malformed();
		if (xe_cores)
			credit_xe_core(xe_cores, block->residue,
				       sizes_of(block, values, batch).samples, overflowed);
		struct eustall_record_sizes sizes =
			sizes_of(block, values, records_to_measure(block, batch));
		block->sizes.samples += sizes.samples;
		block->sizes.squares += sizes.squares;
		block->position += batch;
	}
	return NULL;
}

/* False if it has no samples. That is hard to predict, so nothing here depends on it. */
static bool move_sum(struct eustall_ip_sum *from, struct eustall_ip_sum *to)
{
	bool has_samples = eustall_short_counts_bits(&from->counts) != 0;
	*to = *from;
	from->counts = (struct eustall_short_counts){ 0 };
	return has_samples;
}

/* Visits every id, or those of the records if there are fewer of these. */
size_t eustall_block_collect(struct eustall_block *block, struct eustall_ip_sum *sums, size_t room)
{
	struct eustall_summing_state *state = &block->state;
	struct eustall_ip_sum *running = state->tables->sums;
	size_t count = 0;
	while (state->full_sum_count && count < room)
		sums[count++] = state->tables->full_sums[--state->full_sum_count];

	uint32_t record = block->collected;
	uint32_t end = block->position;
	if (block->codec == EUSTALL_CODEC_RAW) {
		for (; record < end && count < room; record++) {
			struct eustall_ip_sum sum =
				sum_of_record(block->layout, raw_record(block, record));
			count += move_sum(&sum, &sums[count]);
		}
	} else if (end - record < state->ip_count) {
		for (; record < end && count < room; record++)
			count += move_sum(&running[id_at(block, record)], &sums[count]);
	} else {
		uint32_t id = block->collected_ids;
		uint32_t id_end = state->ip_count;
		for (; id < id_end && count < room; id++)
			count += move_sum(&running[id], &sums[count]);
		block->collected_ids = id < id_end ? id : 0;
		record = id < id_end ? record : end;
	}
	block->collected = record;
	return count;
}

void eustall_block_discard(struct eustall_block *block)
{
	struct eustall_ip_sum sums[BATCH_IPS];
	while (eustall_block_collect(block, sums, EUSTALL_ARRAY_SIZE(sums)))
		continue;
}
