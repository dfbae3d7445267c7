#include "judge/cures.h"

#include <string.h>

#include "judge/terms.h"

/* The shaders whose authors can follow a cure. */
enum shaders {
	/** eustall-cures(7) has the reason for each. */
	NO_SHADERS,
	/** Of Vulkan. In other stages, the GPU decides which lane gets which work. */
	COMPUTE_SHADERS,
	VULKAN_SHADERS,
	/** Also those of OpenGL and OpenCL, so the words must hold in any language. */
	ALL_SHADERS,
};

/* In the words, # stands for the figure and @ for the knob. */
struct cure_words {
	const char *name, *words;
	/** Triton leaves lanes and local memory to its compiler, so it gets these words or none. */
	const char *triton;
	/** If they differ. */
	const char *sycl_tla;
	/** If there are any, an origin without one gets no cure. */
	const char *const *knobs;
	/** What some kernels need said before the words. */
	const char *lead;
	enum shaders shaders;
	/** If they differ in more than their terms. */
	const char *glsl;
};

static const char *const large_file_knobs[EUSTALL_ORIGIN_COUNT] = {
	[EUSTALL_ORIGIN_UNKNOWN] = "the build option -ze-opt-large-register-file",
	[EUSTALL_ORIGIN_OPENCL] =
		"the build option -cl-intel-256-GRF-per-thread or __attribute__((annotate(\"num-thread-per-eu 4\")))",
	[EUSTALL_ORIGIN_SYCL] = "the property sycl::ext::intel::experimental::grf_size<256>",
	[EUSTALL_ORIGIN_SYCL_TLA] = "the property sycl::ext::intel::experimental::grf_size<256>",
	[EUSTALL_ORIGIN_TRITON] = "grf_mode='256'",
	[EUSTALL_ORIGIN_OPENMP] = "the build option -ze-opt-large-register-file",
	[EUSTALL_ORIGIN_FORTRAN] = "the build option -ze-opt-large-register-file",
};

static const char *const small_file_knobs[EUSTALL_ORIGIN_COUNT] = {
	[EUSTALL_ORIGIN_UNKNOWN] = "the build option -ze-intel-128-GRF-per-thread",
	[EUSTALL_ORIGIN_OPENCL] =
		"the build option -cl-intel-128-GRF-per-thread or __attribute__((annotate(\"num-thread-per-eu 8\")))",
	[EUSTALL_ORIGIN_SYCL] = "the property sycl::ext::intel::experimental::grf_size<128>",
	[EUSTALL_ORIGIN_SYCL_TLA] = "the property sycl::ext::intel::experimental::grf_size<128>",
	[EUSTALL_ORIGIN_TRITON] = "grf_mode='128'",
	[EUSTALL_ORIGIN_OPENMP] = "the build option -ze-intel-128-GRF-per-thread",
	[EUSTALL_ORIGIN_FORTRAN] = "the build option -ze-intel-128-GRF-per-thread",
};

static const char *const simd16_knobs[EUSTALL_ORIGIN_COUNT] = {
	[EUSTALL_ORIGIN_UNKNOWN] = "a required sub-group size of 16",
	[EUSTALL_ORIGIN_OPENCL] = "__attribute__((intel_reqd_sub_group_size(16)))",
	[EUSTALL_ORIGIN_SYCL] = "[[sycl::reqd_sub_group_size(16)]]",
	[EUSTALL_ORIGIN_SYCL_TLA] = "[[sycl::reqd_sub_group_size(16)]]",
	[EUSTALL_ORIGIN_OPENMP] = "a required sub-group size of 16",
	[EUSTALL_ORIGIN_FORTRAN] = "a required sub-group size of 16",
	[EUSTALL_ORIGIN_SHADER] = "a requiredSubgroupSize of 16 for its pipeline",
};

static const char *const group_size_knobs[EUSTALL_ORIGIN_COUNT] = {
	[EUSTALL_ORIGIN_UNKNOWN] = "a work-group size",
	[EUSTALL_ORIGIN_OPENCL] = "a local size",
	[EUSTALL_ORIGIN_SYCL] = "an nd_range with a local size",
};

#define MORE_REGISTERS "compile it with 256 registers, by @"
#define FEWER_REGISTERS "compile it with 128 registers, by @, which doubles the threads"

