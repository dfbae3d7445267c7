eustall-record(1)

# NAME

eustall-record - sample EU stalls into a trace

# SYNOPSIS

*eustall record* [_OPTION_]... [*--* _COMMAND_ [_ARGUMENT_]...]

# DESCRIPTION

Samples every tile of every Intel GPU that can sample, and writes the records
that the driver delivers to one trace, for *eustall-analyze*(1). Sampling covers every
process on the GPU, not only _COMMAND_.

Sampling is on before _COMMAND_ starts. The recording ends when _COMMAND_ ends,
when *--duration* has passed, or at SIGINT, SIGTERM or SIGHUP.

_COMMAND_ keeps its standard streams and its environment. If the recording ends
first, or fails, the trace is closed and _COMMAND_ is left to finish.

Whatever prevents a recording is reported, with its remedy, before _COMMAND_
starts or an existing file is touched. A stream that is busy or fails costs only
its own samples. A GPU that cannot sample is named and skipped. Losses are reported
as they happen, and a terminal shows a status line. If there are no samples, the
last message says what is known about why.

# OPTIONS

_T_ is a number with *ms*, *s*, *m* or *h*. A bare number means seconds.

*-o*, *--output* _FILE_
	The trace. The default is a new name of the form
	_HOST-DATE-TIME-XXXX.eustall_. In _FILE_, *%h* stands for the host name,
	*%p* for the recorder's process id, *%q{*_VAR_*}* for an environment
	variable, which must be set, and *%%* for a percent sign.

	*-* is standard output; that of _COMMAND_ then goes to standard error. A
	terminal is refused. A new file has mode 0600, and under *sudo*(8) it
	belongs to the invoking user.

*-f*, *--force*
	Replace an existing trace, once sampling and _COMMAND_ have started.

*-d*, *--device* _DEVICE_
	Sample only this GPU: a node path, a PCI address or an index from
	*eustall-info*(1). May be repeated. A trace holds at most 256 streams.

*--gt* _N_
	Sample only the GT with this id (on i915, this tile). May be repeated.

*--rate* _CYCLES_
	Clock cycles between samples: one of those that the driver offers, today
	251, 502, 753, 1004, 1255, 1506 and 1757. The default is 1004. A larger
	number gives fewer samples and fewer drops.

*--duration* _T_
	End the recording this long after sampling first began. A recording that ends this
	way cannot pass *eustall diff --fail-above*, which needs the whole work.

*--note* _TEXT_
	Keep a remark in the trace.

*--interval* _T_
	Read a busy stream only this often, to save CPU time. By default it is
	read as soon as the driver has data, which is every 5 ms on xe. Times in
	the trace become as coarse as the interval.

*--on-drop* *adapt*|*continue*|*stop*
	*adapt*, the default, shortens a raised *--interval* when one read could
	take half of a ring, and goes to the driver's floor after an overflow.
	Each change is an event in the trace. *continue* changes nothing. *stop*
	ends the recording at the first loss of any cause and keeps the trace;
	_COMMAND_ gets SIGTERM, and SIGKILL 3 s later.

*-g*, *--call-graph*
	Also keep the CPU stack of each launch, with its Python frames and ITT ranges.

*--gpu-time*
	Also time the launches that can be timed safely.

*--no-arguments*
	Keep none of the arguments of launches. Reports then assume values for them. In a job,
	it applies to all ranks if the recording rank has it, and otherwise to each rank that has it.

*--no-launches*
	Do not observe launches.

*--no-symbols*
	Do not capture GPU code or launches, and leave the environment of _COMMAND_ as it is.

*--embed-source*
	Put the source files that the kernels' debug information names into the
	trace, so that *eustall-annotate*(1) shows them on any machine. Whoever
	gets the trace can read them. Without it, the trace has only a digest of each.

*-D*, *--delay* _T_
	Begin sampling this long after _COMMAND_ starts. Unlike in *perf*(1), a
	bare number means seconds. *-1* starts paused, until *enable* arrives.

*--control* *fifo:*_CTL_[*,*_ACK_]
	Take commands, one to a line, from the existing named pipe _CTL_: *enable*,
	*disable*, *stop* and *ping*. Each is answered on _ACK_ with the line *ack*
	once it has taken effect (for *stop*, once the trace is on disk), and any
	other word with *error*. Reports show a pause as a pause, not as loss.

