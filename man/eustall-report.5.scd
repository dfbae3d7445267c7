eustall-report(5)

# NAME

eustall-report - the JSON, CSV, folded, pprof and trace-event reports

# DESCRIPTION

*eustall-analyze*(1) writes all of these from the same sums, so they agree
with each other and with the views of *eustall-db*(5). Names come from traces and other files, and stay
text in each format: invalid UTF-8 becomes U+FFFD, and nothing in a name can act
as markup, a formula, a separator or an escape sequence.

# JSON

One object, described by _share/eustall/schema/report.schema.json_.
Keys may be added without a new *version*.

Counts are exact integers, which can exceed 2^53. Addresses, offsets and masks are
strings of 0x and hexadecimal digits; addresses count bytes. Keys that end in *\_s*
are seconds from the moment that the trace's sampling began. What the input cannot
tell is null, never 0 or []. "Counts" below stands for *reasons*, an object with
the ten reasons of *eustall-stalls*(7), and *samples*, their sum. Rankings are in
full and start with the largest; *--top* cuts each of them.

*format*, *version*
	"eustall-report" and 1.

*traces*
	One for each input file, or trace in a database: *id*, *path*, *tool*, *host*,
	*kernel_release*, *command*, *exit_status*, *note*, *started* (UTC),
	*start_s*, *end_s*, *duration_s*, *complete*, *loss_known*, and *filter*, the
	options that left samples out. The pieces of a split run share a *recording*
	and differ in *piece*.

*streams*
	One for each tile of each GPU in each trace: *id*, *trace*, *number* within
	the trace, *gt*, *tile*, *layout*, *rate_cycles*, *reference_clock_hz*, counts,
	*samples_per_xe_core* and *samples_per_eu* (of the enabled ones), and:

	- *records*; *excluded_records*, left out by *--exclude-drops*; and
	  *replayed_records*, left out because a reset mixed old ones in
	- *suspect_records*, left out because there may have been such a reset; with
	  *--count-suspect* they are *counted_suspect_records* instead
	- *busy_without_records_s*, work of the GPU for which no records came, or null
	  if none was seen
	- *device*: *name*, *pci_id*, *pci_address*, *driver*, and the *index* for *--device*
	- *topology*: *xe_cores*, *eus*, *threads_per_eu*, *threads*, *max_slices*,
	  *max_subslices*, *max_eus*, *subslice_stride*, *eu_stride*,
	  *slices_enabled_mask*, and *slices*, each with *slice*, *enabled*,
	  *subslices_enabled_mask* and *subslices*, each of those with *subslice*,
	  *enabled*, *eus_enabled_mask* and *eus*
	- *xe_core_samples*, where records name their Xe-core: *xe_core*, *samples*,
	  *overflows*
	- *failure* and *failed_s*, if it could not be opened or ended early
	- *resets* of any kind that were seen, *engine_resets*, *full_resets*, *hangs*
	- *sampled_s*, the duration without pauses, and *affected_s*, the part of it
	  in drop windows

*totals*
	*records* and counts. A reason that only some inputs count is summed over those.

*attribution*
	The samples that are *named*, *unknown* (they fit no code) or *ambiguous* (they
	fit several pieces), which add up to the total; those of the named that are
	*misaligned*, inside an instruction; and *unknown_share*, *ambiguous_share* and
	*misaligned_share*, from 0 to 1.

*trust*
	The statements of the text report: *text*, *severity* (good, note or warning)
	and *topic*: loss, lossy_hosts, lossy_streams, advice, excluded, incomplete,
	pieces, unreadable, failure, reset, suspect, busy, silence, restart, samples, rates,
	unknown, ambiguous, misaligned, unlaunched, launches_missing, untimed, other_processes,
	shared_addresses, doubtful_gpus, other_gpus, exit_status, failed_ranks, throttling, frequency, pause,
	launch_times, imbalance,
	xe_core_overflow or outliers.

*findings*
	Up to five: *kind*, *class*, *statement*, *evidence*, *explanation* (what the code
	shows), *summary* (of its loop, in words), *cure* and its stable name *cure_id* (null if the
	evidence points to none), *samples*, and where to look:
	*kernel_id*, *kernel*, *offset*, and the *file*, *line* and *column* of the site. *eustall-cures*(7) has
	the rules. The wording of sentences is no contract.

