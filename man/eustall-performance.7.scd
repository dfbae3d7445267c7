eustall-performance(7)

# NAME

eustall-performance - measured speed, size and memory

# METHOD

All inputs are synthetic and the driver is simulated; nothing here was measured on
a GPU. *tests/bench/run.sh*, in the source tree, runs each baseline beside eustall.

# SEE ALSO

*eustall*(1), *eustall-trace*(5)