*--switch-output* _SIZE_|_TIME_
	Write the trace in pieces: _run.part0001.eustall_ and so on for
	*-o run.eustall*. A piece ends once it has reached _SIZE_, a number with
	*B*, *K*, *M* or *G*, or after _TIME_, a _T_. It can pass the size by one
	block. Each is a whole trace with its GPU code, and analyzed together they
	give the whole run. *-f* replaces all pieces of an earlier run.

*--switch-max-files* _N_
	Keep only the newest _N_ pieces.

*-h*, *--help*
	List the options.

# THE COMMAND

## Signals

A signal that is sent to the recorder reaches _COMMAND_ once, and so does one that is
sent to the whole process group or job, such as Ctrl-C or *scancel --signal=USR1*.
The recording goes on, except at SIGINT, SIGTERM and SIGHUP. These end it within
0.2 s, and wait only 0.4 s more for disassembly, so that the trace is whole before a
launcher turns to SIGKILL. If Ctrl-C kills _COMMAND_, the recorder ends by the same signal,
so that a shell's loop stops. At Ctrl-Z, the recorder stops when _COMMAND_ does. A signal
that _COMMAND_ sends to its parent goes no further.

To tell the two kinds of signal apart, the recorder keeps an idle child, which *ps*(1)
shows as _signal-witness_. A _COMMAND_ that makes a process group of its own can get a
signal twice if that is sent to every process of the job. SIGKILL and SIGSTOP cannot
be passed on, and SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTTIN and SIGTTOU are not.

Without _COMMAND_, SIGQUIT, SIGABRT and SIGALRM end the recording too.

## Privilege

If eustall has been given a capability with *setcap*(8), _COMMAND_ does not inherit
it, and still gets LD_LIBRARY_PATH, LD_PRELOAD, TMPDIR and the other variables that
the C library hides from such a program. The kernel also lowers the stack limit to
8 MiB, so _COMMAND_ gets the limit of the process that started eustall, if that is the
same user's and is higher.

## Secrets

The trace holds the command line and the note, but not the environment. The value of
a variable or option is replaced by three asterisks if its name has a word such as
_token_, _secret_, _password_ or _credentials_, or if its last word is _key_, _pass_
or _auth_. A name in capitals, such as DBPASS, need only end in those letters. That
also applies within a script that follows *-c*, and to the password in a URL. Names
such as *--token-file* and *--max-tokens* keep their values. A secret that nothing
names, as in *-p hunter2*, is not recognized. The names of ITT ranges and of Vulkan's labels are masked in the same way. Before you
pass a trace on, read WHAT A TRACE REVEALS in *eustall-trace*(5).

# GPU CODE

Reports name kernels, lines and instructions from the code in the trace. The
recorder gets it from _libeustall-hook.so_, which it loads into _COMMAND_ and its
children: each Level Zero module, each OpenCL program of which a kernel is
made, and Mesa's shaders, with their process, GPU, tile, addresses and lifetime. Identical code is stored
once. *eustall-symbols*(7) has the compiler flags that give source lines, and *eustall-vulkan*(7) has
what is particular to shaders.

The kernels that get samples are disassembled while the recording goes on, by a
process without privilege, with the _libiga64_ that comes with Intel's runtime. That
adds at most 3 seconds to the end of a recording, or to the length of a piece. The
recorder says so if some kernels go without.

The hook never waits for the recorder and writes no file. It keeps no descriptor open, but
for a pipe of libunwind's under *-g*, which the program is free to close. It is set up
through these variables. In a list, your own entries stay in front.

LD_PRELOAD, OPENCL_LAYERS, ZE_ENABLE_TRACING_LAYER, ASAN_OPTIONS
	These load the hook. The first has _${PLATFORM}_ in its path, which the dynamic linker expands,
	so that a 32-bit program gets a stub.

XDG_DATA_DIRS, and VK_IMPLICIT_LAYER_PATH if it is set
	These get a folder that has only the manifest of the layer VK_LAYER_EUSTALL_capture.

VK_LOADER_LAYERS_ALLOW
	It keeps that layer on, unless VK_LOADER_LAYERS_DISABLE has _eustall_ in it. Debian 12's
	Vulkan loader does not know it.

