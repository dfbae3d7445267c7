eustall-record(1)

# NAME

eustall-record - sample EU stalls into a trace

# SYNOPSIS

*eustall record* [_OPTION_]... [*--* _COMMAND_ [_ARGUMENT_]...]

# DESCRIPTION

Samples every tile of every Intel GPU that can sample, and writes all that the
driver delivers to one trace, for *eustall-analyze*(1). Sampling covers every
process on the GPU, not only _COMMAND_.

Sampling is on before _COMMAND_ starts. The recording ends when _COMMAND_ ends,
when *--duration* has passed, or at SIGINT, SIGTERM or SIGHUP.

_COMMAND_ keeps its standard streams, and receives those signals when they are
sent to the recorder. Ctrl-C reaches it once; a signal that a program sends to
the whole process group can reach it twice. If the recording ends first, or
fails, the trace is closed and _COMMAND_ is left to finish.

Whatever prevents a recording is reported, with its remedy, before _COMMAND_
starts or an existing file is touched. A stream that is busy or fails costs only
its own samples. Losses are reported as they happen, and a terminal shows a
status line.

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
	End the recording this long after sampling first began.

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

*--no-symbols*
	Do not capture GPU code, and leave the environment of _COMMAND_ as it is.

*--embed-source*
	Put the source files that the kernels' debug information names into the
	trace, so that *eustall-annotate*(1) shows them on any machine. Whoever
	gets the trace can read them.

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

# GPU CODE

Reports name kernels, lines and instructions from the code in the trace. The
recorder gets it from _libeustall-hook.so_, which it loads into _COMMAND_ and its
children: each Level Zero module, and each OpenCL program of which a kernel is
made, with its process, GPU, addresses and lifetime. Identical code is stored
once. Lines need a kernel built with *-g* or *-gline-tables-only*.

The hook never waits for the recorder, keeps no descriptor open and writes no
file. It is set up by adding to LD_PRELOAD, OPENCL_LAYERS and ASAN_OPTIONS, and
setting ZE_ENABLE_TRACING_LAYER and EUSTALL_HOOK. Only processes that have the
secret in the last can hand over code, and only those of the recorder's user,
unless that is root.

With Level Zero's tracing layer on, a thread's first call needs the dynamic linker's
lock. A library whose constructor waits for a new thread to make that call hangs;
record such a program with *--no-symbols*.

To sample as root and run the program as yourself:

```
sudo eustall record -o run.eustall -- sudo -u "$USER" ./app
```

When root's _COMMAND_ is *sudo*(8), the recorder adds the arguments that pass those
variables on. The user must be able to read the hook.

The hook is looked for beside the program, and then in _lib/eustall_ of the same
installation, which may be moved. If its path has a space, its directory is added
to LD_LIBRARY_PATH. If it has *:*, *;* or *$*, it is reached through _/proc_, which
works only for the recorder's user, without file capabilities, and while the
recorder runs.

## Code that is not captured

Its samples are reported as unknown; *eustall-analyze*(1) can take code afterwards.

- That of processes which _COMMAND_ did not start, which lose those variables,
  or which are setuid or in another network namespace.
- Vulkan and OpenGL shaders, and the runtime's own copy and fill kernels.
- Modules of a Level Zero loader opened with RTLD_DEEPBIND.
- Code for which the driver gives no ELF. Compute runtime 22.43 gives none for what
  it compiles itself. An OpenCL program for one device is then captured kernel by
  kernel, without register counts and the like. Level Zero modules, and programs
  for several devices, are captured only if *NEOReadDebugKeys=1* and
  *InjectInternalBuildOptions=-cl-intel-allow-zebin* are set.
- What a process loads while 960 MiB of its code is still unread (less under
  *ulimit -f* or *-v*), and code past the limits in *eustall*(1). Beyond 512
  processes with GPU code at a time, further ones wait their turn.

The last two are reported at the end of the run, and in the trace.

## Embedded source

Only regular files without NUL bytes are embedded, each up to 16 MiB and 256 MiB
in all. A file is read once, when its first module is loaded; under *sudo*(8), with
the rights of the invoking user. A relative name starts at the working directory of
the process that loaded the module.

For an OpenCL program made from a string, the string is embedded. The compiler
calls such programs _1_, _2_ and so on, so those of different processes can clash,
and then neither is shown. The build option *-s* _FILE_ gives a program a name.

# PARALLEL JOBS

Under *srun*, *mpirun* or *torchrun*, the ranks on a node share one recording. See
*eustall-cluster*(7).

# LOSS

The hardware does not tell how much it lost, so each loss is kept as a window in
time.

*overflow*
	An Xe-core's ring filled before it was read. At the default interval the
	window is under 50 ms wide, unless the recorder was kept from running.

*backlog*
	The trace was written more slowly than records came, for long enough to
	fill the recorder's queue of 256 MiB.

*reset*
	The GT was reset, or a job hung. The recorder restarts sampling and goes
	on. A GPU that is wedged or unplugged ends its streams, as do reads that
	keep failing for 1.5 s.

## Resets that the driver does not report

After a reset, xe in Linux 6.15 to 7.1 delivers old ring contents as if they
were new, and then nothing more. The recorder therefore examines the last two
reads before every silence. It looks for memory that was never written, for a
total that leaves every ring's pointer at zero, for more records than there were
ticks, and for runs of records that were delivered before. A raised *--interval*
weakens these signs.

Reads that may be such a replay stay in the trace, marked as suspect. They count
after all if the stream goes on by itself within 0.7 s, or if the signs are weak
and a restart finds the GPU idle. Otherwise they are left out, sampling is
restarted, and the report has a *reset* window marked as inferred. Real records
that came in the same read as a replay count if no ring had yet gone round, and
otherwise fall into that window.

The signs have limits. A replay of a handful of records, or of a spin loop's one
record, can pass for real if the GPU is idle afterwards and no hang is reported.

A reset can also replay nothing: on xe before the first record, and on i915,
which tells only CAP_SYS_ADMIN of full resets. Only a restart can tell such a
stream from an idle one, so a stream that has been silent for 1.4 s is restarted:

- if the driver's busy counters show work on its GPU that gave no records. While
  another tile gives records, or on xe where a reset would have shown, this is
  repeated only every 10 s;
- if _COMMAND_ is not seen to have the GPU open, or there is none. The wait is then
  10 s on xe where a reset would have shown, and on i915 where the driver lists all
  users of the GPU.

So a _COMMAND_ that holds the GPU and rests is left alone. Records that flow
within 20 ms of a restart are taken for an inferred reset. A GPU that turns busy
just then gets that window too, as it may have lost its first records. If the GPU
is between two kernels just then, sampling resumes but no window is shown.

# DURABILITY

Data reaches the file every 0.4 s, so a recorder that is killed loses at most
the last second, plus any *--interval*. The file is synced every 5 s and at the
end of each piece. A trace can be analyzed while it is being written, or after a
write has failed; it is then reported as cut short.

If the output blocks, a second signal, at least a second after the first and
after _COMMAND_ has ended, abandons what is still queued.

# CONTEXT

Five times a second the recorder notes each GT's frequency, throttle reasons and
reset counters. It looks for other processes that use the GPU twice a second, or
less often where that would take over 0.05% of a core, and before it restarts a
silent stream. It sees other users' processes only with privilege.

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
