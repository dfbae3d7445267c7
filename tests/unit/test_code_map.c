#include "profile/code_map.h"
#include "unit.h"

#define RANGES 400

#define LATE EUSTALL_LATE_SAMPLE_NS

struct place {
	uint32_t kernel;
	uint32_t offset;
};

static uint8_t starts[3][(16 << 12) / 64 + 1];

static struct place find(const struct eustall_code_map *map, const struct eustall_code_query *query)
{
	struct eustall_code_match match;
	eustall_code_map_find(map, query, &match);
	return (struct place){ match.kernel, match.offset };
}

static struct place find_plainly(const struct eustall_code_range *ranges,
				 const struct eustall_code_query *query, bool needs_instruction,
				 bool must_be_loaded)
{
	struct place place = { EUSTALL_UNKNOWN_CODE };
	for (const struct eustall_code_range *r = ranges; r < ranges + RANGES; r++) {
		uint32_t offset = (uint32_t)(query->address - r->address);
		if (offset >= r->size_bytes || r->loaded_ns > query->times.time_ns ||
		    r->unloaded_ns + LATE < query->times.since_ns ||
		    (r->device != EUSTALL_ANY_DEVICE && r->device != query->device) ||
		    (r->tile_mask && !(r->tile_mask & 1U << query->tile)) ||
		    (needs_instruction && !eustall_starts_has(r->starts, offset)) ||
		    (must_be_loaded && r->unloaded_ns < query->times.taken_after_ns))
			continue;
		if (place.kernel != EUSTALL_UNKNOWN_CODE &&
		    (place.kernel != r->kernel || place.offset != offset))
			return (struct place){ EUSTALL_AMBIGUOUS_CODE };
		place = (struct place){ r->kernel, offset };
	}
	return place;
}

TEST(lookups_agree_with_trying_every_range)
{
	struct eustall_code_map map EUSTALL_CLEANUP(eustall_code_map_deinit) = { 0 };
	struct eustall_code_range ranges[RANGES];
	srandom(1);
	for (size_t i = 0; i < sizeof(starts); i++)
		starts[i % 3][i / 3] = (uint8_t)random();
	for (size_t i = 0; i < RANGES; i++) {
		int64_t loaded_ns = random() % 10000 * EUSTALL_MS;
		ranges[i] = (struct eustall_code_range){
			/* Some wrap around the end of the 32 bits. */
			.address = 0xffff8000ffff0000 + 0x1000 * (random() % 32),
			.size_bytes = 16 << random() % 12,
			.kernel = i % 3,
			.device = random() % 2 ? EUSTALL_ANY_DEVICE : random() % 2,
			.tile_mask = random() % 4,
			.loaded_ns = loaded_ns,
			.unloaded_ns = loaded_ns + random() % 2000 * EUSTALL_MS,
			.starts = starts[i % 3],
		};
		assert_ok(eustall_code_map_add(&map, &ranges[i]));
	}
	assert_ok(eustall_code_map_seal(&map));

	int known = 0;
	int ambiguous = 0;
	for (int i = 0; i < 30000; i++) {
		int64_t since_ns = random() % 12000 * EUSTALL_MS;
		struct eustall_code_query query = { (uint32_t)(0xffff0000 + random() % 0x4400 * 8),
						    random() % 2,
						    random() % 2,
						    { since_ns - random() % 50 * EUSTALL_MS,
						      since_ns,
						      since_ns + random() % 50 * EUSTALL_MS } };
		struct place expected = { EUSTALL_UNKNOWN_CODE };
		for (int demands = 3; demands >= 0 && expected.kernel == EUSTALL_UNKNOWN_CODE;
		     demands--)
			expected = find_plainly(ranges, &query, demands & 2, demands & 1);
		struct place actual = find(&map, &query);
		assert_memory_equal(&actual, &expected, sizeof(actual));
		known += expected.kernel < EUSTALL_AMBIGUOUS_CODE;
		ambiguous += expected.kernel == EUSTALL_AMBIGUOUS_CODE;
	}
	assert_true(known > 1000 && ambiguous > 1000);
}

TEST(an_address_with_high_bits_must_match_in_48_bits)
{
	struct eustall_code_map map EUSTALL_CLEANUP(eustall_code_map_deinit) = { 0 };
	struct eustall_code_range range = { 0xffff800000001000, 0x100, 5, EUSTALL_ANY_DEVICE,
					    .starts = starts[0] };
	assert_ok(eustall_code_map_add(&map, &range));
	assert_ok(eustall_code_map_seal(&map));

	struct eustall_code_query query = { 0x800000001010 };
	assert_int_equal(find(&map, &query).offset, 0x10);
	query.address = 0x1010;
	assert_int_equal(find(&map, &query).kernel, 5);
	query.address = 0x800100001010;
	assert_int_equal(find(&map, &query).kernel, EUSTALL_UNKNOWN_CODE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lookups_agree_with_trying_every_range),
		cmocka_unit_test(an_address_with_high_bits_must_match_in_48_bits),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
