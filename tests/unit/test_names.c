#include "unit.h"

#include <stdio.h>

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
		cmocka_unit_test(a_symbol_of_kilobytes_is_demangled),
		cmocka_unit_test(many_references_are_demangled_unless_the_name_explodes),
		cmocka_unit_test(unbalanced_and_deep_brackets_are_survived),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
