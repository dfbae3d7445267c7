eustall-diff(1)

# NAME

eustall-diff - tell whether a change helped, by comparing two runs

# SYNOPSIS

*eustall diff* _BEFORE_ _AFTER_ [_OPTION_]...

# DESCRIPTION

_BEFORE_ and _AFTER_ are each a trace, a database, or another tool's profile (see
*eustall-formats*(7)). One may be *-*. To compare whole jobs, first merge each with
*eustall analyze --db*.

Samples are taken at a fixed period from the EUs that have work. So for the same work, spread
as widely, fewer samples mean less time on the GPU. Both runs must do the same work: two
recordings of a fixed *--duration* tell only how the shares moved.

If a command or a rank failed, or the kernels were not launched equally often, the report
says so first, and draws no conclusion about speed. Then it gives the change in samples of
the whole run, what makes the comparison weak, the change in each reason's share, and the
classes of wait that grew or shrank. The kernels follow, and then the new and the vanished
ones. Under a kernel that changed are its samples per launch, and the classes, shares and
places that moved most. What changed in the code of those kernels has a section of its own;
see CHANGES IN THE CODE.

Each change has an interval, and is called *more*, *fewer*, or *noise* if its interval
includes zero. Hints about either input go to standard error.

# OPTIONS

*--fail-above* _PERCENT_
	Check that nothing grew by more than _PERCENT_, and give the verdict as the exit
	status. See THE GATE.

*--accept* _WEAKNESS_
	Take a kind of weakness, such as *paused*, to be harmless, because you know what the
	inputs cannot show. The verdict says that you did. May be repeated. See WEAKNESSES.

*--pair* _OLD_=_NEW_
	Compare the kernel _OLD_ of the run before with _NEW_ of the run after. Each is a
	name or a glob, as for *--kernel*. May be repeated; pairs that share a kernel add
	up, which suits kernels that were fused or split. Their launch counts may differ.

*--noise* _PERCENT_
	How much equal runs differ on this machine however long they are, as a
	standard deviation. The default is 1. One pair of runs cannot show this:
	record the same program a few times, and give the spread of its totals.

*-o*, *--output* _FILE_
	Write the report to _FILE_ instead of standard output, which is *-*. May be repeated.
	The extension gives the format: _.txt_, _.json_ or _.html_.

*--format* *text*|*json*|*html*
	The JSON follows _share/eustall/schema/diff.schema.json_. The HTML page shows the
	two runs side by side, down to the source lines of the 200 kernels that changed
	most. It is one file of under 10 MB, and makes no requests.

*-f*, *--force*
	Let a report replace a trace or a database that is not an input.

*--top* _N_
	List this many kernels, and places in each. The default is 10 kernels with 3
	places in text, and all in JSON. *--fail-above* always checks every kernel.

*--time* _A_,_B_; *--kernel* _GLOB_; *--device* _DEVICE_; *--exclude-drops*; *--count-suspect*
	Filter both runs, as in *eustall-analyze*(1).

*--module* _FILE_[@_ADDRESS_]; *--mesa-dump* _FILE_; *--asm-dir* _DIR_
	Name the code of both runs, as in *eustall-analyze*(1). If the runs need
	different files, make a database of each first.

*--own-code* _PART_, *--library-code* _PART_
	Say which source files are yours, as in *eustall-analyze*(1).

*--source-dir* _DIR_
	Where to look for source files, as in *eustall-annotate*(1).

*-h*, *--help*
	Show the options.

# CHANGES IN THE CODE

The samples tell whether a kernel became slower. This section tells what is different about it:

```
Code  and launches that changed
  row_sums
    - SIMD32, now SIMD16
    - launched as 768 groups of 1024, now as 16384 groups of 48
    - the load m[i * terms + t] was strided by 256 bytes, now
      m[t * n + i] is contiguous
```

It leaves out what stayed the same, and what either run does not tell. No verdict depends on it.
The page has it above a kernel's lines, and JSON in a kernel's *code_changes*, with these kinds:

*simd_width*, *registers*, *spill_bytes*, *local_memory_bytes*, *threads_per_eu*
	The kernel's resources. Local memory includes the local arguments if both runs know their launches.

