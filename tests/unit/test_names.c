#include "unit.h"

#include <stdio.h>

#include "gpu/generated_name.h"
#include "symbols/listing.h"
#include "symbols/names.h"

#define FUNCTION(variable, symbol)                                                         \
	struct eustall_function variable EUSTALL_CLEANUP(eustall_function_deinit) = { 0 }; \
	assert_ok(eustall_function_init(&(variable), symbol))

/* Up to the hash, which is "#" and six digits. */
static void assert_shortened_to(const char *symbol, const char *expected)
{
	FUNCTION(function, symbol);
	char *hash = strrchr(function.short_name, '#');
	assert_non_null(hash);
	assert_int_equal(strlen(hash), 7);
	*hash = '\0';
	assert_string_equal(function.short_name, expected);
}

TEST(short_names_stay_as_they_are)
{
	static const char *const cases[][2] = {
		{ "gemm_naive", "gemm_naive" },
		{ "f", "f" },
		{ "", "" },
		{ "_Zbroken", "_Zbroken" },
		{ "_Z5fetchPKfi", "fetch(float const*, int)" },
		{ "_ZTS6MatMulIfE", "MatMul<float>" },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(cases); i++) {
		FUNCTION(function, cases[i][0]);
		assert_string_equal(function.name, cases[i][1]);
		assert_string_equal(function.short_name, cases[i][1]);
	}
}

TEST(sycl_kernels_keep_their_function_and_class)
{
	const char *symbol = "_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E6MatMul";
	FUNCTION(function, symbol);
	assert_string_equal(function.name, "main::{lambda(sycl::_V1::handler&)#1}::operator()"
					   "(sycl::_V1::handler&) const::MatMul");
	assert_shortened_to(symbol, "main::lambda1::MatMul");
	assert_shortened_to("_ZTSN4sycl3_V16detail18RoundedRangeKernelINS0_4itemILi1ELb1EEELi1EZZ4"
			    "mainENKUlRNS0_7handlerEE_clES6_EUlNS0_7nd_itemILi1EEEE_EE",
			    "RoundedRangeKernel<main::lambda1::lambda1>");
}

TEST(kokkos_kernels_keep_the_users_functor)
{
	assert_shortened_to("_ZTSN6Kokkos4Impl36FunctorWrapperRangePolicyParallelForINS0_19SYCLFunc"
			    "tionWrapperIZ4mainEUliE0_NS0_12SYCLInternal12USMObjectMemILi0EEELb1EEE"
			    "NS_11RangePolicyIJNS_4SYCLEEEEEE",
			    "RangePolicyParallelFor<main::lambda2>");
	assert_shortened_to("_ZTSN6Kokkos4Impl36FunctorWrapperRangePolicyParallelForINS0_19SYCLFunc"
			    "tionWrapperIN9LAMMPS_NS18PairComputeFunctorINS3_15PairLJCutKokkosINS_4"
			    "SYCLEEELi1EEENS0_12SYCLInternal12USMObjectMemILi0EEELb1EEENS_11RangePo"
			    "licyIJS6_EEEEE",
			    "LAMMPS_NS::PairComputeFunctor<PairLJCutKokkos<SYCL>,1>");
}

#define PYTORCH_ADD(width)                                                                         \
	"at::native::xpu::VectorizedElementwiseKernel<" #width ", at::native::xpu::BinaryFunctor<" \
	"float, float, float, at::native::xpu::AddFunctor<float> >, at::detail::Array<char*, 3>, " \
	"TrivialOffsetCalculator<2, unsigned int> >"

TEST(pytorch_kernels_keep_their_operation_and_stay_apart)
{
	assert_shortened_to(PYTORCH_ADD(4), "VectorizedElementwiseKernel<AddFunctor<float>>");
	assert_shortened_to(PYTORCH_ADD(8), "VectorizedElementwiseKernel<AddFunctor<float>>");
	FUNCTION(narrow, PYTORCH_ADD(4));
	FUNCTION(wide, PYTORCH_ADD(8));
	assert_string_not_equal(narrow.short_name, wide.short_name);
}

TEST(a_long_plain_name_keeps_both_ends_and_whole_characters)
{
	assert_shortened_to(
		"triton_poi_fused__native_batch_norm_legit_no_training_add_convolution_relu_17",
		"triton_poi_fused__native_...ning_add_convolution_relu_17");
	assert_shortened_to("ääääääääääääääääääääääääääääääääääääääääx",
			    "ääääääääääää...äääääääääääääx");
}

TEST(openmp_regions_are_called_after_their_function)
{
	static const char *const cases[][2] = {
		{ "__omp_offloading_803_4c11a0__ZN6solver5relaxEPfi_l61", "solver::relax" },
		{ "__omp_offloading_803_4c11a0__ZN1s1fIiEEvPT__l2_1", "s::f<int>" },
		{ "__omp_offloading_10303_4e2ec6__Z4main_l21", "main" },
		{ "__omp_offloading_35_6f318d8_axpy_l2_l12", "axpy_l2" },
		{ "__omp_offloading_fe00_5100b1_fields_mp_smooth_rows__l6", "fields::smooth_rows" },
		{ "__omp_offloading_fe00_a8603b_MAIN___l23", "MAIN__" },
		{ "__omp_offloading_3_4_my_mp_sum_l1", "my_mp_sum" },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(cases); i++) {
		FUNCTION(function, cases[i][0]);
		assert_string_equal(function.name, cases[i][0]);
		assert_string_equal(function.short_name, cases[i][1]);
	}
}

