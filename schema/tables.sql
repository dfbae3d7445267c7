-- The tables of an eustall database; eustall-db(5) describes them.
-- Times are nanoseconds since the run's sampling began. NULL means that the input cannot tell.

-- One run on one host. The pieces of a split run share it.
CREATE TABLE recordings (
	id INTEGER PRIMARY KEY,
	identity TEXT NOT NULL UNIQUE,
	former_identity TEXT -- of imported data: the one that versions 1 and 2 gave it
) STRICT;
CREATE INDEX recordings_by_former_identity ON recordings (former_identity);

-- One input file.
CREATE TABLE traces (
	id INTEGER PRIMARY KEY,
	recording INTEGER NOT NULL REFERENCES recordings,
	piece INTEGER NOT NULL,
	path TEXT NOT NULL,
	tool TEXT NOT NULL, -- eustall, unitrace, intel_monitor or iaprof
	host TEXT,
	kernel_release TEXT,
	note TEXT,
	started_unix_ns INTEGER,
	file_unix_ns INTEGER, -- only without that: when the input file was last written
	start_ns INTEGER, -- the stretch that the counts cover, which --time narrows
	end_ns INTEGER,
	complete INTEGER, -- 0 if damaged or cut short
	loss_known INTEGER NOT NULL, -- if 0, having no windows does not mean that nothing was lost
	exit_status INTEGER,
	filter TEXT, -- the options that left samples out, as typed
	launches_known INTEGER NOT NULL DEFAULT 0, -- if 0, having no launches does not mean that there were none
	launches_timed INTEGER NOT NULL DEFAULT 0, -- whether it was recorded with --gpu-time
	launches_missing INTEGER NOT NULL DEFAULT 0, -- if 1, counts of launches may be short
	stray_share REAL -- only after --kernel: that of unknown samples among those near shaders, before it
) STRICT;
-- A piece has several rows if --time has cut it into parts that do not overlap.
CREATE INDEX traces_by_piece ON traces (recording, piece);

CREATE TABLE arguments (
	trace INTEGER NOT NULL REFERENCES traces,
	position INTEGER NOT NULL,
	text TEXT NOT NULL,
	PRIMARY KEY (trace, position)
) STRICT, WITHOUT ROWID;

-- One GT (tile) of one GPU in one trace.
CREATE TABLE streams (
	id INTEGER PRIMARY KEY,
	trace INTEGER NOT NULL REFERENCES traces,
	number INTEGER NOT NULL, -- within its trace
	device_name TEXT,
	pci_id INTEGER,
	pci_address TEXT,
	driver TEXT,
	gt INTEGER,
	tile INTEGER,
	layout TEXT,
	rate_cycles INTEGER,
	reference_clock_hz INTEGER,
	records INTEGER, -- those behind the counts
	excluded_records INTEGER, -- left out by --exclude-drops
	replayed_records INTEGER, -- in reads that held old ring contents after a reset; never counted
	failure TEXT, -- why the stream could not be opened, or ended early
	failed_ns INTEGER,
	resets INTEGER, -- all that were seen, of any kind
	engine_resets INTEGER,
	full_resets INTEGER,
	hangs INTEGER,
	max_slices INTEGER,
	max_subslices INTEGER,
	max_eus INTEGER,
	subslice_stride INTEGER,
	eu_stride INTEGER,
	slices_enabled_mask TEXT,
	xe_cores INTEGER, -- enabled
	eus INTEGER, -- enabled
	threads_per_eu INTEGER,
	dispersion REAL, -- of some records, the sum of their samples squared over the plain sum
	suspect_records INTEGER, -- left out because they may be a replay
	counted_suspect_records INTEGER, -- the same, but counted with --count-suspect
	busy_without_records_ns INTEGER, -- work that the driver's counters showed; NULL if none was seen
	device_index INTEGER, -- by which --device knows its GPU
	-- kernels: the command had code on its GPU; command: the driver's counters showed it at work
	-- there. Without either: others, if other processes account for all samples; nobody, if there
	-- was no work; or else unknown. NULL if the trace cannot tell where the command worked.
	work_of TEXT,
	-- Where the driver hides resets, the longest stretch at an end of sampling in which no records
	-- came and nothing showed the tile idle. A reset can have stopped the stream there.
	silence_start_ns INTEGER, silence_end_ns INTEGER,
	other_busy_ns INTEGER, -- the work of other processes on its GPU; NULL if none was measured
	gpu_is_partial INTEGER, -- 1 if record --gt left out another tile of its GPU
	core_local_memory_bytes INTEGER, -- what the groups on one Xe-core share, as the firmware gives it
	UNIQUE (trace, number)
) STRICT;

