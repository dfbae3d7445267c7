/* Patterns, lines, lanes and banks under a launch's own arguments, and which of those are needed.
 */
#include "launch.h"

static void check(const struct eustall_access *access, const char *expected)
{
	struct words found = { 0 };
	add_word(&found, "%s/%d lines %.1f/%.1f lanes %.1f", eustall_pattern_name(access->pattern),
		 access->stride_bytes, access->cache_lines, access->fewest_cache_lines,
		 access->active_lanes);
	assert_string_equal(found.text, expected);
}

TEST(a_stride_is_what_its_argument_makes_it)
{
	const char *const *code = TEXTS(START, "mul" TO(12) GLOBAL_ID " " N, READ(OF(12)), END);
	REPLAY(one, code, LAUNCHES({ .n = 1 }));
	check(one.accesses, "contiguous/4 lines 1.0/1.0 lanes 16.0");
	assert_int_equal(one.accesses->basis, EUSTALL_BASIS_LAUNCH);
	REPLAY(eight, code, LAUNCHES({ .n = 8 }));
	check(eight.accesses, "strided/32 lines 8.0/1.0 lanes 16.0");
	assert_int_equal(eight.accesses->neighbours_use_rest, EUSTALL_NO);
	REPLAY(both, code, LAUNCHES({ .n = 8 }, { .n = 16 }));
	check(both.accesses, "strided/0 lines 12.0/1.0 lanes 16.0");
	assert_false(both.accesses->has_assumed_stride);
	REPLAY(mirrored, code, LAUNCHES({ .n = 1 }, { .n = -1 }));
	check(mirrored.accesses, "contiguous/0 lines 1.5/1.0 lanes 16.0");
	REPLAY(assumed, code, LAUNCHES({ .lacks_arguments = true }));
	check(assumed.accesses, "strided/0 lines 0.0/0.0 lanes 16.0");
	assert_int_equal(assumed.accesses->basis, EUSTALL_BASIS_ASSUMED);
	assert_true(assumed.accesses->has_assumed_stride);
}

TEST(a_pointer_within_a_line_costs_one_more)
{
	REPLAY(run, TEXTS(START, READ(GLOBAL_ID), END), LAUNCHES({ .misalignment = 4 }));
	check(run.accesses, "contiguous/4 lines 2.0/1.0 lanes 16.0");
}

TEST(a_division_by_floats_rounds_as_the_thread_has_set_it)
{
	/* 2^24 + 3 is no float. It is rounded up to the even one, or else towards zero. */
	const char *const *code =
		TEXTS(START, "(W) mov (1|M0) cr0.0<1>:ud " M, "(W) mov (1|M0) r6.0<1>:f " N,
		      "(W) mov (1|M0) r6.1<1>:d r6.0<0;1,0>:f",
		      "(W) and (1|M0) r6.1<1>:d r6.1<0;1,0>:d 7:w",
		      "mul" TO(12) GLOBAL_ID " r6.1<0;1,0>:d", READ(OF(12)), END);
	REPLAY(nearest, code, LAUNCHES({ .n = (1 << 24) + 3 }));
	assert_int_equal(nearest.accesses->stride_bytes, 16);
	REPLAY(towards_zero, code, LAUNCHES({ .n = (1 << 24) + 3, .m = 0x30 }));
	assert_int_equal(towards_zero.accesses->stride_bytes, 8);
	assert_true(towards_zero.work.flops == 0);
}

TEST(a_mask_by_an_argument_is_irregular_or_else_unknown)
{
	const char *const *code = TEXTS(START, "and" TO(12) GLOBAL_ID " " N, READ(OF(12)), END);
	REPLAY(known, code, LAUNCHES({ .n = 3 }));
	check(known.accesses, "irregular/0 lines 1.0/1.0 lanes 16.0");
	REPLAY(assumed, code, LAUNCHES({ .lacks_arguments = true }));
	assert_int_equal(assumed.accesses->pattern, EUSTALL_PATTERN_UNKNOWN);
	assert_int_equal(assumed.accesses->obstacle, EUSTALL_OBSTACLE_ARGUMENT);
}

TEST(one_lane_is_single_with_or_without_a_launch)
{
	const char *const *code = TEXTS(START, IF(ne) GLOBAL_ID " 0:w", GOTO(d),
					"shl" TO(12) GLOBAL_ID " 6:w", WRITE(OF(12)), END);
	REPLAY(known, code, LAUNCHES({ .groups = 1000 }));
	check(known.accesses, "single/0 lines 1.0/1.0 lanes 1.0");
	assert_int_equal(known.accesses->active_items, 1);
	REPLAY(assumed, code, NULL, 0);
	check(assumed.accesses, "single/0 lines 1.0/1.0 lanes 0.0");
}

