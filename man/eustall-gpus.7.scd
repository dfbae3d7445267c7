eustall-gpus(7)

# NAME

eustall-gpus - supported GPUs, drivers and kernels, permissions, and resets

# SUPPORTED GPUS

*eustall info* says whether the GPUs of a machine can sample. This page follows the
drivers' source; eustall has been checked against the xe driver's own code on simulated
hardware, and against a simulated i915, but not yet on a GPU.

[[ *GPU*
:[ *Version*
:[ *Layout*
:[ *Driver*
|  Data Center GPU Max (PVC)
:  12.60
:  pvc
:  out-of-tree i915
|  Arc B-series, Arc Pro B-series
:  20.01, 20.02
:  xe2
:  xe, Linux 6.15
|  Lunar Lake
:  20.04
:  xe2
:  xe, Linux 6.15
|  Panther Lake, Wildcat Lake
:  30.00 to 30.03
:  xe2
:  xe, Linux 6.15
|  Nova Lake S and U
:  30.04, 30.05
:  xe2
:  xe, Linux 6.15
|  Nova Lake P, Crescent Island
:  35.10, 35.11
:  xe3p
:  xe, Linux 6.19

The Linux version is the first that can sample in that layout; a recent GPU may need
a later one to be driven at all. eustall asks the driver and never goes by the
version, so a distribution's backport works too, and so does a GPU that is newer
than this table. PVC also works on an xe driver that binds it, which those up to
Linux 7.0 do not. The i915 driver in Linux itself has no stall sampling: PVC needs
Intel's, with a perf revision of 1006 or more.

Arc A-series, Data Center GPU Flex, Meteor Lake, Arrow Lake and everything older
have no stall sampling hardware. SR-IOV virtual functions cannot sample either.

# PERMISSIONS

eustall needs to read and write the render node, _/dev/dri/renderD\*_, which usually
belongs to the group *render*.

A stream shows the work of every process on its GT, so by default the drivers open
one only for a caller with CAP_PERFMON or CAP_SYS_ADMIN, as under *sudo*. To allow it
for every user until the next boot, on xe and on i915:

```
sudo sysctl dev.xe.observation_paranoid=0
sudo sysctl dev.i915.perf_stream_paranoid=0
```

A line in _/etc/sysctl.d_ makes that last.

# WHAT BLOCKS A RECORDING

*eustall info* and *eustall record* name the cause and the remedy.

No Intel GPU
	Record on another machine; traces can be analyzed anywhere.

No hardware for stall sampling, or a virtual function
	Use one of the GPUs above, on the host or passed through whole.

No driver, another driver, or a driver without stall sampling
	Install the driver or the kernel in the table.

No render node, or no access to it
	Join the node's group. In a container or a batch job, ask for the GPU.

No permission
	See above.

Another profiler holds the stream
	There is one stream per GT. Every visible process that holds one is listed, since
	the kernel does not show on which GPU. Those of other users are visible to root, and
	are given by their process id.

The GPU is wedged
	The driver has given up on it after a failed reset. Rebind the driver, or reboot.

An unknown record size, or a reply that makes no sense
	The driver is newer than eustall. The limits are 16 GTs, 256 Xe-cores per GT,
	64 EUs per Xe-core, 32 rates, 16 MiB per ring and 1 MiB per reply.

# A BUSY GPU WITHOUT SAMPLES

On graphics versions 20.01 to 30.00, recent xe drivers turn sampling off if a whole
slice of the chip is fused off before a working one (the driver's workaround
18041344222). The stream still opens, and presumably gives no records. *eustall info*
and *eustall record* warn of such a chip. No setting helps.

Whatever the cause, if the driver's counters show at least 20 ms of work for which no
records came, the recorder and the report say so.

# HOW THE DRIVERS DIFFER

[[ *Subject*
:[ *xe*
:[ *Out-of-tree i915*
|  Rates, in cycles
:  as the driver lists
:  251 x 1 to 7
|  Ring per Xe-core
:  as the driver says
:  512 KiB
|  Overflow shows as
:  a failed read
:  a flag in records
|  Samples per Xe-core
:  unknown
:  known
|  Other users are in
:  /proc/PID/fdinfo
:  the card's clients/

Both look at the hardware every 5 ms, rounded up to scheduler ticks.
Neither tells how much an overflow lost.
Frequency and throttle reasons come from sysfs on both.

# RESETS AND HANGS

A reset can stop sampling for good, so eustall watches for one, starts sampling
again, and reports a *reset* window. What a driver does not reveal is reported as
unknown, not as none.

[[ *Event*
:[ *xe*
:[ *Out-of-tree i915*
|  Engine reset
:  noticed, not counted
:  counted per tile
|  Full reset
:  noticed, not counted
:  counted per GPU, for root
|  Hang
:  the first, per GPU
:  unknown
|  Wedged or unplugged
:  noticed
:  noticed

From Linux 7.2, xe fails every read after a reset, without saying of which kind it
was. Linux 6.15 to 7.1 say nothing: they deliver old ring contents once more and then
fall silent. eustall tells these kernels by their version, and *eustall-record*(1)
describes what it does about them.

A hang on xe shows as a new _devcoredump_ in the device's sysfs directory. The kernel
keeps only the first, for an hour, so later hangs are not seen. If there is one
before the recording starts, the number of hangs is unknown.

After an engine reset, i915 can deliver the rest of each ring once, and then goes on. It
does not count the reset of a context that it has already banned.

i915 gives its count of full resets only to a caller with CAP_SYS_ADMIN outside any
user namespace; others are told 0, which eustall treats as unknown.

What is known per GPU is reported for each of its GTs, since the driver does not say
which it was.

eustall never touches debugfs, where merely reading some files resets the GPU.

# SEE ALSO

*eustall*(1), *eustall-info*(1), *eustall-record*(1)
