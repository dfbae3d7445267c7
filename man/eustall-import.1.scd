eustall-import(1)

# NAME

eustall-import - make a trace from records that another program read

# SYNOPSIS

*eustall import* _FILE_ *-o* _TRACE_ [_OPTION_]...

# DESCRIPTION

_FILE_, or *-* for standard input, is one of these, told apart by content:

Raw records
	The 64-byte records that the driver returns, back to back, as
	*eustall dump --raw* writes them. They need *--layout*, and come back from the trace
	exactly. A size that is no multiple of 64 is an error.

IGT's text
	What *xe_eu_stall -o* writes: a line of _key_: _value_ pairs for each record.
	The keys show the layout. Other lines are passed over, but a record that is
	cut off, or that other output ran into, is an error that names its line.

Neither tells when the records arrived, whether any were lost, or on which GPU they
were taken. Reports show these as unknown. To get kernel names, give
*eustall analyze* the code with *--module*.

The profiles of unitrace, intel_monitor and iaprof hold sums, not records. They need
no import: see *eustall-formats*(7).

Text from a pipe is first copied to a nameless file in *$TMPDIR*. If anything fails, _TRACE_
is left as it was.

# OPTIONS

*-o*, *--output* _TRACE_
	Write the trace here; *-* is standard output. Only its owner can read it.

*-f*, *--force*
	Replace an existing file. _FILE_ is never replaced.

*--layout* *pvc*|*xe2*|*xe3p*
	The layout of the records. *xe2* is also Xe3's. For IGT's text it must agree
	with the keys.

*--rate* _CYCLES_
	The rate at which the records were sampled. *eustall diff* needs it to compare
	runs at different rates.

*--note* _TEXT_
	Keep this text in the trace and show it in reports.

*-h*, *--help*
	Show the options.

# EXIT STATUS

0 if done, 1 on failure, 2 for wrong usage.

# EXAMPLES

```
eustall import records.bin --layout xe2 --rate 1004 -o run.eustall
eustall import xe_eu_stall.txt -o igt.eustall
```

# SEE ALSO

*eustall*(1), *eustall-analyze*(1), *eustall-dump*(1), *eustall-formats*(7)
