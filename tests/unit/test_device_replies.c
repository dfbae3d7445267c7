/* Replies that no working driver gives, and so none that the simulated one gives. */
#include "device/replies.h"
#include "unit.h"

#define BUFFER(name) struct eustall_buffer name EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 }

enum {
	GEOMETRY = 1,
	COMPUTE = 2,
	L3_BANKS = 3,
	EUS = 5
};

static const struct eustall_hardware_table no_table;

static void put_mask(struct eustall_buffer *reply, unsigned gt, unsigned type, uint64_t mask,
		     size_t size_bytes)
{
	eustall_buffer_put_le(reply, gt, 2);
	eustall_buffer_put_le(reply, type, 2);
	eustall_buffer_put_le(reply, size_bytes, 4);
	for (size_t i = 0; i < size_bytes; i++)
		eustall_buffer_put_le(reply, i < 8 ? mask >> 8 * i : 0, 1);
}

static void put_xe_topology(struct eustall_buffer *reply)
{
	put_mask(reply, 1, COMPUTE, 0xffff, 16);
	put_mask(reply, 0, GEOMETRY, 0x03, 3);
	put_mask(reply, 0, L3_BANKS, 0xffff, 8);
	put_mask(reply, 0, 77, 0xffff, 5);
	put_mask(reply, 0, EUS, 0xfe, 8);
	put_mask(reply, 0, COMPUTE, 0x22, 64);
}

static void put_i915_topology(struct eustall_buffer *reply)
{
	static const uint16_t header[] = { 0, 1, 2, 8, 1, 1, 2, 1 };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(header); i++)
		eustall_buffer_put_le(reply, header[i], 2);
	eustall_buffer_put(reply, "\x01\x03\xff\x0f", 4);
}

TEST(xe_cores_are_geometry_or_compute_whatever_the_masks_lengths)
{
	BUFFER(reply);
	put_xe_topology(&reply);
	struct eustall_topology topology;
	assert_ok(eustall_parse_xe_topology(&reply, 0, &no_table, &topology));
	assert_string_equal(eustall_topology_subslice_mask(&topology, 0).text, "0x23");
	assert_int_equal(eustall_topology_eus(&topology), 3 * 7);
}

TEST(a_hardware_table_that_cannot_hold_the_masks_loses_no_xe_core)
{
	static const struct eustall_hardware_table tables[] = {
		{ 2, 4, 4 },
		{ 4, 6, 8 },
		{ 7, 6, 8 },
		{ UINT32_MAX, UINT32_MAX, UINT32_MAX },
	};
	BUFFER(reply);
	put_xe_topology(&reply);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(tables); i++) {
		struct eustall_topology topology;
		assert_ok(eustall_parse_xe_topology(&reply, 0, &tables[i], &topology));
		assert_int_equal(topology.max_slices, 1);
		assert_int_equal(eustall_topology_eus(&topology), 3 * 7);
	}
}

TEST(an_xe_core_past_the_limit_is_refused_rather_than_dropped)
{
	BUFFER(reply);
	put_xe_topology(&reply);
	reply.data[reply.size - 1] = 1;
	struct eustall_topology topology;
	assert_fails_with(eustall_parse_xe_topology(&reply, 0, &no_table, &topology), "topology");
}

TEST(a_cut_i915_topology_is_refused)
{
	BUFFER(reply);
	put_i915_topology(&reply);
	struct eustall_topology topology;
	assert_ok(eustall_parse_i915_topology(&reply, &topology));
	assert_int_equal(eustall_topology_eus(&topology), 8 + 4);
	while (reply.size) {
		reply.size--;
		assert_fails_with(eustall_parse_i915_topology(&reply, &topology), "topology");
	}
}

static void assert_refused_or_usable(struct eustall_error *error,
				     const struct eustall_topology *topology)
{
	assert_true(error ||
		    (eustall_topology_is_valid(topology) && eustall_topology_xe_cores(topology)));
	eustall_error_destroy(error);
}

TEST(any_flipped_bit_gives_an_error_or_a_valid_topology)
{
	BUFFER(xe);
	BUFFER(i915);
	put_xe_topology(&xe);
	put_i915_topology(&i915);
	struct eustall_topology topology;
	for (size_t bit = 0; bit < xe.size * 8; bit++) {
		xe.data[bit / 8] ^= 1 << bit % 8;
		assert_refused_or_usable(eustall_parse_xe_topology(&xe, 0, &no_table, &topology),
					 &topology);
		xe.data[bit / 8] ^= 1 << bit % 8;
	}
	for (size_t bit = 0; bit < i915.size * 8; bit++) {
		i915.data[bit / 8] ^= 1 << bit % 8;
		assert_refused_or_usable(eustall_parse_i915_topology(&i915, &topology), &topology);
		i915.data[bit / 8] ^= 1 << bit % 8;
	}
}

TEST(the_hardware_table_is_read_up_to_an_entry_that_overruns_it)
{
	static const uint32_t words[] = {
		9, 2, 15, 15, 1, 0, 70, 1, 20, 2, 1, 10, 15, UINT32_MAX, 9
	};
	BUFFER(reply);
	eustall_buffer_put(&reply, words, sizeof(words));
	struct eustall_hardware_table table = eustall_parse_hardware_table(&reply);
	assert_int_equal(table.xe_cores, 20);
	assert_int_equal(table.slices, 0);
	assert_int_equal(table.threads_per_eu, 0);
}

TEST(local_memory_is_the_larger_of_its_two_entries_unless_that_is_absurd)
{
	static const uint32_t words[] = { 73, 1, 160, 65, 1, 128, 73, 1, UINT32_MAX };
	BUFFER(reply);
	eustall_buffer_put(&reply, words, sizeof(words));
	assert_int_equal(eustall_parse_hardware_table(&reply).local_memory_bytes, 160 << 10);
}

TEST(sizes_and_counts_are_bounded)
{
	BUFFER(reply);
	assert_fails_with(eustall_reply_prepare(&reply, EUSTALL_MAX_REPLY_BYTES + 1), "limit");
	assert_ok(eustall_reply_prepare(&reply, 24));
	assert_true(eustall_reply_holds(&reply, 8, 2, 8));
	assert_false(eustall_reply_holds(&reply, 8, 3, 8));
	assert_false(eustall_reply_holds(&reply, 8, UINT64_C(1) << 61, 8));
	assert_false(eustall_reply_holds(&reply, 32, 0, 8));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(xe_cores_are_geometry_or_compute_whatever_the_masks_lengths),
		cmocka_unit_test(a_hardware_table_that_cannot_hold_the_masks_loses_no_xe_core),
		cmocka_unit_test(an_xe_core_past_the_limit_is_refused_rather_than_dropped),
		cmocka_unit_test(a_cut_i915_topology_is_refused),
		cmocka_unit_test(any_flipped_bit_gives_an_error_or_a_valid_topology),
		cmocka_unit_test(the_hardware_table_is_read_up_to_an_entry_that_overruns_it),
		cmocka_unit_test(
			local_memory_is_the_larger_of_its_two_entries_unless_that_is_absurd),
		cmocka_unit_test(sizes_and_counts_are_bounded),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
