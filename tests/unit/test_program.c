/* All passes together, on code that no compiler would make. */
#include "code.h"

struct results {
	const struct eustall_role *roles;
	const struct eustall_loops *loops;
	const struct eustall_waits *waits;
	const struct eustall_rectangle *rectangles;
	const struct eustall_access *accesses;
	const uint16_t *live;
};

static struct results run_all(struct eustall_program *program)
{
	struct results results;
	const struct eustall_replay *replay;
	assert_ok(eustall_program_replay(program,
					 &(struct eustall_kernel_launches){ .simd_width = 32 },
					 EUSTALL_BRIEF_STEPS, &replay));
	results.accesses = replay->accesses;
	assert_ok(eustall_program_live_registers(program, &results.live));
	assert_ok(eustall_program_rectangles(program, &results.rectangles));
	assert_ok(eustall_program_waits(program, &results.waits));
	assert_ok(eustall_program_loops(program, &results.loops));
	assert_ok(eustall_program_roles(program, &results.roles));
	return results;
}

TEST(a_program_may_be_empty_or_without_text)
{
	const struct eustall_code_line lines[] = { { 0, NULL }, { 16, NULL } };
	for (uint32_t count = 0; count <= EUSTALL_ARRAY_SIZE(lines); count++) {
		struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) = NULL;
		assert_ok(eustall_program_create(lines, count, true, &program));
		struct results results = run_all(program);
		assert_int_equal(results.loops->all.count + results.waits->count, 0);
	}
}

TEST(sampled_instructions_alone_tell_nothing_that_needs_the_flow)
{
	SOURCE(source);
	add_lines(&source, TEXTS("(W) mov (1|M0) r5.7<1>:ud 0x70F:uw",
				 "load_block2d.ugm.d16v.a64 (1|M0) r20:4 [r5:1] {$1}",
				 "load.ugm.d32.a64 (16|M0) r2:1 [r8:2] {$2}", JUMP_IF(0)));
	for (int is_whole = 0; is_whole < 2; is_whole++) {
		struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) =
			program_of(&source, is_whole);
		struct results results = run_all(program);
		assert_int_equal(results.roles[1].class, EUSTALL_CLASS_GLOBAL_LOAD);
		assert_int_equal(results.rectangles[1].form, EUSTALL_FORM_VNNI);
		assert_int_equal(results.accesses[1].pattern, EUSTALL_PATTERN_RECTANGLE);
		assert_int_equal(results.loops->all.count, is_whole);
		assert_int_equal(results.waits->count, 2 * is_whole);
		assert_int_equal(results.roles[2].flight == 1, is_whole);
		assert_int_equal(results.rectangles[1].width, 16 * is_whole);
		assert_int_equal(results.live[1] > 0, is_whole);
	}
}

static void add_anything(struct source *source, struct flow *flow, uint32_t count)
{
	static const char *const branches[] = {
		"jmpi",		"goto (32|M0)",	 "join (32|M0)", "break (32|M0)",    "cont (32|M0)",
		"halt (32|M0)", "while (32|M0)", "if (32|M0)",	 "call (32|M0) r4.0"
	};
	uint32_t a = below(flow, 512), b = below(flow, 512), token = below(flow, 32);
	switch (below(flow, 12)) {
	case 0:
		return add_line(source, "(f0.0) %s <+0x%x> <+0x%x>",
				branches[below(flow, EUSTALL_ARRAY_SIZE(branches))],
				below(flow, count + 1), below(flow, count + 1));
	case 1:
		return add_line(source, "(f0.0) jmpi <+0x%x>", below(flow, count + 1));
	case 2:
		return add_line(
			source, "%s",
			(const char *[]){ "(f0.0) " RETURN, "(W) jmpi r4.0", CALL_UNKNOWN }[a % 3]);
	case 3:
		return add_line(source, "load.ugm.d64x4.a64 (32|M0) r%u:16 [r%u:4] {A@1,$%u}", a, b,
				token);
	case 4:
		return add_line(source, "(f0.0) sendg.ugm (1|M0) r%u r%u:1 null:0 0x8803 {$%u}", a,
				b, token);
	case 5:
		return add_line(source, "(W) mov (1|M0) r%u.7<1>:ud 0x%x:ud", a,
				below(flow, 1 << 23));
	case 6:
		return add_line(source, "mov (32|M0) r%u.0<1>:d r%u.0<1;1,0>:d {M@7,$%u.src}", a, b,
				token);
	case 7:
		return add_line(source, "add (16|M0) a0.0<1>:uw r%u.0<1;1,0>:uw 0x%x:uw", a,
				64 * b);
	case 8:
		return add_line(source, a % 16 ? "nop" : "mov (32|M0) r[a0.0]<4>:d r[a0.1]<1,0>:d");
	case 9:
		return add_line(source,
				"cmp (32|M0) (lt)f0.0 null<1>:d r%u.0<1;1,0>:d 1:w {$%u.dst}", a,
				token);
	case 10:
		return add_line(source, "dpas.8x8 (16|M0) r%u:f r%u:f r%u:hf r%u.0:hf {$%u}", a, a,
				b, b, token);
	default:
		return add_line(source, "sync.allwr null");
	}
}

static void check_random(struct flow *flow, uint32_t count)
{
	SOURCE(source);
	while (source.lines.count < count)
		add_anything(&source, flow, count);
	struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) =
		program_of(&source, true);
	struct results results = run_all(program);
	assert_between(results.waits->count, 0, (uint64_t)2 * EUSTALL_MAX_CAUSES * count);
	for (size_t i = 0; i < results.waits->count; i++) {
		const struct eustall_wait *wait = &results.waits->items[i];
		assert_true(wait->waiter < count && wait->cause < count);
		assert_true(!i || wait[-1].waiter <= wait->waiter);
	}
	for (uint32_t i = 0; i < count; i++) {
		assert_between(results.live[i], 0, EUSTALL_ACCUMULATORS);
		assert_between(results.roles[i].block, 0, i);
		for (uint32_t loop = results.loops->innermost[i]; loop != EUSTALL_NO_INDEX;
		     loop = results.loops->all.items[loop].parent)
			assert_between(i, results.loops->all.items[loop].first,
				       results.loops->all.items[loop].last);
	}
}

TEST(the_results_for_random_code_are_in_bounds)
{
	struct flow flow = { 6 };
	for (uint32_t count = 1; count <= 24; count++)
		check_random(&flow, count);
	check_random(&flow, 20000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_program_may_be_empty_or_without_text),
		cmocka_unit_test(sampled_instructions_alone_tell_nothing_that_needs_the_flow),
		cmocka_unit_test(the_results_for_random_code_are_in_bounds),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
