#include "code.h"

#define D(number) " r" #number ".0<1;1,0>:d"
#define F(number) " r" #number ".0<1;1,0>:f"
#define TO(number, type) " (16|M0) r" #number ".0<1>:" #type
#define SET(number) "mov" TO(number, d) " 0:w"
#define LOAD(target, address) "load.ugm.d32.a32 (16|M0) r" #target ":1 bti[1][r" #address ":1]"
#define STORE(address, data) "store.ugm.d32.a32 (16|M0) bti[1][r" #address ":1] r" #data ":1"
#define MULTIPLY(sum, right, left) \
	"dpas.8x1 (16|M0) r" #sum ":f r" #sum ":f r" #right ":hf r" #left ".0:hf"
#define SPILL(number) "(W) store.ugm.d32x16t.a32 (1|M0) ss[a0.2][r3:1+0x40] r" #number ":1"
#define RELOAD(number) "(W) load.ugm.d32x16t.a32 (1|M0) r" #number ":1 ss[a0.2][r3:1+0x40]"

static const char *purpose_of(const struct eustall_contribution *found)
{
	static const char *const feeds[] = { "-", "left", "right", "both" };
	return eustall_purpose_name(found->purpose) ?: feeds[found->feeds];
}

static const char *mix_of(const struct eustall_contribution *found)
{
	return eustall_mix_name(found->mix);
}

static void check_words(const char *(*describe)(const struct eustall_contribution *found),
			const char *expected, const char *const *texts)
{
	SOURCE(source);
	add_lines(&source, texts);
	struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) =
		program_of(&source, true);
	const struct eustall_contribution *found;
	assert_ok(eustall_program_contributions(program, &found));
	struct words words = { 0 };
	for (size_t i = 0; i < source.lines.count; i++)
		add_word(&words, "%s", describe(&found[i]));
	assert_string_equal(words.text, expected);
}

/* `expected` has each instruction's purpose, or the operand that it feeds. */
static void check(const char *expected, const char *const *texts)
{
	check_words(purpose_of, expected, texts);
}

TEST(each_instruction_is_of_one_kind)
{
	check_words(mix_of, "integer float double double math dp4a",
		    TEXTS("add" TO(1, d) D(2) D(3), "mul" TO(1, f) F(2) F(3),
			  "add" TO(1, df) " r4.0<1;1,0>:df r6.0<1;1,0>:df",
			  "cmp (16|M0) (lt)f0.0 null<1>:q r4.0<1;1,0>:df r6.0<1;1,0>:df",
			  "math.inv" TO(1, f) F(2),
			  "dp4a" TO(1, d) " r2.0<1;0>:d r3.0<1;0>:d r4.0<1>:d"));
	check_words(mix_of, "conversion conversion move move scalar",
		    TEXTS("mov" TO(1, f) D(2), "mov" TO(1, hf) F(2), "mov" TO(1, w) D(2),
			  "mov" TO(1, f) " 0:w", "(W) add (1|M0) r1.0<1>:f r1.0<0;1,0>:f 1.0:f"));
	check_words(mix_of, "matrix load store prefetch local scratch other branch",
		    TEXTS(MULTIPLY(10, 20, 30), LOAD(1, 2), STORE(1, 2),
			  "load.ugm.d32.a64 (16|M0) null:0 [r20:2]",
			  "load.slm.d32.a32 (16|M0) r1:1 [r2:1]", SPILL(1), "sync.nop null",
			  JUMP(0)));
}

TEST(what_ends_in_an_address_alone_is_address_arithmetic)
{
	check("address address - - -",
	      TEXTS("shl" TO(2, d) D(1) " 2:w", "add" TO(3, d) D(2) " 64:w", LOAD(4, 3),
		    "add" TO(5, d) D(4) " 1:w", STORE(3, 5)));
	/* The index is stored too. */
	check("- address -",
	      TEXTS("add" TO(2, d) D(1) " 1:w", "shl" TO(3, d) D(2) " 2:w", STORE(3, 2)));
}

TEST(a_value_is_followed_until_it_is_overwritten)
{
	check("- address -", TEXTS(SET(2), SET(2), LOAD(4, 2)));
	check("address address -", TEXTS(SET(2), "(f0.0) " SET(2), LOAD(4, 2)));
	/* Scalars share a register. */
	check("address - address -",
	      TEXTS("(W) mov (1|M0) r2.0<1>:d 1:w", "(W) mov (1|M0) r2.1<1>:d 1:w",
		    "mov" TO(3, d) " r2.0<0;1,0>:d", LOAD(4, 3)));
}

TEST(a_value_is_followed_through_branches_turns_and_spills)
{
	check("address - address -", TEXTS(SET(2), JUMP_IF(3), SET(2), LOAD(4, 2)));
	check("- address -", TEXTS(LOAD(4, 2), "add" TO(2, d) D(2) " 64:w", JUMP_IF(0)));
	check("address address - - - -",
	      TEXTS(SET(3), SET(2), SPILL(2), SET(2), RELOAD(5), LOAD(4, 5)));
}

TEST(a_shuffle_does_not_make_every_later_register_a_value)
{
	check("- address - - - -",
	      TEXTS(SET(8), SET(9), "add (16|M0) a0.0<1>:uw r1.0<1;1,0>:uw 0x200:uw",
		    "mov" TO(20, ud) " r[a0.0]<1,0>:ud", STORE(9, 20), END));
}