-- Every slice and subslice (Xe-core) up to the maxima, fused-off ones included.
CREATE TABLE topology_slices (
	stream INTEGER NOT NULL REFERENCES streams,
	slice INTEGER NOT NULL,
	enabled INTEGER NOT NULL,
	subslices_enabled_mask TEXT NOT NULL,
	PRIMARY KEY (stream, slice)
) STRICT, WITHOUT ROWID;

CREATE TABLE topology_subslices (
	stream INTEGER NOT NULL REFERENCES streams,
	slice INTEGER NOT NULL,
	subslice INTEGER NOT NULL,
	enabled INTEGER NOT NULL,
	eus_enabled_mask TEXT NOT NULL,
	eus INTEGER NOT NULL,
	PRIMARY KEY (stream, slice, subslice)
) STRICT, WITHOUT ROWID;

-- Only where records name their Xe-core: slice * max_subslices + subslice. Enabled ones that
-- gave no record have a row of zeros.
CREATE TABLE xe_core_samples (
	stream INTEGER NOT NULL REFERENCES streams,
	xe_core INTEGER NOT NULL,
	samples INTEGER NOT NULL,
	overflows INTEGER NOT NULL, -- reads in which this Xe-core's ring had overflowed
	PRIMARY KEY (stream, xe_core)
) STRICT, WITHOUT ROWID;

-- Where data was lost. Touching windows of one stream and cause are merged.
CREATE TABLE windows (
	stream INTEGER NOT NULL REFERENCES streams,
	cause TEXT NOT NULL, -- overflow, reset, suspect, restart, backlog, damage or truncation
	start_ns INTEGER,
	end_ns INTEGER, -- NULL for a truncation
	inferred INTEGER NOT NULL
) STRICT;
CREATE INDEX windows_by_stream ON windows (stream);

-- kind          value            text
-- hang
-- interval      new interval, ns why
-- pause
-- frequency     MHz              throttle reasons
-- other_client  pid              process name
-- rank_exit     status, not 0    the rank, which is not the recorder's
-- deadline
-- unseen_display
CREATE TABLE events (
	trace INTEGER NOT NULL REFERENCES traces,
	stream INTEGER REFERENCES streams, -- NULL for the whole trace
	kind TEXT NOT NULL,
	start_ns INTEGER NOT NULL,
	end_ns INTEGER NOT NULL,
	value INTEGER,
	text TEXT
) STRICT;
CREATE INDEX events_by_stream ON events (stream, kind, start_ns);

-- Hints and caveats: a missing disassembler, a broken module, a limit of another tool. Reports word
-- one from its kind and detail. It goes when its owner, a trace or a kernel's listing, is replaced.
CREATE TABLE owned_notices (
	text TEXT NOT NULL, -- as the release that saved the database worded it
	kind TEXT,
	trace INTEGER REFERENCES traces,
	kernel INTEGER REFERENCES kernels,
	detail TEXT
) STRICT;
CREATE INDEX notices_by_kernel ON owned_notices (kernel);

-- The code that a trace's ambiguous samples fit: a row for each kernel and address that it had.
CREATE TABLE candidates (
	trace INTEGER NOT NULL REFERENCES traces,
	identity TEXT NOT NULL, -- as in kernels, which has it only if it has named samples too
	name TEXT NOT NULL,
	short_name TEXT NOT NULL,
	address INTEGER NOT NULL,
	size_bytes INTEGER NOT NULL,
	samples INTEGER NOT NULL, -- each also counts for the other candidates that it fits
	stage INTEGER, -- as in kernels
	concurrent_samples INTEGER NOT NULL -- of those, where another was loaded at the same time
) STRICT;

-- Inputs that were given but could not be read.
CREATE TABLE unreadable_inputs (
	path TEXT NOT NULL,
	error TEXT NOT NULL,
	directory TEXT NOT NULL DEFAULT '', -- where a relative path started; empty if unknown
	PRIMARY KEY (path, directory)
) STRICT, WITHOUT ROWID;

