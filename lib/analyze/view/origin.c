#include <fnmatch.h>

#include "gpu/generated_name.h"
#include "gpu/language.h"
#include "gpu/stage.h"
#include "view/steps.h"

/* OpenVINO ends a name with a hash of 64 bits. Fewer digits come up once in a million times. */
#define LEAST_HASH_DIGITS 14

/*
 * A user's kernel without lines has only its name to go by. So oneDNN's names that anyone might
 * choose, such as ref_gemm and atomic_reduce, are not here.
 */
static const char *const library_names[] = {
	/* oneDNN. Its kernels of the family xe_ began with gen9_ in older releases. */
	"gen_conv",
	"gen_reorder",
	"gen_pooling_fwd",
	"gen9_*",
	"xe_*_[bf]wd*",
	"xe_calc*",
	"xe_reduce_*",
	"xe_fused_reduce_*",
	"xe_wino_*",
	"xe_hp*_systolic_gemm_copy",
	"xe_binary",
	"xe_concat",
	"xe_sum",
	"ref_*_[bf]wd*",
	"simple_?norm_[bf]wd*",
	"simple_rnn_*",
	"simple_zero_pad*",
	"vectorized_lnorm_[bf]wd*",
	"reusable_*",
	"lnorm_reusable_*",
	"nhwc_reusable_*",
	"micro_sdpa*",
	"micro_gated_mlp*",
	"grouped_micro_gemm*",
	"gemm_post_ops",
	"many_inputs_sum*",
	"subbyte_pack",
	/* The runtime's own, for copies, fills and timestamps. */
	"CopyBufferRectBytes*",
	"CopyBufferToBuffer[BLMRS]*",
	"CopyBufferToImage3d*Bytes*",
	"CopyImage[13]d*To[BI]*",
	"CopyImageToImage[123]d",
	"FillBuffer[BILMRS]*",
	"FillImage[123]d*",
	"QueryKernelTimestamps*",
	"copyBufferToBufferBytesSingle",
};

/* Of SYCL kernels, whose wrappers can come first. */
static const char *const library_namespaces[] = {
	"at::native::xpu::",
	"at::AtenIpexTypeXPU::",
	"oneapi::mkl::",
	"dnnl::impl::",
};

const char *eustall_origin_name(enum eustall_kernel_origin origin)
{
	static const char *const names[EUSTALL_ORIGIN_COUNT] = {
		[EUSTALL_ORIGIN_OPENCL] = "opencl",	[EUSTALL_ORIGIN_SYCL] = "sycl",
		[EUSTALL_ORIGIN_SYCL_TLA] = "sycl_tla", [EUSTALL_ORIGIN_TRITON] = "triton",
		[EUSTALL_ORIGIN_OPENMP] = "openmp",	[EUSTALL_ORIGIN_FORTRAN] = "fortran",
		[EUSTALL_ORIGIN_SHADER] = "shader",	[EUSTALL_ORIGIN_LIBRARY] = "library",
	};
	return names[origin];
}

enum eustall_kernel_origin eustall_origin_of_path(const char *path)
{
	struct eustall_chars stem = eustall_chars_of(basename(path));
	struct eustall_chars suffix = eustall_chars_drop_after(&stem, '.');
	/* With USE_IR_LOC, Triton's lines are those of its intermediate code. */
	if (eustall_chars_among(suffix, " py ttir ttgir "))
		return EUSTALL_ORIGIN_TRITON;
	if (eustall_chars_among(suffix, " f F f77 F77 f90 F90 f95 F95 f03 F03 f08 F08 for FOR ftn"
					" FTN fpp FPP "))
		return EUSTALL_ORIGIN_FORTRAN;
	/* The compiler gives a number to a source that came as a string. */
	bool is_number = eustall_chars_size(eustall_chars_take(&stem, eustall_is_digit)) &&
			 !eustall_chars_size(stem) && !eustall_chars_size(suffix);
	return is_number || eustall_chars_among(suffix, " cl clcpp opencl ocl ")
		       ? EUSTALL_ORIGIN_OPENCL
		       : EUSTALL_ORIGIN_UNKNOWN;
}

/* As in permute_ref_4376355801560752312_0_0. */
static bool is_openvino_name(struct eustall_chars name)
{
	while (eustall_chars_skip_past(&name, "_"))
		if (eustall_chars_size(eustall_chars_take(&name, eustall_is_digit)) >=
		    LEAST_HASH_DIGITS)
			return eustall_chars_peek(name) == '_' || !eustall_chars_size(name);
	return false;
}

static bool is_library_name(const char *name)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(library_namespaces); i++)
		if (strstr(name, library_namespaces[i]))
			return true;
	struct eustall_chars rest = eustall_chars_of(name);
	if (eustall_chars_name(&rest).end != rest.end)
		return false;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(library_names); i++)
		if (*library_names[i] == *name && fnmatch(library_names[i], name, 0) == 0)
			return true;
	return is_openvino_name(eustall_chars_of(name));
}