*launch*
	The size and number of work-groups in which most threads were launched. The line says
	"chiefly" of a run that has other shapes too, and tells if the runtime chose the size.

*loop*
	The summary of the hot loop in each run, as *eustall-annotate*(1) gives it. A kernel
	without a hot loop has that of its body. It is left out if that code has the same
	instructions in the same order, since the weights of its paths vary with the samples.

*access*
	An access whose pattern, stride or bank conflicts changed. Two accesses count as the same
	if they have the same expression, or if each is its kernel's only expression for that array.
	This needs the source of both runs; see MATCHING. Text lists the three that hold up the most.

*accesses*
	If other accesses changed their patterns, the number of instructions with each pattern, for
	all loads, stores or atomics. More instructions of the same patterns, as from unrolling, are no change.

The code is compared for the first 40 kernels that both runs have, or for as many as *--top* lists.
Loops and accesses also need the kernel to be disassembled and among so many of the busiest in both runs.
A pattern that rests on assumed values is held only against another that does. The sum of several
builds is not compared; *--pair* chooses one of each.

# THE GATE

The gate tells a CI job whether a change made the GPU's work slower. Record the same command
before and after the change, from its start to its end, and give a limit:

```
eustall diff main.eustall branch.eustall --fail-above 5
```

The gate passes only what it has shown. It checks the whole run, and each kernel by itself, so
that a faster kernel cannot make up for a slower one. The last paragraph of the report gives one
of four verdicts, with its grounds.

*Passed*, status 0
	The run and its kernels grew by at most the limit and a margin for noise.

*Regression*, status 4
	The run or a kernel grew by more than the limit, and neither noise nor a weakness
	explains it.

*Inconclusive*, status 1
	The runs allow both answers. They are too short, or they have a weakness. The report
	says which, and what to do.

*Not checked*, status 1
	The samples say nothing about speed, as when a command failed.

## What a pass means

Equal runs differ a little, however long they are. So a pass leaves a margin beyond the limit,
which the report gives. It is about 5%, and shrinks with *--noise*.

A kernel with 5% of either run must be shown to be within the limit. A smaller one often has too
few samples for that, so it stops a pass only if it has clearly grown. A new kernel has nothing to
be compared with, and counts as a part of the whole run. The report says how many kernels were
left undecided in these two ways.

A kernel is checked by its samples per launch if both runs have exact counts, and *--pair* does
not name it. If neither run has counts of launches, a pass assumes that the work was equal, and says so.
The shaders of a draw are each checked by their samples per draw. The widths of a fragment shader are
separate kernels, so where an edit changes the set of widths, join them with *--pair*.

The gate sees only the EUs. It does not see time on the CPU, in copies or between kernels.

## Weaknesses

A weakness is anything besides your change that can move the counts, such as lost samples or
another process on the GPU. It stops both a pass and a regression, unless one of these
arguments shows it to be harmless.

- *It works against the verdict.* If the run after was cut short, it looks faster than it was.
  So it cannot pass, but a regression that it shows is real. If the run before was cut short,
  it is the other way round.
- *Its worst case fits.* A drop window, or another process's time on the GPU, is filled at the
  highest rate that any tile shows in either run. All of that is held against the kernel that
  is being checked. If the verdict is still the same, it stands. So a desktop that is nearly
  idle does no harm.
- *The launches rule it out.* A GPU or tile that was not sampled does no harm if the command
  launched nothing there.
- *Unchanged work bears it out.* Other tools' files tell neither their rate nor their loss.
  Another rate would move every kernel, so they can pass if the run, or a kernel with 5% of it,
  kept its samples. Either verdict says that it assumes equal rates and no loss.

If none applies, remove the cause, or vouch for it with *--accept*. For example, a script that
turns sampling on around one phase knows that both runs cover the same work:

```
eustall diff main.eustall branch.eustall --fail-above 5 --accept paused
```

## How long the runs must be

The table shows how often each verdict comes at a limit of 5%, in 300 seeded pairs of
simulated runs for each row. A run has ten kernels, whose times vary by 1%, and the one with a
quarter of the samples grows. A regression in the rows with no growth is a false alarm, and a
pass in the others is a miss. *tests/bench/run.sh gate* in the source tree makes the table.