GGML_VK_DEBUG_MARKERS
	It is set to 1 unless you have set it, so that llama.cpp names its pipelines.

EUSTALL_HOOK
	Only processes that have the secret in it can hand over code, and only those of the
	recorder's user, unless that is root.

To sample as root and run the program as yourself:

```
sudo eustall record -o run.eustall -- sudo -u "$USER" ./app
```

When root's _COMMAND_ is *sudo*(8), the recorder adds the arguments that pass those
variables on. The user must be able to read the hook.

Modules, source files and libraries are read by child processes without capabilities. Under
*sudo*(8) these run as the invoking user. Under plain root they run as root only until
another user's process hands over code, and then as that user, or as _nobody_ if there are
several.

The hook is looked for beside the program, and then in _lib/eustall_ of the same
installation, which may be moved. If its path has a space, its directory is added
to LD_LIBRARY_PATH. If it has *:*, *;* or *$*, it is reached through _/proc_, which
works only for the recorder's user, without file capabilities, and while the
recorder runs.

## Code that is not captured

Its samples are reported as unknown; *eustall-analyze*(1) can take code afterwards.

- That of processes which _COMMAND_ did not start, which lose those variables,
  or which are setuid.
- The compute runtime's own copy and fill kernels.
- That of a 32-bit process. The recorder says so if one gives work to an Intel GPU. If eustall
  was built without *-m32*, or the variable PLATFORM is set, it cannot tell, and the dynamic
  linker prints a harmless error in each such process.
- OpenCL on Crescent Island and Nova Lake, should a driver later than 26.27 change its
  private data. It has no query that works, so the hook finds the code there. The
  recorder says when that fails.
- Code for which the driver gives no ELF. Compute runtime 22.43 gives none for what
  it compiles itself. An OpenCL program for one device is then captured kernel by
  kernel, without register counts and the like. Level Zero modules, and programs
  for several devices, are captured only if *NEOReadDebugKeys=1* and
  *InjectInternalBuildOptions=-cl-intel-allow-zebin* are set.
- What a process loads while 960 MiB of its code is still unread (less under
  *ulimit -f* or *-v*), and code past the limits in *eustall*(1). Beyond 512
  processes with GPU code at a time, further ones wait their turn.
- That of a process which cannot reach the recorder. It may have no free descriptor or a
  *ulimit -f* under 128 KiB, be in another network namespace, or be one of thousands that
  start while the recorder is stopped. It tells of that through System V shared memory,
  unless it is in another IPC namespace too.

The last three are reported at the end of the run, and in the trace.

## Embedded source

Only regular files without NUL bytes are embedded, each up to 16 MiB and 256 MiB
in all. A file is read once, when its first module is loaded. A relative name starts at the working directory of
the process that loaded the module.

For an OpenCL program made from a string, the string is embedded. The compiler
calls such programs _1_, _2_ and so on, so those of different processes can clash,
and then neither is shown. The build option *-s* _FILE_ gives a program a name.

# LAUNCHES

The hook sees each launch on Level Zero, OpenCL and Vulkan: its kernel, process, rank and tile,
the size and number of its work-groups, and its local memory. A command list or graph
counts each time that it runs. Nothing changes on the GPU, and the hook never waits. An
indirect launch has no number of groups, because that is in GPU memory. Neither size nor number is
known where a mutable list has changed them. Where OpenCL is left to choose the size, the hook
asks the driver which it suggests.

The hook also notes who chose the size of the groups, so that advice fits the program. The runtime
chose it if an OpenCL launch gives none and the kernel requires none. On Level Zero, the runtime
chose it if it is the latest that _zeKernelSuggestGroupSize_ gave for that kernel. SYCL's plain
_range_ takes one of these two ways. A size that a library works out by itself counts as the program's.
On Level Zero, the chooser is unknown if a dimension has 2^32 work-items or more.

The counts are exact, or else reports give them as "at least" and divide nothing by them. That
happens if a trace is damaged or cut short, or if a process could not reach the recorder, had no
room for launches, or fetched a function that launches unseen.

