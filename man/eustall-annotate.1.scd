eustall-annotate(1)

# NAME

eustall-annotate - show source and assembly with their stalls and causes

# SYNOPSIS

*eustall annotate* _INPUT_... [_OPTION_]...

# DESCRIPTION

Lists the busiest kernels. Each gets its properties, its launches, the work of one launch, and
its hottest source lines with the share of samples that each one causes. Then come the instructions that
matter, in address order and beneath the line of their site:

```
Share    sbid  Offset
               Loop at sum.cl:7, to +0x2c8: 38,900 samples (97.2%)
                 3 turns each time
               sum.cl:8  sum += p[6 * i + k];
               +0x270   load.ugm.d32.a64 (32|M0) r18:2 [r14:4] {$3}
                          <- causes 24,400 sbid stalls (61.0%)
                             p[6 * i + k] has a stride of 24 bytes between
                             lanes (the instruction takes 4), and touches
                             12 cache lines where 2 would do
61.0%  24,400  +0x2a0   sync.nop null {Compacted,$3.dst}
                          -> waits for +0x270 at sum.cl:8
 0.4%          ... 31 more
```

Those that matter are the 20 hottest at most, what they wait for, two instructions on
each side, and the hot loops. A kernel or a hot loop of up to 48 instructions is shown whole.

Shares are of the kernel's samples. Its three largest reasons have columns, and
counts of the others follow the instruction, after *//*; *eustall-stalls*(7)
explains the reasons, and what is said of accesses, loops and work. *->* leads from a wait to its cause,
and *<-* gives the stalls that an instruction accounts for. A wait with several
possible causes names up to four; its stalls are shared among all of them,
and their counts then say "about". Waits for an arithmetic result are shown only
where they stalled.

_INPUT_ is anything that *eustall-analyze*(1) reads. Another tool's profile, or code
that is unknown, is listed with what there is: the sampled offsets or addresses.
Warnings about the recording come first.

# SUMMARIES

A loop is hot if it has a tenth of the kernel's samples, apart from those of the hot loops in it. Each
hot loop gets a summary of what one thread does in one turn. The kernel's body gets one too, if no
loop is hot or if the code outside the hot loops has more samples than any of them. The counts
in this example are simulated:

```
Loop at matrix.cl:56, to +0xbf0: 98,632 samples (98.6%), pipestall 62%
  Each turn: 32 f16 multiplies into 16 accumulators; 6 KiB in 3 loads,
  21.3 flop/byte; no prefetch
  Mix of 43 instructions: 32 matrix, 3 scalar, 3 load, 3 other, 1 integer,
  1 branch; of these, 3 for addresses; 2D loads: 2 of 16x32x2 16-bit VNNI,
  1 of 16x32x2 16-bit; 231 live registers
```

The first sentence has only what matters for that code. A multiply is a matrix instruction (dpas),
and the bytes are those of global memory. Without multiplies, it gives the instructions, and names
addresses, integer division or double precision if they are a quarter of them. Prefetches, accesses
to local memory, atomics, spills and barriers follow if there are any.

The second sentence divides the instructions by kind and by purpose. The shape of a 2D load is its
width in elements, its rows and its blocks. Counts are means, in which each side of a branch and
each inner loop weighs as much as it ran. *eustall-symbols*(7) has the method.

# THE SOURCE ALONE

*--source-only* lists each kernel's source in line order, with the counts of each line's instructions:

```
Share    sbid  active  Line

Source from ./sum.cl
 2.8%           1,100     6      float sum = 0;
 8.2%           3,300     7      for (int k = 0; k < 3; k++)
                               Loop: 38,900 samples (97.2%), sbid 63%
                                 3 turns each time
89.0%  24,400  11,200     8          sum += p[6 * i + k];
                               <- its load causes 24,400 sbid stalls (61.0%)
                                  p[6 * i + k] has a stride of 24 bytes between
                                  lanes (the instruction takes 4), and touches
                                  12 cache lines where 2 would do
```

A sample counts once, on the line of its site, so the shares add up to the kernel. Those without a line
are in a last row, such as those of Triton's multiplies. Counts that have no column follow the text, after *//*.
The busiest of your files comes first, and the headers of libraries come last.

