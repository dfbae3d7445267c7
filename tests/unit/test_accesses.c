/* The replay, on programs whose patterns are known by construction. */
#include "code.h"

/* The local ids are fetched as the compiler does it, and r70 gets four times the first. */
#define PROLOGUE                                                               \
	"(W) mov (1|M0) r127.0<1>:ud r0.4<0;1,0>:uw",                          \
		"(W) load.ugm.d32x16t.a32.ca.ca (1|M0) r1:1 bti[255][r127:1]", \
		"shl (16|M0) r70.0<1>:d r1.0<1;1,0>:uw 2:w"
#define LOAD(number) "load.ugm.d32.a32 (16|M0) r90:1 bti[0][r" #number ":1]"
#define TEST_ARGUMENT "cmp (16|M0) (lt)f0.0 null<1>:d r0.1<0;1,0>:d 300:w"
#define SPREAD "shl (16|M0) r70.0<1>:d r70.0<1;1,0>:d 4:w"
#define COPY(number) "mov (16|M0) r" #number ".0<1>:d r70.0<1;1,0>:d"

/* `expected` has the pattern of each access, with its stride and what it does in its loop. */
static void check(const char *expected, const char *const *texts)
{
	SOURCE(source);
	add_lines(&source, texts);
	struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) =
		program_of(&source, true);
	const struct eustall_access *all;
	const struct eustall_replay *replay;
	assert_ok(eustall_program_replay(program,
					 &(struct eustall_kernel_launches){
						 .simd_width = 16, .required_size = { 64, 1, 1 } },
					 EUSTALL_BRIEF_STEPS, &replay));
	all = replay->accesses;
	struct words found = { 0 };
	for (uint32_t i = 0; i < source.lines.count; i++)
		if (eustall_class_has_access(eustall_program_instructions(program)[i].class))
			add_word(&found, "%s/%d%s%s", eustall_pattern_name(all[i].pattern),
				 all[i].stride_bytes, all[i].moves_in_loop ? "/moves" : "",
				 all[i].repeats_in_loop ? "/repeats" : "");
	assert_string_equal(found.text, expected);
}

TEST(lanes_that_break_go_on_after_the_loop)
{
	check("contiguous/4/moves contiguous/4",
	      TEXTS(PROLOGUE, TEST_ARGUMENT, "(f0.0) break (16|M0) <+0x7> <+0x7>", LOAD(70),
		    "add (16|M0) r70.0<1>:d r70.0<1;1,0>:d 64:w", "while (16|M0) <+0x3>", LOAD(70),
		    END));
}

TEST(lanes_that_continue_skip_the_rest_of_the_turn)
{
	check("contiguous/4/repeats contiguous/4",
	      TEXTS(PROLOGUE, LOAD(70), TEST_ARGUMENT, "cont (16|M0) <+0x7> <+0x7>", SPREAD,
		    "(f0.0) while (16|M0) <+0x3>", LOAD(70), END));
}

TEST(lanes_that_halt_wait_at_the_end)
{
	check("strided/64 contiguous/4",
	      TEXTS(PROLOGUE, COPY(71), TEST_ARGUMENT, "(f0.0) halt (16|M0) <+0x8> <+0x8>", SPREAD,
		    LOAD(70), "halt (16|M0) <+0x9> <+0x9>", LOAD(71), END));
}

TEST(a_called_function_is_run)
{
	check("strided/64", TEXTS(PROLOGUE, CALL(6), LOAD(70), END, SPREAD, RETURN));
}

TEST(unknown_code_spoils_only_the_registers_that_it_need_not_save)
{
	check("contiguous/4 unknown/0",
	      TEXTS(PROLOGUE, COPY(26), CALL_UNKNOWN, LOAD(70), LOAD(26), END));
}

TEST(each_entry_of_a_table_is_taken)
{
	check("contiguous/4 strided/64",
	      TEXTS(PROLOGUE, "(W) jmpi r0.1", LOAD(70), END, SPREAD, LOAD(70), END));
}

TEST(an_indirect_write_spoils_only_its_array)
{
	check("unknown/0 contiguous/4",
	      TEXTS(PROLOGUE, COPY(21), COPY(22),
		    "(W) and (1|M0) r5.0<1>:uw r0.2<0;1,0>:uw 0x40:uw",
		    "(W) add (1|M0) a0.0<1>:uw r5.0<0;1,0>:uw 0x500:uw",
		    "mov (16|M0) r[a0.0]<1>:d 0:w", LOAD(21), LOAD(22), END));
}

