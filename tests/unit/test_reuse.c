/* How an access moves from turn to turn, and what it shares with other lanes, messages and threads.
 */
#include "launch.h"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): these macros join literals. */

#define GROUP_ID "r0.1<0;1,0>:d"
#define GROUP_SIZE "r2.6<0;1,0>:d"
#define LOADED OF(30)
#define INDEX OF(12)
#define SET(value) "mov" TO(12) value
#define APPLY(operation, value) #operation TO(12) INDEX " " value
/* These two enclose m turns. The argument is where the instruction after the first one lies. */
#define LOOP "mov" TO(13) "0:w"
#define REPEAT(from) "add" TO(13) OF(13) " 1:w", IF(lt) OF(13) " " M, GOTO(from)
#define WALK(first, step) TEXTS(START, first, LOOP, READ(INDEX), step, REPEAT(9), END)
/* Lane i gets the index i / lanes * period + i % lanes. */
#define IN_RUNS(shift, mask, period)                                     \
	"shr" TO(12) LOCAL_ID " " #shift ":w", APPLY(mul, #period ":w"), \
		"and" TO(14) LOCAL_ID " " #mask ":w", APPLY(add, OF(14))

/* NOLINTEND(bugprone-suspicious-missing-comma) */

static int32_t turn_bytes(const char *const *code, const struct launch *launches, size_t count)
{
	REPLAY(run, code, launches, count);
	return run.accesses->turn_bytes;
}

TEST(a_turn_has_its_step_across_skipped_turns)
{
	const char *const *code = WALK(SET(GLOBAL_ID), APPLY(add, N));
	assert_int_equal(turn_bytes(code, LAUNCHES({ .n = 3, .m = 100000 })), 12);
	assert_int_equal(turn_bytes(code, LAUNCHES({ .n = -1, .m = 5 })), -4);
	assert_int_equal(turn_bytes(code, LAUNCHES({ .n = 3, .m = 9 }, { .n = 4, .m = 9 })), 0);
}

TEST(a_step_that_differs_by_lane_or_by_turn_is_none)
{
	assert_int_equal(
		turn_bytes(WALK(SET(GLOBAL_ID), APPLY(add, LOCAL_ID)), LAUNCHES({ .m = 9 })), 0);
	assert_int_equal(turn_bytes(WALK(SET(GLOBAL_ID), APPLY(add, OF(13))), LAUNCHES({ .m = 9 })),
			 0);
}

TEST(a_step_that_is_assumed_is_not_given)
{
	assert_int_equal(turn_bytes(WALK(SET(GLOBAL_ID), APPLY(add, "64:w")), NULL, 0), 256);
	assert_int_equal(turn_bytes(WALK(SET(GLOBAL_ID), APPLY(add, N)), NULL, 0), 0);
	assert_int_equal(turn_bytes(WALK(SET(GLOBAL_ID), APPLY(add, GROUP_SIZE)), NULL, 0), 0);
}

TEST(a_gather_has_a_step_if_only_its_start_is_loaded)
{
	REPLAY(run,
	       TEXTS(START, READ(GLOBAL_ID), SET(LOADED), LOOP, READ(INDEX), READ(LOADED),
		     APPLY(add, "1:w"), REPEAT(c), END),
	       LAUNCHES({ .m = 50 }));
	assert_int_equal(run.accesses[1].pattern, EUSTALL_PATTERN_GATHER);
	assert_int_equal(run.accesses[1].turn_bytes, 4);
	assert_int_equal(run.accesses[2].turn_bytes, 0);
}

TEST(a_2d_block_steps_by_its_rows)
{
	assert_int_equal(
		turn_bytes(TEXTS(START, "(W) mov (8|M0) r6.0<1>:ud 0:w",
				 "(W) mov (1|M0) r6.4<1>:ud 4095:w", LOOP,
				 "(W) load_block2d.ugm.d32.a64 (1|M0) r50:8 [r6:1]",
				 "(W) add (1|M0) r6.6<1>:d r6.6<0;1,0>:d 8:w", REPEAT(a), END),
			   LAUNCHES({ .m = 50 })),
		8 * 4096);
}