*kernels*
	Those with samples: *id*, *name*, *short_name*, a unique *label*, *symbol*, counts, *size_bytes*,
	*simd_width*, *registers*, *spill_bytes*, *local_memory_bytes*, *threads_per_eu*
	(what the registers leave), *max_threads_per_eu* and *barrier_count* (of a group; null also
	for none). Different code can have one name. They add up to the named samples.

	Its *origin* is what it was written in: opencl, sycl, sycl_tla, triton, openmp (in C or
	C++), fortran or shader. It is library for code that you cannot edit, and null if nothing
	tells. *eustall-symbols*(7) explains it under ORIGINS.

	A shader counts as a kernel, and a fragment shader as one for each SIMD width. Its *stage* is
	compute, vertex, tessellation_control, tessellation_evaluation, geometry, task, mesh, fragment
	or ray_tracing, or other where only its code is known. Other kernels have null.

	A kernel also has its *launches*, *samples_per_launch*, the *timed_launches* among
	them with their *gpu_time_s*, and its *geometries*. Each of those has *group_size*,
	*group_count*, *local_memory_bytes*, *threads* and *launches*; *resident_threads*,
	the most that can be on the GPU at once, of its *capacity_threads*; *limited_by*
	(launch, local_memory, barriers, registers, group_size, or null if it can fill the GPU);
	*lane_share*, the part of the SIMD lanes that have a work-item; and *group_by_runtime*, which
	is true if the runtime chose the group's size and false if the program did. It is null if
	that is unknown, or if the launches differ. See *eustall-record*(1).

	A draw is one launch, which the shader of its first stage counts. Every shader that it can
	run counts it in *draws*, so do not add those up. A fragment shader thus has 0 *launches*,
	and its *samples_per_launch* are for one of its draws. Which of its widths ran is not known.
	*draws* is null for other kernels, and draws have no geometries. A shader has null *launches*
	if none was seen, as for the driver's own, for ray tracing, and on OpenGL and rusticl.

	Its *body* has the keys of a loop's summary, for one thread from start to end. It is null
	unless the whole kernel was disassembled.

	Its *work* is the mean for one launch: *flops*, *loaded_bytes* and *stored_bytes*, with
	*unknown_because* if one of them is null. After *record --gpu-time*, it has the rates
	*flops_per_s* and *bytes_per_s*, and the *published_bytes_per_s* of the memory.
	*eustall-stalls*(7) explains these under WORK, and the reasons under UNKNOWNS.

	If any input may lack launches, *launches_exact* is false. Every count of launches in the
	report is then a lower bound, and *samples_per_launch* is null. Unsampled kernels, processes,
	stacks and ranges have *launches_exact* too.

*unsampled_kernels*
	Those that were launched but have no samples: *name*, *short_name*, *launches*,
	*draws*, *timed_launches*, *gpu_time_s*.

*processes*
	Who launched where: *trace*, *pid*, *rank*, *pci_address*, *tile*, *launches*.

*stacks*
	After *record -g*, each kernel's CPU stacks: *frames* (outermost first), *kernel_id*,
	*launches*, *samples*, the innermost ITT *range*, and the *function*, *file* and *line*
	of the innermost call in your own code. The samples are *estimated* if the kernel has
	several stacks, and *shared_by* then says by what: gpu_time, threads or launches.
	Where launches may be missing, an only stack is *estimated* too, and the samples of a
	kernel with several stacks are not shared: they have one entry without frames.

	Vulkan's labels are ranges, and are the only frames without *-g*. A shader's stacks also
	have its *draws*, by which its samples are shared, however large each draw was. Only shaders with
	samples have stacks, so their *launches* lack the draws whose first stage has none.

*ranges*
	Only with *--by range*: *name*, *launches*, *samples*, *estimated*. Ranges without samples are
	left out. The launches are those of kernels with samples, and all of the range's draws.

*functions*, *lines*
	Only with *--by function* or *--by line*: *kernel_id*, *kernel*, counts, and
	*name*, or *file* and *line*. Inlined code counts for its site.

