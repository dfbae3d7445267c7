/* The words of each cure, for each language. */
#include "judge/cures.h"
#include "unit.h"

static struct eustall_phrase words(enum eustall_cure_id id, enum eustall_kernel_origin origin)
{
	return eustall_phrase_cure((struct eustall_cure){ id, 1024 }, origin);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_cure_has_whole_words_and_a_library_gets_none),
		cmocka_unit_test(a_cure_names_the_knob_of_the_language),
		cmocka_unit_test(a_language_without_the_knob_gets_no_cure),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