TEST(an_indirect_read_is_followed_if_its_address_is_known)
{
	const char *read = "mov (16|M0) r21.0<1>:d r[a0.0]<1;1,0>:d";
	check("contiguous/4",
	      TEXTS(PROLOGUE, "(W) mov (1|M0) a0.0<1>:uw 0x1180:uw", read, LOAD(21), END));
	check("unknown/0",
	      TEXTS(PROLOGUE, "(W) mov (1|M0) a0.0<1>:uw r0.2<0;1,0>:uw", read, LOAD(21), END));
}

TEST(the_addresses_of_a_gathered_payload_are_found)
{
	check("contiguous/4", TEXTS(PROLOGUE, "(W) mov (1|M0) s0.0<1>:uq 0x0546:uq",
				    "send.ugm (16|M0) null r[s0.0] 0x2000000 0x64000504", END));
}

/* Made-up ids are small, so a shift would make them all zero. */
TEST(ids_that_came_with_the_thread_give_no_pattern)
{
	check("unknown/0", TEXTS("shr (16|M0) r70.0<1>:ud r1.0<1;1,0>:uw 14:w", LOAD(70), END));
}

TEST(only_a_reader_of_its_own_values_makes_a_block_uniform)
{
	const char *load = "(W) load.ugm.d32x16t.a64 (1|M0) r20:1 [r5:1]";
	const char *scalar = "(W) mov (1|M0) r9.0<1>:d r20.0<0;1,0>:d";
	check("uniform/0", TEXTS(load, "(W) mov (1|M0) r20.1<1>:d 0:w", scalar, END));
	check("contiguous/0", TEXTS(load, "(W) mov (1|M0) r20.0<1>:d 0:w", scalar, END));
	/* Lanes write to a private array one by one. */
	check("contiguous/0", TEXTS(load, "(f0.0) mov (16|M0) r[a0.0]<1>:d r20.0<0;1,0>:d", END));
}

TEST(a_mach_by_zero_keeps_the_product_in_the_accumulator)
{
	check("strided/100", TEXTS(PROLOGUE, "(W) mov (1|M0) r6.0<1>:ud 100:w",
				   "(W) mul (16|M0) acc0.0<1>:ud r6.0<0;1,0>:ud r1.0<1;1,0>:uw",
				   "(W) mach (16|M0) r3.0<1>:ud r6.0<0;1,0>:ud 0x0:ud",
				   "(W) mov (16|M0) r70.0<1>:ud acc0.0<1;1,0>:ud", LOAD(70), END));
}

TEST(a_prefetch_has_a_pattern_and_a_2d_block_is_a_rectangle)
{
	check("contiguous/4 rectangle/0",
	      TEXTS(PROLOGUE, "load.ugm.d32.a32 (16|M0) null:0 bti[0][r70:1]",
		    "load_block2d.ugm.d16.a64 (1|M0) r20:8 [r5:1]", END));
}

TEST(nothing_is_known_after_text_that_is_not_understood)
{
	check("contiguous/4 unknown/0", TEXTS(PROLOGUE, LOAD(70), "what is this", LOAD(70), END));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lanes_that_break_go_on_after_the_loop),
		cmocka_unit_test(lanes_that_continue_skip_the_rest_of_the_turn),
		cmocka_unit_test(lanes_that_halt_wait_at_the_end),
		cmocka_unit_test(a_called_function_is_run),
		cmocka_unit_test(unknown_code_spoils_only_the_registers_that_it_need_not_save),
		cmocka_unit_test(each_entry_of_a_table_is_taken),
		cmocka_unit_test(an_indirect_write_spoils_only_its_array),
		cmocka_unit_test(an_indirect_read_is_followed_if_its_address_is_known),
		cmocka_unit_test(the_addresses_of_a_gathered_payload_are_found),
		cmocka_unit_test(ids_that_came_with_the_thread_give_no_pattern),
		cmocka_unit_test(only_a_reader_of_its_own_values_makes_a_block_uniform),
		cmocka_unit_test(a_mach_by_zero_keeps_the_product_in_the_accumulator),
		cmocka_unit_test(a_prefetch_has_a_pattern_and_a_2d_block_is_a_rectangle),
		cmocka_unit_test(nothing_is_known_after_text_that_is_not_understood),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
