#include "unit.h"

#include <stdio.h>

#include "gpu/generated_name.h"
#include "symbols/body.h"
#include "symbols/names.h"
#include "symbols/title.h"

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
		{ "_ZTSU9cuid_12abZL4tilevE1K", "tile()::K" },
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

TEST(pytorchs_helpers_outside_its_namespaces_are_not_the_subject)
{
	assert_shortened_to(
		"at::native::xpu::DistributionKernel<c10::Half, at::native::templates::xpu::"
		"NormalFunctor, OffsetCalculator<1, unsigned int, false> >",
		"DistributionKernel<NormalFunctor>");
}

#define HANDLER "::{lambda(sycl::_V1::handler&)#1}::operator()(sycl::_V1::handler&) const"
#define ON_ITEM "::{lambda(sycl::_V1::nd_item<1>)#1}"
#define BODY "app::step(Field, int)::{lambda(int)#2}"
#define RAJA_FORALL(body)                                                                         \
	"RAJA::policy::sycl::forall_impl<RAJA::TypedRangeSegment<long, long>&, " body ", 256ul>(" \
	"camp::resources::v1::Sycl&)" HANDLER ON_ITEM

TEST(a_short_name_keeps_the_body_behind_any_wrapper)
{
	assert_shortened_to(RAJA_FORALL(BODY " const&"), "forall_impl<app::step::lambda2>");
	assert_shortened_to("convert<32, (Kind)2, &(widen(void const*, long))>(float*)" ON_ITEM,
			    "convert<32,2,widen>::lambda1");
}

TEST(the_body_is_the_innermost_lambda_or_the_functor)
{
	static const struct {
		const char *name;
		const char *owner;
		enum eustall_body_kind kind;
		unsigned wrappers;
	} cases[] = {
		{ BODY, "app::step", EUSTALL_BODY_LAMBDA },
		{ "detail::f() const" HANDLER ON_ITEM, "f", EUSTALL_BODY_LAMBDA },
		{ "(anonymous namespace)::f<Less>()" ON_ITEM, "f<Less>", EUSTALL_BODY_LAMBDA },
		{ "each<" BODY ">(int)" HANDLER ON_ITEM, "app::step", EUSTALL_BODY_LAMBDA, 1 },
		{ "Shift<each<" BODY ">(int)" ON_ITEM ">", "app::step", EUSTALL_BODY_LAMBDA, 2 },
		{ RAJA_FORALL(BODY "&"), "app::step", EUSTALL_BODY_LAMBDA },
		{ "void forall<main::$_0>(int, main::$_0)", "main", EUSTALL_BODY_LAMBDA },
		{ RAJA_FORALL("Twice const&"), "Twice", EUSTALL_BODY_TYPE },
		{ "Kokkos::Impl::ParallelFor<Relax>::start() const" HANDLER ON_ITEM, "Relax",
		  EUSTALL_BODY_FUNCTOR },
		{ "syclcompat::detail::launch<&(void axpy<3>(float*)), float*>()" ON_ITEM,
		  "axpy<3>", EUSTALL_BODY_FUNCTION },
		{ "Kokkos::Impl::ViewFill<Kokkos::View<Atom>, Atom>", "", EUSTALL_BODY_NONE },
		{ "sycl::_V1::handler::fill<float>(void*)" ON_ITEM, "", EUSTALL_BODY_NONE },
		{ "cutlass::gemm::kernel::GemmUniversal<MyEpilogue>", "", EUSTALL_BODY_NONE },
		{ PYTORCH_ADD(4), "", EUSTALL_BODY_NONE },
		{ "Stencil<Atom>", "", EUSTALL_BODY_NONE },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(cases); i++) {
		struct eustall_body body = eustall_body_of(cases[i].name);
		assert_string_equal(eustall_name_abridge(body.owner).text, cases[i].owner);
		assert_int_equal(body.kind, cases[i].kind);
		assert_int_equal(body.wrappers, cases[i].wrappers);
	}
}

TEST(a_functor_of_kokkos_is_called_by_its_type_even_without_lines)
{
	static const char *const cases[][2] = {
		{ "Kokkos::Impl::ParallelFor<md::Pair<Kokkos::SYCL, 2>, Kokkos::TeamPolicy<Kokkos::SYCL, "
		  "md::TagForce<1> > >::launch() const" HANDLER ON_ITEM,
		  "md::Pair<SYCL,2>.TagForce<1>" },
		{ "Kokkos::Impl::ParallelReduce<Kokkos::Impl::CombinedFunctorReducer<Norm, void> >"
		  "::launch() const" ON_ITEM,
		  "Norm.reduction" },
		{ "Kokkos::Impl::ParallelScanSYCLBase<Sum, void>::launch<Kokkos::Impl::"
		  "CombinedFunctorReducer<Sum> >()" ON_ITEM,
		  "Sum.scan" },
		{ "sycl::_V1::handler::fill<Atom>(void*)" ON_ITEM, "" },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(cases); i++) {
		char *title EUSTALL_AUTO(free) = NULL;
		assert_ok(eustall_title_of_name(cases[i][0], &title));
		assert_string_equal(title ?: "", cases[i][1]);
	}
}

