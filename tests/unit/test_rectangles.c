#include "code.h"

#define SHAPE(number, value) "(W) mov (1|M0) r" #number ".7<1>:ud " value
#define LOAD "load_block2d.ugm.d16.a64 (1|M0) r20:8 [r5:1]"
#define XE3P_LOAD(descriptor) "sendg.ugm (1|M0) r20 r5:1 null:0 " descriptor

static void find(struct source *source, struct eustall_rectangle *rectangles)
{
	prepare(source);
	eustall_find_rectangles(&source->code, rectangles);
	assert_ok(eustall_find_shapes(&source->code, &source->blocks, &source->uses, rectangles));
}

/* `expected` has the shape and the form of each 2D message. */
static void check(const char *expected, const char *const *texts)
{
	SOURCE(source);
	add_lines(&source, texts);
	struct eustall_rectangle all[16] = { 0 };
	find(&source, all);
	struct words found = { 0 };
	for (uint32_t i = 0; i < source.code.count; i++)
		if (all[i].is_present)
			add_word(&found, "%ux%ux%u %s", all[i].width, all[i].rows, all[i].blocks,
				 eustall_block_form_name(all[i].form));
	assert_string_equal(found.text, expected);
}

TEST(a_shape_is_a_constant_of_any_type)
{
	check("32x32x1 plain", TEXTS(SHAPE(5, "0x1F1F:uw"), LOAD));
	check("16x32x2 plain", TEXTS(SHAPE(5, "73487:d"), LOAD));
	check("16x8x2 plain", TEXTS("(W) mov (1|M0) r5.7<1>:f 9.43676e-41:f", LOAD));
	check("16x4x1 plain", TEXTS(SHAPE(5, "0xF:uw"), "(W) mov (1|M0) r5.29<1>:ub 0x3:uw", LOAD));
}

TEST(a_converted_or_computed_value_is_no_shape)
{
	check("0x0x0 plain", TEXTS("(W) mov (1|M0) r5.7<1>:f 1807:d", LOAD));
	check("0x0x0 plain", TEXTS(SHAPE(5, "0x70F:uw"),
				   "(W) add (1|M0) r5.7<1>:d r5.7<0;1,0>:d r9.0<0;1,0>:d", LOAD));
	check("0x0x0 plain",
	      TEXTS(SHAPE(5, "0x70F:uw"), "load.ugm.d32.a64 (32|M0) r4:2 [r8:4]", LOAD));
	check("0x0x0 plain", TEXTS(SHAPE(5, "0x70F:uw"), CALL_UNKNOWN, LOAD));
}

TEST(a_shape_outlasts_copies_and_a_loop_that_moves_the_block)
{
	check("16x8x1 plain",
	      TEXTS(SHAPE(9, "0x70F:uw"), "(W) mov (8|M0) r5.0<1>:f r9.0<1;1,0>:f", LOAD,
		    "(W) add (1|M0) r5.5<1>:d r5.5<0;1,0>:d 16:w", JUMP_IF(2)));
}

TEST(on_xe3p_the_descriptor_has_the_form_and_the_shape_gives_the_length)
{
	check("16x8x1 plain 16x8x1 vnni 16x8x1 transposed",
	      TEXTS(SHAPE(5, "0x70F:uw"), XE3P_LOAD("0x8803"), XE3P_LOAD("0x8A03"),
		    XE3P_LOAD("0x299403")));

	SOURCE(source);
	add_lines(&source, TEXTS(SHAPE(5, "0x11F0F:ud"), XE3P_LOAD("0x8803")));
	struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) =
		program_of(&source, true);
	const uint16_t *live;
	assert_ok(eustall_program_live_registers(program, &live));
	assert_int_equal(live[1], 1 + 16 * 32 * 2 * 2 / EUSTALL_REGISTER_BYTES);
}

TEST(rows_are_padded_and_each_block_begins_a_register)
{
	assert_int_equal(
		eustall_rectangle_registers(
			&(struct eustall_rectangle){ true, EUSTALL_FORM_PLAIN, 12, 8, 1 }, 4),
		8);
	assert_int_equal(
		eustall_rectangle_registers(
			&(struct eustall_rectangle){ true, EUSTALL_FORM_PLAIN, 16, 1, 2 }, 2),
		2);
	assert_int_equal(
		eustall_rectangle_registers(
			&(struct eustall_rectangle){ true, EUSTALL_FORM_TRANSPOSED, 3, 16, 1 }, 4),
		3);
}

#define PAYLOADS 3
#define WIDTHS 2
/* In a set of widths, that of a register which nothing has set. */
#define UNSET (1U << WIDTHS)