*loops*
	Those with samples: *kernel_id*, *kernel*, *file*, *line*, *site*, *start_offset*,
	*end_offset*, *depth* and counts, which include those of inner loops. *turns* is the mean
	for one entry of one thread. *active_items* and *group_items* are as for an access.
	A loop is *hot* if it has a tenth of its kernel's samples, apart from the hot loops in it.

	The rest is its summary, for one turn of one thread and with its inner loops:
	*instructions*, *flops*, *loaded_bytes*, *stored_bytes*, *multiplies* (matrix instructions)
	with their *multiply_type* and *accumulators*, *prefetches*, *barriers*, *scratch_accesses*
	with the *spills* among them, and *live_registers*. *mix* divides the instructions into
	*matrix*, *float*, *double*, *integer*, *dp4a*, *math*, *conversion*, *move*, *scalar*, *load*,
	*store*, *prefetch*, *local*, *atomic*, *scratch*, *branch* and *other*. *purposes* counts those
	for an *address*, a *running_sum*, *reordering*, *unpacking*, a *division* or a
	*long_division*. *block_shapes* has up to four shapes of 2D loads, those with the most bytes
	first, each with *width*, *rows*, *blocks*, *form*, *element_bytes* and *loads*.
	*eustall-symbols*(7) explains these under SUMMARIES.

*classes*
	Only with *--by class*: *kernel_id*, *kernel*, *class*, *stalls*, *shared_stalls* and
	*source_stalls*.

*ips*
	Every location: *ip*, counts, *kind* (code, unknown or ambiguous), *misaligned*,
	*kernel_id*, *kernel*, *offset*, *function*, *file*, *line*, *instruction*, and
	*waits_on*, its possible causes, each with *reason*, *offset*, *file*, *line*,
	*instruction* and *for_sources*. The file and line are the innermost ones, and *site* has
	the *file*, *line* and *column* in your own code. All are null where the compiler's line is not
	trusted, as *eustall-symbols*(7) explains. Code that was loaded at several addresses has the lowest. A
	bare address has a *recording*, since it means nothing in another.

*causes*, *cause_lines*
	The sbid and dist_acc stalls of all kernels, moved to the instruction or line
	that they wait for: *kernel_id*, *kernel*, *reason*, *file*, *line*, *stalls*,
	and in *causes* also *offset* and *instruction*. *shared_stalls* is the part
	from waits that have other possible causes. Stalls without a known cause have a
	null position. The lines of *cause_lines* are those of the sites.

	A cause also has its *site*, its *class*, the *source_stalls* that wait only until it has
	read its operands, the offset of its *loop*, and that of the first load of its *flight*.
	A load, store, prefetch or atomic has an *access*, which has:

	- its *pattern*, and *unknown_because* if that is unknown
	- its *basis*: launch if the recorded arguments lead there, assumed if values or a path
	  were assumed, and null if it was not replayed
	- *element_bytes*, and *stride_bytes*, which is null if it varies or an assumed argument
	  sets it
	- *row_lanes* if the pattern is that of one row of the work-group, and *assumed_width* if
	  the group's shape matters and is not known
	- in global memory, the *cache_lines* that one execution touches and the
	  *fewest_cache_lines* that would hold its bytes, both as means; and if those differ,
	  *neighbours_use_rest*
	- in local memory, *bank_conflicts*: how many times as long it takes by the milder of two
	  models, so 1 for none, and null if only one model has a conflict
	- *active_lanes*, the mean for one execution; and of a work-group's *group_items*, the
	  *active_items* that ever run it
	- *loop_invariant*
	- for a 2D message, a *block*, with its *width* in elements, its *rows*, its number of
	  *blocks*, and its *form*: plain, vnni or transposed. The three numbers are null where
	  the shape is computed.

*candidates*
	The code that ambiguous samples fit, once for each *address* at which it began:
	*name*, *short_name*, *size_bytes*, those *samples*, and the *concurrent_samples*
	among them, for which another candidate was loaded at the same time. A sample counts
	for up to 8 candidates.

*drop_windows*
	The narrowest intervals known to contain a loss: *stream*, *start_s*, *end_s*
	(null for a truncation), *inferred* (true for a reset that the driver did not
	report) and *cause*: overflow, reset, suspect, restart or backlog, which
	*eustall-record*(1) explains, or damage or truncation.
	Touching windows of one stream and cause are merged. The
	list is null if no input can tell; with mixed inputs, see *loss_known*.

*pauses*
	When sampling was off on request: *trace*, *stream* (null for all), *start_s*,
	*end_s*.