TEST(paths_are_a_librarys_in_kernels_and_in_stacks)
{
	static const struct {
		const char *path;
		bool in_kernel, in_stack;
	} cases[] = {
		{ "/opt/k/include/impl/KokkosExp_IterateTileGPU.hpp", true, true },
		{ "/opt/k/include/KokkosBlas1_dot_impl.hpp", true, true },
		{ "/opt/k/include/experimental/__p2630_bits/submdspan.hpp", true, true },
		{ "/app/lib/kokkos/core/src/View/Kokkos_BasicView.hpp", true, true },
		{ "/app/lib/kokkos/tpls/mdspan/include/experimental/__p0009_bits/extents.hpp", true,
		  true },
		{ "/app/lib/kokkos/tpls/desul/include/desul/atomics/Generic.hpp", true, true },
		{ "/app/src/KOKKOS/pair_kokkos.h", false, false },
		{ "/home/me/Kokkos_Exercises/KokkosStream.cpp", false, false },
		{ "/src/RAJA/include/RAJA/policy/sycl/forall.hpp", true, true },
		{ "/src/RAJA/examples/jacobi.cpp", false, false },
		{ "/usr/lib/python3/dist-packages/engine/ops.py", false, true },
		{ "/venv/lib/python3.12/site-packages/triton_kernels/matmul.py", false, true },
		{ "/venv/lib/python3.12/site-packages/triton/language/standard.py", true, true },
		{ "/venv/lib/python3.12/site-packages/torch/_inductor/runtime/triton_helpers.py",
		  true, true },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(cases); i++) {
		assert_int_equal(eustall_path_is_library(NULL, cases[i].path), cases[i].in_kernel);
		assert_int_equal(eustall_caller_is_library(NULL, cases[i].path), cases[i].in_stack);
	}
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
		{ "__omp_offloading_fe00_b0cee2_axpy__l3", "axpy" },
		{ "__omp_offloading_fe00_b0cee2_heat_IP_local__l32", "heat::local" },
		{ "__omp_offloading_fe00_b0cee2__Z5axpy__l3", "axpy_" },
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
	static const char *const pieces[] = { "at::a<",	     ">",  "(",	  "{lambda",
					      "a::",	     "<,", "_Z9", "Kokkos::a<&(",
					      "a::{lambda}<" };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(pieces); i++) {
		size_t size = strlen(pieces[i]);
		char *name EUSTALL_AUTO(free) = calloc(100000 + 1, size);
		for (size_t copy = 0; copy < 100000; copy++)
			memcpy(name + copy * size, pieces[i], size);
		FUNCTION(function, name);
		assert_between(strlen(function.short_name), 7, EUSTALL_SHORT_NAME_BYTES + 7);
		char *title EUSTALL_AUTO(free) = NULL;
		assert_ok(eustall_title_of_name(name, &title));
		assert_null(title);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_names_stay_as_they_are),
		cmocka_unit_test(sycl_kernels_keep_their_function_and_class),
		cmocka_unit_test(kokkos_kernels_keep_the_users_functor),
		cmocka_unit_test(pytorch_kernels_keep_their_operation_and_stay_apart),
		cmocka_unit_test(pytorchs_helpers_outside_its_namespaces_are_not_the_subject),
		cmocka_unit_test(a_short_name_keeps_the_body_behind_any_wrapper),
		cmocka_unit_test(the_body_is_the_innermost_lambda_or_the_functor),
		cmocka_unit_test(a_functor_of_kokkos_is_called_by_its_type_even_without_lines),
		cmocka_unit_test(paths_are_a_librarys_in_kernels_and_in_stacks),
		cmocka_unit_test(a_long_plain_name_keeps_both_ends_and_whole_characters),
		cmocka_unit_test(openmp_regions_are_called_after_their_function),
		cmocka_unit_test(generated_names_part_into_a_stem_and_numbers),
		cmocka_unit_test(a_symbol_of_kilobytes_is_demangled),
		cmocka_unit_test(many_references_are_demangled_unless_the_name_explodes),
		cmocka_unit_test(unbalanced_and_deep_brackets_are_survived),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
