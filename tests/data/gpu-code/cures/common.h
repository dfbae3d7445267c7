/*
 * For each cure there is a kernel with the flaw, and one that is changed only as the cure says. Both
 * compute the same, into their first argument. tests/runtime/pairs.py has their launches.
 */
#pragma once
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define LANES(count) __attribute__((intel_reqd_sub_group_size(count)))
/* The compiler's options choose this for a whole program, and an annotation for one kernel. */
#define REGISTERS_256 __attribute__((annotate("num-thread-per-eu 4")))
#define UNROLLED(times) __attribute__((opencl_unroll_hint(times)))
#define ROLLED UNROLLED(1)
#define EACH(i, count) __attribute__((opencl_unroll_hint)) for (int i = 0; i < (count); i++)
#define INLINE static inline __attribute__((always_inline))