static const struct cure_words cures[EUSTALL_CURE_COUNT] = {
	[EUSTALL_CURE_WIDER_ACCESS] = {
		"wider_access",
		"let each work-item take 16 bytes of neighbouring elements, and move them through a pointer to an aligned vector such as uint4, with scalar code for any that are left over",
		.triton = "a larger block or a smaller num_warps, with pointers and sizes that are multiples of 16, so that each lane moves a vector",
		.lead = "in a version for arguments that make it contiguous,",
		.shaders = COMPUTE_SHADERS,
		.glsl = "let each invocation take 16 bytes of neighbouring elements, by declaring the buffer as an array of vec4 or uvec4, with scalar code for any that are left over",
	},
	[EUSTALL_CURE_JOIN_PIECES] = {
		"join_pieces",
		"move each work-item's # neighbouring bytes as one aligned vector, with any check of bounds made once for all of it",
		.shaders = COMPUTE_SHADERS,
	},
	[EUSTALL_CURE_SPLIT_RECORDS] = {
		"split_records",
		"store each member of the records in an array of its own, so that the loads are aligned and contiguous",
		.shaders = COMPUTE_SHADERS,
	},
	[EUSTALL_CURE_STRUCTURE_OF_ARRAYS] = {
		"structure_of_arrays",
		"use a structure of arrays or a like layout, so that neighbouring work-items touch neighbouring elements",
		.shaders = COMPUTE_SHADERS,
	},
	[EUSTALL_CURE_SWAP_INDICES] = {
		"swap_indices",
		"swap the indices that the work-items take from the launch, so that neighbouring work-items take neighbouring elements",
		.shaders = COMPUTE_SHADERS,
		.glsl = "swap the parts that x and y of gl_GlobalInvocationID play, in the dispatch too, so that neighbouring invocations take neighbouring elements",
	},
	[EUSTALL_CURE_TRANSPOSE_IN_LOCAL_MEMORY] = {
		"transpose_in_local_memory",
		"pass a padded tile through local memory and transpose it there, so that both the loads and the stores are contiguous",
		.shaders = COMPUTE_SHADERS,
	},
	[EUSTALL_CURE_SUB_GROUP_PER_ROW] = {
		"sub_group_per_row",
		"let a sub-group share each row or segment, with neighbouring work-items on neighbouring elements, and combine their results at the end",
		.lead = "if most rows have dozens of elements,",
		.shaders = COMPUTE_SHADERS,
		.glsl = "let a subgroup share each row or segment, with neighbouring invocations on neighbouring elements, and combine their results at the end with subgroupAdd or the like",
	},
	[EUSTALL_CURE_HOIST_LOAD] = {
		"hoist_load",
		"load it into a variable before the loop, unless this or another thread changes it meanwhile",
		.shaders = ALL_SHADERS,
	},
	[EUSTALL_CURE_SUM_IN_VARIABLE] = {
		"sum_in_variable",
		"keep the value in a variable, and store it once after the loop, unless other threads must see it meanwhile",
		.shaders = ALL_SHADERS,
	},
	[EUSTALL_CURE_PAD_LOCAL_ARRAY] = {
		"pad_local_array",
		"pad the local array with one unused element after every # bytes, so that neighbouring work-items use different banks",
		.shaders = COMPUTE_SHADERS,
	},
	[EUSTALL_CURE_COMBINE_ATOMICS] = {
		"combine_atomics",
		"combine the values within the work-group first, and use one atomic for each group",
		.shaders = COMPUTE_SHADERS,
		.glsl = "combine the values within the workgroup first, with subgroupAdd or the like and shared memory, and use one atomic for each workgroup",
	},
	[EUSTALL_CURE_RELAXED_ORDER] = {
		"relaxed_order",
		"give the atomics a relaxed order, if they only count or sum and publish no other data",
		.triton = "sem='relaxed' for the atomics, if they only count or sum and publish no other data",
	},
	[EUSTALL_CURE_TILE_IN_LOCAL_MEMORY] = {
		"tile_in_local_memory",
		"other threads load the same values, so let each work-group load a tile into local memory once and reuse it",
		.shaders = COMPUTE_SHADERS,
	},
	[EUSTALL_CURE_MOVE_FEWER_BYTES] = {
		"move_fewer_bytes",
		"compare its bytes per second with the memory's peak; if it is near, move fewer bytes, with narrower types or by fusing kernels",
		.triton = "compare its bytes per second with the memory's peak; if it is near, move fewer bytes, with narrower types or by fusing kernels",
		.shaders = COMPUTE_SHADERS,
	},
	[EUSTALL_CURE_PREFETCH] = {
		"prefetch",
		"prefetch the blocks of both operands two or three turns ahead",
		.triton = "num_stages of 2 or more, which prefetches the operands",
		.sycl_tla = "PipelineStages of 2 or 3, which prefetches the operands",
	},
	[EUSTALL_CURE_LARGER_TILE] = {
		"larger_tile",
		"give each sub-group a larger tile of the result, so that each block that it loads feeds several accumulators",
		.triton = "fewer warps (num_warps) or a wider BLOCK_N, so that each warp has several accumulators",
		.sycl_tla = "a larger TileShape, or fewer sub-groups in its TiledMMA, so that each has several accumulators",
		.shaders = COMPUTE_SHADERS,
		.glsl = "give each subgroup several coopmat accumulators, so that each coopmat that it loads feeds several multiplies",
	},
	[EUSTALL_CURE_USE_BLOCK_LOADS] = {
		"use_block_loads",
		"load the operands with 2D block loads",
		.triton = "load the operands through tensor descriptors with a last stride of 1, which become 2D block loads",
		.sycl_tla = "load the operands with 2D copy atoms",
	},
	[EUSTALL_CURE_LARGER_BLOCKS] = {
		"larger_blocks",
		"load larger blocks: one message can bring 32 rows of 64 bytes",
		.triton = "a larger BLOCK_K, so that each message brings a larger block",
		.sycl_tla = "a larger K in the TileShape, or larger copy atoms",
		.lead = "prefetch the operands; and also",
	},
	[EUSTALL_CURE_LOAD_INTERLEAVED] = {
		"load_interleaved",
		"let the block load interleave (VNNI) or transpose the operand, so that no moves are needed",
		.triton = "apply any transposition to the loaded block and not to its descriptor, so that the load can do it",
		.sycl_tla = "a VNNI or transposing copy atom that matches the multiply, so that reorder() has nothing to do",
	},
	[EUSTALL_CURE_MORE_ROWS] = {
		"more_rows",
		"give each sub-group more rows of the result, if the matrix has them, so that what it unpacks feeds more multiplies",
		.triton = "a larger BLOCK_M, if the matrix has the rows, so that what each warp unpacks feeds more multiplies",
		.sycl_tla = "more rows of the TileShape for each sub-group, if the matrix has them, so that what it unpacks feeds more multiplies",
	},
	[EUSTALL_CURE_MORE_REGISTERS] = {
		"more_registers", MORE_REGISTERS, MORE_REGISTERS, .knobs = large_file_knobs,
		.lead = "unroll the loops over its tiles, and",
	},
	[EUSTALL_CURE_NARROWER_SIMD] = {
		"narrower_simd",
		"compile it for SIMD16, by @, which halves the registers that each value takes, unless it relies on sub-groups of 32",
		.knobs = simd16_knobs,
		.shaders = COMPUTE_SHADERS,
	},
	[EUSTALL_CURE_SMALLER_TILE] = {
		"smaller_tile",
		"keep fewer values live at once: give each work-item a smaller tile, or unroll less",
		.triton = "smaller block sizes, so that each warp keeps fewer values live",
		.sycl_tla = "a smaller TileShape for each sub-group, so that it keeps fewer values live",
		.shaders = ALL_SHADERS,
		.glsl = "keep fewer values live at once: use smaller arrays or tiles, work out values near their use, or unroll less",
	},
	[EUSTALL_CURE_FEWER_REGISTERS] = {
		"fewer_registers", FEWER_REGISTERS, FEWER_REGISTERS, .knobs = small_file_knobs,
	},
	[EUSTALL_CURE_CONSTANT_INDICES] = {
		"constant_indices",
		"if the private array is small and only loop counters index it, unroll those loops, so that it can stay in registers",
		.shaders = VULKAN_SHADERS,
		.glsl = "if the array is small and only loop counters index it, give those loops constant bounds and [[unroll]], so that it can stay in registers",
	},
	[EUSTALL_CURE_AVOID_DIVISION] = {
		"avoid_division",
		"if all work-items have one divisor, make it a constant at compile time, or multiply by a reciprocal that the host works out",
		.triton = "make the divisor a tl.constexpr",
		.lead = "divide in 32 bits if the values fit; or,",
		.shaders = VULKAN_SHADERS,
		.glsl = "if all invocations have one divisor, make it a specialization constant, or multiply by a reciprocal that the host works out",
	},
	[EUSTALL_CURE_SINGLE_PRECISION] = {
		"single_precision",
		"unless double precision is intended, write constants as 1.0f and call the float forms of functions",
	},
	[EUSTALL_CURE_SIMPLER_ADDRESSES] = {
		"simpler_addresses",
		"step a pointer from turn to turn, and make the innermost stride a constant at compile time",
		.triton = "step the pointers from turn to turn, and make the innermost stride a tl.constexpr",
	},
	[EUSTALL_CURE_INDEPENDENT_SUMS] = {
		"independent_sums",
		"keep several partial sums, and add them up after the loop",
		.shaders = ALL_SHADERS,
	},
	[EUSTALL_CURE_REDUCE_IN_SUB_GROUP] = {
		"reduce_in_sub_group",
		"if it is a reduction or a scan, do it within each sub-group first, with its built-in functions, and share only those results through local memory",
		.shaders = COMPUTE_SHADERS,
		.glsl = "if it is a reduction or a scan, do it within each subgroup first, with subgroupAdd, subgroupInclusiveAdd or the like, and pass only those results through shared memory",
	},
	[EUSTALL_CURE_MORE_WORK_PER_ITEM] = {
		"more_work_per_item",
		"give each work-item several elements, since every thread that starts loads the arguments",
		.triton = "a larger block, since every thread that starts loads the arguments",
		.shaders = COMPUTE_SHADERS,
	},
	[EUSTALL_CURE_SHARE_THE_LOOP] = {
		"share_the_loop",
		"share the loop's work among all work-items, or launch only those that have work",
		.shaders = COMPUTE_SHADERS,
	},
	[EUSTALL_CURE_WHOLE_THREADS] = {
		"whole_threads",
		"make the work-items of a group a multiple of #, if need be by extending it in another dimension",
		.shaders = COMPUTE_SHADERS,
		.glsl = "make the product of local_size_x, local_size_y and local_size_z a multiple of #",
	},
	[EUSTALL_CURE_CHOOSE_GROUP_SIZE] = {
		"choose_group_size",
		"launch it with @ that is a multiple of #, pad the range to fit, and skip the items past its end",
		.knobs = group_size_knobs,
	},
	[EUSTALL_CURE_MORE_WORK_ITEMS] = {
		"more_work_items",
		"spread the loop's turns over more work-items: launch more groups, and combine any partial results",
		.triton = "a larger grid, in which each program has less to do",
		.shaders = COMPUTE_SHADERS,
		.glsl = "spread the loop's turns over more invocations, with a larger local_size_x or more workgroups, and combine any partial results",
	},
	[EUSTALL_CURE_LESS_LOCAL_MEMORY] = {
		"less_local_memory",
		"use less local memory in each work-group, or share it among more work-items",
		.shaders = COMPUTE_SHADERS,
	},
	[EUSTALL_CURE_LARGER_GROUPS] = {
		"larger_groups",
		"let one larger work-group do the work of several, so that fewer of them fill an Xe-core",
		.triton = "a larger num_warps, so that fewer groups fill an Xe-core",
	},
};