-- Kernels that have samples. Different code under one name gives several rows.
CREATE TABLE kernels (
	id INTEGER PRIMARY KEY,
	identity TEXT NOT NULL UNIQUE,
	has_code INTEGER NOT NULL, -- if 0, it comes from another tool, and only its sampled offsets are known
	symbol TEXT NOT NULL,
	name TEXT NOT NULL, -- demangled
	short_name TEXT NOT NULL,
	size_bytes INTEGER,
	simd_width INTEGER,
	registers INTEGER,
	spill_bytes INTEGER,
	local_memory_bytes INTEGER,
	threads_per_eu INTEGER, -- what the register count leaves
	max_threads_per_eu INTEGER,
	group_x INTEGER, group_y INTEGER, group_z INTEGER, -- the work-group size that it requires
	inline_payload_bytes INTEGER, -- how much of its payload a thread finds in a register
	barrier_count INTEGER, -- that each group takes; the compiler leaves out a 0
	stage INTEGER, -- of a shader: see eustall-db(5)
	shader_source INTEGER, -- 1 a Vulkan program, 2 Mesa's Vulkan driver, 3 Mesa's OpenGL or OpenCL
	id_registers INTEGER, -- how many dimensions of a shader's local ids the GPU writes
	linear_walk INTEGER, -- 1 if a shader's lanes go through a group with x fastest
	points_to_payload INTEGER, -- 1 if a shader's inline payload may begin with the address of the rest
	title TEXT, -- the user's function or functor, and its line, where the name does not give them
	label TEXT -- the title or short name, made unique; reports call it this, as short_kernel
) STRICT;

-- Where a kernel expects its arguments, and what the runtime adds to them.
CREATE TABLE payload_parts (
	kernel INTEGER NOT NULL REFERENCES kernels,
	offset INTEGER NOT NULL,
	size_bytes INTEGER NOT NULL,
	-- Of an argument: value, pointer, local_pointer or buffer_offset. Of the launch: group_size,
	-- group_count, global_size, global_offset or dimensions. Else runtime_pointer, private_pointer,
	-- payload_pointer, constants_pointer or other.
	kind TEXT NOT NULL,
	PRIMARY KEY (kernel, offset)
) STRICT, WITHOUT ROWID;

CREATE TABLE functions (
	id INTEGER PRIMARY KEY,
	name TEXT NOT NULL UNIQUE,
	short_name TEXT NOT NULL
) STRICT;

CREATE TABLE files (
	id INTEGER PRIMARY KEY,
	path TEXT NOT NULL,
	digest TEXT NOT NULL, -- of the text that was compiled, as in eustall-trace(5); empty if unknown
	text TEXT, -- only with record --embed-source
	is_library INTEGER NOT NULL DEFAULT 0, -- a header of the compiler or of a library
	UNIQUE (path, digest)
) STRICT;

-- Every instruction of each kernel, sampled or not, with its innermost source position. Its site is
-- the innermost position outside libraries. What a library adds around the user's code, such as a
-- reduction, has the first line of that code.
CREATE TABLE instructions (
	kernel INTEGER NOT NULL REFERENCES kernels,
	offset INTEGER NOT NULL,
	size_bytes INTEGER,
	text TEXT,
	function INTEGER REFERENCES functions,
	file INTEGER REFERENCES files,
	line INTEGER,
	column INTEGER,
	-- In inlined_calls; 0 for its own position, and -1 for that first line. With -2 the position
	-- above is not to be trusted, so it has no site, and the views give it no line.
	site_depth INTEGER,
	site_function INTEGER REFERENCES functions,
	site_file INTEGER REFERENCES files,
	site_line INTEGER,
	site_column INTEGER,
	PRIMARY KEY (kernel, offset)
) STRICT, WITHOUT ROWID;

-- The calls through which an instruction was inlined. Depth 1 called the instruction's function.
CREATE TABLE inlined_calls (
	kernel INTEGER NOT NULL REFERENCES kernels,
	offset INTEGER NOT NULL,
	depth INTEGER NOT NULL,
	function INTEGER REFERENCES functions,
	file INTEGER REFERENCES files,
	line INTEGER,
	column INTEGER,
	PRIMARY KEY (kernel, offset, depth)
) STRICT, WITHOUT ROWID;

-- The instruction at offset may be waiting for the one at cause_offset. This table and the next three
-- are worked out anew whenever the database is read, except for the waits that another tool gave.
CREATE TABLE waits (
	kernel INTEGER NOT NULL REFERENCES kernels,
	offset INTEGER NOT NULL,
	reason TEXT NOT NULL, -- the stalls that this explains: sbid or dist_acc
	cause_offset INTEGER NOT NULL,
	for_sources INTEGER NOT NULL DEFAULT 0, -- it waits until the cause has read its registers
	weight INTEGER NOT NULL DEFAULT 1, -- among several causes, by how often each one's path ran
	PRIMARY KEY (kernel, offset, reason, cause_offset)
) STRICT, WITHOUT ROWID;

