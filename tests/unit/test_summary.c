#include "code.h"

#include "judge/summary.h"
#include "view/steps.h"

#define MOST_LOOPS RANDOM_COUNT
#define ACTIVE(...) ((const uint64_t[RANDOM_COUNT]){ __VA_ARGS__ })

#define ADD "add (16|M0) r1.0<1>:f r2.0<1;1,0>:f r3.0<1;1,0>:f"
#define LOAD "load.ugm.d32.a64 (16|M0) r9:1 [r4:2]"
#define MULTIPLY(sum, type) "dpas.8x8 (16|M0) r" #sum ":f r" #sum ":f r40:" #type " r50.0:" #type

struct summaries {
	struct eustall_summary body;
	struct eustall_view_loop loops[MOST_LOOPS];
	size_t loop_count;
};

static struct summaries summarize_source(const struct source *source, const uint64_t *active,
					 const struct eustall_loop_run *runs)
{
	struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) =
		program_of(source, true);
	const struct eustall_loops *loops;
	assert_ok(eustall_program_loops(program, &loops));
	struct summaries found = { .loop_count = loops->all.count };
	struct eustall_kernel_view view = { .loops = { found.loops, found.loop_count } };
	assert_ok(eustall_view_summarize(&view, program, active, runs));
	found.body = view.body;
	return found;
}

static struct summaries summarize(const char *const *texts, const uint64_t *active,
				  const struct eustall_loop_run *runs)
{
	SOURCE(source);
	add_lines(&source, texts);
	return summarize_source(&source, active, runs);
}

static void assert_count(double found, double expected)
{
	if (!(fabs(found - expected) < 1e-4))
		fail_msg("%g is not %g", found, expected);
}

TEST(a_frequency_is_the_median_of_the_counts_that_are_not_zero)
{
	uint64_t real[] = { 2700, 0, 6471, 2630, 0, 2930, 0, 2800 };
	assert_count(eustall_frequency_of(real, EUSTALL_ARRAY_SIZE(real)).runs, 2800);
	uint64_t sparse[] = { 0, 0, 1, 0 }, none[] = { 0, 0 };
	assert_count(eustall_frequency_of(sparse, EUSTALL_ARRAY_SIZE(sparse)).runs, 0.25);
	assert_count(eustall_frequency_of(none, EUSTALL_ARRAY_SIZE(none)).runs, 0);
}

TEST(what_runs_on_every_turn_counts_once_whatever_the_samples)
{
	/* The first branch leaves the loop. */
	struct summaries found = summarize(TEXTS(ADD, JUMP_IF(5), LOAD, ADD, JUMP(0), END),
					   ACTIVE(900, 900, 0, 7, 30), NULL);
	assert_count(found.loops[0].summary.instructions, 5);
	assert_count(found.loops[0].summary.flops, 2 * 16);
	assert_count(found.loops[0].summary.loaded_bytes, 4 * 16);
}

#define EITHER TEXTS(JUMP_IF(3), ADD, JUMP(4), LOAD, JUMP_IF(0), END)

TEST(the_sides_of_a_branch_weigh_as_much_as_they_ran)
{
	struct eustall_summary loop =
		summarize(EITHER, ACTIVE(400, 100, 100, 300, 400), NULL).loops[0].summary;
	assert_count(loop.mix[EUSTALL_MIX_FLOAT], 0.25);
	assert_count(loop.mix[EUSTALL_MIX_LOAD], 0.75);
	/* No side runs more often than the loop. */
	loop = summarize(EITHER, ACTIVE(400, 0, 0, 900, 400), NULL).loops[0].summary;
	assert_count(loop.instructions, 3);
}

TEST(with_few_samples_each_side_counts_once)
{
	assert_count(summarize(EITHER, ACTIVE(9, 0, 0, 9, 9), NULL).loops[0].summary.instructions,
		     5);
}

TEST(an_early_next_turn_or_end_makes_the_rest_optional)
{
	struct summaries found =
		summarize(TEXTS(JUMP_IF(0), ADD, JUMP_IF(0), END), ACTIVE(400, 100, 100), NULL);
	assert_count(found.loops[0].summary.mix[EUSTALL_MIX_FLOAT], 0.25);
	found = summarize(TEXTS(JUMP_IF(2), END, ADD, END), ACTIVE(400, 300, 100, 100), NULL);
	assert_count(found.body.mix[EUSTALL_MIX_FLOAT], 0.25);
}

