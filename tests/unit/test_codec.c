/* Seeded properties of the record codec: exact round trip, and conservation of counts. */
#include "base/intern.h"
#include "trace/block.h"
#include "trace/encoder.h"
#include "unit.h"

enum shape {
	FEW_ADDRESSES,
	MORE_ADDRESSES_THAN_THE_DICTIONARY_HOLDS,
	ONE_ADDRESS_WITH_THE_LARGEST_COUNTS,
	TRAILERS,
	EVER_CHANGING_TRAILERS,
	STRAY_BITS,
	RANDOM_BYTES,
	RECORDS_THEN_RANDOM_BYTES,
	SHAPE_COUNT,
};

struct sums {
	struct eustall_intern ips;
	EUSTALL_ARRAY(struct eustall_counts) counts;
	struct eustall_xe_core_sums xe_cores;
};

struct outcome {
	struct eustall_buffer encoded;
	struct eustall_buffer expanded;
	struct sums sums;
};

static void make_record(enum eustall_layout layout, enum shape shape, size_t index, uint8_t *raw)
{
	struct eustall_record record = { .ip = (uint64_t)random() % 300, .ex_id = random() % 8 };
	if (shape == MORE_ADDRESSES_THAN_THE_DICTIONARY_HOLDS)
		record.ip = (uint64_t)random() << 31 | (uint64_t)random();
	for (long n = random() % 16 ? random() % 4 : 30; n > 0; n--)
		record.counts[random() % EUSTALL_REASON_COUNT] = (uint8_t)random();
	if (shape == ONE_ADDRESS_WITH_THE_LARGEST_COUNTS) {
		record.ip = 5;
		memset(record.counts, UINT8_MAX, sizeof(record.counts));
	}
	eustall_record_encode(layout, &record, raw);

	if (shape == TRAILERS || shape == EVER_CHANGING_TRAILERS)
		raw[48] = (shape == TRAILERS ? index / 37 : index) % 64;
	if (shape == STRAY_BITS && random() % 4 == 0)
		raw[random() % EUSTALL_RECORD_BYTES] ^= 1 << random() % 8;
	if (shape == RANDOM_BYTES || (shape == RECORDS_THEN_RANDOM_BYTES && index > 500))
		for (size_t i = 0; i < EUSTALL_RECORD_BYTES; i++)
			raw[i] = (uint8_t)random();
}

static void add_counts(struct sums *sums, uint64_t ip, const struct eustall_counts *counts)
{
	uint32_t number;
	if (!eustall_counts_sum(counts))
		return;
	assert_ok(eustall_intern_add(&sums->ips, &ip, sizeof(ip), &number));
	if (number == sums->counts.count)
		assert_ok(EUSTALL_APPEND(&sums->counts, (struct eustall_counts){ 0 }));
	eustall_counts_add(&sums->counts.items[number], counts);
}

static void sum_plainly(enum eustall_layout layout, const uint8_t *raw, struct sums *sums)
{
	struct eustall_record record = eustall_record_decode(layout, raw);
	struct eustall_counts counts;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		counts.of[reason] = record.counts[reason];
	add_counts(sums, record.ip, &counts);
	if (eustall_record_xe_core(raw) < EUSTALL_MAX_XE_CORES)
		sums->xe_cores.samples[eustall_record_xe_core(raw)] += eustall_counts_sum(&counts);
}

static void decode_block(struct eustall_encoder *encoder, struct eustall_block *block,
			 enum eustall_layout layout, struct outcome *outcome)
{
	struct eustall_encoded_block encoded;
	assert_ok(eustall_encoder_take(encoder, &encoded));
	block->content.size = 0;
	for (size_t i = 0; i < encoded.part_count; i++)
		eustall_buffer_put(&block->content, encoded.parts[i].data, encoded.parts[i].size);
	assert_true(block->content.size <= EUSTALL_MAX_BLOCK_BYTES);
	eustall_buffer_put(&outcome->encoded, block->content.data, block->content.size);

	assert_ok(eustall_block_parse(block, layout));
	size_t size = (size_t)block->record_count * EUSTALL_RECORD_BYTES;
	assert_ok(eustall_block_expand(block, block->record_count,
				       eustall_buffer_reserve(&outcome->expanded, size)));
	outcome->expanded.size += size;

	assert_ok(eustall_block_parse(block, layout));
	size_t reads_per_collection =
		block->record_count == EUSTALL_MAX_BLOCK_RECORDS ? SIZE_MAX : 3;
	for (size_t i = 0; i < block->reads.count; i++) {
		assert_ok(eustall_block_sum(block, block->reads.items[i].read.record_count,
					    &outcome->sums.xe_cores));
		if ((i + 1) % reads_per_collection && i + 1 < block->reads.count)
			continue;
		struct eustall_ip_sum sums[7];
		for (size_t count;
		     (count = eustall_block_collect(block, sums, EUSTALL_ARRAY_SIZE(sums)));)
			for (size_t j = 0; j < count; j++) {
				struct eustall_counts counts =
					eustall_counts_widen(&sums[j].counts);
				add_counts(&outcome->sums, sums[j].ip, &counts);
			}
	}
}

