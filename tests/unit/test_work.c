/* The turns of loops and the work of a launch, where a formula gives them. */
#include <math.h>

#include "launch.h"

#define assert_near(value, expected, share) \
	assert_true(fabs((value) - (expected)) <= fabs(1.0 * (expected)) * (share))
#define assert_exact(value, expected) assert_near(value, expected, 1e-9)
#define MAD "mad (16|M0) r40.0<1>:f r40.0<1;0>:f r30.0<1;0>:f r30.0<1>:f"
#define COUNT(number) "add" TO(number) OF(number) " 1:w"

TEST(a_billion_turns_are_counted_and_not_run)
{
	REPLAY(run,
	       TEXTS(START, "mov" TO(12) "0:w", READ(OF(12)), MAD, COUNT(12), IF(lt) OF(12) " " N,
		     GOTO(8), WRITE(GLOBAL_ID), END),
	       LAUNCHES({ .n = 1000000007, .groups = 100000 }));
	assert_exact(run.loops[0].turns, 1000000007);
	assert_exact(run.work.flops, 2 * 6400000.0 * 1000000007);
	assert_exact(run.work.loaded_bytes, 4 * 6400000.0 * 1000000007);
	assert_exact(run.work.stored_bytes, 4 * 6400000);
	assert_true(run.accesses[0].moves_in_loop);
}

TEST(each_number_of_turns_is_exact)
{
	for (uint32_t n = 1; n < 80; n++) {
		REPLAY(run,
		       TEXTS(START, "mov" TO(12) N, MAD, "add" TO(12) OF(12) " -1:w",
			     IF(ne) OF(12) " 0:w", GOTO(8), END),
		       LAUNCHES({ .n = n }));
		assert_exact(run.loops[0].turns, n);
	}
}

TEST(lanes_leave_a_loop_over_the_grid_at_their_own_turns)
{
	REPLAY(run,
	       TEXTS(START, READ(GLOBAL_ID), "add" TO(11) GLOBAL_ID " " M, IF(lt) GLOBAL_ID " " N,
		     GOTO(7), END),
	       LAUNCHES({ .n = 1000003, .m = 64 }));
	assert_exact(run.work.loaded_bytes, 4 * 1000003);
}

TEST(a_triangle_of_turns_is_half_its_square)
{
	REPLAY(run,
	       TEXTS(START, "mov" TO(12) "1:w", "mov" TO(13) "0:w", MAD, COUNT(13),
		     IF(lt) OF(13) " " OF(12), GOTO(9), COUNT(12), IF(le) OF(12) " " N, GOTO(8),
		     END),
	       LAUNCHES({ .n = 50000 }));
	assert_exact(run.loops[0].turns, 50000);
	assert_near(run.loops[1].turns, 25000.5, 1e-3);
	assert_near(run.work.flops, 2 * 64 * 50000.0 * 25000.5, 1e-3);
}

TEST(what_happens_on_every_sixteenth_turn_gets_its_share)
{
	REPLAY(run,
	       TEXTS(START, "mov" TO(12) "1:w", "and" TO(13) OF(12) " 15:w", IF(ne) OF(13) " 0:w",
		     GOTO(c), MAD, COUNT(12), IF(le) OF(12) " " N, GOTO(8), END),
	       LAUNCHES({ .n = 1600000 }));
	assert_exact(run.loops[0].turns, 1600000);
	assert_near(run.work.flops, 2 * 64 * 100000, 1e-3);
}

TEST(what_happens_on_few_turns_is_not_missed)
{
	const char *const *code =
		TEXTS(START, "mov" TO(12) "1:w", "and" TO(13) OF(12) " " M, IF(ne) OF(13) " 0:w",
		      GOTO(c), MAD, COUNT(12), IF(le) OF(12) " " N, GOTO(8), END);
	REPLAY(some, code, LAUNCHES({ .n = 1024000, .m = 255 }));
	assert_near(some.work.flops, 2 * 64 * 4000, 0.01);
	REPLAY(too_few, code, LAUNCHES({ .n = 1000000000, .m = (1 << 24) - 1 }));
	assert_true(isnan(too_few.work.flops));
}

TEST(a_counter_that_starts_again_is_not_lost)
{
	REPLAY(run,
	       TEXTS(START, "mov" TO(12) "0:w", "mov" TO(13) "0:w", COUNT(13), IF(ne) OF(13) " 3:w",
		     GOTO(e), "mov" TO(13) "0:w", MAD, COUNT(12), IF(lt) OF(12) " " N, GOTO(9),
		     END),
	       LAUNCHES({ .n = 4800 }));
	assert_exact(run.work.flops, 2 * 64 * 1600);
}

