eustall-stalls(7)

# NAME

eustall-stalls - what stall samples mean, and what to do about them

# DESCRIPTION

An Intel GPU runs threads on execution units (EUs), which are grouped into
Xe-cores. Every few hundred cycles each Xe-core looks at an EU and notes an
instruction address and a reason. If any thread of that EU could run, the sample
is *active*. If the EU holds threads and none can run, the sample is a stall. The
hardware adds samples up by address and hands the sums out as records, so one
record holds many samples.

Look first at the reasons with the largest shares, then at where they fall.

# REASONS

The cures are common practice, and no promise; *eustall-diff*(1) tells whether one
helped.

*active*
	The instruction was issuing. This is not a stall. Where it dominates, execute
	fewer instructions.

*sbid*
	The instruction waited for a scoreboard token: the result of an earlier load,
	matrix multiply or other long operation. Memory latency shows up here.
	Coalesce accesses, load earlier or prefetch, tile in local memory, remove
	spills, or run more threads.

*send*
	The path for memory messages was busy, so the message could not be issued.
	Use fewer and wider accesses, and fewer atomics and spills.

*dist_acc*
	The instruction waited for a nearby arithmetic result, or for a register such
	as the accumulator. Unroll, or interleave independent work.

*pipestall*
	The instruction was chosen, but its arithmetic pipe could not accept it, as in
	a register bank conflict. Use cheaper math, or a better mix of pipes.

*sync*
	The thread waited for others at a barrier. Use fewer barriers, even out the
	work of the threads, or make the work-groups smaller.

*control*
	The instruction waited for the branch unit. Branch less, and more uniformly.

*inst_fetch*
	The instruction had not yet come from the instruction cache. Shrink the code:
	unroll and inline less.

*ps_dep*
	A pixel shader waited for pixel ordering. Overlap fewer order-dependent
	pixels. The kernel driver calls this count "tdr"; it has nothing to do with
	hangs. Data Center GPU Max does not count it.

*other*
	Any other stall. Read the disassembly.

# CAUSES

An *sbid* or *dist_acc* stall lands on the instruction that waits, and not on the
one that is slow. eustall follows the control flow backwards, through loops and
calls, to the instructions that the wait can be for. Where several remain, the
samples cannot tell which it was: the stalls are split evenly, so that totals are
kept, and the cause is marked as one of several. This needs the instructions' text,
and so a disassembler.

# FINDINGS

A report makes at most five, about kernels that have at least 1,000 samples and 2%
of all. Samples in unknown code count as one kernel. Shares are of the kernel.

[[ *Kind*
:[ *Made when*
|  wait
:  one line or instruction causes sbid stalls of 15%
|  sbid
:  25%, and no single cause is that large or known
|  sync, inst_fetch
:  10%
|  send, control
:  15%
|  dist_acc, pipestall, ps_dep
:  20%
|  other
:  30%
|  active
:  70%
|  spill
:  the compiler reports spills
|  registers
:  the register count halves the threads, and 10% are stalls
|  occupancy
:  its commonest launch can fill at most half of the GPU
|  lanes
:  its work-groups leave a quarter of the SIMD lanes idle

They are ranked by their samples. The counts cannot say what spills or lost threads
cost, so those two rank as 15% of their kernel.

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

*eustall*(1), *eustall-analyze*(1), *eustall-annotate*(1), *eustall-diff*(1)
