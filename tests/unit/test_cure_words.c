/* The words of each cure, for each language. */
#include <unistd.h>

#include "judge/cures.h"
#include "judge/terms.h"
#include "unit.h"

static struct eustall_phrase words(enum eustall_cure_id id, enum eustall_kernel_origin origin)
{
	return eustall_phrase_cure((struct eustall_cure){ id, 1024 },
				   &(struct eustall_kernel_view){ .origin = origin });
}

static struct eustall_kernel_view shader(enum eustall_stage stage,
					 enum eustall_shader_source source)
{
	return (struct eustall_kernel_view){ .origin = EUSTALL_ORIGIN_SHADER,
					     .kernel = { .stage = stage,
							 .shader_source = source } };
}

static struct eustall_phrase shader_words(enum eustall_cure_id id, enum eustall_stage stage,
					  enum eustall_shader_source source)
{
	struct eustall_kernel_view view = shader(stage, source);
	return eustall_phrase_cure((struct eustall_cure){ id, 1024, .with_lead = true }, &view);
}

static void assert_lacks(struct eustall_phrase phrase, const char *const *words)
{
	for (; *words; words++)
		if (strstr(phrase.text, *words))
			fail_msg("'%s' is in '%s'", *words, phrase.text);
}

TEST(every_cure_has_whole_words_and_a_library_gets_none)
{
	for (int id = EUSTALL_NO_CURE + 1; id < EUSTALL_CURE_COUNT; id++) {
		assert_non_null(eustall_cure_name(id));
		assert_true(*words(id, EUSTALL_ORIGIN_OPENCL).text);
		assert_true(*words(id, EUSTALL_ORIGIN_SYCL).text);
		assert_string_equal(words(id, EUSTALL_ORIGIN_LIBRARY).text, "");
		for (int origin = 0; origin < EUSTALL_ORIGIN_COUNT; origin++)
			assert_null(strpbrk(words(id, origin).text, "#@"));
	}
	assert_null(eustall_cure_name(EUSTALL_NO_CURE));
	assert_string_equal(words(EUSTALL_NO_CURE, EUSTALL_ORIGIN_OPENCL).text, "");
}

TEST(a_cure_names_the_knob_of_the_language)
{
	const struct {
		enum eustall_cure_id id;
		enum eustall_kernel_origin origin;
		const char *knob;
	} examples[] = {
		{ EUSTALL_CURE_MORE_REGISTERS, EUSTALL_ORIGIN_OPENCL,
		  "-cl-intel-256-GRF-per-thread" },
		{ EUSTALL_CURE_MORE_REGISTERS, EUSTALL_ORIGIN_SYCL, "grf_size<256>" },
		{ EUSTALL_CURE_MORE_REGISTERS, EUSTALL_ORIGIN_TRITON, "grf_mode='256'" },
		{ EUSTALL_CURE_LARGER_TILE, EUSTALL_ORIGIN_TRITON, "num_warps" },
		{ EUSTALL_CURE_LARGER_TILE, EUSTALL_ORIGIN_SYCL_TLA, "TileShape" },
		{ EUSTALL_CURE_PREFETCH, EUSTALL_ORIGIN_TRITON, "num_stages" },
		{ EUSTALL_CURE_WHOLE_THREADS, EUSTALL_ORIGIN_SYCL, "a multiple of 1,024" },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(examples); i++)
		assert_non_null(
			strstr(words(examples[i].id, examples[i].origin).text, examples[i].knob));
}

TEST(a_language_without_the_knob_gets_no_cure)
{
	assert_string_equal(words(EUSTALL_CURE_PAD_LOCAL_ARRAY, EUSTALL_ORIGIN_TRITON).text, "");
	assert_string_equal(words(EUSTALL_CURE_MORE_REGISTERS, EUSTALL_ORIGIN_SHADER).text, "");
	assert_string_equal(words(EUSTALL_CURE_CHOOSE_GROUP_SIZE, EUSTALL_ORIGIN_OPENMP).text, "");
}