-- What each instruction does, except plain arithmetic and waiting.
-- eustall-stalls(7) explains the words.
CREATE TABLE operations (
	kernel INTEGER NOT NULL REFERENCES kernels,
	offset INTEGER NOT NULL,
	class TEXT NOT NULL,
	loop INTEGER, -- the start of its innermost loop
	flight INTEGER, -- of loads that are in flight together, the offset of the first
	-- The rest is for loads, stores, prefetches and atomics.
	pattern TEXT, -- single, uniform, contiguous, strided, irregular, gather, rectangle or unknown
	stride_bytes INTEGER, -- NULL for a stride that varies, or that an assumed argument sets
	element_bytes INTEGER,
	loop_invariant INTEGER, -- its addresses are the same on every turn of that loop
	bank_conflicts INTEGER, -- in local memory, by the milder of two models; 1 for none
	row_lanes INTEGER, -- if a row of the work-group is shorter than a thread: the pattern is a row's
	assumed_width INTEGER, -- if the work-group's shape matters and is unknown: the width assumed
	width INTEGER, rows INTEGER, blocks INTEGER, -- of a 2D block; the width counts elements
	form TEXT, -- of a 2D block: plain, vnni or transposed
	basis TEXT, -- launch, or assumed
	unknown_because TEXT, -- only if the pattern is unknown
	cache_lines REAL, fewest_cache_lines REAL, -- in global memory, the means for one execution
	neighbours_use_rest INTEGER, -- the messages beside it use what it skips of those lines
	active_lanes REAL, -- the mean for one execution
	active_items INTEGER, group_items INTEGER, -- of a work-group: those that ever run it, and all
	PRIMARY KEY (kernel, offset)
) STRICT, WITHOUT ROWID;

CREATE TABLE loops (
	kernel INTEGER NOT NULL REFERENCES kernels,
	start_offset INTEGER NOT NULL,
	end_offset INTEGER NOT NULL, -- of the instruction that branches back
	depth INTEGER NOT NULL, -- 1 for an outermost loop
	turns REAL, -- the mean for one entry of one thread
	-- The rest is for one turn of one thread, with inner loops. Each path weighs as much as it ran.
	instructions REAL, flops REAL,
	loaded_bytes REAL, stored_bytes REAL, -- what its messages move from and to global memory
	multiplies REAL, multiply_type TEXT, accumulators INTEGER, -- of matrix instructions
	prefetches REAL, barriers REAL,
	scratch_accesses REAL, spills REAL, -- all, and those that are spills and reloads
	live_registers INTEGER, -- the most at any instruction
	PRIMARY KEY (kernel, start_offset)
) STRICT, WITHOUT ROWID;

-- The mean for one launch, over the lanes that run. Bytes are those asked of global memory, which
-- are not the traffic behind the caches.
CREATE TABLE work (
	kernel INTEGER PRIMARY KEY REFERENCES kernels,
	flops REAL,
	loaded_bytes REAL,
	stored_bytes REAL,
	unknown_because TEXT -- only if one of them is NULL
) STRICT;

-- An offset in a kernel, or a bare address of one recording.
CREATE TABLE locations (
	id INTEGER PRIMARY KEY,
	kind TEXT NOT NULL, -- code; unknown (fits no code); ambiguous (fits several pieces)
	kernel INTEGER REFERENCES kernels,
	offset INTEGER,
	recording INTEGER REFERENCES recordings, -- only without a kernel
	address INTEGER -- the 64 bits of a byte address; for code, the lowest it was sampled at
) STRICT;
CREATE UNIQUE INDEX code_locations ON locations (kernel, offset) WHERE kernel IS NOT NULL;
CREATE UNIQUE INDEX bare_locations ON locations (recording, address, kind) WHERE kernel IS NULL;

CREATE TABLE samples (
	location INTEGER NOT NULL REFERENCES locations,
	stream INTEGER NOT NULL REFERENCES streams,
	active INTEGER, sbid INTEGER, send INTEGER, dist_acc INTEGER, pipestall INTEGER,
	sync INTEGER, control INTEGER, inst_fetch INTEGER, ps_dep INTEGER, other INTEGER,
	samples INTEGER NOT NULL, -- the sum of the reasons
	PRIMARY KEY (location, stream)
) STRICT, WITHOUT ROWID;

-- By arrival time. Slices without samples have no row, and inputs without times have none at all.
CREATE TABLE timeline (
	stream INTEGER NOT NULL REFERENCES streams,
	start_ns INTEGER NOT NULL,
	end_ns INTEGER NOT NULL,
	kernel INTEGER REFERENCES kernels, -- NULL for bare addresses, and for the least kernels of a wide run
	active INTEGER, sbid INTEGER, send INTEGER, dist_acc INTEGER, pipestall INTEGER,
	sync INTEGER, control INTEGER, inst_fetch INTEGER, ps_dep INTEGER, other INTEGER,
	samples INTEGER NOT NULL
) STRICT;