A call that blocks is counted when it returns. If a call on a synchronous list or queue of Level Zero
is still waiting when its process or the recording ends, the counts are lower bounds. In each piece of a
trace, a process has room for the times of 65,536 launches, GPU times and ranges together.
Later launches and GPU times are summed over stretches of time, and later ranges are missing
from the timeline but not from the stacks.

A process can have 65,536 different stacks, and 196,608 different combinations of kernel,
geometry and stack. Further launches count only for their kernel, up to 65,536 more kernels,
where a module that is loaded again at another address counts anew. The report says when a limit was reached.

## Arguments

Reports replay a kernel's threads with the arguments of its launches, to tell what each access
costs and how much work a launch does. Arguments are your data, so a trace gets little of them:

- Only kernels that got samples and could be disassembled have any.
- Only the bytes on which an address or a branch can depend are kept. Those are typically sizes
  and strides, and not a factor that the kernel only multiplies by. The compiler's own branches
  count too, as in an integer division, *sin*() or *pow*(). So does a key or a threshold that
  a branch compares with the data.
- Of a pointer, only whether it is null and its remainder by 64 are kept. That also applies to
  one inside a struct. A number of 8 bytes counts as a pointer if it may be an address of the GPU's, or
  is one of the program's above 2^40. If the compiler passes such bytes in pieces, none is kept.
- What a pointer points to is never read.

The rest goes no further than the recorder's memory. *--no-arguments* keeps none, and then they
do not leave the program.

A few launches stand for the others. A process's first 16 launches of a kernel are all picked.
Then come 8 runs of 2 launches, 8 runs of 4 and so on, and one launch is picked from each
run, at a place that differs from run to run. That makes about 64 picks of a thousand launches,
144 of a million, and 256 at most. The count starts again after a pause and in each piece. Equal
arguments are stored once. Until their kernel has a sample, picks wait in at most 128 MiB.

A command list, graph or command buffer has the arguments from when it was filled. They are
unknown once a mutable command has been changed, or on OpenCL if it can be. They are also unknown
once the program has fetched a function that sets arguments unseen, and for a kernel with more
than 8 KiB of them.

## CPU stacks

With *-g*, each launch has its stack. Native frames need no frame pointers, and are
unwound with _libunwind.so.8_ if that is installed, which is several times as fast as the
C library. They get their names and lines on the capture node, so the trace stands alone.
A frame whose file the recorder does not have, as inside a container, shows only the file's name.
The frames of Python 3.9 to 3.14 stand in their place among them, and are read without the
GIL. Another Python gives native frames and a notice. The launches of a list or graph have
the stack that runs it, unless they were appended from different places.

*-g* also sets INTEL_LIBITTNOTIFY64, so that a launch has the ITT ranges that are open in
its thread. PyTorch opens one for each operator within
*torch.autograd.profiler.emit_itt()*, if it was built with ITT.

## GPU time

*--gpu-time* puts a timestamp command before and after a launch, and collects the results
later without waiting. It never touches the program's events or pools. That is safe only
on Level Zero's immediate lists that are in order and asynchronous. SYCL and PyTorch use
those from Battlemage on. On earlier GPUs they need *SYCL_UR_USE_LEVEL_ZERO_V2=1*, or
*UR_L0_USE_DRIVER_INORDER_LISTS=1* and an in-order queue. Other lists, graphs, OpenCL and Vulkan
are counted but not timed, and reports give the share that was timed.

A time is an upper bound: if the GPU was idle, it includes the driver's work on the launch.

# PARALLEL JOBS

Under *srun*, *mpirun* or *torchrun*, the ranks on a node share one recording. See
*eustall-cluster*(7).

# LOSS

The hardware does not tell how much it lost, so each loss is kept as a window in
time.

*overflow*
	An Xe-core's ring filled before it was read. If the stream had been silent,
	the window reaches back up to 5 s, because the driver may have been late to look.

*backlog*
	The trace was written more slowly than records came, for long enough to
	fill the recorder's queue of 256 MiB.

*reset*
	The GT was reset, or a job hung. The recorder restarts sampling and goes
	on. A GPU that is wedged or unplugged ends its streams, as do reads that
	keep failing for 1.5 s.

*restart*
	The recorder had reason to think that sampling had stopped, and started it
	again. Nothing proves a reset.

*suspect*
	There may have been a reset, and the evidence cannot decide.

