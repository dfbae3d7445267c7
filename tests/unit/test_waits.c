#include "code.h"

#define LOAD(marks) "load.ugm.d32.a64 (16|M0) r2:1 [r4:2] {" marks "}"
#define INTEGER(marks) "add (16|M0) r6.0<1>:d r2.0<1;1,0>:d 1:w {" marks "}"
#define FLOAT(marks) "mul (16|M0) r7.0<1>:f r2.0<1;1,0>:f r2.0<1;1,0>:f {" marks "}"

static void waits_deinit(struct eustall_waits *waits)
{
	free(waits->items);
}

#define WAITS(name) struct eustall_waits name EUSTALL_CLEANUP(waits_deinit) = { 0 }

static void find(struct source *source, struct eustall_waits *waits)
{
	prepare(source);
	assert_ok(eustall_find_waits(&source->code, &source->blocks, waits));
}

/* `expected` lists all waits of the kind as WAITER<CAUSE. */
static void check(enum eustall_wait_kind kind, const char *expected, const char *const *texts)
{
	SOURCE(source);
	WAITS(waits);
	add_lines(&source, texts);
	find(&source, &waits);
	struct words found = { 0 };
	for (size_t i = 0; i < waits.count; i++)
		if (waits.items[i].kind == kind)
			add_word(&found, "%u<%u", waits.items[i].waiter, waits.items[i].cause);
	assert_string_equal(found.text, expected);
}

#define assert_tokens(expected, ...) check(EUSTALL_WAIT_TOKEN, expected, TEXTS(__VA_ARGS__))
#define assert_distances(expected, ...) check(EUSTALL_WAIT_DISTANCE, expected, TEXTS(__VA_ARGS__))

TEST(a_wait_blames_the_owner_of_its_own_token)
{
	assert_tokens("2<1 3<0", LOAD("$1"), LOAD("$31"), FLOAT("$31.dst"), FLOAT("@1,$1.dst"));
}

TEST(taking_a_token_waits_for_its_owner_and_replaces_it)
{
	assert_tokens("1<0 2<1", LOAD("$1"), LOAD("$1"), FLOAT("$1.dst"));
	assert_tokens("1<0", LOAD("$1"), FLOAT("$1.dst"), LOAD("$1"));
}

TEST(a_wait_for_sources_leaves_the_result_pending)
{
	assert_tokens("1<0 2<0", LOAD("$1"), INTEGER("$1.src"), LOAD("$1"));
}

TEST(both_sides_of_a_branch_are_causes)
{
	assert_tokens("4<1 4<3", JUMP_IF(3), LOAD("$1"), JUMP(4), LOAD("$1"), FLOAT("$1.dst"));
}

TEST(a_path_that_has_waited_already_is_no_cause)
{
	assert_tokens("2<1 5<4", JUMP_IF(4), LOAD("$1"), FLOAT("$1.dst"), JUMP(5), LOAD("$1"),
		      FLOAT("$1.dst"));
}

TEST(a_loop_blames_the_load_before_it_and_the_one_in_it)
{
	assert_tokens("1<0 1<2", LOAD("$1"), FLOAT("$1.dst"), LOAD("$1"), JUMP_IF(1), END);
}

TEST(a_goto_without_a_predicate_also_falls_through)
{
	assert_tokens("2<0", LOAD("$1"), "goto (16|M0) <+0x3> <+0x3>", FLOAT("$1.dst"), END);
}

TEST(nothing_flows_past_a_jump_or_the_end_of_the_thread)
{
	assert_tokens("", LOAD("$1"), JUMP(3), FLOAT("$1.dst"), END, FLOAT("$1.dst"));
}

TEST(tokens_follow_calls_and_each_function_returns_to_its_own_callers)
{
	assert_tokens("2<7 4<9 6<0", LOAD("$1"), CALL(6), FLOAT("$2.dst"), CALL(9), FLOAT("$2.dst"),
		      END, FLOAT("$1.dst"), LOAD("$2"), RETURN, LOAD("$2"), RETURN);
}

TEST(tokens_survive_an_indirect_call)
{
	assert_tokens("2<0", LOAD("$1"), CALL_UNKNOWN, FLOAT("$1.dst"));
}

TEST(sync_waits_for_a_list_a_mask_or_everything)
{
	assert_tokens("3<0 3<2", LOAD("$1"), LOAD("$2"), LOAD("$3"), "sync.allwr ($1,$3)");
	assert_tokens("3<1", LOAD("$1"), LOAD("$2"), LOAD("$3"), "sync.allrd 0x4:ud");
	assert_tokens("2<0 3<1", LOAD("$1"), LOAD("$2"), INTEGER("$1.src"), "sync.allrd null");
}

TEST(a_wait_with_nothing_pending_names_the_last_owner)
{
	assert_tokens("1<0 2<0", LOAD("$1"), FLOAT("$1.dst"), FLOAT("$1.dst"));
	assert_tokens("2<0 2<1 3<1", LOAD("$1"), LOAD("$2"), "sync.allwr null", "sync.allwr null");
}