/* As in FS SIMD16 0x1a2b. */
bool eustall_is_dumped_name(const char *text)
{
	struct eustall_chars name = eustall_chars_of(text);
	if (!eustall_chars_size(eustall_chars_take(&name, isupper)))
		return false;
	if (eustall_chars_skip(&name, " SIMD"))
		eustall_chars_take(&name, eustall_is_digit);
	return eustall_chars_skip(&name, " 0x");
}

static bool is_sycl_tla_name(const char *name)
{
	const char *cutlass = strstr(name, "cutlass::");
	return strstr(name, "cute::") || (cutlass && strstr(cutlass, "::kernel::"));
}

struct lines {
	/** The file of its first line of all, and of the first in the user's own code, or NULL. */
	const char *any_path, *own_path;
	bool uses_cute;
};

static struct lines survey_lines(const struct eustall_kernel_view *view)
{
	struct lines lines = { 0 };
	const struct eustall_view_file *previous = &eustall_unknown_file;
	EUSTALL_FOR_EACH_ITEM(frame, &view->frames) {
		const char *path = frame->file->path;
		if (!frame->line || !path || frame->file == previous)
			continue;
		previous = frame->file;
		lines.any_path = lines.any_path ?: path;
		lines.own_path = lines.own_path ?: frame->file->is_library ? NULL : path;
		lines.uses_cute = lines.uses_cute || strstr(path, "/include/cute/");
	}
	return lines;
}

static enum eustall_kernel_origin origin_of_lines(const struct lines *lines)
{
	return lines->any_path ? eustall_origin_of_path(lines->own_path ?: lines->any_path)
			       : EUSTALL_ORIGIN_UNKNOWN;
}

bool eustall_view_lines_may_mislead(const struct eustall_kernel_view *view)
{
	struct lines lines = survey_lines(view);
	return lines.uses_cute || eustall_origin_misplaces(origin_of_lines(&lines));
}

static enum eustall_kernel_origin origin_of_symbol(const struct eustall_kernel_total_row *kernel)
{
	struct eustall_generated_name generated = eustall_generated_name_of(kernel->symbol);
	/* ifx ends the name of each procedure with an underscore. */
	if (generated.generator == EUSTALL_GENERATOR_OPENMP)
		return eustall_chars_ends(generated.stem, "_") ? EUSTALL_ORIGIN_FORTRAN
							       : EUSTALL_ORIGIN_OPENMP;
	if (generated.generator != EUSTALL_GENERATOR_NONE)
		return EUSTALL_ORIGIN_TRITON;
	/* Other tools give only the demangled name. */
	if (eustall_kernel_language(kernel->symbol) == EUSTALL_LANGUAGE_SYCL ||
	    strstr(kernel->name, "sycl::"))
		return EUSTALL_ORIGIN_SYCL;
	/* Databases of versions 1 and 2 have no stages. */
	return eustall_is_dumped_name(kernel->symbol) ? EUSTALL_ORIGIN_SHADER
						      : EUSTALL_ORIGIN_UNKNOWN;
}

enum eustall_kernel_origin eustall_view_find_origin(const struct eustall_kernel_view *view,
						    struct eustall_store *store)
{
	const struct eustall_kernel_total_row *kernel = &view->kernel;
	if (kernel->stage > 0)
		return kernel->shader_source == EUSTALL_SHADER_OF_DRIVER ? EUSTALL_ORIGIN_LIBRARY
									 : EUSTALL_ORIGIN_SHADER;
	struct lines lines = survey_lines(view);
	enum eustall_kernel_origin by_symbol = origin_of_symbol(kernel);
	enum eustall_kernel_origin by_file = origin_of_lines(&lines);
	/* Other compilers of Python, such as Numba's, mangle their names. */
	if (by_file == EUSTALL_ORIGIN_TRITON && strncmp(kernel->symbol, "_Z", 2) == 0)
		by_file = EUSTALL_ORIGIN_UNKNOWN;
	if (!lines.own_path && is_library_name(kernel->name))
		return EUSTALL_ORIGIN_LIBRARY;
	/* Its user chooses the tile, even where every line is in its headers. */
	if (lines.uses_cute || is_sycl_tla_name(kernel->name))
		return EUSTALL_ORIGIN_SYCL_TLA;
	if (lines.any_path ? !lines.own_path
			   : !by_symbol && eustall_store_is_generated(store, kernel->id))
		return EUSTALL_ORIGIN_LIBRARY;
	return by_file == EUSTALL_ORIGIN_FORTRAN ? by_file : by_symbol ?: by_file;
}
