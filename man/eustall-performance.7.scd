eustall-performance(7)

# NAME

eustall-performance - measured speed, size and memory

# METHOD

All inputs are synthetic and the driver is simulated; nothing here was measured on
a GPU. The figures come from *tests/bench/run.sh* in the source tree, on a virtual
machine with 2 cores of an AMD EPYC (Zen 5), Debian 12, gcc 12 and zstd 1.5.4.

Each figure is for the whole process. A command and its baseline take turns five
times, with their input in the page cache, and the best run of each counts. Times on
this machine vary by about a quarter from one benchmark to the next.

Each input has 16 million records, with one to three non-zero counts each:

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
:  7.5
:  0.41
:  2.40
|  4,096
:  6.3
:  0.43
:  2.95
|  200,000
:  4.4
:  0.54
:  4.04
|  loop
:  6.8
:  0.39
:  2.05
|  noisy
:  6.2
:  0.53
:  4.16
|  random
:  2.6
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
:  0.068
:  10.2
:  12.2
:  23
|  4,096
:  0.083
:  8.3
:  16.3
:  26
|  200,000
:  0.539
:  1.3
:  12.4
:  68
|  loop
:  0.074
:  9.7
:  9.5
:  22
|  noisy
:  0.092
:  7.9
:  14.6
:  28

Cost follows the distinct addresses more than the records:

[[ *Input*
:] *Seconds*
:] *MiB*
|  160 million records, 4,096 addresses
:  0.57
:  26
|  2,000 modules at one address
:  1.24
:  18
|  one kernel of 100,000 sampled instructions
:  1.70
:  55
|  100 traces of the same code
:  0.13
:  11
|  1,000 traces of the same code
:  1.01
:  29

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
:  3.4
:  8.2
:  334
:  27
:  920
|  HTML
:  9.3
:  5.7
:  336
:  38
:  922
|  diff
:  8.6
:  6.4
:  611
:  71
:  1,283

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
:  0.12
:  65
|  100 MB/s for 30 s
:  0
:  0.12
:  66
|  100 MB/s, output blocked for 2 s
:  0
:  0.17
:  226
|  800 MB/s for 5 s
:  0
:  0.52
:  68
|  2,100 MB/s for 5 s
:  0
:  1.15
:  160

At 2,100 MB/s the rings fill in 16 ms, so any pause of that length drops records, and some
runs do have drops. On an idle GPU of one tile, recording takes 0.8% of a core, mostly
for waking up. Further tiles add to that.

# LAUNCHES

*tests/runtime/run.sh --cost* appends launches to an immediate list of Intel's Level Zero
driver, in its mode without a GPU, from a stack of 40 frames.

[[ *Recording*
:] *Nanoseconds a launch*
:] *Added*
:] *Ratio*
|  none
:  1,644
:  0
:  1.00
|  default
:  1,862
:  218
:  1.13
|  with -g
:  3,539
:  1,895
:  2.15

Most of the cost of *-g* is two system calls, which take 470 ns each on this virtual machine.
They make sure that the unwinder's pipe has not become one of the program's files.

# SEE ALSO

*eustall*(1), *eustall-record*(1), *eustall-trace*(5)
