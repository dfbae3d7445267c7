eustall-db(5)

# NAME

eustall-db - the SQLite database behind every report, version 2

# DESCRIPTION

*eustall analyze --db* _FILE_ keeps the database from which its reports are made, so
any number in a report can be had with *sqlite3*(1), version 3.37 or later. The
database holds sums, not records. It is also an input, alone or merged with others,
and later releases read this version. A database of version 1 is upgraded as it is
read, and its file stays as it is; give it to *eustall analyze --db* for an upgraded
copy.

It has application_id 0x45555354 and user_version 2, and mode 0600, as it holds the
disassembled code. It is built under a temporary name and then renamed, and uses no
write-ahead log. As an input it is only read, and only its tables are used: views
and triggers in it never run.

*--time*, *--exclude-drops* and *--kernel* apply before the database is saved, and
are noted in traces.filter.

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

The first six each add up to all samples.

*totals*
	records, counts. One row.

*stream_totals*
	The columns of streams, threads (the capacity), counts.

*kernel_totals*
	kind, kernel_id, kernel, short_kernel, counts.

*function_totals*
	The same, and function, short_function. Here and in the next they are those of the
	site, and short_kernel is always the kernel's label.

*line_totals*
	As kernel_totals, and file_id, file, line.

*ip_totals*
	One row for each location: all of the above that name code, and location, ip,
	address, offset, instruction, misaligned (1 inside an instruction).

*attribution*
	samples, named, unknown, ambiguous, misaligned. One row.

*cause_totals*, *cause_line_totals*
	sbid and dist_acc stalls moved to the instruction or line that is waited for:
	kernel, reason, file, line, stalls, shared_stalls (from waits with several
	possible causes); the first also has offset, instruction, site, class and pattern.

*class_totals*, *loop_totals*
	The stalls that wait for each class of instruction, and the counts in each loop.

*blame*
	Each wait's stalls, shared among its possible causes: kernel_id, offset,
	reason, cause_offset (NULL if unknown), candidates, stalls.

*listing*
	Every instruction, sampled or not: kernel_id, offset, instruction, function,
	file, line.

*timeline_totals*
	stream, start_ns, end_ns, counts.

*stream_loss*
	stream, windows, affected_ns, sampled_ns.

*interruptions*, *pauses*, *overflows*
	Windows, pauses and hangs by stream; overflows with the interval in force.

*xe_core_balance*, *frequency_totals*, *other_processes*
	Context for each stream or trace.

*unit_totals*, *outliers*
	Each host and GPU, and those that stand out.

*recording_names*, *missing_pieces*
	For each recording, the origin that reports give its bare addresses, and how
	many of its earlier pieces are absent.

*notices*
	text. Each hint and caveat that reports show.

*kernel_launches*, *geometries*
	Each kernel's launches and GPU time, and each shape in which it was launched with
	the threads that it can keep on the GPU.

*stack_totals*
	Each kernel's samples, divided among the CPU stacks that launched it.

*stacks*
	Each location as the frames of a flame graph.

The others are steps towards these.

# TABLES

_tables.sql_ says what each table and column holds. Unless *--slice* sets it, the width of a slice in *timeline* is the smallest of 10, 20, 50,
100 ms and so on that gives at most 200 slices. Where a trace would have more than 4 million
rows there, its least sampled kernels count as NULL. Only the out-of-tree i915 driver fills
*xe_core_samples*.

# EXAMPLES

```
eustall analyze run.eustall --db run.db
sqlite3 run.db 'SELECT kernel, line, stalls FROM cause_line_totals
                ORDER BY stalls DESC LIMIT 5'
```

_share/eustall/samples/queries.sql_ has more.

# SEE ALSO

*eustall*(1), *eustall-analyze*(1), *eustall-report*(5), *eustall-trace*(5)
