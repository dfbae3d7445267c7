eustall-analyze(1)

# NAME

eustall-analyze - rank stalls and show where data was lost

# SYNOPSIS

*eustall analyze* _INPUT_... [_OPTION_]...

# DESCRIPTION

Sums the inputs into an SQLite database, and makes reports from its views. It needs
no GPU. An _INPUT_ is one of these, told apart by content; *-* is standard input.

- A trace from *eustall-record*(1), even one that is damaged or still being written.
- A database that *--db* kept.
- A stall profile from unitrace, Mesa's intel_monitor or iaprof. What it cannot
  tell, such as times and loss, is shown as unknown.

Several inputs are merged into one report. The report is about the GPUs that the recorded
command used. Both are described below.

# THE TEXT REPORT

It answers four questions.

*What was recorded?*
	The note, any filter, the command, the GPUs and the samples, and any GPU that is set apart.
	Up to 12 streams
	are each listed; of more, those that failed or lost data, then the busiest.

*Can it be trusted?*
	Drop windows with their times, the share of the run that they cover, and the *--rate*
	or *--interval* to try. Then whatever else could bend the result: damaged inputs,
	resets, too few samples, samples without a name, other processes on the GPU, a
	command or rank that failed, throttling, and Xe-cores, GPUs or hosts that stand out
	from the others. Warnings are marked *!*.

*Why did it stall?*
	Each reason's share of all samples. *active* is kept apart, since it is no
	stall. See *eustall-stalls*(7).

*Where?*
	Up to five findings. Each says what is waited for and where, gives its counts,
	says what the code shows, summarizes the loop, and suggests a cure if the evidence points to
	one; see *eustall-cures*(7). A sentence
	gives the work of one launch of the busiest kernel where that is known, with GB/s and
	GFLOP/s after *record --gpu-time*. Then the top
	places with their main reasons, and the top causes: the instructions that
	stalls wait for, or with *--by line* their lines. In a run with many kernels,
	causes are ranked among the 12 busiest kernels, or as many as have 20,000
	instructions in all, and the caption says so. *--top* raises the number.

The report aims at 50 lines. It shortens its lists to fit, but leaves out no
warning. It fills the width of a terminal, and is otherwise 100 columns wide.

# OPTIONS

## Output

*-o*, *--output* _FILE_
	Write a report to _FILE_ instead of standard output, which is *-*. May be
	repeated. The extension, in any letter case, gives the format: _.txt_, _.json_,
	_.csv_, _.html_ or _.htm_, _.folded_, _.pprof_ or _.pb.gz_, and _.trace.json_ or _.perfetto_. A file
	appears only once it is whole. *eustall*(1) says what may be replaced.

*--format* text|json|csv|html|folded|pprof|trace-event
	The format; the default is text. With several *-o*, it is for those whose name
	does not tell. The HTML report is described below, and the others in
	*eustall-report*(5).

*--db* _FILE_
	Keep the database; see *eustall-db*(5).

*-f*, *--force*
	Replace an existing database. Old reports are replaced without it, but not a
	trace, a database or another tool's profile. An input never is.

*--by* kernel|function|line|ip|loop|class|stack|range
	What to rank; the default is ip, the instruction's address. Functions and lines
	are those of the site. *loop* ranks loops with their inner loops and gives their turns, and *class* the
	kinds of instruction that are waited for; see *eustall-stalls*(7). *loop* also summarizes its
	loops, and *kernel* the hot loops or the bodies of the busiest kernels, as *eustall-annotate*(1) explains.
	The default report has such a summary in its findings, or after them for the busiest kernel.

	*kernel* also lists the launches, with the kernels that were launched and never sampled,
	and the work of a launch for up to 12 of the busiest. *stack* ranks the calls in your
	program that launch kernels, and *range* the innermost ITT range or Vulkan label around
	them. All but labels need *record -g*. A kernel's samples are exact for its only stack.
	Among several they are shared by GPU time, or else by the threads launched or the number of
	draws, and marked with *~*. A draw counts once, under its first stage. Its other shaders
	show it in brackets.

*--all-frames*
	Keep the frames of the runtime, of Vulkan's loader and layers, of the C library and of
	the Python interpreter in CPU stacks.

