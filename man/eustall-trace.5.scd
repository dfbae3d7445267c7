eustall-trace(5)

# NAME

eustall-trace - the format of trace files, version 3

# DESCRIPTION

A trace holds the records that the driver returned, the time and outcome of each
read, the GPUs and their topology, and the GPU code that the program loaded. It is
created with mode 0600. Later releases read this version. Earlier versions differ
only where that is said.

The file is only ever appended to, so it can go down a pipe and be read while it
grows. It is a sequence of _chunks_, and also a valid zstd stream: *zstd -t*
checks the contents, though not the chunk headers.

Integers are little-endian: _uN_ unsigned and _iN_ signed, of N bits. A _string_
is a u32 length, that many bytes, and a NUL; an empty one means unknown. An
_entry_ is a u32 length and that many bytes; readers ignore what follows the
fields they know. Times are i64 nanoseconds since the run's sampling began, also
in later pieces of a split run, and are less than 2^60 in magnitude.

# WHAT A TRACE REVEALS

Read this before you pass a trace on. A saved database and a report reveal parts of
the same, and a report also quotes the source files that it finds.

*The machine*
	Its host name and kernel release, its GPUs with their PCI addresses, topology,
	frequencies and driver errors, and the date and time of the run.

*The command*
	Its words and the note, with secrets masked as *eustall-record*(1) describes. A
	secret that nothing names is not masked. Also its exit status, its process and
	thread ids, and its ranks.

*Your kernels*
	The machine code of every kernel that was loaded, also of those that did not
	run. Code can be disassembled, and it has the constants that the compiler folded
	into it, which may come from a *-D* option. Also the kernels' names and
	resources, and the names of the functions in them. C++ names include types and
	template arguments. Of a Vulkan program, only the shaders that were submitted are there, with their
	debug names or the names of their source files.

*Your files*
	With debug information: the folder of the build, the path of each source file,
	and the line and column of each instruction. Paths often have a user's name in
	them. There is a digest of each source file and of each module's SPIR-V. A digest
	gives no text, but confirms a guess of the whole of it.

*Launches*
	Their times, counts and geometry, and the labels of a Vulkan program, which are
	masked as the command is. With *-g*, also the CPU
	stacks: the paths, sizes and dates of programs and libraries, the functions, files
	and lines of native and Python code, and the names of ITT ranges, which are masked
	as the command is.

*Arguments*
	For some launches of each kernel that has samples, the values on which an address or
	a branch can depend. These are mostly sizes and strides, but can be a threshold, a seed or a
	key. Of a pointer there is only its remainder by 64. *--no-arguments* keeps none.

*Other processes*
	The samples of all that ran on the same GPU, as bare addresses. The id of each
	process that used the GPU, when, and for how long. Its name is there only if it
	belongs to the user who records. Old GPU memory that a driver delivers after a reset
	is kept out.

*Source text*
	Only with *--embed-source*, and then the whole of each file that the debug
	information names.

Of the environment, a trace holds only the rank. Of a
module it holds only what MODULE lists. So it has no SPIR-V, no compiler command
line, no build option with a value, no names of variables or arguments, and no
constant arrays or format strings.

Traces of versions 1 and 2 hold each module whole, with all of those. They also
hold the names of all processes that used the GPU, unmasked names of ranges, and on
i915 any old GPU memory that followed an engine reset.

To see for yourself, use *eustall info* _TRACE_, or *zstd -dc* _TRACE_ *| strings*.

# CHUNKS

A chunk is a 64-byte header, which is a skippable zstd frame, followed by its
content as one zstd frame with a checksum. A chunk without content has no frame.

