/* Too few registers, and too many. */
#include "common.h"

/* The sums of the first powers of each column. */
#define MOMENTS(count, LOOP) \
	int i = get_global_id(0), columns = get_global_size(0); \
	float sums[count]; \
	LOOP(k, count) \
		sums[k] = 0; \
	ROLLED for (int row = 0; row < rows; row++) { \
		float value = x[row * columns + i], power = 1; \
		LOOP(k, count) \
			sums[k] += power *= value; \
	} \
	LOOP(k, count) \
		out[k * columns + i] = sums[k]
#define EACH_ROLLED(i, count) ROLLED for (int i = 0; i < (count); i++)

REGISTERS_256 LANES(32) kernel void narrower_simd_flawed(global float *out, global const float *x,
							 int rows)
{
	MOMENTS(144, EACH);
}

REGISTERS_256 LANES(16) kernel void narrower_simd_cured(global float *out, global const float *x,
							int rows)
{
	MOMENTS(144, EACH);
}

LANES(16) kernel void constant_indices_flawed(global float *out, global const float *x, int rows)
{
	MOMENTS(100, EACH_ROLLED);
}

LANES(16) kernel void constant_indices_cured(global float *out, global const float *x, int rows)
{
	MOMENTS(100, EACH);
}

/* Each load needs the one before, so only other threads can hide it. */
INLINE void follow_links(global int *out, global const int *next, int steps)
{
	int at = get_global_id(0);
	for (int step = 0; step < steps; step++)
		at = next[at];
	out[get_global_id(0)] = at;
}

REGISTERS_256 kernel void fewer_registers_flawed(global int *out, global const int *next, int steps)
{
	follow_links(out, next, steps);
}

kernel void fewer_registers_cured(global int *out, global const int *next, int steps)
{
	follow_links(out, next, steps);
}
