#include "code.h"

#define LOAD(token) "load.ugm.d32.a64 (16|M0) r2:1 [r4:2] {$" #token "}"
#define PREFETCH(token) "load.ugm.d32.a64 (16|M0) null:0 [r4:2] {$" #token "}"
#define WAIT(token) "sync.nop null {$" #token ".dst}"
#define FENCE "(W) send.slm (1|M0) r9 r0 null:0 0x0 0x0210001F {$9}"
#define BARRIER "sync.bar 0x0"

/* `expected` has the class of each instruction, or "wait", and after an @ its flight. */
static void check(const char *expected, const char *const *texts)
{
	SOURCE(source);
	add_lines(&source, texts);
	prepare(&source);
	struct eustall_role roles[16];
	eustall_find_roles(&source.code, &source.blocks, roles);
	eustall_find_flights(&source.code, roles);
	struct words found = { 0 };
	for (uint32_t i = 0; i < source.code.count; i++) {
		const char *name =
			roles[i].only_waits ? "wait" : eustall_class_name(roles[i].class);
		if (roles[i].flight == EUSTALL_NO_INDEX)
			add_word(&found, "%s", name);
		else
			add_word(&found, "%s@%u", name, roles[i].flight);
	}
	assert_string_equal(found.text, expected);
}

TEST(a_fence_beside_a_barrier_is_part_of_it)
{
	check("barrier wait barrier", TEXTS(FENCE, WAIT(9), BARRIER));
	check("fence global_load barrier", TEXTS(FENCE, LOAD(1), BARRIER));
	check("fence other barrier", TEXTS(FENCE, JUMP_IF(0), BARRIER));
}

TEST(a_flight_ends_at_a_wait_for_one_of_its_loads_or_with_its_block)
{
	check("global_load@0 wait global_load@0 wait global_load",
	      TEXTS(LOAD(1), WAIT(5), LOAD(2), WAIT(1), LOAD(3)));
	check("global_load global_load other", TEXTS(LOAD(1), LOAD(2), JUMP_IF(1)));
}

TEST(a_prefetch_is_in_no_flight)
{
	check("global_load@0 prefetch global_load@0", TEXTS(LOAD(1), PREFETCH(2), LOAD(3)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_fence_beside_a_barrier_is_part_of_it),
		cmocka_unit_test(a_flight_ends_at_a_wait_for_one_of_its_loads_or_with_its_block),
		cmocka_unit_test(a_prefetch_is_in_no_flight),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