TEST(what_changes_in_a_function_or_by_a_maximum_is_not_skipped)
{
	REPLAY(called,
	       TEXTS(START, "mov" TO(12) "0:w", "call (16|M0) r8.0 <+0xd>", COUNT(12),
		     IF(lt) OF(12) " " N, GOTO(8), END, IF(lt) OF(12) " " M, GOTO(10), MAD,
		     "ret (16|M0) r8.0"),
	       LAUNCHES({ .n = 10000, .m = 6000 }));
	assert_exact(called.work.flops, 2 * 64 * 4000);
	REPLAY(bounded,
	       TEXTS(START, "mov" TO(12) "0:w", "sel (16|M0) (ge)f0.0 r13.0<1>:d " OF(12) " " M,
		     MAD, "add" TO(13) OF(13) " -1:w", IF(ge) OF(13) " " M, GOTO(9), COUNT(12),
		     IF(lt) OF(12) " " N, GOTO(8), END),
	       LAUNCHES({ .n = 10000, .m = 6000 }));
	assert_near(bounded.work.flops, 2 * 64 * (6000 + 4000 * 4001 / 2.0), 0.01);
}

TEST(a_band_of_groups_is_found_or_else_the_work_is_unknown)
{
	const char *const *code = TEXTS(START, IF(lt) GLOBAL_ID " " N, GOTO(e),
					IF(ge) GLOBAL_ID " " M, GOTO(e), READ(GLOBAL_ID), END);
	REPLAY(wide, code, LAUNCHES({ .n = 1000000, .m = 1019200, .groups = 100000 }));
	assert_near(wide.work.loaded_bytes, 4 * 19200, 0.02);
	REPLAY(thin, code, LAUNCHES({ .n = 1000000, .m = 1000064, .groups = 10000000 }));
	assert_true(isnan(thin.work.loaded_bytes));
	assert_int_equal(thin.work.obstacle, EUSTALL_OBSTACLE_UNEVEN);
}

TEST(a_slight_part_that_data_decides_leaves_the_figure)
{
	const char *const *code =
		TEXTS(START, "mov" TO(12) "0:w", READ(GLOBAL_ID), COUNT(12), IF(lt) OF(12) " " N,
		      GOTO(8), IF(eq) OF(30) " 0:w", GOTO(13), READ(GLOBAL_ID), END);
	REPLAY(slight, code, LAUNCHES({ .n = 1000 }));
	assert_near(slight.work.loaded_bytes, 4 * 64 * 1000, 0.002);
	REPLAY(large, code, LAUNCHES({ .n = 10 }));
	assert_true(isnan(large.work.loaded_bytes));
}

TEST(a_smaller_last_group_counts_as_it_is)
{
	REPLAY(run, TEXTS(START, READ(GLOBAL_ID), END),
	       LAUNCHES({ .width = 256, .groups = 2, .last_width = 44 }));
	assert_exact(run.work.loaded_bytes, 4 * 300);
}

TEST(one_pick_does_not_stand_for_most_of_the_work)
{
	const char *const *code =
		TEXTS(START, "mov" TO(12) "0:w", MAD, COUNT(12), IF(lt) OF(12) " " N, GOTO(8), END);
	REPLAY(one, code,
	       LAUNCHES({ .n = 1, .launches = 1872, .picks = 70 },
			{ .n = 10000, .launches = 128, .picks = 1 }));
	assert_true(isnan(one.work.flops));
	REPLAY(all, code,
	       LAUNCHES({ .n = 1, .launches = 15, .picks = 15 }, { .n = 10001, .picks = 1 }));
	assert_exact(all.work.flops, 2 * 64 * 626);
}

TEST(a_2d_block_counts_only_within_its_surface)
{
	REPLAY(run,
	       TEXTS(START, "(W) mov (8|M0) r6.0<1>:ud 0:w", "(W) mov (1|M0) r6.2<1>:ud 4095:w",
		     "(W) mov (1|M0) r6.3<1>:ud r2.4<0;1,0>:d",
		     "(W) mov (1|M0) r6.7<1>:ud 0x70F:ud",
		     "(W) load_block2d.ugm.d32.a64 (1|M0) r50:8 [r6:1]", END),
	       LAUNCHES({ .n = 1, .width = 16 }));
	assert_exact(run.work.loaded_bytes, 2 * 16 * 4);
}

