eustall-formats(7)

# NAME

eustall-formats - other tools' files that eustall reads

# DESCRIPTION

*eustall analyze*, *annotate* and *diff* take the profiles of unitrace, intel_monitor
and iaprof as they take a trace. The format is recognised by content. IGT's records go
through *eustall-import*(1) first.

```
eustall analyze app.metrics.4242.csv -o report.html
eustall diff before.csv after.csv
```

A file counts once beside its copies, also those that were saved another way or sorted. Files
that differ in a count, a name, an instruction, a device or a process are different runs.

# KERNELS WITH ONE NAME

One name can stand for several builds, as when Triton tunes a kernel. Kernels of one name are
summed, unless they have different instructions or source lines at one offset. Those stay
apart, within a file and between files, under labels such as _scale#2563_. So do two kernels
that unitrace lists for one process, unless they agree about an offset.

Before late 2026, unitrace did not say which rows belong to which kernel of a name. They are
summed. If an offset then occurs twice in a table, the report says that kernels share a name.

# WHAT THE FILES CANNOT TELL

No format has the sampling rate, the GPU model or a mark where samples were lost, and
eustall takes no times from any. Reports show these as unknown, never as "no drops".
A counter that a file lacks is unknown too, not zero.

[[ *Tool*
:[ *Position*
:[ *Source*
:[ *Also*
|  unitrace
:  kernel and offset
:  since late 2026
:  has only known kernels
|  intel_monitor
:  address
:  no
:  has no names
|  iaprof
:  kernel and offset
:  file and mnemonic
:  keeps 1 record in 100

# UNITRACE

From *unitrace --stall-sampling*: a file, or console output with the table in it. A
banner *=== Device #*_N_ *Metrics ===* starts each device, which becomes a stream.
Tables of other metrics are passed over; a file with only those is an error.

[[ *Since*
:[ *A row starts with*
|  2023-12
:  _name_!_0xoffset_, without quotes
|  2024-03
:  "_name_", _0xoffset_, and ends with a separator
|  2024-12
:  "_name_", _0xoffset_
|  2025-02
:  "_name_", _offset_ in hexadecimal without 0x
|  late 2026
:  source, offset, instruction and dependencies; each kernel has its own table

[[ *Column, before [Events]*
:[ *Reason*
|  Active
:  active
|  SbidStall
:  sbid
|  SendStall
:  send
|  DistStall
:  dist_acc
|  PipeStall
:  pipestall
|  SyncStall
:  sync
|  ControlStall
:  control
|  InstrFetchStall
:  inst_fetch
|  PSDepStall, or Tdr
:  ps_dep; absent on PVC
|  OtherStall
:  other

Until November 2025, rows from Xe2 have nine counts under ten names. Their *other* is
unknown.

# INTEL_MONITOR

From Mesa's *intel_monitor -e*: the columns *offset*, ten that end in *\_count*, and
*sum*. The offset is a byte address. *sum* is checked against the counts.

# IAPROF

The tab-separated lines of releases since March 2026. All intervals are summed. A
kernel without a symbol gives bare addresses. Named kernels keep their CPU stacks. The output of earlier releases has the
same number of fields with other meanings, and is an error.

By default iaprof keeps 1 record in 100, and the file does not say so. Its shares are
meaningful; its counts can only be compared with those of another iaprof run.

# SAVED AND EDITED FILES

These give the same result as the file that the tool wrote:

- UTF-8 or UTF-16 with a byte-order mark; LF, CRLF or CR; blank rows
- console text before, after or between the rows; a title; a row of totals
- another letter case, other orders of columns, and columns of your own
- semicolons or tabs, quotes around cells, empty cells at the end of a row
- names that a spreadsheet split at their commas
- counts such as 12,345 or 12.345 or 12345.00

These are errors that name the line:

- a row that is cut off, or that other output ran into
- an offset that a spreadsheet took for a number, such as 1e8 shown as 1.00E+08 or
  100000000; open such a file with that column as text
- a count that is empty, rounded (1.23E+11) or ambiguous (8.000)
- a counter that eustall does not know, a column given twice, or a wrong *sum*

Three things leave no mark in a file. One is a cut between two rows, so reports say that loss is unknown. One is a cut
within the last count of a row that has no padding: if a file ends there without a line
break, the report says so. The last is an offset without 0x that a spreadsheet turned
into another valid one, as 10e0 into 10. The report warns of that if the rows have lost
their padding and some offset is 1000 or more.

# LIMITS

[[ *What*
:] *Limit*
|  Text before the first table or sample
:  64 MiB
|  A line
:  4 MiB
|  A name
:  1 MiB
|  Devices
:  256
|  Distinct positions
:  4,194,304
|  Distinct texts, and dependencies
:  8,388,608 each
|  The sum of all counts
:  2^63 - 1

# SEE ALSO

*eustall*(1), *eustall-analyze*(1), *eustall-diff*(1), *eustall-import*(1)