#define NESTED TEXTS(LOAD, ADD, JUMP_IF(1), JUMP_IF(0), END)

static float inner_turns(const uint64_t *active, double replayed)
{
	const struct eustall_loop_run runs[] = { { NAN }, { replayed } };
	return summarize(NESTED, active, runs).loops[0].summary.mix[EUSTALL_MIX_FLOAT];
}

TEST(an_inner_loop_has_the_turns_of_the_replay_or_the_samples_or_one)
{
	assert_count(inner_turns(ACTIVE(50, 400, 400, 50), 5), 5);
	assert_count(inner_turns(ACTIVE(50, 100, 100, 50), 5), 5);
	assert_count(inner_turns(ACTIVE(50, 400, 400, 50), NAN), 8);
	assert_count(inner_turns(ACTIVE(5, 400, 400, 5), 5), 5);
	assert_count(inner_turns(ACTIVE(5, 400, 400, 5), NAN), 80);
	assert_count(inner_turns(ACTIVE(0, 400, 400, 0), NAN), 1);
}

TEST(a_loop_with_samples_only_in_its_inner_loop_has_run)
{
	const char *const *texts = TEXTS(ADD, ADD, LOAD, JUMP_IF(2), JUMP_IF(1), END);
	const uint64_t *active = ACTIVE(20, 0, 400, 400, 0, 20);
	const struct eustall_loop_run runs[] = { { 2 }, { 10 } };
	assert_count(summarize(texts, active, runs).body.mix[EUSTALL_MIX_LOAD], 20);
	assert_count(summarize(texts, active, NULL).body.mix[EUSTALL_MIX_LOAD], 1);
}

TEST(a_loop_that_did_not_run_adds_only_its_live_registers)
{
	struct summaries found =
		summarize(TEXTS(ADD, "load.ugm.d32x8.a64 (16|M0) r20:8 [r4:2]",
				"store.ugm.d32x8.a64 (16|M0) [r4:2] r20:8", JUMP_IF(1), END),
			  ACTIVE(20, 0, 0, 0, 20), NULL);
	assert_count(found.body.instructions, 2);
	assert_true(found.loops[0].summary.live_registers >= 8 + 2);
	assert_int_equal(found.body.live_registers, found.loops[0].summary.live_registers);
}

TEST(a_summary_that_overflows_is_unknown)
{
	const struct eustall_loop_run runs[] = { { 1e30 }, { 1e30 } };
	struct summaries found = summarize(NESTED, ACTIVE(0), runs);
	assert_true(found.loops[0].summary.is_known);
	assert_false(found.body.is_known);
}

TEST(a_loop_that_can_be_skipped_has_at_most_the_turns_of_the_replay)
{
	const char *const *texts = TEXTS(JUMP_IF(3), LOAD, JUMP_IF(1), END);
	const struct eustall_loop_run runs[] = { { 5 } };
	assert_count(summarize(texts, ACTIVE(50, 400, 400, 50), runs).body.mix[EUSTALL_MIX_LOAD],
		     5);
	assert_count(summarize(texts, ACTIVE(50, 100, 100, 50), runs).body.mix[EUSTALL_MIX_LOAD],
		     2);
}

TEST(a_call_adds_its_function_and_padding_adds_nothing)
{
	struct summaries found = summarize(
		TEXTS(CALL(5), CALL(5), JUMP_IF(0), END, "nop", ADD, RETURN), ACTIVE(0), NULL);
	assert_count(found.loops[0].summary.instructions, 3 + 2 * 2);
	assert_count(found.body.instructions, 4 + 2 * 2);
	assert_count(found.body.flops, 2 * 16);
}

