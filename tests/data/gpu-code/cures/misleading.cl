/* Kernels that look as if they had a flaw, and which its cure would not help or would break. */
#include "common.h"

/* Another kernel has left one carry for each group, so this one cannot have more groups. */
kernel void adds_carries(global float *x, global const float *carries, int count)
{
	float carry = carries[get_group_id(0)];
	int first = get_group_id(0) * count;
	ROLLED for (int i = get_local_id(0); i < count; i += get_local_size(0))
		x[first + i] += carry;
}

/* A vector would overwrite the elements that are to stay. */
kernel void copies_some(global uchar *out, global const uchar *x, global const uchar *mask)
{
	size_t i = get_global_id(0);
	uchar value = x[i];
	if (mask[i] > value)
		out[i] = value;
}

/* Each turn needs the last one's result. */
LANES(32) kernel void substitutes(global float *out, global const float *x, int count)
{
	local float values[1024];
	values[get_local_id(0)] = x[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (!get_local_id(0))
		ROLLED for (int i = 2; i < count; i++)
			values[i] -= values[i / 2] * values[i - 1];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = values[get_local_id(0)];
}

/* The stride is the caller's, and no size of a structure. */
kernel void scales_by_steps(global float *x, int step)
{
	x[get_global_id(0) * step] *= 2;
}

/* The tree of reduce_in_sub_group_flawed, for one group. */
LANES(32) kernel void last_stage(global float *out, global const float *x)
{
	local float sums[1024];
	int item = get_local_id(0);
	sums[item] = x[item];
	ROLLED for (int step = 512; step; step /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (item < step)
			sums[item] += sums[item + step];
	}
	if (!item)
		*out = sums[0];
}