*--top* _N_
	List the first _N_ of each ranking. Without it, text lists what fits, and JSON
	and CSV everything.

*--slice* _T_
	Use time slices of this width, and also count each location in each of them.

*--source-dir* _DIR_
	Where the text and HTML reports look for source files. The default is the current
	directory; *eustall-annotate*(1) has the rules.

## Filters

A report says which were applied. _T_, _A_ and _B_ are numbers with *ms*, *s*, *m* or
*h*; bare means seconds. *--time*, *--exclude-drops*, *--count-suspect* and *--slice*
need recorded traces.

*--time* _A_,_B_
	Count only what arrived from _A_ up to _B_, since each trace's sampling began.
	Either may be left out.

*--kernel* _GLOB_
	Count only the kernels whose symbol, name or label matches. A part of a label
	matches too, so *gemm* and *'gemm\*'* find _demo::gemm@app.cpp:31_, and *Saxpy* finds
	_demo::Saxpy_. If nothing matches, the nearest labels are listed. Counts of
	records and of Xe-cores become unknown.

*--device* _DEVICE_
	Count only this GPU, whoever used it. May be repeated, or be a list with commas.
	_DEVICE_ is one of these:

	- a PCI address, such as *0000:03:00.0* or *03:00.0*;
	- an index, as *eustall info* showed it on the recording machine. A trace or database
	  of version 1 or 2 numbers its own GPUs from 0, and another tool's profile keeps that
	  tool's numbers;
	- *all*, which is no filter, and sets no GPU apart.

	Among several hosts it means that GPU of each. *node7:0* means the GPU of one host,
	and *node7* all of that host's. If nothing matches, the error lists the GPUs. Launches
	become unknown if some do not say which GPU they were for.

*--exclude-drops*
	Leave out the reads that touch a drop window other than one of damage, to see
	whether the ranking holds.

*--count-suspect*
	Count the reads that may be old records, replayed after a reset that cannot be
	established. See *eustall-record*(1). In a trace of release 1.0.0, it counts
	the reads that the recorder took for a replay.

## Code

A trace normally holds the code that ran. The first three options add code that it lacks, or
give code to another tool's profile. The kernels of unitrace and iaprof are matched by name,
and need no address. An option that had no effect is reported.

*--module* _FILE_[@_ADDRESS_]
	An ELF with addresses, as the driver gives it; or a compiler's zebin, with the
	address of its first kernel. May be repeated.

*--mesa-dump* _FILE_
	What a Vulkan program printed under *INTEL_DEBUG=shaders-lineno* on Mesa 25.1
	or later, for samples that were taken without its code. May be repeated.

*--asm-dir* _DIR_
	Take instructions from the compiler's dumps in _DIR_ (*IGC_ShaderDumpEnable=1*
	*IGC_DumpToCustomDir=*_DIR_), which helps where libiga64 is missing or too old.

*--own-code* _PART_, *--library-code* _PART_
	Reports place an instruction at its _site_: the innermost position that is not in a
	header of the compiler, of the C++ library, or of a library such as SYCL, Kokkos
	or PyTorch. These options move that boundary for the files that have _PART_ in their
	path, where *\** stands for any text. Both may be repeated, and the second wins.
	*--own-code '\*'* gives the innermost position.

*-h*, *--help*
	Show the options.

# GPUS THAT OTHERS USE

*eustall record* samples every GPU, and on a shared node or a desktop some of them work for
other processes. Such a GPU is _set apart_: its samples, drops and failures are in no total,
finding, warning or comparison. The report names it, with its samples and the processes
that used it. *--device* shows it, also from a database.

Samples do not say whose they are, so a GPU is set apart only if the trace shows all of this:

- The command loaded or launched kernels on another recorded GPU.
- It loaded none on this one, and the driver's counters showed no work of it there.
- Other processes were seen at work on this GPU whenever samples came from it.

Every other GPU counts, idle ones too. So all GPUs count in a recording without a command or
with *--no-symbols*, for a Vulkan program, and in traces of versions 1 and 2. The same holds where
the recorder may not see the other user's processes. If the command was seen on one GPU
and samples come from another, the report warns of that.