const char *eustall_cure_name(enum eustall_cure_id id)
{
	return cures[id].name;
}

static bool reaches(enum shaders shaders, const struct eustall_kernel_total_row *shader)
{
	if (shader->shader_source != EUSTALL_SHADER_OF_VULKAN)
		return shaders == ALL_SHADERS && shader->shader_source != EUSTALL_SHADER_OF_DRIVER;
	return shaders == COMPUTE_SHADERS ? shader->stage == EUSTALL_STAGE_COMPUTE
					  : shaders != NO_SHADERS;
}

static const char *choose_words(const struct cure_words *cure,
				const struct eustall_kernel_view *view)
{
	enum eustall_kernel_origin origin = view->origin;
	if (origin == EUSTALL_ORIGIN_LIBRARY || (cure->knobs && !cure->knobs[origin]))
		return NULL;
	if (eustall_is_shader(view))
		return reaches(cure->shaders, &view->kernel) ? cure->glsl ?: cure->words : NULL;
	if (origin == EUSTALL_ORIGIN_TRITON)
		return cure->triton;
	return origin == EUSTALL_ORIGIN_SYCL_TLA && cure->sycl_tla ? cure->sycl_tla : cure->words;
}

bool eustall_cure_is_open(enum eustall_cure_id id, const struct eustall_kernel_view *view)
{
	return choose_words(&cures[id], view);
}

struct eustall_phrase eustall_phrase_cure(struct eustall_cure cure,
					  const struct eustall_kernel_view *view)
{
	struct eustall_phrase text = { "" };
	const struct cure_words *entry = &cures[cure.id];
	const char *words = choose_words(entry, view);
	if (!words)
		return text;
	/* Nothing tells the shaders of Mesa's OpenGL and OpenCL drivers from those of their user.
	 */
	if (view->kernel.shader_source == EUSTALL_SHADER_OF_GALLIUM)
		eustall_phrase_append(&text, "if the code is your own, ");
	if (cure.with_lead && entry->lead)
		eustall_phrase_append(&text, "%s ", entry->lead);
	for (; *words; words += *words != '\0') {
		int length = (int)strcspn(words, "#@");
		eustall_phrase_append(&text, "%.*s", length, words);
		words += length;
		if (*words)
			eustall_phrase_append(&text, "%s",
					      *words == '#' ? eustall_phrase_count(cure.figure).text
							    : entry->knobs[view->origin]);
	}
	return eustall_in_terms_of(view, text.text);
}

const char *eustall_cure_knob(enum eustall_cure_id id, enum eustall_kernel_origin origin)
{
	return cures[id].knobs ? cures[id].knobs[origin] : NULL;
}