TEST(what_begins_late_in_a_loop_is_not_skipped)
{
	REPLAY(run,
	       TEXTS(START, "mov" TO(12) "0:w", IF(lt) OF(12) " " M, GOTO(b), MAD, COUNT(12),
		     IF(lt) OF(12) " " N, GOTO(8), END),
	       LAUNCHES({ .n = 1000000, .m = 999000 }));
	assert_exact(run.work.flops, 2 * 64 * 1000);
}

TEST(an_end_that_has_no_even_steps_is_not_skipped)
{
	REPLAY(run,
	       TEXTS(START, "mov" TO(12) "0:w", "mul" TO(13) OF(12) " " OF(12), IF(ge) OF(13) " " M,
		     GOTO(e), COUNT(12), IF(lt) OF(12) " " N, GOTO(8), END),
	       LAUNCHES({ .n = 30000, .m = 250000 }));
	assert_exact(run.loops[0].turns, 501);
}

TEST(a_forced_path_leaves_the_turns_known)
{
	REPLAY(run,
	       TEXTS(START, "mov" TO(12) "0:w", IF(eq) M " 0:w", GOTO(d), READ(OF(12)), COUNT(12),
		     IF(lt) OF(12) " " N, GOTO(8), END),
	       LAUNCHES({ .n = 79 }));
	assert_int_equal(run.accesses[0].basis, EUSTALL_BASIS_FORCED);
	assert_exact(run.loops[0].turns, 79);
}

TEST(a_tree_halves_its_lanes)
{
	REPLAY(run,
	       TEXTS(START, "mov" TO(12) "32:w", IF(ge) LOCAL_ID " " OF(12), GOTO(b), MAD,
		     "shr" TO(12) OF(12) " 1:w", IF(gt) OF(12) " 0:w", GOTO(8), END),
	       LAUNCHES({ .groups = 1000 }));
	assert_exact(run.loops[0].turns, 6);
	assert_exact(run.work.flops, 2 * 63 * 1000);
}

TEST(a_counter_may_be_spilled)
{
	REPLAY(run,
	       TEXTS(START, "(W) mov (1|M0) r6.0<1>:ud 0x10000:ud", "mov" TO(12) "0:w",
		     "(W) store.ugm.d32x16t.a32 (1|M0) ss[a0.2][r6:1-0xFFC0] r12:1",
		     "(W) load.ugm.d32x16t.a32 (1|M0) r13:1 ss[a0.2][r6:1-0xFFC0]", COUNT(13),
		     "(W) store.ugm.d32x16t.a32 (1|M0) ss[a0.2][r6:1-0xFFC0] r13:1",
		     IF(lt) OF(13) " " N, GOTO(a), END),
	       LAUNCHES({ .n = 77777777 }));
	assert_exact(run.loops[0].turns, 77777777);
	assert_exact(run.work.loaded_bytes, 0);
}

TEST(a_guard_leaves_out_the_groups_beyond_the_array)
{
	const char *const *code =
		TEXTS(START, IF(ge) GLOBAL_ID " " N, GOTO(c), READ(GLOBAL_ID), END);
	REPLAY(edge, code, LAUNCHES({ .n = 6399937, .groups = 100000 }));
	assert_exact(edge.work.loaded_bytes, 4 * 6399937);
	REPLAY(third, code, LAUNCHES({ .n = 2000000, .groups = 100000 }));
	assert_near(third.work.loaded_bytes, 4 * 2000000, 0.03);
}

TEST(work_that_few_groups_of_many_do_is_found)
{
	REPLAY(run, TEXTS(START, IF(ge) GLOBAL_ID " " N, GOTO(c), READ(GLOBAL_ID), END),
	       LAUNCHES({ .n = 6400, .groups = 10000000 }));
	assert_near(run.work.loaded_bytes, 4 * 6400, 0.02);
}

TEST(work_that_goes_up_and_down_between_groups_is_sampled)
{
	REPLAY(run,
	       TEXTS(START, "mul" TO(12) "r0.1<0;1,0>:d " N, "and" TO(12) OF(12) " 0x1000:w",
		     IF(eq) OF(12) " 0:w", GOTO(e), READ(GLOBAL_ID), END),
	       LAUNCHES({ .n = 2654435761, .groups = 1000000 }));
	assert_near(run.work.loaded_bytes, 4 * 32000000, 0.05);
}

