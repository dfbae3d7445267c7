#include "code.h"

static void describe(const struct source *source, uint32_t block, char *name, size_t size)
{
	const struct eustall_basic_block *item = &source->blocks.items[block];
	snprintf(name, size, item->first < item->end ? "%u" : "exit", item->first);
}

/* `expected` lists the graph's edges as FROM>TO, each block by its first instruction. */
static void check(enum eustall_graph graph, const char *expected, const char *const *texts)
{
	SOURCE(source);
	add_lines(&source, texts);
	prepare(&source);
	struct words found = { 0 };
	for (uint32_t i = 0; i < source.blocks.count; i++) {
		EUSTALL_FOR_EDGES(edge, source.blocks.items[i].next, graph) {
			char from[16], to[16];
			describe(&source, i, from, sizeof(from));
			describe(&source, edge->block, to, sizeof(to));
			add_word(&found, "%s>%s", from, to);
		}
	}
	assert_string_equal(found.text, expected);
}

TEST(a_thread_runs_through_what_its_lanes_skip)
{
	const char *const *choice =
		TEXTS("(f0.0) goto (16|M0) <+0x3> <+0x3>", "nop", "goto (16|M0) <+0x3> <+0x5>",
		      "join (16|M0) <+0x5>", "nop", "join (16|M0) <+0x6>", END);
	check(EUSTALL_THREAD_GRAPH, "0>1 0>3 1>3 1>5 3>4 3>5 4>5 5>6", choice);
	check(EUSTALL_LANE_GRAPH, "0>1 0>3 1>5 3>4 4>5 5>6", choice);
}

TEST(lanes_take_one_side_of_an_if)
{
	check(EUSTALL_LANE_GRAPH, "0>1 0>3 1>4 3>4 4>5",
	      TEXTS("(f0.0) if (16|M0) <+0x3> <+0x4>", "nop", "else (16|M0) <+0x4> <+0x4>", "nop",
		    "endif (16|M0) <+0x5>", END));
}

TEST(break_leaves_a_loop_and_cont_goes_to_its_end)
{
	const char *const *loop =
		TEXTS("(f0.0) break (16|M0) <+0x3> <+0x3>", "(f0.0) cont (16|M0) <+0x3> <+0x3>",
		      "nop", "while (16|M0) <+0x0>", END);
	check(EUSTALL_LANE_GRAPH, "0>1 0>4 1>2 1>3 2>3 3>0", loop);
	check(EUSTALL_THREAD_GRAPH, "0>1 0>3 1>2 1>3 2>3 3>4 3>0", loop);
}

TEST(halt_and_brc_lead_to_their_second_target_and_brd_to_its_only_one)
{
	check(EUSTALL_LANE_GRAPH, "0>1 0>4 1>2 1>4 2>3 2>4 3>4",
	      TEXTS("(f0.0) halt (16|M0) <+0x3> <+0x4>", "(f0.0) brc (16|M0) <+0x3> <+0x4>",
		    "(f0.0) brd (16|M0) <+0x4>", "nop", END));
}

TEST(a_function_returns_to_its_own_callers)
{
	const char *const *calls = TEXTS(CALL(4), CALL(5), CALL(4), END, RETURN, RETURN);
	check(EUSTALL_THREAD_GRAPH, "0>4 1>5 2>4 4>exit 5>exit exit>1 exit>3 exit>2", calls);
	check(EUSTALL_FUNCTION_GRAPH, "0>1 1>2 2>3", calls);
}

TEST(a_call_of_unknown_code_returns)
{
	check(EUSTALL_THREAD_GRAPH, "0>1 1>2", TEXTS(CALL_UNKNOWN, CALL(99), END));
}

TEST(a_jump_through_a_register_reaches_each_entry_of_its_table)
{
	check(EUSTALL_THREAD_GRAPH, "0>1 0>2 0>3 1>4 2>5 3>4 4>5",
	      TEXTS("(W) jmpi r4.0", JUMP(4), JUMP(5), "nop", "nop", END));
}

TEST(the_edges_of_random_code_are_those_of_its_instructions)
{
	struct flow flow = { 1 };
	for (int round = 0; round < RANDOM_PROGRAMS; round++) {
		SOURCE(source);
		while (source.lines.count < RANDOM_COUNT)
			if (!may_jump(&source, &flow))
				add_line(&source, "nop");
		prepare(&source);
		const struct eustall_basic_block *blocks = source.blocks.items;
		uint32_t forwards[RANDOM_COUNT] = { 0 }, backwards[RANDOM_COUNT] = { 0 };
		for (uint32_t i = 0; i < source.blocks.count; i++) {
			for (uint32_t index = blocks[i].first; index + 1 < blocks[i].end; index++)
				forwards[index] = backwards[index] = 2U << index;
			EUSTALL_FOR_EDGES(edge, blocks[i].next, EUSTALL_THREAD_GRAPH)
				forwards[blocks[i].end - 1] |= 1U << blocks[edge->block].first;
			EUSTALL_FOR_EDGES(edge, blocks[i].previous, EUSTALL_THREAD_GRAPH)
				backwards[blocks[edge->block].end - 1] |= 1U << blocks[i].first;
		}
		assert_memory_equal(forwards, flow.next, sizeof(forwards));
		assert_memory_equal(backwards, flow.next, sizeof(backwards));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_runs_through_what_its_lanes_skip),
		cmocka_unit_test(lanes_take_one_side_of_an_if),
		cmocka_unit_test(break_leaves_a_loop_and_cont_goes_to_its_end),
		cmocka_unit_test(halt_and_brc_lead_to_their_second_target_and_brd_to_its_only_one),
		cmocka_unit_test(a_function_returns_to_its_own_callers),
		cmocka_unit_test(a_call_of_unknown_code_returns),
		cmocka_unit_test(a_jump_through_a_register_reaches_each_entry_of_its_table),
		cmocka_unit_test(the_edges_of_random_code_are_those_of_its_instructions),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
