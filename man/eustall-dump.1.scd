eustall-dump(1)

# NAME

eustall-dump - print a trace's records, or save its GPU code

# SYNOPSIS

*eustall dump* _TRACE_ [*--stream* _N_] [*--raw*]

*eustall dump* _TRACE_ *--modules* _DIR_

# DESCRIPTION

Prints each read of the driver, followed by its records. Nothing is summed or left
out: records that *eustall-analyze*(1) does not count, because a reset replayed
them, are here too. _TRACE_ may be *-* for standard input. The reads of one stream
are in order; streams take turns block by block.

```
read stream=0 since_s=0.005012 time_s=0.010104 records=2
  ip=0xffbe0aa0 sbid=9 ex_id=0 end_flag=1
  ip=0xffbe0ab0 active=2 dist_acc=1 ex_id=0 end_flag=1
```

*ip* is the byte address. Counts of zero are omitted. A read that failed has
*errno*, and the second part of one that was split has *continues=1*.
*eustall-trace*(5) explains *aligned=1* and *suspect=1*. Records from the out-of-tree i915 driver also have
*xe_core* and *overflow*.

# OPTIONS

*--stream* _N_
	Only this stream, counting from 0, as *eustall info* _TRACE_ lists them.

*--raw*
	Write the driver's bytes, exactly. A trace of several streams needs *--stream*,
	since the bytes do not say which stream they belong to.

*--modules* _DIR_
	Print no records, but write each of the trace's modules to this folder as an ELF
	file, and print its path. Tools such as *readelf*(1) and *ocloc disasm* read them. A
	file has the addresses of its module's first load, a name made from its content,
	and the permissions of the trace. It holds only what *eustall-trace*(5) lists, so a
	driver cannot load it.

*-h*, *--help*
	Show the options.

# EXIT STATUS

0 when done, 1 on failure, 2 for wrong usage, and 3 if the trace is damaged or cut
short; what is intact is still printed.

# EXAMPLES

```
eustall dump run.eustall | less
eustall dump run.eustall --stream 0 --raw > records.bin
eustall dump run.eustall --modules code
```

# SEE ALSO

*eustall*(1), *eustall-import*(1), *eustall-trace*(5)
