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
:  7.6
:  0.41
:  2.40
|  4,096
:  6.1
:  0.43
:  2.95
|  200,000
:  4.1
:  0.54
:  4.04
|  loop
:  5.9
:  0.39
:  2.05
|  noisy
:  5.5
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
:  0.045
:  13.1
:  11.1
:  23
|  4,096
:  0.072
:  7.6
:  12.2
:  26
|  200,000
:  1.758
:  0.3
:  2.2
:  62
|  loop
:  0.049
:  11.2
:  5.9
:  22
|  noisy
:  0.097
:  6.1
:  9.4
:  28

Cost follows the distinct addresses more than the records:

[[ *Input*
:] *Seconds*
:] *MiB*
|  160 million records, 4,096 addresses
:  0.41
:  26
|  2,000 modules, with lines and causes
:  2.32
:  38
|  one kernel of 100,000 sampled instructions
:  0.92
:  44
|  100 traces of the same code
:  0.20
:  11
|  1,000 traces of the same code
:  2.49
:  37

Up to 24 MiB of the growth with traces is SQLite's cache, which then spills to a file.

# RECORDING

One tile of 64 simulated Xe-cores, in single runs. The simulator runs inside the
recorder, so its work and its 32 MiB of rings are included.

[[ *Load*
:] *Drop windows*
:] *Cores*
:] *MiB*
|  100 MB/s for 3 s
:  0
:  0.15
:  73
|  100 MB/s for 30 s
:  0
:  0.11
:  73
|  100 MB/s, output blocked for 2 s
:  0
:  0.12
:  234
|  800 MB/s for 5 s
:  0
:  0.45
:  76
|  2,100 MB/s for 5 s
:  4
:  1.04
:  252

At 2,100 MB/s the rings fill in 16 ms, so any pause of that length drops records; some
runs have no drop. On an idle GPU of one tile, recording takes 0.8% of a core, mostly
for waking up. Further tiles add to that.

# SEE ALSO

*eustall*(1), *eustall-record*(1), *eustall-trace*(5)