TEST(generated_names_part_into_a_stem_and_numbers)
{
	static const char *const cases[][2] = {
		{ "__omp_offloading_803_4c11a0__Z4main_l61", "_Z4main 61 0" },
		{ "__omp_offloading_803_4c11a0_f_1_l61_2", "f_1 61 2" },
		{ "triton_poi_fused_add_mul_12", "triton_poi_fused_add_mul 12 0" },
		{ "triton_red_fused__softmax_0_0d1d2de3", "triton_red_fused__softmax 0 0" },
		{ "triton_per_fused_7", "triton_per_fused 7 0" },
		{ "triton_tem__3", "triton_tem_ 3 0" },
		{ "bert_triton_for_fused_1", "bert_triton_for_fused 1 0" },
		{ "triton__0d1d2de", "triton_ 0 0" },
		{ "triton_", "triton_ 0 0" },
		{ "triton_add_kernel_2", NULL },
		{ "triton_poi_fused_add", NULL },
		{ "triton_poi_fused_add_99999999999", NULL },
		{ "stage_2", NULL },
		{ "__omp_offloading_803_4c11a0__l61", NULL },
		{ "__omp_offloading_803_main_l61", NULL },
		{ "__omp_offloading_803_4c11a0_main_l", NULL },
		{ "__omp_offloading_", NULL },
		{ "", NULL },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(cases); i++) {
		struct eustall_generated_name parts = eustall_generated_name_of(cases[i][0]);
		assert_int_equal(parts.generator != EUSTALL_GENERATOR_NONE, cases[i][1] != NULL);
		if (!cases[i][1])
			continue;
		char text[64];
		snprintf(text, sizeof(text), "%.*s %u %u", (int)eustall_chars_size(parts.stem),
			 parts.stem.start, parts.number, parts.count);
		assert_string_equal(text, cases[i][1]);
	}
}

TEST(a_symbol_of_kilobytes_is_demangled)
{
	char symbol[4096] = "_ZTSN6solver6JacobiI";
	size_t size = strlen(symbol);
	for (int i = 0; i < 300; i++)
		size += (size_t)sprintf(symbol + size, "6Arg%03d", i);
	snprintf(symbol + size, sizeof(symbol) - size, "EE");
	FUNCTION(function, symbol);
	assert_ptr_equal(strstr(function.name, "solver::Jacobi<Arg000, Arg001, "), function.name);
	assert_non_null(strstr(function.name, ", Arg298, Arg299>"));
	assert_shortened_to(symbol, "solver::Jacobi<...>");
}

/* f(A<int, int>, A<A<int, int>, A<int, int> >, ...): each parameter is twice the one before. */
static void write_doubling_symbol(char *symbol, int doublings)
{
	static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
	symbol += sprintf(symbol, "_Z1f1AIiiE");
	for (int i = 0; i < doublings; i++)
		symbol += sprintf(symbol, "S_IS%c_S%c_E", digits[i], digits[i]);
}

TEST(many_references_are_demangled_unless_the_name_explodes)
{
	char symbol[512];
	write_doubling_symbol(symbol, 7);
	assert_false(eustall_name_is_simple(symbol));
	FUNCTION(moderate, symbol);
	assert_ptr_equal(strstr(moderate.name, "f(A<int, int>, A<A<int, int>"), moderate.name);

	write_doubling_symbol(symbol, 36);
	FUNCTION(endless, symbol);
	assert_string_equal(endless.name, symbol);
}

TEST(unbalanced_and_deep_brackets_are_survived)
{
	static const char *const pieces[] = { "at::a<", ">", "(", "{lambda", "a::", "<,", "_Z9" };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(pieces); i++) {
		size_t size = strlen(pieces[i]);
		char *name EUSTALL_AUTO(free) = calloc(100000 + 1, size);
		for (size_t copy = 0; copy < 100000; copy++)
			memcpy(name + copy * size, pieces[i], size);
		FUNCTION(function, name);
		assert_between(strlen(function.short_name), 7, EUSTALL_SHORT_NAME_BYTES + 7);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_names_stay_as_they_are),
		cmocka_unit_test(sycl_kernels_keep_their_function_and_class),
		cmocka_unit_test(kokkos_kernels_keep_the_users_functor),
		cmocka_unit_test(pytorch_kernels_keep_their_operation_and_stay_apart),
		cmocka_unit_test(a_long_plain_name_keeps_both_ends_and_whole_characters),
		cmocka_unit_test(openmp_regions_are_called_after_their_function),
		cmocka_unit_test(generated_names_part_into_a_stem_and_numbers),
		cmocka_unit_test(a_symbol_of_kilobytes_is_demangled),
		cmocka_unit_test(many_references_are_demangled_unless_the_name_explodes),
		cmocka_unit_test(unbalanced_and_deep_brackets_are_survived),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
