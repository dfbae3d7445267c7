eustall-info(1)

# NAME

eustall-info - show the GPUs here and whether each can sample, or what a trace holds

# SYNOPSIS

*eustall info* [_TRACE_] [*--format* *text*|*json*]

# DESCRIPTION

Without an argument, lists every Intel GPU in order of PCI address, with the index
that *eustall record -d* takes. For each it gives the sampling rates on offer, or
why it cannot sample and what to do about that; *eustall-gpus*(7) lists the causes.
Permission is tested, and another profiler is noticed, with a request that the
driver always refuses. No stream is opened, so a running recording is not disturbed.
A chip on which the driver turns sampling off gets a warning.

With _TRACE_, which may be *-* for standard input, reads and checks the whole file
and shows where and when it was recorded, the command, the duration, how much GPU
code it carries, whether it is complete, and each stream with its GPU and its number
of records. That needs no GPU. Records are counted as *eustall-dump*(1) prints
them, so those that a reset replayed are included. Where data was lost is shown by
*eustall-analyze*(1).

# TOPOLOGY

A GT is one tile of a GPU, and has one stream. Its slices, subslices (Xe-cores) and
EUs are drawn as a tree, also for GPUs that cannot sample:

```
GT 0: 3 Xe-cores, 23 EUs x 7 threads = room for 161 threads
  slices_enabled_mask 0x3 (at most 2 slices x 2 subslices x 8 EUs)
  |- slice0/subslices_enabled_mask 0x3
  |  |- subslice0/eus_enabled_mask 0xff (8 EUs)
  |  `- subslice1/eus_enabled_mask 0x7f (7 EUs)
  `- slice1/subslices_enabled_mask 0x2
     |- subslice0: fused off
     `- subslice1/eus_enabled_mask 0xff (8 EUs)
```

Bit _n_ of a mask stands for unit _n_. In a slice of more than eight subslices, equal
neighbours share a line, as in *subslice0..63*. The xe driver does not name slices,
so they are taken from the firmware's hardware table; without one, and on i915 from
Arc A-series and PVC on, all Xe-cores appear in one slice. Before Haswell the driver
gives no topology.

The room for threads is the enabled EUs times the threads per EU, from the hardware
table where there is one and else by platform. It is a limit, not a measured
occupancy, and a kernel that needs many registers gets fewer.

A trace holds the topology at the start and at the end of the run. If they differ,
both are drawn.

# OPTIONS

*--format* *text*|*json*
	The form of the output. The default is *text*.

*-h*, *--help*
	Show the options.

# JSON

_share/eustall/schema/info.schema.json_ is the JSON Schema. What is not known is
null. Masks are hexadecimal strings, and can be wider than 64 bits.

*format*, *version*
	"eustall-info" and 1.

*devices*[]
	*name*, *pci_id*, *pci_address*, *driver*, *graphics_version*, *can_sample*,
	*why_not* and *gts*. Without a trace also *index*, *node* and *rates_cycles*.
	*can_sample* is true if at least one GT could be recorded now, and always in a
	trace.

*devices*[].*gts*[]
	*gt*, *tile*, *layout*, *reference_clock_hz*, *ring_bytes* (per Xe-core),
	*topology*, *sampling_off* (whether the driver turns sampling off on this chip),
	and *why_not*: why this GT cannot sample now, or why its stream
	failed. In a trace also *stream*, *rate_cycles*, *records*, and *final_topology*,
	which is null unless it changed.

*topology*
	*xe_cores*, *eus*, *threads_per_eu* and *threads*; the maxima *max_slices*,
	*max_subslices* (per slice) and *max_eus* (per subslice); *subslice_stride* and
	*eu_stride*, the bytes per mask; *slices_enabled_mask*; and *slices*. A slice has
	*slice*, *enabled*, *subslices_enabled_mask* and *subslices*. A subslice has
	*subslice*, *enabled*, *eus_enabled_mask* and *eus*. Fused-off units are listed.

*trace*
	Only for a trace: *path*, *size_bytes*, *complete*, *cut_short*, *damaged_parts*,
	*imported*, *host*, *kernel_release*, *command*, *note*, *started*, *piece* and
	*start_s* (both 0 unless the run was split), *duration_s*, and the numbers of
	*streams*, *records*, *modules*, *loads* and embedded *sources*.

# EXIT STATUS

0 when done, also if there is no GPU or none can sample; 1 on failure; 2 for wrong
usage; and 3 if the trace is damaged or cut short, in which case only what is intact
is counted.

# EXAMPLES

```
eustall info
eustall info run.eustall
eustall info --format json > gpus.json
```

# SEE ALSO

*eustall*(1), *eustall-record*(1), *eustall-dump*(1), *eustall-gpus*(7)