[] *Records*
:] *Growth*
:] *Passed*
:] *Inconclusive*
:] *Regression*
|  10,000
:  none
:  0.0%
:  100.0%
:  0.0%
|  10,000
:  10%
:  0.0%
:  92.3%
:  7.7%
|  10,000
:  20%
:  0.0%
:  43.7%
:  56.3%
|  100,000
:  none
:  25.3%
:  74.3%
:  0.3%
|  100,000
:  10%
:  0.0%
:  32.3%
:  67.7%
|  100,000
:  20%
:  0.0%
:  1.0%
:  99.0%
|  1 million
:  none
:  87.7%
:  12.3%
:  0.0%
|  1 million
:  10%
:  0.0%
:  1.0%
:  99.0%
|  1 million
:  20%
:  0.0%
:  0.0%
:  100.0%
|  10 million
:  none
:  100.0%
:  0.0%
:  0.0%
|  10 million
:  10%
:  0.0%
:  0.0%
:  100.0%
|  10 million
:  20%
:  0.0%
:  0.0%
:  100.0%

# MATCHING

Addresses play no part. The first of these rules that applies pairs a kernel with one of the
other run, and the report gives the old name of a kernel that was renamed.

. *--pair* names them.
. They have the same name and the same code, or the same stem, size and resources. This keeps
  builds of one name apart.
. They are lambdas of one function with the same size and resources, or the source of both
  runs shows that they start at the same line. So a new lambda, which renumbers the others,
  does not mix them up.
. They have the same stem, as described below.
. They have the same name. All builds that are left of one name are compared as one kernel,
  and the text report says so. If such a sum fell, one of its builds may still have grown, so the
  gate is inconclusive until *--pair* pairs the builds.
. They start at the same line of a file, or each is the only lambda of its function.
. Each is the only kernel that a certain line or function launches. This needs *record -g*.

The _stem_ is a name without the numbers that a new build changes. Those are the device, inode
and line in OpenMP's _\_\_omp\_offloading\_803\_4c11a0\_main\_l61_, and the serial number in
Inductor's _triton\_poi\_fused\_add\_12_. Any other name is its own stem.

Several kernels of one stem are paired in order if their numbers stayed, or all moved alike.
Otherwise the pairing is a guess: by order if both runs have as many, and else by equal numbers.
A lambda's name holds a number too. If its function gained or lost a lambda, and only the name
pairs one that moved, that is also a guess. The report names the guesses. If two kernels of one
stem or function changed, the gate gives them no verdict until *--pair* settles it.

If kernels have vanished, a new one could be any of them under another name. So the gate
holds it against the smallest of them, and is inconclusive if it would fail.

Within a kernel, samples are matched by offset if the code is identical, and otherwise by file
name and line. Lines that an edit moved are followed if both versions of the file are at hand.
Record the run before with *--embed-source* for that, or keep both checkouts beneath
*--source-dir*. Otherwise an edited file is compared as a whole, and a message names it.

Samples that fit no kernel, or several, are one entry. Those that could be a kernel's own widen
its interval, so that it does not seem to grow when they gain a name. If a run has no names, only
the whole runs are compared. If neither has, the gate also makes sure that no stretch of addresses
grew. Classes of wait are known for at least the 40 busiest kernels, if
both runs have their instructions. A wait whose cause is unknown is in no class.

# METHOD

## Correction

Each sample is weighted by its stream's period: the rate divided by the GPU's reference
clock, or the rate alone if a clock is unknown. Corrected counts are at the period of
the first stream of _BEFORE_. If a rate is unknown, all are taken to be equal.

A reason that one input does not count is left out of both runs. iaprof keeps an
unknown part of its samples, so against any other tool only its shares are compared.

## Noise

Samples come in records with counts of up to 255, so a total _n_ varies more than a
Poisson count. Its variance is taken as _d_ × _n_, where the dispersion _d_ is found
in two steps.

. Over a selection of the run's records, the sum of their samples squared is divided
  by the plain sum. _d_ is 1.5 times that, since one kernel's records can be larger
  than the run's. For other tools' files _d_ is assumed to be 16, or 64 for iaprof.
. Each kernel's 256 busiest instructions are tested in twos, for whether they split their
  samples between the runs alike. If they scatter more than _d_ explains, that kernel's _d_
  is raised to match, up to 255. This takes 12 instructions that both runs share. A kernel
  without them gets the median of the others, if there are at least three.

