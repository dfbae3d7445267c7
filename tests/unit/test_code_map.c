#include "profile/code_map.h"
#include "unit.h"

#define RANGES 400

static struct eustall_code_match find_plainly(const struct eustall_code_range *ranges,
					      const struct eustall_code_query *query)
{
	struct eustall_code_match match = { EUSTALL_UNKNOWN_CODE };
	for (const struct eustall_code_range *r = ranges; r < ranges + RANGES; r++) {
		uint32_t offset = (uint32_t)(query->address - r->address);
		if (offset >= r->size_bytes || r->from_ns > query->time_ns ||
		    r->until_ns < query->since_ns ||
		    (r->device != EUSTALL_ANY_DEVICE && r->device != query->device))
			continue;
		if (match.kernel != EUSTALL_UNKNOWN_CODE &&
		    (match.kernel != r->kernel || match.offset != offset))
			return (struct eustall_code_match){ EUSTALL_AMBIGUOUS_CODE };
		match = (struct eustall_code_match){ r->kernel, offset };
	}
	return match;
}

TEST(lookups_agree_with_trying_every_range)
{
	struct eustall_code_map map EUSTALL_CLEANUP(eustall_code_map_deinit) = { 0 };
	struct eustall_code_range ranges[RANGES];
	srandom(1);
	for (size_t i = 0; i < RANGES; i++) {
		int64_t from_ns = random() % 10000;
		ranges[i] = (struct eustall_code_range){
			/* Some wrap around the end of the 32 bits. */
			.address = 0xffff8000ffff0000 + 0x1000 * (random() % 32),
			.size_bytes = 16 << random() % 12,
			.kernel = random() % 3,
			.device = random() % 2 ? EUSTALL_ANY_DEVICE : random() % 2,
			.from_ns = from_ns,
			.until_ns = from_ns + random() % 2000,
		};
		assert_ok(eustall_code_map_add(&map, &ranges[i]));
	}
	assert_ok(eustall_code_map_seal(&map));

	int known = 0;
	int ambiguous = 0;
	for (int i = 0; i < 50000; i++) {
		int64_t since_ns = random() % 12000;
		struct eustall_code_query query = { (uint32_t)(0xffff0000 + random() % 0x22000),
						    random() % 2, since_ns,
						    since_ns + random() % 50 };
		struct eustall_code_match expected = find_plainly(ranges, &query);
		struct eustall_code_match actual = eustall_code_map_find(&map, &query);
		assert_memory_equal(&actual, &expected, sizeof(actual));
		known += expected.kernel < EUSTALL_AMBIGUOUS_CODE;
		ambiguous += expected.kernel == EUSTALL_AMBIGUOUS_CODE;
	}
	assert_true(known > 1000 && ambiguous > 1000);
}

TEST(an_address_with_high_bits_must_match_in_48_bits)
{
	struct eustall_code_map map EUSTALL_CLEANUP(eustall_code_map_deinit) = { 0 };
	struct eustall_code_range range = { 0xffff800000001000, 0x100, 5, EUSTALL_ANY_DEVICE };
	assert_ok(eustall_code_map_add(&map, &range));
	assert_ok(eustall_code_map_seal(&map));

	struct eustall_code_query query = { 0x800000001010 };
	assert_int_equal(eustall_code_map_find(&map, &query).offset, 0x10);
	query.address = 0x1010;
	assert_int_equal(eustall_code_map_find(&map, &query).kernel, 5);
	query.address = 0x800100001010;
	assert_int_equal(eustall_code_map_find(&map, &query).kernel, EUSTALL_UNKNOWN_CODE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lookups_agree_with_trying_every_range),
		cmocka_unit_test(an_address_with_high_bits_must_match_in_48_bits),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
