eustall-diff(1)

# NAME

eustall-diff - tell whether a change helped, by comparing two runs

# SYNOPSIS

*eustall diff* _BEFORE_ _AFTER_ [_OPTION_]...

# DESCRIPTION

_BEFORE_ and _AFTER_ are each a trace, a database, or another tool's profile (see
*eustall-formats*(7)). One may be *-*. To compare whole jobs, first merge each with
*eustall analyze --db*.

Samples are taken at a fixed period while the GPU has work, so for the same work, fewer
samples mean less time on the GPU. Both runs must do the same work: two recordings of a
fixed *--duration* tell only how the shares moved.

If a command or a rank failed, or the kernels were not launched equally often, the report
says so first, and draws no conclusion about speed. Then it gives the change in samples of
the whole run, what makes the comparison weak, the change in each reason's share, and the
classes of wait that grew or shrank. The kernels follow, and then the new and the vanished
ones. Under a kernel that changed are its samples per launch, and the classes, shares and
places that moved most.

Each change has an interval, and is called *more*, *fewer*, or *noise* if its interval
includes zero. Hints about either input go to standard error.

# OPTIONS

*--fail-above* _PERCENT_
	Check that nothing grew by more than _PERCENT_, and give the verdict as the exit
	status. See THE GATE.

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

# THE GATE

*--fail-above* checks the whole run and each kernel that both runs have. A kernel is checked
by its samples per launch, if those are known and *--pair* does not name it. A new kernel counts only through the whole run.
There are four verdicts.

*Regression*, status 4
	Something grew by more than the limit, and its interval excludes zero.

*Passed*, status 0
	Nothing regressed, and the run and its main kernels are shown to be within the limit,
	give or take what *--noise* leaves open however long the runs are. The report gives
	that margin, which is about 5% by default. A main kernel has 5% of either run.

*Inconclusive*, status 1
	For the run or a main kernel, a regression can be neither shown nor excluded. The
	report says about how many times as long both runs must be, or that the obstacle is
	lost or unnamed samples. A drop window counts as if it had lost everything, at the
	highest rate that any tile shows in either run, and all from the kernel being checked.
	A run that is cut short may have lost any amount. A minor kernel makes the verdict
	inconclusive only if loss alone keeps its regression from being shown.

*Not checked*, status 1
	The amounts say nothing about speed. A command or a rank failed, a run has no samples,
	or extra launches account for more than 2% of a run. That includes kernels that are no
	longer launched, unless new ones take their place. Nor is the limit checked if the runs
	have no kernel in common, if they are from different models of GPU, if *--time* has an
	end, or if *--duration* ended a recording (traces of version 1 do not tell that).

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
. They have the same name, and the same code or else the same size and resources. This keeps
  builds of one name apart.
. They are lambdas of one function with the same size and resources, or the source of both
  runs shows that they start at the same line. So a new lambda, which renumbers the others,
  does not mix them up.
. They have the same name. All builds that are left of one name are compared as one kernel.
. They start at the same line of a file, or each is the only lambda of its function.
. Each is the only kernel that a certain line or function launches. This needs *record -g*.

Within a kernel, samples are matched by offset if the code is identical, and otherwise by file
name and line. Lines that an edit moved are followed if both versions of the file are at hand.
Record the run before with *--embed-source* for that, or keep both checkouts beneath
*--source-dir*. Otherwise a shifted line shows as a change.

Samples that fit no kernel, or several, are one entry. Those that could be a kernel's own widen
its interval, so that it does not seem to grow when they gain a name. If a run has no names, only
the whole runs are compared. Classes of wait are known for at least the 40 busiest kernels, if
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

# WEAK COMPARISONS

These are the values of *kind* in JSON.

[[ *Code*
:[ *When*
|  failed_command, failed_ranks
:  the command or a rank did not end with status 0
|  other_launches
:  the numbers of launches show different work
|  not_comparable
:  a run has no samples, or only one is from iaprof
|  unknown_rates
:  a sampling rate is unknown
|  unknown_loss
:  an input cannot tell whether samples were lost
|  few_samples
:  the noise could hide a change of 10%
|  limit_within_noise
:  *--noise* hides growth well above *--fail-above*
|  drops
:  a run has drop windows; what they lost is unknown
|  incomplete
:  an input is damaged, cut short or lacks pieces, or a stream failed
|  paused
:  a recording was paused
|  other_clients
:  other processes used the GPU
|  missing_counter
:  a reason with samples was left out
|  other_gpu
:  the model or the number of busy tiles differs
|  other_kernels
:  no kernel has samples in both runs
|  fixed_end
:  *--time* has an end, or *--duration* ended a recording
|  other_tool, other_filter
:  the runs were collected or filtered differently
|  no_names
:  a run has no kernel names
|  unnamed_samples
:  the share that fits no kernel moved by over 2 points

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