TEST(a_token_that_nothing_takes_has_no_cause_even_in_a_loop)
{
	assert_tokens("", FLOAT("$4.dst"), JUMP_IF(0), JUMP(77), "what is this {$99}");
}

TEST(a_distance_counts_only_in_its_pipe)
{
	assert_distances("5<0", INTEGER(""), FLOAT(""), LOAD("$1"), "sync.nop null", INTEGER(""),
			 FLOAT("I@2"));
	assert_distances("3<0 4<1 5<2", "math.inv (16|M0) r2.0<1>:f r3.0<1;1,0>:f",
			 "add (16|M0) r4.0<1>:df r4.0<1;1,0>:df r6.0<1;1,0>:df",
			 "cmp (16|M0) (lt)f0.0 null<1>:f r2.0<1;1,0>:f 0.0:f", INTEGER("M@1"),
			 INTEGER("L@1"), INTEGER("F@1"));
}

TEST(a_distance_without_a_pipe_means_the_instructions_own)
{
	assert_distances("2<0 3<1", FLOAT(""), INTEGER(""), FLOAT("@1"), INTEGER("@1"));
}

TEST(a_distance_in_all_pipes_blames_each_that_ran_lately)
{
	assert_distances("2<0 2<1", FLOAT(""), INTEGER(""), LOAD("A@1,$1"));
	assert_distances("11<10", FLOAT(""), "nop", "nop", "nop", "nop", "nop", "nop", "nop", "nop",
			 "nop", INTEGER(""), LOAD("A@1,$1"));
}

TEST(a_distance_follows_a_loops_back_edge)
{
	assert_distances("1<0 1<2", FLOAT(""), FLOAT("F@1"), FLOAT(""), JUMP_IF(1));
}

TEST(a_token_reaches_each_entry_of_a_table)
{
	assert_tokens("3<0", LOAD("$1"), "(W) jmpi r4.0", JUMP(4), FLOAT("$1.dst"), END);
}

TEST(a_wait_is_for_sources_only_if_it_needs_no_more)
{
	SOURCE(source);
	WAITS(waits);
	add_lines(&source, TEXTS(LOAD("$1"), INTEGER("$1.src"), FLOAT("$1.dst")));
	find(&source, &waits);
	assert_int_equal(waits.count, 2);
	assert_true(waits.items[0].for_sources);
	assert_false(waits.items[1].for_sources);
}

/* Every load can be skipped, so each of them is pending at every later one. */
TEST(causes_are_bounded_and_the_closest_are_kept)
{
	enum {
		LOADS = 20000
	};
	SOURCE(source);
	WAITS(waits);
	for (int i = 0; i < LOADS; i++) {
		add_line(&source, "(f0.0) jmpi <+0x%x>", 2 * i + 2);
		add_line(&source, LOAD("$1"));
	}
	add_line(&source, FLOAT("$1.dst"));
	find(&source, &waits);

	assert_between(waits.count, LOADS, (LOADS + 1) * EUSTALL_MAX_CAUSES);
	const struct eustall_wait *wait = &waits.items[waits.count - 1];
	for (int i = 0; i < EUSTALL_MAX_CAUSES; i++, wait--) {
		assert_int_equal(wait->waiter, 2 * LOADS);
		assert_int_equal(wait->cause, 2 * (LOADS - i) - 1);
	}
	assert_int_not_equal(wait->waiter, 2 * LOADS);
}

/* Sets of the instructions of a random program, with two tokens. */
struct marks {
	uint32_t takes[2], awaits[2], floats, at_distance[3];
};

static uint32_t true_owners(const struct flow *flow, const struct marks *marks, uint32_t waiter)
{
	uint32_t pending = 0, last = 0;
	for (int token = 0; token < 2; token++) {
		uint32_t takes = marks->takes[token], awaits = marks->awaits[token];
		for (uint32_t owner = 1; owner; owner <<= 1) {
			if (takes & owner &&
			    reached(flow, owner, ~(takes | awaits)) & (takes | awaits) & waiter)
				pending |= owner;
			if (takes & owner && reached(flow, owner, ~takes) & awaits & waiter)
				last |= owner;
		}
	}
	return pending ?: last;
}

static uint32_t true_producers(const struct flow *flow, const struct marks *marks, uint32_t waiter)
{
	uint32_t causes = 0;
	for (uint32_t cause = 1; cause; cause <<= 1) {
		uint32_t from = marks->floats & cause;
		for (int distance = 0; from && distance < 3; distance++) {
			from = reached(flow, from, ~marks->floats);
			causes |= from & waiter & marks->at_distance[distance] ? cause : 0;
			from &= marks->floats;
		}
	}
	return causes;
}