static enum eustall_answer is_shared(const char *const *code, const struct launch *launches,
				     size_t count)
{
	REPLAY(run, code, launches, count);
	return run.accesses->is_shared;
}

TEST(threads_share_what_their_ids_do_not_choose)
{
	const char *const *own = TEXTS(START, READ(GLOBAL_ID), END);
	const char *const *of_group = TEXTS(START, READ(GROUP_ID), END);
	const char *const *of_all = TEXTS(START, READ(LOCAL_ID), WRITE(GLOBAL_ID), END);
	assert_int_equal(is_shared(own, LAUNCHES({ .groups = 100 })), EUSTALL_NO);
	assert_int_equal(is_shared(of_group, LAUNCHES({ .groups = 100 })), EUSTALL_YES);
	assert_int_equal(is_shared(of_group, LAUNCHES({ .width = 16, .groups = 100 })), EUSTALL_NO);
	assert_int_equal(is_shared(of_all, LAUNCHES({ .groups = 100 })), EUSTALL_YES);
	assert_int_equal(is_shared(of_all, LAUNCHES({ .groups = 1 })), EUSTALL_NO);

	assert_int_equal(is_shared(own, NULL, 0), EUSTALL_NO);
	assert_int_equal(is_shared(of_group, NULL, 0), EUSTALL_UNANSWERED);
	assert_int_equal(is_shared(of_all, NULL, 0), EUSTALL_YES);
}

TEST(threads_share_the_rows_and_columns_that_one_id_is_split_into)
{
	const char *const *row = TEXTS(START, "shr" TO(12) GLOBAL_ID " " N, READ(INDEX), END);
	const char *const *column = TEXTS(START, "and" TO(12) GLOBAL_ID " " N, READ(INDEX), END);
	assert_int_equal(is_shared(row, LAUNCHES({ .n = 10, .groups = 9000 })), EUSTALL_YES);
	assert_int_equal(is_shared(column, LAUNCHES({ .n = 1023, .groups = 9000 })), EUSTALL_YES);
	assert_int_equal(is_shared(column, LAUNCHES({ .n = 0xfffff, .groups = 9000 })), EUSTALL_NO);
	assert_int_equal(is_shared(column, NULL, 0), EUSTALL_UNANSWERED);
}

TEST(sharing_is_unanswered_for_a_gather_and_for_a_window_that_slides)
{
	REPLAY(run, TEXTS(START, READ(GLOBAL_ID), READ(LOADED), END), LAUNCHES({ .groups = 100 }));
	assert_int_equal(run.accesses[1].is_shared, EUSTALL_UNANSWERED);
	const char *const *window = WALK(SET(GLOBAL_ID), APPLY(add, "1:w"));
	assert_int_equal(is_shared(window, LAUNCHES({ .m = 3, .groups = 100 })), EUSTALL_NO);
	assert_int_equal(is_shared(window, LAUNCHES({ .m = 99, .groups = 100 })),
			 EUSTALL_UNANSWERED);
	assert_int_equal(is_shared(window, NULL, 0), EUSTALL_UNANSWERED);
}

TEST(the_number_of_a_thread_is_known_in_a_copy_of_its_header)
{
	assert_int_equal(is_shared(TEXTS(START, "(W) mov (16|M0) r6.0<1>:ud r0.0<1;1,0>:ud",
					 READ("r6.8<0;1,0>:ub"), END),
				   LAUNCHES({ .groups = 1 })),
			 EUSTALL_NO);
}

static void check_records(const char *const *code, uint32_t lanes, uint32_t bytes)
{
	REPLAY(run, code, LAUNCHES({ .m = 20 }));
	assert_int_equal(run.accesses->pattern, EUSTALL_PATTERN_IRREGULAR);
	assert_int_equal(run.accesses->record_lanes, lanes);
	assert_int_equal(run.accesses->record_bytes, bytes);
}