struct move {
	/** -1 for other instructions. A source below WIDTHS is that constant. */
	int target, source;
	bool is_predicated;
};

/* The widths that each register can have before each instruction, by iterating forwards. */
static void collect(const struct flow *flow, const struct move *moves, uint32_t sets[][PAYLOADS])
{
	uint32_t entered = reached(flow, UINT32_MAX, 0) & ~1U;
	for (int i = 0; i < RANDOM_COUNT; i++)
		for (int number = 0; number < PAYLOADS; number++)
			sets[i][number] = entered >> i & 1 ? 0 : UNSET;
	for (int step = 0; step < PAYLOADS * RANDOM_COUNT * RANDOM_COUNT; step++) {
		int i = step % RANDOM_COUNT;
		struct move move = moves[i];
		for (int number = 0; number < PAYLOADS; number++) {
			uint32_t after =
				number != move.target || move.is_predicated ? sets[i][number] : 0;
			if (number == move.target)
				after |= move.source < WIDTHS ? 1U << move.source
							      : sets[i][move.source - WIDTHS];
			for (uint32_t left = flow->next[i]; left; left &= left - 1)
				sets[__builtin_ctz(left)][number] |= after;
		}
	}
}

TEST(in_random_code_a_shape_is_known_where_all_paths_agree)
{
	struct flow flow = { 4 };
	int known = 0;
	for (int round = 0; round < RANDOM_PROGRAMS; round++) {
		SOURCE(source);
		struct move moves[RANDOM_COUNT];
		for (int i = 0; i < RANDOM_COUNT; i++) {
			moves[i] = (struct move){ -1, -1 };
			if (may_jump(&source, &flow))
				continue;
			int number = (int)below(&flow, PAYLOADS);
			if (!below(&flow, 3)) {
				moves[i].source = number;
				add_line(&source, "load_block2d.ugm.d16.a64 (1|M0) r20:1 [r%d:1]",
					 number);
				continue;
			}
			moves[i] = (struct move){ number, (int)below(&flow, WIDTHS + PAYLOADS),
						  !below(&flow, 5) };
			const char *predicate = moves[i].is_predicated ? "&f0.0" : "";
			if (moves[i].source < WIDTHS)
				add_line(&source, "(W%s) mov (1|M0) r%d.7<1>:ud %d:w", predicate,
					 number, moves[i].source);
			else
				add_line(&source, "(W%s) mov (8|M0) r%d.0<1>:ud r%d.0<1;1,0>:ud",
					 predicate, number, moves[i].source - WIDTHS);
		}
		struct eustall_rectangle found[RANDOM_COUNT] = { 0 };
		find(&source, found);
		uint32_t sets[RANDOM_COUNT][PAYLOADS];
		collect(&flow, moves, sets);
		for (int i = 0; i < RANDOM_COUNT; i++) {
			bool loads = moves[i].target < 0 && moves[i].source >= 0;
			uint32_t set = loads ? sets[i][moves[i].source] : 0;
			/* No value reaches a cycle that nothing enters. */
			if (set)
				assert_int_equal(found[i].width, set == 1 || set == 2 ? set : 0);
			known += found[i].width != 0;
		}
	}
	assert_true(known > RANDOM_PROGRAMS / 10);
}

TEST(a_shape_that_is_set_once_serves_any_number_of_messages)
{
	enum {
		COUNT = 60001
	};
	SOURCE(source);
	add_line(&source, SHAPE(5, "0x70F:uw"));
	while (source.lines.count < COUNT) {
		add_line(&source, "(W&f0.0) jmpi <+0x%zx>", source.lines.count + 2);
		add_line(&source, "(W) add (1|M0) r5.5<1>:d r5.5<0;1,0>:d 16:w");
		add_line(&source, LOAD);
	}
	struct eustall_rectangle *found EUSTALL_AUTO(free) = calloc(COUNT, sizeof(*found));
	find(&source, found);
	assert_int_equal(found[COUNT - 1].width, 16);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_shape_is_a_constant_of_any_type),
		cmocka_unit_test(a_converted_or_computed_value_is_no_shape),
		cmocka_unit_test(a_shape_outlasts_copies_and_a_loop_that_moves_the_block),
		cmocka_unit_test(
			on_xe3p_the_descriptor_has_the_form_and_the_shape_gives_the_length),
		cmocka_unit_test(rows_are_padded_and_each_block_begins_a_register),
		cmocka_unit_test(in_random_code_a_shape_is_known_where_all_paths_agree),
		cmocka_unit_test(a_shape_that_is_set_once_serves_any_number_of_messages),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
