eustall-cures(7)

# NAME

eustall-cures - the findings of a report, and the evidence for each cure

# DESCRIPTION

A finding says where a kernel's samples go, and what its code shows there. It has a cure only
if the loop around that place gives evidence for one. Here the counts are simulated:

```
1. no_prefetch: 21% of its samples wait for the block loads that feed the multiplies
   Code: the loop at matrix.cl:56 loads each block just before it is needed
   Loop: 32 f16 multiplies into 16 accumulators; 6 KiB in 3 loads, 21.3 flop/byte; no prefetch
   Try: prefetch the blocks of both operands two or three turns ahead
```

The line _Loop_ is for one turn of one thread. A kernel without a loop has _Body_ in its place.
The line _Try_ names the knob of the kernel's own language: a build option or attribute,
Triton's *num_warps*, *num_stages* or block sizes, sycl-tla's tile, or what GLSL and Vulkan offer.
In JSON, *cure_id* has the cure's name, which is stable.

No finding predicts a speed-up. *eustall-diff*(1) tells whether a change helped.

There is no cure in these cases:

- The code is a library's, such as oneDNN's, or lies in a library's source files, or is one of
  the Vulkan driver's own shaders.
- The instructions are not known, so that there is only a stall reason.
- An access is a gather whose cost depends on the data, or its pattern is irregular or unknown,
  or no replayed thread took its path.
- A stride is an argument whose value is unknown, or one that the caller chose, as in BLAS.
- The code only gathers or scatters members of structures, with no floating-point arithmetic, as in
  _o[i] = a[i].w_. Such a copy is often itself the change to a structure of arrays.
- Mesa added the access to a shader, or may have. See *SHADERS*.
- A barrier guards no data, and only keeps a group's threads near each other.

# FINDINGS

A report makes at most five, about kernels that have at least 1,000 samples and 2% of all.
Samples in unknown code count as one kernel. The shares here are of the kernel.