[[ *Offset*
:[ *Type*
:[ *Field*
|  0
:  u32
:  0x184D2A5E
|  4
:  u32
:  56
|  8
:  7 bytes
:  "eustall"
|  15
:  u8
:  format version: 3
|  16
:  u32
:  type
|  20
:  u32
:  subject: the stream of a block, the id of a module or of the module of some digests, the key of a listing, else 0
|  24
:  u32
:  sequence number, from 0
|  28
:  u32
:  tag, the same in all chunks of a file
|  32
:  i64
:  first time that the chunk concerns
|  40
:  i64
:  last time
|  48
:  u32
:  bytes of the frame that follows
|  52
:  u32
:  bytes of the content, decompressed
|  56
:  u32
:  checksum of the frame
|  60
:  u32
:  checksum of bytes 0 to 59

A checksum is the low 32 bits of XXH3-64 with seed 0. Readers skip chunk types and
event kinds that they do not know, and refuse a higher version.

[[ *Type*
:[ *Name*
:[ *Content*
|  1
:  run
:  a RUN; the first chunk
|  2
:  block
:  a BLOCK of reads from one stream
|  3
:  events
:  EVENT entries, back to back
|  4
:  loads
:  LOAD entries, back to back
|  5
:  module
:  a MODULE, stored once however often it is loaded
|  6
:  source
:  a path as the debug information spells it, a NUL, and the file's text; the last for a path counts
|  7
:  mark
:  none: every read up to its time precedes it
|  8
:  end
:  a RUN queried again at the end; its time is the end of the recording
|  9
:  listing
:  a LISTING of one kernel
|  10
:  sites
:  DEFINITION entries, back to back
|  11
:  launches
:  LAUNCHES, back to back
|  12
:  digests
:  the DIGESTS of one module's source files

Types 9 to 11 are not in version 1, and type 12 is new in version 3.

# RUN

```
string  id: random, shared by the pieces of a split run
u32     piece number, from 0
u32     flags: 1 = imported, so that times and losses are unknown
i64     time at which this piece begins
i64     wall clock at time 0, in nanoseconds since 1970
string  host;  string kernel release;  string note
u32     number of words in the command, then each as a string
u32     number of streams, then each as an entry:
    string  product name;  string PCI address;  string driver
    u32     rate in cycles;  u32 reference clock in Hz
    u32     bytes in each Xe-core's ring
    u32     flags: 1 = records carry a trailer; the driver reveals
            2 = engine resets, 4 = full resets, 8 = hangs;
            16 = a reset can go unreported, 32 = it then replays
            the rings, 64 = the driver turns sampling off,
            128 = an engine reset replays the rings and sampling
            goes on, 256 = --gt left out another GT of its GPU
    u16     layout: 0 = pvc, 1 = xe2, 2 = xe3p
    u16     PCI device id;  u16 revision
    u16     graphics version: major;  u16 minor
    u16     GT id;  u16 tile
    u16     max_slices;  u16 max_subslices;  u16 max_eus
    u16     subslice_offset;  u16 subslice_stride
    u16     eu_offset;  u16 eu_stride
    u16     threads per EU
    u16     bytes of masks, then the masks
    u16     the GPU's index in eustall-info(1), plus 1; since version 3
    u32     bytes of local memory in an Xe-core; since version 3
```

Numbers that describe a device are 0 where unknown. In the masks, bit _n_ is bit
_n_ % 8 of byte _n_ / 8. The mask of slices is at 0, that of the subslices of slice
_s_ at subslice_offset + _s_ \* subslice_stride, and that of the EUs of its subslice
_u_ at eu_offset + (_s_ \* max_subslices + _u_) \* eu_stride.

# RECORDS

A record is 64 bytes, read as one little-endian integer. Its low 29 bits (61 in
xe3p) are the _ip_, which is the byte address divided by 8. Ten 8-bit _fields_
follow:

[[ *Layout*
:[ *Fields 0 to 9*
|  pvc
:  active other control pipestall send dist_acc sbid sync inst_fetch, unused
|  xe2, xe3p
:  ps_dep other control pipestall send dist_acc sbid sync inst_fetch active

This format calls the next 6 bits the _tag_; from Xe2 on it holds ex_id (3 bits)
and end_flag (1 bit). All later bits are the _residue_. The out-of-tree i915 driver
puts its trailer there: the Xe-core as a u16 at byte 48, and an overflow flag in
bit 0 of byte 51. Where the other bytes from 24 on hold more than 8 bits of flags, the
recorder clears them, since they could be somebody's data.

# BLOCK

A block needs no other block to be decoded. It is closed at each mark, or earlier
when it is full.

```
u32  codec: 0 = raw, 1 = packed
u32  R, the reads          u32  N, the records
u32  D, the distinct ips   u32  C, the changes of residue
u32  V, the bytes of values
R times:
    i64  since, less the time of the previous read (0 before the first)
    i64  time, less since
    u32  records;  u16 errno, or 0
    u16  flags: 1 = suspect, 2 = the rest of a read from the block before,
         4 = aligned
```

A read returned at _time_, and its records arrived after _since_. Reads that gave
only EAGAIN are not stored. With an _aligned_ read, the records since the stream was
opened or restarted come to a multiple of twice a ring's capacity, as they do at the
end of a replay. Only version 1 has _suspect_ reads: its recorder took them for a
replay, unless an acquittal event covers the read's time.

In a raw block D and C are 0, and the N records follow as they are. A packed block
goes on as below. K _planes_ of M values are M lowest bytes, then M next bytes,
and so on.

```
4 planes (8 in xe3p) of D ips
2 planes of D sets: bit f is set if field f is ever non-zero for that ip
C times: u32 number of a record; 64 bytes, the residue from there on
2 planes of N ids, which index the ips
2 planes of N words: 10 bits "lacking", then the tag
V bytes of values
```

To rebuild a record, start from the residue in force (zero before the first change)
and put in its ip and its tag. Then go through the fields in the ip's set, lowest
first: the _k_-th is zero if bit _k_ of "lacking" is set, and otherwise is the next
byte of the values.

# EVENT

```
u32 kind;  u32 stream, or 0xFFFFFFFF for all
i64 start;  i64 end;  u64 value;  string text
```

Events come in any order, and may be written well after they happened.

[[ *Kind*
:[ *Name*
:[ *Meaning*
|  1
:  overflow
:  the hardware dropped records between start and end
|  2
:  backlog
:  the recorder's queue was full; value: bytes thrown away
|  3
:  reset
:  value: 0 unspecified, 1 engine, 2 full, 3 inferred by the recorder
|  4
:  hang
:  the driver reported a hang
|  5
:  acquittal
:  in version 1: the suspect reads from start to end, inclusive, were real
|  6
:  interval
:  value: the new time between reads; text: why. For all streams, the one given at the start
|  7
:  pause
:  sampling was off on request
|  8
:  failure
:  the stream did not open, or ended for good; text: why
|  9
:  frequency
:  value: MHz from start on; text: throttle reasons
|  10
:  client
:  another process used the GPU; value: pid; text: its name, unless it is another user's
|  11
:  exit
:  value: the command's status; text: the rank, if it is not the recorder's
|  12
:  unload
:  value: the id of a load that has ended
|  13
:  notice
:  text: a sentence for readers of a report; value: 1 if it names a skipped GPU, else 0
|  14
:  restart
:  the stream was restarted at end; value: why, as below
|  15
:  busy
:  no records came from start to end; value: the nanoseconds of work that the driver counted
|  16
:  unwritten
:  stands for a read of memory that the GPU never wrote, which is withheld; value: its records
|  17
:  deadline
:  *--duration* ended the recording
|  18
:  own client
:  the driver counted work on this GPU by a process of the command
|  19
:  large read
:  the read that returned at end came far faster than the stream's records ever had; value: 1 if it was only twice as large as any read before
|  20
:  silence
:  no records came from start to end, and nothing showed the GT idle; written when sampling is turned off, a piece ends or a reset follows, and only where a reset can go unreported
|  21
:  other work
:  goes with each event of kind 10; value: the nanoseconds of work that the driver counted
|  22
:  unseen display
:  at end a display of the GPU was on, and no process outside the command was seen to hold the GPU's primary node; start is the look before

The reason for a restart is 1 for unwritten memory, 2 for work without records, 3 for
reads of the size of a replay, 4 for a failure to resume after a pause, and 5 for a launch
without records. Kinds 14 to 17, the stream flags from 16 on and aligned reads are not in
version 1. Kinds from 18 on and the flags from 128 on are new in version 3.

# LOAD

```
u32 id;  u32 id of the module;  u32 pid;  i64 time
string  PCI address of the GPU
u32     number of addresses, then each as a u64
u32     tiles: bit n is set if the code can run on tile n, or 0 for any
u64     key, by which launches name the module, or 0
```

The addresses are those of the module's sections whose names start with ".text.",
in section order. They override the ones in the stored ELF. A load without a PCI
address applies to every GPU. Version 1 has no tiles and no key. See *eustall-symbols*(7).

# MODULE

An ELF file that the recorder writes anew from the driver's, with these sections and no
others. A module that it cannot read is left out, and a notice says so.

[[ *Section*
:[ *Content*
|  .text._KERNEL_
:  the code, with zeros where the driver patches in an address
|  .symtab
:  the functions in that code
|  .note.intelgt.compat
:  the kind of GPU
|  .ze_info
:  each kernel's name, SIMD width (simd_size), registers (grf_count), threads (eu_thread_count), sizes of memory (such as slm_size and spill_size), barriers (barrier_count), required work-group size, and the layout of its payload (inline_data_payload_size and payload_arguments), which has the place, size and kind of each argument, but no name or type. Of a shader, also its stage (shader_stage), who made it (shader_source), and what its threads start with (id_registers, linear_walk and points_to_payload)
|  .debug_line, .debug_line_str
:  the line tables, unchanged
|  .debug_info, .debug_abbrev, .debug_str, .debug_ranges
:  the names, places and addresses of functions and inlined calls
|  .misc.spirvDigest
:  the XXH3-128 of the SPIR-V, in hexadecimal
|  .misc.buildOptions
:  from a fixed list, the flags for debug information, optimization and the size of the register file
|  .strtab
:  the names of sections and symbols; called .shstrtab in code that oneDNN generated

A kernel for which the driver has no file, such as a shader, gets one of the same form, whose .ze_info
has one entry without a name. A shader's address is 2^32 plus its offset in the heap of instructions.

Addresses in the debug information are offsets into their kernel. Versions 1 and 2 have
the driver's file as it is.

# DIGESTS

```
for each source file that could be read:
    string  its path, as the debug information spells it
    string  its digest
```

The digest is the XXH3-128 of the text, in hexadecimal. A byte-order mark and empty lines
at the end are left out, and every line is ended by one LF. The word *outdated* in its
place means that the file had been changed since it was compiled; see *eustall-annotate*(1).

# LISTING

```
string  digest of the kernel's code with its relocations undone: XXH3-128, in hexadecimal
string  the text of each instruction, in order, leaving out padding
```

The key in the chunk's header is the number that the digest's first 8 digits spell.

# DEFINITION

```
u32 kind;  u32 process;  u32 number;  string text
```

Each process numbers its own frames, stacks and sites from 1. A piece of a split run has
all the definitions that it needs. The kinds are:

*1*, *2*
	Launches were observed, and timed if the number is 1; and some launches are missing.

*3*
	A frame. Its text is *n* with a file, the hexadecimal offset of the call in it and
	perhaps the file's size and time of change, *p* with a Python function, file and line, or *r* with the name of a range. Tabs
	separate the parts.

*4*
	The names of the native frame with this text. A string follows with a line for each
	function, innermost first: its symbol, file and line, separated by tabs.

*5*
	A stack. The numbers of its frames follow, innermost first, each as a u32.

*6*
	A site, which is all that some launches have in common. Its text is the kernel's
	symbol, or is empty for a range. In what follows, 0 or an empty string is unknown.

```
u64 key of the module;  i64 time of the first launch
string rank;  string PCI address
u32 pid;  u32 thread;  u32 tiles;  u32 stack
u32 most local memory of a group;  u32 local memory of a group
3 u32 work-items of a group;  3 u32 groups
3 u32 work-items of the last group
u32 who chose the size of a group;  u32 kind
```

	OpenCL makes the last group of a dimension smaller if the global size is no multiple of
	the group's. Otherwise its size here is 0. A site that ends before these three, as in
	version 2, is read with zeros.

	The size was chosen by the program (1) or by the runtime (2). Any other number, or none,
	says that this is unknown.

	A draw has the kind 1 at the site of its first stage's program, and the kind 2 at the site of
	each other program that it can run. A sum of launches leaves out the kind 2. Any other
	number, or none, is the launch of a kernel or the dispatch of a compute shader.

*7*
	What is kept of a launch's arguments, by their offsets in the kernel's _payload_, whose
	layout is in .ze_info. All processes share these numbers, so the process is 0. The state
	of a byte is 0 if it is missing, 1 if it is known, and 2 if it is one of the 8 bytes of a
	pointer that is not null. Of such a pointer only the remainder by 64 is there. A pointer to
	local memory is its offset. The global size and the sizes and counts of groups are missing,
	as they follow from the site.

```
u32 N, at most 8192;  N bytes;  N states
```

*8*
	A _pick_: a launch that stands for others. Its number is that of its site. A process's
	launches of a kernel are divided into runs, whatever their sites, and one launch is picked
	from each. The last run may be cut short, so readers scale the weights to the launches that
	were counted. A pick from before the piece began is only for a kernel that has no later one.

```
i64 time;  u32 weight: the length of its run
u32 number of its arguments, which come earlier, or 0 if they are unknown
```

Kinds 7 and 8 are new in version 3.

# LAUNCHES

```
u32 process;  u32 site;  i64 start;  i64 end, less start
u32 launches;  u32 launches whose time became known;  u64 that time
```

# DAMAGE

If a header is intact and its frame is not, only that chunk is lost, and the header
gives the stream and the times of the *damage* window. Past a broken header, a
reader searches for the next one with a right checksum, the same tag and a higher
sequence number. What it skipped, or what the sequence numbers show to be missing,
is a damage window on all streams, between the marks on either side. If the run
chunk is lost, the end chunk stands in for it.

A file without an end chunk was cut short. Each stream then has a *truncation*
window, from its last read or the last mark, whose end is unknown.

# SEE ALSO

*eustall*(1) for the limits, *eustall-dump*(1), *eustall-db*(5)