TEST(a_load_feeds_the_operand_that_it_reaches)
{
	check("left right - -", TEXTS(LOAD(30, 1), LOAD(20, 1), LOAD(40, 1), MULTIPLY(10, 20, 30)));
	check("both reordering -", TEXTS(LOAD(20, 1), "mov" TO(30, d) D(20), MULTIPLY(10, 20, 30)));
	/* It gives only the address of the operand. */
	check("- right -", TEXTS(LOAD(2, 1), LOAD(20, 2), MULTIPLY(10, 20, 30)));
}

TEST(moves_alone_reorder_and_anything_more_unpacks)
{
	check("right reordering -", TEXTS(LOAD(2, 1), "mov" TO(20, d) D(2), MULTIPLY(10, 20, 30)));
	check("right unpacking unpacking unpacking -",
	      TEXTS(LOAD(2, 1), "mov" TO(3, d) D(2), "and" TO(4, d) D(3) " 15:w",
		    "mov" TO(20, d) D(4), MULTIPLY(10, 20, 30)));
}

TEST(what_lies_between_two_multiplies_is_no_unpacking)
{
	check("- - - -", TEXTS(LOAD(2, 1), MULTIPLY(10, 20, 30), "add" TO(31, f) F(10) F(2),
			       MULTIPLY(11, 40, 31)));
}

TEST(a_running_sum_only_adds_terms_that_do_not_depend_on_it)
{
	check("- running_sum running_sum -",
	      TEXTS(SET(2), "add" TO(3, f) F(2) F(9),
		    "mad" TO(2, f) " r3.0<1;0>:f r8.0<1;0>:f r9.0<1>:f", JUMP_IF(1)));
	check("- -", TEXTS("mad" TO(2, f) " r9.0<1;0>:f r2.0<1;0>:f r8.0<1>:f", JUMP_IF(0)));
	check("- - -", TEXTS("mul" TO(3, f) F(2) F(9), "add" TO(2, f) F(2) F(3), JUMP_IF(0)));
	check("- -", TEXTS("add" TO(2, d) D(2) D(9), JUMP_IF(0)));
	check("-", TEXTS("add" TO(2, f) F(2) F(9)));
	check("- -", TEXTS("mul" TO(2, f) F(2) F(9), JUMP_IF(0)));
	/* Only the whole sum may be used. */
	check("running_sum - -", TEXTS("add" TO(2, f) F(2) F(9), JUMP_IF(0), STORE(4, 2)));
	check("- - -", TEXTS("add" TO(2, f) F(2) F(9), STORE(4, 2), JUMP_IF(0)));
}

#define ESTIMATE(bias)                                                                             \
	"mov" TO(3, f) " r1.0<1;1,0>:ud", "math.inv" TO(4, f) F(3), "mov" TO(5, f) " " #bias ":f", \
		"mad" TO(6, f) " r4.0<1;0>:f r5.0<1;0>:f r4.0<1>:f",                               \
		"mov" TO(7, f) " r2.0<1;1,0>:ud", "mul" TO(8, f) F(7) F(6), "mov" TO(9, ud) F(8)

TEST(a_division_is_the_compilers_estimate_and_its_correction)
{
	check("- division division division division division division division division - -",
	      TEXTS("add" TO(2, d) D(2) " 1:w", ESTIMATE(0xB4C00000), "mul" TO(10, d) D(9) D(1),
		    "shl" TO(11, d) D(10) " 2:w", STORE(20, 11)));
}

TEST(a_programs_own_division_of_floats_is_none)
{
	check("- - - - - - - -", TEXTS(ESTIMATE(0.5), STORE(20, 9)));
}

/* Each of many values is alive across each of many blocks. */
static bool is_followed(uint32_t values, uint32_t blocks)
{
	SOURCE(source);
	for (uint32_t i = 0; i < values; i++)
		add_line(&source, "(W) mov (1|M0) r%u.%u<1>:d 1:w", i / 16, i % 16);
	for (uint32_t i = 0; i < blocks; i++)
		add_line(&source, "(W&f0.0) jmpi <+0x%x>", values + i + 1);
	for (uint32_t i = 0; i < values; i++)
		add_line(&source, "(W) mov (1|M0) null<1>:d r%u.%u<0;1,0>:d", i / 16, i % 16);
	struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) =
		program_of(&source, true);
	const struct eustall_contribution *found;
	assert_ok(eustall_program_contributions(program, &found));
	assert_int_equal(found->mix, EUSTALL_MIX_SCALAR);
	return found->is_followed;
}

TEST(a_flow_that_grows_faster_than_the_code_is_given_up)
{
	assert_true(is_followed(32, 1000));
	assert_false(is_followed(1000, 1000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_instruction_is_of_one_kind),
		cmocka_unit_test(what_ends_in_an_address_alone_is_address_arithmetic),
		cmocka_unit_test(a_value_is_followed_until_it_is_overwritten),
		cmocka_unit_test(a_value_is_followed_through_branches_turns_and_spills),
		cmocka_unit_test(a_shuffle_does_not_make_every_later_register_a_value),
		cmocka_unit_test(a_load_feeds_the_operand_that_it_reaches),
		cmocka_unit_test(moves_alone_reorder_and_anything_more_unpacks),
		cmocka_unit_test(what_lies_between_two_multiplies_is_no_unpacking),
		cmocka_unit_test(a_running_sum_only_adds_terms_that_do_not_depend_on_it),
		cmocka_unit_test(a_division_is_the_compilers_estimate_and_its_correction),
		cmocka_unit_test(a_programs_own_division_of_floats_is_none),
		cmocka_unit_test(a_flow_that_grows_faster_than_the_code_is_given_up),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
