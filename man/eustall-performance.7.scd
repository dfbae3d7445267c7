eustall-performance(7)

# NAME

eustall-performance - measured speed, size and memory

# METHOD

All inputs are synthetic and the driver is simulated; nothing here was measured on
a GPU. The figures come from *tests/bench/run.sh* in the source tree, on a virtual
machine with 2 cores of an AMD EPYC (Zen 5), Debian 12, gcc 12 and zstd 1.5.4.

Each figure is for the whole process. A command and its baseline take turns, with
their input in the page cache. Short commands run several times, and the best run of
each counts; those that take many seconds run once. Times on this machine vary by about
a quarter from one benchmark to the next.

Where the baseline is *4f6f89f*, it is eustall at that commit, which the benchmark builds
beside the current one. Both read the same traces, and *Times as fast* compares their elapsed
times. Give *run.sh* the names of parts to run only those:

[[ *Part*
:[ *Section*
|  codec, addresses
:  ENCODING and ANALYSIS; *addresses* is the input of 200,000
|  scale, symbols, cluster
:  ANALYSIS
|  outputs, diff, wide
:  MANY KERNELS
|  ranks
:  MANY RANKS
|  launches
:  MANY SHAPES AND STACKS
|  kept
:  OTHER COMMANDS
|  record
:  RECORDING
|  gate
:  the table in *eustall-diff*(1)

# RECORDS

For the next two sections, each input has 16 million records, with one to three non-zero counts each:

*100*, *4,096*, *200,000*
	So many addresses, Zipf-distributed. Each has four reasons of its own, and
	counts are 1 to 32.

*loop*
	The same, but 77 addresses, of which two hold 81% of the records. This is the
	shape of a profile measured on a Data Center GPU Max 1100.

*noisy*
	4,096 addresses, any reason anywhere, and counts of 1 to 255.

*random*
	Random bytes.

# ENCODING

*eustall import*, which is the recorder's own path, against *zstd -1* on the raw
records. Speed is by CPU time. Every input comes back exactly from *dump --raw*.

[[ *Input*
:] *Times as fast*
:] *Size*
:] *Bytes a record*
|  100
:  6.8
:  0.41
:  2.40
|  4,096
:  6.9
:  0.43
:  2.95
|  200,000
:  3.9
:  0.54
:  4.04
|  loop
:  5.6
:  0.39
:  2.05
|  noisy
:  4.9
:  0.53
:  4.16
|  random
:  1.2
:  1.00
:  64.01

# ANALYSIS

*eustall analyze* to a finished text report, on both cores, by elapsed time. The
baselines use one core: *zstd -d* merely unpacking the records, and a program that
sums raw records in a C++ ordered map, which is Level Zero's method. Their columns say
how many times as fast eustall is.

[[ *Input*
:] *Seconds*
:] *zstd -d*
:] *Ordered map*
:] *MiB*
|  100
:  0.047
:  10.9
:  11.5
:  24
|  4,096
:  0.069
:  7.9
:  13.1
:  26
|  200,000
:  0.116
:  4.3
:  41.9
:  36
|  loop
:  0.058
:  9.1
:  5.2
:  23
|  noisy
:  0.060
:  8.8
:  13.9
:  28

Cost follows the distinct addresses more than the records:

[[ *Input*
:] *Seconds*
:] *MiB*
|  160 million records, 4,096 addresses
:  0.34
:  26
|  2,000 modules at one address
:  0.55
:  18
|  one kernel of 100,000 sampled instructions
:  0.34
:  82
|  100 traces of the same code
:  0.08
:  10
|  1,000 traces of the same code
:  0.58
:  24

Up to 24 MiB of the growth with traces is SQLite's cache, which then spills to a file.

# MANY KERNELS

The input has 20,000 modules of one kernel each, with line information, and one record
for each of a kernel's 25 instructions. These outputs disassemble every kernel. *diff* as
JSON compares that input with itself. The last row compares two runs of an autotuner, each
with 10,000 builds of one kernel that the other does not have.

