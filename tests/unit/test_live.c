#include "code.h"

#include "isa/live.h"

#define SET(number) "mov (16|M0) r" #number ".0<1>:d 0:w"
#define USE(number) "mov (16|M0) null<1>:d r" #number ".0<1;1,0>:d"

static void count(struct source *source, uint16_t *counts)
{
	prepare(source);
	assert_ok(eustall_count_live_registers(&source->code, &source->blocks, &source->uses,
					       counts));
}

/* `expected` has the count at each instruction. */
static void check(const char *expected, const char *const *texts)
{
	SOURCE(source);
	add_lines(&source, texts);
	uint16_t counts[16] = { 0 };
	count(&source, counts);
	struct words found = { 0 };
	for (uint32_t i = 0; i < source.code.count; i++)
		add_word(&found, "%u", counts[i]);
	assert_string_equal(found.text, expected);
}

TEST(a_value_lives_from_its_write_to_its_last_read)
{
	check("0 1 2 2 1 0 1", TEXTS("nop", SET(1), SET(2), USE(1), USE(2), "nop", SET(1)));
}

TEST(what_came_with_the_thread_lives_from_the_start)
{
	check("1 1 0", TEXTS("nop", USE(1), "nop"));
}

TEST(a_loop_keeps_alive_what_its_next_turn_reads)
{
	check("1 1 1 1 0", TEXTS(SET(1), USE(1), "nop", JUMP_IF(1), "nop"));
}

TEST(a_predicated_write_keeps_an_earlier_value_if_there_is_one)
{
	check("1 1 1 1", TEXTS(SET(1), "nop", "(f0.0) " SET(1), USE(1)));
	check("0 1 1", TEXTS("nop", "(f0.0) " SET(1), USE(1)));
	check("1 0 1 1", TEXTS(SET(1), "nop", "(f0.0) sel (16|M0) r1.0<1>:d 1:w 0:w", USE(1)));
}

TEST(interleaved_writes_together_replace_a_value)
{
	const char *even = "mov (8|M0) r1.0<2>:d 0:w", *odd = "mov (8|M0) r1.1<2>:d 0:w";
	check("1 0 1 1 1", TEXTS(SET(1), "nop", even, odd, USE(1)));
	check("1 1 1 1", TEXTS(SET(1), "nop", even, USE(1)));
	check("1 0 1 1", TEXTS(SET(1), "nop", even, "mov (8|M0) null<1>:d r1.0<2;1,0>:d"));
}

TEST(a_message_reads_only_as_much_of_an_address_as_it_needs)
{
	check("1 0 1 3", TEXTS(SET(1), "nop", "(W) mov (1|M0) r1.0<1>:uq 0x0:uw",
			       "(W) load.ugm.d32x32t.a64 (1|M0) r4:2 [r1:1]"));
}

TEST(an_indirect_read_keeps_its_array_alive)
{
	check("1 2 2 2 2",
	      TEXTS(SET(20), SET(21), "(W) and (1|M0) a0.0<1>:uw sr0.0<0;1,0>:uw 0x40:uw",
		    "(W) add (1|M0) a0.0<1>:uw a0.0<0;1,0>:uw 0x500:uw",
		    "mov (16|M0) null<1>:d r[a0.0]<1;1,0>:d"));
}

TEST(a_value_lives_through_the_function_that_is_called_meanwhile)
{
	/* r112 is the payload of the end, and r4 holds the return address. */
	check("2 3 2 1 3 3", TEXTS(SET(1), CALL(4), USE(1), END, "nop", RETURN));
}

#define REGISTERS 3
#define HALVES 2

/* For each half of each register, sets of the instructions of a random program. */
struct half {
	uint32_t reads, writes, surely_writes;
};

/* The instructions at which a half is live or used. */
static uint32_t true_range(const struct flow *flow, struct half half)
{
	uint32_t orphans = ~reached(flow, UINT32_MAX, 0) & ~1U;
	uint32_t uses = half.reads | half.writes;
	uint32_t given = orphans | ((uses & -uses & half.reads) != 0);
	uint32_t written = given | reached(flow, given | half.writes, UINT32_MAX),
		 range = half.writes;
	for (uint32_t bit = 1; bit < 1U << RANDOM_COUNT; bit <<= 1)
		if (written & bit && (bit | reached(flow, bit, ~half.surely_writes)) & half.reads)
			range |= bit;
	return range;
}

TEST(the_counts_in_random_code_are_those_of_a_search_of_all_paths)
{
	struct flow flow = { 5 };
	for (int round = 0; round < RANDOM_PROGRAMS; round++) {
		SOURCE(source);
		struct half halves[REGISTERS][HALVES] = { 0 };
		for (uint32_t bit = 1; source.lines.count < RANDOM_COUNT; bit <<= 1) {
			if (may_jump(&source, &flow))
				continue;
			uint32_t number = below(&flow, REGISTERS), part = below(&flow, HALVES),
				 kind = below(&flow, 4);
			struct half *half = &halves[number][part];
			if (kind < 2) {
				add_line(&source, "mov (8|M0) null<1>:d r%u.%u<2;1,0>:d", number,
					 part);
				half->reads |= bit;
				continue;
			}
			add_line(&source, "%smov (8|M0) r%u.%u<2>:d 0:w",
				 kind == 2 ? "(f0.0) " : "", number, part);
			half->writes |= bit;
			half->surely_writes |= kind == 2 ? 0 : bit;
		}
		uint16_t found[RANDOM_COUNT] = { 0 }, expected[RANDOM_COUNT] = { 0 };
		count(&source, found);
		for (int number = 0; number < REGISTERS; number++) {
			const struct half *pair = halves[number];
			uint32_t range = true_range(&flow, pair[0]) | true_range(&flow, pair[1]);
			for (int i = 0; i < RANDOM_COUNT; i++)
				expected[i] += range >> i & 1;
		}
		assert_memory_equal(found, expected, sizeof(found));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_value_lives_from_its_write_to_its_last_read),
		cmocka_unit_test(what_came_with_the_thread_lives_from_the_start),
		cmocka_unit_test(a_loop_keeps_alive_what_its_next_turn_reads),
		cmocka_unit_test(a_predicated_write_keeps_an_earlier_value_if_there_is_one),
		cmocka_unit_test(interleaved_writes_together_replace_a_value),
		cmocka_unit_test(a_message_reads_only_as_much_of_an_address_as_it_needs),
		cmocka_unit_test(an_indirect_read_keeps_its_array_alive),
		cmocka_unit_test(a_value_lives_through_the_function_that_is_called_meanwhile),
		cmocka_unit_test(the_counts_in_random_code_are_those_of_a_search_of_all_paths),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