A pause lasts from its request until sampling is on again, and is not counted as loss.
The answer to a request waits until the launches before it are stored. If the output is blocked for
20 s it comes anyway, and launches can then count on the wrong side of the pause.

## Resets

After a reset, a driver can deliver the old contents of its rings as if they were new.
This _replay_ is not counted, and the real records in the same one or two reads are left
out with it. Ring memory that the GPU never wrote can be another user's, so it does not
even enter the trace, with the one exception below.

On i915, sampling goes on after an engine reset. The driver counts most of these, and
the recorder then drops the replay. One that it does not count can be found only by its replay.

On xe in Linux 6.15 to 7.1, and after a full reset on i915 without CAP_SYS_ADMIN, sampling
stops without a word. The recorder restarts a silent stream if the driver's counters show
the GPU at work, or if the last reads look like a replay. Where it cannot see the
counters of _COMMAND_, or they never move, a launch is reason enough.

*eustall-analyze*(1) judges the doubtful reads. If it is sure, it reports an inferred
*reset*. If not, it reports a *suspect* window, and leaves the reads out unless
*--count-suspect* is given. The recorder's own count of samples comes before this judgement.

## What cannot be known

- A silent tile may be idle, or stopped by a reset that the driver does not report.
  Nothing tells which if the recorder sees neither the process nor its launches, or if
  another tile of the GPU is at work or was left out with *--gt*. The report then names any such
  silence of half a second or more, except on a GPU that the command is known to have left idle.
  Nor does it rule out a reset in a shorter silence at the end.
- A replay can pass for real if it is about as small as a normal read, and either all its
  records are alike, or it is under 1% of its read, or it has only a few records for each Xe-core.
- If i915 does not count an engine reset, its replay can also pass for real if it is less than an
  eighth of the rings, or not twice as large as any read before. If there is no replay, the records
  that were waiting in the rings are lost without a window.
- If a GPU itself fills the unused bytes of its records, a few records' worth of old ring
  memory can enter the trace, though it is not counted.
- Records that the driver has not seen 25 ms after the end of a recording are lost
  without a window. That takes a machine so busy that the driver's worker cannot run.

# DURABILITY

Data reaches the file every 0.4 s, so a recorder that is killed loses at most
the last second, plus any *--interval*. The file is synced every 5 s and at the
end of each piece. A trace can be analyzed while it is being written, or after a
write has failed; it is then reported as cut short.

If the output blocks, a second signal, at least a second after the first and
after _COMMAND_ has ended, abandons what is still queued.

# CONTEXT

Five times a second the recorder notes each GT's frequency, throttle reasons and
reset counters, and how busy the GPU was. It looks for processes that use the GPU
twice a second, or less often where that would take over 0.05% of a core (0.2% while
_COMMAND_ has no GPU open). On xe it sees other users' processes only with privilege. A trace
never holds the name of another user's process. The recorder also notes a display that is on, if
it sees no process that could drive it.

# EXIT STATUS

That of _COMMAND_ (128 + _N_ if signal _N_ ended it), or 0 without one, except:

*2*
	The options are wrong, or name a rate or GT that the GPU does not have.

*3*
	*--on-drop stop* ended the recording.

*125*
	The recording could not start, or failed. A wedged or unplugged GPU is not
	such a failure.

*126*, *127*
	_COMMAND_ could not be run, or was not found.

# EXAMPLES

Record a program:

```
eustall record -o run.eustall -- ./app
```

Record whatever runs on the second tile of the first GPU for ten seconds:

```
eustall record -d 0 --gt 1 --duration 10s -o tile.eustall
```

Skip the warm-up of a long run, and keep its last hour:

```
eustall record -D 30s --switch-output 10m --switch-max-files 6 \\
    -o %h.eustall -- ./app
```

Record one phase of a script. The script is the command, so that the GPU code of its
programs is captured:

```
mkfifo ctl ack
eustall record -D -1 --control fifo:ctl,ack -o phase.eustall -- sh -c '
    ./prepare
    echo enable >ctl; read -r reply <ack
    ./app
    echo disable >ctl; read -r reply <ack
    ./check'
```

# SEE ALSO

*eustall*(1), *eustall-analyze*(1), *eustall-info*(1), *eustall-trace*(5),
*eustall-cluster*(7)