TEST(the_work_of_unknown_code_is_unknown)
{
	assert_true(isnan(summarize(TEXTS(ADD, CALL_UNKNOWN, END), ACTIVE(0), NULL).body.flops));
	assert_true(isnan(summarize(TEXTS(CALL(2), END, CALL(2), RETURN), ACTIVE(0), NULL)
				  .body.stored_bytes));
	struct eustall_summary body =
		summarize(TEXTS(ADD, "load_block2d.ugm.d16.a64 (1|M0) r5:8 [r55:1]", END),
			  ACTIVE(0), NULL)
			.body;
	assert_true(isnan(body.loaded_bytes));
	assert_string_equal(
		eustall_phrase_summary(&(struct eustall_kernel_view){ 0 }, &body, NULL).text,
		"3 instructions; 1 load");
}

static void check_line(const char *expected, const char *const *texts)
{
	struct eustall_summary body = summarize(texts, ACTIVE(0), NULL).body;
	assert_string_equal(eustall_phrase_summary(&(struct eustall_kernel_view){ 0 }, &body,
						   &(struct eustall_loop_run){ 1200 })
				    .text,
			    expected);
}

TEST(the_line_has_only_what_matters)
{
	check_line("1,200 turns; 1 instruction", TEXTS(ADD));
	check_line("1,200 turns; 2 instructions; 64 B in 1 load, 0.25 flop/byte", TEXTS(LOAD, ADD));
	check_line("1,200 turns; 3 bf16 multiplies into 2 accumulators; 64 B in 1 load, "
		   "192 flop/byte; no prefetch",
		   TEXTS(LOAD, MULTIPLY(10, bf), MULTIPLY(20, bf), MULTIPLY(10, bf)));
	check_line("1,200 turns; 2 instructions; 64 B in 1 load; 1 atomic",
		   TEXTS(LOAD, "atomic_iadd.ugm.d32.a64 (16|M0) null:0 [r4:2] r9:1"));
	/* There is nothing to prefetch. */
	check_line("1,200 turns; 1 int8 multiply into 1 accumulator; 1 local access; 1 barrier",
		   TEXTS("load.slm.d32.a32 (16|M0) r1:1 [r2:1]", MULTIPLY(10, b), "sync.bar 0x0"));
	assert_string_equal(eustall_phrase_summary(&(struct eustall_kernel_view){ 0 },
						   &(struct eustall_summary){ 0 }, NULL)
				    .text,
			    "");
}

TEST(without_samples_each_instruction_of_any_loop_counts_once)
{
	size_t checked = 0;
	for (unsigned seed = 0; seed < RANDOM_PROGRAMS; seed++) {
		SOURCE(source);
		struct flow flow = { seed };
		while (source.lines.count < RANDOM_COUNT)
			if (!may_jump(&source, &flow))
				add_line(&source, ADD);
		struct summaries found = summarize_source(&source, ACTIVE(0), NULL);
		struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) =
			program_of(&source, true);
		const struct eustall_loops *loops;
		assert_ok(eustall_program_loops(program, &loops));
		for (size_t i = 0; i < loops->all.count; i++, checked++)
			assert_count(found.loops[i].summary.instructions,
				     loops->all.items[i].last + 1 - loops->all.items[i].first);
	}
	assert_true(checked > RANDOM_PROGRAMS / 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_frequency_is_the_median_of_the_counts_that_are_not_zero),
		cmocka_unit_test(what_runs_on_every_turn_counts_once_whatever_the_samples),
		cmocka_unit_test(the_sides_of_a_branch_weigh_as_much_as_they_ran),
		cmocka_unit_test(with_few_samples_each_side_counts_once),
		cmocka_unit_test(an_early_next_turn_or_end_makes_the_rest_optional),
		cmocka_unit_test(an_inner_loop_has_the_turns_of_the_replay_or_the_samples_or_one),
		cmocka_unit_test(a_loop_with_samples_only_in_its_inner_loop_has_run),
		cmocka_unit_test(a_loop_that_did_not_run_adds_only_its_live_registers),
		cmocka_unit_test(a_summary_that_overflows_is_unknown),
		cmocka_unit_test(a_loop_that_can_be_skipped_has_at_most_the_turns_of_the_replay),
		cmocka_unit_test(a_call_adds_its_function_and_padding_adds_nothing),
		cmocka_unit_test(the_work_of_unknown_code_is_unknown),
		cmocka_unit_test(the_line_has_only_what_matters),
		cmocka_unit_test(without_samples_each_instruction_of_any_loop_counts_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