TEST(a_shader_gets_only_the_cures_and_words_that_fit_its_stage_and_source)
{
	const char *const of_kernels[] = { "work-",   "sub-group", "local memory", "local array",
					   "kernel",  "launch",	   "argument",	   "pointer",
					   "private", "uint4",	   "prefetch",	   "block",
					   "option",  "attribute", "a invocation", NULL };
	const char *const of_compute[] = { "group",	 "shared",	 "dispatch",
					   "local_size", "neighbouring", NULL };
	const char *const of_vulkan[] = { "invocation", "specialization", "push", "[[", NULL };
	for (int id = EUSTALL_NO_CURE + 1; id < EUSTALL_CURE_COUNT; id++)
		for (int stage = EUSTALL_STAGE_OTHER; stage < EUSTALL_STAGE_COUNT; stage++) {
			struct eustall_phrase vulkan = shader_words(id, stage,
								    EUSTALL_SHADER_OF_VULKAN),
					      gallium = shader_words(id, stage,
								     EUSTALL_SHADER_OF_GALLIUM);
			assert_lacks(vulkan, of_kernels);
			if (stage != EUSTALL_STAGE_COMPUTE)
				assert_lacks(vulkan, of_compute);
			assert_lacks(gallium, of_kernels);
			assert_lacks(gallium, of_compute);
			assert_lacks(gallium, of_vulkan);
			assert_true(!*gallium.text || strstr(gallium.text, "your own"));
			assert_string_equal(shader_words(id, stage, EUSTALL_SHADER_OF_DRIVER).text,
					    "");
		}
	assert_non_null(
		strstr(shader_words(EUSTALL_CURE_AVOID_DIVISION, EUSTALL_STAGE_FRAGMENT,
				    EUSTALL_SHADER_OF_VULKAN)
			       .text,
		       "or, if all invocations have one divisor, make it a specialization"));
	assert_true(*shader_words(EUSTALL_CURE_HOIST_LOAD, EUSTALL_STAGE_OTHER,
				  EUSTALL_SHADER_OF_GALLIUM)
			     .text);
}

TEST(a_compute_shader_can_get_just_the_cures_that_have_a_pair_in_glsl)
{
	struct eustall_kernel_view view = shader(EUSTALL_STAGE_COMPUTE, EUSTALL_SHADER_OF_VULKAN);
	for (int id = EUSTALL_NO_CURE + 1; id < EUSTALL_CURE_COUNT; id++) {
		struct eustall_phrase path =
			eustall_phrase(TEST_DATA "/../mesa/cures/%s.comp", eustall_cure_name(id));
		if (eustall_cure_is_open(id, &view) != (access(path.text, F_OK) == 0))
			fail_msg("either the cure or its pair is missing: %s", path.text);
	}
}

TEST(terms_change_for_a_shader_alone_and_options_keep_their_names)
{
	const char *sentence = "kernels launched a work-item, so relaunch it (--kernel selects it)";
	struct eustall_kernel_view view = shader(EUSTALL_STAGE_COMPUTE, EUSTALL_SHADER_OF_VULKAN);
	assert_string_equal(
		eustall_in_terms_of(&view, sentence).text,
		"shaders dispatched an invocation, so relaunch it (--kernel selects it)");
	assert_string_equal(eustall_in_terms_of(&(struct eustall_kernel_view){ 0 }, sentence).text,
			    sentence);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_cure_has_whole_words_and_a_library_gets_none),
		cmocka_unit_test(a_cure_names_the_knob_of_the_language),
		cmocka_unit_test(a_language_without_the_knob_gets_no_cure),
		cmocka_unit_test(
			a_shader_gets_only_the_cures_and_words_that_fit_its_stage_and_source),
		cmocka_unit_test(a_compute_shader_can_get_just_the_cures_that_have_a_pair_in_glsl),
		cmocka_unit_test(terms_change_for_a_shader_alone_and_options_keep_their_names),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