TEST(launches_count_as_often_as_they_stand_for)
{
	const char *const *code =
		TEXTS(START, "mov" TO(12) "0:w", MAD, COUNT(12), IF(lt) OF(12) " " N, GOTO(8), END);
	REPLAY(two, code, LAUNCHES({ .n = 100, .launches = 3 }, { .n = 500, .groups = 2 }));
	assert_exact(two.work.flops, 2 * 64 * (3 * 100 + 2 * 500) / 4.0);

	struct launch many[200];
	for (uint32_t i = 0; i < 200; i++)
		many[i] = (struct launch){ .n = 1000 + 10 * i, .groups = 200 - i };
	double flops = 0;
	for (uint32_t i = 0; i < 200; i++)
		flops += 2.0 * 64 * many[i].n * many[i].groups / 200;
	REPLAY(all, code, many, 200);
	assert_exact(all.work.flops, flops);

	/* These are too slow for all to be replayed. */
	for (uint32_t i = 0; i < 200; i++)
		many[i].width = 1024;
	REPLAY(some,
	       TEXTS(START, "mov" TO(12) LOCAL_ID, MAD, COUNT(12), IF(lt) OF(12) " " N, GOTO(8),
		     END),
	       many, 200);
	for (uint32_t i = 0; i < 200; i++)
		flops += 2.0 * many[i].groups / 200 * (960.0 * many[i].n - 1024 * 511.5);
	assert_near(some.work.flops, flops, 0.05);
}

TEST(only_what_data_decides_is_unknown)
{
	REPLAY(run,
	       TEXTS(START, READ(GLOBAL_ID), IF(gt) OF(30) " 0:w", GOTO(f), WRITE(GLOBAL_ID), MAD,
		     END),
	       LAUNCHES({ .groups = 10 }));
	assert_exact(run.work.loaded_bytes, 4 * 640);
	assert_exact(run.work.flops, 2 * 640);
	assert_true(isnan(run.work.stored_bytes));
	assert_int_equal(run.work.obstacle, EUSTALL_OBSTACLE_DATA);
}

TEST(a_bound_that_data_may_have_changed_is_unknown)
{
	REPLAY(run,
	       TEXTS(START, READ("0:w"), "mov" TO(12) "5:w", IF(eq) OF(30) " 0:w", GOTO(e),
		     "mov" TO(12) "9:w", MAD, "add" TO(12) OF(12) " -1:w", IF(gt) OF(12) " 0:w",
		     GOTO(e), END),
	       LAUNCHES({ 0 }));
	assert_true(isnan(run.loops[0].turns));
	assert_true(isnan(run.work.flops));
}

TEST(without_arguments_only_what_they_decide_is_unknown)
{
	REPLAY(run,
	       TEXTS(START, "mov" TO(12) "0:w", MAD, COUNT(12), IF(lt) OF(12) " " N, GOTO(8),
		     WRITE(GLOBAL_ID), END),
	       LAUNCHES({ .lacks_arguments = true }));
	assert_true(isnan(run.loops[0].turns));
	assert_true(isnan(run.work.flops));
	assert_int_equal(run.work.obstacle, EUSTALL_OBSTACLE_ARGUMENT);
	assert_exact(run.work.stored_bytes, 4 * 64);
}

TEST(without_a_launch_no_work_is_known)
{
	REPLAY(run, TEXTS(START, WRITE(GLOBAL_ID), END), NULL, 0);
	assert_true(isnan(run.work.stored_bytes));
	assert_int_equal(run.work.obstacle, EUSTALL_OBSTACLE_GEOMETRY);
}

TEST(a_loop_that_cannot_be_skipped_runs_out_of_steps_and_leaves_the_patterns)
{
	REPLAY(run,
	       TEXTS(START, "mov" TO(12) "1:w", MAD, "mul" TO(12) OF(12) " 5:w",
		     IF(ne) OF(12) " " N, GOTO(8), WRITE(GLOBAL_ID), END),
	       LAUNCHES({ .n = 2 }));
	assert_true(isnan(run.loops[0].turns));
	assert_int_equal(run.work.obstacle, EUSTALL_OBSTACLE_STEP_BUDGET);
	assert_int_equal(run.accesses[0].pattern, EUSTALL_PATTERN_CONTIGUOUS);
	assert_int_equal(run.accesses[0].active_items, 0);
}