[[ *Output*
:] *Seconds*
:] *Times as fast*
:] *MiB*
:] *MiB of 4f6f89f*
|  JSON
:  3.4
:  5.4
:  148
:  124
|  CSV
:  2.8
:  5.1
:  146
:  123
|  folded stacks
:  2.5
:  5.5
:  138
:  128
|  pprof
:  2.7
:  5.2
:  142
:  129
|  --by line
:  2.4
:  5.2
:  147
:  124
|  --by loop
:  2.3
:  4.2
:  141
:  124
|  --by class
:  2.5
:  4.4
:  141
:  123
|  diff as JSON
:  3.2
:  8.5
:  200
:  234
|  diff of rebuilt kernels
:  1.7
:  8.4
:  73
:  83

Text, HTML and *diff* as text disassemble only the kernels that they show. For them, each
kernel has 100 instructions, which makes 2 million addresses. The second input is the same
code on 12 tiles for 10 hours, in 72 million records, with every kernel at work all the time.

[[ *Output*
:] *Seconds*
:] *MiB*
:] *12 tiles: seconds*
:] *MiB*
|  text
:  1.1
:  207
:  6.9
:  429
|  HTML
:  1.6
:  209
:  8.2
:  834
|  diff
:  2.5
:  464
:  19
:  940

# MANY RANKS

Each trace is one rank of a job, with 500 kernels of 25 sampled instructions, and about
100,000 launches from 5,000 CPU stacks in 500 ranges. All ranks have the same code and stacks.
Each loads the code at other addresses, numbers its stacks in another order, and has other
counts.

[[ *Output*
:] *Milliseconds a trace*
:] *Times as fast*
:] *MiB*
:] *MiB of 4f6f89f*
|  text of 1,000 traces
:  9.0
:  6.7
:  190
:  236

A module's debug information is read once for the whole job, and so is each stack. HTML, trace
events and *--db* also keep the times of every rank's launches, and take more than ten times as
long for each trace.

# MANY SHAPES AND STACKS

HTML is for one kernel that was launched in so many geometries. The view *stack_totals* is
read with plain SQLite from a saved database, which has a kernel for every ten stacks. The
work for both grows in step with the input.

[[ *Input*
:] *Seconds*
:] *Times as fast*
:] *MiB*
:] *MiB of 4f6f89f*
|  HTML, 1,000 shapes
:  0.07
:  2.6
:  15
:  17
|  HTML, 10,000 shapes
:  0.48
:  23
:  59
:  75
|  stack_totals, 5,000 stacks
:  0.11
:  1.8
:  21
:  24
|  stack_totals, 50,000 stacks
:  1.04
:  6.7
:  42
:  42

# OTHER COMMANDS

The part *kept* runs text, HTML, trace events, *annotate*, *--db* and a database as input on
four traces: one compiled module, one kernel of 100,000 instructions, one rank as above, and the
20,000 kernels. It marks each result that is more than a tenth slower or larger than that of
4f6f89f. For the 20,000 kernels:

[[ *Output*
:] *Seconds*
:] *Times as fast*
:] *MiB*
:] *MiB of 4f6f89f*
|  text
:  1.2
:  1.7
:  70
:  117
|  HTML
:  2.2
:  4.1
:  121
:  166
|  trace events
:  1.2
:  1.4
:  71
:  124
|  annotate
:  1.2
:  1.5
:  70
:  124
|  --db
:  6.2
:  2.0
:  102
:  124
|  a database as input
:  3.2
:  1.2
:  163
:  177

A kernel is analyzed as a whole, with the flow of its values, at about 800 bytes for each instruction. That is
why four results for the kernel of 100,000 instructions are marked: they take 81 to 95 MiB against 48 to 69.
A database of one module as input is marked too, with 10 MiB against 8.

# RECORDING

One tile of 64 simulated Xe-cores, in single runs. The simulator runs inside the
recorder, so its work and its 32 MiB of rings are included.