TEST(the_causes_in_random_code_are_those_of_a_search_of_all_paths)
{
	struct flow flow = { 3 };
	for (int round = 0; round < RANDOM_PROGRAMS; round++) {
		SOURCE(source);
		WAITS(waits);
		struct marks marks = { 0 };
		for (uint32_t bit = 1; source.lines.count < RANDOM_COUNT; bit <<= 1) {
			if (may_jump(&source, &flow))
				continue;
			uint32_t token = below(&flow, 2), distance = below(&flow, 3),
				 kind = below(&flow, 3);
			if (kind == 0) {
				add_line(&source, LOAD("$%u"), token);
				marks.takes[token] |= bit;
			} else if (kind == 1) {
				add_line(&source, INTEGER("$%u.dst"), token);
				marks.awaits[token] |= bit;
			} else {
				add_line(&source, FLOAT("F@%u"), distance + 1);
				marks.floats |= bit;
				marks.at_distance[distance] |= bit;
			}
		}
		find(&source, &waits);
		uint32_t found[RANDOM_COUNT][2] = { 0 };
		for (size_t i = 0; i < waits.count; i++)
			found[waits.items[i].waiter][waits.items[i].kind] +=
				1U << waits.items[i].cause;
		for (uint32_t i = 0; i < RANDOM_COUNT; i++) {
			assert_int_equal(found[i][EUSTALL_WAIT_TOKEN],
					 true_owners(&flow, &marks, 1U << i));
			assert_int_equal(found[i][EUSTALL_WAIT_DISTANCE],
					 true_producers(&flow, &marks, 1U << i));
		}
	}
}

#define CONVERT "mov (16|M0) r8.0<1>:f r2.0<1;1,0>:d"
#define ROUND "srnd (16|M0) r8.0<1>:hf r2.0<1;1,0>:f r3.0<1;1,0>:uw"
#define COPY "mov (16|M0) r8.0<1>:f -r2.0<1;1,0>:f"

TEST(from_xe3p_on_a_conversion_runs_in_the_integer_pipe)
{
	assert_distances("4<0 5<3", INTEGER(""), COPY, CONVERT, ROUND, FLOAT("I@1"),
			 INTEGER("F@2"));
	const char *end = "(W) sendg.gtwy (1|M0) null r127:1 null:0 0x0 {EOT}";
	assert_distances("4<3 5<1", INTEGER(""), COPY, CONVERT, ROUND, FLOAT("I@1"), INTEGER("F@2"),
			 end);
	assert_distances("3<1", INTEGER(""), CONVERT, COPY, FLOAT("I@1"), end);
}

TEST(only_an_immediate_reaches_the_scalar_register_through_the_scalar_pipe)
{
	const char *immediate = "(W) mov (1|M0) s0.3<1>:uq 0x0:uq";
	const char *from_register = "(W) mov (1|M0) s0.2<1>:uq r0.7<0;1,0>:uq";
	assert_distances("2<0", immediate, from_register, FLOAT("S@1"));
	assert_distances("2<0", from_register, immediate, FLOAT("I@1"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wait_blames_the_owner_of_its_own_token),
		cmocka_unit_test(taking_a_token_waits_for_its_owner_and_replaces_it),
		cmocka_unit_test(a_wait_for_sources_leaves_the_result_pending),
		cmocka_unit_test(both_sides_of_a_branch_are_causes),
		cmocka_unit_test(a_path_that_has_waited_already_is_no_cause),
		cmocka_unit_test(a_loop_blames_the_load_before_it_and_the_one_in_it),
		cmocka_unit_test(a_goto_without_a_predicate_also_falls_through),
		cmocka_unit_test(nothing_flows_past_a_jump_or_the_end_of_the_thread),
		cmocka_unit_test(tokens_follow_calls_and_each_function_returns_to_its_own_callers),
		cmocka_unit_test(tokens_survive_an_indirect_call),
		cmocka_unit_test(sync_waits_for_a_list_a_mask_or_everything),
		cmocka_unit_test(a_wait_with_nothing_pending_names_the_last_owner),
		cmocka_unit_test(a_token_that_nothing_takes_has_no_cause_even_in_a_loop),
		cmocka_unit_test(a_distance_counts_only_in_its_pipe),
		cmocka_unit_test(a_distance_without_a_pipe_means_the_instructions_own),
		cmocka_unit_test(a_distance_in_all_pipes_blames_each_that_ran_lately),
		cmocka_unit_test(a_distance_follows_a_loops_back_edge),
		cmocka_unit_test(a_token_reaches_each_entry_of_a_table),
		cmocka_unit_test(a_wait_is_for_sources_only_if_it_needs_no_more),
		cmocka_unit_test(causes_are_bounded_and_the_closest_are_kept),
		cmocka_unit_test(the_causes_in_random_code_are_those_of_a_search_of_all_paths),
		cmocka_unit_test(from_xe3p_on_a_conversion_runs_in_the_integer_pipe),
		cmocka_unit_test(
			only_an_immediate_reaches_the_scalar_register_through_the_scalar_pipe),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