TEST(a_product_of_integer_matrices_counts_its_operations)
{
	REPLAY(run, TEXTS(START, "dpas.8x8 (16|M0) r60:d r60:d r70:b r50.0:b", END),
	       LAUNCHES({ 0 }));
	assert_exact(run.work.flops, 4 * 2 * 8 * 16 * 32);
}

TEST(blocks_matrices_and_atomics_count_by_their_shapes)
{
	REPLAY(run,
	       TEXTS(START, "(W) load.ugm.d32x64t.a64 (1|M0) r50:4 [r2:1]",
		     "dpas.8x8 (16|M0) r60:f r60:f r70:bf r50.0:bf", ADDRESS(1, GLOBAL_ID),
		     "atomic_iinc.ugm.d32.a64 (16|M0) null:0 [r20:2] null:0",
		     "load.ugm.d32.a64 (16|M0) null:0 [r20:2]", END),
	       LAUNCHES({ 0 }));
	assert_exact(run.work.flops, 4 * 2 * 8 * 16 * 16);
	assert_exact(run.work.loaded_bytes, 4 * 256 + 64 * 4);
	assert_exact(run.work.stored_bytes, 64 * 4);
}

TEST(the_distance_between_two_pointers_is_not_known)
{
	REPLAY(run,
	       TEXTS(START, "mov (16|M0) r22.0<1>:q r2.0<0;1,0>:q", MAD,
		     "add (16|M0) r22.0<1>:q r22.0<1;1,0>:q 4:w",
		     "cmp (16|M0) (lt)f0.0 null<1>:q r22.0<1;1,0>:q r2.1<0;1,0>:q", GOTO(8), END),
	       LAUNCHES({ 0 }));
	assert_true(isnan(run.work.flops));
	assert_int_equal(run.work.obstacle, EUSTALL_OBSTACLE_POINTER);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_billion_turns_are_counted_and_not_run),
		cmocka_unit_test(each_number_of_turns_is_exact),
		cmocka_unit_test(lanes_leave_a_loop_over_the_grid_at_their_own_turns),
		cmocka_unit_test(a_triangle_of_turns_is_half_its_square),
		cmocka_unit_test(what_happens_on_every_sixteenth_turn_gets_its_share),
		cmocka_unit_test(what_happens_on_few_turns_is_not_missed),
		cmocka_unit_test(a_counter_that_starts_again_is_not_lost),
		cmocka_unit_test(what_changes_in_a_function_or_by_a_maximum_is_not_skipped),
		cmocka_unit_test(a_band_of_groups_is_found_or_else_the_work_is_unknown),
		cmocka_unit_test(a_slight_part_that_data_decides_leaves_the_figure),
		cmocka_unit_test(a_smaller_last_group_counts_as_it_is),
		cmocka_unit_test(one_pick_does_not_stand_for_most_of_the_work),
		cmocka_unit_test(a_2d_block_counts_only_within_its_surface),
		cmocka_unit_test(a_product_of_integer_matrices_counts_its_operations),
		cmocka_unit_test(what_begins_late_in_a_loop_is_not_skipped),
		cmocka_unit_test(an_end_that_has_no_even_steps_is_not_skipped),
		cmocka_unit_test(a_forced_path_leaves_the_turns_known),
		cmocka_unit_test(a_tree_halves_its_lanes),
		cmocka_unit_test(a_counter_may_be_spilled),
		cmocka_unit_test(a_guard_leaves_out_the_groups_beyond_the_array),
		cmocka_unit_test(work_that_few_groups_of_many_do_is_found),
		cmocka_unit_test(work_that_goes_up_and_down_between_groups_is_sampled),
		cmocka_unit_test(launches_count_as_often_as_they_stand_for),
		cmocka_unit_test(only_what_data_decides_is_unknown),
		cmocka_unit_test(a_bound_that_data_may_have_changed_is_unknown),
		cmocka_unit_test(without_arguments_only_what_they_decide_is_unknown),
		cmocka_unit_test(without_a_launch_no_work_is_known),
		cmocka_unit_test(
			a_loop_that_cannot_be_skipped_runs_out_of_steps_and_leaves_the_patterns),
		cmocka_unit_test(blocks_matrices_and_atomics_count_by_their_shapes),
		cmocka_unit_test(the_distance_between_two_pointers_is_not_known),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