[[ *Load*
:] *Drop windows*
:] *Cores*
:] *MiB*
|  100 MB/s for 3 s
:  0
:  0.17
:  66
|  100 MB/s for 30 s
:  0
:  0.14
:  65
|  100 MB/s, output blocked for 2 s
:  0
:  0.19
:  229
|  800 MB/s for 5 s
:  0
:  0.52
:  68
|  2,100 MB/s for 5 s
:  0
:  1.13
:  124

At 2,100 MB/s the rings fill in 16 ms, so any pause of that length drops records, and some
runs do have drops. On an idle GPU of one tile, recording takes 1.1% of a core, mostly
for waking up. Further tiles add to that.

# LAUNCHES

*tests/runtime/run.sh --cost* sets 8 arguments and launches a kernel, again and again, from a stack
of 40 frames. It runs on Intel's drivers 26.27 in their mode without a GPU, and on Level Zero it
uses an immediate list. Each figure is the best of 2,700 rounds of 50 launches, from 9 runs that
take turns with the others. Such a round has few or none of the launches whose arguments are sent.

[[ *Launch*
:] *Nanoseconds without eustall*
:] *Times as long when recorded*
:] *With -g*
|  Level Zero
:  1,990
:  1.20
:  2.00
|  Level Zero, with the arguments in the call
:  1,960
:  1.25
:  2.06
|  OpenCL
:  2,310
:  1.17
:  1.87
|  OpenCL, which chooses the size of groups
:  2,420
:  1.19
:  1.87

If the program has a Level Zero tracer of its own, or opens the loader with RTLD_DEEPBIND, each
argument passes through the loader's tracing layer, which adds about 100 nanoseconds.

The cost of *-g* includes two system calls, which are slow on a virtual machine.
They make sure that the unwinder's pipe has not become one of the program's files.

# VULKAN

*tests/mesa/run.sh --cost* runs a Vulkan program on Mesa's drivers 25.0.7 and 26.2.6, over a
simulated Arc B580. The times are CPU time of the program's thread without eustall, and the
ratios are for the same work under *eustall record*. Each figure is the best of 7 runs that
take turns. The recorder's own work is not included.

A run makes 200 pipelines from small shaders, each with its shader modules. The time for a
pipeline cache includes loading it. A pipeline that was _made before_ is still in the driver's
memory, which is the quickest case. A shader is sent to the recorder when it is first
submitted, so _used once_ adds one dispatch of each.

[[ *Pipeline*
:] *25.0.7, ns*
:] *Ratio*
:] *26.2.6, ns*
:] *Ratio*
|  compute, disk cache
:  54,000
:  1.15
:  41,000
:  1.16
|  compute, pipeline cache
:  13,000
:  1.33
:  14,000
:  1.32
|  compute, made before
:  4,400
:  1.43
:  2,800
:  1.50
|  compute, pipeline cache, used once
:  15,000
:  1.80
:  15,000
:  1.70
|  graphics, disk cache
:  120,000
:  1.13
:  91,000
:  1.13
|  graphics, pipeline cache
:  34,000
:  1.18
:  39,000
:  1.25
|  graphics, made before
:  12,000
:  1.30
:  7,800
:  1.56

For dispatches, a run takes the best of many rounds, each of which records 1,000 different ones into
a command buffer and submits it. Such a round has few or none of the dispatches whose arguments are
sent. One that is _submitted alone_ has a command buffer of its own, and its time includes the
simulator's. In the last row each has a different label, as those of llama.cpp do.

[[ *Dispatch*
:] *25.0.7, ns*
:] *Ratio*
:] *26.2.6, ns*
:] *Ratio*
|  bare dispatch
:  130
:  1.26
:  360
:  1.12
|  with bind, push and barrier
:  310
:  1.25
:  490
:  1.17
|  with those, submitted alone
:  34,000
:  1.02
:  39,000
:  1.07
|  with those and a label
:  340
:  1.55
:  510
:  1.39

# SEE ALSO

*eustall*(1), *eustall-record*(1), *eustall-trace*(5)