-- Filled only by analyze --slice.
CREATE TABLE slice_samples (
	stream INTEGER NOT NULL REFERENCES streams,
	start_ns INTEGER NOT NULL,
	end_ns INTEGER NOT NULL,
	location INTEGER NOT NULL REFERENCES locations,
	active INTEGER, sbid INTEGER, send INTEGER, dist_acc INTEGER, pipestall INTEGER,
	sync INTEGER, control INTEGER, inst_fetch INTEGER, ps_dep INTEGER, other INTEGER,
	samples INTEGER NOT NULL
) STRICT;

-- Kernels that were launched. Those that also have samples are in kernels, with the same identity.
CREATE TABLE launched_kernels (
	id INTEGER PRIMARY KEY,
	identity TEXT NOT NULL UNIQUE,
	symbol TEXT NOT NULL,
	name TEXT NOT NULL,
	short_name TEXT NOT NULL
) STRICT;

-- The CPU stacks of launches. The site is the innermost call in the user's own code.
CREATE TABLE call_stacks (
	id INTEGER PRIMARY KEY,
	frames TEXT NOT NULL UNIQUE, -- a line each, outermost first: function, tab, file, tab, line
	site_function TEXT,
	site_file TEXT,
	site_line INTEGER,
	range_name TEXT -- the innermost ITT range or Vulkan label
) STRICT;

-- The launches of one trace that agree in all of these columns, up to the counts.
CREATE TABLE launches (
	id INTEGER PRIMARY KEY,
	trace INTEGER NOT NULL REFERENCES traces,
	kernel INTEGER NOT NULL REFERENCES launched_kernels,
	pid INTEGER,
	rank TEXT,
	pci_address TEXT,
	tile INTEGER, -- NULL for a whole GPU
	stack INTEGER REFERENCES call_stacks,
	size_x INTEGER, size_y INTEGER, size_z INTEGER, -- work-items in a group
	count_x INTEGER, count_y INTEGER, count_z INTEGER, -- groups
	last_x INTEGER, last_y INTEGER, last_z INTEGER, -- the last group's size, only where it is smaller
	group_by_runtime INTEGER, -- 1 if the runtime chose the group's size, and 0 if the program did
	local_memory_bytes INTEGER, -- of a group, with its local arguments
	device_local_memory_bytes INTEGER,
	launches INTEGER,
	timed_launches INTEGER,
	gpu_ns INTEGER, -- of the timed ones
	given_samples INTEGER, -- in place of launches: the samples that iaprof gave to this stack
	has_picks INTEGER NOT NULL DEFAULT 0, -- whether picks stand for them, perhaps those of other rows
	-- Those that could run this shader; NULL for a dispatch. Each shader of a draw counts it here,
	-- but only its first stage counts it in `launches`.
	draws INTEGER
) STRICT;

-- The launches whose arguments were captured. For each kernel and process, their counts add up to
-- those of the rows of `launches` that have picks.
CREATE TABLE picks (
	launch INTEGER NOT NULL REFERENCES launches,
	-- By rising offset in the payload, with spaces between: OFFSET=BYTES, in hexadecimal and in the
	-- order of memory, or OFFSET@REMAINDER for a pointer that lies so far into its cache line.
	arguments TEXT,
	launches INTEGER NOT NULL, -- how many it stands for
	picks INTEGER NOT NULL DEFAULT 1 -- how many equal ones are joined in this row
) STRICT;

-- When launches were submitted: singly at first, and then by slices of time.
CREATE TABLE launch_times (
	trace INTEGER NOT NULL REFERENCES traces,
	launch INTEGER REFERENCES launches, -- NULL where there were too many kinds to keep apart
	start_ns INTEGER NOT NULL,
	end_ns INTEGER NOT NULL,
	launches INTEGER NOT NULL,
	gpu_ns INTEGER
) STRICT;

-- The first ITT ranges that held a launch.
CREATE TABLE ranges (
	trace INTEGER NOT NULL REFERENCES traces,
	pid INTEGER NOT NULL,
	thread INTEGER NOT NULL,
	name TEXT NOT NULL,
	start_ns INTEGER NOT NULL,
	end_ns INTEGER NOT NULL
) STRICT;

-- Named samples that came before their kernel was seen launched on their tile.
CREATE TABLE unlaunched_samples (
	trace INTEGER NOT NULL REFERENCES traces,
	identity TEXT NOT NULL, -- as in kernels
	samples INTEGER NOT NULL
) STRICT;
