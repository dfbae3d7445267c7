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
	The same, and function, short_function.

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
	possible causes); the first also has offset and instruction.

*blame*
	Each wait's stalls, split evenly among its possible causes: kernel_id, offset,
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

*stacks*
	Each location as the frames of a flame graph.

The others are steps towards these.

# TABLES

*recordings*
	id, identity. One run on one host; the pieces of a split run share it.

*traces*
	One input: id, recording, piece, path, tool, host, kernel_release, note,
	started_unix_ns, start_ns, end_ns, complete, loss_known, exit_status, filter.
	Where loss_known is 0, having no windows does not mean that nothing was lost.
	Parts of one trace that were saved with different *--time* have a row each.

*arguments*
	trace, position, text. The recorded command.

*streams*
	One GT in one trace: id, trace, number, device_name, pci_id, pci_address,
	driver, gt, tile, layout, rate_cycles, reference_clock_hz; records,
	excluded_records, replayed_records, suspect_records, counted_suspect_records;
	busy_without_records_ns; failure, failed_ns; resets, engine_resets,
	full_resets, hangs; max_slices, max_subslices, max_eus, subslice_stride,
	eu_stride, slices_enabled_mask, xe_cores, eus, threads_per_eu; dispersion, the
	variance of a count over the count, as the sizes of the records give it.

*topology_slices*
	stream, slice, enabled, subslices_enabled_mask.

*topology_subslices*
	stream, slice, subslice, enabled, eus_enabled_mask, eus. Fused-off units have
	rows too.

*samples*
	location, stream, counts.

*timeline*
	stream, start_ns, end_ns, kernel, counts, by arrival time. Unless *--slice* sets
	it, the width is the smallest of 10, 20, 50, 100 ms and so on that gives at most
	200 slices. The kernel is NULL for bare addresses. Where a trace would have more
	than 4 million rows, its least sampled kernels count as NULL too.

*slice_samples*
	stream, start_ns, end_ns, location, counts. Filled only by *--slice*.

*xe_core_samples*
	stream, xe_core, samples, overflows. Only from the out-of-tree i915 driver.

*windows*
	stream, cause, start_ns, end_ns, inferred. Where data was lost. The cause is
	overflow, reset, suspect, restart, backlog, damage or truncation; a truncation
	has no end.

*events*
	trace, stream, kind, start_ns, end_ns, value, text. The kind is hang, pause,
	interval (value: ns), frequency (value: MHz; text: throttle reasons),
	other_client (value: pid; text: name) or rank_exit (value: status; text: rank).

*locations*
	id, kind, kernel, offset, recording, address. For code, the address is the
	lowest at which it was sampled.

*candidates*
	trace, identity, name, short_name, address, size_bytes, samples,
	concurrent_samples. The code that ambiguous samples fit.

*kernels*
	id, identity, has_code, symbol, name, short_name, size_bytes, simd_width,
	registers, spill_bytes, local_memory_bytes, threads_per_eu, max_threads_per_eu.
	Kernels from other tools have no code, and are the same if their names are.

*instructions*
	kernel, offset, size_bytes, text, function, file, line. The innermost position.

*inlined_calls*
	kernel, offset, depth, function, file, line. The calls outside it, from depth 1.

*waits*
	kernel, offset, reason, cause_offset. What an instruction may be waiting for.

*functions*
	id, name, short_name.

*files*
	id, path, digest, text. There is text only after *record --embed-source*.

*owned_notices*
	text, kind, trace, kernel, detail. Reports word a notice from its kind and detail.
	It is dropped when the trace or the kernel's listing that it is about is replaced
	by a better one.

*unreadable_inputs*
	path, error.

# EXAMPLES

```
eustall analyze run.eustall --db run.db
sqlite3 run.db 'SELECT kernel, line, stalls FROM cause_line_totals
                ORDER BY stalls DESC LIMIT 5'
```

_share/eustall/samples/queries.sql_ has more.

# SEE ALSO

*eustall*(1), *eustall-analyze*(1), *eustall-report*(5), *eustall-trace*(5)
