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

The report gives the change in samples of the whole run, what makes the comparison
weak, the change in each reason's share, and then the kernels, the new ones and the
vanished ones. Under a kernel are the shares that rose and fell most, and the places
that changed, if by more than the noise. Each change has an interval, and is called
*more*, *fewer*, or *noise* if its interval includes zero. Hints about either input go
to standard error.

# OPTIONS

*--fail-above* _PERCENT_
	Exit with 4 if the samples of the whole run or of a kernel grew by more than
	_PERCENT_, and by more than the noise. A new kernel may be a renamed one, so it
	counts only through the whole run. A weak comparison is still checked, but if
	the amounts cannot be compared at all, the status is 1.

*--noise* _PERCENT_
	How much equal runs differ on this machine however long they are, as a
	standard deviation. The default is 1. One pair of runs cannot show this:
	record the same program a few times, and give the spread of its totals.

*--format* *text*|*json*
	The JSON follows _share/eustall/schema/diff.schema.json_.

*--top* _N_
	List this many kernels, and places in each. The default is 10 kernels with 3
	places in text, and all in JSON. *--fail-above* always checks every kernel.

*--time* _A_,_B_; *--kernel* _GLOB_; *--exclude-drops*; *--count-suspect*
	Filter both runs, as in *eustall-analyze*(1).

*--module* _FILE_[@_ADDRESS_]; *--mesa-dump* _FILE_; *--asm-dir* _DIR_
	Name the code of both runs, as in *eustall-analyze*(1). If the runs need
	different files, make a database of each first.

*--own-code* _PART_, *--library-code* _PART_
	Say which source files are yours, as in *eustall-analyze*(1).

*-h*, *--help*
	Show the options.

# MATCHING

Kernels are matched by their full name, never by address. All code of one name is one
kernel. Within a kernel, samples are matched:

- by offset, if the code is identical in both runs;
- otherwise by file name and line number, if both runs have lines. Directories are
  ignored. An edit that adds lines shifts those below it, which then show as changes;
- otherwise not at all.

Samples that fit no kernel are one entry. If a run has no names, only the whole runs
are compared.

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
. The 256 busiest instructions that both runs share are tested in twos, for whether
  they split their samples between the runs alike. If the median test shows more
  scatter than _d_ explains, _d_ is raised to match, up to 255. This takes at least 12
  such instructions. Bare addresses are used here, and only here.

The interval of a change in samples is Wilson's, with a continuity correction, on the
_n_ / _d_ independent events of each run. That of a share is the normal one with
Agresti and Coull's adjustment. *--noise* is added to both in quadrature.

## Many comparisons

Among a hundred kernels, some always seem to have changed. So the intervals are
widened (Bonferroni) until all of one kind hold at once with 99% confidence. The kinds
are the run and its kernels, the shares, and the places. Under this model, at most 1 in
200 unchanged pairs fails, whatever _PERCENT_ is.

With 20 kernels, a growth of 20% stands out once a kernel has about 750 × _d_ samples,
and is caught almost always from 2,500 × _d_. No growth under 4 to 5 times *--noise*
stands out, however long the runs.

# WEAK COMPARISONS

These are the values of *kind* in JSON.

[[ *Code*
:[ *When*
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
:  failed, or *--fail-above* could not be checked
|  2
:  wrong usage
|  3
:  compared, but an input was damaged or cut short
|  4
:  regression; this takes precedence over 3

# EXAMPLES

```
eustall record -o old.eustall -- ./app
eustall record -o new.eustall -- ./app-tiled
eustall diff old.eustall new.eustall
```

In CI, against a stored baseline:

```
eustall diff main.db branch.eustall --fail-above 5
```

# SEE ALSO

*eustall*(1), *eustall-analyze*(1), *eustall-formats*(7)
