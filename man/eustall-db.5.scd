eustall-db(5)

# NAME

eustall-db - the SQLite database behind every report, version 3

# DESCRIPTION

*eustall analyze --db* _FILE_ keeps the database from which its reports are made, so
any number in a report can be had with *sqlite3*(1), version 3.37 or later. The
database holds sums, not records. It is also an input, alone or merged with others,
and later releases read this version. A database of version 1 or 2 is upgraded as it is
read, and its file stays as it is; give it to *eustall analyze --db* for an upgraded
copy.

It has application_id 0x45555354 and user_version 3, and mode 0600, as it holds the
disassembled code and any source that was embedded. It is built under a temporary name and then renamed, and uses no
write-ahead log. As an input it is only read, and only its tables are used: views
and triggers in it never run.

The tables waits, operations and loops hold what eustall has worked out from the instructions. When
the database is an input, that is done anew, so a later release applies its own analysis. Only the waits
that iaprof gave are read back. In operations and cause_totals, a 2D block has the columns width, rows,
blocks and form.

*--time*, *--exclude-drops*, *--device* and *--kernel* apply before the database is saved, and
are noted in traces.filter.

A GPU that *eustall-analyze*(1) sets apart is kept, but no view counts it. Its rows are in
tables such as apart_streams, apart_samples and apart_windows, which have the columns of
streams, samples and windows, and exist only then. To query such a GPU with the views, save a
copy with *--device*.

For an input that could not be read, the database keeps the path and the directory in which
it was looked for.

The installed files _share/eustall/schema/tables.sql_ and _views/\*.sql_ define every
column, with comments; *.schema* in *sqlite3*(1) shows them too. The tables are the
format. Views are made anew by each release, which may add to them.

# CONVENTIONS

_Counts_ stands for eleven columns: *samples*, and the reasons that it sums: active,
sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep and other. See
*eustall-stalls*(7).

NULL means that the input cannot tell. Times are nanoseconds since the run's
sampling began. An address is the 64 bits of a byte address as a signed integer;
*printf('0x%x', address)* shows it.

A _location_ is an offset in a kernel, or a bare address of one recording. Its
*kind* is code, unknown (it fits no code) or ambiguous (it fits several pieces).
Kernels are the same if their code is, wherever it was loaded.

# VIEWS

These are the ones to start from. The others are steps towards them.

[[ *For*
:[ *Views*
|  All samples, each divided its own way
:  totals, stream_totals, kernel_totals, function_totals, line_totals, ip_totals
|  How many samples have a name
:  attribution
|  What the stalls wait for
:  cause_totals, cause_line_totals, class_totals, blame
|  Code
:  listing, loop_totals, stacks
|  Launches
:  kernel_launches, launch_means, geometries, stack_totals
|  Time
:  timeline_totals, interruptions, pauses
|  Loss
:  stream_loss, overflows, missing_pieces
|  Context
:  xe_core_balance, frequency_totals, other_processes, notices
|  Hosts and GPUs
:  unit_totals, outliers, recording_names

Unless *--slice* sets it, a slice of the timeline is the shortest of 10, 20, 50, 100 ms and so
on that gives at most 200 slices. Where a trace would have more than 4 million rows there, its
least sampled kernels have NULL for their kernel.

# EXAMPLES

```
eustall analyze run.eustall --db run.db
sqlite3 run.db 'SELECT kernel, line, stalls FROM cause_line_totals
                ORDER BY stalls DESC LIMIT 5'
```

_share/eustall/samples/queries.sql_ has more.

# SEE ALSO

*eustall*(1), *eustall-analyze*(1), *eustall-report*(5), *eustall-trace*(5)
