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
beside the current one. Both read the same traces. Give *run.sh* the names of parts to run
only those:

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
:  10.0
:  0.41
:  2.40
|  4,096
:  5.9
:  0.43
:  2.95
|  200,000
:  3.2
:  0.54
:  4.04
|  loop
:  6.0
:  0.39
:  2.05
|  noisy
:  5.2
:  0.53
:  4.16
|  random
:  1.3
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
:  0.060
:  13.4
:  8.3
:  23
|  4,096
:  0.087
:  8.7
:  12.4
:  26
|  200,000
:  0.355
:  1.7
:  19.2
:  68
|  loop
:  0.063
:  9.9
:  5.0
:  22
|  noisy
:  0.086
:  7.0
:  11.1
:  28

Cost follows the distinct addresses more than the records:

[[ *Input*
:] *Seconds*
:] *MiB*
|  160 million records, 4,096 addresses
:  0.43
:  26
|  2,000 modules at one address
:  1.04
:  18
|  one kernel of 100,000 sampled instructions
:  1.41
:  55
|  100 traces of the same code
:  0.11
:  11
|  1,000 traces of the same code
:  0.98
:  28

Up to 24 MiB of the growth with traces is SQLite's cache, which then spills to a file.

# MANY KERNELS

The tables with a column for 4f6f89f give CPU time, taken on a busy machine.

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
:  4.2
:  5.4
:  226
:  126
|  CSV
:  3.8
:  4.2
:  225
:  122
|  folded stacks
:  4.1
:  4.2
:  195
:  131
|  pprof
:  3.9
:  4.5
:  198
:  136
|  --by line
:  3.9
:  3.8
:  288
:  124
|  --by loop
:  3.3
:  3.4
:  197
:  129
|  --by class
:  3.3
:  3.9
:  198
:  122
|  diff as JSON
:  18.4
:  2.8
:  252
:  227
|  diff of rebuilt kernels
:  6.9
:  4.2
:  74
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
:  3.0
:  356
:  28
:  920
|  HTML
:  7.5
:  354
:  34
:  924
|  diff
:  9.6
:  624
:  68
:  1,292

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
|  text of 200 traces
:  29
:  7.5
:  66
:  110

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
:  0.13
:  2.7
:  17
:  17
|  HTML, 10,000 shapes
:  0.83
:  27
:  75
:  75
|  stack_totals, 5,000 stacks
:  0.33
:  1.3
:  24
:  24
|  stack_totals, 50,000 stacks
:  1.97
:  6.6
:  43
:  42

# OTHER COMMANDS

The part *kept* runs text, HTML, trace events, *annotate*, *--db* and a database as input on
three traces: one compiled module, one rank as above, and the 20,000 kernels. It marks each
result that is more than a tenth slower or larger than that of 4f6f89f. For the 20,000 kernels:

[[ *Output*
:] *Seconds*
:] *Times as fast*
:] *MiB*
:] *MiB of 4f6f89f*
|  text
:  1.4
:  1.7
:  76
:  116
|  HTML
:  2.6
:  4.0
:  170
:  165
|  trace events
:  1.3
:  1.5
:  74
:  125
|  annotate
:  1.3
:  1.5
:  78
:  127
|  --db
:  6.7
:  2.0
:  244
:  131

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

*tests/runtime/run.sh --cost* appends launches to an immediate list of Intel's Level Zero
driver, in its mode without a GPU, from a stack of 40 frames.

[[ *Recording*
:] *Nanoseconds a launch*
:] *Added*
:] *Ratio*
|  none
:  1,028
:  0
:  1.00
|  default
:  1,187
:  159
:  1.15
|  with -g
:  2,137
:  1,109
:  2.08

The cost of *-g* includes two system calls, which are slow on a virtual machine.
They make sure that the unwinder's pipe has not become one of the program's files.

# SEE ALSO

*eustall*(1), *eustall-record*(1), *eustall-trace*(5)