A server that works for the command, but was not started by it, is another process. If the
command also runs kernels itself, the server's GPU is set apart; add *--device all*.

# SEVERAL INPUTS

Inputs are read in parallel, and listed by name. The order in which you give them changes
nothing. Code merges by its identity, wherever it was loaded, and keeps the fullest listing
that any input has. Bare addresses merge only within one recording.

A trace or another tool's profile counts once, however many copies and databases hold it.
So do records that *eustall import* was given twice, if it compressed them with one version of zstd.
If one input holds all that the others do, it counts alone, and a trace goes before its
database. Databases that were saved with *--time* add up if their times do not overlap. Where
they do, those that give the most samples together count, even if the others have other
kernels or GPUs. If that leaves out any samples, the report names the input, and the status is 3.

An input that cannot be read is named and left out. A database remembers that until you merge
it with a file that is at the same place and can be read. The report then says so.

# THE HTML REPORT

*-o report.html* writes one page that opens from disk and makes no requests. It has:

- the findings, each a link to its place, the reasons, and whether the counts can be
  trusted;
- a timeline for each stream, stacked by reason, with drops, resets and pauses shaded.
  Beneath it are the frequency, the launches with their geometries, and the ITT ranges.
  Dragging over it narrows the kernels and launches to that time, in all streams; the
  code and the flame graph stay whole;
- the kernels, which a heading sorts and the search box filters by words or globs;
- a kernel's source beside its instructions, with the work of a launch, the summaries of its hot
  loops or its body, its loops and their turns, and the class, pattern and cost of each access that holds threads up. The expressions of those are marked. "waits for" is a link to the
  cause, and "causes" is the share of the kernel's samples that wait for that row. An
  instruction has a cure where the rules for findings give it one;
- a flame graph from the CPU's stack down to the stall reason, with zoom and search;
- the streams, each with its slices, Xe-cores and EUs, fused-off ones included.

The page's address holds the kernel, row, range, search, sort and zoom that you have chosen.
So a reload keeps your view, Back undoes a jump, and whoever has the file can open the same
view. The page follows the system's light or dark setting until you choose one.

Tab reaches every control, and these keys work:

[[ *Where*
:[ *Key*
:[ *Action*
|  anywhere
:  /
:  search the kernels
|  tables
:  arrows, Home, End
:  move through the headings or the rows
|  timeline
:  arrows, Home, End
:  move through times and streams
|  timeline
:  the same with Shift
:  select a range; Escape clears it
|  code
:  Up, Down, Home, End
:  select a row
|  code
:  Enter, Backspace
:  go to a wait's cause, and back
|  code
:  n, p
:  next and previous hottest instruction
|  flame graph
:  arrows, Enter, Escape
:  move, zoom in, and zoom out

The page holds the source lines that have code and four on each side, so whoever gets
it can read those.

It stays under 10 MB by dropping the least sampled kernels, instructions, addresses
and source lines, and ends with a list of what it left out; totals still include it
all. Up to 24 streams get a track, those that lost data first. *--top* limits the kernels and
the bare addresses, and *--by* has no effect.

# ENVIRONMENT

*NO_COLOR*
	If set and not empty, no colour is used. Otherwise it is, on a terminal only.

*TMPDIR*
	Where input from a pipe, and a database that outgrows its cache, are held.

# EXIT STATUS

0 when done, drop windows or not; 1 on failure; 2 for wrong usage; and 3 if the
reports were written, but an input was damaged, cut short, unreadable or left out.

# EXAMPLES

```
eustall analyze run.eustall
eustall analyze run.eustall --by line --kernel 'gemm*'
eustall analyze run.eustall --by class --library-code third_party/
eustall analyze run.eustall --time 100ms, --exclude-drops
eustall analyze run.eustall --device 03:00.0
eustall analyze run.eustall -o report.html -o report.json
eustall analyze *.eustall --db job.db
```

# SEE ALSO

*eustall*(1), *eustall-annotate*(1), *eustall-diff*(1), *eustall-record*(1),
*eustall-db*(5), *eustall-report*(5), *eustall-stalls*(7)