The lines of an inlined function have their own counts, summed over its calls. Each line that calls it says
how many of those samples came through that call. Code from a library counts on your line that calls it.

Notes beneath a line tell of what has at least 5% of the kernel's samples: a loop, the lines that it waits
for (*->*), and the stalls that it causes (*<-*), with up to four of its accesses. A stall is counted
on the line that waits, which is often not the line that causes it.

Every line that has code is listed, with two lines on each side. A gap of up to 8 lines is
shown whole, and a longer one is marked, unless *--all* is given. A line is cut after 200 columns.

If a file is missing or was edited, the listing says so, and has its line numbers, counts and notes without the
text. A kernel without a line table, or unknown code, is listed by address, as without this option.

# SOURCE FILES

Text comes from the trace, if it was recorded with *--embed-source*, or else from a
file of the same name beneath *--source-dir*. Reports do not quote a file that shows
signs of an edit since it was compiled. They name it, and go on with line
numbers alone. This holds for *eustall-analyze*(1) and *eustall-diff*(1) too.

The recorder stores a digest of each source file that it can read, and any file with that
digest is used. Line endings and a byte-order mark make no difference. So after an edit,
a copy of the old file in any folder beneath *--source-dir* brings the text back.

The recorder also notices a file that was edited between the build and the recording.
For OpenCL C, it takes the digest of the text that the program gave to the compiler.
For SYCL built with *-gdwarf-5*, it compares the compiler's checksum. For other SYCL
and OpenMP code, the file must not be newer than the program and all its libraries.
Where none of these applies, it takes the file as it is when the code is loaded.

There is no digest in another tool's profile, in a trace of version 1 or 2, or if the
file was not on the machine that recorded. A file must then be older than the recording,
or than the earliest if there are several. For another tool's profile that is the time of
the profile's own file, so copy profiles and sources with *cp -p*. The listing says that
such a file was judged by its name and age alone. Paths are matched by their ends: for
_/build/app/src/gemm.cl_, _v2/src/gemm.cl_ wins over _gemm.cl_, and that over
_old/gemm.cl_. If the best matches differ in content, two of them are named and no text
is shown.

A trace cannot make eustall show any other file. The search follows no symbolic
link, skips files and directories whose names start with a dot, and reads only
regular files without NUL bytes that have one of these extensions, in any letter case:

```
c c++ cc cl clcpp clh cm comp cpp cu cuh cxx f f03 f08 f77
f90 f95 for frag geom glsl h h++ hh hip hlsl hpp hxx inc inl
ipp ispc isph jl ll mlir py rs slang sycl tcc tpp ttgir ttir
vert wgsl
```

Only lines that instructions refer to are printed, and with *--source-only* those around and between them. The search ends after 500,000
directory entries, nearest first, and a file may have 64 MiB.

# OPTIONS

*--top* _N_
	List the _N_ busiest kernels. The default is 10.

*--source-only*
	List the source in line order, without instructions. See THE SOURCE ALONE.

*--all*
	List every instruction. With *--source-only*, list every line between the first and the last that have code.

*--source-dir* _DIR_
	Look for source files beneath _DIR_. The default is the current directory.

*--kernel* _GLOB_
	Only the kernels whose name matches.

*--time* _A_,_B_, *--device* _DEVICE_, *--exclude-drops*, *--count-suspect*
	Choose the samples, as in *eustall-analyze*(1).

*--module* _FILE_[@_ADDRESS_], *--mesa-dump* _FILE_, *--asm-dir* _DIR_
	Add code that the trace does not hold, as in *eustall-analyze*(1).

*--own-code* _PART_, *--library-code* _PART_
	Say which source files are yours, as in *eustall-analyze*(1).

*-h*, *--help*
	Show the options.

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage, and 3 if an input was damaged, cut
short or unreadable.

# EXAMPLES

```
eustall annotate run.eustall --kernel 'gemm*'
eustall annotate run.eustall --top 1 --source-only
eustall annotate run.eustall --top 1 --source-dir . | less
```

# SEE ALSO

*eustall*(1), *eustall-analyze*(1), *eustall-record*(1), *eustall-stalls*(7)