TEST(neighbouring_lanes_share_records)
{
	check_records(TEXTS(START, IN_RUNS(1, 1, 5), READ(INDEX), END), 2, 20);
	check_records(TEXTS(START, IN_RUNS(3, 7, 64), READ(INDEX), END), 8, 256);
	/* These runs overlap. */
	check_records(TEXTS(START, IN_RUNS(2, 3, 2), READ(INDEX), END), 0, 0);
	check_records(TEXTS(START, "mul" TO(12) LOCAL_ID " " LOCAL_ID, READ(INDEX), END), 0, 0);
}

TEST(all_lanes_share_a_record_that_a_turn_steps_over)
{
	check_records(TEXTS(START, IN_RUNS(2, 3, 8), LOOP, READ(INDEX), APPLY(add, "36:w"),
			    REPEAT(c), END),
		      16, 144);
	check_records(TEXTS(START, IN_RUNS(2, 3, 8), LOOP, READ(INDEX), APPLY(add, "1001:w"),
			    REPEAT(c), END),
		      4, 32);
}

TEST(neighbours_count_behind_guards_and_beyond_a_loop)
{
	const char *const *guarded =
		TEXTS(START, "shl" TO(12) GLOBAL_ID " 1:w", READ(INDEX), APPLY(add, "1:w"),
		      IF(ge) INDEX " " N, GOTO(11), READ(INDEX), END);
	REPLAY(known, guarded, LAUNCHES({ .n = 1000 }));
	assert_int_equal(known.accesses->neighbours_use_rest, EUSTALL_YES);
	REPLAY(assumed, guarded, NULL, 0);
	assert_int_equal(assumed.accesses->neighbours_use_rest, EUSTALL_YES);
	REPLAY(never, guarded, LAUNCHES({ .n = 0 }));
	assert_int_equal(never.accesses->neighbours_use_rest, EUSTALL_NO);

	REPLAY(around,
	       TEXTS(START, "shl" TO(12) GLOBAL_ID " 1:w", READ(INDEX), LOOP, REPEAT(c),
		     APPLY(add, "1:w"), READ(INDEX), END),
	       LAUNCHES({ .m = 9 }));
	assert_int_equal(around.accesses->neighbours_use_rest, EUSTALL_YES);
}

TEST(the_next_turn_is_no_neighbour)
{
	REPLAY(run, WALK("shl" TO(12) GLOBAL_ID " 1:w", APPLY(add, "1:w")), LAUNCHES({ .m = 2 }));
	assert_int_equal(run.accesses->neighbours_use_rest, EUSTALL_NO);
}

TEST(the_ends_of_a_run_of_lines_are_not_its_waste)
{
	REPLAY(run,
	       TEXTS(START, "shl" TO(12) GLOBAL_ID " 1:w", READ(INDEX), APPLY(add, "1:w"),
		     READ(INDEX), END),
	       LAUNCHES({ .misalignment = 32 }));
	assert_int_equal(run.accesses->neighbours_use_rest, EUSTALL_YES);
}

static bool is_nearly_contiguous(const char *const *code, uint32_t n)
{
	REPLAY(run, code, LAUNCHES({ .n = n, .m = 1000 }));
	assert_int_equal(run.accesses[1].pattern, EUSTALL_PATTERN_GATHER);
	assert_int_equal(run.accesses[1].cache_lines > 0, run.accesses[1].is_nearly_contiguous);
	return run.accesses[1].is_nearly_contiguous;
}

TEST(a_choice_between_neighbours_is_nearly_contiguous)
{
	const char *choose = "(f0.0) add" TO(12) INDEX " " N, *test = IF(lt) LOADED " 0:w";
	const char *const *once =
		TEXTS(START, READ(GLOBAL_ID), SET(GLOBAL_ID), test, choose, READ(INDEX), END);
	assert_true(is_nearly_contiguous(once, 2));
	assert_false(is_nearly_contiguous(once, 3));
	assert_false(is_nearly_contiguous(TEXTS(START, SET(GLOBAL_ID), LOOP, READ(GLOBAL_ID), test,
						choose, REPEAT(9), READ(INDEX), END),
					  1));
	/* Made-up data is small, but real data need not be. */
	assert_false(is_nearly_contiguous(TEXTS(START, READ(GLOBAL_ID), "shr" TO(12) LOADED " 12:w",
						APPLY(add, GLOBAL_ID), READ(INDEX), END),
					  0));
	/* A search follows the choice. */
	assert_false(
		is_nearly_contiguous(TEXTS(START, SET(GLOBAL_ID), "mov" TO(15) "0:w",
					   READ(GLOBAL_ID), "add" TO(15) OF(15) " 1:w", test,
					   GOTO(9), choose, APPLY(add, OF(15)), READ(INDEX), END),
				     1));
}

