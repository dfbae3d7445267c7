eustall-symbols(7)

# NAME

eustall-symbols - from a sampled address to kernel, source line and cause

# DESCRIPTION

A sample holds only an address. *eustall record* saves the GPU code that a Level
Zero or OpenCL program loads, so that *eustall analyze* on any machine can tell:

[[ *What*
:[ *Comes from*
|  Kernel and offset
:  The module's ELF file
|  SIMD width, registers, spills, local memory, threads per EU
:  Its section _.ze_info_
|  Source line, function and inlined calls
:  Its DWARF, if it was compiled with line information
|  Instruction
:  libiga64 here or on the capture node, or the compiler's dumps
|  Cause of a wait
:  The instructions

What is missing costs only what depends on it, and the report says how to get
it. A module that is damaged, or is not code for an Intel GPU, costs only its own
names. A trace keeps of each module only what this table needs; see *eustall-trace*(5).

# MATCHING SAMPLES TO CODE

A sample fits code that was loaded when the sample was read, or that was unloaded at
most 100 ms before the previous read. It must be on the same GPU and tile, if the
driver told which. Before Xe3p the low 32 bits of the addresses are compared. On Xe3p
the low 48 bits are, or 32 if the sample has no higher ones. Code lives on while a
child that its process forked does.

Every process gets the same addresses, and they are used again after an unload. Where
several pieces of code fit a sample, evidence decides, in this order:

. Code that has an instruction at that address is preferred to code that has not.
. Code that was still loaded when the sample was taken is preferred. Intel does not
  say how late samples arrive, so that is measured in each trace, from the addresses
  that fit only code that was being unloaded. If the trace cannot tell, it is 100 ms.
  If the driver is held up for over 100 ms around an unload, a few late samples can
  go to the code that was loaded next.

A sample that still fits two pieces of code is _ambiguous_, and one that fits none is
_unknown_. Both are counted under their bare address. The report names the candidates
for ambiguous samples and says how to avoid them. The runtime's own copy and fill
kernels are always unknown.

Mesa's Vulkan driver puts the shaders of every process and every VkDevice at addresses from 0 up,
and its OpenGL and OpenCL drivers put theirs just below 4 GiB. So the samples of a process
that was not captured, such as a compositor, can fall on a program's shaders and cannot be told
from its own. A report on shaders says so, and *eustall diff* counts it as a weakness, if:

- another process was seen to work on the GPU;
- of the samples in the same 64 MiB as sampled shaders, over 1% are unknown, whatever *--kernel* chooses; or
- a display was on, and the recorder saw no other process that could drive it. Without privilege
  it cannot see those of other users, or those that hold capabilities, as some compositors do. A text
  console looks the same.

Two kernels are the same code, wherever and whenever they were loaded, if they
agree in name, GPU generation, instructions, line table and resources.

# GIVING CODE AFTERWARDS

Code from *--module* and *--mesa-dump* counts as always loaded, and is consulted
only where recorded code does not match. Both can be repeated.

The profiles of unitrace and iaprof name their kernels. Such a kernel takes the code of that
name from *--module*, or else from *--asm-dir*, if exactly one build has instructions where
its samples are. A dump alone gives lines, but no columns and no inlined calls. The
compiler's _.zeinfo_ file beside it tells the replay where the kernel's arguments are.

*--module* _FILE_[*@*_ADDRESS_]
	The ELF file that *zetModuleGetDebugInfo* returns, which has addresses; or
	a compiler's zebin for one GPU, with the address of its first kernel. The
	other kernels are placed after it as the driver places them.

*--mesa-dump* _FILE_
	Shaders for samples that were taken without their code, as by *intel_monitor*.
	A plain *eustall record* of the program needs no dump. _FILE_ is the standard error of
	a program that ran on Mesa 25.1 or later with *INTEL_DEBUG=shaders-lineno*, which older
	releases ignore, or the archive from *ANV_DEBUG=shader-dump*. It must be of the run that
	was sampled.

	Shaders are named by stage and hash, and a fragment shader also by its width, as in
	_FS SIMD16 0x1a2b_. They have instructions, causes and those patterns that need no
	arguments. A dump has no launches and no counts of registers or spills, and may lack
	the driver's own shaders. It does not say when a shader was freed, so a range that two
	shaders used is ambiguous.

	Mesa writes each line in many pieces, so the program's own output can land inside one.
	A shader with such a line keeps its name and its samples, but has no instructions or
	causes, and the report says so. The same holds for the last shader if it is cut off, and for one with an
	instruction that eustall does not know. Only output that could itself be part of an
	operand, such as a bare number, can go unnoticed. If lines are missing, or two
	processes printed shaders at the same time, the dump is refused. The listings that
	other words of *INTEL_DEBUG* print are passed over.

*--asm-dir* _DIR_
	Instructions for kernels that libiga64 cannot decode, from the _.asm_ files
	in and below _DIR_. Intel's compiler writes them when it runs with
	*IGC_ShaderDumpEnable=1* and *IGC_DumpToCustomDir=*_DIR_. A dump is used only
	if it has the kernel's name and each instruction agrees with the code in
	size, opcode, scoreboard marks, registers and constants. Recent compilers
	put a hash of the program among those constants. If several dumps agree with
	the code but not with each other, none is used.

Dumps are ASCII or UTF-8. A byte-order mark, CRLF and lines of other output make
no difference, nor does a prefix on each line of a Mesa dump.

# SOURCE LINES

[[ *Code*
:[ *Flags*
|  SYCL and Kokkos
:  icpx -fsycl -O2 -gdwarf-5, when compiling and linking
|  The same, for smaller traces
:  -gline-tables-only -Xclang -debug-info-kind=line-tables-only in place of -gdwarf-5
|  OpenMP
:  icpx -fiopenmp -O2 -g (not tested)
|  OpenCL C
:  -gline-tables-only or -g, in the options of clBuildProgram
|  Ahead of time
:  ocloc compile -options "-gline-tables-only -s FILE"

Plain *-g* gives the same lines as *-gdwarf-5*, but no checksums by which eustall could tell that a
file was edited after the build. Keep your *-O* option, because without one both turn optimization off. For SYCL's
device code, icpx ignores *-gline-tables-only* on its own. The kernels that oneDNN
generates as machine code have no source, and so no lines.

OpenCL C reaches the compiler as a string, so add *-s* _FILE_ to tell it the
source file's name.

Reports use each instruction's _site_, its innermost position in your own code. What a library
adds around your kernel, such as the tree of a reduction, has no such position. It counts for
the kernel's first line, and findings say that it is a library's code.

A library's files are those of the compiler, the C++ library, SYCL, oneDPL, Kokkos with desul and mdspan,
RAJA, sycl-tla and PyTorch, and all beneath _/usr/include_ or Python's folders of packages. The
exception is a kernel in Python, such as Triton's: it is yours wherever it is installed, apart from
the helpers of Triton and Inductor that it calls. In a CPU stack, an installed package is always a library.
*--own-code* and *--library-code* move this boundary.

Without line information, samples still get their kernel and offset, and their function if
that has a symbol: stack calls and indirect calls do, subroutines and inlined
functions do not. Even with it, the compiler gives some instructions
no line.

## Lines that are not trusted

An instruction whose line is known to be wrong has none in any report, and no site. Its loop
keeps its line. A load that feeds a matrix multiply is then named by its role, such as _the
right operand of the multiply_.

- Triton and sycl-tla give multiplies and block loads, stores and prefetches the line of a
  neighbour. These lose it, and so do the waits just before them and the instructions that
  describe their blocks. Telling them from the rest takes a disassembler.
- The compiler can lose your call of a *joint_matrix* or CuTe function. Code in those
  headers then has no line, rather than the kernel's first.

Elsewhere the compiler now and then gives an access the line of a *for*, an *if* or a barrier
near it. Reports cannot tell, and name that line, but quote nothing from it.

## Quoted expressions

With columns, which *-g* gives, reports quote the expression that is waited for, if it is
certainly that access. They quote nothing where accesses of different patterns share a column,
nor a macro that holds an access, nor from a line of 4 KiB or more.

[[ *Language*
:[ *What is quoted*
|  C, C++, OpenCL C
:  an element, such as _p[i].x_ or a view's _a(i, j)_, or a call whose name says that it loads or stores. For a store the element is the target.
|  Python
:  the call, such as _tl.load(p + i)_
|  Fortran
:  for a store the target, and for a load the only array that its statement reads. Several of its elements show as _a(...)_.

A Fortran array that is allocatable or of assumed shape has a _descriptor_ in memory, with its
address, bounds and strides. Reports say which loads read one, and which accesses take their
stride from it. They do not recognize a descriptor that is reached through another array.

# ORIGINS

A cure names the settings that a kernel's author has, so eustall works out what each kernel
was written in.

[[ *Origin*
:[ *Known by*
|  SYCL, OpenMP
:  the symbol that their compilers make up
|  Fortran
:  the name of its source file, or that symbol
|  sycl-tla
:  CuTe or a CUTLASS kernel in its name, or lines in CuTe's headers
|  Triton
:  lines in a Python file, or a name that Inductor made up
|  OpenCL C
:  lines in a .cl file, or in a source that has no file
|  Shader
:  its stage, which the capture or Mesa's dump gives

A kernel with a line in your own files is yours, whatever its name. Any other is a _library's_
if it has lines only in a library's files, if oneDNN's assembler generated it, or if it has
a name that only oneDNN, OpenVINO, oneMKL, PyTorch or Intel's runtime gives. A plain name
without lines, such as _gemm_kernel_ in another tool's profile, leaves the origin unknown.
The shaders with which Mesa's Vulkan driver clears and copies are a library's too.

# NAMES

A shader's name is plain text. If it has more than 56 bytes, its middle is left out for display.

C++ names are demangled by GCC's demangler. A symbol stays as it is if it has
more than 64 KiB, if a list in it has a thousand items, or if its name would take
more than 1 MiB or 0.2 s.

A name of more than 56 bytes is shortened for display. Parameter lists and the
namespaces of SYCL, Kokkos and PyTorch are dropped, and of a library's wrapper
templates only the outermost is kept, around your own type or the functor. A
hash of the whole name keeps similar ones apart:

```
main::lambda1::MatMul#ea5e1e
RangePolicyParallelFor<main::lambda2>#6c37a3
VectorizedElementwiseKernel<AddFunctor<float>>#0d94ab
```

Reports call a kernel by its _label_, which is unique and which *--kernel* accepts, also as a
narrow table has cut it. A kernel that has a name of its own keeps its short name. With line
information, the others are called after the code that you wrote:

```
demo::gemm@app.cpp:31        a lambda, by its function and first line
main::Spec@app.cpp:62        a lambda that you named with a class
heat::Relax@heat.cpp:7       a functor that Kokkos or RAJA runs
md::Pair.TagForce@pair.h:40  the same, with the tag of its policy
main.reduction@app.cpp:88    a reduction; a scan has .scan
demo::Saxpy.rounded          SYCL's wrapper that rounds a range up
fields::smooth@k.f90:6       an OpenMP region, by its directive
```

Without lines, a functor of Kokkos is still called by its type, and an OpenMP region after its function.
Where that function has several regions, their labels add the line, as in _solver::relax:61_.
Fortran's main program is _MAIN\_\__.

If you hand a lambda to a wrapper of your own, such as a _for_cells_ that calls *parallel_for*, the kernel
is called after that lambda. If you hand it a functor, the label is _for_cells<Relax>@grid.h:7_.
*--library-code grid.h* then gives it the functor's line, and keeps sites out of the wrapper.
Reports suggest that option if all of a kernel's stores are in a functor from another file. A saved
database keeps the labels' lines that it was saved with.

Instances of a template that would share a label get the hash of their name, and up to four arguments
in which they differ. Builds of one name get a piece of their digest, and what differs of their
work-group size, SIMD width, registers, local memory and spills. For Triton, the size is given as *num_warps*:

```
TiledForward<...128,true...>#de93f7
VectorizedElementwiseKernel<AddFunctor<float>>#0d94ab-4
gemm_kernel#a41f-simd16-grf256
matmul#7c02-warps32-grf256
```

What differs depends on the other kernels of a run. The digits do not, so *--kernel* finds the same kernel
in another run. JSON and the database also have
the whole name.

# INSTRUCTIONS

A trace has the instructions of its sampled kernels, as the capture node decoded them.
A library on the machine that analyzes takes precedence if it knows the GPU, and code
from *--module* needs one. eustall opens _libiga64.so.2_, or else _libiga64.so.1_.
The library comes with Intel's graphics compiler: Debian's libigc2, or Intel's
intel-igc-core-2. Debian 12's libigc1 decodes only Xe-HPC. To use a copy that is
not installed, name its folder in *LD_LIBRARY_PATH*.

It runs in a child process. If it crashes, or needs more CPU time than a second
plus a millisecond for each instruction, only that kernel goes without text and
causes.

A branch target is shown as an offset into the kernel, such as <+0x1b0>.

# LOOPS

eustall splits a kernel into basic blocks, which are stretches of code that no branch enters or
leaves. A loop begins at a block from which the thread can come back to that block without passing
an earlier one, and ends with the last block on any such way back. So a loop is a range of
offsets, which includes any exit that the compiler has placed inside it. A branch back to code
that only leads elsewhere makes no loop, and neither does calling a function twice.

Two loops that overlap without one holding the other count as one. Loops more than 64 deep count
for the loop around them.

A jump through a register, as for a *switch*, is taken to lead to the next instruction, and to
each later block that nothing else leads to, up to the next such jump or function.

# CAUSES

A stall is counted on the instruction that waits, not on the one that is slow.
The marks in braces tell what an instruction waits for:

[[ *Mark*
:[ *Meaning*
:[ *Stall reason*
|  $2
:  Takes token 2, once its last owner has finished
:  sbid
|  $2.dst
:  Waits for the result of the owner of token 2
:  sbid
|  $2.src
:  Waits until that owner has read its sources
:  sbid
|  sync.allwr, sync.allrd
:  The same two, for several tokens or for all
:  sbid
|  I@2
:  Waits for the second last instruction of a pipe: Integer, Float, Long, Math, Scalar or All
:  dist_acc

eustall follows each token from the instruction that takes it, along branches,
loops, calls and returns, to each wait at which it can still be pending. Where
none can be, it names the last owner. A distance is counted backwards along
every path. The stalls of a wait with several possible causes are shared by
the mean *active* samples of the straight code around each, or evenly if there are fewer than 20.

The limits of this:

- A function returns to all of its callers, and a call through a register is passed over.
- A wait has at most 32 causes of each kind, the closest ones first. In code with millions
  of ways from a token to a wait, it has fewer.
- The search for a distance looks at 256 instructions. A wait on all pipes passes
  over those that have been idle for 10 instructions, unless all have.
- Only sbid and dist_acc stalls have causes. A barrier's stalls stay on the barrier.
- The meaning of the marks is taken from the compilers, and has not been checked
  against a GPU.

# THE REPLAY

Patterns of access, cache lines, lanes, turns and work come from a _replay_: eustall executes a
few threads of a launch itself, with the launch's own ids and arguments. It executes only the
instructions on which an address or a branch can depend, among them divisions, arithmetic on
floats of 32 and 64 bits, spills and private arrays. *eustall-stalls*(7) explains the results.

## What is not known

Memory is not recorded, so what a kernel loads is made up, as is an argument that the input
lacks. eustall tracks what each value depends on, and believes nothing that only a made-up value
has produced. An address is a _gather_ if it differs between lanes because of loaded data, be
that by arithmetic, a select or a branch. A loaded value that all lanes share may shift a
pattern, but gives no stride.

A branch on a made-up value is guessed, both ways in turn. The lanes and the work in the code
that it decides over are then unknown. So are its cache lines, unless they are at most two or
the branch is only an edge in a launch of many threads. If
no thread comes to an access, one is forced there, and the access counts as assumed. Without a
launch or a required size, the work-group is assumed to be at least as wide as a thread.

A pattern is unknown if it depends on a function that is called through a register, on floats of
16 bits or on a private array at an unknown index.

## Shaders

A compute shader's threads start as the command that dispatched it says. Their local ids come in
registers, or the code computes them from the thread's number. Push constants, the base group and
the numbers of groups are the arguments, and their loads have the class *arguments*. A buffer's
descriptor is not recorded, so cache lines are counted as if each bound range began one.

If a shader has an image or a texture, Mesa may have the GPU go through a work-group of several rows
in tiles. Whatever depends on the local ids is then unknown, with the reason *lane_order*.

For a shader from *--mesa-dump*, or one whose dispatch was not seen, the registers that the code
reads first show where its ids and arguments are, and all results count as assumed. Its rows are
taken to be in order if it has no message for an image and reads the first id. That is wrong for a
shader whose images a specialization constant has removed. What it loads through a pointer at the
start of its push constants counts as arguments too.

The other stages start with vertices or pixels, of which nothing is known. Their accesses have a
pattern only if all lanes share the address.

## Patterns

A stride holds if half of the executions have only that stride, and 90% of neighbouring lanes,
so edges may differ. Where a thread holds several rows of more than 4 work-items, the pattern is
that of a row. The two models of local memory are 16 banks of 4 bytes, which serve 16 lanes at a
time, and 64 banks of 8 bytes.

A stride counts as an argument's if the address has a product of an argument and a lane's
position, as in *x[i \* inc]*, whatever value was recorded.

An access's neighbours are the other loads, or the other stores, in the same turn of its loop,
or in all code outside loops. They _use the rest_ if together they use 70% of the lines that it
touches. Lanes _share records_ if each group of them stays within one period of an irregular
pattern. Addresses cannot tell a record from a run of an array, as in *a[i / 8 \* 64 + i % 8]*.

A gather is _within one element of contiguous_ if loaded data only chooses among such addresses,
as in *b[a[i] < 0 ? i + 1 : i - 1]*. To tell, eustall guesses for each lane apart, which needs
the launch's arguments. A load from the module's constants is known by its pointer. It may read
the table of a function such as *exp*, or a constant array of the program's.

## What turns and threads share

An access has a _step_ if all its lanes move by the same number of bytes on every turn of the
machine's loop. A gather has one if only its start was loaded. A step that an assumed argument
or an assumed size sets is not given.

To tell whether threads ask for the same addresses, eustall takes the commonest launch. It
compares an access's first execution in one thread with those in a near and a far thread, along
each dimension of the group and of the grid. The addresses are _shared_ if those overlap, or lie
too close for the threads between them to have their own. They are not shared if they move by even
steps that keep all threads and turns apart. Otherwise there is no answer, and so it is for any
address that depends on loaded data. Without a launch, only those dimensions count whose ids the
kernel uses.

## Launches, groups and turns

All different launches of a kernel are replayed if they are quick. Otherwise 16 are drawn, each
with a chance in proportion to its work-items. The means of an access and of a loop are over the first group, the
last, and up to 16 that are spread between them.

For the work, eustall bisects the grid of groups until it has found where the work changes, as
at the edge of an array. Where it goes up and down, as with a remainder, or lies in a thin shape,
a random sample of groups stands for all. eustall aims at 1%, and gives no figure whose bound is
over 10% or whose standard error is over 4%. Nor does it give one if code that no sampled group
has run, or that data decides over, might add more than 4%. A kind of launch that was never
picked cannot be seen, and so it is missing from the mean.

A loop is run until its values and comparisons move by even steps, which shows for how many
turns all outcomes stay the same. One turn in the middle then stands for those, and proves the
steps right or wrong. Where turns differ, 16 stand for them, or more if a branch is seldom
taken. Turns are those of the machine's loop, so there are fewer where the compiler has unrolled it.
A last pass that only finds at the loop's top that it is over is no turn.

Flops are those of the machine's instructions: 1 for an addition, a multiplication or a *math*
instruction, and 2 for a multiply-add, also within a product of matrices of floats or integers. A function
such as *sin* counts as the instructions that it takes. Comparisons, conversions and other arithmetic
on integers do not count, and a predicate is not heeded. What the compiler computes once for a
thread counts once, but what it loads once counts for each work-item that runs. An atomic is a
load and a store, and a 2D block counts as far as it lies within its surface. Prefetches, spills
and private memory do not count.

A kernel's replay may take 2 million steps of about one instruction, or 200,000 if the kernel is
not among the 12 busiest. Only 4 of such a kernel's slow launches are drawn. Forced paths and the
comparison of threads have some steps of their own.

## How often it is right

_tests/oracle_ holds the replay against Oclgrind, which really executes a kernel. The kernels are
those that Debian's CLBlast, clFFT, ViennaCL and Boost.Compute launch for routines that were
chosen before any result was seen. The same launches are recorded on Intel's runtime, and each
message is matched to an access of the source by its line and column. OpenCV was held back until
the replay was finished, and its column has the first figures, which are alike for both GPUs.

[[ *Of those that are judged*
:] *Xe2*
:] *Xe-HPC*
:] *OpenCV*
|  kernels
:  233
:  233
:  56
|  accesses
:  2,205
:  2,224
:  446
|  patterns that are right
:  99.8%
:  99.8%
:  98.0%
|  patterns that are unknown
:  2
:  2
:  4
|  patterns that are wrong
:  0
:  0
:  5
|  patterns that the line table misplaces
:  2
:  2
:  0
|  global accesses that have cache lines, without gathers
:  83%
:  83%
:  94%
|  of those, right to within one line or 25%
:  99.8%
:  99.8%
:  100%
|  kernels that have both figures of bytes
:  174
:  174
:  50
|  of those, right to within 10%
:  97.7%
:  97.7%
:  86.0%

Oclgrind runs the source without optimization, and eustall speaks of the machine's code. That is
where the bytes differ: in OpenCV the compiler has folded tables of constants into the code, and
elsewhere it has moved or dropped a load. Likewise, three of OpenCV's wrong patterns are
contiguous in the machine's code, where one atomic serves all lanes. The other two run both
forwards and backwards, and eustall calls them contiguous in today's runs.

The figures count accesses of the source on small problems, and not stalls. clFFT has a third of
them. About 300 further positions are not judged, because nothing ran there, and a copy in an
unrolled loop is right if it fits any one turn. _tests/oracle/README.md_ has all the rules. SYCL
and Xe3 are covered in _tests/runtime_, by kernels whose answers are known by construction.

_tests/mesa_ does the same for shaders. It also records ten matrix products of ggml 0.27, which is
llama.cpp's back end, on a simulated B580. Of their 2,469 loads and stores, 97% get a pattern with
Mesa 26.2.6, and of 2,509 with Mesa 25.0.7, 95%. Those small launches run about a fifth of them,
and the rest are forced.

# 2D BLOCKS

A 2D message has the pattern _rectangle_. Its form, which is plain, vnni or transposed, is in
the instruction. Its width, its rows and its number of blocks are in a register, often set long
before. eustall follows that register back through moves and along every path, and gives the
shape if all paths end in the same constant. A shape that is computed, or reloaded after a spill,
is unknown.

# SUMMARIES

A summary tells what one thread does in one turn of a loop, or in a kernel's body from start to
end. It includes inner loops and the functions that are called. It needs the text of the whole
kernel, but no replay. A turn is one of the machine's loop, which the compiler may have unrolled.

## Weights

Code that runs on every turn counts exactly once, so the summary of a loop without branches does
not depend on samples. A block that a turn can skip counts by how often it ran, and an inner loop
by how many turns it took. The *active* samples show both: a block's frequency is the median of
its instructions' counts that are not zero, because some instructions that run get none, and those
that wait get too many. Where that median is below 4, it is the mean of all counts.

Where the replay has found an inner loop's turns, those count. The samples can only lower them,
for a loop that can be skipped.

If the code that runs on every turn has fewer than 20 active samples, each side of a branch counts
once. An inner loop whose turns are not known then has the ratio of the samples if it has 20 and
the code around it has any, and otherwise one turn.

## Figures

Flops and bytes are for all lanes of an instruction, whether they run or not. Only in a compute shader
whose workgroup is smaller than a thread are the lanes beyond it left out. Flops count as in
the replay, but without the steps of integer divisions. Bytes are those that loads and stores move
between global memory and the registers, so atomics have none, and a value that is loaded once for
all lanes counts once. A launch's work counts that value for each work-item, so its flops for each
byte can be lower. Neither is a roofline for memory, since the caches may serve most loads. A
call through a register makes all three figures unknown, and an image or a block of unknown shape
makes its bytes unknown.

Accumulators are the distinct targets of matrix multiplies. Where the code spills, they are the
chains of multiplies that add to each other's results, if those are more. Live registers are the
most that hold a value which may yet be read. That is an upper bound, and a loose one in the code
before a shuffle, whose index could reach any later register.

In the mix, *scalar* is any arithmetic of one or two lanes, and a *conversion* is a move between
types of which one is floating. *load*, *store* and *prefetch* go to global memory. *other* has the
waits, barriers and fences.

## Purposes

eustall follows each value from the instruction that writes it to those that read it, through
registers and spills but not through memory. Where several purposes apply, the last in this table counts.

[[ *Purpose*
:< *The instruction*
|  address
:  has a result that ends in addresses, and in no value that is stored or multiplied as a matrix
|  running_sum
:  adds a term to a sum of floats that goes from turn to turn, and that nothing else in the loop reads
|  reordering
:  lies between a load and an operand of a matrix multiply, on a way that only moves bits
|  unpacking
:  lies on such a way that also shifts, masks, scales or converts them
|  division
:  is a step of an integer division or remainder by a variable
|  long_division
:  is the same for 64 bits, with the shorter way for operands that fit 32

A division is recognized by the constants with which IGC estimates a quotient from a reciprocal, or
by the one with which Mesa does for 32 bits. The end of IGC's is not marked in the code, so the
count can be off by a few instructions. Its additions and multiplications of floats count as *integer*. Purposes are
unknown in a kernel with more than 4 million links between values, or more than 400 steps of
search for each instruction.

# RESOURCES

The spill size is the compiler's figure for one thread. It is unknown for a
kernel with indirect calls, where the compiler gives the size of a stack that it
merely reserves, and where an older compiler counts spills and private memory
together.

For a shader it is the size of Mesa's scratch space, which is a power of two. Where Mesa has given
no statistics, a shader that a report looks at gets that size from the addresses of its spills. On
Xe3 it also gets its number of registers from the highest that it names, unless it is from a dump.

# LIMITS

A module or a dump may have 1 GiB, and a kernel's name 1 MiB. Debug information
is read from the module alone, never from a file that it names. An ELF file with
compressed sections is refused.

# EXAMPLES

Names for the samples that Mesa's *intel_monitor* took of a Vulkan program:

```
INTEL_DEBUG=shaders-lineno ./game 2>shaders.txt
eustall analyze eustall.csv --mesa-dump shaders.txt
```

Instructions where no machine has libiga64. The runtime's cache is turned off so that the
compiler runs:

```
export IGC_ShaderDumpEnable=1 IGC_DumpToCustomDir=$PWD/dumps NEO_CACHE_PERSISTENT=0
eustall record -o run.eustall -- ./app
eustall annotate run.eustall --asm-dir dumps
```

# SEE ALSO

*eustall*(1), *eustall-record*(1), *eustall-analyze*(1), *eustall-annotate*(1),
*eustall-stalls*(7)
