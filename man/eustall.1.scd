eustall(1)

# NAME

eustall - find out where and why code stalls on an Intel GPU

# SYNOPSIS

*eustall* _COMMAND_ [_OPTION_]...

*eustall* *--help* | *--version* | *help* _COMMAND_

# DESCRIPTION

The GPU samples which instruction its execution units (EUs) are stalled on, and why.
*eustall record* keeps every one of those records in a compressed trace, together
with the GPU's topology and the program's GPU code. *eustall analyze*, on any machine,
attributes the stalls to kernels, source lines and the instructions that cause them,
and says when data was lost.

```
eustall record -o run.eustall -- ./app
eustall analyze run.eustall
```

The recorder has been checked against the xe driver's own code and a model of i915, but not
yet on a GPU.
*eustall-gpus*(7) says what it needs.

# COMMANDS

*record*
	Sample EU stalls into a trace. See *eustall-record*(1).

*analyze*
	Rank stalls and show where data was lost. See *eustall-analyze*(1).

*annotate*
	Show source and assembly with their counts. See *eustall-annotate*(1).

*diff*
	Tell whether a change helped. See *eustall-diff*(1).

*info*
	Describe the GPUs here, or a trace. See *eustall-info*(1).

*dump*
	Print a trace's reads and records. See *eustall-dump*(1).

*import*
	Make a trace from records that another program read. See *eustall-import*(1).

Results go to standard output, and all else to standard error. An existing trace or
database is replaced only with *-f*, and an input never.

# EXIT STATUS

*0*
	Done. Windows in which the hardware dropped data are ordinary.

*1*
	Failed, or *diff --fail-above* could not reach a verdict.

*2*
	Wrong usage.

*3*
	Done, but an input was damaged, cut short or unreadable.

*4*
	*diff --fail-above* found a regression.

*record* passes on its command's status instead.

# ENVIRONMENT

*NO_COLOR*
	If set and not empty, turns off colour, which is only ever used on a terminal.

*TMPDIR*
	Where input from a pipe is kept while it is read, and the working database once
	it outgrows 24 MiB. These files have no name, and cannot be left behind.

# OUTPUT FILES

A name that stands for an open descriptor, such as _/dev/stdout_ or _/dev/fd/3_, is
written to as it stands, so *-o /dev/stdout >> log* appends. An ordinary file is
replaced by a new one in a single step. No command writes over an input, a read-only
file, a block device or a symbolic link that leads nowhere, not even with *-f*.

# LIMITS

No recording is refused for being long or wide, and all of its samples are counted.
Past these limits it loses detail, and the report says so:

[[ *What a trace holds*
:[ *Limit*
:[ *Beyond it*
|  modules
:  1,048,576
:  further code is unknown
|  kernels, once for each load
:  8,388,608
:  further code is unknown
|  distinct addresses
:  4,194,304
:  further ones are unknown code at address 0
|  launches that differ in more than their time
:  8,388,608
:  further ones have no geometry or stack
|  the same
:  33,554,432
:  further ones are not counted

A file past one of the next limits is refused, with a message that names it. So is one with
more modules or kernels than above, and an imported one with more addresses. The recorder
writes no such file, and a wider *--slice* avoids the last two.

[[ *What*
:[ *Limit*
|  streams in a trace
:  256
|  records in a block
:  1,048,576
|  a block, decompressed
:  32 MiB
|  events and loads of a trace, decompressed
:  1 GiB, plus 32 times the size of the file
|  drop windows and pauses, once for each stream
:  33,554,432, plus 8 for each byte of the file
|  a module, decompressed
:  1 GiB
|  a name
:  1 MiB
|  time slices of a trace
:  1,048,576
|  rows that *--slice* gives for a trace
:  4,194,304

Source files over 64 MiB are not shown. *eustall-formats*(7) has the limits on other
tools' files. The number of records and of inputs is not limited.

# SEE ALSO

*eustall-stalls*(7)
	The reasons, the patterns of access, and what counts cannot tell.

*eustall-cures*(7)
	The findings, and the evidence for each cure.

*eustall-gpus*(7)
	GPUs, drivers, kernels and permissions.

*eustall-symbols*(7)
	How names, lines and causes are found.

*eustall-vulkan*(7)
	Shaders, llama.cpp and games.

*eustall-cluster*(7)
	Parallel jobs, and many traces in one report.

*eustall-formats*(7)
	Profiles of unitrace, intel_monitor and iaprof.

*eustall-performance*(7)
	Speed, size and memory.

*eustall-report*(5)
	JSON and the other exports.

*eustall-db*(5)
	The database.

*eustall-trace*(5)
	The trace format.
