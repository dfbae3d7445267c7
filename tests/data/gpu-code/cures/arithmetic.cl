/* Instructions that the result does not need, and results that come too late. */
#include "common.h"

/* A bias for each channel. */
kernel void avoid_division_flawed(global float *out, global const float *bias, uint inner,
				  uint channels)
{
	uint i = get_global_id(0);
	out[i] += bias[i / inner % channels];
}

/* The host has worked out a factor and a shift for the divisor. */
INLINE uint quotient(uint n, uint factor, uint shift)
{
	return (mul_hi(n, factor) + n) >> shift;
}

kernel void avoid_division_cured(global float *out, global const float *bias, uint inner_factor,
				 uint inner_shift, uint channels_factor, uint channels_shift,
				 uint channels)
{
	uint i = get_global_id(0), outer = quotient(i, inner_factor, inner_shift);
	out[i] += bias[outer - channels * quotient(outer, channels_factor, channels_shift)];
}

kernel void single_precision_flawed(global float *out, int steps)
{
	float x = out[get_global_id(0)];
	for (int step = 0; step < steps; step++)
		x = 1.0 / (1.3 + x * x) + 0.1 * x;
	out[get_global_id(0)] = x;
}

kernel void single_precision_cured(global float *out, int steps)
{
	float x = out[get_global_id(0)];
	for (int step = 0; step < steps; step++)
		x = 1.0f / (1.3f + x * x) + 0.1f * x;
	out[get_global_id(0)] = x;
}

/* Sums over windows of 8 columns, in a tensor whose strides are arguments as frameworks have it. */
kernel void simpler_addresses_flawed(global float *out, global const float *x, long row_stride,
				     long column_stride, int rows)
{
	int top = get_global_id(1), left = get_global_id(0);
	float sum = 0;
	ROLLED for (int row = 0; row < rows; row++)
		EACH(column, 8)
			sum += x[(top + row) * row_stride + (left + column) * column_stride];
	out[top * get_global_size(0) + left] = sum;
}

kernel void simpler_addresses_cured(global float *out, global const float *x, long row_stride,
				    int rows)
{
	int top = get_global_id(1), left = get_global_id(0);
	global const float *window = x + top * row_stride + left;
	float sum = 0;
	ROLLED for (int row = 0; row < rows; row++, window += row_stride)
		EACH(column, 8)
			sum += window[column];
	out[top * get_global_size(0) + left] = sum;
}

/* Each work-item correlates the signal with a pattern of its own, which repeats. */
#define PERIOD 48
#define CORRELATE(parts) \
	int i = get_global_id(0); \
	float pattern[PERIOD], sums[parts] = { 0 }; \
	EACH(k, PERIOD) \
		pattern[k] = patterns[k * get_global_size(0) + i]; \
	ROLLED for (int period = 0; period < periods; period++, signal += PERIOD) \
		EACH(k, PERIOD) \
			sums[k % parts] += pattern[k] * signal[k]; \
	EACH(k, parts - 1) \
		sums[k + 1] += sums[k]; \
	out[i] = sums[parts - 1]

LANES(16) kernel void independent_sums_flawed(global float *out, global const float *patterns,
					      global const float *signal, int periods)
{
	CORRELATE(1);
}

LANES(16) kernel void independent_sums_cured(global float *out, global const float *patterns,
					     global const float *signal, int periods)
{
	CORRELATE(8);
}
