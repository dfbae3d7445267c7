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
disassembled code, the arguments that the traces kept, and any source that was embedded. It is built under a temporary name and then renamed, and uses no
write-ahead log. As an input it is only read, and only its tables are used: views
and triggers in it never run.

The tables waits, operations, loops and work hold what eustall has worked out from the instructions
and the launches. When the database is an input, that is done anew, so a later release applies its own
analysis. Only the waits that iaprof gave are read back.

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

# ARGUMENTS AND REPLAYS

A kernel's _payload_ is the block of bytes in which the runtime gives it its arguments. These two tables
are what a replay starts from. They are read back and merged, so a report from a database equals that from
its traces. Databases of versions 1 and 2 have neither, and their kernels are replayed with assumed values.

*kernels.stage*, *kernels.shader_source*
	Only a shader has these. The stages from 1 to 10 are other, compute, vertex, tessellation
	control, tessellation evaluation, geometry, task, mesh, fragment and ray tracing. It was made
	by a Vulkan program (1), by Mesa's Vulkan driver (2), or for Mesa's OpenGL or OpenCL (3).
	*id_registers*, *linear_walk* and *points_to_payload* tell what the threads of a compute shader
	start with, and are NULL unless a dispatch of it was seen.

*payload_parts*
	The *offset*, *size_bytes* and *kind* of each part of a kernel's payload, from its module. The first
	kernels.inline_payload_bytes of it come in a register.

*picks*
	The launches whose arguments were captured. *launch* has the kernel, process and geometry, and
	*launches* is how many the pick stands for. *arguments* lists what was kept, by offset in the
	payload: in "24@16 32=00040000", the pointer at offset 24 lies 16 bytes into its cache line,
	and the four bytes at offset 32 are the number 1024. It is empty for a kernel that needs no
	argument, and NULL if they are unknown. Equal picks of one launch share a row, and *picks* counts them.

Where an OpenCL launch's global size is no multiple of its group's, launches.last_x, last_y or last_z has the
size of the last group in that dimension. Otherwise it is NULL. The view *geometries* counts such groups as whole.

launches.group_by_runtime is 1 if the runtime chose the size of the groups, 0 if the program did, and NULL if
that is unknown. In *geometries* it is also NULL if the launches of a shape differ in it.

A draw has a row of launches for each shader that it can run. All of them count it in launches.draws, which
is NULL for other launches, but only that of its first stage counts it in launches.launches and in
launch_times. So a sum of *launches* counts a draw once, and *draws* is not to be added up across
kernels. The views kernel_launches and stack_totals have both columns. In stack_totals, the draws whose
first stage has no samples have rows without a kernel_id.

The counts of launches are exact, and picks only divide them, for each kernel, process and GPU:

- Picks count if they lie in the piece and within *--time*, and not in a pause. If none does, others serve
  for those rows of launches whose picks all have the same arguments.
- The picks of a row of launches share its count, by the lengths of the runs that they were drawn from.
- If some rows have no pick, the picks share the count of all rows, provided that their mean number of
  work-items is within 10% of the true mean. Otherwise those rows have 0 in launches.has_picks, and only
  their geometry is known.

A replay chooses among at most 256 different launches of a kernel. Beyond that, one stands for several of like size.

These three tables have the results, which *eustall-symbols*(7) explains:

*operations*
	For an access: its *pattern*, with *stride_bytes*, *element_bytes*, *loop_invariant* and
	*bank_conflicts*; the *basis*, launch or assumed; and *unknown_because* if the pattern is unknown.
	*cache_lines*, *fewest_cache_lines* and *active_lanes* are means for one execution.
	*neighbours_use_rest* tells whether the messages beside it use what it skips. Of the *group_items*
	of a work-group, *active_items* ever run it. Here and in cause_totals, a 2D block has *width*,
	*rows*, *blocks* and *form*.

*loops*
	*turns* is the mean for one entry of one thread. The summary of one turn is in
	*instructions*, *flops*, *loaded_bytes*, *stored_bytes*, *multiplies*, *multiply_type*,
	*accumulators*, *prefetches*, *barriers*, *scratch_accesses*, *spills* and *live_registers*, as
	in *eustall-report*(5). Only JSON has the mix, the purposes, the shapes and a kernel's body.

*work*
	*flops*, *loaded_bytes* and *stored_bytes* are the means for one launch, and *unknown_because*
	says why one of them is NULL. The bytes are those asked of global memory, and not the traffic
	behind the caches.

The view geometries bounds the occupancy from streams.core_local_memory_bytes and kernels.barrier_count,
as *eustall-stalls*(7) describes.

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