*events*
	*trace*, *stream*, *start_s*, *end_s*, *value*, *text* and *kind*: hang; interval
	(the new time between reads in ns, and why); frequency (MHz, and the throttle
	reasons); other_client (the pid and name of another process); rank_exit (the
	status of a rank that failed, and its number in the job); deadline (*--duration*
	ended the recording).

*slices*
	Only with *--slice*: *stream*, *start_s*, *end_s*, *ip*, *kernel_id*, *kernel*,
	*offset* and counts.

*hosts*, *gpus*
	*host*, for a GPU *pci_address*, how many *streams*, *failed_streams* and drop
	*windows* it has, and counts.

*other_gpus*
	The GPUs that are set apart, which nothing else counts: *host*, *pci_address*, *index*,
	*name*, counts, and the *processes* that used them, each with *pid* and *name*.

*outliers*
	Hosts and GPUs that stand out: *host*, *pci_address* (null for a host),
	*measure*, *value* and *typical*, the median. The measure is a reason's share, or
	load: the samples of an average Xe-core, scaled to rate 1004.

*unreadable_inputs*, *notices*
	The *path* and *error* of inputs that were left out; hints, as strings.

# CSV

One ranking, chosen by *--by* and cut by *--top*, with a header row. Each has
*samples* and the ten reasons, and adds up to the totals. Text is quoted, and an
empty field is unknown.

[[ *--by*
:[ *Other columns*
|  ip (default)
:  ip, kind, kernel, offset, function, file, line, instruction, origin, site_file, site_line
|  line
:  kind, kernel, file, line
|  function
:  kind, kernel, function
|  kernel
:  kind, kernel, simd_width, registers, spill_bytes, local_memory_bytes, threads_per_eu, launches
|  loop
:  kernel, file, line, start_offset, end_offset, depth

Each of these also has the kernel's label. Loops nest, so they do not add up. *--by class* gives
kernel, class, stalls, source_stalls and label. *--by stack* gives function, file and line, and *--by range* the range. In place of the
reasons, both have launches and estimated, and they leave out the samples that are in no kernel.
Where there are launches, the column launches_exact follows these. It is 0 if they may be short.
*--by kernel* ends with stage and draws, as in JSON. It reads no instructions, so it lacks
the registers and spills of a shader for which Mesa gave no statistics.

With several recordings, *origin* says whose a bare address is: the host, and the file
where that is not enough.

Text that starts with =, +, - or @, or has one of them after a semicolon, gets an
apostrophe there. Control characters become U+FFFD.

# FOLDED STACKS

For _flamegraph.pl_ and speedscope: a line for each stack, with the CPU frames of the
launch if they are known, the kernel's label, the functions from the outermost to the site, its source line (or else the offset) and the
reason.

```
gather_sum;squash;kernels.cl:43;dist_acc 1204
[unknown];0xffbe0aa0;sbid 31
```

*--by kernel* and *--by function* end the stacks earlier, and *--by ip* adds the
offset. With several recordings, a bare address has its origin as a frame before it.
*--top* has no effect. Semicolons in names become colons, and control
characters U+FFFD.

Neither CSV nor folded stacks have room for drop windows, failed streams, missing
pieces, missing launches or hints, so *eustall analyze* tells of those on standard error.

# PPROF

A compressed profile for *go tool pprof* and the viewers that read its format. It has the
stacks of the folded format, with the reason also as the label *reason*, so
*-tagfocus=reason=sbid* shows one reason.

# TRACE EVENTS

Trace Event JSON, for Perfetto. Each stream is a process, with its id plus 1 as the
pid. It has a counter for each reason, whose value is the samples that arrived in
a time slice (see *--slice*); a counter for the frequency; and a track of slices for
each cause of drop windows, for pauses and for hangs. Every trace starts at time 0.
A stream without times is shown as one slice of a second, and its name says so.
The name also says why a stream failed.

A further track of each stream names the busiest kernel of each time slice. Each process
that launched kernels has tracks for its launches, at their times of submission, and for
the first ITT ranges that held one. If launches may be missing, the names of those tracks say so.
A draw appears once, under the shader of its first stage. Vulkan's labels have no times, and so no track.

# EXAMPLES

```
eustall analyze run.eustall -o run.json -o run.csv -o run.trace.json
eustall analyze run.eustall --format folded | flamegraph.pl > run.svg
```

# SEE ALSO

*eustall-analyze*(1), *eustall-db*(5), *eustall-stalls*(7)
