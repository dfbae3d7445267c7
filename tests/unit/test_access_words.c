/* What is said of an access, and which flaw it has, for each kind of result of a replay. */
#include "judge/findings/flaws.h"
#include "judge/operations.h"
#include "unit.h"
#include "view/obstacles.h"

#define STRIDED(bytes) \
	.pattern = EUSTALL_PATTERN_STRIDED, .stride_bytes = (bytes), .element_bytes = 4
#define LINES(touched, fewest) .cache_lines = (touched), .fewest_cache_lines = (fewest)

static const struct example {
	enum eustall_class class;
	struct eustall_access access;
	enum eustall_flaw flaw;
	const char *words;
} examples[] = {
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { STRIDED(-4096), LINES(32, 2) },
	  EUSTALL_FLAW_ROW_STRIDE,
	  "has a stride of -4,096 bytes between lanes (the instruction takes 4), and touches 32 cache lines where 2 would do" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { STRIDED(24), LINES(12, 2), .basis = EUSTALL_BASIS_LAUNCH },
	  EUSTALL_FLAW_RECORD_STRIDE,
	  "has a stride of 24 bytes between lanes (the instruction takes 4), and touches 12 cache lines where 2 would do" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { STRIDED(4096), LINES(32, 2), .basis = EUSTALL_BASIS_ASSUMED },
	  EUSTALL_FLAW_ROW_STRIDE,
	  "where 2 would do, going by assumed values" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { STRIDED(0), LINES(16, 2), .basis = EUSTALL_BASIS_FORCED },
	  EUSTALL_FLAW_ROW_STRIDE,
	  "that varies, and touches 16 cache lines where 2 would do, on a path that no replayed thread took" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { STRIDED(16), LINES(8, 6) },
	  EUSTALL_FLAW_NONE,
	  "but touches only 8 cache lines, about the fewest that would do" },
	{ EUSTALL_CLASS_GLOBAL_STORE,
	  { STRIDED(32), LINES(16, 8), .neighbours_use_rest = EUSTALL_YES },
	  EUSTALL_FLAW_NONE,
	  "where 8 would do, but the accesses beside it use the rest" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { STRIDED(0), LINES(32, 2), .has_assumed_stride = true, .basis = EUSTALL_BASIS_ASSUMED },
	  EUSTALL_FLAW_NONE,
	  "whose value is not known and may well be 1" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { EUSTALL_PATTERN_CONTIGUOUS, LINES(2, 1) },
	  EUSTALL_FLAW_NONE,
	  "is contiguous" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { EUSTALL_PATTERN_IRREGULAR, LINES(7.6F, 2) },
	  EUSTALL_FLAW_NONE,
	  "has irregular addresses, and touches 8 cache lines where 2 would do" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { EUSTALL_PATTERN_IRREGULAR, LINES(3, 2) },
	  EUSTALL_FLAW_NONE,
	  "has irregular addresses, but touches only 3 cache lines, about the fewest that would do" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { EUSTALL_PATTERN_GATHER, .active_lanes = 32 },
	  EUSTALL_FLAW_NONE,
	  "is a gather through loaded values" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { EUSTALL_PATTERN_GATHER, .active_lanes = 2, .turn_bytes = 4 },
	  EUSTALL_FLAW_NONE,
	  "walks along a segment of each lane's own" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { EUSTALL_PATTERN_GATHER, .active_lanes = 32, .turn_bytes = 4 },
	  EUSTALL_FLAW_OWN_ROW,
	  "walks along a segment of each lane's own" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { STRIDED(24), LINES(12, 2), .reads_constants = true },
	  EUSTALL_FLAW_NONE,
	  "a math function's, and touches 12 cache lines where 2 would do" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { STRIDED(96), LINES(32, 2), .turn_bytes = 4 },
	  EUSTALL_FLAW_OWN_ROW,
	  "where 2 would do" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { STRIDED(32), LINES(16, 2), .turn_bytes = 4 },
	  EUSTALL_FLAW_NONE,
	  "where 2 would do" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { STRIDED(12), LINES(6, 2), .stride_is_argument = true },
	  EUSTALL_FLAW_NONE,
	  "where 2 would do" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { STRIDED(16), LINES(8, 2), .neighbours_use_rest = EUSTALL_YES },
	  EUSTALL_FLAW_PIECE,
	  "but the accesses beside it use the rest" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { EUSTALL_PATTERN_IRREGULAR, .element_bytes = 4, .record_lanes = 2, .record_bytes = 18,
	    .neighbours_use_rest = EUSTALL_YES },
	  EUSTALL_FLAW_SHARED_RECORD,
	  "takes one record for every 2 lanes, 18 bytes apart" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { EUSTALL_PATTERN_IRREGULAR, .element_bytes = 4, .record_lanes = 8, .record_bytes = 100,
	    .neighbours_use_rest = EUSTALL_NO },
	  EUSTALL_FLAW_NONE,
	  "has irregular addresses" },
	{ EUSTALL_CLASS_ATOMIC,
	  { .obstacle = EUSTALL_OBSTACLE_DATA, .active_items = 256, .group_items = 256 },
	  EUSTALL_FLAW_NONE,
	  "values that the kernel loads" },
	{ EUSTALL_CLASS_GLOBAL_STORE,
	  { EUSTALL_PATTERN_SINGLE, .active_items = 1, .group_items = 64 },
	  EUSTALL_FLAW_NONE,
	  "runs in one lane of a thread; only 1 of a work-group's 64 work-items runs it" },
	{ EUSTALL_CLASS_GLOBAL_STORE,
	  { EUSTALL_PATTERN_CONTIGUOUS, .active_items = 64, .group_items = 216 },
	  EUSTALL_FLAW_NONE,
	  "is contiguous; only 64 of a work-group's 216 work-items run it" },
	{ EUSTALL_CLASS_GLOBAL_STORE,
	  { EUSTALL_PATTERN_CONTIGUOUS, .active_items = 196, .group_items = 256 },
	  EUSTALL_FLAW_NONE,
	  "is contiguous" },
	{ EUSTALL_CLASS_LOCAL_LOAD,
	  { STRIDED(64), .bank_conflicts = 8 },
	  EUSTALL_FLAW_BANK_CONFLICTS,
	  "(the instruction takes 4), and has bank conflicts" },
	{ EUSTALL_CLASS_LOCAL_LOAD,
	  { STRIDED(8) },
	  EUSTALL_FLAW_NONE,
	  "(the instruction takes 4)" },
	{ EUSTALL_CLASS_ATOMIC,
	  { EUSTALL_PATTERN_SINGLE, .active_items = 8, .group_items = 256 },
	  EUSTALL_FLAW_CONTENTION,
	  "only 8 of a work-group's 256 work-items run it" },
	{ EUSTALL_CLASS_ATOMIC,
	  { EUSTALL_PATTERN_SINGLE, .active_items = 1, .group_items = 256 },
	  EUSTALL_FLAW_NONE,
	  "only 1 of a work-group's 256 work-items runs it" },
	{ EUSTALL_CLASS_GLOBAL_LOAD,
	  { .basis = EUSTALL_BASIS_ASSUMED, .obstacle = EUSTALL_OBSTACLE_DATA },
	  EUSTALL_FLAW_NONE,
	  "has an unknown pattern, because it depends on values that the kernel loads" },
};

