#include "code.h"

#define LOOPS(name) struct eustall_loops name EUSTALL_CLEANUP(eustall_loops_deinit) = { 0 }

static void find(struct source *source, struct eustall_loops *loops)
{
	prepare(source);
	assert_ok(eustall_find_loops(&source->code, &source->blocks, loops));
}

/* `expected` lists the loops as FIRST-LAST/DEPTH. */
static void check(const char *expected, const char *const *texts)
{
	SOURCE(source);
	LOOPS(loops);
	add_lines(&source, texts);
	find(&source, &loops);
	struct words found = { 0 };
	for (size_t i = 0; i < loops.all.count; i++)
		add_word(&found, "%u-%u/%u", loops.all.items[i].first, loops.all.items[i].last,
			 loops.all.items[i].depth);
	assert_string_equal(found.text, expected);
}

TEST(loops_nest_and_follow_each_other)
{
	check("0-5/1 1-2/2 3-3/2 6-7/1", TEXTS("nop", "nop", JUMP_IF(1), JUMP_IF(3), "nop",
					       JUMP_IF(0), "nop", "while (16|M0) <+0x6>", END));
}

TEST(a_branch_back_to_a_shared_exit_makes_no_loop)
{
	check("", TEXTS(JUMP_IF(2), END, "nop", JUMP(1)));
}

TEST(a_loop_may_be_entered_in_its_middle_or_at_two_places)
{
	check("1-3/1", TEXTS(JUMP(2), "nop", "nop", JUMP_IF(1), END));
	check("1-3/1", TEXTS(JUMP_IF(2), "nop", "nop", JUMP_IF(1), END));
}

TEST(calling_a_function_twice_makes_no_loop_and_a_call_breaks_none)
{
	check("", TEXTS(JUMP(2), RETURN, CALL(1), CALL(1), END));
	check("0-1/1 3-3/1", TEXTS(CALL(3), JUMP_IF(0), END, JUMP_IF(3), RETURN));
}

TEST(a_loop_can_pass_through_a_table)
{
	check("0-3/1", TEXTS("(W) jmpi r4.0", JUMP(4), JUMP(3), JUMP(0), END));
}

/* The last instruction on a cycle through `first` that passes no earlier one, or -1. */
static int cycle_end(const struct flow *flow, uint32_t first)
{
	uint32_t later = UINT32_MAX << first;
	uint32_t ahead = reached(flow, 1U << first, later);
	int last = -1;
	for (uint32_t i = first; i < RANDOM_COUNT; i++)
		if (ahead >> i & 1 && reached(flow, 1U << i, later) >> first & 1)
			last = (int)i;
	return last;
}

TEST(in_random_code_each_cycle_lies_in_a_loop_and_each_loop_is_made_of_cycles)
{
	struct flow flow = { 2 };
	uint32_t deepest = 0;
	for (int round = 0; round < RANDOM_PROGRAMS; round++) {
		SOURCE(source);
		LOOPS(loops);
		while (source.lines.count < RANDOM_COUNT)
			if (!may_jump(&source, &flow))
				add_line(&source, "nop");
		find(&source, &loops);

		/* Ranges that overlap without nesting become one. */
		int ends[RANDOM_COUNT];
		for (int i = 0; i < RANDOM_COUNT; i++) {
			ends[i] = cycle_end(&flow, i);
			int end = ends[i];
			for (int outer = 0; outer < i; outer++) {
				if (ends[outer] >= i && ends[outer] < end) {
					ends[outer] = end;
					ends[i] = -1;
				}
			}
		}
		size_t count = 0;
		for (int i = 0; i < RANDOM_COUNT; i++) {
			uint32_t depth = 0, number = 0, innermost = EUSTALL_NO_INDEX,
				 parent = EUSTALL_NO_INDEX;
			for (int first = 0; first <= i; number += ends[first++] >= 0) {
				if (ends[first] >= i) {
					depth++;
					parent = innermost;
					innermost = number;
				}
			}
			assert_int_equal(loops.innermost[i], innermost);
			if (ends[i] < 0)
				continue;
			struct eustall_loop expected = { i, ends[i], depth, parent };
			assert_memory_equal(&loops.all.items[count++], &expected, sizeof(expected));
			deepest = EUSTALL_MAX(deepest, depth);
		}
		assert_int_equal(loops.all.count, count);
	}
	assert_true(deepest >= 3);
}

TEST(the_depth_is_bounded)
{
	enum {
		DEPTH = 50000
	};
	SOURCE(source);
	LOOPS(loops);
	for (int i = 0; i < DEPTH; i++)
		add_line(&source, "nop");
	for (int i = DEPTH; i-- > 0;)
		add_line(&source, "(W&f0.0) jmpi <+0x%x>", i);
	find(&source, &loops);
	assert_int_equal(loops.all.count, EUSTALL_MAX_LOOP_DEPTH);
	assert_int_equal(loops.innermost[DEPTH], EUSTALL_MAX_LOOP_DEPTH - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(loops_nest_and_follow_each_other),
		cmocka_unit_test(a_branch_back_to_a_shared_exit_makes_no_loop),
		cmocka_unit_test(a_loop_may_be_entered_in_its_middle_or_at_two_places),
		cmocka_unit_test(calling_a_function_twice_makes_no_loop_and_a_call_breaks_none),
		cmocka_unit_test(a_loop_can_pass_through_a_table),
		cmocka_unit_test(
			in_random_code_each_cycle_lies_in_a_loop_and_each_loop_is_made_of_cycles),
		cmocka_unit_test(the_depth_is_bounded),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