The interval of a change in samples is Wilson's, with a continuity correction, on the
_n_ / _d_ independent events of each run. That of a share is the normal one with
Agresti and Coull's adjustment. *--noise* is added to both in quadrature.

## Many comparisons

Among a hundred kernels, some always seem to have changed. So the intervals are
widened (Bonferroni) until all of one kind hold at once with 99% confidence. The kinds
are the run and its kernels, the shares, and the places. No growth under 4 to 5 times
*--noise* stands out, however long the runs are.

# WEAKNESSES

The names are those for *--accept*, and the values of *kind* in JSON. There, *blocks* tells
whether a weakness kept the gate from a verdict.

These give *Not checked*, and cannot be accepted:

[[ *Name*
:[ *When*
|  failed_command, failed_ranks
:  the command or a rank did not end with status 0
|  other_launches
:  extra launches make up over 2% of a run, or kernels are no longer launched and none took their place
|  not_comparable
:  a run has no samples, or only one is from iaprof
|  other_kernels
:  no kernel has samples in both runs
|  fixed_end
:  *--time* has an end, or *--duration* ended a recording
|  other_gpu
:  the models of the busy GPUs differ; the name also has a milder meaning below

These give *Inconclusive*, unless they are shown to be harmless or are accepted:

[[ *Name*
:[ *When*
|  drops
:  a run has drop windows, or a busy GPU gave no records
|  silence
:  the driver does not report resets, and a run gave no records for 0.5 s longer than the other; traces of version 1 and 2 do not note silences
|  incomplete
:  an input is damaged, cut short or lacks pieces, or a stream failed
|  unsampled_gpu
:  a GPU or a tile was skipped, or left out with *-d* or *--gt*
|  paused
:  a recording was delayed or paused, or *--time* has a start
|  open_end
:  a recording has no command, or ended before it
|  resets
:  a GPU was reset or hung, or *--count-suspect* counted records
|  other_clients
:  other processes used the GPU, or a kernel has samples but no launch; for shaders, also a display whose compositor was hidden, or unknown samples at addresses near theirs
|  short_launches
:  only one run has counts of launches, or they may be short; a short count is shown with "at least", and nothing is divided by it
|  less_parallel
:  fewer EUs or tiles were busy, or *record --gpu-time* shows more growth than the samples do
|  other_frequency
:  the GPU's frequency under load differs by over 2%; that ratio is the worst case
|  other_gpu
:  fewer tiles were sampled, or the records' layouts differ
|  other_tool, other_filter
:  the runs were collected or filtered differently
|  missing_counter
:  a reason with samples was left out
|  unknown_rates, unknown_loss
:  an input does not tell its rate, or whether samples were lost
|  no_names
:  a run has no kernel names
|  unnamed_samples
:  the samples that fit no kernel grew, or their share moved by over 2 points
|  unsure_pairs
:  a pairing is a guess, or the sum of several builds or kernels of one name fell
|  unpaired_kernels
:  a new kernel may be a vanished one that grew

Two more only explain the intervals, which already allow for them. With *few_samples* the noise
could hide a change of 10%, and with *limit_within_noise* the value of *--noise* hides growth well above the limit.

The gate cannot weigh what the recorder did not see. Without privilege, that includes other
users' processes; see *eustall-record*(1).

# EXIT STATUS

[[ 0
:[ compared, with no regression
|  1
:  failed, or *--fail-above* is inconclusive or not checked
|  2
:  wrong usage
|  3
:  compared, but an input was damaged or cut short
|  4
:  regression

The statuses 1 and 4 take precedence over 3.

# EXAMPLES

```
eustall record --embed-source -o old.eustall -- ./app
eustall record --embed-source -o new.eustall -- ./app-tiled
eustall diff old.eustall new.eustall
eustall diff old.eustall new.eustall -o diff.html
```

To compare two kernels of one run, read the first row of the kernels in this report:

```
eustall diff run.eustall run.eustall --pair gemm_naive=gemm_tiled
```

In CI, against a stored baseline:

```
eustall diff main.db branch.eustall --fail-above 5
```

# SEE ALSO

*eustall*(1), *eustall-analyze*(1), *eustall-formats*(7)
