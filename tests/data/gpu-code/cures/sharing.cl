/* What the work-items of a group share: local memory, barriers and atomics. */
#include "common.h"

/* The running sums along rows of 16, each by one work-item. */
#define ROWS 192

INLINE void scan_rows(global float *out, global const float *x, local float *tile, uint pitch)
{
	uint item = get_local_id(0), first = 16 * ROWS * get_group_id(0);
	local float *own = tile + item / 16 * pitch + item % 16;
	EACH(part, 16)
		own[part * ROWS / 16 * pitch] = x[first + part * ROWS + item];
	barrier(CLK_LOCAL_MEM_FENCE);
	float sum = 0;
	ROLLED for (int column = 0; column < 16; column++) {
		sum += tile[item * pitch + column];
		tile[item * pitch + column] = sum;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	EACH(part, 16)
		out[first + part * ROWS + item] = own[part * ROWS / 16 * pitch];
}

LANES(16) kernel void pad_local_array_flawed(global float *out, global const float *x)
{
	local float tile[ROWS * 16];
	scan_rows(out, x, tile, 16);
}

LANES(16) kernel void pad_local_array_cured(global float *out, global const float *x)
{
	local float tile[ROWS * 17];
	scan_rows(out, x, tile, 17);
}

/* Every eighth sum of neighbours, in a window whose ends are joined. */
#define WINDOW (8 * 256)

LANES(32) kernel void pad_local_array_flat_flawed(global float *out, global const float *x,
						  uint taps)
{
	local float window[WINDOW];
	uint item = get_local_id(0), first = WINDOW * get_group_id(0);
	EACH(part, 8)
		window[256 * part + item] = x[first + 256 * part + item];
	barrier(CLK_LOCAL_MEM_FENCE);
	float sum = 0;
	ROLLED for (uint tap = 0; tap < taps; tap++)
		sum += window[(8 * item + tap) % WINDOW];
	out[get_global_id(0)] = sum;
}

/* One unused element after every 64 bytes. */
INLINE uint padded(uint i)
{
	return i + i / 16;
}

LANES(32) kernel void pad_local_array_flat_cured(global float *out, global const float *x,
						 uint taps)
{
	local float window[WINDOW + WINDOW / 16];
	uint item = get_local_id(0), first = WINDOW * get_group_id(0);
	EACH(part, 8)
		window[padded(256 * part + item)] = x[first + 256 * part + item];
	barrier(CLK_LOCAL_MEM_FENCE);
	float sum = 0;
	ROLLED for (uint tap = 0; tap < taps; tap++)
		sum += window[padded((8 * item + tap) % WINDOW)];
	out[get_global_id(0)] = sum;
}

LANES(32) kernel void reduce_in_sub_group_flawed(global float *out, global const float *x)
{
	local float sums[1024];
	int item = get_local_id(0);
	sums[item] = x[get_global_id(0)];
	ROLLED for (int step = 512; step; step /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (item < step)
			sums[item] += sums[item + step];
	}
	if (!item)
		out[get_group_id(0)] = sums[0];
}

LANES(32) kernel void reduce_in_sub_group_cured(global float *out, global const float *x)
{
	local float sums[32];
	sums[get_sub_group_id()] = sub_group_reduce_add(x[get_global_id(0)]);
	barrier(CLK_LOCAL_MEM_FENCE);
	float sum = sub_group_reduce_add(sums[get_sub_group_local_id()]);
	if (!get_local_id(0))
		out[get_group_id(0)] = sum;
}

kernel void combine_atomics_flawed(global int *out, global const int *x)
{
	atomic_add(out, x[get_global_id(0)]);
}

kernel void combine_atomics_cured(global int *out, global const int *x)
{
	int sum = work_group_reduce_add(x[get_global_id(0)]);
	if (!get_local_id(0))
		atomic_add(out, sum);
}

kernel void relaxed_order_flawed(global atomic_int *out, global const uchar *x)
{
	atomic_fetch_add(&out[x[get_global_id(0)]], 1);
}

kernel void relaxed_order_cured(global atomic_int *out, global const uchar *x)
{
	atomic_fetch_add_explicit(&out[x[get_global_id(0)]], 1, memory_order_relaxed);
}

/* Each group integrates a cubic. */
INLINE float cubic(float4 factors, float x)
{
	return ((factors.w * x + factors.z) * x + factors.y) * x + factors.x;
}

kernel void share_the_loop_flawed(global float *out, global const float4 *cubics, int steps)
{
	if (get_local_id(0))
		return;
	float4 factors = cubics[get_group_id(0)];
	float width = 1.0f / steps, sum = 0;
	for (int step = 0; step < steps; step++)
		sum += cubic(factors, width * step);
	out[get_group_id(0)] = width * sum;
}

kernel void share_the_loop_cured(global float *out, global const float4 *cubics, int steps)
{
	float4 factors = cubics[get_group_id(0)];
	float width = 1.0f / steps, sum = 0;
	for (int step = get_local_id(0); step < steps; step += get_local_size(0))
		sum += cubic(factors, width * step);
	sum = work_group_reduce_add(sum);
	if (!get_local_id(0))
		out[get_group_id(0)] = width * sum;
}
