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

# WIDE RUNS

The input has 20,000 modules of one kernel each, with line information, and one record
for each of their 2 million instructions. The baseline is release 1.0.0, built beside
it, and the best of two runs counts. The second input is the same code on 12 tiles for
10 hours, in 72 million records, with every kernel at work all the time; it is run once.
*diff* compares an input with itself.

[[ *Output*
:] *Seconds*
:] *Times as fast as 1.0.0*
:] *MiB*
:] *12 tiles: seconds*
:] *MiB*
|  text
:  3.0
:  7.6
:  356
:  28
:  920
|  HTML
:  7.5
:  6.4
:  354
:  34
:  924
|  diff
:  9.6
:  5.0
:  624
:  68
:  1,292

These outputs disassemble only the kernels that they show. JSON, *--db*, folded stacks,
CSV of every address, and *--by line* or *function* need all of them, and take longer.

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