static struct eustall_view_operation operation_of(const struct example *example)
{
	return (struct eustall_view_operation){ .has_access = true, .access = example->access };
}

TEST(the_words_end_with_what_matters)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(examples); i++) {
		struct eustall_view_operation operation = operation_of(&examples[i]);
		struct eustall_phrase said = eustall_phrase_access(
			&(struct eustall_kernel_view){ 0 }, examples[i].class, &operation);
		size_t size = strlen(said.text);
		assert_string_equal(said.text + size - EUSTALL_MIN(size, strlen(examples[i].words)),
				    examples[i].words);
	}
}

TEST(only_a_layout_that_is_shown_to_cost_is_a_flaw)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(examples); i++) {
		struct eustall_view_operation operation = operation_of(&examples[i]);
		enum eustall_flaw flaw = eustall_flaw_of(examples[i].class, &operation);
		if (flaw != examples[i].flaw)
			fail_msg("flaw %d for one that %s", flaw, examples[i].words);
	}
}

TEST(what_may_be_the_state_of_rays_has_no_flaw)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(examples); i++) {
		struct eustall_view_operation operation = operation_of(&examples[i]);
		operation.may_serve_rays = true;
		assert_int_equal(eustall_flaw_of(examples[i].class, &operation), EUSTALL_FLAW_NONE);
	}
}

TEST(a_shader_is_told_what_an_unknown_pattern_depends_on)
{
	static const struct {
		enum eustall_stage stage;
		enum eustall_obstacle obstacle;
		const char *words;
	} cases[] = {
		{ EUSTALL_STAGE_VERTEX, EUSTALL_OBSTACLE_START_VALUES, "attributes of the vertex" },
		{ EUSTALL_STAGE_FRAGMENT, EUSTALL_OBSTACLE_START_VALUES, "inputs of the fragment" },
		{ EUSTALL_STAGE_COMPUTE, EUSTALL_OBSTACLE_DATA, "uniform buffer" },
		{ EUSTALL_STAGE_COMPUTE, EUSTALL_OBSTACLE_UNSIZED, "an image's format" },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(cases); i++) {
		struct eustall_kernel_view shader = { .kernel.stage = cases[i].stage },
					   kernel = { 0 };
		enum eustall_obstacle obstacle = cases[i].obstacle;
		assert_non_null(
			strstr(eustall_phrase_obstacle(&shader, obstacle).text, cases[i].words));
		assert_string_equal(eustall_phrase_obstacle(&kernel, obstacle).text,
				    eustall_obstacles[obstacle].reason);
	}
}

TEST(every_obstacle_has_a_name_of_its_own_and_a_reason)
{
	for (int i = EUSTALL_NO_OBSTACLE + 1; i < EUSTALL_OBSTACLE_COUNT; i++) {
		assert_non_null(eustall_obstacles[i].name);
		assert_non_null(eustall_obstacles[i].reason);
		for (int earlier = EUSTALL_NO_OBSTACLE + 1; earlier < i; earlier++)
			assert_string_not_equal(eustall_obstacles[i].name,
						eustall_obstacles[earlier].name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_words_end_with_what_matters),
		cmocka_unit_test(only_a_layout_that_is_shown_to_cost_is_a_flaw),
		cmocka_unit_test(what_may_be_the_state_of_rays_has_no_flaw),
		cmocka_unit_test(a_shader_is_told_what_an_unknown_pattern_depends_on),
		cmocka_unit_test(every_obstacle_has_a_name_of_its_own_and_a_reason),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