static void run_codec(const struct eustall_codec_loops *loops, enum eustall_layout layout,
		      const uint8_t *records, size_t count, struct outcome *outcome)
{
	struct eustall_encoder *encoder EUSTALL_AUTO(eustall_encoder_destroy) = NULL;
	struct eustall_block *block EUSTALL_AUTO(eustall_block_destroy) = NULL;
	assert_ok(eustall_encoder_create(layout, loops, &encoder));
	assert_ok(eustall_block_create(loops, &block));
	srandom(7);
	for (size_t done = 0; done < count;) {
		size_t wanted = random() % (random() % 2 ? 40 : 9000);
		struct eustall_read read = { .record_count = EUSTALL_MIN(wanted, count - done) };
		for (uint32_t position = 0;; decode_block(encoder, block, layout, outcome)) {
			assert_ok(eustall_encoder_add(
				encoder, &read, records + done * EUSTALL_RECORD_BYTES, &position));
			if (position == read.record_count)
				break;
		}
		done += read.record_count;
	}
	decode_block(encoder, block, layout, outcome);
}

static void assert_same_sums(const struct sums *actual, const struct sums *expected)
{
	assert_int_equal(actual->counts.count, expected->counts.count);
	for (uint32_t i = 0; i < expected->counts.count; i++) {
		uint32_t found =
			eustall_intern_find(&actual->ips, eustall_intern_key(&expected->ips, i), 8);
		assert_int_not_equal(found, EUSTALL_NOT_FOUND);
		assert_memory_equal(&actual->counts.items[found], &expected->counts.items[i],
				    sizeof(struct eustall_counts));
	}
	assert_memory_equal(actual->xe_cores.samples, expected->xe_cores.samples,
			    sizeof(expected->xe_cores.samples));
}

static void outcome_deinit(struct outcome *outcome)
{
	eustall_buffer_deinit(&outcome->encoded);
	eustall_buffer_deinit(&outcome->expanded);
	eustall_intern_deinit(&outcome->sums.ips);
	free(outcome->sums.counts.items);
}

static void check_shape(enum eustall_layout layout, enum shape shape, size_t count)
{
	uint8_t *records EUSTALL_AUTO(free) = calloc(count, EUSTALL_RECORD_BYTES);
	struct outcome expected EUSTALL_CLEANUP(outcome_deinit) = { 0 };
	srandom(100 * layout + shape);
	for (size_t i = 0; i < count; i++) {
		make_record(layout, shape, i, records + i * EUSTALL_RECORD_BYTES);
		sum_plainly(layout, records + i * EUSTALL_RECORD_BYTES, &expected.sums);
	}

	struct outcome portable EUSTALL_CLEANUP(outcome_deinit) = { 0 };
	struct outcome best EUSTALL_CLEANUP(outcome_deinit) = { 0 };
	run_codec(&eustall_portable_loops, layout, records, count, &portable);
	run_codec(eustall_best_loops(), layout, records, count, &best);
	assert_int_equal(portable.encoded.size, best.encoded.size);
	assert_memory_equal(portable.encoded.data, best.encoded.data, best.encoded.size);
	assert_int_equal(best.expanded.size, count * EUSTALL_RECORD_BYTES);
	assert_memory_equal(best.expanded.data, records, best.expanded.size);
	assert_same_sums(&portable.sums, &expected.sums);
	assert_same_sums(&best.sums, &expected.sums);
}

TEST(every_shape_comes_back_exactly_and_sums_alike_on_every_path)
{
	for (enum eustall_layout layout = 0; layout < EUSTALL_LAYOUT_COUNT; layout++)
		for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
			check_shape(layout, shape, 90000);
}

TEST(a_full_block_is_continued_in_the_next)
{
	check_shape(EUSTALL_LAYOUT_XE2, FEW_ADDRESSES, EUSTALL_MAX_BLOCK_RECORDS + 5000);
}

TEST(a_block_has_room_for_the_most_sums_that_can_fill_up)
{
	check_shape(EUSTALL_LAYOUT_XE2, ONE_ADDRESS_WITH_THE_LARGEST_COUNTS,
		    EUSTALL_MAX_BLOCK_RECORDS);
}

TEST(a_single_record_makes_a_block)
{
	for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
		check_shape(EUSTALL_LAYOUT_XE3P, shape, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_shape_comes_back_exactly_and_sums_alike_on_every_path),
		cmocka_unit_test(a_full_block_is_continued_in_the_next),
		cmocka_unit_test(a_block_has_room_for_the_most_sums_that_can_fill_up),
		cmocka_unit_test(a_single_record_makes_a_block),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
