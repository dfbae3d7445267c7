eustall-stalls(7)

# NAME

eustall-stalls - what stall samples mean

# DESCRIPTION

An Intel GPU runs threads on execution units (EUs), which are grouped into
Xe-cores. Every few hundred cycles each Xe-core looks at an EU and notes an
instruction address and a reason. If any thread of that EU could run, the sample
is *active*. If the EU holds threads and none can run, the sample is a stall. The
hardware adds samples up by address and hands the sums out as records, so one
record holds many samples.

Look first at the reasons with the largest shares, then at where they fall.

# REASONS

Very different code gives the same reason, so a reason alone has no cure. *eustall-cures*(7)
tells what reports make of the code.

*active*
	The instruction was issuing. This is not a stall.

*sbid*
	The instruction waited for a scoreboard token: the result of an earlier load,
	matrix multiply or other long operation. Memory latency shows up here.
	CAUSES tells how the slow instruction is found.

*send*
	The path for memory messages was busy, so the message could not be issued.

*dist_acc*
	The instruction waited for a nearby arithmetic result, or for a register such
	as the accumulator.

*pipestall*
	The instruction was chosen, but its arithmetic pipe could not accept it, as in
	a register bank conflict.

*sync*
	The thread waited for others at a barrier.

*control*
	The instruction waited for the branch unit.

*inst_fetch*
	The instruction had not yet come from the instruction cache.
	Very large loops cause that.

*ps_dep*
	A pixel shader waited for pixel ordering. The kernel driver calls this count "tdr"; it has nothing to do with
	hangs. Data Center GPU Max does not count it.

*other*
	Any other stall.

# CAUSES

An *sbid* or *dist_acc* stall lands on the instruction that waits, and not on the
one that is slow. eustall follows the control flow backwards, through loops and
calls, to the instructions that the wait can be for. Where several remain, the
stalls are shared by how often each one's path ran, which the *active* samples along it
show. An instruction without active samples may still have run, so a path is judged by the median
of the others. Totals are kept, and the cause is marked as one of several. All this needs the
instructions' text.

A wait is for a result, or only until an instruction has read its operands, so that their
registers can be used again. The second is common after a store, and loading earlier does
not help it. Loads that are issued before the first wait for any of them are _in flight_
together. That wait takes the samples of all, so a finding treats them as one.

# CLASSES

Each cause has the class of what its instruction does. *--by class* also counts *sync*
stalls for their barrier, and *send* stalls for the message that could not be sent.

*global_load*, *global_store*, *local_load*, *local_store*, *atomic*
	An access to global or local memory. These have a pattern. An access to an
	image without a sampler counts as global, and its pattern is unknown.

*prefetch*
	A load from global memory that has no target, and so only fills the caches. It
	has a pattern too. A wait for a prefetch is for the message to be sent, or for
	its token to be free again, and not for a value.

*scratch*
	A spilled register, or a private array that does not fit into registers.

*fence*, *barrier*
	A memory fence, or a barrier with the fences that belong to it.

*matrix*, *math*, *arithmetic*
	A matrix multiply; a function such as a root or an exponential; other arithmetic.

*arguments*
	The load of the kernel's arguments and ids, with which each thread starts. For a
	compute shader those are its push constants.

*sampler*
	A read of an image through the sampler.

*input*, *output*
	A shader's read or write of what passes between the stages: vertices, patches, a task's
	payload, or pixels.

*ray_tracing*
	Tracing a ray, also for a ray query, or starting the next shader of a ray-tracing pipeline.

*other*
	A branch, a *sync* other than a barrier, the end of a thread, or a message of
	another kind.

A message's class comes from its descriptor, the last numbers of a *send*. Where those are
missing from another tool's profile, or are in a register, the class is *other* unless the
unit alone settles it.

# PATTERNS

A thread runs 16 or 32 work-items as its _lanes_. The pattern of an access says how their
addresses relate. *eustall-symbols*(7) tells how it is found.

*single*
	One lane of a thread runs it, as under *if (id == 0)*.

*uniform*, *contiguous*
	All lanes have one address, or neighbouring lanes have neighbouring elements,
	perhaps backwards. The layout needs no change.

*strided*
	Neighbouring lanes are a fixed distance apart. Up to 128 bytes, that is typical of
	an array of structures. A longer stride walks down a column.

*irregular*
	The addresses are known and have no simple form, as in *a[i / 8 \* 64 + i % 8]*.
	The cache lines tell whether that matters.

*gather*
	Each lane's address depends on a value that it has loaded.
	Its cost depends on the data, which no trace has, unless the data only chooses between
	neighbours. Reports then say that it is within one element of contiguous.

*rectangle*
	One message moves a 2D block for the whole thread. Tables give its shape as in 16x32x2,
	which is two adjacent blocks, each 16 elements wide with 32 rows. The word _vnni_ after
	it says that rows are interleaved for a matrix multiply, and _transposed_ that rows and columns
	are swapped. Where the shape is unknown, tables say only _rectangle_. The shape is that of
	the machine code, in which the compiler may have joined two blocks into a wider one.

*unknown*
	The addresses could not be followed. UNKNOWNS has the reasons.

An access is also _repeated_ if it has the same addresses on every turn of its loop. The
compiler has usually left it there because a store might alias it.

## What an access costs

Global memory is read in _cache lines_ of 64 bytes. Reports compare the lines that one
execution touches with the fewest that would hold its bytes. Up to one line more, or 40%
more, counts as about the fewest. Reports also say if the accesses beside it use the rest of
its lines, as when the compiler splits a *double4* into two loads.