[[ *Kind*
:[ *Made when*
|  matrix
:  a loop's matrix multiplies, and what feeds them, have 25%
|  tuned
:  such a loop does 12 flops for each byte, has large loads and no spills, and prefetches or hardly waits; or floating-point arithmetic has 60% of a busy kernel
|  wait
:  one class with one flaw causes 10% (atomics 5%; arithmetic and arguments 20%)
|  spill
:  spilled registers cause 5%
|  active, pipestall
:  the two have 70% together, or arithmetic that has a cure has 15%
|  sbid
:  25%, and its causes are small or unknown
|  sync, inst_fetch
:  10%
|  send, control
:  15%
|  dist_acc, pipestall, ps_dep
:  20%
|  other
:  30%
|  registers
:  the register count halves the threads, and more threads could hide 20%
|  occupancy
:  the geometry with most of its threads fills at most half of the GPU, and more threads could hide 20% or some EUs have none
|  lanes
:  its work-groups leave a quarter of the SIMD lanes idle, or at most half of a group runs a loop that has 25%

More threads cannot hide *send* or *pipestall* stalls, nor those on multiplies. Nobody has seen
under which reason the hardware books a busy matrix unit, so a loop of multiplies is judged by
its instructions, whatever their reasons.

Findings are ranked by their samples. The counts cannot say how much a kernel loses by having
fewer threads, so a finding about registers ranks as 15% of its kernel.

# CURES FOR ACCESSES

A loop _streams_ if its accesses are contiguous or uniform, have a quarter of the samples, do at
most 2 flops for each byte, and reuse nothing. A store has no result to wait for, so waits for flawless
loads get the cure of a flawed store beside them.

*wider_access*
	It streams, and each lane moves at most 4 bytes. Move a vector of 16 bytes. This needs a loop
	along the data, or a launch with threads to spare.

*move_fewer_bytes*
	It streams with wide accesses, so bandwidth may be the limit, which samples cannot show.
	Compare the rate with the peak, and then use narrower types or fuse kernels. After
	*record --gpu-time* the finding has the rate, and the cure is left out below 40% of the peak.

*join_pieces*
	Several messages make up at most 16 neighbouring bytes for each lane. Move them as one vector.

*split_records*
	Neighbouring lanes share packed records whose size is no multiple of 4, as with quantised weights. Give
	each member an array of its own.

*structure_of_arrays*
	A constant stride of up to 128 bytes leaves much of each cache line unused.

*swap_indices*
	Lanes walk down a column in a launch of several dimensions, and no other access there would
	suffer from a swap.

*transpose_in_local_memory*
	The loads walk down columns and the stores along rows, or the reverse.

*sub_group_per_row*
	Each lane sums along a row or a segment of its own, and that has half of the samples. Let a
	sub-group share it. The length of a sparse row is in the data, so the cure names that condition.

*tile_in_local_memory*
	Other threads load all that the loop loads, and it uses each value once, as in a naive
	matrix product.

*hoist_load*
	A load has the same addresses on every turn, because a store might change what it reads.

*sum_in_variable*
	A store has the same addresses on every turn.

*pad_local_array*
	A stride in local memory gives bank conflicts, and there is room for padding.

*combine_atomics*
	Several threads of each group use one address for an atomic.

*relaxed_order*
	The fences of atomics are waited for.

# CURES FOR MATRIX MULTIPLIES

A loop gets the first of these that applies. If it has more spills than multiplies, and they cost 5%, only
those get a cure.

*use_block_loads*
	Most operands arrive in loads of a few bytes for each lane.

*more_rows*
	More than 8 instructions unpack operands for each multiply, and there are at most two
	accumulators.

*load_interleaved*
	More than 3 moves reorder operands for each multiply.

*larger_tile*
	There are at most two accumulators, and fewer than 8 flops for each byte loaded.

*larger_blocks*
	At least 8 blocks are loaded on each turn, with less than 512 bytes on average.

*prefetch*
	The loop does 8 flops for each byte and waits for its block loads, and neither it nor a loop around it has a prefetch.

# CURES FOR REGISTERS

*more_registers*
	The kernel spills with 128 registers, and its groups have at most
	32 threads. Tiles of a matrix multiply that lie in scratch memory get this cure too.

*narrower_simd*
	It spills at SIMD32, has no matrix multiplies, and more registers are no way out.

*smaller_tile*
	It spills, and neither of those is open to it. Keep fewer values live.

*fewer_registers*
	It has 256 registers, of which at most 100 are ever live.

*constant_indices*
	A loop indexes a private array in scratch memory. Unroll it.

# CURES FOR ARITHMETIC

*avoid_division*
	Integer division by a variable is 30% of the arithmetic. The GPU has no instruction for it.

*single_precision*
	The data has at most 4 bytes, and values are converted to double precision and back.

*simpler_addresses*
	Addresses that advance evenly take most of a loop's instructions, and cost more than the
	accesses do.

*independent_sums*
	Each turn waits for the last one's sum.

# CURES FOR THE SHARING OF WORK

*reduce_in_sub_group*
	Barriers separate the steps of a tree, in each of which half as many work-items run. The
	last stage of a reduction, with its few groups, gets no cure.

*share_the_loop*
	A guard keeps at least half of a work-group out of a hot loop.

*more_work_per_item*
	A short kernel waits for its arguments, and its launch has threads to spare.

*whole_threads*
	The program chose a group size that leaves lanes idle, and its work-items do not work together.

*choose_group_size*
	The runtime chose such a size, as for a plain *range* in SYCL.

*more_work_items*
	The launch is too small for the GPU, and each work-item has a long loop without a barrier.
	Nothing suggests that the number of groups is fixed, as it is if each reads an entry of its own.

*less_local_memory*
	Local memory limits the groups on an Xe-core.

*larger_groups*
	Many small groups use up an Xe-core's barriers.

# SHADERS

Findings about a shader speak of invocations, workgroups, subgroups, shared memory, push constants
and dispatches. The names of the cures stay the same. A shader gets only those that its author can follow:

[[ *Shader*
:[ *Cures*
|  any of Mesa's
:  hoist_load, sum_in_variable, independent_sums and smaller_tile
|  any stage of Vulkan
:  also avoid_division and constant_indices
|  compute, of Vulkan
:  all but those in the list below

In the other stages the GPU decides which lane gets which vertex or pixel. On Mesa's OpenGL and
OpenCL drivers nothing tells the program's shaders from the driver's, so a cure there begins with
"if the code is your own". No shader gets these:

- *more_registers* and *fewer_registers*, because Mesa chooses the number of registers.
- *prefetch*, *use_block_loads*, *larger_blocks*, *load_interleaved* and *more_rows*, because Mesa
  decides how a *coopmat* is loaded.
- *single_precision* and *relaxed_order*, because GLSL has doubles and ordered atomics only where its
  author asks for them.
- *choose_group_size*, because a shader always has a size of its own.
- *larger_groups*, because Mesa drops the barriers of a workgroup that has one thread.
- *simpler_addresses*, because an offset into a buffer has only 32 bits, and costs little.

Mesa gives a compute shader 16 lanes if it would spill with 32, so *narrower_simd* is for one that
requires subgroups of 32. The size of the spills is that of Mesa's scratch memory, which also holds
arrays and is rounded up to a power of two.

Mesa adds accesses that the author never wrote, and these get no cure. It keeps the state of rays in
memory, and reaches that through pointers. So in a shader that has a ray query or belongs to a
ray-tracing pipeline, every access through a pointer is said to be possibly Mesa's own, also one
through a *buffer_reference*. Mesa also reads the descriptor set, as for *length()*, and the finding then
says so. On Mesa 25.0 only the read of a length is recognized, and the others look like loads from a
uniform buffer. A length is not recorded, so the bytes of the accesses that it guards are unknown.

Waits for texture reads, for the writes of a fragment shader and for pixel ordering (*ps_dep*) have no
cure. Their cost depends on the scene and the pipeline's state, so the finding says which of these to look at.
Only a compute shader is ever called well tuned.

# HOW THE CURES WERE CHECKED

Each cure has two kernels in OpenCL C: one with the flaw, and one that is changed as the cure says.
Intel's compiler builds both for Xe2 and Data Center GPU Max, and a model gives them simulated
counts. The cure must appear for the first, and be gone for the second without new spills. This
does not show that the second is faster. The knobs of Triton and sycl-tla come from their
documentation, and were not tried. Each cure that a shader can get has such a pair in GLSL too, which
Mesa 25.0 and 26.2 compile for Xe2.

Findings on other people's kernels were also graded against the source, with real launches on
Xe2 and simulated counts. The grades are model-labelled, by a language model that had not seen the
rules, and no cure was timed. A finding is _sound_ if it is true, and if its cure can be followed,
keeps the results right and would plausibly help. A true finding without a cure counts as sound,
also where an expert would have known one.

[[ *Findings*
:] *Graded*
:] *Sound*
:] *Useless*
:] *Wrong*
:] *Harmful*
|  Five libraries, with a cure
:  100
:  99
:  1
:  0
:  0
|  Five libraries, without
:  63
:  63
:  0
:  0
:  0
|  OpenCV, with a cure
:  20
:  17
:  3
:  0
:  0
|  OpenCV, without
:  63
:  60
:  0
:  3
:  0

The five are CLBlast, clFFT, ViennaCL, Boost.Compute and oneDNN. Of their findings without a cure, a sixth
were graded, and otherwise all. The rules were developed on them, and many of ViennaCL's kernels are alike.
OpenCV was held back, and so is the fairer test. Its figures are those of the first grading, from which the
rules have since learned. Most of these cures are *more_work_items*, *wider_access* and *move_fewer_bytes*, and
few kernels had matrix multiplies and a source.

For shaders, the findings on llama.cpp's back end, vkcube and two demos of vkd3d were graded likewise, with
simulated counts on the code that each dispatch runs. Of 57 with a cure, 53 were sound and 4 useless, and all 105
without one were sound. These grades are model-labelled too, but by the model that wrote the rules, and after
the rules had been corrected on the same shaders. Only some of the sources were at hand.

# SEE ALSO

*eustall-analyze*(1), *eustall-annotate*(1), *eustall-stalls*(7)