TEST(a_guard_shows_in_the_work_items_of_accesses_and_loops)
{
	REPLAY(run,
	       TEXTS(START, IF(ge) LOCAL_ID " " N, GOTO(10), "mov" TO(12) "0:w", READ(GLOBAL_ID),
		     "add" TO(12) OF(12) " 1:w", IF(lt) OF(12) " 900:w", GOTO(a), END),
	       LAUNCHES({ .n = 56, .width = 216, .groups = 50 }));
	assert_int_equal(run.accesses->active_items, 56);
	assert_int_equal(run.accesses->group_items, 216);
	assert_true(run.accesses->active_lanes == 14);
	assert_true(run.accesses->repeats_in_loop);
	assert_int_equal(run.loops->active_items, 56);
}

TEST(each_row_has_its_own_pattern)
{
	const char *const *code = TEXTS(START, "mul" TO(12) ROW_ID " " N,
					"add" TO(12) OF(12) " " LOCAL_ID, READ(OF(12)), END);
	REPLAY(apart, code, LAUNCHES({ .n = 1024, .width = 8, .height = 8 }));
	check(apart.accesses, "contiguous/4 lines 2.0/1.0 lanes 16.0");
	assert_int_equal(apart.accesses->row_lanes, 8);
	REPLAY(joined, code, LAUNCHES({ .n = 8, .width = 8, .height = 8 }));
	assert_int_equal(joined.accesses->row_lanes, 0);
}

TEST(neighbours_together_use_what_each_skips)
{
	REPLAY(run,
	       TEXTS(START, "shl" TO(12) GLOBAL_ID " 1:w", READ(OF(12)), WRITE(OF(12)),
		     "add" TO(12) OF(12) " 1:w", READ(OF(12)), END),
	       LAUNCHES({ 0 }));
	check(run.accesses, "strided/8 lines 2.0/1.0 lanes 16.0");
	assert_int_equal(run.accesses[0].neighbours_use_rest, EUSTALL_YES);
	assert_int_equal(run.accesses[1].neighbours_use_rest, EUSTALL_NO);
	assert_int_equal(run.accesses[2].neighbours_use_rest, EUSTALL_YES);
}

TEST(a_conflict_needs_both_models_of_the_banks)
{
	static const uint32_t strides[][2] = {
		{ 4, 1 }, { 8, 0 }, { 16, 0 }, { 64, 2 }, { 512, 16 }
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(strides); i++) {
		REPLAY(run,
		       TEXTS(START, "mul" TO(12) LOCAL_ID " " N,
			     "load.slm.d32.a32 (16|M0) r30:1 [r12:1]", END),
		       LAUNCHES({ .n = strides[i][0] }));
		assert_int_equal(run.accesses->bank_conflicts, strides[i][1]);
	}
}

TEST(what_a_lane_loads_makes_a_gather_through_a_select_or_a_branch)
{
	REPLAY(selected,
	       TEXTS(START, READ(GLOBAL_ID), IF(gt) OF(30) " 0:w", "(f0.0) sel" TO(12) N " 2:w",
		     READ(OF(12)), END),
	       LAUNCHES({ .n = 1 }));
	check(&selected.accesses[1], "gather/0 lines 0.0/0.0 lanes 16.0");
	REPLAY(branched,
	       TEXTS(START, READ(GLOBAL_ID), "mov" TO(12) "1:w", IF(gt) OF(30) " 0:w", GOTO(11),
		     "mov" TO(12) "2:w", READ(OF(12)), READ(OF(12)), END),
	       LAUNCHES({ 0 }));
	check(&branched.accesses[1], "uniform/0 lines 1.0/1.0 lanes 0.0");
	assert_int_equal(branched.accesses[2].pattern, EUSTALL_PATTERN_GATHER);
}

TEST(what_all_lanes_load_alike_may_be_an_offset_but_no_stride)
{
	REPLAY(run,
	       TEXTS(START, READ(N), "add" TO(12) GLOBAL_ID " " OF(30),
		     "mul" TO(13) GLOBAL_ID " " OF(30), READ(OF(12)), READ(OF(13)), END),
	       LAUNCHES({ 0 }));
	assert_int_equal(run.accesses[1].pattern, EUSTALL_PATTERN_CONTIGUOUS);
	assert_int_equal(run.accesses[2].pattern, EUSTALL_PATTERN_UNKNOWN);
	assert_int_equal(run.accesses[2].obstacle, EUSTALL_OBSTACLE_DATA);
}