In local memory, lanes that want different words of one bank take turns, which is a _bank
conflict_. Intel's descriptions of the banks disagree, so eustall has two models. It reports
a conflict only if both have one, and its words give no degree.

Where a guard keeps a quarter or more of a work-group from ever running an access or a loop,
reports say so, as in "only 64 of a work-group's 216 work-items run it".

## Assumed values

Patterns rest on the arguments of recorded launches. Other tools' profiles, traces of versions
1 and 2, and those of *record --no-arguments* have none, so values are assumed, and reports say
so. They also say so for a path that no replayed thread took. A stride that an assumed argument
sets, as in *x[i \* inc]*, may well be 1. Tables call it unknown.

# WORK

Where a kernel's branches follow from its arguments, reports give each loop's turns, and what
one launch loads, stores and computes. These are means over the launches, and count only the
lanes that run.

The bytes are those that the kernel asks of global memory. *They are not traffic to memory.*
Caches serve some of them, so a kernel that reuses its data can exceed the memory's bandwidth.
A kernel that uses little of each cache line moves more than it asks for.

After *record --gpu-time*, the work is divided by the mean time of a launch, which gives GB/s
and GFLOP/s. That needs a timed launch of each of the kernel's geometries, and exact counts of
launches. Times are upper bounds, so the rates of very short launches are too low.

Beside the rate stands the published bandwidth of the memory, for these products:

[[ *Product*
:] *GB/s*
|  Data Center GPU Max 1550, both stacks
:  3,276.8
|  Data Center GPU Max 1550, for a kernel on one stack
:  1,638.4
|  Data Center GPU Max 1100
:  1,228.8
|  Arc Pro B65 and B70
:  608
|  Arc B580 and Arc Pro B60
:  456
|  Arc B570
:  380

# UNKNOWNS

Reports give a reason for each pattern, and each launch's work, that is unknown. JSON and SQL
have its name as *unknown_because*. The first three keep a whole kernel from being replayed.

*no_code*
	Not all of the kernel's instructions are known. Another tool lists only those that it
	sampled; add *--module*. Or there was no disassembler.

*few_samples*
	The kernel is not among the 12 busiest, and has less than 0.1% of the samples. Select it
	with *--kernel*.

*code_budget*
	A report replays 1,500,000 bytes of code, the busiest kernels first, and this one did not
	fit. *--kernel* leaves it the whole budget.

*step_budget*
	The kernel's replay ran out of steps. The 12 busiest kernels have ten times as many as
	the others, so *--kernel* may help.

*unreached*
	The replay found no path that leads to the access.

*undecoded*
	The replay met an instruction that it does not understand.

*argument*, *geometry*
	It depends on an argument, or on the size of the launch, and the input does not have that.

*data*
	It depends on values that the kernel loads.

*start_values*
	It depends on what the GPU gives each lane as it starts, such as a shader's vertex or pixel.

*lane_order*
	It depends on a compute shader's local ids, and the GPU may hand those out in tiles and not
	row by row. Mesa asks for that in a work-group of several rows if the shader has an image or a
	texture.

*unfollowed*
	It depends on arithmetic that is not replayed, or on a call through a pointer.

*pointer*
	It depends on more of a pointer than its place in a cache line, as a loop from _begin_ to
	_end_ does. No trace keeps that.

*block_use*
	The thread takes one block, and the code does not show how its lanes share it.

*uneven*
	Work-groups or launches differ too much for a few to stand for the work of all.

*unsized*
	It depends on an image, or on a block whose size is unknown. An access to an image has no
	addresses to follow, and its bytes cannot be counted.

# THE BOUND ON OCCUPANCY

An Xe-core holds as many whole groups as its threads, its local memory and its barriers allow. The
sizes below are those of Intel's runtime, and were not checked on a GPU.

- A group's local memory is rounded up to 1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 320 or
  384 KiB. On Xe3p, sizes up to 16 KiB are rounded to the next KiB. So PVC, with 128 KiB in an Xe-core,
  holds 8 groups of 9 KiB, and 2 of 33 KiB.
- An Xe-core's local memory is what the firmware reports. Where a trace lacks that, the bound takes the
  most that such a GPU can have: 128 KiB on PVC, 192 on Xe2 and Xe3, and 384 on Xe3p.
- An Xe-core has 32 barriers, and each group takes its kernel's *barrier_count*. Intel's occupancy
  calculator allows 64, so this limit is the least certain.

A process that has only part of a tile, as with *ZEX_NUMBER_OF_CCS*, is still measured against the whole.

# WHAT THE COUNTS CANNOT TELL

*Time*
	Counts are not seconds, and a share of the samples is not the time to be
	saved. An EU without threads gives no sample, so an idle GPU is invisible.

*Occupancy*
	An EU with one thread and an EU with eight each give one sample. The thread
	capacity in a report is a limit, not a measurement. Waiting that other
	threads hide counts as active.

*When*
	Records carry no time. Times are those of arrival, which can be well after
	the sample, and the last counts of a run may never arrive.

*Who*
	A stream covers every process on its tile, and records name none. Samples
	that fit the code of several processes are reported as ambiguous. Only the
	out-of-tree i915 driver says which Xe-core a record came from.

*How much was lost*
	The hardware says that it dropped records, not how many. Drops strike when
	the GPU is busiest, so they can bend a ranking; *--exclude-drops* shows
	whether it holds.

*Small differences*
	A share _p_ of _N_ samples has a standard error of about sqrt(_p_(1-_p_)/_N_):
	1.6 points for half of 1,000 samples, and more with drops.

# SEE ALSO

*eustall*(1), *eustall-analyze*(1), *eustall-annotate*(1), *eustall-diff*(1), *eustall-cures*(7)
