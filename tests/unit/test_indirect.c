#include "code.h"

#define MASK "(W) and (1|M0) r5.0<1>:d r6.0<0;1,0>:d 7:w"
#define SCALE "(W) mul (1|M0) r5.4<1>:uw r5.0<0;1,0>:uw 0x40:uw"
#define ADDRESS "(W) add (1|M0) a0.0<1>:uw r5.4<0;1,0>:uw 0x500:uw"
#define WRITE "mov (16|M0) r[a0.0]<1>:d 1:w"

/* `expected` lists the registers that the last instruction reads or writes, as rFIRST-LAST. */
static void check(const char *expected, const char *const *texts)
{
	SOURCE(source);
	add_lines(&source, texts);
	prepare(&source);
	struct words found = { 0 };
	const struct eustall_indirections *all = &source.indirections;
	for (uint32_t i = all->starts[source.code.count - 1]; i < all->all.count; i++) {
		struct eustall_span span = all->all.items[i].span;
		add_word(&found, "%c%u-%u", all->all.items[i].writes ? 'w' : 'r',
			 span.place / EUSTALL_REGISTER_BYTES,
			 (span.place + span.bytes - 1) / EUSTALL_REGISTER_BYTES);
	}
	assert_string_equal(found.text, expected);
}

TEST(a_masked_index_stays_in_its_array)
{
	check("w20-27", TEXTS(MASK, SCALE, ADDRESS, WRITE));
	check("r22-29", TEXTS(MASK, SCALE, ADDRESS, "mov (16|M0) r9.0<1>:d r[a0.0, 128]<1;1,0>:d"));
	check("w20-27", TEXTS(MASK, SCALE, ADDRESS, WRITE, ADDRESS, WRITE));
}

TEST(any_other_index_may_reach_all_from_the_start_of_its_array)
{
	check("w20-511", TEXTS(SCALE, ADDRESS, WRITE));
}

TEST(a_constant_in_an_index_does_not_move_the_start_of_its_array)
{
	const char *from_seven = "(W) add (1|M0) r5.0<1>:d -r6.0<0;1,0>:d 7:w";
	check("w20-511", TEXTS(from_seven, SCALE, ADDRESS, WRITE));
	check("w20-511",
	      TEXTS("(W) add (1|M0) r5.0<1>:d r6.0<0;1,0>:d 4:w", SCALE, ADDRESS, WRITE));
	/* Bytes need no scaling. */
	check("w20-511",
	      TEXTS(from_seven, "(W) mov (1|M0) r5.4<1>:uw r5.0<0;1,0>:uw", ADDRESS, WRITE));
}

TEST(an_address_that_depends_on_the_path_may_reach_anything)
{
	check("w0-511", TEXTS(MASK, SCALE, ADDRESS, WRITE, JUMP_IF(3), WRITE));
	check("w0-511",
	      TEXTS(MASK, SCALE, ADDRESS, "(W&f0.0) mov (1|M0) a0.0<1>:uw 0x40:uw", WRITE));
}

TEST(each_lane_may_have_an_address)
{
	check("r10-17", TEXTS("(W) mov (8|M0) r5.0<1>:uw 0x76543210:v",
			      "(W) shl (8|M0) r5.0<1>:uw r5.0<1;1,0>:uw 6:w",
			      "(W) add (8|M0) a0.0<1>:uw r5.0<1;1,0>:uw 0x280:uw",
			      "mov (8|M0) r9.0<1>:d r[a0.0]<1,0>:d"));
}

TEST(a_gathered_payload_has_the_registers_that_s0_lists)
{
	check("r0-0 r1-1 r16-16 r17-17",
	      TEXTS("(W) mov (1|M0) s0.0<1>:uq 0x11100100:uq",
		    "send.ugm (32|M0) null r[s0.0] 0x2000000 0x68000504"));
}

TEST(unknown_code_keeps_the_registers_that_a_callee_must_save)
{
	check("r0-59 w0-59", TEXTS(CALL_UNKNOWN));
	check("", TEXTS(RETURN, CALL(0)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_masked_index_stays_in_its_array),
		cmocka_unit_test(any_other_index_may_reach_all_from_the_start_of_its_array),
		cmocka_unit_test(a_constant_in_an_index_does_not_move_the_start_of_its_array),
		cmocka_unit_test(an_address_that_depends_on_the_path_may_reach_anything),
		cmocka_unit_test(each_lane_may_have_an_address),
		cmocka_unit_test(a_gathered_payload_has_the_registers_that_s0_lists),
		cmocka_unit_test(unknown_code_keeps_the_registers_that_a_callee_must_save),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