TEST(a_path_that_the_launch_does_not_take_is_forced_and_marked)
{
	REPLAY(run, TEXTS(START, IF(eq) N " 0:w", GOTO(c), READ(GLOBAL_ID), WRITE(GLOBAL_ID), END),
	       LAUNCHES({ 0 }));
	check(run.accesses, "contiguous/4 lines 1.0/1.0 lanes 0.0");
	assert_int_equal(run.accesses[0].basis, EUSTALL_BASIS_FORCED);
	assert_int_equal(run.accesses[1].basis, EUSTALL_BASIS_LAUNCH);
	assert_true(run.work.loaded_bytes == 0);
}

TEST(a_table_is_entered_where_its_register_says)
{
	REPLAY(run, TEXTS(START, "(W) jmpi r2.4", READ(GLOBAL_ID), END, WRITE(GLOBAL_ID), END),
	       LAUNCHES({ .n = 5 }));
	assert_true(run.work.loaded_bytes == 0 && run.work.stored_bytes == 256);
	assert_int_equal(run.accesses[0].basis, EUSTALL_BASIS_FORCED);
}

/* `expected` has a character for each four bytes. */
static void check_needed(const char *expected, const char *const *texts)
{
	SOURCE(source);
	add_lines(&source, texts);
	struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) =
		program_of(&source, true);
	bool is_needed[EUSTALL_MAX_PAYLOAD_BYTES];
	assert_ok(eustall_program_needed_payload(program, &layout, is_needed));
	char found[16] = { 0 };
	for (size_t i = 0; i < sizeof(is_needed); i++) {
		assert_true(!is_needed[i] || i < 4 * strlen(expected));
		if (i < 4 * strlen(expected) && found[i / 4] != 'x')
			found[i / 4] = is_needed[i] ? 'x' : '.';
	}
	assert_string_equal(found, expected);
}

TEST(a_value_that_is_only_computed_with_is_not_needed)
{
	check_needed("..xx..x", TEXTS(START, "add" TO(30) N " " M, WRITE(GLOBAL_ID), END));
	check_needed("xx...x.", TEXTS(START, READ(M), "add" TO(30) OF(30) " " N, END));
	check_needed("....x..", TEXTS(START, IF(eq) N " 0:w", GOTO(a), "nop", END));
	/* The second register of a narrow message's address is padding. */
	check_needed("xx.....", TEXTS("(W) load.ugm.d8u32.a64 (1|M0) r20:1 [r1:2]", END));
	/* A select is no branch. */
	check_needed("..xx...", TEXTS(START, IF(eq) N " 0:w", "(f0.0) sel" TO(30) M " 0:w",
				      WRITE(LOCAL_ID), END));
}

TEST(a_spill_of_all_arguments_makes_only_those_needed_that_are_used)
{
	check_needed("xx..x..", TEXTS(START, "(W) mov (1|M0) r6.0<1>:ud 0x40:ud",
				      "(W) store.ugm.d32x16t.a32 (1|M0) ss[a0.2][r6:1] r2:1",
				      "(W) load.ugm.d32x16t.a32 (1|M0) r7:1 ss[a0.2][r6:1]",
				      READ("r7.4<0;1,0>:d"), END));
}

TEST(arguments_that_a_thread_loads_follow_those_that_it_starts_with)
{
	check_needed("xx........x",
		     TEXTS(START, "(W) and (1|M0) r6.0<1>:ud r0.0<0;1,0>:ud 0xFFFFFFC0:ud",
			   "(W) load.ugm.d32x8t.a32.ca.ca (1|M0) r7:1 bti[255][r6:1]",
			   READ("r7.2<0;1,0>:d"), END));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_stride_is_what_its_argument_makes_it),
		cmocka_unit_test(a_pointer_within_a_line_costs_one_more),
		cmocka_unit_test(a_division_by_floats_rounds_as_the_thread_has_set_it),
		cmocka_unit_test(a_mask_by_an_argument_is_irregular_or_else_unknown),
		cmocka_unit_test(one_lane_is_single_with_or_without_a_launch),
		cmocka_unit_test(a_guard_shows_in_the_work_items_of_accesses_and_loops),
		cmocka_unit_test(each_row_has_its_own_pattern),
		cmocka_unit_test(neighbours_together_use_what_each_skips),
		cmocka_unit_test(a_conflict_needs_both_models_of_the_banks),
		cmocka_unit_test(what_a_lane_loads_makes_a_gather_through_a_select_or_a_branch),
		cmocka_unit_test(what_all_lanes_load_alike_may_be_an_offset_but_no_stride),
		cmocka_unit_test(a_path_that_the_launch_does_not_take_is_forced_and_marked),
		cmocka_unit_test(a_table_is_entered_where_its_register_says),
		cmocka_unit_test(a_value_that_is_only_computed_with_is_not_needed),
		cmocka_unit_test(a_spill_of_all_arguments_makes_only_those_needed_that_are_used),
		cmocka_unit_test(arguments_that_a_thread_loads_follow_those_that_it_starts_with),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