static bool stride_is_argument(const char *const *code, const struct launch *launches, size_t count)
{
	REPLAY(run, code, launches, count);
	return run.accesses->stride_is_argument;
}

TEST(a_stride_is_an_argument_whatever_its_value)
{
	const char *const *scaled = TEXTS(START, "mul" TO(12) GLOBAL_ID " " N, READ(INDEX), END);
	assert_true(stride_is_argument(scaled, LAUNCHES({ .n = 1 })));
	assert_true(stride_is_argument(scaled, LAUNCHES({ .n = 3 })));
	assert_true(stride_is_argument(scaled, NULL, 0));
	const char *const *for_last_group = TEXTS(START, IF(ne) GROUP_ID " " M, GOTO(d),
						  "mul" TO(12) GLOBAL_ID " " N, READ(INDEX), END);
	assert_true(
		stride_is_argument(for_last_group, LAUNCHES({ .n = 3, .m = 99, .groups = 100 })));
	const char *const *shifted =
		TEXTS(START, "mul" TO(12) GLOBAL_ID " 3:w", APPLY(add, N), READ(INDEX), END);
	assert_false(stride_is_argument(shifted, LAUNCHES({ .n = 3 })));
	assert_false(stride_is_argument(
		TEXTS(START, "mul" TO(12) GLOBAL_ID " " GROUP_SIZE, READ(INDEX), END),
		LAUNCHES({ 0 })));
}

TEST(the_modules_constants_are_told_from_an_argument)
{
	parameters[1].kind = EUSTALL_PARAMETER_CONSTANTS_POINTER;
	REPLAY(run,
	       TEXTS(START, READ(GLOBAL_ID), ADDRESS(1, LOADED),
		     "load.ugm.d32.a64 (16|M0) r30:1 [r20:2]", END),
	       LAUNCHES({ 0 }));
	parameters[1].kind = EUSTALL_PARAMETER_POINTER;
	assert_false(run.accesses[0].reads_constants);
	assert_true(run.accesses[1].reads_constants);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_turn_has_its_step_across_skipped_turns),
		cmocka_unit_test(a_step_that_differs_by_lane_or_by_turn_is_none),
		cmocka_unit_test(a_step_that_is_assumed_is_not_given),
		cmocka_unit_test(a_gather_has_a_step_if_only_its_start_is_loaded),
		cmocka_unit_test(a_2d_block_steps_by_its_rows),
		cmocka_unit_test(threads_share_what_their_ids_do_not_choose),
		cmocka_unit_test(threads_share_the_rows_and_columns_that_one_id_is_split_into),
		cmocka_unit_test(sharing_is_unanswered_for_a_gather_and_for_a_window_that_slides),
		cmocka_unit_test(the_number_of_a_thread_is_known_in_a_copy_of_its_header),
		cmocka_unit_test(neighbouring_lanes_share_records),
		cmocka_unit_test(all_lanes_share_a_record_that_a_turn_steps_over),
		cmocka_unit_test(neighbours_count_behind_guards_and_beyond_a_loop),
		cmocka_unit_test(the_next_turn_is_no_neighbour),
		cmocka_unit_test(the_ends_of_a_run_of_lines_are_not_its_waste),
		cmocka_unit_test(a_choice_between_neighbours_is_nearly_contiguous),
		cmocka_unit_test(a_stride_is_an_argument_whatever_its_value),
		cmocka_unit_test(the_modules_constants_are_told_from_an_argument),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
